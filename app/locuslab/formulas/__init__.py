"""Users' formulas. They are parsed here and never given to Python, so opening a study cannot run code.

`syntax` reads the text, `linking` resolves its definitions and functions into a graph of primitive steps, and an
`Expression` evaluates that on floats, arrays or the engine's symbols. `measures` adds derivatives along a curve.
"""

from .expression import CONSTANTS, Evaluated, Expression, Parsed, check_name, parse
from .functions import SIGNATURES
from .linking import Definitions, check_definitions, split_head
from .syntax import MAX_NESTING, decimal_points, with_names

__all__ = [
    "CONSTANTS",
    "MAX_NESTING",
    "SIGNATURES",
    "Definitions",
    "Evaluated",
    "Expression",
    "Parsed",
    "check_definitions",
    "check_name",
    "decimal_points",
    "parse",
    "split_head",
    "with_names",
]
