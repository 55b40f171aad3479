"""The parts that a reader finds in another program's file, and the study that they make."""

import cmath
import itertools
import math
import string
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from locuslab.plugin import Imported, StudyError, check_key, counted, excerpt, listed

from ..model import GROUND
from .freedoms import further_inputs

MOST_JOINTS = 500
"""Of a file. The problem type has a lower limit, which applies to what is left of those."""


class Input(NamedTuple):
    """A link or a cylinder that a file drives, with its turns or cycles a minute if the file states them."""

    name: str
    speed: float | None = None
    throw: float = 0.0
    """How far a cylinder goes from where it is drawn."""


def number(value: Any, what: str) -> float:
    """Return a finite number from a file. Raises `StudyError` that says `what` it is."""
    try:
        if not isinstance(value, bool) and abs(found := float(value)) < 1e15:
            return found if abs(found) > 1e-30 else 0.0
    except (TypeError, ValueError, OverflowError):
        pass
    raise StudyError(f"{what} is missing" if value is None else f"{what} must be a number, not {excerpt(value)}")


def letters() -> Iterator[str]:
    """Yield A to Z, then AA, AB and so on."""
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_uppercase, repeat=length))


def own_name(wanted: str, taken: Iterable[str]) -> str:
    """Return the name that a file gives a part, or "" if a study cannot use it."""
    try:
        check_key(wanted := wanted.strip())
    except StudyError:
        return ""
    return "" if wanted in (*taken, GROUND, "t") or "-" in wanted else wanted


@dataclass
class Parts:
    """A linkage as a reader collects it. Slots and gears are in the form that a study has."""

    joints: dict[str, complex] = field(default_factory=dict)
    links: dict[str, list[str]] = field(default_factory=lambda: {GROUND: []})
    slots: dict[str, dict[str, Any]] = field(default_factory=dict)
    cylinders: dict[str, list[str]] = field(default_factory=dict)
    gears: dict[str, dict[str, Any]] = field(default_factory=dict)
    inputs: list[Input] = field(default_factory=list)
    traced: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unit: str = ""
    _welded_to: dict[str, str] = field(default_factory=dict)

    def add_joint(self, place: complex, wanted: str = "") -> str:
        """Add a joint, and return its name. Raises `StudyError` past `MOST_JOINTS`."""
        if len(self.joints) >= MOST_JOINTS:
            raise StudyError(f"it has more than {MOST_JOINTS} joints, which is the limit")
        name = own_name(wanted, self.joints) or next(each for each in letters() if each not in self.joints)
        self.joints[name] = place
        return name

    def add_link(self, joints: Iterable[str], wanted: str = "") -> str:
        """Add a link, and return its name. Raises `StudyError` if there are too many."""
        if len(self.links) >= 2 * MOST_JOINTS:
            raise StudyError(f"it has more than {2 * MOST_JOINTS} links, which is the limit")
        name = own_name(wanted, [*self.links, *self._welded_to]) or self.new_name("link")
        self.links[name] = list(dict.fromkeys(joints))
        return name

    def new_name(self, kind: str) -> str:
        """Return a numbered name that no link, slot, cylinder or gear has."""
        taken = {*self.links, *self.slots, *self.cylinders, *self.gears, *self._welded_to}
        return next(name for k in itertools.count(1) if (name := f"{kind}{k}") not in taken)

    def holders(self, *joints: str) -> list[str]:
        """Return the links that hold all of some joints, the ground first."""
        return [link for link, own in self.links.items() if all(joint in own for joint in joints)]

    def whole(self, link: str) -> str:
        """Return the link of which another has become a part by welding, or else that link itself."""
        while link in self._welded_to:
            link = self._welded_to[link]
        return link

    def weld(self, links: Iterable[str]) -> None:
        """Make some links one, under the name of the ground or else of the one with most joints."""
        wholes = dict.fromkeys(map(self.whole, links))
        ordered = sorted(wholes, key=lambda link: (link != GROUND, -len(self.links[link])))
        for link in ordered[1:]:
            self.links[ordered[0]] = list(dict.fromkeys([*self.links[ordered[0]], *self.links.pop(link)]))
            self._welded_to[link] = ordered[0]

    def add_slot(self, joint: str, on: str, direction: complex, **more: Any) -> str:
        """Add a slot through a joint, and return its name."""
        name = self.new_name("slot")
        self.slots[name] = {"joint": joint, "on": on, "angle": math.degrees(cmath.phase(direction)), **more}
        return name

    def imported(self) -> Imported:
        """Return the study, with an input for each freedom. Raises `StudyError` if the parts make no linkage."""
        table = self._drawing()
        stated = list({each.name: each for each in self._moving_inputs()}.values())
        names = [each.name for each in stated]
        chosen = further_inputs(table, names)
        if chosen:
            lack = "The file drives fewer freedoms than there are" if stated else "The file names no input"
            self.notes.append(f"{lack}, so {listed(chosen)} {'are inputs' if chosen[1:] else 'is an input'}.")
        if len(stated) > 1:
            table |= self._drives(stated, chosen)
        elif everything := [*names, *chosen]:
            table |= {"input": everything[0], **(self._motion(stated[0]) if stated else {})}
            table |= {"inputs": dict.fromkeys(everything[1:], 0)} if everything[1:] else {}
        if not self.unit:
            self.notes.append("The file states no unit of length, so the study has none.")
        return Imported(table, self.notes)

    def _moving_inputs(self) -> Iterator[Input]:
        for each in self.inputs:
            if (name := self.whole(each.name)) != GROUND and name in (*self.links, *self.cylinders):
                yield each._replace(name=name)

    def _drawing(self) -> dict[str, Any]:
        """Return the study without its inputs, and without the joints that nothing moves or uses."""
        links = {link: joints for link, joints in self.links.items() if joints or link == GROUND}
        used = {
            joint for link, joints in (*links.items(), *self.cylinders.items()) if link != GROUND for joint in joints
        }
        used |= {slot["joint"] for slot in self.slots.values()}
        if not used:
            raise StudyError("it has no link that could move")
        if loose := [joint for joint in self.joints if joint not in used and joint not in links[GROUND]]:
            self.notes.append(f"Left out {counted(len(loose), 'joint')} on no link: {listed(loose)}.")
        links[GROUND] = [joint for joint in links[GROUND] if joint in used]
        slots = {
            name: slot | {key: self.whole(slot[key]) for key in ("on", "block") if key in slot}
            for name, slot in self.slots.items()
        }
        table = {
            "length_unit": self.unit,
            "traced": [joint for joint in self.traced if joint in used and len(self.holders(joint)) > 1],
            "joints": {name: [place.real, place.imag] for name, place in self.joints.items() if name in used},
            "links": links,
            "slots": slots,
            "cylinders": {name: {"joints": ends} for name, ends in self.cylinders.items()},
            "gears": self.gears,
        }
        return {"type": "linkage"} | {key: value for key, value in table.items() if value}

    def _motion(self, input: Input) -> dict[str, Any]:
        if input.throw:
            return {"stroke": sorted([0.0, input.throw])}
        return {"speed": input.speed} if input.speed and input.name in self.links else {}

    def _drives(self, stated: list[Input], held: list[str]) -> dict[str, Any]:
        """Return drives in time, until the slowest has made one cycle."""
        drives, speeds = dict.fromkeys(held, "0"), [each.speed or 10.0 for each in stated]
        for each, speed in zip(stated, speeds):
            to_and_fro = f"{each.throw!r}*sin(pi*{abs(speed):g}*t/60)^2"
            drives[each.name] = to_and_fro if each.name in self.cylinders else f"{6 * speed:g}*t"
        if any(each.name in self.cylinders for each in stated):
            self.notes.append("A cylinder goes out and back smoothly, where the file has it move at a steady speed.")
        return {"times": {"stop": 60 / min(map(abs, speeds)), "count": 121}, "drives": drives}
