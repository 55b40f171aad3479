"""A linkage with its numbers, which may be floats or symbols."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from locuslab.plugin import LENGTH, Variable

from .graph import GROUND, LOOSE, Attachment, Structure, VectorChain, offset_of
from .shapes import Place, coordinates, turned

_SPARE_TRAVEL = 1.05
_PARALLEL = 1e-3
_SLOTS_TOGETHER = 4  # in one loop, each can lengthen the other's travel without limit as they become parallel


class SlotAxis(NamedTuple):
    """A slot in its link's frame. The ground's frame is the world's."""

    origin: Place
    """Where its joint is at no travel and no offset."""
    direction: Place
    turn: Any = 0.0
    """The angle from the link's frame to its block's."""


class Design(NamedTuple):
    structure: Structure
    dimensions: dict[str, Any]
    origin: Place = (0.0, 0.0)
    """Where the ground's first joint is, and the direction to its second."""
    direction: Place = (1.0, 0.0)
    slot_axes: dict[str, SlotAxis] = {}
    anchors: dict[str, Place] = {}

    def changed(self, dimension: str, value: Any) -> "Design":
        return self._replace(dimensions=self.dimensions | {dimension: value})

    def attachments(self) -> dict[Attachment, Place]:
        """Where each is in its link's frame, at no travel."""
        found = {Attachment(LOOSE, joint): place for joint, place in self.anchors.items()}
        for link, body in self.structure.links.items():
            for joint, place in coordinates(body, self.dimensions).items():
                if link == GROUND:
                    x, y = turned(place, self.direction)
                    place = self.origin[0] + x, self.origin[1] + y
                found[Attachment(link, joint)] = place
        for name, guide in self.structure.slots.items():
            (u, v), (du, dv), _ = self.slot_axes[name]
            offset = self.dimensions[offset_of(name)]
            found[Attachment(guide.on, guide.joint, name)] = u - offset * dv, v + offset * du
        return found

    def angle(self, link: str, x: Mapping[str, Any]) -> Any:
        """That of a link's frame, given the variables."""
        angle_variable = self.structure.angle_variable(link)
        return sum(
            (self.slot_axes[slot].turn for slot in self.structure.carriers(link)),
            x[angle_variable] if angle_variable else 0.0,
        )

    def _longest_travel(self, loop: VectorChain, attachments: Mapping[Attachment, Place]) -> float:
        """A lone slot cannot travel further than its loop is long, nor two at a fixed angle much further."""
        structure = self.structure
        slots = list(
            {
                attachment.slot: attachment.link
                for vector in loop
                for attachment in vector
                if attachment and attachment.slot
            }.items()
        )
        length = sum(math.dist(attachments[start], attachments[end]) for start, end in loop if start)
        if len(slots) == 2 and structure.angle_variable(slots[0][1]) == structure.angle_variable(slots[1][1]):
            still = dict.fromkeys(structure.variables, 0.0)
            one, other = (
                math.atan2(*self.slot_axes[slot].direction[::-1]) + self.angle(link, still) for slot, link in slots
            )
            if (sine := abs(math.sin(one - other))) > _PARALLEL:
                return length * _SPARE_TRAVEL / sine
        return length * (_SLOTS_TOGETHER if len(slots) > 1 else _SPARE_TRAVEL)

    def ranges(self) -> dict[str, Variable]:
        structure = self.structure
        attachments = self.attachments() if structure.slots else {}
        reach = (
            max((self._longest_travel(loop, attachments) for loop in structure.loops if attachments), default=0.0)
            or 1.0
        )
        return {
            name: Variable(-reach, reach, unit=LENGTH) if name in structure.slots else _ANGLE
            for name in structure.variables
        }


_ANGLE = Variable.angle()
