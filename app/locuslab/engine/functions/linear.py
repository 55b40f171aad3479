"""Stacks of small linear systems."""

import numpy as np
from numpy.typing import NDArray

from ..kernels.layout import Floats

Flags = NDArray[np.bool_]


def solve_each(matrices: Floats, sides: Floats, cut: float = 1e-12) -> Floats:
    """Solve a stack of linear systems: (..., m, n) `matrices` and (..., m, k) right-hand `sides` give (..., n, k).

    If the matrices are not square, or one is singular, each system gets its least-squares solution of least norm, in
    which singular values below `cut` times the greatest count as zero.
    """
    if matrices.shape[-1] == matrices.shape[-2]:
        try:
            return np.asarray(np.linalg.solve(matrices, sides), float)
        except np.linalg.LinAlgError:
            pass
    return np.linalg.pinv(np.nan_to_num(matrices), rtol=cut) @ sides


def orientation_kept(before: Floats, after: Floats) -> Flags:
    """Tell for each pair of nearby (..., m, n) Jacobians whether no fold lies between them.

    The determinant of a square Jacobian changes sign at a fold, and det(beforeᵀ after) extends that test to redundant
    equations. With fewer equations than unknowns there is no orientation to lose.
    """
    if before.shape[-2] < before.shape[-1]:
        return np.ones(before.shape[:-2], bool)
    return np.asarray(np.linalg.slogdet(before.mT @ after)[0] >= 0)
