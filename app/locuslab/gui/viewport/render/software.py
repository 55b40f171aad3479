"""Draw solids without OpenGL, from the farthest triangle to the nearest: for SVG, and where there is no display."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from locuslab.gui.state.extent import world_vertices

from . import ink
from .camera import Camera
from .solids import LIGHT_DIRECTION, Solid, Stroke, normal_matrix

_LIFT = 0.03  # of the view: a curve lies on its surfaces, and must win against their nearest triangles


def paint(painter: QPainter, camera: Camera, solids: Sequence[Solid], strokes: Sequence[Stroke]) -> None:
    pieces: list[tuple[float, Any, Any]] = []  # depth, pixels, and a triangle's colour or a segment's pen
    for surface, colour in solids:
        mesh = surface.mesh
        corners = camera.project(world_vertices(surface))[mesh.triangles]
        normals = mesh.normals[mesh.triangles].sum(axis=1) @ normal_matrix(surface, camera.basis).T
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
        light = 0.55 + 0.5 * np.maximum(np.sign(normals[:, 2]) * (normals @ LIGHT_DIRECTION), 0)
        alpha = np.ones(len(light)) if surface.opaque else 0.34 + 0.3 * (1 - np.abs(normals[:, 2])) ** 2
        shades = np.column_stack([np.outer(light, (colour.redF(), colour.greenF(), colour.blueF())), alpha])
        pieces += zip(corners[:, :, 2].mean(axis=1).tolist(), corners[:, :, :2].tolist(), shades.clip(0, 1).tolist())
    for points, colour, width in strokes:
        pixels, pen = camera.project(points), ink.pen(colour, width)
        depths = np.maximum(pixels[:-1, 2], pixels[1:, 2]) + _LIFT * camera.height
        pieces += ((depth, pixels[k : k + 2, :2].tolist(), pen) for k, depth in enumerate(depths.tolist()))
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
