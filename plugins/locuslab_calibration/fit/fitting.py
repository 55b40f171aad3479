"""Fit the unknowns to readings: roughly on every assembly, and then exactly on the best."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, Request

from ..model.observability import Score
from ..model.reach import Reach, reach_of
from ..model.rig import Rig
from ..model.solving import Flags
from ..model.stations import INPUT_LIMIT, OUTPUT_LIMIT, Station
from .estimate import Assembly, Fit
from .misfit import Evaluation, Misfit
from .readings import Readings
from .screening import screen
from .starts import placed


def fit(rig: Rig, reach: Reach, readings: Readings, drops_outliers: bool, request: Request) -> Fit | None:
    """None if no reading can be used."""
    unknowns, assembly, built = rig.drawn, Assembly(0, 0, (), 1), reach
    poses = readings.values[: readings.poses]
    if len(poses):
        best, assembly = screen(rig, reach, poses, request)
        unknowns = best.unknowns
        built = reach_of(rig.mechanism.built(rig.split(unknowns)[0], _amid(rig, best)), request.control)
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
    made = task.exactly(unknowns, used, assembly)
    if made and drops_outliers and made.outliers:
        kept = made.used & ~np.isin(np.arange(len(used)), made.outliers)
        return task.exactly(unknowns, kept, assembly, made.outliers)
    return made


def _amid(rig: Rig, found: Evaluation) -> Floats:
    """The pose of a reading that is fitted well, and far from any dead point."""
    misses = np.where(found.solved, np.linalg.norm(found.errors, axis=1), np.inf)
    tangents = found.poses.tangents / rig.solver.units[:, None]
    driven = np.abs(np.linalg.det(tangents[:, rig.solver.inputs]))
    return found.poses.places[np.where(misses <= np.median(misses), driven, -1).argmax()]


def _limit_for(rig: Rig, limits: Sequence[Station], reading: Floats, kind: str) -> Station | None:
    """The nearest one whose own encoder was read."""
    solver = rig.solver

    def miss(limit: Station) -> float:
        assert limit.place is not None
        return float(
            np.nansum(
                (solver.shortest(limit.place[solver.read] - reading, solver.read) / solver.units[solver.read]) ** 2
            )
        )

    alike = (limit for limit in limits if limit.kind == kind or kind not in (INPUT_LIMIT, OUTPUT_LIMIT))
    return min((limit for limit in alike if np.isfinite(reading[limit.encoder])), key=miss, default=None)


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

    def exactly(self, start: Floats, used: Flags, assembly: Assembly, dropped: Sequence[int] = ()) -> Fit | None:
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
        while (score := Score(rig, found.jacobian * rig.columns)).rank > rank:
            (found, converged), rank = misfit.minimised(found.unknowns, score.seen, control), score.rank
        return Fit(rig, self.readings, used, self.encoders, found, score, assembly, converged, dropped)
