import math

import numpy as np
import pytest
from PySide6.QtCore import Qt

import locuslab
from locuslab import Study
from locuslab.plugin import Link, Tone
from support.pointer import (
    answer_prompt,
    click,
    double_click,
    drag,
    handle_pixel,
    key,
    label_pixel,
    notices,
    pixel_of,
    settle,
    until,
    use,
)


@pytest.fixture
def sheet(open_window):
    window = open_window(Study.new("linkage"))
    window.commands.snap.trigger()
    return window


@pytest.fixture
def sixbar(open_window):
    return open_window("stephenson-3")


def joints(window):
    return {name.removeprefix("joints."): place for name, place in window.session.cursor.outputs.items()}


def lengths(window):
    study = window.session.study
    return study.problem.model(study.settings).dimensions


def faulty(window):
    return [
        item for item in window.viewport.picture.frame.items if isinstance(item, Link) and item.colour is Tone.FAULT
    ]


def four_bar(window):
    use(window, "Ground", (-40, -20))
    use(window, "Ground", (0, -20))
    use(window, "Link", (-40, -20), (-35, -10))
    use(window, "Link", (-35, -10), (0, 10))
    use(window, "Link", (0, 10), (0, -20))


def test_a_six_bar_is_sketched_run_saved_and_reopened(sheet, open_window, reply, tmp_path):
    four_bar(sheet)
    assert sheet.status.answer.text() == "The input turns fully: 2 circuits, proved complete"
    use(sheet, "Tracer", (-21, -2), (-25, 20))
    use(sheet, "Ground", (25, 10))
    use(sheet, "Link", (-25, 20), (20, 35))
    assert "2 freedoms" in notices(sheet)
    assert len(faulty(sheet)) == 1
    use(sheet, "Link", (20, 35), (25, 10))
    use(sheet, "Output", (22.5, 22.5))
    use(sheet, "Rename", (22.5, 22.5))
    answer_prompt(sheet, "lever")
    result = sheet.session.shown.result
    assert (len(result.variables), result.coverage, result.warnings) == (5, "proved", ())
    assert joints(sheet)["G"] == pytest.approx((20, 35))
    assert sheet.session.study.settings.output == "lever"

    key(sheet, Qt.Key.Key_Escape)
    key(sheet, Qt.Key.Key_Space)
    until(lambda: sheet.session.cursor.arc > 0.5)
    key(sheet, Qt.Key.Key_Space)
    reply(tmp_path / "six.locus")
    sheet.commands.save.trigger()
    again = open_window(tmp_path / "six.locus")
    assert again.session.study == sheet.session.study
    assert again.session.shown.summary == sheet.session.shown.summary
    for name, place in joints(sheet).items():
        assert joints(again)[name] == pytest.approx(place, abs=1e-4)


def test_every_step_can_be_undone_and_redone(sheet):
    four_bar(sheet)
    finished, steps = sheet.session.study, 0
    while sheet.commands.undo.isEnabled():
        sheet.commands.undo.trigger()
        settle(sheet)
        steps += 1
        assert sheet.session.trouble is None
    assert steps == 5
    assert sheet.session.study == Study.new("linkage")
    for _ in range(steps):
        sheet.commands.redo.trigger()
    settle(sheet)
    assert sheet.session.study == finished
    assert sheet.session.cursor


def test_a_tracer_at_the_couplers_midpoint_stays_there(sheet):
    four_bar(sheet)
    use(sheet, "Tracer", (-17.2, 0.3))
    circuit = sheet.session.shown.result.branches[0]
    assert circuit["joints.E"] == pytest.approx((circuit["joints.C"] + circuit["joints.D"]) / 2, abs=1e-12)


def test_a_slider_crank_is_sketched_with_a_block_and_driven_by_its_slot(sheet):
    use(sheet, "Ground", (-40, 0))
    use(sheet, "Link", (-40, 0), (-30, 10))
    use(sheet, "Link", (-30, 10), (10, 0))
    use(sheet, "Block", (10, 0), (40, 0.3))
    assert sheet.session.study.to_dict()["slots"] == {
        "slot": {"joint": "C", "on": "ground", "angle": 0, "block": "block"}
    }
    assert np.ptp(sheet.session.shown.result.branches[0]["slot"]) == pytest.approx(2 * math.hypot(10, 10), rel=1e-3)
    assert sheet.session.study.settings.output == "slot"
    use(sheet, "Input", (-5, 0))
    use(sheet, "Move", None)
    drag(sheet, sheet.viewport, pixel_of(sheet, (0, 0)), pixel_of(sheet, (-8, 0)), steps=1)
    assert joints(sheet)["C"] == pytest.approx((2, 0), abs=0.3)
    assert joints(sheet)["B"][1] > 0


def test_a_pin_in_a_slot_of_a_link(sheet):
    use(sheet, "Ground", (0, -30))
    use(sheet, "Ground", (0, 0))
    use(sheet, "Link", (0, 0), (10, 10))
    use(sheet, "Link", (0, -30), (15, 30))
    use(sheet, "Slot", (10, 10), (0, -30))
    assert sheet.session.study.settings.slots.slot.on == "AD"
    assert "turns fully" in sheet.session.shown.summary


def test_a_rigid_drawing_is_explained_and_a_deletion_frees_it(sheet):
    four_bar(sheet)
    use(sheet, "Link", (-35, -10), (0, -20))
    assert "held fast by BC" in notices(sheet)
    assert len(faulty(sheet)) == 1
    assert sheet.session.cursor is None
    use(sheet, "Delete", (-14, -16))
    assert sheet.session.cursor
    assert not notices(sheet)


def test_two_joints_are_pinned_together(sheet):
    use(sheet, "Ground", (-40, -20))
    use(sheet, "Ground", (0, -20))
    use(sheet, "Link", (-40, -20), (-35, -10))
    use(sheet, "Link", (0, -20), (0, 10))
    use(sheet, "Link", (-25, 20), (20, 30))
    assert "Nothing connects EF" in notices(sheet)
    use(sheet, "Pin", (-25, 20), (-35, -10))
    use(sheet, "Pin", (20, 30), (0, 10))
    assert list(joints(sheet)) == list("ABCD")
    assert "turns fully" in sheet.session.shown.summary


def test_a_gesture_that_makes_no_sense_says_why(sheet):
    use(sheet, "Link", (0, 0))
    assert "Drag from one end" in sheet.viewport.words
    assert not sheet.isWindowModified()


def test_a_dragged_joint_changes_only_the_lengths_that_meet_there(sixbar):
    places = joints(sixbar)
    sixbar.playback.step(0.2)
    before = lengths(sixbar)
    start = handle_pixel(sixbar, "joints.C")
    drag(sixbar, sixbar.viewport, start, start + np.array([12, -9]))
    assert {name for name, value in lengths(sixbar).items() if abs(value - before[name]) > 1e-9} == {
        "A-C",
        "B-C",
        "C-D",
    }
    drawn = sixbar.session.study.to_dict()["joints"]
    assert {name for name, at in drawn.items() if at != pytest.approx(places[name], abs=1e-4)} == {"C"}
    assert handle_pixel(sixbar, "joints.C") == pytest.approx(start + np.array([12, -9]), abs=4)


def test_a_label_is_dragged_or_typed_to_change_its_length_alone(sixbar):
    before, start = lengths(sixbar), label_pixel(sixbar, "lengths.R-D")
    drag(sixbar, sixbar.viewport, start, start + np.array([0, -10]))
    assert lengths(sixbar) == before | {"R-D": pytest.approx(35 + 20 / sixbar.viewport.camera.scale, abs=0.2)}
    double_click(sixbar.viewport, label_pixel(sixbar, "lengths.R-D"))
    answer_prompt(sixbar, "-4")
    assert "positive" in sixbar.viewport.prompt.error.text()
    sixbar.viewport.prompt.line.selectAll()
    answer_prompt(sixbar, "36,5 mm")
    assert lengths(sixbar) == before | {"R-D": 36.5}
    assert not sixbar.viewport.prompt.isVisible()


def test_a_joints_place_is_typed(sixbar):
    double_click(sixbar.viewport, handle_pixel(sixbar, "joints.R"))
    answer_prompt(sixbar, "85, 45")
    assert joints(sixbar)["R"] == pytest.approx((85, 45))


def test_locks_hold_a_length_and_a_pivot(sixbar):
    places = joints(sixbar)
    use(sixbar, "Lock", (places["R"] + places["D"]) / 2)
    use(sixbar, "Lock", places["Q"])
    use(sixbar, "Move", None)
    for name in ("joints.D", "joints.Q"):
        drag(sixbar, sixbar.viewport, handle_pixel(sixbar, name), handle_pixel(sixbar, name) + np.array([-20, -20]))
    assert lengths(sixbar)["R-D"] == 35
    assert lengths(sixbar)["C-D"] < 63
    assert joints(sixbar)["Q"] == pytest.approx(places["Q"])
    assert not sixbar.form.field("lengths.R-D").slider.isEnabled()
    sixbar.session.edit({"lengths.O-Q": 55})
    settle(sixbar)
    assert joints(sixbar)["Q"] == pytest.approx(places["Q"])
    assert joints(sixbar)["O"] == pytest.approx((-3, 0))


def test_a_dragged_joint_snaps_to_the_grid(sixbar):
    key(sixbar, Qt.Key.Key_N)
    drag(sixbar, sixbar.viewport, handle_pixel(sixbar, "joints.R"), pixel_of(sixbar, (89, 51)))
    assert sixbar.session.study.to_dict()["joints"]["R"] == [90, 50]


@pytest.mark.parametrize("turn", [170, -170])
def test_a_crank_dragged_170_degrees_in_one_event_keeps_its_assembly(sixbar, turn):
    angle, circuit = sixbar.session.cursor["crank"] + math.radians(turn), sixbar.session.shown.result.branches[0]
    end = pixel_of(sixbar, (8 * math.cos(angle), 8 * math.sin(angle)))
    drag(sixbar, sixbar.viewport, handle_pixel(sixbar, "input"), end, steps=1)
    [expected] = circuit.at_value("crank", sixbar.session.cursor["crank"])
    assert abs(math.remainder(expected["crank"] - angle, math.tau)) < 0.05
    assert joints(sixbar)["D"] == pytest.approx(expected["joints.D"], abs=1e-5)


def test_a_four_bar_becomes_a_general_linkage_with_the_same_motion(linkage):
    before = linkage.session.shown.result.branches[0]
    action = linkage.menus.own.actions["Edit as a General Linkage"]
    click(linkage.menus.tool_bar.widgetForAction(action))
    settle(linkage)
    assert linkage.session.study.type == "linkage"
    assert linkage.isWindowModified()
    assert "Edit as a General Linkage" not in linkage.menus.own.actions
    assert linkage.session.shown.result.branches[0]["joints.P"] == pytest.approx(before["joints.P"], abs=1e-6)


def test_the_new_menu_offers_the_templates(pair):
    menu = next(action.menu() for action in pair.menus.new_menu.actions() if action.text() == "Planar linkage")
    menu.aboutToShow.emit()
    assert len(menu.actions()) == 24
    next(action for action in menu.actions() if action.text() == "Scotch yoke").trigger()
    settle(pair)
    assert pair.session.study == locuslab.load("scotch-yoke")
    assert pair.viewport_panel.toolbox.isVisible()


def test_a_label_keeps_off_a_pivot_that_is_in_line_with_its_ends(open_window):
    window = open_window("watt-2")
    assert abs(label_pixel(window, "lengths.O-R")[0] - handle_pixel(window, "joints.Q")[0]) > 50


def test_a_tracer_is_dragged_out_of_another(open_window):
    window = open_window("stephenson-3")
    use(window, "Tracer", (53, 68.5), (47, 76.5))
    use(window, "Tracer", (47, 76.5), (30, 80))
    links = window.session.study.to_dict()["links"]
    assert [name for name, joints in links.items() if {"E", "F"} <= set(joints)] == ["tie"]
