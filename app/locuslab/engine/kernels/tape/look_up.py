"""Evaluate a table of two arguments on floats.

After its header, a *grid* has its cells along the first argument, then those along the second, and then for each pair
the least and the greatest of its Bernstein coefficients, followed by those. An *outline* has the two ends of each of
its segments, with the inside on their left.
"""

import math

from locuslab.engine.jit.primitives import kernel

from ..layout import (
    CELL,
    DISTANCE,
    END,
    FIRST_COUNT,
    FIRST_DEGREE,
    FIRST_SLOPE,
    FORM,
    GRID,
    HEADER,
    SECOND_COUNT,
    SECOND_DEGREE,
    START,
    Floats,
)


@kernel
def cell_of(tables: Floats, axis: int, count: int, x: float) -> int:
    """Return which of the `count` cells from the index `axis` holds a value. The outer ones have no end."""
    low, high = 0, count - 1
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if tables[axis + CELL * middle] <= x else (low, middle - 1)
    return low


@kernel
def share_of(tables: Floats, cell: int, x: float) -> float:
    """Return a value as the parameter of the cell at an index."""
    return (x - tables[cell + START]) / (tables[cell + END] - tables[cell + START])


@kernel
def blossom(bases: Floats, at: int, degree: int, first: float, second: float, seconds: int) -> None:
    """Write from `at` the Bernstein basis's blossom, with `second` for so many arguments and `first` for the rest."""
    bases[at] = 1.0
    for k in range(degree):
        share, carried = second if k < seconds else first, 0.0
        for i in range(at, at + k + 1):
            bases[i], carried = carried + (1.0 - share) * bases[i], share * bases[i]
        bases[at + k + 1] = carried


@kernel
def _on_grid(tables: Floats, table: int, bases: Floats, a: float, b: float) -> float:
    rows, columns = int(tables[table + FIRST_DEGREE]) + 1, int(tables[table + SECOND_DEGREE]) + 1
    down, across = int(tables[table + FIRST_COUNT]), int(tables[table + SECOND_COUNT])
    first = table + HEADER
    second = first + CELL * down
    i, j = cell_of(tables, first, down, a), cell_of(tables, second, across, b)
    s, t = share_of(tables, first + CELL * i, a), share_of(tables, second + CELL * j, b)
    blossom(bases, 0 * rows, rows - 1, s, s, rows)
    blossom(bases, rows, columns - 1, t, t, columns)
    at, value = second + CELL * across + (i * across + j) * (rows * columns + 2) + 2, 0.0
    for row in range(rows):
        along = 0.0
        for column in range(columns):
            along += tables[at + row * columns + column] * bases[rows + column]
        value += along * bases[row]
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
