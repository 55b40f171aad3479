"""Rough poses for the readings, on each assembly in turn, from which a fit can start."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Floats, Request

from ..model.circuit import Circuit
from ..model.input_space import InputSpace
from ..model.measurement import MeasurementModel
from ..model.reach import Reach
from ..model.sides import Side

_ZEROS_TRIED = 72
_FAR = 0.2  # radians or sizes
_OTHER_SIDE = 0.3  # of its miss on the usual side: a reading that misses another by less than this is taken to be there


class Start(NamedTuple):
    """A guess at the assembly, with the encoders' zeros and a rough place for each reading."""

    circuit: int
    """The index of the circuit. The drawn one is 0."""
    side: int | None
    """The index of the side of the dead points, or None where the readings may be on any."""
    zeros: Floats
    places: Floats


class Assemblies:
    """The ways in which the drawing can be assembled, with the drawn one first."""

    def __init__(self, model: MeasurementModel, reach: Reach, request: Request) -> None:
        self._model, self._reach, self._control = model, reach, request.control
        self._circuits: list[list[Side]] = []
        self._places: Sequence[Floats] = ()
        if isinstance(reach, InputSpace):
            self._places = reach.assemblies() if request.search and model.mechanism.searchable else list(reach.samples)
        else:
            curves = reach.searched(request)
            self._circuits = [reach.sides, *map(reach.sides_of, curves.branches[1:] if curves else ())]
        self.count = len(self._circuits) + len(self._places)

    def starts(self, readings: Floats) -> Iterator[Start]:
        """Yield a start for each side of each assembly, and one that mixes the sides of each."""
        model = self._model
        for number, place in enumerate(self._places):
            assert isinstance(self._reach, InputSpace)
            places = self._reach.follow(place, readings[:, : model.freedoms], self._control)[0]
            yield Start(number, 0, _output_zeros(model, readings, places), places)
        for number, sides in enumerate(self._circuits):
            own = [(index, zeros) for index, side in enumerate(sides) for zeros in _zeros(model, side, readings)]
            for index, zeros in own:
                yield Start(number, index, zeros, _on_side(model, sides[index], readings - zeros)[0])
            if len(sides) > 1:
                for zeros in {tuple(zeros): zeros for _, zeros in own}.values():
                    yield Start(number, None, zeros, _on_any(model, sides, readings - zeros, 1.0)[0])

    def named(self, start: Start, places: Floats) -> Start:
        """Relabel a start by where its poses ended up, since a rough fit may slide round a dead point or jump a gap."""
        solver, every = self._model.solver, list(range(places.shape[1]))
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


def placed(model: MeasurementModel, reach: Reach, readings: Floats, request: Request) -> Floats:
    """Return a rough place for each reading, on a mechanism that fits them already and is drawn among them."""
    if isinstance(reach, Circuit):
        return _on_any(model, reach.sides, readings, _OTHER_SIDE)[0]
    return reach.follow(reach.samples[0], readings[:, : model.freedoms], request.control)[0]


def _misses(model: MeasurementModel, readings: Floats, places: Floats) -> Floats:
    read = model.solver.read
    return np.linalg.norm(model.solver.shortest(places[..., read] - readings, read) / model.solver.units[read], axis=-1)


def _nearest(places: Floats, misses: Floats) -> tuple[Floats, Floats]:
    return places[misses.argmin(axis=0), np.arange(places.shape[1])], misses.min(axis=0)


def _on_side(model: MeasurementModel, side: Side, readings: Floats) -> tuple[Floats, Floats]:
    """Return the nearest place on a side for each reading, and by how much it misses."""
    places = side.roughly(side.passes(readings[:, 0]))
    return _nearest(places, _misses(model, readings, places))


def _on_any(
    model: MeasurementModel, sides: Sequence[Side], readings: Floats, preference: float
) -> tuple[Floats, Floats]:
    """Place each reading on the side that it misses least. A small `preference` favours the first side."""
    places, misses = map(np.array, zip(*(_on_side(model, side, readings) for side in sides)))
    misses[0] *= preference
    return _nearest(places, misses)


def _output_zeros(model: MeasurementModel, readings: Floats, places: Floats) -> Floats:
    """Estimate each output's zero as its median difference from the places, however the readings are wrapped."""
    read = model.solver.read
    differences = readings - places[..., read]
    angles = differences * (2j * np.pi / np.where(model.solver.periods[read] > 0, model.solver.periods[read], np.inf))
    about = np.angle(np.exp(angles).sum(axis=-2, keepdims=True)) * model.solver.periods[read] / (2 * np.pi)
    zeros = about[..., 0, :] + np.median(model.solver.shortest(differences - about, read), axis=-2)
    return zeros * [index >= model.freedoms and index in model.zeroed for index in range(len(read))]


def _zeros(model: MeasurementModel, side: Side, readings: Floats) -> list[Floats]:
    """Guess the encoders' zeros on a side. An encoder may be mounted any way round, so all shifts are tried."""
    if not model.zeroed:
        return [np.zeros(len(model.roles))]
    inputs, shifts = readings[:, 0], np.zeros(1)
    if 0 in model.zeroed:
        ends = (
            (-side.period / 2, side.period / 2) if side.period else (inputs.max() - side.high, inputs.min() - side.low)
        )
        shifts = np.append(shifts, np.linspace(ends[0], ends[1], _ZEROS_TRIED + 1))
    places = side.roughly(side.passes((inputs - shifts[:, None]).ravel())[0]).reshape(len(shifts), len(inputs), -1)
    zeros = _output_zeros(model, readings, places)
    zeros[:, 0] = shifts
    best = int(_misses(model, readings - zeros[:, None], places).sum(axis=1).argmin())
    return [zeros[0], zeros[best]] if abs(shifts[best]) > _FAR * model.solver.units[side.column] else [zeros[best]]
