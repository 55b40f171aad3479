"""A figure's heat map is drawn, read and picked from."""

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication

from locuslab import Study
from locuslab.plugin import Figure, HeatMap, Series, StudyError
from support.pointer import click, drag, move, settle, until
from support.samples import Kepler

X, Y = np.linspace(0.1, 0.9, 5), np.linspace(0, 2, 3)
VALUES = np.array([[0, 1, 2, 3, 4], [5, 6, np.nan, 8, 9], [10, 11, 12, 13, 14]])


def pick(x, y):
    if y > 1.5:
        raise StudyError("that is too high")
    return {"eccentricity": x}


@pytest.fixture
def show(open_window, install):
    def show(heat_map):
        class Mapped(Kepler):
            def plots(self, result):
                return []

            def figures(self, result):
                here = Series([result.settings.eccentricity], [1.3], shape="ring", legend="This design")
                return [Figure("Map", "Eccentricity", "Height", [here], heat_map=heat_map)]

        install(Mapped())
        window = open_window(Study.new("kepler"))
        return window, window.docks.plots[0].area

    return show


def pixel(chart, x, y):
    return chart.pixels(np.array([[x, y]]))[0]


def colour(chart, x, y):
    return chart.viewport().grab().toImage().pixelColor(*pixel(chart, x + 0.03, y + 0.1).round().astype(int)).name()


def test_cells_are_coloured_by_value_and_an_unsolved_one_is_blank(show):
    window, chart = show(HeatMap(X, Y, VALUES, "Speed"))
    assert (colour(chart, 0.1, 0), colour(chart, 0.9, 2)) == ("#440154", "#fde725")  # the ends of viridis
    assert colour(chart, 0.5, 1) == window.theme.canvas


def test_the_pointer_reads_a_cell_and_copy_gives_them_all(show):
    window, chart = show(HeatMap(X, Y, VALUES % 2, "Kind", categories=["even", "=odd"]))
    for place, words in [((0.72, 1.2), "Kind: even  at 0.7, 1"), ((0.5, 0.9), "Kind: not solved  at 0.5, 1")]:
        move(chart.viewport(), pixel(chart, *place))
        until(lambda words=words: chart.reading == words)
    assert window.docks.plots[0].paper_plot().file(".pdf").startswith(b"%PDF")
    window.docks.plots[0].copy_data.trigger()
    lines = QGuiApplication.clipboard().text().splitlines()
    assert lines[:2] == ["Eccentricity\tHeight\tKind", "0.1\t0.0\teven"]
    assert lines[2].endswith("\t'=odd")


def test_a_drag_over_the_map_is_one_edit_and_stays_on_the_map(show):
    window, chart = show(HeatMap(X, Y, VALUES, pick=pick))
    drag(window, chart.viewport(), pixel(chart, 0.3, 0.5), pixel(chart, 1.02, 0.5))
    assert window.session.study.settings.eccentricity == 0.9
    assert window.session.document.undo_name == "Pick from Map"
    window.commands.undo.trigger()
    settle(window)
    assert not window.session.document.modified
    click(chart.viewport(), pixel(chart, 0.3, 1.9))
    assert chart.reading == "that is too high"
    assert not window.session.document.modified


@pytest.mark.parametrize(
    "arguments, words",
    [
        ((X, Y, VALUES.T), r"shape \(3, 5\)"),
        ((X**2, Y, VALUES), "x of a HeatMap must be two or more numbers that rise in equal steps"),
        ((X, Y[::-1], VALUES), "y of a HeatMap"),
        ((X, Y, VALUES, "", ["one", "two"]), "from 0 to 1"),
    ],
)
def test_a_map_that_would_be_drawn_wrong_is_refused(arguments, words):
    with pytest.raises(ValueError, match=words):
        HeatMap(*arguments)
