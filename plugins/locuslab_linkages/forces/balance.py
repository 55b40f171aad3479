"""Solve the balances of a machine's links and pins, for many poses and load cases at once."""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Floats, mechanics, solve_each

from .cases import Case
from .network import Network, Pattern
from .state import State

_network = lru_cache(maxsize=32)(Network)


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
    structure, poses, count = state.structure, len(state), len(known)
    rows: list[Any] = [part for place in state.places.values() for part in (place.real, place.imag)]
    lengths, patterns = [*range(len(rows))], []
    rows += [part for heading in map(state.heading, structure.slots) for part in (heading.real, heading.imag)]
    for case in (*known, *unknown.values()):
        on_links = [(link, force) for (link, force, _), place in zip(case.on_links, case.places) if place is not None]
        rows += [part for _, force in (*on_links, *case.on_pins) for part in (force.real, force.imag)]
        lengths += range(len(rows), len(rows) + len(case.on_links))
        rows += [moment for *_, moment in case.on_links]
        patterns.append(Pattern(*(tuple([each[0] for each in own]) for own in (on_links, case.on_pins, case.on_links))))
    network = _network(structure, tuple(patterns), count)
    numbers = np.empty((len(rows) + count * network.unknowns, poses))
    for index, row in enumerate(rows):
        numbers[index] = row
    numbers[lengths] /= state.kinematics.size

    misses = network.misses(numbers[: len(rows)]).reshape(count + network.unknowns, -1, poses).transpose(2, 0, 1)
    shares, self_stresses = _shares(misses[:, count:], misses[:, :count])
    numbers[len(rows) :] = shares.reshape(poses, -1).T
    values = network.totals(numbers).reshape(count, -1, poses).transpose(2, 0, 1)
    determined = np.ones((poses, values.shape[2]), bool)
    if self_stresses is not None:
        units = network.unit_forces(numbers[: len(rows)]).reshape(network.unknowns, -1, poses).transpose(2, 0, 1)
        stresses = np.concatenate([self_stresses @ units, self_stresses[..., : len(unknown)]], axis=2)
        determined = ~np.isnan(mechanics.determined(np.zeros(determined.shape), stresses))
    return Responses(values, determined, _columns(network, tuple(unknown)))


def _shares(unknown: Floats, known: Floats) -> tuple[Floats, Floats | None]:
    """Solve for the (poses, known, unknown) sizes of the unknown cases. Redundant ones also give self-stresses."""
    unknown = unknown if np.isfinite(unknown).all() else np.nan_to_num(unknown)
    if unknown.shape[1] == unknown.shape[2]:
        return -solve_each(unknown.mT, known.mT).mT, None
    equilibrium = mechanics.Equilibrium(unknown, np.ones(unknown.shape[2]))
    return np.where(equilibrium.regular[:, None, None], -known @ equilibrium.inverse, np.nan), equilibrium.self_stresses


@lru_cache(maxsize=32)
def _columns(network: Network, unknown: tuple[Hashable, ...]) -> dict[Hashable, int]:
    return {key: column for column, key in enumerate([*network.keys, *unknown])}
