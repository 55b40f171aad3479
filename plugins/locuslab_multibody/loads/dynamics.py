"""Inverse dynamics: exact rates and accelerations, and the efforts that they need. Arrays may be complex."""

from functools import cached_property
from typing import Any

import numpy as np

from locuslab.plugin import mechanics

from ..model.frames import Array, Frames
from .dynamics_model import DynamicsModel


class Dynamics:
    """Inverse dynamics at solved poses, from their times and the drives' (poses, drives) rates and accelerations."""

    def __init__(self, model: DynamicsModel, frames: Frames, t: Array, rates: Array, accelerations: Array) -> None:
        self.model, self.frames, self.t = model, frames, t
        self.drive_rates, self.drive_accelerations = rates, accelerations
        passive = frames.jacobian[..., model.passive]
        self.equilibrium = mechanics.Equilibrium(passive, model.topology.scales[model.passive])
        """The loops' forces that hold the passive joints. Where it is not regular, all that follows means nothing."""

    @cached_property
    def gains(self) -> Array:
        """The (poses, columns, drives) rate of each column for a unit rate of each drive."""
        model, jacobian = self.model, self.frames.jacobian
        gains = np.zeros((self.frames.count, jacobian.shape[2], len(model.driven)), jacobian.dtype)
        gains[:, model.driven] = np.eye(len(model.driven))
        gains[:, model.passive] = -self.equilibrium.inverse @ jacobian[..., model.driven]
        return gains

    def _summed(self, twists: Array) -> Array:
        """Add up, for each body, the (poses, columns, 6) twists of the columns that lead to it."""
        return self.model.topology.paths[:, self.model.topology.joint] @ twists

    @cached_property
    def rates(self) -> Array:
        """The (poses, columns) rates of the joints."""
        return mechanics.matvec(self.gains, self.drive_rates)

    @cached_property
    def twists(self) -> Array:
        """The (poses, bodies, 6) twists of the bodies."""
        return self._summed(self.frames.screws * self.rates[..., None])

    @cached_property
    def _drifts(self) -> Array:
        """What each column adds to an acceleration because its screw moves."""
        return (
            mechanics.screw_rate(self.twists[:, self.model.topology.carrier], self.frames.screws)
            * self.rates[..., None]
        )

    @cached_property
    def accelerations(self) -> Array:
        """The (poses, columns) accelerations of the joints."""
        found = mechanics.matvec(self.gains, self.drive_accelerations)
        found[:, self.model.passive] -= mechanics.matvec(
            self.equilibrium.inverse, self.frames.rows(self._drifts).sum(axis=2)
        )
        return found

    @cached_property
    def demands(self) -> Array:
        """The (poses, bodies, 6) wrench that its joints must put on each body."""
        model, frames, bodies = self.model, self.frames, np.arange(len(self.model.masses))
        twist_rates = self._summed(frames.screws * self.accelerations[..., None] + self._drifts)
        arms = frames.carried(bodies, model.centres) - model.chain.centre
        tensors = frames.rotations @ model.tensors @ frames.rotations.mT
        wrenches = mechanics.newton_euler(model.masses, tensors, arms, self.twists, twist_rates, model.gravity)
        for load in model.loads:
            arm = frames.carried([load.body], load.at)[:, 0] - model.chain.centre
            wrenches[:, load.body] -= mechanics.wrench_of(self.external(load.force), arm, self.external(load.moment))
        for spring, (arms, line, push) in zip(model.springs, self.springs):
            for end, arm, sign in zip(spring.ends, arms, (-1, 1)):
                wrenches[:, end.body] -= mechanics.wrench_of(sign * push[:, None] * line, arm)
        return wrenches

    @cached_property
    def springs(self) -> list[tuple[Array, Array, Array]]:
        """For each spring: its (2, poses, 3) ends from the chain's centre, its direction, and its push apart."""
        found = []
        for spring in self.model.springs:
            bodies = [end.body for end in spring.ends]
            arms = self.frames.carried(bodies, [end.at for end in spring.ends]) - self.model.chain.centre
            line, speeds = arms[:, 1] - arms[:, 0], mechanics.point_velocity(self.twists[:, bodies], arms)
            length = np.sqrt((line * line).sum(axis=1))
            rate = ((speeds[:, 1] - speeds[:, 0]) * line).sum(axis=1) / length
            push = spring.stiffness * (spring.free_length - length) - spring.damping * rate
            found.append((arms.swapaxes(0, 1), line / length[:, None], push))
        return found

    def external(self, formulas: Any) -> Array:
        """Return the (poses, 3) values of a load's three formulas in time, with NaN where they are not finite."""
        values = np.stack([formula(self.t) + 0 * self.t for formula in formulas], axis=-1)
        return np.where(np.isfinite(values), values, np.nan)

    @cached_property
    def carried(self) -> Array:
        """The (poses, joints, 6) wrench that each joint would carry if the loops were cut."""
        return self.model.topology.paths.T @ self.demands

    @cached_property
    def open_efforts(self) -> Array:
        """The (poses, columns) effort that each column would need if the loops were cut."""
        return (self.frames.screws * self.carried[:, self.model.topology.joint]).sum(axis=-1)

    @cached_property
    def needed(self) -> Array:
        """The (poses, drives) efforts that would be needed if the drives were the actuators."""
        return mechanics.matvec(self.gains.mT, self.open_efforts)

    @cached_property
    def leverage(self) -> Array:
        """The (poses, drives, actuators) share of the `needed` efforts that a unit effort of each actuator gives."""
        return self.gains[:, self.model.actuated].mT

    @cached_property
    def holds(self) -> Array:
        """Whether at each pose the drives decide the rates, and the actuators can give any `needed` efforts."""
        model = self.model
        if not len(model.driven) or {*model.driven} <= {*model.actuated}:
            return self.equilibrium.regular
        scaled = self.leverage.real * model.topology.scales[model.driven, None] / model.topology.scales[model.actuated]
        return self.equilibrium.regular & (np.linalg.svd(scaled, compute_uv=False)[:, -1] > mechanics.RANK_TOLERANCE)

    def shared(self, compliance: Array | None = None) -> Array:
        """Return the (poses, actuators) efforts u that make uᵀQu least, where `compliance` is Q⁻¹ or the identity."""
        if self.model.actuators == self.model.drives:
            return self.needed
        leverage, size = self.leverage, len(self.model.driven)
        if leverage.shape[2] == size:
            spread, square = np.eye(size), leverage
        else:
            spread = leverage.mT if compliance is None else compliance @ leverage.mT
            square = leverage @ spread
        square = np.where(self.holds[:, None, None], square, np.eye(size))
        return mechanics.matvec(spread, np.linalg.solve(square, self.needed[..., None])[..., 0])
