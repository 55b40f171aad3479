"""A closed chain in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from locuslab.gui.form.grid import GridDialog
from support.pointer import click, drag, handle_pixel, notices, settle, type_into


def grid_of(window, path):
    click(window.form.field(path).button)
    grid = window.findChild(GridDialog, path)
    QTest.qWaitForWindowActive(grid)
    return grid


def type_in_cell(window, grid, row, column, text):
    click(grid.table.viewport(), grid.table.visualItemRect(grid.table.item(row, column)).center().toTuple())
    QTest.keyClick(grid.table, Qt.Key.Key_F2)
    editor = grid.focusWidget()
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    QApplication.processEvents()
    settle(window)


def efforts(window):
    return window.session.shown.result.arrays().efforts


def test_the_tables_edit_bodies_and_loads_and_a_bad_cell_changes_nothing(open_window):
    window = open_window("boom")
    before, bodies = efforts(window), grid_of(window, "bodies")
    type_in_cell(window, bodies, 0, 1, "2 * 180")
    assert window.session.study.settings.bodies[0].mass == 360
    assert (efforts(window)[:, 0] > before[:, 0]).all()
    type_in_cell(window, bodies, 0, 2, "1, 2")
    assert "must be a list of 3" in bodies.error.text()
    assert window.session.study.settings.bodies[0].com[0] == 1.15
    window.commands.undo.trigger()
    settle(window)
    assert bodies.table.item(0, 1).text() == "180"
    assert np.array_equal(efforts(window), before)
    loads = grid_of(window, "loads")
    click(loads.add)
    settle(window)
    assert "there is no body" in notices(window)
    for column, text in enumerate(["bucket", "3, 0, 1", "0, 0, -1000"]):
        type_in_cell(window, loads, 0, column, text)
    assert (efforts(window)[:, 0] > before[:, 0] + 1000).all()
    click(loads.remove)
    settle(window)
    assert np.array_equal(efforts(window), before)


def test_a_joint_is_dragged_and_a_drive_has_a_slider(open_window):
    window = open_window("rssr")
    start, before = np.array(handle_pixel(window, "joint C")), efforts(window)
    drag(window, window.viewport, start, start + np.array([12, -9]))
    settle(window)
    assert np.array(handle_pixel(window, "joint C")) == pytest.approx(start + np.array([12, -9]), abs=3)
    assert not np.allclose(efforts(window), before)
    type_into(window, window.form.field("offsets.A").line, "1")
    assert window.session.shown.result.to_dict()["samples"][0]["joints"]["A"]["q"] == [pytest.approx(1)]
