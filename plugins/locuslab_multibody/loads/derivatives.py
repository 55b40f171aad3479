"""The efforts' derivatives by the drives' position, rate and acceleration.

This is forward automatic differentiation, with the derivative in a complex number's imaginary part: nothing is
subtracted, so it is exact to rounding. The pose moves along the implicit function's tangent.
"""

from collections.abc import Callable

import numpy as np

from ..model.frames import Array, Frames
from ..model.poses import product
from .dynamics import Dynamics

_STEP = 1e-40
ORDERS = "d_position", "d_rate", "d_acceleration"


def _tangent(at: Dynamics, drive: int) -> dict[str, Array]:
    """The variables' rates for a unit rate of one drive."""
    chain, layout, frames, gains = at.rig.chain, at.rig.layout, at.frames, at.gains[..., drive]
    rates = {
        name: gains[:, layout.column(k) + part]
        for k, joint in enumerate(chain.joints)
        for part, name in enumerate(joint.coordinates)
    }
    spins = layout.paths[:, layout.joint] @ (frames.screws[..., :3] * gains[..., None])
    for joint, body in chain.balls:
        rates |= zip(joint.quaternion, product((0, *spins[:, body].T / 2), tuple(frames.turns[:, body].T)))
    return rates


def effort_derivatives(at: Dynamics, efforts: Callable[[Dynamics], Array]) -> dict[str, Array]:
    """Each is (poses, actuators, drives)."""
    rig, count = at.rig, len(at.rig.drives)
    found = np.zeros((len(ORDERS), at.frames.count, count, len(rig.actuators)))
    for drive, nudge in enumerate(_STEP * 1j * np.eye(count)):
        tangent = _tangent(at, drive)
        for order, (place, rate, acceleration) in enumerate(np.eye(3)):
            x = {name: at.frames.x[name] + place * _STEP * 1j * slope for name, slope in tangent.items()}
            rates, accelerations = at.drive_rates + rate * nudge, at.drive_accelerations + acceleration * nudge
            found[order, :, drive] = (
                efforts(Dynamics(rig, Frames(rig.chain, x), at.t, rates, accelerations)).imag / _STEP
            )
    return dict(zip(ORDERS, found.mT))
