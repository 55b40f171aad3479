"""The curves in a plane of two settings across which the answer changes in kind, for any curve problem.

With the two settings as further variables, the engine traces three sorts of curve, where w is a unit vector:

- singular points, at which branches are born, meet or part: F = 0 and wᵀJ = 0;
- the same with one of the limits g = 0 among the equations, at which a branch touches that limit;
- cusps of the input, at which two of its folds are born: with J by the other variables, Jv = 0, wᵀJ = 0 and
  wᵀF″(v, v) = 0.

The recorded equations depend on numbers that the problem type works out from its settings in plain Python. Those are
fitted by a polynomial in the two settings, which is most often linear and exact. If it is not, every traced point is
then corrected against the true numbers.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from locuslab import engine
from locuslab.engine import Control, System, Variable
from locuslab.engine.model.program import flat
from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.plugin import (
    CurveProblem,
    EquationSystem,
    Floats,
    Values,
    Vectorised,
    correct,
    directional_derivative,
    partial_derivatives,
    trace,
)
from locuslab.study import Study

from .designs import Span, solved

SINGULAR, AT_LIMIT, CUSP = "Branches are born, meet or part", "A branch touches a limit", "Two folds are born"

_MOST_VARIABLES, _MOST_LIMITS = 24, 12
_NODES, _DEGREE = np.cos(np.pi * (np.arange(9) + 0.5) / 9), 6
_EXACT = 1e-13  # of a number's size
_SCATTERED, _MOST_HINTS, _EACH_BRANCH = 48, 24, 2
_SHARE, _UNIT = Variable(-1.5, 1.5), Variable(-1, 1)
_SAME = 4e-3  # of the map's half width
_LEAST_POINTS = 40


class Boundary(NamedTuple):
    """A curve on which something happens."""

    what: str
    points: Floats
    """(points, 2): the two settings' values. NaN breaks it, where designs are refused."""


class _Family:
    """The recorded systems of a study over a plane, whose coordinates run from -1 to 1."""

    def __init__(self, study: Study, spans: Sequence[Span], control: Control) -> None:
        self._study, self._spans, self._control = study, spans, control
        self.base = self._system_of(study)
        places = np.array([(a, b) for a in _NODES for b in _NODES])
        systems = [self.system_at(place) for place in places]
        known = [each for each in systems if each]
        if len(known) < 3:
            raise StudyError("too few designs are like the present one")
        self.variables = {
            name: span if span.periodic else Variable(min(own)[0], max(high for _, high in own))
            for name, span in self.base.variables.items()
            for own in [[(each.variables[name].low, each.variables[name].high) for each in known]]
        }
        numbers, places = np.array([each.numbers for each in known]), places[[each is not None for each in systems]]
        self._constants, self.varying = numbers[0].tolist(), np.flatnonzero(np.ptp(numbers, axis=0)).tolist()
        for self._degree in (1, min(_DEGREE, round(len(known) ** 0.5) - 1)):
            basis = np.transpose(np.broadcast_arrays(*self._terms(*places.T)))
            self._weights = np.linalg.lstsq(basis, numbers[:, self.varying])[0].T
            misses = np.abs(basis @ self._weights.T - numbers[:, self.varying])
            self.exact = bool((misses <= _EXACT * np.abs(numbers[:, self.varying]).max(axis=0)).all())
            if self.exact:
                break

    @staticmethod
    def _system_of(study: Study) -> System:
        assert isinstance(study.problem, CurveProblem)
        with blaming(study.problem):
            return study.problem._system(study.settings)

    def values(self, places: Floats) -> Floats:
        """Convert (..., 2) coordinates to the settings' values."""
        low, high = np.array([span[1:] for span in self._spans]).T
        return np.asarray((low + high) / 2 + places * (high - low) / 2)

    def places(self, values: Floats) -> Floats:
        """The inverse of `values`."""
        low, high = np.array([span[1:] for span in self._spans]).T
        return np.asarray((2 * values - low - high) / (high - low))

    def system_at(self, place: Floats) -> System | None:
        """Return a design's system, or None if it is refused or has other equations than the study."""
        self._control.check()
        with suppress(StudyError, PluginError):
            design = self._study.replace({span.path: value for span, value in zip(self._spans, self.values(place))})
            return system if (system := self._system_of(design)).program is self.base.program else None
        return None

    def _terms(self, a: Any, b: Any) -> list[Any]:
        return [
            a**i * b**j if i and j else a**i if i else b**j if j else 1.0
            for i in range(self._degree + 1)
            for j in range(self._degree + 1 - i)
        ]

    def fitted(self, a: Any, b: Any) -> list[Any]:
        """Return the numbers that vary, at coordinates that may be symbols."""
        terms = self._terms(a, b)
        return [sum(weight * term for weight, term in zip(own, terms)) for own in self._weights.tolist()]

    def true(self, places: Floats) -> Floats:
        """Return the (places, numbers) that vary, as the problem type has them, or NaN for a refused design."""
        systems = (self.system_at(place) if np.isfinite(place).all() else None for place in places)
        return np.array(
            [np.take(each.numbers, self.varying) if each else [np.nan] * len(self.varying) for each in systems]
        )

    def model(self, varying: Sequence[Any]) -> engine.Model:
        given = dict(zip(self.varying, varying))
        numbers = (given.get(index, constant) for index, constant in enumerate(self._constants))
        # The root of a negative float would be complex, and that of numpy's is NaN, as a symbol's is.
        return self.base.build([np.float64(each) if isinstance(each, float) else each for each in numbers])


class _Sort:
    """One sort of boundary, as equations in the variables, some unit vectors, and last the plane's coordinates."""

    def __init__(
        self, family: _Family, limit: int | None = None, input: int | None = None, sliced: bool = False
    ) -> None:
        """If a whole curve is singular at once, as where a ball fits a tube, a `sliced` sort follows one point."""
        self.sliced = sliced
        self._family, self._limit, self._input, self._n = family, limit, input, len(family.variables)
        self.what = AT_LIMIT if limit is not None else CUSP if input is not None else SINGULAR
        self._rows = self._n - (limit is None)
        shares = {f".{k}": _SHARE for k in range(self._rows * (1 + (input is not None)))}
        self._scales = np.array([span.high - span.low for span in family.variables.values()])
        variables = {**family.variables, **shares, ".a": _UNIT, ".b": _UNIT}
        self._widths = [span.high - span.low for span in variables.values()]
        self.system = EquationSystem(self._fitted_residuals, variables, limits=self._limits)

    def _equations(self, model: engine.Model, x: Sequence[Any]) -> list[Any]:
        return [*flat(model.residuals(x)), *([] if self._limit is None else [flat(model.limits(x))[self._limit]])]

    def _residuals(self, z: Sequence[Any], numbers: Sequence[Any]) -> list[Any]:
        n, rows, equations = self._n, self._rows, partial(self._equations, self._family.model(numbers))
        x, w, v = z[:n], z[n : n + rows], list(z[n + rows : -2])
        columns = [column for k, column in enumerate(partial_derivatives(equations, x)) if k != self._input]
        residuals = [*equations(x), *(_dot(w, column) for column in columns), _dot(w, w) - 1]
        if self.sliced:
            spans = enumerate(self._family.variables.values())
            return [
                *residuals,
                sum(np.cos(k * k + 1.0) * (x[k] - v.at_share(0.5)) / (v.high - v.low) for k, v in spans),
            ]
        if self._input is None:
            return residuals
        shares = [*v[: self._input], 0.0, *v[self._input :]]
        along = [share * scale for share, scale in zip(shares, self._scales.tolist())]
        slopes = partial(directional_derivative, equations, along=along)
        return [*residuals, *slopes(x), _dot(v, v) - 1, _dot(w, directional_derivative(slopes, x, along))]

    def _fitted_residuals(self, named: Values, _: None) -> list[Any]:
        z = [named[name] for name in named]
        return self._residuals(z, self._family.fitted(*z[-2:]))

    def _limits(self, named: Values, _: None) -> list[Any]:
        z = [named[name] for name in named]
        limits = flat(self._family.model(self._family.fitted(*z[-2:])).limits(z[: self._n]))
        return [limit for k, limit in enumerate(limits) if k != self._limit]

    @cached_property
    def _jacobian(self) -> Callable[[Floats], Floats]:
        def columns(z: Sequence[Any], _: None) -> list[Any]:
            equations = partial(self._equations, self._family.model(self._family.fitted(*z[-2:])))
            return flat(partial_derivatives(equations, z[:-2]))

        return Vectorised(columns)

    def seeds(self, starts: Floats) -> Floats:
        """Complete rough (starts, variables and coordinates) with the vectors that come nearest to being null."""
        jacobians = np.nan_to_num(
            self._jacobian(starts.T).T.reshape(len(starts), self._n, -1).mT * self._scales, posinf=0, neginf=0
        )
        left, _, right = np.linalg.svd(jacobians if self._input is None else np.delete(jacobians, self._input, axis=2))
        vectors = [left[:, :, -1], *([] if self._input is None else [right[:, -1]])]
        signs = np.cos(np.arange(self._rows) ** 2)  # a vector and its opposite give one boundary
        vectors = [each * np.copysign(1, each @ signs)[:, None] for each in vectors]
        seeds = np.hstack([starts[:, :-2], *vectors, starts[:, -2:]])
        if not self.sliced:
            return seeds

        def unsliced(places: Floats) -> tuple[Floats, Floats]:
            residuals, jacobians = self.system.linearise(places)
            return residuals[:, :-1], jacobians[:, :-1]

        for linearise in (unsliced, self.system.linearise):  # onto the singular curve, and then along it
            seeds = correct(
                linearise, seeds, scales=self._widths, max_step=0.05, max_iterations=80, rank_tolerance=1e-3
            ).places
        return seeds

    def exact(self, points: Floats, control: Control) -> Floats:
        """Return the coordinates of traced points, on the true boundary. They are NaN where that was not reached."""
        family, width = self._family, points.shape[1]
        if family.exact:
            return np.where(np.isnan(family.true(points[:, -2:])).any(axis=1, keepdims=True), np.nan, points[:, -2:])
        residuals = Vectorised(lambda inputs, _: self._residuals(inputs[:width], inputs[width:]))

        def linearise(places: Floats) -> tuple[Floats, Floats]:
            inputs = np.hstack([places, family.true(places[:, -2:])])
            return residuals(inputs.T).T, self.system.linearise(places)[1]

        found = correct(
            linearise, points, scales=self._widths, tolerance=1e-11, max_step=0.1, rank_tolerance=1e-7, control=control
        )
        return np.where(found.converged[:, None], found.places[:, -2:], np.nan)


def _dot(first: Sequence[Any], second: Sequence[Any]) -> Any:
    return sum(one * other for one, other in zip(first, second))


class Boundaries:
    """The boundaries of one map, which grow in number as `find` is given more hints."""

    def __init__(self, study: Study, spans: Sequence[Span], control: Control) -> None:
        self._study, self._spans, self._control = study, spans, control
        self.found: list[Boundary] = []
        self.remark = ""
        """A sentence on why there are none, or may be more."""
        self._traced: list[Floats] = []
        self._sorts: list[_Sort] | None = None

    def _prepare(self) -> list[_Sort]:
        problem = self._study.problem
        if not isinstance(problem, CurveProblem):
            raise StudyError("this problem type has no equations of one curve")
        self._family = family = _Family(self._study, self._spans, self._control)
        base, names = family.base, list(family.variables)
        if not base.recorded:
            raise StudyError("the equations could not be recorded")
        if base.stated != len(names) - 1:
            raise StudyError("the equations are redundant, or too few")
        if len(names) > _MOST_VARIABLES:
            raise StudyError(f"there are more than {_MOST_VARIABLES} variables")
        with blaming(problem):
            input = problem.measurables(self._study.settings).over
        limits = range(base.program.limits if base.program.limits <= _MOST_LIMITS else 0)
        cusps = [_Sort(family, input=names.index(input))] if input in names else []
        sorts = [_Sort(family), *cusps, *(_Sort(family, limit) for limit in limits), _Sort(family, sliced=True)]
        return sorts if family.varying else []

    def find(self, changes: Floats) -> None:
        """Trace further boundaries. `changes` has (pairs, 2, 2) values of designs between which the kind changes."""
        try:
            is_first, self._sorts = self._sorts is None, self._sorts or []
            self._sorts = self._prepare() if is_first else self._sorts
        except (StudyError, PluginError) as error:
            self.remark = f"No boundaries are traced, since {getattr(error, 'cause', error)}."
        if not self._sorts:
            return
        starts = [*self._hinted(self._unexplained(changes)), *(self._scattered() if is_first else ())]
        cause = ""
        for sort in self._sorts if starts else ():
            if sort.sliced and not len(self._unexplained(changes)):
                continue
            try:
                with blaming(self._study.problem):
                    self._follow(sort, np.array(starts))
            except (StudyError, PluginError) as error:  # as past the engine's limit on points
                cause = f", since {getattr(error, 'cause', error)}".rstrip(".")
        self.remark = f"Some changes have no boundary that was found{cause}." if len(self._unexplained(changes)) else ""

    def _unexplained(self, changes: Floats) -> Floats:
        """Return the pairs of designs, as coordinates, between which no boundary is known to pass."""
        pairs = self._family.places(changes)
        reach = 0.51 * np.linalg.norm(pairs[:, 0] - pairs[:, 1], axis=1) + _SAME
        return pairs[self._distances(pairs.mean(axis=1)) > reach]

    def _distances(self, places: Floats) -> Floats:
        """Return how far each of some coordinates is from the boundaries."""
        from shapely import MultiLineString, distance, points

        return np.nan_to_num(distance(MultiLineString(self._traced), points(places)), nan=np.inf)

    def _scattered(self) -> Floats:
        spans = [*self._family.variables.values(), _UNIT, _UNIT]
        low, high = np.array([(each.low, each.high) for each in spans]).T
        return np.random.default_rng(0).uniform(low, high, (_SCATTERED, len(spans)))

    def _hinted(self, pairs: Floats) -> Iterator[Floats]:
        """Yield the points that are nearest to singular, and the ends, of the branches of designs beside a change."""
        paths, places = [span.path for span in self._spans], pairs[:: -(-len(pairs) // _MOST_HINTS) or 1].reshape(-1, 2)
        for place in places:
            with suppress(StudyError, PluginError):
                result = solved(
                    self._study, paths, self._family.values(place).tolist(), True, effort=0.03, control=self._control
                )
                for branch in result.branches[:4] if list(result.ranges) == list(self._family.variables) else ():
                    slopes = np.nan_to_num(engine.jacobians_at(branch), posinf=0, neginf=0)
                    least = np.linalg.svdvals(slopes / (np.abs(slopes).max(axis=(0, 2))[:, None] + 1e-300))[:, -1]
                    dips = np.flatnonzero((least <= np.roll(least, 1)) & (least <= np.roll(least, -1)))
                    rows = [*dips[least[dips].argsort()][:_EACH_BRANCH], *([] if branch.closed else [0, -1])]
                    yield from (np.append(branch.points[row], place) for row in rows)

    def _follow(self, sort: _Sort, starts: Floats) -> None:
        for branch in trace(sort.system, sort.seeds(starts), control=self._control).branches:
            points = branch.refined(np.linspace(0, branch.length, _LEAST_POINTS)).points
            if np.ptp(points[:, -2:], axis=0).max() < _SAME or (self._distances(points[:, -2:]) < _SAME).all():
                continue
            places = sort.exact(points, self._control)
            known = np.isfinite(places).all(axis=1)
            runs = np.split(places, np.flatnonzero(np.diff(known)) + 1)
            if pieces := [run for run in runs if len(run) > 1 and np.isfinite(run).all()]:
                self._traced += pieces
                self.found.append(Boundary(sort.what, self._family.values(places)))
