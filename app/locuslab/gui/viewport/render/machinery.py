"""Paint a mechanism's parts in the plane: links, slots, blocks, pins and their supports."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from locuslab.gui.widgets.theme import Theme

from . import ink

BAR_WIDTH = 11.0

_BOSS, _RIM = 13, 6
_ROUND = np.exp(2j * np.pi * np.arange(48) / 48)
_BLOCK = QRectF(-19, -12, 38, 24)


def link(painter: QPainter, theme: Theme, outline: QPolygonF, colour: QColor, width: float = BAR_WIDTH) -> None:
    """Paint a link as a bar or a plate through its pins."""
    edge = ink.mixed(colour, theme.text, 0.4)
    if outline.size() == 1:
        ink.disc(painter, outline.first(), _BOSS, colour, ink.pen(edge, 1.25))
        return
    if outline.size() > 2:  # one piece, with a rim round the pins. What lies under it shows faintly
        painter.setPen(ink.pen(edge, 1.25))
        painter.setBrush(ink.faded(colour, 0.78))
        painter.drawPolygon(_plate(outline, (width + _RIM) / 2))
        return
    for stroke in (ink.pen(edge, width), ink.pen(colour, width - 2.5)):
        painter.setPen(stroke)
        _stroke(painter, outline)


def _plate(corners: QPolygonF, radius: float) -> QPolygonF:
    """The outline of all that is within a radius of some corners' convex hull."""
    places = np.array([corner.toTuple() for corner in corners.toList()]) @ (1, 1j)
    rim = places[(places[:, None] * _ROUND.conj()).real.argmax(axis=0)]
    sides = np.column_stack([rim + radius * _ROUND, np.roll(rim, -1) + radius * _ROUND]).ravel()
    return ink.polygon(sides[:, None].view(float))


def ghost(painter: QPainter, outline: QPolygonF, colour: QColor) -> None:
    """Paint the faint outline of a link in another pose."""
    if outline.size() > 2:
        _fill(painter, outline, ink.faded(colour, 0.06))
    painter.setPen(ink.pen(ink.faded(colour, 0.3), 3.5))
    _stroke(painter, outline)
    for corner in outline.toList():
        ink.disc(painter, corner, 3, ink.faded(colour, 0.5), ink.pen(QColor(Qt.GlobalColor.transparent)))


def _fill(painter: QPainter, outline: QPolygonF, colour: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon(outline)


def _stroke(painter: QPainter, outline: QPolygonF) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if outline.size() > 2:
        painter.drawPolygon(outline)
    else:
        painter.drawPolyline(outline)


def slot(painter: QPainter, theme: Theme, line: QPolygonF, colour: QColor) -> None:
    """Paint a slotted bar along a polyline."""
    edge = ink.mixed(colour, theme.text, 0.4)
    for shade, width in ((edge, 20.5), (colour, 18), (edge, 11.5), (QColor(theme.canvas), 9)):
        painter.setPen(ink.pen(shade, width))
        painter.drawPolyline(line)


def block(painter: QPainter, theme: Theme, at: QPointF, along: QLineF, colour: QColor) -> None:
    """Paint the block that slides in a slot."""
    painter.save()
    painter.translate(at)
    painter.rotate(math.degrees(math.atan2(along.dy(), along.dx())))
    painter.setPen(ink.pen(ink.mixed(colour, theme.text, 0.4), 1.25))
    painter.setBrush(colour)
    painter.drawRoundedRect(_BLOCK, 3, 3)
    painter.restore()


def support(painter: QPainter, theme: Theme, at: QPointF) -> QRectF:
    """Paint the symbol of a pin on the ground, and return the box that it fills."""
    painter.setPen(ink.pen(theme.faint, 1.3))
    painter.setBrush(ink.faded(theme.hover, 1))
    painter.drawPolygon([at, at + QPointF(-11, 19), at + QPointF(11, 19)])
    painter.drawLine(at + QPointF(-16, 19), at + QPointF(16, 19))
    for x in range(-12, 17, 6):
        painter.drawLine(at + QPointF(x, 19), at + QPointF(x - 4, 24))
    return QRectF(at.x() - 14, at.y(), 28, 24)


def padlock(painter: QPainter, at: QPointF, colour: QColor | str) -> None:
    """Paint the padlock that marks a locked dimension."""
    painter.setPen(ink.pen(colour, 1.3))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(QRectF(at.x() - 2.5, at.y() - 5, 5, 8), 2.5, 2.5)
    painter.fillRect(QRectF(at.x() - 4, at.y() - 1, 8, 6), QColor(colour))
