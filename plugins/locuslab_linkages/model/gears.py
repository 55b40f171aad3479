"""The geometry of gear pairs, belts and racks. Places are complex numbers, or arrays with one for each pose."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np


class Strand(NamedTuple):
    """A straight run of a belt, from where it leaves the first pulley to where it meets the second."""

    start: Any
    end: Any


class Gear(NamedTuple):
    """An entry of `[gears]`. Relative to the carrier, `second` turns or travels `ratio` times as far as `first`.

    A *coupling* is a pair on one axis, whose gears are not modelled. It passes torques alone.
    """

    name: str
    kind: Literal["gears", "belt", "rack", "coupling"]
    first: str
    second: str
    """A link, or a rack's slot."""
    carrier: str
    ratio: float
    centres: tuple[str, ...]
    """The joint about which each link turns on the carrier."""
    pulley: float = 0.0
    """The pitch radius of a belt's first pulley."""
    pressure_angle: float = 0.0
    """In radians."""
    tension: float = 0.0
    """That of a belt's slack side, in N."""
    rolls: bool = False
    """Whether a rack is fixed in the slot's link, and the pinion rides along it."""

    def radii(self, places: Mapping[str, Any]) -> tuple[Any, ...]:
        """The pitch radius about each of the centres."""
        if self.kind == "rack":
            return (abs(self.ratio),)
        if self.kind == "belt":
            return self.pulley, self.pulley / abs(self.ratio)
        pitch = self.pitch_point(places)
        return tuple(abs(pitch - places[centre]) for centre in self.centres)

    def pitch_point(self, places: Mapping[str, Any], heading: Any = 1) -> Any:
        """Where two gears' pitch circles touch, or a pinion's touches a rack that has this `heading`."""
        first = places[self.centres[0]]
        if self.kind == "rack":
            return first + (1j if self.rolls else -1j) * self.ratio * heading
        return (first - self.ratio * places[self.centres[1]]) / (1 - self.ratio)

    def strands(self, places: Mapping[str, Any]) -> list[Strand]:
        """A belt's two runs. With a negative ratio they cross."""
        first, second = (places[centre] for centre in self.centres)
        other, apart = self.pulley / self.ratio, abs(second - first)
        turn = np.exp(1j * np.arccos(np.clip((self.pulley - other) / apart, -1, 1)))
        normals = ((second - first) / apart * each for each in (turn, turn.conjugate()))
        return [Strand(first + self.pulley * normal, second + other * normal) for normal in normals]
