"""Turn seeds into whole branches, each traced once."""

import math

import numpy as np

from .beacons import is_sheltered
from .boundary import least_clearance
from .compiler import kernel, plain
from .grid import file_branch, segments_through
from .interpret import evaluate, observe, run
from .layout import (
    ARC,
    BRANCHES,
    CLOSED,
    DEFINED,
    DELTA,
    END_MARK,
    END_POINT,
    FIRST_MARK,
    FIRST_POINT,
    FULL,
    HEAD,
    INTERRUPTED,
    LOW,
    MARKS,
    NOTE,
    ONGOING,
    PERIOD,
    POINTS,
    PROLOGUE,
    RATE,
    SCALE,
    SEED,
    SEED_POINT,
    SEED_SPARE,
    SEEDS_DONE,
    SIGN,
    SINGULAR,
    STALLED,
    STOP,
    TAIL,
    TANGENT,
    TRIAL_SPARE,
    WATCHED,
    Floats,
    Machine,
    Store,
    X,
)
from .linear import scatter
from .marks import mark_branch
from .newton import blur, find_tangent, settle
from .reference import by_reference
from .segment import copy_point, distance
from .step import follow

_ATTEMPTS = 5
_NUDGE = 3e-3  # how far a seed on a singular point is moved, to find a branch through it


@kernel
def _measure_size(machine: Machine, point: Floats) -> float:
    """The measured length of a unit scaled step in no special direction. Overwrites the tangent."""
    for i in range(machine.n):
        point[TANGENT, i] = scatter(i)
    evaluate(machine, point)
    observe(machine, point)
    square = 0.0
    for k in range(machine.measured):
        square += point[RATE, k] * point[RATE, k]
    return math.sqrt(square)


@kernel
def _turn_round(machine: Machine, point: Floats) -> None:
    for i in range(machine.n):
        point[TANGENT, i] = -point[TANGENT, i]
    for k in range(machine.outputs):
        point[RATE, k] = -point[RATE, k]
    point[NOTE, SIGN] = -point[NOTE, SIGN]


@kernel
def _reverse(machine: Machine, points: Floats, first: int, end: int) -> None:
    total = points[end - 1, NOTE, ARC]
    for k in range(first, end):
        _turn_round(machine, points[k])
        points[k, NOTE, ARC] = total - points[k, NOTE, ARC]
    held = machine.spare[TRIAL_SPARE]
    for k in range((end - first) // 2):
        copy_point(points[first + k], held)
        copy_point(points[end - 1 - k], points[first + k])
        copy_point(held, points[end - 1 - k])


@kernel
def _is_known(machine: Machine, store: Store, seed: Floats) -> bool:
    return segments_through(machine, store, seed)[0] >= 0


@kernel
def _is_repeat(machine: Machine, store: Store, first: int, end: int) -> bool:
    """A seed on a corner is just past the end of a known branch, and may lead back along it."""
    one, other = store.points[first + 3 * (end - first) // 8], store.points[first + 3 * (end - first) // 5]
    return _is_known(machine, store, one) and _is_known(machine, store, other)


@kernel
def _keep_singular(store: Store, point: Floats) -> None:
    if store.counts[SINGULAR] < len(store.singular):
        copy_point(point, store.singular[store.counts[SINGULAR]])
        store.counts[SINGULAR] += 1


@kernel
def _is_speck(machine: Machine, points: Floats, first: int, end: int) -> bool:
    """Is the branch no larger than rounding makes an isolated point?"""
    for k in range(first, end):
        if distance(machine, points[first], points[k]) > 2 * blur(machine, points[first]):
            return False
    return True


@kernel
def _nudge(machine: Machine, singular: Floats, seed: Floats, attempt: int) -> None:
    for i in range(machine.n):
        move = _NUDGE * (attempt + 1) * scatter(i + machine.n * attempt)
        seed[X, i] = singular[X, i] + move * machine.frame[i, SCALE]


@kernel
def _prepare(machine: Machine, store: Store, seed: Floats) -> float:
    """Make a regular point of the curve from a rough one. Returns its `_measure_size`, or NaN on failure."""
    n, frame = machine.n, machine.frame
    singular = machine.spare[TRIAL_SPARE]
    for attempt in range(_ATTEMPTS):
        left = settle(machine, seed, machine.vectors[DELTA])
        if left == left:
            store.counts[DEFINED] += 1
        if left == 0.0:
            for i in range(n):
                if frame[i, PERIOD] != 0.0:
                    seed[X, i] -= frame[i, PERIOD] * np.floor((seed[X, i] - frame[i, LOW]) / frame[i, PERIOD])
            size = _measure_size(machine, seed)
            if least_clearance(machine, seed) < 0:
                left = math.nan
            elif not is_sheltered(machine, store, seed) and find_tangent(machine, seed):
                return size
        if attempt == 0:
            if left != 0.0:
                return math.nan
            copy_point(seed, singular)
        _nudge(machine, singular, seed, attempt)
    _keep_singular(store, singular)
    return math.nan


@kernel
def _orient(machine: Machine, seed: Floats) -> None:
    """Head the way that raises the first watched variable, or else the way of the Jacobian's cofactors."""
    heading = seed[NOTE, SIGN]
    for i in range(machine.n - 1, -1, -1):
        if machine.frame[i, WATCHED]:
            heading = seed[TANGENT, i]
    if heading < 0:
        _turn_round(machine, seed)


@kernel
def _trace_branch(machine: Machine, store: Store, seed: Floats, size: float, number: int) -> int:
    """Add the branch through a prepared seed. Returns ONGOING, or why that failed: STALLED for a speck."""
    counts, points = store.counts, store.points
    first, first_mark = counts[POINTS], counts[MARKS]
    if first >= len(points) or counts[BRANCHES] >= len(store.branches):
        return FULL
    _orient(machine, seed)
    seed[NOTE, ARC] = 0.0
    copy_point(seed, points[first])
    counts[POINTS] += 1
    head = tail = follow(machine, store, size)
    ahead = counts[POINTS] - first
    if tail != CLOSED and tail < FULL:
        _reverse(machine, points, first, counts[POINTS])
        head = follow(machine, store, size)
        _reverse(machine, points, first, counts[POINTS])
        if head == CLOSED:  # it passed from behind what had stopped it from ahead
            counts[POINTS] -= ahead - 1
            ahead, tail = counts[POINTS] - first, CLOSED
    end = counts[POINTS]
    if head < FULL and not mark_branch(machine, store, first, end, tail == CLOSED):
        head = FULL
    speck = head < FULL and _is_speck(machine, points, first, end)
    if speck:
        _keep_singular(store, seed)
    if head >= FULL or speck or _is_repeat(machine, store, first, end):
        counts[POINTS], counts[MARKS] = first, first_mark
        return head if head >= FULL else STALLED if speck else ONGOING
    row = store.branches[counts[BRANCHES]]
    row[FIRST_POINT], row[END_POINT] = first, end
    row[FIRST_MARK], row[END_MARK] = first_mark, counts[MARKS]
    row[SEED_POINT], row[SEED] = end - ahead, number
    row[HEAD], row[TAIL] = head, tail
    file_branch(machine, store, counts[BRANCHES])
    counts[BRANCHES] += 1
    return ONGOING


@kernel
def trace_seeds(whole_machine: Machine, whole_store: Store, seeds: Floats) -> int:
    """Add the branch of each seed from `signals[SEEDS_DONE]` on, unless the store has it already.

    Returns ONGOING when all are done. After FULL, call again with a larger store.
    """
    machine, store = by_reference(whole_machine), by_reference(whole_store)
    run(machine, plain(PROLOGUE))
    seed = machine.spare[SEED_SPARE]
    for number in range(machine.signals[SEEDS_DONE], len(seeds)):
        for i in range(machine.n):
            seed[X, i] = seeds[number, i]
        # Exactly on a crossing, a gradient that is all rounding can pass for a regular one: then try beside it.
        for _ in range(2):
            size = _prepare(machine, store, seed)
            if machine.signals[STOP]:
                return INTERRUPTED
            if size != size or _is_known(machine, store, seed):
                break
            outcome = _trace_branch(machine, store, seed, size, number)
            if outcome == ONGOING:
                break
            if outcome != STALLED:
                return outcome
            _nudge(machine, seed, seed, plain(1))
        machine.signals[SEEDS_DONE] = number + 1
    return ONGOING
