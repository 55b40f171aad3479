"""The joints' reactions, and which of them rigid-body mechanics determines.

Here a reaction is [fx, fy, fz, mx, my, mz], parent on child, about the joint as the child carries it.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..model.frames import RANK, Array, applied, crossed
from .dynamics import Dynamics

COMPONENTS = "fx", "fy", "fz", "mx", "my", "mz"
WORLD, BODY = AXES = "world", "body"


class Verdict(NamedTuple):
    """On reactions from elsewhere, at each pose. Both are forces: a moment counts over the chain's size."""

    work: Array
    """The largest part along a joint's free motion, which an ideal joint cannot carry."""
    distance: Array
    """From the nearest reactions that balance every body, with any efforts."""


class Reactions:
    """Every solution is `one` + `family` z."""

    def __init__(self, dynamics: Dynamics, efforts: Array) -> None:
        self.dynamics, self.frames, self.rig, self.efforts = dynamics, dynamics.frames, dynamics.rig, efforts
        self._units = np.repeat([1, self.rig.chain.size], 3)
        self._applied = np.zeros_like(dynamics.open_efforts)
        self._applied[:, self.rig.actuated] = efforts
        missing = (self._applied - dynamics.open_efforts)[:, self.rig.passive]
        self._multipliers = applied(dynamics.inverse.mT, missing)
        self.spin_torques = self._multipliers[:, 6 * len(self.rig.chain.cuts) :]
        """What it takes to keep each idle link from spinning."""

    def _through_joints(self, multipliers: Array) -> Array:
        """(poses, any, joints, 6) wrenches, from (poses, any, rows) multipliers."""
        chain, layout, split = self.rig.chain, self.rig.layout, 6 * len(self.rig.chain.cuts)
        loops = multipliers[..., :split].reshape(*multipliers.shape[:2], len(chain.cuts), 6) * self.frames.weights
        wrenches = layout.loops.T @ loops
        if chain.spins:
            torques = multipliers[..., split:, None] * self.frames.lines[:, None]
            wrenches[..., :3] += layout.paths[[spin.body for spin in chain.spins]].T @ torques
        return wrenches

    @cached_property
    def _wrenches(self) -> Array:
        """About the centre, with the actuators' efforts in them."""
        return self.dynamics.carried + self._through_joints(self._multipliers[:, None])[:, 0]

    def _at_joints(self, wrenches: Array) -> Array:
        arms = (self.frames.places - self.rig.chain.centre)[:, None]
        return np.concatenate([wrenches[..., 3:], wrenches[..., :3] - crossed(arms, wrenches[..., 3:])], axis=-1)

    @cached_property
    def one(self) -> Array:
        """(poses, joints, 6), in world axes."""
        found, rig = self._at_joints(self._wrenches[:, None])[:, 0], self.rig
        for joint, column, effort in zip(rig.actuators, rig.actuated, self.efforts.T):
            part = slice(0, 3) if rig.layout.slides[column] else slice(3, 6)
            found[:, joint, part] -= effort[:, None] * self.frames.axes[:, column]
        return found

    @cached_property
    def family(self) -> Array:
        """(poses, redundant constraints, joints, 6), with forces of order one."""
        return self._at_joints(self._through_joints(self.dynamics.null.mT * self.rig.chain.size))

    @cached_property
    def _in_bodies(self) -> tuple[Array, Array]:
        rotations = self.frames.rotations[:, [joint.child for joint in self.rig.chain.joints]]
        both = np.concatenate([self.one[:, None], self.family], axis=1).transpose(0, 2, 1, 3)
        turned = (both.reshape(*both.shape[:2], -1, 3) @ rotations).reshape(both.shape).transpose(0, 2, 1, 3)
        return turned[:, 0], turned[:, 1:]

    def _in(self, axes: str) -> tuple[Array, Array]:
        return (self.one, self.family) if axes == WORLD else self._in_bodies

    def known(self, axes: str) -> Array:
        """(poses, joints, 6), with NaN for what is not determined."""
        one, family = self._in(axes)
        return np.where(np.einsum("nkjc,nkjc->njc", family, family) < (RANK * self._units) ** 2, one, np.nan)

    def combined(self, weights: Array, axes: str) -> Array:
        """A sum of components with (joints, 6) weights, or NaN. It may be determined though its terms are not."""
        one, family = self._in(axes)
        free = np.linalg.norm(np.tensordot(family, weights), axis=1)
        return np.where(free <= RANK * np.linalg.norm(weights * self._units), np.tensordot(one, weights), np.nan)

    @cached_property
    def residual(self) -> Array:
        """The largest miss in any body's balance or along any joint's freedom, over the largest demand."""
        chain, layout, demands = (
            self.rig.chain,
            self.rig.layout,
            self.dynamics.demands[:, 1:] * self.frames.weights[::-1],
        )
        bodies = np.arange(1, len(chain.bodies))[:, None]
        signs = 1.0 * (bodies == [each.child for each in chain.joints]) - (
            bodies == [each.parent for each in chain.joints]
        )
        unbalanced = np.abs(signs @ self._wrenches * self.frames.weights[::-1] - demands).max(axis=(1, 2))
        along = (self.frames.screws * self._wrenches[:, layout.joint]).sum(axis=-1) - self._applied
        miss = np.maximum(unbalanced, np.abs(along * layout.scales).max(axis=1) / chain.size)
        return miss / np.maximum(np.abs(demands).max(axis=(1, 2)), 1e-300)

    def judged(self, theirs: Array) -> Verdict:
        """(poses, joints, 6) reactions in world axes."""
        layout, count, scaled = self.rig.layout, self.frames.count, theirs / self._units
        own = scaled[:, layout.joint]
        along = (np.where(layout.slides[:, None], own[..., :3], own[..., 3:]) * self.frames.axes).sum(axis=-1)
        away = (scaled - self.one / self._units).reshape(count, -1)
        spare = np.linalg.svd(self.dynamics.leverage)[2][:, len(self.rig.driven) :].swapaxes(0, 1)
        others = (Reactions(self.dynamics, self.efforts + each).one - self.one for each in spare)
        family = np.concatenate([self.family, *(each[:, None] for each in others)], axis=1) / self._units
        basis = np.linalg.qr(family.reshape(count, family.shape[1], away.shape[1]).mT)[0]
        return Verdict(
            np.abs(along).max(axis=1), np.linalg.norm(away - applied(basis, applied(basis.mT, away)), axis=1)
        )
