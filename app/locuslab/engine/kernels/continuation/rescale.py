"""Find the scales on which the equations change near a point, and how much of their values is rounding.

A range of 1e-14 to 1 says nothing of the distance over which 1/x changes at 1e-12. So each variable's scale shrinks
until a small move of it changes the Jacobian only a little, but never so far that rounding would show in that scale.
A variable of one sign that is many decades below its range is measured by its own size.
"""

import math

from locuslab.engine.jit.primitives import kernel

from .. import layout as op
from ..layout import (
    EPSILON,
    EQUATIONS,
    HIGH,
    LEAST_MAGNIFICATION,
    LOW,
    MAGNIFICATIONS,
    NONLINEARITY,
    PROBE_SCRATCH,
    SCALE,
    SCALES,
    STATE,
    STATE_NOISE,
    Floats,
    Workspace,
    X,
)
from ..tape.interpret import apply, evaluate
from .metric import TINY_SHARE, has_one_sign, set_magnification

_PROBE = 1e-4  # of a scale: the move by which the Jacobian's change is measured
_MOST_CHANGE = 100.0  # of the Jacobian over one scale, as a multiple of itself
_GROWTH = 4.0  # of a scale that is smaller than it need be, at each call
_ROUNDS = 24
_USUAL_SHARE = 0.02  # of the bound on a table's error
_MOST_NOISE = 2e-10  # of a scale, which is shrunk no further
_NEGLIGIBLE_NOISE = 1e-13  # the tolerances allow for this much anyway
_MOST_MAGNIFICATION = 1e15  # for the sake of the Jacobian; at a singular point it would go on for ever
_LEAST_SHARE = 1e-40  # of its range, down to which a variable keeps a scale of its own size


@kernel
def _passed_on(operation: int, a: float, b: float, value: float, a_error: float, b_error: float) -> float:
    """The error of an operation's value that comes of the errors of its operands."""
    if operation == op.ADD or operation == op.SUB or operation == op.TWICE:
        return a_error + b_error
    if operation == op.MUL or operation == op.SQ:
        return abs(a) * b_error + abs(b) * a_error + a_error * b_error
    if operation == op.DIV:
        return (a_error + abs(value) * b_error) / abs(b)
    if operation == op.NEG or operation == op.SIN or operation == op.COS:
        return a_error
    total = 0.0
    for a_move, b_move in ((a_error, 0.0), (0.0, b_error)):
        change = abs(apply(operation, a + a_move, b + b_move) - value)
        total += change if change == change else abs(apply(operation, a - a_move, b - b_move) - value)
    return total


@kernel
def estimate_errors(workspace: Workspace) -> None:
    """Put in `errors` a running bound on the rounding of each residual at the point that was evaluated last."""
    code, registers, errors = workspace.code, workspace.registers, workspace.errors
    for register in range(len(errors)):
        errors[register] = 0.0
    for row in range(workspace.sections[EQUATIONS], workspace.sections[EQUATIONS + 1]):
        operation, result, left, right = int(code[row, 0]), code[row, 1], code[row, 2], code[row, 3]
        value = registers[result]
        error = _passed_on(operation, registers[left], registers[right], value, errors[left], errors[right])
        if operation >= op.LOOK_UP:
            error = _USUAL_SHARE * workspace.tables[operation - op.LOOK_UP + op.ERROR]
        errors[result] = 0.5 * EPSILON * abs(value) + (error if error < math.inf else 0.0)


@kernel
def _steepest(workspace: Workspace, row: int, but: int) -> float:
    """The largest scaled entry of one row of the Jacobian that was kept, leaving out one column."""
    largest = 0.0
    for i in range(workspace.n):
        if i != but:
            largest = max(largest, abs(workspace.jacobian[row, i]) * workspace.metric[SCALES, i])
    return largest


@kernel
def _weigh_rows(workspace: Workspace) -> None:
    """Put each row's size in the first column of `matrix`."""
    for row in range(workspace.m):
        workspace.matrix[row, 0] = max(_steepest(workspace, row, workspace.n), 1e-300)


@kernel
def _change(workspace: Workspace, point: Floats, i: int) -> float:
    """By how many times itself the Jacobian changes over one variable's scale."""
    n, m, probe, scales = workspace.n, workspace.m, workspace.scratch[PROBE_SCRATCH], workspace.metric[SCALES]
    for j in range(n):
        probe[X, j] = point[X, j]
    inwards = 1.0 if 2 * point[X, i] < workspace.ranges[i, LOW] + workspace.ranges[i, HIGH] else -1.0
    for way in (inwards, -inwards):  # one of them may leave a formula's domain
        probe[X, i] = point[X, i] + way * _PROBE * scales[i]
        evaluate(workspace, probe)
        total = 0.0
        for row in range(m):
            for j in range(n):
                difference = workspace.registers[workspace.slots[m + row * n + j]] - workspace.jacobian[row, j]
                total += (difference * scales[j] / workspace.matrix[row, 0]) ** 2
        if total == total:
            return min(math.sqrt(total), 1e4) / _PROBE
    return 0.0


@kernel
def _dominance(workspace: Workspace, i: int) -> float:
    """How far one variable outweighs all others in two equations at once, which then look like one."""
    first = second = 0.0
    for row in range(workspace.m):
        ratio = abs(workspace.jacobian[row, i]) * workspace.metric[SCALES, i] / (_steepest(workspace, row, i) + 1e-300)
        first, second = max(first, ratio), max(second, min(first, ratio))
    return min(second, 1e8)


@kernel
def _greatest_magnification(workspace: Workspace, point: Floats, i: int) -> float:
    low, high, size = workspace.ranges[i, LOW], workspace.ranges[i, HIGH], workspace.ranges[i, SCALE]
    most = max(_MOST_MAGNIFICATION, size / min(abs(low), abs(high))) if low * high > 0 else _MOST_MAGNIFICATION
    return max(1.0, min(most, _MOST_NOISE * size / (EPSILON * abs(point[X, i]) + 1e-300)))


@kernel
def _least_magnification(workspace: Workspace, point: Floats, i: int) -> float:
    """Return a minute variable's magnification, if an equation shows that its value is more than rounding."""
    share = abs(point[X, i]) / workspace.ranges[i, SCALE]
    if not (has_one_sign(workspace, i) and 0 < share < TINY_SHARE):
        return 1.0
    for row in range(workspace.m):
        uncertainty = workspace.errors[workspace.slots[row]] + 0.01 * abs(workspace.registers[workspace.slots[row]])
        for j in range(workspace.n):
            uncertainty += EPSILON * abs(workspace.jacobian[row, j] * point[X, j])
        if abs(workspace.jacobian[row, i] * point[X, i]) > 1e3 * uncertainty:
            return 0.01 / max(share, _LEAST_SHARE)
    return 1.0


@kernel
def _noise(workspace: Workspace) -> float:
    _weigh_rows(workspace)
    noise = 0.0
    for row in range(workspace.m):
        noise = max(noise, workspace.errors[workspace.slots[row]] / workspace.matrix[row, 0])
    return noise


@kernel
def _keep_jacobian(workspace: Workspace, point: Floats) -> bool:
    """Evaluate at the point, and keep its Jacobian and its errors. False if the Jacobian is not finite."""
    evaluate(workspace, point)
    estimate_errors(workspace)
    n, m, total = workspace.n, workspace.m, 0.0
    for row in range(m):
        for i in range(n):
            workspace.jacobian[row, i] = workspace.registers[workspace.slots[m + row * n + i]]
            total += abs(workspace.jacobian[row, i])
    return total < math.inf


@kernel
def rescale(workspace: Workspace, point: Floats) -> bool:
    """Fit the metric to a point that is on or near the curve. False if it was, and is still, that of the ranges.

    Differences are too coarse to tell, so a callback keeps the ranges. So do redundant equations, whose singular
    curves would pass for regular ones in small enough scales.
    """
    if workspace.callback or workspace.m >= workspace.n or not _keep_jacobian(workspace, point):
        return False
    n, magnifications, nonlinearity = workspace.n, workspace.metric[MAGNIFICATIONS], workspace.vectors[NONLINEARITY]
    least = workspace.vectors[LEAST_MAGNIFICATION]
    for i in range(n):
        least[i] = _least_magnification(workspace, point, i)
        set_magnification(workspace, i, max(magnifications[i], least[i]))
    for turn in range(_ROUNDS):
        _weigh_rows(workspace)
        for i in range(n):
            nonlinearity[i] = max(_change(workspace, point, i), _dominance(workspace, i)) / _MOST_CHANGE
        shrunk = False
        for i in range(n):
            magnification = magnifications[i]
            if nonlinearity[i] > 1:
                magnification *= 2 * math.sqrt(nonlinearity[i])
            elif turn == 0 and nonlinearity[i] < 1 / _GROWTH**2:
                magnification /= _GROWTH
            magnification = max(least[i], min(magnification, _greatest_magnification(workspace, point, i)))
            shrunk = shrunk or magnification > magnifications[i]
            set_magnification(workspace, i, magnification)
        if not shrunk or _noise(workspace) > _MOST_NOISE:
            break
    excess, magnified = max(_noise(workspace) / _MOST_NOISE, 1.0), False
    for i in range(n):
        set_magnification(workspace, i, max(magnifications[i] / excess, 1.0))
        magnified = magnified or magnifications[i] > 1
    noise, before = min(_noise(workspace), _MOST_NOISE), workspace.metric[STATE, STATE_NOISE]
    workspace.metric[STATE, STATE_NOISE] = max(noise, EPSILON) if magnified or noise > _NEGLIGIBLE_NOISE else 0.0
    return before + workspace.metric[STATE, STATE_NOISE] > 0
