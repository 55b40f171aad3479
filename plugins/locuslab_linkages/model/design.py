"""A linkage with its numbers, which may be floats or symbols."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from locuslab.plugin import LENGTH, Variable

from .graph import GROUND, LOOSE, Chain, Seat, Structure, offset_of
from .shapes import Place, coordinates, turned

_SPARE_TRAVEL = 1.05
_PARALLEL = 1e-3
_SLOTS_TOGETHER = 4  # in one loop, each can lengthen the other's travel without limit as they become parallel


class Track(NamedTuple):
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
    tracks: dict[str, Track] = {}
    anchors: dict[str, Place] = {}

    def changed(self, dimension: str, value: Any) -> "Design":
        return self._replace(dimensions=self.dimensions | {dimension: value})

    def seats(self) -> dict[Seat, Place]:
        """Where each is in its link's frame, at no travel."""
        found = {Seat(LOOSE, joint): place for joint, place in self.anchors.items()}
        for link, body in self.structure.links.items():
            for joint, place in coordinates(body, self.dimensions).items():
                if link == GROUND:
                    x, y = turned(place, self.direction)
                    place = self.origin[0] + x, self.origin[1] + y
                found[Seat(link, joint)] = place
        for name, guide in self.structure.slots.items():
            (u, v), (du, dv), _ = self.tracks[name]
            offset = self.dimensions[offset_of(name)]
            found[Seat(guide.on, guide.joint, name)] = u - offset * dv, v + offset * du
        return found

    def angle(self, link: str, x: Mapping[str, Any]) -> Any:
        """That of a link's frame, given the variables."""
        turner = self.structure.turner(link)
        return sum((self.tracks[slot].turn for slot in self.structure.carriers(link)), x[turner] if turner else 0.0)

    def _longest_travel(self, loop: Chain, seats: Mapping[Seat, Place]) -> float:
        """A lone slot cannot travel further than its loop is long, nor two at a fixed angle much further."""
        structure = self.structure
        slots = list({seat.slot: seat.link for leg in loop for seat in leg if seat and seat.slot}.items())
        length = sum(math.dist(seats[start], seats[end]) for start, end in loop if start)
        if len(slots) == 2 and structure.turner(slots[0][1]) == structure.turner(slots[1][1]):
            still = dict.fromkeys(structure.variables, 0.0)
            one, other = (
                math.atan2(*self.tracks[slot].direction[::-1]) + self.angle(link, still) for slot, link in slots
            )
            if (sine := abs(math.sin(one - other))) > _PARALLEL:
                return length * _SPARE_TRAVEL / sine
        return length * (_SLOTS_TOGETHER if len(slots) > 1 else _SPARE_TRAVEL)

    def ranges(self) -> dict[str, Variable]:
        structure = self.structure
        seats = self.seats() if structure.slots else {}
        reach = max((self._longest_travel(loop, seats) for loop in structure.loops if seats), default=0.0) or 1.0
        return {
            name: Variable(-reach, reach, unit=LENGTH) if name in structure.slots else _ANGLE
            for name in structure.variables
        }


_ANGLE = Variable.angle()
