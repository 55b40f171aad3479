"""All that can be plotted or tabulated along a circuit."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np

from locuslab.plugin import ANGLE, LENGTH, Point, Points, Quantity

from ..model import GROUND, Kinematics
from ..model.dyads import Dyad, dyads_of, signed_dyad_angles
from .centres import has_moving_centre, instant_centre
from .rates import Rates, directions_of, places_of
from .transmission import has_transmission, transmission

TRANSMISSION, ADVANTAGE = "transmission.angle", "mechanical.advantage"

_TRANSMITTING = "Transmission"
_At = Points | Point


def quantities(kinematics: Kinematics, speed: float, stops: bool, output_point: str = "") -> Iterator[Quantity]:
    """Yield all that can be plotted of a linkage. Where the input `stops` at dead points, the rates have poles."""
    structure = kinematics.structure

    @lru_cache(maxsize=32)
    def rates(at: _At) -> Rates:
        return Rates(kinematics, at, speed)

    def reader(field: str, column: int, part: Callable[[Any], Any]) -> Callable[[_At], Any]:
        return lambda at: part(getattr(rates(at), field)[..., column])

    part: Callable[[Any], Any]
    if has_transmission(structure):
        yield Quantity(
            TRANSMISSION,
            "Transmission angle",
            lambda at: transmission(kinematics, places_of(at)),
            ANGLE,
            group=_TRANSMITTING,
        )
    for dyad in dyads_of(kinematics.design):
        name, label = f"{dyad.joint}.transmission", f"Transmission angle at {dyad.joint}"
        yield Quantity(name, label, partial(_dyad_angle, kinematics, dyad), ANGLE, group=_TRANSMITTING)
    if (structure.output or output_point) and not structure.timed:
        yield _advantage(kinematics, output_point)
    for link in (link for link in structure.links if has_moving_centre(structure, link)):
        for letter, part in (("x", np.real), ("y", np.imag)):
            name, label = f"{link}.centre_{letter}", f"{link} instant centre {letter}"
            read = partial(_centre, kinematics, link, part)
            yield Quantity(name, label, read, LENGTH, unbounded=True, group="Instant centres")
    rate = partial(Quantity, unbounded=stops)
    for column, name in enumerate(structure.parts):
        unit = LENGTH if name in structure.travels else "rad"
        for field, word, per in (("first", "velocity", "/s"), ("second", "acceleration", "/s²")):
            yield rate(
                f"{name}.{word}",
                f"{name} {word}",
                reader(field, column, np.real),
                unit + per,
                group="Rates of the variables",
            )
    for column, joint in enumerate(structure.joints):
        if joint in structure.links[GROUND].joints:
            continue
        for axis, letter in enumerate("xy"):
            yield Quantity(
                f"{joint}.{letter}",
                f"{joint} {letter}",
                partial(_coordinate, joint, axis),
                LENGTH,
                group=f"Joint {joint}",
            )
        for field, size, letter, per in (
            ("velocities", "speed", "v", "/s"),
            ("accelerations", "acceleration", "a", "/s²"),
        ):
            for key, word, part in (("", size, np.abs), ("x", f"{letter}x", np.real), ("y", f"{letter}y", np.imag)):
                yield rate(
                    f"{joint}.{letter}{key}",
                    f"{joint} {word}",
                    reader(field, column, part),
                    LENGTH + per,
                    group=f"Joint {joint}",
                )


def _coordinate(joint: str, axis: int, at: _At) -> Any:
    return at[f"joints.{joint}"][..., axis]


def _dyad_angle(kinematics: Kinematics, dyad: Dyad, at: _At) -> Any:
    return np.abs(signed_dyad_angles(kinematics, (dyad,), places_of(at))[0])


def _centre(kinematics: Kinematics, link: str, part: Callable[[Any], Any], at: _At) -> Any:
    return part(instant_centre(kinematics, link, places_of(at), directions_of(at)))


def output_rate(kinematics: Kinematics, at: _At, point: str = "") -> Any:
    """Return the output's rate for each unit of the input's. That of a `point` is its speed. It is NaN at rest."""
    structure, directions = kinematics.structure, directions_of(at)
    if point:
        rates = np.abs(kinematics.velocities(places_of(at), directions)[..., structure.joints.index(point)])
        scale = kinematics.size
    else:
        column = structure.variables.index(structure.output)
        rates, scale = directions[..., column], kinematics.scales[column]
    moves = np.abs(rates) > 1e-9 * scale * np.abs(directions / kinematics.scales).max(axis=-1)
    inputs = directions[..., structure.variables.index(kinematics.design.inputs[0])]
    with np.errstate(all="ignore"):
        return np.where(moves, rates, np.nan) / (np.abs(inputs) if point else inputs)


def _advantage(kinematics: Kinematics, point: str) -> Quantity:
    """The output's force or torque for a unit of the input's, which without losses is the ratio of their speeds."""
    structure = kinematics.structure

    def read(at: _At) -> Any:
        return 1 / np.abs(output_rate(kinematics, at, point))

    slides = structure.input in structure.travels, bool(point) or structure.output in structure.travels
    unit = {(True, False): LENGTH, (False, True): f"1/{LENGTH}"}.get(slides, "")
    return Quantity(ADVANTAGE, "Mechanical advantage", read, unit, unbounded=True, group=_TRANSMITTING)
