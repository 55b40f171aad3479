"""Plan an affine sweep from the equations' own structure: their blocks, and the variables that can be torn.

With one variable as the parameter, the Jacobian's pattern is put in block-triangular form, so that each block is solved
before those that depend on it. Within a block, an equation that has one unknown variable, with a constant coefficient,
gives that variable. Where there is no such equation, a variable is left free, as in shooting.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from ..kernels import layout as op
from ..kernels.layout import CLEAR, EQUATIONS, LOAD, OPERATE, SOLVE, TAKE, TEAR, WATCHED, Floats, Integers
from ..model.enclosure import enclose
from ..model.program import Program
from ..model.system import System

_NONE = frozenset[int]()
_WEAKEST, _FAINTEST = 0.2, 1e-6  # a torn variable's coefficient, beside the others' least and greatest slopes


class Plan(NamedTuple):
    """The `steps` and `blocks` of an `AffineWorkspace`, and the length of its forms."""

    steps: Integers
    blocks: Integers
    width: int


class _Tape:
    """On which variables each register of the residuals depends, and on which of those other than linearly."""

    def __init__(self, program: Program, n: int, weak: frozenset[tuple[int, int]]) -> None:
        first, end = program.sections[EQUATIONS : EQUATIONS + 2].tolist()
        self.code = dict(enumerate(program.code[first:end].tolist(), first))
        self.results = program.slots[: program.equations].tolist()
        self.row_of = {result: row for row, (_, result, _, _) in self.code.items()}
        self.uses, self.bends, self.linear = {i: frozenset([i]) for i in range(n)}, dict[int, frozenset[int]](), {}
        for row, (operation, result, left, right) in self.code.items():
            self.uses[result] = self.uses.get(left, _NONE) | self.uses.get(right, _NONE)
            by_constant = operation in (op.MUL, op.DIV) and right not in self.uses
            if operation in (op.ADD, op.SUB, op.NEG, op.TWICE) or by_constant:
                self.linear[row] = -1
            elif operation == op.MUL and left not in self.uses:
                self.linear[row] = -2
            own = self.bends.get(left, _NONE) | self.bends.get(right, _NONE)
            self.bends[result] = own if row in self.linear else self.uses[result]
        self.variables = [self.uses.get(result, _NONE) for result in self.results]
        varying = {*range(2 * n), *program.code[first:, 1].tolist()}
        slopes = program.slots[program.equations : program.equations * (n + 1)].reshape(-1, n).tolist()
        self.tearable = [
            {i for i in own - self.bends.get(result, _NONE) if slope[i] not in varying and (row, i) not in weak}
            for row, (own, result, slope) in enumerate(zip(self.variables, self.results, slopes))
        ]

    def rows_for(self, equation: int, done: set[int]) -> list[int]:
        """Return the instructions that an equation needs, but for those that are done."""
        rows, waiting = set[int](), [self.results[equation]]
        while waiting:
            if (row := self.row_of.get(waiting.pop())) is not None and row not in done and row not in rows:
                rows.add(row)
                waiting += self.code[row][2:]
        return sorted(rows)


def _blocks(variables: Sequence[frozenset[int]], n: int, parameter: int) -> list[list[int]]:
    """Return the equations of each block in order. They are one block unless they define a curve and can be matched."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components, maximum_bipartite_matching

    pattern = np.array([[i in own for i in range(n) if i != parameter] for own in variables])
    solver = maximum_bipartite_matching(csr_array(pattern)) if len(variables) == n - 1 else np.array([-1])
    if (solver < 0).any():
        return [list(range(len(variables)))]
    needs = pattern[:, solver.argsort()]
    labels = connected_components(csr_array(needs), connection="strong")[1]
    graph = {int(label): set(labels[needs[labels == label].any(axis=0)].tolist()) - {label} for label in labels}
    return [np.flatnonzero(labels == label).tolist() for label in TopologicalSorter(graph).static_order()]


def _torn(tape: _Tape, equations: Sequence[int], known: set[int]) -> Iterator[tuple[int, int]]:
    """Yield each equation that gives a variable, with that variable, which then joins the `known` ones."""
    while found := next(
        (
            (equation, min(unknown))
            for equation in equations
            if len(unknown := tape.variables[equation] - known) == 1 and unknown <= tape.tearable[equation]
        ),
        None,
    ):
        known.add(found[1])
        yield found


def _best_free(tape: _Tape, equations: Sequence[int], known: set[int]) -> int:
    """Return the variable to leave free from which most others follow, among those of the equations with fewest."""
    unknown = [own for equation in equations if (own := tape.variables[equation] - known)]
    fewest = min(map(len, unknown))
    options = sorted({i for own in unknown if len(own) == fewest for i in own})[:8]
    return max(
        options,
        key=lambda i: (len([*_torn(tape, equations, known | {i})]), not any(i in tape.tearable[e] for e in equations)),
    )


def plan_of(system: System, box: Floats, fixed: int) -> Plan:
    """Return the plan for a (1, n, 2) box. Its parameter is the `fixed` variable, or the leading or last watched."""
    n, slopes = len(system.ranges), enclose(system, box).jacobians[0]
    parameter = fixed if fixed >= 0 else n - 1 - int(system.ranges[::-1, WATCHED].argmax())
    with np.errstate(all="ignore"):
        least = np.nan_to_num(np.maximum(slopes[..., 0], -slopes[..., 1]).clip(0) * system.scales)
        most = np.nan_to_num(np.abs(slopes).max(axis=2) * system.scales, posinf=0)
    enough = np.maximum(_WEAKEST * least.max(axis=1), _FAINTEST * most.max(axis=1))
    weak = np.argwhere(least <= enough[:, None]).tolist()
    return _plan(system.program, n, parameter, frozenset(map(tuple, weak)))


@lru_cache(maxsize=64)
def _plan(program: Program, n: int, parameter: int, weak: frozenset[tuple[int, int]]) -> Plan:
    """`weak` has each equation with a variable that it has too little hold on to give it."""
    tape, known, done = _Tape(program, n, weak), {parameter}, set[int]()
    steps, blocks, rows, width = [(LOAD, parameter, 0)], np.zeros((n, 2), np.int64), 0, 1 + n

    def evaluate(equation: int, cleared: int = -1) -> None:
        """What depends on a variable that is cleared is worked out again when it is next needed."""
        nonlocal width
        for row in tape.rows_for(equation, done):
            steps.append((OPERATE, row, tape.linear.get(row, width)))
            width += row not in tape.linear
            if cleared not in tape.uses[tape.code[row][1]]:
                done.add(row)

    for block, equations in enumerate(_blocks(tape.variables, n, parameter)):
        left, first = list(equations), rows
        while True:
            for equation, i in _torn(tape, left, known):
                steps.append((CLEAR, i, 0))
                evaluate(equation, i)
                steps.append((TEAR, equation, i))
                blocks[i] = block, True
                left.remove(equation)
            if all(tape.variables[equation] <= known for equation in left):
                break
            known.add(free := _best_free(tape, left, known))
            steps.append((LOAD, free, 0))
            blocks[free] = block, False
        for equation in left:
            evaluate(equation)
            steps.append((TAKE, equation, rows))
            rows += 1
        steps.append((SOLVE, first, rows))
    return Plan(np.array(steps, np.int64), blocks, width)
