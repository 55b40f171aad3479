"""Products of stacks of vectors. Nothing here conjugates or takes a modulus, so complex-step derivatives pass."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .vectors import cross

Stack = NDArray[Any]
"""A real or complex array with poses along its first axes, and a vector along its last or a matrix in its last two."""


def stacked_cross(a: Stack, b: Stack) -> Stack:
    """Cross products along the last axis, several times faster than numpy's. The other axes broadcast.

    In space, (..., 3) vectors give (..., 3). In the plane, two (..., 2) vectors give (..., 1), the part along z; and
    a (..., 1) vector along z, such as an angular velocity, times a (..., 2) vector gives (..., 2).
    """
    if a.shape[-1] == 1:
        return a * np.stack([-b[..., 1], b[..., 0]], axis=-1)
    product = cross(*([each[..., k] for k in range(each.shape[-1])] for each in (a, b)))
    return np.asarray(product)[..., None] if a.shape[-1] == 2 else np.stack(product, axis=-1)


def matvec(matrices: Stack, vectors: Stack) -> Stack:
    """The (..., m) products of (..., m, n) matrices and (..., n) vectors. The leading axes broadcast."""
    if np.iscomplexobj(matrices) or np.iscomplexobj(vectors):
        # BLAS shares even a small complex product among threads, and on a busy machine each then waits milliseconds.
        return np.einsum("...ij,...j->...i", matrices, vectors)
    return (matrices @ vectors[..., None])[..., 0]
