"""Why the search left some boxes unresolved."""

from typing import Literal, NamedTuple

import numpy as np

from ..kernels.layout import Floats
from ..model.enclosure import centres, is_rough, sizes, underflows
from ..model.system import System
from ..singular.locating import linearise
from ..singular.resolver import SingularityResolver
from ..topology.special import SpecialPoint
from .proof import Proof

Cause = Literal["underflow", "rough", "pole", "tangency", "flat", "close", "rounding"]

_BESIDE = 0.05  # scaled: a box that is so near a singular point or curve is left because of that
_POLE_PROBE = 0.137


class Doubt(NamedTuple):
    """The unresolved boxes that have one cause.

    A residual may `underflow`. A formula may be `rough`: have a kink, a pole or the edge of its domain. A surface's
    parameters may have a `pole`. There may be a curve of `tangency`, or a `flat` singular point, such as a cusp. Or
    else the solutions are too `close` to each other or to being singular. A whole branch may hang on the `rounding`
    of constants.
    """

    cause: Cause
    place: dict[str, float]
    """The middle of the largest box."""
    boxes: int


def doubts(survey: SingularityResolver, special: list[SpecialPoint], proof: Proof) -> tuple[Doubt, ...]:
    """One for each cause that some of the proof's unresolved boxes have."""
    system, boxes = survey.system, proof.unexplained
    found = [_doubt(system, "rounding", proof.blurred)] if len(proof.blurred) else []
    if not len(boxes):
        return tuple(found)
    beside = np.zeros(len(boxes), bool)
    for kind, point, _ in special:
        if kind in ("crossing", "cusp", "isolated"):
            beside |= np.abs(system.offsets(boxes.mT, point.place)).max(axis=(1, 2)) < _BESIDE
    places = centres(boxes)
    tests: dict[Cause, np.ndarray] = {
        "underflow": underflows(system, np.stack([places, places], axis=-1)),
        "rough": is_rough(system, boxes) & ~survey.near_singular_curves(places, _BESIDE),
        "pole": _at_poles(survey, places),
        "tangency": survey.near_singular_curves(places, _BESIDE),
        "flat": beside,
        "close": np.ones(len(boxes), bool),
    }
    left = np.ones(len(boxes), bool)
    for cause, holds in tests.items():
        if (own := left & holds).any():
            found.append(_doubt(system, cause, boxes[own]))
        left &= ~holds
    return tuple(found)


def _doubt(system: System, cause: Cause, boxes: Floats) -> Doubt:
    largest = centres(boxes)[sizes(system, boxes).argmax()]
    return Doubt(cause, dict(zip(system.variables, largest.tolist())), len(boxes))


def _at_poles(survey: SingularityResolver, places: Floats) -> np.ndarray:
    """At which places can an angle change a good deal, and the point in space move only a little?"""
    system, space, at_pole = survey.system, survey.space, np.zeros(len(places), bool)
    if not space.apart:
        return at_pole
    for move in np.diag(_POLE_PROBE * system.scales):
        moved = places + move
        still = np.abs(space.at(moved) - space.at(places)).max(axis=1) < _BESIDE
        change = linearise(system, moved, np.ones(1)).residuals - linearise(system, places, np.ones(1)).residuals
        at_pole |= still & (np.abs(change).max(axis=1) < 0.2 * _BESIDE * space.size)
    return at_pole
