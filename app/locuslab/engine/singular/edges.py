"""Follow a branch that runs along the edge of a formula's domain, such as x = 0 for r·sqrt(x) - x.

The Jacobian may be infinite there, and Newton's method steps outside. So the edge is traced as a system of its own:
the root is replaced by its value on the edge, and one more equation says that its argument is there.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..kernels.layout import ACOS, ACOSH, ASIN, EQUATIONS, POW, SQRT, Floats
from ..model.program import Model, Program
from ..model.sampling import sample
from ..model.system import MAX_EQUATIONS, System

ON_EDGE = 1e-13
"""The scaled distance from an edge that is only rounding."""

_MOST_EDGES = 8

# For each operation: where its domain ends, and its value there.
_LIMITS = {
    SQRT: {0.0: 0.0},
    POW: {0.0: 0.0},
    ASIN: {-1.0: -math.pi / 2, 1.0: math.pi / 2},
    ACOS: {-1.0: math.pi, 1.0: 0.0},
    ACOSH: {1.0: 0.0},
}


class _Edge(NamedTuple):
    argument: int  # a register of the tape
    value: float


def edge_systems(system: System) -> Iterator[System]:
    """Make a system for each edge of a domain that the residuals have. Its curves are the solutions on that edge."""
    program = system.program
    if not system.recorded or system.augmented or program.equations >= MAX_EQUATIONS:
        return
    rows = program.code[program.sections[EQUATIONS] : program.sections[EQUATIONS + 1]].tolist()
    registers = system.registers()
    edges = {
        _Edge(left, value): None
        for operation, _, left, right in rows
        if operation != POW or not (registers[right] and registers[right].is_integer())
        for value in _LIMITS.get(operation, ())
    }
    for edge in list(edges)[:_MOST_EDGES]:
        yield system.extended(_edge_program(system, edge), on_edge=True)


def edge_gaps(system: System, places: Floats) -> Floats:
    """The scaled distance from each of some places to the edge of one of `edge_systems`, to first order."""
    found = sample(system, places)
    with np.errstate(all="ignore"):
        return np.abs(found.residuals[:, -1]) / np.linalg.norm(found.jacobians[:, -1] * system.scales, axis=1)


def _edge_program(system: System, edge: _Edge) -> Program:
    from ..model.tape import record, replay

    program = system.program

    def fixed(operation: int, argument: int) -> float | None:
        return _LIMITS.get(operation, {}).get(edge.value) if argument == edge.argument else None

    def build(numbers: Sequence[Any]) -> Model:
        def residuals(x: Sequence[Any]) -> list[Any]:
            registers = replay(program, x, numbers, fixed)
            stated = [registers[slot] for slot in program.slots[: program.equations].tolist()]
            return [*stated, registers[edge.argument] - edge.value]

        return system.build(numbers)._replace(residuals=residuals)

    return record(build, len(system.ranges), len(system.numbers))
