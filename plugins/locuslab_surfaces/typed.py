"""Surfaces that the user types as formulas."""

from functools import lru_cache
from typing import Any

import numpy as np

from locuslab.plugin import (
    Expression,
    Floats,
    Formula,
    Interval,
    Mesh,
    StudyError,
    Values,
    Variable,
    Vector,
    repeats,
    value_bounds,
)

from .placement import Triple
from .shapes import Shape

_Span = tuple[float, float]

_FARTHEST = 1e6  # times as far as its samples: a surface that may reach further counts as unbounded


class Implicit(Shape):
    """The zeros of a typed formula in x, y and z."""

    settings = {
        "implicit": Formula(
            "z - (x^2 - y^2) / 3",
            ("x", "y", "z"),
            equation=True,
            required=True,
            label="Zero of",
            help="A formula in x, y and z, or an equation such as z = x*y.",
        )
    }

    def is_explicit(self, s: Values) -> bool:
        return False

    def is_algebraic(self, s: Values) -> bool:
        return s.implicit.is_algebraic

    def implicit(self, s: Values, x: Any, y: Any, z: Any) -> Any:
        return s.implicit(x, y, z)

    def bounds(self, s: Values) -> tuple[Triple, float] | None:
        """Return None, since samples cannot show that a zero set is bounded."""
        return None

    def guessed_bounds(self, s: Values) -> tuple[Triple, float] | None:
        radius = _apparent_radius(s.implicit)
        return ((0.0, 0.0, 0.0), 1.2 * radius) if radius else None


@lru_cache(maxsize=16)
def _apparent_radius(formula: Expression) -> float | None:
    """About how far from its origin the formula's zeros reach, if they seem to stop."""
    directions = np.random.default_rng(0).normal(size=(3, 400))
    radii = np.geomspace(1e-6, 1e6, 241)
    points = directions[:, :, None] / np.linalg.norm(directions, axis=0)[:, None] * radii
    signs = np.sign(np.broadcast_to(formula(*points), points.shape[1:]))
    changes = np.flatnonzero((signs[:, 1:] * signs[:, :-1] < 0).any(axis=0))
    if not changes.size or np.ptp(np.nan_to_num(signs[:, -1])) > 0:
        return None
    return float(radii[changes[-1] + 1])


class Parametric(Shape):
    """The points of three typed formulas in u and v."""

    settings = {
        "parametric": Vector(
            ["u*cos(v)", "u*sin(v)", "v/2"],
            Formula("0", ("u", "v")),
            required=True,
            label="Point",
            help="Formulas in u and v.",
        ),
        "u": Interval([-3, 3], required=True, label="Range of u"),
        "v": Interval(["-2*pi", "2*pi"], required=True, label="Range of v"),
    }
    has_implicit_form = False

    def is_explicit(self, s: Values) -> bool:
        return True

    def explicit(self, s: Values, u: Any, v: Any) -> Triple:
        return [formula(u, v) for formula in s.parametric]

    def ranges(self, s: Values) -> tuple[Variable, Variable]:
        return _ranges(s.parametric, s.u, s.v)

    def stretch(self, s: Values) -> Triple:
        return 1, 1, 1

    def bounds(self, s: Values) -> tuple[Triple, float] | None:
        return _bounds(s.parametric, s.u, s.v)

    def guessed_bounds(self, s: Values) -> tuple[Triple, float]:
        return _sampled_bounds(s.parametric, s.u, s.v)

    def mesh(self, s: Values) -> Mesh:
        return _mesh(s.parametric, s.u, s.v)


def _points(formulas: tuple[Expression, ...], u: Floats, v: Floats) -> Floats:
    """Return the (len(u), len(v), 3) points of a parametric surface on a grid."""
    return np.stack([np.broadcast_to(f(u[:, None], v[None, :]), (len(u), len(v))) for f in formulas], axis=-1)


@lru_cache(maxsize=16)
def _mesh(formulas: tuple[Expression, ...], u: _Span, v: _Span) -> Mesh:
    return Mesh.grid(_points(formulas, np.linspace(*u, 57), np.linspace(*v, 57)))


@lru_cache(maxsize=16)
def _sampled_bounds(formulas: tuple[Expression, ...], u: _Span, v: _Span) -> tuple[Triple, float]:
    points = _points(formulas, np.linspace(*u, 97), np.linspace(*v, 97)).reshape(-1, 3)
    points = points[(np.abs(points) < 1e100).all(axis=1)]
    if not len(points):
        raise StudyError("the formulas are not finite anywhere in the ranges of u and v", "parametric")
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    radius = float(np.linalg.norm(points - centre, axis=1).max())
    if not radius > 1e-12 * np.abs(centre).max():
        raise StudyError("the formulas give a single point; they must depend on u and v", "parametric")
    return centre.tolist(), 1.1 * radius  # the surface may bulge between samples


def _distance(constants: Any, u: Any, v: Any) -> Any:
    formulas, centre = constants
    return np.sqrt(sum((formula(u, v) - middle) ** 2 for formula, middle in zip(formulas, centre)))


@lru_cache(maxsize=16)
def _bounds(formulas: tuple[Expression, ...], u: _Span, v: _Span) -> tuple[Triple, float] | None:
    """Return a ball that holds a parametric surface, or None if it may be unbounded.

    Samples place the ball, and intervals show how large it must be: a narrow spike may rise between samples.
    """
    centre, radius = _sampled_bounds(formulas, u, v)
    _, reach = value_bounds(_distance, (formulas, tuple(centre)), (u, v))
    return (centre, max(radius, reach)) if reach < _FARTHEST * radius else None


@lru_cache(maxsize=16)
def _ranges(formulas: tuple[Expression, ...], u: _Span, v: _Span) -> tuple[Variable, Variable]:
    """Return the ranges of u and v. One is periodic if the formulas are sure to repeat over it.

    Any other seam, such as a Möbius strip's, is two walls, at which the engine joins the ends that meet in space.
    """
    first, second = (
        Variable(low, high, periodic=all(repeats(formula, 2, index, high - low) for formula in formulas))
        for index, (low, high) in enumerate((u, v))
    )
    return first, second
