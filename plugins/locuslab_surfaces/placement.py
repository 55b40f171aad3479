"""Where a surface stands: world = position + Rx·Ry·Rz·local. These work on floats and on symbols."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from locuslab.plugin import Floats, Values, mechanics

Triple = Sequence[Any] | Floats


def _rows(rotation: Triple) -> Sequence[Triple]:
    """Return the rows of the matrix of a surface's three angles, which are in degrees."""
    return mechanics.euler_rotation([np.radians(angle) for angle in rotation])


def to_world(surface: Values, local: Triple) -> Triple:
    """Return a point of a surface's own frame in the world."""
    return mechanics.add(surface.position, _product(_rows(surface.rotation), local))


def to_local(surface: Values, world: Triple) -> Triple:
    """Return a point of the world in a surface's own frame."""
    return _product(zip(*_rows(surface.rotation)), mechanics.subtract(world, surface.position))


def seen_from(frame: Values, surface: Values, local: Triple) -> Triple:
    """Return a point of the frame of `surface` in that of another surface, `frame`."""
    return mechanics.add(to_local(frame, surface.position), turned_into(frame, surface, local))


def turned_into(frame: Values, surface: Values, vector: Triple) -> Triple:
    """Return a vector of the frame of `surface` in that of another surface, `frame`.

    The two rotations are multiplied first. Intervals taken through the world and back would come out far wider.
    """
    columns = [*zip(*_rows(surface.rotation))]
    rows = [_product(columns, own) for own in zip(*_rows(frame.rotation))]
    return _product(rows, vector)


def _product(rows: Iterable[Triple], vector: Triple) -> Triple:
    return [mechanics.dot(row, vector) for row in rows]


@lru_cache(maxsize=16)
def rotation_matrix(rotation: tuple[float, ...]) -> Floats:
    """Return the 3×3 matrix of a surface's three angles, which are in degrees."""
    return np.array(_rows(rotation))


def placed(surface: Values, local: Any) -> Floats:
    """Return (..., 3) points of a surface's own frame in the world."""
    return np.asarray(local) @ rotation_matrix(surface.rotation).T + surface.position


def transform(surface: Values, scale: Triple = (1, 1, 1)) -> Floats:
    """Return the 4×4 matrix that stretches a mesh by `scale` and then places it where the surface stands."""
    return mechanics.homogeneous(rotation_matrix(surface.rotation) * scale, surface.position)


def turned(rotation: tuple[float, ...], axis: Floats, angle: float) -> list[float]:
    """Return a rotation's three angles, in degrees, after a further turn in radians about a unit axis of the world."""
    matrix = np.array(mechanics.Quaternion.about(axis, angle).matrix()) @ rotation_matrix(rotation)
    return [math.degrees(value) for value in mechanics.euler_angles(matrix)]


def across(axis: Floats) -> Floats:
    """Return a unit direction square to an axis: the nearest to x, or to y if the axis is nearly along x."""
    axis = axis / np.linalg.norm(axis)
    towards = np.eye(3)[int(abs(axis[0]) > 0.9)]
    direction = towards - (towards @ axis) * axis
    return direction / np.linalg.norm(direction)
