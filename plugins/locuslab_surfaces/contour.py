"""A mesh of a typed implicit surface, within the box."""

from functools import lru_cache

import numpy as np

from locuslab.plugin import Expression, Floats, Mesh

from .pair import AxisRanges
from .placement import rotation_matrix

_CELLS = 44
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
    vertices = low + vertices * cell
    with np.errstate(all="ignore"):
        here = values_at(vertices)
        normals = np.stack([values_at(vertices + step) - here for step in np.diag(1e-4 * cell)], axis=-1) / 1e-4
        # The sign also changes at a pole and at the edge of a domain, where the formula is not near zero.
        change = np.linalg.norm(normals, axis=1)
        stepped = vertices - (here / change**2)[:, None] * normals * cell
        true = (np.abs(here) <= change) & (np.abs(values_at(stepped)) <= 0.45 * np.abs(here) + 1e-3 * typical)
    return Mesh(vertices, np.nan_to_num(normals / cell), triangles[true[triangles].all(axis=1)].astype(np.int64))
