"""The tables: on the left what the poses are worth, and on the right the poses and readings themselves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from locuslab.plugin import Row, Table, capitalised, with_unit

from ..display import figure
from ..fit.readings import ReadingTable, direction_columns
from ..model.measurement import zero_of
from ..model.observability import INDICES, Observability
from ..model.stations import POSE, Station
from ..plan.planning import Measurements
from ..remarks.phrases import brackets
from ..result import Calibrated
from . import fitted
from .fitted import HELD, UNSEEN, rulers
from .marks import NAMES

Cell = str | float | int


def tables(result: Calibrated) -> list[Table]:
    left, right = [scores(result), predictions(result)], [poses(result)]
    right += [table for table in (refusals(result), limits(result), meanings(result)) if table.rows]
    if result.fit:
        left = [*fitted.tables(result, result.fit), *left]
    if result.readings:
        right = [readings(result, result.readings), *fitted.predicted(result), *right]
    return [replace(table, pane=pane) for pane, own in enumerate((left, right)) for table in own]


def _delivered(result: Calibrated) -> list[tuple[str, int, int, Observability]]:
    """Return a name, the numbers taken and refused, and the observability, for the readings and for each machine."""
    found = [(name, len(each.taken), len(each.refusals), each.score) for name, each in result.machines.items()]
    if (made := result.fit) and not result.simulated:
        found.insert(0, ("Measured", int(made.used.sum()), len(made.table.refusals), made.score))
    return found


def scores(result: Calibrated) -> Table:
    """Tabulate the observability that the plan promises beside what is delivered."""
    plan, rows = result.plan, []
    others = [name for name in INDICES if name != plan.index]
    plans = {"Promised": plan, "With no margin": plan.unguarded}
    promised = [(name, len(each.taken), len(each.refusals), each.score) for name, each in plans.items() if each]
    for name, taken, refused, score in [*promised, *_delivered(result)]:
        first, *rest = (figure(score.delivered(index, plan.score)) for index in (plan.index, *others))
        condition = figure(score.condition) if score.rank >= plan.score.rank else "∞"
        rows.append(
            Row((name, taken, refused, f"{score.rank} of {len(result.model.unknowns)}", first, condition, *rest))
        )
    return Table("Observability", ("", "Poses", "Refused", "Rank", plan.index, "Condition", *others), rows)


def predictions(result: Calibrated) -> Table:
    """Tabulate the standard errors that the plan promises. With no noise stated, they are for a round amount."""
    model, output = result.model, result.scales[result.model.freedoms]
    noise = 1.0 if model.noisy else 0.01 / output.factor
    compared = {"Promised ±": result.plan.score, **{f"{name} ±": score for name, _, _, score in _delivered(result)}}
    held = ~result.planned_unknowns if result.policy.chooses else np.zeros(len(model.unknowns), bool)
    rows, columns = (
        [],
        [noise * (each.errors_without(held) if held.any() else each.errors) for each in compared.values()],
    )
    for index, unknown in enumerate(model.unknowns):
        scale = result.scale_of(index)
        errors = (HELD if held[index] else scale.amount(own[index]) if own[index] >= 0 else UNSEEN for own in columns)
        rows.append(Row((unknown.name, scale.amount(unknown.drawn, 8), *errors)))
    rows += [Row((name, value, *["by ruler"] * len(compared))) for name, value in rulers(result)]
    supposing = "" if model.noisy else f" if the noise is {output.amount(noise)}"
    first, *others = compared
    note = "These take the held dimensions to be as they are drawn." if held.any() else ""
    return Table("Uncertainty", ("Dimension", "Drawn", first + supposing, *others), rows, note=note)


def _inputs(result: Calibrated, inputs: Sequence[float]) -> list[Cell]:
    return [scale.cell(value) for scale, value in zip(result.scales, inputs)]


def expected(result: Calibrated, station: Station) -> list[Cell]:
    """Return what each encoder should read at a station."""
    if station.place is None:
        return [*_inputs(result, station.inputs), *[""] * len(result.model.solver.outputs)]
    return _inputs(result, station.place[result.model.solver.read].tolist())


def has_sides(result: Calibrated) -> bool:
    return any(station.side for station in result.plan.stations)


def poses(result: Calibrated) -> Table:
    sided = has_sides(result)
    rows = [
        Row((number, NAMES[station.kind], *[station.side + 1] * sided, *expected(result, station)), station.point)
        for number, station in enumerate(result.in_order(result.plan.taken), 1)
    ]
    headings = ("No.", "Kind", *["Side"] * sided, *(scale.heading for scale in result.scales))
    return Table("Poses", headings, rows, "None can be measured.")


def refusals(result: Calibrated) -> Table:
    rows, k = [], result.model.freedoms
    blanks = [""] * k
    for name, measurements in [*result.machines.items(), ("Plan", result.plan)]:
        if measurements is not result.plan:
            rows += [Row((name, *blanks, "travel ends", words)) for words in _bracketed(result, measurements)]
        for station in result.in_order(measurements.refusals):
            detail = station.detail if station.kind == POSE else f"{NAMES[station.kind]}: {station.detail.lower()}"
            rows.append(Row((name, *_inputs(result, station.inputs), station.reason, detail)))
    if result.readings and not result.simulated:
        own = [Row(("Readings", *blanks, "travel ends", words)) for words in _bracketed(result, None)]
        for row, inputs in result.readings.refusals:
            own.append(Row(("Readings", *(_inputs(result, inputs) if inputs else blanks), "refused", f"Row {row}")))
        rows = own + rows
    return Table("Refusals", ("By", *(scale.heading for scale in result.scales[:k]), "Reason", "Detail"), rows)


def _bracketed(result: Calibrated, measurements: Measurements | None) -> list[str]:
    return [capitalised(words) for words in brackets(result.scales[0], result.gaps(measurements))]


def limits(result: Calibrated) -> Table:
    """Tabulate every limit of the circuit, read or not."""
    model, found = result.model, result.reach.limits()
    if not found:
        return Table("Limits", (), ())
    plays, rows = model.play(found)[:, model.solver.read], []
    for limit, play in zip(found, plays):
        moves = [scale.amount(size) for scale, size in zip(result.scales, play)] if plays.any() else []
        rows.append(Row((NAMES[limit.kind], limit.side + 1, *expected(result, limit), *moves), limit.point))
    moved = [f"Tolerances move the {scale.name} ±" for scale in result.scales] if plays.any() else []
    return Table("Limits", ("Kind", "Side", *(scale.heading for scale in result.scales), *moved), rows)


def meanings(result: Calibrated) -> Table:
    """Tabulate what the dimensions are whose names do not say it."""
    model = result.model
    zeros = {zero_of(model.roles[k]): f"By how much the encoder of {model.roles[k]} reads high" for k in model.zeroed}
    return Table("Meanings", ("Dimension", "Meaning"), [*map(Row, {**model.mechanism.meanings, **zeros}.items())])


def readings(result: Calibrated, read: ReadingTable) -> Table:
    """Tabulate every row of the readings, in its own order, with what became of it."""
    made, scales, k = result.fit, result.scales, result.model.freedoms
    misses, notes = np.full(read.values.shape, np.nan), ["left out"] * len(read.rows)
    if made:
        misses[made.used] = made.residuals
        notes = ["" if used else "left out: no such pose or limit" for used in made.used]
        for index in made.suspects:
            notes[index] = "suspected outlier" if made.used[index] else "left out: outlier"
    missed = [encoder for encoder in range(len(scales)) if encoder >= k or np.isfinite(misses[:, encoder]).any()]
    columns = [scale.shown(values).round(9) + 0.0 for scale, values in zip(scales, read.values.T)]
    columns += [misses[:, encoder] * scales[encoder].factor for encoder in missed]
    lines = [
        (row, kind, *("" if cell != cell else cell for cell in cells), note)
        for row, kind, cells, note in zip(read.rows.tolist(), read.kinds, np.transpose(columns).tolist(), notes)
    ]
    if back := result.unseen:
        blanks = [""] * len(missed)
        for row, values in zip(back.rows.tolist(), back.values.tolist()):
            lines.append((row, POSE, *_inputs(result, values), *blanks, "kept back"))
    for row, inputs in read.refusals:
        given = _inputs(result, inputs or ())
        lines.append((row, "refused", *given, *[""] * (len(columns) - len(given) + 1)))
    residuals = [
        with_unit("Residual" + (f" of {scales[each].name}" if len(missed) > 1 else ""), scales[each].unit)
        for each in missed
    ]
    headings = ("Row", "Kind", *(scale.heading for scale in scales), *residuals, "Note")
    if result.model.plays:
        ways = {row: own for table in (read, back) if table for row, own in zip(table.rows.tolist(), table.directions)}
        lines = [(*line, *(int(way) or "" for way in ways.get(line[0], [0] * k))) for line in lines]
        headings += tuple(direction_columns(result.model))
    return Table(
        "Readings", headings, [Row(line) for line in sorted(lines, key=lambda line: line[0])], "The table has no rows."
    )
