"""How far a fit's dimensions rest on an encoder's zero that it takes to be exact.

Other lengths often stand in for a wrong zero so well that the misses stay within the noise. Then only the way in which
the dimensions differ from the drawing gives it away.
"""

from typing import NamedTuple

import numpy as np

from ..model.measurement import DIMENSION
from .estimate import Fit
from .linearised import Linearised

_CHANCE = 5e-3  # that errors of making line up so well with what a zero would do
_CLEAR = 5.0  # standard errors, by which the zero must have moved some dimension


class Reliance(NamedTuple):
    """The `unknown` that an encoder's zero moves by the most standard errors, and its `slope` by that zero."""

    encoder: int
    unknown: int
    slope: float
    suspected: float
    """The zero that would account for the differences from the drawing, or 0 if none would."""


def reliance_of(made: Fit, linearised: Linearised) -> Reliance | None:
    """Return the reliance on the zero that is suspected, or else on the one that matters most, if any is assumed."""
    from scipy.special import betainc

    model = made.model
    own = np.flatnonzero([each.kind == DIMENSION for each in model.unknowns] & made.determined & (made.spread.own > 0))
    if not (model.assumed_zeros and len(own)):
        return None
    scales, errors = np.array([model.unknowns[k].scale for k in own]), made.spread.own[own]
    moved, found = (made.unknowns - model.drawn)[own] / scales, []
    for encoder, slopes in zip(
        model.assumed_zeros, linearised.absorbed(linearised.by_zero[..., model.assumed_zeros])[own].T
    ):
        if not (weight := (effect := slopes / scales) @ effect) > 0:
            continue
        zero, most = effect @ moved / weight, int(np.abs(slopes / errors).argmax())
        left = np.sum((moved - zero * effect) ** 2) / max(moved @ moved, 1e-300)
        chance = betainc((len(own) - 1) / 2, 0.5, min(left, 1)) if len(own) > 1 else 1.0
        pull = abs(slopes[most] / errors[most])
        is_suspect = chance < _CHANCE and abs(zero) * pull > _CLEAR
        rank = (1, -chance) if is_suspect else (0, pull * model.solver.units[model.solver.read[encoder]])
        found.append((rank, Reliance(encoder, int(own[most]), float(slopes[most]), float(zero * is_suspect))))
    return max(found)[1] if found else None
