"""Why the search left some boxes unresolved."""

from typing import Literal, NamedTuple

import numpy as np

from ..kernels.layout import Floats
from ..model.enclosure import centres, is_nonsmooth, sizes, underflows
from ..model.system import System
from ..singular.locating import linearise
from ..singular.resolver import SingularityResolver
from ..topology.special import SpecialPoint
from .proof import Proof

Cause = Literal["underflow", "rough", "pole", "tangency", "flat", "close", "rounding", "threshold"]

_BESIDE = 0.05  # scaled: a box that is so near a singular point or curve is left because of that
_POLE_PROBE = 0.137


class UnresolvedCause(NamedTuple):
    """The unresolved boxes that have one cause.

    A residual may `underflow`. A formula may be `rough`: have a kink, a pole or the edge of its domain. A surface's
    parameters may have a `pole`. There may be a curve of `tangency`, or a `flat` singular point, such as a cusp. Or
    else the solutions are too `close` to each other or to being singular. A whole branch may hang on the `rounding`
    of constants, and the whole answer on a step of constants that is on its `threshold`.
    """

    cause: Cause
    place: dict[str, float]
    """The middle of the largest box."""
    boxes: int


def unresolved_causes(
    resolver: SingularityResolver, special: list[SpecialPoint], proof: Proof
) -> tuple[UnresolvedCause, ...]:
    """Sort the proof's unresolved boxes by their causes."""
    system, boxes = resolver.system, proof.unexplained

    def are_beside(some: Floats) -> np.ndarray:
        points = (point for kind, point, _ in special if kind in ("crossing", "cusp", "isolated"))
        gaps = [np.abs(system.offsets(some.mT, point.place)).max(axis=(1, 2)) for point in points]
        return np.asarray(np.min([np.full(len(some), np.inf), *gaps], axis=0) < _BESIDE)

    if not len(boxes) and len(proof.unresolved):  # a junction at a pole is no point of the result, and explains nothing
        boxes = proof.unresolved[_at_poles(resolver, centres(proof.unresolved)) & ~are_beside(proof.unresolved)]
    found = [_summary(system, "rounding", proof.ill_conditioned)] if len(proof.ill_conditioned) else []
    if not len(boxes):
        return tuple(found)
    places = centres(boxes)
    tests: dict[Cause, np.ndarray] = {
        "underflow": underflows(system, np.stack([places, places], axis=-1)),
        "rough": is_nonsmooth(system, boxes) & ~resolver.near_singular_curves(places, _BESIDE),
        "pole": _at_poles(resolver, places),
        "tangency": resolver.near_singular_curves(places, _BESIDE),
        "flat": are_beside(boxes),
        "close": np.ones(len(boxes), bool),
    }
    left = np.ones(len(boxes), bool)
    for cause, holds in tests.items():
        if (own := left & holds).any():
            found.append(_summary(system, cause, boxes[own]))
        left &= ~holds
    return tuple(found)


def _summary(system: System, cause: Cause, boxes: Floats) -> UnresolvedCause:
    largest = centres(boxes)[sizes(system, boxes).argmax()]
    return UnresolvedCause(cause, dict(zip(system.variables, largest.tolist())), len(boxes))


def _at_poles(resolver: SingularityResolver, places: Floats) -> np.ndarray:
    """Tell at which places an angle can change a good deal, while the point in space moves only a little."""
    system, space, at_pole = resolver.system, resolver.space, np.zeros(len(places), bool)
    if not space.in_output:
        return at_pole
    for move in np.diag(_POLE_PROBE * system.scales):
        moved = places + move
        still = np.abs(space.at(moved) - space.at(places)).max(axis=1) < _BESIDE
        change = linearise(system, moved, np.ones(1)).residuals - linearise(system, places, np.ones(1)).residuals
        at_pole |= still & (np.abs(change).max(axis=1) < 0.2 * _BESIDE * space.size)
    return at_pole
