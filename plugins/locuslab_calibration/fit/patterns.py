"""Recognise a misfit that has a pattern: one that changes with an input's direction, or repeats with its turn."""

from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats

from .estimate import Fit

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


def pattern_of(made: Fit) -> Pattern | None:
    """Return the pattern that explains most of a fit's misses, if any explains more than chance would."""
    from scipy.special import fdtrc

    model, solver, posed = made.model, made.model.solver, made.encoders < 0
    posed &= ~np.isin(np.flatnonzero(made.used), made.suspects)
    k, units = model.freedoms, solver.units[solver.outputs]
    if made.negative or not (posed.any() and len(made.directions)) or made.rms < _ROUNDING * units[0]:
        return None
    poses = solver.held(made.places[posed], made.values)
    rates = poses.rates[:, solver.outputs]
    by_zero = model.by_zero(poses)
    table = made.table.only(made.used).only(posed)
    weights = 1 / np.sqrt((by_zero**2) @ model.noise**2)[..., None]
    rows = weights * model.by_unknown(rates, by_zero, table.directions[:, None]) * model.columns @ made.directions.T
    basis = np.linalg.qr(rows.reshape(-1, rows.shape[2])).Q

    def unexplained(columns: Floats) -> Floats:
        flat = (weights * columns).reshape(len(basis), -1)
        return flat - basis @ (basis.T @ flat)

    errors, found = unexplained(made.residuals[posed, k:, None])[:, 0], []
    shapes = {(each, BY_DIRECTION): table.directions[:, [each]] / 2 for each in range(k) if not model.plays}
    for each, period in enumerate(solver.periods[solver.read]):
        for cycles in (1, 2) if period and not (each >= k and model.mechanism.readouts) else ():
            phases = 2 * np.pi * cycles * table.values[:, each] / period
            shapes[each, cycles] = np.column_stack([np.cos(phases), np.sin(phases)])
    if not np.isfinite(errors).all():
        return None
    for (each, cycles), shape in shapes.items():
        columns = unexplained(by_zero[..., each, None] * shape[:, None])
        sizes, _, rank, _ = np.linalg.lstsq(columns, errors, rcond=1e-6)
        share, spare = float(((columns @ sizes) ** 2).sum() / (errors @ errors)), len(errors) - basis.shape[1] - rank
        if rank and spare > 2 and share > _TELLING and np.linalg.norm(sizes) < _MOST * solver.units[solver.read[each]]:
            chance = fdtrc(rank, spare, share / rank / max(1 - share, 1e-300) * spare)
            if chance * len(shapes) < _CHANCE:
                found.append(Pattern(each, cycles, float(np.linalg.norm(sizes)), share))
    return max(found, key=lambda pattern: pattern.share, default=None)
