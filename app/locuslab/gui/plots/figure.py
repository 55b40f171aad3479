"""A plugin's own figure."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPen

from locuslab.errors import PluginError
from locuslab.host import blaming
from locuslab.plugin import Figure, Floats, Point, Series

from ..state.playback import Playback
from ..state.session import Session
from ..widgets.theme import Theme
from .area import REACH, AxisStyle, PlotArea


def places_of(series: Series) -> Floats:
    return np.column_stack([np.asarray(series.x, float), np.asarray(series.y, float)])


class FigureChart(PlotArea):
    """A click on a marker goes to its point."""

    def __init__(self, session: Session, playback: Playback, theme: Theme) -> None:
        super().__init__(session, playback, theme)
        self.figure: Figure | None = None
        self._title = ""
        self._series: list[tuple[Series, Floats]] = []
        self._ready = True

    def show_figure(self, figure: Figure | None, refit: bool = False) -> None:
        self.figure, self._series = (
            figure,
            [(series, places_of(series)) for series in (figure.series if figure else ())],
        )
        if figure:
            refit, self._title = refit or figure.title != self._title, figure.title
            styles = [AxisStyle(heading, heading.endswith("(°)")) for heading in (figure.x, figure.y)]
            self._label(styles, any(series.legend for series in figure.series))
        lines = [(places[:, 0], places[:, 1], self._pen(series)) for series, places in self._series if not series.shape]
        self._draw(lines, [(places[:, 0], places[:, 1]) for _, places in self._series], refit)

    def _pen(self, series: Series) -> QPen:
        style = Qt.PenStyle.DashLine if series.dashed else Qt.PenStyle.SolidLine
        return pg.mkPen(self._theme.colour(series.colour), width=1.8, style=style)

    def _places(self, point: Point | None) -> Floats:
        if not (point and self.figure and self.figure.cursor):
            return np.zeros((0, 2))
        try:
            with blaming(self._session.study.problem):
                return np.array([self.figure.cursor(point)], float).reshape(1, 2)
        except PluginError as error:
            self._session.warn(str(error))
            return np.zeros((0, 2))

    def _paint_over(self, painter: QPainter) -> str:
        if not (self.figure and self._series):
            return self.figure.when_empty if self.figure else "Not solved"
        for series, places in self._series:
            if series.shape:
                self._paint_markers(painter, places, series.shape, self._theme.colour(series.colour))
        self._paint_markers(painter, self._cursor, "ring", self._theme.colour(self._series[0][0].colour))
        self._paint_legend(
            painter, [(each.legend, self._pen(each), each.shape) for each, _ in self._series if each.legend]
        )
        return ""

    def _go_to(self, position: QPointF, stay: bool) -> None:
        """A line's points are the places between which a drag moves."""
        found = []
        for series, places in self._series:
            distances = np.linalg.norm(self.pixels(places[: len(series.points)]) - position.toTuple(), axis=1)
            own = [(distance, point) for distance, point in zip(distances.tolist(), series.points) if point]
            found += [
                (distance - REACH * bool(series.shape), point)
                for distance, point in own
                if not series.shape or distance <= REACH
            ]
        if found:
            self._session.go_to(min(found, key=lambda pair: pair[0])[1])
