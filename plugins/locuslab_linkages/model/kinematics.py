"""The numerical kinematics of a design: its joints, Jacobian, velocities and accelerations in any poses.

All of it comes from the formulas of the constraints, and nearly all from the engine's recording of those.
"""

import cmath
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from locuslab.plugin import EquationSystem, Floats, Vectorised, mechanics

from . import complex_step
from .design import Design
from .equations import equations_of, motion_terms
from .graph import TIME, Attachment
from .shapes import Place

PlanarVectors = NDArray[np.complex128]
"""An array of points or vectors of the plane, each as x + iy."""

RANK_LOST = 1e-7
"""The singular value of a scaled Jacobian at which it has lost rank, as a share of the linkage's size."""


class SteadyMotion(NamedTuple):
    """Derivatives in time, while the variables change at constant rates."""

    velocities: PlanarVectors
    """(..., joints)."""
    accelerations: PlanarVectors
    """(..., joints)."""
    bends: Floats
    """(..., equations): the residuals' second derivatives."""
    jacobian: Floats
    """(..., equations, variables), which comes of the same arithmetic."""


class Kinematics:
    """Evaluates a design that has plain numbers.

    Each method takes the variables along the last axis of `x`, with any number of poses along the axes before it. The
    poses need not satisfy the constraints. `rates` are the variables' derivatives in time, in the same form.
    """

    def __init__(self, design: Design) -> None:
        self.design, self.structure = design, design.structure

    @cached_property
    def equations(self) -> EquationSystem:
        """The design's constraints as a system for the engine, with the joints as its outputs."""
        return equations_of(self.design)

    @cached_property
    def _evaluator(self) -> EquationSystem | complex_step.UnrecordedEquations:
        if EquationSystem.fits(len(self.structure.variables), self.structure.equations):
            return self.equations
        return complex_step.UnrecordedEquations(self.design)

    @cached_property
    def _attachments(self) -> dict[Attachment, Place]:
        return self.design.attachments()

    @cached_property
    def size(self) -> float:
        """The length of the longest link vector, to which tolerances on lengths are relative."""
        places = {attachment: complex(*place) for attachment, place in self._attachments.items()}
        lengths = (abs(places[end] - places[start]) for start, end in self.structure.vectors if start)
        return max(lengths, default=0) or 1.0

    @cached_property
    def scales(self) -> Floats:
        """For each variable, the change that counts as much as a radian."""
        scales = np.array([self.size if name in self.structure.travels else 1.0 for name in self.structure.variables])
        if self.structure.timed:
            scales[self.input] = self.equations.variables[TIME].high
        return scales

    @property
    def input(self) -> int:
        """The column of the input variable."""
        return self.structure.variables.index(self.structure.input)

    @cached_property
    def followers(self) -> list[int]:
        """The columns of all the variables but the input."""
        return [column for column, name in enumerate(self.structure.variables) if name != self.structure.input]

    def joints(self, x: Floats) -> PlanarVectors:
        """The (..., joints) places of the joints."""
        return _planar(self._evaluator.outputs_at(x))

    def places(self, x: Floats) -> dict[str, complex]:
        """The places of the joints by name, in one pose."""
        return dict(zip(self.structure.joints, self.joints(x).tolist()))

    def linearise(self, x: Floats) -> tuple[Floats, Floats]:
        """The (..., equations) residuals of the constraints, and their (..., equations, variables) Jacobians."""
        return self._evaluator.linearise(x)

    def jacobian(self, x: Floats) -> Floats:
        """The (..., equations, variables) Jacobians of the constraints."""
        return self.linearise(x)[1]

    def scaled_jacobian(self, x: Floats) -> Floats:
        """The Jacobians by the variables in their `scales`, so that every entry is a length."""
        return self.jacobian(x) * self.scales

    def jacobian_by_joint(self, x: Floats, joint: str) -> Floats:
        """Return how a pose's Jacobian changes when one joint is redrawn, with the slots' directions kept.

        The shape is (2, equations, variables): the change for a unit move along x, and for one along y.
        """
        values, attachments = dict(zip(self.structure.variables, x.tolist())), dict(self._attachments)
        moves = self.size * np.array([[0], [1], [1j]])
        for attachment in self.structure.attachments_at[joint]:
            local = moves * cmath.rect(1, -self.design.angle(attachment.link, values))
            attachments[attachment] = mechanics.add(attachments[attachment], (local.real, local.imag))
        jacobians = complex_step.jacobians(self.design, np.tile(x, (len(moves), 1)), attachments)
        return np.asarray((jacobians[1:] - jacobians[0]) / self.size)

    def velocities(self, x: Floats, rates: Floats) -> PlanarVectors:
        """The (..., joints) velocities of the joints."""
        return _planar(self._evaluator.output_rates(x, rates))

    @cached_property
    def _motion_terms(self) -> Vectorised:
        return Vectorised(motion_terms, self.design)

    def steady_motion(self, x: Floats, rates: Floats) -> SteadyMotion:
        """The derivatives in time while the variables' rates are constant."""
        state = np.concatenate([x, rates] if x.shape == rates.shape else np.broadcast_arrays(x, rates), axis=-1)
        terms, count = self._motion_terms(state.T).T, 2 * len(self.structure.joints)
        joints, last = _planar(terms[..., : 2 * count]), 2 * count + self.structure.equations
        jacobian = terms[..., last:].reshape(*terms.shape[:-1], x.shape[-1], -1).mT
        return SteadyMotion(
            joints[..., : count // 2], joints[..., count // 2 :], terms[..., 2 * count : last], jacobian
        )

    def residuals_by_dimensions(self, x: Floats, names: Sequence[str]) -> Floats:
        """The (names, poses, equations) derivatives of the residuals by some dimensions, with the variables held."""
        return complex_step.residuals_by_dimensions(self.design, x, names)

    def joints_by_dimensions(self, x: Floats, names: Sequence[str], rates: Floats) -> PlanarVectors:
        """The (names, poses, joints) derivatives of the joints by some dimensions.

        `rates` are the (names, poses, variables) derivatives of the variables by those dimensions.
        """
        return _planar(complex_step.joints_by_dimensions(self.design, x, names, rates))


def _planar(coordinates: Floats) -> PlanarVectors:
    return np.ascontiguousarray(coordinates).view(np.complex128)
