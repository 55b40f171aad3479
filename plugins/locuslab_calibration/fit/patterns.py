"""Recognise a misfit that has a pattern: one that changes with an input's direction, or repeats with its turn."""

from typing import NamedTuple

import numpy as np

from .estimate import Fit
from .linearised import Linearised

BY_DIRECTION = 0
_CHANCE = 1e-4  # that noise alone explains so much, over all the patterns that are tried
_TELLING = 0.3  # of the squared misses
_MOST = 0.05  # radians or sizes: no encoder or gear is further off, so more is some other mistake
_ROUNDING = 1e-7  # radians or sizes


class Pattern(NamedTuple):
    """An error of one encoder that would explain this `share` of the squared misses."""

    encoder: int
    cycles: int
    """How many times it repeats in a turn, or `BY_DIRECTION`."""
    size: float
    """The play, or the amplitude."""
    share: float


def pattern_of(made: Fit, linearised: Linearised) -> Pattern | None:
    """Return the pattern that explains most of a fit's misses, if any explains more than chance would."""
    from scipy.special import fdtrc

    model, solver, table, k = made.model, made.model.solver, linearised.table, made.model.freedoms
    if made.rms < _ROUNDING * solver.units[solver.outputs[0]]:
        return None
    errors, found = linearised.unexplained(linearised.misses)[:, 0], []
    shapes = {(each, BY_DIRECTION): table.directions[:, [each]] / 2 for each in range(k) if not model.plays}
    for each, period in enumerate(solver.periods[solver.read]):
        for cycles in (1, 2) if period and not (each >= k and model.mechanism.readouts) else ():
            phases = 2 * np.pi * cycles * table.values[:, each] / period
            shapes[each, cycles] = np.column_stack([np.cos(phases), np.sin(phases)])
    if not np.isfinite(errors).all():
        return None
    for (each, cycles), shape in shapes.items():
        columns = linearised.unexplained(linearised.by_zero[..., each, None] * shape[:, None])
        sizes, _, rank, _ = np.linalg.lstsq(columns, errors, rcond=1e-6)
        share, spare = float(((columns @ sizes) ** 2).sum() / (errors @ errors)), linearised.spare - rank
        if rank and spare > 2 and share > _TELLING and np.linalg.norm(sizes) < _MOST * solver.units[solver.read[each]]:
            chance = fdtrc(rank, spare, share / rank / max(1 - share, 1e-300) * spare)
            if chance * len(shapes) < _CHANCE:
                found.append(Pattern(each, cycles, float(np.linalg.norm(sizes)), share))
    return max(found, key=lambda pattern: pattern.share, default=None)
