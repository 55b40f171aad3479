"""Say how much of a curve result is proved, and warn of each way in which it may not be the whole answer."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from locuslab.engine import Box, Curves, Floats, Solutions, Variable

from ..wording import counted, plural

if TYPE_CHECKING:
    from .result import CurveResult

_SMALL = 0.02  # of each range: a box no wider than this is a place, and not a part of the region
_MOST_PLACES = 20
_MOST_NAMED = 6

_DOUBTS = {
    "underflow": "An equation's value is too small for floating point near {where}, so solutions there may be "
    "missing. Narrow the ranges, or take logarithms.",
    "tangency": "The equations are singular all along one of the curves. Nothing can be proved there, so"
    " a branch close beside it may be missing.",
    "pole": "The curves reach a pole of a surface's parameters, where nothing can be proved, so a very small branch "
    "beside it may be missing.",
    "flat": "The solution near {where} is singular to a high order, so fine detail close to it may be hidden.",
    "rough": "A formula has a kink, a pole or the edge of its domain near {where}. Nothing can be proved there, so "
    "something may be missing.",
    "rounding": "The answer hangs on rounding: a constant loses its digits or may be undefined, or equations that are "
    "meant to be redundant agree only nearly. The true curves may differ, or not exist.",
    "close": "Near {where} the solutions lie too close together or too close to singular for a proof, so something "
    "may be missing there.",
}


def _widths(ranges: Mapping[str, Variable], boxes: Sequence[Box]) -> Floats:
    """The greatest width of each box, as a share of its variable's range."""
    spans = np.array([span.high - span.low for span in ranges.values()])
    return np.array([(np.ptp(list(box.ranges.values()), axis=1) / spans).max() for box in boxes])


def _are_places(ranges: Mapping[str, Variable], boxes: Sequence[Box]) -> bool:
    return len(boxes) <= _MOST_PLACES and bool((_widths(ranges, boxes) < _SMALL).all())


def _singular_in_words(result: "CurveResult") -> str:
    """Count the singular points that unresolved boxes lie round, as in "2 crossings". Empty if there are none."""
    singular = [special for special in result.special_points if special.kind in ("crossing", "cusp", "isolated")]
    spans, periodic = np.array([(span.high - span.low, span.periodic) for span in result.ranges.values()]).T
    ends = np.array([list(box.ranges.values()) for box in result.unresolved]).mT
    kinds = []
    for special in singular:
        apart = (ends - special.point.place) / spans
        if np.abs(apart - np.rint(apart) * periodic).max(axis=(1, 2)).min() < 4 * _SMALL:
            kinds.append(special.kind)
    return counted(len(kinds), "crossing" if set(kinds) == {"crossing"} else "singular point") if kinds else ""


def extent_in_words(result: "CurveResult", noun: str) -> str:
    """The end of a summary, from its comma or semicolon on: how sure it is that there is no other such `noun`."""
    if not result.searched:
        return ", not searched for more"
    if result.coverage == "proved":
        return ", proved complete"
    if result.coverage == "partial" and not result.exhausted:
        if all(doubt.cause == "flat" for doubt in result._doubts) and (singular := _singular_in_words(result)):
            return f", proved complete except round {singular}"
        if _are_places(result.ranges, result.unresolved):
            return f", proved complete except at {counted(len(result.unresolved), 'place')}"
    return f"; other {plural(noun)} are not ruled out"


def solutions_extent_in_words(ranges: Mapping[str, Variable], solutions: Solutions) -> str:
    """The end of a title, from its comma or semicolon on: how sure it is that there is no other solution at a value."""
    if solutions.coverage == "proved":
        return ", proved complete"
    if solutions.coverage == "partial" and _are_places(ranges, solutions.unresolved):
        return f", proved complete except at {counted(len(solutions.unresolved), 'place')}"
    return "; others are not ruled out"


def nothing(result: "CurveResult", noun: str) -> str:
    """Say that no `noun` was found, and whether that is proved."""
    if result.coverage == "proved":
        return f"There is no {noun} in the region, as is proved"
    if result.coverage == "partial" and not result.exhausted and _are_places(result.ranges, result.unresolved):
        places = counted(len(result.unresolved), "place")
        return f"No {noun} was found, and there is none except perhaps at {places}"
    return f"No {noun} was found" + (", which is no proof that none exists" if result.searched else " from the seeds")


def _place(result: "CurveResult", values: Mapping[str, float]) -> str:
    """Describe a place, as in "x = 1, y = 2". Of many variables, only the first few and the last are given."""
    words = [result.in_words(name, value) for name, value in values.items()]
    return ", ".join(words if len(words) <= _MOST_NAMED else [*words[: _MOST_NAMED - 2], "…", words[-1]])


def shortfalls(result: "CurveResult", curves: Curves) -> list[str]:
    """A sentence for each way in which the branches are known not to be the whole answer."""
    place, sentences = partial(_place, result), []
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
    if curves.refused:
        sentences.append(
            f"Points near {place(curves.refused[0])} were left out, since they do not satisfy the equations within "
            "the ranges. A branch may be cut there."
        )
    if curves.exhausted:
        sentences.append(
            "The search ran out of budget before it had covered the ranges, so there may be more than is shown, and "
            "branches may be wrongly joined. Search harder, or narrow the ranges."
        )
    return sentences


def caveats(result: "CurveResult", curves: Curves) -> list[str]:
    """A sentence for each reason why more may exist, although nothing is known to be missing."""
    sentences = []
    if result.searched and result.fallback_reason:
        sentences.append(
            "The equations cannot be run on intervals, so branches were only sought from scattered places, and one may "
            "be missing."
        )
    for cause, values, count in curves.unresolved_causes:
        if cause in ("underflow", "rounding") or not (
            curves.exhausted or curves.degenerate or curves.jumps or curves.refused
        ):
            elsewhere = f" and at {counted(count - 1, 'other place')}" if count > 1 else ""
            elsewhere = " and in many other places" if count > _MOST_PLACES else elsewhere
            sentences.append(_DOUBTS[cause].format(where=_place(result, values) + elsewhere))
    return sentences
