"""From a mechanism to its fitted drawing, by pointer."""

import math

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

import locuslab
from locuslab.plugin import Link
from support import pointer
from support.machines import TRIPLE_ROCKER, calibration, fourbar, output_of, table_of
from support.pointer import click, complaint, drag, notices, run, settle

RIGHT = Qt.MouseButton.RightButton
TURN, BUILT = np.arange(0, 360, 30), (40, 12.1, 34.8, 30.2)


@pytest.fixture
def window(open_window):
    return open_window("calibration")


def press_button(window, title):
    bar = window.menus.tool_bar
    click(bar.widgetForAction(next(action for action in bar.actions() if action.text() == title)))
    settle(window)


def dial_of(window):
    dial = window.viewport_panel.canvases[0]
    dial.repaint()
    return dial


def on_dial(window, degrees, radius=1.0):
    return dial_of(window).camera.project(
        radius * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    )[0, :2]


def poses(window):
    return sorted(round(math.degrees(station.inputs[0]), 6) % 360 for station in window.session.shown.result.plan.taken)


def field(window, path, switch=False):
    found = window.form.field(path, switch)
    window.form.ensureWidgetVisible(
        next(getattr(found, name) for name in ("box", "line", "paste", "choices") if hasattr(found, name))
    )
    return found


@pytest.mark.parametrize("example", ["crank-rocker", "slider-crank"])
def test_a_newcomer_goes_the_whole_way_with_four_buttons(open_window, reply, example):
    window = open_window(example)
    press_button(window, "Plan a Calibration")
    ghosts = [item for item in window.viewport.picture.frame.items if isinstance(item, Link) and item.ghost]
    assert len(poses(window)) == 8
    assert len(ghosts) >= 16
    assert not window.menus.own.actions["Apply Fit"].isEnabled()
    press_button(window, "Simulate Readings")
    result = window.session.shown.result
    assert "8 simulated readings fitted" in window.status.answer.text()
    assert "Fit" in window.tables.views
    assert window.docks.plots[0].up.words == "Residuals against input"
    press_button(window, "Apply Fit")
    reply("Go On")
    press_button(window, "Open the Mechanism")
    study = window.session.study
    assert study.type == locuslab.load(example).type
    assert not window.viewport_panel.canvases[0].isVisible()
    assert study.problem.mechanism(study.settings).values == pytest.approx(result.fit.values, abs=1e-4)


def test_poses_are_added_dragged_typed_and_removed_on_the_dial(window):
    dial, chosen = dial_of(window), poses(window)
    click(dial, on_dial(window, 200))
    settle(window)
    assert poses(window) == sorted([*chosen, 200])
    drag(window, dial, on_dial(window, 200), on_dial(window, 250, 0.9))
    assert poses(window) == sorted([*chosen, 250])
    assert window.session.document.undo_name == "Move pose 9"
    pointer.double_click(dial, on_dial(window, 250))
    pointer.type_into(window, dial.prompt.line, "10,5°")
    assert poses(window) == sorted([*chosen, 10.5])
    for angle in (10.5, chosen[0]):
        pointer.press(dial, on_dial(window, angle), RIGHT)
        pointer.release(dial, on_dial(window, angle), RIGHT)
        settle(window)
    assert poses(window) == chosen[1:]
    assert "7 poses" in window.status.answer.text()
    for _ in range(5):
        window.commands.undo.trigger()
    assert window.session.study == locuslab.load("calibration")


def test_the_dial_offers_only_the_travel_less_its_margins(open_window):
    window = open_window(calibration(fourbar(TRIPLE_ROCKER), plan={"poses": [0, 30, -40], "margin": 10}))
    dial = dial_of(window)
    for angle, words in ((180, "beyond the travel"), (85, "within the margin")):
        click(dial, on_dial(window, angle))
        assert words in dial.words
        assert len(poses(window)) == 3
    drag(window, dial, on_dial(window, 30), on_dial(window, 120))
    assert poses(window) == [0, 83.8, 320]
    click(dial, on_dial(window, 50, 0.8))
    settle(window)
    assert window.session.study.to_dict()["plan"]["poses"][-1] == {"input": 50, "side": 2}


def test_one_cursor_links_the_dial_the_plot_and_the_table(window):
    first, *_, last = poses(window)
    click(dial_of(window), on_dial(window, last))
    assert math.degrees(window.session.cursor["input"]) % 360 == pytest.approx(last)
    assert window.tables.views["Poses"].rows.lit == {7}
    chart = window.docks.plots[1].area
    click(chart.viewport(), chart.pixels(np.array([[first, output_of((40, 12, 35, 30), first)]]))[0])
    assert math.degrees(window.session.cursor["input"]) == pytest.approx(first)
    assert not window.session.document.modified


def test_dragging_a_chosen_pose_turns_the_pool_into_a_list_while_its_rows_are_in_the_form(window):
    chosen = poses(window)
    drag(window, dial_of(window), on_dial(window, chosen[0]), on_dial(window, 200))
    assert poses(window) == sorted([*chosen[1:], 200])
    assert window.form.field("plan.poses")


def test_dragging_a_length_updates_the_plan_before_it_is_let_go(window):
    before, start = window.status.answer.text(), pointer.label_pixel(window, "mechanism.coupler")
    drag(window, window.viewport, start, start + np.array([8, -5]), let_go=False)
    assert window.session.study.lookup("mechanism.coupler")[2] > 36
    assert window.status.answer.text() != before
    pointer.release(window.viewport, start)
    window.commands.undo.trigger()
    settle(window)
    assert window.status.answer.text() == before


def test_a_machine_and_a_variant_are_set_up_in_the_form(window):
    click(field(window, "machine", switch=True).box, (8, 8))
    settle(window)
    assert field(window, "machine.input").line.text() == "12"
    pointer.type_into(window, field(window, "machine.input").line, "29")
    assert "As built" in notices(window)
    assert "refused" in notices(window)
    pointer.type_into(window, field(window, "variants").line, "Short: input = 11,5; output = 29")
    assert window.session.study.to_dict()["variants"] == {"Short": {"input": 11.5, "output": 29}}
    assert [row.cells[0] for row in window.tables.views["Observability"].rows.table.rows] == [
        "Promised",
        "As built",
        "Short",
    ]
    pane = window.tables.panes[1]
    click(pane.tabs, pane.tabs.tabRect(pane.titles.index("Refusals")).center().toTuple())
    assert window.tables.views["Refusals"].rows.table.rows[-1].cells[2] == "unreachable"


def test_every_switch_of_the_plan_can_be_turned_on_and_off(open_window):
    window = open_window(
        calibration(locuslab.load("slider-crank").replace({"input": "stroke", "output": "crank"}).to_dict())
    )
    for path in (
        "plan.pool.start",
        "plan.pool.stop",
        "plan.choose",
        "plan.poses",
        "plan.poses",
        "simulate",
        "simulate",
    ):
        was = window.session.study
        click(field(window, path, switch=True).box, (8, 8))
        settle(window)
        assert window.session.study != was, path
        assert window.session.shown.result.plan.taken, path
    assert window.form.field("plan.margin")._unit.text() == "mm"
    assert window.form.field("noise.output")._unit.text() == "°"


def test_readings_are_pasted_and_a_bad_paste_changes_nothing(window):
    QGuiApplication.clipboard().setText(
        table_of(TURN, output_of(BUILT, TURN), header="Input,Output").replace(",", "\t").replace(".", ",")
    )
    click(field(window, "readings").paste)
    settle(window)
    study = window.session.study
    assert window.session.shown.result.fit.values == pytest.approx(BUILT)
    assert "13 pasted lines" in field(window, "readings").source.text()
    QGuiApplication.clipboard().setText("input\toutput\n10\tten")
    click(field(window, "readings").paste)
    settle(window)
    assert "row 2, column B (output)" in complaint(window)
    assert window.session.study is study


def test_an_imported_file_is_named_from_where_the_study_is_saved_and_the_report_is_exported(window, reply, tmp_path):
    (tmp_path / "run 1.csv").write_text(table_of(TURN, output_of(BUILT, TURN)))
    reply(tmp_path / "run 1.csv")
    click(field(window, "readings").choose)
    settle(window)
    reply(tmp_path / "plan.locus", tmp_path / "report.html")
    window.commands.save.trigger()
    run(window, window.commands.own_exports["report"])
    assert locuslab.load(tmp_path / "plan.locus").to_dict()["readings"] == "run 1.csv"
    assert "From run 1.csv" in (tmp_path / "report.html").read_text()
    (tmp_path / "run 1.csv").unlink()
    window.commands.solve.trigger()
    settle(window)
    assert "no such file" in notices(window)
    click(field(window, "readings").remove)
    settle(window)
    assert "8 poses" in window.status.answer.text()


def test_the_machine_can_be_assembled_another_way(open_window):
    window = open_window(locuslab.load("pins-in-line").replace({"machine": None}))
    window.menus.own.actions["Assemble the Machine Another Way"].trigger()
    settle(window)
    assert "not assembled as drawn" in notices(window)


def test_any_figure_can_be_chosen_and_copied(window):
    dock = window.docks.plots[0]
    pointer.pick(window, dock.up, "Singular values")
    dock.copy_data.trigger()
    assert QGuiApplication.clipboard().text().splitlines()[0] == "Series\tNumber\tlog₁₀ σ"
    window.files.open("crank-rocker")
    settle(window)
    assert dock.area is dock.chart
    assert dock.chart.traces
    assert dock.across.isVisible()


def test_an_arm_is_planned_simulated_fitted_and_reported(open_window, reply, tmp_path):
    window = open_window("six-axis-arm")
    press_button(window, "Plan a Calibration")
    assert window.session.study.settings.instrument.reads == ("x", "y", "z")
    press_button(window, "Simulate Readings")
    pointer.type_into(window, window.form.field("report.serial").line, "A-1042")
    result = window.session.shown.result
    assert {"Fit", "Accuracy", "Held", "Instrument"} <= {table.title for table in window.session.shown.tables}
    assert result.accuracy.kept_back
    assert result.accuracy.after.max() < result.accuracy.before.max() / 3
    reply(page := tmp_path / "arm.html")
    click(window.menus.tool_bar.widgetForAction(window.commands.own_exports["report"]))
    pointer.until(page.exists)
    assert all(words in page.read_text() for words in ("A-1042", "alpha1", "kept back from the fit"))
    press_button(window, "Apply Fit")
    assert window.session.study.settings.mechanism.settings.links[1][0] == pytest.approx(
        result.fit.dimensions["a2"], abs=1e-5
    )
