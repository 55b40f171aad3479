"""The keys of a machine's masses, loads, springs and friction."""

from collections.abc import Mapping, Sequence
from typing import Any

from locuslab.plugin import (
    LENGTH,
    Choice,
    Coordinate,
    CurveFormula,
    Group,
    Length,
    Number,
    Setting,
    Values,
    Variants,
    Vector,
    in_formulas,
)

from ...model import TIME
from ..building.loading import DENSITIES, is_loaded
from ..building.references import Reference, moving_links, pair_setting, variables_of
from .part_settings import Part, parts

_FORCES = "Forces"
_DAMPING = Number(0, 0, unit=f"N s/{LENGTH}", help="The force that resists each unit of speed.")
_VARIES = "A number, or a formula in t, the variables and the measures. diff(a, t) is the speed of a."


def _names(p: Values) -> list[str]:
    return [TIME, *map(in_formulas, [*variables_of(p), *p.joints])]


def _load_keys(stored: Mapping[str, Any]) -> Sequence[str]:
    return [key for key, where in (("force", "joint"), ("torque", "link")) if key in stored or where in stored]


_MASS = Variants(
    default={"mass": 1},
    key="from",
    label="Mass of",
    kinds={
        "mass": {
            "mass": Number(1, 0, unit="kg", required=True),
            "com": Vector(
                [0, 0],
                Coordinate(0),
                "xy",
                optional=True,
                label="Centre of mass",
                help="As it is drawn. Without it, the mass is spread evenly over the link's outline.",
            ),
            "inertia": Number(
                0,
                0,
                unit=f"kg {LENGTH}²",
                optional=True,
                help="About the centre of mass. Without it, that of the outline, or zero if the centre is stated.",
            ),
        },
        "material": {
            "material": Choice("steel", tuple(DENSITIES), required=True, help="Of a plate with the link's outline."),
            "thickness": Length(5, required=True, help="The outline's width and holes are those under Export."),
            "density": Number(1000, 0, unit="kg/m³", optional=True, label="Another density"),
        },
    },
)
_LOAD = Part(
    {
        "joint": Reference("", shown=False),
        "link": Reference("", link=True, shown=False),
        "force": Vector([0, 0], CurveFormula(0, _names, unit="N"), "xy", label="Force (N)", help=_VARIES),
        "torque": CurveFormula(0, _names, unit="N m", label="Torque (N m)", help=f"Anticlockwise. {_VARIES}"),
    },
    label="Load",
    matter=_load_keys,
)
_SPRING = Group(
    {
        "joints": pair_setting(),
        "stiffness": Number(0, 0, unit=f"N/{LENGTH}", help="With none, it is a damper alone."),
        "free_length": Number(
            0, 0, unit=LENGTH, optional=True, help="At which it has no force. By default, as it is drawn."
        ),
        "damping": _DAMPING,
    },
    label="Spring",
)
_GAS_SPRING = Group(
    {
        "joints": pair_setting(),
        "force": Number(100, 0, unit="N", required=True, help="Its push when it is fully extended."),
        "extended": Length(1, required=True, help="Its length from eye to eye when it is fully extended."),
        "stroke": Length(1, required=True),
        "progression": Number(1.3, 1, 10, slider=(1, 2), help="Its push when closed, over its push when extended."),
        "damping": _DAMPING,
    },
    label="Gas spring",
)
_FRICTION = Part(
    {
        "coefficient": Number(0.1, 0, 10, slider=(0, 0.6), required=True, help="Coulomb's coefficient of friction."),
        "diameter": Length(1, optional=True, label="Pin diameter", help="Friction acts at half of this."),
    },
    label="Friction in",
    matter=lambda stored: ("coefficient", "diameter") if "diameter" in stored else ("coefficient",),
)

LOADS: dict[str, Setting] = {
    "loads": parts(_LOAD, "A force at a joint in world axes, or a torque on a link."),
    "springs": parts(_SPRING, "A spring or a damper between two joints."),
    "gas_springs": parts(_GAS_SPRING, "A gas spring between two joints."),
    "friction": parts(_FRICTION, "Coulomb friction in the pin or the slot of that name."),
}

WEIGHTS: dict[str, Setting] = {
    "gravity": Vector(
        [0, 0],
        Number(0, unit="m/s²", slider=(-10, 10)),
        "xy",
        section=_FORCES,
        purpose="view",
        shown=is_loaded,
        help="The acceleration of free fall, such as 0, -9.81.",
    ),
    "force_arrows": Choice(
        "loads",
        ("none", "loads", "pins"),
        labels=("None", "Loads and inputs", "The pins' forces too"),
        label="Arrows",
        section=_FORCES,
        purpose="view",
        shown=is_loaded,
        help="The forces to draw. Select a link to see its free-body diagram.",
    ),
    "masses": parts(
        _MASS,
        "A link's mass: typed, or from its outline and a material.",
        among=moving_links,
        section=_FORCES,
        shown=lambda p: bool(moving_links(p)),
        hint="Give a link a mass…",
    ),
}
