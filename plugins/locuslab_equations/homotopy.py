"""Solve F(x) = 0 from a guess g by following F(x) = (1 - λ)·F(g) from λ = 0, where g solves it, to λ = 1."""

import math
from collections.abc import Sequence
from typing import Any

from locuslab.plugin import CurveResult, Point, Row, StudyError, Table, Values

from .ranges import middle_of

LAMBDA = "λ"


def guess(p: Values) -> list[Any]:
    return [p.start[name] if name in p.start else middle_of(p.variables[name]) for name in p.variables]


def residuals(x: Values, p: Values) -> list[Any]:
    here, start = [x[name] for name in p.variables], guess(p)
    return [equation(*here) - (1 - x[LAMBDA]) * equation(*start) for equation in p.equations]


def check(p: Values) -> None:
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


def solutions(result: CurveResult) -> list[Point]:
    """Those on the path from the guess come first, in the order in which it reaches them."""
    found = [(branch, point) for branch in result.branches for point in branch.at_value(LAMBDA, 1.0)]
    found.sort(key=lambda pair: (pair[0].index, pair[1].arc < pair[0].seed_arc, abs(pair[1].arc - pair[0].seed_arc)))
    return [point for _, point in found]


def starts_at_guess(result: CurveResult) -> bool:
    """Is the first branch the path from the guess? It is not if the guess is a singular point."""
    start = dict(zip(result.settings.variables, guess(result.settings))) | {LAMBDA: 0.0}
    return bool(result.branches) and result.branches[0].nearest(start)[1] < 1e-3


def summary(result: CurveResult, names: Sequence[str]) -> str:
    found = solutions(result)
    others = len(found)
    if found and found[0].branch == 0 and starts_at_guess(result):
        values = ", ".join(result.in_words(name, found[0][name], digits=8) for name in names[:4])
        words, others = f"The path reaches {values}{', …' if len(names) > 4 else ''}", others - 1
    else:
        words = "The path from the guess reaches no solution within the ranges"
    if others:
        return f"{words}; the table has {others} more"
    return words + ("; there is no other, as is proved" if result.coverage == "proved" else "")


def table(result: CurveResult, names: Sequence[str]) -> Table:
    shown = [result.quantity(name) for name in names]
    from_guess = starts_at_guess(result)
    rows = [
        Row(
            (
                "The guess" if from_guess and point.branch == 0 else f"Branch {point.branch + 1}",
                *(float(quantity.shown(quantity.read(point))) for quantity in shown),
            ),
            point,
        )
        for point in solutions(result)
    ]
    columns = ("Reached from", *(quantity.heading(result.length_unit) for quantity in shown))
    return Table("Solutions", columns, rows, f"No path reaches {LAMBDA} = 1.")
