"""Rigid motions. Each component may be a float, an array of many poses, or a symbol."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

Parts = tuple[Any, ...]
"""A vector's three components, or a quaternion's four with the scalar first."""

_FLOOR = 1e-16  # under the square of a half angle's sine: it stands in for the logarithm's series near zero


def dot(a: Sequence[Any], b: Sequence[Any]) -> Any:
    return sum((x * y for x, y in zip(a[1:], b[1:])), a[0] * b[0])


def cross(a: Sequence[Any], b: Sequence[Any]) -> Parts:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def plus(a: Sequence[Any], b: Sequence[Any]) -> Parts:
    return tuple([x + y for x, y in zip(a, b)])


def minus(a: Sequence[Any], b: Sequence[Any]) -> Parts:
    return tuple([x - y for x, y in zip(a, b)])


def times(a: Sequence[Any], factor: Any) -> Parts:
    return tuple([x * factor for x in a])


def product(a: Parts, b: Parts) -> Parts:
    """Of two quaternions."""
    return a[0] * b[0] - dot(a[1:], b[1:]), *plus(plus(times(b[1:], a[0]), times(a[1:], b[0])), cross(a[1:], b[1:]))


def conjugate(turn: Parts) -> Parts:
    return turn[0], -turn[1], -turn[2], -turn[3]


def rotated(turn: Parts, vector: Sequence[Any]) -> Parts:
    twice = times(cross(turn[1:], vector), 2)
    return plus(plus(vector, times(twice, turn[0])), cross(turn[1:], twice))


class Pose(NamedTuple):
    """It takes a point from where it is drawn to where it is."""

    turn: Parts = (1.0, 0.0, 0.0, 0.0)
    shift: Parts = (0.0, 0.0, 0.0)

    def carried(self, point: Sequence[Any]) -> Parts:
        return plus(rotated(self.turn, point), self.shift)

    def pivoted(self, turn: Parts, at: Parts) -> "Pose":
        """The pose with this orientation that has the same place for the point `at`."""
        return Pose(turn, minus(self.carried(at), rotated(turn, at)))

    def turned(self, at: Parts, axis: Parts, angle: Any) -> "Pose":
        return self.pivoted(product(self.turn, (np.cos(angle / 2), *times(axis, np.sin(angle / 2)))), at)

    def slid(self, axis: Parts, distance: Any) -> "Pose":
        return Pose(self.turn, self.carried(times(axis, distance)))


def logarithm(first: Pose, second: Pose, at: Parts) -> tuple[Parts, Parts]:
    """Of first⁻¹ second on SE(3), about a point: the angular and the linear part. It fails at half a turn."""
    back = conjugate(first.turn)
    cosine, *vector = product(back, second.turn)
    gap = rotated(back, minus(second.carried(at), first.carried(at)))
    sine = np.sqrt(dot(vector, vector) + _FLOOR)
    ratio = np.arctan(sine / cosine) / sine
    across = cross(vector, gap)
    bent = times(cross(vector, across), (1 - ratio * cosine) / sine**2)
    return times(vector, 2 * ratio), plus(minus(gap, times(across, ratio)), bent)
