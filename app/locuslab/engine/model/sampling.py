"""Evenly scattered points of a box, the same on every run, and what the equations are at given points."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..control import Control
from ..kernels.entries import evaluate_points
from ..kernels.layout import OUTPUT, RESIDUAL, TANGENT, WATCHED, Floats, X
from .system import System
from .variable import Variable


@lru_cache(maxsize=32)
def _unit_points(n: int, count: int) -> Floats:
    """The additive recurrence on the generalised golden ratio: any prefix of it is evenly spread."""
    ratio = 2.0
    for _ in range(40):
        ratio = (1 + ratio) ** (1 / (n + 1))
    steps: Floats = ratio ** -np.arange(1.0, n + 1)
    return (0.5 + np.arange(1.0, count + 1)[:, None] * steps) % 1


def scatter(variables: Iterable[Variable], count: int) -> Floats:
    """Return (count, n) points that are spread evenly within the variables' ranges."""
    low, high = np.array([(variable.low, variable.high) for variable in variables], np.float64).T
    return low + (high - low) * _unit_points(len(low), count)


class Sample(NamedTuple):
    """The residuals, Jacobians and outputs of a system at some places."""

    residuals: Floats  # (..., m)
    jacobians: Floats  # (..., m, n)
    outputs: Floats  # (..., outputs)


def _evaluate(system: System, places: Floats, tangents: Floats | float) -> tuple[Floats, Floats]:
    count, n = places.shape
    points, jacobians = np.zeros((count, *system.point_shape)), np.empty((count, system.program.equations, n))
    points[:, X, :n], points[:, TANGENT, :n] = places, tangents
    system.call(evaluate_points, Control(), points, jacobians)
    return points, jacobians


def sample(system: System, places: Floats) -> Sample:
    """Evaluate the system at (..., n) places."""
    *shape, n = places.shape
    points, jacobians = _evaluate(system, places.reshape(-1, n), 0.0)
    m, outputs = system.program.equations, system.program.outputs
    return Sample(
        points[:, RESIDUAL, :m].reshape(*shape, m),
        jacobians.reshape(*shape, m, n),
        points[:, OUTPUT, :outputs].reshape(*shape, outputs),
    )


def points_at(system: System, places: Floats, tangents: Floats | float = 0.0) -> Floats:
    """Make whole points, as the kernels store them, at (points, n) places."""
    return _evaluate(system, places, tangents)[0]


def is_inside(system: System, places: Floats, slack: float, limit_slack: float = 0.0) -> NDArray[np.bool_]:
    """Tell which of the (points, n) places are within the ranges and the limits, give or take a scaled distance."""
    low, high, scales, periods = system.ranges[:, :WATCHED].T
    first = system.program.measured
    limits = sample(system, places).outputs[:, first : first + system.program.limits]
    within = (periods > 0) | ((places >= low - slack * scales) & (places <= high + slack * scales))
    return np.all(np.hstack([within, limits >= -slack - limit_slack]), axis=1)


def evenly(rows: Floats, most: int) -> Floats:
    """Return no more than `most` of the rows, taken from all over."""
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]
