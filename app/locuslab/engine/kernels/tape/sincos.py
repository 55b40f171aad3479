"""The sine and the cosine together, in plain arithmetic: several times faster than the library's, and it vectorises.

The angle is reduced by whole quarter turns, and Taylor's series then leaves less than a rounding. Intervals do not use
this, since their proofs rest on the library's documented error.
"""

import math

import numpy as np

from locuslab.engine.jit.primitives import kernel

LARGEST_ANGLE = 1e5
"""Beyond it the reduction is no longer exact."""

_HEAD = math.ldexp(round(math.ldexp(math.pi / 2, 32)), -32)  # so few bits that its multiples are exact
_MIDDLE = math.pi / 2 - _HEAD
_TAIL = math.cos(math.pi / 2)  # what the float lacks of a true quarter turn
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(8, 0, -1))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(8, 0, -1))


@kernel
def _series(c: tuple[float, ...], x: float) -> float:
    square = x * x
    high = (c[0] * x + c[1]) * square + (c[2] * x + c[3])
    return (high * (square * square) + ((c[4] * x + c[5]) * square + (c[6] * x + c[7]))) * x


@kernel
def sine_and_cosine(angle: float) -> tuple[float, float]:
    quarters = np.rint(angle * (2 / math.pi))
    rest = angle - quarters * _HEAD - quarters * _MIDDLE - quarters * _TAIL
    sine, cosine = rest + rest * _series(_SINE, rest * rest), 1.0 + _series(_COSINE, rest * rest)
    quadrant = quarters - 4 * np.floor(0.25 * quarters)
    odd = (quadrant == 1) | (quadrant == 3)
    sine, cosine = cosine if odd else sine, -sine if odd else cosine
    sign = -1.0 if quadrant > 1.5 else 1.0
    return sign * sine, sign * cosine
