"""Run a tape on many lanes at once."""

import math
from typing import Any

from locuslab.engine.jit.primitives import as_int64, kernel, vector_kernel

from .. import layout as op
from ..layout import Floats, Integers
from ..tape.interpret import apply
from ..tape.sincos import LARGEST_ANGLE, sine_and_cosine


@kernel
def _sincos(angles: Floats, sines: Floats, cosines: Floats, count: int) -> None:
    for lane in range(count):
        angle = angles[lane] if abs(angles[lane]) < LARGEST_ANGLE else math.nan
        sines[lane], cosines[lane] = sine_and_cosine(angle)


@vector_kernel
def run_lanes(code: Any, row: int, last: int, registers: Floats, scratch: Floats, count: int) -> None:
    """Do the instructions from `row` up to `last`. The sine of an angle beyond `LARGEST_ANGLE` is NaN."""
    while row < last:
        operation, value, a, b = code[row, 0], registers[code[row, 1]], registers[code[row, 2]], registers[code[row, 3]]
        row += 1
        if operation == op.MUL or operation == op.SQ:  # an operation on one operand has it on both sides
            for lane in range(count):
                value[lane] = a[lane] * b[lane]
        elif operation == op.ADD or operation == op.TWICE:
            for lane in range(count):
                value[lane] = a[lane] + b[lane]
        elif operation == op.SUB:
            for lane in range(count):
                value[lane] = a[lane] - b[lane]
        elif operation == op.DIV:
            for lane in range(count):
                value[lane] = a[lane] / b[lane]
        elif operation == op.NEG:
            for lane in range(count):
                value[lane] = -a[lane]
        elif operation == op.SQRT:
            for lane in range(count):
                value[lane] = math.sqrt(a[lane])
        elif operation == op.INV:
            for lane in range(count):
                value[lane] = 1.0 / a[lane]
        elif operation == op.FABS:
            for lane in range(count):
                value[lane] = abs(a[lane])
        elif operation == op.LE:
            for lane in range(count):
                value[lane] = 1.0 if a[lane] <= b[lane] else 0.0
        elif operation == op.FMAX:
            for lane in range(count):
                value[lane] = a[lane] if (a[lane] > b[lane]) | (a[lane] != a[lane]) else b[lane]
        elif operation == op.SIGNUM:
            for lane in range(count):
                value[lane] = math.copysign(1.0, a[lane]) if abs(a[lane]) > 0 else a[lane]
        elif operation == op.SIN or operation == op.COS:
            paired = operation == op.SIN and row < last and code[row, 0] == op.COS and code[row, 2] == code[row - 1, 2]
            other = registers[code[row, 1]] if paired else scratch
            _sincos(a, value if operation == op.SIN else other, other if operation == op.SIN else value, count)
            row += paired
        else:
            for lane in range(count):
                value[lane] = apply(operation, a[lane], b[lane])


@vector_kernel
def fill(lanes: Floats, value: float, count: int) -> None:
    for lane in range(count):
        lanes[lane] = value


@vector_kernel
def copy_lanes(source: Floats, target: Floats, count: int) -> None:
    for lane in range(count):
        target[lane] = source[lane]


@kernel
def evaluate_lanes(
    code: Any, slots: Integers, fixed: Floats, registers: Floats, inputs: Floats, outputs: Floats
) -> None:
    """Fill the (outputs, points) `outputs` from the (inputs, points) `inputs`.

    The registers hold the inputs, and then the `fixed` numbers that all points share. The last is scratch.
    """
    width, points, scratch = registers.shape[1], outputs.shape[1], registers[len(registers) - 1]
    for k in range(len(fixed)):
        fill(registers[len(inputs) + k], fixed[k], min(width, points))
    for first in range(0, points, width):
        count = min(width, points - first)
        for k in range(len(inputs)):
            copy_lanes(inputs[k, first:], registers[k], count)
        run_lanes(code, as_int64(0), len(code), registers, scratch, count)
        for k in range(len(slots)):
            copy_lanes(registers[slots[k]], outputs[k, first:], count)
