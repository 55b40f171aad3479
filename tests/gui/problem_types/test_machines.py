"""Real machines are built and read by pointer."""

import math
from threading import current_thread

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableWidget

import locuslab
from locuslab import Study
from locuslab.gui.form.grid import GridDialog
from locuslab.plugin import Arrow
from locuslab_linkages.linkage.sketch import machine_handles
from support import pointer
from support.pointer import (
    answer_prompt,
    choose,
    click,
    drag,
    handle_pixel,
    key,
    notices,
    pixel_of,
    pixels_in,
    point_at,
    press,
    release,
    reveal,
    run,
    settle,
    type_into,
    use,
    wheel,
)


@pytest.fixture
def sheet(open_window):
    """An empty sheet that shows about a metre."""
    window = open_window(Study.new("linkage"))
    wheel(window.viewport, pixel_of(window, (0, -5)), -12)
    return window


def row(window, title, first):
    table = next(each for each in window.session.shown.tables if each.title == title)
    return dict(zip(table.columns, next(each.cells for each in table.rows if each.cells[0] == first)))


def place(window, joint):
    return np.array(window.session.study.settings.joints[joint])


def tick(window, path):
    box = window.form.field(path, switch=True).box
    reveal(window, box)
    click(box, (8, box.height() / 2))
    settle(window)


def test_the_bicycle_is_built_and_its_leverage_ratio_read(sheet):
    use(sheet, "Ground", (200, -100))
    use(sheet, "Ground", (180, 140))
    use(sheet, "Link", (200, -100), (-180, -140))
    use(sheet, "Link", (-180, -140), (40, 120))
    use(sheet, "Link", (40, 120), (180, 140))
    use(sheet, "Tracer", (-70, -10), (-240, -110))
    use(sheet, "Tracer", (110, 130), (260, 170))
    use(sheet, "Cylinder", (290, -40), (260, 170))
    use(sheet, "Move", None)
    tick(sheet, "stroke")
    type_into(sheet, sheet.form.field("stroke.from").line, "-50")
    type_into(sheet, sheet.form.field("stroke.to").line, "0")
    type_into(sheet, sheet.form.field("measures").line, "leverage = -diff(y(E), cylinder)")
    assert (sheet.session.study.settings.input, notices(sheet)) == ("cylinder", "")

    a, b, c, d, e, f, g = (complex(*place(sheet, joint)) for joint in "ABCDEFG")
    rocker = 1 / ((1j * (f - b)) * np.conj(f - g) / abs(f - g)).real
    seat = rocker * 1j * (d - b)
    spin = -(seat * np.conj(c - a)).real / (1j * (c - d) * np.conj(c - a)).real
    assert row(sheet, "Measures", "leverage")["Least"] == pytest.approx(-(seat + 1j * spin * (e - d)).imag)
    assert 1.5 < row(sheet, "Measures", "leverage")["Greatest"] < 3


def test_the_wiper_is_built_and_its_peak_torque_read(sheet):
    use(sheet, "Ground", (100, -160))
    use(sheet, "Ground", (-200, -40))
    use(sheet, "Link", (100, -160), (100, -80))
    use(sheet, "Link", (100, -80), (-200, -160))
    use(sheet, "Link", (-200, -160), (-200, -40))
    use(sheet, "Tracer", (-200, -100), (-200, 260))
    use(sheet, "Resistance", (-200, 120))
    answer_prompt(sheet, "4")
    settings, circuit = sheet.session.study.settings, sheet.session.shown.result.branches[0]
    points = circuit.at_values(settings.input, np.linspace(-math.pi, math.pi, 3601)[:-1])
    ratios = np.diff(np.unwrap(points[settings.output])) / np.diff(np.unwrap(points[settings.input]))
    torque = row(sheet, "Peaks", f"{settings.input} torque")
    assert (torque["Peak"], torque["RMS"]) == pytest.approx(
        (4 * np.abs(ratios).max(), 4 * np.sqrt(np.mean(ratios**2))), rel=2e-3
    )
    assert sheet.session.shown.plots[0].y == (f"{settings.input}.effort",)

    use(sheet, "Mass", (-200, 120))
    answer_prompt(sheet, "600 g")
    assert vars(sheet.session.study.settings.masses)[settings.output].mass == pytest.approx(0.6)
    assert row(sheet, "Peaks", f"{settings.input} torque")["Peak"] != pytest.approx(torque["Peak"], rel=0.01)
    click(sheet.form.field(f"masses.{settings.output}").remove)
    settle(sheet)
    assert row(sheet, "Peaks", f"{settings.input} torque")["Peak"] == pytest.approx(torque["Peak"])


def test_the_peak_follows_a_drag_roughly_and_is_exact_when_it_ends(open_window):
    window = open_window("wiper")
    start = handle_pixel(window, "joints.A")
    drag(window, window.viewport, start, start + np.array([0, 7]), steps=2, let_go=False)
    rough = row(window, "Peaks", "crank torque")["Peak"]
    release(window.viewport, start + np.array([0, 7]))
    settle(window)
    exact = locuslab.solve(window.session.study).to_dict()["forces"]["crank.effort"]["peak"]
    assert row(window, "Peaks", "crank torque")["Peak"] == pytest.approx(exact, rel=1e-6)
    assert float(rough.removeprefix("≈")) == pytest.approx(exact, rel=0.01)


def test_the_tip_is_dragged_and_each_input_has_a_slider(open_window):
    window = open_window("excavator")
    drawn = window.session.study.to_dict()["joints"]
    drag(window, window.viewport, handle_pixel(window, "joints.T"), pixel_of(window, (6.5, -2)))
    assert window.session.cursor["joints.T"] == pytest.approx((6.5, -2), abs=0.05)
    assert window.session.study.to_dict()["joints"] == drawn
    for name in ("boom_ram", "stick_ram", "bucket_ram"):
        slider, before = window.form.field(f"inputs.{name}").slider, window.session.cursor[name]
        reveal(window, slider)
        drag(window, slider, (slider.width() * 0.7, 8), (slider.width() * 0.9, 8), steps=2)
        assert window.session.cursor[name] != pytest.approx(before, abs=0.01)
    run(window, window.menus.own.actions["Reset Pose"])
    assert window.session.cursor["joints.T"] == pytest.approx(drawn["T"])


def test_a_reach_is_solved_in_the_background_and_a_quick_release_keeps_its_last_place(open_window, monkeypatch):
    window, threads, solve = open_window("excavator"), set(), machine_handles.nearest_pose
    monkeypatch.setattr(machine_handles, "nearest_pose", lambda *given: threads.add(current_thread()) or solve(*given))
    drawn = window.session.cursor["joints.T"]
    pointer.press(window.viewport, handle_pixel(window, "joints.T"))
    for place in ((7, -1), (6.8, -1.5), (6.5, -2)):
        pointer.move(window.viewport, pixel_of(window, place))
    pointer.release(window.viewport, pixel_of(window, place))
    pointer.settle(window)
    assert window.session.cursor["joints.T"] == pytest.approx(place, abs=0.05)
    assert threads
    assert current_thread() not in threads
    assert not window.session.dragging
    run(window, window.commands.undo)
    assert window.session.cursor["joints.T"] == pytest.approx(drawn)


def test_a_strokes_end_is_dragged_and_playback_keeps_within_it(open_window):
    window = open_window("hood")
    drag(window, window.viewport, handle_pixel(window, "stroke of rear_arm, end 1"), pixel_of(window, (100, 140)))
    assert window.session.study.settings.stroke == pytest.approx((0, 31), abs=1.5)
    window.session.advance(5)
    assert math.degrees(window.session.cursor["rear_arm"]) == pytest.approx(45, abs=1.5)


def test_a_selected_link_shows_its_free_body_and_arrows_have_values(open_window):
    window = open_window("hood")
    assert "Weight of hood 118 N" in point_at(window, pixel_of(window, (660, -150)))
    click(window.viewport, pixel_of(window, (900, 45)))
    window.viewport.repaint()
    arrows = [each for each in window.viewport.picture.details if isinstance(each, Arrow)]
    assert len(arrows) == 4
    assert np.sum([each.vector for each in arrows], axis=0) == pytest.approx([0, 0], abs=1e-6)
    assert all("N to 1 mm" in each.legend for each in arrows)
    key(window, Qt.Key.Key_Escape)
    window.viewport.repaint()
    assert not window.viewport.picture.details


def test_a_box_and_ctrl_select_joints_that_then_shift_together(open_window):
    window = open_window("wiper")
    use(window, "Select", (480, -130), (640, 60))
    use(window, "Move", None)
    press(window.viewport, pixel_of(window, (560, 500)), keys=Qt.KeyboardModifier.ControlModifier)
    release(window.viewport, pixel_of(window, (560, 500)), keys=Qt.KeyboardModifier.ControlModifier)
    assert [pin.name for pin in window.viewport.selection.pins] == ["R", "C", "Q"]
    use(window, "Shift", (700, 200), (760, 200))
    assert [place(window, joint)[0] for joint in "RCQL"] == pytest.approx([620, 620, 620, 0], abs=3)


def test_a_place_lines_up_with_a_joint(open_window):
    window = open_window("wiper")
    pixel = window.viewport.camera.pixel_size((0, 0))
    use(window, "Ground", (300 + 3 * pixel, 500 - 2 * pixel))
    assert place(window, "D").tolist() == [300, 500]


def test_the_table_of_joints_is_typed_in(open_window):
    window = open_window("bicycle")
    button = window.form.field("joints").button
    reveal(window, button)
    click(button)
    table = window.findChild(GridDialog).findChild(QTableWidget)
    assert table.verticalHeaderItem(1).text() == "M"
    table.item(1, 1).setText("50 + 8")
    settle(window)
    assert window.session.cursor["joints.M"] == pytest.approx((5, 58))


def test_a_picture_is_chosen_and_scaled_by_two_clicks(open_window, reply, tmp_path):
    Image.new("RGB", (400, 300), "#ff0000").save(tmp_path / "frame.png")
    window = open_window(Study.new("linkage").replace({"underlay_opacity": 1}))
    button = window.form.field("underlay").choose
    window.form.reveal("underlay")
    reply(tmp_path / "frame.png")
    click(button)
    settle(window)
    assert pixels_in(window.viewport, "#ff0000") > 50_000
    window.activateWindow()
    use(window, "Scale Underlay", (100, 100))
    click(window.viewport, pixel_of(window, (300, 100)))
    answer_prompt(window, "1000")
    assert window.session.study.settings.underlay_scale == pytest.approx(5, rel=0.01)
    assert 0 < pixel_of(window, (1600, 1100))[0] < window.viewport.width(), "the picture's far corner is out of view"


def test_a_prompt_takes_its_own_unit_off_a_number(open_window):
    window = open_window("crank-rocker")
    run(window, window.menus.own.actions["Edit as a General Linkage"])
    use(window, "Mass", np.mean([window.session.cursor[f"joints.{name}"] for name in "QB"], axis=0))
    answer_prompt(window, "3 kg")
    assert list(window.session.study.to_dict()["masses"].values()) == [{"mass": 3}]


def test_the_first_value_of_an_optional_setting_is_not_worked_out_on_the_windows_thread(open_window, monkeypatch):
    window, threads = open_window("crank-rocker"), []
    kind = type(window.session.study.problem)
    monkeypatch.setattr(kind, "automatic", lambda self, p: threads.append(current_thread()) or {"hole": 2.5})
    box = window.form.reveal("hole", switch=True).box
    settle(window)
    box.click()
    settle(window)
    assert window.session.study.settings.hole == 2.5
    assert current_thread() not in threads


def test_a_missing_unit_is_said_and_the_sketch_is_kept(open_window):
    window = open_window(locuslab.load("hood").replace({"length_unit": None}))
    assert "forces need a length unit, for masses.hood" in notices(window)
    assert handle_pixel(window, "joints.N") is not None
    type_into(window, window.form.field("length_unit").line, "mm")
    assert not notices(window)


def test_a_measure_is_chosen_as_the_output_and_a_smooth_step_is_typed(open_window):
    window = open_window("bicycle")
    choose(window, window.form.field("output").choices, "chain_growth")
    assert row(window, "Output", "chain_growth")["Swing"] == pytest.approx(20.52, abs=0.01)
    run(window, window.menus.own.actions["Drive in Time"])
    type_into(window, window.form.field("drives.shock").line, "to -20 from 1 until 3")
    assert window.status.answer.text() == "Driven for 3 s"
    assert np.ptp(window.session.shown.result.branches[0]["shock"]) == pytest.approx(20)
