"""Interval Newton steps on a box: shrink it, or prove what it holds.

With c a point of the box, J the Jacobian's enclosure and Y any matrix, every solution x satisfies
Y·F(c) + Y·J·(x - c) ∋ 0. Y is chosen so that each *pivot* row nearly solves for one variable. The variable
that is left without a row is the curve's parameter.
"""

import math

from locuslab.engine.jit.primitives import as_int64, kernel

from ..layout import CENTRE, EPSILON, RADIUS, SCALE, IntervalWorkspace, Workspace
from .arithmetic import TINY, Interval, add, contains, div, intersect, is_empty, magnitude, midpoint, mul, sub, widen
from .enclose import enclose_residuals, read, write

_INFLATION = 1.1
_THINNEST = 1e-8  # of a zone's length
_HOPEFUL = 0.85  # try a proof once the Jacobian's spread takes no more than this share of each radius


@kernel
def _slope(workspace: Workspace, intervals: IntervalWorkspace, row: int, i: int) -> Interval:
    return read(intervals.bounds, as_int64(workspace.slots[workspace.m + row * workspace.n + i]))


@kernel
def _term(intervals: IntervalWorkspace, row: int, column: int) -> Interval:
    """An entry of Y·[J | F(c)]."""
    return intervals.terms[row, column, 0], intervals.terms[row, column, 1]


@kernel
def is_bounded(workspace: Workspace, intervals: IntervalWorkspace) -> bool:
    """Tell whether the Jacobian's enclosure is finite."""
    total = 0.0
    for row in range(workspace.m):
        for i in range(workspace.n):
            low, high = _slope(workspace, intervals, row, i)
            total += abs(low) + abs(high)
    return total < 1e300


@kernel
def _eliminate(workspace: Workspace, intervals: IntervalWorkspace, row: int, column: int) -> None:
    matrix, width = intervals.elimination, workspace.n + workspace.m
    factor = 1.0 / matrix[row, column]
    for j in range(width):
        matrix[row, j] *= factor
    for other in range(workspace.m):
        factor = matrix[other, column]
        if other != row and factor != 0.0:
            for j in range(width):
                matrix[other, j] -= factor * matrix[row, j]
            matrix[other, column] = 0.0
    intervals.pivots[row] = column


@kernel
def choose_preconditioner(workspace: Workspace, intervals: IntervalWorkspace) -> int:
    """Choose Y by Gauss-Jordan elimination of the Jacobian's middle, with full pivoting. Returns the rank."""
    n, m, matrix = workspace.n, workspace.m, intervals.elimination
    for row in range(m):
        largest = TINY
        for i in range(n):
            scale = 0.0 if i == intervals.fixed else workspace.ranges[i, SCALE]
            matrix[row, i] = midpoint(_slope(workspace, intervals, row, i)) * scale
            largest = max(largest, magnitude(_slope(workspace, intervals, row, i)) * scale)
        for i in range(n):
            matrix[row, i] /= largest
        for other in range(m):
            matrix[row, n + other] = 1.0 / largest if other == row else 0.0
        intervals.pivots[row] = -1
    rank = 0
    while rank < min(m, n):
        best, row, column = 1e-15, -1, -1
        for candidate in range(m):
            for i in range(n if intervals.pivots[candidate] < 0 else 0):
                if abs(matrix[candidate, i]) > best:
                    best, row, column = abs(matrix[candidate, i]), candidate, i
        if row < 0:
            break
        if rank == n - 1:  # along a curve of redundant equations this pivot is only the enclosure's spread
            spread = 0.0
            for other in range(m):
                low, high = _slope(workspace, intervals, other, column)
                spread += abs(matrix[row, n + other]) * (high - low)
            if best <= 1e-9 + 2 * spread * workspace.ranges[column, SCALE]:
                break
        _eliminate(workspace, intervals, row, column)
        rank += 1
    for row in range(m):
        for other in range(m if intervals.pivots[row] >= 0 else 0):
            matrix[row, n + other] *= workspace.ranges[intervals.pivots[row], SCALE]
    return rank


@kernel
def precondition_terms(workspace: Workspace, intervals: IntervalWorkspace) -> None:
    """Fill in `terms`, about `vectors[CENTRE]`, from the Jacobian's enclosure in `bounds`."""
    n, m = workspace.n, workspace.m
    for i in range(n):
        write(intervals.centred, i, (intervals.vectors[CENTRE, i], intervals.vectors[CENTRE, i]))
    enclose_residuals(workspace, intervals.centred, intervals.centred)
    for row in range(m):
        for column in range(n + 1):
            low = high = size = 0.0
            for other in range(m):
                weight = intervals.elimination[row, n + other]
                if weight == 0:
                    continue
                if column < n:
                    entry = _slope(workspace, intervals, other, column)
                else:
                    entry = read(intervals.centred, as_int64(workspace.slots[other]))
                one, another = weight * entry[0], weight * entry[1]
                low += one if one < another else another
                high += another if one < another else one
                size += abs(one) + abs(another)
            error = (m + 2) * EPSILON * size + TINY  # bounds the rounding of the products and of their sum
            known = error < math.inf
            intervals.terms[row, column, 0] = low - error if known else -math.inf
            intervals.terms[row, column, 1] = high + error if known else math.inf


@kernel
def _solve_for(workspace: Workspace, intervals: IntervalWorkspace, row: int, column: int) -> bool:
    """Narrow one variable by one row. False if the row cannot hold anywhere in the box."""
    rest, box = _term(intervals, row, workspace.n), intervals.box
    for i in range(workspace.n):
        if i != column:
            centre = intervals.vectors[CENTRE, i]
            rest = add(rest, mul(_term(intervals, row, i), sub(read(box, i), (centre, centre))))
    slope, centre = _term(intervals, row, column), intervals.vectors[CENTRE, column]
    if contains(slope, 0.0):
        return contains(add(rest, mul(slope, sub(read(box, column), (centre, centre)))), 0.0)
    write(box, column, intersect(read(box, column), sub((centre, centre), div(rest, slope))))
    return not is_empty(read(box, column))


@kernel
def parameter(workspace: Workspace, intervals: IntervalWorkspace) -> int:
    """The first variable that has no pivot row, or -1."""
    for i in range(workspace.n):
        solved = False
        for row in range(workspace.m):
            solved = solved or intervals.pivots[row] == i
        if not solved:
            return i
    return -1


@kernel
def gauss_seidel(workspace: Workspace, intervals: IntervalWorkspace) -> bool:
    """One Gauss-Seidel sweep over the box. False if that empties it."""
    free = max(parameter(workspace, intervals), 0)
    for row in range(workspace.m):
        if intervals.pivots[row] >= 0 and not _solve_for(workspace, intervals, row, intervals.pivots[row]):
            return False
        if not _solve_for(workspace, intervals, row, free):
            return False
    return True


@kernel
def _krawczyk_radius(workspace: Workspace, intervals: IntervalWorkspace, row: int) -> float:
    """The radius that the Krawczyk operator gives a pivot row's variable, leaving out the residual's part."""
    radius = 0.0
    for i in range(workspace.n):
        one = 1.0 if i == intervals.pivots[row] else 0.0
        radius += magnitude(sub(_term(intervals, row, i), (one, one))) * intervals.vectors[RADIUS, i]
    return radius


@kernel
def inflate(workspace: Workspace, intervals: IntervalWorkspace, free: int) -> bool:
    """Put in `zone` a box round `box` in which a proof is likely to succeed. False if there is none."""
    n, vectors = workspace.n, intervals.vectors
    shift = midpoint(read(intervals.box, free)) - vectors[CENTRE, free] if free >= 0 else 0.0
    for row in range(workspace.m):
        if intervals.pivots[row] >= 0:  # a Newton step takes the centre onto the solutions
            step = midpoint(_term(intervals, row, n)) + midpoint(_term(intervals, row, max(free, 0))) * shift
            vectors[CENTRE, intervals.pivots[row]] -= step
    vectors[CENTRE, max(free, 0)] += shift
    for i in range(n):
        centre = vectors[CENTRE, i]
        vectors[RADIUS, i] = magnitude(sub(read(intervals.box, i), (centre, centre))) + 4 * EPSILON * abs(centre)
    length = vectors[RADIUS, max(free, 0)] / workspace.ranges[max(free, 0), SCALE]
    for _ in range(3):
        for row in range(workspace.m):
            i = intervals.pivots[row]
            if i >= 0:
                low, high = _term(intervals, row, n)
                # Where the curve runs along an axis the box has no thickness, and rounding alone would burst it.
                thinnest = (_THINNEST * length + 1e-3 * EPSILON) * workspace.ranges[i, SCALE]
                if not contains(read(intervals.box, i), 0.0):  # a pole or a domain's edge is often at zero
                    thinnest = min(thinnest, 0.01 * abs(vectors[CENTRE, i]) + TINY**0.9)
                thinnest += 4 * (high - low)
                vectors[RADIUS, i] = max(
                    vectors[RADIUS, i], _INFLATION * _krawczyk_radius(workspace, intervals, row) + thinnest
                )
    for row in range(workspace.m):
        i = intervals.pivots[row]
        if i >= 0:
            spread = 0.0
            for column in range(n):
                low, high = _term(intervals, row, column)
                spread += 0.5 * (high - low) * vectors[RADIUS, column]
            # A variable that is constant on the curve has a radius that is all spread.
            if not spread < _HOPEFUL * max(vectors[RADIUS, i], 0.3 * length * workspace.ranges[i, SCALE]):
                return False
            vectors[RADIUS, i] += spread  # it grows with the zone, and the centre misses the curve by as much
    for i in range(n):
        centre, radius = vectors[CENTRE, i], vectors[RADIUS, i]
        write(intervals.zone, i, widen(centre - radius, centre + radius, 1.0, 0.0))
    return True


@kernel
def krawczyk_test(workspace: Workspace, intervals: IntervalWorkspace) -> bool:
    """Krawczyk's test, on `terms` for the zone: one solution there for each value of the parameter."""
    for row in range(workspace.m):
        if intervals.pivots[row] >= 0:
            reach = magnitude(_term(intervals, row, workspace.n)) + _krawczyk_radius(workspace, intervals, row)
            if not reach * (1 + (workspace.n + 4) * EPSILON) + TINY < intervals.vectors[RADIUS, intervals.pivots[row]]:
                return False
    return True


@kernel
def enclose_slopes(workspace: Workspace, intervals: IntervalWorkspace, free: int) -> None:
    """Bound each variable's derivative by the parameter over a zone that passes `krawczyk_test`, in `slopes`.

    The test shows that no slope is steeper than the zone's diagonal. Gauss-Seidel on Y·J·slopes = 0 narrows that.
    """
    for i in range(workspace.n):
        steepest = 1.001 * intervals.vectors[RADIUS, i] / intervals.vectors[RADIUS, free]
        write(intervals.slopes, i, (1.0, 1.0) if i == free else (-steepest, steepest))
    for _ in range(3):
        for row in range(workspace.m):
            column, rest = intervals.pivots[row], (0.0, 0.0)
            if column < 0:
                continue
            for i in range(workspace.n):
                if i != column:
                    rest = sub(rest, mul(_term(intervals, row, i), read(intervals.slopes, i)))
            write(
                intervals.slopes,
                column,
                intersect(read(intervals.slopes, column), div(rest, _term(intervals, row, column))),
            )
