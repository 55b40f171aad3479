"""Small jobs on numbers that most plugins have."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def plain(values: ArrayLike) -> Any:
    """Return a number or an array as `Result.to_dict` gives it: floats in lists, and None if not finite."""
    array = np.asarray(values, float)
    finite = np.isfinite(array)
    return array.tolist() if finite.all() else np.where(finite, array, None).tolist()  # type: ignore[call-overload]


def rounded(value: float, resolution: float) -> float:
    """Round a value to as few decimals as tell it from another that is `resolution` away."""
    return round(float(value), math.ceil(-math.log10(resolution) - 1e-9)) + 0.0


def round_up(size: float) -> float:
    """Return the least of 1, 2 or 5 times a power of ten that is no smaller than a positive `size`."""
    power = 10.0 ** math.floor(math.log10(size))
    return next(digit * power for digit in (1, 2, 5, 10, 20) if digit * power >= size * (1 - 1e-12))
