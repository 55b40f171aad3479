"""The limits, the swing and the time ratio of an output that is a point or a measure."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Branch, Floats, Point, Points, summarise

from .circuits import revolutions, turns_fully

_NARROWINGS = 3


class Swing(NamedTuple):
    """How far one number goes along a branch."""

    least: float
    greatest: float
    limits: tuple[Point, Point]
    time_ratio: float | None
    """The slow stroke's time over the quick one's, if the input turns fully."""


def swings(branch: Branch, numbers: Callable[[Points], Floats], input: str) -> Sequence[Swing]:
    """Find the limits of each row of some (numbers, points) values along a branch."""
    sampled = np.nan_to_num(numbers(branch), posinf=0, neginf=0)
    spans = np.ptp(sampled, axis=1, keepdims=True)
    # Counted from beyond one limit, a number has its peak at the other.
    datums = np.vstack([sampled.max(axis=1, keepdims=True) + spans, sampled.min(axis=1, keepdims=True) - spans])
    found = summarise(branch, lambda at: np.tile(numbers(at), (2, 1)) - datums, input, narrowings=_NARROWINGS)
    values, points = (found.peaks + datums[:, 0]).reshape(2, -1), list(branch.at_lengths(found.peak_arcs))
    turn = math.tau * abs(revolutions(branch, input)) if turns_fully(branch, input) else 0.0
    inputs = branch.at_lengths(found.peak_arcs)[input].reshape(2, -1)
    return [
        Swing(
            least,
            greatest,
            (low, high),
            max(stroke, turn - stroke) / min(stroke, turn - stroke) if 0 < stroke < turn else None,
        )
        for least, greatest, low, high, stroke in zip(
            *values.tolist(), points, points[len(sampled) :], np.ptp(inputs, axis=0).tolist()
        )
    ]
