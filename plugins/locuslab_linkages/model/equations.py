"""A design's constraints and joints in the form that the engine records."""

from collections.abc import Sequence
from typing import Any

from locuslab.plugin import EquationSystem, Values, directional_derivative, partial_derivatives

from .design import Design


def constraint_residuals(x: Values, design: Design) -> list[Any]:
    """The residuals of all a design's constraints."""
    return design.residuals(design.at(x))


def joint_outputs(x: Values, design: Design) -> dict[str, Any]:
    """The world coordinates of each joint, which a traced point has as `joints.NAME`."""
    configuration = design.at(x)
    return {"joints": {joint: configuration.joint(joint) for joint in design.structure.joints}}


def motion_terms(state: Sequence[Any], design: Design) -> list[Any]:
    """Given the variables and then their steady rates, return derivatives in time.

    They are the first of the joints' coordinates, and then the second of those and of the residuals. The
    residuals' Jacobian follows, column by column.
    """
    structure = design.structure
    x, rates = state[: len(structure.variables)], state[len(structure.variables) :]

    def values(x: Sequence[Any]) -> list[Any]:
        configuration = design.at(dict(zip(structure.variables, x)))
        places = (part for joint in structure.joints for part in configuration.joint(joint))
        return [*places, *design.residuals(configuration)]

    def velocities(x: Sequence[Any]) -> list[Any]:
        return directional_derivative(values, x, rates)

    count = 2 * len(structure.joints)
    jacobian = (entry for column in partial_derivatives(lambda x: values(x)[count:], x) for entry in column)
    return [*velocities(x)[:count], *directional_derivative(velocities, x, rates), *jacobian]


def equations_of(design: Design) -> EquationSystem:
    """A design as a system to trace or differentiate. All designs of one structure share its recording."""
    watched = [name for name in (design.structure.input, design.structure.output) if name]
    return EquationSystem(constraint_residuals, design.ranges(), design, outputs=joint_outputs, watch=watched)
