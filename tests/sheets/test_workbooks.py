"""Workbooks whose markup says more, or less, than their values."""

import io
import math
import re
import zipfile

import openpyxl
import pytest

from locuslab import StudyError
from locuslab.plugin import Column, Sheet

COLUMNS = Column(("input",), angular=True), Column(("output",))
READINGS = [(15 * k, k + 0.5) for k in range(12)]


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "table").write_bytes(content)
        return Sheet(tmp_path / "table").records(COLUMNS)

    return read


def values(found):
    return [(round(math.degrees(row.cells["input"])), row.cells["output"]) for row in found.rows]


def xlsx(cells=(), hidden=(), rewrite=None, state="visible"):
    """The readings from A1, further cells by reference, and a pattern of the sheet's markup with its replacement."""
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Rig")
    sheet.sheet_state = state
    for row in [("input", "output", "note"), *READINGS]:
        sheet.append(row)
    for reference, value in dict(cells).items():
        sheet[reference] = value
    for number in hidden:
        sheet.row_dimensions[number].hidden = True
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(data := io.BytesIO(), "w") as target:
        for part in source.namelist():
            text = source.read(part).decode()
            if rewrite and part.endswith("sheet2.xml"):
                text, count = re.subn(*rewrite, text)
                assert count
            target.writestr(part, text)
    return data.getvalue()


def ods(*rows):
    spaces = {
        **{name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for name in ("office", "table", "text")},
        "calcext": "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0",
    }
    declared = " ".join(f'xmlns:{name}="{address}"' for name, address in spaces.items())
    table = f'<table:table table:name="Rig">{ods_row("input", "output")}{"".join(rows)}</table:table>'
    body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content {declared}>{body}</office:document-content>")
    return data.getvalue()


def ods_row(*cells, attributes=""):
    def markup(cell):
        if not isinstance(cell, str):
            return f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
        text = f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p></table:table-cell>'
        return cell if cell.startswith("<") else text

    return f"<table:table-row {attributes}>{''.join(map(markup, cells))}</table:table-row>"


ODS_GAP = ods_row("<table:table-cell/>", attributes='table:number-rows-repeated="1000000"')


@pytest.mark.parametrize("extent", ["A1", "A1:C5", "A1:XFD1048576"])
def test_the_dimension_tag_is_not_trusted(read, extent):
    found = read(xlsx({"C2": "#N/A"}, rewrite=('<dimension ref="[^"]*"', f'<dimension ref="{extent}"')))
    assert values(found) == READINGS


@pytest.mark.parametrize("reference", ["B1048576", "Z1048576", "XFD1048576"])
def test_a_stray_cell_is_named_by_its_own_row(read, reference):
    found = read(xlsx({reference: "x", "XFC3": 7}))
    assert values(found) == READINGS
    assert found.notes == ["Rows that hold no reading are left out: 1048576."]


def test_places_are_the_sheets_own_beyond_a_gap(read):
    with pytest.raises(StudyError, match=r"row 9001, column AZ \(output\).*#REF!"):
        read(xlsx({"K9000": "input", "AZ9000": "output", "K9001": 10, "AZ9001": "#REF!"}))


def test_cells_and_rows_need_no_references(read):
    assert values(read(xlsx(rewrite=(r' r="\w+"', "")))) == READINGS


def test_a_formula_that_gives_empty_text_is_a_blank(read):
    found = read(xlsx({"B2": '=""'}, rewrite=('<c r="B2">', '<c r="B2" t="str">')))
    assert values(found) == [(0, None), *READINGS[1:]]


def test_hidden_rows_are_read_and_named(read):
    found = read(xlsx(hidden=(4, 5, 40)))
    assert values(found) == READINGS
    assert found.notes == ["Hidden rows are read like the others: 4, 5. Delete them to leave them out."]


def test_a_hidden_sheet_is_named(read):
    assert read(xlsx(state="hidden")).notes == ["The table was read from the hidden sheet 'Rig'."]


def test_an_ods_names_its_hidden_rows_and_its_stray_cell(read):
    hidden = ods_row(20, 2.5, attributes='table:visibility="filter"')
    found = read(ods(ods_row(10, 1.5), hidden, ODS_GAP, ods_row("x")))
    assert values(found) == [(10, 1.5), (20, 2.5)]
    assert found.notes == [
        "Rows that hold no reading are left out: 1000004.",
        "Hidden rows are read like the others: 3. Delete them to leave them out.",
    ]


def test_an_error_in_an_ods_is_no_blank(read):
    attributes = 'office:value-type="string" office:string-value="" calcext:value-type="error"'
    error = f"<table:table-cell {attributes}><text:p>#DIV/0!</text:p></table:table-cell>"
    with pytest.raises(StudyError, match=r"row 2, column B \(output\).*#DIV/0!"):
        read(ods(ods_row(10, error)))


def test_an_ods_with_a_cell_in_a_far_corner_is_refused_with_its_place(read):
    far = ods_row('<table:table-cell table:number-columns-repeated="25"/>', "x")
    with pytest.raises(StudyError, match="reaches to row 1,000,003 and column Z"):
        read(ods(ods_row(10, 1.5), ODS_GAP, far))
