"""Rigid-body mechanics that problem types share. A plugin gets it with `from locuslab.plugin import mechanics`.

Geometry (vectors, rotations and transforms) works on *components*: a vector is a tuple whose entries may each be a
float, an array with one value for each of many poses, or one of the engine's symbols. So one formula serves as a
residual to record, for a single pose and for a batch. Angles are in radians.

Balances work on *stacks*: numpy arrays with the poses along the first axes and a vector along the last. A twist is an
angular velocity and then a velocity; a wrench is a moment and then a force. Each has 3 entries in the plane and 6 in
space. Stacks may be complex, which carries a complex-step derivative through them. Any consistent units will do.
"""

from .balances import Equilibrium, moment_about, newton_euler, point_velocity, screw_rate, wrench_of
from .determinacy import RANK_TOLERANCE, ConstraintCount, count_constraints, determined, free_motions, rank
from .laws import Law, SmoothStep, Spline
from .planar import PlanarTransform, rotate_planar
from .rotations import Quaternion, axis_rotation, euler_angles, euler_rotation
from .stacks import Stack, matvec, stacked_cross
from .transforms import RigidTransform, homogeneous
from .units import length_symbol, metres_per, radians_per
from .vectors import Components, add, cross, dot, scale, subtract

__all__ = [
    "RANK_TOLERANCE",
    "Components",
    "ConstraintCount",
    "Equilibrium",
    "Law",
    "PlanarTransform",
    "Quaternion",
    "RigidTransform",
    "SmoothStep",
    "Spline",
    "Stack",
    "add",
    "axis_rotation",
    "count_constraints",
    "cross",
    "determined",
    "dot",
    "euler_angles",
    "euler_rotation",
    "free_motions",
    "homogeneous",
    "length_symbol",
    "matvec",
    "metres_per",
    "moment_about",
    "newton_euler",
    "point_velocity",
    "radians_per",
    "rank",
    "rotate_planar",
    "scale",
    "screw_rate",
    "stacked_cross",
    "subtract",
    "wrench_of",
]
