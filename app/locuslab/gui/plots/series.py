"""A branch's quantities as a line to plot."""

from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Floats, Quantity

_FLOOR = 1e-17  # where a logarithmic axis draws an exact zero


class Line(NamedTuple):
    """NaN breaks it where an angle wraps."""

    x: Floats
    y: Floats
    arcs: Floats


def cycle_of(quantity: Quantity) -> tuple[float, float] | None:
    return (quantity.shown(quantity.cycle[0]), quantity.shown(quantity.cycle[1])) if quantity.cycle else None


def on_axis(quantity: Quantity, shown: Any) -> Any:
    return np.log10(np.maximum(shown, _FLOOR)) if quantity.logarithmic else shown


def line(across: Quantity, x: Floats, up: Quantity, y: Floats, arcs: Floats) -> Line:
    rows = np.column_stack([on_axis(across, x), on_axis(up, y), arcs])
    for column, quantity in enumerate((across, up)):
        if cycle := cycle_of(quantity):
            rows = _wrapped(rows, column, *cycle)
    return Line(*rows.T)


def _wrapped(rows: Floats, column: int, low: float, high: float) -> Floats:
    """Bring a column into its period. The line runs up to one edge, breaks, and goes on from the other."""
    period = high - low
    laps = np.floor((rows[:, column] - low) / period)
    wrapped = rows.copy()
    wrapped[:, column] -= laps * period
    for k in np.flatnonzero(np.abs(np.diff(laps)) >= 1)[::-1].tolist():
        edge = low + period * max(laps[k], laps[k + 1])
        share = (edge - rows[k, column]) / (rows[k + 1, column] - rows[k, column])
        seam = np.tile(rows[k] + share * (rows[k + 1] - rows[k]), (3, 1))
        seam[:, column] = (high, np.nan, low) if laps[k + 1] > laps[k] else (low, np.nan, high)
        wrapped = np.insert(wrapped, k + 1, seam, axis=0)
    return wrapped
