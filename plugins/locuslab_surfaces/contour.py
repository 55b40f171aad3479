"""A mesh of a typed implicit surface, within the box."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from locuslab.plugin import Expression, Floats, Mesh

from .pair import AxisRanges
from .placement import rotation_matrix

_CELLS = 44
_BISECTIONS, _FADED = 10, 0.2  # even a cube root fades to a tenth in so many
_NOTHING = Mesh(np.zeros((0, 3)), np.zeros((0, 3)), np.zeros((0, 3), np.int64))


@lru_cache(maxsize=8)
def contour(formula: Expression, position: tuple[float, ...], rotation: tuple[float, ...], box: AxisRanges) -> Mesh:
    """Return a mesh, in the world, of a placed formula's zeros, by marching cubes. No result depends on it."""
    from skimage.measure import marching_cubes

    def values_at(points: Floats) -> Floats:
        local = (points - position) @ rotation_matrix(rotation)
        return np.broadcast_to(formula(local[..., 0], local[..., 1], local[..., 2]), points.shape[:-1])

    low, high = np.array(box).T
    cell = (high - low) / _CELLS
    values = values_at(np.stack(np.meshgrid(*np.linspace(low, high, _CELLS + 1).T, indexing="ij"), axis=-1))
    finite = np.isfinite(values)
    if not (finite.any() and values[finite].min() < 0 < values[finite].max()):
        return _NOTHING
    typical = np.abs(values[finite]).mean()
    vertices, triangles, _, _ = marching_cubes(np.where(finite, values / typical, 1.0), 0.0, allow_degenerate=False)
    # Each vertex lies on an edge of the grid, or rarely within a cell, and bisection finds where the sign changes.
    ends = low + np.array([np.floor(vertices + 1e-6), np.ceil(vertices - 1e-6)], float) * cell
    with np.errstate(all="ignore"):
        first = values_at(ends)
        last, each = first.copy(), np.arange(len(vertices))
        for _ in range(_BISECTIONS):
            middles = ends.mean(axis=0)
            here = values_at(middles)
            side = (np.sign(here) != np.sign(last[0])).astype(int)
            ends[side, each], last[side, each] = middles, here
        # The sign also changes at a pole, at a jump and at the edge of a domain, where the formula does not fade.
        true = np.abs(last).min(axis=0) <= _FADED * np.abs(first).max(axis=0) + 1e-9 * typical
        true &= np.isfinite(last).all(axis=0) & (np.abs(last).max(axis=0) <= np.abs(first).max(axis=0))
        within = (vertices % 1 > 1e-6).sum(axis=1) > 1
        places = np.where(within[:, None], low + vertices * cell, ends.mean(axis=0))
    triangles = triangles[(true | within)[triangles].all(axis=1)].astype(np.int64)
    return Mesh(places, _normals(places, triangles), triangles)


def _normals(vertices: Floats, triangles: NDArray[np.int64]) -> Floats:
    """Return each vertex's normal from its triangles. The formula's gradient may vanish, as it does round a heart."""
    a, b, c = np.moveaxis(vertices[triangles], 1, 0)
    normals = np.zeros_like(vertices)
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    return normals / (np.abs(normals).max(axis=1, keepdims=True) + 1e-300)
