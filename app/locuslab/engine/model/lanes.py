"""Record a function as a tape for many lanes at once, with few registers, so that they stay in the cache."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels import entries
from ..kernels.layout import COS, SIN, Floats, Integers

LANES = 56
"""The points that a tape does at once. Rows of a power of two would compete for the same lines of the cache."""


class LaneTape(NamedTuple):
    """Its registers are the inputs, the constants, and then those that it writes."""

    code: NDArray[np.uint32]
    slots: Integers
    """The register of each result."""
    constants: Floats
    registers: int
    inputs: int


def record_lanes(results: Callable[[list[Any]], Sequence[Any]], inputs: int) -> LaneTape:
    """Call a function on so many symbols. It gives a list of symbols and numbers."""
    import casadi

    from .symbol import Symbol, expression_of
    from .tape import RECORDING

    with RECORDING:
        symbols = casadi.SX.sym("input", inputs)
        values = results([Symbol(symbols[index]) for index in range(inputs)])
        return tape_of(symbols, casadi.vertcat(casadi.SX(0, 1), *map(expression_of, values)))


def tape_of(symbols: Any, results: Any) -> LaneTape:
    """Make the tape of a column of CasADi's expressions. The caller must hold `RECORDING`."""
    import casadi

    from .tape import read_function

    code, slots, values = read_function(casadi.Function("lanes", [symbols], [casadi.densify(casadi.cse(results))]))
    code, written = _paired(code), {row[1] for row in code}
    fixed = [register for register in range(len(values)) if register not in written]
    place = {register: index for index, register in enumerate(fixed)}
    last_read = {operand: index for index, row in enumerate(code) for operand in row[2:]}
    kept, free, count, placed = {*slots, *fixed}, list[int](), len(fixed), []
    for index, (operation, result, left, right) in enumerate(code):
        # A result never takes an operand's register, since the compiler vectorises no loop whose arrays overlap.
        place[result], count = (free.pop(), count) if free else (count, count + 1)
        placed.append((operation, place[result], place[left], place[right]))
        free += [place[operand] for operand in {left, right} - kept if last_read[operand] == index]
    return LaneTape(
        np.array(placed, np.uint32).reshape(-1, 4),
        np.array([place[slot] for slot in slots], np.int64),
        np.array([values[register] for register in fixed[symbols.numel() :]], float),
        count,
        symbols.numel(),
    )


def _paired(code: list[tuple[int, int, int, int]]) -> list[tuple[int, int, int, int]]:
    """Put the cosine of an angle straight after its sine, so that one pass gives both."""
    first: dict[int, int] = {}
    for index, (operation, _, angle, _) in enumerate(code):
        if operation in (SIN, COS):
            first.setdefault(angle, index)
    ranks = [(first[row[2]], row[0]) if row[0] in (SIN, COS) else (index, 0) for index, row in enumerate(code)]
    return [row for _, row in sorted(zip(ranks, code))]


def evaluate_lanes(tape: LaneTape, inputs: Floats, numbers: Sequence[float] = ()) -> Floats:
    """Return a tape's (results, points) values. Its inputs are the rows of `inputs`, and then the shared `numbers`."""
    if inputs.ndim != 2 or len(inputs) + len(numbers) != tape.inputs:
        raise ValueError(f"the tape takes {tape.inputs} inputs, as rows of an array and shared numbers together")
    outputs, registers = np.empty((len(tape.slots), inputs.shape[1])), np.empty((tape.registers + 1, LANES))
    fixed = np.concatenate([numbers, tape.constants])
    entries.evaluate_lanes(tape.code, tape.slots, fixed, registers, np.ascontiguousarray(inputs, float), outputs)
    return outputs
