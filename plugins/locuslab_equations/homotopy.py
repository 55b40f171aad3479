"""Solve F(x) = 0 from a guess g by following F(x) = (1 - λ)·F(g) from λ = 0, where g solves it, to λ = 1."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import CurveResult, Point, Row, StudyError, Table, Values

from .ranges import middle_of

LAMBDA = "λ"


def guess(p: Values) -> list[Any]:
    """Return each variable's start value, or else the middle of its range."""
    return [p.start[name] if name in p.start else middle_of(p.variables[name]) for name in p.variables]


def residuals(x: Values, p: Values) -> list[Any]:
    """Return the Newton homotopy F(x) - (1 - λ)·F(guess)."""
    here, start = [x[name] for name in p.variables], guess(p)
    return [equation(*here) - (1 - x[LAMBDA]) * equation(*start) for equation in p.equations]


def check(p: Values) -> None:
    """Raise `StudyError` unless the system is square, and defined at a guess within the ranges."""
    equations, names = len(p.equations), list(p.variables)
    if equations != len(names):
        raise StudyError(f"a homotopy needs as many equations as variables, not {equations} for {len(names)}", "mode")
    if LAMBDA in names:
        raise StudyError(f"a homotopy has its own {LAMBDA}; give this variable another name", f"variables.{LAMBDA}")
    if p.progress and not (p.progress[0] <= 0 and p.progress[1] >= 1):
        raise StudyError("must reach from 0, the guess, to 1, the solution", "progress")
    for name, value in zip(names, guess(p)):
        span = p.variables[name]
        if not isinstance(span, str) and not span[0] <= value <= span[1]:
            raise StudyError(f"the guess must be within the range, {span[0]:g} to {span[1]:g}", f"start.{name}")
    for number, equation in enumerate(p.equations):
        if not math.isfinite(equation(*guess(p))):
            raise StudyError(f"equation {number + 1} is undefined at the guess", "start")


class Solution(NamedTuple):
    """A solution of F(x) = 0, and the same point on a traced path if one passes through it."""

    point: Point
    on_branch: Point | None


def solutions(result: CurveResult) -> list[Solution]:
    """Return the solutions. Those on the path from the guess come first, in the order in which it reaches them.

    If the guess is far off, λ is 1 to within rounding long before the path reaches a solution. So they are solved for
    in their own right, and until then only those points of the path count that do solve the equations.
    """
    if result.solutions:
        found = [Solution(point, result.on_branch(point)) for point in result.solutions.points]
    else:
        points = (point for branch in result.branches for point in branch.at_value(LAMBDA, 1.0))
        found = [Solution(point, point) for point in points if _solves(result, point)]

    def order(solution: Solution) -> tuple[float, ...]:
        if (point := solution.on_branch) is None:
            return (math.inf,)
        ahead = point.arc - result.branches[point.branch].seed_arc
        return point.branch, ahead < 0, abs(ahead)

    return sorted(found, key=order)


def _solves(result: CurveResult, point: Point) -> bool:
    """Tell whether each residual at a point is far smaller than a small move makes it."""
    names = list(result.settings.variables)
    here = np.array([point[name] for name in names])
    beside = here + np.diag([1e-4 * (result.ranges[name].high - result.ranges[name].low) for name in names])
    return all(abs(each(*here)) <= 1e-3 * np.max(np.abs(each(*beside.T))) for each in result.settings.equations)


def starts_at_guess(result: CurveResult) -> bool:
    """Tell whether the first branch is the path from the guess. It is not if the guess is a singular point."""
    start = dict(zip(result.settings.variables, guess(result.settings))) | {LAMBDA: 0.0}
    return bool(result.branches) and result.branches[0].nearest(start)[1] < 1e-3


def _from_guess(result: CurveResult, solution: Solution) -> bool:
    return solution.on_branch is not None and solution.on_branch.branch == 0 and starts_at_guess(result)


def summary(result: CurveResult, names: Sequence[str]) -> str:
    """Return one line on where the path leads, and on what other solutions there are."""
    found = solutions(result)
    reached = bool(found) and _from_guess(result, found[0])
    words = "The path from the guess reaches no solution"
    if reached:
        values = ", ".join(result.in_words(name, found[0].point[name], digits=8) for name in names[:4])
        words = f"The path reaches {values}{', …' if len(names) > 4 else ''}"
    proved = result.solutions is not None and result.solutions.coverage == "proved"
    if len(found) > reached:
        return f"{words}; the ranges hold {len(found)}{'' if proved else ' or more'} in all"
    if proved:
        return f"{words}; the ranges hold {'no other' if reached else 'none'}, as is proved"
    return f"{words}; {'others are' if reached else 'one is'} not ruled out"


def table(result: CurveResult, names: Sequence[str]) -> Table:
    """Tabulate the solutions, with the path that reaches each."""
    shown = [result.quantity(name) for name in names]
    rows = []
    for solution in solutions(result):
        path = f"Branch {solution.on_branch.branch + 1}" if solution.on_branch else "–"
        values = (float(quantity.shown(quantity.read(solution.point))) for quantity in shown)
        rows.append(Row(("The guess" if _from_guess(result, solution) else path, *values), solution.on_branch))
    columns = ("Reached from", *(quantity.heading(result.length_unit) for quantity in shown))
    return Table("Solutions", columns, rows, "None found.")
