"""Record a model with CasADi, and read its instructions into arrays: the tape.

Every instruction gets a register of its own, so the tape can be cut into sections: what depends only on
the numbers and runs once, then what the residuals need, the limits, the Jacobian, and the rest.
"""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import casadi
import numpy as np

from ..kernels.layout import ADD, COS, EQUATIONS, MUL, OPERATIONS, OUTPUTS, PROLOGUE, SECTIONS, SIN
from .looking_up import MARKERS, Code, Table, resolved
from .program import Model, Program, flat, observe
from .simplifying import without_exponentials, without_kink
from .symbol import NotRecordable, Symbol, expression_of, guards_of

_OPERATION_OF = {getattr(casadi, f"OP_{name.upper()}"): number for number, name in enumerate(OPERATIONS)}
_OPERATION_OF[casadi.OP_CONSTPOW] = OPERATIONS.index("pow")
_BINARY = {"mul", "add", "sub", "div", "pow", "atan2", "hypot", "fmin", "fmax", "lt", "le", "eq", "ne", "if_else_zero"}

RECORDING = threading.RLock()  # CasADi's symbols share nodes without locks of their own


Extension = Callable[[Any, Any], Any]
"""Makes a longer column of residuals from the column so far and the variables."""


def record(
    build: Callable[[Sequence[Any]], Model],
    n: int,
    numbers: int,
    extensions: Sequence[Extension] = (),
    factor: bool = True,
) -> Program:
    """Run the model once on symbols. Raises whatever it raises, `NotRecordable` among them.

    With `factor`, each residual is divided by its exponential factors.
    """
    with RECORDING:
        inputs = casadi.SX.sym("input", 2 * n + numbers)
        x, direction = inputs[:n], inputs[n : 2 * n]
        symbols = [Symbol(inputs[i]) for i in range(2 * n + numbers)]
        model = build(symbols[2 * n :])
        stated = flat(model.residuals(symbols[:n]))
        rows, guards, factored = [], [], False
        for row, residual in enumerate(stated):
            expression = without_kink(expression_of(residual))
            expression, factors = without_exponentials(expression, x) if factor else (expression, [])
            rows.append(expression)
            guards += [(row, _guard_without(factors, guard)) for guard in guards_of(residual).values()]
            factored |= bool(factors)
        residuals = casadi.vertcat(casadi.SX(0, 1), *rows)
        for extend in extensions:
            residuals = extend(residuals, x)
        seen = observe(model, symbols[:n])
        outputs = _column(seen.values)
        jacobian = casadi.vec(casadi.jacobian(residuals, x).T)
        rates = casadi.jtimes(outputs, x, direction)
        results = casadi.vertcat(residuals, jacobian, outputs, rates, *(guard for _, guard in guards))
        function = casadi.Function("model", [inputs], [casadi.densify(casadi.cse(results))])
        code, slots, registers = read_function(function, MARKERS)
        tables: dict[int, Table] = {}
        if any(operation < 0 for operation, *_ in code):
            code, slots, tables = resolved(code, slots, registers)
            code, slots, registers = _compacted(code, slots, registers, inputs.numel())
        m = residuals.numel()
    needed = {row: _needed(code, [slots[row]]) for row in {row for row, _ in guards}}
    for row, _ in reversed(guards):
        if (guard := slots.pop()) not in needed[row]:
            slots[row] = _guarded(code, registers, slots[row], guard)
    first_limit = m * (n + 1) + seen.measured
    wanted = slots[:m], slots[first_limit : first_limit + seen.limits], slots[m : m * (n + 1)]
    section_of = _sections(code, range(2 * n), wanted)
    # A variable's sine and cosine go first, and side by side: the interpreter then gets both for the cost of one.
    sincos_order = [2 * left + (kind == COS) if kind in (SIN, COS) and left < n else 2 * n for kind, _, left, _ in code]
    order = np.lexsort((sincos_order, section_of))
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
        factored=factored,
        tables=np.concatenate([np.zeros(0), *(table.packed for table in tables.values())]),
        looked_up=tables,
    )


def replay(
    program: Program, x: Sequence[Any], numbers: Sequence[Any], fixed: Callable[[int, int], float | None]
) -> list[Symbol]:
    """Run a tape's residuals on symbols, and give its registers.

    `fixed` gets each operation with the register of its first operand, and may give a value to put in its place.
    """
    registers = [casadi.SX(value) for value in program.registers.tolist()]
    registers[: len(x)] = map(expression_of, x)
    registers[2 * len(x) : 2 * len(x) + len(numbers)] = map(expression_of, numbers)
    for operation, result, left, right in program.code[: program.sections[EQUATIONS + 1]].tolist():
        if table := program.looked_up.get(operation):
            registers[result] = table(Symbol(registers[left]), Symbol(registers[right])).expression
            continue
        code = getattr(casadi, f"OP_{OPERATIONS[operation].upper()}")
        if (value := fixed(operation, left)) is not None:
            registers[result] = casadi.SX(value)
        elif OPERATIONS[operation] in _BINARY:
            registers[result] = casadi.SX.binary(code, registers[left], registers[right])
        else:
            registers[result] = casadi.SX.unary(code, registers[left])
    return [*map(Symbol, registers)]


def _column(values: list[Any]) -> Any:
    return casadi.vertcat(casadi.SX(0, 1), *map(expression_of, values))


def _guard_without(factors: list[Any], guard: Any) -> Any:
    """Return what is left of a guard without these factors. Of a power, which would overflow, only the base matters."""
    for factor in factors:
        if casadi.is_equal(factor, guard, 12):
            return casadi.log(guard.dep(0))
        if guard.op() in (casadi.OP_DIV, casadi.OP_INV) and casadi.is_equal(factor, guard.dep(guard.n_dep() - 1), 12):
            return casadi.SX(0)
    return guard


def read_function(function: Any, markers: Sequence[int] = ()) -> tuple[Code, list[int], list[float]]:
    """The instructions, the register of each result, and the registers' first values.

    Those of CasADi's operations that are `markers` keep their own codes, negated.
    """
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
        elif operation in _OPERATION_OF or operation in markers:
            code.append((_OPERATION_OF.get(operation, -operation), len(registers), held[sources[0]], held[sources[-1]]))
            held[targets[0]] = len(registers)
            registers.append(0.0)
        else:
            raise NotRecordable(f"it needs CasADi's operation {operation}")
    return code, slots, registers


def _compacted(
    code: Code, slots: list[int], registers: list[float], inputs: int
) -> tuple[Code, list[int], list[float]]:
    """Return a tape without the registers that nothing uses. The inputs keep theirs."""
    used = sorted({*range(inputs), *slots, *(register for row in code for register in row[1:])})
    new = {register: index for index, register in enumerate(used)}
    code = [(operation, new[result], new[left], new[right]) for operation, result, left, right in code]
    return code, [new[slot] for slot in slots], [registers[register] for register in used]


def _needed(code: Code, results: Sequence[int]) -> set[int]:
    needed = set(results)
    for _, result, left, right in reversed(code):
        if result in needed:
            needed.update((left, right))
    return needed


def _guarded(code: Code, registers: list[float], residual: int, guard: int) -> int:
    """The register of a residual that is undefined wherever the guard is: residual + 0·guard."""
    zero = len(registers)
    registers += [0.0] * 3
    code += [(MUL, zero + 1, zero, guard), (ADD, zero + 2, residual, zero + 1)]
    return zero + 2


def _sections(code: Code, variables: range, wanted: Sequence[Sequence[int]]) -> list[int]:
    """Each instruction goes in the first section that needs it. `wanted` has the results of those from EQUATIONS."""
    varying = set(variables)
    for _, result, left, right in code:
        if left in varying or right in varying:
            varying.add(result)
    section_of: dict[int, int] = {}
    for section, results in enumerate(wanted, EQUATIONS):
        section_of = dict.fromkeys(_needed(code, results), section) | section_of
    return [section_of.get(row[1], OUTPUTS) if row[1] in varying else PROLOGUE for row in code]
