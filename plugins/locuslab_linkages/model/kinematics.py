"""The same loops on arrays, with their derivatives in closed form. Places in the plane are complex numbers.

A leg is z = e·(c + Σ s·d): e is its link's turn, c its vector at no travel, and d the direction of a slot at either
end. `x` holds the variables along its last axis, and may hold any number of poses.
"""

import cmath
import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from locuslab.plugin import Floats, solve_each

from .design import Design
from .graph import GROUND, LOOSE, Attachment

Planar = NDArray[np.complex128]

_STEP = 1e-30  # of the complex-step derivative, which has no rounding to fear


class Kinematics:
    def __init__(self, design: Design) -> None:
        self.design, self.structure = design, design.structure
        structure = design.structure
        self._legs, self._turns, self._joints, self._loops, self._swings = structure.incidence
        self._phases: Any = 1.0
        if structure.blocks:
            still = dict.fromkeys(structure.variables, 0.0)
            self._phases = np.array([cmath.rect(1, design.angle(leg.end.link, still)) for leg in self._legs])
        self._fixed = self._vectors({attachment: complex(*place) for attachment, place in design.attachments().items()})
        self._slides = None
        own = (abs(c) for c, leg in zip(self._fixed.tolist(), self._legs) if leg.start)
        self.size = max(own, default=0.0) or 1.0
        """The longest leg."""
        self.units = np.array([self.size if name in structure.slots else 1.0 for name in structure.variables])
        """For each variable, the change that counts as much as a radian."""
        if structure.slots:
            self._slides = np.zeros(self._turns.shape, complex)
            for row, leg in enumerate(self._legs):
                for sign, attachment in zip((-1, 1), leg):
                    if attachment and attachment.slot:
                        direction = complex(*design.slot_axes[attachment.slot].direction)
                        self._slides[row, structure.variables.index(attachment.slot)] = sign * direction
            self._slides *= np.reshape(self._phases, (-1, 1))

    @property
    def input(self) -> int:
        return self.structure.variables.index(self.structure.input)

    @cached_property
    def followers(self) -> list[int]:
        """The columns of all the variables but the input."""
        return [column for column, name in enumerate(self.structure.variables) if name != self.structure.input]

    def _vectors(self, attachments: Mapping[Attachment, complex]) -> Planar:
        vectors = [attachments[end] - attachments[start] if start else attachments[end] for start, end in self._legs]
        return np.array(vectors, complex) * self._phases

    def _state(self, x: Floats) -> tuple[Planar, Planar]:
        """Each leg's e and z."""
        turns = np.exp(1j * (x @ self._turns.T))
        return turns, turns * (self._fixed if self._slides is None else self._fixed + x @ self._slides.T)

    def joints(self, x: Floats) -> Planar:
        return self._state(x)[1] @ self._joints.T

    def places(self, x: Floats) -> dict[str, complex]:
        """The joints by name, in one pose."""
        return dict(zip(self.structure.joints, self.joints(x).tolist()))

    def linearised(self, x: Floats) -> tuple[Floats, Floats]:
        """The loops' gaps, every x and then every y, and their Jacobian."""
        turns, legs = self._state(x)
        return _real(legs @ self._loops.T, -1), self._jacobian(turns, legs)

    def _jacobian(self, turns: Planar, legs: Planar) -> Floats:
        poses = legs.shape[:-1]
        across = np.stack([-legs.imag, legs.real], axis=-2).reshape(2 * math.prod(poses), len(self._legs))
        jacobian = (across @ self._swings).reshape(*poses, 2 * len(self._loops), len(self.units))
        if self._slides is not None:
            jacobian += _real((self._loops * turns[..., None, :]) @ self._slides, -2)
        return jacobian

    def jacobian_if_redrawn(self, x: Floats, joints: Planar) -> Floats:
        """That of a linkage with its joints at these places, and its slots in the directions that they have at `x`."""
        column = self.structure.joints.index
        ends = [(column((start or end).joint), column(end.joint)) for start, end in self._legs]
        return self._jacobian(self._state(x)[0], np.diff(joints[..., ends], axis=-1)[..., 0])

    def jacobian(self, x: Floats) -> Floats:
        return self.linearised(x)[1]

    def _leg_rates(self, x: Floats, rates: Floats) -> tuple[Planar, Planar]:
        """Each leg's velocity, and the acceleration that it has while the rates are constant."""
        (turns, legs), spins = self._state(x), 1j * (rates @ self._turns.T)
        sliding = 0.0 if self._slides is None else turns * (rates @ self._slides.T)
        return spins * legs + sliding, spins * (spins * legs + 2 * sliding)

    def velocities(self, x: Floats, rates: Floats) -> Planar:
        """Of the joints."""
        return self._leg_rates(x, rates)[0] @ self._joints.T

    def accelerations(self, x: Floats, rates: Floats, second_rates: Floats) -> Planar:
        return self.velocities(x, second_rates) + self._leg_rates(x, rates)[1] @ self._joints.T

    def curvature(self, x: Floats, rates: Floats) -> Floats:
        """The gaps' second derivative along a straight line of the variables."""
        return _real(self._leg_rates(x, rates)[1] @ self._loops.T, -1)

    def by_dimension(self, x: Floats, dimension: str) -> tuple[Floats, Planar]:
        """The derivatives of the gaps and of the joints by a dimension, with the variables held."""
        attachments = self.design.changed(dimension, self.design.dimensions[dimension] + _STEP * 1j).attachments()
        moves = self._vectors(
            {attachment: complex(u.imag, v.imag) / _STEP for attachment, (u, v) in attachments.items()}
        )
        legs = self._state(x)[0] * moves
        return _real(legs @ self._loops.T, -1), legs @ self._joints.T

    def can_follow(self, x: Floats, dimension: str) -> bool:
        """Can the links follow a change of a dimension, in most of some poses? Not if it overconstrains them."""
        if 2 * len(self._loops) < len(self.units):
            return True
        jacobians, gaps = self.jacobian(x), self.by_dimension(x, dimension)[0][..., None]
        left = jacobians @ np.linalg.pinv(jacobians, rtol=1e-7) @ gaps - gaps
        return bool(np.median(np.abs(left).max(axis=1)) < 1e-6)

    def attachment_forces(self, loop_forces: Floats) -> dict[Attachment, Planar]:
        """The force at each seat of a moving link, from forces round the loops that are ordered like the gaps."""
        count = len(self.structure.loops)
        through = (loop_forces[..., :count] + 1j * loop_forces[..., count:]) @ self._loops
        forces: dict[Attachment, Any] = {}
        for column, leg in enumerate(self._legs):
            for sign, attachment in zip((-1, 1), leg):
                if attachment and attachment.link not in (GROUND, LOOSE):
                    forces[attachment] = forces.get(attachment, 0.0) + sign * through[..., column]
        return forces


def _real(values: Planar, axis: int) -> Floats:
    return np.concatenate([values.real, values.imag], axis)


def least_squares(matrices: Floats, sides: Floats) -> Floats:
    """The shortest best solution of each system of a stack."""
    return solve_each(matrices, sides[..., None], cut=1e-11)[..., 0]
