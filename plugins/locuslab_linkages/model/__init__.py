"""A planar linkage as equations: rigid links, pins and slots, and the constraints that they must satisfy.

There is one unknown for each link that can turn and one for each slot, and two equations for each loop. `constraints`
explains how to add another kind of equation.
"""

from .assembly import follow_assembly, with_added_variables
from .configuration import Configuration
from .constraints import Constraint, LoopClosure
from .design import Design, SlotAxis
from .equations import constraint_residuals, equations_of, joint_outputs
from .graph import GROUND, Attachment, SlotJoint, Structure, offset_of, structure_of, unknowns
from .kinematics import Kinematics, PlanarVectors
from .mobility import Mobility, adjustable, generic_freedoms, instantaneous_freedoms, mobility_of
from .parameterisation import Parameterisation, parameterised_residuals
from .shapes import LinkShape, Placement
from .statics import attachment_forces

__all__ = [
    "GROUND",
    "Attachment",
    "Configuration",
    "Constraint",
    "Design",
    "Kinematics",
    "LinkShape",
    "LoopClosure",
    "Mobility",
    "Parameterisation",
    "Placement",
    "PlanarVectors",
    "SlotAxis",
    "SlotJoint",
    "Structure",
    "adjustable",
    "attachment_forces",
    "constraint_residuals",
    "equations_of",
    "follow_assembly",
    "generic_freedoms",
    "instantaneous_freedoms",
    "joint_outputs",
    "mobility_of",
    "offset_of",
    "parameterised_residuals",
    "structure_of",
    "unknowns",
    "with_added_variables",
]
