"""Numbers as an axis shows them, and as people type them."""

import math
import re


def ticks(low: float, high: float, step: float) -> list[float]:
    """Return the multiples of `step` from `low` to `high`."""
    return [k * step + 0.0 for k in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def without_unit(text: str, unit: str) -> str:
    """Strip a unit from the end of typed text, since people type the unit that they see beside a number."""
    return re.sub(rf"(?<=[0-9])\s*{re.escape(unit)}\s*$", "", text) if unit else text
