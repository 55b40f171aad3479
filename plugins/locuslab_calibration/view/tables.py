"""The tables: on the left what the poses are worth, and on the right the poses and readings themselves."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from locuslab.plugin import Row, Table, capitalised, with_unit

from ..display import DisplayUnit, figure
from ..fit.estimate import Fit
from ..fit.readings import ReadingTable
from ..model.observability import INDICES, Observability
from ..model.stations import POSE, Station
from ..plan.planning import Measurements
from ..remarks.phrases import brackets
from ..result import MACHINE, Calibrated
from .marks import NAMES

Cell = str | float | int

UNSEEN = "cannot be seen"


def tables(result: Calibrated) -> list[Table]:
    left, right = [scores(result), predictions(result)], [poses(result)]
    right += [table for table in (refusals(result), limits(result)) if table.rows]
    if result.fit:
        left = [dimensions(result, result.fit), correlations(result, result.fit), *left]
    if result.readings:
        right = [readings(result, result.readings), *right]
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


def _error(scale: DisplayUnit, error: float, determined: bool) -> str:
    return UNSEEN if not determined else scale.amount(error) if math.isfinite(error) else "unknown"


def _fixed(result: Calibrated) -> Iterator[tuple[str, str]]:
    for name, dimension in result.model.mechanism.dimensions.items():
        if name in result.settings.fixed:
            yield name, DisplayUnit.of(name, dimension.unit, result.length_unit).amount(dimension.value, 8)


def predictions(result: Calibrated) -> Table:
    """Tabulate the standard errors that the plan promises. With no noise stated, they are for a round amount."""
    model, output = result.model, result.scales[result.model.freedoms]
    noise = 1.0 if model.noisy else 0.01 / output.factor
    compared = {"Promised ±": result.plan.score, **{f"{name} ±": score for name, _, _, score in _delivered(result)}}
    rows = []
    for index, unknown in enumerate(model.unknowns):
        scale = result.scale_of(index)
        errors = (_error(scale, noise * each.errors[index], each.determined[index]) for each in compared.values())
        rows.append(Row((unknown.name, scale.amount(unknown.drawn, 8), *errors)))
    rows += [Row((name, value, *["by ruler"] * len(compared))) for name, value in _fixed(result)]
    supposing = "" if model.noisy else f" if the noise is {output.amount(noise)}"
    first, *others = compared
    return Table("Uncertainty", ("Dimension", "Drawn", first + supposing, *others), rows)


def _inputs(result: Calibrated, inputs: Sequence[float]) -> list[Cell]:
    return [scale.cell(value) for scale, value in zip(result.scales, inputs)]


def expected(result: Calibrated, station: Station) -> list[Cell]:
    """Return what each encoder should read at a station."""
    if station.place is None:
        return [*_inputs(result, station.inputs), *[""] * len(result.model.solver.outputs)]
    return _inputs(result, station.place[result.model.solver.read].tolist())


def in_order(result: Calibrated, stations: Sequence[Station]) -> list[Station]:
    """Sort stations by side, and along each side by rising input."""
    if result.model.freedoms > 1:
        return list(stations)
    return sorted(stations, key=lambda station: (station.side, result.scales[0].cell(station.inputs[0])))


def has_sides(result: Calibrated) -> bool:
    return any(station.side for station in result.plan.stations)


def poses(result: Calibrated) -> Table:
    sided = has_sides(result)
    rows = [
        Row((number, NAMES[station.kind], *[station.side + 1] * sided, *expected(result, station)), station.point)
        for number, station in enumerate(in_order(result, result.plan.taken), 1)
    ]
    headings = ("No.", "Kind", *["Side"] * sided, *(scale.heading for scale in result.scales))
    return Table("Poses", headings, rows, "None can be measured.")


def refusals(result: Calibrated) -> Table:
    rows, k = [], result.model.freedoms
    blanks = [""] * k
    for name, measurements in [*result.machines.items(), ("Plan", result.plan)]:
        if measurements is not result.plan:
            rows += [Row((name, *blanks, "travel ends", words)) for words in _bracketed(result, measurements)]
        for station in in_order(result, measurements.refusals):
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


def dimensions(result: Calibrated, made: Fit) -> Table:
    """Tabulate the fitted unknowns with their intervals."""
    rows, truth = [], _truth(result)
    for index, unknown in enumerate(result.model.unknowns):
        scale, value, error, half = result.scale_of(index), made.unknowns[index], made.errors[index], made.halves[index]
        cells = [UNSEEN, "", "", ""]
        if made.determined[index] and math.isfinite(error):
            low, high = (scale.known_to(value + by, error) for by in (-half, half))
            cells = [
                scale.with_unit(scale.known_to(value, error)),
                scale.amount(error),
                f"{low} to {high}",
                scale.with_unit(scale.known_to(value - unknown.drawn, error)),
            ]
        elif made.determined[index]:
            cells = [scale.amount(value, 4), "unknown", "", ""]
        rows.append(
            Row(
                (
                    unknown.name,
                    *cells,
                    scale.amount(unknown.drawn, 8),
                    *(scale.amount(each[index], 8) for each in truth),
                )
            )
        )
    rows += [Row((name, value, "by ruler", "", "", value, *[""] * len(truth))) for name, value in _fixed(result)]
    return Table("Fit", ("Dimension", "Fitted", "±", "95% interval", "Off by", "Drawn", *[MACHINE] * len(truth)), rows)


def _truth(result: Calibrated) -> list[np.ndarray]:
    """Return the unknowns that a simulation drew its readings from, in a list that is empty for real readings."""
    return [result.measured.model.drawn] if result.simulated and result.measured else []


def correlations(result: Calibrated, made: Fit) -> Table:
    names = [unknown.name for unknown in result.model.unknowns]
    rows = [
        Row((name, *(f"{value:.3f}" if value == value else "–" for value in row)))
        for name, row in zip(names, made.correlation_matrix)
    ]
    return Table("Correlations", ("", *names), rows)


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
    for row, inputs in read.refusals:
        given = _inputs(result, inputs or ())
        lines.append((row, "refused", *given, *[""] * (len(columns) - len(given) + 1)))
    residuals = [
        with_unit("Residual" + (f" of {scales[each].name}" if len(missed) > 1 else ""), scales[each].unit)
        for each in missed
    ]
    headings = ("Row", "Kind", *(scale.heading for scale in scales), *residuals, "Note")
    return Table(
        "Readings", headings, [Row(line) for line in sorted(lines, key=lambda line: line[0])], "The table has no rows."
    )
