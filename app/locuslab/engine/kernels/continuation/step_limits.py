"""Places that the tracer approaches with care.

A *hazard* is where a step once jumped to another branch: steps shorten towards it. A *junction* is a singular
point: a branch ends on a small ball round it, and is joined to its continuation afterwards.
"""

import math

import numpy as np

from locuslab.engine.jit.primitives import kernel

from ..layout import PERIOD, SCALE, TANGENT, Floats, Store, Workspace, X

_APPROACH = 0.7  # of the distance left, so that no step passes over a hazard or a junction
_LANDING = 0.8  # of a junction's radius


@kernel
def _bearing(workspace: Workspace, step_limit: Floats, point: Floats) -> tuple[float, float, float]:
    """Return, in a step limit's own scales, the distance to it, how far the tangent leads there, and its length."""
    square = towards = speed = 0.0
    for i in range(workspace.n):
        offset = (step_limit[i] - point[X, i]) / workspace.ranges[i, SCALE]
        if workspace.ranges[i, PERIOD] != 0.0:
            offset -= np.rint(offset)
        magnification = step_limit[workspace.n + 1 + i]
        square += (magnification * offset) ** 2
        towards += magnification * magnification * offset * point[TANGENT, i]
        speed += (magnification * point[TANGENT, i]) ** 2
    return math.sqrt(square), towards, math.sqrt(speed)


@kernel
def is_in_junction(workspace: Workspace, store: Store, point: Floats) -> bool:
    """Tell whether the point is in a junction's ball."""
    for k in range(store.junctions):
        if _bearing(workspace, store.step_limits[k], point)[0] <= store.step_limits[k, workspace.n]:
            return True
    return False


@kernel
def longest_step(workspace: Workspace, store: Store, point: Floats) -> float:
    """Return the longest step that the limits allow from a point, in the ranges' scales: zero at a junction."""
    longest = math.inf
    for k in range(len(store.step_limits)):
        apart, towards, speed = _bearing(workspace, store.step_limits[k], point)
        radius = store.step_limits[k, workspace.n]
        if k >= store.junctions or towards <= 0:
            longest = min(longest, max(_APPROACH * apart, 0.5 * radius) / speed)
        elif apart <= radius:
            return 0.0
        else:
            longest = min(longest, min(_APPROACH * apart, apart - _LANDING * radius) / speed)
    return longest
