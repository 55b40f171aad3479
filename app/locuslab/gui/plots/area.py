"""What every plot's drawing area does alike: axes, lines, ranges, a key, and the pointer."""

import html
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QWheelEvent

from locuslab.plugin import Floats, MarkerShape, Point

from ..state.playback import Playback
from ..state.session import Session
from ..viewport.render import ink
from ..widgets.theme import Theme
from .axis import Axis

REACH = 9  # pixels within which a click means a marked point

_PADDING = 0.08
_MOST_SHRUNK = 8  # times, for the sake of equal scales
_MANY = 300  # markers, beyond which they are mere specks


class AxisStyle(NamedTuple):
    """An axis's heading, and whether its ticks are of angles or of powers of ten."""

    heading: str
    angular: bool = False
    logarithmic: bool = False


class PlotArea(pg.PlotWidget):
    """The base of every plot. The wheel zooms, the middle or right button pans, and a double click fits.

    A subclass sets `_ready` once it can be painted.
    """

    def __init__(self, session: Session, playback: Playback, theme: Theme) -> None:
        self._ready = False
        super().__init__(axisItems={side: Axis(side) for side in ("left", "bottom")}, enableMenu=False)
        self._session, self._playback = session, playback
        self._curves: list[pg.PlotCurveItem] = []
        self._spans: Sequence[tuple[Floats, Floats]] = ()
        self._cursor: Floats = np.zeros((0, 2))
        self._placed: Point | None = None
        self._styles: object = None
        self._zoomed = False
        self._to_scale = False  # are both axes lengths, so that a circle should look like one?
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

    def _places(self, point: Point | None) -> Floats:
        """Return the (n, 2) places, in the plot's units, at which a point of a branch is marked."""
        raise NotImplementedError

    def _paint_over(self, painter: QPainter) -> str:
        """Paint what lies over the lines, or else give the words to show in place of the plot."""
        raise NotImplementedError

    def _go_to(self, position: QPointF, stay: bool) -> None:
        """Act on the left button: when it goes down, and with `stay` as it is dragged."""
        raise NotImplementedError

    def _relabel(self) -> None:
        """Write the headings again, since the room for them has changed."""

    def set_theme(self, theme: Theme) -> None:
        self._theme, self._styles = theme, None
        self.setBackground(theme.canvas)
        for side in ("left", "bottom"):
            axis = self.getPlotItem().getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(theme.line)
            axis.setTickPen(theme.grid)
            axis.setGrid(255)
            axis.setTextPen(theme.faint)
            axis.setZValue(-1000)

    def _draw(
        self, lines: Sequence[tuple[Floats, Floats, QPen]], spans: Sequence[tuple[Floats, Floats]], refit: bool
    ) -> None:
        """Draw lines, and keep the x and y values of `spans` in view.

        The ranges change only when they must, as that is slow.
        """
        while len(self._curves) < len(lines):
            self._curves.append(pg.PlotCurveItem(antialias=True, connect="finite"))
            self._box.addItem(self._curves[-1], ignoreBounds=True)
        while len(self._curves) > len(lines):
            self._box.removeItem(self._curves.pop())
        for curve, (x, y, pen) in zip(self._curves, lines):
            pen.setWidthF(pen.widthF() * self.devicePixelRatioF())  # pyqtgraph's pens count the screen's own pixels
            curve.setData(x, y, pen=pen, antialias=True, connect="finite")
        self._spans, self._zoomed = spans, self._zoomed and not refit
        self._range(refit)
        self._placed, self._cursor = self._session.cursor, self._places(self._session.cursor)
        self.viewport().update()

    def _on_resized(self) -> None:
        if self._ready:
            self._relabel()
            if self._to_scale:
                self._range(refit=True)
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

    def _label(self, styles: Sequence[AxisStyle], keyed: bool) -> None:
        """Set the horizontal and then the vertical axis's style. If `keyed`, leave room for a legend above."""
        if (styles, keyed) == self._styles:
            return
        self._styles = styles, keyed
        self.getPlotItem().layout.setContentsMargins(6, 18 if keyed else 8, 14, 4)
        for side, style in zip(("bottom", "left"), styles):
            axis = self.getPlotItem().getAxis(side)
            axis.angular, axis.logMode, axis.picture = style.angular, style.logarithmic, None
            axis.setLabel(html.escape(style.heading), color=self._theme.faint, **{"font-size": "11px"})
            axis.resizeEvent()  # centres the label

    def _wanted(self) -> Floats:
        """Return the low and the high end that each axis should show, or NaN."""
        ends = np.full((2, 2), np.nan)
        for axis in range(2):
            values = np.concatenate([spans[axis] for spans in self._spans])
            if (values := values[np.isfinite(values)]).size:
                ends[axis] = values.min(), values.max()
        room = np.array([self._box.width() / (1 + _PADDING), self._box.height() / (1 + 2 * _PADDING)]).clip(1)
        scales = np.diff(ends)[:, 0] / room
        if self._to_scale and scales.min() > scales.max() / _MOST_SHRUNK:
            ends = ends.mean(axis=1, keepdims=True) + np.outer(room * scales.max(), [-0.5, 0.5])
        return ends

    def _range(self, refit: bool) -> None:
        if self._zoomed or not self._spans:
            return
        ranges, refit = self._box.viewRange(), refit or (self._to_scale and not self._session.dragging)
        for axis, ((low, high), (seen_low, seen_high)) in enumerate(zip(self._wanted().tolist(), ranges)):
            if low != low:
                continue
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
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        if words := self._paint_over(painter):
            painter.fillRect(self.sceneRect(), QColor(self._theme.canvas))
            ink.text(painter, self.sceneRect().center(), words, self._theme.faint)
        painter.restore()

    def _paint_markers(self, painter: QPainter, places: Floats, shape: MarkerShape, colour: QColor) -> None:
        box, pixels = self._box.sceneBoundingRect(), self.pixels(places)
        pixels = pixels[
            (np.abs(pixels - box.center().toTuple()) <= (box.width() / 2 + 1, box.height() / 2 + 1)).all(axis=1)
        ]
        if len(pixels) > _MANY:
            painter.setPen(QPen(colour, 2, c=Qt.PenCapStyle.SquareCap))
            painter.drawPoints(ink.polygon(np.unique(pixels.round(), axis=0)))
            return
        for pixel in pixels.tolist():
            ink.marker(painter, ink.point(pixel), shape, colour, self._theme.canvas)

    def _paint_legend(
        self, painter: QPainter, entries: Sequence[tuple[str, QPen, MarkerShape | None]], left: float = 0
    ) -> None:
        """Paint as many entries as fit above the plot, to the right of `left`. Long ones are shortened."""
        box, metrics = self._box.sceneBoundingRect(), painter.fontMetrics()
        room = box.right() - left
        advance, share = metrics.horizontalAdvance, int(room / max(len(entries), 1)) - 33
        if share > advance("Mmmm") and sum(advance(words) + 32 for words, _, _ in entries) > room:
            entries = [(metrics.elidedText(each[0], Qt.TextElideMode.ElideRight, share), *each[1:]) for each in entries]
        ends = np.cumsum([advance(words) + (24 if shape else 32) for words, _, shape in entries])
        right, y = box.right(), box.top() - 9
        for words, pen, shape in reversed(entries[: int(np.searchsorted(ends, room))]):
            right = ink.text(painter, QPointF(right, y), words, self._theme.faint, (1, 0.5)).left()
            pen.setCosmetic(False)
            painter.setPen(pen)
            if shape:
                ink.marker(painter, QPointF(right - 6, y), shape, pen.color(), self._theme.canvas)
            else:
                painter.drawLine(QPointF(right - 20, y), QPointF(right, y))
            right -= 16 if shape else 24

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
