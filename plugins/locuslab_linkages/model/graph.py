"""A linkage's topology: what is joined to what, and the loops that follow from that alone.

A link holds each of its joints at an *attachment*. A slot is one more attachment of the link that it is on, whose place
there depends on the slot's travel. A spanning tree from the ground reaches every joint by a chain of *link vectors*,
each from one attachment of a link to another. An attachment whose joint has been reached already closes a loop.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from .shapes import LinkShape

GROUND = "ground"
TIME = "t"
"""The input of a linkage that drives move in time."""
LOOSE = ""
"""Stands in for the ground under the parts that are not connected to it, so that they can still be drawn."""


class SlotJoint(NamedTuple):
    """A slot in the link `on`, for a joint. A `block` is a link of that joint which cannot turn in the slot."""

    joint: str
    on: str
    block: str | None = None
    curved: bool = False


def offset_of(slot: str) -> str:
    """The dimension that says how far to the left of its link's first joint a slot runs."""
    return f"{slot} offset"


def unknowns(links: Iterable[str], slots: Mapping[str, Any], cylinders: Iterable[str]) -> tuple[str, ...]:
    """The names of the variables: each link that can turn, each slot and each cylinder. Each slot has a `block`."""
    held = {GROUND, *(slot.block for slot in slots.values())}
    return (*(name for name in links if name not in held), *slots, *cylinders)


class Attachment(NamedTuple):
    """The point of a link that holds a joint: a pin's hole, or the joint's place along a `slot`."""

    link: str
    joint: str
    slot: str = ""


class LinkVector(NamedTuple):
    """The vector between two attachments of one link. With no start, it is from the world's origin."""

    start: Attachment | None
    end: Attachment


VectorChain = tuple[LinkVector, ...]


class Structure:
    """All of a linkage but its numbers. `structure_of` gives one object for equal ones, so it can be a cheap key."""

    def __init__(
        self,
        joints: Sequence[str],
        links: dict[str, LinkShape],
        slots: dict[str, SlotJoint],
        input: str,
        output: str,
        cylinders: dict[str, tuple[str, str]],
        added_variables: tuple[str, ...] = (),
        added_equations: int = 0,
    ) -> None:
        self.cylinders = cylinders
        """For each cylinder, the joints at its two eyes."""
        self.links, self.slots, self.input, self.output = links, slots, input, output
        self.added_variables, self.added_equations = added_variables, added_equations
        """What the constraints other than loop closures and cylinders bring."""
        self.blocks = {slot.block: name for name, slot in slots.items() if slot.block}
        """For each link that is a block, its slot."""
        self.offsets = {offset_of(name): name for name in slots}
        """For each dimension that is an offset, its slot."""
        self.parts = unknowns(links, slots, cylinders)
        """The variables that place the parts, which come first."""
        self.variables = (*self.parts, *added_variables)
        self.travels = (*slots, *cylinders, *added_variables)
        """The variables that are no angles."""
        self.timed = TIME in added_variables
        self.attachments = {name: [Attachment(name, joint) for joint in body.joints] for name, body in links.items()}
        for name, slot in slots.items():
            self.attachments[slot.on].append(Attachment(slot.on, slot.joint, name))
        self.attachments_at: dict[str, list[Attachment]] = {joint: [] for joint in joints}
        for attachment in (attachment for attachments in self.attachments.values() for attachment in attachments):
            self.attachments_at[attachment.joint].append(attachment)
        self.chains: dict[str, VectorChain] = {}
        """The link vectors from the origin to each joint. The joints nearest the ground come first."""
        self.loops: list[VectorChain] = []
        self.entries: dict[str, Attachment] = {}
        """For each moving link, the attachment at which the spanning tree enters it."""
        self.loose: list[str] = []
        """The links that are not connected to the ground."""
        self.anchors: list[str] = []
        """One joint of each part that is not connected to the ground."""
        self._grow_tree()

    def _grow_tree(self) -> None:
        waiting: deque[str] = deque()
        entered = {GROUND}

        def reach(chain: VectorChain) -> None:
            joint = chain[-1].end.joint
            if joint in self.chains:
                self.loops.append(between(self.chains[joint], chain))
            else:
                self.chains[joint] = chain
                waiting.append(joint)

        for attachment in self.attachments[GROUND]:
            reach((LinkVector(None, attachment),))
        while len(self.chains) < len(self.attachments_at) or waiting:
            if not waiting:
                self.anchors.append(next(joint for joint in self.attachments_at if joint not in self.chains))
                reach((LinkVector(None, Attachment(LOOSE, self.anchors[-1])),))
            joint = waiting.popleft()
            for entry in (attachment for attachment in self.attachments_at[joint] if attachment.link not in entered):
                entered.add(entry.link)
                self.entries[entry.link] = entry
                if self.anchors:
                    self.loose.append(entry.link)
                for attachment in self.attachments[entry.link]:
                    if attachment != entry:
                        reach((*self.chains[joint], LinkVector(entry, attachment)))

    def carriers(self, link: str) -> Iterator[str]:
        """The slots that hold a link's direction: the one in which it is the block, that of the slot's link, and on."""
        while link in self.blocks:
            yield self.blocks[link]
            link = self.slots[self.blocks[link]].on

    def angle_variable(self, link: str) -> str | None:
        """The variable with which a link turns, if there is one."""
        owner = [link, *(self.slots[slot].on for slot in self.carriers(link))][-1]
        return None if owner in (GROUND, LOOSE) else owner

    def pivot(self, link: str) -> str | None:
        """The joint about which a link turns on the ground, if it does."""
        joints = self.links[link].joints if link in self.links and link in self.variables else ()
        return next((joint for joint in joints if joint in self.links[GROUND].joints), None)

    def is_pin(self, joint: str) -> bool:
        """Tell whether a joint holds two parts together, so that its place matters to the motion."""
        return len(self.attachments_at[joint]) > 1 or any(joint in eyes for eyes in self.cylinders.values())

    @cached_property
    def joints(self) -> tuple[str, ...]:
        return tuple(self.attachments_at)

    @cached_property
    def spans(self) -> dict[str, tuple[str, str, str]]:
        """For each dimension that is a distance: its link and its two joints."""
        return {
            name: (link, reference, placement.joint)
            for link, body in self.links.items()
            for placement in body.placements
            for name, reference in zip(placement.dimensions, placement.references)
            if placement.kind != "beside"
        }

    @cached_property
    def vectors(self) -> VectorChain:
        """Each link vector of the spanning tree and of the loops, once."""
        return tuple(dict.fromkeys(vector for chain in (*self.chains.values(), *self.loops) for vector in chain))

    @property
    def equations(self) -> int:
        """The number of residuals of all the constraints."""
        return 2 * len(self.loops) + len(self.cylinders) + self.added_equations

    @property
    def overconstrained(self) -> bool:
        """Whether Grübler's count leaves no freedom, so that the linkage moves only if a constraint is redundant."""
        return self.equations >= len(self.variables)

    def with_links(self, links: dict[str, LinkShape]) -> "Structure":
        """The structure with other constructions of the same links."""
        own = tuple(self.slots.items()), self.input, self.output, tuple(self.cylinders.items())
        return structure_of(self.joints, tuple(links.items()), *own, self.added_variables, self.added_equations)

    def extended(self, variables: tuple[str, ...], equations: int) -> "Structure":
        """The structure with further variables and so many further equations. If time is added, that is the input."""
        return structure_of(
            self.joints,
            tuple(self.links.items()),
            tuple(self.slots.items()),
            TIME if TIME in variables else self.input,
            self.output,
            tuple(self.cylinders.items()),
            self.added_variables + variables,
            self.added_equations + equations,
        )


def between(first: VectorChain, second: VectorChain) -> VectorChain:
    """The chain from one chain's end to the other's. It passes each link once, which keeps interval bounds tight."""
    shared = next((k for k, (one, other) in enumerate(zip(first, second)) if one != other), len(first))
    back, forth = first[shared:], second[shared:]
    if back and back[0].end.link == forth[0].end.link:
        back, forth = back[1:], (LinkVector(back[0].end, forth[0].end), *forth[1:])
    return (*(LinkVector(end, start) for start, end in reversed(back) if start), *forth)


@lru_cache(maxsize=256)
def structure_of(
    joints: tuple[str, ...],
    links: tuple[tuple[str, LinkShape], ...],
    slots: tuple[tuple[str, SlotJoint], ...],
    input: str,
    output: str,
    cylinders: tuple[tuple[str, tuple[str, str]], ...] = (),
    added_variables: tuple[str, ...] = (),
    added_equations: int = 0,
) -> Structure:
    """The one `Structure` of these parts. `links` includes the ground. `input` and `output` may be empty."""
    return Structure(joints, dict(links), dict(slots), input, output, dict(cylinders), added_variables, added_equations)
