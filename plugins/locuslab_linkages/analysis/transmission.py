"""How well force reaches the output: the transmission angle, from statics, so that it serves any linkage.

Load only the input and the output. The force at the joint that drives the output then has one line of action, and the
transmission angle is 90° less the angle between that line and the way that the joint moves. In a four-bar it is the
acute angle between the coupler and the output. Where several joints drive the output, its tangent is the moment that
they deliver over the sum of the moments that their forces along the arms would have.
"""

import numpy as np

from locuslab.plugin import Floats

from ..model import GROUND, Kinematics, Structure, attachment_forces


def has_transmission(structure: Structure) -> bool:
    """Tell whether a linkage has a transmission angle.

    The output must turn or slide on the ground, and determinate forces must pass through pins and slots only.
    """
    output = structure.output
    slot = structure.slots.get(output)
    guided = slot.on == GROUND and not slot.curved if slot else bool(structure.pivot(output))
    determinate = structure.equations == len(structure.variables) - 1
    return guided and output != structure.input and determinate and structure.equations == 2 * len(structure.loops)


def transmission(kinematics: Kinematics, x: Floats) -> Floats:
    """Return the transmission angle in each pose, in radians from zero to a right angle."""
    return np.abs(signed_transmission(kinematics, x))


def signed_transmission(kinematics: Kinematics, x: Floats) -> Floats:
    """Return the transmission angle with a sign, which changes at zero and at a right angle."""
    structure, output = kinematics.structure, kinematics.structure.output
    # At a dead point the force is infinite but has a direction, which the least nudge off the singularity brings out.
    # Nudging the matrix instead of the pose would load a part of the linkage that carries nothing.
    nudge = 1e-10 * kinematics.scales * np.cos(np.arange(x.shape[-1]) ** 2)
    jacobian = kinematics.jacobian(x + nudge)[..., kinematics.followers]
    load = np.array([structure.variables[column] == output for column in kinematics.followers], float)
    forces = attachment_forces(structure, jacobian, load)
    places = dict(zip(structure.joints, np.moveaxis(kinematics.joints(x), -1, 0)))
    if output in structure.slots:
        joint, _, block, _ = structure.slots[output]
        way = complex(*kinematics.design.slot_axes[output].direction)
        drivers = [
            (-force, way)
            for attachment, force in forces.items()
            if attachment.joint == joint and attachment.link != block
        ]
        drivers += [
            (force, way)
            for attachment, force in forces.items()
            if attachment.link == block and attachment.joint != joint
        ]
    else:
        pivot = places[structure.pivot(output) or ""]
        drivers = [
            (force, 1j * (places[attachment.joint] - pivot))
            for attachment, force in forces.items()
            if attachment.link == output
        ]
    products = np.array([force * np.conj(way) for force, way in drivers] or [np.full(x.shape[:-1], np.nan + 0j)])
    total = products.sum(axis=0)
    return np.arctan2(total.real * np.copysign(1, total.imag), np.abs(products.imag).sum(axis=0))
