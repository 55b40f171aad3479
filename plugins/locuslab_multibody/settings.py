"""What a multibody study says. All is in world axes, as it is drawn, with lengths in its unit or else in metres."""

from dataclasses import replace
from typing import Any

from locuslab.plugin import (
    LENGTH,
    Angle,
    Choice,
    Drives,
    File,
    Flag,
    Formula,
    Group,
    Interval,
    Items,
    Name,
    Named,
    Number,
    Setting,
    TableFile,
    Text,
    Times,
    Values,
    Vector,
)

from .drives import LAW, slides, table_columns
from .kinds import InUnits, Key, Limits, Offsets
from .loads import compared
from .loads.imported import columns
from .loads.reactions import AXES, WORLD
from .loads.sharing import DISTRIBUTIONS, LEAST_NORM
from .loads.sums import terms
from .model.chain import GROUND, KINDS, PRISMATIC, REVOLUTE
from .model.parts import joint_types

_MOST_PARTS = 100


def _joints(p: Values) -> list[str]:
    return list(joint_types(p))


def _pins_and_slides(p: Values) -> list[str]:
    return [name for name, kind in joint_types(p).items() if kind in (REVOLUTE, PRISMATIC)]


def _point(label: str, unit: str = LENGTH, **options: Any) -> Vector:
    return Vector(options.pop("default", [0, 0, 0]), InUnits(0, unit=unit), label=label, **options)


def _in_time(label: str) -> Vector:
    return Vector([0, 0, 0], Formula("0", ("t",)), label=label)


_BODY = {
    "name": Key("body", required=True),
    "mass": Number(1, 0, label="Mass (kg)", required=True),
    "com": _point("Centre of mass", required=True),
    "inertia": Vector([0, 0, 0], Number(0, 0), ("ixx", "iyy", "izz"), label="Ixx, Iyy, Izz (kg × length²)"),
    "products": Vector([0, 0, 0], Number(0), ("ixy", "ixz", "iyz"), label="Ixy, Ixz, Iyz (kg × length²)"),
}
_JOINT = {
    "name": Key("joint", required=True),
    "type": Choice(REVOLUTE, KINDS, required=True),
    "parent": Key(GROUND, required=True),
    "child": Key("body", required=True),
    "at": _point("At", required=True),
    "axis": _point("Axis", "", default=[0, 0, 1], optional=True),
    "axis2": _point("Second axis", "", default=[1, 0, 0], optional=True),
}
_POINT = {
    "name": Key("point", required=True),
    "body": Key(GROUND, required=True),
    "at": _point("At", required=True),
}
_ENDS = Vector(["a", "b"], Key("point"), ("from", "to"), label="Points", required=True)
_CYLINDER = {"name": Key("cylinder", required=True), "points": _ENDS}
_SPRING = {
    "name": Key("spring", required=True),
    "points": _ENDS,
    "stiffness": InUnits(0, 0, unit=f"N/{LENGTH}", required=True),
    "free_length": InUnits(1, 0, unit=LENGTH, optional=True),
    "damping": InUnits(0, 0, unit=f"N s/{LENGTH}"),
}
_COUPLING = {
    "joints": Vector(["a", "b"], Key("joint"), ("first", "second"), label="Joints", required=True),
    "ratio": Number(1, required=True),
}
_MESH = {
    "body": Key(GROUND, required=True),
    "file": Text("part.stl", 1000, required=True),
    "at": _point("At"),
    "rotation": Vector([0, 0, 0], Angle(0), label="Rotation (°)"),
    "scale": Vector([1, 1, 1], Number(1)),
}
_LOAD = {
    "body": Key("body", required=True),
    "at": _point("At", required=True),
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
    "cylinders": Items(
        [],
        Group(settings=_CYLINDER),
        most=_MOST_PARTS,
        section="Cylinders, springs and gears",
        help="Each has a ball at both of its points, and no mass. Its name is that of its slide, which can be driven.",
    ),
    "springs": Items(
        [],
        Group(settings=_SPRING),
        most=_MOST_PARTS,
        section="Cylinders, springs and gears",
        help="Between two points, each with a damper beside it. With no free length, it is slack as it is drawn.",
    ),
    "couplings": Items(
        [],
        Group(settings=_COUPLING),
        most=_MOST_PARTS,
        section="Cylinders, springs and gears",
        help="The second joint moves ratio times as far as the first, in radians and lengths. A rotor is a body.",
    ),
    "meshes": Items(
        [],
        Group(settings=_MESH),
        most=1000,
        section="Meshes",
        seldom_used=True,
        help="STL, OBJ, PLY or DAE files that are drawn in place of a body's rods. They have no mass.",
    ),
    "mesh_folder": File(".", section="Meshes", shown=False, help="The folder from which the meshes' files are named."),
    "show_meshes": Flag(True, label="Show them", section="Meshes", shown=lambda p: bool(p.meshes)),
    "graph": Flag(
        False,
        label="Show the graph of its loops",
        section="Chain",
        help="Bodies are nodes and joints are edges. A click on one shows it, or the loop that it closes, in the view.",
    ),
    "highlight": Text("", section="Chain", shown=False, help="The body or joint that was clicked in the graph."),
    "gravity": _point("Gravity", "m/s²", default=[0, 0, -9.81], section="Chain"),
    "labels": Flag(
        True, label="Show the joints' names", section="Chain", help="One that would cover another is left out."
    ),
    "drives": Drives(
        {},
        LAW,
        sliding=slides,
        among=_joints,
        in_formulas=False,
        section="Drives in time",
        hint="Drive a joint…",
        help="From the drawn pose: a formula in t, such as 30*t deg, or a smooth step, such as to 30 from 0 until 2. "
        "A step's angle is in degrees, and a formula's in radians unless it ends in deg.",
    ),
    "drive_table": TableFile(
        "",
        table_columns,
        label="Table of drives",
        section="Drives in time",
        help="A column t, and one for each joint that it drives, in degrees or length units from the drawn pose.",
    ),
    "times": Times(
        {"stop": 2, "count": 41},
        section="Drives in time",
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
    "limits": Limits(
        {},
        Interval([-90, 90], Angle(0)),
        among=_pins_and_slides,
        in_formulas=False,
        section="Limits of travel",
        seldom_used=True,
        hint="Limit a joint…",
        help="How far a pin, a slide or a cylinder may move from the drawn pose. A warning says when it goes further.",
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
        section="From another program",
        seldom_used=True,
        help="A table of t, joint, fx, fy, fz, mx, my and mz, in world axes, with every joint at each time.",
    ),
    "comparison": TableFile(
        "",
        compared.columns,
        label="Positions and efforts",
        section="From another program",
        seldom_used=True,
        help="A column t, and others such as pivot angle, pivot effort or tip x. They are laid over ours.",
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
        help="Roughly where passive joints are at t = 0, in radians or lengths. With none, the drawn assembly is kept.",
    ),
}
_SHAPE = (
    "joints",
    "drives",
    "offsets",
    "reading",
    "points",
    "cylinders",
    "couplings",
)  # all that a calibration depends on

SETTINGS = {key: each if key in _SHAPE else replace(each, purpose="view") for key, each in _ALL.items()}
