"""How well a fit knows its unknowns and what follows from them, given that other dimensions were not fitted."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats

from ..model.choosing import IN_THE_NOISE, Selection
from ..model.kinematics import Flags
from ..model.measurement import DIMENSION, MeasurementModel

_OFF = 1e-3  # radians or sizes: the least by which a held dimension is guessed to be off
_FAIR_SAMPLE = 12  # fitted dimensions, whose errors say how well the machine is built
_TOLD = 0.5  # of the standard error: an unbounded error that adds more leaves no interval
_TIED = 0.1  # the slope, in units of the scales, beyond which a quantity rests on a dimension however small its error


class Rulers(NamedTuple):
    """The standard errors that are `stated` for fixed or held dimensions."""

    stated: Mapping[str, float]
    names: Sequence[str]
    """Those of them that are fixed."""
    jacobian: Floats
    """The derivatives of the fit's weighted errors by those, on the last axis."""


class Spread(NamedTuple):
    """The standard errors of some quantities."""

    own: Floats
    """Those from the readings' noise alone."""
    whole: Floats
    """With the errors of the dimensions that were not fitted. NaN where nothing bounds those."""
    rests_on: Sequence[Sequence[str]]
    """For each that has no whole error, the dimensions to which it is relative, with the weightiest first."""


class Uncertainty:
    """Carries the noise of the readings, and the errors of the held and the fixed dimensions, to any quantity.

    A held dimension's error is bounded if it is stated. So is that of one which is lost in the noise, if many others
    were fitted: it is taken to be like theirs.
    """

    def __init__(
        self,
        model: MeasurementModel,
        jacobian: Floats,
        directions: Floats,
        chosen: Selection | None,
        scatter: float,
        moved: Floats,
        rulers: Rulers,
    ) -> None:
        """Take a fit along some `directions`, which has `moved` the unknowns so far from the drawing."""
        self._scales, self._scatter = np.array([each.scale for each in model.unknowns]), scatter
        self._dimensions = list(model.mechanism.dimensions)
        self._rulers = [*map(self._dimensions.index, rulers.names)]
        rows, basis = jacobian.reshape(-1, len(moved)), directions.T * self._scales[:, None]
        inverse = basis @ np.linalg.pinv(rows @ basis, rtol=1e-14)
        self.cofactors: Floats = inverse @ inverse.T
        """The unknowns' covariance, for readings whose scatter is one."""
        causes, names = chosen.causes if chosen else {}, [each.name for each in model.unknowns]
        held, weak = np.isin(range(len(names)), [*causes]), np.zeros(len(names), bool)
        weak[[k for k, (cause, _) in causes.items() if cause == IN_THE_NOISE]] = True
        stated = np.isin(names, [*rulers.stated])
        off = (moved / self._scales)[(moved != 0) & [each.kind == DIMENSION for each in model.unknowns]]
        guess = max(float(np.linalg.norm(off)) / max(len(off), 1) ** 0.5, _OFF)
        self._names = [*(name for name, own in zip(names, held) if own), *rulers.names]
        self._sizes = np.append(self._scales[held], np.ones(len(rulers.names)))
        self._errors = np.array([rulers.stated.get(name, guess * size) for name, size in zip(self._names, self._sizes)])
        bounded = stated | (weak & (len(off) >= _FAIR_SAMPLE))
        self._unbounded = np.append(~bounded[held], np.zeros(len(rulers.names), bool))
        self._errings = _errings(rows * self._scales, held, weak, stated) * self._scales[:, None] / self._scales[held]
        self._slopes = inverse @ np.hstack(
            [rows @ self._errings, rulers.jacobian.reshape(len(rows), len(rulers.names))]
        )

    def of(self, by_unknown: Floats, by_dimension: Floats, scales: Floats) -> Spread:
        """Return the errors of quantities of these `scales`, from their derivatives by unknowns and by dimensions."""
        own = self._scatter * np.sqrt(np.maximum(((by_unknown @ self.cofactors) * by_unknown).sum(axis=1), 0))
        direct = np.hstack([by_unknown @ self._errings, by_dimension[:, self._rulers]])
        slopes = np.abs(by_unknown @ self._slopes - direct)
        added, shares = slopes * self._errors, slopes * self._sizes / scales[:, None] * self._unbounded
        relative = np.linalg.norm(added * self._unbounded, axis=1) > _TOLD * own + 1e-9 * scales
        relative |= shares.max(axis=1, initial=0) > _TIED
        rests_on = [
            [self._names[k] for k in np.argsort(-row, kind="stable") if row[k] > 0.2 * row.max()] if on else []
            for row, on in zip(shares, relative)
        ]
        return Spread(own, np.where(relative, np.nan, np.hypot(own, np.linalg.norm(added, axis=1))), rests_on)

    def of_unknowns(self) -> Spread:
        """Return the errors of the unknowns themselves."""
        count = len(self._scales)
        return self.of(np.eye(count), np.zeros((count, len(self._dimensions))), self._scales)


def _errings(rows: Floats, held: Flags, weak: Flags, stated: Flags) -> Floats:
    """Return the (unknowns, held) directions in which the held ones err, in units of the scales.

    One that others stand in for exactly takes along those of them that are lost in the noise, so that a quantity which
    no choice of axes changes is not tied to it.
    """
    errings = np.eye(len(held))
    if weak.any() and (exact := held & ~weak & ~stated).any():
        seen = ~held | weak
        errings[np.ix_(weak, exact)] = -np.linalg.lstsq(rows[:, seen], rows[:, exact], rcond=1e-13)[0][weak[seen]]
    return errings[:, held]
