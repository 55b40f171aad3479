"""The task as it is stated: its drawing, regions and targets, with the handles that move them."""

import cmath
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from locuslab.plugin import (
    Changes,
    Curve,
    Floats,
    Handle,
    Item,
    Label,
    Marker,
    Patch,
    StudyError,
    Tone,
    Values,
    rounded,
)

from ..answer import SynthesisResult
from ..stating.curves import drawn_curves
from ..stating.reading import path_of
from ..task import Points, corners

TARGET = Tone.X
_MOST_NUMBERED = 12
_CIRCLE = np.exp(1j * np.linspace(0, math.tau, 33))
_FLAG = np.array([0, 1, 0.8 + 0.12j, 0.25j])
_REGIONS = {"pivot_region": ("Pivots", Tone.DRIVEN), "pin_region": ("Moving pins", Tone.SECOND)}


def xy(places: Any) -> Floats:
    """Return complex places as (..., 2) coordinates."""
    return np.stack([np.real(places), np.imag(places)], axis=-1)


def anticlockwise(polygon: Points) -> Points:
    return polygon if (polygon.conj() * np.roll(polygon, -1)).imag.sum() >= 0 else polygon[::-1]


def arm_of(p: Values) -> float:
    """Return the length at which a pose's direction is drawn."""
    places = np.array([complex(x, y) for x, y, _ in p.poses])
    spread = float(np.abs(places - places.mean()).max()) or 40.0
    return max(0.6 * max((x for x, _ in p.outline), default=0.0), 0.45 * spread)


def outline_of(p: Values) -> Points:
    """Return the body's outline in its own frame. If none is drawn, it is a flag."""
    return anticlockwise(
        np.array([complex(*corner) for corner in p.outline]) if len(p.outline) > 2 else arm_of(p) * _FLAG
    )


def body(p: Values, origin: complex, turn: complex, tone: Tone, width: float) -> list[Item]:
    """Return the body in one pose."""
    placed = origin + turn * outline_of(p)
    return [Patch([xy(placed)], tone), Curve(xy(np.append(placed, placed[0])), tone, width)]


def items(result: SynthesisResult) -> Iterator[Item]:
    """Yield all that the study states, even if it is no task yet."""
    p, shown = result.settings, result.answer.shown
    kept = {"chosen": shown.proposal.chosen} if shown and not result.answer.by_hand else {}
    with suppress(StudyError):  # a warning says why there is no drawing
        lines = drawn_curves(p, result.length_unit) if p.drawing and p.task in ("path", "poses") else []
        yield from (
            [Curve(xy(np.concatenate([np.append(line, np.nan) for line in lines])), Tone.MUTED, 1.0)] if lines else ()
        )
    for key in (key for key in _REGIONS if p[key]):
        yield from _region(key, p[key], kept)
    with suppress(StudyError):
        yield from _path(result, kept) if p.task == "path" else _poses(p, kept) if p.task == "poses" else ()
    if (task := result.answer.task) and task.traced:
        for point, radius in zip(task.points, task.tolerances):
            yield from [Curve(xy(point + radius * _CIRCLE), TARGET, 1.0)] if math.isfinite(radius) else ()


def _region(key: str, box: Any, kept: Changes) -> Iterator[Item]:
    (words, tone), places = _REGIONS[key], corners(box)
    yield Patch([xy(anticlockwise(places[[0, 2, 3, 1]]))], tone, f"{words} may lie here")
    yield Curve(xy(places[[0, 2, 3, 1, 0]]), tone, 1.0, dashed=True)
    for index in (0, 3):

        def drag(start: Floats, now: Floats, other: complex = places[3 - index]) -> Changes:
            return {key: [sorted([float(now[0]), other.real]), sorted([float(now[1]), other.imag])], **kept}

        yield Handle(
            f"{key} {index}",
            xy(places[index]),
            drag,
            f"Resize the region of the {words.lower()}",
            colour=tone,
            rounds="place",
        )


def _numbers(places: Points) -> Iterator[Item]:
    """Yield the targets' dots, and their numbers outside them. Of many, the first few show the direction."""
    yield from (Marker(xy(place), "dot", TARGET) for place in places)
    for index, place in enumerate(places[: len(places) if len(places) <= _MOST_NUMBERED else 2]):
        yield Label(xy(place), str(index + 1), away=xy((place - places.mean()) or -1j))


def _path(result: SynthesisResult, kept: Changes) -> Iterator[Item]:
    p, task = result.settings, result.answer.task
    rows, closed = path_of(p, result.length_unit)
    places = np.array([complex(*row) for row in rows])
    if len(places):
        yield Curve(xy(task.guide.ravel() if task else places), TARGET, 1.0, dashed=True, legend="Target")
        yield from _numbers(places)

    def drag(index: int, start: Floats, now: Floats) -> Changes:
        taken = {} if p.points else {"points": rows, "closed": closed}
        return {**taken, f"points.{index}": now[:2].tolist(), **kept}

    for index, row in enumerate(rows):
        path = f"points.{index}"
        typed = path if p.points else None
        yield Handle(
            path,
            row,
            partial(drag, index),
            f"Move point {index + 1}",
            colour=TARGET,
            rounds="place",
            shows=path,
            typed=typed,
        )


def _poses(p: Values, kept: Changes) -> Iterator[Item]:
    def move(index: int, start: Floats, now: Floats) -> Changes:
        return {f"poses.{index}.x": float(now[0]), f"poses.{index}.y": float(now[1]), **kept}

    def turn(index: int, start: Floats, now: Floats) -> Changes:
        x, y, angle = p.poses[index]
        by = math.remainder(math.degrees(math.atan2(now[1] - y, now[0] - x)) - angle, 360)
        return {f"poses.{index}.angle": rounded(angle + by, 0.1), **kept}

    places = np.array([complex(x, y) for x, y, _ in p.poses])
    yield from _numbers(places)
    for index, (place, (*_, angle)) in enumerate(zip(places, p.poses)):
        way, path = cmath.rect(1, math.radians(angle)), f"poses.{index}"
        yield from body(p, place, way, Tone.GUIDE, 1.0)
        yield Curve(xy([place, tip := place + arm_of(p) * way]), TARGET, 1.6, legend="Target")
        yield Handle(
            path, xy(place), partial(move, index), f"Move pose {index + 1}", colour=TARGET, rounds="place", typed=path
        )
        words, path = f"Turn pose {index + 1}", f"{path}.angle"
        yield Handle(
            path,
            xy(tip),
            partial(turn, index),
            words,
            style="arrow",
            path=xy([place, tip]),
            colour=TARGET,
            shows=path,
            typed=path,
        )
