"""Say how much of a curve result is proved, and warn of each way in which it may not be the whole answer."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from locuslab.engine import Curves

from .wording import counted

if TYPE_CHECKING:
    from .curve_result import CurveResult

_ROUND_A_POINT = 0.01  # of a range


def coverage_in_words(coverage: str, unresolved: int) -> str:
    if coverage == "partial":
        return f"proved complete except in {counted(unresolved, 'box')}"
    return "proved complete" if coverage == "proved" else "not proved complete"


def extent_in_words(result: "CurveResult") -> str:
    """No singular point can be proved. If each box that is left lies round one, say that, and not how many boxes."""
    singular = [special for special in result.special_points if special.kind in ("crossing", "cusp", "isolated")]
    if result.unresolved and singular and not result.exhausted:
        spans = np.array([(span.high - span.low, span.periodic) for span in result.ranges.values()]).T
        ends = np.array([list(box.ranges.values()) for box in result.unresolved]).mT
        apart = (ends[:, None] - np.array([special.point.place for special in singular])[:, None]) / spans[0]
        near = np.abs(apart - np.rint(apart) * spans[1]).max(axis=(2, 3)) < _ROUND_A_POINT
        if near.any(axis=1).all():
            kinds = [special.kind for special, own in zip(singular, near.any(axis=0)) if own]
            noun = "crossing" if set(kinds) == {"crossing"} else "singular point"
            return f"proved complete except round {counted(len(kinds), noun)}"
    return coverage_in_words(result.coverage, len(result.unresolved))


def nothing(result: "CurveResult", noun: str) -> str:
    """That none was found, and how sure that is."""
    if result.coverage == "proved":
        return f"There is no {noun} in the region, as is proved"
    if result.coverage == "partial":
        return f"No {noun} was found, and there is none outside {counted(len(result.unresolved), 'unresolved box')}"
    return f"No {noun} was found" + (", which is no proof that none exists" if result.searched else " from the seeds")


def doubts(result: "CurveResult", curves: Curves) -> list[str]:
    """A sentence for each way in which the branches are known not to be the whole answer."""

    def place(values: Mapping[str, float]) -> str:
        return ", ".join(result.in_words(name, value) for name, value in values.items())

    sentences = []
    if curves.undefined:
        sentences.append("The equations are undefined (not finite) at every point that was tried.")
    if curves.degenerate:
        sentences.append("The solutions fill a surface or more, so there is no single curve to follow there.")
    elif curves.untraced:
        sentences.append(
            f"There is a solution near {place(curves.untraced[0])} through which no curve could be followed: "
            "it is singular, or its curve is too small."
        )
    if curves.stalls:
        first, others = curves.stalls[0], len(curves.stalls) - 1
        why = "an ODE method passes no singular point" if result.method != "corrector" else "the curve ends there"
        sentences.append(
            f"Branch {first.branch + 1} could not be followed beyond {place(first.values)}: {why}, "
            "or a formula is undefined." + (f" {others + 1} ends are like this." if others else "")
        )
    if curves.jumps:
        sentences.append(
            f"Near {place(curves.jumps[0])} the curves lie too close to be followed apart. Every point is a "
            "solution, but the branches may be joined wrongly; narrow the ranges."
        )
    if curves.exhausted:
        sentences.append(
            "The search ran out of budget. In the unresolved boxes, branches may be missing or wrongly joined."
        )
    return sentences
