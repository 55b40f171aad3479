"""The scales in which angles, steps and tolerances are measured.

They are the variables' ranges, until `rescale` finds that the equations change over far shorter distances. A variable's
*zoom* is its range over its scale. Tangents are always stored in variables that are divided by their ranges, so a point
means the same in any metric. A point that was solved in a metric of its own keeps it, for later queries beside it.
"""

import math

from locuslab.engine.jit.compiler import kernel, plain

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
    Machine,
    X,
)
from ..tape.interpret import run

MINUTE = 1e-7  # of its scale: a variable of one sign that is smaller gets a scale of its own size
_ZERO = 1e-11  # of a range that holds zero: a value below this may be rounding


@kernel
def set_zoom(machine: Machine, i: int, zoom: float) -> None:
    machine.metric[ZOOMS, i] = zoom
    machine.metric[SCALES, i] = machine.frame[i, SCALE] / zoom


@kernel
def is_local(machine: Machine) -> bool:
    """Is the metric one that `rescale` made, and not simply that of the ranges?"""
    return machine.metric[STATE, STATE_NOISE] > 0


@kernel
def use_ranges(machine: Machine) -> None:
    if machine.metric[STATE, STATE_NOISE] != 0:
        for i in range(machine.n):
            set_zoom(machine, i, 1.0)
        machine.metric[STATE, STATE_NOISE] = 0.0


@kernel
def begin(machine: Machine) -> None:
    """What every entry point does first: work out the constants, and measure by the ranges."""
    run(machine, plain(PROLOGUE))
    machine.metric[STATE, STATE_NOISE] = 1.0
    use_ranges(machine)


@kernel
def keep_metric(machine: Machine, point: Floats) -> None:
    point[NOTE, NOISE] = machine.metric[STATE, STATE_NOISE]
    if is_local(machine):
        for i in range(machine.n):
            point[ZOOM, i] = machine.metric[ZOOMS, i]


@kernel
def adopt_metric(machine: Machine, a: Floats, b: Floats) -> None:
    """Measure as the segment from a to b was traced. A point between two metrics has neither."""
    owner = a if a[NOTE, NOISE] > 0 else b
    if not owner[NOTE, NOISE] > 0:
        use_ranges(machine)
        return
    for i in range(machine.n):
        set_zoom(machine, i, owner[ZOOM, i])
    machine.metric[STATE, STATE_NOISE] = owner[NOTE, NOISE]


@kernel
def heading(machine: Machine, point: Floats, i: int) -> float:
    """One component of the point's tangent in the metric, in which its length is `stretch`."""
    return point[TANGENT, i] * machine.metric[ZOOMS, i]


@kernel
def stretch(machine: Machine, point: Floats) -> float:
    if not is_local(machine):
        return 1.0
    square = 0.0
    for i in range(machine.n):
        square += heading(machine, point, i) ** 2
    return math.sqrt(square)


@kernel
def agreement(machine: Machine, a: Floats, b: Floats) -> float:
    """The cosine of the angle between two points' tangents."""
    product = 0.0
    for i in range(machine.n):
        product += heading(machine, a, i) * heading(machine, b, i)
    return product / (stretch(machine, a) * stretch(machine, b))


@kernel
def rounding(machine: Machine, point: Floats) -> float:
    """The scaled distance by which storing the point as floats, or the residuals' own rounding, may move it."""
    largest = 1.0
    for i in range(machine.n):
        largest = max(largest, abs(point[X, i]) / machine.metric[SCALES, i])
    return max(EPSILON * largest, machine.metric[STATE, STATE_NOISE])


@kernel
def blur(machine: Machine, point: Floats) -> float:
    """The size below which rounding hides the shape of a singular point, where the equations are quadratic."""
    return 60 * math.sqrt(rounding(machine, point))


@kernel
def own_size(machine: Machine, i: int, value: float) -> float:
    """What a variable's moves are compared with, as a share of its range: at most a hundred times its value."""
    share = abs(value) / machine.frame[i, SCALE]
    if machine.callback or (share < _ZERO and machine.frame[i, LOW] * machine.frame[i, HIGH] <= 0):
        return 1.0
    return min(100 * share, 1.0)


@kernel
def has_one_sign(machine: Machine, i: int) -> bool:
    """Does a variable's range lie to one side of zero, as a concentration's does? Then its tiny values may matter."""
    return machine.frame[i, LOW] * machine.frame[i, HIGH] >= 0 and machine.frame[i, PERIOD] == 0.0
