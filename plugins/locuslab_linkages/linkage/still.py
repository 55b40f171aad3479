"""The answer for a drawing that has no curve of motion: one that is unfinished, loose or rigid."""

from typing import Any

from locuslab.plugin import Problem, Request, Result, Values

from ..model import Standing


class Still(Result):
    """It has the fields of a curve's result, so that a script can read either."""

    def __init__(
        self,
        problem: Problem,
        settings: Values,
        request: Request,
        variables: list[str],
        standing: Standing,
        assembles: bool,
    ) -> None:
        super().__init__(problem, settings, request, [standing.reason] if standing.reason else [])
        self.variables, self.standing, self._assembles = variables, standing, assembles

    @property
    def solved(self) -> bool:
        return self._assembles

    @property
    def summary(self) -> str:
        return self.standing.verdict

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "variables": self.variables,
            "branches": [],
            "special_points": [],
            "components": int(self._assembles and bool(self.variables)),
            "coverage": "unproved",
            "unresolved": [],
            "max_residual": 0.0,
            "degenerate": self._assembles and self.standing.freedoms > 1,
            "mobility": self.standing.freedoms,
        }
