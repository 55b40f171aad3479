"""A plot's axis."""

import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg

from locuslab.plugin import round_up


class Axis(pg.AxisItem):
    """An axis with ticks at one level only, which for angles lie at fractions of a turn."""

    angular = False

    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        least = max(abs(high - low), 1e-300) * (44 if self.orientation == "bottom" else 17) / max(pixels, 1)
        turns = [step for step in (15, 30, 45, 90, 180) if step >= least] if self.angular and least > 10 else []
        step = turns[0] if turns else round_up(max(least, 1.0 if self.logMode else 0.0))
        if math.floor(high / step) <= math.ceil(low / step) and not self.logMode:  # one number gives no scale
            step = step / 2 if turns else round_up(step / 2.6)
        return [(step, 0.0)]

    def logTickValues(self, low: float, high: float, pixels: float, ticks: Any) -> Any:
        return ticks

    def logTickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [f"1e{round(value)}" for value in values]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            return self.logTickStrings(values, scale, spacing)
        return [f"{round(value / spacing) * spacing + 0.0:.7g}" for value in values]
