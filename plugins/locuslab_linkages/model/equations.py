"""A design's constraints and joints in the form that the engine records."""

from typing import Any

from locuslab.plugin import EquationSystem, Values

from .design import Design


def constraint_residuals(x: Values, design: Design) -> list[Any]:
    """The residuals of all a design's constraints."""
    return design.residuals(design.at(x))


def joint_outputs(x: Values, design: Design) -> dict[str, Any]:
    """The world coordinates of each joint, which a traced point has as `joints.NAME`."""
    configuration = design.at(x)
    return {"joints": {joint: configuration.joint(joint) for joint in design.structure.joints}}


def equations_of(design: Design) -> EquationSystem:
    """A design as a system to trace or differentiate. All designs of one structure share its recording."""
    watched = [name for name in (design.structure.input, design.structure.output) if name]
    return EquationSystem(constraint_residuals, design.ranges(), design, outputs=joint_outputs, watch=watched)
