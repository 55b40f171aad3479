"""Locate the zeros and the minima of a test function along a traced branch."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ..continuation.branch import Branch
from ..continuation.minima import narrow_minima
from ..continuation.points import Point, Points
from ..control import Control
from ..kernels.layout import Floats
from ..topology.special import SpecialPoint

_Along = Callable[[Floats], Floats]  # the test function's values at arc lengths

_RESOLUTION = 1e-14  # of the branch's length
_SAME_ZERO = 1e-10  # of the branch's length
_MOST_ITERATIONS = 150  # at least one in three bisects, which reaches the resolution from any bracket
_VANISHED = 1e-3  # of the values at a bracket's first ends: what is left at a jump or a pole is greater
_ROUNDING = 1e-12  # of the median size of the samples
_NARROWINGS, _GRID = 8, 9  # each narrows a dip to a quarter


def locate_zeros(
    branch: Branch,
    test: Callable[[Points], ArrayLike],
    kind: str = "zero",
    *,
    samples: int = 200,
    control: Control | None = None,
) -> list[SpecialPoint]:
    """Locate the points of a branch at which a test function passes through zero, in order of arc length.

    The function is sampled, each dip towards zero is searched for a hidden pair of zeros, and each change of sign is
    narrowed on exact points of the branch. Poles and jumps are left out, and so are stretches on which the function is
    zero or undefined. This is no proof: a zero with no change of sign, or a spike between two samples, can be missed.

    Args:
        branch: A traced branch.
        test: Gives one number for each of some `Points`. It can read their variables, outputs and directions, and get
            their Jacobians from `jacobians_at`.
        kind: The `kind` of the special points that are returned, such as "hopf".
        samples: How many evenly spaced points are sampled besides the branch's own.
        control: Lets another thread cancel the work.

    Raises:
        ValueError: `test` does not give one number for each point.
        Cancelled: `control` was cancelled.
    """
    along = _along(branch, test, control)
    length = branch.length
    arcs = np.union1d(branch.arcs, np.linspace(0, length, samples))
    arcs = arcs[np.diff(arcs, append=np.inf) > _SAME_ZERO * length]
    values = along(arcs)
    floor = _ROUNDING * float(np.median(np.nan_to_num(np.abs(values))))
    values[np.abs(values) <= floor] = 0.0
    arcs, values = _with_dips(along, arcs, values, floor)
    beside = np.pad(values != 0, 1, constant_values=True)
    on_samples = arcs[(values == 0) & beside[:-2] & beside[2:]]
    first = np.flatnonzero(np.sign(values[:-1]) * np.sign(values[1:]) < 0)
    brackets = np.stack([first, first + 1])
    between = _narrowed(along, arcs[brackets], values[brackets], _RESOLUTION * length)
    zeros = np.sort(np.concatenate([on_samples, between]))
    if branch.closed and len(zeros) > 1 and zeros[-1] - zeros[0] > (1 - _SAME_ZERO) * length:
        zeros = zeros[:-1]
    return [SpecialPoint(kind, point) for point in branch.at_lengths(zeros)]


def locate_minimum(
    branch: Branch, test: Callable[[Points], ArrayLike], between: tuple[float, float], *, tolerance: float = 1e-8
) -> tuple[Point, float]:
    """Locate a minimum of a test function on a stretch of a branch, and return its exact point and its value.

    No derivative is used, so this also finds a zero that the function only touches, as a singular value does. Of
    several minima in the stretch it may find any. The value is infinite if the function is undefined throughout.

    Args:
        branch: A traced branch.
        test: Gives one number for each of some `Points`, as for `locate_zeros`.
        between: The arc lengths at which the stretch begins and ends.
        tolerance: The share of the stretch to which the minimum is narrowed.

    Raises:
        ValueError: `test` does not give one number for each point, or `tolerance` is not between 0 and 1.
    """
    if not 0 < tolerance < 1:
        raise ValueError(f"tolerance must lie between 0 and 1, not {tolerance}")
    along, (low, high) = _along(branch, test), np.array(between, float)[:, None]
    thirds = math.ceil(-math.log(tolerance, 3))  # seven points narrow a bracket to a third
    [arc], [value] = narrow_minima(lambda grid: along(grid[0])[None], low, high, 7, thirds)
    return branch.at_length(arc), float(value)


def _along(branch: Branch, test: Callable[[Points], ArrayLike], control: Control | None = None) -> _Along:
    """A test function as a function of arc lengths, with NaN for each value that is not finite."""

    def along(arcs: Floats) -> Floats:
        if control:
            control.check()
        values = np.asarray(test(branch.at_lengths(arcs)), float)
        if values.shape != arcs.shape:
            raise ValueError(f"a test function must give one number for each of {len(arcs)} points, not {values.shape}")
        return np.where(np.isfinite(values), values, np.nan)

    return along


def _with_dips(along: _Along, arcs: Floats, values: Floats, floor: float) -> tuple[Floats, Floats]:
    """The samples, with one more wherever a local minimum of the function's size hides a value of the other sign."""
    signs, padded = np.sign(values), np.pad(values, 1, mode="reflect")
    before, size, after = signs * padded[:-2], np.abs(values), signs * padded[2:]
    dips = np.flatnonzero((size < before) & (size <= after) & (np.maximum(before, after) - size > floor))
    if not len(dips):
        return arcs, values
    low, high = arcs[np.maximum(dips - 1, 0)], arcs[np.minimum(dips + 1, len(arcs) - 1)]
    places, heights = narrow_minima(
        lambda grid: signs[dips, None] * along(grid.ravel()).reshape(grid.shape), low, high, _GRID, _NARROWINGS
    )
    crossed = heights < -floor
    arcs, values = np.append(arcs, places[crossed]), np.append(values, (signs[dips] * heights)[crossed])
    order = arcs.argsort()
    return arcs[order], values[order]


def _narrowed(along: _Along, ends: Floats, values: Floats, resolution: float) -> Floats:
    """The zeros within (2, brackets) arc lengths that have values of opposite signs, by the Illinois method."""
    (old, new), (at_old, at_new) = ends.copy(), values.copy()
    rows = np.arange(len(old))
    for iteration in range(_MOST_ITERATIONS):
        rows = rows[(np.abs(new - old)[rows] > resolution) & (np.abs(at_new[rows]) > 0)]
        if not len(rows):
            break
        share = 0.5 if iteration % 3 == 2 else at_new[rows] / (at_new[rows] - at_old[rows])
        width = old[rows] - new[rows]
        tried = new[rows] + np.sign(width) * np.maximum(share * np.abs(width), resolution / 2)
        found = along(tried)
        crossed = np.sign(found) != np.sign(at_new[rows])
        old[rows] = np.where(crossed, new[rows], old[rows])
        at_old[rows] = np.where(crossed, at_new[rows], at_old[rows] / 2)
        new[rows], at_new[rows] = tried, found
    return np.asarray(new[np.abs(at_new) <= _VANISHED * np.abs(values).max(axis=0)])
