"""Every solution at one value of a variable, or a proof that there is none."""

from dataclasses import dataclass, replace

import numpy as np

from locuslab import notebook
from locuslab.errors import StudyError, excerpt, suggestion

from .continuation.points import NO_BRANCH, Point
from .control import Control
from .kernels.layout import X
from .model.enclosure import boxes_round, centres, merged, one_per_cell
from .model.sampling import evenly, points_at, scatter
from .model.space import TOUCHING
from .model.system import System
from .model.thresholds import settled
from .search.branch_and_prune import BUDGET, Search, whole_box
from .search.proof import MOST_UNRESOLVED
from .search.verification import validity
from .singular.certify import certify, further_roots
from .tracing import Box, Coverage, boxes_of

_FINE_SHARE = 0.001  # of the budget, on top of it, for roots that are closer together than the first search can tell
_STARTS = 200
_MOST_SINGULAR = 40  # more than these are taken for a curve


@dataclass(frozen=True, slots=True)
class Solutions:
    """The solutions at which a variable has a value, in the order of the other variables."""

    variable: str
    value: float
    points: tuple[Point, ...]
    coverage: Coverage
    """With "proved" there are no others; so if there are no points, the value cannot be reached."""
    unresolved: tuple[Box, ...]
    degenerate: bool
    """Whether further solutions fill a curve there. Those are not among the points."""

    def _repr_html_(self) -> str:
        return notebook.solutions(self)


def solve_at(
    system: System, variable: str, value: float, control: Control | None = None, effort: float = 1.0
) -> Solutions:
    """Find every solution at which a variable has a value, and try to prove that there is no other.

    `effort` multiplies the search's budget. Raises `StudyError` if there is no such variable or the value is outside
    its range, and `Cancelled` if `control` is cancelled.
    """
    if variable not in system.variables:
        raise StudyError(f"no variable is named {excerpt(variable)}{suggestion(variable, system.variables)}")
    fixed, span = list(system.variables).index(variable), system.variables[variable]
    if not np.isfinite(value) or not span.low <= span.wrap(value) <= span.high:
        raise StudyError(f"{variable} = {value:g} is outside its range, {span.low:g} to {span.high:g}")
    value = span.wrap(float(value))
    box = whole_box(system)
    box[0, fixed] = value
    if guessed := settled(system):
        solutions = solve_at(guessed, variable, value, control, effort)
        return replace(solutions, coverage="partial", unresolved=boxes_of(guessed, box))
    if system.recorded:
        search = Search(system, control or Control(), round(effort * BUDGET), box, fixed)
        search.prune()
        if len(search.unresolved):
            search.refine(search.is_tiny(search.unresolved), round(effort * BUDGET * _FINE_SHARE))
        roots, doubtful = certify(system, search.take_proved(), fixed)
        left = np.concatenate([search.pending, search.unresolved, doubtful])
        guesses = centres(evenly(one_per_cell(system, evenly(left, 100 * _STARTS), 1e-3), _STARTS))
    else:
        roots, left, guesses = centres(box[:0]), box[:0], scatter(system.variables.values(), _STARTS)
    guesses[:, fixed] = value
    further = further_roots(system, roots, guesses, fixed, _MOST_SINGULAR)
    degenerate = len(further) > _MOST_SINGULAR and (len(left) > 0 or len(further) > _STARTS // 2)
    places = roots if degenerate else np.concatenate([roots, further])
    points = points_at(system, places[np.lexsort(system.wrapped(places).T[::-1])])
    if (valid := validity(system, points)) is not None:
        left = np.concatenate([left, boxes_round(points[~valid, X, : len(system.ranges)], TOUCHING * system.scales)])
        points = points[valid]
    return Solutions(
        variable,
        value,
        tuple(Point(system, point, NO_BRANCH) for point in points),
        "unproved" if not system.recorded else "partial" if len(left) else "proved",
        boxes_of(system, merged(system, left, MOST_UNRESOLVED)),
        degenerate,
    )
