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
    Item,
    StudyError,
    Tone,
    Typed,
    Values,
    Vector,
)

from ..model.plane import xy
from ..view.pose import LinkagePose
from .changes import changes_of
from .draft import Draft

_PLACE = Vector([0, 0], Coordinate(0), "xy")
_ALONG_SLOT = 0.15  # the slope by which a hand strays
_ROUND_ANGLE, _NEAR_ROUND = 15, 2  # degrees


def aimed_angle(way: complex) -> float:
    """Return a direction in degrees, as round as the pointer can mean it."""
    angle = math.degrees(cmath.phase(way))
    off = math.remainder(angle, _ROUND_ANGLE)
    return float(round(angle - off)) if abs(off) < _NEAR_ROUND else round(angle, 1)


def handles(p: Values, pose: LinkagePose) -> list[Item]:
    """Return the handles by which a linkage's joints, lengths and slots are changed."""

    def move(joint: str, place: complex) -> Changes:
        draft = Draft(p, pose)
        draft.move(joint, place)
        return changes_of(draft)

    def turn(slot: str, angle: float) -> Changes:
        draft = Draft(p, pose)
        draft.turn(slot, angle)
        return changes_of(draft)

    def drag_joint(joint: str, start: Floats, now: Floats) -> Changes:
        place = pose.short_of_flip(joint, Draft(p, pose).allowed(joint, complex(*now[:2]), _ALONG_SLOT))
        return move(joint, place)

    def drag_slot(slot: str, start: Floats, now: Floats) -> Changes:
        return turn(slot, aimed_angle(complex(*now[:2]) - pose.joints[pose.structure.slots[slot].joint]))

    def aim(slot: str, typed: Typed) -> Changes:
        return {**turn(slot, typed.value), f"slots.{slot}.angle": typed.stored}

    def put(joint: str, typed: Typed) -> Changes:
        place = complex(*typed.value)
        if abs(Draft(p, pose).allowed(joint, place) - place) > 1e-6 * pose.kinematics.size:
            raise StudyError(f"A locked length keeps {joint} from there.")
        return {**move(joint, place), f"joints.{joint}": typed.stored}

    def ask_place(joint: str) -> Ask:
        text = ", ".join(f"{round(part, 10) + 0.0:.8g}" for part in xy(pose.joints[joint]))
        return Ask(f"{joint}: x, y", text, partial(put, joint), _PLACE)

    def ask_angle(slot: str) -> Ask:
        text = f"{round(math.degrees(cmath.phase(pose.slots[slot].direction)), 10) + 0.0:.8g}"
        return Ask(f"Angle of {slot}", text, partial(aim, slot), Angle(0))

    items: list[Item] = []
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
        drag, ask = partial(drag_slot, slot), partial(ask_angle, slot)
        items.append(
            Handle(
                f"slots.{slot}",
                xy(line.end),
                drag,
                f"Turn {slot}",
                colour=Tone.Z,
                rounds="place",
                shows=f"slots.{slot}.angle",
                typed=ask,
            )
        )
    return items
