"""Where a scene's items are."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from locuslab.plugin import Curve, Floats, Handle, Image, Item, Link, Patch, Region, Slot, Surface
from locuslab.plugin.view.positions import spatial


def world_vertices(surface: Surface) -> Floats:
    """Return a surface's (n, 3) vertices in the scene's coordinates."""
    vertices, transform = surface.mesh.vertices, surface.transform
    return vertices if transform is None else vertices @ transform[:3, :3].T + transform[:3, 3]


def points_of(items: Iterable[Item], extra: ArrayLike | None = None) -> Floats:
    """Return the finite points that a view of all the items must hold. There is always at least one."""
    clouds = [] if extra is None else [spatial(extra)]
    for item in items:
        if isinstance(item, Surface):
            clouds.append(world_vertices(item)[np.bincount(item.mesh.triangles.ravel()).nonzero()])
        elif not isinstance(item, Handle | Region | Patch) and getattr(item, "framed", True):
            clouds.append(spatial(item.points if isinstance(item, Curve | Image | Link | Slot) else item.position))
    points = np.vstack([np.zeros((0, 3)), *clouds])
    points = points[np.isfinite(points).all(axis=1)]
    return points if len(points) else np.array([[-1.0, -1.0, -1.0], [1.0, 1.0, 1.0]])


def diagram_bounds(items: Iterable[Item], ranges: Floats) -> Floats:
    """Return the (2, 3) box round a diagram's curves and marks, within the box round the points of its `ranges`.

    Along an axis on which they do not extend, it takes as great a share of the range as along the others.
    """
    whole = np.array([ranges.min(axis=0), ranges.max(axis=0)])
    drawn = [item for item in items if not isinstance(item, Handle | Region | Patch)]
    points = points_of(drawn).clip(*whole) if drawn else whole
    low, high, spans = points.min(axis=0), points.max(axis=0), whole[1] - whole[0]
    shares = (high - low) / np.where(spans > 0, spans, np.inf)
    flat = high - low <= 1e-9 * np.maximum(np.abs(low), np.abs(high)) + 1e-12 * spans * shares.max()
    if flat.all():
        return whole
    room = np.where(flat, shares.max() * spans / 2, 0)
    return np.array([low - room, high + room]).clip(*whole)
