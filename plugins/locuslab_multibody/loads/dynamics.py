"""Exact rates and accelerations, and the wrenches that Newton and Euler ask for them. It all takes complex arrays."""

from functools import cached_property
from typing import Any

import numpy as np

from ..model.frames import RANK, Array, Frames, applied, crossed
from .dynamics_model import Rig


def _bracket(a: Array, b: Array) -> Array:
    """The rate of a screw `b` that is fixed in a body with the twist `a`."""
    linear = crossed(a[..., :3], b[..., 3:]) + crossed(a[..., 3:], b[..., :3])
    return np.concatenate([crossed(a[..., :3], b[..., :3]), linear], axis=-1)


class Dynamics:
    """At solved poses, given the time and the drives' rates and accelerations at each."""

    def __init__(self, rig: Rig, frames: Frames, t: Array, rates: Array, accelerations: Array) -> None:
        self.rig, self.frames, self.t = rig, frames, t
        self.drive_rates, self.drive_accelerations = rates, accelerations
        scales = rig.layout.scales[rig.passive]
        passive = frames.jacobian[..., rig.passive] * scales
        bases, triangles = np.linalg.qr(passive.real, mode="complete")
        rows, self.null = bases[..., : len(scales)].mT, bases[..., len(scales) :]
        """(poses, rows, redundant constraints): the loop wrenches that can act with no load at all."""
        self.regular = np.abs(np.diagonal(triangles, axis1=1, axis2=2)).min(axis=1, initial=1) > RANK
        """Elsewhere the drives do not decide the rates, and all that follows means nothing."""
        square = np.where(self.regular[:, None, None], rows @ passive, np.eye(len(scales)))
        self.inverse = scales[:, None] * np.linalg.solve(square, rows)
        """A left inverse of the Jacobian's passive columns."""

    @cached_property
    def gains(self) -> Array:
        """(poses, columns, drives): each column's rate for a unit rate of each drive."""
        rig, jacobian = self.rig, self.frames.jacobian
        gains = np.zeros((self.frames.count, jacobian.shape[2], len(rig.driven)), jacobian.dtype)
        gains[:, rig.driven] = np.eye(len(rig.driven))
        gains[:, rig.passive] = -self.inverse @ jacobian[..., rig.driven]
        return gains

    def _summed(self, twists: Array) -> Array:
        """For each body, those of the columns that lead to it."""
        return self.rig.layout.paths[:, self.rig.layout.joint] @ twists

    @cached_property
    def rates(self) -> Array:
        return applied(self.gains, self.drive_rates)

    @cached_property
    def twists(self) -> Array:
        """Of the bodies."""
        return self._summed(self.frames.screws * self.rates[..., None])

    @cached_property
    def _drifts(self) -> Array:
        """What each column adds to an acceleration because its screw moves."""
        return _bracket(self.twists[:, self.rig.layout.carrier], self.frames.screws) * self.rates[..., None]

    @cached_property
    def accelerations(self) -> Array:
        found = applied(self.gains, self.drive_accelerations)
        found[:, self.rig.passive] -= applied(self.inverse, self.frames.rows(self._drifts).sum(axis=2))
        return found

    @cached_property
    def demands(self) -> Array:
        """(poses, bodies, 6): the wrench that its joints must put on each body."""
        rig, frames, bodies = self.rig, self.frames, np.arange(len(self.rig.masses))
        changes = self._summed(frames.screws * self.accelerations[..., None] + self._drifts)
        spin, spin_up = self.twists[..., :3], changes[..., :3]
        arms = frames.carried(bodies, rig.centres) - rig.chain.centre
        velocity = self.twists[..., 3:] + crossed(spin, arms)
        forces = rig.masses[:, None] * (
            changes[..., 3:] + crossed(spin_up, arms) + crossed(spin, velocity) - rig.gravity
        )
        tensors = frames.rotations @ rig.tensors @ frames.rotations.mT
        moments = applied(tensors, spin_up) + crossed(spin, applied(tensors, spin)) + crossed(arms, forces)
        for load in rig.loads:
            force, moment = self.external(load.force), self.external(load.moment)
            forces[:, load.body] -= force
            moments[:, load.body] -= moment + crossed(
                frames.carried([load.body], load.at)[:, 0] - rig.chain.centre, force
            )
        return np.concatenate([moments, forces], axis=-1)

    def external(self, formulas: Any) -> Array:
        values = np.stack([formula(self.t) + 0 * self.t for formula in formulas], axis=-1)
        return np.where(np.isfinite(values), values, np.nan)

    @cached_property
    def carried(self) -> Array:
        """(poses, joints, 6): what each joint would carry if the loops were cut."""
        return self.rig.layout.paths.T @ self.demands

    @cached_property
    def open_efforts(self) -> Array:
        """The same, along each column."""
        return (self.frames.screws * self.carried[:, self.rig.layout.joint]).sum(axis=-1)

    @cached_property
    def needed(self) -> Array:
        """(poses, drives): the efforts, were the drives the actuators."""
        return applied(self.gains.mT, self.open_efforts)

    @cached_property
    def leverage(self) -> Array:
        """(poses, drives, actuators): what a unit effort of each actuator gives towards those."""
        return self.gains[:, self.rig.actuated].mT

    @cached_property
    def holds(self) -> Array:
        """Can the actuators give any such efforts?"""
        rig = self.rig
        if not len(rig.driven) or {*rig.driven} <= {*rig.actuated}:
            return self.regular
        scaled = self.leverage.real * rig.layout.scales[rig.driven, None] / rig.layout.scales[rig.actuated]
        return self.regular & (np.linalg.svd(scaled, compute_uv=False)[:, -1] > RANK)

    def shared(self, compliance: Array | None = None) -> Array:
        """The efforts u that make uᵀQu least, given Q⁻¹. By default Q is the identity."""
        if self.rig.actuators == self.rig.drives:
            return self.needed
        leverage, size = self.leverage, len(self.rig.driven)
        if leverage.shape[2] == size:
            spread, square = np.eye(size), leverage
        else:
            spread = leverage.mT if compliance is None else compliance @ leverage.mT
            square = leverage @ spread
        square = np.where(self.holds[:, None, None], square, np.eye(size))
        return applied(spread, np.linalg.solve(square, self.needed[..., None])[..., 0])
