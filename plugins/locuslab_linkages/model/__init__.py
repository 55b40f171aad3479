"""A planar linkage as equations: rigid links, pins and slots, and the constraints that they must satisfy.

There is one unknown for each link that can turn and one for each slot, and two equations for each loop. Each
cylinder adds one of each. `constraints` explains how to add another kind of equation.
"""

from .assembly import follow_assembly, moved_inputs
from .configuration import Configuration
from .constraints import Constraint, Driven, Held, LoopClosure, Mesh, Range
from .design import Design, SlotAxis
from .equations import constraint_residuals, equations_of, joint_outputs
from .gears import Gear
from .graph import GROUND, TIME, Attachment, SlotJoint, Structure, offset_of, structure_of, unknowns
from .kinematics import Kinematics, PlanarVectors
from .mobility import Mobility, adjustable, generic_freedoms, instantaneous_freedoms, mobility_of
from .parameterisation import Parameterisation, marker_places, marker_pose, parameterised_residuals
from .shapes import LinkShape, Placement
from .statics import attachment_forces

__all__ = [
    "GROUND",
    "TIME",
    "Attachment",
    "Configuration",
    "Constraint",
    "Design",
    "Driven",
    "Gear",
    "Held",
    "Kinematics",
    "LinkShape",
    "LoopClosure",
    "Mesh",
    "Mobility",
    "Parameterisation",
    "Placement",
    "PlanarVectors",
    "Range",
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
    "marker_places",
    "marker_pose",
    "mobility_of",
    "moved_inputs",
    "offset_of",
    "parameterised_residuals",
    "structure_of",
    "unknowns",
]
