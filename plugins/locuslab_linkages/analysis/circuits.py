"""The circuits, each split at its dead points into stretches along which the input runs one way."""

import math
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from locuslab.plugin import ANGLE, Branch, CurveResult, Floats, Point, Row, Table

from ..model import Kinematics
from .transmission import has_transmission, signed_transmission


class Stretch(NamedTuple):
    """A part of a circuit between dead points, by arc length.

    On a closed circuit the last one runs on past the end, so `end` may exceed the length.
    """

    branch: Branch
    start: float
    end: float

    def holds(self, arcs: Floats | float) -> np.ndarray:
        ahead = (arcs - self.start) % self.branch.length if self.branch.closed else arcs - self.start
        return np.asarray((ahead >= 0) & (ahead <= self.end - self.start))


def stretches(branch: Branch, input: str) -> list[Stretch]:
    """Divide a circuit at the dead points of its input."""
    cuts = [point.arc for point in branch.folds(input)]
    cuts = [*cuts, cuts[0] + branch.length] if branch.closed and cuts else [0.0, *cuts, branch.length]
    return [Stretch(branch, start, end) for start, end in pairwise(cuts)]


def revolutions(branch: Branch, variable: str) -> int:
    """How many times an angle goes round, in one round of a circuit."""
    return round((branch[variable][-1] - branch[variable][0]) / math.tau) if branch.closed else 0


def turns_fully(branch: Branch, input: str) -> bool:
    """Return whether a motor on the input can drive a circuit round and round."""
    return revolutions(branch, input) != 0 and not branch.folds(input)


def time_ratio(branch: Branch, input: str, output: str, columns: tuple[int, int]) -> float | None:
    """The slow stroke's time over the quick one's, between the output's furthest limits, at a steady input."""
    limits = [point.place[list(columns)] for point in branch.folds(output)]
    if not limits or revolutions(branch, output) or not turns_fully(branch, input):
        return None
    stroke = abs(max(limits, key=lambda place: place[1])[0] - min(limits, key=lambda place: place[1])[0])
    strokes = stroke, math.tau * abs(revolutions(branch, input)) - stroke
    return max(strokes) / min(strokes)


def least_transmission(stretch: Stretch, angles: Floats, at_ends: Sequence[float]) -> float:
    """Return a stretch's least transmission angle, to about a hundredth of a degree.

    It is found from the signed angles at the branch's own points and at the stretch's ends.
    """
    arcs, inside = stretch.branch.arcs, stretch.holds(stretch.branch.arcs) & np.isfinite(angles)
    if (inside[1:] & inside[:-1] & (angles[1:] * angles[:-1] < 0) & (np.abs(np.diff(angles)) < 1)).any():
        return 0.0
    found, sizes = [abs(angle) for angle in at_ends], np.abs(angles)
    if inside.any():
        best = int(np.where(inside, sizes, np.inf).argmin())
        near = slice(first := min(max(best - 1, 0), len(arcs) - 3), first + 3)
        (a, b, c), (u, v, w) = arcs[near].tolist(), sizes[near].tolist()
        found.append(sizes[best])
        if a < b < c and inside[near].all() and (bend := ((w - v) / (c - b) - (v - u) / (b - a)) / (c - a)) > 0:
            slope = (v - u) / (b - a) + bend * (b - a)  # of the parabola through the three, at b
            found += [max(v - slope**2 / (4 * bend), 0.0)] if a < b - slope / (2 * bend) < c else []
    return min((value for value in found if value == value), default=math.nan)


def _travel(result: CurveResult, stretch: Stretch, variable: str, stops: Sequence[Point]) -> str:
    """The range of a watched variable. The `stops` are the branch's ends and folds."""
    branch, span, column = stretch.branch, result.ranges[variable], result.variables.index(variable)
    lap = branch[variable][-1] - branch[variable][0]
    passes = [
        (stop.arc + k * branch.length, stop.place[column] + k * lap) for stop in stops for k in range(1 + branch.closed)
    ]
    values = [float(value) for arc, value in passes if stretch.start <= arc <= stretch.end]
    low, high = min(values), max(values)
    if span.unit != ANGLE:
        digits = 4 - math.ceil(math.log10(max(abs(low), abs(high), 1e-6 * span.high)))
        return f"{round(low, digits) + 0.0:g} to {round(high, digits) + 0.0:g} {result.length_unit}".strip()
    if stretch[1:] == (0, branch.length) and (count := abs(revolutions(branch, variable))):
        return "Full turn" if count == 1 else f"{count} full turns"
    low, high = np.degrees([span.wrap(low), span.wrap(low) + high - low]).round(1) + 0.0
    return f"{low:g}° to {high:g}°"


def circuit_table(result: CurveResult, kinematics: Kinematics) -> Table:
    """Tabulate the circuits' stretches. A row leads to where its stretch has the drawn input, if it gets there."""
    structure, seed = kinematics.structure, result.problem.start(result)
    input, output = structure.input, structure.output
    graded, timed = has_transmission(structure), bool(output) and input not in structure.travels
    rows = []
    for branch in result.branches:
        parts, drawn = stretches(branch, input), branch.at_value(input, seed[input]) if seed else []
        dead = branch.folds(input)
        stops = [branch.point(0), branch.point(-1), *dead, *(branch.folds(output) if output else ())]
        if graded:
            angles = signed_transmission(kinematics, np.vstack([branch.points, *(point.place for point in dead)]))
            angles, at_dead = np.split(angles, [len(branch.arcs)])
        ratio = time_ratio(branch, input, output, (kinematics.input, result.variables.index(output))) if timed else None
        for number, stretch in enumerate(parts):
            cells = [
                f"{branch.index + 1}{_letter(number) if len(parts) > 1 else ''}{'' if branch.closed else ', open'}"
            ]
            cells += [_travel(result, stretch, name, stops) for name in (input, output) if name]
            if graded:
                ends = [
                    angle
                    for point, angle in zip(dead, at_dead)
                    if {point.arc, point.arc + branch.length} & {*stretch[1:]}
                ]
                worst = least_transmission(stretch, angles, ends)
                cells.append(f"{math.degrees(worst):.1f}°" if worst == worst else "–")
            cells += [f"{ratio:.3f}" if ratio else "–"] if timed else []
            point = next((point for point in drawn if stretch.holds(point.arc)), None)
            rows.append(Row(cells, point or branch.at_length((stretch.start + stretch.end) / 2), stretch[1:]))
    columns = {"Circuit": True, "Input": True, "Output": output, "Least transmission": graded, "Time ratio": timed}
    return Table("Circuits", [name for name, wanted in columns.items() if wanted], rows, "None found.")


def _letter(number: int) -> str:
    return (_letter(number // 26 - 1) if number >= 26 else "") + ascii_lowercase[number % 26]
