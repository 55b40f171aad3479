"""A result as text: JSON, CSV, or a table for a spreadsheet."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from locuslab.host import blaming
from locuslab.plugin import CurveResult, Exporter, Point, Quantity, Result, Solutions, Table
from locuslab.plugin.curve_result import solutions_to_dict
from locuslab.plugin.settings import DEGREES

Cell = str | float | int


def as_json(result: Result, at: Solutions | None = None) -> str:
    with blaming(result.problem):
        return json.dumps(result.to_dict() | ({"at": solutions_to_dict(at)} if at else {}), allow_nan=False) + "\n"


def as_csv(result: Result, at: Solutions | None = None) -> str:
    """A row for each point, with angles in degrees and units in the headers. With `at`, for those points alone."""
    with blaming(result.problem):
        return delimited(quantity_rows(result, result.problem.quantities(result), at), ",")


def quantity_rows(result: Result, quantities: Sequence[Quantity], at: Solutions | None = None) -> list[list[Cell]]:
    """A header, and then these quantities at every point. One that stands alone has no branch."""
    headings = (_heading(quantity.heading(result.length_unit)) for quantity in quantities)
    rows: list[list[Cell]] = [["Branch", *headings]]
    for branch in () if at else result.branches:
        columns = np.transpose([quantity.shown(quantity.read(branch)) for quantity in quantities])
        rows += ([branch.index + 1, *_known(values)] for values in columns.tolist())
    special = result.special_points if isinstance(result, CurveResult) else ()
    for point in at.points if at else [each.point for each in special if each.kind == "isolated"]:
        values = [np.nan if each.name == "arc" else float(each.shown(each.read(point))) for each in quantities]
        rows.append(["", *_known(values)])
    return rows


def _heading(words: str) -> str:
    return words.replace(f"({DEGREES})", "(deg)").replace("²)", "^2)")


def _known(values: Iterable[Cell]) -> list[Cell]:
    return [value if value == value else "" for value in values]


def delimited(rows: Iterable[Sequence[Cell]], delimiter: str) -> str:
    """Rows for a spreadsheet. Text that it would take for a formula is marked as text."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    for row in rows:
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.lstrip()[:1] in {*"=+-@"} else cell for cell in row
        )
    return text.getvalue()


def cell_text(cell: Cell) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell + 0.0:.7g}" if 0.1 <= abs(cell) < 1e7 else f"{cell + 0.0:.4g}"  # both fit one column


TEXT_FORMATS: dict[str, Callable[[Result, Solutions | None], str]] = {".csv": as_csv, ".json": as_json}


def _encoded(text: str, extension: str) -> bytes:
    # Without the mark, Excel reads a unit such as µm in the machine's own code page.
    return text.encode("utf-8-sig" if extension == ".csv" and not text.isascii() else "utf-8")


def text_file(result: Result, extension: str, at: Solutions | None = None) -> bytes:
    """One of `TEXT_FORMATS`."""
    return _encoded(TEXT_FORMATS[extension](result, at), extension)


def own_file(result: Result, exporter: Exporter, point: Point | None) -> bytes:
    """One of the problem type's own exports. Raises `StudyError` or `PluginError`."""
    with blaming(result.problem):
        made = exporter.write(result, point)
        if not isinstance(made, Table):
            return bytes(made)
        return _encoded(
            delimited([[*map(_heading, made.columns)], *(_known(row.cells) for row in made.rows)], ","), ".csv"
        )
