"""A planar linkage as equations: rigid links, pins and slots, and the loops that they close.

There is one unknown for each link that can turn and one for each slot, and two equations for each loop.
"""

from .assembly import carry
from .design import Design, SlotAxis
from .equations import Configuration, LoopEquations
from .graph import GROUND, Attachment, SlotJoint, Structure, offset_of, structure_of, unknowns
from .kinematics import Kinematics, Planar, least_squares
from .mobility import Mobility, least_freedoms, mobility_of, nullity
from .parameterisation import Parameterisation, parameterised_residuals
from .shapes import Body, Placement

__all__ = [
    "GROUND",
    "Attachment",
    "Body",
    "Configuration",
    "Design",
    "Kinematics",
    "LoopEquations",
    "Mobility",
    "Parameterisation",
    "Placement",
    "Planar",
    "SlotAxis",
    "SlotJoint",
    "Structure",
    "carry",
    "least_freedoms",
    "least_squares",
    "mobility_of",
    "nullity",
    "offset_of",
    "parameterised_residuals",
    "structure_of",
    "unknowns",
]
