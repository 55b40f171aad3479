"""The circuits, each split at its dead points into stretches along which the input runs one way."""

import math
from collections.abc import Callable
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from locuslab.plugin import ANGLE, Branch, CurveResult, Floats, Point, Row, Table, unit_text

from ..model import Kinematics
from .transmission import has_transmission, transmission


class Stretch(NamedTuple):
    """On a closed circuit the last one runs on past the end, so `end` may exceed the length."""

    branch: Branch
    start: float
    end: float

    def holds(self, arcs: Floats | float) -> np.ndarray:
        ahead = (arcs - self.start) % self.branch.length if self.branch.closed else arcs - self.start
        return np.asarray((ahead >= 0) & (ahead <= self.end - self.start))


def stretches(branch: Branch, input: str) -> list[Stretch]:
    cuts = [point.arc for point in branch.folds(input)]
    cuts = [*cuts, cuts[0] + branch.length] if branch.closed and cuts else [0.0, *cuts, branch.length]
    return [Stretch(branch, start, end) for start, end in pairwise(cuts)]


def laps(branch: Branch, variable: str) -> int:
    """How many times an angle goes round, in one round of a circuit."""
    return round((branch[variable][-1] - branch[variable][0]) / math.tau) if branch.closed else 0


def turns_fully(branch: Branch, input: str) -> bool:
    """Can a motor on the input drive it round and round?"""
    return laps(branch, input) != 0 and not branch.folds(input)


def time_ratio(branch: Branch, input: str, output: str, columns: tuple[int, int]) -> float | None:
    """The slow stroke's time over the quick one's, between the output's furthest limits, at a steady input."""
    limits = [point.place[list(columns)] for point in branch.folds(output)]
    if not limits or laps(branch, output) or not turns_fully(branch, input):
        return None
    stroke = abs(max(limits, key=lambda place: place[1])[0] - min(limits, key=lambda place: place[1])[0])
    strokes = stroke, math.tau * abs(laps(branch, input)) - stroke
    return max(strokes) / min(strokes)


def least(stretch: Stretch, samples: Floats, exact: Callable[[Point], float]) -> float:
    """A quantity's least value on a stretch, given its values at the branch's own points."""
    branch = stretch.branch
    ends = [exact(branch.at_length(arc)) for arc in stretch[1:]] if stretch[1:] != (0, branch.length) else []
    inside = np.flatnonzero(stretch.holds(branch.arcs) & np.isfinite(samples))
    if len(inside):
        best = int(inside[samples[inside].argmin()])
        around = min(max(best, 1), len(samples) - 2)
        (a, b, c), (u, v, w) = branch.arcs[around - 1 : around + 2].tolist(), samples[around - 1 : around + 2].tolist()
        bend = (b - a) * (w - v) - (c - b) * (v - u)
        vertex = b - ((b - a) ** 2 * (w - v) + (c - b) ** 2 * (v - u)) / (2 * bend) if bend > 0 else b
        ends += [samples[best], *([exact(branch.at_length(vertex))] if stretch.holds(vertex) else [])]
    return min((value for value in ends if value == value), default=math.nan)


def _travel(result: CurveResult, stretch: Stretch, variable: str) -> str:
    """The range of a watched variable."""
    branch, span, column = stretch.branch, result.ranges[variable], result.variables.index(variable)
    lap = branch[variable][-1] - branch[variable][0]

    def value(arc: float) -> float:
        return float(branch.at_length(arc).place[column] + (lap if arc > branch.length else 0.0))

    turns = (arc for fold in branch.folds(variable) for arc in (fold.arc, fold.arc + branch.length))
    values = [value(arc) for arc in (*stretch[1:], *(arc for arc in turns if stretch.start < arc < stretch.end))]
    low, high = min(values), max(values)
    if span.unit != ANGLE:
        digits = 4 - math.ceil(math.log10(max(abs(low), abs(high), 1e-6 * span.high)))
        return f"{round(low, digits) + 0.0:g} to {round(high, digits) + 0.0:g} {result.length_unit}".strip()
    if stretch[1:] == (0, branch.length) and (count := abs(laps(branch, variable))):
        return "Full turn" if count == 1 else f"{count} full turns"
    low, high = np.degrees([span.wrap(low), span.wrap(low) + high - low]).round(1) + 0.0
    return f"{low:g}° to {high:g}°"


def circuit_table(result: CurveResult, kinematics: Kinematics) -> Table:
    """A row leads to where its stretch has the drawn input, if it gets there."""
    structure, seed = kinematics.structure, result.problem.start(result)
    input, output = structure.input, structure.output
    graded, timed = has_transmission(structure), bool(output) and input not in structure.slots
    rows = []
    for branch in result.branches:
        parts, drawn = stretches(branch, input), branch.at_value(input, seed[input]) if seed else []
        angles = transmission(kinematics, branch.points) if graded else None
        ratio = time_ratio(branch, input, output, (kinematics.input, result.variables.index(output))) if timed else None
        for number, stretch in enumerate(parts):
            cells = [
                f"{branch.index + 1}{_letter(number) if len(parts) > 1 else ''}{'' if branch.closed else ', open'}"
            ]
            cells += [_travel(result, stretch, name) for name in (input, output) if name]
            if angles is not None:
                worst = least(stretch, angles, lambda point: float(transmission(kinematics, point.place)))
                cells.append(f"{math.degrees(worst):.1f}{unit_text(ANGLE, '')}" if worst == worst else "–")
            cells += [f"{ratio:.3f}" if ratio else "–"] if timed else []
            point = next((point for point in drawn if stretch.holds(point.arc)), None)
            rows.append(Row(cells, point or branch.at_length((stretch.start + stretch.end) / 2), stretch[1:]))
    columns = {"Circuit": True, "Input": True, "Output": output, "Least transmission": graded, "Time ratio": timed}
    return Table("Circuits", [name for name, wanted in columns.items() if wanted], rows, "None found.")


def _letter(number: int) -> str:
    return (_letter(number // 26 - 1) if number >= 26 else "") + ascii_lowercase[number % 26]
