"""The pointer tools that state a task."""

import cmath
import math
from typing import Any

import numpy as np

from locuslab.plugin import LENGTH, Ask, Changes, Gesture, Number, Point, StudyError, Tool, Typed, Values, rounded

from ..task import Points, corners
from .curves import Path, drawn_curves, from_line, from_stroke
from .reading import path_of
from .settings import MOST_TARGETS

AFRESH = {"chosen": None, "pivots": None}
"""The changes that forget the chosen linkage."""

_REACH = 12  # pixels


def _place(at: Any) -> complex:
    return complex(at[0], at[1])


def even_timing(p: Values, count: int, closed: bool) -> list[float]:
    """Return equal turns of the input between so many targets: round a closed path, and otherwise as far as now."""
    whole = 360 * (count - 1) / max(count, 1) if closed else p.timing[-1] if p.timing and not p.closed else 90
    return np.linspace(0, whole or 90, count).round(6).tolist()


def _rows(result: Any) -> tuple[str, list[list[float]]]:
    """Return the key of a study's targets that have places, and their rows."""
    p = result.settings
    if p.task == "poses":
        return "poses", [*map(list, p.poses)]
    return "points", path_of(p, result.length_unit).points if p.task == "path" else []


def _relisted(p: Values, key: str, rows: list[list[float]], numbers: list[int | None], closed: bool) -> Changes:
    """Return the changes for new rows of targets. `numbers` has each one's former index, so that tolerances follow."""
    if len(rows) > MOST_TARGETS:
        raise StudyError(f"A task may have up to {MOST_TARGETS} targets.")
    before = vars(p.tolerances)
    kept = {
        str(new): before[str(old + 1)]
        for new, old in enumerate(numbers, 1)
        if old is not None and str(old + 1) in before
    }
    timing = {} if p.timing is None else {"timing": _timing_of(p, numbers, len(rows), closed)}
    shape = {"task": "path", "closed": closed} if key == "points" else {"task": "poses"}
    return {**shape, key: rows, "tolerances": kept or None, **timing, **AFRESH}


def _timing_of(p: Values, numbers: list[int | None], count: int, closed: bool) -> list[float]:
    """The targets that stay keep their times, and a new one goes between its neighbours or a step beyond the last."""
    known = {new: p.timing[old] for new, old in enumerate(numbers) if old is not None and old < len(p.timing)}
    if len(known) < 2 or (closed and not p.closed and list(p.timing) == even_timing(p, len(p.timing), False)):
        return even_timing(p, count, closed)
    *_, before, last = known.values()
    lap = p.timing[0] + math.copysign(360, last - before)
    known[count] = lap if closed else last + min(2 * (last - before), lap - last, key=abs)
    return np.interp(range(count), list(known), list(known.values())).round(6).tolist()


def _new_path(p: Values, path: Path) -> Changes:
    return _relisted(p, "points", path.points, [], path.closed)


def _draw(result: Any, cursor: Point | None, gesture: Gesture) -> Changes:
    return _new_path(
        result.settings, from_stroke(np.array([*map(_place, gesture.path or [gesture.end])]), gesture.pixel)
    )


def _pick_curve(result: Any, cursor: Point | None, gesture: Gesture) -> Changes:
    if not result.settings.drawing:
        raise StudyError("Choose a DXF or an SVG file in the form first.")
    lines, at = drawn_curves(result.settings, result.length_unit), _place(gesture.end)
    gaps = [float(_gaps_to(line, at).min()) for line in lines]
    if min(gaps) > _REACH * gesture.pixel:
        raise StudyError("Click a curve of the drawing.")
    return _new_path(result.settings, from_line(lines[int(np.argmin(gaps))]))


def _gaps_to(line: Points, at: complex) -> np.ndarray:
    chords = np.diff(line)
    with np.errstate(all="ignore"):
        return np.abs(line[:-1] + chords * np.nan_to_num(((at - line[:-1]) / chords).real).clip(0, 1) - at)


def _add_point(result: Any, cursor: Point | None, gesture: Gesture) -> Changes:
    """A click on the first point closes the path, and one on the line between two points goes between them."""
    p, at, reach = result.settings, _place(gesture.end), _REACH * gesture.pixel
    rows, closed = path_of(p, result.length_unit) if p.points else Path([], False)
    line = np.array([*map(_place, rows)])
    if len(rows) > 2 and abs(line[0] - at) <= reach and not closed:
        return _relisted(p, "points", rows, [*range(len(rows))], True)
    if len(rows) and np.abs(line - at).min() <= reach / 2:
        raise StudyError("There is a point here already.")
    gaps = _gaps_to(np.append(line, line[:1] if closed else []), at)
    index = int(gaps.argmin()) + 1 if len(gaps) and (closed or gaps.min() <= reach) else len(rows)
    numbers = [*range(index), None, *range(index, len(rows))]
    return _relisted(
        p, "points", [*rows[:index], gesture.tidy(gesture.end)[:2].tolist(), *rows[index:]], numbers, closed
    )


def _add_pose(result: Any, cursor: Point | None, gesture: Gesture) -> Changes:
    p, way = result.settings, _place(gesture.end) - _place(gesture.start)
    angle = rounded(math.degrees(cmath.phase(way)), 1) if way else p.poses[-1][2] if p.poses else 0
    rows = [*map(list, p.poses), [*gesture.tidy(gesture.start)[:2].tolist(), angle]]
    return _relisted(p, "poses", rows, [*range(len(p.poses))], False)


def _outline(result: Any, cursor: Point | None, gesture: Gesture) -> Changes:
    import shapely

    p, line = result.settings, np.array([*map(_place, gesture.path or [gesture.end])])
    if p.task != "poses" or not p.poses:
        raise StudyError("Place a pose first, and then draw the body round it.")
    if len(line) < 3:
        raise StudyError("Hold the button down, and draw round the body as it is in one pose.")
    x, y, angle = min(p.poses, key=lambda pose: abs(_place(pose) - line.mean()))
    own = (line - complex(x, y)) * cmath.rect(1, -math.radians(angle))
    corners = shapely.get_coordinates(shapely.simplify(shapely.linestrings(own.real, own.imag), 3 * gesture.pixel))
    corners = corners[:-1] if len(corners) > 3 and abs(own[-1] - own[0]) < _REACH * gesture.pixel else corners
    return {
        "outline": [[rounded(part, gesture.pixel) for part in corner] for corner in corners[:MOST_TARGETS].tolist()]
    }


def _region(key: str, name: str, icon: str, words: str) -> Tool:
    def act(result: Any, cursor: Point | None, gesture: Gesture) -> Changes:
        sides = np.sort([gesture.tidy(gesture.start)[:2], gesture.tidy(gesture.end)[:2]], axis=0).T
        if np.diff(sides).min() <= 0:
            raise StudyError("Drag from one corner of the region to the opposite one.")
        return {key: sides.tolist(), "pivots": None}

    return Tool(name, icon, f"Drag a box round where {words} may lie.", act, gesture="box")


def _target_at(result: Any, gesture: Gesture) -> int:
    gaps = [abs(_place(row) - _place(gesture.end)) for row in _rows(result)[1]]
    if min(gaps, default=math.inf) > _REACH * gesture.pixel:
        raise StudyError("Click a target.")
    return int(np.argmin(gaps))


def _tolerance(result: Any, cursor: Point | None, gesture: Gesture) -> Ask:
    number, p = _target_at(result, gesture) + 1, result.settings
    now = vars(p.tolerances).get(str(number), p.tolerance or rounded(10 * gesture.pixel, 10 * gesture.pixel))

    def apply(typed: Typed) -> Changes:
        return {f"tolerances.{number}": typed.stored if typed.value else None}

    setting = Number(0, low=0, unit=LENGTH)
    return Ask(f"Tolerance on target {number}, or 0 for none", f"{now:g}", apply, setting, proposes=True)


def _delete(result: Any, cursor: Point | None, gesture: Gesture) -> Changes:
    p, at, (key, rows) = result.settings, _place(gesture.end), _rows(result)
    on_target = any(abs(_place(row) - at) <= _REACH * gesture.pixel for row in rows)
    for region in (region for region in ("pivot_region", "pin_region") if p[region] and not on_target):
        if _gaps_to(corners(p[region])[[0, 1, 3, 2, 0]], at).min() <= _REACH * gesture.pixel:
            return {region: None}
    if not on_target:
        raise StudyError("Click a target, or the edge of a region.")
    index = _target_at(result, gesture)
    numbers: list[int | None] = [number for number in range(len(rows)) if number != index]
    return _relisted(p, key, rows[:index] + rows[index + 1 :], numbers, path_of(p, result.length_unit).closed)


TOOLS = (
    Tool(
        "Draw Path", "draw", "Draw the path freehand. End near its start to close it.", _draw, "W", gesture="freehand"
    ),
    Tool(
        "Add Point",
        "vector-point-plus",
        "Click the path's points in order. Click the first to close it.",
        _add_point,
        "P",
    ),
    Tool("Pick Curve", "vector-curve", "Click a curve of the DXF or SVG drawing, to make it the path.", _pick_curve),
    Tool("Add Pose", "axis-arrow", "Press where the body is, and drag the way that it points.", _add_pose, "O"),
    Tool("Outline", "vector-polygon", "Draw round the body as it is in one pose.", _outline, gesture="freehand"),
    _region("pivot_region", "Pivot Region", "select-marker", "the ground's pivots"),
    _region("pin_region", "Pin Region", "select-drag", "the moving pins"),
    Tool(
        "Tolerance",
        "plus-minus",
        "Click a target, to say how far it may be missed.",
        _tolerance,
        offer="Set a Tolerance…",
    ),
    Tool("Delete", "delete-outline", "Click a target, or the edge of a region.", _delete, "D", offer="Delete"),
)
