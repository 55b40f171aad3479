"""Rigid transforms of space."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .rotations import Quaternion
from .vectors import Components, VectorLike, add, cross, dot, scale, subtract

_FLOOR = 1e-16  # added to the square of a half angle's sine, in place of the logarithm's series near zero


class RigidTransform(NamedTuple):
    """A rigid transform of space: a rotation about the origin and then a translation. The default moves nothing.

    It takes a point from a body's own frame to the world. The points and axes that its methods take are in the body's
    frame. Each component may be a float, an array with a value for each pose, or a symbol.
    """

    rotation: Quaternion = Quaternion()
    translation: Components = (0.0, 0.0, 0.0)
    """Where the origin goes."""

    def apply(self, point: VectorLike) -> Components:
        """The image of a point (x, y, z)."""
        return add(self.rotation.rotate(point), self.translation)

    def with_rotation(self, rotation: Quaternion, pivot: VectorLike) -> "RigidTransform":
        """The transform that has another rotation but takes `pivot` to the same place, as across a ball joint."""
        return RigidTransform(rotation, subtract(self.apply(pivot), rotation.rotate(pivot)))

    def rotated(self, pivot: VectorLike, axis: VectorLike, angle: Any) -> "RigidTransform":
        """The transform after the body turns by `angle`, in radians, about a unit axis through `pivot`."""
        return self.with_rotation(self.rotation @ Quaternion.about(axis, angle), pivot)

    def translated(self, axis: VectorLike, distance: Any) -> "RigidTransform":
        """The transform after the body slides by `distance` along a unit axis."""
        return RigidTransform(self.rotation, self.apply(scale(axis, distance)))

    def twist_to(self, other: "RigidTransform", point: VectorLike) -> tuple[Components, Components]:
        """The constant twist that takes this transform to `other` in unit time: the logarithm of self⁻¹ other on SE(3).

        Returns the angular part, in radians, and the velocity of `point`, both in the body's axes. They are smooth,
        and zero only where the transforms agree, so they suit a loop's residual. They are undefined at half a turn.
        """
        back = self.rotation.conjugate()
        cosine, *vector = back @ other.rotation
        gap = back.rotate(subtract(other.apply(point), self.apply(point)))
        sine = np.sqrt(dot(vector, vector) + _FLOOR)
        ratio = np.arctan(sine / cosine) / sine
        across = cross(vector, gap)
        bent = scale(cross(vector, across), (1 - ratio * cosine) / sine**2)
        return scale(vector, 2 * ratio), add(subtract(gap, scale(across, ratio)), bent)


def homogeneous(linear: ArrayLike, translation: ArrayLike) -> NDArray[np.float64]:
    """The (..., 4, 4) matrices that apply (..., 3, 3) matrices and then (..., 3) translations, as a scene takes."""
    matrices = np.zeros((*np.shape(linear)[:-2], 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = linear, translation, 1.0
    return matrices
