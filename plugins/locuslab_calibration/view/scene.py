"""The mechanism at the cursor, over a ghost of it in each pose of the plan."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from locuslab.plugin import (
    Ask,
    Changes,
    Colour,
    Curve,
    Drive,
    Floats,
    Handle,
    Item,
    Job,
    Label,
    Link,
    Pin,
    Point,
    Scene,
)

from ..remarks import caption
from ..result import Calibrated
from .marks import colour_of

_MOST_GHOSTS, _MOST_IN_SPACE = 24, 8
_HELD = "mechanism."


def _parts(result: Calibrated, place: Floats) -> Sequence[Item]:
    draw = result.model.mechanism.scene
    return draw(place, None) if draw else ()


def _ghost(items: Sequence[Item], colour: Colour) -> Iterator[Item]:
    for item in items:
        if isinstance(item, Link):
            yield replace(item, colour=colour, ghost=True)
        elif isinstance(item, Curve) and not item.dashed:
            yield Curve(item.points, colour, 1.0)


def still(result: Calibrated) -> Scene:
    """Return the scene's fixed part: a ghost of the mechanism at each planned pose."""
    mechanism, stations = result.model.mechanism, result.plan.taken
    items: list[Item] = []
    for station in stations[:: len(stations) // ((_MOST_GHOSTS if mechanism.planar else _MOST_IN_SPACE) + 1) + 1]:
        items += _ghost(_parts(result, np.asarray(station.place)), colour_of(station))
    swept = [item.position for place in result.reach.samples for item in _parts(result, place) if isinstance(item, Pin)]
    idle = [] if result.branches else [*_held(_parts(result, result.reach.samples[0]))]
    unit = f" ({result.length_unit})" if result.length_unit else ""
    axes = [axis + unit for axis in ("xy" if mechanism.planar else "xyz")]
    return Scene(items, mechanism.planar, axes, caption(result), np.array(swept) if swept else None, idle)


def moving(result: Calibrated, point: Point) -> Sequence[Item]:
    """Return the mechanism's parts at the cursor."""
    draw = result.model.mechanism.scene
    return [*_held(draw(point.place, result.branches[0]))] if draw else ()


def _within(changes: Changes) -> Changes:
    return {_HELD + path: value for path, value in changes.items()}


def _dragged(handle: Handle, start: Floats, now: Floats) -> Changes | Drive | Job[Changes]:
    outcome = handle.drag(start, now)
    if isinstance(outcome, Job):
        return Job(lambda control: _within(outcome.run(control)))
    return outcome if isinstance(outcome, Drive) else _within(outcome)


def _asked(make: Any) -> Ask:
    ask = make()
    return replace(ask, apply=lambda text: _within(ask.apply(text)))


def _held(items: Sequence[Item]) -> Iterator[Item]:
    """Give the mechanism's handles and labels the paths that its settings have in a calibration."""
    for item in items:
        if isinstance(item, Handle):
            typed = partial(_asked, item.typed) if callable(item.typed) else item.typed and _HELD + item.typed
            label, shows = item.label and _HELD + item.label, item.shows and _HELD + item.shows
            yield replace(item, drag=partial(_dragged, item), label=label, shows=shows, typed=typed)
        else:
            yield replace(item, name=_HELD + item.name) if isinstance(item, Label) and item.name else item
