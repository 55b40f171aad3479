"""A problem whose answer is the curves on which some residuals vanish."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from locuslab import engine
from locuslab.engine import Curves, Model, Point, Program, SpecialPoint, Variable

from . import curve_views
from .curve_result import CurveResult
from .plots import Plot, Quantity, Table
from .problem import Problem, Request
from .scene import Item, MarkerShape, Scene
from .values import Values, fill, split

_PROGRAMS_KEPT = 128
_programs: dict[Hashable, Program] = {}


class CurveProblem(Problem):
    """Declare `variables` and `residuals`; everything else has a default.

    `residuals`, `limits` and `outputs` are called once with symbols for the variables and for every number
    in `p`, and that recording then serves all values. So they must depend on nothing else, and use numpy's
    functions rather than `math`'s or an `if`. If they do not, they still work, a hundred times more slowly.
    """

    variables: Mapping[str, Variable] = {}
    length_in: str | None = None
    """The output in which arc length is measured; by default it is measured in the variables."""
    branch_noun = "branch"

    def residuals(self, x: Values, p: Values) -> Any:
        """The numbers that are zero on the curve: one fewer than the variables, or more if some are redundant."""
        raise NotImplementedError

    def ranges(self, p: Values) -> Mapping[str, Variable]:
        """The variables, where they depend on the settings."""
        return self.variables

    def seeds(self, p: Values) -> Sequence[Mapping[str, float]]:
        """Rough points near the curve. A variable that is left out starts in the middle of its range."""
        return ()

    def limits(self, x: Values, p: Values) -> Any:
        """Numbers of order one that may not be negative: a branch ends where one reaches zero."""
        return ()

    def outputs(self, x: Values, p: Values) -> Mapping[str, Any]:
        """Further numbers, vectors, or mappings of those, which the result has at every point."""
        return {}

    def watch(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        """The variables whose folds are located. Branches run the way that raises the first at the seed."""
        return names if len(names) <= 3 else names[-1:]

    def remarks(self, p: Values, curves: Curves) -> list[str]:
        """Warnings, as sentences."""
        return []

    def fields(self, p: Values, curves: Curves) -> Mapping[str, Any]:
        """Further entries of the result's `to_dict`."""
        return {}

    def name_special(self, special: SpecialPoint) -> tuple[str, MarkerShape]:
        """What a special point is called in this field, and the marker that it gets."""
        return curve_views.name_special(special)

    def solve(self, p: Values, request: Request) -> CurveResult:
        variables = self.ranges(p)
        names = tuple(variables)
        numbers: list[float] = []
        key = self, names, split(p, numbers)
        build = self._builder(p, names)
        program = _programs.get(key)
        if program is None:
            if len(_programs) >= _PROGRAMS_KEPT:
                _programs.clear()
            program = _programs[key] = engine.prepare(build, numbers, variables)
        seeds = [_seed(seed, variables) for seed in self.seeds(p)]
        previous = request.previous
        if isinstance(previous, CurveResult) and previous.problem is self and tuple(previous.ranges) == names:
            for branch in previous.branches:
                points = branch.points
                seeds += points[len(points) // 6 :: len(points) // 3 + 1].tolist()
        system = engine.System(program, build, numbers, variables, self.watch(p, names))
        curves = engine.trace(system, seeds, request.search, request.control)
        remarks, fields = self.remarks(p, curves), self.fields(p, curves)
        return CurveResult(self, p, request, variables, curves, remarks, fields, program.fallback_reason)

    def _builder(self, settings: Values, names: Sequence[str]) -> Callable[[Sequence[Any]], Model]:
        def build(numbers: Sequence[Any]) -> Model:
            p = fill(settings, iter(numbers))

            def of_x(method: Callable[[Values, Values], Any]) -> Callable[[Sequence[Any]], Any]:
                return lambda x: method(Values(dict(zip(names, x))), p)

            return Model(of_x(self.residuals), of_x(self.limits), of_x(self.outputs), self.length_in)

        return build

    def summary(self, result: CurveResult) -> str:
        return curve_views.summary(result, self.branch_noun)

    def scene(self, result: CurveResult) -> Scene:
        """By default, the branches in the first two or three variables."""
        return curve_views.scene(result, self.name_special)

    def scene_at(self, result: CurveResult, point: Point) -> Sequence[Item]:
        return curve_views.scene_at(result, point)

    def quantities(self, result: CurveResult) -> Sequence[Quantity]:
        """By default the variables, then "arc" (the arc length) and "residual"."""
        return curve_views.quantities(result)

    def plots(self, result: CurveResult) -> Sequence[Plot]:
        first, second, *_ = result.variables
        return Plot(first, (second,)), Plot("arc", (first,)), Plot("arc", ("residual",))

    def tables(self, result: CurveResult) -> Sequence[Table]:
        return (
            curve_views.branch_table(result, self.branch_noun),
            curve_views.special_table(result, self.branch_noun, self.name_special),
        )


def _seed(seed: Mapping[str, float], variables: Mapping[str, Variable]) -> list[float]:
    if not seed.keys() <= variables.keys():
        raise ValueError(f"a seed names {', '.join(seed.keys() - variables.keys())}, which is no variable")
    return [seed[name] if name in seed else (v.low + v.high) / 2 for name, v in variables.items()]
