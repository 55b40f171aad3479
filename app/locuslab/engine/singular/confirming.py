"""Confirm a singular point at its own scale.

A junction's ball hides all that is in it. That is harmless if the point is *simple*: an ordinary crossing or isolated
point, whose second derivatives hold throughout the ball. Otherwise the ball may be too large for the point, as when two
crossings are close together or a range is vast, and the point is sought again in smaller scales.
"""

from collections.abc import Iterator

import numpy as np

from ..control import Control
from ..kernels.layout import EPSILON, HIGH, PERIOD, Floats
from ..model.enclosure import boxes_round, enclose
from ..model.sampling import sample
from ..model.system import System
from .junctions import SMALLEST_BALL, Junction, junctions_at
from .locating import RANK_LOST, Singularity, is_near_miss, is_simple, linearise, singularities, weights_near

_FACTORS = 1.0, 1e3, 1e6
_STEP = 1e-10  # of a range, for second derivatives by differences
_TINY_SHARE = 1e-5
_ON_WALL = 1e-12
_CLOSE = 1e-8  # of a range
_LOPSIDED = 30.0  # a smaller ratio of scales does no harm


def at_own_scale(system: System, place: Floats, control: Control) -> Junction | None:
    """The junction of a simple singular point near a place, in the largest scales that show one."""
    for magnification in _magnifications(system, place):
        magnified = system.magnified(magnification)
        if not _looks_singular(magnified, place):
            continue
        for at in singularities(magnified, place[None], control):
            [junction] = junctions_at(magnified, at.place[None], at.weights[None], True, control)
            if simple := made_simple(magnified, junction, at.weights):
                return simple._replace(magnification=magnification)
    return None


def is_refuted(system: System, at: Singularity, control: Control) -> bool:
    """Tell whether what looks like a flat singular point in the ranges' scales is regular in smaller ones, or no
    solution.
    """
    if at.flattest is None or not system.recorded or system.augmented:
        return False
    if misses_at_zero(system, at.place):
        return True
    # A vast range makes the slopes by its variable dwarf the others, which then seem to vanish.
    along = np.arange(len(at.place)) == np.abs(at.flattest).argmax()
    if not _looks_singular(system.magnified(np.where(along, 1.0, _FACTORS[-1])), at.place):
        return True
    if at.exact and _balanced(system, at.place).max() <= _LOPSIDED:
        return False
    return any(
        is_near_miss(system.magnified(magnification), at.place, control)
        for magnification in _magnifications(system, at.place)
    )


def misses_at_zero(system: System, place: Floats) -> bool:
    """Tell whether the point, with its minute variables made zero, is no steeper and yet surely no solution.

    That is how x³ = 1e-40 differs from x³ = 0, which Newton's method would take far too long to tell.
    """
    zeroed = np.where(np.abs(place) < _TINY_SHARE * system.scales, 0.0, place)
    steepness = np.linalg.norm(sample(system, np.array([place, zeroed])).jacobians * system.scales, axis=-1)
    low, high = enclose(system, boxes_round(zeroed[None], _TINY_SHARE**2 * np.abs(zeroed[None]))).residuals[0].T
    flat = steepness[1] * weights_near(system, place[None])[0] < RANK_LOST
    return bool((zeroed == 0).any() and (flat & ((low > 0) | (high < 0)) & (steepness[1] <= 1.01 * steepness[0])).any())


def surely_misses(system: System, places: Floats) -> bool:
    """Tell whether interval arithmetic shows that there is no solution close round one of some places.

    In a vast range the floor of a valley passes for a curve of tangency, since the residual there is as nothing beside
    its values elsewhere.
    """
    if not system.recorded or system.augmented:
        return False
    residuals = enclose(system, boxes_round(places, _CLOSE * system.scales)).residuals
    return bool(((residuals[..., 0] > 0) | (residuals[..., 1] < 0)).any())


def made_simple(system: System, junction: Junction, weights: Floats) -> Junction | None:
    """Return the junction of a singular point marked as simple, with a smaller ball if that is what it takes."""
    to_walls = np.abs(system.ranges[:, : HIGH + 1].T - junction.place) / system.scales
    clear = to_walls[(to_walls > _ON_WALL) & (system.ranges[:, PERIOD] == 0)].min(initial=np.inf)
    for radius in (junction.radius, SMALLEST_BALL):  # a ball that reaches a wall would hide the stretch up to that
        if 2 * radius < clear and is_simple(system, junction.place, weights, 1.5 * radius):
            nearer = junction.place + (junction.seeds - junction.place) * (2 * radius / junction.radius)
            seeds = np.concatenate([junction.seeds, nearer]) if radius < junction.radius else junction.seeds
            return junction._replace(radius=radius, seeds=seeds, simple=True)
    return None


def _looks_singular(system: System, place: Floats) -> bool:
    values = np.linalg.svdvals(linearise(system, place, weights_near(system, place[None])[0]).jacobians)
    return len(values) < len(place) - 1 or bool(values[len(place) - 2] < 0.5)


def _magnifications(system: System, place: Floats) -> Iterator[Floats]:
    balanced = _balanced(system, place)
    most = np.maximum(1e6 / (np.abs(place / system.scales) + 1e-30), 1.0)  # beyond it, floats are too coarse
    for factor in _FACTORS:
        if (magnification := np.minimum(balanced * factor, most)).max() > _LOPSIDED:
            yield magnification


def _balanced(system: System, place: Floats) -> Floats:
    """Return the magnifications, the least of them 1, in which all variables' second derivatives are of one size."""
    steps = _STEP * system.scales + 1e6 * EPSILON * np.abs(place)
    jacobians = np.nan_to_num(sample(system, np.vstack([place, place + np.diag(steps)])).jacobians, posinf=0, neginf=0)
    changes = np.abs(jacobians[1:] - jacobians[0])
    changes[changes < 100 * EPSILON * np.abs(jacobians[0])] = 0
    hessians = changes * system.scales * (system.scales / steps)[:, None, None]
    sizes = (hessians / np.maximum(hessians.max(axis=(0, 2), keepdims=True), 1e-300)).max(axis=1)
    sizes, magnification = np.maximum(sizes, sizes.T), np.ones(len(place))
    curved = sizes.any(axis=1)
    for _ in range(12 if curved.any() else 0):  # Ruiz's equilibration
        magnification[curved] *= np.sqrt((sizes / np.outer(magnification, magnification)).max(axis=1)[curved])
    magnification[curved] /= magnification[curved].min(initial=np.inf)
    return magnification
