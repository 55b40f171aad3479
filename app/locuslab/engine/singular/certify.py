"""From zones that are proved to hold one root each, and from boxes that may hold a multiple one, to the roots."""

import numpy as np

from ..kernels.layout import Floats
from ..model.enclosure import Proved, centres
from ..model.sampling import is_inside
from ..model.space import TOUCHING, Space, cluster
from ..model.system import System
from .locating import gauss_newton, is_solution, linearise, rounding, weights_near

_SAME_MULTIPLE = 1e-5  # a double root is located only to the square root of rounding
_BESIDE = 0.02  # how far from a root it is tested for being one of a curve


def certify(system: System, proved: Proved, fixed: int = -1) -> tuple[Floats, Floats]:
    """Return the roots of the proved zones that are inside the walls, each once, and the boxes left in doubt.

    Of redundant equations only a subset was proved, and the rest must hold too.
    """
    places = centres(proved.zones)
    if not len(places):
        return places, proved.boxes
    if fixed >= 0:
        places[:, fixed] = proved.boxes[:, fixed, 0]
    places, solved = gauss_newton(system, places, weights_near(system, places), fixed)
    slack = (0.1 * TOUCHING + 100 * rounding(system, places))[:, None] * system.scales
    solved &= ((proved.zones[..., 0] - slack <= places) & (places <= proved.zones[..., 1] + slack)).all(axis=1)
    inside = solved & is_inside(system, places, 1e-12 + 10 * float(rounding(system, places).max()))
    return _each_once(system, places[inside], proved.zones[inside]), proved.boxes[~solved]


def _each_once(system: System, roots: Floats, zones: Floats) -> Floats:
    """Drop the repeats that overlapping zones give. Two roots are one if they are near, and in each other's zones."""
    labels = cluster(Space(system).at(roots), TOUCHING) if len(roots) else np.zeros(0, int)
    kept: list[int] = []
    for k, label in enumerate(labels.tolist()):
        radii = (zones[k, :, 1] - zones[k, :, 0]) / (2 * system.scales) + 100 * rounding(system, roots[k])
        others = roots[[other for other in kept if labels[other] == label]] if label != k else roots[:0]
        offsets = np.abs(system.offsets(others, centres(zones[k])))
        if not ((offsets <= radii).all(axis=1) | (offsets.max(axis=1) > 0.1)).any():  # so far off, it is across a seam
            kept.append(k)
    return roots[kept]


def further_roots(system: System, known: Floats, guesses: Floats, fixed: int, most: int) -> Floats:
    """The solutions other than the `known` ones to which Newton's method leads, with one variable `fixed`.

    If there are more than `most`, they may well fill a curve, and are not told apart any further.
    """
    if not len(guesses):
        return guesses
    guesses, solved = gauss_newton(system, guesses, weights_near(system, guesses), fixed)
    places = np.concatenate([known, guesses[solved & is_inside(system, guesses, 1e-12)]])
    found = places[[k for k in distinct(system, places, _SAME_MULTIPLE) if k >= len(known)]]
    if len(found) > most:
        return found
    kept: list[Floats] = []
    for place in found:  # round a flatter root, rounding hides the equations over a longer stretch
        near = [other for other in kept if np.abs(system.offsets(place, other)).max() < _BESIDE]
        if not near or not _solved_across(system, (place + np.array(near)) / 2, place - np.array(near), fixed).any():
            kept.append(place)
    return np.array(kept).reshape(-1, known.shape[1])


def _solved_across(system: System, places: Floats, directions: Floats, fixed: int = -1) -> np.ndarray:
    """Tell whether there is a solution beside each place, on holding the variable that its direction moves most."""
    held = np.abs(directions / system.scales).argmax(axis=1)
    solved = np.zeros(len(places), bool)
    for variable in np.unique(held).tolist():
        own = places[held == variable]
        found, settled = gauss_newton(system, own, weights_near(system, own), [variable, fixed])
        near = np.abs(system.offsets(found, own)).max(axis=1) < _BESIDE
        solved[held == variable] = settled & near & is_solution(system, found, fixed)
    return solved


def stand_alone(system: System, roots: Floats) -> np.ndarray:
    """Tell which multiple roots have no solutions a little way off, in the direction that the Jacobian leaves free."""
    if not len(roots):
        return np.zeros(0, bool)
    free = np.linalg.svd(linearise(system, roots, weights_near(system, roots)).jacobians).Vh[:, -1] * system.scales
    ahead, behind = (_solved_across(system, roots + way * _BESIDE * free, free) for way in (1, -1))
    return ~ahead & ~behind


def distinct(system: System, places: Floats, within: float) -> list[int]:
    """The index of the first of each group of places that are so near in space."""
    return np.unique(cluster(Space(system).at(places), within)).tolist() if len(places) else []
