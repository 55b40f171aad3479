"""Trace the branches through given seeds and, on request, through many scattered ones."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from locuslab.errors import StudyError

from .branch import Branch, Point
from .control import Cancelled, Control
from .degeneracy import fills_a_surface, freedoms
from .kernels import layout
from .kernels.layout import ARC, BRANCHES, DEFINED, NOTE, SEED, SEEDS_DONE, SINGULAR, Floats, Store, X
from .pieces import Piece, join
from .sampling import scatter
from .special import SpecialPoint, special_points
from .system import System

MAX_POINTS = 100_000

_FIRST_CAPACITY = 512
_ON_BRANCH = 3e-4  # more than a chord strays from its curve
_SINGULAR_KEPT = 8
_STARTS_PER_VARIABLE = 128
_CALLBACK_STARTS_PER_VARIABLE = 24  # each costs a hundred times as much
_MOST_DOUBLINGS = 5


class Curves(NamedTuple):
    """All that was found. Branches are in the order of their seeds."""

    branches: tuple[Branch, ...]
    special_points: tuple[SpecialPoint, ...]
    components: int
    coverage: Literal["proved", "partial", "unproved"]
    max_residual: float
    freedoms: int
    """The variables less the Jacobian's rank: on the solutions if any were found, and else in general."""
    degenerate: bool
    """Do the solutions fill a surface or more?"""
    stalls: tuple[Point, ...]
    """Ends of branches that could be followed no further, though not on the boundary."""
    untraced: tuple[dict[str, float], ...]
    """A few solutions through which no curve could be started, since the Jacobian loses rank there."""
    undefined: bool
    """Were the equations undefined at every seed?"""


def trace(
    system: System, seeds: Sequence[Sequence[float]], search: bool = False, control: Control | None = None
) -> Curves:
    """Follow each rough seed's branch, once. With `search`, look for further branches by multi-start Newton.

    Raises `Cancelled`, `StudyError` beyond `MAX_POINTS`, or what the model raises.
    """
    control = control or Control()
    n = len(system.frame)
    places = np.array(seeds, np.float64).reshape(-1, n)
    store = _new_store(system, _FIRST_CAPACITY)
    control.signals[SEEDS_DONE] = 0
    if not search:
        return _collect(system, _follow(system, store, places, control), len(places))
    recorded = system.program.fallback_reason is None
    starts = n * (_STARTS_PER_VARIABLE if recorded else _CALLBACK_STARTS_PER_VARIABLE)
    for _ in range(_MOST_DOUBLINGS + 1):
        store = _follow(system, store, np.vstack([places, scatter(system.variables.values(), starts)]), control)
        # While late starts still find new branches, there are likely to be more.
        count = store.counts[BRANCHES]
        if not count or store.branches[count - 1, SEED] < len(places) + starts // 4:
            break
        starts *= 2
    if system.program.measured_apart and (opposite := _across_poles(system, store)):
        control.signals[SEEDS_DONE] = 0
        store = _follow(system, store, np.array(opposite), control)
    return _collect(system, store, len(places) + starts)


def _across_poles(system: System, store: Store) -> list[Floats]:
    """Seeds half a turn on from each end on a wall. If that wall is a pole, the curve goes on from there."""
    low, high, scale, period = system.frame[:, : layout.WATCHED].T
    seeds = []
    for first, end in store.branches[: store.counts[BRANCHES], : layout.END_POINT + 1].tolist():
        for place in store.points[[first, end - 1], X, : len(low)]:
            inside = np.where(period > 0, place, place.clip(low + 1e-3 * scale, high - 1e-3 * scale))
            if (inside != place).any():
                seeds += [inside + turn / 2 for turn in np.diag(period)[period > 0]]
    return seeds


def _new_store(system: System, capacity: int) -> Store:
    return Store(
        system.points(capacity),
        system.points(capacity // 16),
        np.empty((capacity // 3, layout.BRANCH_COLUMNS), np.int64),
        system.points(_SINGULAR_KEPT),
        np.zeros(layout.COUNTS, np.int64),
    )


def _follow(system: System, store: Store, seeds: Floats, control: Control) -> Store:
    from .kernels.branches import trace_seeds

    control.seeds = len(seeds)
    while (outcome := system.call(trace_seeds, control, store, seeds)) == layout.FULL:
        if len(store.points) >= MAX_POINTS:
            raise StudyError(f"the curves need more than {MAX_POINTS:,} points, which is the limit; narrow the ranges")
        larger = _new_store(system, min(8 * len(store.points), MAX_POINTS))
        for old, new in zip(store, larger):
            new[: len(old)] = old
        store = larger
    if outcome == layout.INTERRUPTED:
        raise Cancelled
    return store


def _collect(system: System, store: Store, seeds: int) -> Curves:
    counts, program = store.counts.tolist(), system.program
    points, marks = store.points, store.marks
    pieces = [
        Piece(points[first:end], marks[mark:end_mark], (head, tail), float(points[at, NOTE, ARC]))
        for first, end, mark, end_mark, at, _, head, tail in store.branches[: counts[BRANCHES]].tolist()
    ]
    singular = store.singular[: counts[SINGULAR], X, : len(system.frame)]
    degenerate = any(fills_a_surface(system, place) for place in singular)
    if pieces and program.measured_apart:
        pieces = join(pieces, program.measured)
    branches = tuple(
        Branch(system, piece.data, piece.marks, piece.ends, piece.seed_arc, index) for index, piece in enumerate(pieces)
    )
    special, components = special_points(system, pieces)
    residuals = points[: counts[layout.POINTS], layout.RESIDUAL, : program.equations]
    return Curves(
        branches=branches,
        special_points=tuple(special),
        components=components,
        coverage="unproved",
        max_residual=float(np.abs(residuals).max()) if pieces else 0.0,
        freedoms=1 if pieces and not degenerate else freedoms(system, singular),
        degenerate=degenerate,
        stalls=tuple(
            branch.point(at)
            for branch, piece in zip(branches, pieces)
            for at, end in zip((0, -1), piece.ends)
            if end == layout.STALLED
        ),
        untraced=tuple(
            place
            for place in (dict(zip(system.variables, values)) for values in singular.tolist())
            if all(branch.nearest(place)[1] > _ON_BRANCH for branch in branches)
        ),
        undefined=seeds > 0 and counts[DEFINED] == 0,
    )
