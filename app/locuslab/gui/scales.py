"""Round numbers for sliders, grids and dragged values."""

import math
import re


def round_up(size: float) -> float:
    """The least of 1, 2 or 5 times a power of ten that is no smaller than a positive size."""
    power = 10.0 ** math.floor(math.log10(size))
    return next(digit * power for digit in (1, 2, 5, 10, 20) if digit * power >= size * (1 - 1e-12))


def rounded(value: float, resolution: float) -> float:
    """With as few decimals as tell it from a value `resolution` away."""
    return round(float(value), math.ceil(-math.log10(resolution) - 1e-9)) + 0.0


def ticks(low: float, high: float, step: float) -> list[float]:
    return [k * step + 0.0 for k in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def without_unit(text: str, unit: str) -> str:
    """People type the unit that they see beside a number."""
    return re.sub(rf"(?<=[0-9])\s*{re.escape(unit)}\s*$", "", text) if unit else text
