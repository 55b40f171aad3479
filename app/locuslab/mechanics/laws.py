"""The laws of time that a drive may follow, beside a user's formula. Each takes a float, an array or a symbol."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np


class Law(Protocol):
    """A function of time."""

    def __call__(self, t: Any, /) -> Any:
        """Return the value at a time."""


def _within(t: Any, start: Any, end: Any) -> Any:
    """One from `start` until just before `end`, and otherwise zero. As a factor it adds nothing to a derivative."""
    return 1.0 * np.less_equal(start, t) * np.less(t, end)


class SmoothStep(NamedTuple):
    """A move from rest at zero to rest at `to`, by the 3-4-5 polynomial, whose acceleration has no jump."""

    to: float
    start: float
    end: float

    def __call__(self, t: Any) -> Any:
        s = (t - self.start) / (self.end - self.start)
        rising = s * s * s * (10 + s * (6 * s - 15))
        return self.to * (_within(t, self.start, self.end) * rising + np.less_equal(self.end, t))


class Spline(NamedTuple):
    """A cubic spline through a table's rows. Each piece has its start and end, the time that it counts from, and its
    coefficients from the cubic one down.
    """

    pieces: tuple[tuple[float, ...], ...]

    @classmethod
    def through(cls, times: Sequence[float], values: Sequence[float]) -> "Spline":
        """Make the not-a-knot spline through values at rising times. It reproduces any cubic."""
        from scipy.interpolate import CubicSpline

        coefficients = CubicSpline(times, values).c.T.tolist()
        margin = times[-1] - times[0]
        knots = [times[0] - margin, *times[1:-1], times[-1] + margin]
        return cls(tuple((*span, *own) for *span, own in zip(knots, knots[1:], times, coefficients)))

    def __call__(self, t: Any) -> Any:
        return sum(
            _within(t, start, end) * (((a * (t - origin) + b) * (t - origin) + c) * (t - origin) + d)
            for start, end, origin, a, b, c, d in self.pieces
        )
