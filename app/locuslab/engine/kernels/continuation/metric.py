"""The scales in which angles, steps and tolerances are measured.

They are the variables' ranges, until `rescale` finds that the equations change over far shorter distances. A variable's
*zoom* is its range over its scale. Tangents are always stored in variables that are divided by their ranges, so a point
means the same in any metric. A point that was solved in a metric of its own keeps it, for later queries beside it.
"""

import math

from locuslab.engine.jit.primitives import kernel, plain

from ..layout import (
    EPSILON,
    HIGH,
    LOW,
    NOISE,
    NOTE,
    PERIOD,
    PROLOGUE,
    SCALE,
    SCALES,
    STATE,
    STATE_NOISE,
    TANGENT,
    ZOOM,
    ZOOMS,
    Floats,
    Workspace,
    X,
)
from ..tape.interpret import run

MINUTE = 1e-7  # of its scale: a variable of one sign that is smaller gets a scale of its own size
_ZERO = 1e-11  # of a range that holds zero: a value below this may be rounding


@kernel
def set_zoom(workspace: Workspace, i: int, zoom: float) -> None:
    workspace.metric[ZOOMS, i] = zoom
    workspace.metric[SCALES, i] = workspace.frame[i, SCALE] / zoom


@kernel
def is_local(workspace: Workspace) -> bool:
    """Is the metric one that `rescale` made, and not simply that of the ranges?"""
    return workspace.metric[STATE, STATE_NOISE] > 0


@kernel
def use_ranges(workspace: Workspace) -> None:
    if workspace.metric[STATE, STATE_NOISE] != 0:
        for i in range(workspace.n):
            set_zoom(workspace, i, 1.0)
        workspace.metric[STATE, STATE_NOISE] = 0.0


@kernel
def begin(workspace: Workspace) -> None:
    """What every entry point does first: work out the constants, and measure by the ranges."""
    run(workspace, plain(PROLOGUE))
    workspace.metric[STATE, STATE_NOISE] = 1.0
    use_ranges(workspace)


@kernel
def keep_metric(workspace: Workspace, point: Floats) -> None:
    point[NOTE, NOISE] = workspace.metric[STATE, STATE_NOISE]
    if is_local(workspace):
        for i in range(workspace.n):
            point[ZOOM, i] = workspace.metric[ZOOMS, i]


@kernel
def adopt_metric(workspace: Workspace, a: Floats, b: Floats) -> None:
    """Measure as the segment from a to b was traced. A point between two metrics has neither."""
    owner = a if a[NOTE, NOISE] > 0 else b
    if not owner[NOTE, NOISE] > 0:
        use_ranges(workspace)
        return
    for i in range(workspace.n):
        set_zoom(workspace, i, owner[ZOOM, i])
    workspace.metric[STATE, STATE_NOISE] = owner[NOTE, NOISE]


@kernel
def heading(workspace: Workspace, point: Floats, i: int) -> float:
    """One component of the point's tangent in the metric, in which its length is `stretch`."""
    return point[TANGENT, i] * workspace.metric[ZOOMS, i]


@kernel
def stretch(workspace: Workspace, point: Floats) -> float:
    if not is_local(workspace):
        return 1.0
    square = 0.0
    for i in range(workspace.n):
        square += heading(workspace, point, i) ** 2
    return math.sqrt(square)


@kernel
def agreement(workspace: Workspace, a: Floats, b: Floats) -> float:
    """The cosine of the angle between two points' tangents."""
    product = 0.0
    for i in range(workspace.n):
        product += heading(workspace, a, i) * heading(workspace, b, i)
    return product / (stretch(workspace, a) * stretch(workspace, b))


@kernel
def rounding(workspace: Workspace, point: Floats) -> float:
    """The scaled distance by which storing the point as floats, or the residuals' own rounding, may move it."""
    largest = 1.0
    for i in range(workspace.n):
        largest = max(largest, abs(point[X, i]) / workspace.metric[SCALES, i])
    return max(EPSILON * largest, workspace.metric[STATE, STATE_NOISE])


@kernel
def blur(workspace: Workspace, point: Floats) -> float:
    """The size below which rounding hides the shape of a singular point, where the equations are quadratic."""
    return 60 * math.sqrt(rounding(workspace, point))


@kernel
def own_size(workspace: Workspace, i: int, value: float) -> float:
    """What a variable's moves are compared with, as a share of its range: at most a hundred times its value."""
    share = abs(value) / workspace.frame[i, SCALE]
    if workspace.callback or (share < _ZERO and workspace.frame[i, LOW] * workspace.frame[i, HIGH] <= 0):
        return 1.0
    return min(100 * share, 1.0)


@kernel
def has_one_sign(workspace: Workspace, i: int) -> bool:
    """Does a variable's range lie to one side of zero, as a concentration's does? Then its tiny values may matter."""
    return workspace.frame[i, LOW] * workspace.frame[i, HIGH] >= 0 and workspace.frame[i, PERIOD] == 0.0
