"""The built-in shapes, each in its own frame, in implicit and in explicit form. `s` is the surface's settings.

Implicit forms are scaled so that a residual is about the distance from the surface.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import (
    ANGLE,
    LENGTH,
    Choice,
    Coordinate,
    Length,
    Mesh,
    Setting,
    StudyError,
    Values,
    Variable,
    Vector,
    mechanics,
)

from .placement import Triple, across

_TURN = Variable.angle()
_POLE_TO_POLE = Variable(0, math.pi, unit=ANGLE)
_FORM = Choice(
    "implicit",
    ("implicit", "explicit"),
    help="Implicit solves an equation in x, y, z; explicit follows two parameters. The curve is the same.",
)


class SizeHandle(NamedTuple):
    """A handle for one length: where it sits, and how the length grows as it moves in a direction."""

    key: str
    value: float
    position: Triple
    direction: Triple
    rate: float = 1.0


class PointHandle(NamedTuple):
    """A handle for a point that moves freely: the keys of all that are at it, where it is, and what it is called."""

    keys: Sequence[str]
    position: Triple
    name: str


class Barrel(NamedTuple):
    """A cylinder or a cone: the centres of its two ends, and its radius at each."""

    start: Triple
    end: Triple
    start_radius: float
    end_radius: float


class Shape:
    """A kind of surface in its own frame. Each method takes the surface's settings `s`."""

    settings: Mapping[str, Setting]
    has_implicit_form = True

    def check(self, s: Values) -> None:
        """Raise `StudyError` if settings that are each valid do not go together."""

    def is_explicit(self, s: Values) -> bool:
        """Tell whether the surface is solved in two parameters, and not as an equation in x, y and z."""
        return s.form == "explicit"

    def is_algebraic(self, s: Values) -> bool:
        """Tell whether `implicit` has nothing but arithmetic, square roots and whole powers."""
        return True

    def implicit(self, s: Values, x: Any, y: Any, z: Any) -> Any:
        """Return a number that is zero on the surface. The coordinates may be floats, arrays or symbols."""
        raise NotImplementedError

    def implicit_limits(self, s: Values, x: Any, y: Any, z: Any) -> list[Any]:
        """Return numbers that are negative where the implicit form goes beyond the shape, such as past its ends."""
        return []

    def explicit(self, s: Values, u: Any, v: Any) -> Triple:
        """Return the surface's point at two parameters."""
        raise NotImplementedError

    def explicit_limits(self, s: Values, u: Any, v: Any) -> list[Any]:
        """Return numbers that are negative where the explicit form goes beyond the shape."""
        return []

    def ranges(self, s: Values) -> tuple[Variable, Variable]:
        """Return the ranges of the explicit form's two parameters."""
        raise NotImplementedError

    def own_parameter(self, s: Values, index: int, values: Any) -> Any:
        """Return what people know as the first or the second parameter, for values of its variable."""
        return values

    def stretch(self, s: Values) -> Triple:
        """Return half the shape's extent along each axis, which is also the scale of its mesh."""
        raise NotImplementedError

    def bounds(self, s: Values) -> tuple[Triple, float] | None:
        """The centre and radius of a ball that holds the surface, if it is bounded."""
        return (0.0, 0.0, 0.0), math.hypot(*self.stretch(s))

    def guessed_bounds(self, s: Values) -> tuple[Triple, float] | None:
        """Return a ball that seems to hold a surface that has no `bounds`, or its middle part."""
        return None

    def mesh(self, s: Values) -> Mesh:
        """Return the shape's mesh, before `stretch` scales it."""
        raise NotImplementedError

    def sizes(self, s: Values) -> Sequence[SizeHandle]:
        """Return a handle for each of the shape's lengths."""
        return ()

    def points(self, s: Values) -> Sequence[PointHandle]:
        """Return a handle for each point that defines the shape."""
        return ()

    def guides(self, s: Values) -> Sequence[Any]:
        """Return polylines that join those points."""
        return ()

    def barrel(self, s: Values) -> Barrel | None:
        """Return the shape as a cylinder or a cone, if it is one and so unrolls flat."""
        return None


def _length(default: float, **options: Any) -> Length:
    return Length(default, required=True, **options)


@lru_cache(maxsize=16)
def _revolved(profile: tuple[tuple[float, float], ...]) -> Mesh:
    """Return the mesh of a profile of (radius, z) points, turned about z."""
    return Mesh.revolved(profile)


_SEMICIRCLE = tuple((math.sin(angle), -math.cos(angle)) for angle in np.linspace(1e-4, math.pi - 1e-4, 33))
_SQUARE = Mesh.grid(np.stack(np.meshgrid(np.linspace(-1, 1, 17), np.linspace(-1, 1, 17), [0.0]), axis=-1)[:, :, 0])


class Ellipsoid(Shape):
    settings = {"form": _FORM, "radii": Vector([3, 2, 2.5], Length(1), required=True)}

    def stretch(self, s: Values) -> Triple:
        return s.radii

    def implicit(self, s: Values, x: Any, y: Any, z: Any) -> Any:
        a, b, c = self.stretch(s)
        return ((x / a) ** 2 + (y / b) ** 2 + (z / c) ** 2 - 1) * ((a + b + c) / 6)

    def explicit(self, s: Values, u: Any, v: Any) -> Triple:
        a, b, c = self.stretch(s)
        return a * np.sin(u) * np.cos(v), b * np.sin(u) * np.sin(v), c * np.cos(u)

    def ranges(self, s: Values) -> tuple[Variable, Variable]:
        return _POLE_TO_POLE, _TURN

    def bounds(self, s: Values) -> tuple[Triple, float]:
        return (0.0, 0.0, 0.0), max(self.stretch(s))

    def mesh(self, s: Values) -> Mesh:
        return _revolved(_SEMICIRCLE)

    def sizes(self, s: Values) -> Sequence[SizeHandle]:
        axes = np.diag([1.0, -1.0, 1.0])  # the ends that face the standard view
        return [SizeHandle(f"radii.{name}", r, r * axis, axis) for name, r, axis in zip("xyz", s.radii, axes)]


class Sphere(Ellipsoid):
    settings = {"form": _FORM, "radius": _length(2)}

    def stretch(self, s: Values) -> Triple:
        return s.radius, s.radius, s.radius

    def sizes(self, s: Values) -> Sequence[SizeHandle]:
        return [SizeHandle("radius", s.radius, (s.radius, 0, 0), (1, 0, 0))]


class Cylinder(Shape):
    settings = {"form": _FORM, "radius": _length(1.5), "height": _length(7)}

    def stretch(self, s: Values) -> Triple:
        return s.radius, s.radius, s.height / 2

    def implicit(self, s: Values, x: Any, y: Any, z: Any) -> Any:
        return (x * x + y * y - s.radius**2) * (0.5 / s.radius)

    def implicit_limits(self, s: Values, x: Any, y: Any, z: Any) -> list[Any]:
        return [0.5 - z / s.height, 0.5 + z / s.height]

    def explicit(self, s: Values, u: Any, v: Any) -> Triple:
        return s.radius * np.cos(u), s.radius * np.sin(u), v

    def ranges(self, s: Values) -> tuple[Variable, Variable]:
        return _TURN, Variable(-s.height / 2, s.height / 2, unit=LENGTH)

    def bounds(self, s: Values) -> tuple[Triple, float]:
        return (0.0, 0.0, 0.0), math.hypot(s.radius, s.height / 2)

    def mesh(self, s: Values) -> Mesh:
        return _revolved(tuple((1.0, z / 6) for z in range(-6, 7)))

    def sizes(self, s: Values) -> Sequence[SizeHandle]:
        top = s.height / 2
        return [
            SizeHandle("radius", s.radius, (s.radius, 0, top), (1, 0, 0)),
            SizeHandle("height", s.height, (0, 0, top), (0, 0, 1), 2),
        ]

    def barrel(self, s: Values) -> Barrel:
        return Barrel((0, 0, -s.height / 2), (0, 0, s.height / 2), s.radius, s.radius)


class Cone(Cylinder):
    """A cone about z, with its base at -height/2 and its apex at height/2."""

    settings = {"form": _FORM, "radius": _length(2, help="Of the base."), "height": _length(5)}

    def implicit(self, s: Values, x: Any, y: Any, z: Any) -> Any:
        return (x * x + y * y - (s.radius * (0.5 - z / s.height)) ** 2) / s.radius

    def explicit(self, s: Values, u: Any, v: Any) -> Triple:
        radius = s.radius * (0.5 - v / s.height)
        return radius * np.cos(u), radius * np.sin(u), v

    def mesh(self, s: Values) -> Mesh:
        return _revolved(tuple((0.5 - z / 12.002, z / 6) for z in range(-6, 7)))

    def sizes(self, s: Values) -> Sequence[SizeHandle]:
        return [SizeHandle("radius", s.radius, (s.radius, 0, -s.height / 2), (1, 0, 0)), super().sizes(s)[1]]

    def barrel(self, s: Values) -> Barrel:
        return super().barrel(s)._replace(end_radius=0.0)


class Frustum(Cone):
    """A cone about z with its top cut off, from -height/2 to height/2."""

    settings = {
        "form": _FORM,
        "radius": _length(2, help="Of the base."),
        "top_radius": _length(1),
        "height": _length(5),
    }

    def _radius_at(self, s: Values, z: Any) -> Any:
        return (s.radius + s.top_radius) / 2 + (s.top_radius - s.radius) / s.height * z

    def stretch(self, s: Values) -> Triple:
        return *[max(s.radius, s.top_radius)] * 2, s.height / 2

    def implicit(self, s: Values, x: Any, y: Any, z: Any) -> Any:
        return (x * x + y * y - self._radius_at(s, z) ** 2) / (s.radius + s.top_radius)

    def explicit(self, s: Values, u: Any, v: Any) -> Triple:
        return self._radius_at(s, v) * np.cos(u), self._radius_at(s, v) * np.sin(u), v

    def bounds(self, s: Values) -> tuple[Triple, float]:
        return (0.0, 0.0, 0.0), math.hypot(*self.stretch(s)[1:])

    def mesh(self, s: Values) -> Mesh:
        widest = self.stretch(s)[0]
        return _revolved(tuple((self._radius_at(s, z * s.height / 12) / widest, z / 6) for z in range(-6, 7)))

    def sizes(self, s: Values) -> Sequence[SizeHandle]:
        return [*super().sizes(s), SizeHandle("top_radius", s.top_radius, (s.top_radius, 0, s.height / 2), (1, 0, 0))]

    def barrel(self, s: Values) -> Barrel:
        return super().barrel(s)._replace(end_radius=s.top_radius)


class Pipe(Shape):
    """A cylinder that is given by the two ends of its axis."""

    settings = {
        "radius": _length(1),
        "start": Vector([0, 0, -3.5], Coordinate(0), required=True, help="The centre of one end."),
        "end": Vector([0, 0, 3.5], Coordinate(0), required=True, help="The centre of the other end."),
    }

    def check(self, s: Values) -> None:
        if not math.dist(s.start, s.end) > 1e-9 * s.radius:
            raise StudyError("must be apart from the start", "end")

    def is_explicit(self, s: Values) -> bool:
        return False

    def implicit(self, s: Values, x: Any, y: Any, z: Any) -> Any:
        axis = mechanics.subtract(s.end, s.start)
        moment = mechanics.cross(mechanics.subtract((x, y, z), s.start), axis)
        return (sum(part**2 for part in moment) / mechanics.dot(axis, axis) - s.radius**2) * (0.5 / s.radius)

    def implicit_limits(self, s: Values, x: Any, y: Any, z: Any) -> list[Any]:
        axis = mechanics.subtract(s.end, s.start)
        share = mechanics.dot(mechanics.subtract((x, y, z), s.start), axis) / mechanics.dot(axis, axis)
        return [share, 1 - share]

    def stretch(self, s: Values) -> Triple:
        return 1, 1, 1

    def bounds(self, s: Values) -> tuple[Triple, float]:
        return np.mean([s.start, s.end], axis=0).tolist(), math.hypot(s.radius, math.dist(s.start, s.end) / 2)

    def mesh(self, s: Values) -> Mesh:
        return _tube(s.radius, s.start, s.end)

    def sizes(self, s: Values) -> Sequence[SizeHandle]:
        outwards = across(np.subtract(s.end, s.start))
        return [SizeHandle("radius", s.radius, s.end + s.radius * outwards, outwards)]

    def points(self, s: Values) -> Sequence[PointHandle]:
        return [PointHandle([key], s[key], key) for key in ("start", "end")]

    def guides(self, s: Values) -> Sequence[Any]:
        return [(s.start, s.end)]

    def barrel(self, s: Values) -> Barrel:
        return Barrel(s.start, s.end, s.radius, s.radius)


@lru_cache(maxsize=16)
def _tube(radius: float, start: tuple[float, ...], end: tuple[float, ...]) -> Mesh:
    length = math.dist(start, end)
    profile = [(radius, height) for height in np.linspace(0, length, 13)]
    return Mesh.revolved(profile, start=start, axis=np.subtract(end, start) / length)


class Torus(Shape):
    settings = {
        "form": _FORM,
        "major": _length(2, label="Major radius", help="From the axis to the middle of the tube."),
        "minor": _length(0.7, label="Minor radius", help="Of the tube."),
    }

    def stretch(self, s: Values) -> Triple:
        return (s.major + s.minor,) * 3

    def implicit(self, s: Values, x: Any, y: Any, z: Any) -> Any:
        return ((np.sqrt(x * x + y * y) - s.major) ** 2 + z * z - s.minor**2) * (0.5 / s.minor)

    def explicit(self, s: Values, u: Any, v: Any) -> Triple:
        radius = s.major + s.minor * np.cos(v)
        return radius * np.cos(u), radius * np.sin(u), s.minor * np.sin(v)

    def explicit_limits(self, s: Values, u: Any, v: Any) -> list[Any]:
        """Leave out the inside of a tube that is thicker than its ring, as the implicit form does."""
        return [s.major / s.minor + np.cos(v)]

    def ranges(self, s: Values) -> tuple[Variable, Variable]:
        return _TURN, _TURN

    def bounds(self, s: Values) -> tuple[Triple, float]:
        return (0.0, 0.0, 0.0), s.major + s.minor

    def mesh(self, s: Values) -> Mesh:
        tube = s.minor / (s.major + s.minor)
        reach = math.acos(max(-1.0, -0.9999 * s.major / s.minor))
        angles = np.linspace(-reach, reach, 33).tolist()
        return _revolved(tuple((1 - tube + tube * math.cos(angle), tube * math.sin(angle)) for angle in angles))

    def sizes(self, s: Values) -> Sequence[SizeHandle]:
        return [
            SizeHandle("major", s.major, (s.major + s.minor, 0, 0), (1, 0, 0)),
            SizeHandle("minor", s.minor, (0, -s.major, s.minor), (0, 0, 1)),
        ]


class Plane(Shape):
    settings = {"form": _FORM, "size": _length(8, help="The side of the square.")}

    def stretch(self, s: Values) -> Triple:
        return (s.size / 2,) * 3

    def implicit(self, s: Values, x: Any, y: Any, z: Any) -> Any:
        return z

    def implicit_limits(self, s: Values, x: Any, y: Any, z: Any) -> list[Any]:
        return [0.5 + side * along / s.size for along in (x, y) for side in (-1, 1)]

    def explicit(self, s: Values, u: Any, v: Any) -> Triple:
        return u, v, 0 * u

    def ranges(self, s: Values) -> tuple[Variable, Variable]:
        side = Variable(-s.size / 2, s.size / 2, unit=LENGTH)
        return side, side

    def bounds(self, s: Values) -> tuple[Triple, float]:
        return (0.0, 0.0, 0.0), s.size / math.sqrt(2)

    def mesh(self, s: Values) -> Mesh:
        return _SQUARE

    def sizes(self, s: Values) -> Sequence[SizeHandle]:
        return [SizeHandle("size", s.size, (s.size / 2, 0, 0), (1, 0, 0), 2)]
