"""The efforts' derivatives by the drives' position, rate and acceleration.

This is forward automatic differentiation, with the derivative in a complex number's imaginary part: nothing is
subtracted, so it is exact to rounding. The pose moves along the implicit function's tangent.
"""

from collections.abc import Callable, Iterator

import numpy as np

from locuslab.plugin import Control, mechanics

from ..model.frames import Array, Frames
from .dynamics import Dynamics

_STEP = 1e-40
_ENTRIES_AT_ONCE = 2_000_000  # of the largest matrices, over all the poses that are nudged together
ORDERS = "d_position", "d_rate", "d_acceleration"


def _tangent(at: Dynamics, drive: int) -> dict[str, Array]:
    """Return the rate of each of the chain's variables, by name, for a unit rate of one drive."""
    chain, topology, frames, gains = at.model.chain, at.model.topology, at.frames, at.gains[..., drive]
    rates = {
        name: gains[:, topology.column(k) + part]
        for k, joint in enumerate(chain.joints)
        for part, name in enumerate(joint.coordinates)
    }
    spins = topology.paths[:, topology.joint] @ (frames.screws[..., :3] * gains[..., None])
    for joint, body in chain.balls:
        rates |= zip(joint.quaternion, mechanics.Quaternion(0, *spins[:, body].T / 2) @ frames.orientation(body))
    return rates


def effort_derivatives(
    at: Dynamics, efforts: Callable[[Dynamics], Array], control: Control | None = None
) -> dict[str, Array]:
    """Return the efforts' (poses, actuators, drives) derivatives by each of `ORDERS`. Raises `Cancelled`.

    Several drives are nudged in one batch of poses, since walking the chain costs little more for many than for one.
    """
    model, poses, count = at.model, at.frames.count, len(at.model.drives)
    columns, rows = len(model.topology.joint), at.frames.jacobian.shape[1]
    size = _ENTRIES_AT_ONCE // (poses * max(columns, rows, 16) ** 2 or 1) + 1
    found = np.zeros((len(ORDERS), count, poses, len(model.actuators)))
    for first in range(0, count, size):
        if control:
            control.check()
            control.searched = first / count
        drives = range(first, min(first + size, count))
        for order, nudged in enumerate(_nudged(at, drives)):
            found[order, drives] = efforts(nudged).imag.reshape(len(drives), poses, -1) / _STEP
    return dict(zip(ORDERS, np.moveaxis(found, 1, -1)))


def _nudged(at: Dynamics, drives: range) -> Iterator[Dynamics]:
    """For each of `ORDERS`, all the poses once for each drive, with an imaginary step in that order of that drive."""
    model, copies, tangents = at.model, len(drives), [_tangent(at, drive) for drive in drives]
    still = {name: np.tile(at.frames.x[name], copies) for name in tangents[0]}
    moved = {name: x + _STEP * 1j * np.concatenate([each[name] for each in tangents]) for name, x in still.items()}
    step = _STEP * 1j * np.eye(len(model.drives))[drives].repeat(at.frames.count, axis=0)
    t, frames = np.tile(at.t, copies), Frames(model.chain, still)
    rates, accelerations = (np.tile(each, (copies, 1)) + 0j for each in (at.drive_rates, at.drive_accelerations))
    yield Dynamics(model, Frames(model.chain, moved), t, rates, accelerations)
    yield Dynamics(model, frames, t, rates + step, accelerations)
    yield Dynamics(model, frames, t, rates, accelerations + step)
