from types import SimpleNamespace

import pytest

from locuslab import engine
from locuslab.host import registry
from locuslab.plugin import hookimpl


@pytest.fixture(scope="session", autouse=True)
def compiled_kernels():
    engine.warm_up()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LOCUSLAB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def install():
    """Register problem types through pluggy, for one test."""
    registry.cache_clear()

    def install(*problems):
        plugin = type("Plugin", (SimpleNamespace,), {"__hash__": object.__hash__})
        registry().add(problems[0].name, lambda: plugin(locuslab_problem_types=hookimpl(lambda: list(problems))))
        assert not registry().failures

    yield install
    registry.cache_clear()
