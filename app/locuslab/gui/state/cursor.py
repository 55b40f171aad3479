"""The cursor: the one point on a branch that the viewport, the plots and the tables all show. It needs no Qt."""

import math

from locuslab.plugin import Drive, Item, Point
from locuslab.study.presentation import Presentation

from . import motion
from .solve import Arrival
from .stored_pose import pose_at


class Cursor:
    """Where the cursor is, and where it goes when the curves change. It never changes a study."""

    def __init__(self) -> None:
        self.point: Point | None = None
        self.items: tuple[Item, ...] = ()
        """The scene's items that move with the cursor, at its point."""
        self.heading = 1.0
        """Which way along its branch the cursor plays: 1 or -1."""
        self._forwards: tuple[str, float] | None = None
        self.moved = False
        """Whether it has been moved from the pose in which the last answer started."""

    def clear(self) -> None:
        """Leave the curves, since none are shown."""
        self.point, self.items = None, ()

    def move_to(self, shown: Presentation, point: Point) -> None:
        """Go to a point of the shown curves. Raises `PluginError` or `StudyError` if the plugin cannot draw it."""
        self.moved = True
        self.point, self.items = point, tuple(shown.items_at(point, self.heading))

    def driven(self, shown: Presentation, drive: Drive) -> Point | None:
        """Return the point to which driving a variable would take the cursor, along its own branch."""
        if self.point is None:
            return None
        branch, variable = shown.result.branches[self.point.branch], shown.result.ranges[drive.variable]
        return motion.drive(branch, self.point, drive.variable, variable, drive.value)

    def nearest(self, shown: Presentation, old: Point) -> Point | None:
        """Return the shown point that is nearest to one of an earlier answer. None if none has the same variables."""
        if not (self.point and list(old.values) == list(self.point.values)):
            return None
        return motion.nearest(min(shown.result.branches, key=lambda each: each.nearest(old.values)[1]), old.values)

    def advanced(self, shown: Presentation, laps: float, playing: bool) -> Point | None:
        """Return the point that is a share of the branch ahead. While playing, turn round at the end of an open one."""
        if self.point is None:
            return None
        branch = shown.result.branches[self.point.branch]
        point, bounced = motion.advance(branch, shown.timeline(branch.index), self.point.arc, self.heading * laps)
        if bounced and playing:
            self.heading = -self.heading
        return point

    def follow(self, arrival: Arrival, playing: bool = False) -> None:
        """Take the matching place on a new answer's curves. Raises whatever the plugin's `pose` or `scene_at` does."""
        old, point = self.point, arrival.shown.seed
        if point and old and arrival.before and list(old.values) == list(point.values):
            kept = _kept_place(old, arrival.before, arrival, playing)
            if kept is None:
                self.moved = False
            point = kept or point
            if point.tangent @ old.tangent < 0:
                self.heading = -self.heading
        elif arrival.sets_pose:
            self.moved = False
        if point and (forwards := arrival.shown.play_direction()) != self._forwards:
            self._forwards = forwards
            if forwards and forwards[0] in point.values:
                self.heading = math.copysign(1, forwards[1] * point.tangent[list(point.values).index(forwards[0])])
        self.point, self.items = point, tuple(arrival.shown.items_at(point, self.heading))


def _kept_place(old: Point, before: Presentation, arrival: Arrival, playing: bool) -> Point | None:
    """Return the new curves' point that matches the old cursor, or None if it belongs in the study's own pose."""
    shown, branches = arrival.shown, arrival.shown.result.branches
    same_branch = (
        old.branch < len(branches) and branches[old.branch].length == before.result.branches[old.branch].length
    )
    if arrival.same_study and same_branch:
        return branches[old.branch].at_length(old.arc)
    if arrival.same_study or not pose_at(shown, shown.seed):
        colour = before.colours[old.branch]
        return motion.nearest(branches[shown.colours.index(colour) if colour in shown.colours else 0], old.values)
    if playing and not arrival.sets_pose:  # it has moved on while this answer was being made
        return motion.nearest(branches[0], old.values)
    return None
