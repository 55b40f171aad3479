"""The curve between two neighbouring points.

A segment is parametrised by the fraction of its chord onto which a point projects. So every fraction
names a plane, and the exact point there is one Newton correction away from a cubic through the ends.
"""

import math

import numpy as np

from locuslab.engine.jit.primitives import kernel

from ..layout import (
    DELTA,
    DET_SIGN,
    INFO,
    MAGNIFICATION,
    MAGNIFICATIONS,
    NOISE,
    NORMAL,
    OUTPUT,
    PERIOD,
    PROBE_SCRATCH,
    RATE,
    ROWS,
    SCALE,
    SCALES,
    TANGENT,
    Floats,
    Workspace,
    X,
)
from ..tape.interpret import evaluate, evaluate_outputs
from .metric import keep_metric, rounding, scaled_tangent, tangent_norm
from .newton import correct, gauss_newton

TOUCHING = 1e-7  # points nearer than this are the same point
_REACH = 0.05  # of the chord: the cubic is far nearer than this to the curve that it describes
_SAME_WAY = math.cos(math.radians(8))


def _quadrature() -> tuple[Floats, Floats]:
    """Three Gauss points on each half of [0, 1]: their weights, and the slope there of the quintic with
    given y(1/2), y(1), y'(0), y'(1/2) and y'(1), where y(0) = 0, as a row of five coefficients."""
    nodes, weights = np.polynomial.legendre.leggauss(3)
    nodes = np.concatenate([(nodes + 1) / 4, (nodes + 3) / 4])
    powers = np.arange(1, 6)
    conditions = [0.5**powers, 1.0**powers] + [powers * at ** (powers - 1) for at in (0.0, 0.5, 1.0)]
    slopes = powers * nodes[:, None] ** (powers - 1)
    return np.tile(weights / 4, 2), np.ascontiguousarray(slopes @ np.linalg.inv(conditions))


_WEIGHTS, _SLOPES = _quadrature()


@kernel
def copy_point(source: Floats, target: Floats) -> None:
    for row in range(ROWS):
        for column in range(source.shape[1]):
            target[row, column] = source[row, column]


@kernel
def offset(workspace: Workspace, a: Floats, b: Floats, i: int) -> float:
    """Return the step from a to b in one scaled variable, the short way round if it is periodic."""
    difference = (b[X, i] - a[X, i]) / workspace.ranges[i, SCALE]
    if workspace.ranges[i, PERIOD] != 0.0:
        difference -= np.rint(difference)
    return difference * workspace.metric[MAGNIFICATIONS, i]


@kernel
def distance(workspace: Workspace, a: Floats, b: Floats) -> float:
    """The largest `offset`."""
    largest = 0.0
    for i in range(workspace.n):
        largest = max(largest, abs(offset(workspace, a, b, i)))
    return largest


@kernel
def range_distance(workspace: Workspace, a: Floats, b: Floats) -> float:
    """The largest `offset` as a share of its variable's range, whatever the metric."""
    largest = 0.0
    for i in range(workspace.n):
        largest = max(largest, abs(offset(workspace, a, b, i)) / workspace.metric[MAGNIFICATIONS, i])
    return largest


@kernel
def chord(workspace: Workspace, a: Floats, b: Floats) -> tuple[float, float, float]:
    """Put the unit chord in `vectors[NORMAL]`. Returns its length, and the speed by fraction at each end."""
    square = along_a = along_b = 0.0
    for i in range(workspace.n):
        step = (b[X, i] - a[X, i]) / workspace.metric[SCALES, i]
        workspace.vectors[NORMAL, i] = step
        square += step * step
        along_a += step * scaled_tangent(workspace, a, i)
        along_b += step * scaled_tangent(workspace, b, i)
    length = math.sqrt(square)
    for i in range(workspace.n):
        workspace.vectors[NORMAL, i] /= length
    return length, square / along_a, square / along_b


@kernel
def interpolate(workspace: Workspace, a: Floats, b: Floats, fraction: float, point: Floats) -> float:
    """Put the cubic's position and tangent in `point`. Returns the chord's length."""
    length, speed_a, speed_b = chord(workspace, a, b)
    f, g = fraction, 1.0 - fraction
    square = 0.0
    for i in range(workspace.n):
        across = workspace.vectors[NORMAL, i] * length / workspace.metric[MAGNIFICATIONS, i]
        leaving, arriving = speed_a * a[TANGENT, i], speed_b * b[TANGENT, i]
        move = f * (f * (3 - 2 * f) * across + g * (g * leaving - f * arriving))
        point[X, i] = a[X, i] + move * workspace.ranges[i, SCALE]
        slope = 6 * f * g * across + g * (1 - 3 * f) * leaving + f * (3 * f - 2) * arriving
        point[TANGENT, i] = slope
        square += slope * slope
    for i in range(workspace.n):
        point[TANGENT, i] /= math.sqrt(square)
    return length


@kernel
def regular_point(workspace: Workspace, a: Floats, b: Floats, fraction: float, point: Floats) -> bool:
    """The exact point at a fraction of the segment. False if Newton finds none that runs the same way."""
    length = interpolate(workspace, a, b, fraction, point)
    least = _SAME_WAY * tangent_norm(workspace, point)
    for i in range(workspace.n):
        workspace.vectors[DELTA, i] = scaled_tangent(workspace, point, i)
    if correct(workspace, point, _REACH * length) == 0.0:
        return False
    product = 0.0
    for i in range(workspace.n):
        product += workspace.vectors[DELTA, i] * scaled_tangent(workspace, point, i)
    return product > least * tangent_norm(workspace, point)


@kernel
def exact_point(workspace: Workspace, a: Floats, b: Floats, fraction: float, point: Floats) -> None:
    """The point at a fraction of an accepted segment, also on a crossing, where the cubic gives the tangent."""
    if regular_point(workspace, a, b, fraction, point):
        return
    interpolate(workspace, a, b, fraction, point)
    if gauss_newton(workspace, point, workspace.vectors[DELTA]) != 0.0:
        interpolate(workspace, a, b, fraction, point)  # its residual is reported like any other
    evaluate(workspace, point)
    evaluate_outputs(workspace, point)
    keep_metric(workspace, point)
    point[INFO, DET_SIGN] = 0.0


@kernel
def arc_lengths(workspace: Workspace, a: Floats, middle: Floats, b: Floats) -> tuple[float, float, float]:
    """The measured length of each half of a segment, and the disagreement of a cruder rule with their sum.

    The lengths are those of the quintic through the three points, and good to sixth order.
    """
    length, speed_a, speed_b = chord(workspace, a, b)
    along = 0.0
    for i in range(workspace.n):
        along += workspace.vectors[NORMAL, i] * scaled_tangent(workspace, middle, i)
    speed_middle = length / along
    first = second = 0.0
    for node in range(6):
        square = 0.0
        for k in range(workspace.measured):
            slope = (
                _SLOPES[node, 0] * (middle[OUTPUT, k] - a[OUTPUT, k])
                + _SLOPES[node, 1] * (b[OUTPUT, k] - a[OUTPUT, k])
                + _SLOPES[node, 2] * speed_a * a[RATE, k]
                + _SLOPES[node, 3] * speed_middle * middle[RATE, k]
                + _SLOPES[node, 4] * speed_b * b[RATE, k]
            )
            square += slope * slope
        if node < 3:
            first += _WEIGHTS[node] * math.sqrt(square)
        else:
            second += _WEIGHTS[node] * math.sqrt(square)
    at_a = at_middle = at_b = 0.0
    for k in range(workspace.measured):
        at_a += a[RATE, k] * a[RATE, k]
        at_middle += middle[RATE, k] * middle[RATE, k]
        at_b += b[RATE, k] * b[RATE, k]
    simpson = (speed_a * math.sqrt(at_a) + 4 * speed_middle * math.sqrt(at_middle) + speed_b * math.sqrt(at_b)) / 6
    return first, second, abs(first + second - simpson)


@kernel
def fraction_of(workspace: Workspace, a: Floats, b: Floats, target: Floats, overhang: float) -> float:
    """Where the segment passes through `target` (modulo periods), or NaN if it does not.

    The segment counts as longer by `overhang` of itself at each end. The answer is checked on the
    curve itself, so a neighbouring branch or the next turn of a spiral is never taken for this one.
    """
    square = along = apart = 0.0
    for i in range(workspace.n):
        step = (b[X, i] - a[X, i]) / workspace.metric[SCALES, i]
        towards = offset(workspace, a, target, i)
        square += step * step
        along += step * towards
        apart += towards * towards
    fraction = along / square
    if not -overhang <= fraction <= 1 + overhang or apart - fraction * along > _REACH**2 * square:
        return math.nan
    probe = workspace.scratch[PROBE_SCRATCH]
    exact_point(workspace, a, b, fraction, probe)
    for i in range(workspace.n):  # the target's own scale may be finer than the segment's
        finer = (
            min(workspace.metric[MAGNIFICATIONS, i] / target[MAGNIFICATION, i], 1.0) if target[INFO, NOISE] > 0 else 1.0
        )
        if not abs(offset(workspace, probe, target, i)) <= TOUCHING * finer + 100 * rounding(workspace, target):
            return math.nan
    return fraction
