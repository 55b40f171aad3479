"""The multibody problem type."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from locuslab.plugin import (
    ANGLE,
    Branch,
    Changes,
    Exporter,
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
    Scene,
    StudyError,
    Table,
    Values,
    counted,
)

from . import parameterisation, renaming
from .instants import Actuation
from .loads import sums
from .loads.dynamics_model import DynamicsModel
from .loads.reactions import COMPONENTS
from .loads.sharing import LEAST_NORM, Platform
from .loads.size import check_size
from .model import motion
from .model.chain import COORDINATES
from .model.systems import TIME, DrivenChain
from .result import MultibodyResult
from .settings import SETTINGS
from .view import quantities, scene, tables


class Multibody(Problem):
    """Rigid bodies and joints in space, with any loops: their motion, the actuators' efforts, and the joints' loads.

    Drives prescribe the motion, one for each freedom, and actuators carry the effort. Where constraints are redundant,
    rigid-body mechanics does not determine every reaction; such a component is never given as a number. A loop with
    one freedom and no drive has its whole cycle traced.

    Edit the bodies and the joints in their tables, or drag a joint. Peaks has each load's greatest value, and a click
    on its row goes to that time. The chart beside it says which components of each joint's load can be known. Where
    some cannot, the joint's force is only a lower bound: add a sum of such components, which may be known.
    """

    name = "multibody"
    title = "Spatial closed chain"
    settings = SETTINGS
    templates = ("boom", "rssr", "bennett", "stewart-platform")
    exporters = (Exporter.in_parts("samples", "Efforts, reactions and motion at each time", ".csv", tables.samples),)
    starter, starter_title = {"bodies": [], "joints": []}, "Empty"
    previews = False

    def check(self, p: Values) -> None:
        """Check only the sums. The chain is left to `solve`, so that it can be built one part at a time."""
        sums.weights_of(p)

    def searches(self, p: Values) -> bool:
        return False

    def automatic(self, p: Values) -> Changes:
        ends = [end for joint in p.joints for end in (joint.parent, joint.child)]
        hub = max((body.name for body in p.bodies), key=ends.count, default="")
        return {"actuators": [*p.drives], "platform": hub, "reading": hub}

    def renamed(self, table: dict[str, Any], key: str, old: str, new: str) -> Changes:
        return renaming.references(table, key, old, new)

    def solve(self, p: Values, request: Request) -> MultibodyResult:
        model = DynamicsModel(p)
        model.check_drives()
        if p.platform is None and p.distribution != LEAST_NORM:
            raise StudyError(f"is missing, and the {p.distribution} distribution needs it", "platform")
        spare = len(model.actuators) > model.freedoms > 0 and not model.free
        actuation = Actuation(
            model, Platform(model, p.platform) if spare and p.platform is not None else None, p.distribution
        )
        check_size(model)
        if model.free:
            return MultibodyResult(self, p, request, actuation, motion.cycle(model.chain, request))
        joints = {name: model.chain.joints[model.joint(name, "start")] for name in p.start}
        for name, joint in joints.items():
            if not joint.coordinates:
                raise StudyError("a spherical joint has no coordinate to give", f"start.{name}")
        rough = {joint.coordinates[0]: p.start[name] for name, joint in joints.items()}
        start = motion.start_of(model.chain, model.laws, rough, request)
        driven = motion.driven(DrivenChain(model.chain, (*model.laws, *model.varying)), start, p.times, request)
        return MultibodyResult(self, p, request, actuation, driven)

    def mechanism(self, p: Values) -> Mechanism:
        return parameterisation.mechanism(p)

    def measurables(self, p: Values) -> Measurables:
        """Offer the time, the points, and each joint's coordinates. A joint's bare name is its first coordinate."""
        numbers = {TIME: Measurable(TIME, "s")} if vars(p.drives) else {}
        for joint in p.joints:
            for part in COORDINATES[joint.type]:
                own = numbers[f"{joint.name} {part}"] = Measurable(
                    f"{joint.name} {part}", "m" if part == "slide" else ANGLE
                )
                numbers.setdefault(joint.name, own)
        points = {point.name: Measurable(f"points.{point.name}", "m") for point in p.points}
        return Measurables(numbers, points, 3, TIME if vars(p.drives) else None)

    def drawn_place(self, result: MultibodyResult) -> Mapping[str, float]:
        return result.model.chain.drawn()

    def summary(self, result: MultibodyResult) -> str:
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
        return f"{words}: {found} are determined in {result.settings.axes} axes{source}"

    def figures_of_merit(self, p: Values) -> Sequence[Merit]:
        model = DynamicsModel(p)
        names = [] if model.free else [model.chain.joints[joint].name for joint in model.actuators]
        return [
            Merit(
                f"{name} peak",
                f"Peak effort of {name}",
                partial(quantities.peak_effort, k),
                quantities.effort_unit(model, k),
            )
            for k, name in enumerate(names)
        ]

    def kind_of_answer(self, result: MultibodyResult) -> str:
        way = "it cannot be moved" if not result.solved else "it stops early" if result.stop else "it moves"
        return f"Mobility {result.mobility}: {way}"

    def scene(self, result: MultibodyResult) -> Scene:
        return scene.scene(result)

    def scene_at(self, result: MultibodyResult, point: Point) -> Sequence[Item]:
        return scene.scene_at(result, point)

    def clock(self, result: MultibodyResult, branch: Branch) -> Floats:
        return branch[TIME] if result.loaded else branch.arcs

    def quantities(self, result: MultibodyResult) -> Sequence[Quantity]:
        return quantities.quantities(result)

    def plots(self, result: MultibodyResult) -> Sequence[Plot]:
        return quantities.plots(result)

    def tables(self, result: MultibodyResult) -> Sequence[Table]:
        return tables.tables(result)
