"""Where a curve leaves the variables' ranges or the model's limits.

A *wall* is a number: 2i and 2i + 1 are variable i's low and high ends, and the limits come after them.
"""

import math

from locuslab.engine.jit.primitives import as_int64, kernel

from ..layout import (
    AT_OUTPUT,
    AT_VALUE,
    BOUNDARY,
    EVENT_SCRATCH,
    HIGH,
    LOW,
    ONGOING,
    OUTPUT,
    PERIOD,
    RATE,
    SCALE,
    SCALES,
    STALLED,
    TANGENT,
    Floats,
    Workspace,
    X,
)
from .locate import locate
from .metric import TINY_SHARE, has_one_sign, rounding, tangent_norm
from .segment import chord, copy_point, exact_point

_ON_WALL = 1e-12  # a curve that lies in a wall wanders about it by rounding, and is inside
_MOST_PROBES = 30
_WALL_SCALE = 1e3  # times its own value, for a wall that is near zero without being zero


@kernel
def _clearance(workspace: Workspace, point: Floats, wall: int) -> tuple[float, float]:
    """How far inside the wall the point is, and the rate of that along the tangent."""
    i = wall // 2
    if i >= workspace.n:
        k = workspace.measured + wall - 2 * workspace.n
        return point[OUTPUT, k], point[RATE, k]
    if workspace.ranges[i, PERIOD] != 0.0:
        return math.inf, 0.0
    value, scale = workspace.ranges[i, HIGH if wall % 2 else LOW], workspace.metric[SCALES, i]
    inwards = (-1.0 if wall % 2 else 1.0) / (min(scale, _WALL_SCALE * abs(value)) if value != 0.0 else scale)
    return inwards * (point[X, i] - value), inwards * point[TANGENT, i] * workspace.ranges[i, SCALE]


@kernel
def least_clearance(workspace: Workspace, point: Floats) -> float:
    """How far inside the nearest wall the point is, allowing for rounding: negative only when outside."""
    least = math.inf
    for wall in range(2 * workspace.n + workspace.limits):
        clearance, _ = _clearance(workspace, point, wall)
        least = min(least, clearance) if clearance == clearance else -math.inf
    return least if least == math.inf else least + _ON_WALL + 10 * rounding(workspace, point)


@kernel
def _nearest_to_wall(workspace: Workspace, a: Floats, b: Floats, wall: int, point: Floats) -> None:
    """The point at which a segment that first nears a wall turns away from it, or else one that is beyond the wall."""
    near, near_rate = 0.0, _clearance(workspace, a, wall)[1] / tangent_norm(workspace, a)
    far, far_rate = 1.0, _clearance(workspace, b, wall)[1] / tangent_norm(workspace, b)
    length, _, _ = chord(workspace, a, b)
    for _ in range(_MOST_PROBES):
        fraction = (near * far_rate - far * near_rate) / (far_rate - near_rate)
        exact_point(workspace, a, b, fraction, point)
        clearance, rate = _clearance(workspace, point, wall)
        rate /= tangent_norm(workspace, point)
        if not 0 <= clearance < abs(rate) * (far - near) * length:  # it is outside, or cannot get there any more
            return
        if rate < 0:
            near, near_rate, far_rate = fraction, rate, 0.7 * far_rate
        else:
            far, far_rate, near_rate = fraction, rate, 0.7 * near_rate


@kernel
def becomes_tiny(workspace: Workspace, a: Floats, b: Floats) -> bool:
    """Tell whether a variable of one sign becomes minute too suddenly to have been given a scale of its own."""
    sudden = False
    for i in range(workspace.n):
        least = TINY_SHARE * workspace.metric[SCALES, i]
        sudden |= has_one_sign(workspace, i) and 0 < abs(b[X, i]) < 0.01 * least and abs(a[X, i]) >= least
    return sudden and not (workspace.callback or workspace.m >= workspace.n)


@kernel
def clip(workspace: Workspace, a: Floats, b: Floats) -> int:
    """Move b back to where the segment first leaves, if it does.

    Returns ONGOING if it stays inside, BOUNDARY if b is now on a wall (and equal to a if that was already),
    or STALLED if only a shorter step can tell.
    """
    slack = _ON_WALL + 10 * rounding(workspace, a)
    event = workspace.scratch[EVENT_SCRATCH]
    outcome = ONGOING
    length, _, _ = chord(workspace, a, b)
    shrink_a, shrink_b = 1 / tangent_norm(workspace, a), 1 / tangent_norm(workspace, b)
    for wall in range(2 * workspace.n + workspace.limits):
        start, start_rate = _clearance(workspace, a, wall)
        end, end_rate = _clearance(workspace, b, wall)
        start_rate, end_rate = start_rate * shrink_a, end_rate * shrink_b
        if end >= -slack:
            # Both ends are inside, but the curve may have slipped out and back between them.
            if not (start_rate < 0 < end_rate and min(start, end) < length * (end_rate - start_rate)):
                continue
            _nearest_to_wall(workspace, a, b, wall, event)
            if becomes_tiny(workspace, a, event):
                return STALLED
            if _clearance(workspace, event, wall)[0] >= -slack:
                continue
            copy_point(event, b)
        if start <= slack:
            if start_rate > 0 and length > 1e-6:
                return STALLED
            copy_point(a, b)
            return BOUNDARY
        if end != end:
            return STALLED
        i = wall // 2
        if i < workspace.n:
            locate(workspace, a, b, as_int64(AT_VALUE), i, workspace.ranges[i, HIGH if wall % 2 else LOW], event)
        else:
            locate(workspace, a, b, as_int64(AT_OUTPUT), workspace.measured + wall - 2 * workspace.n, 0.0, event)
        copy_point(event, b)
        outcome = BOUNDARY
    return outcome
