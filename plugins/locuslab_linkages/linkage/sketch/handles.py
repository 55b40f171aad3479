"""Dragging a linkage's joints, and turning its slots."""

import cmath
import math
from functools import partial

from locuslab.plugin import (
    Angle,
    Ask,
    Changes,
    Coordinate,
    Floats,
    Handle,
    StudyError,
    Tone,
    Typed,
    Vector,
)

from ...model import GROUND
from ...model.plane import xy
from ..building.reading import drawn_angle
from .changes import changes_of
from .draft import Draft
from .poses import Poses

_PLACE = Vector([0, 0], Coordinate(0), "xy")
_ALONG_SLOT = 0.15  # the slope by which a hand strays
_ROUND_ANGLE, _NEAR_ROUND = 15, 2  # degrees


def aimed_angle(way: complex) -> float:
    """Return a direction in degrees, as round as the pointer can mean it."""
    angle = math.degrees(cmath.phase(way))
    off = math.remainder(angle, _ROUND_ANGLE)
    return float(round(angle - off)) if abs(off) < _NEAR_ROUND else round(angle, 1)


def plain_text(value: float) -> str:
    """Write a number for the user to edit, without what is only rounding."""
    return f"{round(value, 10) + 0.0:.8g}"


def handles(poses: Poses) -> list[Handle]:
    """Return the handles by which a linkage's joints and slots are changed. What is typed is of the drawn pose."""
    p, pose = poses.settings, poses.shown

    def drag_joint(joint: str, start: Floats, now: Floats) -> Changes:
        shown, draft = Draft(p, pose), poses.draft()
        place = pose.short_of_flip(joint, shown.allowed(joint, complex(*now[:2]), _ALONG_SLOT))
        if poses.displaced:
            shown.joints[joint] = place
            for link in (
                link for link in shown.links_at(joint) if link in draft.pose and joint not in shown.links[GROUND]
            ):
                draft.pose[link] += math.remainder(
                    math.degrees(drawn_angle(shown.links[link], shown.joints)) - draft.pose[link], 360
                )
            place = poses.drawn.short_of_flip(joint, poses.redrawn(joint, place))
        draft.move(joint, place)
        return changes_of(draft)

    def turn(slot: str, angle: float, radius: float | None = None) -> Changes:
        draft = poses.draft()
        draft.turn(slot, angle)
        draft.slots[slot].radius = radius or draft.slots[slot].radius
        return changes_of(draft)

    def drag_slot(slot: str, start: Floats, now: Floats) -> Changes:
        joint, on, _, curved = pose.structure.slots[slot]
        way = complex(*now[:2]) - pose.joints[joint]
        if not curved:
            return turn(slot, aimed_angle(way * cmath.rect(1, math.radians(poses.turn(on)))))
        radius = math.copysign(float(f"{abs(way):.9g}"), p.slots[slot].radius)
        return turn(slot, math.degrees(cmath.phase(-1j * way * radius)) + poses.turn(on), radius)

    def aim(slot: str, typed: Typed) -> Changes:
        return {**turn(slot, typed.value), f"slots.{slot}.angle": typed.stored}

    def put(joint: str, typed: Typed) -> Changes:
        place, draft = complex(*typed.value), poses.draft()
        if abs(draft.allowed(joint, place) - place) > 1e-6 * pose.kinematics.size:
            raise StudyError(f"A locked length keeps {joint} from there.")
        draft.move(joint, place)
        return {**changes_of(draft), f"joints.{joint}": typed.stored}

    def ask_place(joint: str) -> Ask:
        text = ", ".join(map(plain_text, xy(poses.drawn.joints[joint])))
        moved = abs(poses.drawn.joints[joint] - pose.joints[joint]) > 1e-6 * pose.kinematics.size
        return Ask(f"{joint}{' as drawn' * moved}: x, y", text, partial(put, joint), _PLACE)

    def ask_angle(slot: str) -> Ask:
        text = plain_text(math.degrees(cmath.phase(poses.drawn.slots[slot].direction)))
        return Ask(f"Angle of {slot}", text, partial(aim, slot), Angle(0))

    items: list[Handle] = []
    for joint, place in pose.joints.items():
        hint = f"{joint} is locked" if joint in p.locked else f"Move {joint}"
        drag, ask = partial(drag_joint, joint), partial(ask_place, joint)
        items.append(
            Handle(
                f"joints.{joint}",
                xy(place),
                drag,
                hint,
                style="grip",
                rounds="place",
                shows=f"joints.{joint}",
                typed=ask,
            )
        )
    for slot, line in pose.slots.items():
        path, drag, radius = f"slots.{slot}", partial(drag_slot, slot), p.slots[slot].radius
        knob = partial(Handle, path, drag=drag, colour=Tone.Z, rounds="place")
        if radius is None:
            items.append(knob(xy(line.end), hint=f"Turn {slot}", shows=f"{path}.angle", typed=partial(ask_angle, slot)))
        else:
            centre, shown = pose.joints[p.slots[slot].joint] + 1j * radius * line.direction, f"{path}.radius"
            items.append(knob(xy(centre), hint=f"Move the centre of {slot}", shows=shown, typed=shown))
    return items
