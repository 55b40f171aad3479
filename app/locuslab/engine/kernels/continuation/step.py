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
    EVENT_SPARE,
    FULL,
    INTERRUPTED,
    JUNCTION,
    NOISE,
    NORMAL,
    NOTE,
    ONGOING,
    PERIOD,
    POINTS,
    PROBE_SPARE,
    RATE,
    SCALE,
    SCALES,
    SIGN,
    STALLED,
    STATE,
    STATE_SIZE,
    STOP,
    TANGENT,
    VOLUME,
    ZOOMS,
    Floats,
    Store,
    Workspace,
    X,
)
from ..tape.interpret import evaluate, observe
from .boundary import clip, least_clearance, plunges
from .linear import scatter
from .locate import locate_crossing, sign_flips
from .metric import MINUTE, adopt_metric, agreement, blur, has_one_sign, heading, is_local, rounding, stretch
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
_MOST_IDLE_ZOOMED = 2400  # there may be a whole diagram in that space
_NOWHERE = 1e-4  # differences blur the edge of a callback's domain over about this distance
_OVERHANG = 0.05  # stretch a step by this much to close the loop, rather than leave a sliver
_RESCALED_BELOW = 1e-4  # so short a step suggests that the ranges are not the scales here
_MOST_SAG = 0.2  # of the determinant at a step's middle, below or above the line between its ends
_CLOSEST_CROSSINGS = 2e-5  # a shorter step is not shortened further to part them


@kernel
def _turn(product: float, square_a: float, square_b: float) -> float:
    """The small angle between two vectors, from their dot products."""
    return math.sqrt(max(2.0 - 2.0 * product / math.sqrt(square_a * square_b), 0.0))


@kernel
def _measure_size(workspace: Workspace, point: Floats) -> None:
    """Note the measured length of a unit scaled step in no special direction: the yardstick of rounding in lengths."""
    probe = workspace.spare[PROBE_SPARE]
    for i in range(workspace.n):
        probe[X, i], probe[TANGENT, i] = point[X, i], scatter(i) / workspace.metric[ZOOMS, i]
    evaluate(workspace, probe)
    observe(workspace, probe)
    square = 0.0
    for k in range(workspace.measured):
        square += probe[RATE, k] * probe[RATE, k]
    workspace.metric[STATE, STATE_SIZE] = math.sqrt(square)


@kernel
def _bend(workspace: Workspace, a: Floats, b: Floats) -> float:
    """How coarsely the chord from a to b draws the curve: at most 1 is fine enough."""
    move = square = along = raw_a = raw_b = raw = 0.0
    stretch_a, stretch_b, cosine = stretch(workspace, a), stretch(workspace, b), agreement(workspace, a, b)
    for i in range(workspace.n):
        scale = workspace.frame[i, SCALE]
        step = (b[X, i] - a[X, i]) / scale
        move = max(move, abs(step))
        step *= workspace.metric[ZOOMS, i]
        square += step * step
        along += step * (heading(workspace, a, i) * stretch_b + heading(workspace, b, i) * stretch_a)
        raw_a += (scale * a[TANGENT, i]) ** 2
        raw_b += (scale * b[TANGENT, i]) ** 2
        raw += scale * scale * a[TANGENT, i] * b[TANGENT, i]
    # The chord of an S-bend leaves both tangents although they agree with each other.
    turn = max(_turn(cosine, 1.0, 1.0), 4 * _turn(along / (stretch_a * stretch_b), square, 2 + 2 * cosine))
    # A curve that is smooth in scaled variables may have a cusp as it is measured: no step resolves that.
    if square > (0.1 * TOUCHING + 1e3 * rounding(workspace, a)) ** 2:
        turn = max(turn, _turn(raw, raw_a, raw_b))
        rate_a = rate_b = rate = 0.0
        for k in range(workspace.measured):
            rate_a += a[RATE, k] * a[RATE, k]
            rate_b += b[RATE, k] * b[RATE, k]
            rate += a[RATE, k] * b[RATE, k]
        if min(rate_a / stretch_a**2, rate_b / stretch_b**2) > (1e-8 * workspace.metric[STATE, STATE_SIZE]) ** 2:
            turn = max(turn, _turn(rate, rate_a, rate_b))
    return max(turn / _MOST_TURN, move / _MOST_MOVE)


@kernel
def _sag(a: Floats, middle: Floats, b: Floats) -> float:
    """How far det [J; tangent] is from linear over a step: at most 1 is near enough.

    Two crossings in one step leave its sign as it was, but they bend it.
    """
    first = a[NOTE, SIGN] * math.exp(a[NOTE, VOLUME] - middle[NOTE, VOLUME])
    last = b[NOTE, SIGN] * math.exp(b[NOTE, VOLUME] - middle[NOTE, VOLUME])
    size = min(abs(first), abs(last), 1.0) if first * last > 0 else 0.5 * max(abs(first), abs(last))
    return math.sqrt(abs(middle[NOTE, SIGN] - 0.5 * (first + last)) / (_MOST_SAG * size))


@kernel
def _predict(workspace: Workspace, behind: Floats, a: Floats, step: float, b: Floats) -> None:
    """Step along the parabola that a's tangent and the one behind it give."""
    square = 0.0
    for i in range(workspace.n):
        square += ((a[X, i] - behind[X, i]) / workspace.metric[SCALES, i]) ** 2
    bend = 0.5 * step / math.sqrt(square) if square > 0 else 0.0
    shrink, shrink_behind = 1.0 / stretch(workspace, a), 1.0 / stretch(workspace, behind)
    if is_local(workspace) and agreement(workspace, behind, a) < 0.99:  # the last step was made in another metric
        bend = 0.0
    for i in range(workspace.n):
        here = heading(workspace, a, i) * shrink
        direction = here + bend * (here - heading(workspace, behind, i) * shrink_behind)
        b[X, i] = a[X, i] + step * direction * workspace.metric[SCALES, i]
        workspace.vectors[NORMAL, i] = here


@kernel
def _close(workspace: Workspace, home: Floats, a: Floats, b: Floats) -> bool:
    """If the segment passes through `home` again, make b that point, whole periods on."""
    fraction = fraction_of(workspace, a, b, home, _OVERHANG)
    if not (fraction > 0 and agreement(workspace, home, a) > 0.9):
        return False
    event = workspace.spare[EVENT_SPARE]
    exact_point(workspace, a, b, fraction, event)
    for i in range(workspace.n):
        period = workspace.frame[i, PERIOD]
        laps = round((event[X, i] - home[X, i]) / period) if period != 0.0 else 0
        event[X, i] = home[X, i] + laps * period
    copy_point(event, b)
    return True


@kernel
def _attempt(workspace: Workspace, points: Floats, home: int, last: int, step: float) -> tuple[float, int]:
    """Write a step from `points[last]` into the next two points.

    Returns the strain, which is at most 1 if the step may stand and 0 if there is no room for one,
    and how the branch ends there, if it does.
    """
    a, middle, b = points[last], points[last + 1], points[last + 2]
    _predict(workspace, points[max(last - 1, home)], a, step, b)
    if correct(workspace, b, 0.25 * step) == 0.0:
        return math.inf, ONGOING
    strain = 0.5 * _bend(workspace, a, b)
    if not strain <= 1:
        return strain, ONGOING
    if sign_flips(a, b) and not locate_crossing(workspace, a, b, middle):
        return math.inf, ONGOING
    ending = CLOSED if last > home and _close(workspace, points[home], a, b) else ONGOING
    wall = clip(workspace, a, b)
    if wall == STALLED:
        return math.inf, ONGOING
    if wall == BOUNDARY:
        ending = BOUNDARY
        if distance(workspace, a, b) <= _SHORTEST_STEP + 1e3 * rounding(workspace, a):
            return 0.0, BOUNDARY
    if plunges(workspace, a, b):
        return math.inf, ONGOING
    if not regular_point(workspace, a, b, 0.5, middle) or least_clearance(workspace, middle) < 0:
        return math.inf, ONGOING
    first, second, error = arc_lengths(workspace, a, middle, b)
    middle[NOTE, ARC] = a[NOTE, ARC] + first
    b[NOTE, ARC] = middle[NOTE, ARC] + second
    allowed = _LENGTH_TOLERANCE * (first + second) + 1e3 * rounding(workspace, a) * workspace.metric[STATE, STATE_SIZE]
    strain = max(_bend(workspace, a, middle), _bend(workspace, middle, b))
    if workspace.m < workspace.n and step > _CLOSEST_CROSSINGS and a[NOTE, SIGN] * b[NOTE, SIGN] != 0:
        strain = max(strain, _sag(a, middle, b))
    return (max(strain, math.sqrt(math.sqrt(error / allowed))) if error == error else math.inf), ending


@kernel
def _is_minute(workspace: Workspace, point: Floats) -> bool:
    """Is a variable many decades smaller than its range? One that has both signs may just be the rounding of zero."""
    minute = False
    for i in range(workspace.n):
        share = abs(point[X, i]) / workspace.frame[i, SCALE]
        minute |= (0.0 if has_one_sign(workspace, i) else 1e-14) < share < MINUTE
    return minute


@kernel
def _refit(workspace: Workspace, point: Floats, trial: Floats) -> float:
    """Fit the metric to the point from which the next step starts. Returns the factor by which that step changes."""
    before = stretch(workspace, point)
    if not rescale(workspace, point):
        return 1.0
    _measure_size(workspace, point)
    after = stretch(workspace, point)
    copy_point(point, trial)
    for i in range(workspace.n):
        workspace.vectors[NORMAL, i] = heading(workspace, point, i) / after
    if correct(workspace, trial, 1e-3) > 0.0:  # so that it is as exact as the new metric wants
        copy_point(trial, point)
    point[NOTE, NOISE] = 0.0
    return after / before


@kernel
def follow(workspace: Workspace, store: Store, first: int) -> int:
    """Extend the store's last point along its tangent. Its branch begins at `first`. Returns how the branch ends."""
    points = store.points
    home = last = store.counts[POINTS] - 1
    adopt_metric(workspace, points[home], points[max(home - 1, first)])
    _measure_size(workspace, points[home])
    step, growth, milestone, fitted = _FIRST_STEP, _MOST_GROWTH, last, last if is_local(workspace) else -1
    while step > _SHORTEST_STEP + 100 * rounding(workspace, points[last]):
        if workspace.signals[STOP]:
            return INTERRUPTED
        if last + 2 >= len(points):
            return FULL
        if fitted != last and (step < _RESCALED_BELOW or is_local(workspace) or _is_minute(workspace, points[last])):
            step, fitted = step * _refit(workspace, points[last], points[last + 1]), last
        step = min(step, longest_step(workspace, store, points[last]) * stretch(workspace, points[last]))
        if step == 0.0:
            return JUNCTION
        strain, ending = _attempt(workspace, points, home, last, step)
        if not strain <= 1:
            step *= max(_RETREAT, _SAFETY**2 / strain) if strain > 1 else _RETREAT
            growth = 1.0
            continue
        if strain > 0:
            last += 2
            store.counts[POINTS] = last + 1
        if ending != ONGOING:
            return ending
        nowhere = _NOWHERE if is_local(workspace) else max(_NOWHERE, 2 * blur(workspace, points[last]))
        if range_distance(workspace, points[milestone], points[last]) > nowhere:
            milestone = last
        elif last - milestone > (_MOST_IDLE_ZOOMED if is_local(workspace) else _MOST_IDLE):
            last = milestone
            store.counts[POINTS] = last + 1
            break
        step *= min(growth, _SAFETY / strain)
        growth = _MOST_GROWTH
    # A formula that is undefined beyond a wall lets the curve creep up to it, but never across.
    return BOUNDARY if least_clearance(workspace, points[last]) < TOUCHING else STALLED
