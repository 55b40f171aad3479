"""How a curve problem is described and drawn unless it says otherwise."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from locuslab.engine import LENGTH, METHODS, NO_BRANCH, Box, Branch, Floats, Point, Points, Solutions, SpecialPoint

from ..colours import Tone
from ..view.plots import SOLVER_GROUP, Plot, Quantity, Row, Table, unit_text, with_unit
from ..view.scene import Marker, MarkerShape, Region
from ..wording import counted, plural
from .coverage import extent_in_words, nothing, solutions_extent_in_words
from .result import CurveResult

Namer = Callable[[SpecialPoint], tuple[str, MarkerShape]]

_SHAPES: dict[str, MarkerShape] = {"boundary": "square", "crossing": "cross", "cusp": "triangle", "isolated": "dot"}


def census(result: CurveResult, noun: str) -> str:
    """Count a result's branches and isolated points in words. If it has none, return ""."""
    closed = sum(branch.closed for branch in result.branches)
    counts = [
        (closed, "loop" if noun == "branch" else noun),
        (len(result.branches) - closed, f"open {noun}"),
        (sum(special.kind == "isolated" for special in result.special_points), "isolated point"),
    ]
    return " and ".join(counted(number, name) for number, name in counts if number)


def summary(result: CurveResult, noun: str) -> str:
    """Count a result's branches and isolated points in words, and say how sure it is that there are no others."""
    if result.degenerate:
        return "The solutions fill a surface"
    if found := census(result, noun):
        how = "" if result.method == "corrector" else f" by the {result.method} ODE"
        return f"{found}{how}{extent_in_words(result, noun)}"
    return "Only singular solutions were found" if result.untraced else nothing(result, "solution")


def name_special(special: SpecialPoint) -> tuple[str, MarkerShape]:
    """Return a special point's usual name, and the shape of its marker."""
    if special.kind == "fold":
        return f"Fold in {special.variable}", "diamond"
    name = "Isolated point" if special.kind == "isolated" else special.kind.capitalize()
    return name, _SHAPES.get(special.kind, "dot")


def _arc_unit(result: CurveResult) -> str:
    """Arc length has a unit only if all that it is measured in have the same."""
    if getattr(result.problem, "length_in", None):
        return LENGTH
    units = {variable.unit for variable in result.ranges.values()}
    return units.pop() if len(units) == 1 else ""


def _arc(result: CurveResult) -> Quantity:
    return Quantity(
        "arc",
        "Arc length",
        lambda at: at.arcs if isinstance(at, Points) else at.arc,
        _arc_unit(result),
        group="Variables",
    )


def _drift(result: CurveResult, method: Any) -> Quantity:
    def read(at: Points | Point) -> Any:
        branch, arcs = (at.index, at.arcs) if isinstance(at, Points) else (at.branch, at.arc)
        return math.nan if branch == NO_BRANCH else result.comparison[branch][method].at(arcs)

    return Quantity(f"residual.{method}", method.capitalize(), read, logarithmic=True, group=SOLVER_GROUP)


def quantities(result: CurveResult) -> list[Quantity]:
    """Return the variables, the arc length and the residuals as quantities to plot."""
    residual = Quantity(
        "residual", "Residual", lambda at: np.abs(at.residuals).max(axis=-1), logarithmic=True, group=SOLVER_GROUP
    )
    drifts = [_drift(result, method) for method in METHODS if result.comparison]
    return [*map(result.quantity, result.ranges), _arc(result), residual, *drifts]


def residual_plot(result: CurveResult) -> Plot:
    """Return the plot of the residual against arc length, with a line for each method if they were compared."""
    if result.comparison:
        return Plot("arc", tuple(f"residual.{method}" for method in METHODS), "Residuals")
    return Plot("arc", ("residual",))


def _on_branch(point: Point) -> Point | None:
    return None if point.branch == NO_BRANCH else point


def markers(result: CurveResult, place: Callable[[Point], Any], namer: Namer) -> list[Marker]:
    """Return a marker for each special point.

    `place` gives a point's position in the scene, and `namer` a special point's name and shape, as
    `CurveProblem.name_special` does.
    """
    named = ((special.point, *namer(special)) for special in result.special_points)
    return [
        Marker(place(point), shape, point.branch if _on_branch(point) else Tone.INK, name, _on_branch(point))
        for point, name, shape in named
    ]


def regions(result: CurveResult, bounds: Callable[[Box], Any]) -> list[Region]:
    """Return a shaded region for each unresolved box.

    `bounds` gives a box's low and high end on each axis of the scene.
    """
    return [Region(np.transpose(bounds(box))) for box in result.unresolved]


def _residuals(result: CurveResult, branch: Branch) -> list[Floats]:
    if result.comparison:
        return [drift.residuals for drift in result.comparison[branch.index].values()]
    return [np.abs(branch.residuals)]


def branch_table(result: CurveResult, noun: str) -> Table:
    """Return a table with a row for each branch: its ends, length, points and greatest residual."""
    arc = _arc(result)
    rows = [
        Row(
            (
                branch.index + 1,
                ("Closed" if branch.closed else "Open") + (", tangent" if branch.tangential else ""),
                float(arc.shown(branch.length)),
                len(branch.points),
                *(f"{residuals.max():.1e}" for residuals in _residuals(result, branch)),
            ),
            branch.point(int(np.searchsorted(branch.arcs[:-1], branch.seed_arc))),
            (0, branch.length),
        )
        for branch in result.branches
    ]
    residuals = [f"Residual: {method}" for method in METHODS] if result.comparison else ["Residual"]
    length = with_unit("Length", unit_text(arc.unit, result.length_unit))
    return Table(
        plural(noun).capitalize(), (noun.capitalize(), "Ends", length, "Points", *residuals), rows, "None found."
    )


def _cells(result: CurveResult, point: Point, digits: int, folding: str | None = None) -> Iterable[float]:
    """The variables, to so many digits of their ranges.

    One that is `folding`, or whose range leaves out zero, may be far smaller than that, and has digits of its own.
    """
    for name, value in point.values.items():
        shown, span = result.quantity(name).shown, result.ranges[name]
        size = span.high - span.low
        of_own_size = span.low * span.high > 0 or (name == folding and span.low * span.high == 0)
        if value and of_own_size and not span.periodic:
            size = min(size, 100 * abs(value))
        yield round(float(shown(value)), digits - math.ceil(math.log10(shown(size))))


def _headings(result: CurveResult) -> list[str]:
    return [result.quantity(name).heading(result.length_unit) for name in result.ranges]


def special_table(result: CurveResult, noun: str, namer: Namer) -> Table:
    """Return a table with a row for each special point and its variables.

    `noun` is what a branch is called, and `namer` gives a special point's name and shape.
    """
    rows = []
    for special in result.special_points:
        # Only the digits that are known: a singular point is located far less sharply than a fold.
        digits = 11 if special.kind in ("fold", "boundary") or result.coverage == "proved" else 6
        cells = _cells(result, special.point, digits, special.variable)
        point = _on_branch(special.point)
        subject = 2 + result.variables.index(special.variable) if special.variable else None
        rows.append(Row((point.branch + 1 if point else "–", namer(special)[0], *cells), point, subject=subject))
    return Table(
        "Special points", (noun.capitalize(), "Kind", *_headings(result)), rows, "None on the curves that were found."
    )


def _apart(one: Point, other: Point) -> float:
    return abs(one.arc - other.arc)


def solution_table(result: CurveResult, solutions: Solutions) -> Table:
    """Return a table of the solutions at one value.

    A row leads to the same point of a branch, if the result has one.
    """
    rows = []
    for solution in solutions.points:
        if near := result.on_branch(solution):
            exact = result.branches[near.branch].at_value(solutions.variable, solutions.value)
        point = min(exact, key=partial(_apart, near), default=near) if near else None
        rows.append(Row((point.branch + 1 if point else "–", *_cells(result, solution, 11)), point))
    noun = getattr(result.problem, "branch_noun", "branch")
    at = result.in_words(solutions.variable, solutions.value, 7)
    title = f"{counted(len(rows), 'solution')} at {at}{solutions_extent_in_words(result.ranges, solutions)}"
    if solutions.degenerate:
        title = f"The solutions at {at} fill a curve" + (f", beside {len(rows)} that stand alone" if rows else "")
    elif not rows and solutions.coverage == "proved":
        title = f"There is no solution at {at}, as is proved"
    return Table(title, (noun.capitalize(), *_headings(result)), rows)
