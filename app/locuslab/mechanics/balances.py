"""The Newton-Euler equations of rigid bodies, and the equilibrium of the constraints that hold them.

Everything works on stacks, in the plane or in space. A twist is (ω, vx, vy) or (ωx, ωy, ωz, vx, vy, vz), and a wrench
is (m, fx, fy) or (mx, my, mz, fx, fy, fz). Both are in world axes and about one fixed *reference point*. An *arm* is
the vector from that point to another, with 2 or 3 entries.
"""

import numpy as np
from numpy.typing import ArrayLike

from .determinacy import RANK_TOLERANCE
from .stacks import Stack, matvec, stacked_cross


def _split(screws: Stack) -> tuple[Stack, Stack]:
    """The angular and the linear parts of twists, or the moments and the forces of wrenches."""
    angular = screws.shape[-1] // 2
    return screws[..., :angular], screws[..., angular:]


def point_velocity(twists: Stack, arms: Stack) -> Stack:
    """The velocities, (..., 2) or (..., 3), of the points at `arms` of bodies with (..., 3) or (..., 6) twists."""
    spin, velocity = _split(twists)
    return velocity + stacked_cross(spin, arms)


def screw_rate(twists: Stack, screws: Stack) -> Stack:
    """The rates of change of screws that are fixed in bodies with these twists: their Lie bracket.

    Both arguments and the result are (..., 3) in the plane and (..., 6) in space.
    """
    (spin, velocity), (axis, moment) = _split(twists), _split(screws)
    if twists.shape[-1] == 3:
        linear = stacked_cross(spin, moment) - stacked_cross(axis, velocity)
        return np.concatenate([np.zeros_like(linear[..., :1]), linear], axis=-1)
    linear = stacked_cross(spin, moment) + stacked_cross(velocity, axis)
    return np.concatenate([stacked_cross(spin, axis), linear], axis=-1)


def wrench_of(forces: Stack, arms: Stack, couples: Stack | float = 0.0) -> Stack:
    """The wrenches about the reference point of forces that act at `arms`, with any couples added.

    In the plane, forces and arms are (..., 2), couples (..., 1) and the result (..., 3). In space the first three are
    (..., 3) and the result is (..., 6).
    """
    moments = couples + stacked_cross(arms, forces)
    return np.concatenate([moments, np.broadcast_to(forces, (*moments.shape[:-1], forces.shape[-1]))], axis=-1)


def moment_about(wrenches: Stack, arms: Stack) -> Stack:
    """The moments, (..., 1) or (..., 3), that (..., 3) or (..., 6) wrenches have about the points at `arms`."""
    moments, forces = _split(wrenches)
    return moments - stacked_cross(arms, forces)


def newton_euler(
    masses: ArrayLike, inertias: Stack, arms: Stack, twists: Stack, twist_rates: Stack, gravity: Stack | float = 0.0
) -> Stack:
    """The wrenches that must act on bodies, besides their weight, for them to move as they do.

    Args:
        masses: (...), in kg if the rest is in SI units.
        inertias: About the centres of mass: (...) moments in the plane, or (..., 3, 3) tensors in world axes.
        arms: (..., 2) or (..., 3), from the reference point to the centres of mass.
        twists: (..., 3) or (..., 6), of the bodies.
        twist_rates: The twists' derivatives by time. Their linear part is the rate of the velocity at the fixed
            reference point, which is not the acceleration of a point of the body.
        gravity: (2,) or (3,), the acceleration of free fall.

    Returns (..., 3) or (..., 6) wrenches about the reference point. The leading axes broadcast.
    """
    spin, spin_rate = _split(twists)[0], _split(twist_rates)[0]
    accelerations = point_velocity(twist_rates, arms) + stacked_cross(spin, point_velocity(twists, arms))
    if twists.shape[-1] == 3:
        couples = np.asarray(inertias)[..., None] * spin_rate
    else:
        couples = matvec(inertias, spin_rate) + stacked_cross(spin, matvec(inertias, spin))
    return wrench_of(np.asarray(masses)[..., None] * (accelerations - gravity), arms, couples)


class Equilibrium:
    """The equations Jᵀλ = Q, for the constraint forces λ that put the efforts Q on a mechanism's passive coordinates.

    Args:
        jacobians: (poses, constraints, coordinates), the constraints' derivatives J by the coordinates that no drive
            holds. There are at least as many constraints as coordinates, scaled to be of order one.
        scales: (coordinates,), the change of each coordinate that counts as much as a radian.

    Every solution is `forces(Q)` plus a combination of the `self_stresses`. With a complex J, `inverse` and `forces`
    carry a complex-step derivative, for whatever those combinations leave unchanged.
    """

    def __init__(self, jacobians: Stack, scales: Stack) -> None:
        scaled, count = jacobians * scales, len(scales)
        bases, triangles = np.linalg.qr(scaled.real, mode="complete")
        self.self_stresses: Stack = bases[..., count:].mT
        """(poses, redundant constraints, constraints): an orthonormal basis of the forces that act with no load."""
        self.regular: Stack = np.abs(np.diagonal(triangles, axis1=1, axis2=2)).min(axis=1, initial=1) > RANK_TOLERANCE
        """(poses,): whether the constraints hold every coordinate. Where they do not, the rest means nothing."""
        rows = bases[..., :count].mT
        square = np.where(self.regular[:, None, None], rows @ scaled, np.eye(count))
        self.inverse: Stack = scales[:, None] * np.linalg.solve(square, rows)
        """(poses, coordinates, constraints): a left inverse of J, which also gives the coordinates' rates."""

    def forces(self, efforts: Stack) -> Stack:
        """The (poses, constraints) forces λ of least norm that give (poses, coordinates) efforts Q."""
        return matvec(self.inverse.mT, efforts)
