"""Every solution at one value of a variable, or a proof that there is none."""

from typing import NamedTuple

import numpy as np

from locuslab.errors import StudyError, excerpt, suggestion

from .branch import NO_BRANCH, Point
from .control import Control
from .enclosure import centres, merged, one_per_cell
from .kernels.layout import Floats
from .proof import MOST_UNRESOLVED
from .sampling import evenly, is_inside, points_at, scatter
from .search import BUDGET, Search, whole_box
from .singular import settle, weights_near
from .space import TOUCHING, Space, gather
from .system import System
from .tracing import Box, Coverage, boxes_of

_STARTS = 200
_SAME_SINGULAR = 1e-5  # a double root is located only to the square root of rounding


class Solutions(NamedTuple):
    """The solutions at which a variable has a value, in the order of the other variables."""

    variable: str
    value: float
    points: tuple[Point, ...]
    coverage: Coverage
    """With "proved" there are no others; so if there are no points, the value cannot be reached."""
    unresolved: tuple[Box, ...]


def solve_at(
    system: System, variable: str, value: float, control: Control | None = None, effort: float = 1.0
) -> Solutions:
    """Raises `StudyError` if there is no such variable or the value is outside its range, or `Cancelled`."""
    if variable not in system.variables:
        raise StudyError(f"no variable is named {excerpt(variable)}{suggestion(variable, system.variables)}")
    fixed, span = list(system.variables).index(variable), system.variables[variable]
    if not np.isfinite(value) or not span.low <= span.wrap(value) <= span.high:
        raise StudyError(f"{variable} = {value:g} is outside its range, {span.low:g} to {span.high:g}")
    value = span.wrap(float(value))
    box = whole_box(system)
    box[0, fixed] = value
    if system.recorded:
        search = Search(system, control or Control(), round(effort * BUDGET), box, fixed)
        search.prune()
        proved, left = search.take_proved(), np.concatenate([search.pending, search.unresolved])
        roots, doubtful = _polished(system, centres(proved.zones), fixed, value)
        left = np.concatenate([left, proved.boxes[doubtful]])
        guesses = centres(evenly(one_per_cell(system, evenly(left, 100 * _STARTS), 1e-3), _STARTS))
    else:
        roots, left, guesses = centres(box[:0]), box[:0], scatter(system.variables.values(), _STARTS)
    roots = roots[_distinct(system, roots, 0.1 * TOUCHING)]
    places = np.concatenate([roots, _polished(system, guesses, fixed, value)[0]])
    further = [k for k in _distinct(system, places, _SAME_SINGULAR) if k >= len(roots)]
    places = np.concatenate([roots, places[further]])
    wrapped = [[v.wrap(x) for v, x in zip(system.variables.values(), place)] for place in places.tolist()]
    points = points_at(system, np.array(sorted(wrapped)).reshape(places.shape))
    return Solutions(
        variable,
        value,
        tuple(Point(system, point, NO_BRANCH) for point in points),
        "unproved" if not system.recorded else "partial" if len(left) else "proved",
        boxes_of(system, merged(system, left, MOST_UNRESOLVED)),
    )


def _polished(system: System, places: Floats, fixed: int, value: float) -> tuple[Floats, np.ndarray]:
    """The solutions inside the walls to which the places lead, and which places led to no solution at all."""
    if not len(places):
        return places, np.zeros(0, bool)
    places[:, fixed] = value
    places, solved = settle(system, places, weights_near(system, places), fixed)
    return places[solved & is_inside(system, places, 1e-12)], ~solved


def _distinct(system: System, places: Floats, within: float) -> list[int]:
    return np.unique(gather(Space(system).at(places), within)).tolist() if len(places) else []
