"""Make a general linkage of another kind, such as a four-bar, so that it can be built on."""

from typing import Any

from locuslab.plugin import Point, StudyError

from ..model.plane import xy

_KEPT = (
    "title",
    "length_unit",
    "parameters",
    "solver",
    "speed",
    "arrows",
    "tolerance",
    "steps",
    "hole",
    "width",
    "straight",
)


def as_linkage(table: dict[str, Any], result: Any, cursor: Point | None) -> dict[str, Any]:
    """It is drawn in the cursor's pose. Each length is stated as it was, formula and all."""
    if cursor is None:
        raise StudyError("it cannot be assembled, so there is no pose to draw it in")
    pose = result.problem.pose_at(result, cursor)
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
        "lengths": {key: table[name] for name, key in keys.items()},
        **({"tolerances": tolerances} if tolerances else {}),
    }
