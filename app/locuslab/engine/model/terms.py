"""Record the terms of a regression, and link their tapes into one program for the fitting kernel."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..kernels.layout import FitMemory, Floats, Integers, NormalEquations
from .lanes import LANES, LaneTape, tape_of

Residuals = Callable[[dict[str, Any], Any, Any, Sequence[Any]], Sequence[Any]]
"""A function of the numbers by name, a sample's two places, and its row of data."""


class Unknowns(NamedTuple):
    """The names of a regression's numbers. The first `free` may change, and the first `linear` of those are linear."""

    names: tuple[str, ...]
    free: int
    linear: int


class Linked(NamedTuple):
    """The members of a `FitProgram` that do not depend on the samples, and how many registers they need."""

    code: np.ndarray
    tapes: Integers
    entries: Integers
    constants: Floats
    registers: int


@lru_cache(maxsize=128)
def _record(residuals: Residuals, unknowns: Unknowns, columns: int) -> list[tuple[LaneTape, list[int]]]:
    """Return a term's three tapes, each with the column of each of its results."""
    import casadi

    from .symbol import Symbol, expression_of
    from .tape import RECORDING

    count, tapes = len(unknowns.names), []
    with RECORDING:
        inputs = casadi.SX.sym("input", count + 2 + columns)
        symbols = [*map(Symbol, casadi.vertsplit(inputs))]
        rows = residuals(dict(zip(unknowns.names, symbols)), symbols[count], symbols[count + 1], symbols[count + 2 :])
        values = casadi.cse(casadi.vertcat(casadi.SX(0, 1), *map(expression_of, rows)))
        for indices in ([], range(unknowns.linear), [*range(unknowns.free), count, count + 1]):
            slopes = casadi.jacobian(values, casadi.vertcat(casadi.SX(0, 1), *(inputs[index] for index in indices))).T
            results, owners = [], []
            for row in range(values.numel()):
                results += [values[row], *slopes[:, row].nonzeros()]
                owners += [-1, *slopes[:, row].row()]
            tapes.append((tape_of(inputs, casadi.vertcat(casadi.SX(0, 1), *results)), owners))
    return tapes


@lru_cache(maxsize=128)
def join_tapes(terms: tuple[tuple[Residuals, int], ...], unknowns: Unknowns) -> Linked:
    """Join the tapes of some terms, each given with the width of its data. They share their working registers."""
    recorded = [(own + 2 + len(unknowns.names), *each) for term, own in terms for each in _record(term, unknowns, own)]
    constants = np.unique(np.concatenate([tape.constants for _, tape, _ in recorded]))
    first_constant = max(inputs for inputs, *_ in recorded)
    first_written, codes, entries, registers = first_constant + len(constants), [], [], 0
    for inputs, tape, columns in recorded:
        written = first_written + np.arange(tape.registers - inputs - len(tape.constants))
        moved = np.concatenate([np.arange(inputs), first_constant + constants.searchsorted(tape.constants), written])
        codes.append(np.column_stack([tape.code[:, 0], moved[tape.code[:, 1:]]]))
        entries.append(np.column_stack([columns, moved[tape.slots]]))
        registers = max(registers, first_written + len(written))
    code_ends, entry_ends = (np.cumsum([0, *map(len, parts)]) for parts in (codes, entries))
    tapes = np.column_stack([code_ends[:-1], code_ends[1:], entry_ends[:-1], entry_ends[1:]]).reshape(-1, 3, 4)
    return Linked(np.vstack(codes).astype(np.uint32), tapes, np.vstack(entries).astype(np.int64), constants, registers)


def fit_memory(registers: int, unknowns: Unknowns, places: int, terms: int) -> FitMemory:
    """Allocate what one thread needs to fit."""
    n, linear = unknowns.free, unknowns.linear
    full, part = (NormalEquations(np.empty((n, n + 1)), np.empty((places, n + 1)), np.empty((places, 2))) for _ in "ab")
    shapes = (n, n), (n, 1), (linear, linear), (linear, 1), (2, len(unknowns.names)), (places,), (2, terms)
    return FitMemory(np.empty((registers + 1, LANES)), full, part, *map(np.empty, shapes))
