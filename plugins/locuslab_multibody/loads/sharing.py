"""How spare actuators share a platform's load. Its legs put the forces f = B u on it, at its joints."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, StudyError, excerpt

from ..model.chain import REVOLUTE, SPHERICAL
from ..model.frames import Array, applied, crossed
from .dynamics import Dynamics
from .dynamics_model import Rig

LEAST_NORM, EQUILIBRATING, MANIPULATING = DISTRIBUTIONS = "least-norm", "equilibrating", "manipulating"
_EQUIVALENT = 1e-6


class Leg(NamedTuple):
    joint: int
    """At the platform."""
    columns: Array
    signs: Array
    """Of the joints that lead from the ground to there."""


def _leg(rig: Rig, platform: int, first: int) -> Leg:
    joints, signs, last, body = rig.chain.joints, np.zeros(len(rig.chain.joints)), first, platform
    while body := joints[last].parent + joints[last].child - body:
        further = [k for k, joint in enumerate(joints) if k != last and body in (joint.parent, joint.child)]
        if len(further) != 1 or body == platform:
            raise StudyError(f"the leg at {excerpt(joints[first].name)} is no single chain to the ground", "platform")
        last = further[0]
        signs[last] = 1 if joints[last].child == body else -1
    if joints[first].kind not in (REVOLUTE, SPHERICAL) or first in rig.actuators or last == first:
        raise StudyError(f"{excerpt(joints[first].name)} must be a passive pin or ball at the end of a leg", "platform")
    columns = np.flatnonzero(signs[rig.layout.joint])
    return Leg(first, columns, signs[rig.layout.joint][columns])


class Platform:
    """Raises `StudyError` if the body is not held by legs that have all the actuators."""

    def __init__(self, rig: Rig, name: str) -> None:
        self.rig, self.body = rig, rig.body(name, "platform")
        ends = (k for k, joint in enumerate(rig.chain.joints) if self.body in (joint.parent, joint.child))
        self.legs = [_leg(rig, self.body, k) for k in ends]
        if not {*rig.actuated} <= {column for leg in self.legs for column in leg.columns}:
            raise StudyError("every actuator must be in one of its legs", "platform")

    @cached_property
    def masses(self) -> Floats | None:
        """At its joints, with its own mass, centre and inertia, if there are such. On pins, that is in their plane."""
        from scipy.linalg import null_space
        from scipy.optimize import linprog

        rig, joints = self.rig, [self.rig.chain.joints[leg.joint] for leg in self.legs]
        mass, arms = (
            rig.masses[self.body],
            (np.array([each.at for each in joints]) - rig.centres[self.body]) / rig.chain.size,
        )
        pins = [joint.axis for joint in joints if joint.kind == REVOLUTE]
        planar = len(pins) == len(joints) and np.linalg.matrix_rank(pins, 1e-8) == 1
        turns, shifts = (np.array(pins[:1]), null_space(pins[:1]).T) if planar else (np.eye(3), np.eye(3))
        tensors = turns @ ((arms**2).sum(axis=1)[:, None, None] * np.eye(3) - arms[:, None] * arms[..., None]) @ turns.T
        if not mass:
            return None
        rows = np.vstack([np.ones(len(arms)), shifts @ arms.T, tensors.reshape(len(arms), -1).T])
        own = turns @ rig.tensors[self.body] @ turns.T / (mass * rig.chain.size**2)
        wanted = np.concatenate([[1], np.zeros(len(shifts)), own.ravel()])
        shares, spare = np.linalg.lstsq(rows, wanted, rcond=_EQUIVALENT)[0], null_space(rows, _EQUIVALENT)
        if shares.min() <= _EQUIVALENT and spare.size:  # make the least of them as large as it can be
            bounded = np.column_stack([-spare, np.ones(len(arms))])
            shares += spare @ linprog(-np.eye(bounded.shape[1])[-1], bounded, shares, bounds=(None, None)).x[:-1]
        equivalent = shares.min() > _EQUIVALENT and np.abs(rows @ shares - wanted).max() <= _EQUIVALENT
        return mass * shares if equivalent else None


class Sharing:
    """At some poses."""

    def __init__(self, platform: Platform, dynamics: Dynamics) -> None:
        self.platform, self.dynamics = platform, dynamics
        rig, frames = dynamics.rig, dynamics.frames
        self.points = frames.places[:, [leg.joint for leg in platform.legs]]
        self.pushes = np.zeros((frames.count, len(platform.legs), 3, len(rig.actuated)), self.points.dtype)
        """B, by leg."""
        self.complete = True
        """Can every leg push in any direction in which its end can move? If not, these are only weighted minima."""
        for number, leg in enumerate(platform.legs):
            screws = frames.screws[:, leg.columns] * (leg.signs * rig.layout.scales[leg.columns])[:, None]
            moves = screws[..., 3:] + crossed(screws[..., :3], self.points[:, number, None] - rig.chain.centre)
            forces, rank = _pseudoinverse(moves)
            own = np.flatnonzero(np.isin(rig.actuated, leg.columns))
            chosen = leg.columns.searchsorted(rig.actuated[own])
            self.pushes[:, number][..., own] = forces[..., chosen] * rig.layout.scales[rig.actuated[own]]
            self.complete &= len(own) == rank
            if len(own) > rank:
                name = excerpt(rig.chain.joints[leg.joint].name)
                raise StudyError(f"the leg at {name} has more actuators than its end has freedoms", "platform")

    @property
    def offered(self) -> Sequence[str]:
        return DISTRIBUTIONS if self.platform.masses is not None else (LEAST_NORM, EQUILIBRATING)

    def title(self, distribution: str) -> str:
        weighted = {EQUILIBRATING: "Least leg forces", MANIPULATING: "Least leg forces over mass"}
        return weighted[distribution] if distribution in weighted and not self.complete else distribution.capitalize()

    def efforts(self, distribution: str) -> Array:
        if distribution == LEAST_NORM:
            return self.dynamics.shared()
        masses = self.platform.masses if distribution == MANIPULATING else np.ones(len(self.platform.legs))
        if masses is None:
            raise StudyError(
                "no point masses at the platform's joints have its mass, centre and inertia", "distribution"
            )
        weight = np.einsum("nlia,l,nlib->nab", self.pushes, 1 / masses, self.pushes)
        return self.dynamics.shared(_pseudoinverse(weight)[0])

    def forces(self, efforts: Array) -> Array:
        """(poses, legs, 3)"""
        return applied(self.pushes, efforts[:, None])

    def interaction(self, efforts: Array) -> Array:
        """The most that two legs squeeze or stretch the platform: half their difference along their line."""
        forces, found = self.forces(efforts), np.zeros(len(efforts))
        for i, j in combinations(range(len(self.platform.legs)), 2):
            line = self.points[:, i] - self.points[:, j]
            along = ((forces[:, i] - forces[:, j]) * line).sum(axis=1) / np.maximum(
                np.linalg.norm(line, axis=1), 1e-300
            )
            found = np.maximum(found, np.abs(along) / 2)
        return found

    def internal(self, efforts: Array) -> Array:
        """The largest part of a leg's force that is not its point mass times a rigid acceleration, or NaN."""
        if (masses := self.platform.masses) is None:
            return np.full(len(efforts), np.nan)
        arms, roots = self.points - self.points.mean(axis=1, keepdims=True), np.sqrt(masses)[:, None]
        turning = np.cross(np.eye(3), arms[:, :, None]).mT / self.dynamics.rig.chain.size
        fields = roots[..., None] * np.concatenate([turning, np.broadcast_to(np.eye(3), turning.shape)], axis=-1)
        fields, scaled = fields.reshape(len(efforts), -1, 6), (self.forces(efforts) / roots).reshape(len(efforts), -1)
        left = scaled - applied(fields, applied(np.linalg.pinv(fields), scaled))
        return np.linalg.norm(left.reshape(arms.shape) * roots, axis=2).max(axis=1)


def _pseudoinverse(matrices: Array) -> tuple[Array, int]:
    """With the rank that most of them have. It carries a complex derivative, as long as that keeps the rank."""
    left, values, right = np.linalg.svd(matrices.real, full_matrices=False)
    rank = int(np.median((values > 1e-10 * values[:, :1]).sum(axis=1)))
    columns, rows = matrices @ right[:, :rank].mT, left[..., :rank].mT @ matrices
    core = columns.mT @ matrices @ rows.mT
    regular = values[:, rank - 1] > 1e-10 * values[:, 0]
    found = rows.mT @ np.linalg.solve(np.where(regular[:, None, None], core, np.eye(rank)), columns.mT)
    return np.where(regular[:, None, None], found, np.nan), rank
