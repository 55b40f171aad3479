"""A linkage's structure together with its numbers, which may be floats, arrays or symbols."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import LENGTH, Variable, mechanics

from .configuration import Configuration
from .constraints import Constraint, CylinderLength, Driven, Held, LoopClosure
from .graph import GROUND, LOOSE, Attachment, Structure, VectorChain, between, offset_of
from .shapes import Place, coordinates

_ANGLE = Variable.angle()
_SPARE_TRAVEL = 1.05
_PARALLEL = 1e-3
_SLOTS_TOGETHER = 4  # in one loop, each can lengthen the other's travel without limit as they become parallel


class SlotAxis(NamedTuple):
    """The line or the arc of a slot, in the frame of the link that it is on. The ground's frame is the world's."""

    origin: Place
    """Where the slot's joint is at no travel and no offset."""
    direction: Place
    turn: Any = 0.0
    """The angle from the link's frame to the frame of the slot's block."""
    radius: Any = None
    """That of a curved slot: positive if its centre lies to the left of its direction."""

    def along(self, travel: Any) -> Place:
        """The vector from where the joint is at no travel to where it is at this travel."""
        if self.radius is None:
            return travel * self.direction[0], travel * self.direction[1]
        turn = travel / self.radius
        chord = self.radius * np.sin(turn), self.radius * (1 - np.cos(turn))
        return mechanics.rotate_planar(chord, self.direction)

    def heading(self, travel: Any) -> Any:
        """The slot's direction at a travel, as a complex number."""
        return complex(*self.direction) * (1 if self.radius is None else np.exp(1j * travel / self.radius))


class Design(NamedTuple):
    """A linkage with all its dimensions, but in no particular pose."""

    structure: Structure
    dimensions: dict[str, Any]
    """The distances within links and the slots' offsets, by name."""
    origin: Place = (0.0, 0.0)
    """Where the ground's first joint is."""
    direction: Place = (1.0, 0.0)
    """The unit vector from the ground's first joint towards its second."""
    slot_axes: dict[str, SlotAxis] = {}
    anchors: dict[str, Place] = {}
    """The place of one joint in each part that is not connected to the ground."""
    added_constraints: tuple[Constraint, ...] = ()
    """The constraints other than the loop closures and cylinders. Set them through `with_constraints`."""

    def with_dimension(self, name: str, value: Any) -> "Design":
        """The same design with another value of one dimension."""
        return self._replace(dimensions=self.dimensions | {name: value})

    def with_constraints(self, *constraints: Constraint) -> "Design":
        """The same design with further constraints, and with the variables that they add."""
        names = dict.fromkeys(name for constraint in constraints for name in constraint.ranges())
        variables = tuple(name for name in names if name not in self.structure.variables)
        structure = self.structure.extended(variables, sum(constraint.equations for constraint in constraints))
        return self._replace(structure=structure, added_constraints=(*self.added_constraints, *constraints))

    def constraints(self) -> list[Constraint]:
        """All the constraints, in the order of their residuals. The loop closures come first."""
        cylinders = (CylinderLength(*each) for each in self.structure.cylinders.items())
        return [*map(LoopClosure, self.structure.loops), *cylinders, *self.added_constraints]

    @property
    def inputs(self) -> list[str]:
        """The parts that an actuator drives or holds. The one that moves along the curve comes first."""
        structure = self.structure
        others = (each.name for each in self.added_constraints if isinstance(each, Held | Driven))
        return [name for name in (structure.input, *others) if name in structure.parts]

    @property
    def limited(self) -> bool:
        """Whether the input keeps to a range, such as a working stroke or a span of time."""
        return any(self.structure.input in each.ranges() for each in self.added_constraints)

    def residuals(self, configuration: Configuration) -> list[Any]:
        """The residuals of all the constraints in a configuration of this design."""
        return [residual for constraint in self.constraints() for residual in constraint.residuals(configuration)]

    def at(self, x: Any, attachments: Mapping[Attachment, Place] | None = None) -> Configuration:
        """The configuration in which each variable is `x[name]`. `attachments` replace the design's own."""
        places = dict(attachments or self.attachments())
        for name, slot in self.structure.slots.items():
            attachment = Attachment(slot.on, slot.joint, name)
            places[attachment] = mechanics.add(places[attachment], self.slot_axes[name].along(x[name]))
        angles = {link: self.angle(link, x) for link in (LOOSE, *self.structure.links)}
        return Configuration(self.structure, x, angles, places)

    def attachments(self) -> dict[Attachment, Place]:
        """The place of each attachment in its link's frame, with the slots at no travel."""
        found = {Attachment(LOOSE, joint): place for joint, place in self.anchors.items()}
        ground = mechanics.PlanarTransform(self.direction, self.origin)
        for link, body in self.structure.links.items():
            for joint, place in coordinates(body, self.dimensions).items():
                found[Attachment(link, joint)] = ground.apply(place) if link == GROUND else place
        for name, slot in self.structure.slots.items():
            (u, v), (du, dv), *_ = self.slot_axes[name]
            offset = self.dimensions[offset_of(name)]
            found[Attachment(slot.on, slot.joint, name)] = u - offset * dv, v + offset * du
        return found

    def angle(self, link: str, x: Mapping[str, Any]) -> Any:
        """The direction of a link's frame in radians, given the variables by name."""
        variable = self.structure.angle_variable(link)
        turns = (self.slot_axes[slot].turn for slot in self.structure.carriers(link))
        return sum(turns, x[variable] if variable else 0.0)

    def ranges(self) -> dict[str, Variable]:
        """The variables in order, with ranges: a turn for an angle, and for a length as far as it could go."""
        structure = self.structure
        ranges = dict.fromkeys(structure.variables, _ANGLE)
        stated = {name: span for each in self.added_constraints for name, span in each.ranges().items()}
        if structure.slots or structure.cylinders:
            ranges |= self._travel_ranges(stated)
        return ranges | stated

    def _travel_ranges(self, stated: Mapping[str, Variable]) -> dict[str, Variable]:
        """Bound the slots and the cylinders. A slot whose range is `stated` may take the others as far with it."""
        structure, attachments = self.structure, self.attachments()
        pushed = sum(max(-stated[name].low, stated[name].high) for name in structure.slots if name in stated)
        reach = max((self._longest_travel(loop, attachments) for loop in structure.loops), default=0.0)
        looped = {end.slot for loop in structure.loops for vector in loop for end in vector if end}
        if not looped.issuperset(structure.slots):  # only a cylinder or a rack holds it
            places = np.array([complex(*place) for place in attachments.values()])
            reach = max(reach, _SLOTS_TOGETHER * float(np.abs(places - places[0]).max()))
        reach = (reach or 1.0) + (pushed if len(structure.slots) > 1 else 0.0)
        ranges = {name: _slot_range(self.slot_axes[name], reach) for name in structure.slots}
        for name, eyes in structure.cylinders.items():
            chain = between(*(structure.chains[eye] for eye in eyes))
            longest = sum(math.dist(attachments[start] if start else (0, 0), attachments[end]) for start, end in chain)
            longest += reach * len({end.slot for vector in chain for end in vector if end and end.slot})
            ranges[name] = Variable(0, _SPARE_TRAVEL * longest or 1.0, unit=LENGTH)
        return ranges

    def _longest_travel(self, loop: VectorChain, attachments: Mapping[Attachment, Place]) -> float:
        """A bound on the travel of a loop's slots.

        A lone slot cannot travel further than its loop is long, nor two at a fixed angle much further.
        """
        structure = self.structure
        slots = list({end.slot: end.link for vector in loop for end in vector if end and end.slot}.items())
        length = sum(math.dist(attachments[start], attachments[end]) for start, end in loop if start)
        if len(slots) == 2 and structure.angle_variable(slots[0][1]) == structure.angle_variable(slots[1][1]):
            still = dict.fromkeys(structure.variables, 0.0)
            one, other = (
                math.atan2(*self.slot_axes[slot].direction[::-1]) + self.angle(link, still) for slot, link in slots
            )
            if (sine := abs(math.sin(one - other))) > _PARALLEL:
                return length * _SPARE_TRAVEL / sine
        return length * (_SLOTS_TOGETHER if len(slots) > 1 else _SPARE_TRAVEL)


def _slot_range(axis: SlotAxis, reach: float) -> Variable:
    """The travel that takes a joint no further than `reach` from its start. Round a small circle, it is periodic."""
    if axis.radius is None:
        return Variable(-reach, reach, unit=LENGTH)
    diameter = 2 * abs(axis.radius)
    half = diameter * math.asin(min(reach / diameter, 1.0))
    return Variable(-half, half, periodic=reach >= diameter, unit=LENGTH)
