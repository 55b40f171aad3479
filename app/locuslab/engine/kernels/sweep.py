"""The exact points at which a variable has each of many values.

Away from its folds the variable itself is the curve's parameter, and a segment's cubic is so near the curve that one
Newton step is enough. So the Jacobian is factored once, and those factors also confirm the step and refine the tangent.
The cubic strays from the curve by nearly f²(1 - f)² times one vector, which each point measures for the next.
"""

import math

from .compiler import entry_point, kernel, plain
from .interpret import evaluate, observe, run
from .layout import (
    AFTER_SPARE,
    ARC,
    BEFORE_SPARE,
    DELTA,
    NORMAL,
    NOTE,
    OUTPUT,
    PERIOD,
    PROLOGUE,
    RATE,
    RESIDUAL,
    SCALE,
    SIGN,
    TANGENT,
    Floats,
    Machine,
    X,
)
from .locate import AT_VALUE, length_to, locate
from .newton import CONVERGED, rounding
from .reference import by_reference
from .segment import chord, interpolate

_STEEP = 1e-3  # the least share of a chord for which a variable can stand in as its parameter
_NEAR = 1e-4  # of the chord: a first step so short leaves the factors good for the tangent
_NODES = 0.5 - math.sqrt(0.15), 0.5, 0.5 + math.sqrt(0.15)


@kernel
def _factor(machine: Machine, index: int) -> bool:
    """LU of the scaled Jacobian without one column, in `matrix`. Column m records the exchanges of rows.

    `linear.triangulate` will not do, since it keeps no factors for further right-hand sides.
    """
    n, m, matrix = machine.n, machine.m, machine.matrix
    for row in range(m):
        for k in range(m):
            i = k + (k >= index)
            matrix[row, k] = machine.registers[machine.slots[m + row * n + i]] * machine.frame[i, SCALE]
    for k in range(m):
        best = k
        for row in range(k + 1, m):
            if abs(matrix[row, k]) > abs(matrix[best, k]):
                best = row
        if not abs(matrix[best, k]) > 0.0:
            return False
        matrix[k, m] = best
        for column in range(k, m if best != k else k):
            matrix[k, column], matrix[best, column] = matrix[best, column], matrix[k, column]
        matrix[k, k] = 1.0 / matrix[k, k]
        for row in range(k + 1, m):
            matrix[row, k] *= matrix[k, k]
            for column in range(k + 1, m if matrix[row, k] != 0.0 else 0):
                matrix[row, column] -= matrix[row, k] * matrix[k, column]
    return True


@kernel
def _solve(machine: Machine, side: Floats) -> float:
    """Replace a right-hand side by its solution, and return the largest entry."""
    m, matrix, largest = machine.m, machine.matrix, 0.0
    for k in range(m):
        best = int(matrix[k, m])
        side[k], side[best] = side[best], side[k]
        for row in range(k + 1, m):
            side[row] -= matrix[row, k] * side[k]
    for k in range(m - 1, -1, -1):
        for column in range(k + 1, m):
            side[k] -= matrix[k, column] * side[column]
        side[k] *= matrix[k, k]
        largest = max(largest, abs(side[k]))
    return largest


@kernel
def _refine_tangent(machine: Machine, index: int, point: Floats) -> float:
    """Against the Jacobian in the registers. Returns the size of the change."""
    n, m, side = machine.n, machine.m, machine.vectors[DELTA]
    for row in range(m):
        total = 0.0
        for i in range(n):
            total += machine.registers[machine.slots[m + row * n + i]] * machine.frame[i, SCALE] * point[TANGENT, i]
        side[row] = total
    change = _solve(machine, side)
    for k in range(m):
        point[TANGENT, k + (k >= index)] -= side[k]
    return change


@kernel
def _hold(machine: Machine, a: Floats, b: Floats, index: int, target: float, point: Floats) -> bool:
    """The point of a segment at which a variable is `target`. False near its folds, and wherever it is unsure."""
    length, speed_a, speed_b = chord(machine, a, b)
    across = machine.vectors[NORMAL, index] * length
    leaving, arriving = speed_a * a[TANGENT, index] / across, speed_b * b[TANGENT, index] / across
    share = (target - a[X, index]) / (b[X, index] - a[X, index])
    if not (0 < share < 1 and 0.5 < leaving < 2 and 0.5 < arriving < 2 and abs(across) > _STEEP * length):
        return False
    if machine.m != machine.n - 1 or machine.callback or a[NOTE, SIGN] != b[NOTE, SIGN]:
        return False
    f = share
    for _ in range(3):  # Newton's method on the cubic
        g = 1.0 - f
        value = f * (f * (3 - 2 * f) + g * (g * leaving - f * arriving))
        f -= (value - share) / (6 * f * g + g * (1 - 3 * f) * leaving + f * (3 * f - 2) * arriving)
    interpolate(machine, a, b, f, point)
    bump, guess, stray = (f * (1 - f)) ** 2, machine.spare[BEFORE_SPARE, X], machine.spare[AFTER_SPARE, X]
    for i in range(machine.n):
        guess[i] = point[X, i]
        point[X, i] += bump * stray[i]
    point[X, index] = guess[index] = target
    side, reach, done = machine.vectors[DELTA], _NEAR * length, CONVERGED + rounding(machine, point)
    for attempt in range(5):
        evaluate(machine, point)
        if attempt == 0 and not _factor(machine, index):
            return False
        for row in range(machine.m):
            side[row] = point[RESIDUAL, row]
        step = _solve(machine, side)
        if step <= done:
            break
        if attempt == 4 or not step <= reach:
            return False
        for k in range(machine.m):
            point[X, k + (k >= index)] -= side[k] * machine.frame[k + (k >= index), SCALE]
    for i in range(machine.n if bump > 1e-4 else 0):
        stray[i] = (point[X, i] - guess[i]) / bump
    for attempt in range(4):
        if _refine_tangent(machine, index, point) < 1e-9:
            break
        if attempt == 3:
            return False
    square = 0.0
    for i in range(machine.n):
        square += point[TANGENT, i] ** 2
    square = 1.0 / math.sqrt(square)
    for i in range(machine.n):
        point[TANGENT, i] *= square
    observe(machine, point)
    point[NOTE, SIGN] = a[NOTE, SIGN]
    if f < 0.5:
        point[NOTE, ARC] = a[NOTE, ARC] + _cubic_length(machine, a, point)
    else:
        point[NOTE, ARC] = b[NOTE, ARC] - _cubic_length(machine, point, b)
    return True


@kernel
def _cubic_length(machine: Machine, a: Floats, b: Floats) -> float:
    """Its error grows with the fifth power of the length, and is about 1e-10 on half a segment."""
    length, speed_a, speed_b = chord(machine, a, b)
    total = 0.0
    for f in _NODES:
        g, square = 1.0 - f, 0.0
        for k in range(machine.measured):
            slope = 6 * f * g * (b[OUTPUT, k] - a[OUTPUT, k])
            if length > 1e-8:  # a shorter chord's direction is mostly rounding, and it is straight
                slope += g * (1 - 3 * f) * speed_a * a[RATE, k] + f * (3 * f - 2) * speed_b * b[RATE, k]
            square += slope * slope
        total += (8 if f == 0.5 else 5) / 18 * math.sqrt(square)
    return total


@kernel
def _count_below(values: Floats, bound: float) -> int:
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if values[middle] < bound else (low, middle)
    return low


@kernel
def _place(machine: Machine, a: Floats, b: Floats, index: int, target: float, point: Floats) -> None:
    slack = 1e-14 * machine.frame[index, SCALE]
    for end in (a, b):  # rounding would make two points, or none, of an extreme value
        if abs(end[TANGENT, index]) < 1e-6 and abs(end[X, index] - target) <= slack:
            target = end[X, index]
    if not _hold(machine, a, b, index, target, point):
        locate(machine, a, b, plain(AT_VALUE), index, target, point)
        point[NOTE, ARC] = a[NOTE, ARC] + length_to(machine, a, point)


@entry_point
def sweep(whole: Machine, points: Floats, index: int, values: Floats, found: Floats) -> int:
    """Fill `found` in order along the points, between any two of which the variable must run one way.

    The values are sorted, and span less than a period. Returns how many there are, or -1 if there is no room.
    """
    machine = by_reference(whole)
    run(machine, plain(PROLOGUE))
    period, slack = machine.frame[index, PERIOD], 1e-14 * machine.frame[index, SCALE]
    count, apart = 0, 1e-9 * (points[-1, NOTE, ARC] - points[0, NOTE, ARC])
    for segment in range(len(points) - 1):
        a, b = points[segment], points[segment + 1]
        if not b[NOTE, ARC] > a[NOTE, ARC]:
            continue
        low, high = min(a[X, index], b[X, index]) - slack, max(a[X, index], b[X, index]) + slack
        for i in range(machine.n):
            machine.spare[AFTER_SPARE, X, i] = 0.0
        rising = b[X, index] >= a[X, index]
        first_lap = math.ceil((low - values[-1]) / period) if period else 0
        last_lap = math.floor((high - values[0]) / period) if period else 0
        for lap in range(first_lap, last_lap + 1):
            shift = period * (lap if rising else first_lap + last_lap - lap)
            first, end = _count_below(values, low - shift), _count_below(values, high - shift)
            for k in range(first, end):
                if count == len(found):
                    return -1
                _place(machine, a, b, index, values[k if rising else first + end - 1 - k] + shift, found[count])
                if count == 0 or found[count, NOTE, ARC] - found[count - 1, NOTE, ARC] > apart:
                    count += 1
    return count
