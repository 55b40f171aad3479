"""Write numbers that stand together, as in a table's column, to one precision. It needs no Qt."""

import math
from collections.abc import Callable, Iterable

_DIGITS = 6  # of the greatest number
_ROUNDING = 1e-12  # of the greatest number
_NOTHING = 1e-15  # of the greatest number near them, if all of them are so small
_LEAST_FIXED = 1e-5  # beside a number of order one: a smaller one would need too many decimals


def formatter(numbers: Iterable[float], beside: float = 0.0) -> Callable[[float], str]:
    """Return the function that writes each of these numbers. `beside` is the size of the greatest one near them.

    They get the same decimals, or if their sizes are far apart all get exponents. What is only rounding is zero.
    """
    sizes = [abs(number) for number in numbers if math.isfinite(number)]
    floor = max(max(sizes, default=0.0) * _ROUNDING, beside * _NOTHING)
    sizes = [size for size in sizes if size > floor]
    greatest, least = max(sizes, default=1.0), min(sizes, default=1.0)
    if 1e-3 <= greatest < 1e9 and (least >= max(greatest, 1) * _LEAST_FIXED / 2 or least >= 1):
        most = max(_DIGITS - 1 - math.floor(math.log10(greatest)), 2 - math.floor(math.log10(least)), 0)
        decimals = next(k for k in range(most + 1) if all(round(size, k) == round(size, most) for size in sizes))
        pattern = f"z.{decimals}f"
    else:
        pattern = "z.3e"

    def write(number: float) -> str:
        if not math.isfinite(number):
            return "–" if math.isnan(number) else "∞" if number > 0 else "-∞"
        return (
            "0" if abs(number) <= floor and "e" in pattern else format(number if abs(number) > floor else 0.0, pattern)
        )

    return write
