"""Evaluate a table of two arguments on floats.

After its header, a *grid* has its cells along the first argument, then those along the second, and then for each pair
the least and the greatest of its Bernstein coefficients, followed by those. An *outline* has the two ends of each of
its segments, with the inside on their left.
"""

import math

import numpy as np

from locuslab.engine.jit.primitives import kernel

from ..layout import (
    CELL,
    DISTANCE,
    END,
    FIRST_COUNT,
    FIRST_DEGREE,
    FIRST_PERIOD,
    FIRST_SLOPE,
    FORM,
    GRID,
    HEADER,
    SECOND_COUNT,
    SECOND_DEGREE,
    SECOND_PERIOD,
    SHELF,
    START,
    Floats,
)


@kernel
def cell_of(tables: Floats, axis: int, count: int, x: float) -> int:
    """Return which of the `count` cells from the index `axis` holds a value. The outer ones have no end."""
    low, high = 0, count - 1
    while low < high:
        middle = (low + high + 1) >> 1
        low, high = (middle, high) if tables[np.uint64(axis + CELL * middle)] <= x else (low, middle - 1)
    return low


@kernel
def beyond(tables: Floats, axis: int, period: float, x: float) -> float:
    """Return the whole periods by which a value is beyond the cells from the index `axis`. A period of 0 is none."""
    offset = x - tables[axis + START]
    return period * np.floor(offset / period) if period != 0.0 and not 0.0 <= offset <= period else 0.0


@kernel
def share_of(tables: Floats, cell: int, x: float) -> float:
    """Return a value as the parameter of the cell at an index."""
    start = tables[np.uint64(cell + START)]
    return (x - start) / (tables[np.uint64(cell + END)] - start)


@kernel
def _shelve(bases: Floats, shelf: int, count: int, low: float, high: float) -> None:
    """Write a matrix for `blossoms`. Its row k is the Bernstein basis's blossom, with `high` for k of the arguments."""
    bases[shelf], bases[shelf + 1], bases[shelf + 2] = count, low, high
    for line in range(1 if low == high else count):
        at = shelf + 3 + line * count
        bases[np.uint64(at)] = 1.0
        for k in range(count - 1):
            share, carried = high if k < line else low, 0.0
            for i in range(at, at + k + 1):
                old = bases[np.uint64(i)]
                bases[np.uint64(i)], carried = carried + (1.0 - share) * old, share * old
            bases[np.uint64(at + k + 1)] = carried


@kernel
def blossoms(bases: Floats, shelf: int, count: int, low: float, high: float) -> int:
    """Return the index of the matrix that gives a polynomial's `count` coefficients over a part of its cell.

    For a single value it has one row, the Bernstein basis. A surface's coordinates and their slopes all need the same
    few matrices, so each is kept on a shelf of `bases`, after its size and its ends, until another takes its place.
    """
    at = SHELF * (2 * shelf + (count & 1))
    if bases[np.uint64(at)] != count or bases[np.uint64(at + 1)] != low or bases[np.uint64(at + 2)] != high:
        _shelve(bases, at, count, low, high)
    return at + 3


@kernel
def _on_grid(tables: Floats, table: int, bases: Floats, a: float, b: float) -> float:
    rows, columns = int(tables[table + FIRST_DEGREE]) + 1, int(tables[table + SECOND_DEGREE]) + 1
    down, across = int(tables[table + FIRST_COUNT]), int(tables[table + SECOND_COUNT])
    first = table + HEADER
    second = first + CELL * down
    a -= beyond(tables, first, tables[table + FIRST_PERIOD], a)
    b -= beyond(tables, second, tables[table + SECOND_PERIOD], b)
    i, j = cell_of(tables, first, down, a), cell_of(tables, second, across, b)
    s, t = share_of(tables, first + CELL * i, a), share_of(tables, second + CELL * j, b)
    downwards, sideways = blossoms(bases, i & 1, rows, s, s), blossoms(bases, 2 + (j & 1), columns, t, t)
    at, value = second + CELL * across + (i * across + j) * (rows * columns + 2) + 2, 0.0
    for row in range(rows):
        along = 0.0
        for column in range(columns):
            along += tables[np.uint64(at + row * columns + column)] * bases[np.uint64(sideways + column)]
        value += along * bases[np.uint64(downwards + row)]
    return value


@kernel
def inside_outline(tables: Floats, table: int, a: float, b: float) -> tuple[float, float, float]:
    """Return how far inside an outline a place is, which is negative outside, and the gradient of that."""
    least, away_a, away_b, normal_a, normal_b, inside = math.inf, 0.0, 0.0, 0.0, 0.0, False
    for at in range(table + HEADER, table + HEADER + 4 * int(tables[table + FIRST_COUNT]), 4):
        from_a, from_b = a - tables[at], b - tables[at + 1]
        run, rise = tables[at + 2] - tables[at], tables[at + 3] - tables[at + 1]
        if (tables[at + 1] > b) != (tables[at + 3] > b) and (from_b * run > from_a * rise) == (rise > 0):
            inside = not inside
        share = min(max((from_a * run + from_b * rise) / (run * run + rise * rise), 0.0), 1.0)
        from_a, from_b = from_a - share * run, from_b - share * rise
        if from_a * from_a + from_b * from_b < least:
            least, away_a, away_b, normal_a, normal_b = from_a * from_a + from_b * from_b, from_a, from_b, -rise, run
    distance = math.sqrt(least) if inside else -math.sqrt(least)
    if abs(distance) > 1e-9:
        return distance, away_a / distance, away_b / distance
    length = math.hypot(normal_a, normal_b)
    return distance, normal_a / length, normal_b / length


@kernel
def look_up(tables: Floats, table: int, bases: Floats, a: float, b: float) -> float:
    """Return the value of the table that begins at an index."""
    form = tables[table + FORM]
    if form == GRID:
        return _on_grid(tables, table, bases, a, b)
    distance, first, second = inside_outline(tables, table, a, b)
    return distance if form == DISTANCE else first if form == FIRST_SLOPE else second
