"""Warnings about the loads along a motion."""

from collections.abc import Iterator

import numpy as np

from locuslab.plugin import Floats

from .instants import Instants
from .loads.sharing import EQUILIBRATING, MANIPULATING


def dead_points(along: Instants) -> Floats:
    """The times, roughly, at which actuators that are not the drives lose their hold."""
    leverage = along.dynamics.leverage
    if not leverage.size or leverage.shape[1] != leverage.shape[2]:
        return np.zeros(0)
    hold = np.linalg.det(leverage)
    k = np.flatnonzero(hold[1:] * hold[:-1] < 0)
    return along.t[k] + np.diff(along.t)[k] * hold[k] / (hold[k] - hold[k + 1])


def remarks(along: Instants) -> Iterator[str]:
    """Yield a warning for a dead point, missing efforts, each idle link that would spin, and legs that cannot share."""
    if len(dead := dead_points(along)):
        yield f"Near t = {dead[0]:.3g} s the actuators pass a dead point, where the loads have no bound."
    chain = along.model.chain
    if not np.isfinite(along.efforts).all():
        t = along.t[~np.isfinite(along.efforts).all(axis=1)][0]
        yield f"At t = {t:.6g} s there are no efforts: the actuators cannot hold it, or a load is undefined."
    if chain.spins:
        torques = np.nan_to_num(np.abs(along.reactions.spin_torques)).max(axis=0)
        usual = np.nan_to_num(np.abs(along.dynamics.demands) * along.frames.weights[::-1]).max() * chain.size
        for spin, torque in zip(chain.spins, torques):
            if torque > 1e-6 * usual:
                yield (
                    f"'{chain.bodies[spin.body]}' is not symmetric about its two balls, so it would spin. "
                    f"The loads are those with that spin held, which takes up to {torque:.3g} N m."
                )
    if along.sharing and not along.sharing.complete:
        yield (
            f"Not every leg can push in any direction, so no distribution is {EQUILIBRATING} or "
            f"{MANIPULATING}: they are only weighted minima."
        )
