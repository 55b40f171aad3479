"""A mechanism whose outputs are an instrument's readings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from locuslab.plugin import (
    ANGLE,
    LENGTH,
    Branch,
    Floats,
    Item,
    Marker,
    Mechanism,
    StudyError,
    Tone,
    Values,
    Variable,
    mechanics,
)

from .setup import FRAME, MARKER, Instrument

_SIGHT = 8  # sizes to either side of the drawn reading, within which the others must be


class Placement(NamedTuple):
    """Where an instrument stands in the machine's axes, and its marker in its link's. Rotations are Rx·Ry·Rz."""

    position: list[float]
    rotation: list[float]
    at: list[float]
    marker_rotation: list[float]


@dataclass(frozen=True, eq=False, kw_only=True)
class Instrumented(Mechanism):
    """A `machine` with an `instrument`. The readings are the last variables, and its unknowns the last dimensions."""

    machine: Mechanism
    instrument: Instrument

    def machine_place(self, place: Floats) -> Floats:
        """Return the machine's own place at one of this mechanism."""
        return _machine_place(self.machine, place)

    def link_poses(self, places: Floats) -> tuple[Floats, Floats]:
        """Return the (poses, 3) origins and (poses, 3, 3) axes of the marker's link, as the machine is drawn."""
        link = _link(self.machine, self.instrument, list(places.T))
        origins = np.broadcast_arrays(places[:, 0], *link.translation)[1:]
        axes = np.broadcast_arrays(places[:, 0], *(entry for row in link.rotation.matrix() for entry in row))[1:]
        return np.transpose(origins), np.transpose(axes).reshape(-1, 3, 3)

    def placed(self, values: Floats) -> Placement:
        """Return where the instrument and its marker are, when the dimensions have these values."""
        p = dict(zip(self.dimensions, values.tolist()))
        (position, axes), (offset, marker_axes) = (self.instrument.pose(part, p) for part in (FRAME, MARKER))
        turns = [list(mechanics.euler_angles(each)) for each in (axes, marker_axes)]
        return Placement([*map(float, position)], turns[0], [*map(float, offset)], turns[1])

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        built = "_recipe" in vars(self)
        return super().__reduce_ex__(protocol) if built else (instrumented, (self.machine, self.instrument))


def machine_of(mechanism: Mechanism) -> Mechanism:
    """Return a mechanism without its instrument, if it has one."""
    return mechanism.machine if isinstance(mechanism, Instrumented) else mechanism


def size_of(mechanism: Mechanism) -> float:
    """Return a mechanism's greatest length. Where an instrument stands is none of its own."""
    dimensions = machine_of(mechanism).dimensions.values()
    return max((abs(each.value) for each in dimensions if each.unit == LENGTH), default=0.0) or 1.0


@lru_cache(maxsize=32)
def instrumented(machine: Mechanism, instrument: Instrument) -> Instrumented:
    """Put an instrument on a machine. Raises `StudyError` if a part of the machine has the name of one of its own."""
    kept, own = _kept(machine), instrument.dimensions(machine.planar)
    if taken := [name for name in (*instrument.columns, *own) if name in (*kept, *machine.dimensions)]:
        raise StudyError(f"the mechanism has a part named '{taken[0]}', which the instrument needs; rename it")
    place = [machine.drawn[name] if machine.drawn else 0.0 for name in kept]
    read, sight = instrument.readings(_link(machine, instrument, place), {}), _SIGHT * size_of(machine)
    spans = {
        name: Variable.angle() if unit == ANGLE else Variable(float(at - sight), float(at + sight), unit=LENGTH)
        for name, unit, at in zip(instrument.columns, instrument.units, read)
    }
    parts = machine.residuals, machine.marker_pose, tuple(machine.readouts), instrument
    return Instrumented(
        variables={name: machine.variables[name] for name in kept} | spans,
        inputs=machine.inputs,
        outputs=instrument.columns,
        dimensions={**machine.dimensions, **own},
        residuals=_residuals,
        constants={**machine.constants, "instrument.": parts},
        drawn=dict(zip([*kept, *spans], map(float, [*place, *read]))) if machine.drawn else None,
        scene=machine.scene and partial(_scene, machine, instrument),
        planar=machine.planar,
        assembly=machine.assembly and partial(_assembly, machine.assembly, machine),
        searchable=machine.searchable,
        readouts=instrument.columns,
        offsets=machine.offsets,
        derived=machine.derived,
        stroke=machine.stroke,
        meanings=machine.meanings,
        machine=machine,
        instrument=instrument,
    )


def _kept(machine: Mechanism) -> list[str]:
    return [name for name in machine.variables if name not in machine.readouts]


def _machine_place(machine: Mechanism, place: Floats) -> Floats:
    values = dict(zip(_kept(machine), place.tolist()))
    return np.array([values.get(name, 0.0) for name in machine.variables])


def _link(machine: Mechanism, instrument: Instrument, place: Sequence[Any]) -> mechanics.RigidTransform:
    assert machine.marker_pose
    p = Values({**machine.constants, **dict(zip(machine.dimensions, machine.values.tolist()))})
    return machine.marker_pose(Values(dict(zip(_kept(machine), place))), p, instrument.marker)


def _residuals(x: Values, p: Values) -> list[Any]:
    residuals, marker_pose, readouts, instrument = p["instrument."]
    rows = list(residuals(Values(dict.fromkeys(readouts, 0.0) | vars(x)), p))
    read = instrument.readings(marker_pose(x, p, instrument.marker), vars(p))
    misses = [x[name] - value for name, value in zip(instrument.columns, read)]
    return rows[: len(rows) - len(readouts)] + [
        np.arctan2(np.sin(miss), np.cos(miss)) if unit == ANGLE else miss
        for miss, unit in zip(misses, instrument.units)
    ]


def _assembly(name: Callable[[Floats], str], machine: Mechanism, place: Floats) -> str:
    return name(_machine_place(machine, place))


def _scene(machine: Mechanism, instrument: Instrument, place: Floats, circuit: Branch | None) -> list[Item]:
    assert machine.scene
    at = np.array(_link(machine, instrument, place.tolist()).apply(instrument.offset), float)
    marker = Marker(at[:2] if machine.planar else at, "ring", Tone.DRIVEN, MARKER.capitalize())
    return [*machine.scene(_machine_place(machine, place), circuit), marker]
