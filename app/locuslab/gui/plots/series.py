"""A branch's quantities as a line to plot, which is broken at poles, jumps and seams, and nowhere else."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import ANGLE, Floats, Quantity, capitalised

_POLE = 8  # times the usual size
_JUMP = 0.3  # of a line's span
_AT_ONCE, _LEAST_JUMP = 1e-9, 1e-5  # within so little of its length, so little of its span is a jump
_SUDDEN = 12  # times the rate of change on either side
_SHARES = np.linspace(0, 1, 64)  # of a line, at which its usual size is taken


class PlotLine(NamedTuple):
    """One quantity against another along a branch, in the units that people read. NaN breaks the line."""

    x: Floats
    y: Floats
    arcs: Floats
    spans: tuple[Floats, Floats]
    """On each axis, the values that should be in view."""
    periods: tuple[float, float] = (0.0, 0.0)
    """The period of each axis's quantity, or zero."""

    def place(self, arc: float, x: float, y: float) -> tuple[float, float]:
        """Return where a point with these values is on the line, whose angles may be whole turns from the point's."""
        row, place = max(int(self.arcs.searchsorted(arc, "right")) - 1, 0), [x, y]
        for axis, (own, period) in enumerate(zip((self.x, self.y), self.periods)):
            if period and math.isfinite(turns := (float(own[row]) - place[axis]) / period):
                place[axis] += period * round(turns)
        return place[0], place[1]


def _split_shared_ending(labels: Sequence[str]) -> tuple[list[str], str]:
    """Return the labels without the last words that they all have, and those words."""
    words, shared = [label.split(" ") for label in labels], 0
    while len(words) > 1 and shared + 1 < min(map(len, words)) and len({each[-shared - 1] for each in words}) == 1:
        shared += 1
    return [" ".join(each[: len(each) - shared]) for each in words], " ".join(words[0][len(words[0]) - shared :])


def _split_shared_start(labels: Sequence[str]) -> tuple[list[str], str]:
    """Return the labels without the first words that they all have, and those words."""

    def backwards(label: str) -> str:
        return " ".join(reversed(label.split(" ")))

    own, shared = _split_shared_ending([*map(backwards, labels)])
    return [*map(backwards, own)], backwards(shared)


def distinct_words(labels: Sequence[str]) -> list[str]:
    """Return the labels without the first and the last words that they all have, as "A" of "Force in A"."""
    return _split_shared_start(_split_shared_ending(labels)[0])[0]


def titles(labels: Sequence[str]) -> tuple[str, str]:
    """Name several quantities at once, as in "Effort: lift, tilt" or "Force in A, B", and then say only what they are.

    That second name, such as "Effort" or "Force", is empty if they have none in common.
    """
    own, ending = _split_shared_ending(labels)
    if ending:
        return f"{capitalised(ending)}: {', '.join(own)}", capitalised(ending)
    own, start = _split_shared_start(labels)
    if (kind := re.fullmatch(r"(.+) (?:at|in|of|on)", start)) is None:
        return ", ".join(labels), ""
    return f"{start} {', '.join(own)}", kind[1]


def line(across: Quantity, x: Floats, up: Quantity, y: Floats, arcs: Floats) -> PlotLine:
    """Make the line of one quantity against another along a branch, from their shown values.

    An angle runs on without wrapping. Only a horizontal one that makes a whole turn is brought into its period.
    """
    rows, quantities = np.column_stack([x, y, arcs]), (across, up)
    periods, bounds, breaks = [0.0, 0.0], [np.inf, np.inf], []
    for column, quantity in enumerate(quantities):
        if quantity.cycle:
            periods[column] = float(quantity.shown(quantity.cycle[1] - quantity.cycle[0]))
        elif not quantity.logarithmic:
            periods[column], bounds[column], cuts = _examined(rows[:, column], arcs, quantity)
            breaks += cuts
    if breaks:
        cuts = sorted(set(breaks))
        rows = np.insert(rows, np.add(cuts, 1), rows[cuts] * (np.nan, np.nan, 1), axis=0)
    if across.cycle:
        rows = _in_period(rows, float(across.shown(across.cycle[0])), *periods)
    if up.cycle:
        _centre(rows[:, 1], float(up.shown(up.cycle[0])), periods[1])
    xs, ys, arcs = rows.T
    spans = [each.clip(-bound, bound) if bound < np.inf else each for each, bound in zip((xs, ys), bounds)]
    return PlotLine(xs, ys, arcs, (spans[0], spans[1]), (periods[0], periods[1]))


def _examined(values: Floats, arcs: Floats, quantity: Quantity) -> tuple[float, float, list[int]]:
    """Return a quantity's period, the size beyond which it belongs to a pole, and the segments that are no line.

    An angle that jumps by whole turns is made continuous in place, and so has a period.
    """
    with np.errstate(invalid="ignore", over="ignore"):
        steps = values[1:] - values[:-1]
        least = np.where(arcs[1:] - arcs[:-1] < _AT_ONCE * arcs[-1], _LEAST_JUMP, _JUMP)
        sudden = np.abs(steps) > least * (np.fmax.reduce(values) - np.fmin.reduce(values))
    if not (quantity.unbounded or sudden.any()):
        return 0.0, np.inf, []
    period, sizes = 0.0, np.abs(np.interp(arcs[0] + (arcs[-1] - arcs[0]) * _SHARES, arcs, values))
    sizes = np.sort(sizes[np.isfinite(sizes)])
    bound = _POLE * float(sizes[len(sizes) // 2]) if len(sizes) else np.inf
    # A quantity that idles for half of the way has a small median, but its peak does not tower over its top tenth.
    towers = len(sizes) and np.fmax.reduce(np.abs(values)) > _POLE * sizes[round(0.9 * (len(sizes) - 1))]
    far = np.sign(values) * (np.abs(values) > (bound or np.inf))
    poles = far[:-1] * far[1:] < 0  # from one infinity to the other is no line
    if not (towers or sudden.any() or poles.any()):
        return 0.0, np.inf, []
    with np.errstate(all="ignore"):
        rates = np.pad(np.abs(steps) / np.diff(arcs), 1, mode="reflect" if len(steps) > 1 else "edge")
        jumps = sudden & (rates[1:-1] > _SUDDEN * np.fmax(rates[:-2], rates[2:]))
    turns = np.where(jumps & (np.abs(np.abs(steps) - 360) < 60), np.sign(steps), 0)
    if quantity.unit in (ANGLE, "°") and turns.any():
        values[1:] -= 360 * turns.cumsum()
        period, jumps = 360.0, jumps & (turns == 0)
    # A variable may swing from peak to peak within a step, but it cannot have a pole.
    poles &= quantity.unbounded or (sudden & (np.sign(np.roll(steps, 1)) != np.sign(steps)))
    clipped = bound and (poles.any() or (quantity.unbounded and towers))
    return period, bound if clipped else np.inf, np.flatnonzero(poles | jumps).tolist()


def _centre(values: Floats, low: float, period: float) -> None:
    """Move values by whole periods, so that their middle is within the period that begins at `low`."""
    middle = (np.fmin.reduce(values) + np.fmax.reduce(values)) / 2
    if math.isfinite(middle):
        values -= period * math.floor((middle - low) / period)


@np.errstate(invalid="ignore")  # the other column may be infinite at a dead point
def _in_period(rows: Floats, low: float, period: float, other_period: float) -> Floats:
    """Bring the first column into its period if it makes a whole turn. The line then breaks at the edges alone."""
    if not np.fmax.reduce(rows[:, 0]) - np.fmin.reduce(rows[:, 0]) >= period * (1 - 1e-6):
        _centre(rows[:, 0], low, period)
        return rows
    wound, carried = rows[-1, :2] - rows[0, :2]
    follows = (
        other_period and abs(abs(wound) / period - 1) < 1e-6 and abs(np.sin(np.pi * carried / other_period)) < 1e-6
    )
    laps = np.floor((rows[:, 0] - low) / period)
    lap = np.array([period, carried * np.sign(wound) if follows else 0.0, 0.0])  # what one lap adds to a row
    wrapped = rows - np.where(laps == laps, laps, 0)[:, None] * lap
    for k in np.flatnonzero(np.abs(np.diff(laps)) >= 1)[::-1].tolist():
        share = (low + period * max(laps[k], laps[k + 1]) - rows[k, 0]) / (rows[k + 1, 0] - rows[k, 0])
        edge = rows[k] + share * (rows[k + 1] - rows[k])
        seam = [edge - laps[k] * lap, edge * (np.nan, np.nan, 1), edge - laps[k + 1] * lap]
        wrapped = np.insert(wrapped, k + 1, seam, axis=0)
    return wrapped
