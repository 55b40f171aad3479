"""The variables and outputs at points of a curve, with their first two derivatives along it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..continuation.points import NO_BRANCH, Point, Points
from ..kernels.layout import OUTPUT, RATE, TANGENT, Floats, X
from ..model.sampling import points_at
from ..model.system import System
from .directional import all_second_derivatives
from .jacobians import linearise

_SINGULAR = 1e-7  # the least singular value, with rows of unit length, at which a curve's bend is still determined
_TANGENT_ERROR = 1e-9


class Jet:
    """Values and derivatives by one parameter of the curve, which is not arc length: only their ratios mean anything.

    A derivative is NaN at a point that stands alone, and a second derivative also at a singular point.
    """

    def __init__(self, system: System, data: Floats, points: Point | Points | None = None, doubt: float = 0.0) -> None:
        self.points = points
        """The solved points, or None at a place that was not solved for."""
        n, self._doubt = len(system.variables), doubt
        on_curve = not (isinstance(points, Point) and points.branch == NO_BRANCH)
        self._system, self._data, self._places = system, data, data[:, X, :n]
        self._tangents = data[:, TANGENT, :n] if on_curve else np.full_like(self._places, np.nan)

    @classmethod
    def of(cls, at: Point | Points) -> "Jet":
        """Return the jet at solved points. That of one `Point` has arrays of one number."""
        return cls(at._system, at.data[None] if isinstance(at, Point) else at._data, at)

    @classmethod
    def at_place(cls, curve: Points, place: Mapping[str, float]) -> "Jet":
        """Return the jet at any place of a curve's system. A variable that is left out is as at its first point."""
        system = curve._system
        places = np.array([[place.get(name, first) for name, first in zip(system.variables, curve.points[0])]])
        tangent = np.linalg.svd(_scaled_jacobians(system, places)[0][0])[2][-1]
        return cls(system, points_at(system, places, tangent))

    def jittered(self) -> "Jet":
        """Return a jet whose second derivatives differ from these by about as much as they are unsure."""
        return Jet(self._system, self._data, self.points, _TANGENT_ERROR)

    def __len__(self) -> int:
        return len(self._data)

    def value(self, name: str, order: int = 0) -> Floats:
        """Return a variable or an output at each point, or its derivative of the first or second `order`."""
        system = self._system
        if name in system.variables:
            rows = self._places if order == 0 else self._tangents * system.scales if order == 1 else self._bends
            return rows[:, system.column(name)]
        rows = self._data[:, OUTPUT] if order == 0 else self._rates if order == 1 else self._output_bends
        return rows[:, system.program.columns[name]]

    def parameter_at(self, places: Floats, chosen: Any = slice(None)) -> Floats:
        """Return how far the parameter is from each `chosen` point to places of the curve that are close to it.

        `places` is (..., points, variables).
        """
        tangents = self._tangents[chosen]
        offsets = (places - self._places[chosen]) / self._system.scales
        return (offsets * tangents).sum(axis=-1) / (tangents**2).sum(axis=-1)

    @property
    def speed(self) -> Floats:
        """The derivative of the arc length."""
        return np.linalg.norm(self._rates[:, : self._system.program.measured], axis=1)

    @cached_property
    def _rates(self) -> Floats:
        return points_at(self._system, self._places, self._tangents)[:, RATE, : self._system.program.outputs]

    @cached_property
    def _straight(self) -> tuple[Floats, Floats]:
        """The second derivatives of the residuals and of the outputs along the tangents."""
        tangents = self._tangents + self._doubt * np.sin(1 + np.arange(self._tangents.shape[1]) ** 2)
        return all_second_derivatives(self._system, self._places, tangents * self._system.scales)

    @cached_property
    def _bends(self) -> Floats:
        """The variables' second derivatives, which keep the residuals zero and are square to the tangents."""
        jacobians, weights = _scaled_jacobians(self._system, self._places)
        left, sizes, right = np.linalg.svd(
            np.concatenate([jacobians, np.nan_to_num(self._tangents)[:, None]], axis=1), full_matrices=False
        )
        misses = np.einsum("pij,pi->pj", left[:, :-1], -self._straight[0] * weights)
        regular = np.where(sizes > _SINGULAR, sizes, np.nan)
        return np.einsum("pji,pj->pi", right, misses / regular) * self._system.scales

    @cached_property
    def _output_bends(self) -> Floats:
        bent = points_at(self._system, self._places, self._bends / self._system.scales)
        return self._straight[1] + bent[:, RATE, : self._system.program.outputs]


def _scaled_jacobians(system: System, places: Floats) -> tuple[Floats, Floats]:
    """Return the Jacobians by the scaled variables, with rows of about unit length, and the rows' weights."""
    jacobians = np.nan_to_num(linearise(system, places)[1] * system.scales, posinf=0, neginf=0)
    lengths = np.linalg.norm(jacobians, axis=2)
    if system.stated >= len(system.variables):  # a redundant row may be all rounding, which must stay small
        lengths = np.broadcast_to(lengths.max(axis=1, keepdims=True), lengths.shape)
    weights = 1 / np.maximum(lengths, 1e-300)
    return jacobians * weights[..., None], weights
