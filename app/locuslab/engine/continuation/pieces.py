"""A stretch of traced curve, and how several become one."""

from typing import NamedTuple

import numpy as np

from ..kernels.layout import ARC, DET_SIGN, INFO, KIND, OUTPUT, PERIOD, RATE, TANGENT, Floats, X
from ..model.enclosure import boxes_round
from ..model.sampling import points_at
from ..model.system import System

HEAD, TAIL = range(2)

_SAME_WAY = 0.999


class Piece(NamedTuple):
    """A stretch of curve as the kernels store it, before it is joined to others into a branch."""

    system: System
    data: Floats  # points, as the kernels store them
    special_points: Floats
    ends: tuple[int, int]  # how it ends at its head and at its tail
    seed_arc: float
    seed: int  # the number of its seed

    @property
    def length(self) -> float:
        return float(self.data[-1, INFO, ARC])

    @property
    def places(self) -> Floats:
        return self.data[:, X, : len(self.system.ranges)]

    def boxes(self) -> Floats:
        """Return a box round each segment."""
        system, places = self.system, self.places
        radii = np.abs(np.diff(places, axis=0) / system.scales).max(axis=1, keepdims=True)
        return boxes_round(system.wrapped(places[1:]), radii * system.scales)

    def special_points_of(self, kind: int) -> Floats:
        return self.special_points[self.special_points[:, INFO, KIND] == kind]

    def with_special_point(self, point: Floats, kind: int) -> "Piece":
        """Return the piece with one of its own points as a further special point."""
        special_points = np.concatenate([self.special_points, point[None]])
        special_points[-1, INFO, KIND] = kind
        return self._replace(special_points=special_points)

    def reversed(self) -> "Piece":
        data, special_points = self.data[::-1].copy(), self.special_points[::-1].copy()
        with np.errstate(all="ignore"):  # the unused ends of the rows hold anything
            for points in (data, special_points):
                points[:, [TANGENT, RATE]] *= -1
                points[:, INFO, DET_SIGN] *= -1
                points[:, INFO, ARC] = self.length - points[:, INFO, ARC]
        ends = self.ends[TAIL], self.ends[HEAD]
        return self._replace(data=data, special_points=special_points, ends=ends, seed_arc=self.length - self.seed_arc)

    def reaching(self, place: Floats, magnification: Floats | float) -> "Piece":
        """Return the piece with its tail carried on to a place that is near in the ranges' scales, magnified."""
        system, last = self.system, self.data[-1]
        n, measured = len(place), system.program.measured
        offset, tangent = system.offsets(place, last[X, :n]) * magnification, last[TANGENT, :n] * magnification
        tangent, apart = tangent / np.linalg.norm(tangent), np.linalg.norm(offset)
        if not offset @ tangent > 0.5 * apart > 1e-12:
            return self
        laps = np.rint((last[X, :n] - place) / system.scales) * system.ranges[:, PERIOD]
        mirrored = (2 * (offset @ tangent) * offset / apart**2 - tangent) / magnification
        mirrored /= np.linalg.norm(mirrored)
        [point] = points_at(system, (place + laps)[None], mirrored[None])
        (length, angle), (further, wider) = (_bearing(row, point, measured) for row in self.data[[-1, -2]])
        # The curve leaves the place like y = x^power: 2 at a crossing, and 1.5 at a cusp.
        known = min(angle, wider) > 1e-6 and further > 1.001 * length
        power = 1 + np.clip(np.log(wider / angle) / np.log(further / length), 0.2, 2) if known else 2
        point[INFO, ARC] = self.length + length * (1 + angle**2 / (4 * power - 2))
        return self._replace(data=np.concatenate([self.data, point[None]]))


def _bearing(point: Floats, target: Floats, measured: int) -> tuple[float, float]:
    """The measured distance to a target, and the small angle between that direction and the point's own."""
    chord, rate = target[OUTPUT, :measured] - point[OUTPUT, :measured], point[RATE, :measured]
    length, speed = float(np.linalg.norm(chord)) + 1e-300, float(np.linalg.norm(rate)) + 1e-300
    return length, float(np.linalg.norm(chord / length - rate / speed))


def chained(pieces: list[Piece]) -> Piece:
    """Join pieces into one. Each one's head must be at the tail of the one before."""
    first = min(pieces, key=lambda piece: piece.seed)
    system, n = first.system, len(first.system.ranges)
    rows: list[Floats] = []
    all_special_points, arc, seed_arc = [], 0.0, 0.0
    for piece in pieces:
        data, special_points = piece.data.copy(), piece.special_points.copy()
        last = rows[-1][-1] if rows else data[0]
        laps = np.rint((last[X, :n] - data[0, X, :n]) / system.scales) * system.ranges[:, PERIOD]
        for points in (data, special_points):
            points[:, X, :n] += laps
            points[:, INFO, ARC] += arc
        # A corner, a cusp or a pole keeps a point for each side, since the sides have tangents of their own.
        same_place = np.abs((data[0, X, :n] - last[X, :n]) / system.scales).max() < 1e-9
        repeated = bool(rows) and same_place and data[0, TANGENT, :n] @ last[TANGENT, :n] > _SAME_WAY
        rows.append(data[1:] if repeated else data)
        all_special_points.append(special_points)
        seed_arc = arc + piece.seed_arc if piece is first else seed_arc
        arc += piece.length
    ends = pieces[0].ends[HEAD], pieces[-1].ends[TAIL]
    return Piece(system, np.concatenate(rows), np.concatenate(all_special_points), ends, seed_arc, first.seed)
