"""Every quantity at even steps of the input, once round a circuit."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from locuslab.plugin import ANGLE, Branch, CurveResult, Floats, Point, Result, Row, StudyError, Table, all_quantities

from ..analysis.circuits import revolutions, stretches
from ..model import Design

_CELLS_AT_ONCE, _ROWS_AT_ONCE = 200_000, 1000


def circuit(result: Result, cursor: Point | None) -> Branch:
    """Return the circuit to export, which is the cursor's."""
    if cursor is None:
        raise StudyError("the linkage does not move as it is drawn, so there is no motion to export")
    return result.branches[cursor.branch]


def even_values(result: CurveResult, branch: Branch, design: Design, steps: int) -> Floats:
    """Divide a turn of the input into so many steps, or else its stroke or its travel."""
    input = design.structure.input
    if result.ranges[input].unit == ANGLE and not design.limited:
        return math.tau * np.arange(steps) / steps
    limits = [*(point[input] for point in branch.folds(input)), branch[input].min(), branch[input].max()]
    return np.linspace(min(limits), max(limits), steps + 1)


def parts(result: CurveResult, branch: Branch, input: str, values: Floats) -> Iterator[Table]:
    """The table at some rising values of the input, some rows at a time.

    The rows follow the motion. A rocking input passes a value on several stretches, which are numbered.
    """
    travel, spans = branch[input], stretches(branch, input)
    quantities = all_quantities(result)
    quantities = sorted(quantities, key=lambda quantity: quantity.name != result.quantity(input).name)
    headings = ["Stretch", *(quantity.heading(result.length_unit) for quantity in quantities)]
    size = min(_CELLS_AT_ONCE // len(quantities) + 1, _ROWS_AT_ONCE)
    yield Table("Steps", headings, [])
    for number, span in enumerate(spans, 1):
        ends = span.start, span.end
        arcs, passed = _passages(branch, input, values, ends, size, result.ranges[input].periodic)
        if len(spans) == 1 and result.ranges[input].periodic and revolutions(branch, input):  # a crank rises from zero
            order = np.arange(len(arcs))[:: 1 if travel[-1] > travel[0] else -1]
            order = np.roll(order, -int(passed[order].argmin()))
            arcs, passed = arcs[order], passed[order]
        for first in range(0, len(arcs), size):
            points = branch.at_values(input, np.unique(passed[first : first + size]), ends)
            columns = np.array([quantity.shown(quantity.read(points)) for quantity in quantities])
            for column, quantity in zip(columns, quantities):
                column[:] = column.round(11) % 360 if quantity.cycle else column
            chosen = _nearest(points.arcs, arcs[first : first + size])  # over several laps, a value has several points
            yield Table("Steps", headings, [Row([number, *cells]) for cells in columns.T[chosen].tolist()])


def _passages(
    branch: Branch, input: str, values: Floats, ends: tuple[float, float], size: int, periodic: bool
) -> tuple[Floats, Floats]:
    """The arc length and the value at each passage of a stretch through one of `values`, in the order of the motion.

    Only `size` values are solved for at a time, since a whole point of a large linkage takes many kilobytes.
    """
    arcs, passed = [], []
    for some in np.split(values, range(size, len(values), size)):
        points = branch.at_values(input, some, ends)
        gaps = points[input][:, None] - some
        gaps = np.sin(gaps / 2) if periodic else gaps
        arcs.append(points.arcs.copy())
        passed.append(some[np.abs(gaps).argmin(axis=1)])
    found = np.concatenate(arcs)
    order = np.argsort(np.where(found < ends[0] - 1e-9 * branch.length, found + branch.length, found), kind="stable")
    return found[order], np.concatenate(passed)[order]


def _nearest(arcs: Floats, wanted: Floats) -> Any:
    """For each wanted arc length, the index of the nearest of `arcs`."""
    order = np.argsort(arcs)
    return order[((arcs[order][1:] + arcs[order][:-1]) / 2).searchsorted(wanted)]
