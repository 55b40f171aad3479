"""Vectors in the plane or in space, as tuples of components that may be floats, arrays of many poses, or symbols."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

Components = tuple[Any, ...]
"""The 2 or 3 components of a vector. Each is a float, an array with a value for each pose, or a symbol."""

VectorLike = Sequence[Any] | NDArray[Any]
"""Anything whose items are a vector's components. An array has them along its first axis."""


def add(a: VectorLike, b: VectorLike) -> Components:
    """The sum of two vectors with equally many components."""
    return tuple([x + y for x, y in zip(a, b)])


def subtract(a: VectorLike, b: VectorLike) -> Components:
    """The difference a - b of two vectors with equally many components."""
    return tuple([x - y for x, y in zip(a, b)])


def scale(vector: VectorLike, factor: Any) -> Components:
    """A vector multiplied by a factor, which may also be an array or a symbol."""
    return tuple([x * factor for x in vector])


def dot(a: VectorLike, b: VectorLike) -> Any:
    """The scalar product of two vectors with equally many components. Complex ones are not conjugated."""
    total = a[0] * b[0]
    for k in range(1, len(a)):
        total = total + a[k] * b[k]
    return total


def cross(a: VectorLike, b: VectorLike) -> Any:
    """The cross product a × b: three components for vectors in space, and the one number along z for the plane."""
    if len(a) == 2:
        return a[0] * b[1] - a[1] * b[0]
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
