"""Paint the items that are lines, symbols and text."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath

from locuslab.gui.state.frame import Frame
from locuslab.gui.widgets.theme import Theme
from locuslab.plugin import (
    Arrow,
    Colour,
    Curve,
    Floats,
    Handle,
    Image,
    Item,
    Label,
    Link,
    Marker,
    Patch,
    Pin,
    Region,
    Slot,
    Tone,
)
from locuslab.plugin.view.positions import spatial

from . import decorations, ink, labels, machinery
from .backdrop import corners
from .camera import Camera

_LEAST_REGION = 20  # pixels: most are far smaller than one
_EDGES = [(one, one | bit) for one in range(8) for bit in (1, 2, 4) if not one & bit]
_PIN = 5.5
_SHORTEST_LABELLED, _FOR_EACH_LABEL = 12, 2.0  # pixels of the length that a label states: in a crowd, zoom in for more


class ItemPainter:
    """Paints a frame's items with a `QPainter`, as a camera sees them."""

    def __init__(self, painter: QPainter, frame: Frame, camera: Camera, theme: Theme) -> None:
        self._painter, self._frame, self._camera, self._theme = painter, frame, camera, theme
        self._layout = labels.LabelLayout(painter)
        self._bars: list[Any] = []  # the pixels at the ends of each link's edges
        self.labels: dict[str, QRectF] = {}
        """Where each named label was set."""

    def items(self, items: Iterable[Item]) -> None:
        """Paint items in layers: bodies, the curves that they trace, and then pins, markers and labels."""
        kinds: dict[type, list[Any]] = defaultdict(list)
        for item in items:
            kinds[type(item)].append(item)
        painter, theme, flat = self._painter, self._theme, self._camera.flat
        for image in kinds[Image]:
            decorations.image(painter, self._camera, image)
        for patch in kinds[Patch]:
            self._patch(patch)
        for curve in (curve for curve in kinds[Curve] if curve.width <= 1):
            self._curve(curve)
        for pin in (pin for pin in kinds[Pin] if pin.grounded and flat):
            self._layout.reserve(machinery.support(painter, theme, self._at(pin)))
        self._bodies(kinds[Link], kinds[Slot])
        for curve in (curve for curve in kinds[Curve] if curve.width > 1):
            self._curve(curve)
        for marker in kinds[Marker]:
            ink.marker(painter, self._at(marker), marker.shape, self._colour(marker.colour), theme.canvas)
        tips = [self._arrow(arrow) for arrow in kinds[Arrow]]
        self._pins(kinds[Pin])
        for knob in (handle for handle in kinds[Handle] if handle.style == "knob" and kinds[Label] and not flat):
            self._layout.reserve(QRectF(self._at(knob) - QPointF(_PIN, _PIN), QSizeF(2 * _PIN, 2 * _PIN)))
        for arrow, tip in zip(kinds[Arrow], tips):
            if arrow.text:
                tries = labels.along(self._side(arrow.position, arrow.vector))
                self._layout.beside(tip, tries, arrow.text, self._colour(arrow.colour), ink.faded(theme.canvas, 0.8))
        shortest = _SHORTEST_LABELLED + _FOR_EACH_LABEL * sum(label.length is not None for label in kinds[Label])
        self._labels(
            [
                label
                for label in sorted(kinds[Label], key=lambda label: not label.locked)
                if label.length is None or abs(label.length) >= shortest * self._camera.pixel_size(label.position)
            ]
        )

    def ghost(self, name: str, share: float) -> None:
        """Paint the frame's main curves and links faintly, with a name at a share of the way along."""
        painter, colour = self._painter, ink.faded(self._theme.faint, 1)
        curves = [
            item
            for item in self._frame.items
            if isinstance(item, Curve) and item.width > 1 and item.framed and not item.name
        ]
        for link in (item for item in self._frame.items if isinstance(item, Link) and not item.ghost):
            machinery.ghost(painter, ink.polygon(self._camera.project_polygon(link.points)), colour)
        for curve in curves:
            painter.setPen(ink.pen(colour, 1.4, dashed=True))
            ink.polylines(painter, self._camera.project_line(curve.points))
            if curve is curves[-1]:
                pixels = self._camera.project(curve.points)
                self._layout.beside(
                    ink.point(pixels[int(share * len(pixels))]),
                    labels.along((0, -1)),
                    name,
                    colour,
                    ink.faded(self._theme.canvas, 0.8),
                )

    def _colour(self, colour: Colour) -> QColor:
        return self._frame.colour(colour, self._theme)

    def _at(self, item: Marker | Label | Pin | Handle | Arrow) -> QPointF:
        return ink.point(self._camera.project(item.position)[0].tolist())

    def _curve(self, curve: Curve) -> None:
        scene = self._frame.scene
        self._painter.save()
        if scene.diagram and self._camera.flat and scene.extent is not None:  # a periodic variable runs on
            inside = QRectF(*map(ink.point, self._camera.project(scene.extent))).normalized()
            self._painter.setClipRect(inside.adjusted(-2, -2, 2, 2), Qt.ClipOperation.IntersectClip)
        self._painter.setPen(ink.pen(self._colour(curve.colour), curve.width, curve.dashed))
        ink.polylines(self._painter, pieces := self._camera.project_line(curve.points))
        if curve.dots is not None and self._camera.flat and len(dots := self._camera.project(curve.dots)) > 1:
            decorations.timing(self._painter, dots, pieces[0], self._colour(curve.colour))
        self._painter.restore()

    def _patch(self, patch: Patch) -> None:
        """Paint a patch as one path, so that no seams show and overlaps are no darker."""
        path, polygons = QPainterPath(), [np.asarray(polygon) for polygon in patch.polygons]
        path.setFillRule(Qt.FillRule.WindingFill)
        pixels = self._camera.project(np.vstack(polygons or [np.zeros(2)]))
        outlines = np.split(pixels, np.cumsum([len(polygon) for polygon in polygons[:-1]], dtype=int))
        if np.isnan(pixels).any():  # the near plane cuts it
            outlines = [self._camera.project_polygon(polygon) for polygon in polygons]
        for outline in outlines:
            path.addPolygon(ink.polygon(outline))
            path.closeSubpath()
        self._painter.fillPath(path, ink.faded(self._colour(patch.colour), 0.25))

    def _bodies(self, links: list[Link], slots: list[Slot]) -> None:
        """Paint links, the slots that are cut in them, and the blocks that ride on the slots."""
        painter, theme, project = self._painter, self._theme, self._camera.project
        width = machinery.BAR_WIDTH * (1 if len(links) < 16 else 0.7)
        for link in (link for link in links if link.ghost):
            machinery.ghost(painter, ink.polygon(self._camera.project_polygon(link.points)), self._colour(link.colour))
        parts: list[Link | Slot] = [*(link for link in links if not link.ghost), *slots]
        for part in sorted(parts, key=lambda part: -math.inf if part.layer is None else -part.layer):
            if isinstance(part, Link):
                corners = project(part.points)[:, :2]
                machinery.link(painter, theme, ink.polygon(corners), self._colour(part.colour), width * part.width)
                ends = corners.tolist()
                self._bars += zip(ends, ends[1:] + ends[: len(ends) > 2])
                continue
            track = ink.polygon(project(part.points))
            machinery.slot(painter, theme, track, self._colour(part.colour))
            if part.block is not None:
                at, line = ink.point(project(part.block)[0]), QLineF(track.first(), track.last())
                machinery.block(painter, theme, at, line, self._colour(part.block_colour))

    def _pins(self, pins: list[Pin]) -> None:
        if not pins:
            return
        painter, colour, flat = self._painter, self._colour(Tone.INK), self._camera.flat
        pixels = self._camera.project(np.vstack([spatial(pin.position) for pin in pins]))[:, :2]
        places = [ink.point(pixel) for pixel in pixels.tolist()]
        for at in places:
            self._layout.reserve(QRectF(at.x() - _PIN, at.y() - _PIN, 2 * _PIN, 2 * _PIN))
            if flat:
                ink.disc(painter, at, _PIN, self._theme.canvas, ink.pen(colour, 1.8))
        for pin, at, (x, y) in zip(pins, places, self._clear_sides(pixels).tolist()):
            if math.isnan(x):  # it is behind the eye
                continue
            at, side = (at + QPointF(0, 21), (0, 1)) if pin.grounded and flat else (at, (x, y))
            self._layout.beside(at, labels.around(side), pin.name, colour, locked=pin.locked)

    def _clear_sides(self, pins: Floats) -> Floats:
        """For each pin's pixel, the direction on the screen that leads away from the links there."""
        links = [spatial(item.points) for item in self._frame.items if isinstance(item, Link) and not item.ghost]
        if not links:
            return np.tile([0.0, -1.0], (len(pins), 1))
        offsets = np.nan_to_num(self._camera.project(np.vstack(links))[:, :2]) - pins[:, None]
        lengths, counts = np.linalg.norm(offsets, axis=2), [len(link) for link in links]
        touching = np.minimum.reduceat(lengths, np.cumsum([0, *counts[:-1]]), axis=1) < 0.5
        pulls = offsets * (touching.repeat(counts, axis=1) / np.maximum(lengths, 0.5))[..., None]
        return np.array([0.0, -0.1]) - pulls.sum(axis=1)

    def _side(self, position: ArrayLike, direction: ArrayLike) -> tuple[float, float]:
        """The way on the screen that a direction points from a position."""
        x, y = self._camera.pixel_rate(position, direction).tolist()
        return x, y

    def _arrow(self, arrow: Arrow) -> QPointF:
        """Paint an arrow, or as much of it as is in sight. Returns the pixel of its tip."""
        ends = spatial(arrow.position) + np.outer([0, 1], spatial(arrow.vector))
        pieces = self._camera.project_line(ends)
        start, tip = map(ink.point, pieces[0].tolist() if pieces else np.full((2, 2), np.nan))
        ink.arrow(self._painter, start, tip, self._colour(arrow.colour), 2)
        return tip

    def _labels(self, shown: list[Label]) -> None:
        """Paint labels. A length goes without its unit, which the axes state."""
        if not shown:
            return
        pixels = self._camera.project(np.vstack([spatial(label.position) for label in shown]))[:, :2]
        tries = [labels.along(self._side(label.position, label.away)) for label in shown]
        bars, paper = np.reshape(self._bars, (-1, 2, 2)), ink.faded(self._theme.canvas, 0.8)
        for label, pixel, own in zip(shown, pixels.tolist(), labels.clearest_first(pixels, tries, bars)):
            length = "" if label.length is None else f"{label.length:.{4 + (abs(label.length) >= 1e3)}g}"
            words = f"{label.text} {length}".strip()
            box = self._layout.beside(ink.point(pixel), own, words, self._theme.faint, paper, label.locked)
            if box and label.name:
                self.labels[label.name] = box

    def regions(self) -> None:
        painter, camera = self._painter, self._camera
        painter.setPen(ink.pen(self._theme.warning, 1.2))
        painter.setBrush(ink.faded(self._theme.warning, 0.16))
        for region in (item for item in self._frame.items if isinstance(item, Region)):
            box = corners(spatial(region.points).clip(-1e100, 1e100))
            pixels = camera.project(box)[:, :2]
            low, high = pixels.min(axis=0), pixels.max(axis=0)
            if camera.flat or (high - low).max() < _LEAST_REGION / 2:
                spare = np.maximum(_LEAST_REGION - (high - low).max(), 0) / 2 + 1
                painter.drawRect(QRectF(ink.point(low - spare), ink.point(high + spare)))
            elif np.isnan(pixels).any():  # the near plane cuts it
                ink.polylines(painter, (piece for edge in _EDGES for piece in camera.project_line(box[list(edge)])))
            else:
                painter.drawLines([QLineF(ink.point(pixels[one]), ink.point(pixels[other])) for one, other in _EDGES])

    def handle(self, handle: Handle, lit: bool) -> None:
        if handle.style == "grip" and not lit:
            return
        painter, theme, at = self._painter, self._theme, self._at(handle)
        colour = self._frame.colour(handle.colour, theme)
        path = None if handle.path is None else self._camera.project_line(handle.path)
        if handle.label:
            painter.setPen(ink.pen(theme.accent, 1.2))
            painter.setBrush(ink.faded(theme.accent, 0.18))
            painter.drawRoundedRect(self.labels.get(handle.label, QRectF()), 4, 4)
        elif lit and path is None:
            ink.disc(painter, at, 13, ink.faded(theme.accent, 0.3), ink.pen(theme.accent, 1.2))
        elif lit and path is not None:
            painter.setPen(
                ink.pen(ink.faded(theme.accent, 0.35), machinery.BAR_WIDTH + 7 if handle.style == "grip" else 9)
            )
            ink.polylines(painter, path)
        if handle.style == "knob":
            ink.disc(painter, at, 5.5, colour, ink.pen(theme.text, 1.6))
        elif handle.style != "grip" and path:
            painter.setPen(ink.pen(colour, 2.2 if handle.style == "arrow" else 1.6))
            ink.polylines(painter, path)
            along = (path[-1][-1] - path[-1][0])[:2]
            if handle.style == "arrow" and (length := np.linalg.norm(along)) > 1:
                x, y = along / length
                painter.setBrush(colour)
                painter.drawPolygon(
                    [at + QPointF(x, y) * 9, at + QPointF(-y - x, x - y) * 4, at + QPointF(y - x, -x - y) * 4]
                )
