"""What a newcomer sets out to do, by the pointer. The calibration and the plugin have theirs in their own files."""

import csv
import math

import ezdxf
import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import locuslab
from locuslab.gui.form.grid import GridDialog
from locuslab.gui.viewport.interaction.detents import Detents
from locuslab.plugin import Mark
from support.pointer import choose, click, drag, run, settle, type_into, until, use

VILLARCEAU = math.degrees(math.asin(0.8 / 2))


def field(window, path, switch=False):
    return window.form.reveal(path, switch)


def marked(window):
    until(lambda: window.slider_marks.marks and not window.slider_marks.busy)


def cells(window, title):
    return [row.cells for row in window.tables.views[title].rows.table.rows]


def test_a_plane_is_tilted_through_a_torus_until_the_circles_cross(pair, reply, tmp_path):
    pair.files.new("surfaces")
    for side, shape in (("a", "Torus"), ("b", "Plane")):
        choose(pair, field(pair, f"{side}.shape").choices, shape)
    type_into(pair, field(pair, "a.minor").line, "0.8")
    marked(pair)
    slider = field(pair, "b.rotation.x").slider
    drag(pair, slider, (slider.knob_x, slider.height() / 2), (slider.x_of(VILLARCEAU), slider.height() / 2), steps=2)
    assert pair.status.answer.text() == "2 loops, proved complete except round 2 crossings"
    assert [branch.length for branch in pair.session.shown.result.branches] == pytest.approx([4 * math.pi] * 2)
    reply(tmp_path / "circles.csv")
    run(pair, pair.commands.exports[".csv"])
    assert {row["Branch"] for row in csv.DictReader((tmp_path / "circles.csv").open())} == {"1", "2"}


def test_a_ring_and_the_arrow_keys_stop_at_the_crossing_too(open_window):
    window = open_window("torus-plane")
    marked(window)
    click(window.viewport_panel.chips["Surface B"])
    radius = np.linalg.norm(next(each for each in window.viewport.handles if each.name == "b.rotation.x").path[0])
    angles = np.radians([140, 140 + 24 - 8])
    start, end = window.viewport.camera.project(radius * np.transpose([0 * angles, np.cos(angles), np.sin(angles)]))
    drag(window, window.viewport, start[:2], end[:2], steps=2)
    assert window.session.study.settings.b.rotation == pytest.approx((VILLARCEAU, 0, 0), abs=1e-12)
    window.session.edit({"b.rotation.x": 22})
    settle(window)
    marked(window)
    QTest.keyClick(field(window, "b.rotation.x").slider, Qt.Key.Key_Right)
    assert window.session.study.settings.b.rotation[0] == pytest.approx(VILLARCEAU, abs=1e-12)
    settle(window)
    marked(window)
    QTest.keyClick(field(window, "b.rotation.x").slider, Qt.Key.Key_Right)
    assert window.session.study.settings.b.rotation[0] > 26


def test_a_drag_that_turns_a_setting_on_is_caught_by_no_mark():
    detents = Detents(locuslab.load("torus-plane"), {"a.minor": [Mark(0.5, "", snaps=True)]})
    assert detents.caught({"a.minor": 0.51}, 0.01)
    assert not detents.caught({"a.minor": 0.51, "box": [[-1, 1]] * 3}, 0.01)


def test_a_straight_line_crank_rocker_grows_into_a_six_bar_and_is_exported(pair, reply, tmp_path):
    window = pair
    window.files.new("fourbar")
    lengths = {"ground": 3, "coupler": 2.8, "output": 2.8, "coupler_point.along": 4.5, "coupler_point.across": 2}
    for path, value in lengths.items():
        type_into(window, field(window, path).line, str(value))
    click(field(window, "straight", switch=True).box)
    settle(window)
    assert cells(window, "Circuits")[0][4] == "41.8°"
    assert float(cells(window, "Straight stretches")[0][2]) > 3.5
    window.menus.own.actions["Edit as a General Linkage"].trigger()
    settle(window)
    window.session.edit({"all_circuits": False})
    window.viewport.picture.camera = window.viewport.camera.fitted(np.array([[-2, -2, 0], [9, 7, 0]]), 20)
    use(window, "Ground", (5, 1.5))
    use(window, "Link", window.session.cursor["joints.P"], (7.5, 4))
    use(window, "Link", (5, 1.5), (7.5, 4))
    study = window.session.study
    assert len(vars(study.settings.links)) == 6
    assert study.problem.traced(study.settings) == ["P"]
    reply("mm", tmp_path / "parts.dxf")
    window.commands.own_exports["dxf"].trigger()
    until((tmp_path / "parts.dxf").exists)
    assert len(ezdxf.readfile(tmp_path / "parts.dxf").modelspace().query("CIRCLE")) >= 14


def test_the_booms_peak_and_its_least_known_pins_are_in_view(open_window):
    window = open_window("boom")
    assert cells(window, "Peaks")[0][:3] == ["lift effort", pytest.approx(10309.73), "N"]
    worst = [row[0] for row in cells(window, "Determined in body axes")[:4]]
    assert worst == ["rear_a", "rear_b", "front_a", "front_b"]


@pytest.mark.parametrize(("key", "name"), [("joints", "lift"), ("joints", "rear_a"), ("bodies", "bucket")])
def test_what_refers_to_a_part_follows_its_new_name(open_window, key, name):
    window = open_window(locuslab.load("boom").replace({"times.count": 3}))
    before, row = cells(window, "Peaks"), [each.name for each in window.session.study.settings[key]].index(name)
    field(window, key).button.click()
    window.findChild(GridDialog).table.item(row, 0).setText("2nd part")
    settle(window)
    assert window.session.study.settings[key][row].name == "2nd part"
    assert [each[1] for each in cells(window, "Peaks")] == pytest.approx([each[1] for each in before])


@pytest.mark.parametrize("kind", ["surfaces", "fourbar", "equations", "calibration", "trim", "arm"])
def test_a_new_study_starts_solved(pair, kind):
    pair.files.new(kind)
    settle(pair)
    assert pair.session.cursor
    assert not pair.session.document.modified
