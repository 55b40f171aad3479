"""Solved points, alone and in a row."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..fields import output_attribute, read_only
from ..kernels.layout import ARC, INFO, OUTPUT, RESIDUAL, TANGENT, Floats, X
from ..model.system import System

NO_BRANCH = -1
"""The branch of a point that stands alone."""


class _Solved:
    """What one point and a row of points do alike. Their arrays are read-only, and their outputs are attributes."""

    __slots__ = ()
    _system: System

    def _numbers(self) -> list[Any]:
        """Return the numbers that tell it from another of its system. The stored rows' unused ends hold anything."""
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        return output_attribute(self, name)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Solved) or type(other) is not type(self):
            return NotImplemented
        own, others = self._system, other._system
        if own is not others and _definition(own) != _definition(others):
            return False
        return all(np.array_equal(*pair, equal_nan=True) for pair in zip(self._numbers(), other._numbers()))


def _definition(system: System) -> tuple[Any, ...]:
    return list(system.variables.items()), system.program.columns, np.array(system.numbers, float).tobytes()


class Point(_Solved):
    """A solved point of a branch. `point["name"]` is a variable or an output, with angles in radians."""

    __slots__ = ("_system", "branch", "data")

    def __init__(self, system: System, data: Floats, branch: int) -> None:
        self._system, self.data = system, read_only(data)
        self.branch = branch
        """The index of its branch, or `NO_BRANCH`."""

    @property
    def arc(self) -> float:
        """The arc length from the branch's first point."""
        return float(self.data[INFO, ARC])

    @property
    def values(self) -> dict[str, float]:
        """The variables by name, the periodic ones within their ranges."""
        variables = self._system.variables.items()
        return {name: variable.wrap(value) for (name, variable), value in zip(variables, self.data[X].tolist())}

    @property
    def place(self) -> Floats:
        """The variables in order. Periodic ones may be outside their ranges."""
        return self.data[X, : len(self._system.ranges)]

    @property
    def tangent(self) -> Floats:
        """The unit direction of rising arc length, with each variable scaled by its range."""
        return self.data[TANGENT, : len(self._system.ranges)]

    @property
    def direction(self) -> Floats:
        """The tangent in the variables' own units, of no particular length."""
        return read_only(self.tangent * self._system.scales)

    @property
    def residuals(self) -> Floats:
        """(equations,): the residuals there, which are rounding unless an ODE method drifted."""
        return self.data[RESIDUAL, : self._system.stated]

    @property
    def outputs(self) -> dict[str, Any]:
        """Every output by name. The names of nested outputs are joined by dots."""
        return {name: self.data[OUTPUT, column] for name, column in self._system.program.columns.items()}

    def __getitem__(self, name: str) -> Any:
        if name in self._system.variables:
            return self._system.variables[name].wrap(float(self.data[X, self._system.column(name)]))
        # A copy, since some of scipy's functions refuse a read-only vector.
        return self.data[OUTPUT, self._system.program.columns[name]].copy()

    def _numbers(self) -> list[Any]:
        along = [] if self.branch == NO_BRANCH else [self.arc, self.tangent]
        return [self.branch, self.place, *self.outputs.values(), *along]

    def __hash__(self) -> int:
        return hash((self.branch, (self.place + 0.0).tobytes()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Point, (self._system, self.data, self.branch)

    def __repr__(self) -> str:
        return f"Point(branch={self.branch}, arc={self.arc:.6g}, {self.values})"


class Points(_Solved):
    """Solved points of one branch, in order along it. `points["name"]` is a variable or an output at each."""

    __slots__ = ("_data", "_system", "index")

    def __init__(self, system: System, data: Floats, index: int) -> None:
        self._system, self._data = system, read_only(data)
        self.index = index
        """The index of the branch that these points lie on."""

    @property
    def points(self) -> Floats:
        """(points, variables). Periodic variables are continuous, so they may leave their ranges."""
        return self._data[:, X, : len(self._system.ranges)]

    @property
    def directions(self) -> Floats:
        """(points, variables): each point's `direction`."""
        return read_only(self._data[:, TANGENT, : len(self._system.ranges)] * self._system.scales)

    @property
    def arcs(self) -> Floats:
        """The arc length at each point."""
        return self._data[:, INFO, ARC]

    @property
    def residuals(self) -> Floats:
        """(points, equations): the residuals at each point."""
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
        """Return the point with this index."""
        return Point(self._system, self._data[index], self.index)

    def _numbers(self) -> list[Any]:
        return [self.index, self.points, self.arcs, self.directions, *self.outputs.values()]

    def __hash__(self) -> int:
        return hash((self.index, len(self._data), (self.points[-1:] + 0.0).tobytes()))

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        for name, value in state[1].items():
            setattr(self, name, value)
        self._data = read_only(self._data)

    def __repr__(self) -> str:
        return f"Points({len(self._data)} of branch {self.index})"
