"""Locate singular points: solutions at which the Jacobian's null space is more than a line.

Near one, all but one of the equations can be solved for all but two of the variables. What is left is one
function on a plane, and the singular point is a critical point of it at which it vanishes. Everything here works on
many places at once, in scaled variables, with the equations weighted to gradients of order one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..control import Control
from ..kernels.layout import EPSILON, Floats
from ..model.enclosure import boxes_round, enclose, underflows
from ..model.sampling import is_inside, sample, scatter
from ..model.space import TOUCHING
from ..model.system import System

RANK_LOST = 1e-6

_NEIGHBOURHOOD = 1e-2  # over which an equation's gradient is averaged, since at the point it may vanish
_ITERATIONS = 70  # at a cusp each only halves the error
_PATIENCE = 14
_LONGEST_MOVE = 0.05
_DIFFERENCE_STEPS = (3e-6, 1e-4)
_FLAT = 3e-11  # a second derivative below this is the rounding of its differences
_FLAT_HEIGHT = 1e-22  # by so much the equations may be missed at a flat point, which is located no better


class Linear(NamedTuple):
    """Weighted residuals and Jacobians. Where the equations are undefined the residuals are 1 and the slopes 0."""

    residuals: Floats
    jacobians: Floats


class Singularity(NamedTuple):
    """A located singular point, with what its Jacobian and its second derivatives show."""

    place: Floats
    weights: Floats
    rank: int
    flattest: Floats | None
    """A scaled direction in which the second derivatives vanish too, if there is one."""
    exact: bool = True
    """Are the residuals within rounding? At a flat point, which is located roughly, they need only be minute."""


def linearise(system: System, places: Floats, weights: Floats) -> Linear:
    found = sample(system, places)
    with np.errstate(all="ignore"):
        residuals, jacobians = found.residuals * weights, found.jacobians * system.scales * weights[..., None]
    defined = np.asarray((np.abs(residuals) < 1e100).all(axis=-1))
    smooth = defined[..., None, None] & (np.abs(jacobians) < 1e100)
    return Linear(np.where(defined[..., None], residuals, 1.0), np.where(smooth, jacobians, 0.0))


def _gradients(system: System, places: Floats) -> Floats:
    """The typical size of each equation's gradient over (..., samples, n) places."""
    with np.errstate(all="ignore"):
        norms = np.linalg.norm(sample(system, places).jacobians * system.scales, axis=-1)
    finite = np.isfinite(norms)
    return np.where(finite, norms, 0).sum(axis=-2) / np.maximum(finite.sum(axis=-2), 1)


def weights_near(system: System, places: Floats) -> Floats:
    """Return weights that give the equations gradients of order one near each place."""
    n = len(system.ranges)
    around = np.random.default_rng(0).normal(size=(6, n)) * (_NEIGHBOURHOOD / np.sqrt(n))
    norms = _gradients(system, places[:, None] + around * system.scales)
    # An equation that holds everywhere is nothing but rounding, which must not be scaled up to count.
    if system.recorded:
        bounds = enclose(system, boxes_round(places + around[0] * system.scales, 0 * places)).jacobians
        with np.errstate(all="ignore"):
            uncertainty = np.nan_to_num(
                np.linalg.norm((bounds[..., 1] - bounds[..., 0]) * system.scales, axis=-1), posinf=0
            )
        norms = np.where(norms < 100 * uncertainty, uncertainty / (10 * EPSILON), norms)
    elif system.program.equations >= n:
        norms = np.maximum(norms, RANK_LOST * norms.max(axis=1, keepdims=True))
    return 1 / np.where(norms > 1e-290, norms, 1.0)


def rounding(system: System, places: Floats) -> Floats:
    """Return for each place the scaled distance by which storing it as floats may move it."""
    return EPSILON * np.maximum(np.abs(places / system.scales).max(axis=-1), 1)


def noise(system: System, places: Floats, exact: int = -1) -> Floats:
    """Bound the rounding of each residual at each of the (points, n) places. One variable may be `exact`."""
    if not system.recorded:
        return 64 * rounding(system, places)[:, None] * _gradients(system, scatter(system.variables.values(), 8))
    radii = 2 * EPSILON * np.abs(places) * (np.arange(places.shape[1]) != exact)
    bounds = enclose(system, boxes_round(places, radii)).residuals
    with np.errstate(all="ignore"):
        return np.nan_to_num(bounds[..., 1] - bounds[..., 0], posinf=0.0)


def is_underflow(system: System, places: Floats) -> NDArray[np.bool_]:
    """Tell round which of the (points, n) places a residual is zero only because floats cannot hold it."""
    if not system.recorded:
        return np.zeros(len(places), bool)
    return underflows(system, boxes_round(places, 0 * places))


def is_solution(system: System, places: Floats, exact: int = -1) -> NDArray[np.bool_]:
    """Tell at which of the (points, n) places the residuals are no more than rounding. They may be singular."""
    slopes = sample(system, places).jacobians
    moving = np.arange(places.shape[1]) != exact
    with np.errstate(all="ignore"):
        slopes, typical = np.abs(np.nan_to_num(slopes, posinf=0, neginf=0)) * moving, 1 / weights_near(system, places)
        # A move of a rounding of the ranges counts too, except beside a pole, where it would explain anything.
        moves = np.einsum("kmn,kn->km", slopes, np.abs(places)) + np.minimum(slopes @ system.scales, typical)
        allowed = 4 * noise(system, places, exact) + 100 * EPSILON * moves + _FLAT_HEIGHT * typical
        holding = np.abs(sample(system, places).residuals) <= allowed
    return holding[:, : system.stated if system.deflated else None].all(axis=1) & ~is_underflow(system, places)


def least_squares(matrices: Floats, sides: Floats, floor: Floats | float) -> Floats:
    """The shortest solutions of many systems, whose singular values below `floor` count as zero."""
    left, values, right = np.linalg.svd(matrices, full_matrices=False)
    shares = np.einsum("...ik,...i->...k", left, sides) / np.where(values > floor, values, np.inf)
    return np.einsum("...k,...kn->...n", shares, right)


def shortened(steps: Floats, longest: Floats | float) -> Floats:
    return steps * np.minimum(1, longest / np.maximum(np.linalg.norm(steps, axis=-1, keepdims=True), 1e-300))


def gauss_newton(
    system: System, places: Floats, weights: Floats, fixed: int | list[int] = -1, floor: float = 1e-14
) -> tuple[Floats, NDArray[np.bool_]]:
    """Gauss-Newton from each place, with some variables `fixed`. Returns the best places, and which are solved.

    No step is taken in a direction whose singular value is below `floor`.
    """
    best, least = places.copy(), np.full(len(places), np.inf)
    moving = ~np.isin(np.arange(places.shape[1]), fixed)
    for _ in range(_ITERATIONS if len(places) else 0):
        residuals, jacobians = linearise(system, places, weights)
        size = np.abs(residuals).max(axis=1)
        better = size < least
        best[better], least[better] = places[better], size[better]
        steps = shortened(least_squares(jacobians * moving, -residuals, floor), _LONGEST_MOVE) * moving
        if (np.linalg.norm(steps, axis=1) <= rounding(system, places)).all():
            break
        places = places + steps * system.scales
    allowed = 4 * noise(system, best) * weights + 100 * rounding(system, best)[:, None]
    solved = (np.abs(linearise(system, best, weights).residuals) - allowed).max(axis=1) <= 0
    return best, solved & ~is_underflow(system, best)


class _Reduction(NamedTuple):
    """The equations near each of some places, divided into those that are regular and what is left of the rest."""

    values: Floats  # the Jacobian's singular values
    across: Floats  # the Newton step of the regular equations
    plane: Floats  # (places, directions, n): what they leave free
    mixtures: Floats  # (places, m, rest): the other equations
    heights: Floats  # (places, rest): their residuals
    slopes: Floats  # (places, rest · directions): their gradients in the plane, after the step `across`
    bends: Floats  # (places, rest · directions, directions): their second derivatives there


def _reduce(system: System, places: Floats, weights: Floats, spacing: Floats) -> _Reduction:
    count, n = places.shape
    residuals, jacobians = linearise(system, places, weights)
    left, values, right = np.linalg.svd(jacobians)
    rank = min(n - 2, system.program.equations)
    mixed = np.einsum("kij,ki->kj", left, residuals)
    shares = -mixed[:, :rank] / np.where(values[:, :rank] > 1e-14, values[:, :rank], np.inf)
    across, plane, mixtures = np.einsum("kr,krn->kn", shares, right[:, :rank]), right[:, rank:], left[:, :, rank:]
    moves = spacing[:, None, None] * plane * system.scales
    ahead, behind = linearise(system, places[:, None] + np.stack([moves, -moves]), weights[:, None]).jacobians
    hessians = np.einsum("kiw,kain->kwan", mixtures, ahead - behind).reshape(count, -1, n) / (
        2 * spacing[:, None, None]
    )
    slopes = (mixtures.mT @ jacobians @ plane.mT).reshape(count, -1) + np.einsum("kan,kn->ka", hessians, across)
    return _Reduction(values, across, plane, mixtures, mixed[:, rank:], slopes, hessians @ plane.mT)


def _into_valley(system: System, places: Floats, weights: Floats) -> Floats:
    """Take a Newton step in the steep directions alone.

    A step along a curved valley leaves its floor, and beside the floor the curvature drowns the second derivative along
    it.
    """
    local = _reduce(system, places, weights, np.full(len(places), _DIFFERENCE_STEPS[0]))
    steep = 1e-2 * np.abs(local.bends).max(axis=(1, 2), initial=_FLAT)[:, None]
    along = np.einsum("ka,kan->kn", least_squares(local.bends, -local.slopes, steep), local.plane)
    valley = np.linalg.svdvals(local.bends).min(axis=1, initial=np.inf, keepdims=True) < steep
    return places + valley * shortened(local.across + along, _LONGEST_MOVE) * system.scales


def _approach(system: System, places: Floats, weights: Floats, control: Control) -> Floats:
    """Newton's method for the critical point near each place."""
    places, active = places.copy(), np.arange(len(places))
    last, last_ratios = np.ones_like(places), np.zeros(len(places))
    for iteration in range(_ITERATIONS):
        control.check()
        before = np.linalg.norm(last[active], axis=1)
        local = _reduce(system, places[active], weights[active], (0.02 * before).clip(*_DIFFERENCE_STEPS))
        slopes = np.where(np.abs(local.slopes) > 2 * EPSILON, local.slopes, 0)
        along = np.einsum("ka,kan->kn", least_squares(local.bends, -slopes, _FLAT), local.plane)
        steps = shortened(local.across + along, _LONGEST_MOVE)
        moved, least = np.linalg.norm(steps, axis=1), rounding(system, places[active])
        # At a flat point the steps shrink by a steady ratio, into rounding. Their sum can be had before that.
        ratios = (steps * last[active]).sum(axis=1) / before**2
        steady = (np.abs(ratios - last_ratios[active]) < 2e-4) & (ratios > 0.45) & (ratios < 0.95) & (moved < 1e-3)
        places[active] += steps * system.scales / np.where(steady, 1 - ratios, 1)[:, None]
        last[active], last_ratios[active] = steps, ratios
        if len(creeping := active[(moved > 0.2 * before) & (moved < 0.2 * _LONGEST_MOVE)]):
            places[creeping] = _into_valley(system, places[creeping], weights[creeping])
        # Once the step is short, it shows how much lower the critical point can be.
        fall = moved * (np.abs(local.slopes).sum(axis=1) + moved * np.abs(local.bends).sum(axis=(1, 2)))
        too_high = (np.abs(local.heights).max(axis=1, initial=0) > 10 * fall + 1e6 * least) & (moved < 1e-5)
        lost = (moved > 0.2 * _LONGEST_MOVE) & (iteration > _PATIENCE)
        active = active[(moved > 100 * least) & ~too_high & ~lost]
        if not len(active):
            break
    return places


def is_simple(system: System, place: Floats, weights: Floats, radius: float) -> bool:
    """Tell whether a singular point's second derivatives are regular, and nearly constant up to a radius."""
    local = _reduce(system, place[None], weights[None], np.array([min(_DIFFERENCE_STEPS[0], 0.1 * radius)]))
    if local.plane.shape[1] != 2 or not local.mixtures.size or (local.values[0] > RANK_LOST).sum() < len(place) - 2:
        return False
    _, bends, axes = np.linalg.svd(local.bends[0])
    plane, hessians = axes @ local.plane[0], axes @ local.bends[0].reshape(-1, 2, 2) @ axes.T
    steps = radius * np.array([1, -1, 0.03, -0.03, 1e-3, 3e-5])
    here = linearise(system, place, weights).jacobians
    there = linearise(system, place + steps[:, None, None] * plane * system.scales, weights).jacobians
    left, values, right = np.linalg.svd(here)
    left, values, right = (part[: len(place) - 2] for part in (left.T, values, right))
    if np.abs(left @ (there - here) @ right.T / np.sqrt(np.outer(values, values))).max(initial=0) > 0.3:
        return False  # another direction loses rank nearby
    secants = np.einsum("iw,sain,bn->swab", local.mixtures[0], there - here, plane) / steps[:, None, None, None]
    uncertainty = 100 * rounding(system, place) * max(bends[0], 1) / np.abs(steps)[:, None, None, None]
    return bool(
        bends[1] > uncertainty.min()
        and (np.abs(secants - hessians) < 0.3 * np.sqrt(np.outer(bends, bends)) + uncertainty).all()
    )


class _Classification(NamedTuple):
    noise: Floats  # (places, rest): the heights that rounding cannot tell from zero
    allowed: Floats  # and those that may be zero at the critical point itself
    flat: NDArray[np.bool_]
    flattest: Floats
    ranks: NDArray[np.int64]


def _classify(system: System, places: Floats, weights: Floats, local: _Reduction) -> _Classification:
    """What kind of critical point is at each place."""
    directions = local.plane.shape[1]
    _, bends, axes = np.linalg.svd(np.concatenate([local.bends, np.zeros((len(places), directions, directions))], 1))
    ranks = (local.values > RANK_LOST).sum(axis=1)
    flat = (bends[:, -1] < 1e-4 * np.maximum(bends[:, 0], 1)) | (ranks < places.shape[1] - 2)
    # Newton's method stopped short of the critical point by some distance, over which the height may still fall.
    steep = np.where(flat, 1e-4 * np.maximum(bends[:, 0], 1), _FLAT)[:, None]
    short = np.linalg.norm(least_squares(local.bends, local.slopes, steep), axis=1) + rounding(system, places)
    fall = np.minimum(4 * short * (np.abs(local.slopes).sum(axis=1) + short * bends[:, 0]), bends[:, 0] * TOUCHING**2)
    uncertainty = 2 * np.einsum("kiw,ki->kw", np.abs(local.mixtures), noise(system, places) * weights)
    return _Classification(
        uncertainty, uncertainty + fall[:, None], flat, np.einsum("ka,kan->kn", axes[:, -1], local.plane), ranks
    )


def is_near_miss(system: System, place: Floats, control: Control) -> bool:
    """Tell whether a place leads to an ordinary extreme or saddle of the residuals that is clearly not zero."""
    places = _approach(system, place[None], weights_near(system, place[None]), control)
    weights = weights_near(system, places)
    local = _reduce(system, places, weights, np.full(1, _DIFFERENCE_STEPS[0]))
    classified = _classify(system, places, weights, local)
    level = np.abs(local.slopes).max(initial=0) < 1e-6 and np.abs(system.offsets(places, place)).max() < 1
    return bool(level and not classified.flat[0] and (np.abs(local.heights) > 100 * classified.allowed).any())


def singularities(system: System, places: Floats, control: Control) -> list[Singularity]:
    """The singular points, inside the box, to which some rough places lead. Several may lead to one: the best is first.

    A critical point counts only if rounding cannot tell its height from zero, however near the branches beside it are.
    """
    if not len(places):
        return []
    for _ in range(2):  # the weights of a rough place may not suit the point to which it leads
        weights = weights_near(system, places)
        places = _approach(system, places, weights, control)
        local = _reduce(system, places, weights, np.full(len(places), _DIFFERENCE_STEPS[0]))
        level = np.abs(local.slopes).max(axis=1, initial=0) < 1e-3
        places = places[level & (np.abs(local.heights).max(axis=1, initial=0) < 1e-6)]
        if not len(places):
            return []
    weights = weights_near(system, places)
    local = _reduce(system, places, weights, np.full(len(places), _DIFFERENCE_STEPS[0]))
    uncertainty, allowed, flat, flattest, ranks = _classify(system, places, weights, local)
    exact = np.all(np.abs(local.heights) <= uncertainty, axis=1)
    found = (np.abs(local.heights) <= allowed + _FLAT_HEIGHT * flat[:, None]).all(axis=1)
    found &= ranks <= places.shape[1] - 2
    found &= (np.linalg.norm(local.across, axis=1) < TOUCHING) & is_inside(system, places, 10 * TOUCHING)
    found &= np.abs(linearise(system, places, weights).residuals).max(axis=1) < TOUCHING
    found &= ~is_underflow(system, places)
    return [
        Singularity(places[k], weights[k], int(ranks[k]), flattest[k] if flat[k] else None, bool(exact[k]))
        for k in np.argsort(np.abs(local.slopes).sum(axis=1), kind="stable")
        if found[k]
    ]
