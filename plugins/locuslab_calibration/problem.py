"""The `calibration` problem type."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any

import numpy as np

from locuslab.plugin import (
    Action,
    Canvas,
    Changes,
    Command,
    Exporter,
    Figure,
    Item,
    Merit,
    Point,
    Problem,
    Quantity,
    Request,
    Result,
    Scene,
    StudyError,
    Table,
    Values,
)

from . import commands, remarks, starting
from .export import measured, report, sheet
from .mechanisms import as_read, known_reach, mechanism_of, model_of, outline_as_read, table_columns
from .model.stations import POSE
from .plan.planning import Plan, make_plan
from .plan.pool import in_radians, over_travel
from .poses import stored_pose
from .result import Calibrated, Unassembled
from .settings import SETTINGS
from .view import dial, figures, scene, tables

_MOST_KEPT_BACK = 10


def _poses_read(p: Values, plan: Plan) -> int:
    """Return how many rows the table of readings has, or else how many the plan will give it."""
    with suppress(StudyError):
        if p.readings:
            return len(p.readings.records(table_columns(p, p.mechanism.length_unit)).rows)
    return len(plan.taken)


class Calibration(Problem):
    """Where to measure a machine that was built a little off its drawing, and afterwards its true dimensions.

    Plan: the dial shows the input's travel and the poses. Click its ring to add one, drag one to move it, and
    right-click one to remove it. Observability says how well the poses tell the dimensions apart: more is better, and
    so is a smaller condition number. Angles cannot see the overall scale, so fix one length that you know by ruler.

    Try it: give the machine as built other lengths, and see which poses it refuses. Simulate Readings goes the whole
    way with no hardware.

    Measure: export the measurement sheet, fill in the outputs, and import or paste it. Leave an output blank where the
    machine does not get there. Apply Fit writes the fitted dimensions into the drawing, and the report has it all.
    """

    name = "calibration"
    title = "Calibration"
    manual = "calibration.md"
    invitation = "Calibrate a machine", "calibration"
    settings = SETTINGS
    previews = False  # without the search, a refusal would have no reason, and a fit might be of the wrong assembly
    actions = (
        Action(
            "Plan a Calibration",
            "ruler-square-compass",
            lambda other: other.offers_mechanism,
            starting.plan_a_calibration,
        ),
        Action(
            "Open the Mechanism",
            "vector-polyline",
            lambda other: isinstance(other, Calibration),
            starting.open_the_mechanism,
        ),
    )
    commands = (
        Command(
            "Simulate Readings",
            "dice-multiple-outline",
            "Read a simulated machine at the plan's poses, with new noise each time.",
            commands.simulate,
            commands.may_simulate,
        ),
        Command(
            "Apply Fit",
            "check-decagram-outline",
            "Give the drawing the fitted dimensions.",
            commands.apply_fit,
            commands.may_apply,
        ),
        Command(
            "Assemble the Machine Another Way",
            "swap-vertical",
            "Put the machine as built on its next assembly.",
            commands.reassemble,
            commands.may_reassemble,
            button=False,
        ),
    )
    exporters = (
        Exporter("sheet", "Measurement sheet", ".csv", sheet.blank, protects=measured.holds_measurements),
        Exporter("readings", "Readings with their residuals", ".csv", sheet.filled),
        Exporter("parameters", "Corrected parameters", ".csv", sheet.corrected),
        Exporter("report", "HTML report", ".html", report.page, button="Report"),
    )

    _last: tuple[Values | None, Plan | None] = None, None  # spares the form making a large plan again

    def check(self, p: Values) -> None:
        if not model_of(p, outline_as_read(p)).unknowns:
            raise StudyError("leaves nothing to find", "fixed")

    def locked(self, p: Values) -> Collection[str]:
        return [f"mechanism.{path}" for path in p.mechanism.problem.locked(p.mechanism.settings)]

    def automatic(self, p: Values) -> Changes:
        own = p.mechanism.problem.automatic(p.mechanism.settings)
        changes = {f"mechanism.{path}": value for path, value in own.items()}
        reach = known_reach(as_read(p))
        if not reach.assembled:
            return changes
        settings, plan = self._last
        factors = in_radians(reach)
        if settings is not p or plan is None:
            plan = make_plan(p.plan, model_of(p, as_read(p)), reach, Request(search=False))
        poses = [
            stored_pose((each.inputs / factors).round(6).tolist(), each.side)
            for each in plan.taken
            if each.kind == POSE
        ]
        spread = np.array([station.inputs for station in over_travel(reach, 12)]) / factors
        start, stop = (float(f"{end:.4g}") for end in (spread.min(), spread.max()))
        changes |= {"predict": poses[:1], "instrument": starting.usual_instrument(mechanism_of(p.mechanism))}
        changes["validation"] = min(max(_poses_read(p, plan) // 3, 1), _MOST_KEPT_BACK)
        return changes | {"plan.poses": poses, "plan.pool.start": start, "plan.pool.stop": stop}

    def solve(self, p: Values, request: Request) -> Result:
        if not known_reach(as_read(p)).assembled:
            return Unassembled(self, p, request)
        result = Calibrated(self, p, request)
        self._last = p, result.plan
        result.unproved = remarks.unproved(result)
        result.warnings += tuple(remarks.warnings(result))
        return result

    def summary(self, result: Any) -> str:
        if result.solved:
            return remarks.summary(result)
        is_assembled = mechanism_of(result.settings.mechanism).drawn
        cause = "does not move" if is_assembled else "cannot be assembled as it is drawn"
        return f"The drawing {cause}, so there is nothing to measure"

    def figures_of_merit(self, p: Values) -> Sequence[Merit]:
        index = p.plan.index.upper()
        return [
            Merit("observability", f"Observability, {index}", lambda result: result.plan.score.index(index)),
            Merit("condition", "Condition number", lambda result: result.plan.score.condition),
        ]

    def kind_of_answer(self, result: Any) -> str:
        if not result.solved:
            return "It does not move"
        return f"Rank {result.plan.score.rank} of {len(result.model.unknowns)}" + ", with refusals" * bool(
            result.plan.refusals
        )

    def scene(self, result: Any) -> Scene:
        return scene.still(result) if result.solved else Scene(planar=True)

    def scene_at(self, result: Calibrated, point: Point) -> Sequence[Item]:
        return scene.moving(result, point)

    def canvases(self, result: Any) -> Sequence[Canvas]:
        return [dial.canvas(result)] if result.branches else []

    def quantities(self, result: Any) -> Sequence[Quantity]:
        if not result.branches:
            return ()
        mechanism = result.model.mechanism
        spans = {name: mechanism.variables[name] for name in (*mechanism.inputs, *mechanism.outputs)}
        return [
            Quantity(
                name, span.label or name, itemgetter(name), span.unit, (span.low, span.high) if span.periodic else None
            )
            for name, span in spans.items()
        ]

    def figures(self, result: Any) -> Sequence[Figure]:
        return figures.figures(result) if result.solved else ()

    def tables(self, result: Any) -> Sequence[Table]:
        return tables.tables(result) if result.solved else [Table("Plan", (), (), f"{result.summary}.")]
