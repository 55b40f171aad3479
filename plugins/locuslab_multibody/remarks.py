"""Warnings about the loads along a motion."""

import math
from collections.abc import Iterator

import numpy as np

from locuslab.plugin import Floats, Values

from .instants import Instants
from .loads.dynamics_model import DynamicsModel
from .loads.sharing import EQUILIBRATING, MANIPULATING
from .model.parts import bend_of
from .model.systems import MotionLaw

_MEANT = 0.35  # radians: a slide that is further off the line of its pins is no cylinder


def dead_points(along: Instants) -> Floats:
    """The times, roughly, at which actuators that are not the drives lose their hold."""
    leverage = along.dynamics.leverage
    if not leverage.size or leverage.shape[1] != leverage.shape[2]:
        return np.zeros(0)
    hold = np.linalg.det(leverage)
    k = np.flatnonzero(hold[1:] * hold[:-1] < 0)
    return along.t[k] + np.diff(along.t)[k] * hold[k] / (hold[k] - hold[k + 1])


def _jump_in_speed(law: MotionLaw, end: float) -> float | None:
    """Return a time at which a drive's speed jumps. A smooth change of speed vanishes as the times close in on it."""
    low, high, jumps, fastest = 0.0, end, list[float](), 0.0
    for count in (4097, 65, 65):
        times = np.linspace(low, high, count)
        speeds = np.nan_to_num(np.diff(law.at(times) + 0 * times) / np.diff(times))
        changes, fastest = np.abs(speeds[2:] - speeds[:-2]), max(fastest, np.abs(speeds).max())
        k = int(changes.argmax())
        low, high = times[k], times[k + 3]
        jumps.append(changes[k])
    return (
        (low + high) / 2 if jumps[-1] > max(0.5 * jumps[0], 1e-4 * fastest) and 1e-4 < high / end < 1 - 1e-4 else None
    )


def about_the_study(p: Values, model: DynamicsModel, end: float) -> Iterator[str]:
    """Yield a warning for each drive whose speed jumps before the time `end`, and for each strut that is bent."""
    for joint, law in zip(model.drives, model.laws):
        if (t := _jump_in_speed(law, end)) is not None:
            yield (
                f"The speed of '{model.chain.joints[joint].name}' jumps at t = {t:.4g} s. The impulse that this "
                "takes is left out of the loads, and a smooth step would need none."
            )
    for joint in p.joints:
        if 1e-5 < bend_of(p, joint) < _MEANT:
            yield (
                f"'{joint.name}' slides {math.degrees(bend_of(p, joint)):.2g}° off the line between its pins, "
                "so it carries a side load. Clear its axis, and it aims from pin to pin."
            )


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
        usual = np.nan_to_num(np.abs(along.dynamics.demands) * along.dynamics.frames.weights[::-1]).max() * chain.size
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
