"""A model with its numbers and its variables' ranges: all that the kernels need to know."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from locuslab.errors import StudyError

from ..control import Control
from ..jit.entry import Kernel
from ..kernels.layout import (
    BASES,
    INFO_COLUMNS,
    LEADING,
    LOW,
    PERIOD,
    ROWS,
    SCALE,
    SCRATCH_POINTS,
    STATE,
    VECTORS,
    Floats,
    Workspace,
)
from .callback import Callback
from .program import Model, Program
from .variable import Variable

MAX_VARIABLES = 100
MAX_EQUATIONS = 200

_NO_WEIGHTS = np.zeros(0)


def check_size(variables: int, equations: int = 1) -> None:
    """Refuse a system that is too small to have curves, or too large for dense kernels."""
    if not 2 <= variables <= MAX_VARIABLES:
        raise StudyError(f"there are {variables} variables, and a curve needs from 2 to {MAX_VARIABLES}")
    if not 1 <= equations <= MAX_EQUATIONS:
        raise StudyError(f"there are {equations} equations, and a curve needs from 1 to {MAX_EQUATIONS}")


class System:
    """A program bound to numbers and to the variables' ranges. It is immutable, so threads may share it."""

    __slots__ = ("build", "numbers", "on_edge", "point_shape", "program", "ranges", "stated", "variables", "weights")

    def __init__(
        self,
        program: Program,
        build: Callable[[Sequence[Any]], Model],
        numbers: Sequence[float],
        variables: Mapping[str, Variable],
        watch: Collection[str] = (),
    ) -> None:
        """`program` must have been prepared from `build`. Folds are located in the variables of `watch`."""
        self.program, self.build, self.numbers, self.variables = program, build, numbers, variables
        self.stated, self.weights, self.on_edge = program.equations, _NO_WEIGHTS, False
        watched = dict.fromkeys(watch, 1)
        leaders = sorted((name for name in variables if name in watched), key=lambda name: not variables[name].rising)
        watched |= dict.fromkeys(leaders[:1], LEADING)
        self.ranges = np.array(
            [
                (v.low, v.high, v.high - v.low, v.high - v.low if v.periodic else 0.0, watched.get(name, 0))
                for name, v in variables.items()
            ],
            np.float64,
        )
        self.point_shape = ROWS, max(len(variables), program.equations, program.outputs, INFO_COLUMNS)

    def extended(self, program: Program, weights: Floats = _NO_WEIGHTS, on_edge: bool = False) -> "System":
        """Return this system with a program of further equations, and perhaps fixed weights for them all.

        The further equations say that the Jacobian loses rank, or that a point is `on_edge` of a formula's domain.
        """
        system = System(program, self.build, self.numbers, self.variables)
        system.ranges, system.stated, system.weights = self.ranges, self.stated, np.ascontiguousarray(weights)
        system.on_edge = on_edge
        return system

    def magnified(self, magnification: Floats) -> "System":
        """Return this system with each variable's scale divided by a magnification. That cannot be traced."""
        system = self.extended(self.program, self.weights, self.on_edge)
        system.ranges = self.ranges.copy()
        system.ranges[:, SCALE] /= magnification
        return system

    @property
    def recorded(self) -> bool:
        """Whether the model runs from a tape, and so has exact derivatives and can be proved."""
        return self.program.fallback_reason is None

    @property
    def augmented(self) -> bool:
        """Whether it has more equations than were stated."""
        return self.stated < self.program.equations

    @property
    def deflated(self) -> bool:
        """Whether it is augmented to follow a curve of tangency."""
        return self.augmented and not self.on_edge

    @property
    def scales(self) -> Floats:
        """The width of each variable's range, by which distances are divided."""
        return self.ranges[:, SCALE]

    def column(self, variable: str) -> int:
        try:
            return list(self.variables).index(variable)
        except ValueError:
            raise KeyError(f"no variable is named {variable!r}") from None

    def offsets(self, places: Floats, origin: Floats) -> Floats:
        """Return the scaled differences from `origin` to the places, the short way round periodic variables."""
        offsets = (places - origin) / self.scales
        return offsets - np.rint(offsets) * (self.ranges[:, PERIOD] > 0)

    def wrapped(self, places: Floats) -> Floats:
        """Return the places with the periodic variables within their ranges."""
        laps = np.floor((places - self.ranges[:, LOW]) / self.scales)
        return places - laps * self.ranges[:, PERIOD]

    def registers(self) -> Floats:
        """Return a fresh copy of the program's registers, with the numbers in."""
        registers, first = self.program.registers.copy(), 2 * len(self.ranges)
        if self.recorded:
            registers[first : first + len(self.numbers)] = self.numbers
        return registers

    def points(self, count: int) -> Floats:
        """Allocate room for so many stored points."""
        return np.empty((count, *self.point_shape))

    def call(self, kernel: Kernel, control: Control, *arguments: Any) -> int:
        """Call a kernel on a workspace of its own, and raise what a callback raised, or `Cancelled`."""
        program, n = self.program, len(self.ranges)
        registers, callback = self.registers(), None
        if not self.recorded:
            callback = Callback(self.build(self.numbers), program, self.scales, registers, control.signals)
        workspace = Workspace(
            n,
            program.equations,
            program.measured,
            program.limits,
            program.outputs,
            callback.address if callback else 0,
            program.code,
            program.sections,
            program.slots,
            registers,
            self.ranges,
            self.weights,
            np.empty((program.equations + n, n + 2)),
            np.empty((VECTORS, n)),
            np.empty((STATE + 1, n)),
            np.empty((program.equations, n)),
            np.empty(len(registers)),
            self.points(SCRATCH_POINTS),
            control.signals,
            program.tables,
            np.zeros(BASES) if program.looked_up else program.tables,
        )
        value = kernel(workspace, *arguments)
        if callback and callback.error:
            raise callback.error
        control.check()
        return value
