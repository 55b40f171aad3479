"""Slope arithmetic: the difference between a formula's values at two points, with no subtraction of the two.

Each operation has a rule like that of its derivative, as in b·d - a·c = (b - a)·d + a·(d - c). The rules are linear
in the differences, so a common factor that was taken out of the points' difference stays out of the result.
"""

from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin


class Secant(NDArrayOperatorsMixin):
    """A number at a `start` and at an `end`, and its `rise` between them times any one factor.

    The three may be floats, arrays or symbols. Anything but arithmetic, whole powers and square roots raises
    `TypeError`.
    """

    def __init__(self, start: Any, end: Any, rise: Any) -> None:
        self.start, self.end, self.rise = start, end, rise

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        if ufunc is np.power:
            return _power(*operands)
        if ufunc not in _RISES:
            return NotImplemented
        secants = [each if isinstance(each, Secant) else Secant(each, each, 0) for each in operands]
        start, end = ufunc(*(each.start for each in secants)), ufunc(*(each.end for each in secants))
        return Secant(start, end, _RISES[ufunc](*secants))


_RISES: dict[np.ufunc, Any] = {
    np.add: lambda a, b: a.rise + b.rise,
    np.subtract: lambda a, b: a.rise - b.rise,
    np.negative: lambda a: -a.rise,
    np.multiply: lambda a, b: a.rise * b.end + a.start * b.rise,
    np.divide: lambda a, b: (a.rise - a.start / b.start * b.rise) / b.end,
    np.square: lambda a: a.rise * (a.start + a.end),
    np.sqrt: lambda a: a.rise / (np.sqrt(a.start) + np.sqrt(a.end)),
}


def _power(base: Any, exponent: Any) -> Any:
    if not isinstance(exponent, int | float) or exponent < 1 or exponent % 1:
        return NotImplemented
    if exponent == 1:
        return base
    even = np.square(_power(base, exponent // 2))
    return even * base if exponent % 2 else even
