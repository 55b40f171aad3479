"""Where a linkage's parts are in one pose. Places are complex numbers."""

import cmath
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from locuslab.plugin import Branch, Floats

from ..model import Kinematics

_OVERRUN = 0.07  # of the size: how far a slot is drawn beyond its travel
_UNKNOWN_TRAVEL = 0.25


class Line(NamedTuple):
    """A slot as it is drawn."""

    start: complex
    end: complex
    direction: complex


class Pose:
    def __init__(self, kinematics: Kinematics, place: Floats, branch: Branch | None = None) -> None:
        """The `branch` that the pose is on says how far the slots travel."""
        self.kinematics, self.design, self.structure = kinematics, kinematics.design, kinematics.structure
        self.place, self.branch = place, branch
        self.values = dict(zip(self.structure.variables, place.tolist()))
        self.joints = kinematics.places(place)

    @cached_property
    def slots(self) -> dict[str, Line]:
        lines, size = {}, self.kinematics.size
        for name, guide in self.structure.slots.items():
            direction = complex(*self.design.tracks[name].direction) * cmath.rect(
                1, self.design.angle(guide.on, self.values)
            )
            low, high = -_UNKNOWN_TRAVEL * size, _UNKNOWN_TRAVEL * size
            if self.branch:
                low, high = (
                    float(end - self.values[name]) for end in (self.branch[name].min(), self.branch[name].max())
                )
            here = self.joints[guide.joint]
            lines[name] = Line(
                here + (low - _OVERRUN * size) * direction, here + (high + _OVERRUN * size) * direction, direction
            )
        return lines

    def outline(self, link: str) -> list[complex]:
        return hull(self.joints[joint] for joint in self.structure.links[link].joints)


def xy(place: complex) -> tuple[float, float]:
    return place.real, place.imag


def cross(first: complex, second: complex) -> float:
    return (first.conjugate() * second).imag


def nearest_on(start: complex, end: complex, place: complex) -> complex:
    """The point of a segment that is nearest to a place."""
    return start if start == end else start + (end - start) * min(max(((place - start) / (end - start)).real, 0.0), 1.0)


def hull(places: Iterable[complex]) -> list[complex]:
    """The corners of the convex hull, anticlockwise. Places on one line give its two ends."""
    given = list(dict.fromkeys(places))
    if len(given) < 3:
        return given
    # Sorted along the longest way, so that rounding cannot shuffle places on a line.
    way = max((place - given[0] for place in given), key=abs)
    ordered = sorted(given, key=lambda place: xy(place / way))
    corners: list[complex] = []
    for sweep in (ordered, ordered[::-1]):
        side: list[complex] = []
        for place in sweep:
            while len(side) > 1 and cross(side[-1] - side[-2], place - side[-2]) <= 1e-7 * abs(way) ** 2:
                side.pop()
            side.append(place)
        corners += side[:-1]
    return corners
