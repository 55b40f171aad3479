"""Load cases: forces and couples on a machine's links and pins, in many poses.

Each force that is sought is a case of unit size. Moments are in N times the study's unit of length.
"""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..model import GROUND, Attachment, Gear
from .loading import Friction
from .state import State, turning


class Case:
    """Some forces and couples that act together. Each may be one number, or an array with one for each pose."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.on_links: list[tuple[str, Any, Any]] = []
        """Each link with a force on it, and that force's moment about the state's origin."""
        self.on_pins: list[tuple[str, Any]] = []
        self.places: list[Any] = []
        """Where each of `on_links` acts. A couple has None."""

    def force(self, link: str, place: Any, force: Any, couple: Any = 0.0) -> "Case":
        """Add a force on a link, and perhaps a couple with it."""
        self.on_links.append((link, force, (place.conjugate() * force).imag + couple))
        self.places.append(place)
        return self

    def couple(self, link: str, moment: Any) -> "Case":
        """Add a couple on a link."""
        self.on_links.append((link, 0.0, moment))
        self.places.append(None)
        return self

    def pin(self, joint: str, force: Any) -> "Case":
        """Add a force on a pin, which hands it to the links that it joins."""
        self.on_pins.append((joint, force))
        return self

    def apart(self, joints: tuple[str, str], push: Any) -> "Case":
        """Add the push of a strut between two pins."""
        first, second = (self._state.places[joint] for joint in joints)
        force = push * (second - first) / np.abs(second - first)
        return self.pin(joints[0], -force).pin(joints[1], force)

    def on_rider(self, slot: str, place: Any, force: Any) -> "Case":
        """Add a force on what rides in a slot. A bare pin takes no moment, so the slot's link takes that."""
        joint, on, block, _ = self._state.structure.slots[slot]
        if block:
            return self.force(block, place, force)
        return self.pin(joint, force).force(on, place, force).force(on, self._state.places[joint], -force)

    def along_slot(self, slot: str, push: Any) -> "Case":
        """Add a push along a slot on its rider, and the reaction on its link."""
        joint, on, *_ = self._state.structure.slots[slot]
        place, force = self._state.places[joint], push * self._state.heading(slot)
        return self.on_rider(slot, place, force).force(on, place, -force)


class Dependent(NamedTuple):
    """A case that grows with the size of another force, as friction does. `source` is that force's key."""

    source: Hashable
    case: Case


def effort_case(state: State, input: str, size: float) -> Case:
    """The case of an input's actuator: a push of one, or on a link a torque of `size` from the ground."""
    structure = state.structure
    if input in structure.cylinders:
        return Case(state).apart(structure.cylinders[input], 1.0)
    return Case(state).along_slot(input, 1.0) if input in structure.slots else Case(state).couple(input, size)


def gear_cases(state: State, gear: Gear, size: float) -> tuple[Case, Case | None]:
    """The case of a unit force along the pitch line, and the case that comes with each unit of that force's size.

    The second is the force that parts the teeth. Of a belt, only the tight side pulls harder, so the second is half a
    pull in both sides.
    """
    first, second, places = gear.first, gear.second, state.places
    if gear.kind == "coupling":
        torques = (first, gear.ratio), (second, -1.0), (gear.carrier, 1 - gear.ratio)
        case = Case(state)
        for link, share in torques:
            case.couple(link, share * size)
        return case, None
    if gear.kind == "belt":
        return belt_case(state, gear, (0.5, -0.5)), belt_case(state, gear, (0.5, 0.5))
    heading = state.heading(second) if gear.kind == "rack" else 1
    pitch = gear.pitch_point(places, heading)
    inward = (places[gear.centres[0]] - pitch) / np.abs(places[gear.centres[0]] - pitch)
    is_ring = gear.kind == "gears" and gear.ratio > 1  # its teeth point inwards

    def between_teeth(force: Any) -> Case:
        case = Case(state).force(first, pitch, force)
        if gear.kind == "gears":
            return case.force(second, pitch, -force)
        rack = state.structure.slots[second].on
        return case.force(rack, pitch, -force) if gear.rolls else case.on_rider(second, pitch, -force)

    parting = inward * np.tan(gear.pressure_angle) * (-1 if is_ring else 1)
    return between_teeth(-1j * inward), between_teeth(parting) if gear.pressure_angle else None


def belt_case(state: State, gear: Gear, tensions: tuple[float, float]) -> Case:
    """The case of a belt whose two runs have these tensions."""
    return add_belt(Case(state), state, gear, tensions)


def add_belt(case: Case, state: State, gear: Gear, tensions: tuple[float, float]) -> Case:
    """Add the pulls of a belt's two runs to a case."""
    for (start, end), tension in zip(gear.strands(state.places), tensions):
        pull = tension * (end - start) / np.abs(end - start)
        case.force(gear.first, start, pull).force(gear.second, end, -pull)
    return case


def friction_cases(state: State, friction: Friction) -> Iterator[Dependent]:
    """The cases of friction for each unit of force that a slot or a pin carries.

    A pin is fixed in the ground, or else in the first of its links, and each of the others rubs on it.
    """
    structure, name = state.structure, friction.name
    if friction.radius is None:
        sense = state.sense(np.array([each == name for each in structure.variables], float))
        yield Dependent(("slot", name), Case(state).along_slot(name, -friction.coefficient * sense))
        return
    links = (each.link for each in structure.attachments_at[name] if not each.slot)
    holder, *others = sorted(links, key=lambda link: link != GROUND)
    for link in others:
        sense = state.sense(turning(structure)[:, state.links[link]] - turning(structure)[:, state.links[holder]])
        torque = friction.coefficient * friction.radius * sense
        yield Dependent(Attachment(link, name), Case(state).couple(link, -torque).couple(holder, torque))
