"""The handles of a machine: the ends of its stroke, its held inputs, the point that it reaches with, and its masses."""

import cmath
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from locuslab.plugin import Changes, Curve, Drive, Floats, Handle, Item, Job, StudyError, Tone

from ...analysis.reach import nearest_pose
from ...model import Kinematics
from ...model.plane import xy
from ...view.bodies import grip
from ...view.hardware import points
from ..building.designing import mechanism_of
from ..building.drives import is_driven
from ..building.inputs import cylinder_travel, limits_of, position_of
from ..building.loading import in_drawing, link_section
from ..building.reading import pose_of
from ..results.workspace import all_limits
from .poses import Poses

_DIAL, _ASIDE = 0.6, 0.07  # of the input link's length, and of the size
_LEAST_DIAL = 0.15  # of the size
_SPIRAL = 0.12  # by which the dial's radius grows in a turn, so that its two ends stay apart


class InputTrack:
    """The line or the arc beside an input, on which each value of its variable has a place."""

    def __init__(self, poses: Poses, name: str) -> None:
        pose, self.name = poses.shown, name
        structure, size = pose.structure, pose.kinematics.size
        self.value, self.turns = pose.values[name], name not in structure.travels
        if name in structure.cylinders:
            first, self._here = (pose.joints[eye] for eye in structure.cylinders[name])
            self._way = (self._here - first) / self.value
        elif name in structure.slots:
            self._here, self._way = pose.joints[structure.slots[name].joint], pose.slots[name].direction
        else:
            joints = structure.links[name].joints
            self._here = pose.joints[structure.pivot(name) or joints[0]]
            arm = max((pose.joints[joint] - self._here for joint in joints), key=abs) or pose.frame(name)[1] * size
            self._way = cmath.rect(max(_DIAL * abs(arm), _LEAST_DIAL * size), cmath.phase(arm))
        self._here += 0 if self.turns else 1j * _ASIDE * size * self._way

    def places(self, low: float, high: float) -> Floats:
        """Return the track between two values."""
        changes = np.linspace(low, high, 2 + min(int(12 * abs(high - low)), 300) * self.turns) - self.value
        if not self.turns:
            return points(self._here + self._way * changes)
        growth = 1 + _SPIRAL * np.linspace(0, min(abs(high - low) / math.tau, 4), len(changes))
        return points(self._here + self._way * np.exp(1j * changes) * growth)

    def value_at(self, place: complex, near: float) -> float:
        """Return the value that a place stands for. Of an angle's, that is the one nearest to `near`."""
        local = (place - self._here) / self._way
        return (
            near + math.remainder(self.value + cmath.phase(local) - near, math.tau)
            if self.turns
            else self.value + local.real
        )


def _stroke(poses: Poses, name: str) -> Iterator[Item]:
    """Yield the range of an input, with a knob at each end."""
    p, track = poses.settings, InputTrack(poses, name)
    if not (span := limits_of(p, name)):
        return
    path = (
        "stroke" if p.stroke and name == poses.shown.structure.input else f"limits.{name}" if name in p.limits else ""
    )
    stated = p.stroke if path == "stroke" else vars(p.limits).get(name)

    def drag(end: int, start: Floats, now: Floats) -> Changes:
        grabbed, value = (track.value_at(complex(*at[:2]), span[end]) for at in (start, now))
        value += span[end] - grabbed
        if value >= span[1] if end == 0 else value <= span[0]:
            raise StudyError("The stroke must keep some length.")
        if stated:
            return {f"{path}.{('from', 'to')[end if stated[0] < stated[1] else 1 - end]}": position_of(p, name, value)}
        closed, opened = cylinder_travel(p, name) or span
        own = {"stroke": value - closed} if end else {"closed": value, "stroke": opened - value}
        return {f"cylinders.{name}.{key}": each for key, each in own.items()}

    places = track.places(*span)
    yield Curve(places, Tone.DRIVEN, 2.0, framed=False)
    for end in (0, 1):
        typed = path or f"cylinders.{name}.{('closed', 'stroke')[end]}"
        hint = f"Change the stroke of {name}"
        yield Handle(
            f"stroke of {name}, end {end}", places[-end], partial(drag, end), hint, colour=Tone.DRIVEN, typed=typed
        )


def _held(poses: Poses, name: str) -> Iterator[Handle]:
    """Yield the grip that moves an input which is held."""
    if handle := grip(poses.shown, name, f"inputs.{name}", name):
        p, own = poses.settings, handle.drag

        def drag(start: Floats, now: Floats) -> Changes:
            drive, (low, high) = own(start, now), limits_of(p, name) or (-math.inf, math.inf)
            assert isinstance(drive, Drive)
            return {f"inputs.{name}": position_of(p, name, min(max(drive.value, low), high))}

        yield replace(handle, drag=drag, typed=f"inputs.{name}")


def _reaching(poses: Poses, joint: str) -> Handle:
    """The handle that takes a point to the pointer, or as near as the inputs' limits and the links allow."""
    p, pose = poses.settings, poses.shown

    def drag(start: Floats, now: Floats) -> Job[Changes]:
        return Job(lambda control: reached(now))

    def reached(now: Floats) -> Changes:
        limits, count = all_limits(p, pose.design), len(pose.structure.parts)
        mechanism = Kinematics(mechanism_of(p))
        place = nearest_pose(mechanism, pose.place[:count], joint, complex(*now[:2]), limits)
        values = dict(zip(pose.structure.parts, place.tolist()))
        changes: dict[str, Any] = {
            f"inputs.{name}": round(position_of(p, name, values[name]), 7) + 0.0 for name in limits
        }
        return changes | {"pose": pose_of(pose.design, place), "pose_lengths": dict(vars(p.lengths))}

    return Handle(f"joints.{joint}", xy(pose.joints[joint]), drag, f"Reach with {joint}", style="grip", rounds="place")


def _centre_of_mass(poses: Poses, link: str, own: complex) -> Handle:
    """The handle that states a centre of mass. An inertia that came from the outline is then stated too."""
    p = poses.settings

    def drag(start: Floats, now: Floats) -> Changes:
        stated, centre = p.masses[link], poses.shown.within(link, complex(*now[:2]))
        changes: dict[str, Any] = {f"masses.{link}.com": list(xy(in_drawing(p, link, centre)))}
        if not stated.com and stated.inertia is None:
            area, _, moment = link_section(p, poses.shown.design, link)
            changes[f"masses.{link}.inertia"] = stated.mass * moment / area
        return changes

    hint, path = f"Move the centre of mass of {link}", f"masses.{link}"
    return Handle(
        path, xy(poses.shown.placed(link, own)), drag, hint, style="grip", shows=f"{path}.com", typed=f"{path}.mass"
    )


def items(poses: Poses, traced: Sequence[str], centres: Mapping[str, complex]) -> Iterator[Item]:
    """Yield the handles, and the strokes' tracks. `centres` has each centre of mass in its link's own frame."""
    p, pose = poses.settings, poses.shown
    yield from (_centre_of_mass(poses, link, own) for link, own in centres.items() if "mass" in p.masses[link])
    inputs = [] if is_driven(p) else pose.design.inputs
    for name in inputs[:1]:
        yield from _stroke(poses, name)
    if inputs[1:] and pose.branch:
        for name in inputs[1:]:
            yield from _held(poses, name)
        yield from (
            _reaching(poses, joint)
            for joint in traced
            if joint in p.traced or joint == p.output or not pose.structure.is_pin(joint)
        )
