"""Every quantity at even steps of the input, once round a circuit."""

import math

import numpy as np

from locuslab.plugin import ANGLE, Branch, CurveResult, Point, Result, Row, StudyError, Table

from ..analysis.circuits import laps, stretches


def circuit(result: Result, cursor: Point | None) -> Branch:
    if cursor is None:
        raise StudyError("the linkage does not move as it is drawn, so there is no motion to export")
    return result.branches[cursor.branch]


def table(result: CurveResult, branch: Branch, input: str, steps: int) -> Table:
    """The rows follow the motion. A rocking input passes a value on several stretches: they are numbered."""
    travel, parts = branch[input], stretches(branch, input)
    if result.ranges[input].unit == ANGLE:
        values = math.tau * np.arange(steps) / steps
    else:
        ends = [*(point[input] for point in branch.folds(input)), travel.min(), travel.max()]
        values = np.linspace(min(ends), max(ends), steps + 1)
    points = branch.at_values(input, values)
    quantities = result.problem.quantities(result)
    quantities = sorted(quantities, key=lambda quantity: quantity.name != result.quantity(input).name)
    columns = np.array([quantity.shown(quantity.read(points)) for quantity in quantities])
    for column, quantity in zip(columns, quantities):
        if quantity.cycle:
            column[:] = column.round(11) % 360
    numbers = np.argmax([part.holds(points.arcs) for part in parts], axis=0)
    order = np.lexsort(((points.arcs - parts[0].start) % branch.length, numbers))
    if len(parts) == 1 and laps(branch, input) and len(order):  # a crank's table starts at zero, and rises
        order = order[:: 1 if travel[-1] > travel[0] else -1]
        order = np.roll(order, -int(columns[0, order].argmin()))
    rows = [Row([int(numbers[k]) + 1, *columns[:, k].tolist()]) for k in order.tolist()]
    return Table("Steps", ["Stretch", *(quantity.heading(result.length_unit) for quantity in quantities)], rows)
