"""What the 3D renderers draw: meshes, among them a planar linkage's links and pins, and strokes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor

from locuslab.gui.state.frame import Frame
from locuslab.gui.widgets.theme import Theme
from locuslab.plugin import Curve, Floats, Item, Link, Mesh, Pin, Slot, Surface, Tone
from locuslab.plugin.view.positions import spatial

LIGHT_DIRECTION = np.array([-0.35, 0.55, 0.76])  # in the camera's basis


class Solid(NamedTuple):
    """A surface to be drawn in 3D, with its colour."""

    surface: Surface
    colour: QColor


class Stroke(NamedTuple):
    """A polyline to be drawn among the solids, which may hide it."""

    points: Floats
    colour: QColor
    width: float


_ROD = Mesh.revolved([(0, 0, 0, -1), (1, 0, 0, -1), (1, 0, 1, 0), (1, 1, 1, 0), (1, 1, 0, 1), (0, 1, 0, 1)], 24)
_BALL = Mesh.revolved([2 * (np.sin(angle), -np.cos(angle)) for angle in np.linspace(0, np.pi, 11)], 18)


def _rod(start: Floats, end: Floats, radius: float, tone: Tone | int) -> Surface:
    along = end - start
    first = np.cross(along, np.eye(3)[np.argmin(np.abs(along))])
    axes = [radius * axis / (np.linalg.norm(axis) or 1.0) for axis in (first, np.cross(along, first))]
    transform = np.eye(4)
    transform[:3] = np.column_stack([*axes, along, start])
    return Surface(_ROD, transform, tone, opaque=True)


def _ball(at: Floats, radius: float, tone: Tone | int) -> Surface:
    transform = np.diag([radius, radius, radius, 1.0])
    transform[:3, 3] = at
    return Surface(_BALL, transform, tone, opaque=True)


def _bars(points: Floats, least: float) -> list[tuple[Floats, Floats]]:
    pairs = zip(points, np.roll(points, 1, axis=0)) if len(points) > 2 else pairwise(points)
    return [(start, end) for start, end in pairs if np.abs(start - end).max() > least]


def _in_space(item: Item, thickness: float) -> list[Surface]:
    """Return the solid shapes of an item in a spatial scene, each exactly where the item says."""
    if isinstance(item, Pin):
        at, up = spatial(item.position)[0], np.array([0, 0, thickness])
        return [
            _rod(at - up, at + up, 5 * thickness, Tone.MUTED)
            if item.grounded
            else _ball(at, 2.4 * thickness, Tone.MUTED)
        ]
    if isinstance(item, Link | Slot) and is_solid(item):
        points = spatial(item.points)
        rods = (_rod(start, end, 1.5 * thickness, item.colour) for start, end in _bars(points, 1e-6 * thickness))
        return [*rods, *(_ball(at, 1.5 * thickness, item.colour) for at in points)]
    return [item] if isinstance(item, Surface) else []


def _surfaces(item: Item, thickness: float, layers: int) -> list[Surface]:
    if isinstance(item, Surface):
        return [item]
    up = np.array([0, 0, thickness])  # the parts hang below the plane, so that a pin is grabbed by its head
    floor = (0.8 + 2.2 * layers) * up
    if isinstance(item, Pin):
        at = spatial(item.position)[0]
        pin = _rod(at - floor, at, 0.6 * thickness, Tone.MUTED)
        base = _rod(at - floor - 0.7 * up, at - floor + 0.3 * up, 2.6 * thickness, Tone.MUTED)
        return [pin, base] if item.grounded else [pin]
    if isinstance(item, Slot):
        rails = []
        for start, end in pairwise(spatial(item.points) - floor):
            way = (end - start) / np.linalg.norm(end - start)
            sides = np.cross([up, -up], 1.1 * way)
            rails += [_rod(start + side, end + side, 0.5 * thickness, item.colour) for side in sides]
        at = None if item.block is None else spatial(item.block)[0] - floor
        return rails + (
            []
            if at is None
            else [_rod(at - 3 * thickness * way, at + 3 * thickness * way, 2 * thickness, item.block_colour)]
        )
    if isinstance(item, Link) and not item.ghost:
        points = spatial(item.points) - floor + (1.5 + 2.2 * item.layer) * up
        return [
            *(_rod(a, b, 0.85 * item.width * thickness, item.colour) for a, b in _bars(points, 1e-6 * thickness)),
            *(_rod(at - up, at + up, 1.6 * thickness, item.colour) for at in points),
        ]
    return []


def is_solid(item: Item) -> bool:
    """Return whether the 3D renderer draws an item. A dashed or broken curve, or a ghost, is painted over it."""
    if isinstance(item, Curve):
        return not (item.dashed or np.isnan(item.points).any())
    if isinstance(item, Link):
        return not item.ghost
    return isinstance(item, Surface | Slot)


def solids_of(frame: Frame, items: Sequence[Item], theme: Theme, size: float) -> tuple[list[Solid], list[Stroke]]:
    """Turn items into what a 3D renderer draws. The thickness of links follows from the scene's `size`."""
    solids, strokes = [], []
    layers = 1 + max((item.layer for item in items if isinstance(item, Link)), default=0)
    for item in items:
        surfaces = _surfaces(item, size / 85, layers) if frame.scene.planar else _in_space(item, size / 85)
        solids += [Solid(each, frame.colour(each.colour, theme)) for each in surfaces]
        if isinstance(item, Curve) and is_solid(item):
            strokes.append(Stroke(spatial(item.points), frame.colour(item.colour, theme), item.width))
    return [solid for solid in solids if _has_size(solid.surface)], strokes


def _has_size(surface: Surface) -> bool:
    """Return whether a surface has any extent. Beside a vastly larger part, rounding can leave a rod none."""
    return len(surface.mesh.triangles) > 0 and (surface.transform is None or bool(surface.transform[:3, :3].any()))


def normal_matrix(surface: Surface, basis: Floats) -> Floats:
    """Return the matrix that takes a mesh's normals into the camera's basis, without keeping their length."""
    if surface.transform is None:
        return basis
    x, y, z = surface.transform[:3, :3].T / np.abs(surface.transform[:3, :3]).max()
    cofactors = np.cross([y, z, x], [z, x, y]).T
    return basis @ cofactors / max(np.abs(cofactors).max(), 1e-300)
