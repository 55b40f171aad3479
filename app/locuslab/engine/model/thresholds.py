"""Settle the steps of constants that are on their thresholds, such as `if(a < 0.3, …)` while a is 0.3.

Intervals cannot tell which side of such a step counts, so they hold both. The equations then seem to be satisfied by
all that lies between two different curves.
"""

from dataclasses import replace

import numpy as np

from ..kernels.layout import ATAN2, EQ, EQUATIONS, FLOOR, LE, LT, NE, NOT, OPERATIONS, SIGNUM, Floats
from .enclosure import boxes_round, enclose, enclose_constants
from .sampling import scatter
from .system import System
from .tape import replay

_IS_STEP = np.isin(np.arange(len(OPERATIONS)), (FLOOR, SIGNUM, LT, LE, EQ, NE, NOT, ATAN2))
_SAMPLES = 32
_SHARPER = 1000  # settling matters if it makes some residual so much surer


def settled(system: System) -> System | None:
    """Return a system in which such steps are plain numbers, as floats give them, or None if no residual has one."""
    if not system.recorded:
        return None
    program = system.program
    rows = np.flatnonzero(_IS_STEP.take(program.code[: program.sections[EQUATIONS], 0], mode="clip"))
    if len(rows):
        low, high = enclose_constants(system)[program.code[rows, 1]].T
        rows = rows[high - low >= 1]  # every step is at least so high
    if not len(rows):
        return None
    values = replay(program, system.ranges[:, 0].tolist(), system.numbers, lambda operation, operand: None)
    results, registers = program.code[rows, 1], program.registers.copy()
    registers[results] = [float(values[result].expression) for result in results]
    code, sections = np.delete(program.code, rows, axis=0), program.sections - len(rows) * (program.sections > 0)
    found = system.extended(replace(program, code=code, sections=sections, registers=registers))
    return found if (_widths(system) > _SHARPER * _widths(found)).any() else None


def _widths(system: System) -> Floats:
    """Return how unsure each residual is at some scattered places."""
    places = scatter(system.variables.values(), _SAMPLES)
    with np.errstate(invalid="ignore"):
        return np.ptp(enclose(system, boxes_round(places, 0 * places)).residuals, axis=-1)
