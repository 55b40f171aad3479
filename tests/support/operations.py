"""The true values of the tape's operations, and awkward operands for them."""

import math

import mpmath

from locuslab.engine.kernels.layout import OPERATIONS

TRUTH = {
    **{name: lambda a, b, name=name: getattr(mpmath, name)(a) for name in OPERATIONS if hasattr(mpmath, name)},
    "mul": lambda a, b: a * b,
    "add": lambda a, b: mpmath.fadd(a, b, exact=True),
    "sub": lambda a, b: mpmath.fsub(a, b, exact=True),
    "div": lambda a, b: a / b,
    "neg": lambda a, b: -a,
    "sq": lambda a, b: a * a,
    "twice": lambda a, b: 2 * a,
    "inv": lambda a, b: 1 / a,
    "pow": mpmath.power,
    "atan2": mpmath.atan2,
    "hypot": mpmath.hypot,
    "fmin": min,
    "fmax": max,
    "lt": lambda a, b: int(a < b),
    "le": lambda a, b: int(a <= b),
    "eq": lambda a, b: int(a == b),
    "ne": lambda a, b: int(a != b),
    "not": lambda a, b: int(a == 0),
    "if_else_zero": lambda a, b: b if a else 0,
}
LANDMARKS = [0.0, 1.0, -1.0, 2.0, -3.0, 0.5, math.pi, math.pi / 2, -1.5 * math.pi, 1e6 * math.pi, 710.0, 1e-200, -1e200]


BINARY = {"mul", "add", "sub", "div", "pow", "atan2", "hypot", "fmin", "fmax", "lt", "le", "eq", "ne", "if_else_zero"}


def random_interval(random):
    centre = random.choice(LANDMARKS) if random.random() < 0.4 else random.normal() * 10 ** random.uniform(-3, 2)
    below, above = (random.random(2) < 0.7) * 10 ** random.uniform(-17, 1, 2) * max(abs(centre), 1e-3)
    return centre - below, centre + above


def true_value(name, a, b):
    """None where it is undefined, or too large to be worth working out."""
    if name in ("exp", "expm1", "sinh", "cosh", "tanh", "pow") and abs(b if name == "pow" else a) > 1e8:
        return None
    try:
        value = TRUTH[name](mpmath.mpf(a), mpmath.mpf(b))
    except ZeroDivisionError:
        return None
    return None if isinstance(value, mpmath.mpc) or not mpmath.isfinite(value) else value
