"""The tools with which a chain is built by pointing in the 3D view."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, count
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Changes, Floats, Gesture, Point, Result, StudyError, Tool, mechanics

from ..model.chain import FIXED, GROUND, PRISMATIC, REVOLUTE, SPHERICAL
from ..model.parts import joint_types
from ..result import MultibodyResult

_SNAP = 10  # pixels
_KILOGRAMS_A_METRE = 2.0


class _Hit(NamedTuple):
    """A body under the pointer, and the place on it as it is drawn."""

    body: str
    at: Floats


class _Pointer:
    """What the two ends of a gesture point at, in the pose that is shown."""

    def __init__(self, result: Result, cursor: Point | None, gesture: Gesture) -> None:
        p, self._gesture = result.settings, gesture
        self.settings, self.metres = p, mechanics.metres_per(result.length_unit) or 1.0
        self._sights = [each / np.linalg.norm(each) for each in gesture.sights or [np.array([0, 0, -1.0])] * 2]
        self.axis = np.eye(3)[np.abs(self._sights[0]).argmax()]
        """The world's axis that is nearest to the line of sight. New parts lie square to it."""
        self._poses = {body.name: np.eye(4) for body in p.bodies} | {GROUND: np.eye(4)}
        if isinstance(result, MultibodyResult) and result.solved and cursor:
            frames = result.at(cursor).frames
            self._poses |= zip(
                result.model.chain.bodies, mechanics.homogeneous(frames.rotations[0], frames.translations[0])
            )

    @property
    def is_click(self) -> bool:
        return bool(np.linalg.norm(self._gesture.end - self._gesture.start) < _SNAP * self._gesture.pixel)

    def _spots(self, body: str) -> list[Floats]:
        p = self.settings
        joints = [joint.at for joint in p.joints if body in (joint.parent, joint.child)]
        return [np.array(at) for at in (*joints, *(point.at for point in p.points if point.body == body))]

    def _near(self, end: int, body: str) -> Iterator[tuple[float, _Hit]]:
        """Yield a body's joints and points that are under an end, and then places on the bars between them."""
        origin, sight, pose = (self._gesture.start, self._gesture.end)[end], self._sights[end], self._poses[body]

        def seen(at: Floats) -> Floats:
            return np.cross(pose[:3, :3] @ at + pose[:3, 3] - origin, sight) / self._gesture.pixel

        spots = self._spots(body)
        yield from ((off, _Hit(body, at)) for at in spots if (off := float(np.linalg.norm(seen(at)))) < _SNAP)
        centres = [np.array(each.com) for each in self.settings.bodies if each.name == body]
        for first, second in combinations([*spots, *centres] if body != GROUND else [], 2):
            line = seen(second) - seen(first)
            at = first + np.clip(-seen(first) @ line / (line @ line + 1e-9), 0, 1) * (second - first)
            if (off := float(np.linalg.norm(seen(at)))) < _SNAP:
                yield _SNAP + off, _Hit(body, at)

    def hits(self, end: int) -> list[_Hit]:
        """Return each body under the start (0) or the end (1), the nearest first, and of equals the newest."""
        names = [*(body.name for body in reversed(self.settings.bodies)), GROUND]
        found = (min(self._near(end, name), key=lambda each: each[0], default=None) for name in names)
        return [hit for _, hit in sorted(filter(None, found), key=lambda each: round(each[0], 3))]

    def free(self, end: int, through: Floats) -> Floats:
        """Return where an end's line of sight meets the plane through a place that is square to `axis`."""
        origin, sight = (self._gesture.start, self._gesture.end)[end], self._sights[end]
        place = self._gesture.tidy(origin + sight * ((through - origin) @ self.axis) / (sight @ self.axis))
        return place + ((through - place) @ self.axis) * self.axis

    def ends(self) -> tuple[_Hit, _Hit]:
        """Return what each end points at. An end in empty space is on the ground, as deep as the other."""
        first, second = (next(iter(self.hits(end)), None) for end in (0, 1))
        through = hit.at if (hit := first or second) else np.zeros(3)
        return first or _Hit(GROUND, self.free(0, through)), second or _Hit(GROUND, self.free(1, through))

    def new_name(self, word: str, taken: Sequence[str] = ()) -> str:
        p = self.settings
        names = {*taken, *joint_types(p), *(row.name for table in (p.bodies, p.points, p.springs) for row in table)}
        return next(name for number in count(1) if (name := f"{word}{number}") not in names)


def _rows(result: Result, **added: list[dict[str, Any]]) -> Changes:
    """Return the changes that add rows to some tables."""
    return {
        f"{table}.{len(result.settings[table]) + k}": row for table, rows in added.items() for k, row in enumerate(rows)
    }


def _stored(place: Floats) -> list[float]:
    return [float(f"{part:.6g}") + 0.0 for part in place]


def _joint(name: str, kind: str, parent: str, child: str, at: Floats, axis: Floats) -> dict[str, Any]:
    row = {"name": name, "type": kind, "parent": parent, "child": child, "at": _stored(at)}
    return row | ({"axis": _stored(axis)} if kind in (REVOLUTE, PRISMATIC) else {})


def _body(result: Result, cursor: Point | None, gesture: Gesture) -> Changes:
    pointer = _Pointer(result, cursor, gesture)
    if pointer.is_click:
        raise StudyError("drag from its pivot to its end")
    (parent, start), (_, end) = pointer.ends()
    name, line = pointer.new_name("body"), end - start
    mass = float(f"{_KILOGRAMS_A_METRE * np.linalg.norm(line) * pointer.metres:.2g}")
    tensor = mass / 12 * (1.001 * (line @ line) * np.eye(3) - np.outer(line, line))
    body = {"name": name, "mass": mass, "com": _stored((start + end) / 2), "inertia": _stored(tensor.diagonal())}
    return _rows(
        result,
        bodies=[body | {"products": _stored(tensor[np.triu_indices(3, 1)])}],
        joints=[_joint(pointer.new_name("pin"), REVOLUTE, parent, name, start, pointer.axis)],
        points=[{"name": pointer.new_name("end"), "body": name, "at": _stored(end)}],
    )


def _join(kind: str, word: str, result: Result, cursor: Point | None, gesture: Gesture) -> Changes:
    pointer = _Pointer(result, cursor, gesture)
    if not (hits := [hit for hit in pointer.hits(0) if hit.body != GROUND]):
        raise StudyError("begin on a body, at the place of the joint")
    (child, at), axis = hits[0], pointer.axis
    others = [hit.body for hit in (hits if pointer.is_click else pointer.hits(1)) if hit.body != child]
    parent = others[0] if others else GROUND
    if kind != PRISMATIC:
        for k, joint in enumerate(result.settings.joints):  # one that is there already changes its type
            if np.array_equal(joint.at, at) and {joint.parent, joint.child} == {parent, child}:
                return {f"joints.{k}": _joint(joint.name, kind, joint.parent, joint.child, at, axis)}
        return _rows(result, joints=[_joint(pointer.new_name(word), kind, parent, child, at, axis)])
    if pointer.is_click:
        raise StudyError("drag along the rail, and end on the body that carries it")
    line, shoe = pointer.free(1, at) - at, pointer.new_name("shoe")
    line = np.where(np.abs(line) < 0.1 * np.abs(line).max(), 0, line)
    pin = _joint(pointer.new_name("pin"), REVOLUTE, child, shoe, at, axis)
    rail = _joint(pointer.new_name(word), kind, parent, shoe, at, line / np.linalg.norm(line))
    return _rows(result, bodies=[{"name": shoe, "mass": 0, "com": _stored(at)}], joints=[pin, rail])


def _between(table: str, result: Result, cursor: Point | None, gesture: Gesture) -> Changes:
    pointer, points, names = _Pointer(result, cursor, gesture), list[dict[str, Any]](), list[str]()
    (first, second), name = pointer.ends(), pointer.new_name(table.removesuffix("s"))
    if first.body == second.body:
        raise StudyError("drag from one body to another, or to the ground")
    for (body, at), word in ((first, "foot"), (second, "head")):
        known = (each.name for each in result.settings.points if each.body == body and np.array_equal(each.at, at))
        names.append(next(known, "") or pointer.new_name(word))
        if names[-1] not in [each.name for each in result.settings.points]:
            points.append({"name": names[-1], "body": body, "at": _stored(at)})
    row = {"name": name, "points": names} | ({"stiffness": 1000 * pointer.metres} if table == "springs" else {})
    return _rows(result, points=points, **{table: [row]})


def _point(result: Result, cursor: Point | None, gesture: Gesture) -> Changes:
    pointer = _Pointer(result, cursor, gesture)
    (body, start), end = pointer.ends()[0], pointer.free(1, pointer.ends()[0].at)
    return _rows(
        result,
        points=[{"name": pointer.new_name("point"), "body": body, "at": _stored(start if pointer.is_click else end)}],
    )


_WHERE = "Click where two bodies meet, or drag from the joint's place on one to the other. Empty space is the ground."
_SLIDES = "Drag along the rail, from a place on a body, and end on what carries the rail. A shoe is pinned to the body."
_ENDS = "Drag from one body to another. Empty space is the ground."

TOOLS = tuple(
    Tool(name, icon, hint, act, key, group=group, spatial=True)
    for name, icon, hint, act, key, group in (
        ("Body", "vector-line", "Drag from its pivot, on a body or in empty space, to its end.", _body, "B", ""),
        ("Pin", "circle-double", _WHERE, partial(_join, REVOLUTE, "pin"), "J", "Joint"),
        ("Ball", "sphere", _WHERE, partial(_join, SPHERICAL, "ball"), "", "Joint"),
        ("Slide", "arrow-left-right", _SLIDES, partial(_join, PRISMATIC, "rail"), "", "Joint"),
        ("Weld", "link-lock", _WHERE, partial(_join, FIXED, "weld"), "", "Joint"),
        ("Cylinder", "piston", _ENDS, partial(_between, "cylinders"), "C", ""),
        ("Spring", "sine-wave", _ENDS, partial(_between, "springs"), "", ""),
        ("Point", "map-marker-outline", "Click on a body, or drag out from it to the point.", _point, "P", ""),
    )
)
