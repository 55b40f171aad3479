"""Follow the curves that equations define. The engine knows no plugin, file or window.

`prepare` turns a `Model` into a program, a `System` binds that to numbers and ranges, and `trace`
follows its branches, or finds them all. CasADi is imported when it is first needed, and numba only to compile.
"""

from .branch import Branch, nearest_on_chords
from .control import Cancelled, Control
from .derivative import derivative
from .doubts import Doubt
from .extremes import output_bounds
from .kernels.layout import Floats
from .methods import METHODS, Method
from .model import Model, Program
from .periods import repeats
from .points import NO_BRANCH, Point, Points
from .prepare import prepare
from .roots import Solutions, solve_at
from .sampling import sample
from .special import SpecialPoint
from .system import MAX_EQUATIONS, MAX_VARIABLES, System
from .tracer import MAX_POINTS
from .tracing import Box, Curves, trace
from .variable import ANGLE, LENGTH, Variable
from .warmup import is_compiled, is_warm, is_warming, warm_up

__all__ = [
    "ANGLE",
    "LENGTH",
    "MAX_EQUATIONS",
    "MAX_POINTS",
    "MAX_VARIABLES",
    "METHODS",
    "NO_BRANCH",
    "Box",
    "Branch",
    "Cancelled",
    "Control",
    "Curves",
    "Doubt",
    "Floats",
    "Method",
    "Model",
    "Point",
    "Points",
    "Program",
    "Solutions",
    "SpecialPoint",
    "System",
    "Variable",
    "derivative",
    "is_compiled",
    "is_warm",
    "is_warming",
    "nearest_on_chords",
    "output_bounds",
    "prepare",
    "repeats",
    "sample",
    "solve_at",
    "trace",
    "warm_up",
]
