"""Find the layout of an XLSX workbook's sheets, and close up their empty rows and columns.

calamine holds a sheet as a full rectangle, so one stray cell in the last row and column would cost it 17 billion
cells. Closed up, that sheet has one more row and one more column than its table.
"""

import io
import posixpath
import re
import zipfile
from bisect import bisect_left
from functools import lru_cache
from xml.etree import ElementTree

from .grids import column_letters
from .layout import Layout

_BOOK, _RELATIONS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_REFERENCE = re.compile(rb"""(<(?:\w+:)?(?:c|row)\s(?:[^>]*?\s)??r\s*=\s*["'])([A-Za-z]*)(\d+)""")


def packed(archive: zipfile.ZipFile) -> tuple[bytes, dict[str, Layout]]:
    """A copy of the workbook with each sheet closed up, and the sheets' layouts by name."""
    sheets, layouts, copy = _sheet_names(archive), {}, io.BytesIO()
    with zipfile.ZipFile(copy, "w") as target:
        for part in dict.fromkeys(archive.namelist()):
            content = archive.read(part)
            if name := sheets.get(part.lower()):
                layouts[name] = _layout(content)
                content = _closed_up(content, layouts[name])
            target.writestr(part, content)
    return copy.getvalue(), layouts


def _sheet_names(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each sheet's name, by the path of its part in lower case."""
    parts = {part.lower(): part for part in archive.namelist()}
    if _BOOK not in parts:
        return {}
    relations, book = (ElementTree.fromstring(archive.read(parts[each])) for each in (_RELATIONS, _BOOK))
    paths = {each.get("Id"): posixpath.join("/xl", each.get("Target", "")) for each in relations}
    return {
        posixpath.normpath(paths[value]).lstrip("/").lower(): sheet.get("name", "")
        for sheet in book.iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }


@lru_cache(maxsize=1024)
def _position(letters: str) -> int:
    """Return the index from 0 of the column that a spreadsheet names with these letters."""
    return sum(26**power * (ord(letter) - ord("A") + 1) for power, letter in enumerate(reversed(letters.upper()))) - 1


def _layout(content: bytes) -> Layout:
    """Find a sheet's layout.

    A row or a cell with no reference follows the one before it, and so holds its place if empty.
    """
    layout, rows, columns, number = Layout(), set(), set(), 0
    for _, row in ElementTree.iterparse(io.BytesIO(content)):
        if not row.tag.endswith("}row") or (row.text or "").strip():  # a drawing's anchor has a row too
            continue
        namespace, position = row.tag.removesuffix("row"), -1
        if "r" not in row.attrib:
            rows.update({number, number + 1} - {0})
        number = int(row.get("r", number + 1))
        if row.get("hidden") in ("1", "true"):
            layout.hidden_rows.add(number)
        for cell in row.iterfind(namespace + "c"):
            if reference := cell.get("r"):
                letters = reference.rstrip("0123456789")
                position, number = _position(letters), int(reference[len(letters) :])
            else:
                columns.update({position, position + 1} - {-1})
                position += 1
            if len(cell):
                rows.add(number)
                columns.add(position)
                if fault := _fault(cell, namespace):
                    layout.faults.setdefault(number, {})[position] = fault
        row.clear()
    layout.rows, layout.columns = sorted(rows), sorted(columns)
    return layout


def _fault(cell: ElementTree.Element, namespace: str) -> str:
    """The text of an error, or of a formula that was never worked out. Empty for any other cell."""
    value, formula = cell.findtext(namespace + "v"), cell.findtext(namespace + "f")
    if cell.get("t") == "e":
        return value or "#ERROR"
    gave_empty_text = value is not None and cell.get("t") == "str"
    return "" if formula is None or value or gave_empty_text or cell.get("t") == "inlineStr" else f"={formula}"


def _closed_up(content: bytes, layout: Layout) -> bytes:
    """The sheet with every reference of a row or a cell counted among the rows and columns that are in use."""
    if not layout.rows or (layout.rows[-1], layout.columns[-1:]) == (len(layout.rows), [len(layout.columns) - 1]):
        return content

    @lru_cache(maxsize=1024)
    def column(letters: bytes) -> bytes:
        return column_letters(bisect_left(layout.columns, _position(letters.decode()))).encode() if letters else b""

    return _REFERENCE.sub(
        lambda found: b"%s%s%d" % (found[1], column(found[2]), bisect_left(layout.rows, int(found[3])) + 1), content
    )
