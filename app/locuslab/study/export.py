"""A result as JSON, CSV, a workbook, or a table for a spreadsheet. Files are made in pieces, to bound the memory."""

import csv
import io
import itertools
import json
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from locuslab.engine import Control
from locuslab.host import blaming
from locuslab.jobs import Job, steps_of
from locuslab.plugin import CurveResult, Exporter, Point, Quantity, Result, Solutions, Table, all_quantities, all_tables
from locuslab.plugin.curves.result import solutions_to_dict
from locuslab.plugin.settings.single import DEGREES

from .workbook import EXTENSION, Cell, workbook

_CELLS_AT_ONCE = 100_000


def as_json(result: Result, at: Solutions | None = None) -> str:
    """Return a result as the text of a JSON file, with any solutions `at` a value."""
    return "".join(json_pieces(result, at))


def json_pieces(result: Result, at: Solutions | None = None) -> Iterator[str]:
    """The text of `as_json`, with each item of a field that is a list as a piece of its own."""
    encode = json.JSONEncoder(allow_nan=False).encode
    with blaming(result.problem):
        fields, opening = result.to_lazy_dict() | ({"at": solutions_to_dict(at)} if at else {}), "{"
        for key, value in fields.items():
            if isinstance(value, list | Iterator):
                yield opening + encode({key: []})[1:-2]
                for index, item in enumerate(value):
                    yield (", " if index else "") + encode(item)
                yield "]"
            else:
                yield opening + encode({key: value})[1:-1]
            opening = ", "
        yield "}\n" if fields else "{}\n"


def as_csv(result: Result, at: Solutions | None = None) -> str:
    """Return CSV text with a row for each point, or only for those `at` a value.

    Angles are in degrees, and the headers have the units.
    """
    return "".join(_csv_pieces(result, at))


def _csv_pieces(result: Result, at: Solutions | None) -> Iterator[str]:
    with blaming(result.problem):
        quantities = all_quantities(result)
        rows = _each_row(result, quantities, at)
        while some := list(itertools.islice(rows, _CELLS_AT_ONCE // (len(quantities) + 1) + 1)):
            yield delimited(some, ",")


def quantity_rows(result: Result, quantities: Sequence[Quantity], at: Solutions | None = None) -> list[list[Cell]]:
    """Return a header, and then a row of these quantities at every point. An isolated point has no branch."""
    return list(_each_row(result, quantities, at))


def _each_row(result: Result, quantities: Sequence[Quantity], at: Solutions | None) -> Iterator[list[Cell]]:
    yield ["Branch", *(plain_heading(quantity.heading(result.length_unit)) for quantity in quantities)]
    if not at:
        for branch in result.branches:
            for numbers in np.transpose([quantity.shown(quantity.read(branch)) for quantity in quantities]):
                yield [branch.index + 1, *_known(numbers.tolist())]
    special = result.special_points if isinstance(result, CurveResult) else ()
    for point in at.points if at else [each.point for each in special if each.kind == "isolated"]:
        values = [np.nan if each.name == "arc" else float(each.shown(each.read(point))) for each in quantities]
        yield ["", *_known(values)]


def plain_heading(words: str) -> str:
    """Write the unit in a column's heading without signs that a spreadsheet might garble."""
    return words.replace(f"({DEGREES})", "(deg)").replace("²)", "^2)")


def _known(values: Iterable[Cell]) -> list[Cell]:
    return [value if value == value else "" for value in values]


def delimited(rows: Iterable[Sequence[Cell]], delimiter: str) -> str:
    """Write rows as text for a spreadsheet. Text that it would take for a formula is marked as text."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    for row in rows:
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.lstrip()[:1] in {*"=+-@"} else cell for cell in row
        )
    return text.getvalue()


def csv_file(rows: Iterable[Sequence[Cell]]) -> bytes:
    """Return the CSV file of a header and some rows."""
    return b"".join(_encoded([delimited(rows, ",")], ".csv"))


def cell_text(cell: Cell) -> str:
    """Write a cell for a table on the screen."""
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell + 0.0:.7g}" if 0.1 <= abs(cell) < 1e7 else f"{cell + 0.0:.4g}"  # both fit one column


TEXT_FORMATS: dict[str, Callable[[Result, Solutions | None], Iterable[str]]] = {
    ".csv": _csv_pieces,
    ".json": json_pieces,
}


def _encoded(pieces: Iterable[str], extension: str) -> Iterator[bytes]:
    """Encode pieces as UTF-8. A CSV whose first piece, with the header, is not ASCII gets a byte order mark."""
    for index, text in enumerate(pieces):
        # Without the mark, Excel reads a unit such as µm in the machine's own code page.
        yield text.encode("utf-8-sig" if not index and extension == ".csv" and not text.isascii() else "utf-8")


def text_pieces(result: Result, extension: str, at: Solutions | None = None) -> Iterator[bytes]:
    """Return the pieces of a file in one of `TEXT_FORMATS`. Nothing is worked out until a piece is asked for."""
    return _encoded(TEXT_FORMATS[extension](result, at), extension)


def result_pieces(result: Result, extension: str, at: Solutions | None = None) -> Iterator[bytes]:
    """Like `text_pieces`, or for ".xlsx" a workbook with a sheet for each table and one for the points."""
    if extension != EXTENSION:
        yield from text_pieces(result, extension, at)
        return
    with blaming(result.problem):
        sheets: list[tuple[str, Iterable[Sequence[Cell]]]] = [
            (table.title, [table.columns, *(row.cells for row in table.rows)]) for table in all_tables(result)
        ]
        yield workbook([*sheets, ("Points", _each_row(result, all_quantities(result), at))])


def own_export(result: Result, exporter: Exporter, point: Point | None) -> Job[Iterator[bytes]]:
    """Return the job that begins one of a problem type's own exports, and gives the file's pieces.

    The job makes the first piece, so an export that cannot be made fails before any file is touched. The job and the
    later pieces may raise `StudyError` or `PluginError`.
    """

    def blamed(pieces: Iterator[bytes]) -> Iterator[bytes]:
        with blaming(result.problem):
            yield from pieces

    def work(control: Control) -> Generator[Any, None, Iterator[bytes]]:
        with blaming(result.problem):
            if exporter.parts:
                parts = exporter.parts(result, point)
            else:
                made: Any = yield from steps_of(exporter.write(result, point), control)
                if not isinstance(made, Table):
                    return iter([bytes(made)])
                parts = [made]
        pieces = blamed(_encoded(_table_pieces(parts), ".csv"))
        return itertools.chain([next(pieces, b"")], pieces)

    return Job(work, f"Exporting {exporter.title}")


def own_file(result: Result, exporter: Exporter, point: Point | None) -> bytes:
    """Return the whole file of a problem type's own export. Raises `StudyError` or `PluginError`."""
    return b"".join(own_export(result, exporter, point).run())


def _table_pieces(parts: Iterable[Table]) -> Iterator[str]:
    for index, part in enumerate(parts):
        header = [] if index else [[*map(plain_heading, part.columns)]]
        yield delimited(itertools.chain(header, (_known(row.cells) for row in part.rows)), ",")
