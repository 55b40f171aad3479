"""Functions of two arguments that are given by many numbers. A tape looks each up in one instruction."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..kernels.layout import DISTANCE, EPSILON, GRID, MOST_DEGREE, Floats
from ..kernels.tape.look_up import inside_outline

_KINK = 1e-9  # of the steepest slope


class Table:
    """A function of two arguments. It takes floats, arrays and symbols."""

    packed: Floats
    """Its numbers, as the kernels read them."""
    work: int
    """What it costs to enclose, in operations on intervals."""

    def slope(self, axis: int) -> "Table | None":
        """Return the derivative by one argument, or None if that is zero."""
        raise NotImplementedError

    def _values(self, first: Floats, second: Floats) -> Floats:
        raise NotImplementedError

    def __call__(self, first: Any, second: Any) -> Any:
        if hasattr(first, "expression") or hasattr(second, "expression"):
            from .looking_up import looked_up

            return looked_up(self, first, second)
        return self._values(*np.broadcast_arrays(np.asarray(first, float), np.asarray(second, float)))[()]


class BezierGrid(Table):
    """A function of two arguments that is a polynomial in each cell of a grid, as a spline surface's coordinate is.

    Residuals, limits and outputs may call it, and the search then encloses it cell by cell. Its numbers are a part of
    the recording, so keep the grid while they stay the same. The outer cells' polynomials go on for ever, and those
    beside a gap go on to its middle. Curves are followed across neither a jump nor a kink: leave a gap there, and end
    them at its sides by a limit. Raises `ValueError` if the shapes do not fit, or past degree 25.

    Args:
        coefficients: Of shape (cells, cells, degree + 1, degree + 1), in Bernstein's basis.
        cells: For each argument, the (cells, 2) values at which each cell starts and ends, in rising order.
        error: A bound on the rounding that is in the coefficients already.
        periodic: For each argument, whether the cells repeat for ever. Ask for that only if the grid `closes`.
    """

    def __init__(
        self,
        coefficients: ArrayLike,
        cells: Sequence[ArrayLike],
        error: float = 0.0,
        periodic: Sequence[bool] = (False, False),
    ) -> None:
        self._coefficients, self._error, self._periodic = np.asarray(coefficients, float), error, periodic
        self._cells = [np.asarray(each, float) for each in cells]
        shape = self._coefficients.shape
        if len(shape) != 4 or [each.shape for each in self._cells] != [(shape[0], 2), (shape[1], 2)]:
            raise ValueError(f"the cells do not fit coefficients of shape {shape}")
        if max(shape[2:]) > MOST_DEGREE + 1:
            raise ValueError(f"a grid's degree may be at most {MOST_DEGREE}")
        self._degrees, self._largest = (shape[2] - 1, shape[3] - 1), float(np.abs(self._coefficients).max())
        self._slopes: dict[int, BezierGrid] = {}
        self._is_slope = False
        self._periods = [(own[-1, 1] - own[0, 0]) * repeats for own, repeats in zip(self._cells, periodic)]
        self.work = 10 + shape[2] * shape[3] * (shape[2] + shape[3]) // 3

    def slope(self, axis: int) -> "BezierGrid | None":
        """Return the derivative by the first argument (0) or the second (1), or None if that is zero."""
        if self._degrees[axis] and axis not in self._slopes:
            rates = self._degrees[axis] / np.diff(self._cells[axis])
            slopes = np.diff(self._coefficients, axis=2 + axis) * rates.reshape(-1, *[1] * (3 - axis))
            error = rates.max() * (2 * self._error + 8 * EPSILON * self._largest)
            self._slopes[axis] = BezierGrid(slopes, self._cells, error, self._periodic)
            self._slopes[axis]._is_slope = True
        return self._slopes.get(axis)

    def rough(self, axis: int) -> np.ndarray:
        """Tell for each boundary between the cells along an argument whether it is a gap, a jump or a kink."""
        return self._breaks(axis)[:-1]

    def closes(self, axis: int) -> bool:
        """Tell whether the last cell along an argument would lead into the first with no jump and no kink."""
        return not self._breaks(axis)[-1]

    def _breaks(self, axis: int) -> np.ndarray:
        """Tell for each cell whether its end is rough. The last one leads into the first."""
        rough = self._jumps(axis, 0.0)
        return rough | slope._jumps(axis, _KINK) if (slope := self.slope(axis)) else rough

    def _rough(self, axis: int) -> np.ndarray:
        """A derivative may jump or bend where its function does not: the hull of its values still holds the slopes."""
        return self._jumps(axis, math.inf)[:-1] if self._is_slope else self.rough(axis)

    def _jumps(self, axis: int, share: float) -> np.ndarray:
        own, cells = self._coefficients.transpose(axis, 2 + axis, 1 - axis, 3 - axis), self._cells[axis]
        steps = np.abs(np.roll(own[:, 0], -1, axis=0) - own[:, -1]).max(axis=(1, 2))
        return (steps > 2 * self._error + share * (self._largest or 1.0)) | np.append(
            cells[1:, 0] != cells[:-1, 1], False
        )

    def _edges(self, axis: int) -> Floats:
        cells = self._cells[axis]
        return np.append(-math.inf, (cells[:-1, 1] + cells[1:, 0]) / 2)

    @cached_property
    def packed(self) -> Floats:  # type: ignore[override]
        counts = self._coefficients.shape[:2]
        # Each degree adds the roundings of a blossom's step, of a sum, and of the cell's own parameter.
        error = self._error + 8 * (sum(self._degrees) + 1) * EPSILON * self._largest
        axes = [np.column_stack([self._edges(k), self._cells[k], np.append(0, self._rough(k))]) for k in (0, 1)]
        cells = self._coefficients.reshape(*counts, -1)
        cells = np.dstack([cells.min(axis=2), cells.max(axis=2), cells])
        header = GRID, error, *self._degrees, *counts, *self._periods
        return np.concatenate([header, *(each.ravel() for each in (*axes, cells))])

    def _values(self, first: Floats, second: Floats) -> Floats:
        indices, bases = [], []
        for axis, (x, degree) in enumerate(zip((first, second), self._degrees)):
            if period := self._periods[axis]:
                x = x - period * np.floor((x - self._cells[axis][0, 0]) / period)
            indices.append(self._edges(axis)[1:].searchsorted(x, "right"))
            start, end = self._cells[axis].T[:, indices[-1]]
            share, powers = ((x - start) / (end - start))[..., None], np.arange(degree + 1)
            bases.append([math.comb(degree, k) for k in powers] * share**powers * (1 - share) ** powers[::-1])
        return np.einsum("...ij,...i,...j->...", self._coefficients[indices[0], indices[1]], *bases)


class Outline(Table):
    """The distance by which a place in the plane is inside some polygons, which is negative outside. Use it as a limit.

    The polygons are (corners, 2) arrays of a size about one. They must not cross, and have the inside on their left.
    """

    def __init__(self, polygons: Sequence[ArrayLike]) -> None:
        corners = [np.asarray(polygon, float) for polygon in polygons]
        segments = np.concatenate([np.hstack([each, np.roll(each, -1, axis=0)]) for each in corners])
        segments = segments[(segments[:, :2] != segments[:, 2:]).any(axis=1)]
        error = 32 * EPSILON * np.abs(segments).max()
        self.packed = np.append((DISTANCE, error, 0, 0, len(segments), 0, 0, 0), segments)
        self.work = 10 + len(segments)

    def slope(self, axis: int) -> "Table | None":
        """Return the derivative by the first argument (0) or the second (1). Its own derivatives count as zero."""
        if self.packed[0] != DISTANCE:
            return None
        slope = object.__new__(Outline)
        slope.packed, slope.work = np.append(DISTANCE + 1 + axis, self.packed[1:]), 1
        return slope

    def _values(self, first: Floats, second: Floats) -> Floats:
        numbers: Any = self.packed.tolist()
        found = [inside_outline(numbers, 0, a, b)[0] for a, b in zip(first.ravel().tolist(), second.ravel().tolist())]
        return np.reshape(found, first.shape)
