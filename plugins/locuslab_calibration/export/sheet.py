"""Tables to take to the machine and to keep. Either can be read back as readings."""

import math
from collections.abc import Sequence
from typing import Any

from locuslab.plugin import LENGTH, Point, Row, StudyError, Table, listed, with_unit

from ..display import DisplayUnit
from ..fit.readings import direction_columns
from ..instrument.instrumented import machine_of
from ..model.measurement import INSTRUMENT
from ..model.stations import INPUT_LIMIT, OUTPUT_LIMIT, POSE
from ..remarks.fit import doubt
from ..result import Calibrated
from ..view import tables
from ..view.fitted import HELD, UNSEEN

_TO_DO = {
    POSE: "Set the input and read the output. Leave that blank if the machine does not get there.",
    OUTPUT_LIMIT: "Move to where the output turns back, and read the output alone.",
    INPUT_LIMIT: "Move to where the input stops, and read the input alone.",
}
_FROM_A_SIDE = " Come up to the input where the direction is 1, and down to it where it is -1."


def planned(result: Any) -> Calibrated:
    """Return the result if it has a plan. Raises `StudyError` if it has none."""
    if not isinstance(result, Calibrated):
        raise StudyError("the drawing does not move, so there is no plan")
    return result


def blank(answer: Any, cursor: Point | None) -> Table:
    """Make the measurement sheet: a row for each station, with empty cells for what is to be read."""
    result = planned(answer)
    if not result.plan.taken:
        raise StudyError("the plan has no pose that can be measured")
    scales, k, sided, rows = result.scales, result.model.freedoms, tables.has_sides(result), []
    for number, station in enumerate(result.in_order(result.plan.taken), 1):
        values = [round(float(cell), 6) + 0.0 for cell in tables.expected(result, station)]
        to_set = values[:k] if station.kind == POSE else []
        cells: list[tables.Cell] = [*to_set, *[""] * (len(scales) - len(to_set))]
        for way in result.model.approaches(number - 1)[: None if station.kind == POSE else 1]:
            ways = [int(each) for each in way[: result.model.plays]]
            to_do = _TO_DO[station.kind] + _FROM_A_SIDE * bool(ways and station.kind == POSE)
            rows.append(Row((number, station.kind, *[station.side + 1] * sided, *ways, *cells, *values, to_do)))
    own, drawn = ([with_unit(before + scale.name, scale.unit) for scale in scales] for before in ("", "expected "))
    return Table(
        "Measurement sheet",
        ("no.", "kind", *["side"] * sided, *direction_columns(result.model), *own, *drawn, "to do"),
        rows,
    )


def filled(answer: Any, cursor: Point | None) -> Table:
    """Make the table of the readings with their residuals."""
    result = planned(answer)
    if result.readings is None:
        raise StudyError("there are no readings yet; import, paste or simulate some")
    return tables.readings(result, result.readings)


def corrected(answer: Any, cursor: Point | None) -> Table:
    """Make the table to take to a controller: every parameter of the machine, as drawn and as it should be entered."""
    result = planned(answer)
    if not (made := result.fit):
        raise StudyError("there is no fit yet; import, paste or simulate some readings")
    if cause := doubt(result, made):
        raise StudyError(f"{cause}, so no parameters are given")

    def row(name: str, unit: str, drawn: float, value: float, error: float, note: str) -> Row:
        scale = DisplayUnit.of(name, unit, result.length_unit)
        numbers = (
            float(f"{each * scale.factor:.10g}") if each == each else "" for each in (drawn, value - drawn, value)
        )
        return Row((name, scale.unit, *numbers, float(f"{error * scale.factor:.2g}") if error >= 0 else "", note))

    def relative(to: Sequence[str]) -> str:
        return f"fitted, relative to {listed(to)}" if to else "fitted"

    rows, dimensions = [], machine_of(made.model.mechanism).dimensions.items()
    for k, (name, drawn, unit, _, kind) in enumerate(made.model.unknowns):
        note = relative(made.spread.rests_on[k]) if made.determined[k] else HELD if made.holds[k] else UNSEEN
        if kind != INSTRUMENT:
            rows.append(row(name, unit, drawn, math.nan if note == UNSEEN else made.unknowns[k], made.errors[k], note))
    fixed = ((name, each) for name, each in dimensions if name in result.settings.fixed)
    rows += [
        row(name, own.unit, own.value, own.value, result.policy.errors.get(name, math.nan), "by ruler")
        for name, own in fixed
    ]
    rows += [
        row(each.name, LENGTH, each.drawn, each.value, each.error, f"follows from those {relative(each.rests_on)}")
        for each in result.derived
    ]
    headings = "parameter", "unit", "drawn", "correction", "corrected", "standard error", "note"
    return Table("Corrected parameters", headings, rows, units_by_row=True)
