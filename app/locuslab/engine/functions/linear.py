"""Stacks of small linear systems."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ..kernels import entries
from ..kernels.layout import Floats
from ..warmup import warm_up

Flags = NDArray[np.bool_]

_LARGEST_COMPILED = 16  # equations, beyond which LAPACK is faster


def solve_each(matrices: Floats, sides: Floats, cut: float = 1e-12) -> Floats:
    """Solve a stack of linear systems: (..., m, n) `matrices` and (..., m, k) right-hand `sides` give (..., n, k).

    If the matrices are not square, or one is singular, each system gets its least-squares solution of least norm, in
    which singular values below `cut` times the greatest count as zero.
    """
    matrices, sides = np.asarray(matrices), np.asarray(sides)
    m, n = matrices.shape[-2:]
    if (
        m == n <= _LARGEST_COMPILED
        and matrices.ndim == 3
        and matrices.shape[:-1] == sides.shape[:-1]
        and len(sides) > 16
    ):
        warm_up(False)
        solutions = np.array(sides, float, order="C")
        if not entries.solve_stack(np.array(matrices, float, order="C"), solutions):
            return solutions
    elif m == n:
        with suppress(np.linalg.LinAlgError):
            return np.asarray(np.linalg.solve(matrices, sides), float)
    return np.linalg.pinv(np.nan_to_num(matrices), rtol=cut) @ sides


def solve_norms(vectors: Floats) -> Floats:
    """Find the lengths of n plane vectors that each grow with the lengths of them all, as forces do with friction.

    For (systems, 1 + n, n, 2) `vectors` v, the (systems, n) lengths m solve mᵢ = |v₀ᵢ + Σⱼ mⱼ v₁₊ⱼ ᵢ|. With the
    directions held that is linear, and renewing them is Newton's method. A system that does not settle gets NaN.
    """
    systems, rows, n, width = vectors.shape
    if (rows, width) != (n + 1, 2):
        raise ValueError(f"the vectors must have the shape (systems, 1 + n, n, 2), not {vectors.shape}")
    warm_up(False)
    norms = np.empty((systems, n))
    entries.solve_norms(np.ascontiguousarray(vectors, float), norms, np.empty((n, n)), np.empty((n, 1)))
    return norms


def orientation_kept(before: Floats, after: Floats) -> Flags:
    """Tell for each pair of nearby (..., m, n) Jacobians whether no fold lies between them.

    The determinant of a square Jacobian changes sign at a fold, and det(beforeᵀ after) extends that test to redundant
    equations. With fewer equations than unknowns there is no orientation to lose.
    """
    if before.shape[-2] < before.shape[-1]:
        return np.ones(before.shape[:-2], bool)
    return np.asarray(np.linalg.slogdet(before.mT @ after)[0] >= 0)
