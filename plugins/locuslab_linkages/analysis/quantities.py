"""All that can be plotted or tabulated along a circuit."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np

from locuslab.plugin import ANGLE, LENGTH, Point, Points, Quantity

from ..model import GROUND, Kinematics
from .rates import Rates, places_of
from .transmission import has_transmission, transmission

TRANSMISSION, ADVANTAGE = "transmission.angle", "mechanical.advantage"

_TRANSMITTING = "Transmission"
_At = Points | Point


def quantities(kinematics: Kinematics, speed: float, stops: bool) -> Iterator[Quantity]:
    """Yield all that can be plotted of a linkage. Where the input `stops` at dead points, the rates have poles."""
    structure = kinematics.structure

    @lru_cache(maxsize=32)
    def rates(at: _At) -> Rates:
        return Rates(kinematics, at, speed)

    def reader(field: str, column: int, part: Callable[[Any], Any]) -> Callable[[_At], Any]:
        return lambda at: part(getattr(rates(at), field)[..., column])

    if has_transmission(structure):
        yield Quantity(
            TRANSMISSION,
            "Transmission angle",
            lambda at: transmission(kinematics, places_of(at)),
            ANGLE,
            group=_TRANSMITTING,
        )
    if structure.output not in ("", structure.input):
        yield _advantage(kinematics, rates)
    rate = partial(Quantity, unbounded=stops)
    for column, name in enumerate(structure.variables):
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


def _advantage(kinematics: Kinematics, rates: Callable[[_At], Rates]) -> Quantity:
    """The output's force or torque for a unit of the input's, which without losses is the ratio of their speeds."""
    structure = kinematics.structure
    column = structure.variables.index(structure.output)

    def read(at: _At) -> Any:
        tangent = np.abs(rates(at).tangent / kinematics.scales)
        moves = np.where(tangent[..., column] > 1e-9 * tangent.max(axis=-1), tangent[..., column], np.nan)
        return tangent[..., kinematics.input] / moves * kinematics.scales[kinematics.input] / kinematics.scales[column]

    slides = structure.input in structure.travels, structure.output in structure.travels
    unit = {(True, False): LENGTH, (False, True): f"1/{LENGTH}"}.get(slides, "")
    return Quantity(ADVANTAGE, "Mechanical advantage", read, unit, unbounded=True, group=_TRANSMITTING)
