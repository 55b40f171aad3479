"""The steps by which a linkage is constructed, joint by joint, from its crank.

A shape has its crank's pivot at the origin, and a crank of length one. Each step names its numbers, places its joints,
draws its numbers at random, and reads them from a pose.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from .plane import Planar

Numbers = Mapping[str, Any]
Places = dict[str, Planar]
Pose = Mapping[str, complex]

_NEWTON_STEPS = 4
_SMOOTHING = 1e-16


class Step(Protocol):
    """One step of a construction."""

    @property
    def free(self) -> tuple[str, ...]:
        """The names of the numbers that are fitted."""

    @property
    def held(self) -> tuple[str, ...]:
        """The names of the numbers that choose an assembly."""

    def place(self, n: Numbers, places: Places) -> list[Any]:
        """Add its joints to `places`. Return the sines of its transmission angles, negative if it cannot close."""

    def draw(self, random: np.random.Generator, places: Places, count: int) -> list[Any]:
        """Return (count, 1) values for the free and the held numbers that suit the (count, poses) `places`."""

    def read(self, pose: Pose) -> list[float]:
        """Return the free and the held numbers of a linkage in this pose."""


def _signed_root(square: Any) -> Any:
    return square / np.sqrt(abs(square) + _SMOOTHING)


def _signs(random: np.random.Generator, count: int) -> Any:
    return random.choice([-1.0, 1.0], (count, 1))


def _spread(random: np.random.Generator, low: float, high: float, count: int) -> Any:
    """Sizes that are spread evenly in their logarithm."""
    return np.exp(random.uniform(np.log(low), np.log(high), (count, 1)))


@dataclass(frozen=True)
class Pivot:
    """A pin of the ground. The first after the crank's is on the x axis."""

    joint: str
    on_axis: bool = False
    held = ()

    @property
    def free(self) -> tuple[str, ...]:
        return (f"{self.joint} x", f"{self.joint} y")[: 2 - self.on_axis]

    def place(self, n: Numbers, places: Places) -> list[Any]:
        places[self.joint] = Planar(n[self.free[0]], 0.0 if self.on_axis else n[self.free[1]])
        return []

    def draw(self, random: np.random.Generator, places: Places, count: int) -> list[Any]:
        if self.on_axis:
            return [_spread(random, 0.25, 6, count)]
        last = [*places.values()][-1].value
        place = last.mean(axis=1, keepdims=True) + _spread(random, 0.7, 7, count) * np.exp(
            1j * random.uniform(0, 2 * np.pi, (count, 1))
        )
        return [place.real, place.imag]

    def read(self, pose: Pose) -> list[float]:
        return [pose[self.joint].real, pose[self.joint].imag][: len(self.free)]


@dataclass(frozen=True)
class Corner:
    """A third pin of the link that joins `first` and `second`."""

    joint: str
    first: str
    second: str
    held = ()

    @property
    def free(self) -> tuple[str, ...]:
        return f"{self.joint} along", f"{self.joint} across"

    def place(self, n: Numbers, places: Places) -> list[Any]:
        first = places[self.first]
        places[self.joint] = first + (places[self.second] - first) * Planar(*(n[name] for name in self.free))
        return []

    def draw(self, random: np.random.Generator, places: Places, count: int) -> list[Any]:
        return [random.normal(0.5, 0.8, (count, 1)), random.normal(0, 0.8, (count, 1))]

    def read(self, pose: Pose) -> list[float]:
        ratio = (pose[self.joint] - pose[self.first]) / (pose[self.second] - pose[self.first])
        return [ratio.real, ratio.imag]


@dataclass(frozen=True)
class Dyad:
    """A pin that two links join to `first` and to `second`."""

    joint: str
    first: str
    second: str

    @property
    def free(self) -> tuple[str, ...]:
        return f"{self.first}-{self.joint}", f"{self.second}-{self.joint}"

    @property
    def held(self) -> tuple[str, ...]:
        return (f"{self.joint} side",)

    def place(self, n: Numbers, places: Places) -> list[Any]:
        near, far = (n[name] for name in self.free)
        base = places[self.second] - places[self.first]
        square = base.square
        cosine = (near * near + far * far - square) / (2 * near * far)
        sine = _signed_root(1 - cosine * cosine)
        knee = Planar((near * near - far * far + square) / 2, n[self.held[0]] * near * far * sine)
        places[self.joint] = places[self.first] + base * knee * (1 / square)
        return [sine]

    def draw(self, random: np.random.Generator, places: Places, count: int) -> list[Any]:
        spans = abs(places[self.second] - places[self.first])
        total = spans.max(axis=1, keepdims=True) * _spread(random, 1.01, 2.6, count)
        difference = spans.min(axis=1, keepdims=True) * random.uniform(-0.95, 0.95, (count, 1))
        return [(total + difference) / 2, (total - difference) / 2, _signs(random, count)]

    def read(self, pose: Pose) -> list[float]:
        arm, base = pose[self.joint] - pose[self.first], pose[self.second] - pose[self.first]
        return [abs(arm), abs(arm - base), 1.0 if (arm * base.conjugate()).imag >= 0 else -1.0]


@dataclass(frozen=True)
class Slider:
    """A pin that a rod joins to `first`, on a block that slides parallel to the x axis."""

    joint: str
    first: str
    free = "rod", "offset"
    held = ("rod side",)

    def place(self, n: Numbers, places: Places) -> list[Any]:
        rise = (n["offset"] - places[self.first].y) / n["rod"]
        sine = _signed_root(1 - rise * rise)
        places[self.joint] = Planar(places[self.first].x + n["rod side"] * n["rod"] * sine, n["offset"])
        return [sine]

    def draw(self, random: np.random.Generator, places: Places, count: int) -> list[Any]:
        offset = random.normal(0, 1.2, (count, 1))
        reach = np.abs(offset - places[self.first].y).max(axis=1, keepdims=True)
        return [reach * _spread(random, 1.02, 4, count), offset, _signs(random, count)]

    def read(self, pose: Pose) -> list[float]:
        rod = pose[self.joint] - pose[self.first]
        return [abs(rod), pose[self.joint].imag, 1.0 if rod.real >= 0 else -1.0]


@dataclass(frozen=True)
class Tetrad:
    """Stephenson II's loop B-C-E-D, with a plate on the pin A and a rocker on the pivot Q. No dyad can place it.

    Its numbers are B and C from A, and D and E from Q, with A at the distance `span` along x from Q. Newton's method
    carries the plate and the rocker from there to A's true distance.
    """

    free = tuple(f"{joint} {axis}" for joint in "BCDE" for axis in "xy")
    held = ("span",)

    def place(self, n: Numbers, places: Places) -> list[Any]:
        base, (b, c, d, e) = places["A"] - places["Q"], (Planar(n[f"{joint} x"], n[f"{joint} y"]) for joint in "BCDE")
        pin = Planar(n["span"], 0.0)
        squares, side = ((pin + b - d).square, (pin + c - e).square), np.sign(self._moment(pin, b, c, d, e)[0])
        pin = Planar(abs(base), 0.0)
        for _ in range(_NEWTON_STEPS):
            lower, upper = pin + b - d, pin + c - e
            low, up = (squares[0] - lower.square) / 2, (squares[1] - upper.square) / 2
            (p, q), (r, s) = (b.cross(lower), lower.cross(d)), (c.cross(upper), upper.cross(e))
            inverse = 1 / (p * s - q * r)
            plate, rocker = _turn((low * s - q * up) * inverse), _turn((p * up - low * r) * inverse)
            b, c, d, e = b * plate, c * plate, d * rocker, e * rocker
        way = base.unit
        places |= {joint: places["Q"] + at * way for joint, at in zip("BCDE", (pin + b, pin + c, d, e))}
        moment, thrust = self._moment(pin, b, c, d, e)
        gap = abs((pin + b - d).square / squares[0] - 1) + abs((pin + c - e).square / squares[1] - 1)
        return [side * moment / abs(Planar(moment, thrust)) - 1e3 * gap / (1 + 5e2 * gap)]

    @staticmethod
    def _moment(pin: Planar, b: Planar, c: Planar, d: Planar, e: Planar) -> tuple[Any, Any]:
        """The two links' moment on the rocker, and the moment that their thrusts along its arms would have."""
        lower, upper = pin + b - d, pin + c - e
        first, second = lower * c.cross(upper), upper * lower.cross(b)
        return d.cross(first) + e.cross(second), abs(d.dot(first)) + abs(e.dot(second))

    def draw(self, random: np.random.Generator, places: Places, count: int) -> list[Any]:
        spans = abs(places["A"] - places["Q"])
        span = (spans.min(axis=1, keepdims=True) + spans.max(axis=1, keepdims=True)) / 2
        return [*random.normal(0, 1, (len(self.free), count, 1)) * (1 + span / 2), span]

    def read(self, pose: Pose) -> list[float]:
        base = pose["A"] - pose["Q"]
        arms = ((pose[joint] - pose[centre]) * abs(base) / base for joint, centre in zip("BCDE", "AAQQ"))
        return [*(part for arm in arms for part in (arm.real, arm.imag)), abs(base)]


def _turn(angle: Any) -> Planar:
    """A rotation by about a small angle, without a sine."""
    quarter = angle * angle / 4
    return Planar(1 - quarter, angle) * (1 / (1 + quarter))
