"""What acts on a machine, as plain data. Forces are in N, masses in kg, and lengths in the study's unit."""

from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Varying, rounded

from ..model import Gear

_SPARE = 0.03  # of a gas spring's travel, at each end


class Mass(NamedTuple):
    """A link's mass, its centre in the link's own frame, and its moment of inertia about that."""

    link: str
    mass: float
    centre: complex
    inertia: float


class Load(NamedTuple):
    """A force at a joint in world axes, and a torque in N m on a link. With no link, the force acts on the pin."""

    name: str
    joint: str
    link: str
    force: tuple[float | Varying, ...]
    torque: float | Varying


class Spring(NamedTuple):
    """A linear spring, with a damper beside it."""

    name: str
    joints: tuple[str, str]
    stiffness: float
    free_length: float
    damping: float

    def push(self, length: Any) -> Any:
        """The force with which it holds its ends apart at rest."""
        return self.stiffness * (self.free_length - length)


class GasSpring(NamedTuple):
    """A gas spring, whose gas keeps its temperature, with a damper beside it."""

    name: str
    joints: tuple[str, str]
    force: float
    extended: float
    stroke: float
    progression: float
    damping: float

    def push(self, length: Any) -> Any:
        """The force with which it holds its ends apart at rest. It is NaN where it is outside its stroke."""
        closed = (self.extended - length) / self.stroke
        within = (closed >= -1e-9) & (closed <= 1 + 1e-9)
        return np.where(within, self.force, np.nan) / (1 - (1 - 1 / self.progression) * np.clip(closed, 0, 1))


def gas_spring_sizes(lengths: Any) -> dict[str, float]:
    """Return a round extended length and stroke for a gas spring whose eyes are at these distances in turn."""
    travel = max(float(np.ptp(lengths)), 0.1 * float(lengths.max()))
    extended = rounded(lengths.max() + _SPARE * travel, _SPARE * travel)
    return {"extended": extended, "stroke": min(rounded((1 + 2 * _SPARE) * travel, _SPARE * travel), 0.99 * extended)}


class Friction(NamedTuple):
    """Coulomb friction in a pin that has this `radius`, or with none in a slot."""

    name: str
    coefficient: float
    radius: float | None


class Loading(NamedTuple):
    """All that acts on a machine."""

    metres: float
    """The size of the study's unit of length."""
    gravity: complex
    """In m/s²."""
    masses: list[Mass]
    loads: list[Load]
    springs: list[Spring | GasSpring]
    friction: list[Friction]
    gears: list[Gear]
