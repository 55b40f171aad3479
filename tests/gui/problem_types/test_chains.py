"""A closed chain in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from locuslab import Study
from locuslab.gui.form.grid import GridDialog
from locuslab.plugin import Surface, Tone
from support.pointer import choose, click, drag, handle_pixel, notices, settle, type_into, use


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


def test_a_scissor_lift_is_built_in_millimetres_by_pointing_and_its_cylinders_force_is_read(open_window):
    window = open_window(Study.from_dict({"type": "multibody", "length_unit": "mm", "bodies": [], "joints": []}))
    window.viewport.look_from((0, -1, 0))
    for tool, start, end in (
        ("Body", (-400, 100), (300, 400)),
        ("Body", (-50, 250), (-400, 400)),
        ("Point", (-50, 250), (300, 100)),
        ("Slide", (300, 100), (420, 100)),
        ("Body", (-400, 400), (450, 400)),
        ("Slide", (300, 400), (380, 400)),
        ("Cylinder", (0, 20), (125, 325)),
    ):
        use(window, tool, (start[0], 0, start[1]), (end[0], 0, end[1]))
        settle(window)
    drives = window.form.field("drives").choices
    window.form.ensureWidgetVisible(drives)
    choose(window, drives, "cylinder1")
    type_into(window, window.form.field("drives.cylinder1").line, "to 60 until 2")
    bodies = grid_of(window, "bodies")
    type_in_cell(window, bodies, [each.name for each in window.session.study.settings.bodies].index("body3"), 1, "500")
    lifted, pushed = 700, np.dot((-225, 525), (125, 305)) / np.hypot(125, 305)  # for a radian of the first arm
    assert efforts(window)[0] == pytest.approx([500 * 9.81 * lifted / pushed], rel=0.04)
    assert (
        next(table for table in window.session.shown.tables if table.title == "Peaks").rows[0].cells[0]
        == "cylinder1 effort"
    )


def test_a_click_in_the_graph_shows_a_loop_in_the_view(open_window):
    window = open_window("rssr")
    window.form.ensureWidgetVisible(box := window.form.field("graph").box)
    click(box, (8, box.height() / 2))
    settle(window)
    graph = window.viewport_panel.canvases[0]
    graph.repaint()
    edge = next(item for item in window.session.shown.canvases[0].scene.items if getattr(item, "dashed", False))
    click(graph, graph.camera.project(edge.points[1])[0, :2])
    settle(window)
    lit = {
        item.name
        for item in window.viewport.picture.frame.items
        if isinstance(item, Surface) and item.colour == Tone.DRIVEN
    }
    assert lit == {"ground", *(body.name for body in window.session.study.settings.bodies)}


def test_a_pin_closes_a_loop_and_a_ball_takes_a_pins_place(open_window):
    window = open_window(Study.from_dict({"type": "multibody", "length_unit": "mm", "bodies": [], "joints": []}))
    window.viewport.look_from((0, -1, 0))
    a, b, c, d = (-300, 0, 100), (-250, 0, 250), (200, 0, 450), (300, 0, 100)
    for tool, start, end in (("Body", a, b), ("Body", b, c), ("Body", c, d), ("Pin", d, d), ("Ball", c, c)):
        use(window, tool, start, end)
        settle(window)
    result = window.session.shown.result
    assert [joint.type for joint in result.settings.joints] == ["revolute", "revolute", "spherical", "revolute"]
    assert (result.mobility, result.redundant_constraints, result.branches[0].closed) == (1, 1, True)


@pytest.mark.parametrize("joint", ["lift_base", "lift_end", "tilt_base", "tilt_end"])
def test_the_eye_of_a_cylinder_is_dragged(open_window, joint):
    window = open_window("boom")
    before, start = window.session.study, handle_pixel(window, f"joint {joint}")
    drag(window, window.viewport, start, np.add(start, (0, 8)))
    assert not window.session.trouble
    assert window.session.study != before


def test_a_grids_columns_state_their_units_and_a_plots_tab_says_what_it_shows(open_window):
    window = open_window("double-wishbone")
    assert [dock.windowTitle() for dock in window.docks.plots[:2]] == ["camber", "toe"]
    table = grid_of(window, "springs").table
    headings = [table.horizontalHeaderItem(column).text() for column in range(2, table.columnCount())]
    assert headings == ["Stiffness (N/mm)", "Free length (mm)", "Damping (N s/mm)"]
