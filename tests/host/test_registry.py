import sys
import types

import pytest

from locuslab import StudyError
from locuslab.host import Registry, registry
from locuslab.host.sources import FILE, Source
from locuslab.plugin import hookimpl
from support.samples import Kepler


def plugin(*problems, hook="locuslab_problem_types"):
    module = types.ModuleType("plugin")
    setattr(module, hook, hookimpl(lambda: list(problems)))
    return lambda: [module]


def test_the_bundled_plugins_load_by_their_entry_points():
    assert {"surfaces", "fourbar"} <= registry().problems.keys()
    assert not registry().failures


@pytest.mark.parametrize(
    ("load", "cause"),
    [
        (lambda: __import__("no_such_module"), "ModuleNotFoundError"),
        (lambda: sys.exit(1), "SystemExit"),
        (plugin(Kepler()), "already taken by the plugin 'good'"),
        (plugin(Kepler), "an instance is needed"),
        (plugin(hook="locuslab_problem_typos"), "unknown hook"),
    ],
)
def test_a_broken_plugin_spoils_no_other(load, cause):
    plugins = Registry()
    plugins.add(Source("good", FILE, plugin(Kepler())))
    plugins.add(Source("bad", FILE, load))
    plugins.add(Source("later", FILE, plugin(type("Other", (Kepler,), {"name": "other"})())))
    assert list(plugins.problems) == ["kepler", "other"]
    assert cause in plugins.failures["bad"]
    with pytest.raises(StudyError, match="'bad' failed to load"):
        plugins.problem("gears")
