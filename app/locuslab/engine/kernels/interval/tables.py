"""Enclose a table of two arguments over a box. `tape.look_up` has their layout.

A polynomial lies between the least and the greatest of its Bernstein coefficients. Those over a part of a cell are its
blossoms at the part's ends, so the enclosure closes in on the true range with the square of the box's size.
"""

import math

import numpy as np

from locuslab.engine.jit.primitives import kernel

from ..layout import (
    BLENDED,
    CELL,
    DISTANCE,
    EPSILON,
    ERROR,
    FIRST_COUNT,
    FIRST_DEGREE,
    FIRST_PERIOD,
    FORM,
    GRID,
    HEADER,
    ROUGH,
    SECOND_COUNT,
    SECOND_DEGREE,
    SECOND_PERIOD,
    START,
    Floats,
)
from ..tape.look_up import beyond, blossoms, cell_of, inside_outline, share_of
from .arithmetic import Interval, is_empty, widen

_MOST_CUT = 9  # cells: over more, each counts whole
_MOST_PLAIN = 3  # cells along each argument, over which a grid is nearly one polynomial
_PLAIN_OUTLINE = 2e-3  # the size of a box in which an outline has no feature that a step could miss

_Matrix = tuple[int, int, int]  # of blossoms: its index in `bases`, and its numbers of columns and of rows


@kernel
def _part(tables: Floats, cell: int, x: Interval, is_first: bool, is_last: bool) -> Interval:
    """Return the parameters of a cell that an interval covers. It may begin or end in that cell."""
    low = share_of(tables, cell, x[0] if is_first else tables[cell])
    high = share_of(tables, cell, x[1] if is_last else tables[cell + CELL])
    return low, high


@kernel
def _growth(part: Interval, degree: int) -> float:
    """Return by how much errors grow outside a cell."""
    reach = max(1.0 - 2.0 * part[0], 2.0 * part[1] - 1.0)
    return reach**degree if reach > 1.0 else 1.0


@kernel
def _over_part(tables: Floats, at: int, bases: Floats, down: _Matrix, across: _Matrix) -> Interval:
    """Return the range of the coefficients, over a part of a cell, of the polynomial that begins at `at`."""
    (downwards, rows, first_lines), (sideways, columns, second_lines) = down, across
    low, high, total = math.inf, -math.inf, 0.0
    for k in range(first_lines):
        for column in range(columns):
            value = 0.0
            for row in range(rows):
                value += bases[np.uint64(downwards + k * rows + row)] * tables[np.uint64(at + row * columns + column)]
            bases[np.uint64(BLENDED + column)] = value
        for line in range(sideways, sideways + second_lines * columns, columns):
            value = 0.0
            for column in range(columns):
                value += bases[np.uint64(BLENDED + column)] * bases[np.uint64(line + column)]
            low, high, total = min(low, value), max(high, value), total + value
    return (low, high) if math.isfinite(total) else (-math.inf, math.inf)


@kernel
def _over_grid(tables: Floats, table: int, bases: Floats, a: Interval, b: Interval) -> tuple[Interval, bool]:
    rows, columns = int(tables[table + FIRST_DEGREE]) + 1, int(tables[table + SECOND_DEGREE]) + 1
    down, across = int(tables[table + FIRST_COUNT]), int(tables[table + SECOND_COUNT])
    first = table + HEADER
    second = first + CELL * down
    top, bottom = cell_of(tables, first, down, a[0]), cell_of(tables, first, down, a[1])
    left, right = cell_of(tables, second, across, b[0]), cell_of(tables, second, across, b[1])
    many, smooth = (bottom - top + 1) * (right - left + 1) > _MOST_CUT, True
    low, high = math.inf, -math.inf
    for i in range(top, bottom + 1):
        s = _part(tables, first + CELL * i, a, i == top, i == bottom)
        smooth = smooth and (i == top or not tables[first + CELL * i + ROUGH])
        for j in range(left, right + 1):
            t = _part(tables, second + CELL * j, b, j == left, j == right)
            smooth = smooth and (j == left or not tables[second + CELL * j + ROUGH])
            at = second + CELL * across + (i * across + j) * (rows * columns + 2)
            growth = _growth(s, rows - 1) * _growth(t, columns - 1)
            least, most = tables[at], tables[at + 1]
            if not (many and growth == 1.0):
                first_matrix = blossoms(bases, i & 1, rows, s[0], s[1]), rows, 1 if s[0] == s[1] else rows
                second_matrix = (
                    blossoms(bases, 2 + (j & 1), columns, t[0], t[1]),
                    columns,
                    1 if t[0] == t[1] else columns,
                )
                least, most = _over_part(tables, at + 2, bases, first_matrix, second_matrix)
            error = growth * tables[table + ERROR]
            low, high = min(low, least - error), max(high, most + error)
    return (low, high), smooth


@kernel
def _within_cells(tables: Floats, axis: int, period: float, x: Interval) -> tuple[Interval, Interval, int]:
    """Bring an interval of a periodic argument into its cells. Return its parts beside the seam, and how many."""
    start, shift = tables[axis + START], beyond(tables, axis, period, x[0])
    end = start + period
    if period == 0.0 or (shift == 0.0 and x[1] <= end):
        return x, x, 1
    slack = 4 * EPSILON * (abs(x[0]) + abs(x[1]) + abs(start) + period)
    low, high = x[0] - shift - slack, x[1] - shift + slack
    return (low, min(high, end + slack)), (start, min(high - period, end) + slack), 2 if high > end else 1


@kernel
def _over_periods(tables: Floats, table: int, bases: Floats, a: Interval, b: Interval) -> tuple[Interval, bool]:
    first = table + HEADER
    second = first + CELL * int(tables[table + FIRST_COUNT])
    above, below, rows = _within_cells(tables, first, tables[table + FIRST_PERIOD], a)
    left, right, columns = _within_cells(tables, second, tables[table + SECOND_PERIOD], b)
    low, high, smooth = math.inf, -math.inf, True
    for i in range(rows):
        for j in range(columns):
            (least, most), whole = _over_grid(tables, table, bases, below if i else above, right if j else left)
            low, high, smooth = min(low, least), max(high, most), smooth and whole
    return (low, high), smooth


@kernel
def enclose_table(tables: Floats, table: int, bases: Floats, a: Interval, b: Interval) -> tuple[Interval, bool]:
    """Bound the table that begins at an index, and say whether it is free of jumps and a grid of kinks too."""
    if is_empty(a) or is_empty(b):
        return (math.nan, math.nan), False
    if not math.isfinite(a[1] - a[0] + b[1] - b[0]):
        return (-math.inf, math.inf), False
    if tables[table + FORM] == GRID:
        return _over_periods(tables, table, bases, a, b)
    if tables[table + FORM] != DISTANCE:
        return (-1.0 - 4 * EPSILON, 1.0 + 4 * EPSILON), True
    middle_a, middle_b = 0.5 * (a[0] + a[1]), 0.5 * (b[0] + b[1])
    distance = inside_outline(tables, table, middle_a, middle_b)[0]
    reach = 0.5 * math.hypot(a[1] - a[0], b[1] - b[0])
    reach += tables[table + ERROR] + 16 * EPSILON * (abs(middle_a) + abs(middle_b) + reach)
    return widen(distance - reach, distance + reach, 1.0, 0.0), True


@kernel
def _cells_met(tables: Floats, axis: int, count: int, period: float, x: Interval) -> int:
    before, after, parts = _within_cells(tables, axis, period, x)
    met = 1 + cell_of(tables, axis, count, before[1]) - cell_of(tables, axis, count, before[0])
    return met + (1 + cell_of(tables, axis, count, after[1]) if parts == 2 else 0)


@kernel
def is_plain(tables: Floats, table: int, a: Interval, b: Interval) -> bool:
    """Tell whether a box is too small for a table to have a narrow feature in it."""
    if tables[table + FORM] != GRID:
        return max(a[1] - a[0], b[1] - b[0]) < _PLAIN_OUTLINE
    down, across = int(tables[table + FIRST_COUNT]), int(tables[table + SECOND_COUNT])
    first = table + HEADER
    second = first + CELL * down
    rows = _cells_met(tables, first, down, tables[table + FIRST_PERIOD], a)
    return max(rows, _cells_met(tables, second, across, tables[table + SECOND_PERIOD], b)) <= _MOST_PLAIN
