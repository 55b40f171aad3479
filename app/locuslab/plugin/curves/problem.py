"""A problem whose answer is the curves on which some residuals vanish."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from locuslab import engine
from locuslab.engine import LENGTH, Control, Curves, Floats, Model, Point, Solutions, SpecialPoint, System, Variable
from locuslab.engine.model.sampling import scatter

from ..measures.measurables import Measurables
from ..problem.asking import ask
from ..problem.base import Problem, Request
from ..problem.merit import Merit
from ..problem.recording import system_of
from ..settings.values import Values
from ..view.plots import Plot, Quantity, Table
from ..view.scene import Item, Marker, MarkerShape, Scene
from . import diagram
from . import views as curve_views
from .result import CurveResult
from .slips import explain_seeds, explain_system, tested_model
from .views import residual_plot

_MOST_CARRIED = 1000  # earlier branches, times the square of the variables: a drag must not trace more
_TRIALS = 16  # places at which the outputs are tried, to learn their names
_SLIPS = AttributeError, LookupError, TypeError, ValueError  # what a method's wrong answer leads to


class CurveProblem(Problem):
    """A problem type whose answer is the curves on which some residuals vanish.

    Declare `variables` and `residuals`; everything else has a default. The engine traces the curves by pseudo-arclength
    continuation, and then searches the variables' ranges for every other branch.

    `residuals`, `limits` and `outputs` are called once, with symbols for the variables `x` and for every number in `p`,
    and that recording then serves all values. So they must depend on nothing else, not even on an attribute that
    changes. With `math`'s functions in place of numpy's, or an `if` on a number, they cannot be recorded: they still
    work, but a hundred times more slowly, and nothing is proved.
    """

    variables: Mapping[str, Variable] = {}
    """The unknowns with their ranges, by name."""
    length_in: str | None = None
    """The name of the output in which arc length is measured. By default it is measured in the variables."""
    branch_noun = "branch"
    """What the field calls a branch, such as "circuit", for summaries and tables."""

    def residuals(self, x: Values, p: Any) -> Any:
        """Return what is zero on the curve: one number fewer than the variables, or more if some are redundant."""
        raise NotImplementedError

    def model(self, p: Values) -> Any:
        """Return what `residuals`, `limits` and `outputs` get as `p`, if the settings need working out first.

        Its floats, in any nesting of tuples and dicts, become symbols. Everything else in it must be hashable.
        """
        return p

    def ranges(self, p: Values) -> Mapping[str, Variable]:
        """Return the variables with their ranges. Override this where they depend on the settings."""
        return self.variables

    def seeds(self, p: Values) -> Sequence[Mapping[str, float]]:
        """Return rough points near the curve, each by variable.

        A variable that is left out starts in the middle of its range.
        """
        return ()

    def limits(self, x: Values, p: Any) -> Any:
        """Return numbers of order one that may not be negative. A branch ends where one of them reaches zero."""
        return ()

    def outputs(self, x: Values, p: Any) -> Mapping[str, Any]:
        """Return further numbers, vectors, or mappings of those, by name. The result has them at every point."""
        return {}

    def watch(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        """Return the variables, out of `names`, whose folds are located.

        At the seed, branches run the way that raises the first of these in the variables' order.
        """
        return names if len(names) <= 3 else names[-1:]

    def axes(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        """Return the two or three variables, out of `names`, against which the default scene is drawn."""
        return names if len(names) <= 3 else (names[-1], names[0])

    def remarks(self, result: CurveResult) -> list[str]:
        """Return the problem type's own warnings about a result, as sentences."""
        return []

    def fields(self, result: CurveResult) -> Mapping[str, Any]:
        """Return further entries for the result's `to_dict`. They become attributes of the result too."""
        return {}

    def name_special(self, special: SpecialPoint) -> tuple[str, MarkerShape]:
        """Return what the field calls a special point, and the shape of its marker."""
        return curve_views.name_special(special)

    def amend_curves(self, p: Values, curves: Curves, request: Request) -> Curves:
        """Return the traced curves with what the problem type adds: special points, or the `fields` of branches."""
        return curves

    def solve(self, p: Values, request: Request) -> CurveResult:
        """Trace the branches through the seeds and, if the request asks for it, search for all the others."""
        engine.warm_up(request.search)
        system = self._system(p)
        try:
            seeds = [_seed(seed, system.variables) for seed in self.seeds(p)]
        except _SLIPS:
            explain_seeds(self, p, system.variables)
            raise
        previous = None if request.hurried else request.previous
        if isinstance(previous, CurveResult) and previous.problem is self and previous.variables == [*system.variables]:
            for branch in previous.branches[: _MOST_CARRIED // len(system.variables) ** 2]:
                points = branch.points
                seeds += points[len(points) // 6 :: len(points) // 3 + 1].tolist()
        curves = engine.trace(system, seeds, request.search, request.control, request.effort, request.method)
        return CurveResult(self, p, request, system, self.amend_curves(p, curves, request))

    def solve_at(
        self, p: Values, variable: str, value: float, control: Control | None = None, effort: float = 1.0
    ) -> Solutions:
        """Return every solution at which a variable has a value, or a proof that there is none. No curve is traced."""
        engine.warm_up()
        return engine.solve_at(self._system(p), variable, value, control, effort)

    def _system(self, p: Values) -> System:
        def make(model: Any) -> Model:
            def of_x(method: Callable[[Values, Any], Any]) -> Callable[[Sequence[Any]], Any]:
                return lambda x: method(Values(dict(zip(names, x))), model)

            return Model(of_x(self.residuals), of_x(self.limits), of_x(self.outputs), self.length_in)

        try:
            variables = self.ranges(p)
            names = tuple(variables)
            remake, tested = partial(self._system, p), partial(tested_model, self)
            # The functions identify the recording, so that an `EquationSystem` of the same ones shares it.
            limits = None if getattr(self.limits, "__func__", None) is CurveProblem.limits else self.limits
            owner = self.residuals, limits, self.outputs, self.length_in
            return system_of(owner, make, self.model(p), variables, self.watch(p, names), remake=remake, tested=tested)
        except _SLIPS:
            explain_system(self, p)
            raise

    def measurables(self, p: Values) -> Measurables:
        """Return the variables, the outputs that are numbers, and as points those that are vectors of two or three."""
        variables = self.ranges(p)
        for place in scatter(variables.values(), _TRIALS).tolist():
            with suppress(ArithmeticError, ValueError), np.errstate(all="ignore"):  # it is outside their domain
                return Measurables.of(variables, self.outputs(Values(dict(zip(variables, place))), self.model(p)))
        return Measurables.of(variables)

    def summary(self, result: CurveResult) -> str:
        return curve_views.summary(result, self.branch_noun)

    def kind_of_answer(self, result: CurveResult) -> str:
        """Count the closed branches, the open ones and the isolated points."""
        return "A whole surface" if result.degenerate else curve_views.census(result, self.branch_noun) or "None"

    def figures_of_merit(self, p: Values) -> Sequence[Merit]:
        """Offer the length of all the branches together, if that is measured in an output."""

        def total(result: CurveResult) -> float:
            return sum(branch.length for branch in result.branches)

        return [Merit("length", "Total length", total, LENGTH, of_every_branch=True)] if self.length_in else []

    def nothing(self, result: CurveResult, noun: str) -> str:
        """Return a summary that says that no `noun` was found, and whether that is proved."""
        return curve_views.nothing(result, noun)

    def scene(self, result: CurveResult) -> Scene:
        """Return the picture. By default it is a diagram of the branches in the variables that `axes` names."""
        return diagram.scene(result, _axes(self, result), partial(ask, self, "name_special"))

    def place(self, result: CurveResult, point: Point) -> Floats:
        """Return a point's position in the default scene."""
        return diagram.place(result, _axes(self, result), point)

    def scene_at(self, result: CurveResult, point: Point) -> Sequence[Item]:
        return [Marker(ask(self, "place", result, point), "ring", point.branch)]

    def quantities(self, result: CurveResult) -> Sequence[Quantity]:
        """Return what can be plotted: by default the variables, "arc" (the arc length), "residual", and each compared
        method's residual.
        """
        return curve_views.quantities(result)

    def plots(self, result: CurveResult) -> Sequence[Plot]:
        first, second = (result.quantity(name).name for name in result.variables[:2])
        return Plot(first, (second,)), Plot("arc", (first,)), residual_plot(result)

    def tables(self, result: CurveResult) -> Sequence[Table]:
        return (
            curve_views.branch_table(result, self.branch_noun),
            curve_views.special_table(result, self.branch_noun, partial(ask, self, "name_special")),
        )


def _axes(problem: CurveProblem, result: CurveResult) -> Sequence[str]:
    return ask(problem, "axes", result.settings, result.variables)


def _seed(seed: Mapping[str, float], variables: Mapping[str, Variable]) -> list[float]:
    if not seed.keys() <= variables.keys():
        raise ValueError(f"a seed names {', '.join(seed.keys() - variables.keys())}, which is no variable")
    return [
        float(seed[name]) if name in seed else v.at_share(0.5) if v.logarithmic else (v.low + v.high) / 2
        for name, v in variables.items()
    ]
