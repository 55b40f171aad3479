import gc
import math

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from locuslab.gui.widgets import theme
from locuslab.plugin import Plot
from locuslab.study import examples
from support.pointer import click, drag, pick, pixels_in, settle, until


def test_one_cursor_links_the_plots_the_tables_and_the_scrubber(linkage):
    session, chart, table = linkage.session, linkage.docks.plots[0].chart, linkage.tables.views["Special points"]
    limit = session.shown.result.special_points[3].point
    click(chart.viewport(), chart.pixels(np.degrees([[limit["input"], limit["output"]]]))[0])
    assert session.cursor.values == limit.values
    assert table.rows.lit == {3}
    click(table.viewport(), (30, table.rowViewportPosition(0) + 8))
    assert session.cursor.values == session.shown.result.special_points[0].point.values
    scrubber = linkage.transport.scrubber
    drag(linkage, scrubber, (scrubber.knob_x, 9), (scrubber.width() / 2, 9))
    assert session.cursor.arc == pytest.approx(session.shown.result.branches[0].length / 2, rel=0.02)
    assert f"{math.degrees(session.cursor['input']):.4g}°" in linkage.transport.readout.text()


def test_any_quantity_is_plotted_against_any_other_and_copied(linkage):
    dock = linkage.docks.plots[0]
    pick(linkage, dock.up, "P y")
    pick(linkage, dock.across, "P x")
    assert dock.chart.getPlotItem().getAxis("left").labelText == "P y (mm)"
    dock.copy_data.trigger()
    heading, first, *_ = QGuiApplication.clipboard().text().splitlines()
    assert heading == "Branch\tP x (mm)\tP y (mm)"
    assert list(map(float, first.split())) == pytest.approx([1, *linkage.session.cursor["joints.P"]])
    dock.copy_picture.trigger()
    assert QGuiApplication.clipboard().image().width() == dock.chart.width()


def test_a_table_is_copied(pair):
    pair.tables.views["Branches"].copy()
    rows = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert rows[0][2] == "Length"
    assert float(rows[1][2]) == pytest.approx(19.5059221200352 / 2)


def test_the_theme_and_the_layout_are_remembered_and_plots_are_not(open_window):
    first = open_window("crank-rocker")
    first.commands.themes["dark"].trigger()
    first.commands.add_plot.trigger()
    first.docks.plots[1].close()
    first.docks.plots[2].setFloating(True)
    pick(first, first.docks.plots[0].up, "Coupler")
    first.resize(1200, 760)
    settle(first)
    first.close()
    second = open_window("crank-rocker")
    assert second.theme.name == "dark"
    assert pixels_in(second.viewport, second.theme.canvas) > 100_000
    assert [dock.isVisible() for dock in second.docks.plots] == [True, True, True]
    assert second.docks.plots[2].isFloating()
    assert second.size() == first.size()
    assert second.docks.plots[0].chart.plot == Plot("input", ("output",))


def test_corrupt_settings_do_not_stop_it(open_window, home):
    home.mkdir()
    (home / "settings.ini").write_bytes(b'[General]\nrecent=7\nplots="[3]"\ntheme=\xff\nlayout="\\"AAAA\\""\n[[')
    assert open_window("hoecken").session.shown.result.solved


def test_two_clicks_in_the_gallery_give_a_solved_moving_study(pair):
    click(pair.menus.tool_bar.widgetForAction(pair.commands.gallery))
    until(lambda: len(pair.gallery.cards) == len(examples()))
    until(lambda: all(not card.picture.pixmap().isNull() for card in pair.gallery.cards.values()))
    types = pair.gallery.types
    assert pair.gallery.width() <= 1280
    click(
        types.viewport(),
        types.visualItemRect(types.findItems("Planar linkage", Qt.MatchFlag.MatchExactly)[0]).center().toTuple(),
    )
    click(pair.gallery.cards["hoecken"])
    settle(pair)
    assert pair.session.study.type == "linkage"
    assert pair.viewport.camera.flat
    until(lambda: pair.session.cursor.arc > 0.1)


def test_further_plots_are_different_and_do_not_grow_the_window(linkage):
    linkage.resize(1280, 690)
    for _ in range(4):
        linkage.commands.add_plot.trigger()
        settle(linkage)
    assert linkage.height() == 690
    assert len({dock.chart.plot for dock in linkage.docks.plots}) == 7


def test_no_widget_can_be_collected_while_the_theme_changes(application):
    class Watcher(QWidget):
        def changeEvent(self, event):
            if event.type() == QEvent.Type.StyleChange:
                collecting.append(gc.isenabled())

    collecting, watcher = [], Watcher()
    watcher.ensurePolished()
    for name in ("dark", "light"):
        theme.apply(theme.resolve(name))
    watcher.deleteLater()
    assert set(collecting) == {False}
    assert gc.isenabled()
