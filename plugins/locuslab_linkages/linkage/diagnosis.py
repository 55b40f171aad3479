"""What becomes of a study's drawn pose: whether it assembles and moves, and if not, why."""

from functools import cached_property
from typing import Any

import numpy as np

from locuslab.plugin import ANGLE, CurveResult, Floats, Problem, Request, Result, StudyError, Values, with_full_stop

from ..model import Kinematics, Mobility, generic_freedoms, instantaneous_freedoms, mobility_of
from ..model.plane import xy
from ..view import underlay
from .building.posing import Posing

_ON_CIRCUIT = 3e-4  # more than a chord strays from its curve
_LOST = "It cannot be assembled the way that it is drawn. Choose a circuit in the table to assemble it another way."
_LOCKED = "With these lengths it cannot be assembled as it is drawn, and it is locked in each assembly that was found."
_TREMBLES = "Its links are in line, so it can only tremble: no motion leads away from this pose."


class DrawnPose:
    """The pose in which a study draws its linkage, assembled with the present lengths."""

    def __init__(self, p: Values, kinematics: Kinematics) -> None:
        """`kinematics` is that of the settings `p`."""
        self.kinematics, self.structure, self._posing = kinematics, kinematics.structure, Posing(p, kinematics)
        place, self.refusal = self._posing.start()
        self.place = self._with_added_variables(place)
        """The variables where the linkage was left. None if the assembly does not exist with the present lengths."""

    def _with_added_variables(self, place: Floats | None) -> Floats | None:
        return None if place is None else np.append(place, [0.0] * len(self.structure.added_variables))

    @cached_property
    def home(self) -> Floats | None:
        """The variables in the drawn pose itself, if that can be assembled."""
        return self._with_added_variables(self._posing.home)

    @cached_property
    def nullity(self) -> int:
        """The instantaneous freedoms. In a singular pose, such as a change point, they exceed the linkage's own."""
        if self.place is None:
            return generic_freedoms(self.kinematics)
        return instantaneous_freedoms(self.kinematics, self.place)

    def has_no_curve(self, search: bool) -> bool:
        """Return whether the engine has nothing to do. A search may yet find other assemblies of a rigid drawing."""
        count, equations = len(self.structure.variables), self.structure.equations
        if self.structure.loose or count < 2 or equations < count - 1:
            return True
        return equations >= count and not search and self.place is not None and self.nullity == 0

    def moves(self, result: Result) -> bool:
        """Return whether the drawn pose is on the result's first circuit."""
        if self.place is None or not isinstance(result, CurveResult) or not result.branches:
            return False
        if not (result.degenerate or result.untraced or any(each.kind == "isolated" for each in result.special_points)):
            return True
        return result.branches[0].nearest(dict(zip(result.variables, self.place.tolist())))[1] < _ON_CIRCUIT

    def mobility(self, result: Result | None = None) -> Mobility:
        curves = result if isinstance(result, CurveResult) else None
        if curves and self.moves(curves):
            return Mobility(1, reason=_motion_warning(curves, self.structure.input, self.kinematics.design.limited))
        if self.place is None:
            if curves:
                locked = any(each.kind == "isolated" for each in curves.special_points)
                return Mobility(curves.freedoms, reason=_LOST if curves.branches else _LOCKED * locked)
            return Mobility(self.nullity, "It cannot be assembled with these lengths")
        if curves and self.nullity == 1 and self.kinematics.design.limited and not curves.degenerate:
            input = self.structure.input
            reason = f"{input} is drawn at a dead point, and its stroke lies beyond that. Reverse the stroke."
            return Mobility(1, "The stroke runs into a dead point", reason, frozenset([input]))
        if curves and self.nullity and not curves.degenerate:
            return Mobility(self.nullity, "It cannot move", _TREMBLES, frozenset(self.structure.variables))
        return mobility_of(self.kinematics, self.place, self.nullity)


def stands_still(result: CurveResult, input: str) -> bool:
    """Return whether the input stays the same along the drawn circuit."""
    travel, span = result.branches[0][input], result.ranges[input]
    least = 1e-9 * (span.high - span.low)
    return bool(abs(travel[1] - travel[0]) < least and travel.max() - travel.min() < least)


def _motion_warning(result: CurveResult, input: str, limited: bool) -> str:
    """What is amiss with a motion, if anything. An input that is `limited` is meant to end where its range does."""
    if stands_still(result, input):
        return f"It moves, but the input {input} stands still: it is in a rigid part. Choose another input."
    for point in (each.point for each in result.special_points if each.kind == "boundary"):
        for name, span in result.ranges.items():
            at_end = min(point[name] - span.low, span.high - point[name]) < 1e-9 * (span.high - span.low)
            if at_end and not span.periodic and not (name == input and limited):
                if span.unit == ANGLE or span.low == 0:
                    return f"The motion is cut off at {result.in_words(name, point[name])}, and may run on."
                cut = f"A slot's travel runs on beyond ±{span.high:.4g}, where it is cut off."
                return f"{cut} Nothing is known of what lies further."
    return ""


class StaticResult(Result):
    """The answer where there is no curve. It has a curve result's fields, so that a script can read either."""

    def __init__(
        self, problem: Problem, settings: Values, request: Request, drawn: DrawnPose, refusal: StudyError | None = None
    ) -> None:
        self._drawn, self._mobility, self._method = drawn, drawn.mobility(), request.method.name
        warning = with_full_stop(str(refusal)) if refusal else self._mobility.reason
        super().__init__(problem, settings, request, [*filter(None, [warning]), *underlay.remarks(settings)])
        self.refusal = refusal

    @property
    def solved(self) -> bool:
        return self._drawn.place is not None

    @property
    def summary(self) -> str:
        return f"Not solved: see {self.refusal.key}" if self.refusal else self._mobility.verdict

    def to_dict(self) -> dict[str, Any]:
        variables, place, freedoms = list(self._drawn.structure.variables), self._drawn.place, self._mobility.freedoms
        isolated, residual = [], 0.0
        if place is not None and variables:
            kinematics = self._drawn.kinematics
            residual = float(abs(kinematics.linearise(place)[0]).max(initial=0))
            joints = {name: list(xy(at)) for name, at in kinematics.places(place).items()}
            point = {"kind": "isolated", "branch": None, "arc_length": None, "joints": joints}
            isolated = [point | {"values": dict(zip(variables, place.tolist()))}] if freedoms == 0 else []
        return super().to_dict() | {
            "variables": variables,
            "method": self._method,
            "branches": [],
            "special_points": isolated,
            "components": int(self.solved and bool(variables)),
            "coverage": "unproved",
            "unresolved": [],
            "max_residual": residual,
            "degenerate": self.solved and freedoms > 1,
            "mobility": freedoms,
        }
