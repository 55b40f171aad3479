"""Paint a gesture before it ends: its line or box, the places that it takes, and what those line up with."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from locuslab.plugin import Floats, Pin, Tool

from ..render import ink
from ..render.picture import Picture
from . import picking
from .pulling import Resolution


def paint_gesture(
    painter: QPainter, picture: Picture, tool: Tool, pixels: Sequence[Floats], resolution: Resolution
) -> None:
    """Paint a tool's gesture through some pixels. A stroke has a ring on the pin or point that each end takes."""
    camera, accent = picture.camera, picture.theme.accent
    pins, ends = [item for item in picture.frame.items if isinstance(item, Pin)], list(map(ink.point, pixels))
    for number, pixel in enumerate(pixels if tool.gesture == "stroke" else ()):
        pin = picking.pin_at(pins, camera, pixel)
        if not pin:
            paint_alignments(painter, picture, camera.at(pixel), resolution)
        ends[number] = ink.point(camera.project(pin.position if pin else resolution.place(camera.at(pixel)))[0])
        ink.disc(painter, ends[number], 11 if pin else 3, ink.faded(accent, 0.3), ink.pen(accent, 1.2))
    painter.setPen(ink.pen(accent, 1.2 if tool.gesture == "box" else 2, dashed=tool.gesture != "freehand"))
    if tool.gesture == "box":
        painter.setBrush(ink.faded(accent, 0.08))
        painter.drawRect(QRectF(ends[0], ends[-1]))
    else:
        painter.drawPolyline(ends)


def paint_alignments(painter: QPainter, picture: Picture, place: Floats, resolution: Resolution) -> None:
    """Paint a thin line from a place to each pin with which it lines up."""
    painter.setPen(ink.pen(ink.faded(picture.theme.accent, 0.7), 1, dashed=True))
    for _, pin in resolution.alignments(place):
        ink.polylines(painter, picture.camera.project_line([pin, resolution.place(place)]))
