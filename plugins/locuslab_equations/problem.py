"""The `equations` problem type."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from locuslab.plugin import (
    Changes,
    Choice,
    Command,
    CurveProblem,
    CurveResult,
    Curves,
    Expression,
    Figure,
    Interval,
    Item,
    Items,
    Label,
    Marker,
    MarkerShape,
    Measurables,
    Merit,
    Name,
    Named,
    Number,
    Plot,
    Point,
    Quantity,
    Request,
    Scene,
    SpecialPoint,
    StudyError,
    Table,
    Tone,
    Values,
    Variable,
    repeats,
    residual_plot,
)

from . import homotopy
from .dynamics import analysis, varying, views
from .dynamics.field import Field
from .dynamics.loci import bifurcations
from .dynamics.rates import Equation, Rate, Second, parameters_of, states_of, varied
from .dynamics.stability import character, with_stability
from .homotopy import LAMBDA
from .ranges import Range, stored_range, variable_of

_PROGRESS = (-2, 1)  # a path may lead away from the solution before it turns towards it
_SEEDS = 4
_PERIOD_SAMPLES = 4000
_GOLDEN = (math.sqrt(5) - 1) / 2


def _typed(p: Values) -> Sequence[str]:
    return list(p.variables)


def _all(p: Values) -> Sequence[str]:
    return [*p.variables, LAMBDA] if p.mode == "homotopy" else list(p.variables)


def _nameable(p: Values) -> Sequence[str]:
    """Return the names that may be chosen as axes. λ may stay chosen while the mode is changed to and fro."""
    return list(dict.fromkeys([*p.variables, LAMBDA]))


def _unused(p: Values) -> list[str]:
    """Return the variables that can be removed. A lone state keeps one, until a parameter varies in its place."""
    idle = [name for name in analysis.unused(p) if name not in states_of(p)]
    return idle[1:] if len(states_of(p)) == 1 == len(vars(p.variables)) - len(idle) else idle


class Equations(CurveProblem):
    """The curves on which typed equations hold: one equation fewer than variables, or more if some are redundant.

    Give numbers that you want to slide a name, under Parameters. With as many equations as variables, the homotopy
    mode solves them from the start values and shows the path that it took.

    Type differential equations as x' = …, and leave one variable without a rate, for a bifurcation diagram of their
    steady states. Stable ones are solid and unstable ones dashed. The Vary table makes another parameter the one that
    varies.
    """

    name = "equations"
    title = "Equations"
    manual = "equations.md"
    invitation = "Type equations", "fitzhugh-nagumo"
    starter_title = "A Curve"
    templates = (
        "fitzhugh-nagumo",
        "hodgkin-huxley",
        "stirred-reactor",
        "lorenz",
        "toggle-switch",
        "catalytic-oscillator",
    )
    commands = (
        Command(
            "Remove Unused Variables",
            "broom",
            "Take away the variables that no equation uses.",
            lambda result: {f"variables.{name}": None for name in _unused(result.settings)},
            lambda result: bool(_unused(result.settings)),
            button=False,
        ),
    )
    settings = {
        "equations": Items(
            ["y^2 = x^3 - x"],
            Equation("0", _typed, equation=True, declared_in="variables"),
            least=1,
            most=200,
            required=True,
            section="Equations",
            hint="Add one, such as y = x^2 or x' = a - x",
            help="A formula that is zero on the curve, an equation, or a rate such as x' = a - x.",
        ),
        "mode": Choice(
            "curve",
            ("curve", "homotopy"),
            labels=("Find the curves", "Solve by homotopy"),
            section="Equations",
            help="A homotopy solves as many equations as variables, from the start values.",
        ),
        "variables": Named(
            {"x": [-2, 2], "y": [-2, 2]},
            Range([-2, 2]),
            least=1,
            required=True,
            section="Variables",
            hint="Add one, such as z = -1, 1",
            help='Its two ends, perhaps followed by "log", or "angle" for one that is periodic in a turn.',
        ),
        "second": Second(
            optional=True,
            shown=lambda p: bool(varied(p) and parameters_of(p)),
            label="Second parameter",
            section="Second parameter",
            help="Follow the folds and the Hopf points while another parameter varies too.",
        ),
        "start": Named(
            {},
            Number(0),
            among=_typed,
            section="Start",
            seldom_used=True,
            hint="Give a variable a start value…",
            help="A rough point of the first branch, or a homotopy's guess. Angles are in radians.",
        ),
        "axes": Items(
            ["x", "y"],
            Name("x", _nameable),
            least=2,
            most=3,
            optional=True,
            label="Choose the axes",
            section="Diagram",
            seldom_used=True,
            help="Two variables give a flat diagram, and three a spatial one.",
        ),
        "watch": Items(
            [],
            Name("x", _nameable),
            optional=True,
            label="Choose whose folds to mark",
            section="Diagram",
            seldom_used=True,
            help="By default, those of every variable if there are three or fewer, and otherwise those of the last.",
        ),
        "progress": Interval(
            list(_PROGRESS),
            optional=True,
            label=f"Choose a homotopy's range of {LAMBDA}",
            section="Diagram",
            seldom_used=True,
            help=f"The guess is at {LAMBDA} = 0, and the solutions at 1.",
        ),
    }

    def automatic(self, p: Values) -> Changes:
        second = [{"name": name, "range": stored_range(varying.range_round(p, name))} for name in parameters_of(p)]
        own = {"axes": list(self.axes(p, _all(p))), "watch": list(self.watch(p, _all(p)))}
        return {**own, **({"second": second[0]} if second else {})}

    def check(self, p: Values) -> None:
        analysis.check(p)

    def measurables(self, p: Values) -> Measurables:
        return replace(super().measurables(p), over=varied(p) or None)

    def ranges(self, p: Values) -> Mapping[str, Variable]:
        variables = {name: variable_of(p.variables[name]) for name in p.variables}
        _check_periods(p, variables)
        if p.mode == "homotopy":
            homotopy.check(p)
            return variables | {LAMBDA: Variable(*(p.progress or _PROGRESS))}
        if len(variables) == 1 and states_of(p):
            cause = "a steady state moves only if a parameter varies, so one must be a variable too, with a range"
            raise StudyError(cause, "variables")
        if len(variables) < 2:
            raise StudyError("a curve needs two or more; to solve for one, choose the homotopy mode", "variables")
        return variables

    def residuals(self, x: Values, p: Values) -> list[Any]:
        if p.mode == "homotopy":
            return homotopy.residuals(x, p)
        return [equation(*(x[name] for name in p.variables)) for equation in p.equations]

    def seeds(self, p: Values) -> list[dict[str, float]]:
        if p.mode == "homotopy":
            return [dict(zip(p.variables, homotopy.guess(p))) | {LAMBDA: 0.0}]
        if start := {name: p.start[name] for name in p.start}:
            return [start]
        return [_scattered({name: variable_of(p.variables[name]) for name in p.variables}, k) for k in range(_SEEDS)]

    def watch(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        if varied(p):
            return list(dict.fromkeys([varied(p), *(p.watch or ())]))
        if p.watch is not None:
            return p.watch
        return [LAMBDA] if p.mode == "homotopy" else super().watch(p, names)

    def axes(self, p: Values, names: Sequence[str]) -> Sequence[str]:
        chosen = [name for name in p.axes or () if name in names]
        if len(chosen) >= 2:
            return chosen
        if varied(p):
            return varied(p), states_of(p)[0]
        return [LAMBDA, *names[:-1]][:3] if p.mode == "homotopy" else super().axes(p, names)

    def amend_curves(self, p: Values, curves: Curves, request: Request) -> Curves:
        return with_stability(curves, _field(p), request.control) if varied(p) else curves

    def name_special(self, special: SpecialPoint) -> tuple[str, MarkerShape]:
        return views.name_special(special) or super().name_special(special)

    def solve(self, p: Values, request: Request) -> CurveResult:
        result = super().solve(p, request)
        if p.mode == "homotopy" and request.search:
            result.solutions = self.solve_at(p, LAMBDA, 1.0, request.control, request.effort)
        return result

    def remarks(self, result: CurveResult) -> list[str]:
        variables, equations = len(result.variables), len(result.settings.equations)
        if (own := analysis.remarks(result)) or equations >= variables - 1:
            return own
        return [
            f"A curve in {variables} variables needs {variables - 1} equations: add {variables - 1 - equations} more."
        ]

    def fields(self, result: CurveResult) -> Mapping[str, Any]:
        if result.settings.second is not None:
            return analysis.fields(bifurcations(result))
        if result.settings.mode != "homotopy":
            return {}
        names = _typed(result.settings)
        return {"solutions": [{name: point[name] for name in names} for point, _ in homotopy.solutions(result)]}

    def summary(self, result: CurveResult) -> str:
        if result.settings.mode == "homotopy":
            return homotopy.summary(result, _typed(result.settings))
        if varied(result.settings) and result.branches:
            return f"Steady states: {super().summary(result)}. Computed on them: {analysis.counts(result)}"
        return (
            super()
            .summary(result)
            .replace("isolated point", "steady state" if states_of(result.settings) else "isolated point")
        )

    def kind_of_answer(self, result: CurveResult) -> str:
        kind = super().kind_of_answer(result)
        return f"{kind}: {analysis.counts(result)}" if varied(result.settings) and result.branches else kind

    def figures_of_merit(self, p: Values) -> Sequence[Merit]:
        return list(analysis.merits(p)) if varied(p) else []

    def scene(self, result: CurveResult) -> Scene:
        scene = super().scene(result)
        if varied(result.settings):
            return views.diagram(result, _field(result.settings), scene)
        if result.settings.mode != "homotopy":
            return scene
        marks: list[Marker | Label] = [
            Marker(self.place(result, point), "dot", Tone.DRIVEN, "Solution", on_branch)
            for point, on_branch in homotopy.solutions(result)
        ]
        if homotopy.starts_at_guess(result):
            path = result.branches[0]
            marks.append(Label(self.place(result, path.at_length(path.seed_arc)), "Guess"))
        return replace(scene, items=[*scene.items, *marks])

    def scene_at(self, result: CurveResult, point: Point) -> Sequence[Item]:
        if not varied(result.settings):
            return super().scene_at(result, point)
        kind = character(_field(result.settings).eigenvalues(point.place[None])[0])
        return [*super().scene_at(result, point), Label(self.place(result, point), kind, away=(1, -1))]

    def quantities(self, result: CurveResult) -> Sequence[Quantity]:
        own, count = super().quantities(result), len(result.variables)
        added = views.quantities(_field(result.settings)) if varied(result.settings) else []
        return [*own[:count], *added, *own[count:]]

    def figures(self, result: CurveResult) -> Sequence[Figure]:
        if not varied(p := result.settings):
            return []
        return [
            *([] if p.second is None else [views.loci_figure(result, bifurcations(result))]),
            views.eigenvalue_figure(result, _field(p)),
            views.diagram_figure(result, _field(p), self.axes(p, result.variables)),
        ]

    def plots(self, result: CurveResult) -> Sequence[Plot]:
        if name := varied(result.settings):
            return Plot(result.quantity(name).name, ("eigenvalue.1.real",)), residual_plot(result)
        names = [result.quantity(name).name for name in self.axes(result.settings, result.variables)]
        others = [result.quantity(name).name for name in result.variables]
        across, up, *_ = dict.fromkeys([*names, *others])
        second = [name for name in others if name not in (across, up)]
        return Plot(across, (second[0] if second else up,)), Plot("arc", (across, up)), residual_plot(result)

    def tables(self, result: CurveResult) -> Sequence[Table]:
        branches, special = super().tables(result)
        if result.settings.mode == "homotopy":
            return homotopy.table(result, _typed(result.settings)), special
        if varied(p := result.settings):
            further = [] if p.second is None else [views.codimension_two_table(result, bifurcations(result))]
            left, right = [views.bifurcation_table(result, special), *further, branches], varying.table(result)
            return [*(replace(table, pane=0) for table in left), right]
        if len(states_of(p)) == len(result.variables) and not result.branches:
            return views.steady_state_table(result, _field(p), special), varying.table(result)
        return branches, special


@lru_cache(maxsize=8)
def _field(p: Values) -> Field:
    return Field(p)


def _scattered(variables: Mapping[str, Variable], number: int) -> dict[str, float]:
    """Return one of a sequence of places that are far apart, and off every plane of symmetry."""
    shares = ((number + 1) * _GOLDEN * math.sqrt(k + 2) % 1 for k in range(len(variables)))
    return {name: v.at_share(share) for (name, v), share in zip(variables.items(), shares)}


def _check_periods(p: Values, variables: Mapping[str, Variable]) -> None:
    """Raise `StudyError` unless the equations repeat when a periodic variable makes a turn.

    Where their form does not show that, many samples must. If those miss a narrow lobe, the curve never closes, and so
    is never proved.
    """
    for k, (name, variable) in enumerate(variables.items()):
        for number, equation in enumerate(p.equations if variable.periodic else ()):
            if not repeats(equation, len(variables), k, math.tau) and not _seems_to_repeat(equation, variables, k):
                cause = f"equation {number + 1} does not repeat when {name} makes a turn, so give {name} two ends"
                raise StudyError(cause, f"variables.{name}")


def _seems_to_repeat(equation: Expression | Rate, variables: Mapping[str, Variable], index: int) -> bool:
    low, high = np.array([(variable.low, variable.high) for variable in variables.values()]).T
    places = np.random.default_rng(0).uniform(low, high, (_PERIOD_SAMPLES, len(low)))
    turned = places + math.tau * np.eye(len(low))[index]
    here, there = np.nan_to_num([equation(*places.T), equation(*turned.T)], posinf=0, neginf=0)
    return bool((np.abs(here - there) <= 1e-9 * (np.abs(here) + np.median(np.abs(here))) + 1e-13).all())
