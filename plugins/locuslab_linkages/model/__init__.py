"""A planar linkage as equations: rigid links, pins and slots, and the loops that they close.

There is one unknown for each link that can turn and one for each slot, and two equations for each loop.
"""

from .assembly import carry
from .design import Design, Track
from .equations import Layout, LoopEquations
from .graph import GROUND, Guide, Seat, Structure, offset_of, structure_of, unknowns
from .kinematics import Kinematics, Planar, least_squares
from .mobility import Standing, least_freedoms, nullity, standing_of
from .parameterisation import Gauge, gauged_gaps
from .shapes import Body, Placing

__all__ = [
    "GROUND",
    "Body",
    "Design",
    "Gauge",
    "Guide",
    "Kinematics",
    "Layout",
    "LoopEquations",
    "Placing",
    "Planar",
    "Seat",
    "Standing",
    "Structure",
    "Track",
    "carry",
    "gauged_gaps",
    "least_freedoms",
    "least_squares",
    "nullity",
    "offset_of",
    "standing_of",
    "structure_of",
    "unknowns",
]
