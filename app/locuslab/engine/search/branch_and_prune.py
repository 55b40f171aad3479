"""Branch and prune over the whole box, within a budget of work. The same study always gets the same answer."""

from functools import cached_property, partial

import numpy as np

from ..control import Control
from ..cores import padded_array, run_both
from ..kernels.entries import prune
from ..kernels.layout import (
    EPSILON,
    EQUATIONS,
    HIGH,
    JACOBIAN,
    LOOK_UP,
    NEXT,
    OPERATIONS,
    OUTPUTS,
    PROVED,
    QUEUED,
    SIN,
    SQRT,
    WORK,
    AffineWorkspace,
    Boxes,
    Floats,
    IntervalWorkspace,
)
from ..model.enclosure import Proved, interval_registers
from ..model.system import System
from .structure import Plan, plan_of

BUDGET = 500_000_000
"""Operations on intervals, for an effort of 1."""

LEAST_AFFINE = 5
"""The variables from which affine contraction saves more than it costs."""

_NO_PLAN = Plan(np.zeros((0, 3), np.int64), np.zeros((0, 2), np.int64), 0)
_MOST_COEFFICIENTS = 2**21  # of all the affine forms
_AFFINE_STEP = 8  # operations
_SLICE = BUDGET // 40  # between reports of progress
_OVERHEAD = 25  # of any pass over a box, in operations
_LIBRARY_CALL = 10  # operations, for a sine or the like
_COSTS = np.array([1 if kind < SIN else 3 if kind == SQRT else _LIBRARY_CALL for kind in range(len(OPERATIONS))])
_WORTH_DEALING = 16  # boxes
_FIRST_WORK = 16_000  # done on one core, for there to be enough
_LEAST_DEAL = 2_000_000  # of work, at which gathering and dealing cost next to nothing
_DEAL_GROWTH = 3
_GOLDEN = (5**0.5 - 1) / 2
_MARGIN = 1e-13
_COARSE, _FINE = 2e-8, 1e-17  # the scaled width at which a box is given up: at first, and on `refine`
_LEAST_ROOM = 2048
# Memory is bounded whatever the budget. These count the numbers in boxes.
_MOST_DEALT = 2**20  # at once
_MOST_QUEUED = 2**23  # past this the smallest boxes are taken first, which shortens the queue
_MOST_NUMBERS = 2**25  # pending and kept together: past this the budget counts as spent


class Search:
    """The state of a branch and prune. Every solution is in a box that is `pending`, `proved` or `unresolved`."""

    def __init__(self, system: System, control: Control, budget: int, boxes: Floats, fixed: int = -1) -> None:
        """With `fixed`, that variable has one value in the boxes, and the solutions sought are roots."""
        self.system, self.control, self.budget = system, control, budget
        self.work = 0
        self.pending, self.unresolved = boxes, boxes[:0]
        self._found = [Proved(boxes[:0], boxes[:0], np.zeros(0, np.int64))]
        self._kept, self._fixed = 0, fixed
        self._finest = _COARSE * system.scales

    @property
    def exhausted(self) -> bool:
        """Whether the budget of work or of memory is spent."""
        return self.work >= self.budget or self._kept + self.pending.size > _MOST_NUMBERS

    def take_proved(self) -> Proved:
        """Return the boxes that were proved since this was last called."""
        found, self._found = self._found, self._found[:1]
        return Proved(*map(np.concatenate, zip(*found)))

    def set_aside(self, chosen: np.ndarray) -> None:
        """Give up on some of the pending boxes."""
        self.unresolved = np.concatenate([self.unresolved, self.pending[chosen]])
        self.pending = self.pending[~chosen]

    def refine(self, chosen: np.ndarray, work: int) -> None:
        """Search some of the unresolved boxes again with so much work, down to what floats can tell apart."""
        waiting, self.pending, self.unresolved = self.pending, self.unresolved[chosen], self.unresolved[~chosen]
        self.go_fine()
        self.budget, budget = self.work + work, self.budget
        self.prune()
        self.set_aside(np.ones(len(self.pending), bool))
        self.pending, self.budget = waiting, budget

    def go_fine(self) -> None:
        """From now on, give up no box that floats can still split."""
        self._finest[:] = _FINE * self.system.scales

    def is_tiny(self, boxes: Floats) -> np.ndarray:
        """Tell which boxes were given up for their size alone."""
        widths = boxes[..., 1] - boxes[..., 0]
        return np.all(widths <= _COARSE * self.system.scales + 64 * EPSILON * np.abs(boxes[..., 0]), axis=1)

    def prune(self, until: int | None = None) -> None:
        """Work until nothing is pending, or `work` reaches `until` or the budget. Raises `Cancelled`.

        The boxes are dealt to two cores, and dealt again each time that the work has grown severalfold.
        """
        until = min(until or self.budget, self.budget)
        while len(self.pending) and self.work < until and not self.exhausted:
            most = _MOST_DEALT // self.pending[0].size
            if self.pending.size > _MOST_QUEUED:
                dealt, waiting = self.pending[-most:], self.pending[:-most]
            else:
                dealt, waiting = self.pending[:most], self.pending[most:]
            if len(dealt) < _WORTH_DEALING:
                shares = [_CoreWork(self, dealt, 0)]
                shares[0].run(min(until - self.work, max(_FIRST_WORK, self.work // 8)))
            else:
                on_first_core = np.arange(len(dealt)) * _GOLDEN % 1 < 0.5  # in turns, one would get each larger half
                shares = [_CoreWork(self, dealt[on_first_core], 0), _CoreWork(self, dealt[~on_first_core], 1)]
                each = (min(until - self.work, max(_LEAST_DEAL, _DEAL_GROWTH * self.work)) + 1) // 2
                first, second = partial(shares[0].run, each, reported=2), partial(shares[1].run, each, reported=0)
                run_both(first, second, self.control.cancel)
            self._gather([share.boxes for share in shares], waiting)

    def _gather(self, shares: list[Boxes], waiting: Floats) -> None:
        queues = [boxes.queue[boxes.counts[NEXT] : boxes.counts[QUEUED]] for boxes in shares]
        self.pending = np.concatenate(queues)
        if len(queues) > 1 and len(self.pending):  # shuffled into each other, the large boxes stay first
            places = np.concatenate([np.linspace(0, 1, len(queue)) for queue in queues])
            self.pending = self.pending[places.argsort(kind="stable")]
        if len(waiting):
            self.pending = np.concatenate([waiting, self.pending])
        for boxes in shares:
            proved, unresolved, work = boxes.counts[PROVED:].tolist()
            self._found.append(Proved(boxes.proved, boxes.zones, boxes.parameters).where(np.arange(proved)))
            if unresolved:
                self.unresolved = np.concatenate([self.unresolved, boxes.unresolved[:unresolved]])
            self._kept += boxes.queue[0].size * (2 * proved + unresolved)
            self.work += work

    @cached_property
    def workspaces(self) -> tuple[IntervalWorkspace, IntervalWorkspace]:
        """Working memory for each core."""
        n, m = len(self.system.ranges), self.system.program.equations
        bounds, work = interval_registers(self.system), _work(self.system)
        first, second = (
            IntervalWorkspace(
                self._fixed,
                *work,
                finest=self._finest,
                bounds=bounds.copy(),
                centred=bounds.copy(),
                narrowed=bounds.copy(),
                box=padded_array(n, 2),
                zone=padded_array(n, 2),
                vectors=padded_array(2, n),
                elimination=padded_array(m, n + m),
                pivots=padded_array(m, kind=np.int64),
                terms=padded_array(m, n + 1, 2),
                slopes=padded_array(n, 2),
            )
            for _ in range(2)
        )
        return first, second

    @cached_property
    def affine_workspaces(self) -> tuple[AffineWorkspace, AffineWorkspace]:
        """The plan of affine contraction, with working memory for each core."""
        system, n, m = self.system, len(self.system.ranges), self.system.program.equations
        # Redundant equations would be solved for the parameter too, which cuts their curve into crumbs.
        pays = n >= LEAST_AFFINE and m < n and not system.program.looked_up  # a table has no affine form
        plan = plan_of(system, whole_box(system), self._fixed) if pays else _NO_PLAN
        bounds = interval_registers(system)
        plan = plan if plan.width * len(bounds) <= _MOST_COEFFICIENTS else _NO_PLAN
        count = len(bounds) + m + 1
        first, second = (
            AffineWorkspace(
                plan.steps,
                plan.blocks,
                work=_AFFINE_STEP + plan.width // 8,
                forms=np.zeros((count, plan.width)),
                slack=np.zeros((count, 2)),
                bounds=bounds.copy(),
                frames=padded_array(n, 2),
                symbols=padded_array(n, 2),
                before=padded_array(n),
                pivots=padded_array(m, kind=np.int64),
            )
            for _ in range(2)
        )
        return first, second


class _CoreWork:
    """The boxes that one core has, and what becomes of them."""

    def __init__(self, search: Search, pending: Floats, core: int) -> None:
        self._search, self._memory = search, (search.workspaces[core], search.affine_workspaces[core])
        count, n, _ = pending.shape
        room = _LEAST_ROOM + 3 * count
        queue, proved, zones, unresolved = (np.empty((room, n, 2)) for _ in range(4))
        queue[:count] = pending
        counts = padded_array(WORK + 1, kind=np.int64)
        counts[QUEUED] = count
        self.boxes = Boxes(queue, proved, zones, np.empty(room, np.int64), unresolved, counts)

    def run(self, work: int, reported: int = 1) -> None:
        """Until the queue is empty or full, or so much is done. Progress counts it `reported` times."""
        search, counts = self._search, self.boxes.counts
        while counts[NEXT] < counts[QUEUED] < len(self.boxes.queue) - 1 and counts[WORK] < work:
            search.system.call(prune, search.control, *self._memory, self.boxes, min(work, counts[WORK] + _SLICE))
            if reported:
                search.control.searched = min(1.0, (search.work + reported * int(counts[WORK])) / search.budget)


def _work(system: System) -> tuple[int, int]:
    """What it costs to enclose the residuals over a box, and to take a Newton step on it."""
    n, m, sections = len(system.ranges), system.program.equations, system.program.sections.tolist()
    costs = _COSTS.take(system.program.code[:, 0], mode="clip")
    if tables := system.program.looked_up:
        operations = system.program.code[:, 0]
        costs[operations >= LOOK_UP] = [tables[each].work for each in operations[operations >= LOOK_UP].tolist()]
    residuals, whole = (int(costs[sections[EQUATIONS] : sections[end]].sum()) for end in (JACOBIAN, OUTPUTS))
    return _OVERHEAD + residuals, whole + m * (n + 1) * (6 + m) // 2


def whole_box(system: System) -> Floats:
    """Return the ranges as a list of one box. It is a hair wider, or a root on a wall or a seam could be lost."""
    ranges = system.ranges[None, :, : HIGH + 1]
    margin = np.broadcast_to(_MARGIN * system.scales[:, None], ranges.shape)
    margin = np.where(
        ranges == 0, margin, np.minimum(margin, 1e3 * _MARGIN * np.abs(ranges))
    )  # a pole at zero stays outside
    return ranges + np.array([-1, 1]) * (margin + 4 * EPSILON * np.abs(ranges))
