"""Paint what goes with a sketch: the picture under it, and the dots and arrowheads on its paths."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPolygonF, QTransform

from locuslab.plugin import Floats, Image

from . import ink
from .camera import Camera

_HEADS, _LEAST_GAP = 3, 4.0  # on a path, and the pixels between the dots at which one fits
_converted: list[tuple[NDArray[np.uint8], QImage]] = []


def _as_image(pixels: NDArray[np.uint8]) -> QImage:
    """Convert an array for Qt, unless it is the one that was converted last."""
    if not (_converted and _converted[0][0] is pixels):
        rows, columns, _ = pixels.shape
        image = QImage(np.ascontiguousarray(pixels).data, columns, rows, 4 * columns, QImage.Format.Format_RGBA8888)
        _converted[:] = [(pixels, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))]
    return _converted[0][1]


def image(painter: QPainter, camera: Camera, item: Image) -> None:
    """Paint a picture in the plane of the scene."""
    (left, low), (right, high) = np.asarray(item.points, float)[:, :2]
    corners = camera.project([(left, high), (right, high), (right, low), (left, low)])
    picture, transform = _as_image(item.pixels), QTransform()
    own = QPolygonF(QPolygonF(QRectF(picture.rect())).toList()[:4])
    if np.isfinite(corners).all() and QTransform.quadToQuad(own, ink.polygon(corners), transform):
        painter.save()
        painter.setOpacity(painter.opacity() * item.opacity)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setTransform(transform, combine=True)
        painter.drawImage(QPointF(0, 0), picture)
        painter.restore()


def timing(painter: QPainter, dots: Floats, path: Floats, colour: QColor) -> None:
    """Paint dots at some pixels of a path, and a few arrowheads along the path that point from one to the next."""
    painter.setPen(ink.pen(colour, 5.5))
    painter.drawPoints(ink.polygon(dots))
    spots, line = dots[:, 0] + 1j * dots[:, 1], path[:, 0] + 1j * path[:, 1]
    for step in np.unique(((np.arange(_HEADS) + 0.5) * (len(spots) - 1) / _HEADS).astype(int)).tolist():
        if not abs(chord := spots[step + 1] - spots[step]) > _LEAST_GAP:
            continue
        nearest = min(int(np.nan_to_num(np.abs(line - spots[step] - chord / 2), nan=np.inf).argmin()), len(line) - 2)
        way = line[nearest + 1] - line[nearest] or chord
        way *= np.copysign(1, (way / chord).real) / abs(way)
        tail, tip = (QPointF(at.real, at.imag) for at in line[nearest] + way * np.array([-5, 6]))
        ink.arrow(painter, tail, tip, colour, 1)
