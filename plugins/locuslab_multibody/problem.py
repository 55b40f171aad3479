"""The multibody problem type."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from locuslab.plugin import (
    ANGLE,
    LENGTH,
    Branch,
    Canvas,
    Changes,
    Exporter,
    Figure,
    Floats,
    Item,
    Measurable,
    Measurables,
    Mechanism,
    Merit,
    Plot,
    Point,
    Problem,
    Quantity,
    Request,
    Result,
    Scene,
    StudyError,
    Table,
    Values,
    counted,
    excerpt,
    mechanics,
)

from . import parameterisation, renaming
from .drives import cut_short, with_table
from .instants import Actuation
from .loads import sums
from .loads.dynamics_model import DynamicsModel
from .loads.reactions import COMPONENTS
from .loads.sharing import LEAST_NORM, Platform
from .loads.size import check_size
from .loads.units import in_si
from .mesh_files import worn_by
from .model import motion
from .model.chain import COORDINATES, chain_of
from .model.parts import joint_types
from .model.systems import TIME, DrivenChain
from .result import MultibodyResult, Unbuilt
from .settings import SETTINGS
from .view import comparison, graph, quantities, report, scene, tables
from .view.tools import TOOLS


def _with_row_name(error: StudyError, p: Values) -> StudyError:
    """Return an error that also names the row which its key has only by number."""
    table, number, *_ = *error.key.split("."), ""
    rows = vars(p).get(table)
    name = (
        vars(rows[int(number)]).get("name")
        if number.isdigit() and isinstance(rows, tuple) and rows[int(number) :]
        else None
    )
    return (
        StudyError(f"{error.cause} (in {excerpt(name)})", error.key)
        if name and excerpt(name) not in error.cause
        else error
    )


def _actuation(p: Values, model: DynamicsModel, metres: float) -> Actuation:
    if p.platform is None and p.distribution != LEAST_NORM:
        raise StudyError(f"is missing, and the {p.distribution} distribution needs it", "platform")
    model = model if metres == 1 else DynamicsModel(in_si(p, metres))
    spare = len(model.actuators) > model.freedoms > 0 and not model.free
    return Actuation(
        model, Platform(model, p.platform) if spare and p.platform is not None else None, p.distribution, metres
    )


def _motion(p: Values, model: DynamicsModel, request: Request) -> motion.Motion:
    check_size(model)
    if model.free:
        return motion.cycle(model.chain, request)
    joints = {name: model.chain.joints[model.joint(name, "start")] for name in p.start}
    for name, joint in joints.items():
        if not joint.coordinates:
            raise StudyError(f"a {joint.kind} joint has no coordinate to give", f"start.{name}")
    rough = {joint.coordinates[0]: p.start[name] for name, joint in joints.items()}
    start = motion.start_of(model.chain, model.laws, rough, request)
    return motion.driven(DrivenChain(model.chain, (*model.laws, *model.varying)), start, p.times, request)


class Multibody(Problem):
    """Rigid bodies and joints in space, with any loops: their motion, the actuators' efforts, and the joints' loads.

    Drives prescribe the motion, one for each freedom, and actuators carry the effort. Where constraints are redundant,
    rigid-body mechanics does not determine every reaction; such a component is never given as a number. A loop with
    one freedom and no drive has its whole cycle traced.

    Build it with the tools beside the view, or in the tables, and drag a joint or a point to move it. A click in the
    graph shows a body, a joint or a loop in the view. Peaks has each load's greatest value, and a click
    on its row goes to that time. The chart beside it says which components of each joint's load can be known. Where
    some cannot, the joint's force is only a lower bound: add a sum of such components, which may be known.
    """

    name = "multibody"
    title = "Spatial closed chain"
    manual = "multibody.md"
    settings = SETTINGS
    templates = ("boom", "rssr", "bennett", "stewart-platform", "double-wishbone", "geared-arm")
    exporters = (
        Exporter.in_parts("samples", "Efforts, reactions and motion at each time", ".csv", tables.samples),
        Exporter("report", "Report of the loads", ".html", report.page, button="Report"),
    )
    tools = TOOLS
    starter, starter_title = {"bodies": [], "joints": []}, "Empty"
    previews = False

    def check(self, p: Values) -> None:
        """Check only the sums. The chain is left to `solve`, so that it can be built one part at a time."""
        sums.weights_of(p)

    def searches(self, p: Values) -> bool:
        return False

    def hurries(self, p: Values) -> bool:
        return bool(vars(p.drives) or p.drive_table)

    def automatic(self, p: Values) -> Changes:
        ends = [end for joint in p.joints for end in (joint.parent, joint.child)]
        hub = max((body.name for body in p.bodies), key=ends.count, default="")
        try:
            read, drives = (chain := chain_of(p)).bodies[chain.effector], with_table(p, "m")[0].drives
        except StudyError:
            read, drives = hub, p.drives
        return {"actuators": [*drives], "platform": hub, "reading": read}

    def renamed(self, table: dict[str, Any], key: str, old: str, new: str) -> Changes:
        return renaming.references(table, key, old, new)

    def solve(self, p: Values, request: Request) -> Result:
        try:
            p, notes = with_table(p, mechanics.length_symbol(request.length_unit) or "m")
            model = DynamicsModel(p)
            model.check_drives()
            notes += worn_by(p, model.chain)[1]
        except StudyError as error:
            return Unbuilt(self, p, request, _with_row_name(error, p))
        if not (metres := mechanics.metres_per(request.length_unit)) and request.length_unit:
            notes.append(
                f"The length unit {excerpt(request.length_unit)} is not one that is known, so lengths are in metres."
            )
        result = MultibodyResult(
            self, p, request, model, _actuation(p, model, metres or 1.0), _motion(p, model, request)
        )
        result.warnings += (*notes, *cut_short(p))
        return result

    def mechanism(self, p: Values) -> Mechanism:
        return parameterisation.mechanism(with_table(p, "m")[0])

    def measurables(self, p: Values) -> Measurables:
        """Offer the time, the points, the loads and the joints' coordinates. A joint's bare name is its first one."""
        timed = bool(vars(p.drives) or p.drive_table)
        numbers = {TIME: Measurable(TIME, "s")} if timed else {}
        for name, kind in joint_types(p).items():
            for part in COORDINATES[kind]:
                own = numbers[f"{name} {part}"] = Measurable(f"{name} {part}", LENGTH if part == "slide" else ANGLE)
                numbers.setdefault(name, own)
        points = {point.name: Measurable(f"points.{point.name}", LENGTH) for point in p.points}
        return Measurables(numbers, points, 3, TIME if timed else None, quantities.nameable(p) if timed else {})

    def drawn_place(self, result: MultibodyResult) -> Mapping[str, float]:
        return result.model.chain.drawn()

    def summary(self, result: Any) -> str:
        if isinstance(result, Unbuilt):
            return "It is not built yet" if not result.settings.bodies else "It cannot be moved yet"
        spins = len(result.model.chain.spins)
        words = f"Mobility {result.mobility}" + (f" with {counted(spins, 'idle spin')}" if spins else "")
        words += f", {counted(result.redundant_constraints, 'redundant constraint')}"
        if not result.solved:
            return f"{words}: it cannot be moved from its start"
        if not result.loaded:
            return f"{words}: " + ("the whole cycle" if result.branches[0].closed else "a part of its cycle")
        known = quantities.usual(result.at(result.branches[0]).known(result.settings.axes))
        each = len(known) * len(COMPONENTS) // 2
        found = f"{known[:, :3].sum()} of {each} forces and {known[:, 3:].sum()} of {each} moments"
        file = result.settings.reactions.origin if result.settings.reactions else ""
        source = f"; the imported reactions are from {file}" if file else ""
        words = f"A joint passes its limit. {words}" if result.passed_limits else words
        return f"{words}: {found} are determined in {result.settings.axes} axes{source}"

    def figures_of_merit(self, p: Values) -> Sequence[Merit]:
        model = DynamicsModel(with_table(p, "m")[0])
        names = [] if model.free else [model.chain.joints[joint].name for joint in model.actuators]
        return [
            Merit(
                f"{name} {word.lower()}", f"{word} effort of {name}", partial(read, k), quantities.effort_unit(model, k)
            )
            for word, read in (("Peak", quantities.peak_effort), ("RMS", quantities.rms_effort))
            for k, name in enumerate(names)
        ]

    def kind_of_answer(self, result: Any) -> str:
        if isinstance(result, Unbuilt):
            return "It cannot be moved"
        way = "it cannot be moved" if not result.solved else "it stops early" if result.stop else "it moves"
        return f"Mobility {result.mobility}: {way}" + ", and passes a joint's limit" * bool(result.passed_limits)

    def scene(self, result: Any) -> Scene:
        return scene.scene(result) if result.solved else scene.as_drawn(result)

    def canvases(self, result: Any) -> Sequence[Canvas]:
        try:
            chain = result.model.chain if result.solved else chain_of(result.settings)
        except StudyError:
            return ()
        return [graph.canvas(chain, result.settings.highlight)] if result.settings.graph else ()

    def figures(self, result: Any) -> Sequence[Figure]:
        return [*comparison.figures(result)] if result.solved else ()

    def scene_at(self, result: MultibodyResult, point: Point) -> Sequence[Item]:
        return scene.scene_at(result, point)

    def clock(self, result: MultibodyResult, branch: Branch) -> Floats:
        return branch[TIME] if result.loaded else branch.arcs

    def quantities(self, result: MultibodyResult) -> Sequence[Quantity]:
        return quantities.quantities(result) if result.solved else ()

    def plots(self, result: MultibodyResult) -> Sequence[Plot]:
        return quantities.plots(result) if result.solved else ()

    def tables(self, result: MultibodyResult) -> Sequence[Table]:
        return tables.tables(result)
