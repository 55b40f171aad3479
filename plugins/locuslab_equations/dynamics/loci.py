"""Follow folds and Hopf points in two parameters, and locate the points of codimension two on their loci.

A fold is a steady state with Jv = 0, and a Hopf point one with (J² + ω²)v = 0, for a unit vector v. A Hopf point's v
may be any in a plane, so it is also held across a fixed direction. Its locus ends where ω is zero.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import (
    Branch,
    CurveResult,
    EquationSystem,
    Floats,
    Points,
    Values,
    Variable,
    correct,
    locate_zeros,
    trace,
)

from ..ranges import variable_of
from .field import Field, Flow
from .rates import varied
from .stability import HOPF, lyapunov

FOLD, CUSP, BOGDANOV_TAKENS, BAUTIN = "fold", "cusp", "bogdanov-takens", "bautin"

MOST_STATES = 48  # a locus has twice as many variables and three more, and the engine takes 100

_SHARE = Variable(-1.5, 1.5)
_PITCH, _PITCHES = ".pitch", Variable(0, 24)  # ω² is a unit times the sinh of this, so that it may span decades
_ROUGH_SEEDS = 24
_SAME = 1e-3  # of the ranges, between a locus and a point of another that is the same
_SAME_POINT = 1e-6


class Locus(NamedTuple):
    """A curve of folds or of Hopf points."""

    kind: str
    points: Floats
    """(points, variables): the study's variables, and then the second parameter."""
    lyapunov: Floats | None = None


class CodimensionTwo(NamedTuple):
    """A cusp, Bogdanov-Takens or Bautin point."""

    kind: str
    place: Floats


class Bifurcations(NamedTuple):
    """All that was found in two parameters."""

    variables: Mapping[str, Variable]
    loci: Sequence[Locus]
    points: Sequence[CodimensionTwo]
    stalled: bool
    """Whether a locus could not be followed to its end."""


class _Model(NamedTuple):
    flow: Flow
    scales: tuple[float, ...]
    """Of the states, in which v is measured."""
    unit: float
    """A squared frequency that counts as small."""


def _across(count: int) -> Floats:
    return np.cos(1.0 + np.arange(count) ** 2)


def _parts(x: Values, model: _Model) -> tuple[list[Any], list[Any]]:
    """Return the place, and v."""
    return [x[name] for name in x if name[0] != "."], [x[f".{k}"] for k in range(len(model.scales))]


def _fold_residuals(x: Values, model: _Model) -> list[Any]:
    (place, v), flow = _parts(x, model), model.flow
    along = [share * scale for share, scale in zip(v, model.scales)]
    return [*flow.derivative(place), *flow.derivative(place, along), sum(share * share for share in v) - 1]


def _hopf_residuals(x: Values, model: _Model) -> list[Any]:
    (place, v), flow = _parts(x, model), model.flow
    along = [share * scale for share, scale in zip(v, model.scales)]
    twice, square = flow.derivative(place, flow.derivative(place, along)), model.unit * np.sinh(x[_PITCH])
    return [
        *flow.derivative(place),
        *((one + square * other) / (model.unit + square) for one, other in zip(twice, along)),
        sum(share * share for share in v) - 1,
        sum(share * weight for share, weight in zip(v, _across(len(v)).tolist())),
    ]


class _Follower:
    """Traces the loci of one result."""

    def __init__(self, result: CurveResult) -> None:
        p = result.settings
        self.variables = {**result.ranges, p.second.name: variable_of(p.second.range)}
        self._field, self._width = Field(p, p.second.rates), len(self.variables)
        self._ranges = np.array([span.high - span.low for span in self.variables.values()])
        self._scales = self._field.scales
        span = self.variables[p.second.name]
        self._value = min(max(p.second.value, span.low), span.high)
        pool = np.vstack([branch.points for branch in result.branches])
        self.rough = self.places(pool[np.linspace(0, len(pool) - 1, _ROUGH_SEEDS).astype(int)])
        slowest = np.sort(np.abs(self._field.eigenvalues(self.rough)), axis=1)[:, :2].prod(axis=1)
        unit = 1e-2 * float(np.median(np.nan_to_num(slowest))) or 1e-2
        self._model = _Model(self._field.flow, tuple(self._scales.tolist()), unit)
        self._shares = {f".{k}": _SHARE for k in range(self._field.size)}
        self._traced: dict[str, list[Branch]] = {FOLD: [], HOPF: []}
        self.stalled = False

    def places(self, points: Sequence[Floats] | Floats) -> Floats:
        """Return places of the study's curves with the second parameter added."""
        return np.column_stack([np.reshape(points, (-1, self._width - 1)), np.full(len(points), self._value)])

    def _jacobians(self, places: Floats) -> Floats:
        return np.nan_to_num(self._field.jacobians(places) * self._scales / self._scales[:, None], posinf=0, neginf=0)

    def _follow(self, kind: str, system: EquationSystem, seeds: Floats) -> Iterator[Branch]:
        """Yield the curves that the seeds lead to and that are new. Those of v and of -v are one."""
        low, high, periodic = np.array([(span.low, span.high, span.periodic) for span in system.variables.values()]).T
        near = correct(system.linearise, seeds, scales=high - low, max_step=0.2, max_iterations=40, damped=True)
        inside = ((np.abs(2 * near.places - low - high) <= (1 + 1e-9) * (high - low)) | (periodic > 0)).all(axis=1)
        # Newton's method only creeps towards a crossing, so a rough seed must end well clear of one.
        is_rough = np.abs((near.places - seeds) / (high - low))[:, : self._width].max(axis=1) > _SAME
        regular = self._regularity(near.jacobians) > np.where(is_rough, 1e-3, 1e-8)
        curves = trace(system, near.places[near.converged & inside & regular])
        for branch in curves.branches:
            probes = branch.at_lengths(np.array([0.21, 0.5, 0.83]) * branch.length).points
            known = [
                any(other.nearest(dict(zip(self.variables, probe)))[1] < _SAME for other in self._traced[kind])
                for probe in probes.tolist()
            ]
            moves = np.ptp(branch.points[:, : self._width] / self._ranges, axis=0).max() > _SAME_POINT
            if moves and not (all(known) or branch.tangential):
                self._traced[kind].append(branch)
                self.stalled |= any(point.branch == branch.index for point in curves.stalls)
                yield branch

    def _regularity(self, jacobians: Floats) -> Floats:
        """Return a number of order one that vanishes where two branches cross. J is singular there, as at a fold."""
        slopes = np.nan_to_num(jacobians[:, : self._field.size, : self._width], posinf=0, neginf=0) * self._ranges
        usual = np.maximum(np.median(np.abs(slopes).max(axis=2), axis=0), 1e-300)
        return np.asarray(np.linalg.svdvals(slopes / usual[:, None])[:, -1])

    def folds(self, places: Floats) -> Iterator[Locus | CodimensionTwo]:
        """Yield the new loci of folds near some places, each followed by its points of codimension two."""
        v = np.linalg.svd(self._jacobians(places)).Vh[:, -1]
        v *= np.sign(v @ _across(self._field.size))[:, None]
        system = EquationSystem(_fold_residuals, {**self.variables, **self._shares}, self._model)
        for branch in self._follow(FOLD, system, np.hstack([places, v])):
            zeros = [(CUSP, each.point) for each in locate_zeros(branch, self._bend)]
            zeros += [(BOGDANOV_TAKENS, each.point) for each in locate_zeros(branch, self._overlap)]
            yield Locus(FOLD, branch.refined([point.arc for _, point in zeros]).points[:, : self._width])
            yield from (CodimensionTwo(kind, point.place[: self._width]) for kind, point in zeros)

    def _null_vectors(self, at: Points) -> tuple[Floats, Floats]:
        """Return v, and the left null vector with the sign of the adjugate's, which is continuous along a locus."""
        left, _, right = np.linalg.svd(self._jacobians(at.points[:, : self._width]))
        v = at.points[:, self._width :]
        return v, left[:, :, -1] * np.sign(np.linalg.det(left @ right) * np.vecdot(right[:, -1], v))[:, None]

    def _overlap(self, at: Points) -> Floats:
        """Zero where the zero eigenvalue is double."""
        return np.asarray(np.vecdot(*self._null_vectors(at)))

    def _bend(self, at: Points) -> Floats:
        """Zero where the fold's quadratic term vanishes."""
        v, w = self._null_vectors(at)
        bends = self._field.form(at.points[:, : self._width], v * self._scales, v * self._scales)
        return np.asarray(np.vecdot(w, bends / self._scales))

    def hopf_points(self, places: Floats) -> Iterator[Locus | CodimensionTwo]:
        """Yield the new loci of Hopf points near some places, each followed by its points of codimension two."""
        n, unit = self._field.size, self._model.unit
        if n < 2:
            return
        values, (first, second) = np.nan_to_num(self._field.eigenvalues(places)), np.triu_indices(n, 1)
        sums, products = values[:, first] + values[:, second], values[:, first] * values[:, second]
        pairs = (np.abs(sums) + 1e9 * np.abs(sums.imag)).argmin(axis=1)
        squares = np.maximum(products[np.arange(len(places)), pairs].real, 1e-3 * unit)
        jacobians = self._jacobians(places)
        planes = np.linalg.svd(jacobians @ jacobians + squares[:, None, None] * np.eye(n)).Vh[:, -2:]
        tilts = planes @ _across(n)
        v = tilts[:, 1:] * planes[:, 0] - tilts[:, :1] * planes[:, 1]
        v /= np.copysign(np.linalg.norm(v, axis=1) + 1e-300, v[:, 0])[:, None]
        system = EquationSystem(_hopf_residuals, {**self.variables, **self._shares, _PITCH: _PITCHES}, self._model)
        for branch in self._follow(HOPF, system, np.column_stack([places, v, np.arcsinh(squares / unit)])):
            if branch[_PITCH].max() < 1e-8:  # nothing oscillates: some rate vanishes all along it
                continue
            bautins = [each.point for each in locate_zeros(branch, self._lyapunov)]
            branch = branch.refined([point.arc for point in bautins])
            yield Locus(HOPF, branch.points[:, : self._width], self._lyapunov(branch))
            yield from (CodimensionTwo(BAUTIN, point.place[: self._width]) for point in bautins)
            ends = (branch.points[end] for end in (0, -1) if branch[_PITCH][end] < 1e-12)
            yield from (CodimensionTwo(BOGDANOV_TAKENS, place[: self._width]) for place in ends)

    def _lyapunov(self, at: Points) -> Floats:
        frequencies = np.sqrt(self._model.unit * np.sinh(np.abs(at[_PITCH])))
        return np.where(at[_PITCH] > 1e-8, lyapunov(self._field, at.points[:, : self._width], frequencies), np.nan)

    def distinct(self, points: Sequence[CodimensionTwo]) -> list[CodimensionTwo]:
        """Return each of some points once."""
        kept: list[CodimensionTwo] = []
        for point in points:
            alike = (other.place for other in kept if other.kind == point.kind)
            if all(np.abs((place - point.place) / self._ranges).max() > _SAME_POINT for place in alike):
                kept.append(point)
        return kept


@lru_cache(maxsize=4)  # and not a part of solving, since a design map or a sweep has no use for it
def bifurcations(result: CurveResult) -> Bifurcations:
    """Follow a result's folds and Hopf points, those near its branches, and those that meet them."""
    p = result.settings
    if not result.branches:
        return Bifurcations({**result.ranges, p.second.name: variable_of(p.second.range)}, [], [], False)
    follower, special = _Follower(result), result.special_points
    folds = follower.places([each.point.place for each in special if each.variable == varied(p)])
    hopfs = follower.places([each.point.place for each in special if each.kind == HOPF])
    found = [
        *follower.folds(np.vstack([folds, follower.rough])),
        *follower.hopf_points(np.vstack([hopfs, follower.rough])),
    ]
    if meetings := [each.place for each in found if isinstance(each, CodimensionTwo) and each.kind == BOGDANOV_TAKENS]:
        found += [*follower.folds(np.array(meetings)), *follower.hopf_points(np.array(meetings))]
    points = follower.distinct([each for each in found if isinstance(each, CodimensionTwo)])
    return Bifurcations(
        follower.variables, [each for each in found if isinstance(each, Locus)], points, follower.stalled
    )
