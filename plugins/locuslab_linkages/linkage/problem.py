"""The `linkage` problem type."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from locuslab.plugin import (
    Action,
    Adjustable,
    Branch,
    Control,
    CurveResult,
    Floats,
    Handle,
    Item,
    Job,
    Link,
    Measurables,
    Merit,
    Plot,
    Point,
    Quantity,
    Request,
    Result,
    Scene,
    StudyError,
    Table,
    Values,
    listed,
)

from ..export import report
from ..forces.quantities import nameable
from ..fourbar import FourBar
from ..model import GROUND, Kinematics
from ..remembering import for_last_results
from ..view import bodies, forces, hardware, paths, target, underlay
from ..view.pose import LinkagePose
from .adjusting import adjustable
from .building.designing import design_of
from .building.drives import is_driven, motion_of
from .building.gearing import gears_of
from .building.inputs import limits_of
from .building.loading import centres_of, is_loaded, load_formulas, loading_of, loads_of, springs_of
from .building.reading import drawn_values
from .building.spatial import chain_of
from .commands import commands
from .conversion import MOVES, as_linkage
from .diagnosis import StaticResult, stands_still
from .motion import DrawnLinkage, unlimited
from .results.machine import MachineAnalysis
from .results.merits import force_merits, point_merits
from .results.output import output_quantities, output_table, swing_of
from .results.remarks import force_remarks
from .results.workspace import Workspaces, past_limits, reach_table, shading, workspace_of
from .sketch import handles, machine_handles, toolbox
from .sketch.poses import Poses

_EMPTY_SHEET = [(-60, -40), (60, 40)]
_FIRST_STEP = "Choose the Ground tool and click to set a pivot. Then drag from it with the Link tool."
_MOST_DIAGRAMS = 12  # in a report


def _as_chain(table: dict[str, Any], result: Any, cursor: Point | None) -> dict[str, Any]:
    problem, p = result.problem, result.settings
    if (place := problem.drawn(p).home) is None:
        raise StudyError("it cannot be assembled as it is drawn")
    pose = LinkagePose(problem.drawn(p).kinematics, place)
    return chain_of(table, pose, loading_of(p, pose.design, result.length_unit, pose.joints))


class Linkage(DrawnLinkage):
    """Any planar machine: rigid links joined by pins, slots, cylinders and gears, with one link fixed as the ground.

    Sketch one with the tools beside the viewport, or start from a template in the New menu. Drag a joint to change the
    lengths that meet there, a length's label to change that alone, or the input to move the linkage. Double-click a
    label or a joint to type its value.

    Add masses, forces and springs with the Loads tools, and read the peaks in the Peaks table. Click a link to see
    its free-body diagram. With several inputs, drag a traced point and the inputs follow.

    A circuit is all the poses that the linkage can reach without being taken apart. Its dead points, where the input
    can go no further, divide it into stretches. On a length's slider, a flag shows where the input stops turning fully,
    and a tick where the circuits change.
    """

    name = "linkage"
    title = "Planar linkage"
    manual = "linkages.md"
    invitation = "Analyse a linkage", "wiper"
    starter_title = "Empty"
    templates = (
        *("watt-1", "watt-2", "stephenson-1", "stephenson-2", "stephenson-3"),
        *("slider-crank", "quick-return", "scotch-yoke"),
        *("hoecken", "chebyshev", "peaucellier", "jansen"),
        *("hood", "wiper", "walking-leg", "bicycle", "excavator", "steering"),
        *("toggle-clamp", "scissor-lift", "engine", "geared-five-bar"),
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
        Action(
            "Convert to a Spatial Chain",
            "axis-arrow",
            lambda other: isinstance(other, Linkage),
            _as_chain,
            button=False,
        ),
    )

    def __init__(self) -> None:
        super().__init__()
        self.tools, self.commands = toolbox.tools(self._poses), commands(self._poses)
        self.analysis = for_last_results(self._analyse)
        """Return the `MachineAnalysis` of a result that has a branch."""
        self._workspaces, self._body = Workspaces(), for_last_results(self._find_body)
        self._centres = lru_cache(maxsize=8)(lambda p: centres_of(p, self.model(p)))

    def solve(self, p: Values, request: Request) -> Any:
        """A new workspace takes a moment, so the motion comes first, as a partial result."""
        motion_only = super().solve
        if not p.workspace:
            return motion_only(p, request)
        if not is_driven(p) and (known := self._workspaces.known(p, self.model(p))):
            return motion_only(known, request)

        def work(control: Control) -> Generator[Result, None, Result]:
            result = motion_only(p, request)
            drawn = self.drawn(result.settings)
            if drawn.home is None or not drawn.moves(result) or past_limits(p, drawn.kinematics.design):
                return result
            yield result
            return motion_only(self._workspaces.find(p, drawn.kinematics.design, drawn.home, control), request)

        return Job(work, "Finding the workspace")

    def adjustable(self, p: Values) -> Adjustable:
        """Offer the linkage for fitting to a target."""
        if is_driven(p):
            raise StudyError("it has drives in time; remove them, and it can be fitted with one input")
        if not vars(p.joints):
            raise StudyError("the sheet is empty")
        return adjustable(p, self.drawn(unlimited(p)), self.traced(p)[0])

    def measurables(self, p: Values) -> Measurables:
        offered, design = super().measurables(p), self.model(p)
        if not is_loaded(p):
            return offered
        # Which forces there are does not depend on the unit of length.
        forces = nameable(design, loading_of(p, design, "m"), bool(self.speed(p)), self.output_point(p))
        return replace(offered, quantities={**offered.quantities, **forces})

    def hurries(self, p: Values) -> bool:
        return is_loaded(p)

    def _analyse(self, result: CurveResult) -> MachineAnalysis:
        p = result.settings
        drawn = (any(load_formulas(p)) and self.drawn_place(result)) or drawn_values(p)
        return MachineAnalysis(
            result,
            self.kinematics(p),
            self.speed(p),
            self.on_curve(p),
            drawn,
            self.output_point(p),
            self.drawn(p).home,
        )

    def _has_forces(self, result: Any) -> bool:
        drawn = self.drawn(result.settings)
        return is_loaded(result.settings) and drawn.moves(result) and not stands_still(result, drawn.structure.input)

    def fields(self, result: CurveResult) -> Mapping[str, Any]:
        p, drawn = result.settings, self.drawn(result.settings)
        fields: dict[str, Any] = {"mobility": drawn.mobility(result).freedoms + len(drawn.kinematics.design.inputs[1:])}
        if drawn.moves(result) and p.output and p.output != drawn.structure.input:
            fields["swing"] = swing_of(result, drawn.structure)
        if self._has_forces(result) or (drawn.moves(result) and motion_of(p)):
            fields |= self.analysis(result).fields()
        return fields

    def figures_of_merit(self, p: Values) -> Sequence[Merit]:
        def forces(result: Any) -> MachineAnalysis | None:
            return self.analysis(result) if self._has_forces(result) else None

        own = [
            *point_merits(p, self.model(p).structure),
            *(force_merits(p, self.model(p), forces) if is_loaded(p) else ()),
        ]
        return [*super().figures_of_merit(p), *own]

    def remarks(self, result: CurveResult) -> list[str]:
        p, remarks = result.settings, super().remarks(result)
        if self._has_forces(result):
            remarks += force_remarks(result, self.analysis(result).machine)
        if p.workspace and (beyond := past_limits(p, self.model(p))):
            remarks.append(beyond)
        if (found := workspace_of(p)) and not found.complete:
            remarks.append(f"Parts of the workspace of {p.workspace} may be missing.")
        return remarks + underlay.remarks(p)

    def quantities(self, result: Any) -> Sequence[Quantity]:
        if isinstance(result, StaticResult):
            return ()
        return [*super().quantities(result), *(self.analysis(result).quantities if self._has_forces(result) else ())]

    def plots(self, result: Any) -> Sequence[Plot]:
        if isinstance(result, StaticResult):
            return ()
        plots = list(super().plots(result))
        if result.comparison or not self.drawn(result.settings).moves(result):
            return plots
        if outputs := output_quantities(result):
            plots[0] = Plot(plots[0].x, tuple(each.name for each in outputs))
            plots[1:] = [plot for plot in plots[1:] if not {*plot.y} <= {*plots[0].y}]
        elif (p := result.settings).target and p.target.points:  # it was designed for its tracer's path
            plots.insert(0, Plot(plots[0].x, tuple(f"{self.traced(p)[0]}.{axis}" for axis in "xy")))
        return [*(self.analysis(result).plots(plots[0].x) if self._has_forces(result) else ()), *plots][:3]

    def tables(self, result: Any) -> Sequence[Table]:
        if isinstance(result, StaticResult):
            return Table("Circuits", (), (), f"{result.summary}."), Table("Special points", (), ())
        tables, drawn = super().tables(result), self.drawn(result.settings)
        first = self.analysis(result).tables() if self._has_forces(result) else []
        if found := workspace_of(result.settings):
            first += reach_table(found, result.settings.workspace, result.length_unit)
        first += output_table(result, drawn.structure.input) if drawn.moves(result) else []
        if not first:
            return tables
        return [replace(first[0], pane=0), *(replace(each, pane=1) for each in (*first[1:], *tables))]

    def step_values(self, result: CurveResult, branch: Branch) -> Floats:
        motion = motion_of(result.settings)
        return np.unique(motion.times) if motion and motion.times else super().step_values(result, branch)

    def scene(self, result: Any) -> Scene:
        p, drawn, under = result.settings, self.drawn(result.settings), list[Item]()
        with suppress(StudyError):  # a warning says why there is none
            under += underlay.items(p, result.length_unit) if p.underlay else ()
        under += target.items(p.target) if p.target else ()
        if not (vars(p.joints) or under):
            return Scene((), True, paths.axes(result), _FIRST_STEP, _EMPTY_SHEET)
        scene = (
            super().scene(result)
            if result.branches and drawn.place is not None
            else Scene((), True, paths.axes(result))
        )
        if drawn.moves(result):
            return replace(scene, items=[*under, *self._surroundings(p), *scene.items])
        scene = replace(scene, items=[*under, *scene.items], caption="" if vars(p.joints) else _FIRST_STEP)
        if drawn.place is None or not vars(p.joints):
            return scene
        pose = LinkagePose(drawn.kinematics, drawn.place)
        idle = self.parts(p, pose, drawn.mobility(result).culprits)
        return replace(scene, idle=[*idle, *forces.unsolved_loads(pose, loads_of(p))])

    def _surroundings(self, p: Values) -> Iterator[Item]:
        """Yield the workspace, and the paths beyond a stroke."""
        design, drawn = self.model(p), self.drawn(p)
        assert drawn.place is not None
        if found := workspace_of(p):
            yield from shading(found, p.workspace)
        with suppress(StudyError):  # the whole circuit may be past the engine's limits
            if design.limited and not design.structure.timed and not p.workspace:
                whole = Kinematics(design_of(p, whole=True))
                if whole.structure.variables == design.structure.variables and whole.structure.equations:
                    yield from paths.rest_of_circuit(whole, drawn.place, self.traced(p))

    def _find_body(self, result: CurveResult) -> target.Body | None:
        p = result.settings
        return target.body_of(p.target, self.kinematics(p), result.branches[0], self.traced(p))

    def scene_at(self, result: CurveResult, point: Point) -> Sequence[Item]:
        p, items, pose = result.settings, list(super().scene_at(result, point)), self.pose_at(result, point)
        items += [body.at(pose)] if p.target and (body := self._body(result)) else []
        if not self._has_forces(result):
            return items
        machine, unit = self.analysis(result).machine, result.length_unit
        diagram = partial(forces.free_body_diagram, machine, pose, point, length_unit=unit)
        return [
            *(forces.arrows(machine, pose, point, p.force_arrows == "pins", unit) if p.force_arrows != "none" else ()),
            *(
                replace(each, details=partial(diagram, each.name))
                if isinstance(each, Link) and each.kind == "Link"
                else each
                for each in items
            ),
        ]

    def hardware(self, p: Values, pose: LinkagePose, culprits: frozenset[str] = frozenset()) -> list[Item]:
        return [
            *super().hardware(p, pose, culprits),
            *hardware.cylinders(pose, culprits),
            *hardware.circles(pose, vars(p.circles)),
            *hardware.gears(pose, gears_of(p)),
            *hardware.springs(pose, springs_of(p)),
            *forces.centres_of_mass(pose, self._centres(p)),
        ]

    def parts(self, p: Values, pose: LinkagePose, culprits: frozenset[str] = frozenset()) -> list[Item]:
        return [*super().parts(p, pose, culprits), *(bodies.names(pose) if p.names else ())]

    def handles(self, p: Values, pose: LinkagePose) -> Sequence[Item]:
        poses = Poses(p, pose, self.drawn(p))
        own = list(machine_handles.items(poses, self.traced(p), self._centres(p)))
        taken = {each.name for each in own if isinstance(each, Handle)}
        return [*(each for each in handles.handles(poses) if each.name not in taken), *own]

    def _poses(self, result: Any, point: Point | None) -> Poses:
        drawn = self.drawn(result.settings)
        if point:
            return Poses(result.settings, self.pose_at(result, point), drawn)
        if drawn.place is None:
            raise StudyError("It cannot be edited here until it is assembled. Undo, or change a length in the form.")
        return Poses(result.settings, LinkagePose(drawn.kinematics, drawn.place), drawn)

    def reported(self, result: CurveResult, point: Point) -> report.Contents:
        p, poses, unit = result.settings, self._poses(result, point), result.length_unit
        design, shown, input = poses.shown.design, poses.shown, poses.shown.structure.input
        stroke = None if design.structure.timed else limits_of(p, input)
        facts = {
            "Inputs": listed(design.inputs),
            "Stroke": " to ".join(result.in_words(input, end) for end in stroke or ()),
            "Output": p.output or "",
            "Gravity": "{:g}, {:g} m/s²".format(*p.gravity) if any(p.gravity) and vars(p.masses) else "",
        }
        diagrams, loading = {}, None
        if self._has_forces(result):
            machine = self.analysis(result).machine
            loading, facts["Speed"] = machine.loading, f"It is {self.analysis(result).pace()}"
            for link in [link for link in shown.structure.links if link != GROUND][:_MOST_DIAGRAMS]:
                diagrams[link] = Scene(forces.free_body_diagram(machine, shown, point, link, unit), True)
        return report.Contents(poses.drawn, facts, [*report.fittings(p, poses.drawn, unit)], loading, diagrams)
