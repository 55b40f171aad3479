"""Typing formulas, measures and numbers with units, as a user does."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import locuslab
from locuslab.gui.form.editors import FormulaEditor
from locuslab.gui.form.grid import GridDialog
from support import pointer


def tops(window):
    return [field.widgets[-1].mapTo(window.form.widget(), QPoint()).y() for field in window.form.fields]


def test_an_error_is_marked_in_place_moves_nothing_and_its_names_are_created_at_once(open_window):
    window = open_window(locuslab.Study.new("equations"))
    field, before = window.form.field("equations.0"), tops(window)
    pointer.type_into(window, field.line, "y = 2x^2 + gain*x + lift")
    [mark] = field.line.extraSelections()
    assert mark.cursor.selectedText() == "gain"
    assert "Unknown name 'gain'" in window.form.note.words.text()
    assert tops(window) == before
    offers = [button.text() for button in window.form.note.buttons]
    assert offers == ["Create gain and lift as parameters", "Create gain and lift as variables"]
    pointer.click(window.form.note.buttons[0])
    pointer.settle(window)
    assert window.session.study.parameters == {"gain": 1, "lift": 1}
    assert window.session.shown.result.branches[0].folds("y")[0]["y"] == pytest.approx(0.875)
    assert window.form.field("equations.0").line.hasFocus()
    pointer.run(window, window.commands.undo)
    assert window.session.study == locuslab.Study.new("equations")


def test_names_complete_lines_break_and_enter_keeps_the_focus(open_window):
    window = open_window(locuslab.Study.new("equations").replace({"parameters": {"amplitude": 1.5}}))
    line = window.form.field("equations.0").line
    pointer.type_into(window, line, "y = am", enter=False)
    pointer.key(window, Qt.Key.Key_Tab)
    QTest.keyClicks(line, "*tan")
    QTest.keyClick(line, Qt.Key.Key_Down)
    QTest.keyClick(line, Qt.Key.Key_Down)
    pointer.key(window, Qt.Key.Key_Return)
    QTest.keyClicks(line, "x) # it saturates")
    pointer.key(window, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClicks(line, "- 1/4")
    pointer.key(window, Qt.Key.Key_Return)
    pointer.settle(window)
    assert window.session.study.to_dict()["equations"] == ["y = amplitude*tanh(x) # it saturates\n- 1/4"]
    assert line.hasFocus()


def test_a_measure_is_typed_plotted_and_tabled_and_a_click_goes_to_its_least(linkage):
    pointer.click(linkage.menus.tool_bar.widgetForAction(linkage.commands.measure))
    for text in ("rise = y(P) - drawn(y(P))", "gain = diff(output, input)"):
        QTest.keyClicks(linkage.focusWidget(), text)
        pointer.key(linkage, Qt.Key.Key_Return)
        pointer.settle(linkage)
    assert [dock.plotted.y for dock in linkage.docks.plots] == [("gain",), ("rise",), ("output",)]
    view, shown = linkage.tables.views["Measures"], linkage.session.shown
    assert view.rows.table.rows[0].cells[:3] == ("rise", "mm", shown.result.measures.rise.min)
    pointer.click(view.viewport(), view.visualRect(view.rows.index(0, 2)).center().toTuple())
    assert shown.result.measures_at(linkage.session.cursor)["rise"] == pytest.approx(shown.result.measures.rise.min)


def test_a_length_is_typed_with_a_unit_and_the_unit_comes_first(linkage):
    assert linkage.form.field("length_unit").line.mapTo(linkage.form, QPoint()).y() < 20
    pointer.type_into(linkage, linkage.form.field("input").line, "1/2 in")
    assert linkage.session.study.settings.input == pytest.approx(12.7)
    pointer.type_into(linkage, linkage.form.field("input").line, "3 kg")
    assert linkage.form.field("input").error == "'kg' cannot be converted to mm"


def test_rare_settings_are_folded_until_a_study_uses_them(open_window):
    usual = open_window("crank-rocker").form
    assert [usual.field(path).widgets[-1].isVisible() for path in ("input", "solver.method", "steps")] == [1, 0, 0]
    used = open_window(locuslab.load("crank-rocker").replace({"solver.method": "tangent"})).form
    assert used.field("solver.method").choices.isVisible()


def test_an_empty_chain_is_empty_and_takes_its_rows_from_a_spreadsheet(linkage):
    [menu] = [action.menu() for action in linkage.menus.new_menu.actions() if action.text() == "Spatial closed chain"]
    pointer.run(linkage, next(action for action in menu.actions() if action.text() == "Empty"))
    assert linkage.session.study.settings.bodies == ()
    assert "Add a body" in pointer.notices(linkage)
    for path, text in (
        ("bodies", "Name\tMass\tx\ty\tz\r\narm\t2,5\t0,25\t0\t0\r\nhand\t1\t0.6, 0, 0\r\n"),
        ("joints", "hip\trevolute\tground\tarm\t0\t0\t0\t0\t1\t0\nwrist\trevolute\tarm\thand\t0.5, 0, 0\t0, 1, 0"),
    ):
        pointer.click(linkage.form.field(path).button)
        dialog = linkage.findChild(GridDialog, path)
        QGuiApplication.clipboard().setText(text)
        pointer.click(dialog.paste)
        assert not dialog.error.isVisible()
        QGuiApplication.clipboard().setText("x\t1" + "\t0" * 20)
        pointer.click(dialog.paste)
        assert "pasted row 1" in dialog.error.text()
        dialog.close()
        linkage.activateWindow()
        pointer.settle(linkage)
    p = linkage.session.study.settings
    assert [(each.name, each.mass, each.com) for each in p.bodies] == [
        ("arm", 2.5, (0.25, 0, 0)),
        ("hand", 1, (0.6, 0, 0)),
    ]
    assert [each.axis for each in p.joints] == [(0, 1, 0)] * 2


def test_the_scroll_bars_come_to_rest_at_every_width(open_window):
    """A line that overran by a pixel made the two bars call for each other without end, and froze the window."""
    window = open_window("crank-rocker")
    editor = FormulaEditor()
    editor.setParent(window)
    editor.show()
    for text in ("-3.5*sign(diff(left_arm, t))", "-3.5*sign(diff(right_arm, t))"):
        editor.setText(text)
        for width in range(120, 260):
            editor.setFixedWidth(width)
            sizes = []
            for _ in range(12):
                QApplication.sendPostedEvents(editor)
                sizes.append(editor.viewport().size().toTuple())
            editor.setVisible(at_rest := len({*sizes[6:]}) == 1)  # or a failure would hang the tests
            assert at_rest, (text, width)
