"""Where a surface stands: world = position + Rx·Ry·Rz·local. These work on floats and on symbols."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from locuslab.plugin import Floats, Values

Triple = Sequence[Any] | Floats


def _rows(rotation: Triple) -> tuple[Triple, Triple, Triple]:
    (cx, sx), (cy, sy), (cz, sz) = ((np.cos(angle), np.sin(angle)) for angle in map(np.radians, rotation))
    return (
        (cy * cz, -cy * sz, sy),
        (cx * sz + sx * sy * cz, cx * cz - sx * sy * sz, -sx * cy),
        (sx * sz - cx * sy * cz, sx * cz + cx * sy * sz, cx * cy),
    )


def to_world(surface: Values, local: Triple) -> Triple:
    x, y, z = local
    return [origin + (a * x + b * y + c * z) for origin, (a, b, c) in zip(surface.position, _rows(surface.rotation))]


def to_local(surface: Values, world: Triple) -> Triple:
    x, y, z = (coordinate - origin for coordinate, origin in zip(world, surface.position))
    return [a * x + b * y + c * z for a, b, c in zip(*_rows(surface.rotation))]


def seen_from(frame: Values, surface: Values, local: Triple) -> Triple:
    """A point of one surface's frame in another's.

    The two turns are multiplied first. Intervals taken through the world and back would come out far wider.
    """
    x, y, z = local
    rows = _rows(surface.rotation)
    axes = [[sum(a * b for a, b in zip(own, other)) for other in zip(*rows)] for own in zip(*_rows(frame.rotation))]
    return [origin + (a * x + b * y + c * z) for origin, (a, b, c) in zip(to_local(frame, surface.position), axes)]


@lru_cache(maxsize=16)
def rotation_matrix(rotation: tuple[float, ...]) -> Floats:
    return np.array(_rows(rotation))


def placed(surface: Values, local: Any) -> Floats:
    """`to_world` for an array of points."""
    return np.asarray(local) @ rotation_matrix(surface.rotation).T + surface.position


def transform(surface: Values, scale: Triple = (1, 1, 1)) -> Floats:
    """The 4×4 matrix that stretches a mesh and then places it."""
    matrix = np.eye(4)
    matrix[:3, :3] = rotation_matrix(surface.rotation) * scale
    matrix[:3, 3] = surface.position
    return matrix


def turned(rotation: tuple[float, ...], axis: Floats, angle: float) -> list[float]:
    """The rotation's three angles after a further turn, in radians, about a unit axis of the world."""
    cross = np.cross(np.eye(3), axis)
    matrix = (np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross) @ rotation_matrix(rotation)
    across = math.hypot(matrix[0, 0], matrix[0, 1])
    if across < 1e-7:  # the x and z turns are then about one axis: give it all to x
        x, z = math.atan2(matrix[2, 1], matrix[1, 1]), 0.0
    else:
        x, z = math.atan2(-matrix[1, 2], matrix[2, 2]), math.atan2(-matrix[0, 1], matrix[0, 0])
    return [math.degrees(value) for value in (x, math.atan2(matrix[0, 2], across), z)]
