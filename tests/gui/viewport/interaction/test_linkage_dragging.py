import math

import numpy as np
import pytest
from PySide6.QtCore import Qt

import locuslab
from support.pointer import (
    click,
    drag,
    handle_pixel,
    key,
    move,
    notices,
    pixel_of,
    pixels_in,
    press,
    release,
    settle,
    until,
)


def joint(window, name):
    return window.session.cursor[f"joints.{name}"]


def side(window):
    return window.session.study.problem.pose(window.session.shown.result, window.session.cursor)["assembly"]


def turn_input(window, *degrees):
    radius = window.session.study.settings.input / 2
    press(window.viewport, handle_pixel(window, "input"))
    for angle in np.radians(degrees):
        pixel = pixel_of(window, (radius * math.cos(angle), radius * math.sin(angle)))
        move(window.viewport, pixel)
    release(window.viewport, pixel)
    settle(window)


@pytest.mark.parametrize(
    ("name", "target", "changed"),
    [
        ("B", (34, 33), {"coupler", "output"}),
        ("A", (2, 15), {"input", "coupler", "start"}),
        ("Q", (44, 0), {"ground", "output"}),
        ("P", (12, 36), {"coupler_point"}),
    ],
)
def test_a_dragged_joint_goes_to_the_pointer_and_the_others_stay(linkage, name, target, changed):
    before, others = (
        linkage.session.study.to_dict(),
        {other: joint(linkage, other) for other in "OQAB" if other != name},
    )
    drag(linkage, linkage.viewport, handle_pixel(linkage, name), pixel_of(linkage, target))
    assert joint(linkage, name) == pytest.approx(target, abs=0.3)
    for other, place in others.items():
        assert joint(linkage, other) == pytest.approx(place, abs=0.2)
    assert {key for key in before if linkage.session.study.to_dict()[key] != before[key]} == changed


def test_dragging_the_input_moves_the_mechanism_and_can_be_undone(linkage):
    turn_input(linkage, 100, 170, 250)
    assert math.degrees(linkage.session.cursor["input"]) == pytest.approx(-110, abs=2)
    assert linkage.session.study.settings.start == pytest.approx(-110, abs=2)
    assert linkage.session.study.settings.input == 12
    linkage.commands.undo.trigger()
    settle(linkage)
    assert math.degrees(linkage.session.cursor["input"]) == pytest.approx(60)


def test_a_driven_input_stops_at_a_dead_point_and_comes_back_the_same_way(open_window):
    window = open_window("double-rocker")
    turn_input(window, 70, 120)
    assert math.degrees(window.session.cursor["input"]) == pytest.approx(74.41, abs=0.01)
    turn_input(window, 60, 40)
    assert math.degrees(window.session.cursor["input"]) == pytest.approx(40, abs=1)
    assert side(window) == "left"


def test_playback_passes_through_dead_points(open_window):
    window = open_window("double-rocker")
    window.playback.speed, sides, worst = 4.0, ["left"], []

    def watch():
        worst.append(np.abs(window.session.cursor.residuals).max())
        if side(window) != sides[-1]:
            sides.append(side(window))

    window.session.cursor_moved.connect(watch)
    key(window, Qt.Key.Key_Space)
    until(lambda: len(sides) == 3)
    key(window, Qt.Key.Key_Space)
    assert not window.session.playing
    assert not window.isWindowModified()
    assert max(worst) < 1e-11


def test_motion_and_plots_follow_a_link_that_is_lengthened_while_it_plays(linkage):
    def swing():
        return np.nanmax(linkage.docks.plots[0].chart.traces[-1].line.y) - np.nanmin(
            linkage.docks.plots[0].chart.traces[-1].line.y
        )

    before, slider = swing(), linkage.form.field("input").slider
    key(linkage, Qt.Key.Key_Space)
    drag(linkage, slider, (slider.knob_x, 9), (slider.knob_x + 25, 9))
    length, angle = linkage.session.study.settings.input, linkage.session.cursor["input"]
    until(lambda: linkage.session.cursor["input"] != angle)
    assert length > 14
    assert swing() > before + 5
    assert np.hypot(*joint(linkage, "A")) == pytest.approx(length)
    assert side(linkage) == "left"


def test_the_other_circuit_is_kept_through_an_edit_undo_and_reopening(linkage, tmp_path, reply):
    table, colour = linkage.tables.views["Circuits"], linkage.session.shown.colours[1]
    click(table.viewport(), (30, table.rowViewportPosition(1) + 8))
    assert side(linkage) == "right"
    assert table.rows.lit == {1}
    drag(linkage, linkage.viewport, handle_pixel(linkage, "Q"), pixel_of(linkage, (43, 0)))
    assert side(linkage) == "right"
    assert linkage.session.shown.colours[linkage.session.cursor.branch] == colour
    linkage.commands.undo.trigger()
    settle(linkage)
    assert side(linkage) == "right"
    reply(tmp_path / "other.locus")
    linkage.commands.save.trigger()
    assert locuslab.load(tmp_path / "other.locus").settings.assembly == "right"


def test_an_edit_that_pushes_the_pose_out_of_reach_stores_the_new_one(open_window):
    window = open_window("double-rocker")
    window.session.edit({"ground": 70})
    settle(window)
    until(lambda: window.session.study.settings.start < 40 and not window.session.busy)
    assert side(window) == "left"
    assert not notices(window)


def test_what_cannot_be_assembled_says_why_and_stays_greyed(linkage):
    linkage.session.edit({"ground": 200})
    settle(linkage)
    assert "longer than the other three" in notices(linkage)
    assert linkage.viewport.picture.frame.greyed
    assert not linkage.viewport.handles
    assert linkage.session.cursor is None
    assert pixels_in(linkage.viewport, linkage.theme.branches[0]) == 0


def test_a_planar_scene_can_be_shown_and_dragged_in_3d(linkage):
    key(linkage, Qt.Key.Key_3)
    assert not linkage.viewport.camera.flat
    drag(linkage, linkage.viewport, handle_pixel(linkage, "B"), pixel_of(linkage, (34, 33)))
    assert joint(linkage, "B") == pytest.approx((34, 33), abs=0.5)


def test_the_form_shows_the_pose_once_the_cursor_rests(linkage):
    linkage.session.go_to(linkage.session.shown.result.branches[1].at_value("input", math.pi / 2)[0])
    until(lambda: linkage.form.field("start").line.text() == "90")
    assert linkage.form.field("assembly").choices.currentText() == "Right"
    assert not linkage.isWindowModified()


def test_a_formula_for_the_pose_is_not_overwritten_by_the_cursor(open_window):
    window = open_window(locuslab.load("crank-rocker").replace({"parameters": {"t": 10}, "start": "t"}))
    window.playback.step(0.3)
    window.session.edit({"parameters.t": 100})
    settle(window)
    assert window.session.study.to_dict()["start"] == "t"
    assert math.degrees(window.session.cursor["input"]) == pytest.approx(100)


def test_touching_a_slider_during_playback_is_no_edit(linkage):
    slider = linkage.form.field("ground").slider
    key(linkage, Qt.Key.Key_Space)
    press(slider, (slider.knob_x, 9))
    until(lambda: linkage.session.cursor.arc > 0.1)
    release(slider, (slider.knob_x, 9))
    assert not linkage.isWindowModified()


def test_the_view_keeps_still_once_the_answer_is_in(linkage):
    """The search adds the second circuit, which the first view does not hold."""
    for _ in range(2):
        viewport, camera = linkage.viewport, linkage.viewport.camera
        pixels = camera.project(viewport.picture.frame.points())[:, :2]
        assert (pixels >= 0).all()
        assert (pixels <= viewport.size().toTuple()).all()
        until(lambda viewport=viewport: viewport.picture.smooth)
        assert viewport.camera == camera
        drag(linkage, viewport, handle_pixel(linkage, "P"), (viewport.width() - 5, 5))
