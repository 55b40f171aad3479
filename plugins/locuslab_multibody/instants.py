"""All that is known at some solved points of a motion. NaN stands for what is not determined."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Control, Floats

from .loads.derivatives import effort_derivatives
from .loads.dynamics import Dynamics
from .loads.dynamics_model import Rig
from .loads.reactions import BODY, Reactions
from .loads.sharing import Platform, Sharing
from .model.chain import SPHERICAL
from .model.frames import Array, Frames
from .model.poses import conjugate, product


class Duty(NamedTuple):
    """A rig, and how its actuators share the load."""

    rig: Rig
    platform: Platform | None
    distribution: str

    def efforts(self, dynamics: Dynamics) -> Array:
        return Sharing(self.platform, dynamics).efforts(self.distribution) if self.platform else dynamics.shared()


class Instants:
    """With no drives and one freedom there is no time, and only the poses mean anything."""

    def __init__(self, duty: Duty, frames: Frames, t: Floats, rates: Floats, accelerations: Floats) -> None:
        self.duty, self.rig, self.frames, self.t = duty, duty.rig, frames, t
        self._drives = rates, accelerations
        self._known: dict[str, Floats] = {}

    @cached_property
    def dynamics(self) -> Dynamics:
        return Dynamics(self.rig, self.frames, self.t, *self._drives)

    @cached_property
    def coordinates(self) -> Floats:
        """(instants, columns). A ball's are the rotation vector of its child, in its parent's axes."""
        columns = []
        for joint in self.rig.chain.joints:
            columns += [self.frames.x[name] for name in joint.coordinates]
            if joint.kind == SPHERICAL:
                parent, child = (tuple(self.frames.turns[:, body].T) for body in (joint.parent, joint.child))
                scalar, *vector = product(conjugate(parent), child)
                sine = np.maximum(np.linalg.norm(vector, axis=0), 1e-300)
                columns += [part / sine * np.copysign(2 * np.arctan2(sine, np.abs(scalar)), scalar) for part in vector]
        return np.column_stack(columns)

    @cached_property
    def rates(self) -> Floats:
        return _where(self.dynamics.regular, self.dynamics.rates)

    @cached_property
    def accelerations(self) -> Floats:
        return _where(self.dynamics.regular, self.dynamics.accelerations)

    @cached_property
    def efforts(self) -> Floats:
        return _where(self.dynamics.holds, self.duty.efforts(self.dynamics))

    @cached_property
    def derivatives(self) -> dict[str, Floats]:
        return self.work_out_derivatives()

    def work_out_derivatives(self, control: Control | None = None) -> dict[str, Floats]:
        """The efforts' derivatives by order, each (instants, actuators, drives). `control` watches and cancels."""
        found = effort_derivatives(self.dynamics, self.duty.efforts, control)
        return {order: _where(self.dynamics.holds, values) for order, values in found.items()}

    @cached_property
    def reactions(self) -> Reactions:
        return Reactions(self.dynamics, self.efforts)

    def known(self, axes: str) -> Floats:
        """(instants, joints, 6) reactions."""
        if axes not in self._known:
            self._known[axes] = _where(self.dynamics.holds, self.reactions.known(axes))
        return self._known[axes]

    @cached_property
    def forces(self) -> Floats:
        """(instants, joints): the size of each force's determined part in body axes. The whole is no smaller."""
        parts = self.known(BODY)[..., :3]
        return np.where(np.isnan(parts).all(axis=2), np.nan, np.linalg.norm(np.nan_to_num(parts), axis=2))

    @cached_property
    def sharing(self) -> Sharing | None:
        return Sharing(self.duty.platform, self.dynamics) if self.duty.platform else None


def _where(valid: Array, values: Array) -> Floats:
    return np.where(valid.reshape(-1, *[1] * (values.ndim - 1)), values, np.nan)
