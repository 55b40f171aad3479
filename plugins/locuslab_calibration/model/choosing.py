"""Choose unknowns that some readings determine, and say why each of the others is held as it is drawn."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, listed

from .kinematics import Flags
from .measurement import INSTRUMENT, KINDS, ZERO, MeasurementModel

IDLE, AS_INSTRUMENT, AS_OTHERS, IN_THE_NOISE, TOO_FEW = CAUSES = (
    "moving nothing that is read",
    "doing what the instrument's or the marker's place does",
    "doing what other unknowns do",
    "lost in the noise",
    "beyond what so few readings can tell",
)

_NONE = 1e-7  # of the longest column
_LOOSE, _LOOSE_AMONG_MANY = 0.03, 0.005  # radians or sizes: with a greater standard error, an unknown is better held
_MANY = 20  # unknowns, whose loose directions would together take a fit far from where it is linear
_NEARLY_AS_GOOD = 0.3  # of the best column: any such one will do, so the order decides
_DEMANDED = 5.0  # standard errors by which an unknown is off, so that it is fitted however loose it is
_PARTNER = 0.2  # of the greatest slope


class Selection(NamedTuple):
    """Which unknowns are `fitted`, with what the choice costs."""

    fitted: Flags
    slopes: Floats
    """(fitted, held): by how much each fitted one comes out wrong for a held one's error, in units of their scales."""
    causes: Mapping[int, tuple[str, str]]
    """For the index of each held one: one of `CAUSES`, and the unknowns that stand in for it."""


def choose(
    model: MeasurementModel, rows: Floats, noise: float, kept: Flags | None = None, errors: Floats | None = None
) -> Flags:
    """Choose columns of the identification Jacobian in turn, by what each adds to those before it.

    The `kept` ones are taken first, and then each kind of unknown, from the last to the first, so that it is the ground
    that is held. The rows have this `noise`. A loose unknown is taken if the rows' `errors` demand it.
    """
    rows = rows.reshape(-1, len(model.unknowns))
    both = np.column_stack([rows, np.zeros(len(rows)) if errors is None else errors.ravel()])
    left = np.asarray(np.linalg.qr(both, mode="r"))
    fitted, floor = np.zeros(len(model.unknowns), bool), _NONE * np.linalg.norm(left[:, :-1], axis=0).max(initial=0)
    offsets = model.mechanism.offsets.values()
    kinds = np.array([ZERO if unknown.name in offsets else unknown.kind for unknown in model.unknowns])
    for number, group in enumerate([fitted.copy() if kept is None else kept, *(kinds == kind for kind in KINDS)]):
        while True:
            sizes = np.linalg.norm(left[:, :-1], axis=0)
            worth = sizes * (_LOOSE if len(fitted) < _MANY else _LOOSE_AMONG_MANY) * model.solver.size > noise
            worth |= np.abs(left[:, -1] @ left[:, :-1]) > _DEMANDED * noise * sizes
            sizes = np.where(group & ~fitted & (sizes > floor) & (worth | (not number)), sizes, 0.0)
            if not sizes.any():
                break
            column = np.flatnonzero(sizes >= _NEARLY_AS_GOOD * sizes.max())[-1]
            axis = left[:, column] / sizes[column]
            left, fitted[column] = left - np.outer(axis, axis @ left), True
    return fitted


def selection(model: MeasurementModel, rows: Floats, fitted: Flags) -> Selection:
    """Work out what it means to fit only some of the unknowns to these rows of the identification Jacobian."""
    rows = rows.reshape(-1, len(model.unknowns))
    slopes = np.asarray(np.linalg.lstsq(rows[:, fitted], rows[:, ~fitted])[0], float)
    sizes, others = np.linalg.norm(rows, axis=0), [each for each, own in zip(model.unknowns, fitted) if own]
    seen, causes = choose(model, rows, 0.0, fitted), {}
    for index, own in zip(np.flatnonzero(~fitted).tolist(), np.abs(slopes.T)):
        partners = [each for each, slope in zip(others, own) if slope > _PARTNER * own.max()]
        if sizes[index] <= _NONE * sizes.max():
            causes[index] = IDLE, ""
        elif seen.sum() >= rows.any(axis=1).sum():
            causes[index] = TOO_FEW, ""
        else:
            cause = AS_INSTRUMENT if all(each.kind == INSTRUMENT for each in partners) else AS_OTHERS
            causes[index] = IN_THE_NOISE if seen[index] else cause, listed(each.name for each in partners)
    return Selection(fitted, slopes, causes)
