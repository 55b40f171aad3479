"""The general linkage as a curve problem: its design, its seed, its poses, and what is said of its motion."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from locuslab.plugin import (
    LENGTH,
    Changes,
    CurveResult,
    Floats,
    Measurable,
    Measurables,
    Mechanism,
    Point,
    Request,
    Result,
    StudyError,
    Values,
)

from ..analysis.circuits import turns_fully
from ..base import LinkageProblem
from ..model import GROUND, TIME, Design
from ..model.dyads import dyads_of
from .building.designing import design_of
from .building.drives import is_driven, motion_of, read_motion, with_motion
from .building.gearing import gears_of, never_repeat
from .building.inputs import limits_of, position_of
from .building.lengths import Pair, is_offset
from .building.loading import LOAD_TABLES, check_loads, is_loaded, loading_of, springs_of
from .building.reading import drawn_values, locked_pairs, pose_of
from .building.restating import restated
from .diagnosis import DrawnPose, StaticResult, stands_still
from .keys.proposals import proposals
from .keys.settings import MOST_LOOPS_SEARCHED, linkage_settings
from .results.machine import offered_to_loads
from .results.output import output_measure, output_point
from .results.remarks import cut_short, motion_remarks


def unlimited(p: Values) -> Values:
    """Return a study's settings with no stroke, limits, drives or loads."""
    cylinders = {name: Values(vars(each) | {"stroke": None}) for name, each in vars(p.cylinders).items()}
    bare = dict.fromkeys(("limits", "drives", *LOAD_TABLES), Values({})) | {"cylinders": Values(cylinders)}
    return Values(vars(p) | bare | {"stroke": None, "drive_table": None})


class DrawnLinkage(LinkageProblem):
    """A linkage that a study draws joint by joint. `Linkage` adds its forces, its picture and its tools.

    The settings of a result with drives have the `Motion` among them, since reading that may open a file.
    """

    def __init__(self) -> None:
        super().__init__()
        self.settings = linkage_settings(self._lengths)
        self.drawn = lru_cache(maxsize=16)(lambda p: DrawnPose(p, self.kinematics(p)))
        self._traced = lru_cache(maxsize=16)(self._find_traced)

    def design(self, p: Values) -> Design:
        return design_of(p)

    def check(self, p: Values) -> None:
        design = self.model(p)
        if is_loaded(p):
            check_loads(p, design, offered_to_loads(self.on_curve(p)))

    def on_curve(self, p: Values) -> Measurables:
        offered = super().on_curve(p)
        numbers = {name: each for name, each in offered.numbers.items() if name != GROUND}
        if is_driven(p):
            return Measurables({TIME: Measurable(TIME, "s"), **numbers}, offered.points, over=TIME)
        return Measurables(numbers, offered.points, over=offered.over)

    def _lengths(self, p: Values) -> Mapping[str, float]:
        return self.model(p).dimensions | vars(p.lengths)

    def path_of(self, dimension: str) -> str:
        return f"lengths.{dimension}"

    def output_point(self, p: Values) -> str:
        return output_point(p)

    def locked(self, p: Values) -> Collection[str]:
        if not p.locked:
            return ()
        pairs, pivots = locked_pairs(p), {joint for joint in p.locked if joint in p.joints}
        spans = self.model(p).structure.spans.items()
        fixed = (name for name, (link, *ends) in spans if Pair(ends) in pairs or (link == GROUND and ends[1] in pivots))
        return {*map(self.path_of, [*fixed, *filter(is_offset, p.locked)]), *(f"joints.{joint}" for joint in pivots)}

    def automatic(self, p: Values) -> Changes:
        return {**super().automatic(p), **proposals(p, self.kinematics(p), next(iter(self.traced(p)), ""))}

    def mechanism(self, p: Values) -> Mechanism:
        """Offer the linkage on its whole circuits, with no drives or loads. Its stroke cuts no circuit."""
        drawn = self.drawn(bare := unlimited(p))
        if drawn.place is not None and (mobility := drawn.mobility()).verdict and drawn.has_no_curve(False):
            raise StudyError(f"{mobility.verdict}. {mobility.reason}".strip(" ."))
        return self._offered(p, bare, drawn.place)

    def mechanism_outline(self, p: Values) -> Mechanism:
        """One that is loose, or has too few equations, is refused at once. A rigid one is, when it is assembled."""
        structure = self.model(bare := unlimited(p)).structure
        if structure.loose or not 0 < len(structure.variables) - 1 <= structure.equations:
            return self.mechanism(p)
        return self._offered(p, bare, None)

    def _offered(self, stated: Values, p: Values, place: Floats | None) -> Mechanism:
        p = p if self.model(p).structure.output else Values(vars(p) | {"output": self.automatic(p)["output"]})
        design = self.model(p)
        if not design.structure.output:
            raise StudyError("it has no link or slot that could be the output")
        stroke = limits_of(stated, design.structure.input)
        return self.offer(p, design, place, restate=partial(restated, p, design), stroke=stroke)

    def traced(self, p: Values) -> Sequence[str]:
        return self._traced(p)

    def _find_traced(self, p: Values) -> Sequence[str]:
        structure = self.model(p).structure
        moving = [joint for joint in structure.chains if joint not in structure.links[GROUND].joints]
        eyes = {*p.untraced, *(joint for spring in springs_of(p) for joint in spring.joints)}
        tracers = [
            joint for joint in structure.joints if joint in moving and not (structure.is_pin(joint) or joint in eyes)
        ]
        asked = (joint for joint in (output_point(p), *p.traced) if joint in moving)
        if chosen := list(dict.fromkeys([*asked, *tracers])):
            return chosen
        own: Sequence[str] = structure.links[structure.output].joints if structure.output in structure.links else ()
        if structure.output in structure.slots:
            own = [structure.slots[structure.output].joint]
        return ([joint for joint in own if joint in moving] or moving or list(structure.joints))[-1:]

    def seeds(self, p: Values) -> Sequence[Mapping[str, float]]:
        place = self.drawn(p).place
        return [] if place is None else [dict(zip(self.model(p).structure.variables, place.tolist()))]

    def searches(self, p: Values) -> bool:
        """Drives have one motion. Within a stroke, each turn of a gear would count as an assembly of its own.

        With three inputs or more, the assemblies at one setting of those that are held are many, and of no use.
        """
        design = self.model(p)
        unwound = bool(vars(p.gears)) and (design.limited or bool(never_repeat(gears_of(p))))
        return (
            p.search
            and not (is_driven(p) or unwound or design.inputs[2:])
            and len(design.structure.loops) <= MOST_LOOPS_SEARCHED
        )

    def solve(self, p: Values, request: Request) -> Any:
        try:
            p = with_motion(p, read_motion(p, request.length_unit)) if is_driven(p) else p
            if is_loaded(p):
                loading_of(p, self.model(p), request.length_unit)
        except StudyError as error:
            return StaticResult(self, p, request, self.drawn(p), error)
        drawn = self.drawn(p)
        if drawn.refusal or drawn.has_no_curve(request.search):
            return StaticResult(self, p, request, drawn, drawn.refusal)
        result = super().solve(p, request)
        if (motion := motion_of(p)) and (shorter := cut_short(result, drawn.kinematics, motion)):
            return super().solve(with_motion(p, shorter), request)
        return result

    def moves(self, result: Any) -> bool:
        return self.drawn(result.settings).moves(result)

    def start(self, result: Result) -> Point | None:
        return super().start(result) if self.drawn(result.settings).moves(result) else None

    def drawn_place(self, result: CurveResult) -> Mapping[str, float] | None:
        """Return the drawn pose, wherever the linkage was left, with its angles in the first branch's own turns.

        On a whole circuit, that is its pose with the input as it is drawn, or failing that the nearest.
        """
        p, branch = result.settings, result.branches[0]
        design, pose = self.model(p), self.drawn(p)
        if pose.home is None or pose.place is None or not (design.limited or design.inputs[1:]):
            input, drawn = design.structure.input, drawn_values(p)
            near = branch.at_length(branch.nearest(drawn)[0])
            alike = branch.at_value(input, drawn[input]) if input in drawn else []
            point = min(alike, key=lambda each: abs(math.remainder(each.arc - near.arc, branch.length)), default=near)
            return dict(zip(result.variables, point.place.tolist()))
        own = pose.place if design.structure.timed else pose.home
        near = (
            branch.point(0)
            if design.structure.timed
            else branch.at_length(branch.nearest(dict(zip(result.variables, own.tolist())))[0])
        )
        periods = np.array([span.high - span.low if span.periodic else np.inf for span in result.ranges.values()])
        turns = np.rint((near.place - own) / periods) * np.nan_to_num(periods, posinf=0)
        return dict(zip(result.variables, (pose.home + turns).tolist()))

    def pose(self, result: CurveResult, point: Point) -> Changes:
        p, design = result.settings, self.model(result.settings)
        if design.structure.timed:
            return {}
        changes: dict[str, Any] = {"pose": pose_of(design, point.place), "pose_lengths": dict(vars(p.lengths))}
        if design.inputs[1:]:
            input = design.structure.input
            position = position_of(p, input, point[input])
            position = (
                math.remainder(position, 360)
                if result.ranges[input].periodic and result.ranges[input].unit != LENGTH
                else position
            )
            changes[f"inputs.{input}"] = round(position, 7) + 0.0
        return changes

    def remarks(self, result: CurveResult) -> list[str]:
        p, drawn = result.settings, self.drawn(result.settings)
        structure = drawn.structure
        is_input = p.output and not (structure.output or output_point(p) or output_measure(p) or structure.timed)
        too_many = p.search and len(structure.loops) > MOST_LOOPS_SEARCHED and not structure.timed
        remarks = {
            drawn.mobility(result).reason: True,
            f"{p.output} is the input, so it is not taken for the output.": is_input,
            _too_many_assemblies(self.model(p)) if too_many else "": True,
            "The ghosts are only those of this circuit, since no other is sought.": p.assemblies
            and not self.searches(p),
        }
        own = [sentence for sentence, holds in remarks.items() if sentence and holds]
        return [
            *own,
            *(motion_remarks(result, drawn.kinematics) if drawn.moves(result) else ()),
            *super().remarks(result),
        ]

    def summary(self, result: CurveResult) -> str:
        p, drawn, found = result.settings, self.drawn(result.settings), super().summary(result)
        if not drawn.moves(result):
            return drawn.mobility(result).verdict or (f"Not assembled as drawn: {found}" if result.branches else found)
        design, structure, branch = drawn.kinematics.design, drawn.structure, result.branches[0]
        if motion := motion_of(p):
            return f"Driven for {motion.end:.4g} s"
        if len(structure.loops) > MOST_LOOPS_SEARCHED:
            found = f"the drawn circuit; beyond {MOST_LOOPS_SEARCHED} loops no other is sought"
        elif result.degenerate:
            found = "other assemblies have more than one freedom"
        way = "slides" if structure.input in structure.travels else "turns"
        if stands_still(result, structure.input):
            way = "stands still"
        elif design.limited:
            way = "jams within its stroke" if branch.folds(structure.input) else "works through its stroke"
            way = "turns on without repeating" if not p.stroke and never_repeat(gears_of(p)) else way
            found = found.replace(f"open {self.branch_noun}", "motion")
        if way == "turns" and branch.closed:
            way = "turns fully" if turns_fully(branch, structure.input) else "rocks"
        spare = "Overconstrained, yet it moves. " if structure.overconstrained else ""
        return (
            f"{spare}{f'With the others held, {structure.input}' if design.inputs[1:] else 'The input'} {way}: {found}"
        )


def _too_many_assemblies(design: Design) -> str:
    loops, dyads = len(design.structure.loops), len(dyads_of(design))
    count = f": its {dyads} dyads allow up to {2**dyads:,} assemblies at each input" if dyads == loops else ""
    return f"It has more than {MOST_LOOPS_SEARCHED} loops, so other circuits may exist and are not sought{count}."
