"""Find the scales on which the equations change near a point, and how much of their values is rounding.

A range of 1e-14 to 1 says nothing of the distance over which 1/x changes at 1e-12. So each variable's scale shrinks
until a small move of it changes the Jacobian only a little, but never so far that rounding would show in that scale.
A variable of one sign that is many decades below its range is measured by its own size.
"""

import math

from locuslab.engine.jit.compiler import kernel

from .. import layout as op
from ..layout import (
    EPSILON,
    EQUATIONS,
    HIGH,
    LEAST_ZOOM,
    LOW,
    PROBE_SPARE,
    SCALE,
    SCALES,
    STATE,
    STATE_NOISE,
    STRAIN,
    ZOOMS,
    Floats,
    Machine,
    X,
)
from ..tape.interpret import apply, evaluate
from .metric import MINUTE, has_one_sign, set_zoom

_PROBE = 1e-4  # of a scale: the move by which the Jacobian's change is measured
_MOST_CHANGE = 100.0  # of the Jacobian over one scale, as a multiple of itself
_GROWTH = 4.0  # of a scale that is smaller than it need be, at each call
_ROUNDS = 24
_MOST_NOISE = 2e-10  # of a scale, which is shrunk no further
_NEGLIGIBLE_NOISE = 1e-13  # the tolerances allow for this much anyway
_MOST_ZOOM = 1e15  # for the sake of the Jacobian; at a singular point it would go on for ever
_MOST_MINUTE = 1e-40  # of its range, down to which a variable keeps a scale of its own size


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
def estimate_errors(machine: Machine) -> None:
    """Put in `errors` a running bound on the rounding of each residual at the point that was evaluated last."""
    code, registers, errors = machine.code, machine.registers, machine.errors
    for register in range(len(errors)):
        errors[register] = 0.0
    for row in range(machine.sections[EQUATIONS], machine.sections[EQUATIONS + 1]):
        operation, result, left, right = int(code[row, 0]), code[row, 1], code[row, 2], code[row, 3]
        value = registers[result]
        error = _passed_on(operation, registers[left], registers[right], value, errors[left], errors[right])
        errors[result] = 0.5 * EPSILON * abs(value) + (error if error < math.inf else 0.0)


@kernel
def _steepest(machine: Machine, row: int, but: int) -> float:
    """The largest scaled entry of one row of the Jacobian that was kept, leaving out one column."""
    largest = 0.0
    for i in range(machine.n):
        if i != but:
            largest = max(largest, abs(machine.jacobian[row, i]) * machine.metric[SCALES, i])
    return largest


@kernel
def _weigh_rows(machine: Machine) -> None:
    """Put each row's size in the first column of `matrix`."""
    for row in range(machine.m):
        machine.matrix[row, 0] = max(_steepest(machine, row, machine.n), 1e-300)


@kernel
def _change(machine: Machine, point: Floats, i: int) -> float:
    """By how many times itself the Jacobian changes over one variable's scale."""
    n, m, probe, scales = machine.n, machine.m, machine.spare[PROBE_SPARE], machine.metric[SCALES]
    for j in range(n):
        probe[X, j] = point[X, j]
    inwards = 1.0 if 2 * point[X, i] < machine.frame[i, LOW] + machine.frame[i, HIGH] else -1.0
    for way in (inwards, -inwards):  # one of them may leave a formula's domain
        probe[X, i] = point[X, i] + way * _PROBE * scales[i]
        evaluate(machine, probe)
        total = 0.0
        for row in range(m):
            for j in range(n):
                difference = machine.registers[machine.slots[m + row * n + j]] - machine.jacobian[row, j]
                total += (difference * scales[j] / machine.matrix[row, 0]) ** 2
        if total == total:
            return min(math.sqrt(total), 1e4) / _PROBE
    return 0.0


@kernel
def _dominance(machine: Machine, i: int) -> float:
    """How far one variable outweighs all others in two equations at once, which then look like one."""
    first = second = 0.0
    for row in range(machine.m):
        ratio = abs(machine.jacobian[row, i]) * machine.metric[SCALES, i] / (_steepest(machine, row, i) + 1e-300)
        first, second = max(first, ratio), max(second, min(first, ratio))
    return min(second, 1e8)


@kernel
def _greatest_zoom(machine: Machine, point: Floats, i: int) -> float:
    low, high, size = machine.frame[i, LOW], machine.frame[i, HIGH], machine.frame[i, SCALE]
    most = max(_MOST_ZOOM, size / min(abs(low), abs(high))) if low * high > 0 else _MOST_ZOOM
    return max(1.0, min(most, _MOST_NOISE * size / (EPSILON * abs(point[X, i]) + 1e-300)))


@kernel
def _least_zoom(machine: Machine, point: Floats, i: int) -> float:
    """That of a minute variable, if an equation shows its value to be more than rounding or Newton's leftover."""
    share = abs(point[X, i]) / machine.frame[i, SCALE]
    if not (has_one_sign(machine, i) and 0 < share < MINUTE):
        return 1.0
    for row in range(machine.m):
        doubt = machine.errors[machine.slots[row]] + 0.01 * abs(machine.registers[machine.slots[row]])
        for j in range(machine.n):
            doubt += EPSILON * abs(machine.jacobian[row, j] * point[X, j])
        if abs(machine.jacobian[row, i] * point[X, i]) > 1e3 * doubt:
            return 0.01 / max(share, _MOST_MINUTE)
    return 1.0


@kernel
def _noise(machine: Machine) -> float:
    _weigh_rows(machine)
    noise = 0.0
    for row in range(machine.m):
        noise = max(noise, machine.errors[machine.slots[row]] / machine.matrix[row, 0])
    return noise


@kernel
def _keep_jacobian(machine: Machine, point: Floats) -> bool:
    """Evaluate at the point, and keep its Jacobian and its errors. False if the Jacobian is not finite."""
    evaluate(machine, point)
    estimate_errors(machine)
    n, m, total = machine.n, machine.m, 0.0
    for row in range(m):
        for i in range(n):
            machine.jacobian[row, i] = machine.registers[machine.slots[m + row * n + i]]
            total += abs(machine.jacobian[row, i])
    return total < math.inf


@kernel
def rescale(machine: Machine, point: Floats) -> bool:
    """Fit the metric to a point that is on or near the curve. False if it was, and is still, that of the ranges.

    Differences are too coarse to tell, so a callback keeps the ranges. So do redundant equations, whose singular
    curves would pass for regular ones in small enough scales.
    """
    if machine.callback or machine.m >= machine.n or not _keep_jacobian(machine, point):
        return False
    n, zooms, strains = machine.n, machine.metric[ZOOMS], machine.vectors[STRAIN]
    least = machine.vectors[LEAST_ZOOM]
    for i in range(n):
        least[i] = _least_zoom(machine, point, i)
        set_zoom(machine, i, max(zooms[i], least[i]))
    for turn in range(_ROUNDS):
        _weigh_rows(machine)
        for i in range(n):
            strains[i] = max(_change(machine, point, i), _dominance(machine, i)) / _MOST_CHANGE
        shrunk = False
        for i in range(n):
            zoom = zooms[i]
            if strains[i] > 1:
                zoom *= 2 * math.sqrt(strains[i])
            elif turn == 0 and strains[i] < 1 / _GROWTH**2:
                zoom /= _GROWTH
            zoom = max(least[i], min(zoom, _greatest_zoom(machine, point, i)))
            shrunk = shrunk or zoom > zooms[i]
            set_zoom(machine, i, zoom)
        if not shrunk or _noise(machine) > _MOST_NOISE:
            break
    excess, zoomed = max(_noise(machine) / _MOST_NOISE, 1.0), False
    for i in range(n):
        set_zoom(machine, i, max(zooms[i] / excess, 1.0))
        zoomed = zoomed or zooms[i] > 1
    noise, before = min(_noise(machine), _MOST_NOISE), machine.metric[STATE, STATE_NOISE]
    machine.metric[STATE, STATE_NOISE] = max(noise, EPSILON) if zoomed or noise > _NEGLIGIBLE_NOISE else 0.0
    return before + machine.metric[STATE, STATE_NOISE] > 0
