"""A study's parts as plain bodies and joints: a cylinder is two bodies, a slide and two balls."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from locuslab.plugin import StudyError, Values, excerpt, suggestion

_NOTHING = 0.0, 0.0, 0.0


def index_of(name: str, names: Sequence[str], noun: str, key: str) -> int:
    """Return where a name is among those of some parts. Raises `StudyError`, which blames `key`, if it is not."""
    if name not in names:
        raise StudyError(f"there is no {noun} {excerpt(name)}{suggestion(name, names)}", key)
    return names.index(name)


def ends_of(p: Values, names: Sequence[str], key: str) -> tuple[int, int]:
    """Return the indices of the two points between which a part acts. Raises `StudyError` if it cannot."""
    first, second = (index_of(name, [point.name for point in p.points], "point", key) for name in names)
    if p.points[first].body == p.points[second].body:
        raise StudyError(f"both its ends are on {excerpt(p.points[first].body)}, so it does nothing", key)
    if p.points[first].at == p.points[second].at:
        raise StudyError("its ends are drawn at one place, so it has no direction", key)
    return first, second


def joint_types(p: Values) -> dict[str, str]:
    """Return the type of each joint by name, with those of the cylinders. It asks nothing of the other settings."""
    own = {"": "prismatic", " base": "spherical", " eye": "spherical"}
    cylinders = {each.name + end: kind for each in p.cylinders for end, kind in own.items()}
    return {joint.name: joint.type for joint in p.joints} | cylinders


def _cylinder(p: Values, number: int) -> Iterator[tuple[str, dict[str, Any]]]:
    name, key = p.cylinders[number].name, f"cylinders.{number}"
    indices = ends_of(p, p.cylinders[number].points, f"{key}.points")
    (base, eye), bodies = (p.points[k] for k in indices), (f"{name} barrel", f"{name} rod")
    middle, line = tuple(np.mean([base.at, eye.at], axis=0).tolist()), tuple(np.subtract(eye.at, base.at).tolist())
    for body in bodies:
        yield (
            "bodies",
            {"name": body, "mass": 0.0, "com": middle, "inertia": _NOTHING, "products": _NOTHING, "key": key},
        )
    ball = {"type": "spherical", "axis": None, "axis2": None}
    yield (
        "joints",
        ball
        | {
            "name": f"{name} base",
            "parent": base.body,
            "child": bodies[0],
            "at": base.at,
            "key": f"points.{indices[0]}",
        },
    )
    yield (
        "joints",
        ball
        | {
            "name": name,
            "type": "prismatic",
            "parent": bodies[0],
            "child": bodies[1],
            "at": middle,
            "axis": line,
            "key": key,
        },
    )
    yield (
        "joints",
        ball
        | {"name": f"{name} eye", "parent": bodies[1], "child": eye.body, "at": eye.at, "key": f"points.{indices[1]}"},
    )


def pins_of_strut(joints: Sequence[Any], slide: Any) -> tuple[Any, Any] | None:
    """Return the one other joint of a slide's parent and of its child, if each has just one, on which it can swing."""
    ends = [
        [each for each in joints if each is not slide and body in (each.parent, each.child)]
        for body in (slide.parent, slide.child)
    ]
    swings = all(len(own) == 1 and own[0].type in ("revolute", "universal", "spherical") for own in ends)
    return (ends[0][0], ends[1][0]) if swings and "ground" not in (slide.parent, slide.child) else None


def bend_of(p: Values, joint: Values) -> float:
    """Return the angle between a slide's stated axis and the line of its strut's pins, or NaN if it is in no strut."""
    pins = pins_of_strut(p.joints, joint) if joint.type == "prismatic" and joint.axis else None
    if not pins or not (line := np.subtract(pins[1].at, pins[0].at)).any():
        return np.nan
    return float(np.arctan2(np.linalg.norm(np.cross(line, joint.axis)), abs(line @ joint.axis)))


def _aimed(p: Values, joint: Values) -> dict[str, Any]:
    """Return what changes in a slide that states no axis: it lies on the line between its strut's pins."""
    pins = pins_of_strut(p.joints, joint) if joint.type == "prismatic" and joint.axis is None else None
    if not pins or not (line := np.subtract(pins[1].at, pins[0].at)).any():
        return {}
    share = np.clip(np.subtract(joint.at, pins[0].at) @ line / (line @ line), 0.2, 0.8)
    return {"axis": tuple(line.tolist()), "at": tuple((pins[0].at + share * line).tolist())}


@lru_cache(maxsize=16)
def plain_parts(p: Values) -> Values:
    """Return the settings with the cylinders among the bodies and the joints, each of which has its row's `key`."""
    rows = {
        "bodies": [vars(body) | {"key": f"bodies.{k}"} for k, body in enumerate(p.bodies)],
        "joints": [vars(joint) | _aimed(p, joint) | {"key": f"joints.{k}"} for k, joint in enumerate(p.joints)],
    }
    for number in range(len(p.cylinders)):
        for table, row in _cylinder(p, number):
            rows[table].append(row)
    return Values(vars(p) | {table: tuple(map(Values, own)) for table, own in rows.items()})
