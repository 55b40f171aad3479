"""Locate the folds and crossings of a traced branch."""

import math

from locuslab.engine.jit.primitives import as_int64, kernel

from ..layout import (
    ARC,
    CROSSING,
    EVENT_SCRATCH,
    FOLD,
    INFO,
    KIND,
    SPECIAL_POINTS,
    TANGENT,
    VARIABLE,
    WATCHED,
    Floats,
    Store,
    Workspace,
    X,
)
from ..layout import NORMAL as CHORD
from .locate import AT_TANGENT, length_to, locate, locate_crossing, sign_flips
from .metric import adopt_metric, is_local, own_size, rounding, scaled_tangent, tangent_norm
from .segment import chord, exact_point

# A variable whose share of the tangent is below this is at rest: a constant has no folds. It is above
# the error of a tangent found by differences.
_AT_REST = 1e-8
_FAINTEST = 1e-13  # will do for one that is seen to move nearby
_GOLDEN, _MOST_SECTIONS = 0.382, 45
_STEADY = 0.2  # a share of the tangent that cannot be lost in a segment, which turns by 5° at most


@kernel
def is_moving(workspace: Workspace, point: Floats, i: int) -> bool:
    """Tell whether a variable's share of the tangent is more than rounding."""
    if is_local(workspace):
        least = _AT_REST + 1e3 * rounding(workspace, point)
        return abs(scaled_tangent(workspace, point, i)) > least * tangent_norm(workspace, point)
    return abs(point[TANGENT, i]) > _AT_REST * own_size(workspace, i, point[X, i])


@kernel
def _keep(workspace: Workspace, store: Store, a: Floats, kind: int, variable: int) -> None:
    """Keep the next free special point, which holds a point of the segment that starts at a."""
    special = store.special_points[store.counts[SPECIAL_POINTS]]
    special[INFO, ARC] = a[INFO, ARC] + length_to(workspace, a, special)
    special[INFO, KIND] = kind
    special[INFO, VARIABLE] = variable
    store.counts[SPECIAL_POINTS] = min(store.counts[SPECIAL_POINTS] + 1, len(store.special_points) - 1)


@kernel
def _fold(workspace: Workspace, store: Store, start: Floats, a: Floats, b: Floats, variable: int) -> None:
    adopt_metric(workspace, a, b)
    locate(workspace, a, b, as_int64(AT_TANGENT), variable, 0.0, store.special_points[store.counts[SPECIAL_POINTS]])
    _keep(workspace, store, start, as_int64(FOLD), variable)


@kernel
def _turns_back(workspace: Workspace, a: Floats, b: Floats, variable: int, point: Floats) -> bool:
    """Seek a point of the segment at which a variable runs the other way, by golden section on its rate."""
    way = math.copysign(1.0, a[TANGENT, variable])
    low, high, best = 0.0, 1.0, 0.0
    at_low, at_high = way * a[TANGENT, variable], way * b[TANGENT, variable]
    least = math.inf
    for _ in range(_MOST_SECTIONS):
        fraction = best + _GOLDEN * (high - best) if high - best > best - low else best - _GOLDEN * (best - low)
        exact_point(workspace, a, b, fraction, point)
        rate = way * point[TANGENT, variable]
        if rate < 0 and (is_moving(workspace, point, variable) or (rate < -_FAINTEST and not workspace.callback)):
            return True
        edge, at_edge = (best, least) if rate < least else (fraction, rate)
        if rate < least:
            best, least = fraction, rate
        if edge < best:
            low, at_low = edge, min(at_edge, at_low) if edge == 0 else at_edge
        else:
            high, at_high = edge, at_edge
        if min(at_low, at_high) < 0 or max(at_low, at_high) < 2 * least or high - low < 1e-9:
            break
    return False


@kernel
def _twin_folds(workspace: Workspace, store: Store, a: Floats, b: Floats, variable: int) -> None:
    """Locate two folds within a segment at whose ends the variable runs the same way, if it has them."""
    rate_a, rate_b = scaled_tangent(workspace, a, variable), scaled_tangent(workspace, b, variable)
    if min(abs(rate_a) / tangent_norm(workspace, a), abs(rate_b) / tangent_norm(workspace, b)) > _STEADY:
        return
    length, speed_a, speed_b = chord(workspace, a, b)
    leaving, arriving = speed_a * rate_a, speed_b * rate_b
    across = length * workspace.vectors[CHORD, variable]
    # The cubic's slope is leaving + linear * f + quadratic * f**2.
    linear = 6 * across - 4 * leaving - 2 * arriving
    quadratic = 3 * (leaving + arriving) - 6 * across
    slowest = -0.5 * linear / quadratic
    if not (-0.1 < slowest < 1.1 and (leaving + 0.5 * linear * slowest) / (leaving + arriving) < 0.1):
        return
    between = workspace.scratch[EVENT_SCRATCH]
    if _turns_back(workspace, a, b, variable, between):
        _fold(workspace, store, a, a, between, variable)
        _fold(workspace, store, a, between, b, variable)


@kernel
def _folds(workspace: Workspace, store: Store, first: int, end: int, closed: bool, variable: int) -> None:
    points = store.points
    way, turned = 0.0, first
    # A closed branch gets a lap of warm-up, so that a fold at its very first point is seen once.
    for lap in range(0 if closed else 1, 2):
        for k in range(first, end):
            adopt_metric(workspace, points[k], points[k - 1 if k > first else min(k + 1, end - 1)])
            rate, moving = points[k, TANGENT, variable], is_moving(workspace, points[k], variable)
            if k > first:
                if rate * points[k - 1, TANGENT, variable] <= 0:
                    turned = k - 1
                elif lap == 1 and moving:
                    _twin_folds(workspace, store, points[k - 1], points[k], variable)
            if moving:
                if lap == 1 and rate * way < 0:
                    _fold(workspace, store, points[turned], points[turned], points[turned + 1], variable)
                way = rate


@kernel
def locate_special_points(workspace: Workspace, store: Store, first: int, end: int, closed: bool) -> bool:
    """Add the folds and crossings of the points from `first` up to `end`. False if the store is full."""
    points = store.points
    for variable in range(workspace.n):
        if workspace.ranges[variable, WATCHED]:
            _folds(workspace, store, first, end, closed, variable)
    for k in range(first + 1, end):
        a, b = points[k - 1], points[k]
        adopt_metric(workspace, a, b)
        if sign_flips(a, b) and locate_crossing(workspace, a, b, store.special_points[store.counts[SPECIAL_POINTS]]):
            _keep(workspace, store, a, as_int64(CROSSING), as_int64(0))
    return store.counts[SPECIAL_POINTS] < len(store.special_points) - 1
