"""What every plot's drawing area does alike: axes, lines, ranges, a key, and the pointer."""

import html
import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QWheelEvent

from locuslab.plugin import Floats, MarkerShape, Point

from ..state.playback import Playback
from ..state.session import Session
from ..viewport.render import ink
from ..widgets.theme import Theme
from . import key
from .axis import Axis, AxisStyle

REACH = 9  # pixels within which a click means a marked point

_SIDES = "bottom", "left", "right"
_PADDING = 0.08
_CLICK = 3  # pixels that the pointer may move in a click
_MANY = 300  # markers, beyond which they are mere specks

Zoom = tuple[tuple[float, float] | None, tuple[float, float] | None]


def _pieces(positions: Floats) -> list[Floats]:
    """Split a line at each position that is not finite."""
    breaks = [-1, *np.flatnonzero(~np.isfinite(positions).all(axis=1)).tolist(), len(positions)]
    return [positions[before + 1 : end] for before, end in pairwise(breaks) if end - before > 2]


class PlotArea(pg.PlotWidget):
    """The base of every plot. The wheel or a drag with Ctrl zooms, the other buttons pan, and a double click fits.

    A subclass sets `_ready` once it can be painted.
    """

    zoomed = Signal()  # the user has changed `zoom`
    menu_wanted = Signal(QPoint)

    def __init__(self, session: Session, playback: Playback, theme: Theme) -> None:
        self._ready = False
        super().__init__(axisItems={side: Axis(side) for side in _SIDES}, enableMenu=False)
        self._session, self._playback = session, playback
        self._lines: list[tuple[list[Floats], QPen]] = []
        self._spans: Sequence[tuple[Floats, Floats]] = ()
        self._cursor: Floats = np.zeros((0, 2))
        self._placed: Point | None = None
        self._styles: object = None
        self._key_height = 0
        self.axes: Sequence[AxisStyle] = AxisStyle(""), AxisStyle("")
        """The styles of the horizontal axis, the left one, and any right one."""
        self.zoom: Zoom = None, None
        """The ranges that the user chose, which then stay."""
        self.second_axis: tuple[float, float] | None = None
        """The offset and the factor that take a position on the right axis to one on the left."""
        self.reading = ""
        """The words beside the pointer."""
        self._most_shrunk = 0.0  # times, for the sake of equal scales
        self._pointer = QPointF()
        self._spot: QPointF | None = None
        self._pressed: QPointF | None = None  # where a button went down, until the pointer leaves there
        self._panning: QPointF | None = None
        self._band: QRectF | None = None
        self._box = self.getPlotItem().getViewBox()
        self._box.disableAutoRange()
        self._box.sigResized.connect(self._on_resized)
        self.getPlotItem().hideButtons()
        self.getPlotItem().showGrid(x=True, y=True)
        self.getPlotItem().getAxis("left").setWidth(60)
        self._right = self.getPlotItem().getAxis("right")
        self._right.unlinkFromView()
        self._right.setWidth(52)
        self._right.hide()
        self._box.sigYRangeChanged.connect(self._range_right)
        # Left to itself the scene repaints once for new data and again for the ranges that follow from them.
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.setMinimumSize(220, 110)
        self.setAcceptDrops(False)  # a dropped file is the window's to open
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.set_theme(theme)

    def _place_cursor(self, point: Point | None) -> Floats:
        """Return the (n, 2) positions on the axes at which the cursor is marked, if it is at this point."""
        raise NotImplementedError

    def _reading_at(self, position: QPointF) -> tuple[str, QPointF | None]:
        """Return the words for what is under the pointer, and the pixel that they are about, if there is one."""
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
        for side in _SIDES:
            axis = self.getPlotItem().getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(theme.line)
            axis.setTickPen(theme.grid)
            axis.setGrid(side != "right" and 255)
            axis.setTextPen(theme.faint)
            axis.setZValue(-1000)

    def _draw(
        self,
        lines: Sequence[tuple[Floats, QPen]],
        spans: Sequence[tuple[Floats, Floats]],
        refit: bool,
        zoom: Zoom = (None, None),
    ) -> None:
        """Draw lines of (n, 2) positions, and keep the x and y values of `spans` in view.

        The ranges change only when they must, as that is slow.
        """
        self._lines = [(_pieces(positions), pen) for positions, pen in lines]
        self._spans, self.zoom = spans, zoom
        self._range(refit)
        self._range_right()
        self._placed, self._cursor = self._session.cursor, self._place_cursor(self._session.cursor)
        self.viewport().update()

    def _on_resized(self) -> None:
        if self._ready:
            self._relabel()
            if self.to_scale:
                self._range(refit=True)
        self.viewport().update()

    def show_cursor(self) -> None:
        if self._placed is self._session.cursor:
            return
        self._placed = self._session.cursor
        before, self._cursor = self._cursor, self._place_cursor(self._session.cursor)
        self.viewport().update(self._key_box().adjusted(0, 0, 12, 0).toAlignedRect())
        for x, y in np.nan_to_num(self.pixels(np.vstack([before, self._cursor]))).clip(-1e5, 1e5).tolist():
            self.viewport().update(round(x) - 11, round(y) - 11, 22, 22)

    def fit(self) -> None:
        """Show all that is drawn, and follow it from now on."""
        self.zoom = None, None
        self._range(refit=True)
        self.viewport().update()
        self.zoomed.emit()

    @property
    def to_scale(self) -> bool:
        """Whether both axes should have one scale, so that a circle looks like one."""
        return bool(self._most_shrunk)

    @property
    def has_equal_scales(self) -> bool:
        """Whether they should and do."""
        return self.to_scale and math.isclose(*map(abs, self._box.viewPixelSize()), rel_tol=0.02)

    @property
    def ranges(self) -> list[Sequence[float]]:
        """The positions at the ends of the horizontal axis, of the left one, and of any right one."""
        across, up = ([*ends] for ends in self._box.viewRange())
        second = [[(end - self.second_axis[0]) / self.second_axis[1] for end in up]] if self.second_axis else []
        return [across, up, *second]

    def _range_right(self) -> None:
        if self._ready and self.second_axis:
            self._right.setRange(*self.ranges[2])

    @property
    def _key_width(self) -> int:
        return self.viewport().width() - 22

    def _key_box(self) -> QRectF:
        box = self._box.sceneBoundingRect()
        return QRectF(10, box.top() - self._key_height - 2, self._key_width, self._key_height)

    def pixels(self, places: Floats) -> Floats:
        box = self._box.sceneBoundingRect()
        (left, right), (bottom, top) = self._box.viewRange()
        scale = box.width() / (right - left), box.height() / (bottom - top)
        return (places - (left, top)) * scale + (box.left(), box.top())

    def _label(self, styles: Sequence[AxisStyle], key_rows: int) -> None:
        """Set the styles of the `axes`, and leave room for so many rows of words above."""
        if (styles, key_rows) == self._styles:
            return
        self._styles, self.axes, self._key_height = (styles, key_rows), styles, key_rows * key.ROW
        self.getPlotItem().layout.setContentsMargins(6, max(self._key_height + 3, 8), 2 if len(styles) > 2 else 14, 4)
        lines = 2 if styles[0].heading else 1
        self.getPlotItem().getAxis("bottom").setHeight(lines * (self.fontMetrics().height() + 3))
        self._right.setVisible(len(styles) > 2)
        self._right.setWidth(52 if len(styles) > 2 else 0)
        for side, style in zip(_SIDES, styles):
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
        if self.to_scale and scales.min() > scales.max() / self._most_shrunk:
            ends = ends.mean(axis=1, keepdims=True) + np.outer(room * scales.max(), [-0.5, 0.5])
        return ends

    def _range(self, refit: bool) -> None:
        if not self._spans:
            return
        ranges, refit = self._box.viewRange(), refit or (self.to_scale and not self._session.dragging)
        for axis, ((low, high), (seen_low, seen_high)) in enumerate(zip(self._wanted().tolist(), ranges)):
            if (chosen := self.zoom[axis]) and chosen != (seen_low, seen_high):
                self._box.setRange(**{"xy"[axis] + "Range": chosen}, padding=0)
            if chosen or low != low:
                continue
            if self.axes[axis].logarithmic and self.axes[axis].residual:
                low, high = math.floor(low / 3) * 3, math.ceil(high / 3) * 3
            usual = 0.0 if self.axes[axis].any_size else 1e-3 * (seen_high - seen_low)
            if high - low <= 1e-9 * max(abs(low), abs(high), usual):  # a constant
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
        self._paint_lines(painter)
        if words := self._paint_over(painter):
            painter.fillRect(self.sceneRect(), QColor(self._theme.canvas))
            ink.text(painter, self.sceneRect().center(), words, self._theme.faint)
        elif self._band is not None:
            painter.setPen(ink.pen(self._theme.accent))
            painter.setBrush(ink.faded(self._theme.accent, 0.12))
            painter.drawRect(self._band.normalized())
        elif self.reading:
            if self._spot:
                ink.disc(painter, self._spot, 3.5, self._theme.text, ink.pen(self._theme.canvas, 1.2))
            ink.bubble(painter, np.array(self._pointer.toTuple()), self.reading, self.viewport().rect(), self._theme)
        painter.restore()

    def _paint_lines(self, painter: QPainter) -> None:
        """Paint the lines here and not as pyqtgraph's items, whose upkeep costs more than the painting in a drag."""
        painter.save()
        painter.setClipRect(self._box.sceneBoundingRect(), Qt.ClipOperation.IntersectClip)
        for pieces, pen in self._lines:
            pen.setCosmetic(False)
            painter.setPen(pen)
            ink.polylines(painter, map(self.pixels, pieces))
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

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._read(event.position(), "")
        self._pressed, keys, left = event.position(), event.modifiers(), event.button() == Qt.MouseButton.LeftButton
        if left and keys & Qt.KeyboardModifier.ControlModifier:
            self._band = QRectF(event.position(), event.position())
        elif left and not keys & Qt.KeyboardModifier.ShiftModifier:
            self._playback.held = True
            self._go_to(event.position(), stay=False)
        else:
            self._panning = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._ready:
            return
        if not event.buttons():
            self._read(event.position(), *self._reading_at(event.position()))
        elif self._band is not None:
            self._band.setBottomRight(event.position())
            self.viewport().update()
        elif self._panning is None:
            self._go_to(event.position(), stay=True)
        elif self._pressed is None or (event.position() - self._pressed).manhattanLength() > _CLICK:
            self._box.translateBy(self._box.mapSceneToView(self._panning) - self._box.mapSceneToView(event.position()))
            self._panning, self._pressed = event.position(), None
            self._keep_zoom()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        band, self._band, self._panning, self._playback.held = self._band, None, None, False
        if band is not None and min(abs(band.width()), abs(band.height())) > _CLICK:
            self._box.setRange(self._box.mapSceneToView(band.normalized()).boundingRect(), padding=0)
            self._keep_zoom()
        elif event.button() == Qt.MouseButton.RightButton and self._pressed is not None:
            self.menu_wanted.emit(event.globalPosition().toPoint())
        self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def leaveEvent(self, event: QEvent) -> None:
        if self._ready:
            self._read(self._pointer, "")

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom to the pointer: both axes, or only the one that it is over."""
        box, at = self._box.sceneBoundingRect(), event.position()
        axes = box.left() <= at.x() <= box.right(), at.y() <= box.bottom()
        factor = 1.2 ** (-event.angleDelta().y() / 120)
        spans = np.ptp(self._box.viewRange(), axis=1) * factor
        if any(axes) and (spans > 1e-9 * np.abs(self._box.viewRange()).max(axis=1)).all() and spans.max() < 1e90:
            self._box.scaleBy([factor if moves else 1.0 for moves in axes], self._box.mapSceneToView(at))
            self._keep_zoom()

    def _keep_zoom(self) -> None:
        (left, right), (bottom, top) = self._box.viewRange()
        self.zoom = (float(left), float(right)), (float(bottom), float(top))
        self._read(self._pointer, "")
        self.viewport().update()
        self.zoomed.emit()

    def _read(self, position: QPointF, words: str, spot: QPointF | None = None) -> None:
        """Show words beside the pointer, and a dot on the `spot` that they are about."""
        if words or self.reading:
            self._pointer, self.reading, self._spot = position, words, spot
            self.viewport().update()
