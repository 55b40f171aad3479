"""Fit the unknowns to readings: roughly on every assembly, and then exactly on the best."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, Request

from ..instrument.instrumented import Instrumented, instrumented
from ..model.choosing import choose, selection
from ..model.circuit import Circuit
from ..model.kinematics import Flags
from ..model.measurement import MeasurementModel
from ..model.observability import Observability
from ..model.reach import Reach, reach_of
from ..model.stations import INPUT_LIMIT, OUTPUT_LIMIT, Station
from . import statistics
from .estimate import Assembly, Fit, counts_of
from .misfit import Evaluation, Misfit
from .readings import ReadingTable
from .registration import registered
from .screening import screen
from .starts import placed
from .uncertainty import Rulers

_MOST_CHOICES = 4
_ROUNDING = 1e-8  # radians or sizes
_CLEARLY_NEARER = 10  # times, in squared misses


class Policy(NamedTuple):
    """How a fit treats what its readings leave in doubt."""

    drops_outliers: bool = False
    chooses: bool = False
    """Whether it holds the unknowns that are not determined as they are drawn, and fits the others."""
    errors: Mapping[str, float] = {}
    """The standard errors of fixed or held dimensions, where they are stated."""


def fit(model: MeasurementModel, reach: Reach, readings: ReadingTable, policy: Policy, request: Request) -> Fit | None:
    """Fit the model's unknowns to the readings, on the assembly that suits them. Return None if none can be used."""
    poses, mechanism = readings.values[: readings.poses], model.mechanism
    if isinstance(mechanism, Instrumented) and mechanism.instrument.frame_unknown:
        instrument = registered(mechanism, reach, poses, 0 in model.zeroed, request)
        model = model.changed(instrumented(mechanism.machine, instrument))
        reach = reach_of(model.mechanism, request.control)
    unknowns, assembly, built = model.drawn, Assembly(0, 0, (), 1), reach
    one_way = isinstance(mechanism, Instrumented) and model.freedoms > 1 and not mechanism.searchable
    if len(poses) and not one_way:
        best, assembly = screen(model, reach, poses, request)
        unknowns = best.unknowns
        built = reach_of(model.mechanism.built(model.split(unknowns)[0], _amid(model, best)), request.control)
    elif isinstance(reach, Circuit):
        built, assembly = _by_limits(model, reach, readings, request)
    if not built.assembled:
        return None
    values = readings.values - model.split(unknowns)[1]
    limits = [
        _limit_for(model, built.limits(), *each) for each in zip(values[len(poses) :], readings.kinds[len(poses) :])
    ]
    found = [limit for limit in limits if limit]
    used = np.array([True] * len(poses) + [limit is not None for limit in limits], bool)
    places, encoders = np.zeros((len(used), len(model.solver.units))), np.full(len(used), -1)
    places[: len(poses)] = placed(model, built, values[: len(poses)], request)
    for index, limit in zip(np.flatnonzero(used)[len(poses) :], found):
        places[index], encoders[index] = limit.place, limit.encoder
    task = _Task(model, readings, places, encoders, policy, request)
    with np.errstate(all="ignore"):  # readings of something else lead through poses that are singular
        made = _with_outliers(task, unknowns, used, assembly, policy.drops_outliers)
    if made:
        made.reached = _reached(made, request)
    return made


def _with_outliers(task: "_Task", start: Floats, used: Flags, assembly: Assembly, drops: bool) -> Fit | None:
    """Fit, and find the outliers. A blunder makes good readings look wrong too, so a fit without it judges them all."""

    def without(whole: Fit, suspects: list[int]) -> Fit | None:
        return (
            task.exactly(start, whole.used & ~np.isin(np.arange(len(used)), suspects), assembly) if suspects else whole
        )

    if (whole := task.exactly(start, used, assembly)) is None:
        return None
    first = task.suspects(whole, whole.used)
    clean = without(whole, first) or whole
    outliers = task.suspects(clean, whole.used) if first else []
    made = whole if not drops else clean if outliers == first else without(whole, outliers) or whole
    made.suspects = outliers
    return made


def _reached(made: Fit, request: Request) -> list[int]:
    """Return the refused rows whose inputs the fitted machine would reach."""
    refused = [(row, inputs) for row, inputs in made.table.refusals if inputs]
    if not refused or made.negative:
        return []
    built = made.reach(request)
    inputs = np.array([inputs for _, inputs in refused]) - made.encoder_zeros[: made.model.freedoms]
    return sorted(row for (row, _), there in zip(refused, built.reaches(inputs)) if there) if built.assembled else []


def _by_limits(
    model: MeasurementModel, drawn: Circuit, readings: ReadingTable, request: Request
) -> tuple[Circuit, Assembly]:
    """Choose the circuit whose limits are nearest to the readings, when none of those is a pose."""
    curves, values = drawn.searched(request), model.mechanism.values
    others = [
        Circuit(model.mechanism.built(values, each.points[0])) for each in (curves.branches[1:] if curves else ())
    ]

    def cost(circuit: Circuit) -> float:
        own = circuit.limits() if circuit.assembled else []
        found = (_limit_for(model, own, *each) for each in zip(readings.values, readings.kinds))
        return sum(_miss(model, limit, reading) if limit else 1.0 for limit, reading in zip(found, readings.values))

    costs = [*map(cost, (drawn, *others))]
    good = [number for number, each in enumerate(costs) if each <= _CLEARLY_NEARER * min(costs) + 1e-12]
    return (drawn, *others)[good[0]], Assembly(good[0], None, good[1:], len(costs))


def _amid(model: MeasurementModel, found: Evaluation) -> Floats:
    """Return the place of a reading that is fitted well, and far from any dead point."""
    misses = np.where(found.solved, np.linalg.norm(found.errors, axis=1), np.inf)
    tangents = found.poses.tangents / model.solver.units[:, None]
    driven = np.abs(np.linalg.det(tangents[:, model.solver.inputs]))
    return found.poses.places[np.where(misses <= np.median(misses), driven, -1).argmax()]


def _miss(model: MeasurementModel, limit: Station, reading: Floats) -> float:
    assert limit.place is not None
    read = model.solver.read
    return float(np.nansum((model.solver.shortest(limit.place[read] - reading, read) / model.solver.units[read]) ** 2))


def _limit_for(model: MeasurementModel, limits: Sequence[Station], reading: Floats, kind: str) -> Station | None:
    """Return the limit of this kind that is nearest to a reading, among those whose own encoder was read."""
    alike = (limit for limit in limits if limit.kind == kind or kind not in (INPUT_LIMIT, OUTPUT_LIMIT))
    read = (limit for limit in alike if np.isfinite(reading[limit.encoder]))
    return min(read, key=lambda limit: _miss(model, limit, reading), default=None)


class _Task(NamedTuple):
    """The readings of one fit, each with a rough place."""

    model: MeasurementModel
    readings: ReadingTable
    places: Floats
    encoders: np.ndarray
    """For each reading, the index of the encoder that stops, or -1 for a pose."""
    policy: Policy
    request: Request

    def _misfit(self, used: Flags, places: Floats, pull: float | None = None) -> Misfit:
        stopping, readings = self.encoders[used & (self.encoders >= 0)].tolist(), self.readings
        return Misfit(self.model, readings.values[used], places[used], stopping, pull, readings.directions[used])

    def exactly(self, start: Floats, used: Flags, assembly: Assembly) -> Fit | None:
        """Fit the readings that are `used` to convergence, from the unknowns `start`."""
        model, control, places, used = self.model, self.request.control, self.places.copy(), used.copy()
        misfit = self._misfit(used, places)
        if used.any() and not misfit.at(start).solved.all():  # near a dead point, a rough fit's travel may be short
            found = self._misfit(used, places, pull=0.0).minimised(start, np.eye(len(start)), control)[0]
            start, places[used] = found.unknowns, found.places
            used[used] = self._misfit(used, places).at(start).solved
            misfit = self._misfit(used, places)
        if not used.any():
            return None
        found, converged, rank, chosen = misfit.at(start), True, 0, None
        if self.policy.chooses and (choice := self._choosing(misfit, found)):
            found, converged, fitted = choice
            chosen = selection(model, found.jacobian * model.columns, fitted)
        # Otherwise it moves only where the readings see. Off a special geometry, they may see more.
        while (score := self._score(found, used)).rank > rank and not chosen:
            (found, converged), rank = misfit.minimised(found.unknowns, score.seen, control), score.rank
        rulers = self._rulers(found, used)
        return Fit(model, self.readings, used, self.encoders, found, score, assembly, converged, chosen, rulers)

    def _choosing(self, misfit: Misfit, found: Evaluation) -> tuple[Evaluation, bool, Flags] | None:
        """Fit the unknowns that are determined. Off the drawing's special geometry, more of them may be.

        Return None if none is, or if the machine does not reach its readings with the others as they are drawn.
        """
        model, converged, fitted = self.model, True, np.zeros(len(self.model.unknowns), bool)
        for _ in range(_MOST_CHOICES):
            rows, errors = (found.jacobian * model.columns).reshape(-1, len(fitted)), found.errors.ravel()
            noise = 1.0 if model.noisy else statistics.left_over(rows, errors)
            more = choose(model, rows, noise, fitted, errors if fitted.any() else None)
            if not (more & ~fitted).any():
                break
            start, fitted = found.unknowns.copy(), more
            off = ((start - model.drawn) / model.columns)[~fitted]  # a rough fit has moved them all
            if off.any():
                start[fitted] += selection(model, rows, fitted).slopes @ off * model.columns[fitted]
                start[~fitted] = model.drawn[~fitted]
            if not misfit.at(start).solved.all():
                return None
            found, converged = misfit.minimised(start, np.eye(len(fitted))[fitted], self.request.control)
        return (found, converged, fitted) if fitted.any() else None

    def _rulers(self, found: Evaluation, used: Flags) -> Rulers:
        model, stated = self.model, self.policy.errors
        names = [name for k, name in enumerate(model.mechanism.dimensions) if k not in model.free and name in stated]
        if not names:
            return Rulers(stated, (), np.zeros(0))
        wider, places = model.changed(freed=names), self.places.copy()
        places[used] = found.places
        values = dict(zip((each.name for each in model.unknowns), found.unknowns))
        unknowns = np.array([values.get(each.name, each.drawn) for each in wider.unknowns])
        jacobian = self._replace(model=wider)._misfit(used, places).at(unknowns).jacobian
        return Rulers(stated, names, jacobian[..., [each.name in names for each in wider.unknowns]])

    def _score(self, found: Evaluation, used: Flags) -> Observability:
        return Observability(
            self.model, found.jacobian * self.model.columns, int(counts_of(self.model, self.encoders[used]).sum())
        )

    def suspects(self, about: Fit, used: Flags) -> list[int]:
        """Find the outliers among the `used` readings, linearised about a fit. A reading that has no pose is one."""
        model, places = self.model, self.places.copy()
        places[about.used] = about.places
        found, indices = self._misfit(used, places).at(about.unknowns), np.flatnonzero(used)
        floor = _ROUNDING * model.solver.units[model.solver.outputs[0]] / model.alone[model.freedoms]
        seen, counts = found.jacobian * model.columns @ about.directions.T, counts_of(model, self.encoders[used])
        worst = statistics.outliers(found.errors[found.solved], seen[found.solved], counts[found.solved], floor)
        return sorted([*indices[found.solved][worst].tolist(), *indices[~found.solved].tolist()])
