"""The ways on from a change point."""

import math

import numpy as np

from locuslab.plugin import CurveResult, Point

_SAME_POSE = 1e-4  # radians, or shares of a slot's range


def passages(result: CurveResult, point: Point) -> list[Point]:
    """Every passage of a branch through the change point at `point`, its own among them."""
    periodic = np.array([span.periodic for span in result.ranges.values()])
    scales = np.array([(span.high - span.low) / (math.tau if span.periodic else 1) for span in result.ranges.values()])

    def is_here(other: Point) -> bool:
        offsets = (other.place - point.place) / scales
        return bool(np.abs(offsets - math.tau * periodic * np.rint(offsets / math.tau)).max() < _SAME_POSE)

    return [crossing for branch in result.branches for crossing in branch.crossings() if is_here(crossing)]


def other_ways(result: CurveResult, cursor: Point, within: float) -> list[Point]:
    """The other passages through a change point that is `within` an arc length of the cursor."""
    branch = result.branches[cursor.branch]
    for own in branch.crossings():
        apart = math.remainder(own.arc - cursor.arc, branch.length) if branch.closed else own.arc - cursor.arc
        if abs(apart) <= within:
            return [way for way in passages(result, own) if (way.branch, way.arc) != (own.branch, own.arc)]
    return []
