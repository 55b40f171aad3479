"""Newton's method on many points at once, with one variable held.

Every array has a last axis of `lanes`. QR stands in for elimination, since it has no pivots to choose lane by lane.
"""

import math

from locuslab.engine.jit.primitives import as_int64, kernel, vector_kernel

from ..lanes.run import run_lanes
from ..layout import EQUATIONS, OUTPUTS, SCALE, Batch, Floats, Workspace

_LAST_STEP = 100  # times the tolerance


@kernel
def run_batch(workspace: Workspace, batch: Batch, first: int, end: int, count: int) -> None:
    """The tape's sections from `first` up to `end`. A lane with a huge angle or a table fails, and is done alone."""
    sections = workspace.sections
    run_lanes(workspace.code, sections[first], sections[end], batch.registers, batch.scratch[0], count)


@kernel
def _linearise(workspace: Workspace, batch: Batch, held: int, count: int) -> None:
    """Fill `matrix` with the scaled Jacobian of the other variables, the held one's column, and the residuals."""
    run_batch(workspace, batch, as_int64(EQUATIONS), as_int64(OUTPUTS), count)
    n, m, slots, least = workspace.n, workspace.m, workspace.slots, 1e-300
    for entry in range(m * n if m >= n else 0):  # a redundant row may be all rounding, so all are scaled alike
        least = max(least, abs(batch.registers[slots[m + entry], 0]) * workspace.ranges[entry % n, SCALE])
    for row in range(m):
        largest = least
        for i in range(n):
            largest = max(largest, abs(batch.registers[slots[m + row * n + i], 0]) * workspace.ranges[i, SCALE])
        for column in range(n + 1):
            i = held if column == n - 1 else column + (column >= held)
            source = batch.registers[slots[m + row * n + i] if column < n else slots[row]]
            target, factor = batch.matrix[row, column], (workspace.ranges[i, SCALE] if column < n else 1.0) / largest
            for lane in range(count):
                target[lane] = factor * source[lane]


@kernel
def _add_products(target: Floats, one: Floats, other: Floats, sign: float, count: int) -> None:
    for lane in range(count):
        target[lane] += sign * one[lane] * other[lane]


@kernel
def _solve(batch: Batch, m: int, free: int, count: int) -> None:
    """Replace the last two columns by the solutions that they give as right-hand sides, and below those the misses."""
    matrix, total, weight, pivots = batch.matrix, batch.scratch[0], batch.scratch[1], batch.scratch[2:]
    for k in range(free):
        head, pivot = matrix[k, k], pivots[k]
        for lane in range(count):
            total[lane] = 0.0
        for row in range(k, m):
            _add_products(total, matrix[row, k], matrix[row, k], 1.0, count)
        for lane in range(count):
            pivot[lane] = -math.copysign(math.sqrt(total[lane]), head[lane])
            head[lane] -= pivot[lane]
            weight[lane] = 1.0 / (pivot[lane] * head[lane])
            pivot[lane] = weight[lane] * head[lane]  # its inverse
        for column in range(k + 1, free + 2):
            for lane in range(count):
                total[lane] = 0.0
            for row in range(k, m):
                _add_products(total, matrix[row, k], matrix[row, column], 1.0, count)
            for lane in range(count):
                total[lane] *= weight[lane]
            for row in range(k, m):
                _add_products(matrix[row, column], total, matrix[row, k], 1.0, count)
    for side in range(free, free + 2):
        for k in range(free - 1, -1, -1):
            value, inverse = matrix[k, side], pivots[k]
            for column in range(k + 1, free):
                _add_products(value, matrix[k, column], matrix[column, side], -1.0, count)
            for lane in range(count):
                value[lane] *= inverse[lane]


@vector_kernel
def newton_batch(workspace: Workspace, batch: Batch, held: int, tolerance: float, count: int) -> None:
    """From the variables in the first registers, which must be near, until no step exceeds the tolerance.

    Afterwards `scratch[0]` has the size of the step that each lane still needs, with what redundant rows miss, and the
    last column but one of `matrix` has minus the scaled slope of each other variable.
    """
    m, free, steps = workspace.m, workspace.n - 1, batch.scratch[0]
    for left in range(4, -1, -1):
        _linearise(workspace, batch, held, count)
        _solve(batch, m, free, count)
        for lane in range(count):
            steps[lane] = 0.0
        for k in range(m):
            _add_products(steps, batch.matrix[k, free + 1], batch.matrix[k, free + 1], 1.0, count)
        moving = far = 0
        for lane in range(count):
            steps[lane] = math.sqrt(steps[lane])
            moving, far = moving + (steps[lane] > tolerance), far + (steps[lane] > _LAST_STEP * tolerance)
        if not (moving and left):
            return
        for k in range(free):
            i = k + (k >= held)
            variable, step, scale = batch.registers[i], batch.matrix[k, free + 1], workspace.ranges[i, SCALE]
            for lane in range(count):
                variable[lane] -= scale * step[lane]
        if not far:  # so short a step converges, and leaves the slopes as they are
            run_batch(workspace, batch, as_int64(EQUATIONS), as_int64(OUTPUTS), count)
            for lane in range(count):
                batch.scratch[0, lane] = 0.0 * batch.matrix[0, free + 1, lane]
            return
