"""Tables to take to the machine and to keep. Either can be read back as readings."""

from typing import Any

from locuslab.plugin import Point, Row, StudyError, Table, with_unit

from ..model.stations import INPUT_LIMIT, OUTPUT_LIMIT, POSE
from ..result import Calibrated
from ..view import tables

_TO_DO = {
    POSE: "Set the input and read the output. Leave that blank if the machine does not get there.",
    OUTPUT_LIMIT: "Move to where the output turns back, and read the output alone.",
    INPUT_LIMIT: "Move to where the input stops, and read the input alone.",
}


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
    for number, station in enumerate(tables.in_order(result, result.plan.taken), 1):
        values = [round(float(cell), 6) + 0.0 for cell in tables.expected(result, station)]
        to_set = values[:k] if station.kind == POSE else []
        cells: list[tables.Cell] = [*to_set, *[""] * (len(scales) - len(to_set))]
        rows.append(Row((number, station.kind, *[station.side + 1] * sided, *cells, *values, _TO_DO[station.kind])))
    own, drawn = ([with_unit(before + scale.name, scale.unit) for scale in scales] for before in ("", "expected "))
    return Table("Measurement sheet", ("no.", "kind", *["side"] * sided, *own, *drawn, "to do"), rows)


def filled(answer: Any, cursor: Point | None) -> Table:
    """Make the table of the readings with their residuals."""
    result = planned(answer)
    if result.readings is None:
        raise StudyError("there are no readings yet; import, paste or simulate some")
    return tables.readings(result, result.readings)
