"""Which assembly some readings are of: a rough fit on each, and a closer one on those that are in the running."""

from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, Request

from ..model.measurement import MeasurementModel
from ..model.reach import Reach
from . import statistics
from .estimate import Assembly
from .misfit import Evaluation, Misfit
from .starts import Assemblies, Start

_SCREENED = 60  # readings, from all over the table
_PULL, _SLIGHT_PULL = 0.02, 1e-6  # the miss that a change of one size counts as, which keeps a fit near the drawing
_IN_THE_RUNNING = 30  # times the least cost
_TRIMMED = 0.15  # of the readings: the worst ones, which may be outliers
_EXACT = 1e-13  # a cost below this is rounding


class Trial(NamedTuple):
    """A rough fit from one start."""

    start: Start
    found: Evaluation
    cost: float


def screen(model: MeasurementModel, reach: Reach, poses: Floats, request: Request) -> tuple[Evaluation, Assembly]:
    """Find the assembly that fits the poses, and a rough fit on it.

    The drawn assembly is kept unless another is clearly better, and so is a single side unless several are.
    """
    readings = poses[np.linspace(0, len(poses) - 1, min(len(poses), _SCREENED)).round().astype(int)]
    assemblies = Assemblies(model, reach, request)
    positive = [dimension.positive for dimension in model.mechanism.dimensions.values()]

    def tried(start: Start, unknowns: Floats, places: Floats, closely: bool) -> Trial:
        misfit = Misfit(model, readings, places, (), _SLIGHT_PULL if closely else _PULL)
        with np.errstate(all="ignore"):
            found = misfit.minimised(unknowns, np.eye(len(unknowns)), request.control, 60 if closely else 12)[0]
        cost = _trimmed(found) if closely else misfit.cost(found)
        start = assemblies.named(start, found.places[found.solved])
        return Trial(start, found, cost + _EXACT if (model.split(found.unknowns)[0][positive] > 0).all() else np.inf)

    dimensions = model.drawn[: len(model.free)]
    trials = [
        tried(start, np.r_[dimensions, start.zeros[model.zeroed], np.zeros(model.plays)], start.places, False)
        for start in assemblies.starts(readings)
    ]
    good = _distinct(_within(trials, _IN_THE_RUNNING))
    if len(good) > 1:
        freedoms = readings.size - len(readings) * model.freedoms - len(model.unknowns)
        closer = [tried(each.start, each.found.unknowns, each.found.places, True) for each in good]
        good = _within(closer, statistics.telling_ratio(freedoms))
    best = min(good, key=_preference)
    # One that differs only in parts which move nothing that is read gives the same dimensions, and is no rival.
    apart = [
        each for each in good if not np.allclose(each.found.unknowns, best.found.unknowns, 0, 1e-4 * model.solver.size)
    ]
    rivals = sorted({trial.start.circuit for trial in apart} - {best.start.circuit})
    return best.found, Assembly(best.start.circuit, best.start.side, rivals, assemblies.count)


def _preference(trial: Trial) -> tuple[bool, bool, bool, float]:
    circuit, side = trial.start[:2]
    return circuit > 0, side is None, not circuit and side != 0, trial.cost


def _within(trials: list[Trial], ratio: float) -> list[Trial]:
    least = min(trial.cost for trial in trials)
    return [trial for trial in trials if trial.cost <= ratio * least]


def _distinct(trials: list[Trial]) -> list[Trial]:
    """Keep the most preferred of the trials that came to the same fit on one circuit."""
    kept: list[Trial] = []
    for trial in sorted(trials, key=_preference):
        own = (each for each in kept if each.start.circuit == trial.start.circuit)
        if not any(np.allclose(each.found.errors, trial.found.errors, rtol=0.05, atol=1e-5) for each in own):
            kept.append(trial)
    return kept


def _trimmed(found: Evaluation) -> float:
    """Return the sum of the squared errors without the worst readings."""
    squares = np.sort(np.where(found.solved, (found.errors**2).sum(axis=1), 1.0))
    return float(squares[: len(squares) - int(_TRIMMED * len(squares))].sum())
