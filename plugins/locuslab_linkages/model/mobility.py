"""How many freedoms a linkage has in a pose, by the Jacobian's rank, and which links are to blame if not one."""

from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, listed

from .kinematics import Kinematics, least_squares

_RANK_LOST = 1e-7
_TAKES_PART = 1e-5  # of the largest motion or force


class Mobility(NamedTuple):
    freedoms: int
    verdict: str = ""
    """In a few words, why it is no mechanism that its input drives. Empty if it is one."""
    reason: str = ""
    culprits: frozenset[str] = frozenset()
    """The links and slots at fault."""


def nullity(kinematics: Kinematics, x: Floats) -> int:
    jacobian = kinematics.jacobian(x) * kinematics.units
    values = np.linalg.svd(jacobian, compute_uv=False) if jacobian.size else np.zeros(0)
    return len(x) - int((values > _RANK_LOST * kinematics.size).sum())


def least_freedoms(kinematics: Kinematics) -> int:
    """The nullity away from every coincidence. No assembly has fewer freedoms."""
    return nullity(kinematics, np.random.default_rng(0).uniform(-3, 3, len(kinematics.units)) * kinematics.units)


def mobility_of(kinematics: Kinematics, x: Floats, freedoms: int) -> Mobility:
    structure = kinematics.structure
    input = structure.input
    if structure.loose:
        reason = f"Nothing connects {listed(structure.loose)} to the ground. Ground a joint, or add a link."
        return Mobility(freedoms, "Not connected to the ground", reason, frozenset(structure.loose))
    if not structure.variables:
        return Mobility(0, "There is no link that could move")
    if freedoms == 0:
        locking = _locking(kinematics, x)
        how = f"held fast by {listed(locking)}" if locking else "fixed to the ground in two places"
        reason = f"It is rigid: the input {input} is {how}. Take a link or a pin out."
        return Mobility(0, "A rigid structure, with no freedom", reason, frozenset(locking or [input]))
    if freedoms > 1:
        free = _free(kinematics, x)
        links = [name for name in free if name in structure.links] or free
        reason = (
            f"It has {freedoms} freedoms: at one value of the input, {listed(links)} can still move. "
            "Each further link between two joints takes one freedom away."
        )
        return Mobility(freedoms, f"{freedoms} freedoms, and only one input", reason, frozenset(free))
    if not structure.loops:
        return Mobility(1, "No loop is closed yet")
    return Mobility(1)


def _free(kinematics: Kinematics, x: Floats) -> list[str]:
    """Those that move in some motion that leaves the input still."""
    structure = kinematics.structure
    held = np.eye(len(x))[[kinematics.input]] * kinematics.size
    _, values, axes = np.linalg.svd(np.concatenate([kinematics.jacobian(x) * kinematics.units, held]))
    motions = axes[(values > _RANK_LOST * kinematics.size).sum() :]
    moving = {name for name, share in zip(structure.variables, np.abs(motions).sum(axis=0)) if share > _TAKES_PART}
    speeds = np.abs(kinematics.velocities(x, motions * kinematics.units)).sum(axis=0) / kinematics.size
    joints = {joint for joint, speed in zip(structure.joints, speeds) if speed > _TAKES_PART}
    links = [name for name, body in structure.links.items() if name in moving or not joints.isdisjoint(body.joints)]
    return links + [name for name in structure.slots if name in moving]


def _locking(kinematics: Kinematics, x: Floats) -> list[str]:
    """The others that carry the load when the input is pushed."""
    jacobian = kinematics.jacobian(x) * kinematics.units
    forces = kinematics.attachment_forces(least_squares(jacobian.T, np.eye(len(x))[kinematics.input]))
    most = max(map(abs, forces.values()), default=0.0)
    loaded = {attachment.link for attachment, force in forces.items() if abs(force) > _TAKES_PART * most}
    return [name for name in kinematics.structure.links if name in loaded and name != kinematics.structure.input]
