"""Reach the curve: from nearby within a plane, or from far away by the shortest steps."""

import math

from locuslab.engine.jit.primitives import kernel

from ..layout import (
    DET_SIGN,
    EPSILON,
    HIGH,
    INFO,
    LOG_DET,
    LOW,
    MAGNIFICATIONS,
    NORMAL,
    PERIOD,
    PROBE_SCRATCH,
    SCALE,
    SCALES,
    STATE,
    STATE_NOISE,
    STOP,
    TANGENT,
    Floats,
    Workspace,
    X,
)
from ..tape.interpret import evaluate_outputs
from .linear import (
    back_substitute,
    generic_component,
    linearise,
    log_determinant,
    redundant_sign,
    steepness,
    triangulate,
)
from .metric import has_one_sign, keep_metric, own_size, rounding, singular_resolution

CONVERGED = 5e-15  # a Newton step this short leaves a residual of a few roundings
_NEGLIGIBLE = 1e-13  # of a variable's own size
_STAGNANT = 1e-9  # a step this short that no longer shrinks is the noise of an ill-conditioned point
_CONTRACTION = 0.5  # a Newton iteration that converges more slowly may be bound for another branch
CONSISTENT = 1e-10  # redundant equations must all hold to this distance
_CORRECTIONS = 10
_POLISHINGS = 2  # further steps for the sake of minute variables, which never end if those are zero

_DAMPING = 1e-8  # enough to choose the shortest step, too little to slow it
_LONGEST_MOVE = 0.2  # keeps a rough seed near the branch that it was meant for
_MOVES = 60  # at a tangency Newton only halves the error
_PATIENCE = 8  # moves without getting nearer
_RANK_LOST = 1e-6  # a tangency is located to the square root of rounding, so its pivots are about 1e-8


@kernel
def _set_tangent(workspace: Workspace, point: Floats, column: int) -> None:
    """Store the direction that is in one column of `matrix`."""
    square = 0.0
    for i in range(workspace.n):
        point[TANGENT, i] = workspace.matrix[i, column] / workspace.metric[MAGNIFICATIONS, i]
        square += point[TANGENT, i] * point[TANGENT, i]
    shrink = 1.0 / math.sqrt(square)
    for i in range(workspace.n):
        point[TANGENT, i] *= shrink


@kernel
def _is_negligible(workspace: Workspace, point: Floats) -> bool:
    """Tell whether the Newton step in `matrix` is short even for a variable far smaller than its range."""
    for i in range(workspace.n):
        step = abs(workspace.matrix[i, workspace.n]) / workspace.metric[MAGNIFICATIONS, i]
        size = own_size(workspace, i, point[X, i])
        if has_one_sign(workspace, i) and not workspace.callback:
            size = min(100 * abs(point[X, i]) / workspace.ranges[i, SCALE], 1.0)
        if step > _NEGLIGIBLE * size:
            return False
    return True


@kernel
def correct(workspace: Workspace, point: Floats, reach: float) -> float:
    """Newton's method in the plane through the point that is normal to `vectors[NORMAL]`.

    On success the whole point is filled in, with its tangent on the normal's side, and the result is
    the smallest pivot: a measure of the distance from a singularity. It is zero if the first step
    exceeds `reach`, or the iteration does not contract, or the equations do not all hold.
    """
    n, m, matrix = workspace.n, workspace.m, workspace.matrix
    noise = rounding(workspace, point)
    previous, polishings = math.inf, _POLISHINGS
    for left in range(_CORRECTIONS - 1, -1, -1):
        distance = linearise(workspace, point)
        if distance != distance:
            return 0.0
        for i in range(n):
            matrix[m, i] = workspace.vectors[NORMAL, i]
        matrix[m, n] = 0.0
        matrix[m, n + 1] = 1.0
        pivot = triangulate(matrix, m + 1, n)
        step = back_substitute(matrix, n, n) if pivot != 0.0 else math.inf
        slow = not step <= _CONTRACTION * previous
        converged = step <= CONVERGED + noise
        if converged and step <= CONVERGED and left and polishings and not _is_negligible(workspace, point):
            converged, polishings = False, polishings - 1
        if converged or (slow and step <= _STAGNANT + 100 * noise):
            if distance > CONSISTENT + 100 * noise:
                return 0.0
            length = back_substitute(matrix, n, n + 1)
            point[INFO, LOG_DET] = log_determinant(workspace) + math.log(length) if m == n - 1 else 0.0
            _set_tangent(workspace, point, n + 1)
            point[INFO, DET_SIGN] = math.copysign(1.0, pivot) if m == n - 1 else redundant_sign(workspace, point)
            evaluate_outputs(workspace, point)
            keep_metric(workspace, point)
            return abs(pivot)
        if slow or step > reach + _STAGNANT:
            return 0.0
        for i in range(n):
            point[X, i] += matrix[i, n] * workspace.metric[SCALES, i]
        previous = step
    return 0.0


@kernel
def _damp(workspace: Workspace) -> None:
    """Triangulate the linearised equations with a small multiple of the identity below them."""
    n, m, matrix = workspace.n, workspace.m, workspace.matrix
    for i in range(n):
        for column in range(n + 2):
            matrix[m + i, column] = 0.0
        matrix[m + i, i] = _DAMPING
    triangulate(matrix, m + n, n)


@kernel
def gauss_newton(workspace: Workspace, point: Floats, last_move: Floats) -> float:
    """Move a rough point onto the solutions by Gauss-Newton, without leaving the variables' ranges.

    Returns zero on success, and otherwise the distance left, or NaN if the equations are undefined at
    the point. `last_move` is working memory.
    """
    n, ranges, matrix = workspace.n, workspace.ranges, workspace.matrix
    best, idle = math.inf, 0
    # A tangency may hold only to the doubt in its constants. A redundant equation that is identically zero has its
    # rounding scaled up, and no move lessens that.
    stagnant = CONSISTENT if len(workspace.weights) or workspace.m >= n else 1e-13
    for move in range(_MOVES):
        distance = linearise(workspace, point)
        if distance != distance:
            if move == 0 or workspace.signals[STOP]:
                return math.nan
            for i in range(n):  # stepped out of a function's domain: go half the way back
                last_move[i] *= 0.5
                point[X, i] -= last_move[i]
            continue
        noise = rounding(workspace, point)
        if distance <= 4 * noise or (0.9 * best < distance <= stagnant + 100 * noise):
            return 0.0
        idle = 0 if distance < 0.9 * best else idle + 1
        best = min(best, distance)
        if idle > _PATIENCE:
            break
        _damp(workspace)
        length = back_substitute(matrix, n, n)
        if not 0.0 < length < math.inf:
            break
        shrink = min(1.0, _LONGEST_MOVE / length)
        for i in range(n):
            value = point[X, i] + shrink * matrix[i, n] * workspace.metric[SCALES, i]
            if ranges[i, PERIOD] == 0.0:
                value = min(max(value, ranges[i, LOW]), ranges[i, HIGH])
            last_move[i] = value - point[X, i]
            point[X, i] = value
    return max(best, EPSILON)


@kernel
def _is_steady(workspace: Workspace, point: Floats) -> bool:
    """Tell whether the gradient is the same just beside the point. That of a double root or a pole is not."""
    beside, move = workspace.scratch[PROBE_SCRATCH], singular_resolution(workspace, point)
    for i in range(workspace.n):
        beside[X, i] = point[X, i] + move * generic_component(i) * workspace.metric[SCALES, i]
    return len(workspace.weights) > 0 or not abs(steepness(workspace, beside) - steepness(workspace, point)) > 1


@kernel
def find_tangent(workspace: Workspace, point: Floats) -> bool:
    """Complete a settled point. False where the Jacobian's null space is not a single line."""
    n, matrix = workspace.n, workspace.matrix
    if workspace.m < n - 1 or not _is_steady(workspace, point):
        return False
    linearise(workspace, point)
    _damp(workspace)
    # The damped R has a pivot near zero, so solving against it blows up along the null vector.
    weakest = 0
    for i in range(n):
        matrix[i, n] = 0.0
        if abs(matrix[i, i]) < abs(matrix[weakest, weakest]):
            weakest = i
    matrix[weakest, n] = 1.0
    length = back_substitute(matrix, n, n)
    for i in range(n):
        workspace.vectors[NORMAL, i] = matrix[i, n] / length
    return correct(workspace, point, 1e-7) > max(_RANK_LOST, 100 * math.sqrt(workspace.metric[STATE, STATE_NOISE]))
