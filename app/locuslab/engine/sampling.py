"""Evenly scattered points of a box, the same on every run, and what the equations are at given points."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .control import Control
from .kernels.layout import OUTPUT, RESIDUAL, Floats, X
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
    """(count, n) points within the variables' ranges."""
    low, high = np.array([(variable.low, variable.high) for variable in variables], np.float64).T
    return low + (high - low) * _unit_points(len(low), count)


class Sample(NamedTuple):
    residuals: Floats  # (points, m)
    jacobians: Floats  # (points, m, n)
    outputs: Floats  # (points, outputs)


def sample(system: System, places: Floats) -> Sample:
    """Evaluate the system at (points, n) places."""
    from .kernels.query import evaluate_points

    (count, n), m = places.shape, system.program.equations
    points, jacobians = np.zeros((count, *system.point_shape)), np.empty((count, m, n))
    points[:, X, :n] = places
    system.call(evaluate_points, Control(), points, jacobians)
    return Sample(points[:, RESIDUAL, :m], jacobians, points[:, OUTPUT, : system.program.outputs])
