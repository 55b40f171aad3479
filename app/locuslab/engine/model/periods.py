"""Show from a function's form, and not from samples, that it repeats when a variable moves on by a period."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from .program import flat

_EVEN = {np.cos, np.cosh, np.absolute, np.square, np.hypot}
_ODD = {np.sin, np.tan, np.sinh, np.tanh, np.arcsin, np.arctan, np.arcsinh, np.sign}
_WHOLE = 1e-12  # a number of half turns that is so near a whole one differs from it by rounding


class _Moved(NDArrayOperatorsMixin):
    """Stands for a value f that the move turns into sign·f + shift. The sign is NaN if nothing is known."""

    def __init__(self, sign: float, shift: float = 0.0) -> None:
        self.sign, self.shift = sign, shift

    @property
    def repeats(self) -> bool:
        return self.sign == 1 and self.shift == 0

    @staticmethod
    def select(*operands: Any) -> "_Moved":
        """Stand for a choice between two values by a condition."""
        return _Moved(1 if all(each.repeats for each in operands if isinstance(each, _Moved)) else math.nan)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> "_Moved":
        moved = [operand if isinstance(operand, _Moved) else _Moved(1) for operand in operands]
        first, last = moved[0], moved[-1]
        constants = [operand for operand in operands if not isinstance(operand, _Moved)]
        if all(each.repeats for each in moved):
            return _Moved(1)
        if ufunc in (np.add, np.subtract) and first.sign == last.sign:
            return _Moved(first.sign, ufunc(first.shift, last.shift))
        if ufunc in (np.negative, np.positive):
            return _Moved(first.sign, ufunc(first.shift))
        if constants and (ufunc is np.multiply or (ufunc is np.divide and first is operands[0])):
            return _Moved(first.sign * last.sign, ufunc(first.shift + last.shift, constants[0]))
        if ufunc in (np.sin, np.cos, np.tan) and first.sign == 1:
            halves = first.shift / math.pi
            if abs(halves - np.rint(halves)) <= _WHOLE * abs(halves):
                return _Moved(-1 if np.rint(halves) % 2 and ufunc is not np.tan else 1)
        if any(each.shift for each in moved):
            return _Moved(math.nan)
        if ufunc in (np.multiply, np.divide):
            return _Moved(first.sign * last.sign)
        if ufunc in _EVEN:
            return _Moved(abs(first.sign * last.sign))
        if ufunc is np.power and constants and first is operands[0] and constants[0] % 1 == 0:
            return _Moved(first.sign if constants[0] % 2 else abs(first.sign))
        return _Moved(first.sign if ufunc in _ODD else math.nan)


def repeats(function: Callable[..., Any], count: int, index: int, period: float) -> bool:
    """Tell whether a function of `count` numbers is sure to be unchanged when the one at `index` grows by `period`.

    It may use arithmetic and numpy's functions, as a formula does. The variable must enter through sines, cosines and
    tangents, so the answer is False for a function that repeats in some way that its form does not show.
    """
    with np.errstate(all="ignore"):
        values = flat(function(*(_Moved(1, period if k == index else 0.0) for k in range(count))))
    return all(value.repeats for value in values if isinstance(value, _Moved))
