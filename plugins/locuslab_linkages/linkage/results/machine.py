"""The forces of a solved study: its `Machine`, and the quantities, tables, plots and fields that follow."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from locuslab.plugin import CurveResult, Floats, Measurable, Measurables, Plot, Quantity, Table

from ...forces.dynamics import Machine
from ...forces.fields import peak_fields, samples
from ...forces.peaks import Peaks
from ...forces.quantities import HAND, PINS, force_quantities
from ...model import TIME, Kinematics
from ..building.drives import motion_of
from ..building.loading import is_loaded, loading_of

_NARROWINGS = 2
_MOST_LINES = 6  # of a default plot


def offered_to_loads(offered: Measurables) -> Measurables:
    """Return the names that a load's formula may use. Without drives, time is made of the input's steady travel."""
    return replace(offered, numbers={TIME: Measurable(offered.over or TIME, "s"), **offered.numbers})


class MachineAnalysis:
    """The forces along a result's branches. Peaks and rests are those of the first."""

    def __init__(
        self,
        result: CurveResult,
        kinematics: Kinematics,
        speed: float,
        offered: Measurables,
        drawn: Mapping[str, float],
        output_point: str,
        home: Floats | None,
    ) -> None:
        """`offered` are the names of the study's measures. `drawn` and `home` are the variables in the drawn pose."""
        self._result, self._output_point, branch = result, output_point, result.branches[0]
        eyes = {
            eye for each in vars(result.settings.springs).values() if each.free_length is None for eye in each.joints
        }
        pose = kinematics.design.at(dict(zip(result.variables, home.tolist()))) if eyes and home is not None else None
        joints = {eye: complex(*pose.joint(eye)) for eye in eyes} if pose else None
        loading = loading_of(result.settings, kinematics.design, result.length_unit, joints)
        at_speed = partial(Machine, kinematics, loading, offered=offered_to_loads(offered), curve=branch, drawn=drawn)
        self.machine = machine = at_speed(speed=float(speed))
        has_sense = loading.friction or machine.uses_speeds or (speed and any(each.damping for each in loading.springs))
        returns = kinematics.design.limited and not (machine.structure.timed or machine.uses_time)
        self._back = at_speed(speed=-float(speed)) if has_sense and returns else None
        """The machine on its stroke's way back, if its forces are then different."""

    def _quantities(self, machine: Machine) -> list[Quantity]:
        input = machine.structure.input
        poles = any(branch.folds(input) or branch.crossings() for branch in self._result.branches)
        return list(force_quantities(machine, poles, self._output_point))

    @cached_property
    def quantities(self) -> list[Quantity]:
        own = self._quantities(self.machine)
        back = self._quantities(self._back)[:1] if self._back else []
        return own + [
            replace(each, name=f"{self.machine.inputs[0]}.back", label=f"{each.label}, back") for each in back
        ]

    @cached_property
    def peaks(self) -> Peaks:
        branch, narrowings = self._result.branches[0], 0 if self._result.hurried else _NARROWINGS
        peaks = Peaks(self.machine, branch, self.quantities, narrowings)
        if self._back:
            back = Peaks(self._back, branch, self._quantities(self._back), narrowings)
            peaks.peaks = [out.with_return(each) for out, each in zip(peaks.peaks, back.peaks)]
        return peaks

    def _speed(self) -> str:
        p, structure = self._result.settings, self.machine.structure
        slides = structure.input in structure.travels
        return f"{p.slide_speed:g} {self._result.length_unit}/s" if slides else f"{p.speed:g} rpm"

    def pace(self) -> str:
        """Say how the input moves."""
        if self.machine.structure.timed:
            return "moved by its drives"
        both = " out and back" if self._back else ""
        if not self.machine.speed:
            return f"moved{both} so slowly that inertia plays no part"
        return f"run{both} at a steady {self._speed()}"

    def tables(self) -> list[Table]:
        """The peaks, and the positions of rest. If it has springs, the table also says that there are none."""
        loading, peaks = self.machine.loading, self.peaks
        settles = peaks.has_rests and (peaks.rests or loading.springs)
        heading = (
            "As driven" if self.machine.structure.timed else f"At {self._speed()}" if self.machine.speed else "Static"
        )
        return [peaks.table(self._result, heading, self.pace()), *([peaks.rest_table(self._result)] if settles else [])]

    def plots(self, x: str) -> list[Plot]:
        """The inputs' efforts, and then what a hand at the output would feel, or else the greatest pin forces."""
        machine, names = self.machine, [each.name for each in self.quantities]
        back = [f"{machine.inputs[0]}.back"] if self._back else []
        efforts = Plot(x, (*(f"{name}.effort" for name in machine.inputs[:_MOST_LINES]), *back))
        if HAND in names and not (machine.speed or machine.inputs[1:]) and machine.loading.springs:
            return [Plot(x, (HAND,)), efforts]
        pins = tuple(each.name for each in self.quantities if each.group == PINS)[:_MOST_LINES]
        return [efforts, Plot(x, pins)] if pins else [efforts]

    def fields(self) -> dict[str, Any]:
        """The field `samples` of a study with drives, and `forces` and `rests` of one with loads."""
        p = self._result.settings
        timed = {"samples": samples(self._result, self.machine, motion.times)} if (motion := motion_of(p)) else {}
        return timed | (peak_fields(self.peaks) if is_loaded(p) else {})
