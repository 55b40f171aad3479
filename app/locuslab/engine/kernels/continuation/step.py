"""The predictor-corrector: follow a curve one way until it closes, leaves or cannot be followed.

Each step adds two points: its end, and the middle of the segment. The middle is predicted from both
ends, so it checks the step, and it raises the order of the arc length for almost nothing.
"""

import math

from locuslab.engine.jit.primitives import kernel

from ..layout import (
    ARC,
    BOUNDARY,
    CLOSED,
    DET_SIGN,
    EVENT_SCRATCH,
    FULL,
    INFO,
    INTERRUPTED,
    JUNCTION,
    LOG_DET,
    MAGNIFICATIONS,
    NOISE,
    NORMAL,
    ONGOING,
    PERIOD,
    POINTS,
    PROBE_SCRATCH,
    RATE,
    SCALE,
    SCALES,
    STALLED,
    STATE,
    STATE_SIZE,
    STOP,
    TANGENT,
    Floats,
    Store,
    Workspace,
    X,
)
from ..tape.interpret import evaluate, evaluate_outputs
from .boundary import becomes_tiny, clip, least_clearance
from .linear import generic_component
from .locate import locate_crossing, sign_flips
from .metric import (
    TINY_SHARE,
    adopt_metric,
    has_one_sign,
    is_local,
    rounding,
    scaled_tangent,
    singular_resolution,
    tangent_cosine,
    tangent_norm,
)
from .newton import correct
from .rescale import rescale
from .segment import (
    TOUCHING,
    arc_lengths,
    copy_point,
    distance,
    exact_point,
    fraction_of,
    range_distance,
    regular_point,
)
from .step_limits import longest_step

_MOST_TURN = math.radians(4.95)  # between neighbouring points: just under the 5° that results promise
_MOST_MOVE = 1 / 72.5  # of any variable's range, which for an angle is just under 5°
# Simpson's rule is of fourth order and the length of sixth, so this leaves the length good to about 1e-9.
_LENGTH_TOLERANCE = 1e-6
_FIRST_STEP = 0.01
_SHORTEST_STEP = 1e-11
_SAFETY = 0.93  # aim this far below what would be rejected
_RETREAT = 0.4  # not a half, which in a symmetric problem lands on the same trouble again
_MOST_GROWTH = 2.0
_MOST_IDLE = 400  # points that get nowhere: a hairpin needs fewer, so these are wandering in rounding
_MOST_IDLE_MAGNIFIED = 2400  # there may be a whole diagram in that space
_LEAST_PROGRESS = 1e-4  # differences blur the edge of a callback's domain over about this distance
_OVERHANG = 0.05  # stretch a step by this much to close the loop, rather than leave a sliver
_RESCALED_BELOW = 1e-4  # so short a step suggests that the ranges are not the scales here
_MOST_DETERMINANT_BEND = 0.2  # of the determinant at a step's middle, below or above the line between its ends
_CLOSEST_CROSSINGS = 2e-5  # a shorter step is not shortened further to part them


@kernel
def _turn(product: float, square_a: float, square_b: float) -> float:
    """The small angle between two vectors, from their dot products."""
    return math.sqrt(max(2.0 - 2.0 * product / math.sqrt(square_a * square_b), 0.0))


@kernel
def _measure_size(workspace: Workspace, point: Floats) -> None:
    """Note the measured length of a unit scaled step in no special direction: the yardstick of rounding in lengths."""
    probe = workspace.scratch[PROBE_SCRATCH]
    for i in range(workspace.n):
        probe[X, i], probe[TANGENT, i] = point[X, i], generic_component(i) / workspace.metric[MAGNIFICATIONS, i]
    evaluate(workspace, probe)
    evaluate_outputs(workspace, probe)
    square = 0.0
    for k in range(workspace.measured):
        square += probe[RATE, k] * probe[RATE, k]
    workspace.metric[STATE, STATE_SIZE] = math.sqrt(square)


@kernel
def _coarseness(workspace: Workspace, a: Floats, b: Floats) -> float:
    """How coarsely the chord from a to b draws the curve: at most 1 is fine enough."""
    move = square = along = raw_a = raw_b = raw = 0.0
    norm_a, norm_b, cosine = tangent_norm(workspace, a), tangent_norm(workspace, b), tangent_cosine(workspace, a, b)
    for i in range(workspace.n):
        scale = workspace.ranges[i, SCALE]
        step = (b[X, i] - a[X, i]) / scale
        move = max(move, abs(step))
        step *= workspace.metric[MAGNIFICATIONS, i]
        square += step * step
        along += step * (scaled_tangent(workspace, a, i) * norm_b + scaled_tangent(workspace, b, i) * norm_a)
        raw_a += (scale * a[TANGENT, i]) ** 2
        raw_b += (scale * b[TANGENT, i]) ** 2
        raw += scale * scale * a[TANGENT, i] * b[TANGENT, i]
    # The chord of an S-bend leaves both tangents although they agree with each other.
    turn = max(_turn(cosine, 1.0, 1.0), 4 * _turn(along / (norm_a * norm_b), square, 2 + 2 * cosine))
    # A curve that is smooth in scaled variables may have a cusp as it is measured: no step resolves that.
    if square > (0.1 * TOUCHING + 1e3 * rounding(workspace, a)) ** 2:
        turn = max(turn, _turn(raw, raw_a, raw_b))
        rate_a = rate_b = rate = 0.0
        for k in range(workspace.measured):
            rate_a += a[RATE, k] * a[RATE, k]
            rate_b += b[RATE, k] * b[RATE, k]
            rate += a[RATE, k] * b[RATE, k]
        if min(rate_a / norm_a**2, rate_b / norm_b**2) > (1e-8 * workspace.metric[STATE, STATE_SIZE]) ** 2:
            turn = max(turn, _turn(rate, rate_a, rate_b))
    return max(turn / _MOST_TURN, move / _MOST_MOVE)


@kernel
def _determinant_bend(a: Floats, middle: Floats, b: Floats) -> float:
    """How far det [J; tangent] is from linear over a step: at most 1 is near enough.

    Two crossings in one step leave its sign as it was, but they bend it.
    """
    first = a[INFO, DET_SIGN] * math.exp(a[INFO, LOG_DET] - middle[INFO, LOG_DET])
    last = b[INFO, DET_SIGN] * math.exp(b[INFO, LOG_DET] - middle[INFO, LOG_DET])
    size = min(abs(first), abs(last), 1.0) if first * last > 0 else 0.5 * max(abs(first), abs(last))
    return math.sqrt(abs(middle[INFO, DET_SIGN] - 0.5 * (first + last)) / (_MOST_DETERMINANT_BEND * size))


@kernel
def _predict(workspace: Workspace, behind: Floats, a: Floats, step: float, b: Floats) -> None:
    """Step along the parabola that a's tangent and the one behind it give."""
    square = 0.0
    for i in range(workspace.n):
        square += ((a[X, i] - behind[X, i]) / workspace.metric[SCALES, i]) ** 2
    bend = 0.5 * step / math.sqrt(square) if square > 0 else 0.0
    shrink, shrink_behind = 1.0 / tangent_norm(workspace, a), 1.0 / tangent_norm(workspace, behind)
    if is_local(workspace) and tangent_cosine(workspace, behind, a) < 0.99:  # the last step was made in another metric
        bend = 0.0
    for i in range(workspace.n):
        here = scaled_tangent(workspace, a, i) * shrink
        direction = here + bend * (here - scaled_tangent(workspace, behind, i) * shrink_behind)
        b[X, i] = a[X, i] + step * direction * workspace.metric[SCALES, i]
        workspace.vectors[NORMAL, i] = here


@kernel
def _close(workspace: Workspace, seed: Floats, a: Floats, b: Floats) -> bool:
    """If the segment passes through `home` again, make b that point, whole periods on."""
    fraction = fraction_of(workspace, a, b, seed, _OVERHANG)
    if not (fraction > 0 and tangent_cosine(workspace, seed, a) > 0.9):
        return False
    event = workspace.scratch[EVENT_SCRATCH]
    exact_point(workspace, a, b, fraction, event)
    for i in range(workspace.n):
        period = workspace.ranges[i, PERIOD]
        laps = round((event[X, i] - seed[X, i]) / period) if period != 0.0 else 0
        event[X, i] = seed[X, i] + laps * period
    copy_point(event, b)
    return True


@kernel
def _attempt(workspace: Workspace, points: Floats, seed: int, last: int, step: float) -> tuple[float, int]:
    """Write a step from `points[last]` into the next two points.

    Returns the strain, which is at most 1 if the step may stand and 0 if there is no room for one,
    and how the branch ends there, if it does.
    """
    a, middle, b = points[last], points[last + 1], points[last + 2]
    _predict(workspace, points[max(last - 1, seed)], a, step, b)
    if correct(workspace, b, 0.25 * step) == 0.0:
        return math.inf, ONGOING
    error_ratio = 0.5 * _coarseness(workspace, a, b)
    if not error_ratio <= 1:
        return error_ratio, ONGOING
    if sign_flips(a, b) and not locate_crossing(workspace, a, b, middle):
        return math.inf, ONGOING
    ending = CLOSED if last > seed and _close(workspace, points[seed], a, b) else ONGOING
    wall = clip(workspace, a, b)
    if wall == STALLED:
        return math.inf, ONGOING
    if wall == BOUNDARY:
        ending = BOUNDARY
        if distance(workspace, a, b) <= _SHORTEST_STEP + 1e3 * rounding(workspace, a):
            return 0.0, BOUNDARY
    if becomes_tiny(workspace, a, b):
        return math.inf, ONGOING
    if not regular_point(workspace, a, b, 0.5, middle) or least_clearance(workspace, middle) < 0:
        return math.inf, ONGOING
    first, second, error = arc_lengths(workspace, a, middle, b)
    middle[INFO, ARC] = a[INFO, ARC] + first
    b[INFO, ARC] = middle[INFO, ARC] + second
    allowed = _LENGTH_TOLERANCE * (first + second) + 1e3 * rounding(workspace, a) * workspace.metric[STATE, STATE_SIZE]
    error_ratio = max(_coarseness(workspace, a, middle), _coarseness(workspace, middle, b))
    if workspace.m < workspace.n and step > _CLOSEST_CROSSINGS and a[INFO, DET_SIGN] * b[INFO, DET_SIGN] != 0:
        error_ratio = max(error_ratio, _determinant_bend(a, middle, b))
    return (max(error_ratio, math.sqrt(math.sqrt(error / allowed))) if error == error else math.inf), ending


@kernel
def _has_tiny_variable(workspace: Workspace, point: Floats) -> bool:
    """Tell whether a variable is many decades below its range. One of both signs may just be a rounded zero."""
    tiny = False
    for i in range(workspace.n):
        share = abs(point[X, i]) / workspace.ranges[i, SCALE]
        tiny |= (0.0 if has_one_sign(workspace, i) else 1e-14) < share < TINY_SHARE
    return tiny


@kernel
def _refit(workspace: Workspace, point: Floats, trial: Floats) -> float:
    """Fit the metric to the point from which the next step starts. Returns the factor by which that step changes."""
    before = tangent_norm(workspace, point)
    if not rescale(workspace, point):
        return 1.0
    _measure_size(workspace, point)
    after = tangent_norm(workspace, point)
    copy_point(point, trial)
    for i in range(workspace.n):
        workspace.vectors[NORMAL, i] = scaled_tangent(workspace, point, i) / after
    if correct(workspace, trial, 1e-3) > 0.0:  # so that it is as exact as the new metric wants
        copy_point(trial, point)
    point[INFO, NOISE] = 0.0
    return after / before


@kernel
def follow(workspace: Workspace, store: Store, first: int) -> int:
    """Extend the store's last point along its tangent. Its branch begins at `first`. Returns how the branch ends."""
    points = store.points
    seed = last = store.counts[POINTS] - 1
    adopt_metric(workspace, points[seed], points[max(seed - 1, first)])
    _measure_size(workspace, points[seed])
    step, growth, milestone, fitted = _FIRST_STEP, _MOST_GROWTH, last, last if is_local(workspace) else -1
    while step > _SHORTEST_STEP + 100 * rounding(workspace, points[last]):
        if workspace.signals[STOP]:
            return INTERRUPTED
        if last + 2 >= len(points):
            return FULL
        if fitted != last and (
            step < _RESCALED_BELOW or is_local(workspace) or _has_tiny_variable(workspace, points[last])
        ):
            step, fitted = step * _refit(workspace, points[last], points[last + 1]), last
        step = min(step, longest_step(workspace, store, points[last]) * tangent_norm(workspace, points[last]))
        if step == 0.0:
            return JUNCTION
        error_ratio, ending = _attempt(workspace, points, seed, last, step)
        if not error_ratio <= 1:
            step *= max(_RETREAT, _SAFETY**2 / error_ratio) if error_ratio > 1 else _RETREAT
            growth = 1.0
            continue
        if error_ratio > 0:
            last += 2
            store.counts[POINTS] = last + 1
        if ending != ONGOING:
            return ending
        least_progress = (
            _LEAST_PROGRESS
            if is_local(workspace)
            else max(_LEAST_PROGRESS, 2 * singular_resolution(workspace, points[last]))
        )
        if range_distance(workspace, points[milestone], points[last]) > least_progress:
            milestone = last
        elif last - milestone > (_MOST_IDLE_MAGNIFIED if is_local(workspace) else _MOST_IDLE):
            last = milestone
            store.counts[POINTS] = last + 1
            break
        step *= min(growth, _SAFETY / error_ratio)
        growth = _MOST_GROWTH
    # A formula that is undefined beyond a wall lets the curve creep up to it, but never across.
    return BOUNDARY if least_clearance(workspace, points[last]) < TOUCHING else STALLED
