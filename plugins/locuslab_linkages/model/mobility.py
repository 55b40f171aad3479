"""How many freedoms a linkage has in a pose, by the Jacobian's rank, and which links are at fault if it is not one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, listed, mechanics

from .kinematics import RANK_LOST, Kinematics
from .statics import attachment_forces

_TAKES_PART = 1e-5  # of the largest motion or force


class Mobility(NamedTuple):
    """A linkage's degrees of freedom, with an explanation if its input does not drive it."""

    freedoms: int
    verdict: str = ""
    """In a few words, why the linkage is no mechanism that its input drives. Empty if it is one."""
    reason: str = ""
    """The cause and a remedy, in whole sentences."""
    culprits: frozenset[str] = frozenset()
    """The links and slots at fault."""


def instantaneous_freedoms(kinematics: Kinematics, x: Floats) -> int:
    """The number of independent motions that the constraints allow in one pose, to first order."""
    return mechanics.count_constraints(kinematics.scaled_jacobian(x), RANK_LOST * kinematics.size).mobility


def generic_freedoms(kinematics: Kinematics) -> int:
    """The instantaneous freedoms away from every coincidence. No assembly has fewer."""
    anywhere = np.random.default_rng(0).uniform(-3, 3, len(kinematics.scales)) * kinematics.scales
    return instantaneous_freedoms(kinematics, anywhere)


def adjustable(kinematics: Kinematics, x: Floats, dimensions: Sequence[str]) -> list[bool]:
    """Tell for each dimension whether the links can follow a change of it, in most of the (poses, variables) `x`.

    They cannot if the linkage has redundant constraints that agree only at the dimension's present value.
    """
    if not kinematics.structure.overconstrained:
        return [True] * len(dimensions)
    jacobians, misfits = kinematics.jacobian(x), kinematics.residuals_by_dimensions(x, dimensions)[..., None]
    left = jacobians @ np.linalg.pinv(jacobians, rtol=RANK_LOST) @ misfits - misfits
    return list(np.median(np.abs(left).max(axis=(2, 3)), axis=1) < 1e-6)


def mobility_of(kinematics: Kinematics, x: Floats, freedoms: int) -> Mobility:
    """Explain why a linkage that has so many `freedoms` in the pose `x` is, or is not, driven by its input."""
    structure = kinematics.structure
    input = structure.input
    if structure.loose:
        reason = f"Nothing connects {listed(structure.loose)} to the ground. Ground a joint, or add a link."
        return Mobility(freedoms, "Not connected to the ground", reason, frozenset(structure.loose))
    if not structure.variables:
        return Mobility(0, "There is no link that could move")
    if freedoms == 0:
        locking = _locking_links(kinematics, x)
        how = f"held fast by {listed(locking)}" if locking else "fixed to the ground in two places"
        reason = f"It is rigid: the input {input} is {how}. Take a link or a pin out."
        return Mobility(0, "A rigid structure, with no freedom", reason, frozenset(locking or [input]))
    if freedoms > 1:
        free = _undriven_parts(kinematics, x)
        links = [name for name in free if name in structure.links] or free
        given = len(kinematics.design.inputs)
        held = "at one value of the input" if given == 1 else "with the inputs held"
        reason = (
            f"It has {freedoms + given - 1} freedoms: {held}, {listed(links)} can still move. "
            "Each further link between two joints takes one freedom away, and so does each further input."
        )
        verdict = f"{freedoms + given - 1} freedoms, and only {'one input' if given == 1 else f'{given} inputs'}"
        return Mobility(freedoms, verdict, reason, frozenset(free))
    if not structure.equations:
        return Mobility(1, "No loop is closed yet")
    return Mobility(1)


def _undriven_parts(kinematics: Kinematics, x: Floats) -> list[str]:
    """The links and slots that move in some motion that leaves the input still."""
    structure = kinematics.structure
    held = np.eye(len(x))[[kinematics.input]] * kinematics.size
    motions = mechanics.free_motions(np.concatenate([kinematics.scaled_jacobian(x), held]), RANK_LOST * kinematics.size)
    moving = {name for name, share in zip(structure.variables, np.abs(motions).sum(axis=0)) if share > _TAKES_PART}
    speeds = np.abs(kinematics.velocities(x, motions * kinematics.scales)).sum(axis=0) / kinematics.size
    joints = {joint for joint, speed in zip(structure.joints, speeds) if speed > _TAKES_PART}
    links = [name for name, body in structure.links.items() if name in moving or not joints.isdisjoint(body.joints)]
    return links + [name for name in structure.travels if name in moving]


def _locking_links(kinematics: Kinematics, x: Floats) -> list[str]:
    """The other links that carry the load when the input of a rigid structure is pushed."""
    structure = kinematics.structure
    forces = attachment_forces(structure, kinematics.scaled_jacobian(x), np.eye(len(x))[kinematics.input])
    most = max(map(abs, forces.values()), default=0.0)
    loaded = {attachment.link for attachment, force in forces.items() if abs(force) > _TAKES_PART * most}
    return [name for name in structure.links if name in loaded and name != structure.input]
