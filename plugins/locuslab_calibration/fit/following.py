"""What follows from a fit: the readings that it predicts, its accuracy, and lengths that are no dimensions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import LENGTH, Control, Floats, Request

from ..model.kinematics import Flags
from ..model.measurement import INSTRUMENT, MeasurementModel, zero_of
from ..model.stations import Station
from .estimate import Fit
from .misfit import Misfit
from .readings import ReadingTable
from .starts import placed

_NUDGE = 1e-6  # sizes


class Predictions(NamedTuple):
    """The (poses, outputs) readings of the fitted machine and their standard errors. NaN where it has no such pose."""

    inputs: Floats
    readings: Floats
    errors: Floats


class Accuracy(NamedTuple):
    """By how much the drawing and the fit miss some readings, as distances in the first output's unit."""

    before: Floats
    after: Floats
    kept_back: bool
    """Whether the fit has not seen these readings."""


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
            rates, slopes = found.rates[:, solver.outputs], found.tangents[:, solver.outputs]
            by_zero = np.concatenate([-slopes, np.tile(np.eye(len(solver.outputs)), (len(slopes), 1, 1))], axis=2)
            by_unknown, by_dimension = (
                each.reshape(-1, each.shape[2]) for each in (model.by_unknown(rates, by_zero), rates)
            )
            spread = made.spread_of(by_unknown, by_dimension, np.tile(solver.units[solver.outputs], len(slopes)))
            readings[there] = found.places[:, solver.outputs] + made.encoder_zeros[k:]
            errors[there] = spread.whole.reshape(len(slopes), -1)
    return Predictions(inputs, readings, errors)


def derived(made: Fit) -> list[Derived]:
    """Return the lengths that the mechanism derives from its dimensions."""
    model, mechanism = made.model, made.model.mechanism
    if not (derive := mechanism.derived) or made.negative or not (made.determined | made.held).all():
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
    spread = made.spread_of(by_unknown, rates, np.full(len(rates), model.solver.size))
    return [*map(Derived, drawn, drawn.values(), at(made.values).tolist(), *spread)]


def kept_back(table: ReadingTable, inputs: int, count: int) -> Flags:
    """Flag the readings of `count` poses from all over the table, but of no more than half of its poses."""
    poses = np.arange(len(table.rows)) < table.poses
    _, first, own = np.unique(table.values[poses, :inputs], axis=0, return_index=True, return_inverse=True)
    count = min(count, len(first) // 2)
    chosen = table.rows[first].argsort()[((np.arange(count) + 0.5) * len(first) / max(count, 1)).astype(int)]
    poses[poses] = np.isin(own.ravel(), chosen)
    return poses


def accuracy(made: Fit, unseen: ReadingTable | None, request: Request) -> Accuracy | None:
    """Compare the drawing and the fit with the `unseen` readings, or if there are none with those that were fitted.

    The drawing is given its best chance: the instrument's own unknowns are fitted to it.
    """
    model, posed = made.model, made.encoders < 0
    own = made.table.only(made.used).only(posed)
    if made.negative or not own.poses:
        return None
    table, places = own, made.places[posed]
    if unseen and (built := made.reach(request)).assembled:
        table, places = unseen, placed(model, built, unseen.values - made.encoder_zeros, request)
    with np.errstate(all="ignore"):
        drawing = _as_drawn(made, own, made.places[posed], request.control)
        before, after = (_distances(model, table, places, each) for each in (drawing, made.unknowns))
    return Accuracy(before, after, table is unseen)


def _as_drawn(made: Fit, table: ReadingTable, places: Floats, control: Control | None) -> Floats:
    """Return the unknowns as they are drawn, but for those of the instrument and the outputs' zeros."""
    model = made.model
    zeros = {*map(zero_of, model.roles[model.freedoms :])}
    free = made.determined & [each.kind == INSTRUMENT or each.name in zeros for each in model.unknowns]
    start, misfit = np.where(free, made.unknowns, model.drawn), Misfit(model, table.values, places, (), None)
    if not free.any() or not misfit.at(start).solved.all():
        return start
    return misfit.minimised(start, np.eye(len(free))[free], control, 8)[0].unknowns


def _distances(model: MeasurementModel, table: ReadingTable, places: Floats, unknowns: Floats) -> Floats:
    """Return each reading's distance from the model, in the outputs with the first one's unit. Infinite if no pose."""
    solver, k, spans = model.solver, model.freedoms, [*model.mechanism.variables.values()]
    true = table.values - model.shifts(unknowns, table.directions)
    found = solver.held(places, model.split(unknowns)[0], true[:, :k])
    misses = solver.shortest(found.places[:, solver.outputs] - true[:, k:], solver.outputs)
    alike = [spans[column].unit == spans[solver.outputs[0]].unit for column in solver.outputs]
    return np.where(found.solved, np.linalg.norm(misses[:, alike], axis=1), np.inf)
