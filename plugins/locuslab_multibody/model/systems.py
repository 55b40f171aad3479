"""A chain's motions, as curves for the engine."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import CurveProblem, CurveResult, Expression, Request, Values, Variable, derivative

from .chain import Chain

TIME, PACE = "t", "pace"


class Law(NamedTuple):
    """What a driven coordinate is at each time."""

    name: str
    formula: Expression
    offset: float = 0.0
    pace: float = 1.0
    slope: float = 0.0

    def at(self, t: Any) -> Any:
        return self.formula(self.pace * t) + self.offset + self.slope * t

    def lead_in(self) -> "Law":
        """From the drawn pose to where this starts, as time goes from 0 to 1. It shares this one's recording."""
        return self._replace(offset=-float(self.formula(0.0)), pace=0.0, slope=float(self.at(0.0)))


class Pace(NamedTuple):
    """A brief event in a drive. A further variable rises about it, with long flanks that no step can miss."""

    time: float
    width: float


class Driving(NamedTuple):
    chain: Chain
    laws: tuple[Law, ...]
    paces: tuple[Pace, ...] = ()

    def paced(self, t: Any) -> Any:
        return sum(np.arctan((t - each.time) / each.width) for each in self.paces)


class _Curve(CurveProblem):
    def follow(
        self, model: Any, ranges: Mapping[str, Variable], seed: Mapping[str, float], request: Request
    ) -> CurveResult:
        asked = Request(search=False, control=request.control, method=request.method)
        return self.solve(Values({"model": model, "ranges": ranges, "seed": seed}), asked)

    def model(self, p: Values) -> Any:
        return p.model

    def ranges(self, p: Values) -> Mapping[str, Variable]:
        return p.ranges

    def seeds(self, p: Values) -> Sequence[Mapping[str, float]]:
        return [p.seed]

    def watch(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        return names[:1]


class _Cycle(_Curve):
    """All the poses of a chain with one freedom."""

    def residuals(self, x: Any, p: Chain) -> list[Any]:
        return p.closure(x)


class _Driven(_Curve):
    """Time is the first variable."""

    def residuals(self, x: Any, p: Driving) -> list[Any]:
        rows = [*p.chain.closure(x), *(x[law.name] - law.at(x[TIME]) for law in p.laws)]
        return [*rows, x[PACE] - p.paced(x[TIME])] if p.paces else rows

    def outputs(self, x: Values, p: Driving) -> dict[str, Any]:
        laws, t = p.laws, x[TIME]
        rates = {f"rate {k}": derivative(law.at, t) for k, law in enumerate(laws)}
        return rates | {f"acceleration {k}": derivative(partial(derivative, law.at), t) for k, law in enumerate(laws)}


class Defect(NamedTuple):
    chain: Chain
    held: Values
    rows: tuple[int, ...]
    misses: tuple[float, ...]


class _Homotopy(_Curve):
    """A rough pose's defect r₀ fades as time goes from 0 to 1: log(T₁⁻¹ T₂) = (1 - t) r₀, in independent rows."""

    def residuals(self, x: Values, p: Defect) -> list[Any]:
        closure = p.chain.closure(vars(x) | vars(p.held))
        return [closure[row] - (1 - x[TIME]) * miss for row, miss in zip(p.rows, p.misses)]


CYCLE, DRIVEN, HOMOTOPY = _Cycle(), _Driven(), _Homotopy()
