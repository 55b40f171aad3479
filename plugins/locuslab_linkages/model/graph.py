"""What is joined to what, and the loops that follow from that alone.

A link holds each of its joints in a *seat*. A slot is one more seat of the link that it is on, whose place there
depends on the slot's travel. A breadth-first tree from the ground reaches every joint by a chain of *legs*, each from
one seat of a link to another. A seat whose joint has been reached already closes a loop.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Floats

from .shapes import Body

GROUND = "ground"
LOOSE = ""
"""Stands in for the ground under the parts that are not connected to it, so that they can still be drawn."""


class SlotJoint(NamedTuple):
    """A slot in the link `on`, for a joint. A `block` is a link of that joint which cannot turn in the slot."""

    joint: str
    on: str
    block: str | None = None


def offset_of(slot: str) -> str:
    """The dimension that says how far to the left of its link's first joint a slot runs."""
    return f"{slot} offset"


def unknowns(links: Iterable[str], slots: Mapping[str, Any]) -> tuple[str, ...]:
    """Each link that can turn, and each slot. A slot is anything with a `block`."""
    held = {GROUND, *(slot.block for slot in slots.values())}
    return (*(name for name in links if name not in held), *slots)


class Attachment(NamedTuple):
    link: str
    joint: str
    slot: str = ""


class LinkVector(NamedTuple):
    """With no start, it is from the world's origin."""

    start: Attachment | None
    end: Attachment


VectorChain = tuple[LinkVector, ...]


class Incidence(NamedTuple):
    """The chains as matrices over all their legs."""

    vectors: VectorChain
    turns: Floats  # (legs, variables): 1 where the variable is the leg's angle
    joints: Floats  # (joints, legs)
    loops: Floats  # (loops, legs)
    swings: Floats  # (legs, loops · variables): 1 where the leg is in the loop and turns with the variable


class Structure:
    """All of a linkage but its numbers. `structure_of` gives one object for equal ones, so it can be a cheap key."""

    def __init__(
        self, joints: Sequence[str], links: dict[str, Body], slots: dict[str, SlotJoint], input: str, output: str
    ) -> None:
        self.links, self.slots, self.input, self.output = links, slots, input, output
        self.blocks = {guide.block: name for name, guide in slots.items() if guide.block}
        self.offsets = {offset_of(name): name for name in slots}
        self.variables = unknowns(links, slots)
        self.attachments = {name: [Attachment(name, joint) for joint in body.joints] for name, body in links.items()}
        for name, guide in slots.items():
            self.attachments[guide.on].append(Attachment(guide.on, guide.joint, name))
        self.attachments_at: dict[str, list[Attachment]] = {joint: [] for joint in joints}
        for attachment in (attachment for attachments in self.attachments.values() for attachment in attachments):
            self.attachments_at[attachment.joint].append(attachment)
        self.chains: dict[str, VectorChain] = {}
        """From the origin to each joint, nearest the ground first."""
        self.loops: list[VectorChain] = []
        self.loose: list[str] = []
        """The links that are not connected to the ground."""
        self.anchors: list[str] = []
        """A joint of each part that is not."""
        self._grow_tree()

    def _grow_tree(self) -> None:
        waiting: deque[str] = deque()
        entered = {GROUND}

        def reach(chain: VectorChain) -> None:
            joint = chain[-1].end.joint
            if joint in self.chains:
                self.loops.append(_between(self.chains[joint], chain))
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
                self.loose += [entry.link] if self.anchors else []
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
        }

    @cached_property
    def incidence(self) -> Incidence:
        chains = [self.chains[joint] for joint in self.joints]
        vectors = tuple(dict.fromkeys(vector for chain in (*chains, *self.loops) for vector in chain))
        turns = [[self.angle_variable(vector.end.link) == name for name in self.variables] for vector in vectors]

        def matrix(rows: Sequence[VectorChain]) -> Floats:
            return np.array([[vector in chain for vector in vectors] for chain in rows], float).reshape(
                len(rows), len(vectors)
            )

        turning, loops = np.array(turns, float).reshape(len(vectors), len(self.variables)), matrix(self.loops)
        swings = (loops.T[:, :, None] * turning[:, None]).reshape(len(vectors), len(loops) * len(self.variables))
        return Incidence(vectors, turning, matrix(chains), loops, swings)


def _between(first: VectorChain, second: VectorChain) -> VectorChain:
    """From one chain's end to the other's, through each link once: that keeps interval bounds tight."""
    shared = next((k for k, (one, other) in enumerate(zip(first, second)) if one != other), len(first))
    back, forth = first[shared:], second[shared:]
    if back and back[0].end.link == forth[0].end.link:
        back, forth = back[1:], (LinkVector(back[0].end, forth[0].end), *forth[1:])
    return (*(LinkVector(end, start) for start, end in reversed(back) if start), *forth)


@lru_cache(maxsize=256)
def structure_of(
    joints: tuple[str, ...],
    links: tuple[tuple[str, Body], ...],
    slots: tuple[tuple[str, SlotJoint], ...],
    input: str,
    output: str,
) -> Structure:
    """The links include the ground. The input and the output are variables, or empty."""
    return Structure(joints, dict(links), dict(slots), input, output)
