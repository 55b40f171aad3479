"""The least and the greatest of measures along a branch, told apart from poles and from rounding."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from locuslab.engine import Floats, Point
from locuslab.engine.continuation.minima import narrow_minima

from .sampling import BESIDE, Sampler

_DIPS = 3  # the lowest local minima among the samples, each of which is narrowed
_DEEPEST = 20  # how far a dip may reach below its sample, in rises to the higher neighbour
_GRID, _NARROWINGS = 9, 13  # each narrows a dip to a quarter
_APPROACH = np.array([1e-5, 1e-6, 1e-7, 1e-8])  # distances from a place that may be a pole, as shares of the branch
_TRUSTED = 1e-7  # the rounding that a value may carry, as a share of its own size or the usual one
_LARGEST_AT_END = 1e14  # times the usual size: beyond it, the branch ends on a pole but for rounding
_ZERO = np.array([-1e-10, -3e-11, 3e-11, 1e-10])  # of the branch: a value that changes more within these may be zero


class Extreme(NamedTuple):
    """A least or greatest value with its point. It is infinite at a pole, and NaN if there is no value anywhere."""

    value: float
    point: Point | None


class _Search:
    """Seeks the minimum of each *row*: the measures, and then their negatives."""

    def __init__(self, sampler: Sampler, arcs: Floats, values: Floats, floors: Floats) -> None:
        self._sampler, self._arcs, self._count = sampler, arcs, len(values)
        self._samples = np.vstack([values, -values])
        self._sizes = np.median(np.abs(np.nan_to_num(self._samples, posinf=0, neginf=0)), axis=1)
        self._floors = np.tile(floors, 2)

    def _own(self, rows: np.ndarray, found: Floats) -> Floats:
        return found[rows % self._count, np.arange(len(rows))]

    def _heights(self, rows: np.ndarray, grid: Floats) -> Floats:
        """Return the value of each row at its own line of the (rows, k) arc lengths."""
        return np.where(rows < self._count, 1, -1)[:, None] * self._own(rows, self._sampler.values(grid))

    def _trusted(self, rows: np.ndarray, grid: Floats) -> Floats:
        """As `_heights`, but with NaN where rounding swamps the value, as it does near a 0/0."""
        distinct, back = np.unique(grid, axis=0, return_inverse=True)
        values, rounding = (each[rows % self._count, back.ravel()] for each in self._sampler.with_rounding(distinct))
        allowed = _TRUSTED * np.maximum(np.abs(values), self._sizes[rows, None]) + self._floors[rows, None]
        return np.where(
            (rounding <= allowed) & np.isfinite(values), np.where(rows < self._count, 1, -1)[:, None] * values, np.nan
        )

    def _falls_to_pole(self, rows: np.ndarray, places: Floats) -> np.ndarray:
        """Towards a true minimum each tenfold approach gains much less than the last. Towards a pole it does not."""
        distinct, back = np.unique(places, return_inverse=True)
        grid = distinct[:, None, None] + self._sampler.length * np.outer([1, -1], _APPROACH)
        values, rounding = (each[rows % self._count, back] for each in self._sampler.with_rounding(grid))
        with np.errstate(invalid="ignore"):
            gains = np.where(rows < self._count, -1, 1)[:, None, None] * np.diff(values)
            least = (1e-4 * self._sizes + self._floors)[rows, None] + 100 * rounding[..., -1]
            keeps_on = (gains[..., 1:] > 0.7 * np.abs(gains[..., :-1])).all(axis=-1)
            return np.asarray((keeps_on & (gains[..., -1] > least)).any(axis=1))

    def _narrowed(
        self, rows: np.ndarray, samples: Floats, heights_at: Callable[[np.ndarray, Floats], Floats]
    ) -> tuple[np.ndarray, Floats, Floats]:
        """Return the rows, the places and the bottoms of the lowest dips among these rows' samples."""
        heights = np.where(np.isnan(samples), np.inf, samples)
        padded = np.pad(heights, ((0, 0), (1, 1)), mode="edge")
        is_dip = (heights <= np.minimum(padded[:, :-2], padded[:, 2:])) & (heights < np.inf)
        rims = np.maximum.reduce([padded[:, :-2], heights, padded[:, 2:]])  # one sample may be all rounding
        with np.errstate(invalid="ignore"):
            is_dip &= ~(heights - _DEEPEST * (rims - heights) > rims.min(axis=1, keepdims=True))
        dips = [np.flatnonzero(own)[row[own].argsort()[:_DIPS]] for row, own in zip(heights, is_dip)]
        rows, at = rows.repeat([len(each) for each in dips]), np.concatenate(dips)
        if not len(rows):
            return rows, np.zeros(0), np.zeros(0)
        low, high = self._arcs[np.maximum(at - 1, 0)], self._arcs[np.minimum(at + 1, len(self._arcs) - 1)]
        return rows, *narrow_minima(partial(heights_at, rows), low, high, _GRID, _NARROWINGS)

    def dips(self) -> list[tuple[np.ndarray, Floats, Floats]]:
        """Return the dips of every row. A row with a dip that is only rounding is searched again without rounding."""
        rows, places, bottoms = self._narrowed(np.arange(2 * self._count), self._samples, self._heights)
        if not len(rows):
            return [(rows, places, bottoms)]
        at_end = np.isin(places, (0, self._sampler.length)) & (not self._sampler.branch.closed)
        settled = (bottoms == -np.inf) & (at_end | (self._samples[rows] == -np.inf).all(axis=1))
        settled |= at_end & (np.abs(bottoms) < _LARGEST_AT_END * self._sizes[rows])
        poles = ~settled & self._falls_to_pole(rows, places)
        kept = settled | poles | ~np.isnan(self._trusted(rows, places[:, None])[:, 0])
        found = [(rows[kept], places[kept], np.where(poles, -np.inf, bottoms)[kept])]
        if len(again := np.setdiff1d(rows[~kept], rows[poles])):
            samples = self._trusted(again, np.tile(self._arcs, (len(again), 1)))
            found.append(self._narrowed(again, samples, self._trusted))
        return found

    def at_switches(self, switches: Floats) -> tuple[np.ndarray, Floats, Floats]:
        """Return the same for both sides of each switch, where a pole may be too narrow for any sample to show."""
        rows, centres = np.tile(np.arange(2 * self._count), len(switches)), switches.repeat(2 * self._count)
        sides = centres[:, None] + np.array([-BESIDE, BESIDE]) * self._sampler.length
        heights = np.where(self._falls_to_pole(rows, centres)[:, None], -np.inf, self._trusted(rows, sides))
        return rows.repeat(2), sides.ravel(), heights.ravel()

    def minima(self, switches: Floats) -> list[Extreme]:
        """Return each row's minimum. One that is no farther from zero than its place is unsure is zero."""
        found = [*self.dips(), *([self.at_switches(switches)] if len(switches) else [])]
        rows, places, bottoms = (np.concatenate(each) for each in zip(*found))
        least = {rows[index]: index for index in np.argsort(-bottoms).tolist() if bottoms[index] < np.inf}
        extremes = [Extreme(math.nan, None)] * (2 * self._count)
        if chosen := list(least.values()):
            rows, places, bottoms = rows[chosen], places[chosen], bottoms[chosen]
            with np.errstate(invalid="ignore"):
                changes = np.abs(self._heights(rows, places[:, None] + _ZERO * self._sampler.length) - bottoms[:, None])
            unsure = np.fmin(*(np.fmax.reduce(side, axis=1) for side in np.split(changes, 2, axis=1)))
            unsure = np.minimum(unsure, _TRUSTED * self._sizes[rows])
            bottoms[np.isfinite(bottoms) & (np.abs(bottoms) <= np.fmax(unsure, self._floors[rows]))] = 0.0
            for row, place, bottom in zip(rows.tolist(), places.clip(0, self._sampler.length), bottoms.tolist()):
                extremes[row] = Extreme(bottom, self._sampler.branch.at_length(float(place)))
        return extremes


def extremes(
    sampler: Sampler, arcs: Floats, values: Floats, switches: Floats, floors: Floats
) -> list[tuple[Extreme, Extreme]]:
    """Return the least and the greatest of each measure, from its `values` at rising `arcs` and its `switches`."""
    minima = _Search(sampler, arcs, values, floors).minima(switches)
    return [(low, Extreme(0.0 - high.value, high.point)) for low, high in zip(minima, minima[len(values) :])]
