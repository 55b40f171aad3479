"""The Explore panel and the bifurcation diagram, by pointer."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtTest import QTest

from locuslab import Study
from locuslab.gui.state.document import Document
from support.pointer import choose, click, drag, move, pixel_of, point_at, run, settle, type_into, until


def opened(window, page):
    run(window, window.commands.explorations[page])
    QTest.qWait(30)
    return window.explorer.pages[page]


def press(window, button):
    click(button)
    QTest.qWait(30)
    settle(window)


@pytest.fixture
def mapped(linkage):
    page = opened(linkage, 0)
    choose(linkage, page.count, "25 × 25")
    until(lambda: not page.busy, 120)
    return page


def test_dragging_the_dot_changes_the_linkage_in_one_step_and_keeps_the_map(linkage, mapped):
    chart, drawn = mapped.chart, mapped.drawn
    assert chart.dot.tolist() == [[40, 12]]
    drag(linkage, chart.viewport(), chart.pixels(chart.dot)[0], chart.pixels(np.array([[10.0, 25.0]]))[0])
    settle(linkage)
    assert chart.dot[0] == pytest.approx([10, 25], abs=0.6)
    assert linkage.session.shown.summary.startswith("Grashof double-crank")
    move(chart.viewport(), chart.pixels(np.array([[10.0, 35.0]]))[0])
    assert chart.reading.startswith("2 circuits: input turns, output turns")
    run(linkage, linkage.commands.undo)
    assert (chart.dot.tolist(), mapped.drawn, mapped.busy) == ([[40, 12]], drawn, False)
    assert "input turns, output rocks" in mapped.legend.text()
    assert not mapped.legend.visibleRegion().isEmpty()


def test_a_map_is_out_of_date_while_another_setting_is_dragged_and_is_then_made_again(linkage, mapped):
    session, drawn = linkage.session, mapped.drawn
    session.begin_drag("Change Output")
    session.edit({"output": 33})
    assert mapped.chart.stale
    session.end_drag()
    until(lambda: not mapped.busy, 120)
    assert not mapped.chart.stale
    assert mapped.drawn is not drawn


def test_a_map_is_exported_as_a_picture_and_tables(linkage, mapped, reply, tmp_path):
    for name, file in ((".svg", "map.svg"), ("table", "map.csv"), ("boundaries", "lines.csv")):
        reply(tmp_path / file)
        run(linkage, mapped.exports[name])
    assert "It cannot be assembled" in (tmp_path / "map.svg").read_text("utf-8")
    rows = list(csv.reader((tmp_path / "map.csv").read_text("utf-8").splitlines()))
    assert (rows[0], len(rows)) == (["Ground (mm)", "Input (mm)", "Kind", "Remark"], 626)
    assert (tmp_path / "lines.csv").read_text("utf-8").count("\n") > 200


def test_bad_choices_for_a_map_are_said_and_closing_it_brings_the_plots_back(linkage, mapped):
    type_into(linkage, mapped.up.low, "99")
    until(lambda: not mapped.busy)
    assert mapped.status.text().startswith("Input: its range must rise")
    press(linkage, linkage.explorer.closer)
    assert linkage.docks.plots[0].isVisible()


def test_beside_the_panel_the_tables_are_tabs_of_one_pane(linkage):
    titles = [pane.titles for pane in linkage.tables.panes]
    opened(linkage, 1)
    assert [pane.titles for pane in linkage.tables.panes] == [[*titles[0], *titles[1]]]
    press(linkage, linkage.explorer.closer)
    assert [pane.titles for pane in linkage.tables.panes] == titles


def test_a_wiper_is_optimised_by_pointer(linkage):
    page = opened(linkage, 1)
    for _ in range(2):
        press(linkage, page.settings.adder)
        press(linkage, page.conditions.adder)
    choose(linkage, page.goal.score, "Least transmission angle")
    for line, value in zip(page.conditions.lines, ("100", "1")):
        choose(linkage, line.relation, "equal to")
        type_into(linkage, line.value, value)
    click(page.run)
    until(lambda: not page.busy, 120)
    settle(linkage)
    assert linkage.session.shown.tables[0].rows[0].cells[3:] == ["100°", "38.4°", "1.000"]
    assert ("Swing (°)", 48.24587, 100) in [row.cells for row in page.table.rows.table.rows]
    run(linkage, linkage.commands.undo)
    assert (linkage.session.study.settings.input, page.table.rows.table.rows) == (12, ())


def test_the_optimiser_can_be_cancelled_and_offers_what_came_nearest(linkage):
    page, study = opened(linkage, 1), linkage.session.study
    choose(linkage, page.goal.relation, "equal to")
    press(linkage, page.run)
    assert page.verdict.text() == "Swing, value: type a number."
    type_into(linkage, page.goal.value, "400")
    click(page.run)
    click(page.run)
    settle(linkage)
    assert page.verdict.text().startswith("Stopped")
    press(linkage, page.run)
    assert page.verdict.text().startswith("No design was found with swing equal to 400°")
    assert linkage.session.study == study
    press(linkage, page.take)
    assert linkage.session.document.undo_name == "Optimise"


def test_a_tolerance_study_by_pointer(linkage, reply, tmp_path):
    page = opened(linkage, 2)
    choose(linkage, page.settings.lines[0].setting, "Input")
    press(linkage, page.conditions.adder)
    type_into(linkage, page.conditions.lines[0].value, "48.2459")
    type_into(linkage, page.samples, "100")
    click(page.run)
    until(lambda: page.swept, 120)
    assert f"a yield of {(page.swept.table['input'] > 12).mean():.1%}" in page.verdict.text()
    assert page.chart.figure.title == "Swing"
    reply(tmp_path / "sweep.csv")
    QTest.qWait(30)
    press(linkage, page.export)
    assert (tmp_path / "sweep.csv").read_bytes().count(b"\n") == 101


@pytest.mark.parametrize("into_file", [False, True])
def test_a_sweep_outlasts_its_study_only_if_it_goes_into_a_file(linkage, reply, tmp_path, into_file):
    page, said = opened(linkage, 2), []
    linkage.session.jobs.announced.connect(said.append)
    type_into(linkage, page.samples, "100")
    if into_file:
        reply(tmp_path / "sweep.csv")
    click(page.into_file if into_file else page.run)
    [task] = linkage.session.jobs.tasks
    linkage.session.open(Document(Study.new("surfaces")))
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    until(lambda: not linkage.session.jobs.tasks, 120)
    assert task.cancelled != into_file
    assert [words.partition(":")[0] for words in said] == ["sweep.csv"] * into_file
    assert not into_file or (tmp_path / "sweep.csv").read_bytes().count(b"\n") == 101


@pytest.mark.parametrize(
    "example", ["ellipsoid-cylinder", "excavator", "boom", "calibration", "foot-path", "cassini", "cutter"]
)
def test_every_problem_type_offers_its_numbers(open_window, example):
    window = open_window(example)
    page = opened(window, 2)
    picker = page.settings.lines[0].setting
    labels = [picker.itemText(k) for k in range(picker.count())]
    assert len(set(labels)) == len(labels) > 0
    window.files.may_discard = lambda *question: True
    window.files.open("crank-rocker")
    until(lambda: window.explorer is None)


def test_a_study_with_no_numbers_says_what_to_do(open_window):
    assert "no number to vary" in opened(open_window(Study.new("equations")), 0).status.text()


def test_a_bifurcation_diagram_is_read_and_another_parameter_is_varied_with_one_click(open_window):
    window = open_window("hodgkin-huxley")
    [point] = window.session.shown.result.branches[0].at_value("I", 80)
    pixel = pixel_of(window, (80, point["V"]))
    assert point_at(window, pixel).startswith("Unstable")
    click(window.viewport, pixel)
    held = window.session.cursor["I"]
    assert held == pytest.approx(80, abs=1)
    [figure] = [dock.figure_chart for dock in window.docks.plots if getattr(dock.plotted, "title", "") == "Eigenvalues"]
    assert (figure._cursor[:, 0] > 0).sum() == 2
    view = window.tables.views["Vary"]
    row = [each.cells[0] for each in view.rows.table.rows].index("gNa")
    click(view.viewport(), view.visualRect(view.rows.index(row, 0)).center().toTuple())
    settle(window)
    assert list(window.session.shown.scene.axes) == ["gNa", "V"]
    assert window.session.study.parameters["I"] == pytest.approx(held, rel=1e-3)
