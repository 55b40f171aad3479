"""Branch and prune over the whole box, within a budget of work. The same study always gets the same answer."""

from typing import NamedTuple

import numpy as np

from .control import Control
from .enclosure import interval_registers
from .kernels.layout import (
    EPSILON,
    EQUATIONS,
    HIGH,
    JACOBIAN,
    NEXT,
    OUTPUTS,
    PROVED,
    QUEUED,
    SIN,
    SQRT,
    UNRESOLVED,
    WORK,
    Boxes,
    Floats,
    Integers,
    Sieve,
)
from .system import System

BUDGET = 500_000_000
"""Operations on intervals, for an effort of 1."""

_SLICE = BUDGET // 40  # between reports of progress
_OVERHEAD = 25  # of any pass over a box, in operations
_LIBRARY_CALL = 10  # operations, for a sine or the like
_HAIR = 1e-13
_LEAST_ROOM = 2048
_MOST_NUMBERS = 2**24  # in the boxes that are kept: past this the budget counts as spent


class Proved(NamedTuple):
    """Boxes whose solutions all lie on one arc, or are one root. See `kernels.layout.Boxes`."""

    boxes: Floats
    zones: Floats
    parameters: Integers

    def where(self, chosen: np.ndarray) -> "Proved":
        return Proved(self.boxes[chosen], self.zones[chosen], self.parameters[chosen])


class Search:
    """Every solution in the box is in a box that is `pending`, `proved` or `unresolved`."""

    def __init__(self, system: System, control: Control, budget: int, boxes: Floats, fixed: int = -1) -> None:
        """With `fixed`, that variable has one value in the boxes, and the solutions sought are roots."""
        self.system, self.control, self.budget = system, control, budget
        self.work = 0
        self.pending, self.unresolved = boxes, boxes[:0]
        self._found = [Proved(boxes[:0], boxes[:0], np.zeros(0, np.int64))]
        self._kept = 0
        n, m, bounds = len(system.frame), system.program.equations, interval_registers(system)
        self._sieve = Sieve(
            fixed,
            *_work(system),
            bounds,
            bounds.copy(),
            bounds.copy(),
            box=np.empty((n, 2)),
            zone=np.empty((n, 2)),
            vectors=np.empty((2, n)),
            elimination=np.empty((m, n + m)),
            pivots=np.empty(m, np.int64),
            terms=np.empty((m, n + 1, 2)),
        )

    @property
    def exhausted(self) -> bool:
        return (
            self.work >= self.budget
            or self._kept + self.pending.size > _MOST_NUMBERS * max(1, self.budget // BUDGET) ** 0.5
        )

    def take_proved(self) -> Proved:
        """Those found since this was last called."""
        proved = Proved(*map(np.concatenate, zip(*self._found)))
        self._found = self._found[:1]
        return proved

    def set_aside(self, chosen: np.ndarray) -> None:
        """Give up on some of the pending boxes."""
        self.unresolved = np.concatenate([self.unresolved, self.pending[chosen]])
        self.pending = self.pending[~chosen]

    def prune(self, until: int | None = None) -> None:
        """Work until nothing is pending, or `work` reaches `until` or the budget. Raises `Cancelled`."""
        from .kernels.prune import prune

        until = min(until or self.budget, self.budget)
        while len(self.pending) and self.work < until and not self.exhausted:
            boxes = self._room()
            counts = boxes.counts
            while counts[NEXT] < counts[QUEUED] < len(boxes.queue) - 1 and self.work < until:
                self.system.call(prune, self.control, self._sieve, boxes, min(until, self.work + _SLICE))
                self.work = int(counts[WORK])
                self.control.searched = min(1.0, self.work / self.budget)
            self.pending = boxes.queue[counts[NEXT] : counts[QUEUED]]
            self._found.append(Proved(boxes.proved, boxes.zones, boxes.parameters).where(np.arange(counts[PROVED])))
            self.unresolved = np.concatenate([self.unresolved, boxes.unresolved[: counts[UNRESOLVED]]])
            self._kept += boxes.queue[0].size * int(2 * counts[PROVED] + counts[UNRESOLVED])

    def _room(self) -> Boxes:
        count, n, _ = self.pending.shape
        room = _LEAST_ROOM + 3 * count
        queue, proved, zones, unresolved = (np.empty((room, n, 2)) for _ in range(4))
        queue[:count] = self.pending
        counts = np.zeros(WORK + 1, np.int64)
        counts[QUEUED], counts[WORK] = count, self.work
        return Boxes(queue, proved, zones, np.empty(room, np.int64), unresolved, counts)


def _work(system: System) -> tuple[int, int]:
    """What it costs to enclose the residuals over a box, and to take a Newton step on it."""
    n, m, sections = len(system.frame), system.program.equations, system.program.sections
    operations = system.program.code[:, 0]
    costs = np.where(operations < SIN, 1, np.where(operations == SQRT, 3, _LIBRARY_CALL))
    residuals, whole = (int(costs[sections[EQUATIONS] : sections[end]].sum()) for end in (JACOBIAN, OUTPUTS))
    return _OVERHEAD + residuals, whole + m * (n + 1) * (6 + m) // 2


def whole_box(system: System) -> Floats:
    """The variables' ranges, as a list of one box. It is a hair wider, or a root on a wall or a seam could be lost."""
    ranges = system.frame[None, :, : HIGH + 1]
    return ranges + np.array([-1, 1]) * (_HAIR * system.scales[:, None] + 4 * EPSILON * np.abs(ranges))
