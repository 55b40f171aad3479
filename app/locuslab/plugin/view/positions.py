"""The positions of a scene's items, as arrays."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from locuslab.engine import Floats

from ..colours import Tone
from .scene import Arrow, Curve, Image, Item, Link, Patch, Region, Slot, Surface


def spatial(points: ArrayLike) -> Floats:
    """Return one point or many, with two coordinates or three, as an (n, 3) array."""
    array = np.array(points, float, copy=None, ndmin=2)
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise ValueError(f"a scene's positions need two or three coordinates, not the shape {array.shape}")
    if array.shape[1] == 3:
        return array
    padded = np.zeros((len(array), 3))
    padded[:, :2] = array
    return padded


def check(items: Sequence[Item]) -> Sequence[Item]:
    """Raise now, while the plugin can be named, what would otherwise fail in the middle of painting."""
    for item in items:
        if not isinstance(item, Item):
            raise TypeError(f"a {type(item).__name__} is not an item of a scene")
        if not isinstance(colour := getattr(item, "colour", 0), Tone | Integral):
            raise TypeError(f"a {type(item).__name__}'s colour must be a Tone or a branch's index, not {colour!r}")
        if isinstance(item, Patch):
            spatial(np.vstack([np.asarray(each) for each in item.polygons] or [np.zeros(2)]))
        elif not isinstance(item, Surface):
            spatial(item.points if isinstance(item, Curve | Image | Link | Slot | Region) else item.position)
        if isinstance(item, Arrow):
            spatial(item.vector)
    return items
