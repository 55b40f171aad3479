"""Make PNG and SVG files of a drawing."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QRect, QSize
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

_PIXELS_PER_POINT = 2


class Artwork(NamedTuple):
    """A drawing of a given size in logical pixels, and the function that paints it."""

    width: int
    height: int
    paint: Callable[[QPainter], None]

    def image(self) -> QImage:
        """Paint the drawing at twice its size. Only the window's thread may, since that may use OpenGL."""
        image = QImage(self.width * _PIXELS_PER_POINT, self.height * _PIXELS_PER_POINT, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_PIXELS_PER_POINT)
        with QPainter(image) as painter:
            self.paint(painter)
        return image

    def svg(self) -> bytes:
        """Return the drawing as an SVG file. Any thread may call this."""
        buffer = QBuffer()
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        generator.setOutputDevice(buffer)
        generator.setResolution(round(QGuiApplication.primaryScreen().logicalDotsPerInch()))
        generator.setSize(QSize(self.width, self.height))
        generator.setViewBox(QRect(0, 0, self.width, self.height))
        generator.setTitle("LocusLab")
        generator.setDescription("")
        with QPainter(generator) as painter:
            self.paint(painter)
        return bytes(buffer.data().data())


def png(image: QImage) -> bytes:
    """Return an image as a PNG file. Any thread may call this."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
