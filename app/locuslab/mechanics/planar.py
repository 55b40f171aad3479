"""Rotations and rigid transforms of the plane, on components that may be floats, arrays of many poses, or symbols."""

from typing import Any, NamedTuple

import numpy as np

from .vectors import Components, VectorLike, add, subtract


def rotate_planar(vector: VectorLike, by: VectorLike) -> Components:
    """A vector (x, y) turned anticlockwise by the angle whose cosine and sine are `by`.

    This is the product of two complex numbers. So `by` = (0, ω) gives the velocity of the vector's tip when the vector
    turns at the rate ω.
    """
    return by[0] * vector[0] - by[1] * vector[1], by[1] * vector[0] + by[0] * vector[1]


class PlanarTransform(NamedTuple):
    """A rigid transform of the plane: a rotation about the origin and then a translation. The default moves nothing."""

    rotation: Components = (1.0, 0.0)
    """The cosine and the sine of the angle."""
    translation: Components = (0.0, 0.0)
    """Where the origin goes."""

    @classmethod
    def from_angle(cls, angle: Any, translation: VectorLike = (0.0, 0.0)) -> "PlanarTransform":
        """The transform that turns anticlockwise by `angle`, in radians, and then moves the origin to `translation`."""
        return cls((np.cos(angle), np.sin(angle)), tuple(translation))

    def rotate(self, vector: VectorLike) -> Components:
        """The image of a direction or a difference of points (x, y), which the translation does not affect."""
        return rotate_planar(vector, self.rotation)

    def apply(self, point: VectorLike) -> Components:
        """The image of a point (x, y): from a body's own frame to the world."""
        return add(self.rotate(point), self.translation)

    def apply_inverse(self, point: VectorLike) -> Components:
        """The point (x, y) whose image is `point`: from the world to a body's own frame."""
        return rotate_planar(subtract(point, self.translation), (self.rotation[0], -self.rotation[1]))
