"""Instant centres relative to the ground."""

import numpy as np

from locuslab.plugin import Floats

from ..model import Kinematics, PlanarVectors, Structure

_TRANSLATING = 1e-9  # a link that turns less than this, for a motion of the linkage's size, has its centre at infinity


def has_moving_centre(structure: Structure, link: str) -> bool:
    """Tell whether a link turns, but not about a pivot on the ground."""
    return structure.angle_variable(link) is not None and not structure.pivot(link)


def instant_centre(kinematics: Kinematics, link: str, x: Floats, directions: Floats) -> PlanarVectors:
    """Return the point of a link that is at rest in each pose, for the curve's `directions`. NaN if it translates."""
    structure = kinematics.structure
    joint = structure.joints.index(structure.links[link].joints[0])
    spin = directions[..., structure.variables.index(structure.angle_variable(link) or "")]
    moving = np.abs(directions / kinematics.scales)[..., : len(structure.parts)].max(axis=-1)
    spin = np.where(np.abs(spin) > _TRANSLATING * moving, spin, np.nan)
    with np.errstate(invalid="ignore"):
        return np.asarray(
            kinematics.joints(x)[..., joint] + 1j * kinematics.velocities(x, directions)[..., joint] / spin
        )
