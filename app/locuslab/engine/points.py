"""Solved points, alone and in a row."""

from collections.abc import Iterator
from typing import Any

from .kernels.layout import ARC, NOTE, OUTPUT, RESIDUAL, TANGENT, Floats, X
from .system import System

NO_BRANCH = -1
"""The branch of a point that stands alone."""


class Point:
    """A solved point of a branch. `point["name"]` is a variable or an output, with angles in radians."""

    __slots__ = ("_system", "branch", "data")

    def __init__(self, system: System, data: Floats, branch: int) -> None:
        self._system, self.data = system, data
        self.branch = branch
        """The index of its branch, or `NO_BRANCH`."""

    @property
    def arc(self) -> float:
        """The arc length from the branch's first point."""
        return float(self.data[NOTE, ARC])

    @property
    def values(self) -> dict[str, float]:
        """The variables by name, the periodic ones within their ranges."""
        variables = self._system.variables.items()
        return {name: variable.wrap(value) for (name, variable), value in zip(variables, self.data[X].tolist())}

    @property
    def place(self) -> Floats:
        """The variables in order. Periodic ones may be outside their ranges."""
        return self.data[X, : len(self._system.frame)]

    @property
    def tangent(self) -> Floats:
        """The unit direction of rising arc length, with each variable scaled by its range."""
        return self.data[TANGENT, : len(self._system.frame)]

    @property
    def direction(self) -> Floats:
        """The tangent in the variables' own units, of no particular length."""
        return self.tangent * self._system.scales

    @property
    def residuals(self) -> Floats:
        return self.data[RESIDUAL, : self._system.stated]

    @property
    def outputs(self) -> dict[str, Any]:
        return {name: self.data[OUTPUT, column] for name, column in self._system.program.columns.items()}

    def __getitem__(self, name: str) -> Any:
        if name in self._system.variables:
            return self._system.variables[name].wrap(float(self.data[X, self._system.column(name)]))
        return self.data[OUTPUT, self._system.program.columns[name]]

    def __repr__(self) -> str:
        return f"Point(branch={self.branch}, arc={self.arc:.6g}, {self.values})"


class Points:
    """Solved points of one branch, in order along it. `points["name"]` is a variable or an output at each."""

    __slots__ = ("_data", "_system", "index")

    def __init__(self, system: System, data: Floats, index: int) -> None:
        self._system, self._data = system, data
        self.index = index
        """That of the branch."""

    @property
    def points(self) -> Floats:
        """(points, variables). Periodic variables are continuous, so they may leave their ranges."""
        return self._data[:, X, : len(self._system.frame)]

    @property
    def directions(self) -> Floats:
        """(points, variables): each point's `direction`."""
        return self._data[:, TANGENT, : len(self._system.frame)] * self._system.scales

    @property
    def arcs(self) -> Floats:
        """The arc length at each point."""
        return self._data[:, NOTE, ARC]

    @property
    def residuals(self) -> Floats:
        """(points, equations)"""
        return self._data[:, RESIDUAL, : self._system.stated]

    @property
    def outputs(self) -> dict[str, Floats]:
        """Every output by name; the names of nested outputs are joined by dots."""
        return {name: self._data[:, OUTPUT, column] for name, column in self._system.program.columns.items()}

    def __getitem__(self, name: str) -> Floats:
        if name in self._system.variables:
            return self._data[:, X, self._system.column(name)]
        return self._data[:, OUTPUT, self._system.program.columns[name]]

    def __iter__(self) -> Iterator[Point]:
        return map(self.point, range(len(self._data)))

    def point(self, index: int) -> Point:
        return Point(self._system, self._data[index], self.index)
