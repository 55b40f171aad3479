"""The exact points at which a variable has each of many values.

Away from its folds the variable itself is the curve's parameter, and a segment's cubic is a close guess. Such points
are corrected in batches. The others, and any whose correction is in doubt, are located one by one.
"""

import math

from locuslab.engine.jit.primitives import as_int64, by_reference, kernel

from ..layout import (
    ARC,
    AT_VALUE,
    DET_SIGN,
    INFO,
    NOISE,
    OUTPUT,
    OUTPUTS,
    PERIOD,
    RATE,
    RESIDUAL,
    SCALE,
    SCALES,
    TANGENT,
    Batch,
    Floats,
    Workspace,
    X,
)
from .batch import newton_batch, run_batch
from .locate import length_to, locate
from .metric import adopt_metric, initialise, is_local, rounding, use_ranges
from .newton import CONVERGED
from .segment import chord, copy_point

_STEEP = 1e-3  # the least share of a chord for which a variable can stand in as its parameter
_NEAR = 1e-5  # a correction that goes further may be bound for another branch
_NODES = 0.5 - math.sqrt(0.15), 0.5, 0.5 + math.sqrt(0.15)
_SHARE = DET_SIGN  # while a point waits in a lane, this note has how far along its segment it is


@kernel
def _locate_alone(workspace: Workspace, a: Floats, b: Floats, index: int, target: float, point: Floats) -> None:
    adopt_metric(workspace, a, b)
    slack = 1e-14 * workspace.metric[SCALES, index]
    for end in (a, b):  # rounding would make two points, or none, of an extreme value
        if abs(end[TANGENT, index]) < 1e-6 and abs(end[X, index] - target) <= slack:
            target = end[X, index]
    locate(workspace, a, b, as_int64(AT_VALUE), index, target, point)
    point[INFO, ARC] = a[INFO, ARC] + length_to(workspace, a, point)


@kernel
def _fraction(share: float, leaving: float, arriving: float) -> float:
    """Where a cubic from 0 to 1, with these slopes at its ends, has the value `share`."""
    f = share
    for _ in range(4):
        g = 1.0 - f
        step = (f * (f * (3 - 2 * f) + g * (g * leaving - f * arriving)) - share) / (
            6 * f * g + g * (1 - 3 * f) * leaving + f * (3 * f - 2) * arriving
        )
        f -= step
        if abs(step) < 1e-4:
            break
    return f


@kernel
def _cubic_length(workspace: Workspace, a: Floats, b: Floats) -> float:
    """Return a segment's length by its cubic. The error is of fifth order, and about 1e-10 on half a segment."""
    square = along_a = along_b = 0.0
    for i in range(workspace.n):
        step = (b[X, i] - a[X, i]) / workspace.ranges[i, SCALE]
        square, along_a, along_b = square + step * step, along_a + step * a[TANGENT, i], along_b + step * b[TANGENT, i]
    curved = square > 1e-16  # a shorter chord's direction is mostly rounding, and it is straight
    speed_a, speed_b = (square / along_a, square / along_b) if curved else (0.0, 0.0)
    first = middle = last = 0.0
    f, g = _NODES[0], _NODES[2]
    for k in range(workspace.measured):
        across, leaving, arriving = b[OUTPUT, k] - a[OUTPUT, k], speed_a * a[RATE, k], speed_b * b[RATE, k]
        first += (0.6 * across + g * (1 - 3 * f) * leaving + f * (3 * f - 2) * arriving) ** 2
        middle += (1.5 * across - 0.25 * (leaving + arriving)) ** 2
        last += (0.6 * across + f * (1 - 3 * g) * leaving + g * (3 * g - 2) * arriving) ** 2
    return (5 * (math.sqrt(first) + math.sqrt(last)) + 8 * math.sqrt(middle)) / 18


@kernel
def _tangents(workspace: Workspace, batch: Batch, points: Floats, index: int, found: Floats, count: int) -> None:
    """Write the batch's tangents into the points, and into the registers from which the outputs' rates follow."""
    n, free, matrix = workspace.n, workspace.n - 1, batch.matrix
    for lane in range(count):
        point, square = found[batch.owners[0, lane]], 1.0
        for k in range(free):
            square += matrix[k, free, lane] ** 2
        factor = math.copysign(1.0, points[batch.owners[1, lane], TANGENT, index]) / math.sqrt(square)
        for i in range(n):
            point[TANGENT, i] = factor if i == index else -factor * matrix[i - (i > index), free, lane]
            batch.registers[n + i, lane] = point[TANGENT, i] * workspace.ranges[i, SCALE]


@kernel
def _correct_batch(workspace: Workspace, batch: Batch, points: Floats, index: int, found: Floats, count: int) -> None:
    n, m, registers, slots, steps = workspace.n, workspace.m, batch.registers, workspace.slots, batch.scratch[1]
    use_ranges(workspace)
    tolerance = CONVERGED + rounding(workspace, found[batch.owners[0, count - 1]])
    newton_batch(workspace, batch, index, tolerance, count)
    for lane in range(count):
        steps[lane] = batch.scratch[0, lane]
    _tangents(workspace, batch, points, index, found, count)
    run_batch(workspace, batch, as_int64(OUTPUTS), as_int64(OUTPUTS + 1), count)
    first, outputs = m * (n + 1), workspace.outputs
    for lane in range(count):
        point, a, b = found[batch.owners[0, lane]], points[batch.owners[1, lane]], points[batch.owners[1, lane] + 1]
        sure, finite = steps[lane] <= tolerance, 0.0
        for i in range(n):
            sure &= abs(registers[i, lane] - point[X, i]) <= _NEAR * workspace.ranges[i, SCALE]
            point[X, i] = registers[i, lane]
        for row in range(m):
            point[RESIDUAL, row] = registers[slots[row], lane]
        for k in range(outputs):
            point[OUTPUT, k], point[RATE, k] = (
                registers[slots[first + k], lane],
                registers[slots[first + outputs + k], lane],
            )
            finite += 0.0 * point[OUTPUT, k]
        if not (sure and finite == 0.0):
            _locate_alone(workspace, a, b, index, point[X, index], point)
            continue
        point[INFO, NOISE] = 0.0
        early = point[INFO, _SHARE] < 0.5
        length = _cubic_length(workspace, a if early else point, point if early else b)
        point[INFO, ARC], point[INFO, DET_SIGN] = (
            a[INFO, ARC] + length if early else b[INFO, ARC] - length,
            a[INFO, DET_SIGN],
        )


@kernel
def _count_below(values: Floats, bound: float) -> int:
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if values[middle] < bound else (low, middle)
    return low


@kernel
def _each_once(found: Floats, count: int, apart: float) -> int:
    """Drop the repeats of points that are at a segment's end, and so were found in both segments."""
    kept = min(count, 1)
    for k in range(1, count):
        if found[k, INFO, ARC] - found[kept - 1, INFO, ARC] > apart:
            if kept < k:
                copy_point(found[k], found[kept])
            kept += 1
    return kept


@kernel
def sweep(
    workspace_tuple: Workspace, batch_tuple: Batch, points: Floats, index: int, values: Floats, found: Floats
) -> int:
    """Fill `found` in order along the points, between any two of which the variable must run one way.

    The values are sorted, and span less than a period. Returns how many there are, or -1 if there is no room.
    """
    workspace, batch = by_reference(workspace_tuple), by_reference(batch_tuple)
    initialise(workspace)
    registers, width = batch.registers, batch.registers.shape[1]
    for register in range(len(registers)):
        for lane in range(width):
            registers[register, lane] = workspace.registers[register]
    n, period = workspace.n, workspace.ranges[index, PERIOD]
    count = waiting = 0
    for segment in range(len(points) - 1):
        a, b = points[segment], points[segment + 1]
        adopt_metric(workspace, a, b)
        start, run_up, slack = a[X, index], b[X, index] - a[X, index], 1e-14 * workspace.metric[SCALES, index]
        low, high = min(start, b[X, index]) - slack, max(start, b[X, index]) + slack
        first_lap = math.ceil((low - values[-1]) / period) if period else 0
        last_lap = math.floor((high - values[0]) / period) if period else 0
        if last_lap < first_lap or not b[INFO, ARC] > a[INFO, ARC]:
            continue
        length, speed_a, speed_b = chord(workspace, a, b)
        across = run_up / workspace.ranges[index, SCALE]
        leaving, arriving = speed_a * a[TANGENT, index] / across, speed_b * b[TANGENT, index] / across
        regular = (
            workspace.m >= n - 1
            and not (workspace.callback or is_local(workspace))
            and a[INFO, DET_SIGN] == b[INFO, DET_SIGN]
        )
        steep = 0.5 < leaving < 2 and 0.5 < arriving < 2 and abs(across) > _STEEP * length
        for lap in range(first_lap, last_lap + 1):
            shift = period * (lap if run_up >= 0 else first_lap + last_lap - lap)
            first, end = _count_below(values, low - shift), _count_below(values, high - shift)
            if count + end - first > len(found):
                return -1
            for k in range(first, end):
                target, point = values[k if run_up >= 0 else first + end - 1 - k] + shift, found[count]
                count, share = count + 1, (target - start) / run_up
                if not (regular and steep and 0 < share < 1):
                    _locate_alone(workspace, a, b, index, target, point)
                    continue
                f = point[INFO, _SHARE] = _fraction(share, leaving, arriving)
                rise, from_a, from_b = f * f * (3 - 2 * f), f * (1 - f) ** 2 * speed_a, f * f * (f - 1) * speed_b
                for i in range(n):
                    bend = (from_a * a[TANGENT, i] + from_b * b[TANGENT, i]) * workspace.ranges[i, SCALE]
                    point[X, i] = target if i == index else a[X, i] + rise * (b[X, i] - a[X, i]) + bend
                    registers[i, waiting] = point[X, i]
                batch.owners[0, waiting], batch.owners[1, waiting] = count - 1, segment
                waiting += 1
                if waiting == width:
                    _correct_batch(workspace, batch, points, index, found, waiting)
                    waiting = 0
    if waiting:
        _correct_batch(workspace, batch, points, index, found, waiting)
    return _each_once(found, count, 1e-9 * (points[-1, INFO, ARC] - points[0, INFO, ARC]))
