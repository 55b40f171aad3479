"""Follow a curve by integrating its tangent, with scipy's Runge-Kutta 4(5), in scaled variables.

The *tangent ODE* is dx/dt = t(x), where t is the Jacobian's cofactors, made a unit vector. Nothing pulls it back,
so its residual drifts. The *stabilised ODE* is dx/dt = α·t - β·JᵀF, with each equation scaled to unit gradient.
Neither passes a singular point, where the cofactors vanish.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..control import Control
from ..kernels.layout import (
    ARC,
    BOUNDARY,
    CLOSED,
    FOLD,
    INFO,
    KIND,
    LOW,
    ONGOING,
    OUTPUT,
    PERIOD,
    RATE,
    STALLED,
    TANGENT,
    VARIABLE,
    WATCHED,
    Floats,
    X,
)
from ..model.sampling import points_at, sample
from .pieces import TAIL, Piece, chained

_TOLERANCE = 1e-9
_MOST_STEPS = 5000
# Of the largest cofactors so far, on a branch with singular points.
# Drift would take a path round one at a tenth of this.
_STALL = 5e-3
_CLOSING = 1e-5  # a path that passes this near its start has closed
_MOST_TURN = math.radians(4)
_MOST_MOVE = 1 / 75
_IN_WALL = 1e-8  # a curve that lies in a wall drifts about it
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(3)

_Dense = Callable[[Any], Floats]


class Gains(NamedTuple):
    """The factors α, of the tangent, and β, of the pull back towards the curve."""

    alpha: float = 1.0  # along the curve
    beta: float = 0.0  # back onto it; zero gives the tangent ODE


def integrate(piece: Piece, gains: Gains, control: Control) -> Piece:
    """Follow a branch again from its seed, as far as the ODE gets. There must be one equation fewer than variables."""
    seed = piece.data[int(np.searchsorted(piece.data[:-1, INFO, ARC], piece.seed_arc))]
    ahead = _Path(piece, seed, gains, 1.0).follow(control)
    if ahead.ends[TAIL] == CLOSED:
        return ahead._replace(ends=(CLOSED, CLOSED))
    behind = _Path(piece, seed, gains, -1.0).follow(control).reversed()
    return chained([behind, ahead])


class _Path:
    """The integration one way from a seed. Its state is the scaled offset from there."""

    def __init__(self, piece: Piece, seed: Floats, gains: Gains, way: float) -> None:
        self._piece, self._system, self._gains, self._way = piece, piece.system, gains, way
        self._stall = _STALL if (piece.special_points[:, INFO, KIND] != FOLD).any() else _STALL**2
        n = self._n = len(piece.system.ranges)
        self._origin, self._heading = seed[X, :n], way * seed[TANGENT, :n]
        self._minors = np.array([np.delete(np.arange(n), i) for i in range(n)])
        self._signs = (-1.0) ** np.arange(n)
        self._weights = 1 / np.linalg.norm(sample(self._system, self._origin).jacobians * self._system.scales, axis=1)
        self._signs *= np.sign(self._field(np.zeros(n))[0] @ self._heading)

    def _field(self, states: Floats) -> tuple[Floats, Floats]:
        """The cofactors and the velocity at (..., n) states."""
        system = self._system
        residuals, jacobians, _ = sample(system, self._origin + states * system.scales)
        with np.errstate(all="ignore"):
            residuals, jacobians = residuals * self._weights, jacobians * system.scales * self._weights[:, None]
            cofactors = self._signs * np.linalg.det(np.moveaxis(jacobians[..., self._minors], -2, -3))
            descent = np.einsum("...i,...in->...n", residuals / (jacobians**2).sum(axis=-1), jacobians)
            tangents = cofactors / np.linalg.norm(cofactors, axis=-1, keepdims=True)
        return cofactors, self._gains.alpha * tangents - self._gains.beta * descent

    def _points(self, states: Floats) -> Floats:
        velocities = self._field(states)[1]
        with np.errstate(all="ignore"):
            tangents = velocities / np.linalg.norm(velocities, axis=1, keepdims=True)
        return points_at(self._system, self._origin + states * self._system.scales, tangents)

    def follow(self, control: Control) -> Piece:
        from scipy.integrate import RK45

        start = np.zeros(self._n)
        stepper = RK45(lambda time, state: self._field(state)[1], 0, start, np.inf, rtol=_TOLERANCE, atol=_TOLERANCE)
        rows, special_points, ending, strongest = [self._points(start[None])], [self._system.points(0)], ONGOING, 1e-300
        for _ in range(_MOST_STEPS):
            control.check()
            stepper.step()
            if stepper.status != "running":
                break
            output = stepper.dense_output()

            def dense(times: Any, output: Any = output) -> Floats:
                return output(times).T

            times, ending = self._until_an_end(dense, self._times(dense, stepper.t_old, stepper.t))
            cofactors = self._field(dense(times))[0]
            sizes = np.linalg.norm(cofactors, axis=1)
            sizes[1:] *= np.einsum("ij,ij->i", cofactors[1:], cofactors[:-1]) > 0  # they reverse at a crossing
            strongest = max(strongest, np.nan_to_num(sizes).max())
            if len(weak := np.flatnonzero(~(sizes > self._stall * strongest))):
                times, ending = times[: weak[0]], STALLED
            if len(times) > 1:
                points = self._points(dense(times))
                if ending == CLOSED:  # so that a fold at the very seed is seen once
                    points[-1, TANGENT] = rows[0][0, TANGENT]
                points[:, INFO, ARC] = rows[-1][-1, INFO, ARC] + np.append(0, np.cumsum(self._lengths(dense, times)))
                rows.append(points[1:])
                special_points += self._folds(dense, times, points)
            if ending != ONGOING or rows[-1][-1, INFO, ARC] > 2 * self._piece.length:
                break
        data = np.concatenate(rows)
        if ending == CLOSED:
            laps = np.rint((data[-1, X, : self._n] - self._origin) / self._system.scales)
            data[-1, X, : self._n] = self._origin + laps * self._system.ranges[:, PERIOD]
            data[-1, OUTPUT] = points_at(self._system, data[-1:, X, : self._n])[0, OUTPUT]
        ends = STALLED, STALLED if ending == ONGOING else ending
        return Piece(self._system, data, np.concatenate(special_points), ends, 0.0, self._piece.seed)

    def _times(self, dense: _Dense, first: float, last: float) -> Floats:
        """Return enough times within one step to draw it."""
        states = dense(np.linspace(first, last, 5))
        points, measured = self._points(states), self._system.program.measured
        turn = 0.0
        for directions in (points[:, TANGENT, : self._n], points[:, RATE, :measured]):
            directions = directions / np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-300)
            turn = max(turn, np.nan_to_num(np.linalg.norm(np.diff(directions, axis=0), axis=1)).max())
        parts = 4 * max(turn / _MOST_TURN, np.abs(np.diff(states, axis=0)).max() / _MOST_MOVE)
        return np.linspace(first, last, 1 + min(max(math.ceil(parts), 1), 400))

    def _clearance(self, states: Floats) -> Floats:
        """How far inside the nearest wall each of (points, n) states is."""
        system = self._system
        places, first = self._origin + states * system.scales, system.program.measured
        walls = 0.5 - np.abs((places - system.ranges[:, LOW]) / system.scales - 0.5)
        limits = sample(system, places).outputs[:, first : first + system.program.limits]
        return np.hstack([walls[:, system.ranges[:, PERIOD] == 0], limits]).min(axis=1, initial=1.0)

    def _from_seed(self, states: Floats) -> Floats:
        return self._system.offsets(self._origin + states * self._system.scales, self._origin)

    def _until_an_end(self, dense: _Dense, times: Floats) -> tuple[Floats, int]:
        """Cut the times short where the path closes or leaves the ranges, if it does."""
        states = dense(times)
        inside, along = self._clearance(states), self._from_seed(states) @ self._heading
        for k in range(1, len(times)):
            if along[k - 1] < -1e-12 and along[k] >= -1e-12:
                time = _root(lambda t: self._from_seed(dense(t)) @ self._heading, times[k - 1], times[k])
                if np.linalg.norm(self._from_seed(dense(time))) < _CLOSING:
                    return np.append(times[:k], time), CLOSED
            if inside[k] < -_IN_WALL:
                time = _root(lambda t: self._clearance(dense(t)[None])[0], times[k - 1], times[k])
                return np.append(times[:k], time) if inside[k - 1] > 1e-12 else times[:k], BOUNDARY
        return times, ONGOING

    def _lengths(self, dense: _Dense, times: Floats) -> Floats:
        halves = np.diff(times)[:, None] / 2
        states = dense((times[:-1, None] + halves * (1 + _NODES)).ravel())
        rates = points_at(self._system, self._origin + states * self._system.scales, self._field(states)[1])[:, RATE]
        speeds = np.linalg.norm(rates[:, : self._system.program.measured], axis=1).reshape(-1, len(_NODES))
        return (halves * speeds) @ _WEIGHTS

    def _folds(self, dense: _Dense, times: Floats, points: Floats) -> list[Floats]:
        rates = points[:, TANGENT, : self._n] * (self._system.ranges[:, WATCHED] > 0) * self._way
        turning = ((rates[:-1] > 0) != (rates[1:] > 0)) & (np.abs(np.diff(rates, axis=0)) > 1e-7)
        special_points = []
        for k, variable in np.argwhere(turning).tolist():
            time = _root(lambda t, i=variable: self._field(dense(t))[1][i], times[k], times[k + 1])
            special = self._points(dense(time)[None])
            arc = points[k, INFO, ARC] + self._lengths(dense, np.array([times[k], time]))[0]
            special[0, INFO, [ARC, KIND, VARIABLE]] = arc, FOLD, variable
            special_points.append(special)
        return special_points


def _root(function: Callable[..., Any], first: float, last: float) -> float:
    """Where a function changes sign, or else the end at which it is nearer to zero."""
    from scipy.optimize import brentq

    one, other = function(first), function(last)
    if not one * other < 0:
        return first if abs(one) < abs(other) else last
    return float(brentq(function, first, last, xtol=1e-14))
