"""Read the files of David Rector's Linkage."""

import cmath
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from locuslab.plugin import Imported, StudyError, counted, excerpt, listed, parse_xml, read_text

from ..model import GROUND
from .parts import Input, Parts, number

_MILLIMETRES = 25.4 / 96  # of the file's places, whichever unit the program shows
_DRAWING_LAYERS = 15
_UNSPACED = re.compile(r"""(=\s?"[^"<>]*")(?=[A-Za-z])""")  # the program writes layer="16"x="56"


def _is(element: Element, flag: str) -> bool:
    return element.get(flag, "").lower() in ("true", "1", "yes")


def _is_mechanism(element: Element) -> bool:
    layer = int(number(element.get("layer") or 0, "a layer"))
    return not (0 < layer <= _DRAWING_LAYERS or _is(element, "measurementelement"))


def _ids(element: Element, tag: str) -> Iterator[str]:
    """Yield the ids to which an element refers by children with a tag, or by an attribute of that name."""
    yield from filter(None, [element.get(tag), *(child.get("id") for child in element.findall(tag))])


class _Reader:
    def __init__(self, root: Element) -> None:
        inches = any(each.get("units", "").lower().startswith("inch") for each in root.findall("program"))
        self.parts, self._scale = Parts(unit="in" if inches else "mm"), 1 / 96 if inches else _MILLIMETRES
        everything = [each for each in root if each.tag.lower() in ("connector", "link")]
        own = [each for each in everything if _is_mechanism(each)]
        if drawing := len(everything) - len(own):
            self.parts.notes.append(f"Left out {counted(drawing, 'part')} of the drawing layers.")
        self._root, self._joints, self._links = root, dict[str, str](), dict[str, str]()
        self._connectors = {each.get("id", ""): each for each in own if each.tag.lower() == "connector"}
        self._bodies = {each.get("id", ""): each for each in own if each.tag.lower() == "link"}

    def read(self) -> Imported:
        for step in (self._add_joints, self._add_links, self._weld, self._add_gears, self._add_slots):
            step()
        return self.parts.imported()

    def _add_joints(self) -> None:
        for key, connector in self._connectors.items():
            x, y = (number(connector.get(axis), f"the {axis} of connector {excerpt(key)}") for axis in "xy")
            name = self._joints[key] = self.parts.add_joint(complex(x, y) * self._scale, connector.get("name", ""))
            self.parts.links[GROUND] += [name] * _is(connector, "anchor")
            self.parts.traced += [name] * _is(connector, "draw")

    def _add_links(self) -> None:
        parts = self.parts
        for key, link in self._bodies.items():
            joints = [self._joints[each] for each in _ids(link, "connector") if each in self._joints]
            if _is(link, "actuator") and len({*joints}) == 2:
                parts.cylinders[name := parts.new_name("cylinder")] = joints
                throw = number(link.get("throw") or 0, "a cylinder's throw") * self._scale
                parts.inputs.append(Input(name, number(link.get("cpm") or 0, "a cylinder's speed"), throw))
                if number(link.get("startoffset") or 0, "a cylinder's offset"):
                    parts.notes.append(f"Left out the starting offset of {name}, which starts as it is drawn.")
            elif joints:
                self._links[key] = parts.add_link(joints, link.get("name", ""))
                if len(joints) > 1 and {*joints} <= {*parts.links[GROUND]}:
                    parts.weld([GROUND, self._links[key]])

    def _weld(self) -> None:
        parts = self.parts
        for key, name in self._links.items():
            fastened = [each for each in _ids(self._bodies[key], "fastenconnector") if each in self._joints]
            parts.weld(
                [name, *(self._links[each] for each in _ids(self._bodies[key], "fastenlink") if each in self._links)]
            )
            for joint in (self._joints[each] for each in fastened):
                self._fasten(joint, name, _is(self._bodies[key], "gear"))
        for key, connector in self._connectors.items():
            for link in (self._links[each] for each in _ids(connector, "fastenlink") if each in self._links):
                self._fasten(self._joints[key], link, False)
        for key, connector in self._connectors.items():
            if _is(connector, "input") and (links := [*filter(GROUND.__ne__, parts.holders(self._joints[key]))]):
                parts.weld(links)
                parts.inputs.append(Input(links[0], -number(connector.get("rpm") or 0, "an input's speed")))
        if any(each.speed and not each.throw for each in parts.inputs):
            parts.notes.append("A motor with a positive speed is taken to turn clockwise.")

    def _fasten(self, joint: str, link: str, is_gear: bool) -> None:
        """Put a joint on a link. A gear that is fastened to its own anchor stands still."""
        own = self.parts.links[self.parts.whole(link)]
        if joint not in own:
            own.append(joint)
        elif is_gear and joint in self.parts.links[GROUND]:
            self.parts.weld([GROUND, link])

    def _add_gears(self) -> None:
        parts, meshing = self.parts, set[str]()
        for ratio in self._root.iterfind("ratios/ratio"):
            pair = [(each.get("id", ""), each.get("size")) for each in ratio if each.get("id") in self._links]
            if len(pair) != 2 or not all(_is(self._bodies[key], "gear") for key, _ in pair):
                parts.notes.append("Left out a ratio that is not between two gears, such as a rack's.")
                continue
            first, second = (number(size, "a gear's size") for _, size in pair)
            if not 1e-6 * abs(second) < abs(first) < 1e6 * abs(second):
                raise StudyError("a gear's size is zero, or next to nothing beside its partner's")
            links = [parts.whole(self._links[key]) for key, _ in pair]
            centres = [
                self._joints[each]
                for key, _ in pair
                for each in _ids(self._bodies[key], "connector")
                if each in self._joints
            ]
            belt = ratio.get("type", "").lower() == "chain"
            gear: dict[str, object] = {"links": links, "ratio": first / second * (1 if belt else -1)}
            carrier = next((link for link in parts.holders(*centres) if link not in links), GROUND)
            gear |= {"belt": True} if belt else {}
            parts.gears[parts.new_name("gears")] = gear | ({"carrier": carrier} if carrier != GROUND else {})
            meshing.update(links)
        driven = {parts.whole(each.name) for each in parts.inputs}
        gears = {parts.whole(name) for key, name in self._links.items() if _is(self._bodies[key], "gear")}
        if idle := sorted(name for name in gears - meshing - driven - {GROUND} if len(parts.links[name]) == 1):
            parts.notes.append(f"Left out {listed(idle)}, which {'mesh' if idle[1:] else 'meshes'} with nothing.")
            for name in idle:
                parts.links[name] = []

    def _add_slots(self) -> None:
        parts, straight = self.parts, defaultdict[tuple[str, frozenset[str]], list[str]](list)
        for key, connector in self._connectors.items():
            if not _is(connector, "slider"):
                continue
            joint = self._joints[key]
            ends = [self._joints[each] for each in _ids(connector, "slidelimit") if each in self._joints]
            carriers = parts.holders(*ends) if len({parts.joints[end] for end in ends}) == len(ends) == 2 else []
            if not carriers or carriers[0] in parts.holders(joint):
                parts.notes.append(f"Left out the slot of {joint}, whose two ends are on no other link.")
                continue
            start, end = (parts.joints[each] for each in ends)
            if radius := number(connector.get("slideradius") or 0, "a slot's radius") * self._scale:
                self._add_arc(joint, carriers[0], start, end, radius)
                continue
            earlier = straight[carriers[0], frozenset(ends)]
            for slot in (parts.slots[name] for name in earlier):
                if shared := parts.holders(slot["joint"], joint):  # two pins of one link make a block
                    slot["block"] = shared[0]
                    break
            else:
                earlier.append(parts.add_slot(joint, carriers[0], end - start))
        if parts.slots:
            parts.notes.append("Slots have no ends here, so a slider may go beyond its limits.")

    def _add_arc(self, joint: str, on: str, start: complex, end: complex, radius: float) -> None:
        """With a negative radius, the centre is to the right of the chord from `start` to `end`."""
        chord = end - start
        rise = math.sqrt(max(radius**2 - abs(chord) ** 2 / 4, 0))
        centre = (start + end) / 2 + 1j * cmath.rect(math.copysign(rise, radius), cmath.phase(chord))
        inwards = centre - self.parts.joints[joint]
        self.parts.add_slot(joint, on, -1j * inwards, radius=abs(inwards))


def read(path: Path) -> Imported:
    """Return the study of a `.linkage2` file. Raises `StudyError`."""
    root = parse_xml(_UNSPACED.sub(r"\1 ", read_text(path)))
    if root.tag.lower() != "linkage2":
        raise StudyError(f"its root is {excerpt(root.tag)}, and not 'linkage2'")
    return _Reader(root).read()
