"""Solve the balances of a machine's links and pins, for many poses and load cases at once.

A force on a link or a pin is handed along the spanning tree to the ground, and a further force may run round each loop.
That balances the forces everywhere. What is left is one moment for each link that turns, and the condition that a slot
carries nothing along itself: as many equations as there are loops' forces, gears and inputs, unless some are redundant.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, mechanics, solve_each

from ..model import GROUND, Attachment, Structure
from ..model.graph import VectorChain
from .cases import Case
from .state import State, turning


class _Network:
    """A structure's constant matrices. Their columns are its attachments, at which pins push on links."""

    def __init__(self, structure: Structure) -> None:
        self.attachments = [each for own in structure.attachments.values() for each in own]
        columns, links = {each: column for column, each in enumerate(self.attachments)}, list(structure.links)

        def along(chain: VectorChain) -> Floats:
            row = np.zeros(len(columns))
            for start, end in chain:
                row[columns[end]] += 1
                if start:
                    row[columns[start]] -= 1
            return row

        self.from_pins = {joint: along(chain) for joint, chain in structure.chains.items()}
        self.from_links = {GROUND: np.zeros(len(columns))}
        for link, entry in structure.entries.items():
            self.from_links[link] = self.from_pins[entry.joint] - np.eye(len(columns))[columns[entry]]
        rounds = np.array([along(loop) for loop in structure.loops]).reshape(-1, 1, len(columns))
        self.loops = (rounds * [[1], [1j]]).reshape(-1, len(columns))
        self.joints = [each.joint for each in self.attachments]
        self.owners = np.array([[each.link == link for link in links] for each in self.attachments], float)
        self.turning = turning(structure)[turning(structure).any(axis=1)].T
        self.slots = [columns[Attachment(slot.on, slot.joint, name)] for name, slot in structure.slots.items()]
        carried = [[name in structure.carriers(link) for name in structure.slots] for link in links]
        self.blocks = np.array(carried, float).reshape(len(links), -1)
        # A slot's force reaches a block directly, and not through the pin.
        self.to_blocks = [
            (column, columns[Attachment(slot.block, slot.joint)])
            for column, slot in zip(self.slots, structure.slots.values())
            if slot.block
        ]


_network = lru_cache(maxsize=32)(_Network)


class Responses(NamedTuple):
    """The forces with which a machine answers each of some cases."""

    values: Floats
    """(poses, cases, forces). Those that are not `determined` are one of the many solutions."""
    determined: np.ndarray
    """(poses, forces)."""
    columns: Mapping[Hashable, int]
    """The column of each force.

    An `Attachment` has the x of the pin's force on its link, and ("y", attachment) its y. ("slot", name) has the force
    across a slot on its rider, and ("guide", name) the couple on its block over the machine's size. Each unknown has
    its own key.
    """


def responses(state: State, known: Sequence[Case], unknown: Mapping[Hashable, Case]) -> Responses:
    """Find how much of each `unknown` case balances each `known` one, and the forces in the pins and slots then."""
    structure, size, network = state.structure, state.kinematics.size, _network(state.structure)
    cases, poses = [*known, *unknown.values()], len(state)
    # The poses come last, so that each case and attachment has its numbers together.
    forces = np.zeros((len(cases) + len(network.loops), len(network.attachments), poses), complex)
    moments = np.zeros((len(forces), len(structure.links), poses))
    forces[len(cases) :] = network.loops[..., None]
    for row, case in enumerate(cases):
        ways, pushes = [], []
        for link, force, moment in case.on_links:
            moments[row, state.links[link]] += moment
            if np.ndim(force) or force:
                ways.append(network.from_links[link])
                pushes.append(force)
        ways += [network.from_pins[joint] for joint, _ in case.on_pins]
        pushes += [force for _, force in case.on_pins]
        if pushes:
            stacked = np.empty((len(pushes), poses), complex)
            for own, push in zip(stacked, pushes):
                own[:] = push
            forces[row] = (np.transpose(ways) @ stacked.view(float)).view(complex)
    places = np.array([state.places[joint] for joint in network.joints])
    moments += network.owners.T @ (places.real * forces.imag - places.imag * forces.real)
    moments /= size
    in_slots = (
        forces[:, network.slots] * np.reshape([state.heading(name) for name in structure.slots], (-1, poses)).conj()
    )
    for slot, block in network.to_blocks:
        forces[:, block] += forces[:, slot]
    misses = np.concatenate([network.turning.T @ moments, in_slots.real], axis=1).transpose(2, 0, 1)

    count = len(known)
    shares, self_stresses = _shares(misses[:, count:], misses[:, :count])
    outputs = forces.real, forces.imag, -in_slots.imag, -network.blocks.T @ moments
    each_case = np.concatenate(outputs, axis=1).transpose(2, 0, 1)

    def totals(weights: Floats) -> Floats:
        return np.concatenate([weights @ each_case[:, count:], weights[..., : len(unknown)]], axis=2)

    values = totals(shares)
    values[..., : each_case.shape[2]] += each_case[:, :count]
    determined = np.ones((poses, values.shape[2]), bool)
    if self_stresses is not None:
        determined = ~np.isnan(mechanics.determined(np.zeros(determined.shape), totals(self_stresses)))
    return Responses(values, determined, _columns(structure, tuple(unknown)))


def _shares(unknown: Floats, known: Floats) -> tuple[Floats, Floats | None]:
    """Solve for the (poses, known, unknown) sizes of the unknown cases. Redundant ones also give self-stresses."""
    unknown = np.nan_to_num(unknown)
    if unknown.shape[1] == unknown.shape[2]:
        return -solve_each(unknown.mT, known.mT).mT, None
    equilibrium = mechanics.Equilibrium(unknown, np.ones(unknown.shape[2]))
    return np.where(equilibrium.regular[:, None, None], -known @ equilibrium.inverse, np.nan), equilibrium.self_stresses


@lru_cache(maxsize=32)
def _columns(structure: Structure, unknown: tuple[Hashable, ...]) -> dict[Hashable, int]:
    attachments = _network(structure).attachments
    ys = [("y", each) for each in attachments]
    slots = [(kind, name) for kind in ("slot", "guide") for name in structure.slots]
    return {key: column for column, key in enumerate([*attachments, *ys, *slots, *unknown])}
