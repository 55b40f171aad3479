"""Find the values of some settings that make a score least, greatest or equal to a value, under conditions.

scipy's SLSQP starts from the present design, and from the best few of a scattered sample. A least or greatest value has
corners, at which SLSQP stalls and at which the best design often lies. So Nelder and Mead's method then goes on, in as
many settings as the equalities leave free. That finds a good design, and does not prove that there is no better.
"""

import math
from collections.abc import Generator, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from locuslab.engine import Control
from locuslab.errors import PluginError, StudyError
from locuslab.host import blaming
from locuslab.jobs import Job, Progress
from locuslab.plugin import Changes, Floats, Result
from locuslab.plugin.view.plots import with_suffix
from locuslab.study import Study

from .designs import Span, check_spans, solved
from .scores import Condition, chosen

LEAST, GREATEST, EQUAL = "least", "greatest", "="
MOST_SETTINGS = 20

_SAMPLES_EACH, _FURTHER_STARTS, _ITERATIONS = 16, 3, 25
_POLISHES_EACH, _NEWTON_STEPS = 120, 12
_STEP = 1e-5  # of a range, for differences
_MET = 1e-6  # of a score's scale
_MARGIN = 2e-8  # of a score's scale, by which a bound is kept, so that it still holds when the values are rounded
_BETTER = 1e-5  # of the goal's scale: by less, a design that is far from the present one is not preferred
_WALL = 1e3  # what a design with no scores counts as
_DIGITS = 10
_STEPS_BACK = 0.0, 1e-9, 1e-8, 1e-7  # of the way to the present design


class Goal(NamedTuple):
    """What is wanted of a score: `LEAST`, `GREATEST`, or `EQUAL` to a value."""

    score: str
    sense: str
    value: float = 0.0


@dataclass(frozen=True)
class Optimum:
    """The best design that was found, beside the present one."""

    changes: Changes
    before: dict[str, float]
    after: dict[str, float]
    """Each setting's value by its path, and each score's by its name. One that a design lacks is NaN."""
    missed: Sequence[Condition]
    """The conditions that it does not meet. If there are any, it is the design that came nearest."""
    at_bounds: Sequence[str]
    """The paths of the settings that ended at a bound."""
    designs: int
    """How many were solved."""
    warnings: Sequence[str] = ()
    """What the design is warned of, and the present one is not."""


def optimise(study: Study, spans: Sequence[Span], goal: Goal, conditions: Sequence[Condition] = ()) -> Job[Optimum]:
    """Return the job that finds the best design. It may raise `StudyError`.

    If the goal is a value, the best of the designs that reach it is the nearest to the present one.
    """
    return Job(lambda control: _Search(study, spans, goal, conditions, control).steps(), "Optimising")


class _Search:
    """One optimisation. A *place* has each setting's share of its range."""

    def __init__(
        self, study: Study, spans: Sequence[Span], goal: Goal, conditions: Sequence[Condition], control: Control
    ) -> None:
        if not 1 <= len(spans) <= MOST_SETTINGS:
            raise StudyError(f"choose from 1 to {MOST_SETTINGS} settings to change")
        check_spans(study, spans, whole=False)
        self._study, self._goal, self._control, self._paths = study, goal, control, [span.path for span in spans]
        self._conditions = [*([Condition(*goal)] if goal.sense == EQUAL else []), *conditions]
        self._scores = chosen(study, [goal.score, *(each.score for each in self._conditions)])
        self._equal = np.array([each.relation == "=" for each in self._conditions], bool)
        self._low, self._high = np.array([span[1:] for span in spans]).T
        self._present = np.array([study.lookup(path)[2] for path in self._paths], float)
        self._start = np.nan_to_num((self._present - self._low) / (self._high - self._low), nan=0.5).clip(0, 1)
        self._designs, self._scales = 0, np.ones(len(self._scores))
        self._first = self._result(None)
        self._assembly = self._assembly_of(self._first) if self._first else None
        self._raw = lru_cache(maxsize=4096)(self._worked_out)

    def _values(self, place: Floats) -> list[float]:
        return (self._low + np.clip(place, 0, 1) * (self._high - self._low)).tolist()

    def _result(self, values: Sequence[float] | None) -> Result | None:
        """Solve a design, or else the study itself. Return None if it is refused. Raises `PluginError`."""
        self._designs += 1
        self._control.check()
        search = any(score.merit.of_every_branch for score in self._scores)
        try:
            return solved(self._study, self._paths, values or (), search, control=self._control)
        except StudyError:
            return None

    def _assembly_of(self, result: Result) -> Hashable:
        with blaming(result.problem):
            return result.problem.assembly_of(result)

    def _worked_out(self, place: tuple[float, ...]) -> Floats:
        """Return the goal's score and each condition's margin, or NaN if the design has none or is assembled anew."""
        try:
            result = self._result(self._values(np.array(place)))
            if result is None or self._assembly not in (None, self._assembly_of(result)):
                return np.full(len(self._scores), np.nan)
            margins = (
                score.gap(result, value)
                if relation == "="
                else (score.read(result) - value) * (1 if relation == ">=" else -1)
                for score, (_, relation, value) in zip(self._scores[1:], self._conditions)
            )
            return np.array([self._scores[0].read(result), *margins])
        except PluginError:  # it costs one design. If every one fails, the present one has said why
            return np.full(len(self._scores), np.nan)

    def _terms(self, place: Floats) -> Floats:
        """Return what is to be made least, and then each margin, in their scales."""
        terms = self._raw(tuple(place.tolist())) / self._scales
        cost = {LEAST: terms[0], GREATEST: -terms[0]}.get(self._goal.sense, np.sum((place - self._start) ** 2))
        return np.array([cost, *(terms[1:] - _MARGIN * ~self._equal)]) if np.isfinite(terms).all() else terms * np.nan

    def _slopes(self, place: Floats) -> Floats:
        """Differentiate the terms by central differences, or by one-sided ones at a bound or beside a wall."""
        here, columns = self._terms(place), []
        for step in _STEP * np.eye(len(place)):
            sides = [(each, self._terms(each)) for each in np.clip([place - step, place + step], 0, 1)]
            (low, below), (high, above) = (side if np.isfinite(side[1]).all() else (place, here) for side in sides)
            columns.append((above - below) / max((high - low).sum(), 1e-300))
        return np.nan_to_num(np.transpose(columns))

    def _rank(self, place: Floats) -> tuple[float, float]:
        """Return by how much a design misses the conditions, and its cost."""
        cost, *margins = terms = self._terms(place)
        miss = np.where(self._equal, np.abs(margins), np.maximum(np.negative(margins) - _MARGIN, 0)).max(initial=0)
        return (math.inf, math.inf) if np.isnan(terms).any() else (miss if miss > _MET else 0.0, cost)

    def _descend(self, start: Floats) -> Floats:
        from scipy.optimize import minimize

        def walled(place: Floats) -> Floats:
            terms = self._terms(place)
            return terms if np.isfinite(terms).all() else np.append(_WALL, np.full(len(terms) - 1, -_WALL))

        constraints = [
            {
                "type": kind,
                "fun": lambda at, rows=rows: walled(at)[rows],
                "jac": lambda at, rows=rows: self._slopes(at)[rows],
            }
            for kind, rows in (("eq", 1 + np.flatnonzero(self._equal)), ("ineq", 1 + np.flatnonzero(~self._equal)))
            if len(rows)
        ]
        bounds, visited = [(0, 1)] * len(start), [start]
        if self._equal.sum() <= len(start):
            common: dict[str, Any] = {"bounds": bounds, "options": {"maxiter": _ITERATIONS, "ftol": 1e-10}}
            last = minimize(
                lambda at: walled(at)[0],
                start,
                method="SLSQP",
                jac=lambda at: self._slopes(at)[0],
                constraints=constraints,
                callback=lambda at: visited.append(at.copy()),
                **common,
            ).x
            if self._rank(last)[0] == 0:
                return last
        return self._nearest(min(visited, key=self._rank))

    def _nearest(self, start: Floats) -> Floats:
        """Return the place near a start at which the conditions are missed by least."""
        from scipy.optimize import least_squares

        def counted(place: Floats) -> np.ndarray:
            return self._equal | (self._terms(place)[1:] < 0)

        def misses(place: Floats) -> Floats:
            return np.nan_to_num(self._terms(place)[1:] * counted(place), nan=_WALL)

        if self._rank(start)[0] == 0:
            return start
        fitted = least_squares(
            misses,
            start,
            lambda at: self._slopes(at)[1:] * counted(at)[:, None],
            (0, 1),
            "dogbox",
            max_nfev=_ITERATIONS,
            gtol=1e-12,
        )
        return min(start, fitted.x, key=self._rank)

    def _polished(self, start: Floats) -> Floats:
        """Improve a place that meets the conditions, without derivatives. The equalities decide some settings."""
        from scipy.linalg import qr
        from scipy.optimize import minimize

        rows, best = 1 + np.flatnonzero(self._equal), start
        slopes = self._slopes(start)[rows]
        inside = np.where(np.minimum(start, 1 - start) < _MET, 1e-3, 1.0)  # a setting at its bound is best left free
        order = qr(slopes * inside, pivoting=True)[2] if len(rows) else np.arange(len(start))
        decided, free = order[: len(rows)], order[len(rows) :]
        if self._rank(start)[0] or not len(free):
            return start

        def cost(shares: Floats) -> float:
            nonlocal best
            place = best.copy()
            place[free] = shares
            miss, value = self._rank(place := self._onto_equalities(place, rows, decided, slopes[:, decided]))
            if (
                miss
                or (self._terms(place)[1:][~self._equal] < -_MARGIN / 2).any()
                or (np.abs(self._terms(place)[rows]) > _MARGIN).any()
            ):
                return _WALL + min(miss, _WALL)
            best = min(best, place, key=self._rank)
            return value

        simplex = start[free] + np.vstack([np.zeros(len(free)), np.diag(np.where(start[free] < 0.5, 0.05, -0.05))])
        options = {"initial_simplex": simplex, "maxfev": _POLISHES_EACH * len(free), "xatol": 1e-7, "fatol": 1e-9}
        minimize(cost, start[free], method="Nelder-Mead", bounds=[(0, 1)] * len(free), options=options)
        return best

    def _onto_equalities(self, place: Floats, rows: np.ndarray, decided: np.ndarray, slopes: Floats) -> Floats:
        """Change the `decided` settings until the terms in some `rows` are zero, by Broyden's method."""
        for _ in range(_NEWTON_STEPS):
            if not np.abs(misses := self._terms(place)[rows]).max(initial=0) > 1e-11:
                break
            moved = place.copy()
            moved[decided] = np.clip(place[decided] - np.linalg.lstsq(slopes, misses)[0], 0, 1)
            step, change = (moved - place)[decided], self._terms(moved)[rows] - misses
            if not (step.any() and np.isfinite(change).all()):
                break
            place, slopes = moved, slopes + np.outer(change - slopes @ step, step) / (step @ step)
        return place

    def steps(self) -> Generator[Progress, None, Optimum]:
        from scipy.stats import qmc

        n, parts = len(self._start), 3 + _FURTHER_STARTS
        samples = [self._start, *qmc.Halton(n, seed=0).random(_SAMPLES_EACH * n)]
        for number, place in enumerate(samples):
            self._raw(tuple(place.tolist()))
            yield Progress(number / len(samples) / parts, "trying scattered designs")
        known = np.array([raw for place in samples if np.isfinite(raw := self._raw(tuple(place.tolist()))).all()])
        if not len(known):
            names = ", ".join(dict.fromkeys(score.merit.label.lower() for score in self._scores))
            raise StudyError(f"none of {len(samples)} designs within the bounds has a value for each of: {names}")
        # The present design often meets an equality already, so its margin says nothing of the scale.
        others = known[int(np.isfinite(self._raw(tuple(self._start.tolist()))).all()) :]
        sizes = (
            np.median(np.abs(others), axis=0)
            if len(others)
            else np.abs([known[0, 0], *(each.value for each in self._conditions)])
        )
        self._scales = np.where(sizes > 0, sizes, 1.0)
        usable = sorted((place for place in samples[1:] if self._rank(place)[0] < math.inf), key=self._rank)
        starts = [*([self._start] if self._rank(self._start)[0] < math.inf else []), *usable[:_FURTHER_STARTS]]
        best = starts[0]
        for number, start in enumerate(starts):
            yield Progress((1 + number) / parts, f"start {number + 1} of {len(starts)}{self._so_far(best)}")
            (miss, cost), (least_miss, least_cost) = self._rank(found := self._descend(start)), self._rank(best)
            if miss < 0.99 * least_miss or (miss <= least_miss and cost < least_cost - _BETTER):
                best = found
        yield Progress(1 - 1 / parts, f"refining{self._so_far(best)}")
        return self._optimum(self._polished(best))

    def _so_far(self, best: Floats) -> str:
        """Return the words for the best design's score, if it meets the conditions and the goal is an extreme."""
        if self._rank(best)[0] or self._goal.sense == EQUAL:
            return ""
        score = self._raw(tuple(best.tolist()))[0]
        return f", best so far {with_suffix(f'{score:.4g}', self._scores[0].unit)}"

    def _optimum(self, place: Floats) -> Optimum:
        """Round the best design, and solve it once more for the numbers that are reported."""
        digits = [_DIGITS - math.ceil(math.log10(width)) for width in self._high - self._low]
        for back in _STEPS_BACK:  # the best often lies at an edge, and rounding may take it over
            moved = self._values(place + back * (self._start - place))
            values = [round(value, own) + 0.0 for value, own in zip(moved, digits)]
            if (last := self._result(values)) and all(math.isfinite(each.read(last)) for each in self._scores):
                break
        else:
            values = self._values(place)
            last = self._result(values)
        before, after = (
            dict(zip(self._paths, own))
            | {each.name: each.read(result) if result else math.nan for each in self._scores}
            for own, result in ((self._present.tolist(), self._first), (values, last))
        )
        margins = self._terms(place)[1:] + _MARGIN * ~self._equal
        missed = np.where(self._equal, np.abs(margins), -margins) > _MET
        return Optimum(
            dict(zip(self._paths, values)),
            before,
            after,
            [each for each, is_missed in zip(self._conditions, missed) if is_missed],
            [path for path, share in zip(self._paths, place) if min(share, 1 - share) < _MET],
            self._designs,
            [each for each in (last.warnings if last else ()) if not (self._first and each in self._first.warnings)],
        )
