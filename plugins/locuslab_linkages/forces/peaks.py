"""The peak and the RMS of each force, and the positions of rest."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Branch, CurveResult, Floats, Point, Points, Quantity, Row, Table, summarise

from .dynamics import Machine
from .quantities import COMPONENTS, HAND

_SAME_POSE = 1e-4  # of the size


class Peak(NamedTuple):
    """A force's value of greatest size, which is infinite if it has no bound and NaN if it is not known throughout."""

    quantity: Quantity
    value: float
    rms: float
    point: Point | None
    returning: bool = False
    """Whether it is on the way back."""

    def with_return(self, back: "Peak") -> "Peak":
        """Return the peak of a stroke out and back."""
        worse = back._replace(returning=True) if not abs(back.value) <= abs(self.value) * (1 + 1e-9) else self
        return self if math.isnan(self.value) else worse._replace(rms=math.hypot(self.rms, back.rms) / math.sqrt(2))


class Rest(NamedTuple):
    """A pose in which the loads balance with no effort and no friction."""

    point: Point
    stable: bool


def _digits(result: CurveResult) -> int:
    return 3 if result.hurried else 4


class Peaks:
    """What a machine's forces come to along one branch."""

    def __init__(self, machine: Machine, branch: Branch, quantities: Sequence[Quantity], narrowings: int) -> None:
        self._machine, structure, input = machine, machine.structure, machine.inputs[0]
        skipped = (".holding", ".back", ".fx", ".fy")
        listed = [
            each
            for each in quantities
            if (
                not branch.closed if each.name == HAND else each.group != COMPONENTS and not each.name.endswith(skipped)
            )
        ]
        rests = (len(machine.inputs) == 1 or not structure.timed) and not machine.uses_time

        def functions(at: Points) -> Floats:
            return np.array([*(each.read(at) for each in listed), machine.at(at).holding_effort(input)])

        singular = [point.arc for point in (*branch.folds(structure.input), *branch.crossings())]
        found = summarise(branch, functions, structure.input, len(listed) if rests else None, narrowings, singular)
        points = list(branch.at_lengths([*found.peak_arcs, *(arc for arc, _ in found.zeros)]))
        largest = {each.unit: 0.0 for each in listed}
        for each, peak in zip(listed, np.nan_to_num(np.abs(found.peaks)).tolist()):
            largest[each.unit] = max(largest[each.unit], peak)
        self.peaks: list[Peak] = []
        figures = zip(listed, found.peaks.tolist(), found.rms.tolist(), found.complete, found.unbounded, points)
        for each, peak, rms, whole, unbounded, point in figures:
            if abs(peak) <= 1e-11 * max(largest[each.unit], largest.get("N", 0.0) * machine.loading.metres):
                self.peaks.append(Peak(each, 0.0, 0.0, None) if whole else Peak(each, math.nan, math.nan, None))
            elif unbounded:
                self.peaks.append(Peak(each, math.inf, math.nan, point))
            else:
                self.peaks.append(Peak(each, peak, rms, point) if whole else Peak(each, math.nan, math.nan, None))
        self.has_rests = rests
        self.rests = self._rests(branch, points[len(listed) + 1 :], found.zeros)

    def _rests(self, branch: Branch, points: Sequence[Point], zeros: Sequence[tuple[float, bool]]) -> list[Rest]:
        """A rest is stable if the effort that holds the input rises with the input. Each pose is listed once."""
        kinematics, rests = self._machine.kinematics, list[Rest]()
        column = kinematics.structure.variables.index(self._machine.inputs[0])
        for point, (_, rises) in zip(points, zeros):
            if all(
                np.abs(kinematics.joints(point.place) - kinematics.joints(other.point.place)).max()
                > _SAME_POSE * kinematics.size
                or (kinematics.design.limited and abs(point.place[column] - other.point.place[column]) > math.pi)
                for other in rests
            ):
                backwards = kinematics.structure.timed and self._runs_backwards(branch, point, column)
                rests.append(Rest(point, rises != backwards))
        return rests

    @staticmethod
    def _runs_backwards(branch: Branch, point: Point, column: int) -> bool:
        before, after = (branch.at_length(point.arc + side * 1e-3 * branch.length) for side in (-1, 1))
        return bool(after.place[column] < before.place[column])

    def table(self, result: CurveResult, heading: str, pace: str) -> Table:
        """Tabulate the peaks. A click on a row goes to its peak. `pace` says how fast the machine moves."""
        input, rows = self._machine.structure.input, []
        unknown = "not determined" if self._machine.structure.overconstrained else "no value"
        for quantity, value, rms, point, returning in self.peaks:
            numbers = [value, rms] if math.isfinite(value) else ["no bound" if value == value else unknown, "–"]
            if result.hurried and math.isfinite(value):
                numbers = [f"≈ {float(f'{each:.3g}'):g}" for each in (value, rms)]
            where = result.in_words(input, point[input], _digits(result)).partition(" = ")[2] if point else "–"
            where = "throughout" if value and abs(abs(value) - rms) <= 1e-9 * rms else where + ", back" * returning
            rows.append(Row((quantity.label, quantity.unit, *numbers, where), point))
        over = "time" if self._machine.structure.timed else f"the travel of {input}"
        note = f"The machine is {pace}. The peak is the value of greatest size, and the RMS is over {over}."
        return Table("Peaks", (heading, "Unit", "Peak", "RMS", f"Peak at {input}"), rows, note=note, units_by_row=True)

    def rest_table(self, result: CurveResult) -> Table:
        """Tabulate the positions of rest."""
        input = self._machine.inputs[0]
        rows = [
            Row((result.in_words(input, point[input], _digits(result)), "Stable" if stable else "Unstable"), point)
            for point, stable in self.rests
        ]
        note = "Here the loads balance with no effort. Friction would widen each position to a range."
        return Table("Rest", ("Position", "Equilibrium"), rows, "The loads balance at no single position.", note=note)
