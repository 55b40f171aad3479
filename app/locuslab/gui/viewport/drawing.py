"""Paint the items that are lines, symbols and text."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from locuslab.plugin import Curve, Floats, Handle, Item, Label, Link, Marker, MarkerShape, Pin, Region, Tone

from ..scales import with_suffix
from ..theme import Theme
from . import ink
from .backdrop import corners
from .camera import Camera
from .extent import spatial
from .frame import Frame

BAR_WIDTH = 11.0

_LEAST_REGION = 20  # pixels: most are far smaller than one
_EDGES = [(one, one | bit) for one in range(8) for bit in (1, 2, 4) if not one & bit]


class Drawing:
    def __init__(self, painter: QPainter, frame: Frame, camera: Camera, theme: Theme) -> None:
        self._painter, self._frame, self._camera, self._theme = painter, frame, camera, theme

    def items(self, items: Iterable[Item]) -> None:
        """Bodies lie under the curves that they trace, and those under pins, markers and labels."""
        items = list(items)
        for pin in (item for item in items if isinstance(item, Pin) and item.grounded and self._camera.flat):
            self._support(pin)
        for link in sorted((item for item in items if isinstance(item, Link)), key=lambda link: -link.layer):
            self._link(link)
        for kind, paint in ((Curve, self._curve), (Marker, self._marker), (Label, self._label), (Pin, self._pin)):
            for item in items:
                if isinstance(item, kind):
                    paint(item)  # type: ignore[arg-type]

    def _at(self, item: Marker | Label | Pin | Handle) -> QPointF:
        return ink.point(self._camera.project(item.position)[0].tolist())

    def _curve(self, curve: Curve) -> None:
        scene = self._frame.scene
        self._painter.save()
        if scene.diagram and self._camera.flat and scene.extent is not None:  # a periodic variable runs on
            inside = QRectF(*map(ink.point, self._camera.project(scene.extent))).normalized()
            self._painter.setClipRect(inside.adjusted(-2, -2, 2, 2), Qt.ClipOperation.IntersectClip)
        self._painter.setPen(ink.pen(self._frame.colour(curve.colour, self._theme), curve.width, curve.dashed))
        self._painter.drawPolyline(ink.polygon(self._camera.project(curve.points)))
        self._painter.restore()

    def _link(self, link: Link) -> None:
        painter, colour = self._painter, self._frame.colour(link.colour, self._theme)
        outline = ink.polygon(self._camera.project(link.points))
        width = BAR_WIDTH
        if outline.size() > 2:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink.faded(colour, 0.28))
            painter.drawPolygon(outline)
            outline.append(outline.first())
            width *= 0.7
        for stroke in (ink.pen(ink.mixed(colour, self._theme.text, 0.4), width), ink.pen(colour, width - 2.5)):
            painter.setPen(stroke)
            painter.drawPolyline(outline)

    def _support(self, pin: Pin) -> None:
        painter, at = self._painter, self._at(pin)
        painter.setPen(ink.pen(self._theme.faint, 1.3))
        painter.setBrush(ink.faded(self._theme.hover, 1))
        painter.drawPolygon([at, at + QPointF(-11, 19), at + QPointF(11, 19)])
        painter.drawLine(at + QPointF(-16, 19), at + QPointF(16, 19))
        for x in range(-12, 17, 6):
            painter.drawLine(at + QPointF(x, 19), at + QPointF(x - 4, 24))

    def _pin(self, pin: Pin) -> None:
        at, colour = self._at(pin), self._frame.colour(Tone.INK, self._theme)
        if self._camera.flat:
            ink.disc(self._painter, at, 5.5, self._theme.canvas, ink.pen(colour, 1.8))
        if pin.grounded and self._camera.flat:
            ink.text(self._painter, at + QPointF(0, 24), pin.name, colour, (0.5, 0))
        else:
            self._beside(at, self._clear_side(pin), pin.name, colour)

    def _clear_side(self, pin: Pin) -> Floats:
        """The direction on the screen that leads away from the links at a pin."""
        here, side = self._camera.project(pin.position)[0, :2], np.array([0.0, -0.1])
        for link in (item for item in self._frame.items if isinstance(item, Link)):
            offsets = self._camera.project(link.points)[:, :2] - here
            lengths = np.linalg.norm(offsets, axis=1)
            if lengths.min() < 0.5:
                side -= (offsets / np.maximum(lengths, 0.5)[:, None]).sum(axis=0)
        return side

    def _beside(self, at: QPointF, side: Floats, words: str, colour: QColor | str, paper: QColor | None = None) -> None:
        x, y = (side / max(math.hypot(*side), 1e-300)).tolist()
        corner = max(abs(x), abs(y), 1e-9)
        anchor = 0.5 - 0.5 * x / corner, 0.5 - 0.5 * y / corner
        ink.text(self._painter, at + QPointF(x, y) * (3 + 4 * corner), words, colour, anchor, paper)

    def _marker(self, marker: Marker) -> None:
        colour = self._frame.colour(marker.colour, self._theme)
        ink.marker(self._painter, self._at(marker), marker.shape, colour, self._theme.canvas)

    def _label(self, label: Label) -> None:
        length = "" if label.length is None else with_suffix(f"{label.length:.5g}", self._frame.length_unit)
        words, paper = f"{label.text} {length}".strip(), ink.faded(self._theme.canvas, 0.8)
        self._beside(self._at(label), self._camera.matrix[:2] @ spatial(label.away)[0], words, self._theme.faint, paper)

    def regions(self) -> None:
        painter, camera = self._painter, self._camera
        painter.setPen(ink.pen(self._theme.warning, 1.2))
        painter.setBrush(ink.faded(self._theme.warning, 0.16))
        for region in (item for item in self._frame.items if isinstance(item, Region)):
            pixels = camera.project(corners(spatial(region.points).clip(-1e100, 1e100)))[:, :2]
            low, high = pixels.min(axis=0), pixels.max(axis=0)
            if camera.flat or (high - low).max() < _LEAST_REGION / 2:
                spare = np.maximum(_LEAST_REGION - (high - low).max(), 0) / 2 + 1
                painter.drawRect(QRectF(ink.point(low - spare), ink.point(high + spare)))
            else:
                painter.drawLines([QLineF(ink.point(pixels[one]), ink.point(pixels[other])) for one, other in _EDGES])

    def handle(self, handle: Handle, lit: bool) -> None:
        painter, theme, at = self._painter, self._theme, self._at(handle)
        colour = self._frame.colour(handle.colour, theme)
        path = None if handle.path is None else self._camera.project(handle.path)
        if lit and path is None:
            ink.disc(painter, at, 13, ink.faded(theme.accent, 0.3), ink.pen(theme.accent, 1.2))
        elif lit and path is not None:
            painter.setPen(ink.pen(ink.faded(theme.accent, 0.35), BAR_WIDTH + 7 if handle.style == "grip" else 9))
            painter.drawPolyline(ink.polygon(path))
        if handle.style == "knob":
            ink.disc(painter, at, 5.5, colour, ink.pen(theme.text, 1.6))
        elif handle.style != "grip" and path is not None:
            painter.setPen(ink.pen(colour, 2.2 if handle.style == "arrow" else 1.6))
            painter.drawPolyline(ink.polygon(path))
            along = (path[-1] - path[0])[:2]
            if handle.style == "arrow" and (length := np.linalg.norm(along)) > 1:
                x, y = along / length
                painter.setBrush(colour)
                painter.drawPolygon(
                    [at + QPointF(x, y) * 9, at + QPointF(-y - x, x - y) * 4, at + QPointF(y - x, -x - y) * 4]
                )

    def key(self) -> None:
        """What each marker's shape means, at the upper right."""
        legends: dict[MarkerShape, set[str]] = defaultdict(set)
        for marker in (item for item in self._frame.scene.items if isinstance(item, Marker) and item.legend):
            legends[marker.shape].add(marker.legend)
        entries = {", ".join(sorted(words)): shape for shape, words in legends.items()}
        metrics, theme = self._painter.fontMetrics(), self._theme
        left = self._camera.width - 14 - max(map(metrics.horizontalAdvance, entries), default=0)
        for row, (words, shape) in enumerate(sorted(entries.items())):
            at = QPointF(left - 4, 16 + 20 * row)
            ink.text(self._painter, at, words, theme.faint, (0, 0.5), ink.faded(theme.canvas, 0.85))
            ink.marker(self._painter, at - QPointF(9, 0), shape, ink.faded(theme.faint, 1), theme.canvas)
