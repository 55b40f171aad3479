"""Derivatives within a residual."""

from collections.abc import Callable, Sequence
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


def partial_derivatives(function: Callable[[Sequence[Any]], Sequence[Any]], at: Sequence[Any]) -> list[list[Any]]:
    """The derivatives of a function's numbers by each of its arguments in turn: the columns of its Jacobian.

    It calls the function once, on symbols, so that must be one that can be recorded.
    """
    import casadi

    from .symbol import Symbol, expression_of
    from .tape import RECORDING

    with RECORDING:
        x = casadi.SX.sym("variables", len(at))
        values = casadi.vertcat(casadi.SX(0, 1), *map(expression_of, function([*map(Symbol, casadi.vertsplit(x))])))
        slopes = casadi.substitute(casadi.jacobian(values, x), x, casadi.vertcat(*map(expression_of, at)))
        entries = [
            Symbol(each) if casadi.symvar(each) else float(casadi.evalf(each))
            for each in casadi.densify(slopes).elements()
        ]
    return [entries[column * values.numel() : (column + 1) * values.numel()] for column in range(len(at))]


def directional_derivative(
    function: Callable[[Sequence[Any]], Sequence[Any]], at: Sequence[Any], along: Sequence[Any]
) -> list[Any]:
    """The Jacobian of a function from several numbers to several, at the place `at`, times the direction `along`.

    It works on floats and while a residual is recorded, so a residual can say that a Jacobian has a null vector. It is
    exact if the function can be recorded, and otherwise a central difference.
    """
    import casadi

    from .symbol import NotRecordable, Symbol, expression_of
    from .tape import RECORDING

    if len(at) != len(along):
        raise ValueError(f"the place has {len(at)} numbers, but the direction has {len(along)}")

    def column(values: Sequence[Any]) -> Any:
        return casadi.vertcat(casadi.SX(0, 1), *map(expression_of, values))

    def moved(by: float) -> Sequence[Any]:
        return function([start + by * _STEP * rate for start, rate in zip(at, along)])

    try:
        with RECORDING:
            x = casadi.SX.sym("variables", len(at))
            values = column(function([Symbol(each) for each in casadi.vertsplit(x)]))
            slopes = casadi.densify(casadi.substitute(casadi.jtimes(values, x, column(along)), x, column(at)))
            if casadi.symvar(slopes):
                return [Symbol(slope) for slope in casadi.vertsplit(slopes)]
            return list(casadi.evalf(slopes).nonzeros())
    except NotRecordable:
        return [(8 * (c - b) - (d - a)) / (12 * _STEP) for a, b, c, d in zip(*map(moved, (-2, -1, 1, 2)))]
