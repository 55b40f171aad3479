"""Strokes, symbols and text, in pixels."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from pyqtgraph.functions import arrayToQPath, create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from locuslab.gui.widgets.theme import Theme
from locuslab.plugin import Floats, MarkerShape

_MANY = 8  # points, for which filling Qt's array at once pays
_FAR = 1e6  # pixels: Qt's rasteriser overflows not far beyond this


def point(pixel: Floats | Sequence[float]) -> QPointF:
    """Convert a pixel for Qt. One that is NaN goes far off the screen."""
    return QPointF(max(-_FAR, min(pixel[0], _FAR)), max(-_FAR, min(pixel[1], _FAR)))


def polygon(pixels: Floats) -> QPolygonF:
    """Convert an array of pixels, one to a row, for Qt."""
    finite = pixels[np.isfinite(pixels).all(axis=1), :2].clip(-_FAR, _FAR)
    if len(finite) < _MANY:
        return QPolygonF([QPointF(x, y) for x, y in finite.tolist()])
    made = create_qpolygonf(len(finite))
    ndarray_from_qpolygonf(made)[:] = finite
    return made


def polylines(painter: QPainter, pieces: Iterable[Floats]) -> None:
    """Draw each (n, 2) or (n, 3) array of pixels as a polyline, with the painter's pen. NaN breaks it."""
    for pixels in pieces:
        if np.isnan(pixels[:, 0]).any():
            x, y = pixels[:, :2].clip(-_FAR, _FAR).T
            painter.strokePath(arrayToQPath(x, y, connect="finite"), painter.pen())
        else:
            painter.drawPolyline(polygon(pixels))


def pen(colour: QColor | str, width: float = 1.0, dashed: bool = False) -> QPen:
    """Make a pen with round ends."""
    made = QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
    if dashed:
        made.setDashPattern([4, 4])
    return made


def faded(colour: QColor | str, alpha: float) -> QColor:
    """Return a colour with this opacity."""
    made = QColor(colour)
    made.setAlphaF(alpha)
    return made


def mixed(first: QColor | str, second: QColor | str, share: float) -> QColor:
    """The first colour with a share of the second."""
    a, b = QColor(first), QColor(second)
    pairs = (a.redF(), b.redF()), (a.greenF(), b.greenF()), (a.blueF(), b.blueF())
    return QColor.fromRgbF(*(x + share * (y - x) for x, y in pairs))


def disc(painter: QPainter, at: QPointF, radius: float, fill: QColor | str, outline: QPen) -> None:
    """Paint a filled circle."""
    painter.setPen(outline)
    painter.setBrush(QColor(fill))
    painter.drawEllipse(at, radius, radius)


def marker(painter: QPainter, at: QPointF, shape: MarkerShape, colour: QColor, paper: str) -> None:
    """Paint a marker of the given shape. A hollow one is filled with the colour of the `paper`."""
    painter.setPen(pen(paper, 1.2))
    painter.setBrush(colour)
    if shape == "ring":
        disc(painter, at, 6, paper, pen(colour, 3))
    elif shape == "diamond":
        painter.drawPolygon([at + QPointF(x, y) for x, y in ((7, 0), (0, 7), (-7, 0), (0, -7))])
    elif shape == "triangle":
        painter.drawPolygon([at + QPointF(x, y) for x, y in ((0, -7), (6.5, 5), (-6.5, 5))])
    elif shape == "square":
        painter.drawRect(QRectF(at.x() - 4.5, at.y() - 4.5, 9, 9))
    elif shape == "cross":
        for stroke in (pen(paper, 5), pen(colour, 2.5)):
            painter.setPen(stroke)
            for slope in (4.5, -4.5):
                painter.drawLine(at - QPointF(4.5, slope), at + QPointF(4.5, slope))
    else:
        painter.drawEllipse(at, 4.5, 4.5)


def arrow(painter: QPainter, start: QPointF, tip: QPointF, colour: QColor, width: float) -> None:
    """Paint an arrow from `start` to `tip`."""
    way = tip - start
    length = math.hypot(way.x(), way.y())
    if length > 1:
        back = way * (min(10.0, length) / length)
        across = QPointF(-back.y(), back.x()) * 0.38
        painter.setPen(pen(colour, width))
        painter.drawLine(start, tip - back)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon([tip, tip - back + across, tip - back - across])


def brackets(painter: QPainter, pixels: Floats, colour: QColor | str) -> None:
    """Paint the four corners of the box round some (n, 2) pixels."""
    box = polygon(pixels).boundingRect().adjusted(-5, -5, 5, 5)
    painter.setPen(pen(colour, 2))
    for corner, x, y in (
        (box.topLeft(), 9, 9),
        (box.topRight(), -9, 9),
        (box.bottomLeft(), 9, -9),
        (box.bottomRight(), -9, -9),
    ):
        painter.drawPolyline([corner + QPointF(x, 0), corner, corner + QPointF(0, y)])


def text_box(painter: QPainter, at: QPointF, words: str, anchor: tuple[float, float]) -> QRectF:
    """Return the box that `text` would fill."""
    metrics = painter.fontMetrics()
    width, height = metrics.horizontalAdvance(words) + 8, metrics.height() + 2
    return QRectF(round(at.x() - anchor[0] * width), round(at.y() - anchor[1] * height), width, height)


def text(
    painter: QPainter,
    at: QPointF,
    words: str,
    colour: QColor | str,
    anchor: tuple[float, float] = (0.5, 0.5),
    backing: QColor | None = None,
) -> QRectF:
    """Paint one line of plain text, with the `anchor` fractions of its box at the point. Return that box."""
    box = text_box(painter, at, words, anchor)
    if backing is not None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(backing)
        painter.drawRoundedRect(box, 4, 4)
    painter.setPen(QColor(colour))
    painter.drawText(QPointF(box.left() + 4, box.top() + 1 + painter.fontMetrics().ascent()), words)
    return box


def bubble(painter: QPainter, pointer: Floats, words: str, within: QRect, theme: Theme) -> None:
    """Paint words beside the pointer, in as many lines as they need."""
    flags = Qt.TextFlag.TextWordWrap
    size = painter.boundingRect(QRectF(0, 0, within.width() - 16, 0), flags, words).size()
    x, y = pointer.tolist()
    x, y = (
        max(6, min(x + 20, within.width() - size.width() - 8)),
        max(min(y - 17, within.height() - 5), size.height() + 6),
    )
    box = QRectF(round(x), round(y - size.height()), size.width() + 1, size.height())
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.text))
    painter.drawRoundedRect(box.adjusted(-4, -1, 4, 1), 4, 4)
    painter.setPen(QColor(theme.canvas))
    painter.drawText(box, flags, words)
