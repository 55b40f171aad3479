"""The graph of bodies and joints: a spanning tree, the loops that the other joints close, and idle spins."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import StudyError, Values, excerpt, mechanics

from .parts import index_of, plain_parts

GROUND = "ground"
REVOLUTE, PRISMATIC, CYLINDRICAL, UNIVERSAL, SPHERICAL, FIXED = KINDS = (
    "revolute",
    "prismatic",
    "cylindrical",
    "universal",
    "spherical",
    "fixed",
)
COORDINATES = {
    REVOLUTE: ("angle",),
    PRISMATIC: ("slide",),
    CYLINDRICAL: ("angle", "slide"),
    UNIVERSAL: ("angle", "angle 2"),
    SPHERICAL: (),
    FIXED: (),
}
QUATERNION = "wxyz"


class Joint(NamedTuple):
    """A joint as it is drawn. Bodies are numbered from 1, with the ground as 0, and axes are of unit length."""

    name: str
    kind: str
    parent: int
    child: int
    at: mechanics.Components
    axis: mechanics.Components
    axis2: mechanics.Components
    key: str = ""
    """The path of the row that says where it is."""

    @property
    def coordinates(self) -> list[str]:
        """The names of the joint's angles and slides. A spherical joint has none."""
        return [f"{self.name} {part}" for part in COORDINATES[self.kind]]

    @property
    def quaternion(self) -> list[str]:
        """The names of the variables that orient the outer body of a spherical joint in the tree, in the world."""
        return [f"{self.name} turn {part}" for part in QUATERNION]

    def across(self, pose: mechanics.RigidTransform, x: Mapping[str, Any], sign: int = 1) -> mechanics.RigidTransform:
        """Return the child's pose from the parent's, or with a `sign` of -1 the parent's from the child's."""
        if self.kind == SPHERICAL:
            return pose.with_rotation(mechanics.Quaternion(*[x[name] for name in self.quaternion]), self.at)
        for part, name in [*zip(COORDINATES[self.kind], self.coordinates)][::sign]:
            axis, value = self.axis2 if part == "angle 2" else self.axis, sign * x[name]
            pose = pose.translated(axis, value) if part == "slide" else pose.rotated(self.at, axis, value)
        return pose


class IdleSpin(NamedTuple):
    """A link that can spin about the line of its two spherical joints, `first` and `second`. `body` holds the first."""

    body: int
    first: int
    second: int


class Coupling(NamedTuple):
    """Gears or a rack: the coordinate of the joint `second` is `ratio` times that of `first`."""

    first: int
    second: int
    ratio: float
    weight: float
    """What makes its equation one of order one."""


class BodyPoint(NamedTuple):
    """A named point that a body carries, where it is drawn."""

    name: str
    body: int
    at: mechanics.Components


class Chain(NamedTuple):
    """The kinematics of rigid bodies and joints. Its floats become symbols when its closure is recorded."""

    bodies: tuple[str, ...]  # the ground first
    joints: tuple[Joint, ...]
    tree: tuple[tuple[int, int], ...]  # outwards: a joint, and 1 if its child is the outer body or else -1
    cuts: tuple[int, ...]  # the joints that are not in the tree: each closes a loop
    spins: tuple[IdleSpin, ...]
    centre: mechanics.Components
    size: float  # the diagonal of the box round the joints, which makes lengths comparable with angles
    points: tuple[BodyPoint, ...] = ()
    couplings: tuple[Coupling, ...] = ()

    @property
    def balls(self) -> list[tuple[Joint, int]]:
        """The spherical joints in the spanning tree, each with its outer body."""
        steps = ((self.joints[k], sign) for k, sign in self.tree)
        return [(each, each.child if sign > 0 else each.parent) for each, sign in steps if each.kind == SPHERICAL]

    @property
    def hub(self) -> int:
        """The body that has the most joints."""
        ends = [end for joint in self.joints for end in (joint.parent, joint.child) if end]
        return max(reversed(ends), key=ends.count)

    @property
    def effector(self) -> int:
        """The body that does the work: the last of an open chain, or else the hub."""
        last, sign = self.tree[-1]
        outermost = self.joints[last].child if sign > 0 else self.joints[last].parent
        return self.hub if self.cuts else outermost

    def drawn(self) -> dict[str, float]:
        """Return the value of every variable in the drawn pose, by name."""
        turns = {
            name: value for joint, _ in self.balls for name, value in zip(joint.quaternion, mechanics.Quaternion())
        }
        return {name: 0.0 for joint in self.joints for name in joint.coordinates} | turns

    def poses(self, x: Mapping[str, Any]) -> list[mechanics.RigidTransform]:
        """Return for each body the transform from where it is drawn to where the variables `x` put it."""
        poses = [mechanics.RigidTransform()] * len(self.bodies)
        for k, sign in self.tree:
            inner, outer = (self.joints[k].parent, self.joints[k].child)[::sign]
            poses[outer] = self.joints[k].across(poses[inner], x, sign)
        return poses

    def outputs(self, x: Mapping[str, Any]) -> dict[str, Any]:
        """Return where the variables `x` put each named point, which a traced point has as `points.NAME`."""
        poses = self.poses(x) if self.points else []
        return {"points": {point.name: poses[point.body].apply(point.at) for point in self.points}}

    def closure(self, x: Mapping[str, Any]) -> list[Any]:
        """Return residuals that are zero where all loops close and no idle link is twisted. Lengths are in `size`s."""
        # About the centre there is less rounding.
        joints = tuple(joint._replace(at=mechanics.subtract(joint.at, self.centre)) for joint in self.joints)
        poses, rows = self._replace(joints=joints).poses(x), list[Any]()
        for joint in (joints[k] for k in self.cuts):
            parent, child = poses[joint.parent], poses[joint.child]
            if joint.kind == SPHERICAL:
                turn, gap = mechanics.Components(), mechanics.subtract(child.apply(joint.at), parent.apply(joint.at))
            else:
                turn, gap = joint.across(parent, x).twist_to(child, joint.at)
            rows += [*turn, *mechanics.scale(gap, 1 / self.size)]
        rows += [mechanics.dot(poses[body].rotation, poses[body].rotation) - 1 for _, body in self.balls]
        for body, first, second in self.spins:
            line = mechanics.subtract(joints[second].at, joints[first].at)
            rows.append(mechanics.dot(poses[body].rotation[1:], line) / np.sqrt(mechanics.dot(line, line)))
        for first, second, ratio, weight in self.couplings:
            rows.append(weight * (x[joints[second].coordinates[0]] - ratio * x[joints[first].coordinates[0]]))
        return rows


def chain_of(p: Values) -> Chain:
    """Return the chain that a study's settings state. Raises `StudyError` if its bodies and joints make none."""
    if not (p.bodies and (p.joints or p.cylinders)):
        cause = "there is none yet. Add a body, and a joint that holds it to the ground"
        raise StudyError(cause, "joints" if p.bodies else "bodies")
    points = _points(p, (GROUND, *(body.name for body in p.bodies)))
    p = plain_parts(p)
    bodies = (GROUND, *(body.name for body in p.bodies))
    _check_names([(body.key, body.name) for body in p.bodies], {GROUND})
    _check_names([(joint.key, joint.name) for joint in p.joints], ())
    joints = tuple(_joint(joint, bodies, joint.key) for joint in p.joints)
    if all(joint.kind == FIXED for joint in joints):
        raise StudyError("all are welds, so nothing moves", "joints")
    tree, places = _tree(joints, bodies), np.array([joint.at for joint in joints])
    cuts = tuple(sorted({*range(len(joints))} - {k for k, _ in tree}))
    size = float(np.linalg.norm(np.ptp(places, axis=0)))
    size = size or max(float(np.linalg.norm(body.com - places[0])) for body in p.bodies) or 1.0
    couplings = tuple(_coupling(each, joints, size, f"couplings.{k}") for k, each in enumerate(p.couplings))
    return Chain(
        bodies, joints, tree, cuts, _spins(joints), tuple(places.mean(axis=0).tolist()), size, points, couplings
    )


def _coupling(stated: Values, joints: Sequence[Joint], size: float, key: str) -> Coupling:
    ends = [index_of(name, [joint.name for joint in joints], "joint", f"{key}.joints") for name in stated.joints]
    for joint in (joints[k] for k in ends):
        if joint.kind not in (REVOLUTE, PRISMATIC):
            cause = f"{excerpt(joint.name)} is {joint.kind}; only a revolute or a prismatic joint can be coupled"
            raise StudyError(cause, f"{key}.joints")
    if ends[0] == ends[1]:
        raise StudyError("couples a joint to itself", f"{key}.joints")
    if not stated.ratio:
        raise StudyError("must not be zero; to hold a joint still, make it fixed", f"{key}.ratio")
    first, second = (size if joints[k].kind == PRISMATIC else 1.0 for k in ends)
    return Coupling(ends[0], ends[1], stated.ratio, 1 / max(abs(stated.ratio) * first, second))


def _points(p: Values, bodies: Sequence[str]) -> tuple[BodyPoint, ...]:
    _check_names([(f"points.{k}", point.name) for k, point in enumerate(p.points)], ())
    return tuple(
        BodyPoint(point.name, index_of(point.body, bodies, "body", f"points.{k}.body"), point.at)
        for k, point in enumerate(p.points)
    )


def _check_names(rows: Sequence[tuple[str, str]], taken: Collection[str]) -> None:
    """Raise `StudyError` if a name of some rows, each a key and a name, is there twice or is `taken`."""
    for k, (key, name) in enumerate(rows):
        if name in taken or any(name == other for _, other in rows[:k]):
            raise StudyError(f"the name {excerpt(name)} is taken", f"{key}.name")


def _unit(vector: mechanics.Components, key: str) -> mechanics.Components:
    if not (longest := max(map(abs, vector))):
        raise StudyError("an axis needs a direction, and this one is zero", key)
    scaled = np.divide(vector, longest)
    return tuple((scaled / np.linalg.norm(scaled)).tolist())


def _joint(stated: Values, bodies: Sequence[str], path: str) -> Joint:
    parent, child = (index_of(stated[end], bodies, "body", f"{path}.{end}") for end in ("parent", "child"))
    if stated.parent == stated.child:
        raise StudyError(f"joins {excerpt(stated.child)} to itself", path)
    needed = {SPHERICAL: (), FIXED: (), UNIVERSAL: ("axis", "axis2")}.get(stated.type, ("axis",))
    for key in needed:
        if stated[key] is None:
            raise StudyError(f"is missing, and a {stated.type} joint needs it", f"{path}.{key}")
    axis, axis2 = (_unit(stated[key], f"{path}.{key}") if key in needed else () for key in ("axis", "axis2"))
    if axis2 and np.linalg.norm(np.cross(axis, axis2)) < 1e-6:
        raise StudyError("must not be parallel to the first axis", f"{path}.axis2")
    return Joint(stated.name, stated.type, parent, child, stated.at, axis, axis2, path)


def _tree(joints: Sequence[Joint], bodies: Sequence[str]) -> tuple[tuple[int, int], ...]:
    """Choose a spanning tree with short paths and few spherical joints, since one that is cut needs no variables."""
    depths, tree = {0: 0}, list[tuple[int, int]]()
    while len(depths) < len(bodies):
        steps = [
            (joint.kind == SPHERICAL, depths[inner], k, sign, outer)
            for k, joint in enumerate(joints)
            for sign, inner, outer in ((1, joint.parent, joint.child), (-1, joint.child, joint.parent))
            if inner in depths and outer not in depths
        ]
        if not steps:
            loose = min({*range(len(bodies))} - {*depths})
            raise StudyError(f"no joints lead from {excerpt(bodies[loose])} to the ground", f"bodies.{loose - 1}")
        _, depth, k, sign, outer = min(steps)
        depths[outer] = depth + 1
        tree.append((k, sign))
    return tuple(tree)


def joined(body: int, joints: Sequence[Joint]) -> frozenset[int]:
    """Return the bodies that these joints connect with `body`, including itself."""
    group, size = {body}, 0
    while len(group) > size:
        size = len(group)
        for joint in joints:
            if joint.parent in group or joint.child in group:
                group |= {joint.parent, joint.child}
    return frozenset(group)


def links_of(joints: Sequence[Joint]) -> dict[frozenset[int], list[int]]:
    """Return each moving link with the joints at its ends. A link is one body, or a strut of several that slide."""
    sliding = [joint for joint in joints if joint.kind in (PRISMATIC, CYLINDRICAL, FIXED)]
    links = {joined(body, sliding) for joint in joints for body in (joint.parent, joint.child)}
    return {
        link: [k for k, joint in enumerate(joints) if (joint.parent in link) != (joint.child in link)]
        for link in sorted((link for link in links if 0 not in link), key=min)
    }


def _is_ball(joints: Sequence[Joint], link: Collection[int], k: int) -> bool:
    """Tell whether a link can turn any way at its joint `k`: that is a ball, or begins a gimbal of pins."""
    body, axes = joints[k].parent if joints[k].child in link else joints[k].child, list[mechanics.Components]()
    while joints[k].kind in (REVOLUTE, UNIVERSAL):
        axes += filter(None, (joints[k].axis, joints[k].axis2))
        further = [n for n, joint in enumerate(joints) if n != k and body in (joint.parent, joint.child)]
        if len(axes) >= 3 or not body or len(further) != 1 or joints[further[0]].at != joints[k].at:
            break
        k = further[0]
        body = joints[k].parent + joints[k].child - body
    return len(axes) == 3 == mechanics.rank(np.array(axes)) if axes else joints[k].kind == SPHERICAL


def _spins(joints: Sequence[Joint]) -> tuple[IdleSpin, ...]:
    """Find the links that can spin idly about the line between two balls."""
    spins = []
    for link, ends in links_of(joints).items():
        balls = [joints[k] for k in ends]
        if len(ends) == 2 and balls[0].at != balls[1].at and all(_is_ball(joints, link, k) for k in ends):
            spins.append(IdleSpin(balls[0].child if balls[0].child in link else balls[0].parent, *ends))
    return tuple(spins)
