"""Read rows that were copied from a spreadsheet into a list of tables. It needs no Qt."""

import csv
from collections.abc import Sequence
from typing import Any

from locuslab.errors import StudyError
from locuslab.plugin import Setting, Vector

from ..state.form_entries import label_of

Columns = Sequence[tuple[str, Setting]]


def pasted_rows(text: str, columns: Columns) -> list[dict[str, Any]]:
    """Return a stored table for each line of tab-separated text, whose cells go into the `columns` in order.

    A vector may be in one cell or in one for each part. A line of headings is left out, and an empty cell is None.
    """
    lines = [[cell.strip() for cell in cells] for cells in csv.reader(text.splitlines(), "excel-tab") if any(cells)]
    if not lines:
        raise StudyError("the clipboard has no rows")
    key, setting = columns[0]
    if len(lines) > 1 and lines[0][0].casefold() in (key, label_of(key, setting).casefold()):
        del lines[0]
    return [_row(cells, columns, number) for number, cells in enumerate(lines, 1)]


def _row(cells: list[str], columns: Columns, number: int) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for key, setting in columns:
        if not cells:
            break
        count = len(setting.names) if isinstance(setting, Vector) else 1
        spread = (
            isinstance(setting, Vector)
            and len(cells) >= count
            and len(setting.from_text(cells[0])) < count
            and all(cells[:count])
        )
        own, cells = cells[: count if spread else 1], cells[count if spread else 1 :]
        row[key] = setting.from_text(";".join(own)) if own[0] else None
    if any(cells):
        raise StudyError(f"it has {len(cells)} more cells than there are columns", f"pasted row {number}")
    return row
