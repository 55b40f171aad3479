"""Recognise a file that holds measurements, so that no export replaces it.

It goes by the cells as they are written, because a sheet with a slip in it is refused as readings and must be kept.
"""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

from locuslab.plugin import Sheet

from ..model.stations import POSE

_LATEST_HEADER, _FEW = 200, 20  # rows
_NUMBER = re.compile(r"\s*[-+−]?[.,]?\d")
_EXPECTED = "expected "
_CURVE_EXPORTS = "branch", "stretch"  # their first headings; they have an input and an output too, but worked out
_AROUND_A_NAME = re.compile(r"[(\[{].*|\b(?:angle|position|travel|reading|measured|value|encoder|in|deg|rad|mm)\b")

Cells = Mapping[int, Any]


def holds_measurements(sheet: Sheet, export_name: str) -> bool:
    """Is it a measurement sheet with anything filled in, or any other table of readings?

    The export of readings with their residuals may be replaced only by the same export.
    """
    for grid in sheet.grids():
        rows = (line.cells for line in grid.lines)
        for header in itertools.islice(rows, _LATEST_HEADER):
            names = {position: _name(cell) for position, cell in header.items()}
            if names.get(0) in _CURVE_EXPORTS and len(names) > 1:
                return False
            if (names.get(0), names.get(1)) == ("row", "kind") and "note" in names.values():
                return export_name != "readings"
            if any(name.startswith(_EXPECTED) and name[len(_EXPECTED) :] in names.values() for name in names.values()):
                return not _is_blank_sheet(rows, names)
            if {"input", "output"} <= {*names.values()}:
                read = [position for position, name in names.items() if name in ("input", "output")]
                if any(_NUMBER.match(str(cells.get(each))) for cells in itertools.islice(rows, _FEW) for each in read):
                    return True
    return False


def _name(heading: Any) -> str:
    """A heading without its unit, in lower case."""
    words = re.sub("[_/°]", " ", str(heading)[:200].casefold())
    return " ".join(_AROUND_A_NAME.sub(" ", words).split())


def _is_blank_sheet(rows: Iterator[Cells], names: Mapping[int, str]) -> bool:
    """Return whether a measurement sheet is still as it was exported, with only its poses' expected inputs."""
    expected = [position for position, name in names.items() if name.startswith(_EXPECTED)]
    first, count = expected[0] - len(expected), len(expected)
    before = [name for position in range(first) if not (name := names.get(position, "")).endswith("direction")]
    if before not in (["no.", "kind"], ["no.", "kind", "side"]) or len(names) != expected[-1] + 2:
        return False
    for cells in rows:
        entered = [position for position in range(first, first + count) if position in cells]
        if max(cells) > max(names) or (entered and cells.get(1) != POSE) or len(entered) == count:
            return False
        if any(cells[position] != cells.get(position + count) for position in entered):
            return False
    return True
