"""The least, the greatest, the mean and the RMS of several functions along a branch."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from locuslab.engine import Branch, Floats, Point
from locuslab.engine.continuation.minima import narrow_minima
from locuslab.engine.functions.jets import Jet

_Functions = Callable[[Jet], Floats]  # gives (functions, points)

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(3)
_LEAST_PIECES = 96
_DIPS = 3  # the lowest local minima among the samples, each of which is narrowed
_GRID, _NARROWINGS = 9, 13  # each narrows a dip to a quarter
_APPROACH = np.array([1e-2, 1e-4, 1e-6])  # distances from a dip's bottom, as shares of its first bracket


class Extreme(NamedTuple):
    """A least or greatest value with its point. It is infinite at a pole, and NaN if there is no value anywhere."""

    value: float
    point: Point | None


class Statistics(NamedTuple):
    """A function along a branch. The mean and the RMS are NaN if it has a pole, or is undefined on a part."""

    least: Extreme
    greatest: Extreme
    mean: float
    rms: float


def statistics(branch: Branch, functions: _Functions, over: str | None) -> list[Statistics]:
    """Return the statistics of each function. Means are over the travel of the variable `over`, or else by arc length.

    The functions are sampled at Gauss points between the branch's own, and their dips are narrowed on exact points.
    """
    edges = np.union1d(branch.arcs, np.linspace(0, branch.length, _LEAST_PIECES + 1))
    edges = np.union1d(edges, [fold.arc for fold in branch.folds(over)] if over else [])
    halves = np.diff(edges)[:, None] / 2
    nodes = (edges[:-1, None] + halves * (1 + _NODES)).ravel()
    jet = Jet.of(branch.at_lengths(np.concatenate([[0], nodes, [branch.length]])))
    arcs, values = np.concatenate([[0], nodes, [branch.length]]), functions(jet)
    weights = (halves * _WEIGHTS).ravel() * (np.abs(jet.value(over, 1) / jet.speed)[1:-1] if over else 1)
    least, greatest = np.split(np.array(_minima(branch, functions, arcs, np.vstack([values, -values]))), 2)
    with np.errstate(all="ignore"):
        means, squares = (values[:, 1:-1] ** power @ weights / weights.sum() for power in (1, 2))
    found = []
    for (low, low_arc), (high, high_arc), mean, square in zip(least.tolist(), greatest.tolist(), means, squares):
        bounded = math.isfinite(low) and math.isfinite(high)
        found.append(
            Statistics(
                Extreme(low + 0.0, None if math.isnan(low) else branch.at_length(low_arc)),
                Extreme(0.0 - high, None if math.isnan(high) else branch.at_length(high_arc)),
                float(mean) if bounded else math.nan,
                math.sqrt(square) if bounded else math.nan,
            )
        )
    return found


def _minima(branch: Branch, functions: _Functions, arcs: Floats, samples: Floats) -> list[tuple[float, float]]:
    """Return the least value, and its arc length, of each function and then of each one's negative."""
    count, heights = len(samples) // 2, np.nan_to_num(samples, nan=np.inf, posinf=np.inf, neginf=-np.inf)
    padded = np.pad(heights, ((0, 0), (1, 1)), constant_values=np.inf)
    is_dip = (heights <= padded[:, :-2]) & (heights <= padded[:, 2:]) & (heights < np.inf)
    dips = [np.flatnonzero(own)[row[own].argsort()[:_DIPS]] for row, own in zip(heights, is_dip)]
    rows, at = np.repeat(np.arange(len(dips)), [len(each) for each in dips]), np.concatenate(dips)
    if not len(rows):
        return [(math.nan, 0.0)] * len(samples)

    def heights_at(grid: Floats) -> Floats:
        found = functions(Jet.of(branch.at_lengths(grid.ravel().clip(0, branch.length))))
        own = found.reshape(count, *grid.shape)[rows % count, np.arange(len(rows))]
        return np.where((grid >= 0) & (grid <= branch.length), np.where(rows[:, None] < count, own, -own), np.nan)

    low, high = arcs[np.maximum(at - 1, 0)], arcs[np.minimum(at + 1, len(arcs) - 1)]
    places, bottoms = narrow_minima(heights_at, low, high, _GRID, _NARROWINGS)
    offsets = np.outer(high - low, np.concatenate([_APPROACH, -_APPROACH]))
    far, near, nearest = np.fmin(*np.split(heights_at(places[:, None] + offsets), 2, axis=1)).T
    sizes = np.median(np.abs(np.nan_to_num(samples, posinf=0, neginf=0)), axis=1)[rows]
    # Towards a true minimum each hundredfold approach gains less than the last. Towards a pole it does not.
    with np.errstate(invalid="ignore"):
        bottoms[
            (near - nearest > 0.5 * (far - near)) & (far - near > 0) & (near - nearest > 1e-4 * sizes + 1e-9)
        ] = -np.inf
    least = [(math.nan, 0.0)] * len(samples)
    for index in np.argsort(-bottoms).tolist():
        least[rows[index]] = float(bottoms[index]), float(places[index])
    return least
