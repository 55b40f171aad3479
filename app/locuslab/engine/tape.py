"""Record a model with CasADi, and read its instructions into arrays: the tape.

Every instruction gets a register of its own, so the tape can be cut into three sections: what
depends only on the numbers and runs once, what Newton's method needs, and the rest.
"""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import casadi
import numpy as np

from .kernels.layout import EQUATIONS, OPERATIONS, OUTPUTS, PROLOGUE
from .model import Model, Program, flat, observe
from .symbol import NotRecordable, Symbol, expression_of

_OPERATION_OF = {getattr(casadi, f"OP_{name.upper()}"): number for number, name in enumerate(OPERATIONS)}
_OPERATION_OF[casadi.OP_CONSTPOW] = OPERATIONS.index("pow")

_recording = threading.Lock()  # CasADi's symbols share nodes without locks of their own


def record(build: Callable[[Sequence[Any]], Model], n: int, numbers: int) -> Program:
    """Run the model once on symbols. Raises whatever it raises, `NotRecordable` among them."""
    with _recording:
        inputs = casadi.SX.sym("input", 2 * n + numbers)
        x, direction = inputs[:n], inputs[n : 2 * n]
        symbols = [Symbol(inputs[i]) for i in range(2 * n + numbers)]
        model = build(symbols[2 * n :])
        residuals = _column(flat(model.residuals(symbols[:n])))
        seen = observe(model, symbols[:n])
        outputs = _column(seen.values)
        jacobian = casadi.vec(casadi.jacobian(residuals, x).T)
        results = casadi.vertcat(residuals, jacobian, outputs, casadi.jtimes(outputs, x, direction))
        function = casadi.Function("model", [inputs], [casadi.densify(casadi.cse(results))])
        code, slots, registers = _read(function)
        m = residuals.numel()
    section_of = _sections(code, range(2 * n), slots[: m * (n + 1)])
    order = np.argsort(section_of, kind="stable")
    return Program(
        equations=m,
        measured=seen.measured,
        limits=seen.limits,
        outputs=len(seen.values),
        columns=seen.columns,
        code=np.array(code, np.uint32).reshape(-1, 4)[order],
        sections=np.searchsorted(np.array(section_of)[order], np.arange(4)).astype(np.int64),
        slots=np.array(slots, np.uint32),
        registers=np.array(registers),
    )


def _column(values: list[Any]) -> Any:
    return casadi.vertcat(casadi.SX(0, 1), *map(expression_of, values))


def _read(function: Any) -> tuple[list[tuple[int, int, int, int]], list[int], list[float]]:
    """The instructions, the register of each result, and the registers' first values."""
    registers = [0.0] * function.nnz_in(0)
    slots = [0] * function.nnz_out(0)
    code = []
    held: dict[int, int] = {}  # CasADi reuses its own registers
    for k in range(function.n_instructions()):
        operation = function.instruction_id(k)
        sources, targets = function.instruction_input(k), function.instruction_output(k)
        if operation == casadi.OP_INPUT:
            held[targets[0]] = sources[1]
        elif operation == casadi.OP_OUTPUT:
            slots[targets[1]] = held[sources[0]]
        elif operation == casadi.OP_CONST:
            held[targets[0]] = len(registers)
            registers.append(function.instruction_constant(k))
        elif operation in _OPERATION_OF:
            code.append((_OPERATION_OF[operation], len(registers), held[sources[0]], held[sources[-1]]))
            held[targets[0]] = len(registers)
            registers.append(0.0)
        else:
            raise NotRecordable(f"it needs CasADi's operation {operation}")
    return code, slots, registers


def _sections(code: list[tuple[int, int, int, int]], variables: range, for_newton: list[int]) -> list[int]:
    varying, needed = set(variables), set(for_newton)
    for _, result, left, right in code:
        if left in varying or right in varying:
            varying.add(result)
    for _, result, left, right in reversed(code):
        if result in needed:
            needed.update((left, right))
    return [PROLOGUE if row[1] not in varying else EQUATIONS if row[1] in needed else OUTPUTS for row in code]
