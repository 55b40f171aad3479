"""Reading, choosing, zooming, keeping and exporting plots, by pointer."""

import math
import re
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt

import locuslab
from locuslab.gui.plots import key
from locuslab.gui.state.document import Document
from locuslab.gui.state.study_view import PlotChoice
from locuslab.plugin import Figure, Plot, Series
from support import pointer
from support.samples import STEERING, Kepler


def pixel_on(chart, x, y):
    return chart.pixels(np.array([[x, y]]))[0]


def shown_plots(window):
    return [dock.plotted for dock in window.docks.plots if dock.isVisible()]


def test_the_cursors_values_are_always_shown_and_the_pointer_reads_exact_ones(linkage):
    chart, cursor = linkage.docks.plots[0].chart, linkage.session.cursor
    assert [entry.value for entry in chart.key] == [f"{math.degrees(cursor['output']):.5g}°", "60°"]
    [there] = linkage.session.shown.result.branches[0].at_value("input", math.radians(-30))
    pointer.move(chart.viewport(), pixel_on(chart, -30, math.degrees(there["output"])))
    output, input = map(float, re.fullmatch(r"Output (.*)°\nInput (.*)°", chart.reading).groups())
    [read] = linkage.session.shown.result.branches[0].at_value("input", math.radians(input))
    assert (input, output) == (pytest.approx(-30, abs=3), pytest.approx(math.degrees(read["output"]), abs=0.01))
    assert linkage.session.cursor is cursor


def test_the_picker_is_grouped_and_a_second_unit_gets_the_right_axis_and_a_third_is_refused(linkage):
    dock = linkage.docks.plots[1]
    pointer.pick(linkage, dock.up, "P x")
    assert {"Variables", "Transmission", "Joint P", "Solver"} <= {option.group for option, _ in dock.up.list.rows}
    pointer.pick(linkage, dock.up, "P speed", tick=True)
    pointer.pick(linkage, dock.up, "Output", tick=True)
    assert dock.plotted.y == ("P.x", "P.v")
    speeds = np.concatenate([*linkage.session.shown.series["P.v"].values()])
    low, high = dock.chart.ranges[2]
    assert low < speeds.min() < speeds.max() < high < speeds.max() + np.ptp(speeds)
    assert all(pointer.pixels_in(dock.chart, linkage.theme.quantities[number]) > 30 for number in (0, 1))


def test_zoom_by_wheel_on_one_axis_and_by_box_and_fit_again(linkage):
    chart = linkage.docks.plots[0].chart
    across, up = chart.ranges
    pointer.wheel(chart.viewport(), np.add(pixel_on(chart, 0, up[0]), (0, 8)), 3)
    assert np.ptp(chart.ranges[0]) < 0.6 * np.ptp(across)
    assert chart.ranges[1] == pytest.approx(up)
    pointer.double_click(chart.viewport(), (170, 60))
    assert chart.ranges[0] == pytest.approx(across)
    start, end = pixel_on(chart, -90, 140), pixel_on(chart, 45, 0)
    pointer.press(chart.viewport(), start, keys=Qt.KeyboardModifier.ControlModifier)
    pointer.move(chart.viewport(), end)
    pointer.release(chart.viewport(), end)
    assert np.ravel(chart.ranges) == pytest.approx([-90, 45, 0, 140], abs=4)


def test_a_right_click_offers_a_logarithmic_axis(linkage):
    dock = linkage.docks.plots[1]
    pointer.click(dock.chart.viewport(), (170, 60), pointer.RIGHT)
    pointer.in_menu(linkage, dock.menu, "Logarithmic Vertical Axis")
    assert 40 < 10 ** dock.chart.ranges[1][0] < 51 < 89 < 10 ** dock.chart.ranges[1][1] < 100


def test_residuals_are_no_default_but_one_click_away(open_window):
    window = open_window("pitchfork")
    assert len(shown_plots(window)) == 2
    pointer.click(window.status.residual)
    assert shown_plots(window)[2] == Plot("arc", ("residual",))


def test_plots_and_the_camera_are_saved_with_their_study_and_leak_into_no_other(pair, tmp_path, reply):
    usual, azimuth = shown_plots(pair), pair.viewport.camera.azimuth
    pointer.pick(pair, pair.docks.plots[0].up, "z")
    pointer.click(pair.docks.plots[1].closer)
    pointer.wheel(pair.docks.plots[0].chart.viewport(), (170, 60), 2)
    pointer.drag(pair, pair.viewport, (20, 200), (90, 230))
    chosen, ranges, camera = shown_plots(pair), pair.docks.plots[0].chart.ranges, pair.viewport.camera
    reply(tmp_path / "kept.locus")
    pointer.run(pair, pair.commands.save)
    pair.files.open("ellipsoid-cylinder")
    pointer.settle(pair)
    assert (shown_plots(pair), pair.viewport.camera.azimuth) == (usual, azimuth)
    pair.files.open(tmp_path / "kept.locus")
    pointer.settle(pair)
    assert shown_plots(pair) == chosen != usual
    assert np.ravel(pair.docks.plots[0].chart.ranges) == pytest.approx(np.ravel(ranges))
    again = pair.viewport.camera
    assert (again.azimuth, again.scale, *again.centre) == pytest.approx((camera.azimuth, camera.scale, *camera.centre))
    assert not pair.isWindowModified()
    pointer.pick(pair, pair.docks.plots[0].up, "y")
    assert pair.isWindowModified()


def test_a_stored_plot_of_what_the_study_no_longer_has_gives_way(open_window):
    study = locuslab.load("crank-rocker").replace({"view.plots": [{"x": "input", "y": ["gone"]}]})
    assert shown_plots(open_window(study))[0] == Plot("input", ("output",))


def test_only_two_lengths_get_equal_scales(open_window):
    window = open_window(locuslab.Study.from_dict(STEERING))
    dock = window.docks.plots[0]
    pointer.pick(window, dock.up, "Mechanical advantage")
    assert not dock.chart.to_scale
    pointer.pick(window, dock.up, "C y")
    pointer.pick(window, dock.across, "C x")
    assert dock.chart.has_equal_scales


@pytest.mark.parametrize("kind", ["PDF", "SVG", "PNG"])
def test_a_plot_is_exported_for_a_paper_with_the_users_text_as_text(open_window, tmp_path, reply, kind):
    window = open_window(locuslab.load("crank-rocker").replace({"measures": {"cost": "x(P) [$a^$ <b>]"}}))
    dock, path = window.docks.plots[0], tmp_path / f"figure.{kind.lower()}"
    reply(path)
    pointer.click(dock.chart.viewport(), (170, 60), pointer.RIGHT)
    pointer.in_menu(window, dock.menu, f"Export as {kind}…")
    if kind == "PNG":
        assert Image.open(path).size == (2880, 1980)
    else:
        assert (b"%PDF" if kind == "PDF" else b"cost ($a^$ &lt;b&gt;)") in path.read_bytes()


def test_a_figure_for_a_paper_has_the_values_of_its_bifurcations(open_window, tmp_path, reply):
    window = open_window("fitzhugh-nagumo")
    dock = window.docks.plots[2]
    reply(tmp_path / "figure.svg")
    pointer.click(dock.area.viewport(), (170, 60), pointer.RIGHT)
    pointer.in_menu(window, dock.menu, "Export as SVG…")
    assert all(f">{value}<" in (tmp_path / "figure.svg").read_text("utf-8") for value in (0.3313, 1.419))


def test_a_new_measure_gets_a_plot_though_every_dock_is_taken(open_window):
    window = open_window("double-wishbone")
    pointer.type_into(window, window.form.field("measures").line, "height = z(hub)")
    assert [plot.x for plot in shown_plots(window) if plot.y == ("height",)] == ["travel"]


def test_a_key_that_is_too_long_for_one_row_names_every_line_in_more(open_window):
    window = open_window("geared-arm")
    names = tuple(name for name in window.session.shown.quantities if name.endswith((" effort", " power")))
    window.docks.plots[0].choose(PlotChoice("t", names[:4]))
    pointer.settle(window)
    chart = window.docks.plots[0].chart
    words, box = [], chart._key_box()
    painter = Mock(fontMetrics=chart.fontMetrics, drawText=lambda place, text: words.append(text))
    key.paint_values(painter, box, chart.key, window.theme)
    assert box.height() > key.ROW
    assert {entry.value for entry in chart.key if entry.colour} <= {*words}


def test_a_heading_that_is_too_long_gives_only_what_the_lines_have_in_common(open_window):
    window = open_window("stewart-platform")
    dock = window.docks.plots[0]
    dock.choose(PlotChoice("t", tuple(name for name in window.session.shown.quantities if name.endswith(" effort"))))
    pointer.settle(window)
    assert dock.up.words.startswith("Effort: ")
    assert dock.up.fitted_words == "Effort"


def test_a_figure_reads_rounding_as_zero_unless_its_axis_is_logarithmic(open_window, install):
    class Rounded(Kepler):
        def plots(self, result):
            return []

        def figures(self, result):
            series = [Series([1, 2, 3], [4, 1e-14, 5])]
            return [Figure(f"Log {log}", "x", "y", series, logarithmic=(False, log)) for log in (False, True)]

    install(Rounded())
    window = open_window(locuslab.Study.new("kepler"))
    for dock, height, words in zip(window.docks.plots, (0, -14), ("y 0", "y 1e-14")):
        pointer.move(dock.area.viewport(), dock.area.pixels(np.array([[2, height]]))[0])
        pointer.until(lambda dock=dock: dock.area.reading)
        assert dock.area.reading == f"{words}\nx 2"


def test_an_empty_sheet_keeps_no_heading_of_the_study_before_it(linkage):
    assert linkage.docks.plots[0].up.words == "Output"
    linkage.session.open(Document(locuslab.Study.from_dict({"type": "linkage", "joints": {}, "links": {}})))
    pointer.settle(linkage)
    assert {dock.up.words for dock in linkage.docks.plots} == {"Quantity"}
