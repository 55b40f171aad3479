"""Draw solids without OpenGL, from the farthest triangle to the nearest: for SVG, and where there is no display."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from locuslab.gui.state.extent import world_vertices
from locuslab.plugin import Floats

from . import ink
from .camera import Camera
from .solids import LIGHT_DIRECTION, Solid, Stroke, normal_matrix

_LIFT = 0.03  # of the view: a curve lies on its surfaces, and must win against their nearest triangles

_Piece = tuple[float, Any, Any]  # depth, pixels, and a triangle's colour or a segment's pen


def _triangles(camera: Camera, solid: Solid) -> Iterator[_Piece]:
    """A solid's triangles, projected and lit. One that the near plane cuts becomes the polygon that is left of it."""
    (surface, colour), mesh = solid, solid.surface.mesh
    vertices = world_vertices(surface)
    corners = camera.project(vertices)[mesh.triangles]
    outlines, middles = corners[:, :, :2].tolist(), corners.mean(axis=1)
    for index in np.flatnonzero(np.isnan(corners[:, :, 2]).sum(axis=1) % 3).tolist():
        if len(polygon := camera.project_polygon(vertices[mesh.triangles[index]])):
            outlines[index], middles[index] = polygon[:, :2].tolist(), polygon.mean(axis=0)
    normals = _units(mesh.normals[mesh.triangles].sum(axis=1) @ normal_matrix(surface, camera.basis).T)
    to_eye = (middles - (camera.width / 2, camera.height / 2, 0)) * (-camera.convergence, camera.convergence, 0)
    facing = np.einsum("ij,ij->i", normals, _units(to_eye + np.array([0, 0, 1])))
    light = 0.55 + 0.5 * np.maximum(np.sign(facing) * (normals @ LIGHT_DIRECTION), 0)
    alpha = np.ones(len(light)) if surface.opaque else 0.34 + 0.3 * (1 - np.abs(facing)) ** 2
    shades = np.column_stack([np.outer(light, (colour.redF(), colour.greenF(), colour.blueF())), alpha])
    pieces = zip(middles[:, 2].tolist(), outlines, shades.clip(0, 1).tolist())
    return compress(pieces, np.isfinite(middles[:, 2]).tolist())


def _units(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)


def _segments(camera: Camera, stroke: Stroke) -> Iterator[_Piece]:
    pen = ink.pen(stroke.colour, stroke.width)
    for pixels in camera.project_line(stroke.points):
        depths = np.maximum(pixels[:-1, 2], pixels[1:, 2])
        depths += _LIFT * camera.height * (1 + camera.convergence * depths)  # depths spread out near the eye
        yield from ((depth, pixels[k : k + 2, :2].tolist(), pen) for k, depth in enumerate(depths.tolist()))


def paint(painter: QPainter, camera: Camera, solids: Sequence[Solid], strokes: Sequence[Stroke]) -> None:
    """Paint the solids and the strokes by the painter's algorithm."""
    pieces = [piece for solid in solids for piece in _triangles(camera, solid)]
    pieces += (piece for stroke in strokes for piece in _segments(camera, stroke))
    painter.save()
    for _, corner_list, style in sorted(pieces, key=lambda piece: piece[0]):
        outline = [QPointF(x, y) for x, y in corner_list]
        # Smoothing the edges of neighbouring triangles would show the seams between them.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(outline) == 2)
        if len(outline) == 2:
            painter.setPen(style)
            painter.drawLine(outline[0], outline[1])
        else:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor.fromRgbF(*style))
            painter.drawConvexPolygon(outline)
    painter.restore()
