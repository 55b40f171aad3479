"""Fit the unknowns to readings: roughly on every assembly, and then exactly on the best."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, Request

from ..model.circuit import Circuit
from ..model.kinematics import Flags
from ..model.measurement import Rig
from ..model.observability import Score
from ..model.reach import Reach, reach_of
from ..model.stations import INPUT_LIMIT, OUTPUT_LIMIT, Station
from . import statistics
from .estimate import Assembly, Fit, counts_of
from .misfit import Evaluation, Misfit
from .readings import Readings
from .screening import screen
from .starts import placed

_ROUNDING = 1e-8  # radians or sizes
_CLEARLY_NEARER = 10  # times, in squared misses


def fit(rig: Rig, reach: Reach, readings: Readings, drops_outliers: bool, request: Request) -> Fit | None:
    """None if no reading can be used."""
    unknowns, assembly, built = rig.drawn, Assembly(0, 0, (), 1), reach
    poses = readings.values[: readings.poses]
    if len(poses):
        best, assembly = screen(rig, reach, poses, request)
        unknowns = best.unknowns
        built = reach_of(rig.mechanism.built(rig.split(unknowns)[0], _amid(rig, best)), request.control)
    elif isinstance(reach, Circuit):
        built, assembly = _by_limits(rig, reach, readings, request)
    if not built.assembled:
        return None
    values = readings.values - rig.split(unknowns)[1]
    limits = [
        _limit_for(rig, built.limits(), *each) for each in zip(values[len(poses) :], readings.kinds[len(poses) :])
    ]
    found = [limit for limit in limits if limit]
    used = np.array([True] * len(poses) + [limit is not None for limit in limits], bool)
    places, encoders = np.zeros((len(used), len(rig.solver.units))), np.full(len(used), -1)
    places[: len(poses)] = placed(rig, built, values[: len(poses)], request)
    for index, limit in zip(np.flatnonzero(used)[len(poses) :], found):
        places[index], encoders[index] = limit.place, limit.encoder
    task = _Task(rig, readings, places, encoders, request)
    with np.errstate(all="ignore"):  # readings of something else lead through poses that are singular
        made = _with_outliers(task, unknowns, used, assembly, drops_outliers)
    if made:
        made.reached = _reached(made, request)
    return made


def _with_outliers(task: "_Task", start: Floats, used: Flags, assembly: Assembly, drops: bool) -> Fit | None:
    """A blunder bends a fit so far that good readings look wrong too, so all are judged by a fit without them."""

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
    refused = [(row, inputs) for row, inputs in made.table.refusals if inputs]
    if not refused or made.negative:
        return []
    rig = made.rig
    built = reach_of(rig.mechanism.built(made.values, made.place), request.control)
    inputs = np.array([inputs for _, inputs in refused]) - made.encoder_zeros[: rig.freedoms]
    return sorted(row for (row, _), there in zip(refused, built.reaches(inputs)) if there) if built.assembled else []


def _by_limits(rig: Rig, drawn: Circuit, readings: Readings, request: Request) -> tuple[Circuit, Assembly]:
    """With no pose among the readings: the circuit whose limits are nearest to them."""
    curves, values = drawn.searched(request), rig.mechanism.values
    others = [Circuit(rig.mechanism.built(values, each.points[0])) for each in (curves.branches[1:] if curves else ())]

    def cost(circuit: Circuit) -> float:
        own = circuit.limits() if circuit.assembled else []
        found = (_limit_for(rig, own, *each) for each in zip(readings.values, readings.kinds))
        return sum(_miss(rig, limit, reading) if limit else 1.0 for limit, reading in zip(found, readings.values))

    costs = [*map(cost, (drawn, *others))]
    good = [number for number, each in enumerate(costs) if each <= _CLEARLY_NEARER * min(costs) + 1e-12]
    return (drawn, *others)[good[0]], Assembly(good[0], None, good[1:], len(costs))


def _amid(rig: Rig, found: Evaluation) -> Floats:
    """The pose of a reading that is fitted well, and far from any dead point."""
    misses = np.where(found.solved, np.linalg.norm(found.errors, axis=1), np.inf)
    tangents = found.poses.tangents / rig.solver.units[:, None]
    driven = np.abs(np.linalg.det(tangents[:, rig.solver.inputs]))
    return found.poses.places[np.where(misses <= np.median(misses), driven, -1).argmax()]


def _miss(rig: Rig, limit: Station, reading: Floats) -> float:
    assert limit.place is not None
    read = rig.solver.read
    return float(np.nansum((rig.solver.shortest(limit.place[read] - reading, read) / rig.solver.units[read]) ** 2))


def _limit_for(rig: Rig, limits: Sequence[Station], reading: Floats, kind: str) -> Station | None:
    """The nearest one whose own encoder was read."""
    alike = (limit for limit in limits if limit.kind == kind or kind not in (INPUT_LIMIT, OUTPUT_LIMIT))
    read = (limit for limit in alike if np.isfinite(reading[limit.encoder]))
    return min(read, key=lambda limit: _miss(rig, limit, reading), default=None)


class _Task(NamedTuple):
    rig: Rig
    readings: Readings
    places: Floats
    encoders: np.ndarray
    """For each reading: the one that stops, or -1 for a pose."""
    request: Request

    def _misfit(self, used: Flags, places: Floats, pull: float | None = None) -> Misfit:
        stopping = self.encoders[used & (self.encoders >= 0)].tolist()
        return Misfit(self.rig, self.readings.values[used], places[used], stopping, pull)

    def exactly(self, start: Floats, used: Flags, assembly: Assembly) -> Fit | None:
        rig, control, places, used = self.rig, self.request.control, self.places.copy(), used.copy()
        misfit = self._misfit(used, places)
        if used.any() and not misfit.at(start).solved.all():  # near a dead point, a rough fit's travel may be short
            found = self._misfit(used, places, pull=0.0).minimised(start, np.eye(len(start)), control)[0]
            start, places[used] = found.unknowns, found.places
            used[used] = self._misfit(used, places).at(start).solved
            misfit = self._misfit(used, places)
        if not used.any():
            return None
        found, converged, rank = misfit.at(start), True, 0
        # It moves only where the readings see. Off a special geometry, they may see more.
        while (score := self._score(found, used)).rank > rank:
            (found, converged), rank = misfit.minimised(found.unknowns, score.seen, control), score.rank
        return Fit(rig, self.readings, used, self.encoders, found, score, assembly, converged)

    def _score(self, found: Evaluation, used: Flags) -> Score:
        return Score(self.rig, found.jacobian * self.rig.columns, int(counts_of(self.rig, self.encoders[used]).sum()))

    def suspects(self, about: Fit, used: Flags) -> list[int]:
        """Among the readings that are `used`, linearised about a fit. One that it has no pose for is among them."""
        rig, places = self.rig, self.places.copy()
        places[about.used] = about.places
        found, indices = self._misfit(used, places).at(about.unknowns), np.flatnonzero(used)
        floor = _ROUNDING * rig.solver.units[rig.solver.outputs[0]] / rig.alone[rig.freedoms]
        seen, counts = found.jacobian * rig.columns @ about.score.seen.T, counts_of(rig, self.encoders[used])
        worst = statistics.outliers(found.errors[found.solved], seen[found.solved], counts[found.solved], floor)
        return sorted([*indices[found.solved][worst].tolist(), *indices[~found.solved].tolist()])
