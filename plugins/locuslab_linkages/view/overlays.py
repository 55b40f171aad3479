"""What is drawn over a pose: its other assemblies, the ways on from a change point, and arrows."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from locuslab.plugin import LENGTH, Arrow, Branch, CurveResult, Item, Marker, Point, Tone, unit_text

from ..analysis.change_points import other_ways
from ..analysis.rates import Rates
from ..model import Kinematics
from ..model.plane import xy
from .bodies import ghost
from .pose import LinkagePose

_SAME_POSE = 1e-6  # of the size
_NEAR_CHANGE, _AHEAD = 0.015, 0.04  # of a branch's length
_ARROW = 0.5  # of the size, at a high speed of the circuit
_KINDS = {"velocity": ("velocities", Tone.Z, "/s"), "acceleration": ("accelerations", Tone.X, "/s²")}


def _ring_place(pose: LinkagePose, ghost_pose: LinkagePose, tracer: str, rings: list[complex]) -> complex:
    """Choose the joint of a ghost on which its ring can be clicked.

    That is the tracer, unless it is crowded by a joint of the present pose or by one of the earlier `rings`.
    Otherwise it is the joint with most room.
    """
    taken = [*pose.joints.values(), *rings]
    room = {joint: min(abs(place - other) for other in taken) for joint, place in ghost_pose.joints.items()}
    roomiest = max(room, key=room.__getitem__)
    return ghost_pose.joints[tracer if room[tracer] > room[roomiest] / 4 else roomiest]


def _choices(pose: LinkagePose, points: Iterable[Point], tracer: str, legend: str) -> Iterator[Item]:
    """A ghost of the linkage at each point, with a ring that moves the cursor there."""
    rings: list[complex] = []
    for point in points:
        ghost_pose = LinkagePose(pose.kinematics, point.place)
        rings.append(_ring_place(pose, ghost_pose, tracer, rings))
        yield from ghost(ghost_pose, point.branch)
        yield Marker(xy(rings[-1]), "ring", point.branch, legend, point)


def assemblies(result: CurveResult, pose: LinkagePose, cursor: Point, tracer: str) -> Iterator[Item]:
    """Ghosts of the other assemblies at the cursor's input."""
    input, kinematics = pose.structure.input, pose.kinematics
    here = kinematics.joints(pose.place)
    others = [
        point
        for branch in result.branches
        for point in branch.at_value(input, cursor[input])
        if np.abs(kinematics.joints(point.place) - here).max() > _SAME_POSE * kinematics.size
    ]
    return _choices(pose, others, tracer, "Other assembly")


def ways_on(result: CurveResult, pose: LinkagePose, cursor: Point, tracer: str) -> Iterator[Item]:
    """At a change point, a ghost a little way along the other branch in each direction."""
    ahead = []
    for way in other_ways(result, cursor, _NEAR_CHANGE * result.branches[cursor.branch].length):
        branch = result.branches[way.branch]
        ahead += [branch.at_length(way.arc + sign * _AHEAD * branch.length) for sign in (-1, 1)]
    return _choices(pose, ahead, tracer, "Other way on")


@lru_cache(maxsize=8)
def _scale(kinematics: Kinematics, branch: Branch, field: str, speed: float) -> float:
    """Return one scale for a whole circuit's arrows, so that they can be compared. Dead points must not set it."""
    greatest = np.abs(getattr(Rates(kinematics, branch, speed), field)).max(axis=1)
    known = greatest[np.isfinite(greatest)]
    high = min(known.max(), 2 * float(np.median(known))) if len(known) else 0.0
    return _ARROW * kinematics.size / high if high else 0.0


def arrows(result: CurveResult, pose: LinkagePose, cursor: Point, tracer: str, speed: float) -> Iterator[Item]:
    """Yield the arrows of velocity or acceleration that the study asks for. They point the way that it plays."""
    rates = Rates(pose.kinematics, cursor, math.copysign(speed, cursor.tangent[pose.kinematics.input]))
    for kind, (field, tone, per) in _KINDS.items():
        if result.settings.arrows not in (kind, "both"):
            continue
        scale = _scale(pose.kinematics, result.branches[cursor.branch], field, speed)
        for (joint, place), vector in zip(pose.joints.items(), getattr(rates, field).tolist()):
            if abs(vector) * scale > _SAME_POSE * pose.kinematics.size:
                size = f"{float(f'{abs(vector):.4g}'):g} {unit_text(LENGTH + per, result.length_unit)}"
                yield Arrow(
                    xy(place),
                    xy(vector * scale),
                    tone,
                    kind.capitalize(),
                    size if joint == tracer else "",
                    size,
                    kind == "velocity",
                )
