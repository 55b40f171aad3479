"""A linkage being edited. It is drawn anew with its stated lengths, so that the drawing has the true ones."""

import cmath
import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Any

from locuslab.plugin import Renamed, StudyError, Values, check_key

from ...model import GROUND, offset_of
from ...model.plane import cross
from ...view.pose import LinkagePose
from ..building.designing import mechanism_of
from ..building.inputs import inputs_of
from ..building.lengths import Pair, is_offset, pair_of
from ..building.loading import in_own_frame
from ..building.reading import locked_pairs, pose_of
from ..building.references import links_of

BETWEEN_JOINTS = "cylinders", "springs", "gas_springs"
NAMED_TABLES = (*BETWEEN_JOINTS, "gears", "loads")
"""The tables of the parts that have names of their own, beside the links and the slots."""


@dataclass
class SlotDraft:
    """A slot of a `Draft`, which can be changed."""

    joint: str
    on: str
    angle: float
    block: str | None = None
    radius: float | None = None


class Draft:
    """A changeable copy of a linkage in one pose, on which tools and handles work.

    `changes_of` turns it into an edit.
    """

    def __init__(self, p: Values, pose: LinkagePose) -> None:
        self.settings, self.size = p, pose.kinematics.size
        self.redrawn = True
        """An edit that changes no shape may clear this, and the study then keeps its drawing."""
        self.states_pose = False
        """Must a study that keeps its drawing be given the pose? It must where that has new names, or a new input."""
        self.pose = pose_of(pose.design, pose.place)
        """The pose in which the linkage is to be shown."""
        self.displaced = False
        """Whether that is another than the draft's own."""
        self.joints = dict(pose.joints)
        self.links = {name: list(joints) for name, joints in links_of(p).items()}
        self.slots = {
            name: SlotDraft(
                slot.joint, slot.on, math.degrees(cmath.phase(pose.slots[name].direction)), slot.block, slot.radius
            )
            for name, slot in vars(p.slots).items()
        }
        self.centres = {
            link: pose.placed(link, in_own_frame(p, link, complex(*mass.com)))
            for link, mass in vars(p.masses).items()
            if vars(mass).get("com")
        }
        """The centres of mass that the study states."""
        self.added: dict[str, Any] = {}
        """By path: the new cylinders, gears, masses, loads, springs and friction, and any other new values."""
        self.removed: set[str] = set()
        """The paths of such parts that are deleted."""
        self.new_joint_names: dict[str, str] = {}
        self.input, self.output = p.input, p.output
        self.held = inputs_of(p, mechanism_of(p).structure)[1:]
        """The inputs that are held."""
        self.traced, self.untraced = list(p.traced), list(p.untraced)
        self.locked_joints = [name for name in p.locked if name in p.joints]
        """The locked joints."""
        self.locked = list(locked_pairs(p))
        self.locked_offsets = [slot for slot in p.slots if offset_of(slot) in p.locked]
        self.keyed = {
            table: {key: pair_of(key, self.links) for key in p[table] if not is_offset(key)}
            for table in ("lengths", "tolerances")
        }
        """The joints that each key of those tables means."""
        self.former: dict[str, str] = {}
        """For the path of a joint or a slot that was renamed, the path that it had."""
        self.renamed: Renamed | None = None
        """The part that was renamed, which the measures must follow."""
        self.touched: set[str] = set()
        """The paths that a drag must state at every step, even where they are back at their old values."""

    def links_at(self, joint: str) -> list[str]:
        return [name for name, joints in self.links.items() if joint in joints]

    def add_joint(self, place: complex, links: Iterable[str] = ()) -> str:
        names = (f"{letter}{lap or ''}" for lap in itertools.count() for letter in ascii_uppercase)
        name = next(name for name in names if name not in self.joints)
        self.joints[name] = place
        for link in links:
            self.links[link].append(name)
        return name

    def add_link(self, joints: list[str], stem: str = "") -> str:
        name = self.unused(stem or "".join(joints)[:40])
        self.links[name] = joints
        return name

    def add_slot(self, slot: SlotDraft) -> str:
        if slot.joint in self.links[slot.on]:
            raise StudyError(f"{slot.joint} is fixed in {slot.on}, so it cannot slide there.")
        name = self.unused("slot")
        self.slots[name] = slot
        return name

    def add(self, table: str, stem: str, values: Any) -> str:
        """Add a cylinder, a gear, a load or a spring, and return its name."""
        name = self.unused(stem)
        self.added[f"{table}.{name}"] = values
        return name

    def _part_names(self) -> set[str]:
        stated = (name for table in NAMED_TABLES for name in self.settings[table])
        return {*self.links, *self.slots, *stated, *(path.partition(".")[2] for path in self.added)}

    def unused(self, stem: str) -> str:
        """Return the stem, with a number after it if a part has that name."""
        names, taken = (f"{stem}{count if count > 1 else ''}" for count in itertools.count(1)), self._part_names()
        return next(name for name in names if name not in taken and name.lower() != GROUND)

    def attach(self, joint: str, link: str) -> None:
        if any((slot.joint, slot.on) == (joint, link) for slot in self.slots.values()):
            raise StudyError(f"{joint} slides in {link}. Delete that slot first.")
        if joint not in self.links[link]:
            self.links[link].append(joint)

    def allowed(self, joint: str, place: complex, slack: float = 0.0) -> complex:
        """The nearest place to which the locks let a joint go. Raises `StudyError` if they hold it.

        A move whose slope to the joint's slot is less than `slack` keeps to the slot.
        """
        held = [other for pair in self.locked if joint in pair for other in pair - {joint}]
        if joint in self.locked_joints:
            raise StudyError(f"{joint} is locked")
        tracks = [self.slots[slot] for slot in self.locked_offsets if self.slots[slot].joint == joint]
        if len(held) + len(tracks) > 1:
            raise StudyError(f"{joint} is held by locked lengths")
        for slot in (slot for slot in self.slots.values() if slot.joint == joint and not held):
            direction = cmath.rect(1, math.radians(slot.angle))
            move = (place - self.joints[joint]) / direction
            if slot in tracks or (slack and not tracks and abs(move.imag) < slack * abs(move.real)):
                return self.joints[joint] + move.real * direction
        if not held:
            return place
        centre = self.joints[held[0]]
        return centre + cmath.rect(abs(self.joints[joint] - centre), cmath.phase(place - centre))

    def move(self, joint: str, place: complex) -> None:
        """Put a joint at a place. Every other pin stays."""
        place = self.allowed(joint, place)
        aims = {
            name: self._joint_in_line(slot)
            for name, slot in self.slots.items()
            if slot.on != GROUND and not slot.radius
        }
        moved = {joint: place} | self._carried_tracers(joint, place)
        self.joints |= moved
        self.touched |= {f"joints.{name}" for name in moved}
        for name, aim in aims.items():  # a slot that ran through a joint of its link still does
            slot = self.slots[name]
            if aim and joint in (aim, slot.joint) and (way := self.joints[aim] - self.joints[slot.joint]):
                slot.angle += math.remainder(math.degrees(cmath.phase(way)) - slot.angle, 180)
                self.touched.add(f"slots.{name}")
        lengths = self.keyed["lengths"]
        self.keyed["lengths"] = {
            key: pair for key, pair in lengths.items() if pair.isdisjoint(moved) or pair in self.locked
        }

    def _carried_tracers(self, joint: str, place: complex) -> dict[str, complex]:
        """Where the tracers on a straight bar go, so that it stays straight when one of its two pins moves."""
        held = {
            *(
                joint
                for table in BETWEEN_JOINTS
                for each in vars(self.settings[table]).values()
                for joint in each.joints
            ),
            *self.locked_joints,
            *(name for pair in self.locked for name in pair),
            *(s.joint for s in self.slots.values()),
        }
        riders: dict[str, complex] = {}
        for link in self.links_at(joint):
            tracers = [name for name in self.links[link] if len(self.links_at(name)) == 1 and name not in held]
            others = [name for name in self.links[link] if name != joint and name not in tracers]
            if link == GROUND or joint in tracers or len(others) != 1 or self.joints[others[0]] == self.joints[joint]:
                continue
            fixed = self.joints[others[0]]
            shares = {name: (self.joints[name] - fixed) / (self.joints[joint] - fixed) for name in tracers}
            riders |= {
                name: fixed + share.real * (place - fixed) for name, share in shares.items() if abs(share.imag) < 1e-7
            }
        return riders

    def _joint_in_line(self, slot: SlotDraft) -> str | None:
        direction, here = cmath.rect(1, math.radians(slot.angle)), self.joints[slot.joint]
        return next(
            (j for j in self.links[slot.on] if abs(cross(direction, self.joints[j] - here)) < 1e-7 * self.size), None
        )

    def turn(self, slot: str, angle: float) -> None:
        self.slots[slot].angle = angle
        self.touched.add(f"slots.{slot}")

    def merge(self, joint: str, into: str) -> None:
        """Make two joints one pin, at the second's place."""
        if shared := set(self.links_at(joint)) & set(self.links_at(into)):
            raise StudyError(f"{joint} and {into} are both on {min(shared)}.")
        self.move(joint, self.joints[into])
        if abs(self.joints[joint] - self.joints[into]) > 1e-9 * self.size:
            raise StudyError(f"A locked length keeps {joint} from reaching {into}.")
        del self.joints[joint]
        self._substitute(joint, into)
        self.slots = {name: slot for name, slot in self.slots.items() if slot.joint not in self.links[slot.on]}

    def delete_joint(self, joint: str) -> None:
        """Delete a joint, and any link that is then left with nothing to hold together."""
        del self.joints[joint]
        self.slots = {name: slot for name, slot in self.slots.items() if slot.joint != joint}
        for link in self.links_at(joint):
            self.links[link].remove(joint)
            sliding = any(link in (slot.on, slot.block) for slot in self.slots.values())
            places = {self.joints[other] for other in self.links[link]}
            if link != GROUND and len(places) < (1 if sliding else 2):
                self.delete_link(link)
            elif len(places) > 1:  # its direction needs the first two apart
                first, *others = self.links[link]
                self.links[link] = [first, *sorted(others, key=lambda other: self.joints[other] == self.joints[first])]

    def delete_link(self, link: str) -> None:
        """Delete a link, and the joints that only it had."""
        joints = self.links.pop(link)
        self.slots = {name: slot for name, slot in self.slots.items() if link not in (slot.on, slot.block)}
        for joint in joints:
            if joint in self.joints and not self.links_at(joint):
                self.delete_joint(joint)

    def delete_slot(self, name: str) -> None:
        block = self.slots.pop(name).block
        if block and len(self.links[block]) == 1 and all(slot.on != block for slot in self.slots.values()):
            self.delete_link(block)

    def rename_joint(self, old: str, new: str) -> None:
        _check_new(old, new, self.joints, "joint")
        self.joints = {new if name == old else name: place for name, place in self.joints.items()}
        self.former[f"joints.{new}"] = f"joints.{old}"
        self._substitute(old, new)
        self.states_pose, self.renamed = True, Renamed({old: new}, points=True)

    def _substitute(self, old: str, new: str) -> None:
        def swapped(names: Iterable[str]) -> list[str]:
            return list(dict.fromkeys(new if name == old else name for name in names))

        self.links = {name: swapped(joints) for name, joints in self.links.items()}
        self.new_joint_names[old], self.untraced = new, swapped(self.untraced)
        self.traced, self.locked_joints = swapped(self.traced), swapped(self.locked_joints)
        self.locked = [Pair(swapped(pair)) for pair in self.locked]
        self.keyed = {
            table: {key: Pair(swapped(pair)) for key, pair in own.items()} for table, own in self.keyed.items()
        }
        for slot in self.slots.values():
            slot.joint = new if slot.joint == old else slot.joint

    def rename_part(self, old: str, new: str) -> None:
        """Rename a link, a slot or a cylinder."""
        _check_new(old, new, [*self._part_names(), *([new] if new.lower() == GROUND else [])], "part")

        def swapped(name: Any) -> Any:
            return new if name == old else name

        self.links = {swapped(name): joints for name, joints in self.links.items()}
        self.slots = {
            swapped(name): replace(slot, on=swapped(slot.on), block=swapped(slot.block))
            for name, slot in self.slots.items()
        }
        self.input, self.held = swapped(self.input), list(map(swapped, self.held))
        self.centres = {swapped(link): place for link, place in self.centres.items()}
        self.locked_offsets = list(map(swapped, self.locked_offsets))
        self.pose = {swapped(name): value for name, value in self.pose.items()}
        self.states_pose, self.renamed = True, Renamed({old: new})
        self.former |= {f"slots.{new}": f"slots.{old}"} if new in self.slots else {}


def _check_new(old: str, new: str, taken: Iterable[str], kind: str) -> None:
    check_key(new)
    if new != old and new in taken:
        raise StudyError(f"There is already a {kind} named {new}.")
