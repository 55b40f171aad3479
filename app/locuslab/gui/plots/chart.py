"""A plot of quantities against each other."""

from collections.abc import Iterator

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from locuslab.plugin import LENGTH, Floats, Marker, Plot, Point, Tone
from locuslab.plugin.view.plots import unit_text, with_unit

from ..state.playback import Playback
from ..state.session import Session
from ..viewport.interaction.picking import along_line
from ..widgets.theme import Theme
from . import series
from .area import REACH, AxisStyle, PlotArea
from .series import PlotLine

_STYLES = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine
_RIVAL_TONES = Tone.Z, Tone.X, Tone.Y
_LABEL_SIZE = 0.92  # of the font
_GHOST = -1  # the branch of a pinned result's line


class Chart(PlotArea):
    """A plot of quantities along the branches, in which a drag with the left button moves the cursor."""

    def __init__(self, session: Session, playback: Playback, theme: Theme) -> None:
        super().__init__(session, playback, theme)
        self.plot: Plot | None = None
        self.lines: list[tuple[int, PlotLine]] = []  # with each one's branch
        self._marks: list[tuple[Marker, Floats]] = []
        self._ready = True

    def show_plot(self, plot: Plot | None, refit: bool = False) -> None:
        """Draw the session's answer. The ranges change only when they must, since that is most of the cost."""
        refit = refit or plot != self.plot
        self.plot, self.lines, self._marks = plot, [], []
        shown, pens = self._session.shown, []
        if shown and plot:
            across, ups = shown.quantities[plot.x], [shown.quantities[name] for name in plot.y]
            self._relabel()
            self._to_scale = len(ups) == 1 and all(
                each.unit == LENGTH and each.name != "arc" for each in (across, *ups)
            )
            for line in self._ghost_lines(plot):
                self.lines.append((_GHOST, line))
                pens.append(pg.mkPen(self._theme.faint, width=1, style=Qt.PenStyle.DashLine))
            for branch in reversed(shown.branches_for(self._session.cursor)):
                for number, up in enumerate(ups):
                    x, y = shown.series[across.name][branch.index], shown.series[up.name][branch.index]
                    self.lines.append((branch.index, series.line(across, x, up, y, branch.arcs)))
                    colour = self._theme.branch(shown.colours[branch.index])
                    pens.append(self._pen(number, colour, 1 if up.logarithmic else 1.8))
            items = shown.scene_for(self._session.cursor).items
            markers = (item for item in items if isinstance(item, Marker) and not ups[0].logarithmic)
            self._marks = [(marker, self._places(marker.point)) for marker in markers if marker.point]
            self._marks += [
                (Marker((0, 0), "triangle", Tone.INK, "Peak", up.peak), self._places(up.peak)[[number]])
                for number, up in enumerate(ups)
                if up.peak
            ]
        lines = [line for _, line in self.lines]
        self._draw([(line.x, line.y, pen) for line, pen in zip(lines, pens)], [line.spans for line in lines], refit)

    def _ghost_lines(self, plot: Plot) -> Iterator[PlotLine]:
        for _, shown, cursor, _ in self._session.ghosts.pinned:
            if {plot.x, *plot.y} <= shown.quantities.keys():
                for name in plot.y:
                    for branch in shown.branches_for(cursor):
                        x, y = shown.series[plot.x][branch.index], shown.series[name][branch.index]
                        yield series.line(shown.quantities[plot.x], x, shown.quantities[name], y, branch.arcs)

    def _pen(self, number: int, colour: QColor | str, width: float) -> QPen:
        """Return the pen for the plot's quantity of this number."""
        if self.plot and self.plot.rivals:
            return pg.mkPen(self._theme.tones[_RIVAL_TONES[number % len(_RIVAL_TONES)]], width=width)
        return pg.mkPen(colour, width=width, style=_STYLES[number % len(_STYLES)])

    def _places(self, point: Point | None) -> Floats:
        shown, plot = self._session.shown, self.plot
        if not (shown and plot and point):
            return np.zeros((0, 2))
        quantities = (shown.quantities[name] for name in (plot.x, *plot.y))
        x, *ys = (series.on_axis(quantity, quantity.shown(quantity.read(point))) for quantity in quantities)
        return np.array([(x, y) for y in ys], float)

    def _relabel(self) -> None:
        shown, plot = self._session.shown, self.plot
        if not (shown and plot and {plot.x, *plot.y} <= shown.quantities.keys()):
            return
        unit, across, ups = (
            shown.study.length_unit,
            shown.quantities[plot.x],
            [shown.quantities[name] for name in plot.y],
        )
        heading = with_unit(plot.rivals or series.title([up.label for up in ups]), unit_text(ups[0].unit, unit))
        if self.fontMetrics().horizontalAdvance(heading) * _LABEL_SIZE > self._box.height() + 8 > 8:
            heading = unit_text(ups[0].unit, unit).replace("°", "degrees")  # the title bar has its name
        axes = zip((across.heading(unit), heading), (across, ups[0]))
        self._label(
            [AxisStyle(words, unit_text(each.unit, "") == "°", each.logarithmic) for words, each in axes], len(ups) > 1
        )

    def _paint_over(self, painter: QPainter) -> str:
        shown, theme = self._session.shown, self._theme
        if not (shown and self.lines and self.plot):
            return "No curve to plot"
        marks = [(marker.shape, marker.point, places) for marker, places in self._marks]
        for shape, point, places in [*marks, ("ring", self._session.cursor, self._cursor)]:
            if point:
                self._paint_markers(painter, places, shape, theme.branch(shown.colours[point.branch]))
        if len(self.plot.y) > 1:
            labels = enumerate(series.split_shared_ending([shown.quantities[name].label for name in self.plot.y])[0])
            self._paint_legend(
                painter, [(words, self._pen(number, theme.faint, 1.5), None) for number, words in labels]
            )
        return ""

    def _go_to(self, position: QPointF, stay: bool) -> None:
        """Move the cursor to what is nearest to the pointer. With `stay`, it keeps to its branch."""
        session, pixel = self._session, np.array([position.x(), position.y()])
        if not (session.shown and session.cursor and self.lines):
            return
        if not stay:
            for marker, places in self._marks:
                if marker.point and np.linalg.norm(self.pixels(places) - pixel, axis=1).min() <= REACH:
                    session.go_to(marker.point)
                    return
        found = []
        for branch, line in self.lines:
            if branch == session.cursor.branch or not (stay or branch == _GHOST):
                arc, distance = along_line(self.pixels(np.column_stack(line[:2])), pixel, line.arcs)
                found.append((distance - (branch == session.cursor.branch), branch, arc))
        _, branch, arc = min(found)
        if np.isfinite(arc):
            session.go_to(session.shown.result.branches[branch].at_length(arc))
