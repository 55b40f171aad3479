"""The transmission angle of each dyad: a pair of members that the links before them place, and that meet at a joint.

It is the acute angle between the two members, or 90° less that between a rod and its slot. At zero, the dyad jams.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats

from .constraints import Mesh
from .design import Design
from .graph import GROUND, Structure
from .kinematics import Kinematics


class Dyad(NamedTuple):
    """Two members that meet at `joint`: one from the joint `first`, and one from `second` or else a `slot`."""

    joint: str
    first: str
    second: str = ""
    slot: str = ""


def dyads_of(design: Design) -> tuple[Dyad, ...]:
    """Return the dyads in the order in which they follow from the inputs. Those beyond a larger group are left out."""
    meshes = tuple(
        tuple(name for name, _ in (*each.links, *each.slots))
        for each in design.added_constraints
        if isinstance(each, Mesh)
    )
    return _dyads(design.structure, tuple(design.inputs), meshes)


@lru_cache(maxsize=64)
def _dyads(structure: Structure, inputs: tuple[str, ...], meshes: tuple[tuple[str, ...], ...]) -> tuple[Dyad, ...]:
    group, found = _Decomposition(structure, inputs, meshes), list[Dyad]()
    while True:
        while group.spread():
            pass
        if not (dyad := next(group.dyads(), None)):
            return tuple(found)
        found.append(dyad)
        group.placed.add(dyad.joint)


class _Decomposition:
    """What is known of a linkage so far, as it is built up from the ground and the inputs."""

    def __init__(self, structure: Structure, inputs: tuple[str, ...], meshes: tuple[tuple[str, ...], ...]) -> None:
        self._structure, self._meshes = structure, meshes
        self.placed = set(structure.links[GROUND].joints)
        self._set = {GROUND, *inputs}
        """The links whose directions are known, and the slots and cylinders whose lengths are."""

    def _members(self) -> dict[str, list[str]]:
        """The joints of each rigid member. A cylinder or a slot whose length is known is rigid."""
        structure = self._structure
        members = {name: list(body.joints) for name, body in structure.links.items()}
        members |= {name: list(eyes) for name, eyes in structure.cylinders.items() if name in self._set}
        for slot in (slot for name, slot in structure.slots.items() if name in self._set):
            members[slot.on] += structure.links[slot.block].joints if slot.block else [slot.joint]
        return members

    def _is_placed(self, link: str) -> bool:
        return link in self._set and self.placed.issuperset(self._structure.links[link].joints)

    def spread(self) -> bool:
        """Take in all that follows without a dyad that could jam, and tell whether there was any."""
        structure, before = self._structure, len(self.placed) + len(self._set)
        for name, joints in self._members().items():
            known = len(self.placed.intersection(joints))
            if name in structure.links and (name == GROUND or known > 1 or (known and name in self._set)):
                self.placed.update(joints)
                self._set.add(name)
        for name, slot in structure.slots.items():
            if slot.block and {slot.on, slot.block} & self._set:
                self._set |= {slot.on, slot.block}
            guided = slot.on in structure.blocks and self._is_placed(structure.slots[structure.blocks[slot.on]].on)
            if slot.joint in self.placed and (guided or self.placed.intersection(structure.links[slot.on].joints)):
                self._set |= {name, slot.on}
        for mesh in self._meshes:
            self._set |= set(mesh) if len(set(mesh) - self._set) == 1 else set()
        return len(self.placed) + len(self._set) > before

    def dyads(self) -> Iterator[Dyad]:
        """Yield the dyads whose outer joints are placed."""
        structure, members = self._structure, self._members()
        for joint in (joint for joint in structure.joints if joint not in self.placed):
            holders = (own for own in members.values() if joint in own)
            ends = list(dict.fromkeys(end for own in holders for end in own if end in self.placed))
            if len(ends) > 1:
                yield Dyad(joint, *ends[:2])
            for name, slot in structure.slots.items() if ends else ():
                riders = structure.links[slot.block].joints if slot.block else (slot.joint,)
                if joint in riders and self._is_placed(slot.on):
                    yield Dyad(joint, ends[0], slot=name)


def signed_dyad_angles(kinematics: Kinematics, dyads: tuple[Dyad, ...], x: Floats) -> Floats:
    """Return each dyad's angle in each pose, along a first axis. Its sign changes at zero and at a right angle."""
    product = _products(kinematics, dyads, x)
    return np.arctan2(product.imag * np.copysign(1, product.real), np.abs(product.real))


def dyad_sides(kinematics: Kinematics, dyads: tuple[Dyad, ...], x: Floats) -> np.ndarray:
    """Tell for each dyad, along a first axis, which of its two ways it is assembled in each pose."""
    return _products(kinematics, dyads, x).imag > 0


def _products(kinematics: Kinematics, dyads: tuple[Dyad, ...], x: Floats) -> np.ndarray:
    """Return for each dyad a complex number whose argument is the angle between its members."""
    structure, design = kinematics.structure, kinematics.design
    places = dict(zip(structure.joints, np.moveaxis(kinematics.joints(x), -1, 0)))
    values, products = dict(zip(structure.variables, np.moveaxis(x, -1, 0))), []
    for joint, first, second, slot in dyads:
        if slot:
            heading = design.slot_axes[slot].heading(values[slot])
            other = 1j * heading * np.exp(1j * design.angle(structure.slots[slot].on, values))
        else:
            other = places[second] - places[joint]
        products.append((places[first] - places[joint]) * np.conj(other))
    return np.array(products, complex)
