"""How spare actuators share a platform's load. Its legs put the forces f = B u on it, at its joints."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, StudyError, excerpt, mechanics

from ..model.chain import REVOLUTE, SPHERICAL
from ..model.frames import Array
from .dynamics import Dynamics
from .dynamics_model import DynamicsModel

LEAST_NORM, EQUILIBRATING, MANIPULATING = DISTRIBUTIONS = "least-norm", "equilibrating", "manipulating"
_EQUIVALENT = 1e-6


class PlatformLeg(NamedTuple):
    """A serial chain of joints from the ground to a platform."""

    joint: int
    """The joint at which the leg holds the platform."""
    columns: Array
    """The Jacobian's columns of the leg's other joints."""
    signs: Array
    """The direction, 1 or -1, of each of those columns on the way from the ground to the platform."""


def _leg(model: DynamicsModel, platform: int, first: int) -> PlatformLeg:
    """Follow a leg from its joint `first` at the platform to the ground. Raises `StudyError` if it is no such leg."""
    joints, signs, last, body = model.chain.joints, np.zeros(len(model.chain.joints)), first, platform
    while body := joints[last].parent + joints[last].child - body:
        further = [k for k, joint in enumerate(joints) if k != last and body in (joint.parent, joint.child)]
        if len(further) != 1 or body == platform:
            raise StudyError(f"the leg at {excerpt(joints[first].name)} is no single chain to the ground", "platform")
        last = further[0]
        signs[last] = 1 if joints[last].child == body else -1
    if joints[first].kind not in (REVOLUTE, SPHERICAL) or first in model.actuators or last == first:
        raise StudyError(f"{excerpt(joints[first].name)} must be a passive pin or ball at the end of a leg", "platform")
    columns = np.flatnonzero(signs[model.topology.joint])
    return PlatformLeg(first, columns, signs[model.topology.joint][columns])


class Platform:
    """The moving body of a parallel manipulator. Raises `StudyError` unless its legs have all the actuators."""

    def __init__(self, model: DynamicsModel, name: str) -> None:
        self.model, self.body = model, model.body(name, "platform")
        ends = (k for k, joint in enumerate(model.chain.joints) if self.body in (joint.parent, joint.child))
        self.legs = [_leg(model, self.body, k) for k in ends]
        if not {*model.actuated} <= {column for leg in self.legs for column in leg.columns}:
            raise StudyError("every actuator must be in one of its legs", "platform")

    @cached_property
    def masses(self) -> Floats | None:
        """Point masses at the legs' joints that have the platform's mass, centre and inertia, or None if there are
        none.

        On parallel pins they need to match only in the plane of motion.
        """
        from scipy.linalg import null_space
        from scipy.optimize import linprog

        model, joints = self.model, [self.model.chain.joints[leg.joint] for leg in self.legs]
        mass = model.masses[self.body]
        arms = (np.array([each.at for each in joints]) - model.centres[self.body]) / model.chain.size
        pins = [joint.axis for joint in joints if joint.kind == REVOLUTE]
        planar = len(pins) == len(joints) and mechanics.rank(np.array(pins)) == 1
        turns, shifts = (np.array(pins[:1]), null_space(pins[:1]).T) if planar else (np.eye(3), np.eye(3))
        tensors = turns @ ((arms**2).sum(axis=1)[:, None, None] * np.eye(3) - arms[:, None] * arms[..., None]) @ turns.T
        if not mass:
            return None
        rows = np.vstack([np.ones(len(arms)), shifts @ arms.T, tensors.reshape(len(arms), -1).T])
        own = turns @ model.tensors[self.body] @ turns.T / (mass * model.chain.size**2)
        wanted = np.concatenate([[1], np.zeros(len(shifts)), own.ravel()])
        shares, spare = np.linalg.lstsq(rows, wanted, rcond=_EQUIVALENT)[0], null_space(rows, _EQUIVALENT)
        if shares.min() <= _EQUIVALENT and spare.size:  # make the least of them as large as it can be
            bounded = np.column_stack([-spare, np.ones(len(arms))])
            shares += spare @ linprog(-np.eye(bounded.shape[1])[-1], bounded, shares, bounds=(None, None)).x[:-1]
        equivalent = shares.min() > _EQUIVALENT and np.abs(rows @ shares - wanted).max() <= _EQUIVALENT
        return mass * shares if equivalent else None


class LoadSharing:
    """The ways in which a platform's actuators can share its load, at some poses."""

    def __init__(self, platform: Platform, dynamics: Dynamics) -> None:
        self.platform, self.dynamics = platform, dynamics
        model, frames = dynamics.model, dynamics.frames
        self.points = frames.places[:, [leg.joint for leg in platform.legs]]
        self.pushes = np.zeros((frames.count, len(platform.legs), 3, len(model.actuated)), self.points.dtype)
        """B: the (poses, legs, 3, actuators) force on the platform for a unit effort of each actuator."""
        self.complete = True
        """Whether every leg can push any way that its end moves. If not, the distributions are only weighted minima."""
        for number, leg in enumerate(platform.legs):
            screws = frames.screws[:, leg.columns] * (leg.signs * model.topology.scales[leg.columns])[:, None]
            moves = mechanics.point_velocity(screws, self.points[:, number, None] - model.chain.centre)
            forces, rank = _pseudoinverse(moves)
            own = np.flatnonzero(np.isin(model.actuated, leg.columns))
            chosen = leg.columns.searchsorted(model.actuated[own])
            self.pushes[:, number][..., own] = forces[..., chosen] * model.topology.scales[model.actuated[own]]
            self.complete &= len(own) == rank
            if len(own) > rank:
                name = excerpt(model.chain.joints[leg.joint].name)
                raise StudyError(f"the leg at {name} has more actuators than its end has freedoms", "platform")

    @property
    def offered(self) -> Sequence[str]:
        """The names of the distributions that exist for this platform."""
        return DISTRIBUTIONS if self.platform.masses is not None else (LEAST_NORM, EQUILIBRATING)

    def title(self, distribution: str) -> str:
        """Return a distribution's heading in a table."""
        weighted = {EQUILIBRATING: "Least leg forces", MANIPULATING: "Least leg forces over mass"}
        return weighted[distribution] if distribution in weighted and not self.complete else distribution.capitalize()

    def efforts(self, distribution: str) -> Array:
        """Return a distribution's (poses, actuators) efforts. Raises `StudyError` if it is not `offered`."""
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
        """Return the (poses, legs, 3) forces that the legs put on the platform under these efforts."""
        return mechanics.matvec(self.pushes, efforts[:, None])

    def interaction(self, efforts: Array) -> Array:
        """Return the most that two legs squeeze or stretch the platform: half their difference along their line."""
        forces, found = self.forces(efforts), np.zeros(len(efforts))
        for i, j in combinations(range(len(self.platform.legs)), 2):
            line = self.points[:, i] - self.points[:, j]
            along = ((forces[:, i] - forces[:, j]) * line).sum(axis=1) / np.maximum(
                np.linalg.norm(line, axis=1), 1e-300
            )
            found = np.maximum(found, np.abs(along) / 2)
        return found

    def internal(self, efforts: Array) -> Array:
        """Return the largest part of a leg's force that is not its point mass times a rigid acceleration, or NaN."""
        if (masses := self.platform.masses) is None:
            return np.full(len(efforts), np.nan)
        arms, roots = self.points - self.points.mean(axis=1, keepdims=True), np.sqrt(masses)[:, None]
        turning = np.cross(np.eye(3), arms[:, :, None]).mT / self.dynamics.model.chain.size
        fields = roots[..., None] * np.concatenate([turning, np.broadcast_to(np.eye(3), turning.shape)], axis=-1)
        fields, scaled = fields.reshape(len(efforts), -1, 6), (self.forces(efforts) / roots).reshape(len(efforts), -1)
        left = scaled - mechanics.matvec(fields, mechanics.matvec(np.linalg.pinv(fields), scaled))
        return np.linalg.norm(left.reshape(arms.shape) * roots, axis=2).max(axis=1)


def _pseudoinverse(matrices: Array) -> tuple[Array, int]:
    """Return the pseudoinverses of a stack of matrices, and the rank that most of them have.

    Those of a lower rank give NaN. A complex-step derivative is carried through, as long as it keeps the rank.
    """
    left, values, right = np.linalg.svd(matrices.real, full_matrices=False)
    rank = int(np.median((values > 1e-10 * values[:, :1]).sum(axis=1)))
    columns, rows = matrices @ right[:, :rank].mT, left[..., :rank].mT @ matrices
    core = columns.mT @ matrices @ rows.mT
    regular = values[:, rank - 1] > 1e-10 * values[:, 0]
    found = rows.mT @ np.linalg.solve(np.where(regular[:, None, None], core, np.eye(rank)), columns.mT)
    return np.where(regular[:, None, None], found, np.nan), rank
