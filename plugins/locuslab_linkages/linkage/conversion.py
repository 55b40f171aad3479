"""Make a general linkage of another kind, such as a four-bar, so that it can be built on."""

import math
from collections.abc import Mapping
from typing import Any

from locuslab.plugin import Point, StudyError, Values

from ..model.plane import xy

_KEPT = (
    "title",
    "description",
    "length_unit",
    "parameters",
    "definitions",
    "measures",
    "solver",
    "speed",
    "slide_speed",
    "arrows",
    "assemblies",
    "all_circuits",
    "labels",
    "tolerance",
    "steps",
    "hole",
    "width",
    "kerf",
    "bed",
    "print_thickness",
    "straight",
    "straight_through",
    "timing_dots",
    "instant_centres",
    "centrodes",
)
MOVES = {
    "ground": "lengths.O-Q",
    "input": "lengths.O-A",
    "coupler": "lengths.A-B",
    "output": "lengths.Q-B",
    "start": "joints.A",
    "assembly": "joints.B",
    "coupler_point": "joints.P",
}
"""Where the comments on a four-bar's keys belong in the linkage."""


def as_linkage(table: dict[str, Any], result: Any, cursor: Point | None) -> dict[str, Any]:
    """Return the table of the general linkage that equals a four-bar. Each length is stated as it was, formula and all.

    It is drawn in the cursor's pose, unless a formula gives the start angle. That formula then poses the input.
    """
    if cursor is None:
        raise StudyError("it cannot be assembled, so there is no pose to draw it in")
    start = result.problem.start(result)
    posed = isinstance(table.get("start"), str) and _is_at(start, result.settings.start)
    pose = result.problem.pose_at(result, start if posed else cursor)
    structure = pose.structure
    keys = {name: f"{first}-{second}" for name, (_, first, second) in structure.spans.items()}
    tolerances = {keys[name]: value for name, value in table.get("tolerances", {}).items() if name in keys}
    return {
        "type": "linkage",
        **{key: table[key] for key in _KEPT if key in table},
        "input": structure.input,
        "output": structure.output,
        "joints": {name: list(xy(place)) for name, place in pose.joints.items()},
        "links": {name: list(body.joints) for name, body in structure.links.items()},
        "lengths": {key: table[name] for name, key in keys.items()} | _coupler_point_lengths(table, result.settings),
        **({"pose": {structure.input: table["start"]}} if posed else {}),
        **({"tolerances": tolerances} if tolerances else {}),
    }


def _is_at(point: Point, degrees: float) -> bool:
    """Return whether a point's input has that angle.

    A four-bar that cannot be assembled at its start is drawn at another.
    """
    return abs(math.remainder(point["input"] - math.radians(degrees), math.tau)) < 1e-9


def _coupler_point_lengths(table: Mapping[str, Any], p: Values) -> dict[str, str]:
    """P's distances from A and B as formulas, if a formula places it. Otherwise it is enough that P is drawn."""
    if p.coupler_point is None:
        return {}
    (along, across), coupler = table["coupler_point"], table["coupler"]
    if not any(isinstance(each, str) for each in (along, across, coupler)):
        return {}
    if tuple(p.coupler_point) in ((0, 0), (p.coupler, 0)):  # it is on a pin, and no length may be zero
        return {}
    if across == 0:
        return {"A-P": f"abs({along})"}
    return {"A-P": f"hypot({along}, {across})", "B-P": f"hypot(({along}) - ({coupler}), {across})"}
