import gc
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from locuslab import engine
from locuslab.host import registry
from locuslab.host.sources import ENVIRONMENT, Source
from locuslab.plugin import hookimpl
from support.screen import can_have_own_screen, take_own_screen

# They are run first, so that the workers end together.
LONGEST = {"back_ends", "setup", "managing", "search", "results", "campaign", "cli", "released", "survival", "fuzz"}


def pytest_configure(config):
    if hasattr(config, "workerinput") and can_have_own_screen():
        config.screen = take_own_screen()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of a file share a worker. So do all those of windows, if the workers must share a screen."""
    shared_screen = not can_have_own_screen()
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in LONGEST)
    for item in items:
        in_window = item.path.is_relative_to(Path(__file__).parent / "gui")
        item.add_marker(
            pytest.mark.xdist_group(
                "gui" if in_window and shared_screen else f"{item.path.parent.name}.{item.path.stem}"
            )
        )


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk through all the libraries and tests


@pytest.fixture(scope="session", autouse=True)
def compiled_kernels():
    engine.warm_up()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LOCUSLAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def plugin_folder(home):
    """The user's, which is empty. What a test loads from it is forgotten afterwards."""
    folder, path, modules = home / "plugins", list(sys.path), set(sys.modules)
    folder.mkdir(parents=True)
    registry.cache_clear()
    yield folder
    registry.cache_clear()
    sys.path[:] = path
    for name in sys.modules.keys() - modules:
        if str(home.parent) in str(vars(sys.modules[name]).get("__file__")):
            del sys.modules[name]


@pytest.fixture
def install():
    """Register problem types through pluggy, for one test."""
    registry.cache_clear()

    def install(*problems):
        plugin = type("Plugin", (SimpleNamespace,), {"__hash__": object.__hash__})
        module = plugin(locuslab_problem_types=hookimpl(lambda: list(problems)))
        registry().add(Source(problems[0].name, ENVIRONMENT, lambda: [module]))
        assert not registry().failures

    yield install
    registry.cache_clear()
