"""Read a workbook's sheets. calamine reads the values of every format."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any

from locuslab.errors import StudyError, excerpt

from . import ods, xlsx
from .grids import MOST_BYTES, Grid, Line, column_letters, filled_cells
from .layout import Layout

MOST_CELLS = 10_000_000
"""In the rectangle that calamine makes of a sheet, whose blank cells take as much memory as the others."""

_MOST_UNPACKED = 10 * MOST_BYTES
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    """Return whether a file's first bytes are those of a workbook."""
    return data.startswith((_ZIP, _COMPOUND_FILE))


def workbook_grids(data: bytes) -> list[Grid]:
    """A grid for each sheet. Raises `StudyError`."""
    try:
        return _grids(data)
    except (StudyError, ImportError, KeyboardInterrupt):
        raise
    except BaseException as error:  # damage raises all kinds of exception, and a panic in Rust is not even one
        raise StudyError(f"the workbook cannot be read: {error}") from None


def _grids(data: bytes) -> list[Grid]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    data, layouts = _prepared(data)
    book, grids = CalamineWorkbook.from_filelike(io.BytesIO(data)), []
    for sheet in book.sheets_metadata:
        layout = layouts.get(sheet.name, Layout())
        if len(layout.rows) * len(layout.columns) > MOST_CELLS:
            corner = f"row {layout.rows[-1]:,} and column {column_letters(layout.columns[-1])}"
            cause = f"the sheet {excerpt(sheet.name)} reaches to {corner}, and the limit is {MOST_CELLS:,} cells"
            raise StudyError(f"{cause}; delete what lies outside the table")
        rows = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
        hidden = sheet.visible != SheetVisibleEnum.Visible
        grids.append(Grid(_lines(rows, layout), sheet.name, hidden_rows=layout.hidden_rows, hidden=hidden))
    return grids


def _prepared(data: bytes) -> tuple[bytes, dict[str, Layout]]:
    """The workbook to give calamine, and each sheet's layout by its name. A binary format has no markup to tell it."""
    if not data.startswith(_ZIP):
        return data, {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED:
            raise StudyError(f"the workbook unpacks to more than {_MOST_UNPACKED:,} bytes, which is the limit")
        if ods.CONTENT in archive.namelist():
            return data, ods.layouts(archive)
        return xlsx.packed(archive)


def _lines(rows: Sequence[Sequence[Any]], layout: Layout) -> Iterator[Line]:
    blank = [""] * len(rows[0]) if rows else []
    for index, number in enumerate(layout.rows or range(1, len(rows) + 1)):
        row = rows[index] if index < len(rows) else blank
        cells = {} if row == blank else filled_cells(zip(layout.columns or range(len(row)), row))
        if number in layout.faults:
            cells = dict(sorted((cells | layout.faults[number]).items()))
        if cells:
            yield Line(number, cells, max(cells) + 1)
