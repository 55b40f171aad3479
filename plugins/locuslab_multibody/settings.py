"""What a multibody study says. All is in SI units and world axes, as it is drawn."""

from dataclasses import replace
from typing import Any

from locuslab.plugin import (
    Choice,
    Flag,
    Formula,
    Group,
    Items,
    Name,
    Named,
    Number,
    Setting,
    TableFile,
    Times,
    Values,
    Vector,
)

from .kinds import Key, Offsets
from .loads.imported import columns
from .loads.reactions import AXES, WORLD
from .loads.sharing import DISTRIBUTIONS, LEAST_NORM
from .loads.sums import terms
from .model.chain import GROUND, KINDS, REVOLUTE

_MOST_PARTS = 100


def _joints(p: Values) -> list[str]:
    return [joint.name for joint in p.joints]


def _point(label: str, unit: str = "m", **options: Any) -> Vector:
    return Vector(options.pop("default", [0, 0, 0]), Number(0, unit=unit), label=label, **options)


def _in_time(label: str) -> Vector:
    return Vector([0, 0, 0], Formula("0", ("t",)), label=label)


_BODY = {
    "name": Key("body", required=True),
    "mass": Number(1, 0, label="Mass (kg)", required=True),
    "com": _point("Centre of mass (m)", required=True),
    "inertia": Vector([0, 0, 0], Number(0, 0), ("ixx", "iyy", "izz"), label="Ixx, Iyy, Izz (kg m²)"),
    "products": Vector([0, 0, 0], Number(0), ("ixy", "ixz", "iyz"), label="Ixy, Ixz, Iyz (kg m²)"),
}
_JOINT = {
    "name": Key("joint", required=True),
    "type": Choice(REVOLUTE, KINDS, required=True),
    "parent": Key(GROUND, required=True),
    "child": Key("body", required=True),
    "at": _point("At (m)", required=True),
    "axis": _point("Axis", "", default=[0, 0, 1], optional=True),
    "axis2": _point("Second axis", "", default=[1, 0, 0], optional=True),
}
_POINT = {
    "name": Key("point", required=True),
    "body": Key(GROUND, required=True),
    "at": _point("At (m)", required=True),
}
_LOAD = {
    "body": Key("body", required=True),
    "at": _point("At (m)", required=True),
    "force": _in_time("Force (N)"),
    "moment": _in_time("Moment (N m)"),
}

_ALL: dict[str, Setting] = {
    "bodies": Items(
        [{"name": "arm", "mass": 2, "com": [0.25, 0, 0], "inertia": [0.001, 0.04, 0.04]}],
        Group(settings=_BODY),
        most=_MOST_PARTS,
        required=True,
        section="Chain",
        help="The inertia is about the centre of mass. Ixy is the tensor's own entry, which is -∫xy dm.",
    ),
    "joints": Items(
        [{"name": "pivot", "type": REVOLUTE, "parent": GROUND, "child": "arm", "at": [0, 0, 0], "axis": [0, 1, 0]}],
        Group(settings=_JOINT),
        most=_MOST_PARTS,
        required=True,
        section="Chain",
        help="The axis is fixed in the parent, and a universal joint's second axis in the child.",
    ),
    "loads": Items(
        [],
        Group(settings=_LOAD),
        section="Chain",
        help="Forces and moments in world axes, at a point that a body carries. They may be formulas in t.",
    ),
    "points": Items(
        [],
        Group(settings=_POINT),
        section="Chain",
        help="Points that a body or the ground carries. A measure reads them as x(P), y(P), z(P) and distance(P, Q).",
    ),
    "gravity": _point("Gravity", "m/s²", default=[0, 0, -9.81], section="Chain"),
    "labels": Flag(
        True, label="Show the joints' names", section="Chain", help="One that would cover another is left out."
    ),
    "drives": Named(
        {},
        Formula("0", ("t",)),
        among=_joints,
        in_formulas=False,
        section="Drives",
        hint="Drive a joint…",
        help="The joint's coordinate as a formula in t, in radians or metres from the drawn pose.",
    ),
    "times": Times(
        {"stop": 2, "count": 41},
        section="Drives",
        label="Samples",
        help="Their times in seconds: a list, or so many from zero until an end, such as 41 until 2.",
    ),
    "offsets": Offsets(
        {},
        Number(0),
        among=_joints,
        in_formulas=False,
        implied=lambda p: dict.fromkeys(p.drives, 0),
        section="Move the drives",
        help="What is added to each drive's formula.",
    ),
    "actuators": Items(
        [],
        Name("", _joints),
        optional=True,
        section="Actuators",
        label="Choose them (by default, the driven joints)",
        hint="Add a joint…",
        help="The joints that carry effort. There may be more of them than freedoms.",
    ),
    "platform": Name(
        "",
        lambda p: [body.name for body in p.bodies],
        optional=True,
        section="Actuators",
        label="They are in the legs of a platform",
        shown=lambda p: p.actuators is not None or p.platform is not None,
        help="The body on which the legs push. With spare actuators, their distributions are then compared.",
    ),
    "distribution": Choice(
        LEAST_NORM,
        DISTRIBUTIONS,
        section="Actuators",
        shown=lambda p: p.platform is not None,
        help="The one for which the efforts and the reactions are given.",
    ),
    "axes": Choice(WORLD, AXES, section="Reactions", help="Those of the world, or of each joint's child."),
    "sums": Named(
        {},
        Formula("0", terms),
        section="Reactions",
        hint="Add a sum, such as both = a_fx + b_fx",
        help="A linear combination of components, named joint_fx to joint_mz. It may be known though they are not.",
    ),
    "reactions": TableFile(
        "",
        lambda p, unit: columns(_joints(p)),
        section="Reactions from another program",
        seldom_used=True,
        help="A table of t, joint, fx, fy, fz, mx, my and mz, in world axes, with every joint at each time.",
    ),
    "derivatives": Flag(
        False,
        section="Reactions",
        label="The efforts' derivatives",
        help="By each drive's position, rate and acceleration.",
    ),
    "reading": Name(
        "",
        lambda p: [*_joints(p), *(body.name for body in p.bodies)],
        optional=True,
        section="For a calibration",
        seldom_used=True,
        label="Choose what is read",
        help="A joint's coordinate, or a body's pose. By default, a pin on the ground, or a platform.",
    ),
    "start": Named(
        {},
        Number(0),
        among=_joints,
        in_formulas=False,
        section="Another assembly",
        seldom_used=True,
        hint="Give a joint's rough coordinate…",
        help="Roughly where passive joints are at t = 0, in radians or metres. With none, the drawn assembly is kept.",
    ),
}
_SHAPE = "joints", "drives", "offsets", "reading", "points"  # all that a calibration depends on

SETTINGS = {key: each if key in _SHAPE else replace(each, purpose="view") for key, each in _ALL.items()}
