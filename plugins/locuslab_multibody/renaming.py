"""What must follow when a body, a joint or a point gets another name."""

import re
from typing import Any

from locuslab.plugin import Changes, Renamed, in_formulas

from .loads.reactions import COMPONENTS
from .model.chain import COORDINATES

_BODY_IN = {"joints": ("parent", "child"), "loads": ("body",), "points": ("body",), "meshes": ("body",)}


def _with_heading(text: Any, old: str, new: str) -> str | None:
    """Return a pasted table with a part's new name in its first line. A file's name has one line, and gives None."""
    if not isinstance(text, str) or "\n" not in text.strip():
        return None
    heading, _, rows = text.lstrip().partition("\n")
    return re.sub(rf"(^|[,;\t|] *){re.escape(old)}(?![\w-])", lambda found: found[1] + new, heading) + "\n" + rows


def references(table: dict[str, Any], key: str, old: str, new: str) -> Changes:
    """Return the changes by which a study's table follows a new name in its list `key`, such as "bodies"."""

    def renamed(name: Any) -> Any:
        return new if name == old else name

    def in_pairs(rows: str, column: str) -> dict[str, Any]:
        own = [row | {column: [*map(renamed, row[column])]} for row in table.get(rows, [])]
        return {rows: own} if own != table.get(rows, []) else {}

    if key == "points":
        return {
            "measures": Renamed({old: new}, points=True),
            **in_pairs("springs", "points"),
            **in_pairs("cylinders", "points"),
            **({"comparison": text} if (text := _with_heading(table.get("comparison"), old, new)) else {}),
        }
    if key == "springs":
        return {"measures": Renamed({old: new})} if table.get("measures") else {}
    changes = {name: renamed(table.get(name)) for name in ("reading", "highlight")}
    for name in ("drive_table", "comparison") if key != "bodies" else ():
        changes[name] = _with_heading(table.get(name), old, new)
    if key == "bodies":
        if any(joint["name"] == old for joint in table["joints"]):  # a name that both have means the joint
            del changes["reading"]
        changes["platform"] = renamed(table.get("platform"))
        for name, columns in _BODY_IN.items():
            rows = table.get(name, [])
            changes[name] = [row | {column: renamed(row[column]) for column in columns} for row in rows]
    else:
        for name in ("drives", "offsets", "limits", "start"):
            changes[name] = {renamed(joint): value for joint, value in table.get(name, {}).items()}
        changes |= in_pairs("couplings", "joints")
        changes["actuators"] = [*map(renamed, table.get("actuators", []))]
        endings = "", *(f" {part}" for parts in COORDINATES.values() for part in parts)
        endings += (" base", " eye") if key == "cylinders" else ()
        changes["measures"] = table.get("measures") and Renamed({old + each: new + each for each in endings})
        component = re.compile(
            rf"\b{in_formulas(old)}(?={'(?:_base|_eye)?' * (key == 'cylinders')}_(?:{'|'.join(COMPONENTS)})\b)"
        )
        changes["sums"] = {
            name: component.sub(in_formulas(new), str(text)) for name, text in table.get("sums", {}).items()
        }
    return {name: value for name, value in changes.items() if value and value != table.get(name)}
