import csv
import math

import ezdxf
import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt

import locuslab
from locuslab.plugin import Arrow, Link, Marker
from support.pointer import (
    choose,
    click,
    complaint,
    drag,
    handle_pixel,
    key,
    move,
    notices,
    pixel_of,
    press,
    release,
    run,
    settle,
    until,
)
from support.samples import linkage_of


def drawn(window, kind):
    return [item for item in window.viewport.picture.frame.items if isinstance(item, kind)]


def click_row(window, title, row):
    table = window.tables.views[title]
    table.scrollTo(table.rows.index(row, 0))
    click(table.viewport(), (30, table.rowViewportPosition(row) + 8))


def test_a_click_on_a_circuit_assembles_it_and_an_edit_keeps_it(open_window):
    window = open_window("stephenson-3")
    click_row(window, "Circuits", 2)
    lever = window.session.cursor["lever"]
    assert window.session.cursor.branch == 2
    assert {trace.branch for trace in window.docks.plots[0].chart.traces} == {2}
    assert window.session.cursor["crank"] == pytest.approx(window.session.shown.seed["crank"])
    window.session.edit({"lengths.C-D": 66})
    settle(window)
    assert window.session.cursor["lever"] == pytest.approx(lever, abs=0.1)
    assert window.session.cursor.branch == 0


def test_each_stretch_between_dead_points_has_a_row(open_window):
    window = open_window("chebyshev")
    assert [row.cells[0] for row in window.tables.views["Circuits"].rows.table.rows] == ["1a", "1b", "2a", "2b"]
    for row in (0, 1):
        click_row(window, "Circuits", row)
        assert window.tables.views["Circuits"].rows.lit == {row}


@pytest.mark.parametrize("which", range(3))
def test_the_other_assemblies_are_ghosts_that_a_click_assembles(open_window, which):
    window = open_window("stephenson-3")
    click(window.form.field("assemblies").box, (8, 8))
    settle(window)
    window.fit()
    rings = [marker for marker in drawn(window, Marker) if marker.legend == "Other assembly"]
    assert len(rings) == 3
    assert sum(link.ghost for link in drawn(window, Link)) == 15
    click(window.viewport, pixel_of(window, rings[which].position))
    assert window.session.cursor.values == pytest.approx(rings[which].point.values)


@pytest.fixture
def parallelogram(open_window):
    return open_window(linkage_of({"O": 0, "Q": 40, "A": 15j, "B": 40 + 15j}, crank="OA", coupler="AB", rocker="QB"))


def test_a_parallelogram_driven_through_180_degrees_stays_one(parallelogram):
    press(parallelogram.viewport, handle_pixel(parallelogram, "input"))
    for angle in np.radians([120, 170, 180, 190, 270, 350, 370]):
        move(parallelogram.viewport, pixel := pixel_of(parallelogram, (8 * math.cos(angle), 8 * math.sin(angle))))
        assert math.remainder(parallelogram.session.cursor["crank"] - angle, math.tau) == pytest.approx(0, abs=0.03)
        assert parallelogram.session.cursor["coupler"] == pytest.approx(0, abs=1e-7)
    release(parallelogram.viewport, pixel)
    settle(parallelogram)
    assert np.abs(parallelogram.session.shown.result.branches[0]["coupler"]).max() < 1e-7


def test_the_other_branch_is_offered_at_a_change_point(parallelogram):
    rows = parallelogram.tables.views["Special points"].rows.table.rows
    assert [row.cells[:2] for row in rows[:2]] == [(1, "Change point, way 1"), (2, "Change point, way 2")]
    click_row(parallelogram, "Special points", 0)
    ring, _ = (marker for marker in drawn(parallelogram, Marker) if marker.legend == "Other way on")
    click(parallelogram.viewport, pixel_of(parallelogram, ring.position))
    assert parallelogram.session.cursor.branch == 1
    assert abs(parallelogram.session.cursor["coupler"]) > 0.05


def test_arrows_are_drawn_at_the_moving_joints(open_window):
    window = open_window("slider-crank")
    choose(window, window.form.field("arrows").choices, "Both")
    velocity, acceleration = (
        np.array(arrow.vector) for arrow in drawn(window, Arrow) if arrow.position == pytest.approx((15, 20))
    )
    assert velocity / np.hypot(*velocity) == pytest.approx((-0.8, 0.6))
    assert acceleration / np.hypot(*acceleration) == pytest.approx((-0.6, -0.8))


def test_a_pinned_ghost_outlasts_edits_in_the_viewport_and_the_plots(linkage):
    key(linkage, Qt.Key.Key_H)
    chart = linkage.docks.plots[0].chart
    before = chart.traces[-1].line.y
    linkage.session.edit({"input": 15})
    settle(linkage)
    assert any(np.array_equal(ghost.line.y, before, equal_nan=True) for ghost in chart.ghosts)
    with_ghost = linkage.viewport.grab().toImage()
    linkage.commands.unpin.trigger()
    assert linkage.viewport.grab().toImage() != with_ghost
    assert not chart.ghosts


def test_sliders_are_marked_and_never_for_another_study(linkage):
    until(lambda: not linkage.slider_marks.busy)
    crank, ground = linkage.form.field("input").slider, linkage.form.field("ground").slider
    assert [mark.value for mark in crank.marks if mark.side] == pytest.approx([25])
    assert "At 25 mm" in crank.toolTip()
    drag(linkage, crank, (crank.knob_x, 9), (crank.knob_x + 12, 9), let_go=False)
    assert crank.marks
    assert not ground.marks
    release(crank, (crank.knob_x, 9))
    until(lambda: ground.marks)
    assert max(mark.value for mark in ground.marks) == pytest.approx(65 - linkage.session.study.settings.input)


def test_a_circuit_that_an_edit_destroys_is_not_swapped_for_another(open_window):
    window = open_window("watt-2")
    window.session.edit({"lengths.C-D": 125})
    settle(window)
    assert window.session.cursor is None
    assert window.viewport.picture.frame.greyed
    assert "Choose a circuit" in notices(window)
    click_row(window, "Circuits", 0)
    until(lambda: window.session.shown.seed and not window.session.busy)
    assert not notices(window)
    assert not window.viewport.picture.frame.greyed


def test_exports(open_window, reply, tmp_path):
    window = open_window("quick-return")
    for action, name in (
        (window.commands.own_exports["steps"], "a.csv"),
        (window.commands.own_exports["dxf"], "a.dxf"),
    ):
        reply(tmp_path / name)
        run(window, action)
    reply(tmp_path / "a.gif")
    run(window, window.commands.exports[".gif"])
    assert len(list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))) == 361
    assert ezdxf.readfile(tmp_path / "a.dxf").units == ezdxf.units.MM
    with Image.open(tmp_path / "a.gif") as animation:
        assert animation.n_frames == 90
        assert animation.size == (window.viewport.width(), window.viewport.height())


def test_a_dxf_without_a_unit_asks_for_one_and_goes_on(open_window, reply, tmp_path):
    window = open_window(locuslab.load("hoecken").replace({"length_unit": None}))
    reply("in", tmp_path / "a.dxf")
    window.commands.own_exports["dxf"].trigger()
    until((tmp_path / "a.dxf").exists)
    assert window.session.study.length_unit == "in"
    assert ezdxf.readfile(tmp_path / "a.dxf").units == ezdxf.units.IN


def test_a_refused_export_names_the_setting_that_is_at_fault(open_window):
    window = open_window(locuslab.load("hoecken").replace({"length_unit": "mm", "hole": 3, "kerf": 4}))
    window.commands.own_exports["dxf"].trigger()
    until(lambda: not window.session.jobs.tasks)
    assert "Kerf: must be less than the holes' diameter" in complaint(window)
