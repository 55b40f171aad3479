"""The answer to a curve problem."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

import numpy as np

from locuslab.engine import NO_BRANCH, Box, Curves, Floats, Point, Solutions, System

from ..numbers import plain
from ..problem.asking import ask
from ..problem.base import Problem, Request, Result
from ..settings.values import Values
from ..view.plots import Quantity
from .warnings import caveats, shortfalls, value_in_words

_SAG = 3e-4
_OWN_QUANTITIES = ("arc", "residual")


class CurveResult(Result):
    """The answer to a `CurveProblem`: its branches, their special points, and how much is proved.

    Only `CurveProblem.solve` makes one.
    """

    def __init__(self, problem: Problem, settings: Values, request: Request, system: System, curves: Curves) -> None:
        self.ranges = system.variables
        """The variables with their ranges, by name."""
        self.branches = curves.branches
        """The traced branches. Those through the seeds come first."""
        self.special_points = curves.special_points
        """The folds, crossings, cusps, isolated points and ends at a boundary."""
        self.components = curves.components
        """The number of connected pieces that the branches and isolated points make."""
        self.coverage = curves.coverage
        """How much is proved: "proved", "partial" or "unproved"."""
        self.unresolved = curves.unresolved
        """The boxes in which the search could neither rule out nor prove a branch."""
        self._unresolved_causes = curves.unresolved_causes
        self.max_residual = curves.max_residual
        """The greatest residual at any point of a branch."""
        self.degenerate = curves.degenerate
        """Whether the solutions fill a surface or more, in place of a curve."""
        self.freedoms = curves.freedoms
        self.exhausted = curves.exhausted
        """Whether the search ran out of budget, so that more effort may resolve more."""
        self.untraced = curves.untraced
        """Solutions through which no curve could be followed."""
        self.solutions: Solutions | None = None
        """The solutions at one value of a variable, if the problem type's `solve` sets them before it returns."""
        self.equations, self.undefined = system.stated, curves.undefined
        """How many residuals there are, and whether they were not finite wherever they were tried."""
        self.method = request.method.name
        """The name of the method by which the curves were followed."""
        self.comparison = curves.comparison
        self.fallback_reason = system.program.fallback_reason
        """Why the residuals could not be recorded and ran by callback, or None."""
        super().__init__(problem, settings, request)
        self._caveats = tuple(caveats(curves, self.in_words, self.searched and bool(self.fallback_reason)))
        self.warnings += (
            *ask(problem, "remarks", self),
            *shortfalls(curves, self.in_words, self.method),
            *self._caveats,
        )
        self._attributes = len(vars(self)) + 1

    def _freeze(self) -> None:
        """Points and boxes keep their own arrays read-only. An edit need not look for others, unless there are any."""
        if self.comparison or len(vars(self)) != self._attributes:
            super()._freeze()

    @property
    def variables(self) -> list[str]:
        """The variables' names, in the order of the columns of each branch's points."""
        return list(self.ranges)

    @property
    def solved(self) -> bool:
        return bool(self.components)

    def quantity(self, variable: str) -> Quantity:
        """Return a variable as a `Quantity` of the same name.

        One named "arc" or "residual" gets " (variable)" added.
        """
        span, name = self.ranges[variable], f"{variable} (variable)" if variable in _OWN_QUANTITIES else variable
        cycle = (span.low, span.high) if span.periodic else None
        label, read = span.label or variable, itemgetter(variable)
        return Quantity(name, label, read, span.unit, cycle, group="Variables", decades=span.logarithmic)

    def on_branch(self, solution: Point) -> Point | None:
        """Return the point of a traced branch that coincides with `solution`, or None if there is none."""
        gaps = [(*branch.nearest(solution.values)[::-1], branch.index) for branch in self.branches]
        gap, arc, index = min(gaps, default=(1.0, 0.0, 0))
        return self.branches[index].at_length(arc) if gap < _SAG else None

    def in_words(self, variable: str, value: float, digits: int = 4) -> str:
        """Return a variable's value as people read it, such as "input = 30°".

        What is only rounding is shown as zero.
        """
        return value_in_words(self.ranges, self.length_unit, variable, value, digits)

    def _further_entries(self) -> Mapping[str, Any]:
        return {**self._measure_fields(), **ask(self.problem, "fields", self)}

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "variables": self.variables,
            "method": self.method,
            **curves_to_dict(self),
            "components": self.components,
            "coverage": self.coverage,
            "unresolved": [_box_fields(box) for box in self.unresolved],
            "max_residual": plain(self.max_residual),
            "degenerate": self.degenerate,
            **self._further_entries(),
        }


def curves_to_dict(curves: Curves | CurveResult) -> dict[str, Any]:
    """Return the "branches" and "special_points" of traced curves, as a `CurveResult`'s `to_dict` has them."""
    branches = [
        {
            "closed": branch.closed,
            "tangential": branch.tangential,
            "length": branch.length,
            "points": plain(branch.points),
            **_nest(branch.outputs),
            **{name: plain(values) for name, values in branch.fields.items()},
        }
        for branch in curves.branches
    ]
    for branch, entry, drifts in zip(curves.branches, branches, curves.comparison):
        entry["residuals"] = {name: plain(drift.at(branch.arcs)) for name, drift in drifts.items()}
    special_points = [
        {
            "kind": kind,
            **({"variable": variable} if variable else {}),
            "branch": None if point.branch == NO_BRANCH else point.branch,
            "arc_length": None if point.branch == NO_BRANCH else point.arc,
            **_point_fields(point),
            **{name: plain(np.array(value)) for name, value in special.fields.items()},
        }
        for special in curves.special_points
        for kind, point, variable in [special]
    ]
    return {"branches": branches, "special_points": special_points}


def solutions_to_dict(solutions: Solutions) -> dict[str, Any]:
    """Return the solutions at one value as dicts, lists and numbers that JSON can hold."""
    return {
        "variable": solutions.variable,
        "value": solutions.value,
        "points": [_point_fields(point) for point in solutions.points],
        "coverage": solutions.coverage,
        "degenerate": solutions.degenerate,
        "unresolved": [_box_fields(box) for box in solutions.unresolved],
    }


def _point_fields(point: Point) -> dict[str, Any]:
    return {"values": point.values, **_nest(point.outputs)}


def _box_fields(box: Box) -> dict[str, Any]:
    return {"ranges": {name: ends.tolist() for name, ends in box.ranges.items()}, **_nest(box.outputs)}


def _nest(outputs: Mapping[str, Floats]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for name, values in outputs.items():
        group, dot, member = name.partition(".")
        (nested.setdefault(group, {}) if dot else nested)[member or group] = plain(values)
    return nested
