"""Follow the curves that equations define. The engine knows no plugin, file or window.

`prepare` turns a `Model` into a program, a `System` binds that to numbers and ranges, and `trace`
follows its branches. numba and CasADi are imported only when they are first needed.
"""

from .branch import Branch, Point, nearest_on_chords
from .control import Cancelled, Control
from .kernels.layout import Floats
from .model import Model, Program
from .prepare import prepare
from .special import SpecialPoint
from .system import MAX_EQUATIONS, MAX_VARIABLES, System
from .tracing import MAX_POINTS, Curves, trace
from .variable import ANGLE, LENGTH, Variable
from .warmup import is_compiled, warm_up

__all__ = [
    "ANGLE",
    "LENGTH",
    "MAX_EQUATIONS",
    "MAX_POINTS",
    "MAX_VARIABLES",
    "Branch",
    "Cancelled",
    "Control",
    "Curves",
    "Floats",
    "Model",
    "Point",
    "Program",
    "SpecialPoint",
    "System",
    "Variable",
    "is_compiled",
    "nearest_on_chords",
    "prepare",
    "trace",
    "warm_up",
]
