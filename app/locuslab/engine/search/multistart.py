"""Look for branches by Newton's method from scattered places. It proves nothing, but needs no intervals."""

import numpy as np

from ..kernels.layout import WATCHED, Floats
from ..model.sampling import scatter
from ..singular.resolver import SingularityResolver

_STARTS_PER_VARIABLE = 128
_CALLBACK_STARTS_PER_VARIABLE = 24  # each costs a hundred times as much
_MOST_STARTS = 1024  # at first
_MOST_DOUBLINGS = 5


def scatter_seeds(resolver: SingularityResolver) -> None:
    """Have the resolver follow the branches to which scattered seeds lead."""
    system = resolver.system
    starts = len(system.ranges) * (_STARTS_PER_VARIABLE if system.recorded else _CALLBACK_STARTS_PER_VARIABLE)
    starts, done, first = min(starts, _MOST_STARTS), 0, len(resolver.tracer.seeds)
    for _ in range(_MOST_DOUBLINGS + 1):
        resolver.follow(scatter(system.variables.values(), starts)[done:])
        # While late starts still find new branches, there are likely to be more.
        if not first + starts // 4 <= resolver.tracer.last_productive_seed < first + starts:
            break
        done, starts = starts, 2 * starts
    if resolver.space.in_output and (opposite := _across_poles(resolver)):
        resolver.follow(np.array(opposite))


def _across_poles(resolver: SingularityResolver) -> list[Floats]:
    """Return seeds half a turn on from each end on a wall. If that wall is a pole, the curve goes on from there."""
    low, high, scale, period = resolver.system.ranges[:, :WATCHED].T
    seeds = []
    for piece in resolver.tracer.pieces():
        for place in piece.places[[0, -1]]:
            inside = np.where(period > 0, place, place.clip(low + 1e-3 * scale, high - 1e-3 * scale))
            if (inside != place).any():
                seeds += [inside + turn / 2 for turn in np.diag(period)[period > 0]]
    return seeds
