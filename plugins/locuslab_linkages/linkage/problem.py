"""The `linkage` problem type."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from locuslab.plugin import (
    Action,
    Changes,
    CurveResult,
    Floats,
    Item,
    Plot,
    Point,
    Quantity,
    Request,
    Result,
    Scene,
    StudyError,
    Table,
    Values,
)

from ..analysis.circuits import turns_fully
from ..fourbar import FourBar
from ..model import GROUND, Design, Standing, assemble, least_freedoms, nullity, standing_of
from ..problem import LinkageProblem
from ..view import paths
from ..view.pose import Pose
from . import handles, tools
from .conversion import as_linkage
from .drawing import design_of, drawn_place, locked_pairs
from .lengths import Pair
from .settings import MOST_LOOPS_SEARCHED, linkage_settings
from .still import Still

_ON_CIRCUIT = 3e-4  # more than a chord strays from its curve
_EMPTY_SHEET = [(-60, -40), (60, 40)]
_FIRST_STEP = "Choose the Ground tool and click to set a pivot. Then drag from it with the Link tool."
_LOST = "It cannot be assembled the way that it is drawn. Choose a circuit in the table to assemble it another way."


class Linkage(LinkageProblem):
    """Any planar linkage: rigid links, joined by pins and slots, with one of them fixed as the ground.

    Sketch one with the tools beside the viewport, or start from a template in the New menu. Drag a joint to change the
    lengths that meet there, a length's label to change that alone, or the input to move the linkage. Double-click a
    label or a joint to type its value.

    A circuit is all the poses that the linkage can reach without being taken apart. Its dead points, where the input
    can go no further, divide it into stretches. On a length's slider, a flag shows where the input stops turning fully,
    and a tick where the circuits change.
    """

    name = "linkage"
    title = "Planar linkage"
    templates = (
        *("watt-1", "watt-2", "stephenson-1", "stephenson-2", "stephenson-3"),
        *("slider-crank", "quick-return", "scotch-yoke"),
        *("hoecken", "chebyshev", "peaucellier", "jansen"),
    )
    actions = (
        Action(
            "Edit as a General Linkage", "vector-polyline-edit", lambda other: isinstance(other, FourBar), as_linkage
        ),
    )

    def __init__(self) -> None:
        super().__init__()
        self.settings = linkage_settings(self._lengths)
        self.tools = tools.toolbox(self._pose_to_edit)
        self._drawn = lru_cache(maxsize=16)(self._assemble)

    def design(self, p: Values) -> Design:
        return design_of(p)

    def check(self, p: Values) -> None:
        self.model(p)

    def _lengths(self, p: Values) -> Mapping[str, float]:
        return self.model(p).dimensions | vars(p.lengths)

    def path_of(self, dimension: str) -> str:
        return f"lengths.{dimension}"

    def locked(self, p: Values) -> Collection[str]:
        if not p.locked:
            return ()
        pairs, pivots = locked_pairs(p), {joint for joint in p.locked if joint in p.joints}
        spans = self.model(p).structure.spans.items()
        fixed = (name for name, (link, *ends) in spans if Pair(ends) in pairs or (link == GROUND and ends[1] in pivots))
        return {*map(self.path_of, fixed), *(f"joints.{joint}" for joint in pivots)}

    def automatic(self, p: Values) -> Changes:
        structure = self.model(p).structure
        others = [name for name in structure.variables if name != structure.input] or [structure.input]
        guided = [name for name in others if structure.pivot(name) or name in structure.slots]
        return {**super().automatic(p), "input": structure.input, "output": (guided or others)[-1]}

    def traced(self, p: Values) -> Sequence[str]:
        structure = self.model(p).structure
        moving = [joint for joint in structure.chains if joint not in structure.links[GROUND].joints]
        tracers = [joint for joint in structure.joints if joint in moving and len(structure.holders[joint]) == 1]
        if chosen := list(dict.fromkeys([*(joint for joint in p.traced if joint in moving), *tracers])):
            return chosen
        output = structure.output
        own = (
            [structure.slots[output].joint]
            if output in structure.slots
            else structure.links[output].joints
            if output
            else ()
        )
        return ([joint for joint in own if joint in moving] or moving or list(structure.joints))[-1:]

    def _assemble(self, p: Values) -> Floats | None:
        """The drawn pose, or None if the loops cannot be closed from the drawing."""
        place = drawn_place(p, self.model(p))
        return assemble(self.kinematics(p), place) if vars(p.lengths) or p.pose else place

    def _nullity(self, p: Values) -> int:
        """It exceeds the linkage's freedoms in a singular pose, such as a change point."""
        place = self._drawn(p)
        return least_freedoms(self.kinematics(p)) if place is None else nullity(self.kinematics(p), place)

    def seeds(self, p: Values) -> Sequence[Mapping[str, float]]:
        place = self._drawn(p)
        return [] if place is None else [dict(zip(self.model(p).structure.variables, place.tolist()))]

    def searches(self, p: Values) -> bool:
        return p.search and len(self.model(p).structure.loops) <= MOST_LOOPS_SEARCHED

    def solve(self, p: Values, request: Request) -> Any:
        structure, place = self.model(p).structure, self._drawn(p)
        count, equations = len(structure.variables), 2 * len(structure.loops)
        unfinished = structure.loose or count < 2 or equations < count - 1
        rigid = equations >= count and not request.search and place is not None and self._nullity(p) == 0
        if not (unfinished or rigid):
            return super().solve(p, request)
        standing = Standing(self._nullity(p), "It cannot be assembled with these lengths")
        if place is not None:
            standing = standing_of(self.kinematics(p), place, standing.freedoms)
        return Still(self, p, request, list(structure.variables), standing, place is not None)

    def _is_moving(self, result: Result) -> bool:
        """Is the drawn pose on the first circuit?"""
        place = self._drawn(result.settings)
        if place is None or not isinstance(result, CurveResult) or not result.branches:
            return False
        if not (result.degenerate or result.untraced or any(each.kind == "isolated" for each in result.special_points)):
            return True
        return result.branches[0].nearest(dict(zip(result.variables, place.tolist())))[1] < _ON_CIRCUIT

    def _standing(self, result: Result) -> Standing:
        """That of the drawn pose."""
        if isinstance(result, Still):
            return result.standing
        assert isinstance(result, CurveResult)
        if self._is_moving(result):
            return Standing(1)
        p = result.settings
        kinematics, place, freedoms = self.kinematics(p), self._drawn(p), self._nullity(p)
        if place is None:
            return Standing(result.freedoms, reason=_LOST if result.branches else "")
        if freedoms and not result.degenerate:
            reason = "Its links are in line, so it can only tremble: no motion leads away from this pose."
            return Standing(freedoms, "It cannot move", reason, frozenset(kinematics.structure.variables))
        return standing_of(kinematics, place, freedoms)

    def start(self, result: Result) -> Point | None:
        return super().start(result) if self._is_moving(result) else None

    def pose(self, result: CurveResult, point: Point) -> Changes:
        structure = self.model(result.settings).structure
        values = point.values.items()
        rounded = {name: value if name in structure.slots else round(math.degrees(value), 6) for name, value in values}
        return {"pose": {name: float(f"{value:.10g}") + 0.0 for name, value in rounded.items()}}

    def fields(self, result: CurveResult) -> Mapping[str, Any]:
        return {"mobility": self._standing(result).freedoms}

    def remarks(self, result: CurveResult) -> list[str]:
        input, reason = self.model(result.settings).structure.input, self._standing(result).reason
        if not reason and self._is_moving(result):
            travel, span = result.branches[0][input], result.ranges[input]
            if travel.max() - travel.min() < 1e-9 * (span.high - span.low):
                reason = f"It moves, but the input {input} stands still: it is in a rigid part. Choose another input."
        return [*filter(None, [reason]), *super().remarks(result)]

    def summary(self, result: CurveResult) -> str:
        structure = self.model(result.settings).structure
        if verdict := self._standing(result).verdict:
            return verdict
        if not self._is_moving(result):
            return super().summary(result)
        branch, found = result.branches[0], super().summary(result)
        if len(structure.loops) > MOST_LOOPS_SEARCHED:
            found = f"the drawn circuit; beyond {MOST_LOOPS_SEARCHED} loops no other is sought"
        elif result.degenerate:
            found = "other assemblies have more than one freedom"
        turns = structure.input not in structure.slots and turns_fully(branch, structure.input)
        way = "turns fully" if turns else "slides" if structure.input in structure.slots else "rocks"
        spare = "Overconstrained, yet it moves. " if 2 * len(structure.loops) >= len(structure.variables) else ""
        return f"{spare}The input {way}: {found}"

    def quantities(self, result: Any) -> Sequence[Quantity]:
        return () if isinstance(result, Still) else super().quantities(result)

    def plots(self, result: Any) -> Sequence[Plot]:
        return () if isinstance(result, Still) else super().plots(result)

    def tables(self, result: Any) -> Sequence[Table]:
        if isinstance(result, Still):
            return Table("Circuits", (), (), f"{result.summary}."), Table("Special points", (), ())
        return super().tables(result)

    def scene(self, result: Any) -> Scene:
        p, place = result.settings, self._drawn(result.settings)
        if self._is_moving(result) or (place is None and isinstance(result, CurveResult)):
            return super().scene(result)
        if not vars(p.joints):
            return Scene((), True, paths.axes(result), _FIRST_STEP, _EMPTY_SHEET)
        scene = super().scene(result) if result.branches else Scene((), True, paths.axes(result))
        if place is None:
            return scene
        return replace(scene, idle=self.mechanism(p, Pose(self.kinematics(p), place), self._standing(result).culprits))

    def handles(self, p: Values, pose: Pose) -> Sequence[Item]:
        return handles.handles(p, pose)

    def _pose_to_edit(self, result: Any, point: Point | None) -> Pose:
        place = self._drawn(result.settings)
        if point:
            return self.pose_at(result, point)
        if place is None:
            raise StudyError("It cannot be edited here until it is assembled. Undo, or change a length in the form.")
        return Pose(self.kinematics(result.settings), place)
