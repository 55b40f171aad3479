"""Where a scene's items are."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from locuslab.plugin import Arrow, Curve, Floats, Handle, Item, Link, Patch, Region, Slot, Surface


def spatial(points: ArrayLike) -> Floats:
    """One point or many, with two coordinates or three, as (n, 3)."""
    array = np.array(points, float, copy=None, ndmin=2)
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise ValueError(f"a scene's positions need two or three coordinates, not the shape {array.shape}")
    if array.shape[1] == 3:
        return array
    padded = np.zeros((len(array), 3))
    padded[:, :2] = array
    return padded


def world_vertices(surface: Surface) -> Floats:
    vertices, transform = surface.mesh.vertices, surface.transform
    return vertices if transform is None else vertices @ transform[:3, :3].T + transform[:3, 3]


def check(items: Sequence[Item]) -> Sequence[Item]:
    """Raise now, while the plugin can be named, what would otherwise fail in the middle of painting."""
    for item in items:
        if not isinstance(item, Item):
            raise TypeError(f"{item!r} is not an item of a scene")
        if isinstance(item, Patch):
            spatial(np.vstack([np.asarray(each) for each in item.polygons] or [np.zeros(2)]))
        elif not isinstance(item, Surface):
            spatial(item.points if isinstance(item, Curve | Link | Slot | Region) else item.position)
        if isinstance(item, Arrow):
            spatial(item.vector)
    return items


def points_of(items: Iterable[Item], extra: ArrayLike | None = None) -> Floats:
    """The finite points that a view of all the items must hold; there is always at least one."""
    clouds = [] if extra is None else [spatial(extra)]
    for item in items:
        if isinstance(item, Surface):
            clouds.append(world_vertices(item)[np.unique(item.mesh.triangles)])
        elif not isinstance(item, Handle | Region | Patch):
            clouds.append(spatial(item.points if isinstance(item, Curve | Link | Slot) else item.position))
    points = np.vstack([np.zeros((0, 3)), *clouds])
    points = points[np.isfinite(points).all(axis=1)]
    return points if len(points) else np.array([[-1.0, -1.0, -1.0], [1.0, 1.0, 1.0]])
