"""The functions of formulas: the primitives, with their derivatives, and those that are written in terms of them."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Primitive(NamedTuple):
    """An operation that works on floats, on arrays and on the engine's symbols."""

    function: Callable[..., Any]
    derivative: str
    """A formula in the operands a, b and c, and in their derivatives da, db and dc."""
    operands: int = 1
    harmless: tuple[int, float] | None = (0, 0.5)
    """An operand, and a value for it at which the operation is smooth. It stands in where an `if` is not taken."""


def _erf(value: Any) -> Any:
    from scipy.special import erf

    return erf(value)


def _comparison(holds: np.ufunc) -> Primitive:
    def compare(a: Any, b: Any) -> Any:
        truth = holds(a, b)
        return np.where(np.isnan(a) | np.isnan(b), np.nan, truth) if isinstance(truth, np.bool_ | np.ndarray) else truth

    return Primitive(compare, "0", 2, None)


def _select(condition: Any, chosen: Any, otherwise: Any) -> Any:
    """Choose by a condition of 1, 0 or NaN. numpy has no ufunc for that, so a symbol offers a method."""
    for operand in (condition, chosen, otherwise):
        if hasattr(operand, "select"):
            return operand.select(condition, chosen, otherwise)
    return np.where(condition, chosen, otherwise)[()] + 0 * condition


# numpy's division and power give NaN or infinity where Python's raise or turn complex.
PRIMITIVES = {
    "+": Primitive(operator.add, "da + db", 2, None),
    "-": Primitive(operator.sub, "da - db", 2, None),
    "*": Primitive(operator.mul, "da*b + a*db", 2, None),
    "/": Primitive(np.divide, "(da - a/b*db)/b", 2, (1, 0.5)),
    "^": Primitive(np.power, "b*a^(b - 1)*da + a^b*log(a)*db", 2),
    "-a": Primitive(operator.neg, "-da", 1, None),
    "<": _comparison(np.less),
    "<=": _comparison(np.less_equal),
    "==": _comparison(np.equal),
    "!=": _comparison(np.not_equal),
    "?": Primitive(_select, "if(a != 0, db, dc)", 3, None),
    "sin": Primitive(np.sin, "cos(a)*da", 1, None),
    "cos": Primitive(np.cos, "-sin(a)*da", 1, None),
    "tan": Primitive(np.tan, "da/cos(a)^2"),
    "asin": Primitive(np.arcsin, "da/sqrt(1 - a^2)"),
    "acos": Primitive(np.arccos, "-da/sqrt(1 - a^2)"),
    "atan": Primitive(np.arctan, "da/(1 + a^2)"),
    "atan2": Primitive(np.arctan2, "(b*da - a*db)/(a^2 + b^2)", 2),
    "sinh": Primitive(np.sinh, "cosh(a)*da"),
    "cosh": Primitive(np.cosh, "sinh(a)*da"),
    "tanh": Primitive(np.tanh, "da/cosh(a)^2"),
    "asinh": Primitive(np.arcsinh, "da/hypot(1, a)"),
    "acosh": Primitive(np.arccosh, "da/sqrt(a^2 - 1)", 1, (0, 2.0)),
    "atanh": Primitive(np.arctanh, "da/(1 - a^2)"),
    "exp": Primitive(np.exp, "exp(a)*da"),
    "expm1": Primitive(np.expm1, "exp(a)*da"),
    "log": Primitive(np.log, "da/a"),
    "log1p": Primitive(np.log1p, "da/(1 + a)"),
    "sqrt": Primitive(np.sqrt, "da/(2*sqrt(a))"),
    "erf": Primitive(_erf, "1.1283791670955126*exp(-a^2)*da"),
    "abs": Primitive(np.abs, "sign(a)*da"),
    "sign": Primitive(np.sign, "0"),
    "floor": Primitive(np.floor, "0"),
    "min": Primitive(np.minimum, "if(a <= b, da, db)", 2, None),
    "max": Primitive(np.maximum, "if(a >= b, da, db)", 2, None),
    "hypot": Primitive(np.hypot, "(a*da + b*db)/hypot(a, b)", 2),
}
FOLDED = ("min", "max", "hypot")
"""The primitives that take any number of arguments from two."""

# exprel(x) = exprel(x/2)·(1 + exp(x/2))/2. Sixteen halvings leave so little that a short series is exact. Unlike
# (exp(x) - 1)/x this has no 0/0, so a curve through x = 0 can be proved.
_HALVINGS = "*".join(f"((1 + exp(x/{2**k}))/2)" for k in range(1, 17))
_SERIES = "".join(f"(1 + x/{k * 2**16}*" for k in range(2, 9)) + "1" + ")" * 7

# Likewise sin(x)/x = cos(x/2)·sin(x/2)/(x/2), and the series is exact while x is below some thousands.
_COSINES = "*".join(f"cos(x/{2**k})" for k in range(1, 17))
_SINE_SERIES = "".join(f"(1 - x^2/{k * (k + 1) * 4**16}*" for k in range(2, 10, 2)) + "1" + ")" * 4
SINC = f"if(x^2 > 1e6, sin(x)*(1/x), {_COSINES}*{_SINE_SERIES})"

COMPOSITES = {
    "ln(x)": "log(x)",
    "log10(x)": "log(x)/log(10)",
    "log2(x)": "log(x)/log(2)",
    "exprel(x)": f"if(x < -1000, -1/x, {_HALVINGS}*{_SERIES})",
    "cbrt(x)": "sign(x)*abs(x)^(1/3)",
    "pow(x, y)": "x^y",
    "heav(x)": "if(x < 0, 0, 1)",
    "ceil(x)": "-floor(-x)",
    "mod(x, y)": "x - y*floor(x/y)",
    "sec(x)": "1/cos(x)",
    "csc(x)": "1/sin(x)",
    "cot(x)": "cos(x)/sin(x)",
    "sech(x)": "1/cosh(x)",
    "smoothstep(x)": "if(x <= 0, 0, if(x >= 1, 1, x^2*(3 - 2*x)))",
    "smoothstep(from, to, x)": "smoothstep((x - from)/(to - from))",
}
"""The further functions, as a study's own definitions would state them."""

_OWN_ARGUMENTS = {"atan2": "y, x", **dict.fromkeys(FOLDED, "a, b, …")}
SIGNATURES = (
    *(f"{name}({_OWN_ARGUMENTS.get(name, 'x')})" for name in PRIMITIVES if name.isidentifier()),
    *COMPOSITES,
    "if(a < b, then, otherwise)",
)
"""How each function is called, such as "atan2(y, x)"."""

NAMES = tuple(dict.fromkeys(signature.partition("(")[0] for signature in SIGNATURES))
OF_ONE_ARGUMENT = frozenset(NAMES) - {signature.partition("(")[0] for signature in SIGNATURES if "," in signature}

JUMPING = "floor", "sign", "<", "<=", "==", "!="
"""The primitives whose values change in steps."""

OF_POINTS = {"x": 1, "y": 1, "z": 1, "distance": 2}
"""The functions of measures that take the names of points, with how many they take."""

RESERVED = frozenset(
    {"sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"}
    | {"exp", "log", "ln", "sqrt", "abs", "min", "max", "hypot", "pi"}
)
"""The names that a study may not take for its own. It may take any other function's, as stored studies have."""
