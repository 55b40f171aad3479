"""Affine arithmetic, with every rounding accounted for.

A form c + Σ aᵢεᵢ ± e stands for a value: there are symbols εᵢ in [-1, 1], shared by all forms, for which the value is
within e of the sum. Each nonlinear operation has a symbol of its own, so its error cancels where equations share it.
An interval is kept beside each form, and whichever is tighter is used. An error that is not finite says nothing.
"""

import math

from locuslab.engine.jit.primitives import kernel, vector_kernel

from .. import layout as op
from ..layout import EPSILON, AffineWorkspace, Floats
from ..tape.interpret import apply
from .arithmetic import ENTIRE, TINY, Interval, add, hull, intersect, inverse, is_empty, midpoint, mul, neg, square, sub
from .elementary import LIBRARY_ULPS, is_smooth, power
from .enclose import enclose_operation, read, write

ERROR, SIZE = range(2)
UPWARDS = 1 + 8 * EPSILON
"""Covers the rounding of a few sums and products of numbers that are not negative."""


@vector_kernel
def _scale(target: Floats, factor: float, source: Floats) -> None:
    for index in range(len(target)):
        target[index] = factor * source[index]


@vector_kernel
def _add_scaled(target: Floats, factor: float, source: Floats) -> None:
    for index in range(len(target)):
        target[index] += factor * source[index]


@vector_kernel
def _clear(target: Floats) -> None:
    for index in range(len(target)):
        target[index] = 0.0


@kernel
def sum_of_sizes(form: Floats, first: int) -> float:
    """Return a bound on the sum of the sizes of a form's numbers, from one of them on."""
    even = odd = 0.0
    for pair in range((len(form) - first) >> 1):
        even, odd = even + abs(form[first + 2 * pair]), odd + abs(form[first + 2 * pair + 1])
    return (even + odd + (abs(form[len(form) - 1]) if (len(form) - first) & 1 else 0.0)) * (1 + len(form) * EPSILON)


@kernel
def centre_and_radius(a: Interval) -> tuple[float, float]:
    centre = midpoint(a)
    return centre, max(a[1] - centre, centre - a[0]) * UPWARDS


@kernel
def radius_of(affine: AffineWorkspace, form: int) -> float:
    return (sum_of_sizes(affine.forms[form], 1) + affine.slack[form, ERROR]) * UPWARDS


@kernel
def narrowed(affine: AffineWorkspace, register: int, radius: float) -> Interval:
    """Return a register's interval, cut down to its form's. An empty cut is ignored: an `if` may not take the value."""
    centre = affine.forms[register, 0]
    both = intersect(read(affine.bounds, register), add((centre, centre), (-radius, radius)))
    return read(affine.bounds, register) if is_empty(both) else both


@kernel
def add_interval(affine: AffineWorkspace, form: int, value: Interval, symbol: int) -> None:
    """Add an interval to a form. Its radius goes to a column that is zero so far, or with -1 to the error."""
    centre, radius = centre_and_radius(value)
    if not abs(centre) + radius < math.inf:
        affine.slack[form, ERROR] = math.inf
        return
    affine.forms[form, 0] += centre
    if symbol > 0:
        affine.forms[form, symbol] = radius
    rounding = EPSILON * abs(affine.forms[form, 0])
    affine.slack[form, ERROR] = (affine.slack[form, ERROR] + rounding + (0.0 if symbol > 0 else radius)) * UPWARDS
    affine.slack[form, SIZE] = (affine.slack[form, SIZE] + abs(centre) + radius) * UPWARDS


@kernel
def set_interval(affine: AffineWorkspace, form: int, value: Interval, symbol: int) -> None:
    _clear(affine.forms[form])
    affine.slack[form, ERROR] = affine.slack[form, SIZE] = 0.0
    add_interval(affine, form, value, symbol)


@kernel
def set_multiple(affine: AffineWorkspace, form: int, factor: float, source: int) -> None:
    _scale(affine.forms[form], factor, affine.forms[source])
    size = abs(factor) * affine.slack[source, SIZE] * UPWARDS
    affine.slack[form, ERROR] = (abs(factor) * affine.slack[source, ERROR] + EPSILON * size + TINY) * UPWARDS
    affine.slack[form, SIZE] = size


@kernel
def add_multiple(affine: AffineWorkspace, form: int, factor: float, source: int) -> None:
    _add_scaled(affine.forms[form], factor, affine.forms[source])
    size = (affine.slack[form, SIZE] + abs(factor) * affine.slack[source, SIZE]) * UPWARDS
    errors = affine.slack[form, ERROR] + abs(factor) * affine.slack[source, ERROR]
    affine.slack[form, ERROR], affine.slack[form, SIZE] = (errors + 2 * EPSILON * size + TINY) * UPWARDS, size


@kernel
def set_scaled(affine: AffineWorkspace, form: int, factor: Interval, source: int) -> None:
    """Multiply a form by a narrow interval, such as a constant's."""
    centre, radius = centre_and_radius(factor)
    set_multiple(affine, form, centre, source)
    spread = radius * (affine.slack[source, SIZE] + affine.slack[source, ERROR])
    affine.slack[form, ERROR] = (affine.slack[form, ERROR] + spread) * UPWARDS


@kernel
def _curvature(operation: int, a: Interval, b: Interval, value: Interval) -> Interval:
    """Bound the second derivative of a smooth function by its first operand. Not every function has one here."""
    if operation == op.SIN or operation == op.COS:
        return neg(value)
    if operation == op.SQ:
        return 2.0, 2.0
    if operation in (op.EXP, op.SINH, op.COSH):
        return value
    if operation == op.EXPM1:
        return add(value, (1.0, 1.0))
    if operation == op.SQRT:
        return mul((-0.25, -0.25), inverse(mul(a, value)))
    if operation == op.LOG:
        return neg(inverse(square(a)))
    if operation == op.INV:
        return mul(add(value, value), square(value))
    if operation == op.TANH:
        return mul(add(value, value), sub(square(value), (1.0, 1.0)))
    if operation == op.POW and b[0] == b[1] and (a[0] > 0 or (b[0] >= 2 and b[0] % 1 == 0 and b[0] < 1e9)):
        exponent = sub(b, (2.0, 2.0)) if a[0] > 0 else (b[0] - 2, b[0] - 2)
        return mul(mul(b, sub(b, (1.0, 1.0))), power(a, exponent))
    return ENTIRE


@kernel
def _value_at(operation: int, x: float, exponent: float) -> Interval:
    if operation == op.SIN or operation == op.COS:
        value = math.sin(x) if operation == op.SIN else math.cos(x)
    else:
        value = x * x if operation == op.SQ else apply(operation, x, exponent)
    error = abs(value) * (LIBRARY_ULPS + 1) * EPSILON + TINY
    return value - error, value + error


@kernel
def _function(affine: AffineWorkspace, operation: int, result: int, left: int, b: Interval, symbol: int) -> None:
    """Replace a function by its secant. Their difference is bounded by its ends and by the second derivative."""
    a = narrowed(affine, left, radius_of(affine, left))
    value = enclose_operation(operation, a, b)
    write(affine.bounds, result, value)
    smooth = operation <= op.COS or is_smooth(operation, a, b, value)
    curvature = _curvature(operation, a, b, value) if smooth else ENTIRE
    if a[1] > a[0] and curvature[1] - curvature[0] < math.inf and affine.slack[left, ERROR] < math.inf:
        first, last = _value_at(operation, a[0], b[0]), _value_at(operation, a[1], b[0])
        slope = (midpoint(last) - midpoint(first)) / (a[1] - a[0])
        ends = hull(sub(first, mul((slope, slope), (a[0], a[0]))), sub(last, mul((slope, slope), (a[1], a[1]))))
        sag = mul(curvature, (0.0, 0.125 * (a[1] - a[0]) ** 2 * UPWARDS + TINY))
        rest = sub(ends, sag)
        if abs(slope) < math.inf and rest[1] - rest[0] < 0.9 * (value[1] - value[0]):
            set_multiple(affine, result, slope, left)
            add_interval(affine, result, rest, symbol)
            return
    set_interval(affine, result, value, symbol)


@kernel
def _product(affine: AffineWorkspace, result: int, left: int, right: int, symbol: int) -> None:
    """With any p and q, xy = qx + py - pq + (x - p)(y - q). They are the middles of the operands' intervals."""
    a, b = narrowed(affine, left, radius_of(affine, left)), narrowed(affine, right, radius_of(affine, right))
    value, (p, across), (q, along) = mul(a, b), centre_and_radius(a), centre_and_radius(b)
    write(affine.bounds, result, value)
    noise = across * along * UPWARDS + TINY
    if noise + affine.slack[left, ERROR] + affine.slack[right, ERROR] < 0.45 * (value[1] - value[0]) < math.inf:
        set_multiple(affine, result, q, left)
        add_multiple(affine, result, p, right)
        add_interval(affine, result, sub((-noise, noise), mul((p, p), (q, q))), symbol)
    else:
        set_interval(affine, result, value, symbol)


@kernel
def _quotient(affine: AffineWorkspace, result: int, left: int, right: int, symbol: int) -> None:
    """With any p and q, x/y = q + (x - qy)/p + (x - qy)(1/y - 1/p)."""
    a, b = narrowed(affine, left, radius_of(affine, left)), narrowed(affine, right, radius_of(affine, right))
    value, reciprocal = mul(a, inverse(b)), inverse(b)
    write(affine.bounds, result, value)
    q, factor = midpoint(a) / midpoint(b), midpoint(reciprocal)
    rest = add((q, q), mul(sub(a, mul((q, q), b)), sub(reciprocal, (factor, factor))))
    errors = affine.slack[left, ERROR] + affine.slack[right, ERROR]
    if errors < math.inf and rest[1] - rest[0] < 0.9 * (value[1] - value[0]) < math.inf:
        set_scaled(affine, result, mul((-q, -q), (factor, factor)), right)
        add_multiple(affine, result, factor, left)
        add_interval(affine, result, rest, symbol)
    else:
        set_interval(affine, result, value, symbol)


@kernel
def operate(affine: AffineWorkspace, operation: int, result: int, left: int, right: int, symbol: int) -> None:
    """Do one instruction. `symbol` is the column for a nonlinear one.

    For a linear one it is -1, or -2 if it is a product with a constant on the left.
    """
    a, b = read(affine.bounds, left), read(affine.bounds, right)
    if symbol < 0:
        write(affine.bounds, result, enclose_operation(operation, a, b))
        if operation == op.ADD or operation == op.SUB:
            set_multiple(affine, result, 1.0, left)
            add_multiple(affine, result, 1.0 if operation == op.ADD else -1.0, right)
        elif operation == op.MUL:
            set_scaled(affine, result, a if symbol == -2 else b, right if symbol == -2 else left)
        elif operation == op.DIV:
            set_scaled(affine, result, inverse(b), left)
        else:
            set_multiple(affine, result, -1.0 if operation == op.NEG else 2.0, left)
    elif operation == op.MUL:
        _product(affine, result, left, right, symbol)
    elif operation == op.DIV:
        _quotient(affine, result, left, right, symbol)
    else:
        _function(affine, operation, result, left, b, symbol)
