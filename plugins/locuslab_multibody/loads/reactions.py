"""The joints' reactions, and which of them rigid-body mechanics determines.

Here a reaction is [fx, fy, fz, mx, my, mz], parent on child, about the joint as the child carries it.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from locuslab.plugin import mechanics

from ..model.frames import Array
from .dynamics import Dynamics

COMPONENTS = "fx", "fy", "fz", "mx", "my", "mz"
WORLD, BODY = AXES = "world", "body"


class ReactionErrors(NamedTuple):
    """How wrong another program's reactions are at each pose, in newtons. A moment counts over the chain's size."""

    work: Array
    """The largest part along a joint's free motion, which an ideal joint cannot carry."""
    distance: Array
    """The distance from the nearest reactions that balance every body, with any efforts."""


class Reactions:
    """The joints' reactions under (poses, actuators) efforts. Each solution is `one` plus a sum from `family`."""

    def __init__(self, dynamics: Dynamics, efforts: Array) -> None:
        self.dynamics, self.frames, self.model, self.efforts = dynamics, dynamics.frames, dynamics.model, efforts
        self._units = np.repeat([1, self.model.chain.size], 3)
        self._applied = np.zeros_like(dynamics.open_efforts)
        self._applied[:, self.model.actuated] = efforts
        missing = (self._applied - dynamics.open_efforts)[:, self.model.passive]
        self._multipliers = dynamics.equilibrium.forces(missing)
        self._applied += self._geared(self._multipliers)
        self.spin_torques = self._multipliers[:, 6 * len(self.model.chain.cuts) :][:, : len(self.model.chain.spins)]
        """The (poses, spins) torques that keep the idle links from spinning."""

    def _geared(self, multipliers: Array) -> Array:
        """Return the efforts that the couplings put on the columns, from multipliers along the last axis."""
        gearing = self.model.topology.gearing
        return -multipliers[..., multipliers.shape[-1] - len(gearing) :] @ gearing

    def _without(self, reactions: Array, efforts: Array) -> Array:
        """Take (poses, any, columns) efforts out of (poses, any, joints, 6) reactions."""
        topology = self.model.topology
        for column in np.union1d(self.model.actuated, np.flatnonzero(topology.gearing.any(axis=0))).astype(int):
            part = slice(0, 3) if topology.slides[column] else slice(3, 6)
            reactions[:, :, topology.joint[column], part] -= (
                efforts[..., column, None] * self.frames.axes[:, None, column]
            )
        return reactions

    def _through_joints(self, multipliers: Array) -> Array:
        """Return the (poses, any, joints, 6) wrenches that (poses, any, rows) multipliers put through the joints."""
        chain, topology, split = self.model.chain, self.model.topology, 6 * len(self.model.chain.cuts)
        loops = multipliers[..., :split].reshape(*multipliers.shape[:2], len(chain.cuts), 6) * self.frames.weights
        wrenches = topology.loops.T @ loops
        if chain.spins:
            torques = multipliers[..., split : split + len(chain.spins), None] * self.frames.lines[:, None]
            wrenches[..., :3] += topology.paths[[spin.body for spin in chain.spins]].T @ torques
        return wrenches

    @cached_property
    def _wrenches(self) -> Array:
        """The (poses, joints, 6) wrenches about the chain's centre, with the actuators' efforts in them."""
        return self.dynamics.carried + self._through_joints(self._multipliers[:, None])[:, 0]

    def _at_joints(self, wrenches: Array) -> Array:
        """Turn (poses, any, joints, 6) wrenches about the centre into forces and moments about the joints."""
        arms = (self.frames.places - self.model.chain.centre)[:, None]
        return np.concatenate([wrenches[..., 3:], mechanics.moment_about(wrenches, arms)], axis=-1)

    @cached_property
    def one(self) -> Array:
        """One solution's (poses, joints, 6) reactions, in world axes."""
        return self._without(self._at_joints(self._wrenches[:, None]), self._applied[:, None])[:, 0]

    @cached_property
    def family(self) -> Array:
        """The (poses, redundant constraints, joints, 6) reactions that act with no load, with forces of order one."""
        stresses = self.dynamics.equilibrium.self_stresses * self.model.chain.size
        return self._without(self._at_joints(self._through_joints(stresses)), self._geared(stresses))

    @cached_property
    def _in_bodies(self) -> tuple[Array, Array]:
        rotations = self.frames.rotations[:, [joint.child for joint in self.model.chain.joints]]
        both = np.concatenate([self.one[:, None], self.family], axis=1).transpose(0, 2, 1, 3)
        turned = (both.reshape(*both.shape[:2], -1, 3) @ rotations).reshape(both.shape).transpose(0, 2, 1, 3)
        return turned[:, 0], turned[:, 1:]

    def _in(self, axes: str) -> tuple[Array, Array]:
        return (self.one, self.family) if axes == WORLD else self._in_bodies

    def known(self, axes: str) -> Array:
        """Return the (poses, joints, 6) reactions in `WORLD` or `BODY` axes, with NaN for what is not determined."""
        return mechanics.determined(*self._in(axes), self._units)

    def combined(self, weights: Array, axes: str) -> Array:
        """Return a sum of components with (joints, 6) weights, or NaN. It may be known though its terms are not."""
        one, family = self._in(axes)
        scale = float(np.linalg.norm(weights * self._units))
        return mechanics.determined(np.tensordot(one, weights), np.tensordot(family, weights), scale)

    @cached_property
    def residual(self) -> Array:
        """The largest miss in any body's balance or along any joint's freedom, over the largest demand."""
        chain, topology = self.model.chain, self.model.topology
        demands = self.dynamics.demands[:, 1:] * self.frames.weights[::-1]
        bodies = np.arange(1, len(chain.bodies))[:, None]
        children, parents = np.transpose([(joint.child, joint.parent) for joint in chain.joints])
        signs = 1.0 * (bodies == children) - (bodies == parents)
        unbalanced = np.abs(signs @ self._wrenches * self.frames.weights[::-1] - demands).max(axis=(1, 2))
        along = (self.frames.screws * self._wrenches[:, topology.joint]).sum(axis=-1) - self._applied
        miss = np.maximum(unbalanced, np.abs(along * topology.scales).max(axis=1) / chain.size)
        return miss / np.maximum(np.abs(demands).max(axis=(1, 2)), 1e-300)

    def judged(self, theirs: Array) -> ReactionErrors:
        """Measure how far another program's (poses, joints, 6) reactions, in world axes, are from being a solution."""
        topology, count, scaled = self.model.topology, self.frames.count, theirs / self._units
        own = scaled[:, topology.joint]
        along = (np.where(topology.slides[:, None], own[..., :3], own[..., 3:]) * self.frames.axes).sum(axis=-1)
        away = (scaled - self.one / self._units).reshape(count, -1)
        spare = np.linalg.svd(self.dynamics.leverage)[2][:, len(self.model.driven) :].swapaxes(0, 1)
        others = (Reactions(self.dynamics, self.efforts + each).one - self.one for each in spare)
        family = np.concatenate([self.family, *(each[:, None] for each in others)], axis=1) / self._units
        basis = np.linalg.qr(family.reshape(count, family.shape[1], away.shape[1]).mT)[0]
        return ReactionErrors(
            np.abs(along).max(axis=1),
            np.linalg.norm(away - mechanics.matvec(basis, mechanics.matvec(basis.mT, away)), axis=1),
        )
