"""How a curve problem is described and drawn unless it says otherwise."""

import math
from collections.abc import Callable
from operator import itemgetter
from typing import Any

import numpy as np

from locuslab.engine import LENGTH, Branch, Floats, Point, SpecialPoint

from .curve_result import CurveResult
from .plots import Quantity, Row, Table, unit_text, with_unit
from .scene import Curve, Item, Marker, MarkerShape, Scene

Namer = Callable[[SpecialPoint], tuple[str, MarkerShape]]

_COVERAGE = {"proved": "proved complete", "partial": "partly proved", "unproved": "not proved complete"}


def _plural(noun: str) -> str:
    return noun + ("es" if noun.endswith(("ch", "s")) else "s")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun if number == 1 else _plural(noun)}"


def summary(result: CurveResult, noun: str) -> str:
    closed = sum(branch.closed for branch in result.branches)
    counts = [(closed, "loop" if noun == "branch" else noun), (len(result.branches) - closed, f"open {noun}")]
    found = " and ".join(_count(number, name) for number, name in counts if number)
    if found:
        return f"{found}, {_COVERAGE[result.coverage] if result.searched else 'not searched for more'}"
    if result.degenerate:
        return "The solutions fill a surface"
    if result.singular:
        return "Only singular solutions were found"
    return "No solution was found, which is no proof that none exists" if result.searched else "No seed led to a curve"


def name_special(special: SpecialPoint) -> tuple[str, MarkerShape]:
    if special.kind == "fold":
        return f"Fold in {special.variable}", "diamond"
    return special.kind.capitalize(), "square" if special.kind == "boundary" else "cross"


def _variables(result: CurveResult) -> list[Quantity]:
    return [
        Quantity(name, v.label or name, itemgetter(name), v.unit, (v.low, v.high) if v.periodic else None)
        for name, v in result.ranges.items()
    ]


def _arc_unit(result: CurveResult) -> str:
    """Arc length has a unit only if all that it is measured in have the same."""
    if getattr(result.problem, "length_in", None):
        return LENGTH
    units = {variable.unit for variable in result.ranges.values()}
    return units.pop() if len(units) == 1 else ""


def _arc(result: CurveResult) -> Quantity:
    return Quantity("arc", "Arc length", lambda at: at.arcs if isinstance(at, Branch) else at.arc, _arc_unit(result))


def quantities(result: CurveResult) -> list[Quantity]:
    residual = Quantity("residual", "Residual", lambda at: np.abs(at.residuals).max(axis=-1), logarithmic=True)
    return [*_variables(result), _arc(result), residual]


def _place(axes: list[Quantity], at: Branch | Point) -> Floats:
    return np.stack([axis.shown(axis.read(at)) for axis in axes], axis=-1)


def _on_branch(result: CurveResult, point: Point) -> Floats:
    """A point's place on its drawn branch, whose periodic variables do not wrap."""
    axes, branch = _variables(result)[:3], result.branches[point.branch]
    place = _place(axes, point)
    for column, axis in enumerate(axes):
        if axis.cycle:
            period = axis.shown(axis.cycle[1] - axis.cycle[0])
            drawn = axis.shown(np.interp(point.arc, branch.arcs, branch[axis.name]))
            place[column] += period * round((drawn - place[column]) / period)
    return place


def markers(result: CurveResult, place: Callable[[Point], Any], namer: Namer) -> list[Marker]:
    """A marker for each special point, at the place that `place` gives."""
    named = ((special.point, *namer(special)) for special in result.special_points)
    return [Marker(place(point), shape, point.branch, name, point) for point, name, shape in named]


def scene(result: CurveResult, namer: Namer) -> Scene:
    axes = _variables(result)[:3]
    items: list[Item] = [Curve(_place(axes, branch), branch.index, branch=branch.index) for branch in result.branches]
    items += markers(result, lambda point: _on_branch(result, point), namer)
    return Scene(items, planar=len(axes) == 2, axes=[axis.heading(result.length_unit) for axis in axes])


def scene_at(result: CurveResult, point: Point) -> list[Item]:
    return [Marker(_on_branch(result, point), "ring", point.branch)]


def branch_table(result: CurveResult, noun: str) -> Table:
    arc = _arc(result)
    rows = [
        Row(
            (
                branch.index + 1,
                "Closed" if branch.closed else "Open",
                float(arc.shown(branch.length)),
                len(branch.points),
                f"{np.abs(branch.residuals).max():.1e}",
            ),
            branch.point(int(np.searchsorted(branch.arcs[:-1], branch.seed_arc))),
            whole_branch=True,
        )
        for branch in result.branches
    ]
    length = with_unit("Length", unit_text(arc.unit, result.length_unit))
    return Table(
        _plural(noun).capitalize(), (noun.capitalize(), "Ends", length, "Points", "Residual"), rows, "None found."
    )


def special_table(result: CurveResult, noun: str, namer: Namer) -> Table:
    shown = _variables(result)
    rows = []
    for special in result.special_points:
        # Only the digits that are known: a crossing is located far less sharply than a fold.
        known = 5 if special.kind == "crossing" else 11
        values = (
            round(float(quantity.shown(value)), known - math.ceil(math.log10(quantity.shown(v.high - v.low))))
            for quantity, v, value in zip(shown, result.ranges.values(), special.point.values.values())
        )
        rows.append(Row((special.point.branch + 1, namer(special)[0], *values), special.point))
    columns = (noun.capitalize(), "Kind", *(quantity.heading(result.length_unit) for quantity in shown))
    return Table("Special points", columns, rows, "None on the curves that were found.")
