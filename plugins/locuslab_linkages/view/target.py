"""The target for which a linkage was designed, as an overlay."""

import cmath
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Branch, Curve, Item, Marker, Tone, Values

from ..model import GROUND, Kinematics, PlanarVectors
from .hardware import points
from .pose import LinkagePose

_LEGEND = "Target"
_NEAR = 0.1  # of the linkage's size: a tracer that passes the first pose no nearer than this carries no body
_GRID, _NARROWINGS = 33, 3


class Body(NamedTuple):
    """The body that a linkage was designed to guide, as an outline in the frame of the link that carries it."""

    link: str
    outline: PlanarVectors

    def at(self, pose: LinkagePose) -> Curve:
        """Return the outline in a pose."""
        origin, direction = pose.frame(self.link)
        return Curve(points(origin + direction * self.outline), Tone.X, 2.0)


def _placed(target: Values, pose: Sequence[float]) -> PlanarVectors:
    outline = np.array([complex(*point) for point in (*target.outline, *target.outline[:1])])
    return complex(*pose[:2]) + cmath.rect(1, math.radians(pose[2])) * outline


def body_of(target: Values, kinematics: Kinematics, branch: Branch, tracers: Sequence[str]) -> Body | None:
    """Fix a target's body to the link of the tracer that passes its first pose, if it has an outline and one does."""
    if not (target.outline and target.poses and tracers):
        return None
    along, origin = branch.at_lengths(np.union1d(branch.arcs, np.linspace(0, branch.length, 361))), target.poses[0][:2]
    for _ in range(_NARROWINGS + 1):
        misses = np.array([np.linalg.norm(along[f"joints.{joint}"] - origin, axis=1) for joint in tracers])
        which, nearest = divmod(int(misses.argmin()), misses.shape[1])
        place, around = along.points[nearest], along.arcs[max(nearest - 1, 0) : nearest + 2]
        along = branch.at_lengths(np.linspace(around[0], around[-1], _GRID))
    holders = [each.link for each in kinematics.structure.attachments_at[tracers[which]] if not each.slot]
    if misses.min() > _NEAR * kinematics.size or len(holders) != 1 or holders == [GROUND]:
        return None
    start, direction = LinkagePose(kinematics, place).frame(holders[0])
    return Body(holders[0], (_placed(target, target.poses[0]) - start) / direction)


def items(target: Values) -> Iterator[Item]:
    """Yield a marker at each point, pose and mark of a study's `target`, with a path's line and a body's outlines."""
    if len(target.points) > 1:
        yield Curve([*target.points, *target.points[: target.closed]], Tone.X, 1.0, dashed=True)
    for pose in target.poses if target.outline else ():
        yield Curve(points(_placed(target, pose)), Tone.X, 1.0, dashed=True)
    yield from (Marker(place[:2], "cross", Tone.X, _LEGEND) for place in (*target.points, *target.poses, *target.marks))
