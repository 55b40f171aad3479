"""Shift, mirror, scale and copy some joints of a draft, with all that lies between them."""

import cmath
import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

from locuslab.plugin import Stored, StudyError

from ...model import GROUND
from ...model.plane import xy
from ..building.drives import motion_of
from ..building.reading import input_of
from .draft import BETWEEN_JOINTS, Draft

_SAME = 1e-9  # of the size
_LENGTHS = "closed", "stroke", "free_length", "extended"


class Similarity(NamedTuple):
    """The map z → factor·z + shift, of the conjugate of z if it `mirrors`."""

    factor: complex = 1
    shift: complex = 0j
    mirrors: bool = False

    @classmethod
    def mirror(cls, start: complex, end: complex) -> "Similarity":
        """The reflection in the line through two places."""
        factor = (end - start) / (end - start).conjugate()
        return cls(factor, start - factor * start.conjugate(), True)

    def __call__(self, place: complex) -> complex:
        return self.factor * (place.conjugate() if self.mirrors else place) + self.shift

    def angle(self, degrees: float) -> float:
        """The direction to which it takes a direction."""
        return math.remainder(math.degrees(cmath.phase(self.factor)) + (-degrees if self.mirrors else degrees), 360)

    def signed(self, length: float) -> float:
        """What becomes of a length that is counted to the left."""
        return length * abs(self.factor) * (-1 if self.mirrors else 1)


def _whole_links(draft: Draft, joints: Collection[str]) -> list[str]:
    return [link for link, own in draft.links.items() if link != GROUND and {*own} <= {*joints}]


def transform(draft: Draft, joints: Collection[str], how: Similarity) -> None:
    """Take some joints elsewhere. Raises `StudyError` if a lock holds one."""
    before, links = dict(draft.joints), _whole_links(draft, joints)
    draft.joints |= {name: how(before[name]) for name in joints}

    def changed(pair: Collection[str]) -> bool:
        first, second = pair
        return (
            abs(abs(draft.joints[first] - draft.joints[second]) - abs(before[first] - before[second]))
            > _SAME * draft.size
        )

    for name in draft.locked_joints:
        if abs(draft.joints[name] - before[name]) > _SAME * draft.size:
            raise StudyError(f"{name} is locked")
    if pair := next(filter(changed, draft.locked), None):
        raise StudyError(f"{'-'.join(sorted(pair))} is locked")
    draft.keyed["lengths"] = {key: pair for key, pair in draft.keyed["lengths"].items() if not changed(pair)}
    draft.centres |= {link: how(place) for link, place in draft.centres.items() if link in links}
    slots = [name for name, slot in draft.slots.items() if slot.joint in joints and slot.on in (GROUND, *links)]
    for name in slots:
        draft.turn(name, how.angle(draft.slots[name].angle))
        draft.slots[name].radius = (radius := draft.slots[name].radius) and how.signed(radius)
    draft.displaced &= how.factor == 1 and not how.mirrors
    if how.mirrors or abs(how.factor) != 1:
        draft.added |= _sizes(draft, joints, links, slots, how)


def _sizes(
    draft: Draft, joints: Collection[str], links: list[str], slots: list[str], how: Similarity
) -> dict[str, Any]:
    """The strokes, the struts' lengths and the pitch radii of the parts that are mirrored or scaled whole."""
    p, scale, changes = draft.settings, round(abs(how.factor), 12), dict[str, Any]()
    factors = dict.fromkeys(links, -1.0 if how.mirrors else 1.0) | dict.fromkeys(slots, scale)
    for table in BETWEEN_JOINTS:
        for name, part in ((name, part) for name, part in vars(p[table]).items() if {*part.joints} <= {*joints}):
            factors |= {name: scale} if table == "cylinders" else {}
            own = {key: value for key, value in vars(part).items() if key in _LENGTHS and value and scale != 1}
            changes |= {f"{table}.{name}.{key}": value * scale for key, value in own.items()}
    if scale != 1:
        changes |= {f"circles.{joint}": radius * scale for joint, radius in vars(p.circles).items() if joint in joints}
    driven = motion.laws if (motion := motion_of(p)) else p.drives
    if stale := [name for name in driven if factors.get(name, 1) != 1]:
        raise StudyError(f"The drive of {stale[0]} would no longer fit. Remove it first, and give it again afterwards.")
    for name, gear in vars(p.gears).items():
        changes |= {f"gears.{name}.ratio": how.signed(gear.ratio)} if gear.links[1] in slots else {}
        changes |= {f"gears.{name}.radius": gear.radius * scale} if gear.radius and {*gear.links} <= {*links} else {}
    spans = [
        ("stroke", input_of(p), p.stroke),
        *((f"limits.{name}", name, span) for name, span in vars(p.limits).items()),
    ]
    changes |= {
        path: [end * factors[name] + 0.0 for end in span]
        for path, name, span in spans
        if span and factors.get(name, 1) != 1
    }
    return changes | {
        f"inputs.{name}": at * factors[name] + 0.0 for name, at in vars(p.inputs).items() if factors.get(name, 1) != 1
    }


def copy(draft: Draft, joints: Collection[str], how: Similarity) -> None:
    """Add a copy of some joints, and of the links, slots, gears, masses and struts that lie between them.

    A joint that would land on itself is shared. A mirrored joint is also fixed in each of its links that is not copied.
    """
    p, links = draft.settings, _whole_links(draft, joints)
    names: dict[str, str] = {}
    for joint in joints:
        stays = abs(how(draft.joints[joint]) - draft.joints[joint]) <= _SAME * draft.size
        holders = [link for link in draft.links_at(joint) if link == GROUND or (how.mirrors and link not in links)]
        names[joint] = joint if stays else draft.add_joint(how(draft.joints[joint]), holders)
    draft.untraced = list(dict.fromkeys([*draft.untraced, *filter(None, map(names.get, draft.untraced))]))
    copies = {
        link: draft.add_link([names[joint] for joint in draft.links[link]], link.rstrip("0123456789") or link)
        for link in links
        if any(names[joint] != joint for joint in draft.links[link])
    }
    slots: dict[str, str] = {}
    for name, slot in list(draft.slots.items()):
        if (
            slot.joint in names
            and (slot.block is None or slot.block in copies)
            and (names[slot.joint] != slot.joint or slot.on in copies)
        ):
            turned = replace(slot, angle=how.angle(slot.angle), radius=slot.radius and how.signed(slot.radius))
            slots[name] = draft.add_slot(
                replace(
                    turned, joint=names[slot.joint], on=copies.get(slot.on, slot.on), block=copies.get(slot.block or "")
                )
            )
    for name, gear in vars(p.gears).items():
        pair = [copies.get(each) or slots.get(each) or each for each in (*gear.links, gear.carrier)]
        if all(new != old or old == GROUND for new, old in zip(pair, gear.links)):
            new = draft.add("gears", name.rstrip("0123456789") or name, Stored(f"gears.{name}"))
            draft.added |= {f"gears.{new}.links": pair[:2], f"gears.{new}.carrier": pair[2]}
            draft.added |= {f"gears.{new}.ratio": how.signed(gear.ratio)} if gear.links[1] in slots else {}
    for link in (link for link in copies if link in p.masses):
        draft.added[f"masses.{copies[link]}"] = Stored(f"masses.{link}")
        if link in draft.centres:
            draft.added[f"masses.{copies[link]}.com"] = list(xy(how(draft.centres[link])))
    for table in BETWEEN_JOINTS:
        for name, part in vars(p[table]).items():
            if (ends := [names.get(joint) for joint in part.joints]) != list(part.joints) and all(ends):
                new = draft.add(table, name.rstrip("0123456789") or name, Stored(f"{table}.{name}"))
                draft.added[f"{table}.{new}.joints"] = ends
