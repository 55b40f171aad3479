"""Reading numbers from the tables and the messages."""

import math

import pytest
from PySide6.QtCore import QPoint, QRect, Qt

import locuslab
from support import pointer


def column(view, number):
    return [view.rows.index(row, number).data() for row in range(view.rows.rowCount())]


def test_numbers_are_right_aligned_to_one_precision_and_sort_both_ways_and_back(linkage):
    view = linkage.tables.views["Special points"]
    given, header = column(view, 2), view.horizontalHeader()
    assert view.rows.index(0, 2).data(Qt.ItemDataRole.TextAlignmentRole) & Qt.AlignmentFlag.AlignRight
    assert len({len(text.partition(".")[2]) for text in given}) == 1
    for expected in (sorted(given, key=float), sorted(given, key=float, reverse=True), given):
        pointer.click(header.viewport(), (header.sectionViewportPosition(2) + 20, 8))
        assert column(view, 2) == expected
        pointer.click(view.viewport(), view.visualRect(view.rows.index(0, 1)).center().toTuple())
        assert math.degrees(linkage.session.cursor["input"]) == pytest.approx(float(expected[0]), abs=1e-3)


def test_the_column_that_a_row_is_about_is_in_view(open_window):
    names = [f"u{k}" for k in range(12)]
    equations = [f"{name} = {k}*u0" for k, name in enumerate(names) if k] + ["load = u0^2"]
    variables = {name: [-20, 20] for name in [*names, "load"]}
    window = open_window(
        locuslab.Study.from_dict({"type": "equations", "equations": equations, "variables": variables})
    )
    view = window.tables.views["Special points"]
    row = next(row for row in view.rows.table.rows if row.cells[1] == "Fold in load")
    assert view.rows.table.columns[row.subject] == "load"
    assert view.viewport().rect().contains(view.visualRect(view.rows.index(0, row.subject)))


def test_the_table_at_the_cursor_has_every_quantity_follows_it_and_can_be_enlarged(linkage):
    pane = linkage.tables.panes[-1]
    pointer.click(pane.tabs, pane.tabs.tabRect(pane.tabs.count() - 1).center().toTuple())
    pointer.click(pane.enlarge)
    large = linkage.tables.enlarged["At the cursor"]
    assert large.view.height() > 2 * pane.view.height()
    linkage.session.go_to(linkage.session.shown.result.branches[0].at_value("input", 0)[0])
    for view in (pane.view, large.view):
        values = dict(zip(column(view, 0), column(view, 1)))
        assert len(values) == len(linkage.session.shown.quantities)
        assert (values["Input"], values["A x"], values["A y"]) == ("0", "12", "0")


def test_a_tables_note_has_a_button_that_shows_it(open_window):
    window = open_window("excavator")
    notes = {table.title: table.note for table in window.session.shown.tables}
    for pane, number in [(each, k) for each in window.tables.panes for k in range(each.tabs.count())]:
        pane.tabs.setCurrentIndex(number)
        assert pane.note.isVisible() == bool(notes.get(pane.title))
        if note := notes.get(pane.title):
            pointer.click(pane.note)
            assert window.tables.enlarged[pane.title].note.text() == note
    assert window.tables.enlarged


def test_warnings_are_short_lines_beside_the_tables_and_never_cover_or_move_the_picture(open_window):
    window = open_window("double-rocker")
    notices, size = window.viewport_panel.notices, window.viewport.size()
    pointer.type_into(window, window.form.field("start").line, "179")
    [row] = [row for row in notices.rows if row.isVisible()]
    assert len(row.words.text()) < len(row.notice.text)
    pointer.click(row)
    assert row.words.text() == row.notice.text
    assert window.viewport.size() == size
    for tables in (True, False):
        window.docks.tables.setVisible(tables)
        pointer.settle(window)
        boxes = [QRect(each.mapTo(window, QPoint()), each.size()) for each in (notices, window.viewport)]
        assert notices.isVisible()
        assert not boxes[0].intersects(boxes[1])
