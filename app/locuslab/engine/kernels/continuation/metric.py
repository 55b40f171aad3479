"""The scales in which angles, steps and tolerances are measured.

They are the variables' ranges, until `rescale` finds that the equations change over far shorter distances. A variable's
*magnification* is its range over its scale. Tangents are always stored in variables that are divided by their ranges,
so a point means the same in any metric. A point that was solved in a metric of its own keeps it, for later queries
beside it.
"""

import math

from locuslab.engine.jit.primitives import as_int64, kernel

from ..layout import (
    EPSILON,
    HIGH,
    INFO,
    LOW,
    MAGNIFICATION,
    MAGNIFICATIONS,
    NOISE,
    PERIOD,
    PROLOGUE,
    SCALE,
    SCALES,
    STATE,
    STATE_NOISE,
    TANGENT,
    Floats,
    Workspace,
    X,
)
from ..tape.interpret import run

TINY_SHARE = 1e-7  # of its scale: a variable of one sign that is smaller gets a scale of its own size
_ZERO = 1e-11  # of a range that holds zero: a value below this may be rounding


@kernel
def set_magnification(workspace: Workspace, i: int, magnification: float) -> None:
    workspace.metric[MAGNIFICATIONS, i] = magnification
    workspace.metric[SCALES, i] = workspace.ranges[i, SCALE] / magnification


@kernel
def is_local(workspace: Workspace) -> bool:
    """Tell whether the metric is one that `rescale` made, and not simply that of the ranges."""
    return workspace.metric[STATE, STATE_NOISE] > 0


@kernel
def use_ranges(workspace: Workspace) -> None:
    if workspace.metric[STATE, STATE_NOISE] != 0:
        for i in range(workspace.n):
            set_magnification(workspace, i, 1.0)
        workspace.metric[STATE, STATE_NOISE] = 0.0


@kernel
def initialise(workspace: Workspace) -> None:
    """Work out the constants, and measure by the ranges. Every entry point does this first."""
    run(workspace, as_int64(PROLOGUE))
    workspace.metric[STATE, STATE_NOISE] = 1.0
    use_ranges(workspace)


@kernel
def keep_metric(workspace: Workspace, point: Floats) -> None:
    """Store the present metric in a point."""
    point[INFO, NOISE] = workspace.metric[STATE, STATE_NOISE]
    if is_local(workspace):
        for i in range(workspace.n):
            point[MAGNIFICATION, i] = workspace.metric[MAGNIFICATIONS, i]


@kernel
def adopt_metric(workspace: Workspace, a: Floats, b: Floats) -> None:
    """Measure as the segment from a to b was traced. A point between two metrics has neither."""
    owner = a if a[INFO, NOISE] > 0 else b
    if not owner[INFO, NOISE] > 0:
        use_ranges(workspace)
        return
    for i in range(workspace.n):
        set_magnification(workspace, i, owner[MAGNIFICATION, i])
    workspace.metric[STATE, STATE_NOISE] = owner[INFO, NOISE]


@kernel
def scaled_tangent(workspace: Workspace, point: Floats, i: int) -> float:
    """Return one component of the point's tangent in the metric, in which its length is `tangent_norm`."""
    return point[TANGENT, i] * workspace.metric[MAGNIFICATIONS, i]


@kernel
def tangent_norm(workspace: Workspace, point: Floats) -> float:
    if not is_local(workspace):
        return 1.0
    square = 0.0
    for i in range(workspace.n):
        square += scaled_tangent(workspace, point, i) ** 2
    return math.sqrt(square)


@kernel
def tangent_cosine(workspace: Workspace, a: Floats, b: Floats) -> float:
    """The cosine of the angle between two points' tangents."""
    product = 0.0
    for i in range(workspace.n):
        product += scaled_tangent(workspace, a, i) * scaled_tangent(workspace, b, i)
    return product / (tangent_norm(workspace, a) * tangent_norm(workspace, b))


@kernel
def rounding(workspace: Workspace, point: Floats) -> float:
    """The scaled distance by which storing the point as floats, or the residuals' own rounding, may move it."""
    largest = 1.0
    for i in range(workspace.n):
        largest = max(largest, abs(point[X, i]) / workspace.metric[SCALES, i])
    return max(EPSILON * largest, workspace.metric[STATE, STATE_NOISE])


@kernel
def singular_resolution(workspace: Workspace, point: Floats) -> float:
    """The size below which rounding hides the shape of a singular point, where the equations are quadratic."""
    return 60 * math.sqrt(rounding(workspace, point))


@kernel
def own_size(workspace: Workspace, i: int, value: float) -> float:
    """What a variable's moves are compared with, as a share of its range: at most a hundred times its value."""
    share = abs(value) / workspace.ranges[i, SCALE]
    if workspace.callback or (share < _ZERO and workspace.ranges[i, LOW] * workspace.ranges[i, HIGH] <= 0):
        return 1.0
    return min(100 * share, 1.0)


@kernel
def has_one_sign(workspace: Workspace, i: int) -> bool:
    """Tell whether a variable's range lies to one side of zero, as a concentration's does, so tiny values matter."""
    return workspace.ranges[i, LOW] * workspace.ranges[i, HIGH] >= 0 and workspace.ranges[i, PERIOD] == 0.0
