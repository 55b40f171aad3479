"""The spans of one parameter of a NURBS, and the gaps that part them at its creases.

A curve has a corner at a crease, where nothing can be proved. So the engine gets a *spread* parameter, which skips a
gap at each crease. The curve then ends at one side of the gap and begins again at the other, each time as a smooth
curve that reaches a limit, and its two ends are joined in space as they are at a seam.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from locuslab.plugin import BezierGrid, Floats, Variable

from .arrays import Array

_GAP, _ALL_GAPS = 0.06, 0.5  # the most that each, and all together, take of the parameter's range
_WHOLE = [[0.0, 1.0]]


@lru_cache(maxsize=32)
def extraction(knots: Array, degree: int) -> tuple[Floats, np.ndarray, Floats]:
    """Return each span's two ends, the indices of its control points, and the matrix that makes Bézier points of those.

    A Bézier point is a blossom at the span's ends, which de Boor's algorithm gives.
    """
    values = knots.values
    last = np.flatnonzero(np.diff(values[degree : len(values) - degree]) > 0) + degree
    ends = np.column_stack([values[last], values[last + 1]])
    shares = np.tile(np.eye(degree + 1), (len(last), degree + 1, 1, 1))  # by span, Bézier point, and de Boor's point
    for level in range(1, degree + 1):
        arguments = ends[:, (np.arange(degree + 1) >= level).astype(int), None]
        for k in range(degree, level - 1, -1):
            low, high = (values[last + offset, None, None] for offset in (k - degree, k + 1 - level))
            alpha = (arguments - low) / (high - low)
            shares[:, :, k] = (1 - alpha) * shares[:, :, k - 1] + alpha * shares[:, :, k]
    return ends, last[:, None] + np.arange(-degree, 1), shares[:, :, degree]


class Spans:
    """One parameter, given its spans' (spans, 2) ends and whether each boundary between them is a crease.

    A `periodic` one has no crease, and none at its seam either.
    """

    def __init__(self, ends: Floats, creases: np.ndarray, periodic: bool) -> None:
        self.ends, self.creases = ends, creases
        self.low, self.high = float(ends[0, 0]), float(ends[-1, 1])
        gap = (self.high - self.low) * min(_GAP, _ALL_GAPS / max(creases.sum(), 1))
        self.cells = ends + gap * np.append(0, creases.cumsum())[:, None]
        """The spans' ends in the spread parameter."""
        self.variable = Variable(self.low, float(self.cells[-1, 1]), periodic)
        cuts = np.flatnonzero(creases)
        smooth = np.column_stack([self.cells[np.append(0, cuts + 1), 0], self.cells[np.append(cuts, -1), 1]])
        arches = np.diff(smooth) * [0, 0.5, 0] / (self.high - self.low)
        arches[0, 0], arches[-1, 2] = 2 * arches[0, 1], 2 * arches[-1, 1]
        self._arches = BezierGrid(arches[:, None, :, None], (smooth, _WHOLE))
        self._shares = BezierGrid((ends[:, None, :, None] - self.low) / (self.high - self.low), (self.cells, _WHOLE))

    def limits(self, spread: Any) -> list[Any]:
        """Return a number that is negative in the gaps, if there are any."""
        return [self._arches(spread, spread)] if self.creases.any() else []

    def share(self, spread: Any) -> Any:
        """Return a spread parameter as the share of the surface's own range."""
        return self._shares(spread, spread)

    def own(self, spread: Any) -> Any:
        """Return the surface's own parameter, for numbers of the spread one."""
        return np.interp(spread, self.cells.ravel(), self.ends.ravel()) if self.creases.any() else spread

    def spread(self, own: Floats) -> Floats:
        """Return the spread parameter, for numbers of the surface's own."""
        return own + (self.cells - self.ends)[self.ends[1:, 0].searchsorted(own, "right"), 0]

    def samples(self, count: int) -> Floats:
        """Return about so many values of the surface's own parameter, among which is every knot."""
        each = np.ceil(count * np.diff(self.ends)[:, 0] / (self.high - self.low)).astype(int)
        return np.unique(np.concatenate([np.linspace(a, b, steps + 1) for (a, b), steps in zip(self.ends, each)]))
