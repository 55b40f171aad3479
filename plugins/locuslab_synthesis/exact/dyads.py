"""The dyads of a body's poses: each a ground pivot, and a pin of the body that stays at one distance from it.

With three poses every place has such a partner. With four, the pivots lie on Burmester's centre-point curve and the
pins on his circle-point curve. With five there are at most four dyads. Pins are given as they are in the first pose.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import EquationSystem, Values, Variable, correct, trace

from ..families import Planar
from ..task import Points, Task

_SPAN = 5.0  # times the task's reach, within which Burmester's curves are traced
_FINITE = 1e-7
_HEMISPHERE = {name: Variable(-1.05, 1.1) for name in "abc"}


class Dyad(NamedTuple):
    """A pivot of the ground, and a pin of the body."""

    fixed: complex
    moving: complex


def _concyclic(x: Values, moves: Sequence[tuple[Any, ...]]) -> list[Any]:
    """Zero if a place and its three images lie on a circle."""
    place = Planar(x.x, x.y)
    a, b, c = (Planar(*move[:2]) * place + Planar(*move[2:]) - place for move in moves)
    return [a.square * b.cross(c) + b.square * c.cross(a) + c.square * a.cross(b)]


def _products(x: Values, basis: Sequence[tuple[Any, ...]]) -> list[Any]:
    """Zero at a unit combination of the basis in which the last two numbers are the products that they stand for."""
    one, *parts = (x.a * a + x.b * b + x.c * c for a, b, c in basis)
    moving, fixed = Planar(*parts[:2]), Planar(*parts[2:4])
    return [x.a**2 + x.b**2 + x.c**2 - 1, one * parts[4] - fixed.dot(moving), one * parts[5] - fixed.cross(moving)]


class Displacements:
    """The moves of a body from its first pose to each, and the dyads that they allow."""

    def __init__(self, points: Points, turns: Points, reach: float) -> None:
        self._points, self._turns, self._centre, self._reach = points, turns, complex(points.mean()), reach
        self._size = float(np.abs(points - self._centre).max())

    def __len__(self) -> int:
        return len(self._points)

    def images(self, places: Any, moving: bool = True) -> Points:
        """Return the (..., poses) places of the body's points. Without `moving`, the body sees the ground move."""
        places, points, turns = np.asarray(places)[..., None], self._points, self._turns
        return points + turns * (places - points[0]) if moving else points[0] + (places - points) / turns

    def partners(self, places: Any, moving: bool) -> Any:
        """Return the centre of the circle through the images of each place: the other end of its dyad."""
        images = self.images(places, moving)
        chords = images[..., 1:] - images[..., :1]
        squares, skew = np.abs(chords) ** 2, (chords**2).sum(axis=-1)
        spread, pull = squares.sum(axis=-1), (squares * chords).sum(axis=-1)
        with np.errstate(all="ignore"):
            return images[..., 0] + (spread * pull - skew * pull.conj()) / (spread**2 - np.abs(skew) ** 2)

    def _scaled_moves(self, moving: bool) -> tuple[Points, Points]:
        turns = self._turns if moving else self._turns.conj()
        return turns[1:], (self.images(self._centre, moving)[1:] - self._centre) / self._size

    def _curve_system(self, moving: bool) -> EquationSystem:
        moves = tuple((a.real, a.imag, b.real, b.imag) for a, b in np.transpose(self._scaled_moves(moving)).tolist())
        span = Variable(-_SPAN * self._reach / self._size, _SPAN * self._reach / self._size)
        return EquationSystem(_concyclic, {"x": span, "y": span}, moves)

    @cached_property
    def curves(self) -> dict[bool, list[Points]]:
        """With four poses, the branches of the circle-point curve under True, and of the centre-point curve."""
        traced = {moving: trace(self._curve_system(moving), search=True).branches for moving in (False, True)}
        return {
            key: [self._centre + self._size * (each.points @ (1, 1j)) for each in own] for key, own in traced.items()
        }

    def nearest_on_curve(self, place: complex, moving: bool) -> complex:
        """Return the place on the drawn line of a curve that is nearest to another place."""
        lines = self.curves[moving]
        if not lines:
            return place
        starts, chords = (
            np.concatenate([line[:-1] for line in lines]),
            np.concatenate([np.diff(line) for line in lines]),
        )
        with np.errstate(all="ignore"):
            feet = starts + chords * np.nan_to_num(((place - starts) / chords).real).clip(0, 1)
        return complex(feet[np.abs(feet - place).argmin()])

    @cached_property
    def dyads(self) -> tuple[list[Dyad], bool]:
        """With five poses, every real dyad whose pins are finite, and whether it is proved that there is no other.

        A dyad's equations are linear in one, its pins and two products of those. That leaves a plane of ratios, on
        which the engine finds where two conics meet.
        """
        turns, shifts = self._scaled_moves(True)
        along = turns.conj() * shifts
        columns = (
            np.abs(shifts) ** 2 / 2,
            along.real,
            along.imag,
            -shifts.real,
            -shifts.imag,
            1 - turns.real,
            turns.imag,
        )
        basis = np.linalg.svd(np.column_stack(columns))[2][-3:].T
        found = trace(EquationSystem(_products, _HEMISPHERE, tuple(map(tuple, basis.tolist()))), search=True)
        roots = [basis @ each.point.place for each in found.special_points if each.kind == "isolated"]
        ratios = sorted((root[1:5] / root[0]).tolist() for root in roots if root[0] > _FINITE)
        pins = self._centre + self._size * np.reshape(ratios, (-1, 4)).view(complex)
        return [Dyad(fixed, moving) for moving, fixed in pins.tolist()], found.coverage == "proved"

    def dyad_near(self, pivot: complex) -> Dyad | None:
        """Return the dyad whose pivot is nearest to a place, or None if there is none with finite pins."""
        if len(self) == 5:
            return min(self.dyads[0], key=lambda dyad: abs(dyad.fixed - pivot), default=None)
        if len(self) == 4:
            start = (self.nearest_on_curve(pivot, False) - self._centre) / self._size
            solved = correct(self._curve_system(False).linearise, [[start.real, start.imag]], residual_tolerance=1e-15)
            pivot = self._centre + self._size * complex(*solved.places[0]) if solved.converged[0] else np.nan
        moving = complex(self.partners(pivot, False))
        return Dyad(pivot, moving) if abs(moving - self._centre) * _FINITE < self._size else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Displacements, (self._points, self._turns, self._reach)


def displacements_of(task: Task) -> Displacements | None:
    """Return the displacements of a task that has from three to five poses with no timing, or else None."""
    if task.kind != "poses" or task.timing is not None or not 3 <= len(task) <= 5:
        return None
    return _displacements(task.points.tobytes(), task.outputs.tobytes(), task.reach)


@lru_cache(maxsize=8)
def _displacements(points: bytes, angles: bytes, reach: float) -> Displacements:
    return Displacements(np.frombuffer(points, complex), np.exp(1j * np.frombuffer(angles)), reach)
