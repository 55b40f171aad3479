"""A stand-in for a float, which records what is done to it in a CasADi expression.

A bare `casadi.SX` turns into NaN in `float()` or `math.sin()`, and how it meets numpy depends on a
global mode. This wrapper raises instead, and works in numpy's functions and object arrays alike.

CasADi also simplifies sqrt(x)**2 and x*x/x to x, which has values where those have none. So a symbol remembers
its *guards*: the parts of it that are not defined everywhere.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NoReturn

import casadi
import numpy as np

_PARTIAL = {
    getattr(casadi, f"OP_{name}")
    for name in ("SQRT", "LOG", "LOG1P", "ASIN", "ACOS", "ACOSH", "ATANH", "POW", "CONSTPOW", "TAN", "DIV", "INV")
}


class NotRecordable(TypeError):
    """The model needs a symbol's value, which does not exist while recording."""


def expression_of(value: Any) -> Any:
    """A symbol's or a plain number's CasADi expression."""
    if isinstance(value, np.ndarray):
        value = value.item()
    return value.expression if isinstance(value, Symbol) else casadi.SX(float(value))


def guards_of(value: Any) -> dict[int, Any]:
    value = value.item() if isinstance(value, np.ndarray) else value
    return value.guards if isinstance(value, Symbol) else {}


def _divides_by(expression: Any, divisor: Any) -> bool:
    is_quotient = expression.op() in (casadi.OP_DIV, casadi.OP_INV)
    return is_quotient and expression.dep(expression.n_dep() - 1).element_hash() == divisor.element_hash()


def _divides_by_nonzero(expression: Any) -> bool:
    if expression.op() not in (casadi.OP_DIV, casadi.OP_INV):
        return False
    divisor = expression.dep(expression.n_dep() - 1)
    return divisor.op() in (casadi.OP_EXP, casadi.OP_COSH) or (divisor.is_constant() and not divisor.is_zero())


def _has_own_arithmetic(operand: Any) -> bool:
    """Tell whether an operand is a kind of number that is made of symbols, and so must work the result out itself."""
    return not isinstance(operand, Symbol | np.ndarray) and hasattr(operand, "__array_ufunc__")


def _forward(function: Callable[..., Any]) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        if any((isinstance(each, np.ndarray) and each.ndim) or _has_own_arithmetic(each) for each in operands):
            return NotImplemented
        arguments = [expression_of(operand) for operand in operands]
        expression = function(*arguments)
        guards = {key: guard for operand in operands for key, guard in guards_of(operand).items()}
        guard = expression
        if function is operator.truediv and not _divides_by(expression, arguments[1]):
            guard = casadi.SX.unary(casadi.OP_INV, arguments[1])
        if guard.op() in _PARTIAL and not _divides_by_nonzero(guard):
            guards[guard.element_hash()] = guard
        return Symbol(expression, guards)

    return method


def _reflected(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    forward = _forward(function)
    return lambda right, left: forward(left, right)


_UFUNCS: dict[str, Callable[..., Any]] = {
    **{name: getattr(casadi, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "expm1")},
    **{name: getattr(casadi, name) for name in ("log", "log1p", "log10", "sqrt", "hypot", "sign", "fabs")},
    **{name: getattr(casadi, name) for name in ("floor", "erf")},
    **{"less": casadi.lt, "less_equal": casadi.le, "equal": casadi.eq, "not_equal": casadi.ne},
    **{f"arc{name}": getattr(casadi, f"a{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2")},
    **dict.fromkeys(("radians", "deg2rad"), lambda a: a * (math.pi / 180)),
    **dict.fromkeys(("degrees", "rad2deg"), lambda a: a * (180 / math.pi)),
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "power": operator.pow,
    "negative": operator.neg,
    "absolute": casadi.fabs,
    "minimum": casadi.fmin,
    "maximum": casadi.fmax,
    "square": lambda a: a * a,
    "conjugate": lambda a: a,
}


class Symbol:
    __slots__ = ("expression", "guards")

    def __init__(self, expression: Any, guards: dict[int, Any] | None = None) -> None:
        self.expression, self.guards = expression, guards or {}

    __add__, __radd__ = _forward(operator.add), _reflected(operator.add)
    __sub__, __rsub__ = _forward(operator.sub), _reflected(operator.sub)
    __mul__, __rmul__ = _forward(operator.mul), _reflected(operator.mul)
    __truediv__, __rtruediv__ = _forward(operator.truediv), _reflected(operator.truediv)
    __pow__, __rpow__ = _forward(operator.pow), _reflected(operator.pow)
    __neg__, __abs__ = _forward(operator.neg), _forward(casadi.fabs)

    select = staticmethod(_forward(casadi.if_else))
    """Given a condition and two values, return the first where it is not zero, and else the second."""

    def __pos__(self) -> "Symbol":
        return self

    def __float__(self) -> NoReturn:
        raise NotRecordable("it needs a plain number, as the math module does; numpy's functions can be recorded")

    def __bool__(self, *other: object) -> NoReturn:
        raise NotRecordable("it branches on a value")

    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = __bool__

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        if any(map(_has_own_arithmetic, operands)):
            return NotImplemented
        if method != "__call__" or options or ufunc.__name__ not in _UFUNCS:
            raise NotRecordable(f"it uses numpy.{ufunc.__name__}")
        elementwise = np.frompyfunc(_forward(_UFUNCS[ufunc.__name__]), len(operands), 1)
        return elementwise(*(np.asarray(operand, dtype=object) for operand in operands))


# On an array of objects, numpy's functions look for methods of their own names.
for _name, _function in _UFUNCS.items():
    setattr(Symbol, _name, _forward(_function))
