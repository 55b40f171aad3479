"""Run a program on intervals: forwards to bound its results, and backwards to rule out a pole."""

import math

import numpy as np

from locuslab.engine.jit.primitives import as_int64, kernel

from .. import layout as op
from ..layout import EQUATIONS, Floats, Workspace
from .arithmetic import Interval, absolute, add, contains, div, intersect, is_empty, mul, neg, square, sub
from .elementary import cosine, enclose_other, is_smooth, power, sine
from .tables import enclose_table


@kernel
def read(intervals: Floats, index: int) -> Interval:
    return intervals[index, 0], intervals[index, 1]


@kernel
def write(intervals: Floats, index: int, value: Interval) -> None:
    intervals[index, 0], intervals[index, 1] = value


@kernel
def enclose_operation(operation: int, a: Interval, b: Interval) -> Interval:
    if operation == op.MUL:
        return mul(a, b)
    if operation == op.ADD or operation == op.TWICE:  # an operation on one operand has it on both sides
        return add(a, b)
    if operation == op.SUB:
        return sub(a, b)
    if operation == op.DIV:
        return div(a, b)
    if operation == op.NEG:
        return neg(a)
    if operation == op.SQ:
        return square(a)
    if operation == op.SIN:
        return sine(a)
    return cosine(a) if operation == op.COS else enclose_other(operation, a, b)


@kernel
def enclose(workspace: Workspace, section: int, bounds: Floats) -> bool:
    """Run one section on (registers, 2) bounds. False if it touches a kink, a pole, a cut or a domain's edge."""
    code, smooth = workspace.code, True
    for row in range(np.uint64(workspace.sections[section]), np.uint64(workspace.sections[section + 1])):
        operation, result, left, right = code[row, 0], code[row, 1], code[row, 2], code[row, 3]
        a, b = (bounds[left, 0], bounds[left, 1]), (bounds[right, 0], bounds[right, 1])
        if operation == op.MUL:
            value = mul(a, b)
        elif operation == op.ADD:
            value = add(a, b)
        elif operation == op.SUB:
            value = sub(a, b)
        elif operation == op.DIV:
            value = div(a, b)
            smooth = smooth and not contains(b, 0.0)
        elif operation == op.NEG:
            value = neg(a)
        elif operation == op.SQ:
            value = square(a)
        elif operation == op.TWICE:
            value = add(a, a)
        elif operation == op.SIN:
            value = sine(a)
        elif operation == op.COS:
            value = cosine(a)
        elif operation >= op.LOOK_UP:
            value, whole = enclose_table(workspace.tables, as_int64(operation) - op.LOOK_UP, workspace.bases, a, b)
            smooth = smooth and whole
        else:
            value = enclose_other(operation, a, b)
            smooth = smooth and is_smooth(operation, a, b, value)
        bounds[result, 0], bounds[result, 1] = value
    return smooth


@kernel
def enclose_residuals(workspace: Workspace, box: Floats, bounds: Floats) -> bool:
    """Bound the residuals over an (n, 2) box. False if they may not be smooth there."""
    for i in range(workspace.n):
        write(bounds, i, read(box, i))
    return enclose(workspace, as_int64(EQUATIONS), bounds)


@kernel
def _operands(operation: int, result: Interval, a: Interval, b: Interval) -> tuple[Interval, Interval]:
    """Bounds on the operands that can give this result."""
    if operation == op.ADD:
        return sub(result, b), sub(result, a)
    if operation == op.SUB:
        return add(result, b), sub(a, result)
    if operation == op.MUL:
        return a if contains(b, 0.0) else div(result, b), b if contains(a, 0.0) else div(result, a)
    if operation == op.DIV:
        return mul(result, b), b
    if operation == op.NEG:
        return neg(result), b
    if operation == op.TWICE:
        return mul(result, (0.5, 0.5)), b
    if operation in (op.SQ, op.FABS):
        size = result[1] if operation == op.FABS else enclose_other(as_int64(op.SQRT), result, result)[1]
        return (-size, size), b
    if operation == op.SQRT:
        return square(result), b
    if operation == op.EXP:
        return enclose_other(as_int64(op.LOG), result, result), b
    return a, b


@kernel
def _is_possible(operation: int, result: Interval, a: Interval, b: Interval) -> bool:
    """Test an operation that jumps by a relation that does not."""
    if operation == op.INV:
        return contains(mul(result, a), 1.0)
    if operation == op.TAN:
        return contains(sub(sine(a), mul(result, cosine(a))), 0.0)
    if operation == op.POW:
        return not is_empty(intersect(absolute(result), power(absolute(a), b)))
    if operation == op.ATAN2:
        across, along = sine(result), cosine(result)
        return contains(sub(mul(a, along), mul(b, across)), 0.0) and add(mul(a, across), mul(b, along))[1] >= 0
    return True


@kernel
def may_vanish(workspace: Workspace, bounds: Floats, narrowed: Floats) -> bool:
    """Set the enclosed residuals to zero, and work back to a contradiction if there is one.

    Forwards, y - 1/x takes every value near x = 0. Backwards, 1/x would have to equal a bounded y.
    """
    for register in range(len(bounds)):
        write(narrowed, register, read(bounds, register))
    for equation in range(workspace.m):
        write(narrowed, as_int64(workspace.slots[equation]), (0.0, 0.0))
    for row in range(workspace.sections[EQUATIONS + 1] - 1, workspace.sections[EQUATIONS] - 1, -1):
        operation, left, right = as_int64(workspace.code[row, 0]), workspace.code[row, 2], workspace.code[row, 3]
        result = read(narrowed, as_int64(workspace.code[row, 1]))
        a, b = read(narrowed, as_int64(left)), read(narrowed, as_int64(right))
        if not _is_possible(operation, result, a, b):
            return False
        for register, operand in zip((left, right), _operands(operation, result, a, b)):
            value = intersect(read(narrowed, as_int64(register)), operand)
            if math.isnan(value[0]):
                return False
            write(narrowed, as_int64(register), value)
    return True
