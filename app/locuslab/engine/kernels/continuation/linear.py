"""Small dense least-squares problems, solved in place in `Workspace.matrix`."""

import math

import numpy as np

from locuslab.engine.jit.primitives import kernel

from ..layout import RESIDUAL, SCALES, Floats, Workspace
from ..tape.interpret import evaluate
from .metric import scaled_tangent

# A redundant equation may be identically zero, its gradient mere rounding. Scaling it up would make
# the noise count, so no such row is scaled by less than this fraction of the largest gradient.
_FAINTEST_ROW = 1e-6


@kernel
def linearise(workspace: Workspace, point: Floats) -> float:
    """Evaluate at the point, and write [J | -F | 0] into the first m rows, each scaled to unit gradient.

    Returns the largest scaled residual, which estimates the distance to the curve, or NaN where the
    equations are undefined. Each row's weight is left in the first column of `workspace.jacobian`.
    """
    evaluate(workspace, point)
    n, m, matrix = workspace.n, workspace.m, workspace.matrix
    largest = 0.0
    for row in range(m):
        square = 0.0
        for i in range(n):
            entry = workspace.registers[workspace.slots[m + row * n + i]] * workspace.metric[SCALES, i]
            matrix[row, i] = entry
            square += entry * entry
        if not (square < math.inf and abs(point[RESIDUAL, row]) < math.inf):
            return math.nan
        matrix[row, n + 1] = square
        largest = max(largest, square)
    floor = max(_FAINTEST_ROW**2 * largest if m >= n else 0.0, 1e-300)
    worst = 0.0
    for row in range(m):
        weight = workspace.weights[row] if len(workspace.weights) else 1.0 / math.sqrt(max(matrix[row, n + 1], floor))
        for i in range(n):
            matrix[row, i] *= weight
        matrix[row, n] = -point[RESIDUAL, row] * weight
        matrix[row, n + 1] = 0.0
        workspace.jacobian[row, 0] = weight
        worst = max(worst, abs(matrix[row, n]))
    return worst


@kernel
def steepness(workspace: Workspace, point: Floats) -> float:
    """The logarithm of the product of the gradients' squares, or of their sum if some equations are redundant."""
    evaluate(workspace, point)
    n, m = workspace.n, workspace.m
    total = logarithm = 0.0
    for row in range(m):
        square = 1e-300
        for i in range(n):
            square += (workspace.registers[workspace.slots[m + row * n + i]] * workspace.metric[SCALES, i]) ** 2
        total += square
        logarithm += math.log(square)
    return logarithm if m < n else math.log(total)


@kernel
def _eliminate(matrix: Floats, n: int) -> float:
    """Gauss's method with partial pivoting. It passes over zeros, of which a large mechanism's Jacobian is made."""
    smallest, sign, size = math.inf, 1.0, np.uint64(n)  # unsigned indices need no test for wrapping
    one, width = np.uint64(1), np.uint64(n + 2)
    for k in range(size):
        best, pivot = k, matrix[k, k]
        for row in range(k + one, size):
            if abs(matrix[row, k]) > abs(pivot):
                best, pivot = row, matrix[row, k]
        if pivot == 0.0:
            return 0.0
        if best != k:
            sign = -sign
            for column in range(k, width):
                matrix[k, column], matrix[best, column] = matrix[best, column], matrix[k, column]
        for row in range(k + one, size):
            if matrix[row, k] != 0.0:
                factor = matrix[row, k] / pivot
                for column in range(k + one, width):
                    matrix[row, column] -= factor * matrix[k, column]
        sign = -sign if pivot < 0 else sign
        smallest = min(smallest, abs(pivot))
    return sign * smallest


@kernel
def triangulate(matrix: Floats, rows: int, n: int) -> float:
    """Make the first n columns triangular, and do the same to the two after them: by Householder's QR, unless square.

    Returns the smallest diagonal entry in size, with the sign of a square matrix's determinant.
    """
    if rows == n:
        return _eliminate(matrix, n)
    smallest, sign = math.inf, 1.0
    for k in range(n):
        pivot = matrix[k, k]
        if k < rows - 1:
            square = pivot * pivot
            for row in range(k + 1, rows):
                square += matrix[row, k] * matrix[row, k]
            if square == 0.0:
                return 0.0
            head = pivot + math.copysign(math.sqrt(square), pivot)
            pivot = -math.copysign(math.sqrt(square), pivot)
            weight = 1.0 / (pivot * head)
            for column in range(k + 1, n + 2):
                product = head * matrix[k, column]
                for row in range(k + 1, rows):
                    product += matrix[row, k] * matrix[row, column]
                product *= weight
                matrix[k, column] += product * head
                for row in range(k + 1, rows):
                    matrix[row, column] += product * matrix[row, k]
            matrix[k, k] = pivot
            sign = -sign
        if pivot < 0:
            sign = -sign
        smallest = min(smallest, abs(pivot))
    return sign * smallest


@kernel
def log_determinant(workspace: Workspace) -> float:
    """The logarithm of |det| of the square matrix, once it is triangular, without the rows' weights."""
    logarithm, product = 0.0, abs(workspace.matrix[workspace.m, workspace.m])
    for k in range(workspace.m):
        product *= abs(workspace.matrix[k, k]) / workspace.jacobian[k, 0]
        if not 1e-100 < product < 1e100:
            logarithm, product = logarithm + math.log(product), 1.0
    return logarithm + math.log(product)


@kernel
def generic_component(i: int) -> float:
    """Numbers in (-1, 1) with no simple ratios, for a direction that no problem singles out."""
    return math.sin(1.0 + 0.7 * i * i)


@kernel
def redundant_sign(workspace: Workspace, point: Floats) -> float:
    """A stand-in for the sign of det [J; tangent] where J has too many rows. The point was evaluated last.

    It is that sign for n - 1 mixtures of the rows, doubled if a second set of mixtures disagrees. Either set
    may lose rank by accident, but only a crossing or a jump flips both, and so negates the result.
    """
    n, m, matrix = workspace.n, workspace.m, workspace.matrix
    first = second = 0.0
    weighted = len(workspace.weights) > 0
    for mixture in range(2):
        for i in range(n):
            matrix[n - 1, i] = scaled_tangent(workspace, point, i)
            for k in range(n - 1):
                total = 0.0
                for row in range(m):
                    weight = generic_component((mixture * n + k) * m + row) * (
                        workspace.weights[row] if weighted else 1.0
                    )
                    total += weight * workspace.registers[workspace.slots[m + row * n + i]]
                matrix[k, i] = total * workspace.metric[SCALES, i]
        first, second = second, math.copysign(1.0, triangulate(matrix, n, n))
    return first if first == second else 2 * first


@kernel
def back_substitute(matrix: Floats, n: int, column: int) -> float:
    """Replace a right-hand side by its solution, and return that solution's length."""
    square = 0.0
    for k in range(n - 1, -1, -1):
        value = matrix[k, column]
        for i in range(k + 1, n):
            value -= matrix[k, i] * matrix[i, column]
        value /= matrix[k, k]
        matrix[k, column] = value
        square += value * value
    return math.sqrt(square)
