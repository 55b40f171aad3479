"""A circuit, cut at its dead points into sides along which the input runs one way. With none, a turn is one."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Branch, Floats


class Side(NamedTuple):
    """A stretch of a circuit between dead points. Its places are in the order of rising input."""

    places: Floats
    arcs: Floats
    column: int
    period: float
    dead: tuple[bool, bool]
    """Whether the low end is a dead point, and whether the high end is."""
    endless: bool

    @property
    def low(self) -> float:
        return float(self.places[0, self.column])

    @property
    def high(self) -> float:
        return float(self.places[-1, self.column])

    @property
    def stretch(self) -> tuple[float, float]:
        """The arc lengths of its ends. On a closed circuit the second may be past the circuit's end."""
        return float(self.arcs.min()), float(self.arcs.max())

    def passes(self, inputs: Floats) -> Floats:
        """Return the (laps, inputs) values that some inputs have on this side, or just beyond its ends."""
        if not self.period:
            return inputs[None]
        span = self.high - self.low
        start = self.low - max(self.period - span, 0) / 2
        laps = np.arange(max(math.ceil(span / self.period - 1e-9), 1))[:, None]
        return start + (inputs - start) % self.period + self.period * laps

    def within(self, inputs: Floats) -> Floats:
        """Return each input's value on the first lap, or NaN if this side does not reach it."""
        values = self.passes(inputs)[0]
        return values if self.endless else np.where((self.low <= values) & (values <= self.high), values, np.nan)

    def shared_with(self, low: float, high: float) -> tuple[float, float] | None:
        """Return the part of a range of the input that this side has, or None if that is nothing or the whole side."""
        if self.endless:
            return (low, high) if high - low < self.period else None
        turns = round((self.low + self.high - low - high) / 2 / self.period) if self.period else 0
        low, high = max(low + turns * self.period, self.low), min(high + turns * self.period, self.high)
        return (low, high) if 0 < high - low < self.high - self.low else None

    def roughly(self, values: Floats) -> Floats:
        """Interpolate places at values of the input. They are never quite at an end, where Newton cannot start."""
        inputs, inset = self.places[:, self.column], 1e-6 * (self.high - self.low) * (not self.endless)
        values = values.clip(self.low + inset, self.high - inset)
        return np.stack([np.interp(values, inputs, column) for column in self.places.T], axis=-1)


def sides_of(branch: Branch, input: str, column: int, period: float) -> list[Side]:
    """Cut a circuit into its sides. The one with the seed is first."""
    folds, length = branch.folds(input), branch.length
    arcs, places = branch.arcs, branch.points
    cuts = [(fold.arc, fold.place, True) for fold in folds]
    if branch.closed and folds:
        lap = places[-1] - places[0]
        cuts.append((folds[0].arc + length, folds[0].place + lap, True))
        arcs, places = np.concatenate([arcs, arcs[1:] + length]), np.concatenate([places, places[1:] + lap])
    else:
        cuts = [(0.0, places[0], False), *cuts, (length, places[-1], False)]
    sides = []
    for (start, first, begins_dead), (end, last, ends_dead) in pairwise(cuts):
        inside = (start < arcs) & (arcs < end)
        way = 1 if last[column] >= first[column] else -1
        own, along = np.vstack([first, places[inside], last])[::way], np.r_[start, arcs[inside], end][::way]
        dead = (begins_dead, ends_dead) if way > 0 else (ends_dead, begins_dead)
        sides.append(Side(own, along, column, period, dead, branch.closed and not folds))
    if sides[0].endless and period:
        sides = _laps(sides[0])
    seed = branch.seed_arc + (length if branch.seed_arc < cuts[0][0] else 0.0)
    drawn = next((index for index, side in enumerate(sides) if side.stretch[0] <= seed <= side.stretch[1]), 0)
    return sides[drawn:] + sides[:drawn]


def _laps(side: Side) -> list[Side]:
    """Cut an endless side into one side for each turn that the input needs to bring the mechanism back."""
    inputs, count = side.places[:, side.column], max(round((side.high - side.low) / side.period), 1)
    cuts = np.searchsorted(inputs, side.low + side.period * np.arange(count + 1)).tolist()
    parts = [slice(max(first - 1, 0), last + 1) for first, last in pairwise(cuts)]
    return [side._replace(places=side.places[part], arcs=side.arcs[part]) for part in parts]
