"""What follows from a fit: the readings that it predicts, and lengths that are no dimensions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import LENGTH, Floats, Request

from ..model.stations import Station
from .estimate import Fit

_NUDGE = 1e-6  # sizes


class Predictions(NamedTuple):
    """The (poses, outputs) readings of the fitted machine and their standard errors. NaN where it has no such pose."""

    inputs: Floats
    readings: Floats
    errors: Floats


class Derived(NamedTuple):
    """A length that follows from the dimensions. If it has no `error`, it is relative to those that it `rests_on`."""

    name: str
    drawn: float
    value: float
    own_error: float
    error: float
    rests_on: Sequence[str]


def predictions(made: Fit, poses: Sequence[Station], request: Request) -> Predictions:
    """Return what would be read at some inputs, as their encoders show them and in the middle of any play."""
    model, solver, k = made.model, made.model.solver, made.model.freedoms
    inputs = np.array([pose.inputs for pose in poses]).reshape(-1, k)
    readings, errors = np.full((2, len(poses), len(solver.outputs)), np.nan)
    if len(poses) and not made.negative and (built := made.reach(request)).assembled:
        true = inputs - made.encoder_zeros[:k]
        wanted = [pose._replace(inputs=tuple(own)) for pose, own in zip(poses, true.tolist())]
        stations = built.reach(wanted, Request(search=False))
        if (there := np.array([station.place is not None for station in stations])).any():
            found = solver.held(np.array([station.place for station in stations if not station.reason]), made.values)
            rates = found.rates[:, solver.outputs]
            both = model.by_unknown(rates, model.by_zero(found)), rates
            by_unknown, by_dimension = (each.reshape(-1, each.shape[2]) for each in both)
            spread = made.uncertainty.of(by_unknown, by_dimension, np.tile(solver.units[solver.outputs], len(rates)))
            readings[there] = found.places[:, solver.outputs] + made.encoder_zeros[k:]
            errors[there] = spread.whole.reshape(len(rates), -1)
    return Predictions(inputs, readings, errors)


def derived(made: Fit) -> list[Derived]:
    """Return the lengths that the mechanism derives from its dimensions."""
    model, mechanism = made.model, made.model.mechanism
    if not (derive := mechanism.derived) or made.negative or not (made.determined | made.holds).all():
        return []

    def at(values: Floats) -> Floats:
        return np.array([*derive(dict(zip(mechanism.dimensions, values.tolist()))).values()])

    step = _NUDGE * np.array(
        [model.solver.size if each.unit == LENGTH else 1.0 for each in mechanism.dimensions.values()]
    )
    if not (drawn := derive({name: each.value for name, each in mechanism.dimensions.items()})):
        return []
    rates = np.transpose([at(made.values + by) - at(made.values - by) for by in np.diag(step)]) / (2 * step)
    by_unknown = model.by_unknown(rates, np.zeros((len(rates), len(model.roles))))
    spread = made.uncertainty.of(by_unknown, rates, np.full(len(rates), model.solver.size))
    return [*map(Derived, drawn, drawn.values(), at(made.values).tolist(), *spread)]
