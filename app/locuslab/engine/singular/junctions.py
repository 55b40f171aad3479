"""What leaves a singular point or a corner: the solutions on a small sphere round it."""

from typing import NamedTuple

import numpy as np

from ..control import Control
from ..kernels.layout import EPSILON, HIGH, LOW, Floats
from ..model.sampling import sample
from ..model.space import cluster
from ..model.system import System
from .locating import RANK_LOST, least_squares, linearise, noise, rounding, shortened

# The smallest sphere on which the branches can be told apart is the best, since within it they are only arcs.
_RADII = np.geomspace(4e-5, 0.025, 8)
_CALLBACK_RADII = _RADII[3:]  # differences blur a corner
_BALL = 2 / 3  # of the sphere's radius
SMALLEST_BALL = _BALL * float(_RADII[0])
_STARTS = 14
_ITERATIONS = 36


class Junction(NamedTuple):
    """A point at which branches are ended, to be joined again afterwards."""

    place: Floats
    radius: float  # scaled, of the ball on which they end. Zero at a pole, which they reach by themselves
    singular: bool  # rather than a corner
    seeds: Floats  # on the branches, just outside the ball
    alone: bool = False  # does no curve leave it, even beyond the walls?
    ways: int = 0  # in which curves leave it, even beyond the walls
    simple: bool = False  # is it an ordinary crossing or isolated point, with nothing else in its ball?
    confirmed: bool = True  # if not, it is only a place that the tracer could not pass, and no special point
    magnification: Floats | float = 1.0  # the ball is in the ranges' scales divided by this


def magnifications_of(junctions: list[Junction]) -> Floats:
    """Return the (junctions, n) magnification of each junction's ball in each variable."""
    magnifications = np.empty((len(junctions), len(junctions[0].place)))
    for row, junction in zip(magnifications, junctions):
        row[:] = junction.magnification
    return magnifications


def _directions(jacobians: Floats, singular: bool) -> Floats:
    """Return (places, starts, n) directions: round the null space if that is a plane, and otherwise all over."""
    count, _, n = jacobians.shape
    _, values, right = np.linalg.svd(jacobians)
    if n == 2 or (singular and values.shape[1] >= n - 2 and (values[:, n - 3] > RANK_LOST).all()):
        angles = (np.arange(_STARTS) + 0.37) * (2 * np.pi / _STARTS)
        return np.stack([np.cos(angles), np.sin(angles)], axis=1) @ right[:, -2:]
    directions = np.random.default_rng(0).normal(size=(4 * _STARTS, n))
    return np.tile(directions / np.linalg.norm(directions, axis=1, keepdims=True), (count, 1, 1))


def _weakest(jacobians: Floats) -> Floats:
    """Return the least of the n - 1 singular values that a regular curve has. With too few equations it is zero."""
    *shape, m, n = jacobians.shape
    return np.linalg.svdvals(jacobians)[..., n - 2] if m >= n - 1 else np.zeros(shape)


def _on_sphere(
    system: System, centres: Floats, weights: Floats, directions: Floats, radius: float
) -> tuple[Floats, np.ndarray, np.ndarray]:
    """Newton's method within each sphere. Returns the places, which are solved, and which of those can be traced."""
    weights = weights[:, None]
    places = centres[:, None] + radius * directions * system.scales
    uncertainty = noise(system, places[:, 0])[:, None] * weights
    # Away from the branches, the weakest slope shows how fast the slopes change.
    bend = _weakest(linearise(system, places, weights).jacobians).max(axis=1) / radius
    for _ in range(_ITERATIONS):
        residuals, jacobians = linearise(system, places, weights)
        within = jacobians - (jacobians @ directions[..., None]) * directions[..., None, :]
        steps = shortened(least_squares(within, -residuals / radius, 1e-13), 0.3)
        directions = directions + steps
        directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
        places = centres[:, None] + radius * directions * system.scales
        if np.abs(steps).max() < 1e-5:
            break
    residuals, jacobians = linearise(system, places, weights)
    weakest = _weakest(jacobians)
    solved = (np.abs(residuals) - uncertainty).max(axis=-1) <= 1e-4 * radius * weakest
    least = rounding(system, places)
    exact = EPSILON * np.abs(places / system.scales).max(axis=-1)
    magnified = bool((system.scales < system.ranges[:, HIGH] - system.ranges[:, LOW]).any())
    error = uncertainty.max(axis=-1)
    in_range_scales = (weakest > 200 * np.sqrt(least) * bend[:, None]) & (error < weakest * (2e-8 + 2e3 * least))
    # The tracer can zoom in until the gap between the branches is many million times their rounding.
    in_own_scales = weakest**2 > 2e7 * bend[:, None] * np.maximum(error, exact * weakest)
    clear = (in_range_scales | (in_own_scales & magnified)) & (
        weakest > 5 * RANK_LOST * np.linalg.norm(jacobians, axis=(-1, -2))
    )
    return places, solved, solved & clear


def junctions_at(system: System, centres: Floats, weights: Floats, singular: bool, control: Control) -> list[Junction]:
    """Make a junction for each centre. If no sphere round one is clear, a singular curve passes through it."""
    directions = _directions(linearise(system, centres, weights).jacobians, singular)
    found: dict[int, Junction] = {}
    waiting = np.arange(len(centres))
    for radius in _RADII if system.recorded else _CALLBACK_RADII:
        control.check()
        places, solved, clear = _on_sphere(system, centres[waiting], weights[waiting], directions[waiting], radius)
        done = (solved == clear).all(axis=1)
        # At the edge of a formula's domain Newton's method misses curves that are there.
        starts = centres[waiting, None] + radius * directions[waiting] * system.scales
        defined = np.asarray(np.isfinite(sample(system, starts).residuals).all(axis=(1, 2)))
        for row, k in enumerate(waiting.tolist()):
            if done[row] or k not in found or (radius < 3e-3 and clear[row].any()):
                alone = bool(done[row] and defined[row] and not solved[row].any())
                ways = len(set(cluster((places[row, solved[row]] - centres[k]) / system.scales, 1e-4 * radius)))
                found[k] = Junction(centres[k], _BALL * radius, singular, places[row, clear[row]], alone, ways)
        waiting = waiting[~done]
        if not len(waiting):
            break
    return [found[k] for k in range(len(centres))]
