"""A derivative within a residual."""

from collections.abc import Callable
from typing import Any

_STEP = 1e-3


def derivative(function: Callable[[Any], Any], at: Any) -> Any:
    """Differentiate a function from one number to one number, `at` a float or at a symbol within a residual.

    The result is exact if the function can be recorded, and otherwise a central difference.
    """
    import casadi

    from .symbol import NotRecordable, Symbol, expression_of
    from .tape import RECORDING

    try:
        with RECORDING:
            variable = casadi.SX.sym("variable")
            slope = casadi.jacobian(expression_of(function(Symbol(variable))), variable)
            slope = casadi.densify(casadi.substitute(slope, variable, expression_of(at)))
            return Symbol(slope) if casadi.symvar(slope) else float(casadi.evalf(slope))
    except NotRecordable:
        near, far = (function(at + by * _STEP) - function(at - by * _STEP) for by in (1, 2))
        return (8 * near - far) / (12 * _STEP)
