"""From a study's settings to its `Task`. What cannot be meant is refused with its key."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from locuslab.plugin import Floats, StudyError, Values, counted, listed

from ..families import FAMILIES, Family
from ..task import PIECES, Points, Task, corners
from .curves import Path, drawn_curves, from_line
from .settings import numbers_targets

FORMULA_PAIRS = 31
_JUMP = 0.5  # of a formula's whole range, from one sample to the next
_SAME = 1e-9  # of the size


def path_of(p: Values, length_unit: str) -> Path:
    """Return a study's points, or while it has none those of its drawing's longest curve. Raises `StudyError`."""
    if p.points or not p.drawing:
        return Path([list(point) for point in p.points], p.closed)
    return from_line(drawn_curves(p, length_unit)[0])


def task_of(p: Values, length_unit: str, input_slides: bool = False) -> Task:
    """Return a study's task. If the input slides, its timing is in lengths. Raises `StudyError`."""
    slides, degree = p.task in ("function", "swing") and p.output == "slide", math.radians(1)
    unit, closed = 1.0 if slides or p.task in ("path", "poses") else degree, False
    between = None
    if p.task == "path":
        points, closed = path_of(p, length_unit)
        rows, timing, key = [[*point, 0.0] for point in points], p.timing, "points"
    elif p.task == "poses":
        rows, timing, key = [[x, y, angle * degree] for x, y, angle in p.poses], p.timing, "poses"
    else:
        pairs, key = _pairs(p), "pairs"
        if p.task == "function" and p.formula is not None:
            pairs, between = pairs[::PIECES], np.array(pairs)[:, 1] * unit
        rows, timing = [[0.0, 0.0, output * unit] for _, output in pairs], [input for input, _ in pairs]
    if len(rows) < 2:
        noun = key.removesuffix("s")
        raise StudyError(f"{f'there is one {noun}' if rows else 'there are none'}, and a task needs two or more", key)
    table = np.array(rows)
    task = Task(
        kind=p.task,
        points=table[:, 0] + 1j * table[:, 1],
        outputs=table[:, 2] - table[0, 2],
        between=between,
        timing=None
        if timing is None
        else _timing(timing, len(rows), "pairs" if key == "pairs" else "timing", input_slides),
        tolerances=_tolerances(p, len(rows)) * unit,
        angle_tolerance=p.angle_tolerance * degree if p.task == "poses" and p.angle_tolerance else math.inf,
        closed=closed,
        slides=slides,
        full_turn=p.full_turn or p.task == "swing" or (closed and not p.points),
        least_transmission=p.least_transmission * degree,
        **{key: p[key] for key in ("shortest_link", "longest_link", "pivot_region", "pin_region", "link_tolerance")},
        seed=int(p.seed),
        length_unit=length_unit,
    )
    _check_targets(task, key)
    _check_bounds(task)
    return task


def _pairs(p: Values) -> Sequence[Sequence[float]]:
    if p.task == "function" and p.formula is None:
        return p.pairs
    if not p.swing:
        raise StudyError("is zero, so the output would stand still", "swing")
    if p.task == "swing":
        if p.output == "turn" and abs(p.swing) >= 360:
            raise StudyError("must be less than a whole turn", "swing")
        return [(0.0, 0.0), (360 * p.time_ratio / (1 + p.time_ratio), p.swing)]
    if not p.input_turn or p.domain[0] == p.domain[1]:
        raise StudyError("is empty", "domain" if p.input_turn else "input_turn")
    xs = np.linspace(p.domain[0], p.domain[1], (FORMULA_PAIRS - 1) * PIECES + 1)
    with np.errstate(all="ignore"):
        ys = np.asarray(p.formula(xs) + 0 * xs)
    if not (known := np.isfinite(ys) & np.isreal(ys)).all():
        raise StudyError(f"has no value at x = {xs[known.argmin()]:g}", "formula")
    if (steps := np.abs(np.diff(ys))).max() > _JUMP * np.ptp(ys):
        raise StudyError(f"jumps near x = {xs[steps.argmax()]:.3g}, and no linkage can follow that", "formula")
    if not np.ptp(ys):
        raise StudyError("is constant, so the output would stand still", "formula")
    outputs = (ys - ys[0]) / np.ptp(ys) * p.swing
    return list(zip(np.linspace(0, p.input_turn, len(xs)).tolist(), outputs.tolist()))


def _timing(stated: Sequence[float], count: int, key: str, slides: bool) -> Floats:
    if len(stated) != count:
        raise StudyError(f"has {counted(len(stated), 'value')} for {count} targets", key)
    timing = np.subtract(stated, stated[0])
    if (stuck := np.diff(timing) * np.sign(timing[-1]) <= 0).any():
        first = int(stuck.argmax()) + 1
        raise StudyError(f"the input must keep going one way, and does not from target {first} to {first + 1}", key)
    if not slides and abs(timing[-1]) > 360 + 1e-9:
        raise StudyError(f"the input would turn by {abs(timing[-1]):g}°, which is more than once round", key)
    return timing if slides else np.radians(timing)


def _tolerances(p: Values, count: int) -> Floats:
    tolerances = np.full(count, p.tolerance or math.inf)
    for number, tolerance in vars(p.tolerances).items() if numbers_targets(p) else ():
        if not (number.isdecimal() and 1 <= int(number) <= count):
            raise StudyError(f"is not the number of a target, from 1 to {count}", f"tolerances.{number}")
        tolerances[int(number) - 1] = tolerance
    return tolerances


def _check_targets(task: Task, key: str) -> None:
    if not task.traced:
        if not task.outputs.any():
            raise StudyError("the output is the same in all of them, so it would stand still", key)
        return
    if task.size <= _SAME * abs(task.centre):
        hinge = "; a plain hinge there turns the body" if task.outputs.any() else ""
        raise StudyError(f"they are all at one place{hinge}", key)
    places: Points = task.points / task.size
    turns, count = np.exp(1j * task.outputs), len(task)
    pairs = combinations(range(count), 2) if task.kind == "poses" else zip(range(count), range(1, count))
    for first, second in pairs if task.timing is None else ():
        if abs(places[first] - places[second]) + abs(turns[first] - turns[second]) <= _SAME:
            raise StudyError(f"{first + 1} and {second + 1} are the same; remove one of them", key)


def _check_bounds(task: Task) -> None:
    low, high = task.shortest_link, task.longest_link
    if low and high and low >= high:
        raise StudyError(f"is {low:g}, and must be less than the longest link, which is {high:g}", "shortest_link")
    for key in ("pivot_region", "pin_region"):
        for axis, (start, end) in zip("xy", getattr(task, key) or ()):
            if start >= end:
                raise StudyError(f"is empty, since its {axis} runs from {start:g} to {end:g}", key)


def families_of(p: Values, task: Task) -> list[Family]:
    """Return the families that are searched for a task. Raises `StudyError` if none can serve."""
    if task.slides:
        return [family for family in FAMILIES.values() if family.slides]
    families = [FAMILIES[name] for name in p.families]
    serving = [each for each in families if task.traced or (each.makes_functions and not each.slides)]
    if not serving:
        raise StudyError(left_out(families, serving), "families")
    box: Any = corners(task.pivot_region)
    if task.pivot_region and abs(box[-1] - box[0]) < (task.shortest_link or 0) and not any(f.slides for f in serving):
        cause = f"is {abs(box[-1] - box[0]):.4g} across, so no two pivots in it are as far apart as the shortest link"
        raise StudyError(cause, "pivot_region")
    return serving


def left_out(wanted: Sequence[Family], serving: Sequence[Family]) -> str:
    """Say which families cannot make a function, if any."""
    titles = [family.title for family in wanted if family not in serving]
    cause = "a slider-crank's output slides, and that of Watt I or Stephenson I is only a four-bar's"
    return f"{listed(titles)} cannot serve for a turning output: {cause}" if titles else ""
