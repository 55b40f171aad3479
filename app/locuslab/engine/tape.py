"""Record a model with CasADi, and read its instructions into arrays: the tape.

Every instruction gets a register of its own, so the tape can be cut into sections: what depends only on
the numbers and runs once, then what the residuals need, the limits, the Jacobian, and the rest.
"""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import casadi
import numpy as np

from .kernels.layout import ADD, COS, EQUATIONS, MUL, OPERATIONS, OUTPUTS, PROLOGUE, SECTIONS, SIN
from .model import Model, Program, flat, observe
from .symbol import NotRecordable, Symbol, expression_of, guards_of

_OPERATION_OF = {getattr(casadi, f"OP_{name.upper()}"): number for number, name in enumerate(OPERATIONS)}
_OPERATION_OF[casadi.OP_CONSTPOW] = OPERATIONS.index("pow")

RECORDING = threading.RLock()  # CasADi's symbols share nodes without locks of their own


_Code = list[tuple[int, int, int, int]]
Extension = Callable[[Any, Any], Any]
"""Makes a longer column of residuals from the column so far and the variables."""


def record(
    build: Callable[[Sequence[Any]], Model], n: int, numbers: int, extensions: Sequence[Extension] = ()
) -> Program:
    """Run the model once on symbols. Raises whatever it raises, `NotRecordable` among them."""
    with RECORDING:
        inputs = casadi.SX.sym("input", 2 * n + numbers)
        x, direction = inputs[:n], inputs[n : 2 * n]
        symbols = [Symbol(inputs[i]) for i in range(2 * n + numbers)]
        model = build(symbols[2 * n :])
        stated = flat(model.residuals(symbols[:n]))
        guards = [(row, guard) for row, residual in enumerate(stated) for guard in guards_of(residual).values()]
        residuals = casadi.vertcat(casadi.SX(0, 1), *map(_without_kink, map(expression_of, stated)))
        for extend in extensions:
            residuals = extend(residuals, x)
        seen = observe(model, symbols[:n])
        outputs = _column(seen.values)
        jacobian = casadi.vec(casadi.jacobian(residuals, x).T)
        rates = casadi.jtimes(outputs, x, direction)
        results = casadi.vertcat(residuals, jacobian, outputs, rates, *(guard for _, guard in guards))
        function = casadi.Function("model", [inputs], [casadi.densify(casadi.cse(results))])
        code, slots, registers = _read(function)
        m = residuals.numel()
    for row, _ in reversed(guards):
        slots[row] = _guarded(code, registers, slots[row], slots.pop())
    first_limit = m * (n + 1) + seen.measured
    wanted = slots[:m], slots[first_limit : first_limit + seen.limits], slots[m : m * (n + 1)]
    section_of = _sections(code, range(2 * n), wanted)
    # A variable's sine and cosine go first, and side by side: the interpreter then gets both for the cost of one.
    waves = [2 * left + (kind == COS) if kind in (SIN, COS) and left < n else 2 * n for kind, _, left, _ in code]
    order = np.lexsort((waves, section_of))
    return Program(
        equations=m,
        measured=seen.measured,
        limits=seen.limits,
        outputs=len(seen.values),
        columns=seen.columns,
        code=np.array(code, np.uint32).reshape(-1, 4)[order],
        sections=np.searchsorted(np.array(section_of)[order], np.arange(SECTIONS + 1)).astype(np.int64),
        slots=np.array(slots, np.uint32),
        registers=np.array(registers),
    )


def _column(values: list[Any]) -> Any:
    return casadi.vertcat(casadi.SX(0, 1), *map(expression_of, values))


def _without_kink(residual: Any) -> Any:
    """|f| has the zeros of f, with a kink all along them."""
    return residual.dep(0) if residual.is_op(casadi.OP_FABS) else residual


def _read(function: Any) -> tuple[_Code, list[int], list[float]]:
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


def _needed(code: _Code, results: Sequence[int]) -> set[int]:
    needed = set(results)
    for _, result, left, right in reversed(code):
        if result in needed:
            needed.update((left, right))
    return needed


def _guarded(code: _Code, registers: list[float], residual: int, guard: int) -> int:
    """The register of a residual that is undefined wherever the guard is: if need be, residual + 0·guard."""
    if guard in _needed(code, [residual]):
        return residual
    zero = len(registers)
    registers += [0.0] * 3
    code += [(MUL, zero + 1, zero, guard), (ADD, zero + 2, residual, zero + 1)]
    return zero + 2


def _sections(code: _Code, variables: range, wanted: Sequence[Sequence[int]]) -> list[int]:
    """Each instruction goes in the first section that needs it. `wanted` has the results of those from EQUATIONS."""
    varying = set(variables)
    for _, result, left, right in code:
        if left in varying or right in varying:
            varying.add(result)
    section_of: dict[int, int] = {}
    for section, results in enumerate(wanted, EQUATIONS):
        section_of = dict.fromkeys(_needed(code, results), section) | section_of
    return [section_of.get(row[1], OUTPUTS) if row[1] in varying else PROLOGUE for row in code]
