"""Curves that run through a pole of a NURBS, where it meets an implicit surface g = 0.

If a pole P lies on that surface, a whole edge of the parameters solves g(S(u, v)) = 0, and no box there holds just one
curve. The edge's factor is therefore divided out of g(S) - g(P). What is left has the same curves, and they reach the
edge as they would any other.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from locuslab.plugin import Values

from ..placement import Triple, rotation_matrix, seen_from, turned_into
from ..shapes import Shape
from .patch import patch_of
from .secants import Secant

_ROUNDING = 64 * np.finfo(float).eps
_TRANSVERSE = 1e-7  # radians: at less, the two surfaces touch at the pole


def crossed_poles(nurbs: Values, other: Values, shape: Shape) -> tuple[int, ...]:
    """Return the indices of the poles through which the `other` surface, which has that `shape`, cuts.

    That leaves out a pole at which the surfaces only touch, and all unless the other is implicit and algebraic.
    """
    patch, crossed = patch_of(nurbs), []
    if not patch.poles or shape.is_explicit(other) or not shape.is_algebraic(other):
        return ()
    turn = rotation_matrix(other.rotation).T @ rotation_matrix(nurbs.rotation)
    shift = np.subtract(nurbs.position, other.position) @ rotation_matrix(other.rotation)
    size = patch.radius + np.abs([patch.centre, nurbs.position, other.position]).max()
    for index, pole in enumerate(patch.poles):
        place = turn @ pole.place + shift
        with np.errstate(all="ignore"):
            found = shape.implicit(other, *map(Secant, place, place, np.eye(3)))
        if isinstance(found, Secant) and abs(found.start) <= _ROUNDING * size * np.linalg.norm(found.rise):
            rises = pole.ways_out @ (found.rise @ turn)
            least = _TRANSVERSE * np.linalg.norm(found.rise) * np.linalg.norm(pole.ways_out[1:], axis=1)
            if ((rises[:-1] * rises[1:] <= 0) & (np.abs(np.diff(rises)) > least)).any():
                crossed.append(index)
    return tuple(crossed)


def deflated_residual(nurbs: Values, other: Values, shape: Shape, crossed: Sequence[int], u: Any, v: Any) -> Any:
    """Return g(S(u, v)) times a positive function, which grows towards the `crossed` poles as g(S) shrinks."""
    patch = patch_of(nurbs)

    def term(place: Triple, way: Triple) -> Any:
        ends = (seen_from(other, nurbs, each) for each in (place, patch.point(u, v)))
        return shape.implicit(other, *map(Secant, *ends, turned_into(other, nurbs, way))).rise

    return sum(term(pole.place, [grid(u, v) for grid in pole.ways]) for pole in map(patch.poles.__getitem__, crossed))
