"""All that acts on one link in one pose. With its inertial force and torque, that is in balance."""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Point

from .cases import Case, belt_case
from .dynamics import Forces, Machine

PIN, APPLIED, INERTIAL = "Pin or slot", "Load or input", "Inertia"


class Action(NamedTuple):
    """A force in N at a place, and a couple in N m. Either is NaN if it is not determined."""

    kind: str
    name: str
    place: complex
    force: complex = 0j
    couple: float = 0.0


def _one(values: Any) -> Any:
    return np.ravel(values)[0].item()


def free_body(machine: Machine, point: Point, link: str) -> list[Action]:
    """Return the forces and couples on a link. Those of one name that act at one place are added up."""
    forces, totals = machine.at(point), dict[tuple[str, str, complex], Action]()
    for each in (
        *_from_joints(machine, forces, link),
        *applied(machine, forces, link),
        *_inertial(machine, forces, link),
    ):
        key = each.kind, each.name, each.place
        before = totals.get(key, Action(*key))
        totals[key] = Action(*key, before.force + each.force, before.couple + each.couple)
    return list(totals.values())


def _place(forces: Forces, joint: str) -> complex:
    return complex(_one(forces.state.places[joint]) + forces.state.origin)


def _from_joints(machine: Machine, forces: Forces, link: str) -> Iterator[Action]:
    structure = machine.structure
    for attachment in structure.attachments[link]:
        force = complex(_one(forces.of(attachment)), _one(forces.of(("y", attachment))))
        guided = attachment.slot and structure.slots[attachment.slot].block
        couple = -_one(forces.guide_moment(attachment.slot)) if guided else 0.0
        yield Action(PIN, attachment.slot or attachment.joint, _place(forces, attachment.joint), force, couple)
    if slot := structure.blocks.get(link):
        force = 1j * _one(forces.state.heading(slot) * forces.of(("slot", slot)))
        yield Action(PIN, slot, _place(forces, structure.slots[slot].joint), force, _one(forces.guide_moment(slot)))


def applied(machine: Machine, forces: Forces, link: str) -> Iterator[Action]:
    """Yield what acts on a link other than through its joints: loads, weight, inputs, gears and friction."""
    structure, loading, state = machine.structure, machine.loading, forces.state
    middle = _place(forces, structure.pivot(link) or structure.links[link].joints[0])
    for load in (load for load in loading.loads if load.link == link):
        force, torque = map(_one, forces.loads[load.name])
        yield Action(APPLIED, load.name, _place(forces, load.joint) if load.joint else middle, force, torque)
    for column, mass in enumerate(loading.masses):
        if mass.link == link and loading.gravity:
            yield Action(APPLIED, "Weight", _one(forces.centres[:, column]) + state.origin, mass.mass * loading.gravity)
    cases: list[tuple[str, Case, float]] = [
        (_name(key), case, _one(forces.of(key))) for key, case in forces.unknown.items()
    ]
    cases += [(_name(source, "Friction"), case, _one(forces.size_of(source))) for source, case in forces.dependents]
    belts = (gear for gear in loading.gears if gear.kind == "belt" and gear.tension)
    cases += [(belt.name, belt_case(state, belt, (1.0, 1.0)), belt.tension) for belt in belts]
    for name, case, size in cases:
        for (own, force, moment), place in zip(case.on_links, case.places):
            if own == link and place is None:
                yield Action(APPLIED, name, middle, couple=size * _one(moment) * loading.metres)
            elif own == link:
                yield Action(APPLIED, name, _one(place) + state.origin, size * _one(force))


def _name(key: Hashable, otherwise: str = "") -> str:
    """The name of the input or the gear that a force's key stands for."""
    return str(key[1]) if type(key) is tuple and key[0] in ("effort", "gear") else otherwise


def _inertial(machine: Machine, forces: Forces, link: str) -> Iterator[Action]:
    for column, mass in enumerate(machine.loading.masses):
        if mass.link == link:
            force, torque = (_one(each[:, column]) for each in (forces.inertial_forces, forces.inertial_torques))
            yield Action(INERTIAL, "Inertia", _one(forces.centres[:, column]) + forces.state.origin, force, torque)
