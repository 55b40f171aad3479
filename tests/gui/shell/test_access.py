"""Every screen of every problem type: names, tooltips, menus, keys, and room at 1280×720."""

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QScrollBar,
    QTabBar,
    QTextBrowser,
    QToolBar,
    QToolButton,
    QWidget,
)

import locuslab
from locuslab.gui.form.grid import GridField
from locuslab.host import registry
from locuslab.study import examples
from support.pointer import key, settle

SCREEN = QSize(1280, 720)
FIRST = {locuslab.load(name).type: name for name in reversed(examples())}


def controls(holder):
    kinds = QAbstractButton | QAbstractSlider | QComboBox | QLineEdit | QPlainTextEdit | QAbstractItemView
    found = (each for each in holder.findChildren(QWidget) if isinstance(each, kinds) and each.isVisible())
    inner = (each for each in found if not isinstance(each, QScrollBar | QHeaderView))
    return [
        each for each in inner if each.window() is holder and not isinstance(each.parent(), QTabBar | QAbstractItemView)
    ]


def faults(holder):
    for control in controls(holder):
        name = control.accessibleName() or (control.text() if isinstance(control, QAbstractButton) else "")
        if not name:
            yield f"a {type(control).__name__} has no name"
        speaks_for_itself = isinstance(control, QAbstractItemView) or name.replace("&", "") in ("Close", "OK")
        if not (control.toolTip() or speaks_for_itself):
            yield f"{name} has no tooltip"
        in_a_menu = isinstance(control.parent(), QToolBar)
        if not (in_a_menu or control.focusPolicy().value & Qt.FocusPolicy.TabFocus.value):
            yield f"Tab does not reach {name}"
    if holder.minimumSizeHint().boundedTo(SCREEN) != holder.minimumSizeHint():
        yield f"{holder.windowTitle()} needs {holder.minimumSizeHint()}"


def in_menus(menu):
    if isinstance(menu, QMenu):
        menu.aboutToShow.emit()
    for action in menu.actions():
        yield from in_menus(action.menu()) if action.menu() else [action]


@pytest.mark.parametrize("kind", registry().problems)
def test_a_problem_types_window(open_window, kind):
    window = open_window(FIRST[kind])
    window.resize(SCREEN)
    settle(window)
    assert window.size() == SCREEN
    assert not list(faults(window))
    assert not window.form.horizontalScrollBar().maximum()
    assert window.menus.tool_bar.sizeHint().width() <= SCREEN.width()
    offered = set(in_menus(window.menuBar()))
    buttons = [each for each in controls(window) if isinstance(each, QToolButton) and not each.menu()]
    assert {button.defaultAction() for button in buttons} - {None} <= offered
    keys = [shortcut.toString() for action in offered for shortcut in action.shortcuts() if not shortcut.isEmpty()]
    assert len(keys) == len(set(keys))
    key(window, Qt.Key.Key_F1, Qt.KeyboardModifier.ShiftModifier)
    problem, page = window.session.study.problem, window.findChild(QTextBrowser).toPlainText()
    assert problem.title in page
    assert problem.__doc__.split("\n")[0] in page


def test_the_dialogs(open_window):
    window = open_window("boom")
    next(field for field in window.form.fields if isinstance(field, GridField)).button.click()
    window.show_plugins()
    assert not [fault for dialog in window.findChildren(QDialog) for fault in faults(dialog)]
    window = open_window("cassini")
    window.show_solve_at()
    assert not list(faults(window.solve_at))


def test_f6_goes_round_the_panels(pair):
    visited = []
    for _ in range(5):
        key(pair, Qt.Key.Key_F6)
        visited += [dock for dock in pair.docks.all if dock.isAncestorOf(QApplication.focusWidget())]
    assert visited == [dock for dock in pair.docks.all if dock.isVisible()]
    assert pair.viewport.hasFocus()
