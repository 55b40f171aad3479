"""Narrow brackets round the minima of a function of arc length."""

from collections.abc import Callable

import numpy as np

from ..kernels.layout import Floats


def narrow_minima(
    heights_at: Callable[[Floats], Floats], low: Floats, high: Floats, points: int, narrowings: int
) -> tuple[Floats, Floats]:
    """Return the arc length and the height of the least value found in each bracket from `low` to `high`.

    Each narrowing samples the brackets at so many `points`, and keeps the two intervals beside each one's best.
    `heights_at` takes and gives (brackets, points) arrays. NaN counts as infinitely high.
    """
    each = np.arange(len(low))
    for _ in range(narrowings):
        grid = np.linspace(low, high, points, axis=1)
        heights = np.nan_to_num(heights_at(grid), nan=np.inf, posinf=np.inf, neginf=-np.inf)
        best = heights.argmin(axis=1)
        low, high = grid[each, np.maximum(best - 1, 0)], grid[each, np.minimum(best + 1, points - 1)]
    return grid[each, best], heights[each, best]
