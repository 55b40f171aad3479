"""A traced branch, and exact points on it."""

import copy
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..control import Control
from ..fields import Fields, read_only
from ..kernels.entries import locate_on_branch, sweep
from ..kernels.layout import (
    ARC,
    AT_LENGTH,
    AT_TANGENT,
    CLOSED,
    CROSSING,
    FOLD,
    INFO,
    KIND,
    PERIOD,
    SCALE,
    TANGENT,
    VARIABLE,
    WATCHED,
    Batch,
    Floats,
)
from .minima import narrow_minima
from .pieces import Piece
from .points import Point, Points

_BATCH_SIZE = 128
_MOST_DIPS = 4
_DISTINCT = 1e-13  # of the length, between two points
_NARROWINGS, _GRID = 6, 17  # each narrows a dip to an eighth
_AT_REST = 1e-10  # a variable with a smaller share of the tangent is constant, and only rounding turns it
_MOST_WORK = 20_000  # points times variables squared, in one call: a job can be stopped only between two


class Branch(Points):
    """One smooth curve, whole, with points close enough to draw."""

    __slots__ = ("_ends", "_monotone", "_special_points", "fields", "seed_arc")

    def __init__(self, piece: Piece, index: int) -> None:
        super().__init__(piece.system, piece.data, index)
        self._special_points, self._ends = piece.special_points, piece.ends
        self._monotone: dict[int, Floats] = {}
        self.seed_arc = piece.seed_arc
        """The arc length at which its seed lies."""
        self.fields = Fields()
        """Arrays with an entry for each point, which a problem type has added by name. They are attributes too."""

    def __getattr__(self, name: str) -> Any:
        known = not name.startswith("_") and name != "fields" and name in self.fields
        return self.fields[name] if known else super().__getattr__(name)

    def with_fields(self, **arrays: ArrayLike) -> "Branch":
        """Return the branch with further arrays in its `fields`, which a result's `to_dict` then has too."""
        other = copy.copy(self)
        other.fields = Fields({**self.fields, **{name: read_only(np.array(each)) for name, each in arrays.items()}})
        return other

    def refined(self, arcs: ArrayLike) -> "Branch":
        """Return the branch with further solved points, at these arc lengths. It has no `fields`."""
        wanted, own = np.unique(np.asarray(arcs, float)), self.arcs
        after = own.searchsorted(wanted).clip(1, len(own) - 1)
        new = np.minimum(wanted - own[after - 1], own[after] - wanted) > _DISTINCT * self.length
        data = np.insert(self._data, after[new], self.at_lengths(wanted[new])._data, axis=0)
        return Branch(Piece(self._system, data, self._special_points, self._ends, self.seed_arc, 0), self.index)

    @property
    def closed(self) -> bool:
        """Whether the branch ends on its first point, with periodic variables taken modulo their periods."""
        return self._ends[1] == CLOSED

    @property
    def tangential(self) -> bool:
        """Whether the whole curve is singular, as where two surfaces touch along it."""
        return self._system.deflated

    @property
    def length(self) -> float:
        """The arc length from the first point to the last."""
        return float(self._data[-1, INFO, ARC])

    def at_length(self, arc: float) -> Point:
        """Solve for the point at an arc length, which wraps round a closed branch and is clamped to an open one."""
        if not math.isfinite(arc):
            raise ValueError(f"an arc length must be finite, not {arc}")
        if not 0 <= arc <= self.length:
            arc = arc % self.length if self.closed else min(max(arc, 0.0), self.length)
        segment = int(np.searchsorted(self.arcs, arc, side="right")) - 1
        return self.point(segment) if self.arcs[segment] == arc else self.at_lengths([arc]).point(0)

    def at_lengths(self, arcs: ArrayLike) -> Points:
        """Solve for the points at arc lengths from zero to the branch's length."""
        wanted = np.asarray(arcs, float)
        segments = np.searchsorted(self.arcs[1:-1], wanted, side="right")
        found = self._locate(self._data, AT_LENGTH, 0, segments, wanted - self.arcs[segments])
        return Points(self._system, found, self.index)

    def at_value(self, variable: str, value: float) -> list[Point]:
        """Solve for every point at which a variable has a value, modulo its period, in order of arc length."""
        return list(self.at_values(variable, [value]))

    def at_values(self, variable: str, values: ArrayLike, arcs: tuple[float, float] | None = None) -> Points:
        """Solve for every point at which a variable has any of several values, in order of arc length.

        `arcs` limits that to the stretch between two arc lengths, which may pass a closed branch's end.
        """
        column, length = self._system.column(variable), self.length
        period, wanted = self._system.ranges[column, PERIOD], np.array(values, float).ravel()
        wanted.sort()
        if period and len(wanted) and wanted[-1] - wanted[0] >= period:
            wanted = np.sort(wanted[0] + (wanted - wanted[0]) % period)
        start, end = arcs or (0.0, length)
        found = self._sweep(column, wanted, start, end)
        after = self._sweep(column, wanted, 0.0, end - length) if end > length else found
        ends_meet = self.closed and len(found) and len(after)
        if ends_meet and found[-1, INFO, ARC] - after[0, INFO, ARC] > (1 - 1e-10) * length:
            found = found[:-1]
        if end > length:
            found = np.concatenate([found, after])
        return Points(self._system, found, self.index)

    def _sweep(self, column: int, values: Floats, start: float, end: float) -> Floats:
        data, whole, room, count = self._with_turns(column), (start, end) == (0, self.length), len(values) + 4, -1
        if not whole:
            first, last = data[:, INFO, ARC].searchsorted((start, end)).tolist()
            data = data[max(first - 1, 0) : last + 1]
        m, width = self._system.program.equations, min(2 * len(values), _BATCH_SIZE)
        shapes = (len(self._system.program.registers), width), (m, len(self._system.ranges) + 1, width), (m + 2, width)
        batch = Batch(np.empty(shapes[0]), np.empty(shapes[1]), np.empty(shapes[2]), np.empty((2, width), np.int64))
        while count < 0:
            found, room = self._system.points(room), 4 * room
            count = self._system.call(sweep, Control(), batch, data, column, values, found) if len(values) else 0
        low, high = (0, count) if whole else found[:count, INFO, ARC].searchsorted((start, end + 1e-12 * self.length))
        return found[low:high]

    def _with_turns(self, column: int) -> Floats:
        """Return the points with the singular ones and a variable's turns, so that it runs one way in each segment."""
        if column not in self._monotone:
            data, info = self._data, self._special_points[:, INFO]
            more = (
                self._special_points[(info[:, KIND] != FOLD) | (info[:, VARIABLE] == column)]
                if len(info)
                else self._special_points
            )
            if not self._system.ranges[column, WATCHED]:
                rates = data[:, TANGENT, column]
                turning = np.flatnonzero((rates[:-1] * rates[1:] < -(_AT_REST**2)) & (np.diff(self.arcs) > 0))
                more = np.concatenate([more, self._locate(data, AT_TANGENT, column, turning, 0 * turning)])
            if len(more):
                more = more[more[:, INFO, ARC].argsort()]
                cuts = [0, *self.arcs.searchsorted(more[:, INFO, ARC], "right").tolist(), len(data)]
                parts = [part for k in range(len(cuts) - 1) for part in (data[cuts[k] : cuts[k + 1]], more[k : k + 1])]
                data = np.concatenate(parts)
            self._monotone[column] = data
        return self._monotone[column]

    def least(self, name: str) -> Point:
        """Solve for the point at which a variable, or an output that is one number, is least."""
        values, arcs = np.nan_to_num(self[name], nan=np.inf), self.arcs
        padded = np.pad(values, 1, constant_values=np.inf)
        dips = np.flatnonzero((values <= padded[:-2]) & (values <= padded[2:]))
        dips = dips[values[dips].argsort()[:_MOST_DIPS]]
        low, high = arcs[np.maximum(dips - 1, 0)], arcs[np.minimum(dips + 1, len(arcs) - 1)]

        def heights_at(grid: Floats) -> Floats:
            return self.at_lengths(grid.ravel())[name].reshape(grid.shape)

        places, heights = narrow_minima(heights_at, low, high, _GRID, _NARROWINGS)
        return self.at_length(places[heights.argmin()])

    def folds(self, variable: str) -> list[Point]:
        """Return the points at which a watched variable turns back, in order of arc length."""
        info = self._special_points[:, INFO]
        return self._special_in_order((info[:, KIND] == FOLD) & (info[:, VARIABLE] == self._system.column(variable)))

    def crossings(self) -> list[Point]:
        """Return each passage through a crossing, in order. A branch that crosses itself passes there twice."""
        passages = self._special_in_order(
            self._special_points[:, INFO, KIND] == CROSSING
        )  # where pieces were joined, by each of them
        nexts = (
            [*(point.arc for point in passages[1:]), passages[0].arc + self.length if self.closed else math.inf]
            if passages
            else []
        )
        return [point for point, arc in zip(passages, nexts) if arc - point.arc > 1e-6 * self.length]

    def _special_in_order(self, chosen: Any) -> list[Point]:
        return sorted(
            (Point(self._system, special, self.index) for special in self._special_points[chosen]),
            key=lambda at: at.arc,
        )

    def nearest(self, values: dict[str, float]) -> tuple[float, float]:
        """Return the arc length at which the branch is nearest to these variables, and the distance in ranges."""
        columns = [self._system.column(name) for name in values]
        scales, periods = self._system.ranges[columns][:, [SCALE, PERIOD]].T
        points = self.points[:, columns]
        offsets = (np.array(list(values.values())) - points[:-1]) / scales
        offsets -= np.rint(offsets) * (periods > 0)
        return nearest_on_chords(offsets, np.diff(points, axis=0) / scales, self.arcs)

    def _locate(self, data: Floats, event: int, index: int, segments: Any, targets: Any) -> Floats:
        found = self._system.points(len(segments))
        arrays = np.asarray(segments, np.int64), np.asarray(targets, np.float64), found
        count = max(_MOST_WORK // len(self._system.ranges) ** 2, 8)
        for first in range(0, len(found), count):
            batch = (each[first : first + count] for each in arrays)
            self._system.call(locate_on_branch, Control(), data, event, index, *batch)
        return found

    def __repr__(self) -> str:
        return f"Branch({len(self._data)} points, length={self.length:.6g}, closed={self.closed})"


@np.errstate(invalid="ignore", over="ignore")
def nearest_on_chords(offsets: Floats, chords: Floats, arcs: Floats) -> tuple[float, float]:
    """Return the arc length and the distance of a polyline's nearest approach to a place.

    `chords` are its (segments, n) steps, and `offsets` lead from the start of each to the place. `arcs` has the arc
    length at each vertex.
    """
    squares = np.einsum("ij,ij->i", chords, chords)
    along = (np.einsum("ij,ij->i", offsets, chords) / np.maximum(squares, 1e-300)).clip(0, 1)
    gaps = np.nan_to_num(np.linalg.norm(offsets - along[:, None] * chords, axis=1), nan=np.inf)
    best = int(np.argmin(gaps))
    return float(arcs[best] + np.nan_to_num(along[best]) * (arcs[best + 1] - arcs[best])), float(gaps[best])
