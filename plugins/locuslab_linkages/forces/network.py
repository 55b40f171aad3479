"""What a load case leaves unbalanced in a machine, and what it puts on the pins and slots, as recorded formulas.

A force on a link or a pin is handed along the spanning tree to the ground, and a further force may run round each loop.
That balances the forces everywhere. What is left is one moment for each link that turns, and the condition that a slot
carries nothing along itself: as many equations as there are loops' forces, gears and inputs, unless some are redundant.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from locuslab.plugin import Vectorised

from ..model import GROUND, Attachment, Structure
from ..model.graph import VectorChain

_Route = Mapping[Attachment, int]
"""How many times a force is passed on to each attachment's link."""


class Pattern(NamedTuple):
    """Where a load case acts. Its numbers are x and y for each force, and then each moment."""

    forces_on_links: tuple[str, ...]
    forces_on_pins: tuple[str, ...]
    moments_on_links: tuple[str, ...]


class _Effect(NamedTuple):
    misses: list[Any]
    """What the case leaves of each equation."""
    forces: dict[Hashable, Any]
    """Those that are not zero, by their keys in `Network.keys`."""


class Network:
    """The formulas for some load cases, of which the first `known` ones are to be balanced by the others.

    A force along x and one along y round each loop are further unknown cases. Each formula takes the joints' places,
    the slots' headings and the cases' numbers, with lengths in the machine's size.
    """

    def __init__(self, structure: Structure, patterns: Sequence[Pattern], known: int) -> None:
        self._structure, self._patterns, self._known = structure, patterns, known
        self._to_pins = {joint: _route(chain) for joint, chain in structure.chains.items()}
        self._to_links: dict[str, _Route] = {GROUND: {}}
        for link, entry in structure.entries.items():
            self._to_links[link] = _route(structure.chains[entry.joint], less=entry)
        attachments = [each for own in structure.attachments.values() for each in own]
        slots = [(kind, name) for kind in ("slot", "guide") for name in structure.slots]
        self.keys: list[Hashable] = [*attachments, *(("y", each) for each in attachments), *slots]
        """The forces in the pins and the slots."""
        self.unknowns = len(patterns) - known + 2 * len(structure.loops)
        self.misses = Vectorised(self._misses)
        """Gives what each case leaves of each equation."""
        self.totals = Vectorised(self._totals)
        """Also takes the size of each unknown case for each known one, and gives each known one's forces."""
        self.unit_forces = Vectorised(self._unit_forces)
        """Gives the forces of each unknown case."""

    def _misses(self, numbers: Sequence[Any], _: None) -> list[Any]:
        return [miss for effect in self._effects(iter(numbers)) for miss in effect.misses]

    def _unit_forces(self, numbers: Sequence[Any], _: None) -> list[Any]:
        return [each.forces.get(key, 0.0) for each in self._effects(iter(numbers))[self._known :] for key in self.keys]

    def _totals(self, numbers: Sequence[Any], _: None) -> list[Any]:
        rest, totals = iter(numbers), []
        effects = self._effects(rest)
        for known in effects[: self._known]:
            forces, sizes = defaultdict(float, known.forces), [next(rest) for _ in range(self.unknowns)]
            for size, unknown in zip(sizes, effects[self._known :]):
                for key, force in unknown.forces.items():
                    forces[key] += size * force
            totals += [*(forces[key] for key in self.keys), *sizes[: len(self._patterns) - self._known]]
        return totals

    def _effects(self, numbers: Iterator[Any]) -> list[_Effect]:
        structure, effects = self._structure, []
        places = {joint: (next(numbers), next(numbers)) for joint in structure.joints}
        headings = {slot: (next(numbers), next(numbers)) for slot in structure.slots}
        for on_links, on_pins, moments in self._patterns:
            routes = [*(self._to_links[link] for link in on_links), *(self._to_pins[joint] for joint in on_pins)]
            forces = [(route, next(numbers), next(numbers)) for route in routes]
            effects.append(self._effect(forces, [(link, next(numbers)) for link in moments], places, headings))
        for route in map(_route, structure.loops):
            effects += [self._effect([(route, *unit)], [], places, headings) for unit in ((1.0, 0.0), (0.0, 1.0))]
        return effects

    def _effect(
        self,
        forces: Sequence[tuple[_Route, Any, Any]],
        couples: Sequence[tuple[str, Any]],
        places: Mapping[str, tuple[Any, Any]],
        headings: Mapping[str, tuple[Any, Any]],
    ) -> _Effect:
        structure, moments = self._structure, defaultdict[str, Any](float)
        xs, ys = defaultdict[Attachment, Any](float), defaultdict[Attachment, Any](float)
        for route, x, y in forces:
            for attachment, times in route.items():
                xs[attachment] += times * x
                ys[attachment] += times * y
        for link, couple in couples:
            moments[link] += couple
        for attachment, x in xs.items():
            moments[attachment.link] += places[attachment.joint][0] * ys[attachment] - places[attachment.joint][1] * x
        turning = defaultdict[str, Any](float)
        for link in structure.links:
            if variable := structure.angle_variable(link):
                turning[variable] += moments[link]
        misses, found = [*turning.values()], dict[Hashable, Any]()
        for name, slot in structure.slots.items():
            (cosine, sine), own = headings[name], Attachment(slot.on, slot.joint, name)
            misses.append(xs[own] * cosine + ys[own] * sine)
            found["slot", name] = xs[own] * sine - ys[own] * cosine
            found["guide", name] = -sum(moments[link] for link in structure.links if name in structure.carriers(link))
            if slot.block:  # a slot's force reaches a block directly, and not through the pin
                xs[Attachment(slot.block, slot.joint)] += xs[own]
                ys[Attachment(slot.block, slot.joint)] += ys[own]
        found.update([*xs.items(), *((("y", attachment), y) for attachment, y in ys.items())])
        return _Effect(misses, found)


def _route(chain: VectorChain, less: Attachment | None = None) -> _Route:
    times = Counter(end for _, end in chain)
    times.subtract(filter(None, [less, *(start for start, _ in chain)]))
    return {attachment: count for attachment, count in times.items() if count}
