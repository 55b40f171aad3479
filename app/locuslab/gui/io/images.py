"""Save a drawing as PNG or SVG."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QRect, QSize
from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from locuslab.writing import write_atomically

_PIXELS_PER_POINT = 2


class Artwork(NamedTuple):
    width: int
    height: int
    paint: Callable[[QPainter], None]

    def image(self) -> QImage:
        image = QImage(self.width * _PIXELS_PER_POINT, self.height * _PIXELS_PER_POINT, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_PIXELS_PER_POINT)
        with QPainter(image) as painter:
            self.paint(painter)
        return image

    def save(self, path: Path) -> None:
        """As SVG if the extension says so, and otherwise as PNG. Raises `OSError`."""
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if path.suffix.lower() == ".svg":
            generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
            generator.setOutputDevice(buffer)
            generator.setResolution(round(QGuiApplication.primaryScreen().logicalDotsPerInch()))
            generator.setSize(QSize(self.width, self.height))
            generator.setViewBox(QRect(0, 0, self.width, self.height))
            generator.setTitle("LocusLab")
            generator.setDescription("")
            with QPainter(generator) as painter:
                self.paint(painter)
        else:
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        write_atomically(path, bytes(buffer.data().data()))
