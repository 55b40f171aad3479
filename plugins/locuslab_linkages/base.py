"""What every kind of linkage does alike: the analysis, pictures and exports that follow from its `Design`."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from locuslab.plugin import (
    LENGTH,
    Branch,
    Changes,
    Control,
    CurveProblem,
    CurveResult,
    Exporter,
    Floats,
    Item,
    Mark,
    MarkerShape,
    Measurable,
    Measurables,
    Mechanism,
    Merit,
    Plot,
    Point,
    Quantity,
    Row,
    Scene,
    SpecialPoint,
    Table,
    Values,
    Variable,
    capitalised,
    residual_plot,
)

from .analysis import merits
from .analysis.change_points import passages
from .analysis.circuits import circuit_table, turns_fully
from .analysis.margins import margins
from .analysis.quantities import TRANSMISSION, quantities
from .analysis.straightness import StraightStretch, straightest
from .analysis.tolerance import PathDeviations
from .analysis.transmission import has_transmission
from .export import cuts, dxf, report, steps, stl
from .model import (
    GROUND,
    Design,
    Kinematics,
    Parameterisation,
    constraint_residuals,
    joint_outputs,
    marker_places,
    marker_pose,
    parameterised_residuals,
)
from .model.dyads import dyads_of
from .remembering import for_last_results
from .view import bodies, centres, hardware, overlays, paths
from .view.pose import LinkagePose

_MOST_STRAIGHTS = 12  # paths, each of which takes some milliseconds
_MOST_LINES = 6  # of a default plot


class LinkageProblem(CurveProblem):
    """What the four-bar and the general linkage share: their residuals, analysis, scene and exports.

    A subclass gives `design`, `traced`, the `analysis_settings`, and its drawn pose as the seed.
    """

    branch_noun = "circuit"
    # As plain functions, these share their recording with `Kinematics`.
    residuals = staticmethod(constraint_residuals)  # type: ignore[assignment]
    outputs = staticmethod(joint_outputs)  # type: ignore[assignment]

    def __init__(self) -> None:
        # Settings are immutable and hash by identity, so these only spare doing a thing twice for one study.
        self._design = lru_cache(maxsize=16)(self.design)
        self.kinematics = lru_cache(maxsize=16)(lambda p: Kinematics(self.model(p)))
        self._deviations = for_last_results(self._find_deviations)
        self._straights = for_last_results(self._find_straights)
        self.exporters = (
            Exporter.in_parts("steps", "Table at even input steps", ".csv", self._step_table),
            Exporter("dxf", "DXF of the parts and paths", ".dxf", self._dxf),
            Exporter("assembly", "DXF of the assembled pose", ".dxf", self._assembly_dxf),
            Exporter("stl", "STL of the parts, for printing", ".stl", self._stl),
            Exporter("report", "Report of the machine", ".html", self._report, "Report"),
        )

    def design(self, p: Values) -> Design:
        raise NotImplementedError

    def traced(self, p: Values) -> Sequence[str]:
        """The joints whose paths matter, of which there is at least one. The first carries the special points."""
        raise NotImplementedError

    def output_point(self, p: Values) -> str:
        """Return the joint that is the output, if one is."""
        return ""

    def path_of(self, dimension: str) -> str:
        """Return the path of the setting that holds a dimension."""
        return dimension

    def handles(self, p: Values, pose: LinkagePose) -> Sequence[Item]:
        """Return the handles that change the design."""
        raise NotImplementedError

    def model(self, p: Values) -> Design:
        return self._design(p)

    def ranges(self, p: Values) -> Mapping[str, Variable]:
        return self.model(p).ranges()

    def watch(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        structure = self.model(p).structure
        return [name for name in (structure.input, structure.output) if name]

    def measurables(self, p: Values) -> Measurables:
        own = quantities(self.kinematics(p), self.speed(p), False, self.output_point(p))
        return replace(self.on_curve(p), quantities={each.name: Measurable(each.name, each.unit) for each in own})

    def on_curve(self, p: Values) -> Measurables:
        """Return the numbers and the points that the branches themselves have."""
        structure = self.model(p).structure
        joints = {joint: Measurable(f"joints.{joint}", LENGTH) for joint in structure.joints}
        return Measurables(Measurables.of(self.ranges(p)).numbers, joints, over=structure.input or None)

    def play_direction(self, result: Any) -> tuple[str, float]:
        return self.model(result.settings).structure.input, math.copysign(1, self.speed(result.settings))

    def speed(self, p: Values) -> float:
        """Return the input's speed, in radians or lengths a second."""
        structure = self.model(p).structure
        if structure.timed:
            return 1.0
        return p.slide_speed if structure.input in structure.travels else p.speed * math.tau / 60

    def automatic(self, p: Values) -> Changes:
        return dict(zip(("hole", "width"), cuts.hole_and_width(self.model(p), p.hole, p.width)))

    def fields(self, result: CurveResult) -> Mapping[str, Any]:
        return {"mobility": result.freedoms}

    def name_special(self, special: SpecialPoint) -> tuple[str, MarkerShape]:
        return ("Change point", "cross") if special.kind == "crossing" else super().name_special(special)

    def _namer(self, p: Values) -> paths.Namer:
        design = self.model(p)
        input = design.structure.input

        def name(special: SpecialPoint) -> tuple[str, MarkerShape]:
            if special.kind == "boundary" and design.limited:
                return "Start or end" if design.structure.timed else "End of the stroke", "dot"
            if special.kind != "fold":
                return self.name_special(special)
            return ("Dead point", "diamond") if special.variable == input else ("Output limit", "square")

        return name

    def _find_deviations(self, result: CurveResult) -> list[PathDeviations]:
        p = result.settings
        each = {name: vars(p.tolerances).get(name, p.tolerance) for name in self.model(p).dimensions}
        tolerances = {name: tolerance for name, tolerance in each.items() if tolerance}
        return [PathDeviations(self.kinematics(p), branch, tolerances) for branch in result.branches if tolerances]

    def remarks(self, result: CurveResult) -> list[str]:
        p, remarks = result.settings, []
        if (p.tolerance or vars(p.tolerances)) and not all(each.linear.all() for each in self._deviations(result)[:1]):
            remarks.append("Where the band is left out, errors within the tolerances can change the motion altogether.")
        if p.straight and len(result.branches) * len(self.traced(p)) > _MOST_STRAIGHTS:
            remarks.append(f"Only the first {_MOST_STRAIGHTS} paths are examined for a straight stretch.")
        return remarks

    def summary(self, result: CurveResult) -> str:
        if result.solved or result.degenerate:
            return super().summary(result)
        proved = result.coverage == "proved"
        return "It cannot be assembled with these lengths, as is proved" if proved else self.nothing(result, "assembly")

    def moves(self, result: Any) -> bool:
        """Tell whether a result's first circuit is the motion of the drawn pose."""
        return bool(result.branches)

    def kind_of_answer(self, result: Any) -> str:
        if not self.moves(result):
            return "It does not move as drawn" if result.branches or result.solved else "It cannot be assembled"
        motion = merits.motion_in_words(result, self.kinematics(result.settings))
        return f"{super().kind_of_answer(result)}: {motion}" if self.searches(result.settings) else capitalised(motion)

    def figures_of_merit(self, p: Values) -> Sequence[Merit]:
        return list(merits.merits(self.kinematics, self.moves, p))

    def assembly_of(self, result: Any) -> Hashable:
        start = self.start(result)
        return merits.assembly(self.kinematics(result.settings), start.place) if start else None

    def quantities(self, result: CurveResult) -> Sequence[Quantity]:
        p, general, count = result.settings, super().quantities(result), len(result.variables)
        stops = any(branch.folds(self.model(p).structure.input) for branch in result.branches)
        own = quantities(self.kinematics(p), self.speed(p), stops, self.output_point(p))
        return [*(each for each in general[:count] if each.name != GROUND), *own, *general[count:]]

    def plots(self, result: CurveResult) -> Sequence[Plot]:
        structure, tracer = self.model(result.settings).structure, self.traced(result.settings)[0]
        output, names = structure.output, [f"{tracer}.x", f"{tracer}.y", f"{tracer}.v"]
        if tracer in structure.links[GROUND].joints:  # bare wheels have no joint that moves
            output = output or structure.parts[-1]
        if output:
            names = [result.quantity(output).name, f"{output}.velocity", f"{output}.acceleration"]
        lines: list[tuple[str, ...]] = [(name,) for name in names]
        dyads = dyads_of(self.model(result.settings))
        if len(dyads) > 1 or (dyads and not has_transmission(structure)):
            lines[1:] = tuple(f"{dyad.joint}.transmission" for dyad in dyads[:_MOST_LINES]), lines[1]
        elif has_transmission(structure):
            lines[1:] = (TRANSMISSION,), lines[1]
        if not self.speed(result.settings):
            lines = [line for line in lines if not line[0].endswith((".v", ".velocity", ".acceleration"))]
        plots = [Plot(result.quantity(structure.input).name, line) for line in lines]
        return [*plots[:2], residual_plot(result)] if result.comparison else plots

    def tables(self, result: CurveResult) -> Sequence[Table]:
        p = result.settings
        special = paths.special_table(result, self._namer(p), self.model(p).structure)
        rows: list[Row] = []
        for point, row in zip(result.special_points, special.rows):
            if paths.is_at_a_dead_point(result, point, self.model(p).structure):
                continue
            ways = passages(result, point.point) if point.kind == "crossing" else []
            rows += [
                Row((way.branch + 1, f"{row.cells[1]}, way {number}", *row.cells[2:]), way)
                for number, way in enumerate(ways, 1)
            ] or [row]
        circuits = super().tables(result)[0] if result.comparison else circuit_table(result, self.kinematics(p))
        if p.straight is None:
            return circuits, replace(special, rows=rows)
        straights = paths.straight_table(result, self.model(p).structure, self._straights(result))
        return circuits, replace(straights, pane=1), replace(special, rows=rows, pane=1)

    def _find_straights(self, result: CurveResult) -> list[tuple[str, StraightStretch]]:
        p = result.settings
        pairs = [(branch, joint) for branch in result.branches for joint in self.traced(p)] if p.straight else []
        through = complex(*p.straight_through) if p.straight_through else None
        found = (
            (joint, straightest(branch, joint, p.straight / 100, through)) for branch, joint in pairs[:_MOST_STRAIGHTS]
        )
        return [(joint, straight) for joint, straight in found if straight]

    def scene(self, result: CurveResult) -> Scene:
        p = result.settings
        structure, deviations = self.model(p).structure, self._deviations(result)
        items = paths.items(result, structure, self.traced(p), deviations, self._namer(p), self.speed(p) < 0)
        items[:0] = (paths.highlight(*each) for each in self._straights(result))
        items += paths.stretch_handle(p, self._straights(result))
        return Scene(items, True, paths.axes(result), focused=not p.all_circuits)

    def clock(self, result: CurveResult, branch: Branch) -> Floats:
        """Pace playback by the input if it is a crank, a stroke or time.

        Any other input has dead points to get through, so arc length sets the pace.
        """
        design = self.model(result.settings)
        input = design.structure.input
        cranked = input not in design.structure.travels and turns_fully(branch, input)
        steady = cranked or (design.limited and not branch.folds(input))
        return np.abs(branch[input] - branch[input][0]) if steady else branch.arcs

    def pose_at(self, result: CurveResult, point: Point) -> LinkagePose:
        return LinkagePose(self.kinematics(result.settings), point.place, result.branches[point.branch])

    def scene_at(self, result: CurveResult, point: Point) -> Sequence[Item]:
        p, pose = result.settings, self.pose_at(result, point)
        tracer = self.traced(p)[0]
        return [
            *(overlays.assemblies(result, pose, point, tracer) if p.assemblies else ()),
            *overlays.ways_on(result, pose, point, tracer),
            *(overlays.arrows(result, pose, point, tracer, self.speed(p)) if p.arrows != "none" else ()),
            *self.parts(p, pose),
            *bodies.drives(pose),
            *(centres.instant_centres(pose, point) if p.instant_centres else ()),
            *(centres.centrodes(pose, p.centrodes) if p.centrodes else ()),
        ]

    def parts(self, p: Values, pose: LinkagePose, culprits: frozenset[str] = frozenset()) -> list[Item]:
        """The parts in a pose, with their lengths and handles."""
        lengths = bodies.lengths(pose, self.path_of, self.locked(p)) if p.labels else ()
        return [*self.hardware(p, pose, culprits), *lengths, *self.handles(p, pose)]

    def hardware(self, p: Values, pose: LinkagePose, culprits: frozenset[str] = frozenset()) -> list[Item]:
        """The parts in a pose, without lengths or handles."""
        return [*bodies.parts(pose, culprits, self.locked(p))]

    def offer(self, p: Values, design: Design, drawn: Floats | None, **more: Any) -> Mechanism:
        """Make the `Mechanism` that a subclass offers. Its joints have no handles, since those would redraw it."""
        parameterisation, kinematics, structure = Parameterisation(design), Kinematics(design), design.structure

        def scene(place: Floats, branch: Branch | None) -> list[Item]:
            pose = LinkagePose(kinematics, place, branch)
            lengths = bodies.lengths(pose, self.path_of, self.locked(p)) if branch else ()
            return [*bodies.parts(pose), *hardware.cylinders(pose), *lengths, *bodies.drives(pose)]

        return Mechanism(
            variables=self.ranges(p),
            inputs=(structure.input,),
            outputs=(structure.output,),
            dimensions=parameterisation.dimensions(p.tolerance, vars(p.tolerances)),
            residuals=parameterised_residuals,
            constants=parameterisation.constants,
            drawn=None if drawn is None else dict(zip(structure.variables, drawn.tolist())),
            scene=scene,
            searchable=self.searches(p),
            markers=tuple(marker_places(structure)),
            marker_pose=marker_pose,
            meanings=parameterisation.meanings,
            **more,
        )

    def marks(self, result: Any, point: Point | None, control: Control) -> Iterator[tuple[str, Sequence[Mark]]]:
        if isinstance(result, CurveResult) and result.freedoms == 1:
            for dimension, marks in margins(result, self.kinematics(result.settings), point, control):
                yield self.path_of(dimension), marks

    def _step_table(self, result: Any, point: Point | None) -> Iterator[Table]:
        branch, design = steps.circuit(result, point), self.model(result.settings)
        return steps.parts(result, branch, design.structure.input, self.step_values(result, branch))

    def step_values(self, result: CurveResult, branch: Branch) -> Floats:
        """Return the values of the input at which the table of steps has its rows."""
        return steps.even_values(result, branch, self.model(result.settings), round(result.settings.steps))

    def reported(self, result: CurveResult, point: Point) -> report.Contents:
        """Return what the report says of the machine, for a cursor at a point."""
        drawn = self.pose_at(result, self.start(result) or point)
        return report.Contents(drawn, {"Inputs": drawn.structure.input, "Output": drawn.structure.output})

    def _report(self, result: Any, point: Point | None) -> bytes:
        steps.circuit(result, point)
        assert point
        return report.page(result, point, self.reported(result, point))

    def _dxf(self, result: Any, point: Point | None) -> bytes:
        p, branch = result.settings, steps.circuit(result, point)
        sizes = p.hole, p.width, p.kerf or 0.0, p.bed and complex(*p.bed)
        return dxf.parts(self.model(p), branch, self.traced(p), result.length_unit, *sizes)

    def _stl(self, result: Any, point: Point | None) -> bytes:
        p, branch = result.settings, steps.circuit(result, point)
        sizes = p.hole, p.width, p.print_thickness, p.bed and complex(*p.bed)
        return stl.parts(self.model(p), branch, result.length_unit, *sizes)

    def _assembly_dxf(self, result: Any, point: Point | None) -> bytes:
        p, branch = result.settings, steps.circuit(result, point)
        assert point
        pose = self.pose_at(result, point)
        symbols = [item for item in self.hardware(p, pose) if getattr(item, "kind", "Link") != "Link"]
        return dxf.assembly(pose, branch, self.traced(p), symbols, result.length_unit, p.hole, p.width)
