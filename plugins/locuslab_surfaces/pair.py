"""Two surfaces together: the kinds that they can be, and the space in which they are sought."""

import math
from typing import Any

from locuslab.plugin import StudyError, Values

from .freeform.nurbs import Nurbs
from .placement import Triple, placed
from .shapes import Cone, Cylinder, Ellipsoid, Frustum, Pipe, Plane, Shape, Sphere, Torus
from .typed import Implicit, Parametric

SHAPES: dict[str, Shape] = {
    "sphere": Sphere(),
    "ellipsoid": Ellipsoid(),
    "cylinder": Cylinder(),
    "pipe": Pipe(),
    "cone": Cone(),
    "frustum": Frustum(),
    "torus": Torus(),
    "plane": Plane(),
    "nurbs": Nurbs(),
    "implicit": Implicit(),
    "parametric": Parametric(),
}

AxisRanges = tuple[tuple[float, float], ...]
"""A box in the world: the least and the greatest x, y and z."""

_MARGIN = 1.1  # keeps the fitted box off a curve that reaches the edge of the ball
_UNBOUNDED_RADIUS = 5.0


def sides(p: Values) -> list[tuple[Values, Shape, tuple[str, str] | None]]:
    """Each surface's settings and shape, and the names of its parameters if it is explicit."""
    names = [("s", "t"), ("u", "v")]
    found = []
    for surface in (p.a, p.b):
        shape = SHAPES[surface.shape]
        found.append((surface, shape, names.pop() if shape.is_explicit(surface) else None))
    return found


def ball(p: Values, key: str, guess: bool = False) -> tuple[Triple, float] | None:
    """Return the centre and radius of a ball in the world that holds surface "a" or "b", or None if it is unbounded.

    With `guess`, the ball only seems to hold it. Raises `StudyError` for formulas that give no surface.
    """
    surface: Any = p[key]
    try:
        shape = SHAPES[surface.shape]
        bounds = shape.guessed_bounds(surface) if guess else shape.bounds(surface)
    except StudyError as error:
        raise error.under(key) from None
    if bounds is None:
        return None
    centre, radius = bounds
    return (placed(surface, centre).tolist() if any(centre) else surface.position), radius


def fitted_box(p: Values) -> AxisRanges:
    """Return a cube round the smaller surface, which holds the whole intersection if either surface is bounded."""
    balls = [found for key in "ab" if (found := ball(p, key))]
    if not balls:
        balls = [found for key in "ab" if (found := ball(p, key, guess=True))]
    if not balls:
        middle = [(a + b) / 2 for a, b in zip(p.a.position, p.b.position)]
        balls = [(middle, _UNBOUNDED_RADIUS + math.dist(middle, p.a.position))]
    centre, radius = min(balls, key=lambda found: found[1])
    if radius < 1e-10 * max(map(abs, centre)):
        raise StudyError("a surface is too small for its distance from the origin to be solved", "position")
    return tuple([(middle - _MARGIN * radius, middle + _MARGIN * radius) for middle in centre])
