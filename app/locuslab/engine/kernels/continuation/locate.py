"""Find the exact point of a segment at which something happens."""

import math

from locuslab.engine.jit.primitives import kernel

from ..layout import (
    AFTER_SCRATCH,
    AT_OUTPUT,
    AT_TANGENT,
    AT_VALUE,
    BEFORE_SCRATCH,
    DET_SIGN,
    INFO,
    MIDDLE_SCRATCH,
    OUTPUT,
    SCALES,
    TANGENT,
    Floats,
    Workspace,
    X,
)
from ..tape.interpret import evaluate, evaluate_outputs
from .metric import rounding, singular_resolution
from .segment import arc_lengths, chord, copy_point, exact_point, regular_point

_ITERATIONS = 60
_SHORTEST = 1e-13  # a chord shorter than this has no direction


@kernel
def length_to(workspace: Workspace, a: Floats, point: Floats) -> float:
    """The measured length from a segment's start to a point on it."""
    length, _, _ = chord(workspace, a, point)
    if length <= _SHORTEST + 1e3 * rounding(workspace, a):
        square = 0.0
        for k in range(workspace.measured):
            square += (point[OUTPUT, k] - a[OUTPUT, k]) ** 2
        return math.sqrt(square)
    middle = workspace.scratch[MIDDLE_SCRATCH]
    exact_point(workspace, a, point, 0.5, middle)
    first, second, _ = arc_lengths(workspace, a, middle, point)
    return first + second


@kernel
def test_function(workspace: Workspace, a: Floats, point: Floats, event: int, index: int) -> float:
    """The quantity that an event watches."""
    if event == AT_VALUE:
        return point[X, index]
    if event == AT_TANGENT:
        return point[TANGENT, index]
    if event == AT_OUTPUT:
        return point[OUTPUT, index]
    return length_to(workspace, a, point)


@kernel
def locate(workspace: Workspace, a: Floats, b: Floats, event: int, index: int, target: float, point: Floats) -> None:
    """Put in `point` the point between a and b, which must bracket it, at which the test function equals `target`.

    This is false position with the Anderson-Björck rule, on exact points.
    """
    near, near_value = 0.0, test_function(workspace, a, a, event, index) - target
    far, far_value = 1.0, test_function(workspace, a, b, event, index) - target
    copy_point(a if abs(near_value) < abs(far_value) else b, point)
    tolerance = 4e-16 * (abs(target) + abs(near_value) + abs(far_value))
    for _ in range(_ITERATIONS if near_value * far_value < 0 else 0):
        fraction = (near * far_value - far * near_value) / (far_value - near_value)
        exact_point(workspace, a, b, fraction, point)
        value = test_function(workspace, a, point, event, index) - target
        if abs(value) <= tolerance or not abs(fraction - far) > 1e-13:
            break
        if value * far_value < 0:
            near, near_value = far, far_value
        else:
            shrink = 1.0 - value / far_value
            near_value *= shrink if shrink > 0 else 0.5
        far, far_value = fraction, value
    if event == AT_VALUE and abs(point[X, index] - target) <= 1e-10 * workspace.metric[SCALES, index]:
        point[X, index] = target
        evaluate(workspace, point)
        evaluate_outputs(workspace, point)


@kernel
def sign_flips(a: Floats, b: Floats) -> bool:
    return a[INFO, DET_SIGN] != 0 and a[INFO, DET_SIGN] == -b[INFO, DET_SIGN]


@kernel
def locate_crossing(workspace: Workspace, a: Floats, b: Floats, point: Floats) -> bool:
    """Tell whether the curve runs unbroken between two points of opposite sign, and put the crossing in `point`.

    The sign also changes when a step jumps a narrow gap to another branch. Bisection tells the two apart: beside a gap
    there is no curve to be found that runs the segment's way.
    """
    before, after = workspace.scratch[BEFORE_SCRATCH], workspace.scratch[AFTER_SCRATCH]
    copy_point(a, before)
    copy_point(b, after)
    finest = singular_resolution(workspace, a)
    length, _, _ = chord(workspace, before, after)
    if length < 4 * finest:
        return False
    while length > finest:
        # The first probe may fall on the crossing itself, but then the second does not.
        if not (
            regular_point(workspace, before, after, 0.45, point) or regular_point(workspace, before, after, 0.7, point)
        ):
            return False
        copy_point(point, before if point[INFO, DET_SIGN] == a[INFO, DET_SIGN] else after)
        length, _, _ = chord(workspace, before, after)
    exact_point(workspace, before, after, 0.5, point)
    return sign_flips(before, after)
