"""A branch's quantities as a line to plot."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Floats, Quantity, capitalised

_POLE = 8  # times the usual size
_FLOOR = 1e-17  # where a logarithmic axis draws an exact zero


class PlotLine(NamedTuple):
    """A line to plot. NaN breaks it where an angle wraps, and at a pole."""

    x: Floats
    y: Floats
    arcs: Floats
    spans: tuple[Floats, Floats]
    """On each axis, the values that should be in view."""


def split_shared_ending(labels: Sequence[str]) -> tuple[list[str], str]:
    """Return the labels without the last words that they all have, and those words."""
    words, shared = [label.split(" ") for label in labels], 0
    while len(words) > 1 and shared + 1 < min(map(len, words)) and len({each[-shared - 1] for each in words}) == 1:
        shared += 1
    return [" ".join(each[: len(each) - shared]) for each in words], " ".join(words[0][len(words[0]) - shared :])


def title(labels: Sequence[str]) -> str:
    """Name several quantities at once, as in "Effort: lift, tilt"."""
    own, shared = split_shared_ending(labels)
    return f"{capitalised(shared)}: {', '.join(own)}" if shared else ", ".join(own)


def cycle_of(quantity: Quantity) -> tuple[float, float] | None:
    """Return the period into which a plot wraps a quantity, if it has one."""
    return (quantity.shown(quantity.cycle[0]), quantity.shown(quantity.cycle[1])) if quantity.cycle else None


def on_axis(quantity: Quantity, shown: Any) -> Any:
    """Convert a quantity's shown values to positions on its axis."""
    return np.log10(np.maximum(shown, _FLOOR)) if quantity.logarithmic else shown


def line(across: Quantity, x: Floats, up: Quantity, y: Floats, arcs: Floats) -> PlotLine:
    """Make the line of one quantity against another along a branch, from their shown values."""
    rows = np.column_stack([on_axis(across, x), on_axis(up, y), arcs])
    bounds = [_bound(values, arcs) if each.unbounded else np.inf for each, values in ((across, x), (up, y))]
    for column, quantity in enumerate((across, up)):
        if cycle := cycle_of(quantity):
            rows = _wrapped(rows, column, *cycle)
        elif quantity.unbounded:  # from one infinity to the other is no line
            far = np.sign(rows[:, column]) * (np.abs(rows[:, column]) > bounds[column])
            rows = np.insert(rows, np.flatnonzero(far[:-1] * far[1:] < 0) + 1, np.nan, axis=0)
    xs, ys, arcs = rows.T
    return PlotLine(xs, ys, arcs, (xs.clip(-bounds[0], bounds[0]), ys.clip(-bounds[1], bounds[1])))


def _bound(values: Floats, arcs: Floats) -> float:
    """Return the size beyond which a value belongs to a pole."""
    sizes = np.abs(np.interp(np.linspace(arcs[0], arcs[-1], 64), arcs, values))
    return _POLE * float(np.median(sizes[np.isfinite(sizes)])) if np.isfinite(sizes).any() else np.inf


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
