"""Run a program on floats."""

import math

import numpy as np

from locuslab.engine.jit.primitives import as_int64, call_back, kernel

from .. import layout as op
from ..layout import EQUATIONS, OUTPUT, OUTPUTS, RATE, RESIDUAL, SCALE, TANGENT, Floats, Workspace, X
from .look_up import look_up
from .sincos import LARGEST_ANGLE, sine_and_cosine


@kernel
def apply(operation: int, a: float, b: float) -> float:
    """Return the result of any operation but the arithmetic that `_interpret` does itself."""
    if operation == op.SQRT:
        return math.sqrt(a)
    if operation == op.INV:
        return 1.0 / a
    if operation == op.EXP:
        return math.exp(a)
    if operation == op.LOG:
        return math.log(a)
    if operation == op.POW:
        return math.pow(a, b)
    if operation == op.TAN:
        return math.tan(a)
    if operation == op.ASIN:
        return math.asin(a)
    if operation == op.ACOS:
        return math.acos(a)
    if operation == op.ATAN:
        return math.atan(a)
    if operation == op.ATAN2:
        return math.atan2(a, b)
    if operation == op.SINH:
        return math.sinh(a)
    if operation == op.COSH:
        return math.cosh(a)
    if operation == op.TANH:
        return math.tanh(a)
    if operation == op.ASINH:
        return math.asinh(a)
    if operation == op.ACOSH:
        return math.acosh(a)
    if operation == op.ATANH:
        return math.atanh(a)
    if operation == op.LOG1P:
        return math.log1p(a)
    if operation == op.EXPM1:
        return math.expm1(a)
    if operation == op.HYPOT:
        return math.hypot(a, b)
    if operation == op.FLOOR:
        return np.floor(a)
    if operation == op.ERF:
        return math.erf(a)
    if operation == op.FABS:
        return abs(a)
    if operation == op.SIGNUM:
        return 1.0 if a > 0 else -1.0 if a < 0 else a
    # Unlike C's, these pass a NaN on: a formula is undefined wherever a part of it is.
    if operation == op.FMIN:
        return a if a < b or a != a else b
    if operation == op.FMAX:
        return a if a > b or a != a else b
    if operation == op.IF_ELSE_ZERO:
        return b if a != 0 else 0.0
    if operation == op.LT:
        holds = a < b
    elif operation == op.LE:
        holds = a <= b
    elif operation == op.EQ:
        holds = a == b
    elif operation == op.NE:
        holds = a != b
    elif operation == op.NOT:
        holds = a == 0
    else:  # a table, which only the workspace has
        return math.nan
    return 1.0 if holds else 0.0


@kernel
def _interpret(workspace: Workspace, first: int, end: int) -> None:
    code, registers, paired, cosine = workspace.code, workspace.registers, False, 0.0
    for row in range(np.uint64(first), np.uint64(end)):  # unsigned indices need no test for wrapping
        operation = code[row, 0]
        a = registers[code[row, 2]]
        b = registers[code[row, 3]]
        if operation == op.MUL:
            value = a * b
        elif operation == op.ADD:
            value = a + b
        elif operation == op.SUB:
            value = a - b
        elif operation == op.DIV:
            value = a / b
        elif operation == op.NEG:
            value = -a
        elif operation == op.SQ:
            value = a * a
        elif operation == op.TWICE:
            value = a + a
        elif operation == op.SIN:
            after = row + np.uint64(1)
            paired = bool(after < np.uint64(end) and code[after, 0] == op.COS and code[after, 2] == code[row, 2])
            value, cosine = sine_and_cosine(a) if abs(a) < LARGEST_ANGLE else (math.sin(a), math.cos(a))
        elif operation == op.COS:
            value, paired = cosine if paired else math.cos(a), False
        elif operation >= op.LOOK_UP:
            value = look_up(workspace.tables, as_int64(operation) - op.LOOK_UP, workspace.bases, a, b)
        else:
            value = apply(operation, a, b)
        registers[code[row, 1]] = value


@kernel
def run(workspace: Workspace, section: int) -> None:
    """Run one section of the tape on the registers, or call back if there is no tape."""
    if workspace.callback:
        call_back(workspace.callback, section)
    else:
        end = workspace.sections[OUTPUTS if section == EQUATIONS else section + 1]
        _interpret(workspace, workspace.sections[section], end)


@kernel
def evaluate(workspace: Workspace, point: Floats) -> None:
    """Fill in the point's residuals, and leave its Jacobian in the registers."""
    for i in range(workspace.n):
        workspace.registers[i] = point[X, i]
    run(workspace, as_int64(EQUATIONS))
    for row in range(workspace.m):
        point[RESIDUAL, row] = workspace.registers[workspace.slots[row]]


@kernel
def evaluate_outputs(workspace: Workspace, point: Floats) -> None:
    """Fill in the outputs and their rates. The point must be the one evaluated last."""
    n, registers = workspace.n, workspace.registers
    for i in range(n):
        registers[n + i] = point[TANGENT, i] * workspace.ranges[i, SCALE]
    run(workspace, as_int64(OUTPUTS))
    first = workspace.m * (n + 1)
    for k in range(workspace.outputs):
        point[OUTPUT, k] = registers[workspace.slots[first + k]]
        point[RATE, k] = registers[workspace.slots[first + workspace.outputs + k]]
