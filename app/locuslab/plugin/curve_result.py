"""The answer to a curve problem."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from locuslab.engine import ANGLE, Curves, Floats, Variable

from .problem import Problem, Request, Result
from .values import Values


class CurveResult(Result):
    def __init__(
        self,
        problem: Problem,
        settings: Values,
        request: Request,
        variables: Mapping[str, Variable],
        curves: Curves,
        warnings: list[str],
        fields: Mapping[str, Any],
        fallback_reason: str | None,
    ) -> None:
        super().__init__(problem, settings, request, [*warnings, *_doubts(curves, variables)])
        self.ranges = variables
        """Each variable, by name."""
        self.branches = curves.branches
        self.special_points = curves.special_points
        self.components = curves.components
        self.coverage = curves.coverage
        self.max_residual = curves.max_residual
        self.degenerate = curves.degenerate
        self.singular = bool(curves.untraced)
        """Were solutions found through which no curve could be followed?"""
        self.fields = fields
        """What the problem type adds to `to_dict`."""
        self.fallback_reason = fallback_reason
        """Why the residuals could not be recorded and ran by callback, or None."""

    @property
    def variables(self) -> list[str]:
        """The names of the columns of each branch's points."""
        return list(self.ranges)

    @property
    def solved(self) -> bool:
        return bool(self.branches)

    def to_dict(self) -> dict[str, Any]:
        branches = [
            {"closed": branch.closed, "length": branch.length, "points": _plain(branch.points), **_nest(branch.outputs)}
            for branch in self.branches
        ]
        special_points = [
            {
                "kind": kind,
                **({"variable": variable} if variable else {}),
                "values": point.values,
                "branch": point.branch,
                "arc_length": point.arc,
                **_nest({name: point[name] for name in self.branches[point.branch].outputs}),
            }
            for kind, point, variable in self.special_points
        ]
        return super().to_dict() | {
            "variables": self.variables,
            "branches": branches,
            "special_points": special_points,
            "components": self.components,
            "coverage": self.coverage,
            "max_residual": _plain(np.array(self.max_residual)),
            "degenerate": self.degenerate,
            **self.fields,
        }


def _plain(values: Floats) -> Any:
    finite = np.isfinite(values)
    return values.tolist() if finite.all() else np.where(finite, values, None).tolist()  # type: ignore[call-overload]


def _nest(outputs: Mapping[str, Floats]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for name, values in outputs.items():
        group, dot, member = name.partition(".")
        (nested.setdefault(group, {}) if dot else nested)[member or group] = _plain(values)
    return nested


def _doubts(curves: Curves, variables: Mapping[str, Variable]) -> list[str]:
    """A sentence for each way in which the branches are known not to be the whole answer."""

    def place(values: Mapping[str, float]) -> str:
        return ", ".join(
            f"{name} = {np.degrees(value):.4g}°" if variables[name].unit == ANGLE else f"{name} = {value:.4g}"
            for name, value in values.items()
        )

    sentences = []
    if curves.undefined:
        sentences.append("The equations are undefined (not finite) at every point that was tried.")
    if curves.degenerate:
        sentences.append("The solutions fill a surface or more, so there is no single curve to follow there.")
    elif curves.untraced:
        sentences.append(
            f"There is a singular solution near {place(curves.untraced[0])}, such as a tangency or an isolated "
            "point. No curve was followed through it."
        )
    if curves.stalls:
        first, others = curves.stalls[0], len(curves.stalls) - 1
        sentences.append(
            f"Branch {first.branch + 1} could not be followed beyond {place(first.values)}: the curve has a corner "
            "or a singular point there, or a formula is undefined."
            + (f" {others + 1} ends are like this." if others else "")
        )
    return sentences
