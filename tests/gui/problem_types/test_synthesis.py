"""Linkages are designed by pointer, from what they must do."""

import ezdxf
import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication

from locuslab import Study
from locuslab.gui.form.grid import GridDialog
from locuslab.plugin import Marker, Pin
from support import pointer
from support.pointer import answer_prompt, click, drag, handle_pixel, pixel_of, reveal, run, settle, until, use


@pytest.fixture
def sheet(open_window):
    return open_window(Study.new("synthesis").replace({"length_unit": "mm"}))


def draw(window, tool, places):
    use(window, tool, None)
    pixels = [pixel_of(window, place) for place in places]
    pointer.press(window.viewport, pixels[0])
    for pixel in pixels[1:]:
        pointer.move(window.viewport, pixel)
    pointer.release(window.viewport, pixels[-1])
    settle(window)


def tick(window, family):
    box = window.form.field("families").boxes[family]
    reveal(window, box)
    click(box, (8, box.height() / 2))
    settle(window)


def card(window, words):
    button = next(each for each in window.cards.buttons if words in each.card.title)
    window.cards.ensureWidgetVisible(button)
    settle(window)
    return button


def shown(window):
    return window.session.shown.result.answer.shown


def test_a_foot_path_is_drawn_and_a_six_bar_is_picked_opened_and_exported(sheet, reply, tmp_path):
    angles = np.linspace(0, 2 * np.pi, 80)
    draw(sheet, "Draw Path", np.column_stack([50 * np.cos(angles), 30 * np.maximum(np.sin(angles), -0.25) - 40]))
    p = sheet.session.study.settings
    assert (p.closed, p.full_turn, len(p.points)) == (True, True, 24)
    assert {each.card.title.partition(" ")[2].partition(",")[0] for each in sheet.cards.buttons} == {"Four-bar"}
    fourbar = shown(sheet).largest
    tick(sheet, "stephenson-3")
    click(card(sheet, "2. Stephenson III"))
    settle(sheet)
    picked = card(sheet, "2. Stephenson III")
    assert picked.card.chosen
    assert [name for name, _ in picked.card.facts] == ["Error", "RMS error", "Stray", "Transmission", "Size"]
    assert picked.card.verdicts == [("Proved: no circuit, branch or order defect", True)]
    assert shown(sheet).largest < fourbar
    before = picked.picture.grab().toImage()
    until(lambda: picked.picture.grab().toImage() != before)

    click(picked.open)
    settle(sheet)
    study = sheet.session.study
    assert (study.type, len(vars(study.settings.links))) == ("linkage", 6)
    assert sum(isinstance(item, Marker) and item.legend == "Target" for item in sheet.session.shown.scene.items) == 24
    assert not sheet.cards.isVisible()
    reply(tmp_path / "parts.dxf")
    sheet.commands.own_exports["dxf"].trigger()
    until((tmp_path / "parts.dxf").exists)
    assert len(ezdxf.readfile(tmp_path / "parts.dxf").modelspace().query("CIRCLE")) >= 14
    run(sheet, sheet.commands.undo)
    assert sheet.session.study.settings.points == p.points


def test_a_lids_hinge_is_designed_from_three_poses_and_a_region(sheet):
    for start, angle in (((0, 0), 0), ((-6, 14), 20), ((-20, 22), 60)):
        use(
            sheet,
            "Add Pose",
            start,
            np.add(start, 60 * np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])),
        )
    draw(sheet, "Outline", [(0, 0), (45, 0), (90, 0), (90, 8), (45, 8), (0, 8), (0, 1)])
    use(sheet, "Pivot Region", (4, -55), (88, -6))
    p = sheet.session.study.settings
    assert np.array(p.poses) == pytest.approx(np.array([(0, 0, 0), (-6, 14, 20), (-20, 22, 60)]), abs=1)
    assert len(p.outline) == 4
    assert dict(sheet.cards.buttons[0].card.facts)["Error"] == "none"

    use(sheet, "Move", None)
    before = shown(sheet).proposal.design.joints
    drag(sheet, sheet.viewport, handle_pixel(sheet, "pin Q"), handle_pixel(sheet, "pin Q") + np.array([-14, 14]))
    after = shown(sheet).proposal.design.joints
    assert abs(after["Q"] - before["Q"]) > 2
    assert after["B"] != pytest.approx(before["B"], abs=0.1)
    assert after["O"] == pytest.approx(before["O"])
    assert shown(sheet).largest < 1e-6

    click(card(sheet, "Your pivots").open)
    settle(sheet)
    linkage, branch = sheet.session.study.settings, sheet.session.shown.result.branches[0]
    assert linkage.stroke
    for pivot in "OQ":
        assert all(low <= at <= high for at, (low, high) in zip(linkage.joints[pivot], p.pivot_region))
    assert np.degrees(np.ptp(branch["coupler"])) == pytest.approx(p.poses[2][2] - p.poses[0][2], abs=0.05)


def test_a_dragged_target_is_followed_at_once_and_the_list_catches_up(open_window):
    window = open_window("foot-path")
    click(card(window, "3. "))
    settle(window)
    before, first = shown(window), window.cards.buttons[0].card
    start = handle_pixel(window, "points.9")
    drag(window, window.viewport, start, start + np.array([0, -9]), let_go=False)
    assert window.session.shown.result.hurried
    assert 0 < abs(shown(window).proposal.design.joints["O"] - before.proposal.design.joints["O"]) < 0.3 * before.size
    assert window.cards.buttons[0].stale
    assert window.cards.buttons[0].card is first
    pointer.release(window.viewport, start + np.array([0, -9]))
    settle(window)
    assert not window.cards.buttons[0].stale
    assert shown(window).proved
    run(window, window.commands.undo)
    assert shown(window).proposal.chosen == before.proposal.chosen


def test_points_are_clicked_closed_given_a_tolerance_and_deleted(sheet):
    use(sheet, "Add Point", (-40, 0))
    assert "there is one point" in pointer.notices(sheet)
    for place in ((0, -20), (40, 0), (0, 20), (-40, 0), (25, 15)):
        use(sheet, "Add Point", place)
    p = sheet.session.study.settings
    assert p.closed
    assert np.array(p.points) == pytest.approx(np.array([(-40, 0), (0, -20), (40, 0), (25, 15), (0, 20)]), abs=1)
    use(sheet, "Tolerance", (25, 15))
    answer_prompt(sheet, "0.3 cm")
    use(sheet, "Delete", (0, -20))
    assert vars(sheet.session.study.settings.tolerances) == {"3": pytest.approx(3)}


def test_points_are_pasted(sheet):
    QGuiApplication.clipboard().setText("x\ty\n0\t0\n10\t6,5\n20\t9\n30\t7\n")
    click(sheet.form.field("points").button)
    click(sheet.findChild(GridDialog).paste)
    settle(sheet)
    assert sheet.session.study.settings.points == ((0, 0), (10, 6.5), (20, 9), (30, 7))
    assert sheet.cards.buttons


def test_a_curve_is_picked_from_a_drawing(sheet, reply, tmp_path):
    page = '<svg xmlns="http://www.w3.org/2000/svg"><circle r="40"/><path d="M 60 0 Q 80 -30 100 0"/></svg>'
    (tmp_path / "cam.svg").write_text(page)
    reply(tmp_path / "cam.svg")
    reveal(sheet, button := sheet.form.field("drawing").choose)
    click(button)
    settle(sheet)
    assert shown(sheet).largest < 0.1
    sheet.fit()
    use(sheet, "Pick Curve", (80, 15))
    p = sheet.session.study.settings
    assert not p.closed
    assert (*p.points[0], *p.points[-1]) == pytest.approx((60, 0, 100, 0), abs=1e-3)


def test_a_pose_is_turned_by_its_handle(open_window):
    window = open_window("lid-hinge")
    x, y, _ = window.session.study.settings.poses[2]
    drag(window, window.viewport, handle_pixel(window, "poses.2.angle"), pixel_of(window, (x + 100, y + 120)))
    assert window.session.study.settings.poses[2] == pytest.approx((x, y, 50.2), abs=0.6)
    assert shown(window).angle_misses.max() < 1e-5


def test_a_dot_of_the_trade_chooses_its_candidate(open_window):
    window = open_window("logarithm")
    chart = window.docks.plots[1].figure_chart
    dots = chart.figure.series[0]
    index = int(np.argmax(dots.x))
    click(chart.viewport(), chart.pixels(np.array([[dots.x[index], dots.y[index]]]))[0])
    settle(window)
    assert np.degrees(shown(window).motion.least_transmission) == pytest.approx(dots.x[index])


def test_a_rejected_exact_linkage_says_why_and_the_nearest_sound_one_is_a_click_away(open_window):
    window = open_window("five-poses")
    view = window.tables.views["Exact four-bars"]
    click(view.viewport(), view.visualRect(view.model().index(0, 0)).center().toTuple())
    settle(window)
    assert "is on the other circuit" in window.status.answer.text()
    click(card(window, "Nearest sound one"))
    settle(window)
    assert not shown(window).breaches


def test_a_sketch_is_fitted_by_dragging_a_point_of_its_path(open_window):
    window = open_window("hoecken")
    run(window, window.menus.own.actions["Fit to a Target"])
    assert shown(window).largest < 1e-3 * shown(window).size
    start = handle_pixel(window, "points.2")
    drag(window, window.viewport, start, start + np.array([0, -12]), steps=3)
    moved = window.session.study.settings.points
    click(window.cards.buttons[0].open)
    settle(window)
    assert window.session.study.type == "linkage"
    assert window.session.study.settings.target.points == moved


def test_a_search_is_cancelled_and_what_was_found_stays(open_window):
    families = ["fourbar", "stephenson-2", "watt-1", "watt-2"]
    window = open_window(
        Study.new("synthesis").replace({"points": [[0, 0], [9, 4], [20, 1]], "families": families}), False
    )
    until(lambda: window.cards.buttons)
    run(window, window.commands.cancel)
    assert "so far" in window.status.answer.text()
    assert window.cards.buttons


def test_a_new_point_keeps_the_typed_timing_of_the_others(open_window):
    keys = {"points": [[0, 0], [40, 0], [60, 30]], "timing": [0, 10, 50]}
    window = open_window(Study.new("synthesis").replace(keys))
    use(window, "Add Point", (20, 0))
    use(window, "Add Point", (30, 40))
    assert list(window.session.study.settings.timing) == [0, 5, 10, 50, 90]


def test_a_place_does_not_line_up_with_the_pins_of_a_candidate(open_window):
    window = open_window("lid-hinge")
    pin = next(each for each in window.viewport.picture.frame.items if isinstance(each, Pin))
    pixel = np.linalg.norm(np.subtract(pixel_of(window, (0, 0)), pixel_of(window, (1, 0)))) ** -1
    start = np.array([pin.position[0] + 3 * pixel, 55])
    use(window, "Add Pose", start, start + np.array([0, 20]))
    assert window.session.study.settings.poses[-1][0] == pytest.approx(start[0], abs=1.5 * pixel)
