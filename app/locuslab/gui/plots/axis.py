"""A plot's axis."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg

from locuslab.plugin import round_up

from ..widgets.scales import ticks

_FLOOR = 1e-17  # where a residual that is exactly zero is drawn


class AxisStyle(NamedTuple):
    """An axis's heading, and whether its ticks are of angles or of powers of ten."""

    heading: str
    angular: bool = False
    logarithmic: bool = False
    residual: bool = False
    """Whether its values are rounding, which must neither shake the axis nor vanish from it when they are zero."""
    any_size: bool = False
    """Whether its values may be as tiny as rounding, and still fill the axis."""

    def positions(self, values: Any) -> Any:
        """Convert values to positions on the axis. A logarithmic axis has no place for what is not positive."""
        if not self.logarithmic:
            return values
        return np.log10(
            np.maximum(values, _FLOOR) if self.residual else np.where(np.greater(values, 0), values, np.nan)
        )


class Axis(pg.AxisItem):
    """An axis with ticks at one level only, which for angles lie at fractions of a turn."""

    angular = False

    def _least_step(self, span: float, pixels: float) -> float:
        return max(abs(span), 1e-300) * (44 if self.orientation == "bottom" else 17) / max(pixels, 1)

    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        least = self._least_step(high - low, pixels)
        turns = [step for step in (15, 30, 45, 90, 180) if step >= least] if self.angular and least > 10 else []
        step = turns[0] if turns and not self.logMode else round_up(max(least, 1.0 if self.logMode else 0.0))
        if math.floor(high / step) <= math.ceil(low / step) and not self.logMode:  # one number gives no scale
            step = step / 2 if turns else round_up(step / 2.6)
        return [(step, 0.0)]

    def logTickValues(self, low: float, high: float, pixels: float, decades: Any) -> Any:
        """Return whole powers of ten, or on a short axis the round numbers between them too."""
        least = self._least_step(high - low, pixels)
        if (least > 0.3 and high - low > 2) or max(abs(low), abs(high)) > 300:
            return decades
        if high - low < 0.8:
            values = ticks(10**low, 10**high, round_up(1.5 * self._least_step(10**high - 10**low, pixels)))
        else:
            digits = (1, 2, 5) if least <= 0.3 else (1, 3)
            values = [digit * 10.0**power for power in range(math.floor(low), math.ceil(high)) for digit in digits]
        return [(1.0, [place for place in map(math.log10, values) if low <= place <= high])]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if not self.logMode:
            digits = max(7, math.ceil(math.log10(max([spacing, *map(abs, values)]) / spacing)) + 2)
            return [f"{round(value / spacing) * spacing + 0.0:.{digits}g}" for value in values]
        if all(-3.01 < value < 4.01 for value in values):
            return [f"{10**value:.6g}" for value in values]
        return [f"{10 ** (value - power):.4g}e{power}" for value in values for power in [math.floor(value + 1e-9)]]
