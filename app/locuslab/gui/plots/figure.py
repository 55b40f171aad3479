"""Draw a plugin's own figure: its series, and the heat map under them."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPen

from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.plugin import Figure, Floats, Point, Series, Tone, rounded
from locuslab.study.export import Cell

from ..state.playback import Playback
from ..state.session import Session
from ..state.study_view import PlotChoice
from ..viewport.render import ink
from ..widgets.theme import Theme
from ..workers.outcomes import cause_of
from . import key
from .area import REACH, PlotArea
from .axis import AxisStyle
from .heat_map import Cells

_ROUNDING = 1e-11


def places_of(series: Series) -> Floats:
    """Return a series' places as an (n, 2) array."""
    return np.column_stack([np.asarray(series.x, float), np.asarray(series.y, float)])


def _usual_sizes(figure: Figure) -> Floats:
    """Return the median size of the values on each axis, or zero for a logarithmic one, on which all sizes count."""
    sizes = np.abs(np.vstack([np.zeros((0, 2)), *map(places_of, figure.series)]))
    sizes = sizes[np.isfinite(sizes).all(axis=1)]
    return np.median(sizes, axis=0) * np.logical_not(figure.logarithmic) if len(sizes) else np.zeros(2)


class FigureChart(PlotArea):
    """The plot of a `Figure`.

    A click on a marker goes to its point. On a heat map, the pointer reads values and may pick a place.
    """

    has_legend = True

    def __init__(self, session: Session, playback: Playback, theme: Theme) -> None:
        super().__init__(session, playback, theme)
        self.figure: Figure | None = None
        self.cells: Cells | None = None
        self._title, self._scales = "", [AxisStyle("")] * 2
        self._series: list[tuple[Series, Floats]] = []
        self._at_cursor: Floats = np.zeros((0, 2))
        self._usual: Floats = np.zeros(2)
        self._image = pg.ImageItem(axisOrder="row-major")
        self._image.setZValue(-1)
        self._box.addItem(self._image, ignoreBounds=True)
        self._picking: Cells | None = None  # kept through a drag, in which the figure may go away
        self._ready = True

    def show_figure(self, figure: Figure | None, choice: PlotChoice, refit: bool = False) -> None:
        """Draw a figure, or the words for there being none."""
        if figure is not self.figure and not self._picking:
            self.reading = ""
        self.figure = figure
        if figure:
            self._scales = [
                AxisStyle(heading, heading.endswith("(°)"), is_log and not figure.heat_map)
                for heading, is_log in zip((figure.x, figure.y), figure.logarithmic)
            ]
        self._series = [(series, self._positions(places_of(series))) for series in (figure.series if figure else ())]
        self._usual = _usual_sizes(figure) if figure else np.zeros(2)
        self.cells = Cells(figure.heat_map) if figure and figure.heat_map else None
        spans = [(places[:, 0], places[:, 1]) for _, places in self._series]
        if figure:
            refit, self._title = refit or figure.title != self._title, figure.title
            self._label(
                self._scales, bool(self.cells or figure.cursor) or any(series.legend for series in figure.series)
            )
        self._image.setVisible(self.cells is not None)
        if self.cells:
            self._image.setImage(self.cells.colours(self._theme), levels=(0, 255))
            self._image.setRect(self.cells.rectangle())
            spans.append((self.cells.corners[:, 0], self.cells.corners[:, 1]))
        lines = [(places, self._pen(series)) for series, places in self._series if not series.shape]
        self._draw(lines, spans, refit, (choice.x_range, choice.y_range))

    def _positions(self, places: Floats) -> Floats:
        """Convert (n, 2) values to positions on the axes."""
        return np.column_stack([style.positions(values) for style, values in zip(self._scales, places.T)])

    def _tidied(self, place: Floats) -> Floats:
        """Return a place with zero for what is only rounding beside the usual sizes along each axis."""
        return np.where(np.abs(place) <= _ROUNDING * self._usual, 0.0, place)

    def data_rows(self) -> list[list[Cell]]:
        """Return the figure's numbers for a spreadsheet: the heat map's cells, and then the series."""
        if self.figure is None:
            return []
        rows: list[list[Cell]] = []
        if self.cells:
            rows += [[self.figure.x, self.figure.y, self.cells.heat_map.label or "Value"], *self.cells.rows()]
        if self._series:
            rows.append(["Series", self.figure.x, self.figure.y])
        for number, (series, _) in enumerate(self._series, 1):
            rows += ([series.legend or number, x, y] for x, y in places_of(series).tolist() if y == y)
        return rows

    def _pen(self, series: Series) -> QPen:
        style = Qt.PenStyle.DashLine if series.dashed else Qt.PenStyle.SolidLine
        return pg.mkPen(self._theme.colour(series.colour), width=1.8, style=style)

    def _place_cursor(self, point: Point | None) -> Floats:
        if not (point and self.figure and self.figure.cursor):
            return np.zeros((0, 2))
        try:
            with blaming(self._session.study.problem):
                self._at_cursor = np.array(self.figure.cursor(point), float).reshape(-1, 2)
                return self._positions(self._at_cursor)
        except PluginError as error:
            self._session.warn(str(error))
            return np.zeros((0, 2))

    def _paint_over(self, painter: QPainter) -> str:
        if not (self.figure and (self._series or self.cells)):
            return self.figure.when_empty if self.figure else "Not solved"
        theme, left = self._theme, 0.0
        for series, places in self._series:
            if series.shape:
                self._paint_markers(painter, places, series.shape, theme.colour(series.colour))
        ring = theme.colour(self._series[0][0].colour if self._series and len(self._cursor) == 1 else Tone.INK)
        self._paint_markers(painter, self._cursor, "ring", ring)
        legend = [(each.legend, self._pen(each), each.shape) for each, _ in self._series if each.legend]
        legend = list({entry[0]: entry for entry in legend[::-1]}.values())[::-1]
        if self.cells:
            left = self.cells.paint_colour_bar(painter, QPointF(4, self._key_box().center().y()), theme)
            legend[:0] = (
                (name, QPen(colour, 9, c=Qt.PenCapStyle.FlatCap), None) for name, colour in self.cells.legend(theme)
            )
        box = self._key_box()
        box.setLeft(max(left, box.left()))
        if len(self._cursor) == 1 and np.isfinite(self._cursor).all():
            x, y = self._tidied(self._at_cursor[0])
            box.setLeft(key.paint_values(painter, box, [key.Entry("", f"{y:.4g}"), key.Entry("at", f"{x:.4g}")], theme))
        key.paint_legend(painter, box, legend if self.has_legend else [], theme)
        return ""

    def _reading_at(self, position: QPointF) -> tuple[str, QPointF | None]:
        """Read the nearest place of a series if one is within reach, and otherwise the heat map's cell."""
        nearest, words, spot = 2.0 * REACH, self.cells.words_at(self._place(position)) if self.cells else "", None
        for series, places in (each for each in self._series if len(each[1]) and self.figure):
            pixels = self.pixels(places)
            gaps = np.nan_to_num(np.linalg.norm(pixels - position.toTuple(), axis=1), nan=np.inf)
            if gaps[index := gaps.argmin()] < nearest:
                pairs = zip(self.axes[::-1], self._tidied(places_of(series)[index])[::-1])
                values = (f"{axis.heading} {value:.5g}" for axis, value in pairs)
                nearest, spot = gaps[index], ink.point(pixels[index].tolist())
                words = "\n".join(filter(None, [series.legend, *values]))
        return words, spot

    @property
    def is_picking(self) -> bool:
        """Whether the pointer is dragging over the heat map, and so editing the study."""
        return self._picking is not None

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._picking:
            self._picking = None
            self._session.end_drag()

    def _place(self, position: QPointF) -> Floats:
        return np.array(self._box.mapSceneToView(position).toTuple())

    def _go_to(self, position: QPointF, stay: bool) -> None:
        on_cell = self.cells and self.cells.heat_map.pick and self.cells.words_at(self._place(position))
        if on_cell and not stay:
            self._picking = self.cells
            self._session.begin_drag(f"Pick from {self._title}")
        if self._picking:
            self._pick(self._picking, position)
        elif stay or not self._choose(position):
            self._move_cursor(position)

    def _choose(self, position: QPointF) -> bool:
        """Make the changes of the nearest place within reach that has any. Return whether there is one."""
        found = [
            (float(np.linalg.norm(pixel - position.toTuple())), changes)
            for series, places in self._series
            for pixel, changes in zip(self.pixels(places) if series.changes else (), series.changes)
            if changes
        ]
        distance, changes = min(found, key=lambda pair: pair[0], default=(np.inf, {}))
        if distance <= 2 * REACH and self._session.up_to_date:
            try:
                self._session.edit(changes, f"Pick from {self._title}")
            except (StudyError, PluginError) as error:
                self._read(position, cause_of(error))
        return distance <= 2 * REACH

    def _pick(self, cells: Cells, position: QPointF) -> None:
        """Edit the study by the map's nearest place, with no more digits than the pointer can aim at."""
        aimed = [rounded(value, pixel) for value, pixel in zip(self._place(position), self._box.viewPixelSize())]
        x, y = np.clip(aimed, cells.first, cells.last).tolist()
        try:
            with blaming(self._session.study.problem):
                if cells.heat_map.pick and self._session.dragging:
                    self._session.edit(cells.heat_map.pick(x, y))
        except (StudyError, PluginError) as error:
            self._read(position, cause_of(error))
        else:
            self._read(position, f"{x:.6g}, {y:.6g}")

    def _move_cursor(self, position: QPointF) -> None:
        """Go to the nearest point of a line, or to that of a marker within reach."""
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
