"""Stacks of small systems of equations, for which LAPACK's overhead would be most of the work."""

import math

from locuslab.engine.jit.primitives import kernel

from .layout import Floats

_MOST_ITERATIONS, _SETTLED = 40, 1e-12


@kernel
def eliminate(matrix: Floats, sides: Floats) -> bool:
    """Replace the right-hand `sides` by the solutions, with partial pivoting. Return False if a pivot is zero."""
    n, count = sides.shape
    for k in range(n):
        best = k
        for row in range(k + 1, n):
            if abs(matrix[row, k]) > abs(matrix[best, k]):
                best = row
        if matrix[best, k] == 0:
            return False
        if best != k:
            for column in range(k, n):
                matrix[k, column], matrix[best, column] = matrix[best, column], matrix[k, column]
            for side in range(count):
                sides[k, side], sides[best, side] = sides[best, side], sides[k, side]
        matrix[k, k] = 1.0 / matrix[k, k]
        for row in range(k + 1, n):
            factor = matrix[row, k] * matrix[k, k]
            if factor != 0:
                for column in range(k + 1, n):
                    matrix[row, column] -= factor * matrix[k, column]
                for side in range(count):
                    sides[row, side] -= factor * sides[k, side]
    for k in range(n - 1, -1, -1):
        for side in range(count):
            total = sides[k, side]
            for column in range(k + 1, n):
                total -= matrix[k, column] * sides[column, side]
            sides[k, side] = total * matrix[k, k]
    return True


@kernel
def solve_stack(matrices: Floats, sides: Floats) -> int:
    """Solve (systems, n, n) `matrices` for (systems, n, k) `sides`, both in place. Return 1 if any is singular."""
    for system in range(len(matrices)):
        if not eliminate(matrices[system], sides[system]):
            return 1
    return 0


@kernel
def _solve_norms(vectors: Floats, norms: Floats, matrix: Floats, side: Floats) -> bool:
    n = len(norms)
    for i in range(n):
        norms[i] = 0.0
    for _ in range(_MOST_ITERATIONS):
        miss = greatest = 0.0
        for i in range(n):
            x, y = vectors[0, i, 0], vectors[0, i, 1]
            for j in range(n):
                x, y = x + norms[j] * vectors[j + 1, i, 0], y + norms[j] * vectors[j + 1, i, 1]
            norm = math.sqrt(x * x + y * y)
            if not norm < math.inf:
                return False
            miss, greatest = max(miss, abs(norm - norms[i])), max(greatest, abs(norms[i]))
            x, y = (x / norm, y / norm) if norm else (1.0, 0.0)
            side[i, 0] = x * vectors[0, i, 0] + y * vectors[0, i, 1]
            for j in range(n):
                matrix[i, j] = (i == j) - x * vectors[j + 1, i, 0] - y * vectors[j + 1, i, 1]
        if miss <= _SETTLED * greatest:
            return True
        if not eliminate(matrix, side):
            return False
        for i in range(n):
            norms[i] = side[i, 0]
    return False


@kernel
def solve_norms(vectors: Floats, norms: Floats, matrix: Floats, side: Floats) -> None:
    """See `functions.linear.solve_norms`. `matrix` and `side` are (n, n) and (n, 1) working memory."""
    for system in range(len(norms)):
        if not _solve_norms(vectors[system], norms[system], matrix, side):
            for i in range(norms.shape[1]):
                norms[system, i] = math.nan
