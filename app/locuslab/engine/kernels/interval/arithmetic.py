"""Interval arithmetic, rounded outwards.

An interval is a pair (low, high). Its ends may be infinite, and NaN at both means that it is empty. Every
result holds the true value for all arguments at which the operation is defined.
"""

import math
import sys

from locuslab.engine.jit.primitives import kernel

from ..layout import EPSILON

Interval = tuple[float, float]

EMPTY = (math.nan, math.nan)
ENTIRE = (-math.inf, math.inf)
# Covers a product that underflowed. Its square is a normal number, which keeps the arithmetic fast.
TINY = 1e-150
_HUGE = sys.float_info.max


@kernel
def widen(low: float, high: float, ulps: float, tiny: float) -> Interval:
    """Move each end outwards by at least so many units in its last place. An end that overflowed comes back."""
    low = _HUGE if low > _HUGE else low
    high = -_HUGE if high < -_HUGE else high
    return low - (abs(low) * (ulps * EPSILON) + tiny), high + (abs(high) * (ulps * EPSILON) + tiny)


@kernel
def contains(a: Interval, value: float) -> bool:
    return a[0] <= value and value <= a[1]


@kernel
def is_empty(a: Interval) -> bool:
    return not a[0] <= a[1]


@kernel
def magnitude(a: Interval) -> float:
    return max(-a[0], a[1])


@kernel
def midpoint(a: Interval) -> float:
    return 0.5 * a[0] + 0.5 * a[1]


@kernel
def intersect(a: Interval, b: Interval) -> Interval:
    if not (a[0] <= b[1] and b[0] <= a[1]):
        return EMPTY
    return max(a[0], b[0]), min(a[1], b[1])


@kernel
def hull(a: Interval, b: Interval) -> Interval:
    if is_empty(a):
        return b
    return a if is_empty(b) else (min(a[0], b[0]), max(a[1], b[1]))


@kernel
def neg(a: Interval) -> Interval:
    return -a[1], -a[0]


@kernel
def absolute(a: Interval) -> Interval:
    if a[0] < 0 and a[1] > 0:
        return 0.0, magnitude(a)
    return a if a[0] >= 0 else neg(a)


@kernel
def add(a: Interval, b: Interval) -> Interval:
    return widen(a[0] + b[0], a[1] + b[1], 1.0, 0.0)  # a sum never underflows


@kernel
def sub(a: Interval, b: Interval) -> Interval:
    return add(a, neg(b))


@kernel
def mul(a: Interval, b: Interval) -> Interval:
    p, q, r, s = a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1]
    if math.isnan(p + q + r + s):
        if is_empty(a) or is_empty(b):
            return EMPTY
        # An infinite end stands for finite numbers, so zero times it is zero.
        p, q, r, s = p if p == p else 0.0, q if q == q else 0.0, r if r == r else 0.0, s if s == s else 0.0
    low, high = (p, q) if p < q else (q, p)
    other_low, other_high = (r, s) if r < s else (s, r)
    low, high = low if low < other_low else other_low, high if high > other_high else other_high
    if low == high and (magnitude(a) == 0 or magnitude(b) == 0):  # exactly zero, which is not an underflow
        return 0.0, 0.0
    return widen(low, high, 1.0, TINY)


@kernel
def square(a: Interval) -> Interval:
    low, high = absolute(a)
    low, high = widen(low * low, high * high, 1.0, TINY)
    return 0.0 if low < 0 else low, high


@kernel
def inverse(a: Interval) -> Interval:
    if a[0] < 0 and a[1] > 0:
        return ENTIRE
    if a[0] == 0 and a[1] == 0:
        return EMPTY
    return widen(-math.inf if a[1] == 0 else 1.0 / a[1], math.inf if a[0] == 0 else 1.0 / a[0], 1.0, TINY)


@kernel
def div(a: Interval, b: Interval) -> Interval:
    return mul(a, inverse(b))
