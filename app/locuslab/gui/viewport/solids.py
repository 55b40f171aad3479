"""What the 3D renderers draw: meshes, among them a planar linkage's links and pins, and strokes."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor

from locuslab.plugin import Curve, Floats, Item, Link, Mesh, Pin, Surface, Tone

from ..theme import Theme
from .extent import spatial
from .frame import Frame

LIGHT_DIRECTION = np.array([-0.35, 0.55, 0.76])  # in the camera's basis


class Solid(NamedTuple):
    surface: Surface
    colour: QColor


class Stroke(NamedTuple):
    points: Floats
    colour: QColor
    width: float


def _capped_rod() -> Mesh:
    """Of unit radius, along z from 0 to 1. Rings are repeated at the rims to keep them sharp."""
    angles = np.linspace(0, 2 * np.pi, 25)[:, None]
    radius, z = np.array([(1e-3, 0), (1, 0), (1, 0), (1, 0), (1, 1), (1, 1), (1, 1), (1e-3, 1)]).T
    mesh = Mesh.grid(np.stack(np.broadcast_arrays(radius * np.cos(angles), radius * np.sin(angles), z), axis=-1))
    side = np.array([0, 0, 0, 1, 1, 0, 0, 0])
    normals = np.stack(np.broadcast_arrays(side * np.cos(angles), side * np.sin(angles), 1 - side), axis=-1)
    return Mesh(mesh.vertices, normals.reshape(-1, 3), mesh.triangles)


_ROD = _capped_rod()


def _rod(start: Floats, end: Floats, radius: float, tone: Tone | int) -> Surface:
    along = end - start
    first = np.cross(along, np.eye(3)[np.argmin(np.abs(along))])
    axes = [radius * axis / np.linalg.norm(axis) for axis in (first, np.cross(along, first))]
    transform = np.eye(4)
    transform[:3] = np.column_stack([*axes, along, start])
    return Surface(_ROD, transform, tone, opaque=True)


def _surfaces(item: Item, gauge: float) -> list[Surface]:
    if isinstance(item, Surface):
        return [item]
    up = np.array([0, 0, gauge])  # the parts hang below the plane, so that a pin is grabbed by its head
    if isinstance(item, Pin):
        at = spatial(item.position)[0]
        pin = _rod(at - 5.2 * up, at, 0.6 * gauge, Tone.MUTED)
        base = _rod(at - 5.9 * up, at - 4.9 * up, 2.6 * gauge, Tone.MUTED)
        return [pin, base] if item.grounded else [pin]
    if isinstance(item, Link):
        points = spatial(item.points) + (2.2 * item.layer - 3.7) * up
        bars = zip(points, np.roll(points, 1, axis=0)) if len(points) > 2 else pairwise(points)
        return [
            *(_rod(a, b, 0.85 * gauge, item.colour) for a, b in bars if (a != b).any()),
            *(_rod(at - up, at + up, 1.6 * gauge, item.colour) for at in points),
        ]
    return []


def is_solid(item: Item) -> bool:
    """Is it the 3D renderer's to draw? A dashed curve is painted over the picture instead."""
    return isinstance(item, Surface | Link) or (isinstance(item, Curve) and not item.dashed)


def solids_of(frame: Frame, items: Iterable[Item], theme: Theme, size: float) -> tuple[list[Solid], list[Stroke]]:
    """`size` is the scene's, from which the thickness of links follows."""
    solids, strokes = [], []
    for item in items:
        solids += [Solid(each, frame.colour(each.colour, theme)) for each in _surfaces(item, size / 85)]
        if isinstance(item, Curve) and is_solid(item):
            strokes.append(Stroke(spatial(item.points), frame.colour(item.colour, theme), item.width))
    return [solid for solid in solids if len(solid.surface.mesh.triangles)], strokes


def normal_matrix(surface: Surface, basis: Floats) -> Floats:
    """From a mesh's normals to ones in the camera's basis, of any length."""
    if surface.transform is None:
        return basis
    x, y, z = surface.transform[:3, :3].T / np.abs(surface.transform[:3, :3]).max()
    cofactors = np.cross([y, z, x], [z, x, y]).T
    return basis @ cofactors / max(np.abs(cofactors).max(), 1e-300)
