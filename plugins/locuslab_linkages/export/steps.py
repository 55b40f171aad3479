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
    quantities = result.problem.quantities(result)
    quantities = sorted(quantities, key=lambda quantity: quantity.name != result.quantity(input).name)
    rows = []
    for number, part in enumerate(parts, 1):
        points = branch.at_values(input, values, (part.start, part.end))
        columns = np.array([quantity.shown(quantity.read(points)) for quantity in quantities])
        for column, quantity in zip(columns, quantities):
            column[:] = column.round(11) % 360 if quantity.cycle else column
        if len(parts) == 1 and result.ranges[input].periodic and laps(branch, input):  # a crank rises from zero
            columns = columns[:, :: 1 if travel[-1] > travel[0] else -1]
            columns = np.roll(columns, -int(columns[0].argmin()), axis=1)
        rows += [Row([number, *cells]) for cells in columns.T.tolist()]
    return Table("Steps", ["Stretch", *(quantity.heading(result.length_unit) for quantity in quantities)], rows)
