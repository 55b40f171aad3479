"""The tape's other operations on intervals, and where each is smooth."""

import math

import numpy as np

from locuslab.engine.jit.primitives import kernel

from .. import layout as op
from ..tape.interpret import apply
from .arithmetic import (
    EMPTY,
    ENTIRE,
    TINY,
    Interval,
    absolute,
    contains,
    hull,
    intersect,
    inverse,
    is_empty,
    neg,
    widen,
)

# The error allowed to the maths library, in units of the last place. glibc documents at most 3 for these functions.
LIBRARY_ULPS = 8.0
_PI = math.nextafter(math.pi, 4)
_NOT_NEGATIVE = (0.0, math.inf)
_NARROW = 1e-12  # an exponent that is this near a whole number stands for it


@kernel
def _loosened(low: float, high: float) -> Interval:
    return widen(low, high, LIBRARY_ULPS, TINY)


@kernel
def _half_turns(a: Interval, shift: float) -> tuple[float, float]:
    """The first and last whole k for which (k + shift)·π may be in a. The first is the greater if there is none."""
    low, high = widen(a[0] / math.pi - shift, a[1] / math.pi - shift, 4.0, 4 * op.EPSILON)
    return np.ceil(low), np.floor(high)


@kernel
def _is_even(whole: float) -> bool:
    return 2 * np.floor(0.5 * whole) == whole


@kernel
def _sinusoid(a: Interval, crest: float, one: float, other: float) -> Interval:
    """A sine or cosine with a crest at `crest`·π, from its values at the ends."""
    if is_empty(a):
        return EMPTY
    first, last = _half_turns(a, crest)
    if not last <= first:
        return -1.0, 1.0
    low, high = _loosened(min(one, other), max(one, other))
    if first == last:
        low, high = (low, 1.0) if _is_even(first) else (-1.0, high)
    return max(low, -1.0), min(high, 1.0)


@kernel
def sine(a: Interval) -> Interval:
    first = math.sin(a[0])
    return _loosened(first, first) if a[0] == a[1] and first == first else _sinusoid(a, 0.5, first, math.sin(a[1]))


@kernel
def cosine(a: Interval) -> Interval:
    first = math.cos(a[0])
    return _loosened(first, first) if a[0] == a[1] and first == first else _sinusoid(a, 0.0, first, math.cos(a[1]))


@kernel
def _positive_power(a: Interval, b: Interval) -> Interval:
    """For a base that is not negative, a power is monotone in each argument."""
    low, high = math.inf, 0.0
    for corner in range(4):
        value = math.pow(abs(a[corner // 2]), b[corner % 2])
        low, high = min(low, value), max(high, value)
    return intersect(_loosened(low, high), _NOT_NEGATIVE)


@kernel
def power(a: Interval, b: Interval) -> Interval:
    found = _positive_power(intersect(a, _NOT_NEGATIVE), b) if a[1] >= 0 else EMPTY
    first, last = np.ceil(b[0]), np.floor(b[1])
    if a[0] < 0 and first <= last:  # a negative number has only whole powers
        size = _positive_power(intersect(neg(a), _NOT_NEGATIVE), (first, last))
        if first < last or _is_even(first):
            found = hull(found, size)
        if first < last or not _is_even(first):
            found = hull(found, neg(size))
    return found


@kernel
def _angle(y: Interval, x: Interval) -> Interval:
    if contains(y, 0.0) and x[0] <= 0:
        return -_PI, _PI
    low, high = math.inf, -math.inf
    for corner in range(4):
        value = math.atan2(y[corner // 2], x[corner % 2])
        low, high = min(low, value), max(high, value)
    return _loosened(low, high)


@kernel
def _domain(operation: int) -> Interval:
    if operation in (op.SQRT, op.LOG):
        return _NOT_NEGATIVE
    if operation in (op.ASIN, op.ACOS, op.ATANH):
        return -1.0, 1.0
    if operation == op.ACOSH:
        return 1.0, math.inf
    return (-1.0, math.inf) if operation == op.LOG1P else ENTIRE


@kernel
def _monotone(operation: int, a: Interval, b: Interval) -> Interval:
    """An operation that falls or rises with both of its arguments, by its values at the ends."""
    if is_empty(a):
        return EMPTY
    one, other = apply(operation, a[0], b[0]), apply(operation, a[1], b[1])
    if operation in (op.SIGNUM, op.FMIN, op.FMAX, op.FLOOR):
        return one, other
    found = _loosened(min(one, other), max(one, other))
    return intersect(found, _NOT_NEGATIVE) if operation in (op.SQRT, op.EXP, op.HYPOT) else found


@kernel
def _truth(operation: int, a: Interval, b: Interval) -> Interval:
    """A comparison: 1 if it must hold, 0 if it cannot, and both otherwise."""
    if operation == op.LT:
        must, may = a[1] < b[0], a[0] < b[1]
    elif operation == op.LE:
        must, may = a[1] <= b[0], a[0] <= b[1]
    else:
        b = (0.0, 0.0) if operation == op.NOT else b
        must, may = a[1] <= b[0] and b[1] <= a[0], not is_empty(intersect(a, b))
        if operation == op.NE:
            must, may = not may, not must
    return 1.0 if must else 0.0, 1.0 if may else 0.0


@kernel
def enclose_other(operation: int, a: Interval, b: Interval) -> Interval:
    """Any operation but the arithmetic, sine and cosine."""
    if operation == op.IF_ELSE_ZERO:
        return hull((0.0, 0.0) if contains(a, 0.0) else EMPTY, b if a[0] < 0 or a[1] > 0 else EMPTY)
    if is_empty(a) or is_empty(b):
        return EMPTY
    if operation == op.INV:
        return inverse(a)
    if operation == op.POW:
        return power(a, b)
    if operation == op.ATAN2:
        return _angle(a, b)
    if operation == op.FABS:
        return absolute(a)
    if operation >= op.LT:
        return _truth(operation, a, b)
    if operation == op.TAN:
        first, last = _half_turns(a, 0.5)
        if first <= last:
            return ENTIRE
    if operation in (op.COSH, op.HYPOT):
        a, b = absolute(a), absolute(b)
    return _monotone(operation, intersect(a, _domain(operation)), b)


@kernel
def is_smooth(operation: int, a: Interval, b: Interval, result: Interval) -> bool:
    """Tell whether an operation of `enclose_other` is defined and differentiable for all of these arguments."""
    if operation in (op.INV, op.FABS, op.SIGNUM):
        return not contains(a, 0.0)
    if operation == op.POW:
        whole = b[1] - b[0] < _NARROW and np.ceil(b[0]) <= b[1]
        return a[0] > 0 or (whole and (b[1] >= 0 or a[1] < 0))
    if operation == op.TAN:
        return result[1] < math.inf
    if operation == op.ATAN2:
        return not (contains(a, 0.0) and b[0] <= 0)
    if operation == op.HYPOT:
        return not (contains(a, 0.0) and contains(b, 0.0))
    if operation in (op.FMIN, op.FMAX):
        return is_empty(intersect(a, b))
    if operation == op.IF_ELSE_ZERO:
        return a[0] == a[1] or not contains(a, 0.0)
    if operation >= op.LT or operation == op.FLOOR:
        return result[0] == result[1]
    low, high = _domain(operation)
    return (low < a[0] or low == -math.inf) and (a[1] < high or high == math.inf)
