"""The curve between two neighbouring points.

A segment is parametrised by the fraction of its chord onto which a point projects. So every fraction
names a plane, and the exact point there is one Newton correction away from a cubic through the ends.
"""

import math

import numpy as np

from locuslab.engine.jit.compiler import kernel

from ..layout import (
    DELTA,
    NOISE,
    NORMAL,
    NOTE,
    OUTPUT,
    PERIOD,
    PROBE_SPARE,
    RATE,
    ROWS,
    SCALE,
    SCALES,
    SIGN,
    TANGENT,
    ZOOM,
    ZOOMS,
    Floats,
    Machine,
    X,
)
from ..tape.interpret import evaluate, observe
from .metric import heading, keep_metric, rounding, stretch
from .newton import correct, settle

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
def offset(machine: Machine, a: Floats, b: Floats, i: int) -> float:
    """From a to b in one scaled variable, the short way round if it is periodic."""
    difference = (b[X, i] - a[X, i]) / machine.frame[i, SCALE]
    if machine.frame[i, PERIOD] != 0.0:
        difference -= np.rint(difference)
    return difference * machine.metric[ZOOMS, i]


@kernel
def distance(machine: Machine, a: Floats, b: Floats) -> float:
    """The largest `offset`."""
    largest = 0.0
    for i in range(machine.n):
        largest = max(largest, abs(offset(machine, a, b, i)))
    return largest


@kernel
def range_distance(machine: Machine, a: Floats, b: Floats) -> float:
    """The largest `offset` as a share of its variable's range, whatever the metric."""
    largest = 0.0
    for i in range(machine.n):
        largest = max(largest, abs(offset(machine, a, b, i)) / machine.metric[ZOOMS, i])
    return largest


@kernel
def chord(machine: Machine, a: Floats, b: Floats) -> tuple[float, float, float]:
    """Put the unit chord in `vectors[NORMAL]`. Returns its length, and the speed by fraction at each end."""
    square = along_a = along_b = 0.0
    for i in range(machine.n):
        step = (b[X, i] - a[X, i]) / machine.metric[SCALES, i]
        machine.vectors[NORMAL, i] = step
        square += step * step
        along_a += step * heading(machine, a, i)
        along_b += step * heading(machine, b, i)
    length = math.sqrt(square)
    for i in range(machine.n):
        machine.vectors[NORMAL, i] /= length
    return length, square / along_a, square / along_b


@kernel
def interpolate(machine: Machine, a: Floats, b: Floats, fraction: float, point: Floats) -> float:
    """Put the cubic's position and tangent in `point`. Returns the chord's length."""
    length, speed_a, speed_b = chord(machine, a, b)
    f, g = fraction, 1.0 - fraction
    square = 0.0
    for i in range(machine.n):
        across = machine.vectors[NORMAL, i] * length / machine.metric[ZOOMS, i]
        leaving, arriving = speed_a * a[TANGENT, i], speed_b * b[TANGENT, i]
        move = f * (f * (3 - 2 * f) * across + g * (g * leaving - f * arriving))
        point[X, i] = a[X, i] + move * machine.frame[i, SCALE]
        slope = 6 * f * g * across + g * (1 - 3 * f) * leaving + f * (3 * f - 2) * arriving
        point[TANGENT, i] = slope
        square += slope * slope
    for i in range(machine.n):
        point[TANGENT, i] /= math.sqrt(square)
    return length


@kernel
def regular_point(machine: Machine, a: Floats, b: Floats, fraction: float, point: Floats) -> bool:
    """The exact point at a fraction of the segment. False if Newton finds none that runs the same way."""
    length = interpolate(machine, a, b, fraction, point)
    least = _SAME_WAY * stretch(machine, point)
    for i in range(machine.n):
        machine.vectors[DELTA, i] = heading(machine, point, i)
    if correct(machine, point, _REACH * length) == 0.0:
        return False
    product = 0.0
    for i in range(machine.n):
        product += machine.vectors[DELTA, i] * heading(machine, point, i)
    return product > least * stretch(machine, point)


@kernel
def exact_point(machine: Machine, a: Floats, b: Floats, fraction: float, point: Floats) -> None:
    """The point at a fraction of an accepted segment, also on a crossing, where the cubic gives the tangent."""
    if regular_point(machine, a, b, fraction, point):
        return
    interpolate(machine, a, b, fraction, point)
    if settle(machine, point, machine.vectors[DELTA]) != 0.0:
        interpolate(machine, a, b, fraction, point)  # its residual is reported like any other
    evaluate(machine, point)
    observe(machine, point)
    keep_metric(machine, point)
    point[NOTE, SIGN] = 0.0


@kernel
def arc_lengths(machine: Machine, a: Floats, middle: Floats, b: Floats) -> tuple[float, float, float]:
    """The measured length of each half of a segment, and the disagreement of a cruder rule with their sum.

    The lengths are those of the quintic through the three points, and good to sixth order.
    """
    length, speed_a, speed_b = chord(machine, a, b)
    along = 0.0
    for i in range(machine.n):
        along += machine.vectors[NORMAL, i] * heading(machine, middle, i)
    speed_middle = length / along
    first = second = 0.0
    for node in range(6):
        square = 0.0
        for k in range(machine.measured):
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
    for k in range(machine.measured):
        at_a += a[RATE, k] * a[RATE, k]
        at_middle += middle[RATE, k] * middle[RATE, k]
        at_b += b[RATE, k] * b[RATE, k]
    simpson = (speed_a * math.sqrt(at_a) + 4 * speed_middle * math.sqrt(at_middle) + speed_b * math.sqrt(at_b)) / 6
    return first, second, abs(first + second - simpson)


@kernel
def fraction_of(machine: Machine, a: Floats, b: Floats, target: Floats, overhang: float) -> float:
    """Where the segment passes through `target` (modulo periods), or NaN if it does not.

    The segment counts as longer by `overhang` of itself at each end. The answer is checked on the
    curve itself, so a neighbouring branch or the next turn of a spiral is never taken for this one.
    """
    square = along = apart = 0.0
    for i in range(machine.n):
        step = (b[X, i] - a[X, i]) / machine.metric[SCALES, i]
        towards = offset(machine, a, target, i)
        square += step * step
        along += step * towards
        apart += towards * towards
    fraction = along / square
    if not -overhang <= fraction <= 1 + overhang or apart - fraction * along > _REACH**2 * square:
        return math.nan
    probe = machine.spare[PROBE_SPARE]
    exact_point(machine, a, b, fraction, probe)
    for i in range(machine.n):  # the target's own scale may be finer than the segment's
        finer = min(machine.metric[ZOOMS, i] / target[ZOOM, i], 1.0) if target[NOTE, NOISE] > 0 else 1.0
        if not abs(offset(machine, probe, target, i)) <= TOUCHING * finer + 100 * rounding(machine, target):
            return math.nan
    return fraction
