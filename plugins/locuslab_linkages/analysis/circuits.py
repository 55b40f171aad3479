"""The circuits, each split at its dead points into stretches along which the input runs one way."""

import math
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from locuslab.plugin import ANGLE, Branch, CurveResult, Floats, Point, Row, Table, unit_text

from ..model import Kinematics, Structure
from ..model.dyads import Dyad, dyads_of, signed_dyad_angles
from .transmission import has_transmission, signed_transmission

_RIVAL = 0.1  # radians: an angle whose least sample is so near the least of all may be less between samples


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


def rise_over_fall(branch: Branch, input: str, output: str, columns: tuple[int, int]) -> float | None:
    """The time in which the output rises from limit to limit, over that in which it falls, at a steady input."""
    limits = [point.place[list(columns)] for point in branch.folds(output)]
    if not limits or revolutions(branch, output) or not turns_fully(branch, input):
        return None
    cycle = math.tau * abs(revolutions(branch, input))
    rise = (max(limits, key=lambda place: place[1])[0] - min(limits, key=lambda place: place[1])[0]) % cycle
    return float(rise / (cycle - rise))


def time_ratio(branch: Branch, input: str, output: str, columns: tuple[int, int]) -> float | None:
    """The slow stroke's time over the quick one's."""
    ratio = rise_over_fall(branch, input, output, columns)
    return max(ratio, 1 / ratio) if ratio else None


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


def swing(result: CurveResult, variable: str) -> float | None:
    """Return how far a watched variable goes on the first circuit, or None if it turns fully."""
    branch = result.branches[0]
    if result.ranges[variable].periodic and result.ranges[variable].unit == ANGLE and revolutions(branch, variable):
        return None
    stops = [branch.point(0), branch.point(-1), *branch.folds(variable)]
    low, high = extent(result, Stretch(branch, 0.0, branch.length), variable, stops)
    return high - low


def extent(result: CurveResult, stretch: Stretch, variable: str, stops: Sequence[Point]) -> tuple[float, float]:
    """The least and the greatest of a watched variable. The `stops` are the branch's ends and folds."""
    branch, column = stretch.branch, result.variables.index(variable)
    lap = branch[variable][-1] - branch[variable][0]
    passes = [
        (stop.arc + k * branch.length, stop.place[column] + k * lap) for stop in stops for k in range(1 + branch.closed)
    ]
    values = [float(value) for arc, value in passes if stretch.start <= arc <= stretch.end]
    return min(values), max(values)


def _travel(result: CurveResult, stretch: Stretch, variable: str, stops: Sequence[Point]) -> tuple[str, str]:
    """The range of a watched variable and its swing, in words."""
    branch, span, (low, high) = stretch.branch, result.ranges[variable], extent(result, stretch, variable, stops)
    if span.unit != ANGLE:
        digits = 4 - math.ceil(math.log10(max(abs(low), abs(high), 1e-6 * span.high)))
        first, last, swing = (f"{round(value, digits) + 0.0:g}" for value in (low, high, high - low))
        unit = unit_text(span.unit, result.length_unit)
        return f"{first} to {last} {unit}".strip(), f"{swing} {unit}".strip()
    if stretch[1:] == (0, branch.length) and (count := abs(revolutions(branch, variable))):
        return "Full turn" if count == 1 else f"{count} full turns", "–"
    low, high, swing = np.degrees([span.wrap(low), span.wrap(low) + high - low, high - low]).round(1) + 0.0
    return f"{low:g}° to {high:g}°", f"{swing:g}°"


def _output_is_in_dyad(structure: Structure, dyads: Sequence[Dyad]) -> bool:
    """Tell whether the output is a member of a dyad, whose angle is then the output's own."""
    output = structure.output
    own = {*structure.links[output].joints} if output in structure.links else set()
    return any(dyad.slot == output or (dyad.joint in own and own & {dyad.first, dyad.second}) for dyad in dyads)


def transmission_angles(kinematics: Kinematics, places: Floats) -> tuple[Floats, list[str]]:
    """Return the (angles, poses) signed transmission angles, and the joint of each: every dyad's, and the output's."""
    dyads = dyads_of(kinematics.design)
    rows, joints = [*signed_dyad_angles(kinematics, dyads, places)], [dyad.joint for dyad in dyads]
    if has_transmission(kinematics.structure) and not _output_is_in_dyad(kinematics.structure, dyads):
        return np.array([*rows, signed_transmission(kinematics, places)]), [*joints, ""]
    return np.array(rows), joints


class _Transmissions:
    """The signed transmission angles along a branch and at its dead points: the output's, and each dyad's."""

    def __init__(self, kinematics: Kinematics, branch: Branch) -> None:
        self._dead = branch.folds(kinematics.structure.input)
        places = np.vstack([branch.points, *(point.place for point in self._dead)])
        rows, self._joints = transmission_angles(kinematics, places)
        self._angles, self._at_dead = np.split(rows, [len(branch.arcs)], axis=1)

    def worst(self, stretch: Stretch) -> str:
        """Return a stretch's least angle in words, with its joint if there are several."""
        length = stretch.branch.length
        ends = self._at_dead[:, [bool({point.arc, point.arc + length} & {*stretch[1:]}) for point in self._dead]]
        sampled = np.hstack([self._angles[:, stretch.holds(stretch.branch.arcs)], ends])
        lowest = np.nan_to_num(np.abs(sampled), nan=np.inf).min(axis=1, initial=np.inf)
        rivals = np.flatnonzero(lowest <= lowest.min() + _RIVAL)
        found = [(least_transmission(stretch, self._angles[row], ends[row]), row) for row in rivals.tolist()]
        angle, row = min(((round(angle, 9), row) for angle, row in found if angle == angle), default=(math.nan, 0))
        where = f" at {self._joints[row]}" if len(self._joints) > 1 and self._joints[row] else ""
        return f"{math.degrees(angle):.1f}°{where}" if angle == angle else "–"


def circuit_table(result: CurveResult, kinematics: Kinematics) -> Table:
    """Tabulate the circuits' stretches. A row leads to where its stretch has the drawn input, if it gets there."""
    structure, seed = kinematics.structure, result.problem.start(result)
    input, output = structure.input, structure.output
    graded = has_transmission(structure) or bool(dyads_of(kinematics.design))
    timed = bool(output) and input not in structure.travels and not kinematics.design.limited
    rows = []
    for branch in result.branches:
        parts, drawn = stretches(branch, input), branch.at_value(input, seed[input]) if seed else []
        stops = [branch.point(0), branch.point(-1), *branch.folds(input), *(branch.folds(output) if output else ())]
        transmissions = _Transmissions(kinematics, branch) if graded else None
        ratio = time_ratio(branch, input, output, (kinematics.input, result.variables.index(output))) if timed else None
        for number, stretch in enumerate(parts):
            is_open = not (branch.closed or kinematics.design.limited)
            cells = [f"{branch.index + 1}{_letter(number) if len(parts) > 1 else ''}{', open' if is_open else ''}"]
            cells.append(_travel(result, stretch, input, stops)[0])
            cells += _travel(result, stretch, output, stops) if output else ()
            cells += [transmissions.worst(stretch)] if transmissions else []
            cells += [f"{ratio:.3f}" if ratio else "–"] if timed else []
            point = next((point for point in drawn if stretch.holds(point.arc)), None)
            rows.append(Row(cells, point or branch.at_length((stretch.start + stretch.end) / 2), stretch[1:]))
    columns = {
        "Circuit": True,
        "Time" if structure.timed else "Input": True,
        "Output": output,
        "Swing": output,
        "Least transmission": graded,
        "Time ratio": timed,
    }
    return Table("Circuits", [name for name, wanted in columns.items() if wanted], rows, "None found.")


def _letter(number: int) -> str:
    return (_letter(number // 26 - 1) if number >= 26 else "") + ascii_lowercase[number % 26]
