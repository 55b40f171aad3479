"""Read MotionGen's files."""

import json
from pathlib import Path
from typing import Any

from locuslab.plugin import Imported, StudyError, counted, excerpt, read_text

from ..model import GROUND
from .parts import Input, Parts, number

_LEFT_OUT = {
    "slots": "slot",
    "cylinders": "cylinder",
    "measurements": "measurement",
    "shapes": "shape",
    "images": "image",
}


def _rows(holder: dict[str, Any], key: str) -> list[dict[str, Any]]:
    rows = holder.get(key) or []
    if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        raise StudyError(f"its {key} must be a list of objects, not {excerpt(rows)}")
    return rows


def _document(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise StudyError(f"it is not valid JSON: {error}") from None
    if not (isinstance(document, dict) and isinstance(document.get("mechanism"), dict)):
        raise StudyError("it has no 'mechanism'")
    return document


def read(path: Path) -> Imported:
    """Return the study of a `.motiongen` file. Raises `StudyError`."""
    document, parts, names = _document(path), Parts(), dict[str, str]()
    mechanism = document["mechanism"]

    def joint_of(key: Any) -> str:
        if str(key) not in names:
            raise StudyError(f"no joint has the id {excerpt(key)}")
        return names[str(key)]

    for joint in _rows(mechanism, "joints"):
        name = parts.add_joint(complex(*(number(joint.get(axis), f"a joint's {axis}") for axis in "xy")))
        names[str(joint.get("id"))] = name
        parts.traced += [name] * bool(joint.get("isShowCurve"))
    for link in _rows(mechanism, "links"):
        if not isinstance(keys := link.get("jointIds"), list):
            raise StudyError("a link has no list of 'jointIds'")
        name = parts.add_link(map(joint_of, keys))
        parts.weld([GROUND, name] if link.get("isGround") else [])
    for joint in _rows(mechanism, "joints"):
        parts.weld(parts.holders(joint_of(joint.get("id"))) if joint.get("isWelded") else [])
    for actuator in _rows(mechanism, "actuators"):
        if actuator.get("type") != "rotary":
            parts.notes.append(f"Left out an actuator of the type {excerpt(actuator.get('type'))}.")
            continue
        at, start, end = (joint_of(actuator.get(key)) for key in ("at", "from", "to"))
        sides = [link for joint in (end, start) for link in parts.holders(at, joint)[:1] if link != GROUND]
        speed = number(actuator.get("velocity") or 0, "an actuator's velocity") / 6
        parts.inputs += [Input(link, speed) for link in sides[:1]]
        if sides[1:]:
            parts.notes.append(f"The actuator at {at} turns {sides[0]} against the ground, and not against {sides[1]}.")
        if (actuator.get("min", 0), actuator.get("max", 360)) != (0, 360):
            parts.notes.append(f"Left out the range of the actuator at {at}.")
    for key, noun in _LEFT_OUT.items():
        if isinstance(rows := mechanism.get(key) or document.get(key), list) and rows:
            parts.notes.append(f"Left out {counted(len(rows), noun)}.")
    return parts.imported()
