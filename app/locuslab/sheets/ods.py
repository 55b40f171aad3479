"""Find the layout of an OpenDocument spreadsheet's sheets."""

import zipfile
from xml.etree import ElementTree

from .layout import Layout

CONTENT = "content.xml"

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_CALC_VALUE_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_MOST_REPEATS = 1 << 20  # the rows of a sheet


def layouts(archive: zipfile.ZipFile) -> dict[str, Layout]:
    """Return the layout of each sheet of an OpenDocument spreadsheet, by the sheet's name."""
    found, layout, rows_above = {}, Layout(), 0
    with archive.open(CONTENT) as content:
        for _, element in ElementTree.iterparse(content):
            if element.tag == _TABLE + "table-row":
                count = min(int(element.get(_TABLE + "number-rows-repeated", 1)), _MOST_REPEATS)
                _add_rows(layout, element, range(rows_above + 1, rows_above + count + 1))
                rows_above += count
                element.clear()
            elif element.tag == _TABLE + "table":
                found[element.get(_TABLE + "name", "")] = layout
                layout, rows_above = Layout(), 0
    return found


def _add_rows(layout: Layout, row: ElementTree.Element, numbers: range) -> None:
    """Add one row element to a layout.

    It may stand for a run of equal rows, and a cell element for a run of equal cells.
    """
    position, width, faults = 0, 0, dict[int, str]()
    for cell in row:
        first, fault = position, _fault(cell)
        position += min(int(cell.get(_TABLE + "number-columns-repeated", 1)), _MOST_REPEATS)
        if fault or _VALUE_TYPE in cell.attrib:
            width = position
        if fault:
            faults |= dict.fromkeys(range(first, position), fault)
    if not width:
        return
    layout.rows, layout.columns = range(1, numbers.stop), range(max(width, len(layout.columns)))
    if row.get(_TABLE + "visibility") in ("collapse", "filter"):
        layout.hidden_rows.update(numbers)
    if faults:
        layout.faults |= dict.fromkeys(numbers, faults)


def _fault(cell: ElementTree.Element) -> str:
    """The text of an error, or of a formula that was never worked out. Empty for any other cell."""
    if cell.get(_CALC_VALUE_TYPE) == "error":
        return "".join(cell.itertext()) or "#ERROR"
    if _VALUE_TYPE in cell.attrib or len(cell):
        return ""
    return cell.get(_TABLE + "formula", "").removeprefix("of:")
