"""The forces that a linkage's pins and slots carry."""

from functools import lru_cache

import numpy as np

from locuslab.plugin import Floats, solve_each

from .graph import GROUND, Attachment, Structure
from .kinematics import PlanarVectors


def attachment_forces(structure: Structure, jacobians: Floats, load: Floats) -> dict[Attachment, PlanarVectors]:
    """The force at each attachment of a moving link that balances a load, from the loop closures' Lagrange multipliers.

    `jacobians` are (..., equations, columns), and `load` has the generalised force on each of those columns. Where the
    forces are not determined, or none balance the load, they are the least-squares solution of least norm.
    """
    multipliers = solve_each(jacobians.mT, load[:, None], cut=1e-11)[..., : 2 * len(structure.loops), 0]
    attachments, incidence = _incidence(structure)
    forces = (multipliers[..., ::2] + 1j * multipliers[..., 1::2]) @ incidence
    return dict(zip(attachments, np.moveaxis(forces, -1, 0)))


@lru_cache(maxsize=16)
def _incidence(structure: Structure) -> tuple[list[Attachment], Floats]:
    """List the moving links' attachments, with a (loops, attachments) matrix: -1 at a vector's start, 1 at its end."""
    attachments = [each for link, own in structure.attachments.items() if link != GROUND for each in own]
    columns = {attachment: column for column, attachment in enumerate(attachments)}
    incidence = np.zeros((len(structure.loops), len(attachments)))
    for row, loop in enumerate(structure.loops):
        for vector in loop:
            for sign, end in zip((-1, 1), vector):
                if end in columns:
                    incidence[row, columns[end]] += sign
    return attachments, incidence
