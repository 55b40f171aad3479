"""Read Pyslvs's expressions: M[J[type, A[angle], color[…], P[x, y], L[links]], …]."""

import cmath
import math
import re
from pathlib import Path

from locuslab.plugin import Imported, StudyError, excerpt, read_text

from ..model import GROUND
from .parts import Parts, number

_JOINT = re.compile(r"J\[(RP|R|P)((?:,(?:A|color|P|L)\[[^][]*+\])++),?\],?")
_FIELD = re.compile(r"(\w+)\[([^]]*)\]")


def read(path: Path) -> Imported:
    """Return the study of the first expression in a file. Raises `StudyError`."""
    lines = re.sub(r"#.*", "", read_text(path))
    text, parts = "".join(lines.split()), Parts()
    if not (start := re.search(r"M\[(?=J\[)", text)):
        raise StudyError("it has no expression that begins with M[J[")
    position, links = start.end(), {GROUND: GROUND}
    while found := _JOINT.match(text, position):
        _add_joint(parts, links, found[1], dict(_FIELD.findall(found[2])))
        position = found.end()
    if text[position : position + 1] != "]":
        raise StudyError(f"joint {len(parts.joints)} cannot be read, at {excerpt(text[position : position + 50])}")
    if start.start() or text[position + 1 :]:
        parts.notes.append("Left out all of the file but its first expression.")
    return parts.imported()


def _add_joint(parts: Parts, links: dict[str, str], kind: str, fields: dict[str, str]) -> None:
    name, place = f"P{len(parts.joints)}", fields.get("P", "").split(",")
    if len(place) != 2:
        raise StudyError(f"{name} has no place P[x, y]")
    parts.add_joint(complex(*(number(each, f"the place of {name}") for each in place)), name)
    named = list(dict.fromkeys(filter(None, fields.get("L", "").split(","))))
    for each in named:
        links[each] = links.get(each) or parts.add_link([], each)
    own = [parts.whole(links[each]) for each in named]
    if kind != "R" and len(own) < 2:
        raise StudyError(f"the slider {name} needs a link that carries its slot, and another")
    for link in own if kind == "R" else own[1:]:
        parts.links[link] += [name] * (name not in parts.links[link])
    if kind != "R":
        direction = cmath.rect(1, math.radians(number(fields.get("A", 0), f"the angle of {name}")))
        parts.add_slot(name, own[0], direction, **({"block": own[1]} if kind == "P" else {}))
        parts.weld(own[1:] if kind == "P" else [])
