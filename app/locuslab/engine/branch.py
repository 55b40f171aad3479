"""A traced branch, and exact points on it."""

import math
from typing import Any

import numpy as np

from .control import Control
from .kernels.layout import ARC, CLOSED, FOLD, KIND, NOTE, OUTPUT, PERIOD, RESIDUAL, SCALE, TANGENT, VARIABLE, Floats, X
from .pieces import Piece
from .system import System

NO_BRANCH = -1
"""The branch of a point that stands alone."""

_AT_REST = 1e-10  # a variable with a smaller share of the tangent is constant, and only rounding turns it


class Point:
    """A solved point of a branch. `point["name"]` is a variable or an output, with angles in radians."""

    __slots__ = ("_system", "branch", "data")

    def __init__(self, system: System, data: Floats, branch: int) -> None:
        self._system, self.data = system, data
        self.branch = branch
        """The index of its branch, or `NO_BRANCH`."""

    @property
    def arc(self) -> float:
        """The arc length from the branch's first point."""
        return float(self.data[NOTE, ARC])

    @property
    def values(self) -> dict[str, float]:
        """The variables by name, the periodic ones within their ranges."""
        variables = self._system.variables.items()
        return {name: variable.wrap(value) for (name, variable), value in zip(variables, self.data[X].tolist())}

    @property
    def tangent(self) -> Floats:
        """The unit direction of rising arc length, with each variable scaled by its range."""
        return self.data[TANGENT, : len(self._system.frame)]

    @property
    def residuals(self) -> Floats:
        return self.data[RESIDUAL, : self._system.stated]

    @property
    def outputs(self) -> dict[str, Any]:
        return {name: self.data[OUTPUT, column] for name, column in self._system.program.columns.items()}

    def __getitem__(self, name: str) -> Any:
        if name in self._system.variables:
            return self.values[name]
        return self.data[OUTPUT, self._system.program.columns[name]]

    def __repr__(self) -> str:
        return f"Point(branch={self.branch}, arc={self.arc:.6g}, {self.values})"


class Branch:
    """One smooth curve, whole. `branch["name"]` is a variable or an output at each of its points."""

    __slots__ = ("_data", "_ends", "_marks", "_system", "index", "seed_arc")

    def __init__(self, piece: Piece, index: int) -> None:
        self._system, self._data, self._marks, self._ends = piece.system, piece.data, piece.marks, piece.ends
        self.seed_arc = piece.seed_arc
        """The arc length at which its seed lies."""
        self.index = index

    @property
    def closed(self) -> bool:
        """Does it end on its first point (periodic variables modulo their periods)?"""
        return self._ends[1] == CLOSED

    @property
    def tangential(self) -> bool:
        """Is the whole curve singular, as where two surfaces touch along it?"""
        return self._system.deflated

    @property
    def length(self) -> float:
        return float(self._data[-1, NOTE, ARC])

    @property
    def points(self) -> Floats:
        """(points, variables). Periodic variables are continuous, so they may leave their ranges."""
        return self._data[:, X, : len(self._system.frame)]

    @property
    def arcs(self) -> Floats:
        """The arc length at each point."""
        return self._data[:, NOTE, ARC]

    @property
    def residuals(self) -> Floats:
        """(points, equations)"""
        return self._data[:, RESIDUAL, : self._system.stated]

    @property
    def outputs(self) -> dict[str, Floats]:
        """Every output by name; the names of nested outputs are joined by dots."""
        return {name: self._data[:, OUTPUT, column] for name, column in self._system.program.columns.items()}

    def __getitem__(self, name: str) -> Floats:
        if name in self._system.variables:
            return self._data[:, X, self._column(name)]
        return self._data[:, OUTPUT, self._system.program.columns[name]]

    def point(self, index: int) -> Point:
        """One of the stored points."""
        return Point(self._system, self._data[index], self.index)

    def at_length(self, arc: float) -> Point:
        """The exact point at an arc length, taken round a closed branch and clamped to an open one."""
        from .kernels.locate import AT_LENGTH

        arcs, length = self.arcs, self.length
        if not math.isfinite(arc):
            raise ValueError(f"an arc length must be finite, not {arc}")
        if not 0 <= arc <= length:
            arc = arc % length if self.closed else min(max(arc, 0.0), length)
        segment = int(np.searchsorted(arcs, arc, side="right")) - 1
        if arcs[segment] == arc:
            return self.point(segment)
        return self._locate(self._data, AT_LENGTH, 0, [segment], [arc - arcs[segment]])[0]

    def at_value(self, variable: str, value: float) -> list[Point]:
        """Every exact point at which a variable has a value (modulo its period), in order of arc length."""
        from .kernels.locate import AT_TANGENT, AT_VALUE

        column = self._column(variable)
        # With its turning points among the others, the variable runs one way in every segment.
        rates = self._data[:, TANGENT, column]
        turning = np.flatnonzero((rates[:-1] * rates[1:] < -(_AT_REST**2)) & (np.diff(self.arcs) > 0))
        turns = [point.data[None] for point in self._locate(self._data, AT_TANGENT, column, turning, 0 * turning)]
        data = np.concatenate([self._data, self._marks, *turns])
        data = data[np.argsort(data[:, NOTE, ARC], kind="stable")]
        scale, period = self._system.frame[column, [SCALE, PERIOD]]
        values, arcs = data[:, X, column], data[:, NOTE, ARC]
        targets = np.full(len(data) - 1, float(value))
        if period:
            targets += period * np.rint((values[:-1] - value) / period)
        slack = 1e-14 * scale
        extremes = np.where(np.abs(data[:, TANGENT, column]) < 1e-6, values, np.inf)
        for ends in (extremes[:-1], extremes[1:]):  # rounding would make two points, or none, of an extreme value
            targets = np.where(np.abs(ends - targets) <= slack, ends, targets)
        low, high = np.minimum(values[:-1], values[1:]), np.maximum(values[:-1], values[1:])
        segments = np.flatnonzero((low - slack <= targets) & (targets <= high + slack) & (np.diff(arcs) > 0))
        found: list[Point] = []
        for point in self._locate(data, AT_VALUE, column, segments, targets[segments]):
            if not found or point.arc - found[-1].arc > 1e-9 * self.length:
                found.append(point)
        if self.closed and len(found) > 1 and found[-1].arc - found[0].arc > (1 - 1e-10) * self.length:
            found.pop()
        return found

    def folds(self, variable: str) -> list[Point]:
        """The located points at which a watched variable turns back."""
        notes = self._marks[:, NOTE]
        chosen = (notes[:, KIND] == FOLD) & (notes[:, VARIABLE] == self._column(variable))
        return [Point(self._system, mark, self.index) for mark in self._marks[chosen]]

    def nearest(self, values: dict[str, float]) -> tuple[float, float]:
        """The arc length at which the branch comes nearest to these variables, and the scaled distance."""
        columns = [self._column(name) for name in values]
        scales, periods = self._system.frame[columns][:, [SCALE, PERIOD]].T
        points = self.points[:, columns]
        offsets = (np.array(list(values.values())) - points[:-1]) / scales
        offsets -= np.rint(offsets) * (periods > 0)
        return nearest_on_chords(offsets, np.diff(points, axis=0) / scales, self.arcs)

    def _column(self, variable: str) -> int:
        try:
            return list(self._system.variables).index(variable)
        except ValueError:
            raise KeyError(f"no variable is named {variable!r}") from None

    def _locate(self, data: Floats, event: int, index: int, segments: Any, targets: Any) -> list[Point]:
        from .kernels.query import locate_on_branch

        found = self._system.points(len(segments))
        arrays = np.asarray(segments, np.int64), np.asarray(targets, np.float64)
        self._system.call(locate_on_branch, Control(), data, event, index, *arrays, found)
        return [Point(self._system, row, self.index) for row in found]

    def __repr__(self) -> str:
        return f"Branch({len(self._data)} points, length={self.length:.6g}, closed={self.closed})"


def nearest_on_chords(offsets: Floats, chords: Floats, arcs: Floats) -> tuple[float, float]:
    """The arc length and the distance of a polyline's nearest approach to a place.

    `offsets` lead from the start of each chord to the place, and `arcs` has one entry more.
    """
    squares = np.einsum("ij,ij->i", chords, chords)
    along = (np.einsum("ij,ij->i", offsets, chords) / np.maximum(squares, 1e-300)).clip(0, 1)
    gaps = np.nan_to_num(np.linalg.norm(offsets - along[:, None] * chords, axis=1), nan=np.inf)
    best = int(np.argmin(gaps))
    return float(arcs[best] + np.nan_to_num(along[best]) * (arcs[best + 1] - arcs[best])), float(gaps[best])
