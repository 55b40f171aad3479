"""Keep poses back from a fit, and measure by how much the drawing and the fit miss them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import ANGLE, Control, Floats, Request

from ..model.kinematics import Flags
from ..model.measurement import INSTRUMENT, MeasurementModel, zero_of
from .estimate import Fit
from .misfit import Misfit
from .readings import ReadingTable
from .starts import placed


class Accuracy(NamedTuple):
    """By how much the drawing and the fit miss some readings, as distances in the first output's unit."""

    before: Floats
    after: Floats
    kept_back: bool
    """Whether the fit has not seen these readings."""
    rows: Sequence[int]
    turns: tuple[Floats, Floats] | None
    """The misses before and after in the angles, if there are any beside lengths."""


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
    turns = (before[1], after[1]) if len(before) > 1 else None
    return Accuracy(before[0], after[0], table is unseen, table.rows.tolist(), turns)


def _as_drawn(made: Fit, table: ReadingTable, places: Floats, control: Control | None) -> Floats:
    """Return the unknowns as they are drawn, but for those of the instrument and the outputs' zeros."""
    model = made.model
    zeros = {*map(zero_of, model.roles[model.freedoms :])}
    free = made.determined & [each.kind == INSTRUMENT or each.name in zeros for each in model.unknowns]
    start, misfit = np.where(free, made.unknowns, model.drawn), Misfit(model, table.values, places, (), None)
    if not free.any() or not misfit.at(start).solved.all():
        return start
    return misfit.minimised(start, np.eye(len(free))[free], control, 8)[0].unknowns


def _distances(model: MeasurementModel, table: ReadingTable, places: Floats, unknowns: Floats) -> list[Floats]:
    """Return each reading's distance from the model in the first output's unit, and then in any angles."""
    solver, k, spans = model.solver, model.freedoms, [*model.mechanism.variables.values()]
    true = table.values - model.shifts(unknowns, table.directions)
    found = solver.held(places, model.split(unknowns)[0], true[:, :k])
    misses = solver.shortest(found.places[:, solver.outputs] - true[:, k:], solver.outputs)
    units = np.array([spans[column].unit for column in solver.outputs])
    groups = (units == unit for unit in dict.fromkeys([units[0], ANGLE]) if unit in units)
    return [np.where(found.solved, np.linalg.norm(misses[:, own], axis=1), np.inf) for own in groups]
