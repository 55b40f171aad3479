"""A plugin that fails or hangs ends nothing."""

import math
import threading

import pytest

from locuslab import Study
from locuslab.plugin import Handle, Marker
from support.pointer import click, drag, handle_pixel, notices, settle, until
from support.samples import Kepler


@pytest.mark.parametrize("method", ["seeds", "scene", "scene_at", "plots", "tables", "summary", "quantities"])
def test_an_exception_is_shown_and_the_next_edit_recovers(open_window, install, method):
    def fragile(self, first, *others):
        if getattr(first, "settings", first).eccentricity > 0.7:
            raise RuntimeError("<too> eccentric")
        return getattr(Kepler, method)(self, first, *others)

    install(type("Fragile", (Kepler,), {method: fragile})())
    window = open_window(Study.new("kepler"))
    window.session.edit({"eccentricity": 0.8})
    settle(window)
    assert "'kepler' plugin failed. RuntimeError: <too> eccentric" in notices(window)
    assert "Traceback" in window.session.trouble.details
    assert window.viewport.picture.frame.greyed
    assert not window.commands.exports[".csv"].isEnabled()
    window.session.edit({"eccentricity": 0.5})
    settle(window)
    assert window.session.up_to_date
    assert not notices(window)


@pytest.mark.parametrize("item", [Handle("h", (0, 0), lambda start, now: 1 / 0), Marker((1, 2, 3, 4)), "circle"])
def test_a_broken_item_names_the_plugin(open_window, install, item):
    install(type("Drawn", (Kepler,), {"scene_at": lambda self, result, point: [item]})())
    window = open_window(Study.new("kepler"))
    if isinstance(item, Handle):
        drag(window, window.viewport, handle_pixel(window, "h"), (30, 30))
    assert "'kepler' plugin failed" in notices(window)


@pytest.fixture
def gate():
    """Holds the residual while it is shut."""
    event = threading.Event()
    event.set()
    yield event
    event.set()


@pytest.fixture
def gated(open_window, install, gate):
    class Gated(Kepler):
        traced = []

        def seeds(self, p):
            self.traced.append(p.eccentricity)
            return super().seeds(p)

        def residuals(self, x, p):
            gate.wait()
            return [x.eccentric - p.eccentricity * math.sin(x.eccentric) - x.mean]

    install(Gated())
    return open_window(Study.new("kepler"))


def test_a_residual_that_never_returns_is_cancelled_and_other_studies_work(gated, gate):
    gate.clear()
    gated.session.edit({"eccentricity": 0.1})
    until(lambda: gated.status.cancel.isVisible() and gated.viewport.picture.frame.greyed)
    click(gated.status.cancel)
    assert "Cancelled" in notices(gated)
    assert gated.session.shown is None
    gated.files.may_discard = lambda: True
    gated.files.open("hoecken")
    settle(gated)
    assert gated.session.shown.result.solved


def test_the_newest_request_wins_and_a_running_trace_finishes(gated, gate):
    traced, shown = gated.session.study.problem.traced, []
    gated.session.shown_changed.connect(lambda: shown.append(gated.session.shown.study.settings.eccentricity))
    gate.clear()
    gated.session.edit({"eccentricity": 0.1})
    until(lambda: traced[-1] == 0.1)
    for value in (0.2, 0.3, 0.4):
        gated.session.edit({"eccentricity": value})
    gate.set()
    settle(gated)
    assert shown == [0.1, 0.4]
    assert 0.2 not in traced
