"""Follow the curves that equations define. The engine knows no plugin, file or window.

`prepare` turns a `Model` into a program, a `System` binds that to numbers and ranges, and `trace`
follows its branches, or finds them all. CasADi is imported when it is first needed, and numba only to compile.
"""

from .continuation.branch import Branch, nearest_on_chords
from .continuation.methods import METHODS, Method
from .continuation.points import NO_BRANCH, Point, Points
from .continuation.tracer import MAX_POINTS
from .control import Cancelled, Control
from .cores import keep_to_one_core
from .functions.directional import output_rates, outputs_at, second_derivatives
from .functions.events import locate_minimum, locate_zeros
from .functions.jacobians import jacobians_at, linearise
from .functions.linear import orientation_kept, solve_each, solve_norms
from .functions.newton import Correction, correct, sensitivities
from .functions.paths import PathEnds, follow_path
from .functions.regression import Fitted, Regression, Term
from .functions.summary import Summary, summarise
from .kernels.layout import Floats
from .model.derivative import derivative, directional_derivative, partial_derivatives
from .model.lanes import LaneTape, evaluate_lanes, record_lanes
from .model.periods import repeats
from .model.prepare import prepare
from .model.program import Model, Program
from .model.sampling import sample
from .model.system import MAX_EQUATIONS, MAX_VARIABLES, System
from .model.tables import BezierGrid, Outline
from .model.variable import ANGLE, LENGTH, Variable
from .roots import Solutions, solve_at
from .search.diagnosis import UnresolvedCause
from .search.extremes import output_bounds
from .topology.special import SpecialPoint
from .tracing import Box, Curves, trace
from .warmup import is_compiled, is_warm, is_warming, trace_while_compiling, warm_up

__all__ = [
    "ANGLE",
    "LENGTH",
    "MAX_EQUATIONS",
    "MAX_POINTS",
    "MAX_VARIABLES",
    "METHODS",
    "NO_BRANCH",
    "BezierGrid",
    "Box",
    "Branch",
    "Cancelled",
    "Control",
    "Correction",
    "Curves",
    "Fitted",
    "Floats",
    "LaneTape",
    "Method",
    "Model",
    "Outline",
    "PathEnds",
    "Point",
    "Points",
    "Program",
    "Regression",
    "Solutions",
    "SpecialPoint",
    "Summary",
    "System",
    "Term",
    "UnresolvedCause",
    "Variable",
    "correct",
    "derivative",
    "directional_derivative",
    "evaluate_lanes",
    "follow_path",
    "is_compiled",
    "is_warm",
    "is_warming",
    "jacobians_at",
    "keep_to_one_core",
    "linearise",
    "locate_minimum",
    "locate_zeros",
    "nearest_on_chords",
    "orientation_kept",
    "output_bounds",
    "output_rates",
    "outputs_at",
    "partial_derivatives",
    "prepare",
    "record_lanes",
    "repeats",
    "sample",
    "second_derivatives",
    "sensitivities",
    "solve_at",
    "solve_each",
    "solve_norms",
    "summarise",
    "trace",
    "trace_while_compiling",
    "warm_up",
]
