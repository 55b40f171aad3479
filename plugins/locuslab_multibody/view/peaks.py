"""Where loads are largest in size."""

from collections.abc import Sequence

import numpy as np

from locuslab.plugin import Floats, Point, Quantity

from ..model.systems import TIME
from ..result import MultibodyResult

_ROUNDS, _MOST_SAMPLES = 3, 500


def peaks(result: MultibodyResult, found: Sequence[Quantity]) -> list[tuple[float, Point]]:
    """Return each quantity's value of greatest size and its point, refined by successive parabolic interpolation.

    During a drag it is the greatest at the traced points, whose loads are worked out anyway.
    """
    if result.hurried:
        traced = result.branches[0]
        values = np.array([each.read(traced) for each in found])
        best = np.nan_to_num(np.abs(values), nan=-1.0).argmax(axis=1)
        return [(float(each[k]), traced.point(k)) for each, k in zip(values, best)]
    times = np.append(result.branches[0][TIME], np.linspace(0, result.ranges[TIME].high, 65))
    times = np.append(times, result.reached(result.settings.times)[:: -(-len(result.settings.times) // _MOST_SAMPLES)])
    for _ in range(_ROUNDS):
        points = result.branches[0].at_values(TIME, times)
        values = np.array([each.read(points) for each in found])
        sizes = np.nan_to_num(np.abs(values), nan=-1.0)
        best = sizes.argmax(axis=1)
        times = np.concatenate([_closer(points[TIME], size, k) for size, k in zip(sizes, best)])
    return [(float(each[k]), points.point(k)) for each, k in zip(values, best)]


def _closer(times: Floats, sizes: Floats, best: int) -> list[float]:
    """Return times that bracket more closely the peak near the sample `best`."""
    if not 0 < best < len(times) - 1:
        return [times[best], 0.9 * times[best] + 0.1 * times[best - 1 if best else min(1, len(times) - 1)]]
    (a, b, c), (u, v, w) = times[best - 1 : best + 2], sizes[best - 1 : best + 2]
    left, right = (b - a) * (v - w), (c - b) * (v - u)
    top = b + ((c - b) * right - (b - a) * left) / (2 * (left + right)) if left + right > 0 else b
    return [b, top, top - (c - a) / 32, top + (c - a) / 32]
