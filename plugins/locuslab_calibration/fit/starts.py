"""Rough poses for the readings, on each assembly in turn, from which a fit can start."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, Request

from ..model.circuit import Circuit
from ..model.measurement import Rig
from ..model.reach import Reach
from ..model.sides import Side
from ..model.workspace import Paths

_ZEROS_TRIED = 72
_FAR = 0.2  # radians or sizes
_OTHER_SIDE = 0.3  # of its miss on the usual side: a reading that misses another by less than this is taken to be there


class Start(NamedTuple):
    circuit: int
    """The drawn one is 0."""
    side: int | None
    """None where the readings may be on any."""
    zeros: Floats
    places: Floats


class Assemblies:
    """Those of the drawing, with the drawn one first."""

    def __init__(self, rig: Rig, reach: Reach, request: Request) -> None:
        self._rig, self._reach, self._control = rig, reach, request.control
        self._circuits: list[list[Side]] = []
        self._places: Sequence[Floats] = ()
        if isinstance(reach, Paths):
            self._places = reach.assemblies() if request.search and rig.mechanism.searchable else list(reach.samples)
        else:
            curves = reach.searched(request)
            self._circuits = [reach.sides, *map(reach.sides_of, curves.branches[1:] if curves else ())]
        self.count = len(self._circuits) + len(self._places)

    def starts(self, readings: Floats) -> Iterator[Start]:
        rig = self._rig
        for number, place in enumerate(self._places):
            assert isinstance(self._reach, Paths)
            places = self._reach.follow(place, readings[:, : rig.freedoms], self._control)[0]
            yield Start(number, 0, _output_zeros(rig, readings, places), places)
        for number, sides in enumerate(self._circuits):
            own = [(index, zeros) for index, side in enumerate(sides) for zeros in _zeros(rig, side, readings)]
            for index, zeros in own:
                yield Start(number, index, zeros, _on_side(rig, sides[index], readings - zeros)[0])
            for zeros in {tuple(zeros): zeros for _, zeros in own}.values() if len(sides) > 1 else ():
                yield Start(number, None, zeros, _on_any(rig, sides, readings - zeros, 1.0)[0])

    def named(self, start: Start, places: Floats) -> Start:
        """After where its poses have ended up, since a rough fit may slide round a dead point or jump a gap."""
        solver, every = self._rig.solver, list(range(places.shape[1]))
        if not (self._circuits and len(places)):
            return start

        def distances(side: Side) -> Floats:
            apart = solver.shortest(places[:, None] - side.places, every) / solver.units
            return np.sqrt(np.einsum("ijk,ijk->ij", apart, apart).min(axis=1))

        each = [np.array([*map(distances, sides)]) for sides in self._circuits]
        circuit = int(np.argmin([sides.min(axis=0).sum() for sides in each]))
        side = int(each[circuit].sum(axis=1).argmin())
        elsewhere = each[circuit][side] > _FAR + 2 * each[circuit].min(axis=0)
        return start._replace(circuit=circuit, side=None if elsewhere.any() else side)


def placed(rig: Rig, reach: Reach, readings: Floats, request: Request) -> Floats:
    """On a mechanism that fits them already, drawn among them."""
    if isinstance(reach, Circuit):
        return _on_any(rig, reach.sides, readings, _OTHER_SIDE)[0]
    return reach.follow(reach.samples[0], readings[:, : rig.freedoms], request.control)[0]


def _misses(rig: Rig, readings: Floats, places: Floats) -> Floats:
    read = rig.solver.read
    return np.linalg.norm(rig.solver.shortest(places[..., read] - readings, read) / rig.solver.units[read], axis=-1)


def _nearest(places: Floats, misses: Floats) -> tuple[Floats, Floats]:
    return places[misses.argmin(axis=0), np.arange(places.shape[1])], misses.min(axis=0)


def _on_side(rig: Rig, side: Side, readings: Floats) -> tuple[Floats, Floats]:
    places = side.roughly(side.passes(readings[:, 0]))
    return _nearest(places, _misses(rig, readings, places))


def _on_any(rig: Rig, sides: Sequence[Side], readings: Floats, preference: float) -> tuple[Floats, Floats]:
    """With a small `preference`, a reading stays on the first side unless it is clearly on another."""
    places, misses = map(np.array, zip(*(_on_side(rig, side, readings) for side in sides)))
    misses[0] *= preference
    return _nearest(places, misses)


def _output_zeros(rig: Rig, readings: Floats, places: Floats) -> Floats:
    """The usual difference of each output whose zero is sought, however the readings are wrapped."""
    read = rig.solver.read
    differences = readings - places[..., read]
    angles = differences * (2j * np.pi / np.where(rig.solver.periods[read] > 0, rig.solver.periods[read], np.inf))
    about = np.angle(np.exp(angles).sum(axis=-2, keepdims=True)) * rig.solver.periods[read] / (2 * np.pi)
    zeros = about[..., 0, :] + np.median(rig.solver.shortest(differences - about, read), axis=-2)
    return zeros * [index >= rig.freedoms and index in rig.zeroed for index in range(len(read))]


def _zeros(rig: Rig, side: Side, readings: Floats) -> list[Floats]:
    """An encoder may be mounted any way round, so its zero is sought all over. No shift at all is tried as well."""
    if not rig.zeroed:
        return [np.zeros(len(rig.roles))]
    inputs, shifts = readings[:, 0], np.zeros(1)
    if 0 in rig.zeroed:
        ends = (
            (-side.period / 2, side.period / 2) if side.period else (inputs.max() - side.high, inputs.min() - side.low)
        )
        shifts = np.append(shifts, np.linspace(ends[0], ends[1], _ZEROS_TRIED + 1))
    places = side.roughly(side.passes((inputs - shifts[:, None]).ravel())[0]).reshape(len(shifts), len(inputs), -1)
    zeros = _output_zeros(rig, readings, places)
    zeros[:, 0] = shifts
    best = int(_misses(rig, readings - zeros[:, None], places).sum(axis=1).argmin())
    return [zeros[0], zeros[best]] if abs(shifts[best]) > _FAR * rig.solver.units[side.column] else [zeros[best]]
