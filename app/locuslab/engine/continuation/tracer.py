"""The Python side of the tracing kernels: seeds go in, and pieces of curve come out."""

from functools import partial
from typing import Any

import numpy as np

from locuslab.errors import StudyError

from ..control import Control
from ..cores import interruptibly, padded_array, run_both
from ..jit.entry import Kernel
from ..kernels import layout
from ..kernels.entries import cover, trace_seeds
from ..kernels.layout import ARC, BRANCHES, DEFINED, INFO, SEEDS_DONE, SINGULAR, Arcs, Floats, Store, X
from ..model.enclosure import Proved
from ..model.system import System
from .pieces import Piece

MAX_POINTS = 100_000

_FIRST_CAPACITY = 512
_SINGULAR_KEPT = 32
_WORTH_SHARING = 64  # arcs, between two cores
_HEAVY = 4000  # operations to a Newton step, from which a call may outlast a user's patience


class Tracer:
    """Follows each seed's branch once. Its step limits are fixed, so new ones need a new tracer."""

    def __init__(self, system: System, control: Control, step_limits: Floats | None = None, junctions: int = 0) -> None:
        """Take the rows of `kernels.continuation.step_limits`: first so many `junctions`, and then hazards."""
        self.system, self._control = system, control
        self.seeds = np.empty((0, len(system.ranges)))
        self._store = self._new_store(
            _FIRST_CAPACITY, np.empty((0, 1)) if step_limits is None else step_limits, junctions
        )

    def _new_store(self, capacity: int, step_limits: Floats, junctions: int) -> Store:
        return Store(
            self.system.points(capacity),
            self.system.points(capacity // 8),
            np.empty((capacity // 3, layout.BRANCH_COLUMNS), np.int64),
            self.system.points(_SINGULAR_KEPT),
            np.zeros(layout.COUNTS, np.int64),
            np.empty((capacity, 2), np.int64),
            np.zeros(layout.BUCKETS, np.int64),
            step_limits,
            junctions,
        )

    def _call(self, kernel: Kernel, argument: Any) -> int:
        system, control = self.system, self._control
        if system.recorded and len(system.program.code) + len(system.ranges) ** 3 > _HEAVY:
            return interruptibly(partial(system.call, kernel, control, self._store, argument), control.cancel)
        return system.call(kernel, control, self._store, argument)

    def follow(self, seeds: Floats) -> None:
        """Trace each seed's branch. Raises `Cancelled`, `StudyError` past `MAX_POINTS`, or what the model raises."""
        self._control.signals[SEEDS_DONE] = len(self.seeds)
        self.seeds = np.ascontiguousarray(np.concatenate([self.seeds, seeds]))
        self._control.seeds = len(self.seeds)
        while self._call(trace_seeds, self.seeds) == layout.FULL:
            store = self._store
            if len(store.points) >= MAX_POINTS:
                raise StudyError(
                    f"the curves need more than {MAX_POINTS:,} points, which is the limit; narrow the ranges"
                )
            self._store = self._new_store(min(8 * len(store.points), MAX_POINTS), store.step_limits, store.junctions)
            for old, new in zip(store[:-2], self._store[:-2]):
                new[: len(old)] = old

    def __len__(self) -> int:
        return int(self._store.counts[BRANCHES])

    @property
    def undefined(self) -> bool:
        """Whether the equations were undefined at every seed."""
        return len(self.seeds) > 0 and not self._store.counts[DEFINED]

    @property
    def stuck(self) -> bool:
        """Whether a branch has stalled, or a seed was singular."""
        ends = self._store.branches[: len(self), layout.HEAD : layout.TAIL + 1].tolist()
        return bool(self._store.counts[SINGULAR]) or any(layout.STALLED in pair for pair in ends)

    @property
    def last_productive_seed(self) -> int:
        """The number of the last seed that gave a branch, or -1."""
        return int(self._store.branches[len(self) - 1, layout.SEED]) if len(self) else -1

    def take_singular(self) -> Floats:
        """Return the solutions through which no curve could be started, since this was last called."""
        store = self._store
        places = store.singular[: store.counts[SINGULAR], X, : len(self.system.ranges)].copy()
        store.counts[SINGULAR] = 0
        return places

    def pieces(self) -> list[Piece]:
        """Return what has been traced, in the order of the seeds. Copies let the store's spare room be freed."""
        system, points, special_points = self.system, self._store.points, self._store.special_points
        return [
            Piece(
                system,
                points[first:end].copy(),
                special_points[special:end_special].copy(),
                (head, tail),
                float(points[at, INFO, ARC]),
                seed,
            )
            for first, end, special, end_special, at, seed, head, tail in self._store.branches[: len(self)].tolist()
        ]

    def cover(self, proved: Proved, allowance: int) -> Arcs:
        """Check how the branches account for each proved arc, looking at no more than `allowance` segments."""
        count, n, _ = proved.zones.shape
        found = np.empty(count, np.int64), np.empty((count, n)), np.zeros((count, 2))
        arcs = Arcs(proved.zones, proved.parameters, *found, np.array([allowance]))
        if count < _WORTH_SHARING:
            self._call(cover, arcs)
            return arcs
        halves = [
            Arcs._make([*(part[chosen] for part in arcs[:-1]), padded_array(1, kind=np.int64)])
            for chosen in (slice(count // 2), slice(count // 2, count))
        ]
        halves[0].allowance[0] = halves[1].allowance[0] = allowance // 2
        run_both(partial(self._call, cover, halves[0]), partial(self._call, cover, halves[1]), self._control.cancel)
        arcs.allowance[0] = sum(half.allowance[0] for half in halves)
        return arcs
