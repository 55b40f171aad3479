"""The part of a NURBS's parameters that its trim keeps, as a region of the unit square."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from locuslab.plugin import Floats, StudyError

from .arrays import Array

Ranges = tuple[tuple[float, float], tuple[float, float]]

MOST_CORNERS = 20_000

_HAIR = 2e-5  # of each range


@lru_cache(maxsize=32)
def kept_region(trim: tuple[Array, ...], ranges: Ranges) -> Any:
    """Return, for shapely, what lies within an odd number of the trim's polygons. Raises `StudyError`."""
    import shapely

    if (corners := sum(each.shape[0] for each in trim)) > MOST_CORNERS:
        raise StudyError(f"there are {corners:,} corners, and the limit is {MOST_CORNERS:,}", "trim")
    low, high = np.array(ranges).T
    polygons = []
    for number, each in enumerate(trim):
        polygons.append(shapely.Polygon((each.values - low) / (high - low) if each.shape[0] > 2 else None))
        if polygons[-1].is_empty or not polygons[-1].is_valid:
            raise StudyError("must be a polygon of three corners or more that does not cross itself", f"trim.{number}")
    region = reduce(shapely.symmetric_difference, polygons)
    if not region.intersection(shapely.box(0, 0, 1, 1)).area:
        raise StudyError("leaves nothing of the surface", "trim")
    return region


def rings_of(region: Any) -> list[Floats]:
    """Return the corners of a region's boundaries, with its inside on their left."""
    import shapely

    return [
        np.array(ring.coords[:-1]) for ring in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(region)))
    ]


@lru_cache(maxsize=16)
def triangulated(
    trim: tuple[Array, ...], ranges: Ranges, u: tuple[float, ...], v: tuple[float, ...]
) -> tuple[Floats, np.ndarray]:
    """Return the (u, v) vertices and the anticlockwise triangles of a grid's cells, cut off by the trim."""
    import shapely

    (low, high), region = np.array(ranges).T, kept_region(trim, ranges)
    down, across = ((np.array(each) - low[k]) / (high[k] - low[k]) for k, each in enumerate((u, v)))
    cells = shapely.box(down[:-1, None], across[:-1], down[1:, None], across[1:]).ravel()
    shapely.prepare(region)
    cut = ~shapely.contains(region, cells)
    cells[cut] = shapely.intersection(cells[cut], region)
    parts = shapely.get_parts(cells)
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(parts[shapely.area(parts) > 0]))
    corners = shapely.get_coordinates(shapely.orient_polygons(triangles)).reshape(-1, 4, 2)[:, :3]
    vertices, indices = np.unique(corners.reshape(-1, 2), axis=0, return_inverse=True)
    return low + vertices * (high - low), indices.reshape(-1, 3)


def trim_of(loops: Sequence[Any], ranges: Any) -> list[Any]:
    """Return the `trim` of a face that CAD bounds by some loops, or nothing if they are just its ranges.

    It is a hair wider than the loops, which are chords, so that a curve along the face's edge stays on it.
    """
    import shapely

    low, high = np.array(ranges).T
    polygons = [shapely.Polygon((np.array(loop) - low) / (high - low)).buffer(0) for loop in loops if len(loop) > 2]
    region = reduce(shapely.symmetric_difference, polygons, shapely.Polygon()).buffer(_HAIR, join_style="mitre")
    if region.is_empty or region.contains(shapely.box(0, 0, 1, 1)):
        return []
    digits = 8 - int(np.log10((high - low).min()))
    return [(low + ring * (high - low)).round(digits).tolist() for ring in rings_of(region.simplify(_HAIR / 10))]
