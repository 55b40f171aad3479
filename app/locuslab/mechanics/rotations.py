"""Rotations in space, as quaternions, matrices and Euler angles. All are right-handed, and angles are in radians."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .vectors import Components, VectorLike, add, cross, dot, scale

Rows = tuple[Components, ...]
"""A 3×3 matrix as three rows of components. `np.array(rows, object)` makes one that `@` multiplies."""

_GIMBAL_LOCK = 1e-7  # the cosine of the middle Euler angle, below which the other two cannot be told apart


class Quaternion(NamedTuple):
    """A quaternion with its scalar first. One of unit length is a rotation, and the default is no rotation.

    Each component may be a float, an array with a value for each pose, or a symbol. `a @ b` is the product: the
    rotation `b` followed by the rotation `a`.
    """

    w: Any = 1.0
    x: Any = 0.0
    y: Any = 0.0
    z: Any = 0.0

    @classmethod
    def about(cls, axis: VectorLike, angle: Any) -> "Quaternion":
        """The rotation by `angle`, in radians, about an axis of unit length."""
        return cls(np.cos(angle / 2), *scale(axis, np.sin(angle / 2)))

    def __matmul__(self, other: "Quaternion") -> "Quaternion":
        a, b = self[1:], other[1:]
        return Quaternion(self.w * other.w - dot(a, b), *add(add(scale(b, self.w), scale(a, other.w)), cross(a, b)))

    def conjugate(self) -> "Quaternion":
        """The quaternion with its vector part negated, which is the inverse of a rotation."""
        return Quaternion(self.w, -self.x, -self.y, -self.z)

    def rotate(self, vector: VectorLike) -> Components:
        """The image of a vector (x, y, z) under this rotation."""
        axis = self[1:]
        twice = scale(cross(axis, vector), 2)
        return add(add(vector, scale(twice, self.w)), cross(axis, twice))

    def matrix(self) -> Rows:
        """This rotation's matrix, as three rows of components."""
        return tuple(zip(*map(self.rotate, ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)))))

    def rotation_vector(self) -> Components:
        """This rotation's axis times its angle, which is at most π. It takes real floats and arrays, not symbols."""
        sine = np.maximum(np.linalg.norm(self[1:], axis=0), 1e-300)
        angle = np.copysign(2 * np.arctan2(sine, np.abs(self.w)), self.w)
        return tuple([part / sine * angle for part in self[1:]])


def axis_rotation(axis: int, angle: Any) -> Rows:
    """The matrix of the rotation by `angle`, in radians, about x, y or z (`axis` 0, 1 or 2), as rows of components."""
    cos, sin = np.cos(angle), np.sin(angle)
    if axis == 0:
        return (1, 0, 0), (0, cos, -sin), (0, sin, cos)
    if axis == 1:
        return (cos, 0, sin), (0, 1, 0), (-sin, 0, cos)
    if axis == 2:
        return (cos, -sin, 0), (sin, cos, 0), (0, 0, 1)
    raise ValueError(f"the axis must be 0, 1 or 2, not {axis!r}")


def euler_rotation(angles: VectorLike) -> Rows:
    """The matrix Rx·Ry·Rz of three angles about x, y and z, in radians, as rows of components."""
    (cx, sx), (cy, sy), (cz, sz) = ((np.cos(angle), np.sin(angle)) for angle in angles)
    return (
        (cy * cz, -cy * sz, sy),
        (cx * sz + sx * sy * cz, cx * cz - sx * sy * sz, -sx * cy),
        (sx * sz - cx * sy * cz, sx * cz + cx * sy * sz, cx * cy),
    )


def euler_angles(rotation: ArrayLike) -> tuple[float, float, float]:
    """The angles about x, y and z, in radians, whose `euler_rotation` is one 3×3 matrix of floats.

    The angle about y is within ±π/2. At those ends the other two turn about one line, and the angle about z is zero.
    """
    matrix = np.asarray(rotation, float)
    cos_y = math.hypot(matrix[0, 0], matrix[0, 1])
    if cos_y < _GIMBAL_LOCK:
        x, z = math.atan2(matrix[2, 1], matrix[1, 1]), 0.0
    else:
        x, z = math.atan2(-matrix[1, 2], matrix[2, 2]), math.atan2(-matrix[0, 1], matrix[0, 0])
    return x, math.atan2(matrix[0, 2], cos_y), z
