"""The tables of a fit: its dimensions, what it held, its accuracy and its predictions."""

import math
from collections.abc import Iterator

import numpy as np

from locuslab.plugin import ANGLE, LENGTH, Row, Table, capitalised, listed

from ..display import DisplayUnit
from ..fit import statistics
from ..fit.estimate import Fit
from ..instrument.instrumented import Instrumented
from ..instrument.setup import FRAME, MARKER, POSITIONS, ROTATIONS
from ..model.measurement import INSTRUMENT, PLAY
from ..remarks.phrases import TICK_ZEROS
from ..result import MACHINE, Calibrated

UNSEEN, HELD = "cannot be seen", "held as drawn"

_RELATIVE = (
    "A value that is relative to a held dimension is right only if that is as drawn, so it has no interval, and its ± "
    "is that of the noise alone. State the held one's uncertainty to get an interval."
)


def tables(result: Calibrated, made: Fit) -> list[Table]:
    """Return the tables that have anything to say."""
    found = dimensions(result, made), accuracy(result), held(made), instrument(result, made), correlations(made)
    return [table for table in found if table.rows]


def rulers(result: Calibrated) -> Iterator[tuple[str, str]]:
    """Yield the name and the value of each fixed dimension."""
    for name, dimension in result.model.mechanism.dimensions.items():
        if name in result.settings.fixed:
            yield name, DisplayUnit.of(name, dimension.unit, result.length_unit).amount(dimension.value, 8)


def _cells(made: Fit, scale: DisplayUnit, drawn: float, value: float, own: float, whole: float, to: str) -> list[str]:
    """Return a value, its error, its interval and its change. With no `whole` error, it is relative `to` others."""
    if not math.isfinite(error := whole if math.isfinite(whole) else own):
        return [scale.amount(value, 4), "unknown", "", ""]
    half = error * statistics.coverage_factor(made.freedoms)
    interval = f"relative to {to}" if to else " to ".join(scale.known_to(value + by, error) for by in (-half, half))
    fitted, change = (scale.with_unit(scale.known_to(each, error)) for each in (value, value - drawn))
    return [fitted, scale.amount(error), interval, change]


def dimensions(result: Calibrated, made: Fit) -> Table:
    """Tabulate the fitted unknowns with their intervals, and then those that were not fitted."""
    rows, truth = [], _truth(result)
    for each in result.derived:
        scale = DisplayUnit.of(each.name, LENGTH, result.length_unit)
        cells = _cells(made, scale, each.drawn, each.value, each.own_error, each.error, listed(each.rests_on))
        rows.append(Row((each.name, *cells, scale.amount(each.drawn, 8), *_true(scale, truth))))
    for index in np.argsort(made.holds, kind="stable").tolist():
        unknown, scale = made.model.unknowns[index], result.scale_of(index)
        cells = [HELD if made.holds[index] else UNSEEN, "", "", ""]
        if made.determined[index]:
            errors = made.spread.own[index], made.errors[index], listed(made.spread.rests_on[index])
            cells = _cells(made, scale, unknown.drawn, made.unknowns[index], *errors)
        if unknown.kind != INSTRUMENT:
            rows.append(Row((unknown.name, *cells, scale.amount(unknown.drawn, 8), *_true(scale, truth))))
    rows += [Row((name, value, "by ruler", "", "", value, *[""] * bool(truth))) for name, value in rulers(result)]
    headings = "Dimension", "Fitted", "±", "95% interval", "Off by", "Drawn", *[MACHINE] * bool(truth)
    notes = _RELATIVE * any("relative" in str(row.cells[3]) for row in rows), _on_the_zero(result, made)
    return Table("Fit", headings, rows, note=" ".join(filter(None, notes)))


def _on_the_zero(result: Calibrated, made: Fit) -> str:
    """Return sentences on how much a wrong zero would change, if the fit takes one to be exact."""
    if not (reliance := result.reliance):
        return ""
    encoder, unknown = result.scales[reliance.encoder], made.model.unknowns[reliance.unknown]
    change = result.scale_of(reliance.unknown).amount(abs(reliance.slope) / encoder.factor)
    return (
        f"The intervals take the zero of {encoder.name} to be exact. If that is off by {encoder.with_unit('1')}, "
        f"{unknown.name} is off by {change}. {TICK_ZEROS}"
    )


def _truth(result: Calibrated) -> dict[str, float]:
    """Return the values that a simulation drew its readings from, by name. There are none for real readings."""
    if not (result.simulated and result.measured):
        return {}
    model, play = result.measured.model, result.settings.simulate.backlash / result.scales[0].factor
    values = {name: each.value for name, each in model.mechanism.dimensions.items()}
    derived = model.mechanism.derived(values) if model.mechanism.derived else {}
    return {**derived, **{each.name: play if each.kind == PLAY else each.drawn for each in model.unknowns}}


def _true(scale: DisplayUnit, truth: dict[str, float]) -> list[str]:
    return [scale.amount(truth[scale.name], 8) if scale.name in truth else ""] * bool(truth)


def held(made: Fit) -> Table:
    """Tabulate the unknowns that the fit left as they are drawn, with why."""
    causes = made.selection.causes.items() if made.selection else ()
    rows = [Row((made.model.unknowns[index].name, capitalised(cause), others)) for index, (cause, others) in causes]
    return Table("Held", ("Unknown", "Why", "Taken up by"), rows)


def instrument(result: Calibrated, made: Fit) -> Table:
    """Tabulate where the fit puts the instrument and its marker."""
    if not isinstance(mechanism := made.model.mechanism, Instrumented):
        return Table("Instrument", (), ())
    placed, rows = mechanism.placed(made.values), []
    indices = {each.name: index for index, each in enumerate(made.model.unknowns)}
    for part, place, turn in ((FRAME, *placed[:2]), (MARKER, *placed[2:])):
        for axis, value in zip((*POSITIONS, *ROTATIONS), (*place, *turn)):
            if (index := indices.get(f"{part} {axis}")) is not None:
                scale = DisplayUnit.of(axis, ANGLE if axis in ROTATIONS else LENGTH, result.length_unit)
                error, known = made.spread.own[index], made.determined[index] and math.isfinite(made.spread.own[index])
                cells = (scale.with_unit(scale.known_to(value, error)), scale.amount(error)) if known else (UNSEEN, "")
                rows.append(Row((f"{part} {axis}".capitalize(), *cells)))
    note = "The instrument is in the fitted machine's axes, and the marker in its link's. ± is from the noise alone."
    return Table("Instrument", ("", "Fitted", "±"), rows, note=note)


def accuracy(result: Calibrated) -> Table:
    """Tabulate by how much the drawing and the fit miss the readings."""
    if not (misses := result.accuracy):
        return Table("Accuracy", (), ())
    scale, rows = result.scales[result.model.freedoms], []
    lines = [("Before: the drawing", misses.before, scale), ("After: the fit", misses.after, scale)]
    angle = DisplayUnit.of("", ANGLE, "")
    lines += zip(("Before, in rotation", "After, in rotation"), misses.turns or (), (angle, angle))
    for name, own, scale in lines:
        sizes = np.sqrt(np.mean(own**2)), own.max()
        rows.append(Row((name, *(scale.amount(each, 3) if math.isfinite(each) else "no pose" for each in sizes))))
    which = "were kept back from the fit" if misses.kept_back else "were fitted; keep some back for a fair check"
    return Table("Accuracy", ("", "RMS miss", "Largest miss"), rows, note=f"At the {len(own):,} readings that {which}.")


def correlations(made: Fit) -> Table:
    shown = np.flatnonzero(~made.holds & [each.kind != INSTRUMENT for each in made.model.unknowns])
    names, matrix = [made.model.unknowns[index].name for index in shown], made.correlation_matrix[np.ix_(shown, shown)]
    rows = [Row((name, *(f"{each:.3f}" if each == each else "–" for each in row))) for name, row in zip(names, matrix)]
    return Table("Correlations", ("", *names), rows)


def predicted(result: Calibrated) -> list[Table]:
    """Tabulate what would be read at the inputs that the study lists, if it lists any."""
    if not (found := result.predictions) or not len(found.inputs):
        return []
    k, rows = result.model.freedoms, []
    for inputs, readings, errors in zip(*found):
        cells: list[str | float] = [scale.cell(value) for scale, value in zip(result.scales, inputs)]
        for scale, value, error in zip(result.scales[k:], readings, errors):
            cells += [scale.cell(value) if value == value else "not reached", scale.amount(error) if error >= 0 else ""]
        rows.append(Row(cells))
    outputs = (each for scale in result.scales[k:] for each in (scale.heading, f"± {scale.name}"))
    return [Table("Predictions", (*(scale.heading for scale in result.scales[:k]), *outputs), rows)]
