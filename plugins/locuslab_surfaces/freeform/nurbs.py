"""The shape `nurbs`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from locuslab.plugin import Coordinate, Items, Mesh, Number, Values, Variable, Vector

from ..placement import Triple
from ..shapes import PointHandle, Shape
from .arrays import Numbers
from .patch import MOST_DEGREE, patch_of

_HILL = [[[2.0 * i - 4, 2.0 * j - 4, 1.5 - 0.75 * (abs(i - 2) + abs(j - 2))] for j in range(5)] for i in range(5)]
_KNOTS = [0, 0, 0, 0, 0.5, 1, 1, 1, 1]
_MOST_KNOBS = 1600


def _knots(name: str) -> Numbers:
    return Numbers(_KNOTS, Number(0), required=True, label=f"Knots in {name}", help="All of them, with their repeats.")


class Nurbs(Shape):
    """A rational B-spline surface, perhaps trimmed."""

    settings = {
        "degrees": Numbers([3, 3], Number(1, 1, MOST_DEGREE, whole=True), required=True, help="In u and in v."),
        "knots_u": _knots("u"),
        "knots_v": _knots("v"),
        "points": Numbers(
            _HILL,
            Vector([0, 0, 0], Coordinate(0)),
            2,
            required=True,
            shown=False,
            help="The control points: rows along u, of [x, y, z] along v.",
        ),
        "weights": Numbers([[1]], Number(1, 1e-6, 1e6), 2, optional=True, shown=False, help="One for each point."),
        "trim": Items(
            [],
            Numbers([], Vector([0, 0], names=("u", "v"))),
            most=1000,
            shown=False,
            help="Polygons of [u, v]. What lies within an odd number of them is kept.",
        ),
    }
    has_implicit_form = False

    def check(self, s: Values) -> None:
        patch_of(s)

    def is_explicit(self, s: Values) -> bool:
        return True

    def explicit(self, s: Values, u: Any, v: Any) -> Triple:
        return patch_of(s).point(u, v)

    def explicit_limits(self, s: Values, u: Any, v: Any) -> list[Any]:
        return patch_of(s).limits(u, v)

    def ranges(self, s: Values) -> tuple[Variable, Variable]:
        return patch_of(s).u.variable, patch_of(s).v.variable

    def own_parameter(self, s: Values, index: int, values: Any) -> Any:
        return (patch_of(s).v if index else patch_of(s).u).own(values)

    def stretch(self, s: Values) -> Triple:
        return 1, 1, 1

    def bounds(self, s: Values) -> tuple[Triple, float]:
        return patch_of(s).centre.tolist(), patch_of(s).radius

    def mesh(self, s: Values) -> Mesh:
        return patch_of(s).mesh

    def points(self, s: Values) -> Sequence[PointHandle]:
        """Control points that coincide, as they do at a seam or a pole, share a handle and so stay together."""
        net, places = s.points.values, dict[tuple[float, ...], list[tuple[int, int]]]()
        if net[..., 0].size > _MOST_KNOBS:
            return ()
        for i, row in enumerate(np.round(net / patch_of(s).radius, 9).tolist()):
            for j, place in enumerate(row):
                places.setdefault(tuple(place), []).append((i, j))
        return [
            PointHandle([f"points.{i}.{j}" for i, j in own], net[own[0]], f"control point {own[0][0]}, {own[0][1]}")
            for own in places.values()
        ]

    def guides(self, s: Values) -> Sequence[Any]:
        return [*s.points.values, *s.points.values.transpose(1, 0, 2)]
