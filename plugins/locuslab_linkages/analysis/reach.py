"""Inverse kinematics: move the inputs, within their limits, until a joint is at a place or as near as it comes."""

import itertools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Floats, correct, follow_path, sensitivities

from ..model import Kinematics, PlanarVectors

Limits = Mapping[str, tuple[float, float]]
"""The least and the greatest value of each input's variable, which may be infinite."""

_LONGEST_STEP = 0.25  # radians or sizes
_ARRIVED, _CLEARLY = 1e-7, 1e-2  # of the size
_MOST_CORNERS = 16


class Reached(NamedTuple):
    """Solved poses, and whether the joint is at its target in each."""

    places: Floats
    arrived: np.ndarray


def reach(
    mechanism: Kinematics, starts: Floats, joint: str, targets: PlanarVectors, limits: Limits, iterations: int = 60
) -> Reached:
    """Move (poses, variables) `starts` of a mechanism towards their `targets`, by damped least squares in the inputs.

    A step is kept only if it can be assembled on the same side of every dead point, and brings the joint nearer.
    """
    structure, scales, size = mechanism.structure, mechanism.scales, mechanism.size
    inputs, column = [structure.variables.index(name) for name in limits], structure.joints.index(joint)
    low, high = np.transpose(list(limits.values()))
    x, trust = np.array(starts), np.ones(len(starts))
    misses, rows = (targets - mechanism.joints(x)[:, column]) / size, np.arange(len(x))
    for _ in range(iterations):
        rows = rows[(np.abs(misses[rows]) > _ARRIVED) & (trust[rows] > 1e-2)]
        if not len(rows):
            break
        here, miss = x[rows], misses[rows, None]
        ways = _ways(mechanism, here, inputs) * scales[inputs, None]
        gains = mechanism.velocities(here[:, None], ways)[..., column] / size
        pulls = (gains.conj() * miss).real
        gains *= ~((here[:, inputs] <= low) & (pulls < 0) | (here[:, inputs] >= high) & (pulls > 0))
        damping = (np.abs(miss[..., None]) ** 2 / 4 + 1e-12) * np.eye(len(inputs))
        normal = (gains.conj()[:, :, None] * gains[:, None]).real + damping
        shares = np.linalg.solve(normal, (gains.conj() * miss).real[..., None])[..., 0]
        lengths = np.abs(np.einsum("pi,piv->pv", shares, ways) / scales).max(axis=1, keepdims=True)
        shares *= trust[rows, None] * np.minimum(_LONGEST_STEP / np.maximum(lengths, 1e-300), 1)
        wanted = np.clip(here[:, inputs] + shares * scales[inputs], low, high)
        moved = here + np.einsum("pi,piv->pv", (wanted - here[:, inputs]) / scales[inputs], ways)
        moved[:, inputs], closed = wanted, np.ones(len(rows), bool)
        if structure.equations:
            options = {"held": inputs, "scales": scales, "max_iterations": 6, "keep_orientation": True}
            moved, closed, *_ = correct(mechanism.linearise, moved, residual_tolerance=1e-12 * size, **options)  # type: ignore[arg-type]
        left = (targets[rows] - mechanism.joints(moved)[:, column]) / size
        better = closed & (np.abs(left) < np.abs(miss[:, 0]) * (1 - 1e-5))
        x[rows[better]], misses[rows[better]] = moved[better], left[better]
        trust[rows] = np.where(better, np.minimum(2 * trust[rows], 1), trust[rows] / 4)
    return Reached(x, np.abs(misses) <= _ARRIVED)


def nearest_pose(mechanism: Kinematics, start: Floats, joint: str, target: complex, limits: Limits) -> Floats:
    """Return a pose in which a joint is at its target, or as near as it comes.

    The way from `start` may end where every small move leads further off, as with a bucket that is curled the wrong
    way. The inputs then also start from their limits, and that pose is taken if it is clearly nearer.
    """
    [place], [arrived] = reach(mechanism, start[None], joint, np.array([target]), limits)
    if arrived:
        return place
    structure = mechanism.structure
    inputs = [structure.variables.index(name) for name in limits]
    ends = (span if math.isfinite(span[0]) else (place[column],) for span, column in zip(limits.values(), inputs))
    corners = np.array(list(itertools.islice(itertools.product(*ends), _MOST_CORNERS)))
    starts = moved_to(mechanism, np.tile(place, (len(corners), 1)), inputs, corners)
    places = np.vstack([place, reach(mechanism, starts, joint, np.full(len(starts), target), limits).places])
    misses = np.abs(mechanism.joints(places)[:, structure.joints.index(joint)] - target) / mechanism.size
    misses[0] -= _CLEARLY
    return places[misses.argmin()]


def moved_to(mechanism: Kinematics, starts: Floats, inputs: list[int], targets: Floats) -> Floats:
    """Return the poses to which the inputs lead in straight lines. One that meets a dead point stays just short."""
    if not mechanism.structure.equations:
        starts[:, inputs] = targets
        return starts
    options: dict[str, Any] = {"max_step": 0.3, "min_share": 4e-3, "max_steps": 60}
    return follow_path(mechanism.linearise, starts, inputs, targets, scales=mechanism.scales, **options).places


def _ways(mechanism: Kinematics, x: Floats, inputs: list[int]) -> Floats:
    """The (poses, inputs, variables) derivatives of the variables by the inputs."""
    if mechanism.structure.equations:
        return sensitivities(mechanism.jacobian(x), inputs).mT
    return np.broadcast_to(np.eye(x.shape[1])[inputs], (len(x), len(inputs), x.shape[1]))
