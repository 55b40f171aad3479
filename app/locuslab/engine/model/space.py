"""Where points are, for telling which of them meet.

That is not always in the variables: a parametric surface's pole is a whole edge of its (u, v) range, and one
point in space.
"""

import math
from functools import cached_property

import numpy as np

from ..kernels.layout import EPSILON, LOW, OUTPUT, PERIOD, RATE, TANGENT, Floats, Integers, X
from .sampling import points_at, sample, scatter
from .system import System

TOUCHING = 1e-7
ON_BRANCH = 3e-4  # more than a chord strays from its curve
_FEW = 8  # labels, which are quicker to compare with outright
_AT_ONCE = 20_000  # places, to bound the memory


class Space:
    """Coordinates of order one that do not wrap: the output in which length is measured, or else the variables."""

    def __init__(self, system: System, in_output: bool = True) -> None:
        self._system, self._measured = system, system.program.measured
        self.in_output = in_output and system.program.measured_in_output

    @cached_property
    def size(self) -> float:
        """The measured length that counts as one."""
        places = scatter(self._system.variables.values(), 32)
        spread = sample(self._system, places).outputs[:, : self._measured]
        spread = spread[np.isfinite(spread).all(axis=1)]
        return float(np.ptp(spread, axis=0).max()) or 1.0 if len(spread) else 1.0

    def of(self, points: Floats) -> Floats:
        """The coordinates of stored points."""
        if self.in_output:
            return points[:, OUTPUT, : self._measured] / self.size
        return self.at(points[:, X, : len(self._system.ranges)])

    def at(self, places: Floats) -> Floats:
        """The coordinates of (points, n) places."""
        system = self._system
        if self.in_output:
            parts = np.array_split(places, 1 + len(places) // _AT_ONCE)
            return np.concatenate([self.of(points_at(system, part)) for part in parts])
        scaled, periodic = (places - system.ranges[:, LOW]) / system.scales, system.ranges[:, PERIOD] > 0
        angles = 2 * np.pi * scaled[:, periodic]
        return np.hstack([scaled[:, ~periodic], np.cos(angles) / (2 * np.pi), np.sin(angles) / (2 * np.pi)])

    def direction(self, point: Floats) -> Floats:
        """The unit direction in which a stored point's curve runs."""
        direction = point[RATE, : self._measured] if self.in_output else point[TANGENT, : len(self._system.ranges)]
        return direction / (math.hypot(*direction.tolist()) + 1e-300)


def cluster(coordinates: Floats, within: float) -> Integers:
    """Return for each row the first row that is `within` a distance of it, directly or through others."""
    count, width = coordinates.shape
    within += 1e3 * EPSILON * np.abs(coordinates).max(initial=0)
    direction = np.sin(1.0 + 0.7 * np.arange(width) ** 2)
    along = coordinates @ (direction / np.linalg.norm(direction))
    order = np.argsort(along)
    reach = np.searchsorted(along[order], along[order] + within, side="right")
    labels = np.arange(count)
    for k in np.flatnonzero(reach > np.arange(count) + 1).tolist():
        rows = order[k : reach[k]]
        met = labels[rows[np.linalg.norm(coordinates[rows] - coordinates[rows[0]], axis=1) <= within]]
        if met.min() < met.max():
            labels[(labels[:, None] == met).any(axis=1) if len(met) < _FEW else np.isin(labels, met)] = met.min()
    return labels


def nearest_rows(coordinates: Floats, others: Floats, reach: float = np.inf) -> tuple[Floats, Integers]:
    """Return the distance from each row of coordinates to the nearest of the others, and that one's index.

    Where none is within `reach`, the distance may be given as infinite, and the index then means nothing.
    """
    coordinates = np.nan_to_num(coordinates, nan=1e9, posinf=1e9, neginf=-1e9)
    if len(coordinates) * len(others) < _AT_ONCE:  # quicker than importing scipy
        apart = np.linalg.norm(coordinates[:, None] - others, axis=-1)
        return apart.min(axis=1), apart.argmin(axis=1)
    from scipy.spatial import KDTree

    return KDTree(others).query(coordinates, distance_upper_bound=reach)
