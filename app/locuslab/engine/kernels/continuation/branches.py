"""Turn seeds into whole branches, each traced once."""

import math

import numpy as np

from locuslab.engine.jit.primitives import as_int64, by_reference, kernel

from ..layout import (
    ARC,
    BRANCHES,
    CLOSED,
    DEFINED,
    DELTA,
    DET_SIGN,
    END_POINT,
    END_SPECIAL,
    FIRST_POINT,
    FIRST_SPECIAL,
    FULL,
    HEAD,
    INFO,
    INTERRUPTED,
    LEADING,
    LOW,
    ONGOING,
    PERIOD,
    POINTS,
    RATE,
    SCALE,
    SEED,
    SEED_POINT,
    SEED_SCRATCH,
    SEEDS_DONE,
    SINGULAR,
    SPECIAL_POINTS,
    STALLED,
    STOP,
    TAIL,
    TANGENT,
    TRIAL_SCRATCH,
    WATCHED,
    Floats,
    Store,
    Workspace,
    X,
)
from ..tape.interpret import evaluate, evaluate_outputs
from .boundary import least_clearance
from .grid import index_branch, segments_through
from .linear import generic_component, linearise
from .metric import adopt_metric, initialise, rounding, singular_resolution, use_ranges
from .newton import CONSISTENT, find_tangent, gauss_newton
from .rescale import rescale
from .segment import copy_point, distance
from .special_points import locate_special_points
from .step import follow
from .step_limits import is_in_junction

_REGULAR, _SINGULAR, _NO_SOLUTION = range(3)
_ATTEMPTS = 5
_NUDGE = 3e-3  # how far a seed on a singular point is moved, to find a branch through it
_NEARLY_CONVERGED = 1e-6  # what is left may be rounding, or the ranges may be too coarse a scale


@kernel
def _turn_round(workspace: Workspace, point: Floats) -> None:
    for i in range(workspace.n):
        point[TANGENT, i] = -point[TANGENT, i]
    for k in range(workspace.outputs):
        point[RATE, k] = -point[RATE, k]
    point[INFO, DET_SIGN] = -point[INFO, DET_SIGN]


@kernel
def _reverse(workspace: Workspace, points: Floats, first: int, end: int) -> None:
    total = points[end - 1, INFO, ARC]
    for k in range(first, end):
        _turn_round(workspace, points[k])
        points[k, INFO, ARC] = total - points[k, INFO, ARC]
    held = workspace.scratch[TRIAL_SCRATCH]
    for k in range((end - first) // 2):
        copy_point(points[first + k], held)
        copy_point(points[end - 1 - k], points[first + k])
        copy_point(held, points[end - 1 - k])


@kernel
def _is_known(workspace: Workspace, store: Store, seed: Floats) -> bool:
    return segments_through(workspace, store, seed)[0] >= 0


@kernel
def _is_repeat(workspace: Workspace, store: Store, first: int, end: int) -> bool:
    """Tell whether a new branch leads back along a known one, as from a seed on a corner just past its end."""
    one, other = store.points[first + 3 * (end - first) // 8], store.points[first + 3 * (end - first) // 5]
    return _is_known(workspace, store, one) and _is_known(workspace, store, other)


@kernel
def _keep_singular(store: Store, point: Floats) -> None:
    if store.counts[SINGULAR] < len(store.singular):
        copy_point(point, store.singular[store.counts[SINGULAR]])
        store.counts[SINGULAR] += 1


@kernel
def _is_point_sized(workspace: Workspace, points: Floats, first: int, end: int) -> bool:
    """Tell whether the branch is no larger than rounding makes an isolated point."""
    adopt_metric(workspace, points[first], points[min(first + 1, end - 1)])
    for k in range(first, end):
        if distance(workspace, points[first], points[k]) > 2 * singular_resolution(workspace, points[first]):
            return False
    return True


@kernel
def _is_multiple_root(workspace: Workspace, points: Floats, first: int, end: int) -> bool:
    """Tell whether the branch is only the stretch round a multiple root on which redundant equations nearly hold.

    Their residuals then rise from next to nothing until they stop it.
    """
    least, most = math.inf, 0.0
    for k in range(first, end):
        adopt_metric(workspace, points[k], points[k - 1 if k > first else min(k + 1, end - 1)])
        miss = linearise(workspace, points[k])
        least, most = min(least, miss), max(most, miss - 100 * rounding(workspace, points[k]))
    return most > 0.3 * CONSISTENT and least < 0.1 * most


@kernel
def _nudge(workspace: Workspace, singular: Floats, seed: Floats, attempt: int) -> None:
    for i in range(workspace.n):
        move = _NUDGE * (attempt + 1) * generic_component(i + workspace.n * attempt)
        seed[X, i] = singular[X, i] + move * workspace.ranges[i, SCALE]


@kernel
def _is_inside(workspace: Workspace, seed: Floats) -> bool:
    """Bring a solved point's periodic variables into their ranges, and say if it is within the walls."""
    ranges = workspace.ranges
    for i in range(workspace.n):
        seed[TANGENT, i] = generic_component(i)
        if ranges[i, PERIOD] != 0.0:
            seed[X, i] -= ranges[i, PERIOD] * np.floor((seed[X, i] - ranges[i, LOW]) / ranges[i, PERIOD])
    evaluate(workspace, seed)
    evaluate_outputs(workspace, seed)
    return least_clearance(workspace, seed) >= 0


@kernel
def _complete(workspace: Workspace, store: Store, seed: Floats) -> int:
    """Settle a rough point, in the ranges' scales and if need be in its own. Returns what it turns out to be."""
    use_ranges(workspace)
    outcome = _NO_SOLUTION
    for rescalings_left in range(2, -1, -1):
        left = gauss_newton(workspace, seed, workspace.vectors[DELTA])
        if left == left:
            store.counts[DEFINED] += 1
        if left == 0.0:
            if not _is_inside(workspace, seed):
                return _NO_SOLUTION
            if is_in_junction(workspace, store, seed):
                return _SINGULAR
            if find_tangent(workspace, seed):
                return _REGULAR
            outcome = _SINGULAR
        if not (rescalings_left and left < _NEARLY_CONVERGED and rescale(workspace, seed)):
            break
    return outcome


@kernel
def _prepare(workspace: Workspace, store: Store, seed: Floats) -> bool:
    """Make a regular point of the curve from a rough one, or from beside it if it is singular. False on failure."""
    singular = workspace.scratch[TRIAL_SCRATCH]
    for attempt in range(_ATTEMPTS):
        outcome = _complete(workspace, store, seed)
        if outcome == _REGULAR:
            return True
        if attempt == 0:
            if outcome == _NO_SOLUTION:
                return False
            copy_point(seed, singular)
        _nudge(workspace, singular, seed, attempt)
    _keep_singular(store, singular)
    return False


@kernel
def _orient(workspace: Workspace, seed: Floats) -> None:
    """Head the way that raises the first watched variable, or else the way of the Jacobian's cofactors."""
    way = seed[INFO, DET_SIGN]
    for i in range(workspace.n):
        if workspace.ranges[i, WATCHED] == LEADING:
            way = seed[TANGENT, i]
    if way < 0:
        _turn_round(workspace, seed)


@kernel
def _trace_branch(workspace: Workspace, store: Store, seed: Floats, number: int) -> int:
    """Add the branch through a prepared seed. Returns ONGOING, or why that failed: STALLED for a speck."""
    counts, points = store.counts, store.points
    first, first_special = counts[POINTS], counts[SPECIAL_POINTS]
    if first >= len(points) or counts[BRANCHES] >= len(store.branches):
        return FULL
    _orient(workspace, seed)
    seed[INFO, ARC] = 0.0
    copy_point(seed, points[first])
    counts[POINTS] += 1
    head = tail = follow(workspace, store, first)
    ahead = counts[POINTS] - first
    if tail != CLOSED and tail < FULL:
        _reverse(workspace, points, first, counts[POINTS])
        head = follow(workspace, store, first)
        _reverse(workspace, points, first, counts[POINTS])
        if head == CLOSED:  # it passed from behind what had stopped it from ahead
            counts[POINTS] -= ahead - 1
            ahead, tail = counts[POINTS] - first, CLOSED
    end = counts[POINTS]
    if head < FULL and not locate_special_points(workspace, store, first, end, tail == CLOSED):
        head = FULL
    point_sized = head < FULL and _is_point_sized(workspace, points, first, end)
    if head < FULL and workspace.m >= workspace.n and not len(workspace.weights) and STALLED in (head, tail):
        point_sized = point_sized or _is_multiple_root(workspace, points, first, end)
    if point_sized:
        _keep_singular(store, seed)
    if head >= FULL or point_sized or _is_repeat(workspace, store, first, end):
        counts[POINTS], counts[SPECIAL_POINTS] = first, first_special
        return head if head >= FULL else STALLED if point_sized else ONGOING
    row = store.branches[counts[BRANCHES]]
    row[FIRST_POINT], row[END_POINT] = first, end
    row[FIRST_SPECIAL], row[END_SPECIAL] = first_special, counts[SPECIAL_POINTS]
    row[SEED_POINT], row[SEED] = end - ahead, number
    row[HEAD], row[TAIL] = head, tail
    index_branch(workspace, store, counts[BRANCHES])
    counts[BRANCHES] += 1
    return ONGOING


@kernel
def trace_seeds(workspace_tuple: Workspace, store_tuple: Store, seeds: Floats) -> int:
    """Add the branch of each seed from `signals[SEEDS_DONE]` on, unless the store has it already.

    Returns ONGOING when all are done. After FULL, call again with a larger store.
    """
    workspace, store = by_reference(workspace_tuple), by_reference(store_tuple)
    initialise(workspace)
    seed = workspace.scratch[SEED_SCRATCH]
    for number in range(workspace.signals[SEEDS_DONE], len(seeds)):
        for i in range(workspace.n):
            seed[X, i] = seeds[number, i]
        # Exactly on a crossing, a gradient that is all rounding can pass for a regular one: then try beside it.
        for _ in range(2):
            regular = _prepare(workspace, store, seed)
            if workspace.signals[STOP]:
                return INTERRUPTED
            if not regular or _is_known(workspace, store, seed):
                break
            outcome = _trace_branch(workspace, store, seed, number)
            if outcome == ONGOING:
                break
            if outcome != STALLED:
                return outcome
            _nudge(workspace, seed, seed, as_int64(1))
        workspace.signals[SEEDS_DONE] = number + 1
    return ONGOING
