"""Tables as an Excel workbook."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence

from locuslab.errors import StudyError

EXTENSION = ".xlsx"

Cell = str | float | int

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TITLE = 1_048_576, 16_384, 31  # Excel's own limits
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]\d+)?")


def workbook(sheets: Iterable[tuple[str, Iterable[Sequence[Cell]]]]) -> bytes:
    """Return the file of some sheets, each a title and rows of which the first is a header. Raises `StudyError`.

    Text stays text, whatever it begins with.
    """
    import xlsxwriter

    file, titles = io.BytesIO(), set[str]()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for title, rows in sheets:
            title = re.sub(r"[][:*?/\\'\x00-\x1f]", " ", title).strip()[:_LONGEST_TITLE] or "Table"
            title = f"{title[:26]} {len(titles) + 1}" if title.lower() in (*titles, "history") else title
            titles.add(title.lower())
            sheet = book.add_worksheet(title)
            sheet.freeze_panes(1, 0)
            for number, row in enumerate(rows):
                if number == _MOST_ROWS or len(row) > _MOST_COLUMNS:
                    raise StudyError(
                        f"a sheet holds {_MOST_ROWS:,} rows of {_MOST_COLUMNS:,} cells; export this as CSV"
                    )
                for column, cell in enumerate(row):
                    if not number:
                        sheet.set_column(column, column, min(max(len(str(cell)) + 2, 13), 40))
                    if not isinstance(cell, str) and math.isfinite(cell):
                        sheet.write_number(number, column, cell)
                    elif cell == cell and cell != "":
                        sheet.write_string(number, column, str(cell), None if number else bold)
    return file.getvalue()


def from_csv(title: str, pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the workbook of a CSV export, whose pieces each end with a row. Nothing is done until it is asked for."""
    rows = (row for piece in pieces for row in csv.reader(io.StringIO(piece.decode("utf-8-sig"))))
    yield workbook([(title, ([*map(_cell, row)] for row in rows))])


def _cell(text: str) -> Cell:
    if _NUMBER.fullmatch(text):
        return float(text)
    return text[1:] if text[:1] == "'" and text[1:].lstrip()[:1] in {*"=+-@"} else text
