"""Say in words how much of a curve result is proved."""

from collections.abc import Mapping, Sequence

import numpy as np

from locuslab.engine import Box, Floats, Solutions, Variable

from ..wording import counted, plural
from .result import CurveResult
from .warnings import MOST_PLACES

_SMALL = 0.02  # of each range: a box no wider than this is a place, and not a part of the region


def _widths(ranges: Mapping[str, Variable], boxes: Sequence[Box]) -> Floats:
    """The greatest width of each box, as a share of its variable's range."""
    spans = np.array([span.high - span.low for span in ranges.values()])
    return np.array([(np.ptp(list(box.ranges.values()), axis=1) / spans).max() for box in boxes])


def _are_places(ranges: Mapping[str, Variable], boxes: Sequence[Box]) -> bool:
    return len(boxes) <= MOST_PLACES and bool((_widths(ranges, boxes) < _SMALL).all())


def _singular_in_words(result: CurveResult) -> str:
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


def extent_in_words(result: CurveResult, noun: str) -> str:
    """The end of a summary, from its comma or semicolon on: how sure it is that there is no other such `noun`."""
    if not result.searched:
        return ", not searched for more"
    if result.coverage == "proved":
        return ", proved complete"
    if result.coverage == "partial" and not result.exhausted:
        if all(each.cause == "flat" for each in result._unresolved_causes) and (singular := _singular_in_words(result)):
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


def nothing(result: CurveResult, noun: str) -> str:
    """Say that no `noun` was found, and whether that is proved."""
    if result.coverage == "proved":
        return f"There is no {noun} in the region, as is proved"
    if result.coverage == "partial" and not result.exhausted and _are_places(result.ranges, result.unresolved):
        places = counted(len(result.unresolved), "place")
        return f"No {noun} was found, and there is none except perhaps at {places}"
    return f"No {noun} was found" + (", which is no proof that none exists" if result.searched else " from the seeds")
