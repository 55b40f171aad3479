"""All that is known at some solved points of a motion. NaN stands for what is not determined."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Control, Floats

from .loads.derivatives import effort_derivatives
from .loads.dynamics import Dynamics
from .loads.dynamics_model import DynamicsModel
from .loads.reactions import BODY, Reactions
from .loads.sharing import LoadSharing, Platform
from .model.chain import SPHERICAL
from .model.frames import Array, Frames


class Actuation(NamedTuple):
    """A model in SI units, and how its actuators share the load. Without a platform, theirs has the least norm."""

    model: DynamicsModel
    platform: Platform | None
    distribution: str
    metres: float = 1.0
    """The size of the study's length unit."""

    @property
    def factors(self) -> Floats:
        """For each column, what takes its coordinate from the study's unit to SI."""
        return np.where(self.model.topology.slides, self.metres, 1.0)

    def efforts(self, dynamics: Dynamics) -> Array:
        """Return the (poses, actuators) efforts of this distribution."""
        if self.platform:
            return LoadSharing(self.platform, dynamics).efforts(self.distribution)
        return dynamics.shared()


class Instants:
    """The motion and the loads at some solved points, each worked out when it is first read.

    The `frames` and the motion are in the study's length unit. The loads, and all of `dynamics`, are in SI units.

    A chain with one freedom and no drive has no time, and then only its poses mean anything.
    """

    def __init__(self, actuation: Actuation, frames: Frames, t: Floats, rates: Floats, accelerations: Floats) -> None:
        self.actuation, self.model, self.frames, self.t = actuation, actuation.model, frames, t
        self._drives = rates, accelerations
        self._known: dict[str, Floats] = {}

    @cached_property
    def dynamics(self) -> Dynamics:
        frames, metres = self.frames, self.actuation.metres
        if metres != 1:
            x = {name: values * (metres if name.endswith(" slide") else 1) for name, values in frames.x.items()}
            frames = Frames(self.model.chain, x)
        rates, accelerations = (each * self.actuation.factors[self.model.driven] for each in self._drives)
        return Dynamics(self.model, frames, self.t, rates, accelerations)

    @cached_property
    def coordinates(self) -> Floats:
        """The (instants, columns) coordinates. A ball's are its child's rotation vector, in its parent's axes."""
        columns = []
        for joint in self.model.chain.joints:
            columns += [self.frames.x[name] for name in joint.coordinates]
            if joint.kind == SPHERICAL:
                parent, child = map(self.frames.orientation, (joint.parent, joint.child))
                columns += (parent.conjugate() @ child).rotation_vector()
        return np.column_stack(columns)

    @cached_property
    def rates(self) -> Floats:
        """The (instants, columns) rates of the joints."""
        return _where(self.dynamics.equilibrium.regular, self.dynamics.rates / self.actuation.factors)

    @cached_property
    def accelerations(self) -> Floats:
        """The (instants, columns) accelerations of the joints."""
        return _where(self.dynamics.equilibrium.regular, self.dynamics.accelerations / self.actuation.factors)

    @cached_property
    def efforts(self) -> Floats:
        """The (instants, actuators) forces and torques of the actuators."""
        return _where(self.dynamics.holds, self.actuation.efforts(self.dynamics))

    @cached_property
    def powers(self) -> Floats:
        """The (instants, actuators) power that each actuator puts in, in watts."""
        return self.efforts * self.dynamics.rates[:, self.model.actuated]

    @cached_property
    def spring_forces(self) -> Floats:
        """The (instants, springs) force with which each spring and its damper hold their ends apart."""
        return np.reshape([push for _, _, push in self.dynamics.springs], (-1, len(self.t))).T

    @cached_property
    def derivatives(self) -> dict[str, Floats]:
        return self.work_out_derivatives()

    def work_out_derivatives(self, control: Control | None = None) -> dict[str, Floats]:
        """The efforts' derivatives by order, each (instants, actuators, drives). `control` watches and cancels."""
        found = effort_derivatives(self.dynamics, self.actuation.efforts, control)
        factors = self.actuation.factors[self.model.driven]
        return {order: _where(self.dynamics.holds, values * factors) for order, values in found.items()}

    @cached_property
    def reactions(self) -> Reactions:
        return Reactions(self.dynamics, self.efforts)

    def known(self, axes: str) -> Floats:
        """Return the (instants, joints, 6) reactions in world or body axes."""
        if axes not in self._known:
            self._known[axes] = _where(self.dynamics.holds, self.reactions.known(axes))
        return self._known[axes]

    @cached_property
    def forces(self) -> Floats:
        """The (instants, joints) sizes of the forces' determined parts in body axes. The whole force is no smaller."""
        parts = self.known(BODY)[..., :3]
        return np.where(np.isnan(parts).all(axis=2), np.nan, np.linalg.norm(np.nan_to_num(parts), axis=2))

    @cached_property
    def sharing(self) -> LoadSharing | None:
        """How the platform's legs share its load, or None if there is no platform with spare actuators."""
        return LoadSharing(self.actuation.platform, self.dynamics) if self.actuation.platform else None


def _where(valid: Array, values: Array) -> Floats:
    return np.where(valid.reshape(-1, *[1] * (values.ndim - 1)), values, np.nan)
