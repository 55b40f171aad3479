"""One plot's drawing area."""

import html
import math
from collections.abc import Iterator

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QWheelEvent

from locuslab.plugin import Floats, Marker, Plot, Point, Quantity, Tone
from locuslab.plugin.plots import unit_text, with_unit

from ..playback import Playback
from ..presentation import Presentation
from ..session import Session
from ..theme import Theme
from ..viewport import ink
from ..viewport.picking import along_line
from . import series
from .axis import Axis
from .series import Line

_STYLES = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine
_RIVAL_TONES = Tone.Z, Tone.X, Tone.Y
_PADDING = 0.08
_LABEL_SIZE = 0.92  # of the font
_GHOST = -1  # the branch of a pinned result's line
_REACH = 9  # pixels within which a click means a marked point


class Chart(pg.PlotWidget):
    """Left-drag moves the cursor, the wheel zooms, other drags pan, and a double click fits."""

    def __init__(self, session: Session, playback: Playback, theme: Theme) -> None:
        self._ready = False
        super().__init__(axisItems={side: Axis(side) for side in ("left", "bottom")}, enableMenu=False)
        self._session, self._playback = session, playback
        self.plot: Plot | None = None
        self.lines: list[tuple[int, Line]] = []  # with each one's branch
        self._curves: list[pg.PlotCurveItem] = []
        self._marks: list[tuple[Marker, Floats]] = []
        self._cursor: Floats = np.zeros((0, 2))
        self._placed: Point | None = None
        self._headings = ("", "")
        self._zoomed = False
        self._panning: QPointF | None = None
        self._box = self.getPlotItem().getViewBox()
        self._box.disableAutoRange()
        self._box.sigResized.connect(self._on_resized)
        self.getPlotItem().hideButtons()
        self.getPlotItem().showGrid(x=True, y=True)
        self.getPlotItem().getAxis("left").setWidth(60)
        self.getPlotItem().getAxis("bottom").setHeight(2 * self.fontMetrics().height() + 6)
        # Left to itself the scene repaints once for new data and again for the ranges that follow from them.
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.setMinimumSize(220, 110)
        self.setAcceptDrops(False)  # a dropped file is the window's to open
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.set_theme(theme)
        self._ready = True

    def set_theme(self, theme: Theme) -> None:
        self._theme, self._headings = theme, ("", "")
        self.setBackground(theme.canvas)
        for side in ("left", "bottom"):
            axis = self.getPlotItem().getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(theme.line)
            axis.setTickPen(theme.grid)
            axis.setGrid(255)
            axis.setTextPen(theme.faint)
            axis.setZValue(-1000)

    def show_plot(self, plot: Plot | None, refit: bool = False) -> None:
        """Draw the session's answer. The ranges change only when they must, since that is most of the cost."""
        refit = refit or plot != self.plot
        self.plot, self.lines, self._marks = plot, [], []
        shown, pens = self._session.shown, []
        if shown and plot:
            across, ups = shown.quantities[plot.x], [shown.quantities[name] for name in plot.y]
            self._label(shown, across, ups, plot.rivals)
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
        while len(self._curves) < len(self.lines):
            self._curves.append(pg.PlotCurveItem(antialias=True, connect="finite"))
            self._box.addItem(self._curves[-1], ignoreBounds=True)
        while len(self._curves) > len(self.lines):
            self._box.removeItem(self._curves.pop())
        for curve, (_, line), pen in zip(self._curves, self.lines, pens):
            curve.setData(line.x, line.y, pen=pen, antialias=True, connect="finite")
        self._zoomed = self._zoomed and not refit
        self._range(refit)
        self._placed, self._cursor = self._session.cursor, self._places(self._session.cursor)
        self.viewport().update()

    def _ghost_lines(self, plot: Plot) -> Iterator[Line]:
        for _, shown, cursor, _ in self._session.ghosts.pinned:
            for name in plot.y if {plot.x, *plot.y} <= shown.quantities.keys() else ():
                for branch in shown.branches_for(cursor):
                    x, y = shown.series[plot.x][branch.index], shown.series[name][branch.index]
                    yield series.line(shown.quantities[plot.x], x, shown.quantities[name], y, branch.arcs)

    def _pen(self, number: int, colour: QColor | str, width: float) -> QPen:
        """For one of the plot's quantities."""
        if self.plot and self.plot.rivals:
            return pg.mkPen(self._theme.tones[_RIVAL_TONES[number % len(_RIVAL_TONES)]], width=width)
        return pg.mkPen(colour, width=width, style=_STYLES[number % len(_STYLES)])

    def _on_resized(self) -> None:
        shown, plot = self._session.shown, self.plot
        if shown and plot and {plot.x, *plot.y} <= shown.quantities.keys():
            self._label(shown, shown.quantities[plot.x], [shown.quantities[name] for name in plot.y], plot.rivals)
        self.viewport().update()

    def show_cursor(self) -> None:
        if self._placed is self._session.cursor:
            return
        self._placed = self._session.cursor
        before, self._cursor = self._cursor, self._places(self._session.cursor)
        for x, y in np.nan_to_num(self.pixels(np.vstack([before, self._cursor]))).clip(-1e5, 1e5).tolist():
            self.viewport().update(round(x) - 11, round(y) - 11, 22, 22)

    def fit(self) -> None:
        self._zoomed = False
        self._range(refit=True)
        self.viewport().update()

    def pixels(self, places: Floats) -> Floats:
        box = self._box.sceneBoundingRect()
        (left, right), (bottom, top) = self._box.viewRange()
        scale = box.width() / (right - left), box.height() / (bottom - top)
        return (places - (left, top)) * scale + (box.left(), box.top())

    def _places(self, point: Point | None) -> Floats:
        shown, plot = self._session.shown, self.plot
        if not (shown and plot and point):
            return np.zeros((0, 2))
        quantities = (shown.quantities[name] for name in (plot.x, *plot.y))
        x, *ys = (series.on_axis(quantity, quantity.shown(quantity.read(point))) for quantity in quantities)
        return np.array([(x, y) for y in ys], float)

    def _label(self, shown: Presentation, across: Quantity, ups: list[Quantity], name: str) -> None:
        unit = shown.study.length_unit
        headings = (
            across.heading(unit),
            with_unit(name or ", ".join(up.label for up in ups), unit_text(ups[0].unit, unit)),
        )
        if self.fontMetrics().horizontalAdvance(headings[1]) * _LABEL_SIZE > self._box.height() + 24 > 24:
            headings = headings[0], unit_text(ups[0].unit, unit).replace("°", "degrees")  # the title bar has its name
        if headings == self._headings:
            return
        self._headings = headings
        self.getPlotItem().layout.setContentsMargins(6, 18 if len(ups) > 1 else 8, 14, 4)  # room for a key
        for side, heading, quantity in zip(("bottom", "left"), headings, (across, ups[0])):
            axis = self.getPlotItem().getAxis(side)
            axis.angular, axis.logMode, axis.picture = (unit_text(quantity.unit, "") == "°", quantity.logarithmic, None)
            axis.setLabel(html.escape(heading), color=self._theme.faint, **{"font-size": "11px"})
            axis.resizeEvent()  # centres the label

    def _range(self, refit: bool) -> None:
        if self._zoomed or not self.lines:
            return
        for axis, (seen_low, seen_high) in enumerate(self._box.viewRange()):
            values = np.concatenate([line.spans[axis] for _, line in self.lines])
            values = values[np.isfinite(values)]
            if not values.size:
                continue
            low, high = float(values.min()), float(values.max())
            if self.getPlotItem().getAxis(("bottom", "left")[axis]).logMode:  # rounding must not shake the axis
                low, high = math.floor(low / 3) * 3, math.ceil(high / 3) * 3
            if high - low <= 1e-9 * max(abs(low), abs(high), 1e-3 * (seen_high - seen_low)):  # a constant
                room = 0.1 * abs(low) if abs(low) > 1e-9 else 1.0
                low, high = low - room, high + room
            fits = seen_low <= low and high <= seen_high
            if refit or not fits or high - low < (seen_high - seen_low) * (0.2 if self._session.dragging else 0.5):
                # In a drag the curve will probably keep growing.
                padding = (high - low) * (0.25 if self._session.dragging else _PADDING if axis else _PADDING / 2)
                self._box.setRange(**{"xy"[axis] + "Range": (low - padding, high + padding)}, padding=0)

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        if not self._ready:
            return
        shown, theme, box = self._session.shown, self._theme, self._box.sceneBoundingRect()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        if shown and self.lines and self.plot:
            painter.setClipRect(box.adjusted(-8, -18, 8, 8), Qt.ClipOperation.IntersectClip)
            marks = [(marker.shape, marker.point, places) for marker, places in self._marks]
            for shape, point, places in [*marks, ("ring", self._session.cursor, self._cursor)]:
                if point is None:
                    continue
                colour = theme.branch(shown.colours[point.branch])
                for pixel in self.pixels(places[np.isfinite(places).all(axis=1)]).tolist():
                    ink.marker(painter, ink.point(pixel), shape, colour, theme.canvas)
            if len(self.plot.y) > 1:
                self._paint_key(painter, [shown.quantities[name].label for name in self.plot.y], box)
        else:
            painter.fillRect(self.sceneRect(), QColor(theme.canvas))
            ink.text(painter, self.sceneRect().center(), "No curve to plot", theme.faint)
        painter.restore()

    def _paint_key(self, painter: QPainter, labels: list[str], box: QRectF) -> None:
        right, y = box.right(), box.top() - 9
        for number, words in reversed(list(enumerate(labels))):
            right = ink.text(painter, QPointF(right, y), words, self._theme.faint, (1, 0.5)).left()
            painter.setPen(self._pen(number, self._theme.faint, 1.5))
            painter.drawLine(QPointF(right - 20, y), QPointF(right, y))
            right -= 24

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._playback.held = True
            self._go_to(event.position(), stay=False)
        else:
            self._panning = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._ready or not event.buttons():
            return
        if self._panning is None:
            self._go_to(event.position(), stay=True)
        else:
            self._box.translateBy(self._box.mapSceneToView(self._panning) - self._box.mapSceneToView(event.position()))
            self._panning, self._zoomed = event.position(), True
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._panning, self._playback.held = None, False

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoomed = True
        self._box.scaleBy([1.2 ** (-event.angleDelta().y() / 120)] * 2, self._box.mapSceneToView(event.position()))
        self.viewport().update()

    def _go_to(self, position: QPointF, stay: bool) -> None:
        """With `stay`, the cursor keeps to its branch."""
        session, pixel = self._session, np.array([position.x(), position.y()])
        if not (session.shown and session.cursor and self.lines):
            return
        for marker, places in () if stay else self._marks:
            if marker.point and np.linalg.norm(self.pixels(places) - pixel, axis=1).min() <= _REACH:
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
