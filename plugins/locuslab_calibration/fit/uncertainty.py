"""How well a fit knows its unknowns and what follows from them, given that other dimensions were not fitted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats

from ..model.kinematics import Flags

_TOLD = 0.5  # of the standard error: a guessed error that adds more leaves no interval
_TIED = 0.1  # the slope, in units of the scales, beyond which a quantity rests on a dimension however small its error


class Unfitted(NamedTuple):
    """A dimension that is held or known by ruler, and how far off it may be."""

    name: str
    error: float
    bounded: bool
    """Whether the study states the error, or the readings show that it is not large. Otherwise nothing is known of it.

    An error that is not stated is taken to be like those of the fitted dimensions.
    """
    scale: float


class Spread(NamedTuple):
    """The standard errors of some quantities."""

    own: Floats
    """Those from the readings' noise alone."""
    whole: Floats
    """With the errors of the dimensions that were not fitted. NaN where that rests on a guess."""
    rests_on: Sequence[Sequence[str]]
    """For each that has no whole error, the dimensions to which it is relative, with the weightiest first."""


class Uncertainty(NamedTuple):
    """The `covariance` of the fitted unknowns, and the (fitted, unfitted) `slopes` by which the others mislead them."""

    covariance: Floats
    slopes: Floats
    unfitted: Sequence[Unfitted]

    def of(self, by_fitted: Floats, by_unfitted: Floats, scales: Floats) -> Spread:
        """Propagate to quantities of these `scales`, from their derivatives by the fitted and the unfitted ones."""
        own = np.sqrt(np.maximum(np.einsum("ij,jk,ik->i", by_fitted, self.covariance, by_fitted), 0))
        slopes = by_fitted @ self.slopes - by_unfitted
        errors, sizes = (np.array([getattr(each, field) for each in self.unfitted]) for field in ("error", "scale"))
        guessed: Flags = np.array([not each.bounded for each in self.unfitted], bool)
        added, shares = np.abs(slopes) * errors, np.abs(slopes) * sizes / scales[:, None] * guessed
        relative = np.linalg.norm(added * guessed, axis=1) > _TOLD * own + 1e-9 * scales
        relative |= shares.max(axis=1, initial=0) > _TIED
        rests_on = [
            [self.unfitted[k].name for k in np.argsort(-row, kind="stable") if row[k] > 0.2 * row.max()] if on else []
            for row, on in zip(shares, relative)
        ]
        return Spread(own, np.where(relative, np.nan, np.hypot(own, np.linalg.norm(added, axis=1))), rests_on)
