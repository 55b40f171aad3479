"""Move the cursor along a branch."""

import math
from collections.abc import Mapping

import numpy as np

from locuslab.plugin import Branch, Floats, Point, Variable

# Of the branch's length. A driven mechanism stops this short of a dead point, and so stays on its side of it.
_SHORT_OF_FOLD = 1e-4


def advance(branch: Branch, timeline: Floats, arc: float, laps: float) -> tuple[Point, bool]:
    """Return the point that is `laps` further on, and whether it bounced off the end of an open branch."""
    time = float(np.interp(arc, branch.arcs, timeline)) + laps
    bounced = not branch.closed and not 0 <= time <= 1
    return branch.at_length(float(np.interp(time % 1 if branch.closed else time, timeline, branch.arcs))), bounced


def nearest(branch: Branch, values: Mapping[str, float]) -> Point:
    """Return the point of a branch that is nearest to these values of its variables."""
    return branch.at_length(branch.nearest(dict(values))[0])


def drive(branch: Branch, point: Point, name: str, variable: Variable, value: float) -> Point:
    """From `point`, move a variable the short way to `value`, stopping where it turns back or the branch ends."""
    change = value - point[name]
    if variable.periodic:
        change = math.remainder(change, variable.high - variable.low)
    rate = point.tangent[list(point.values).index(name)]
    if change == 0 or rate == 0:
        return point
    heading, length = math.copysign(1, change * rate), branch.length

    def distance(arc: float) -> float:
        ahead = heading * (arc - point.arc)
        return ahead % length if branch.closed else ahead if ahead >= 0 else np.inf

    stops = [distance(fold.arc) - _SHORT_OF_FOLD * length for fold in branch.folds(name)]
    room = max(0.0, min([*stops, length if branch.closed else distance(length if heading > 0 else 0.0)]))
    reached = [found for found in branch.at_value(name, value) if distance(found.arc) <= room]
    if reached:
        return min(reached, key=lambda found: distance(found.arc))
    return branch.at_length(point.arc + heading * room) if room < length else point
