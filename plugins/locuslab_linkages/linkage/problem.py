"""The `linkage` problem type."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from locuslab.plugin import (
    Action,
    Changes,
    CurveResult,
    Item,
    Mechanism,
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
from ..base import LinkageProblem
from ..fourbar import FourBar
from ..model import GROUND, Design
from ..view import paths
from ..view.pose import LinkagePose
from . import handles, tools
from .conversion import MOVES, as_linkage
from .diagnosis import DrawnPose, StaticResult, stands_still
from .lengths import Pair, is_offset
from .reading import design_of, drawn_place, locked_pairs, pose_of, variables_of
from .restating import restated
from .settings import MOST_LOOPS_SEARCHED, linkage_settings

_EMPTY_SHEET = [(-60, -40), (60, 40)]
_FIRST_STEP = "Choose the Ground tool and click to set a pivot. Then drag from it with the Link tool."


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
    starter_title = "Empty"
    templates = (
        *("watt-1", "watt-2", "stephenson-1", "stephenson-2", "stephenson-3"),
        *("slider-crank", "quick-return", "scotch-yoke"),
        *("hoecken", "chebyshev", "peaucellier", "jansen"),
    )
    actions = (
        Action(
            "Edit as a General Linkage",
            "vector-polyline-edit",
            lambda other: isinstance(other, FourBar),
            as_linkage,
            in_place=True,
            moves=MOVES,
        ),
    )

    def __init__(self) -> None:
        super().__init__()
        self.settings = linkage_settings(self._lengths)
        self.tools = tools.toolbox(self._pose_to_edit)
        self._drawn = lru_cache(maxsize=16)(lambda p: DrawnPose(p, self.kinematics(p), self.design))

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
        return {*map(self.path_of, [*fixed, *filter(is_offset, p.locked)]), *(f"joints.{joint}" for joint in pivots)}

    def automatic(self, p: Values) -> Changes:
        structure = self.model(p).structure
        others = [name for name in structure.variables if name != structure.input] or [structure.input]
        guided = [name for name in others if structure.pivot(name) or name in structure.slots]
        return {**super().automatic(p), "input": structure.input, "output": (guided or others)[-1]}

    def mechanism(self, p: Values) -> Mechanism:
        drawn = self._drawn(p)
        if drawn.place is not None and (mobility := drawn.mobility()).verdict and drawn.has_no_curve(False):
            raise StudyError(f"{mobility.verdict}. {mobility.reason}".strip(" ."))
        p = p if self.model(p).structure.output else Values(vars(p) | {"output": self.automatic(p)["output"]})
        design = self.model(p)
        if not design.structure.output:
            raise StudyError("it has no link or slot that could be the output")
        return self.offer(p, design, drawn.place, restate=partial(restated, p, design))

    def traced(self, p: Values) -> Sequence[str]:
        structure = self.model(p).structure
        moving = [joint for joint in structure.chains if joint not in structure.links[GROUND].joints]
        tracers = [joint for joint in structure.joints if joint in moving and len(structure.attachments_at[joint]) == 1]
        if chosen := list(dict.fromkeys([*(joint for joint in p.traced if joint in moving), *tracers])):
            return chosen
        own: Sequence[str] = structure.links[structure.output].joints if structure.output in structure.links else ()
        if structure.output in structure.slots:
            own = [structure.slots[structure.output].joint]
        return ([joint for joint in own if joint in moving] or moving or list(structure.joints))[-1:]

    def seeds(self, p: Values) -> Sequence[Mapping[str, float]]:
        place = self._drawn(p).place
        return [] if place is None else [dict(zip(self.model(p).structure.variables, place.tolist()))]

    def searches(self, p: Values) -> bool:
        return p.search and len(self.model(p).structure.loops) <= MOST_LOOPS_SEARCHED

    def solve(self, p: Values, request: Request) -> Any:
        drawn = self._drawn(p)
        return (
            StaticResult(self, p, request, drawn) if drawn.has_no_curve(request.search) else super().solve(p, request)
        )

    def start(self, result: Result) -> Point | None:
        return super().start(result) if self._drawn(result.settings).moves(result) else None

    def drawn_place(self, result: CurveResult) -> Mapping[str, float] | None:
        """Return the pose of the first circuit that has the input as it is drawn, wherever the linkage was left.

        If the input no longer reaches there, return the pose that is nearest to the drawing.
        """
        structure, branch = self.model(result.settings).structure, result.branches[0]
        place = drawn_place(Values(vars(result.settings) | {"pose": None}), structure)
        drawn = dict(zip(variables_of(result.settings), place.tolist()))
        near = branch.at_length(branch.nearest(drawn)[0])
        alike = branch.at_value(structure.input, drawn[structure.input]) if structure.input in drawn else []
        point = min(alike, key=lambda each: abs(math.remainder(each.arc - near.arc, branch.length)), default=near)
        return dict(zip(result.variables, point.place.tolist()))

    def pose(self, result: CurveResult, point: Point) -> Changes:
        p = result.settings
        return {"pose": pose_of(self.model(p).structure, point.place), "pose_lengths": dict(vars(p.lengths))}

    def fields(self, result: CurveResult) -> Mapping[str, Any]:
        return {"mobility": self._drawn(result.settings).mobility(result).freedoms}

    def remarks(self, result: CurveResult) -> list[str]:
        p = result.settings
        remarks = {
            self._drawn(p).mobility(result).reason: True,
            f"{p.output} is the input, so it is not taken for the output.": p.output
            and not self.model(p).structure.output,
            f"It has more than {MOST_LOOPS_SEARCHED} loops, so other circuits may exist and are not sought.": p.search
            and not self.searches(p),
            "The ghosts are only those of this circuit, since no other is sought.": p.assemblies
            and not self.searches(p),
        }
        return [*(sentence for sentence, holds in remarks.items() if sentence and holds), *super().remarks(result)]

    def summary(self, result: CurveResult) -> str:
        drawn, found = self._drawn(result.settings), super().summary(result)
        if not drawn.moves(result):
            return drawn.mobility(result).verdict or (f"Not assembled as drawn: {found}" if result.branches else found)
        structure, branch = drawn.structure, result.branches[0]
        if len(structure.loops) > MOST_LOOPS_SEARCHED:
            found = f"the drawn circuit; beyond {MOST_LOOPS_SEARCHED} loops no other is sought"
        elif result.degenerate:
            found = "other assemblies have more than one freedom"
        way = "slides" if structure.input in structure.travels else "turns"
        if stands_still(result, structure.input):
            way = "stands still"
        if way == "turns" and branch.closed:
            way = "turns fully" if turns_fully(branch, structure.input) else "rocks"
        spare = "Overconstrained, yet it moves. " if structure.overconstrained else ""
        return f"{spare}The input {way}: {found}"

    def quantities(self, result: Any) -> Sequence[Quantity]:
        return () if isinstance(result, StaticResult) else super().quantities(result)

    def plots(self, result: Any) -> Sequence[Plot]:
        return () if isinstance(result, StaticResult) else super().plots(result)

    def tables(self, result: Any) -> Sequence[Table]:
        if isinstance(result, StaticResult):
            return Table("Circuits", (), (), f"{result.summary}."), Table("Special points", (), ())
        return super().tables(result)

    def scene(self, result: Any) -> Scene:
        p, drawn = result.settings, self._drawn(result.settings)
        if drawn.moves(result):
            return super().scene(result)
        if drawn.place is None:
            return Scene((), True, paths.axes(result))
        if not vars(p.joints):
            return Scene((), True, paths.axes(result), _FIRST_STEP, _EMPTY_SHEET)
        scene = super().scene(result) if result.branches else Scene((), True, paths.axes(result))
        return replace(
            scene, idle=self.parts(p, LinkagePose(drawn.kinematics, drawn.place), drawn.mobility(result).culprits)
        )

    def handles(self, p: Values, pose: LinkagePose) -> Sequence[Item]:
        return handles.handles(p, pose)

    def _pose_to_edit(self, result: Any, point: Point | None) -> LinkagePose:
        drawn = self._drawn(result.settings)
        if point:
            return self.pose_at(result, point)
        if drawn.place is None:
            raise StudyError("It cannot be edited here until it is assembled. Undo, or change a length in the form.")
        return LinkagePose(drawn.kinematics, drawn.place)
