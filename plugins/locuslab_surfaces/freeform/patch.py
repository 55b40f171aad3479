"""A NURBS surface as the engine takes it: a Bézier grid for each coordinate, and limits for its gaps and its trim."""

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import BezierGrid, Floats, Mesh, Outline, StudyError, Values

from ..placement import Triple
from .arrays import Array
from .bernstein import along, divided_at_edge, without_false_creases
from .spans import Spans, extraction
from .trim import kept_region, rings_of, triangulated

MOST_DEGREE = 25

_SAMPLES = 48
_EPSILON = np.finfo(float).eps


class Pole(NamedTuple):
    """A point to which a whole edge of a surface's parameters shrinks."""

    place: Triple
    ways: list[BezierGrid]
    """The coordinates of the vector from the pole to the surface, scaled so that it does not vanish at the pole."""
    ways_out: Floats
    """That vector at (samples, 3) places in order round the pole. It is NaN where the surface is trimmed away."""


class Patch:
    """A NURBS in its own frame. Raises `StudyError` if its numbers do not go together."""

    def __init__(
        self, points: Array, weights: Array | None, degrees: Array, knots: tuple[Array, Array], trim: tuple[Array, ...]
    ) -> None:
        net, orders = points.values, _checked_degrees(points, weights, degrees, knots)
        low, high = net.min(axis=(0, 1)), net.max(axis=(0, 1))
        self.centre = (low + high) / 2
        self.radius = float(np.linalg.norm(net - self.centre, axis=2).max())
        if not self.radius > 1e-12 * np.abs(self.centre).max():
            raise StudyError("are all in one place", "points")
        homogeneous = net - self.centre  # which keeps a quotient's enclosure narrow
        if weights and np.ptp(weights.values):
            scaled = weights.values[..., None] / weights.values.max()
            homogeneous = np.dstack([homogeneous * scaled, scaled])
        (u_ends, rows, u_shares), (v_ends, columns, v_shares) = map(extraction, knots, orders)
        cells = np.moveaxis(homogeneous, 2, 0)[:, rows[:, None, :, None], columns[None, :, None, :]]
        coefficients = u_shares[:, None] @ cells @ v_shares.mT
        for axis, ends in enumerate((u_ends, v_ends)):
            if len(coefficients) == 4 and orders[axis] + 3 <= MOST_DEGREE:
                coefficients = without_false_creases(coefficients, axis, ends)
        sizes = np.maximum(np.abs(homogeneous).max(axis=(0, 1)), np.abs(coefficients).max(axis=(1, 2, 3, 4)))
        errors = 8 * (sum(coefficients.shape[3:]) - 1) * _EPSILON * sizes
        plain = [BezierGrid(own, (u_ends, v_ends), error) for own, error in zip(coefficients, errors)]
        self.u, self.v = (_spans(plain, axis, ends, bool(trim)) for axis, ends in enumerate((u_ends, v_ends)))
        self._net, self._errors, self._grids = coefficients, errors, self._grids_of(coefficients, errors)
        self._trim, self._ranges = trim, ((self.u.low, self.u.high), (self.v.low, self.v.high))
        self._outline = Outline(rings_of(kept_region(trim, self._ranges))) if trim else None

    def _grids_of(self, net: Floats, errors: Floats) -> list[BezierGrid]:
        cells, periodic = (self.u.cells, self.v.cells), (self.u.variable.periodic, self.v.variable.periodic)
        return [BezierGrid(own, cells, error, periodic) for own, error in zip(net, errors)]

    @cached_property
    def poles(self) -> list[Pole]:
        """The edges of the parameters' ranges that are one point to within rounding."""
        rational = len(self._net) == 4
        weights = self._net[3] if rational else np.ones_like(self._net[0])
        poles = []
        for axis, side in np.ndindex(2, 2):
            corner = (-side,) * 4
            place = self._net[:3][:, *corner] / weights[corner]
            offsets = self._net[:3] - np.multiply.outer(place, weights)
            error = 2 * self._errors[:3].max() + rational * np.abs(place).max() * self._errors[-1]
            degree = offsets.shape[3 + axis] - 1
            if degree < MOST_DEGREE and np.abs(along(offsets, axis)[-side, -side]).max() <= error:
                ways = self._grids_of(divided_at_edge(offsets, axis, side), np.full(3, 2 * degree * error))
                poles.append(Pole((self.centre + place).tolist(), ways, self._ways_out(ways, axis, side)))
        return poles

    def _ways_out(self, ways: list[BezierGrid], axis: int, side: int) -> Floats:
        across, round_ = (self.v, self.u) if axis else (self.u, self.v)
        edge = np.array([across.high if side else across.low]), round_.samples(_SAMPLES)
        u, v = (spans.spread(own) for spans, own in zip((self.u, self.v), edge[::-1] if axis else edge))
        directions = np.stack([grid(u, v) for grid in ways], axis=-1)
        if self._outline:
            directions[self._outline(self.u.share(u), self.v.share(v)) < 0] = np.nan
        return directions

    def point(self, u: Any, v: Any) -> Triple:
        """Return the point at two spread parameters."""
        x, y, z, *weight = (grid(u, v) for grid in self._grids)
        return [middle + (own / weight[0] if weight else own) for middle, own in zip(self.centre.tolist(), (x, y, z))]

    def limits(self, u: Any, v: Any) -> list[Any]:
        """Return numbers that are negative in the gaps of the spread parameters, and outside the trim."""
        trim = [self._outline(self.u.share(u), self.v.share(v))] if self._outline else []
        return [*self.u.limits(u), *self.v.limits(v), *trim]

    def at(self, u: Floats, v: Floats) -> Floats:
        """Return the (..., 3) points at the surface's own parameters."""
        return np.stack([*self.point(self.u.spread(u), self.v.spread(v))], axis=-1)

    @cached_property
    def mesh(self) -> Mesh:
        u, v = self.u.samples(_SAMPLES), self.v.samples(_SAMPLES)
        if not self._trim:
            return Mesh.grid(self.at(u[:, None], v))
        places, triangles = triangulated(self._trim, self._ranges, tuple(u), tuple(v))
        vertices = self.at(*places.T)
        corners, normals = vertices[triangles], np.zeros_like(vertices)
        np.add.at(normals, triangles, np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None])
        return Mesh(vertices, normals, triangles)


def _spans(grids: list[BezierGrid], axis: int, ends: Floats, trimmed: bool) -> Spans:
    creases = np.any([grid.rough(axis) for grid in grids], axis=0)
    return Spans(ends, creases, not (trimmed or creases.any()) and all(grid.closes(axis) for grid in grids))


def _checked_degrees(points: Array, weights: Array | None, degrees: Array, knots: tuple[Array, Array]) -> list[int]:
    if degrees.shape != (2,):
        raise StudyError("must be two numbers, one for u and one for v", "degrees")
    if weights and weights.shape != points.shape[:2]:
        sizes = " by ".join(map(str, weights.shape)), " by ".join(map(str, points.shape[:2]))
        raise StudyError(f"there are {sizes[0]}, for {sizes[1]} points", "weights")
    orders = degrees.values.astype(int).tolist()
    for name, count, degree, own in zip("uv", points.shape, orders, knots):
        key, values = f"knots_{name}", own.values
        if count <= degree:
            raise StudyError(
                f"degree {degree} needs {degree + 1} points along {name}, and there are {count}", "degrees"
            )
        if len(values) != count + degree + 1:
            wanted = f"{count} points of degree {degree} need {count + degree + 1}, with their repeats"
            raise StudyError(f"there are {len(values)}, and {wanted}", key)
        if (np.diff(values) < 0).any():
            raise StudyError("must never fall from one to the next", key)
        low, high = values[degree], values[count]
        if not high - low > 1e-9 * max(abs(low), abs(high)):
            raise StudyError("leave the surface no span", key)
    return orders


_cached = lru_cache(maxsize=32)(Patch)


def patch_of(s: Values) -> Patch:
    """Return the patch of a surface's settings. Raises `StudyError`."""
    return _cached(s.points, s.weights, s.degrees, (s.knots_u, s.knots_v), s.trim)
