"""Warn of each way in which traced curves may not be the whole answer."""

import math
from collections.abc import Callable, Mapping
from functools import partial

from locuslab.engine import ANGLE, Curves, Variable

from ..problem.base import Request
from ..view.plots import unit_text, with_suffix
from ..wording import counted

InWords = Callable[[str, float], str]
"""Gives a variable's value as people read it, such as "input = 30°"."""

MOST_PLACES = 20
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
    "threshold": "An if, floor, mod or the like is taken of constants that are on its very threshold, so rounding "
    "decides the side: floor(0.3/0.1) gives 2. Change such a constant a little, or type the number that you mean.",
    "close": "Near {where} the solutions lie too close together or too close to singular for a proof, so something "
    "may be missing there.",
}


def curve_warnings(curves: Curves, variables: Mapping[str, Variable], request: Request) -> list[str]:
    """Return a sentence for each way in which the curves that `trace` gave may not be the whole answer.

    `variables` are those of the traced system. `request` gives the method and the length unit.
    """
    in_words = partial(value_in_words, variables, request.length_unit)
    return [*shortfalls(curves, in_words, request.method.name), *caveats(curves, in_words, False)]


def value_in_words(ranges: Mapping[str, Variable], length_unit: str, name: str, value: float, digits: int = 4) -> str:
    """Return a variable's value as people read it, such as "input = 30°". What is only rounding is shown as zero."""
    span = ranges[name]
    value = value if abs(value) > 1e-11 * (span.high - span.low) else 0.0
    shown = math.degrees(value) if span.unit == ANGLE else value
    return f"{name} = " + with_suffix(f"{shown:.{digits}g}", unit_text(span.unit, length_unit))


def _place(in_words: InWords, values: Mapping[str, float]) -> str:
    """Describe a place, as in "x = 1, y = 2". Of many variables, only the first few and the last are given."""
    words = [in_words(name, value) for name, value in values.items()]
    return ", ".join(words if len(words) <= _MOST_NAMED else [*words[: _MOST_NAMED - 2], "…", words[-1]])


def shortfalls(curves: Curves, in_words: InWords, method: str) -> list[str]:
    """A sentence for each way in which the branches are known not to be the whole answer."""
    place, sentences = partial(_place, in_words), []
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
        why = "an ODE method passes no singular point" if method != "corrector" else "the curve ends there"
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


def caveats(curves: Curves, in_words: InWords, searched_by_callback: bool) -> list[str]:
    """A sentence for each reason why more may exist, although nothing is known to be missing."""
    sentences = []
    if searched_by_callback:
        sentences.append(
            "The equations cannot be run on intervals, so branches were only sought from scattered places, and one may "
            "be missing."
        )
    for cause, values, count in curves.unresolved_causes:
        if cause in ("underflow", "rounding", "threshold") or not (
            curves.exhausted or curves.degenerate or curves.jumps or curves.refused
        ):
            elsewhere = f" and at {counted(count - 1, 'other place')}" if count > 1 else ""
            elsewhere = " and in many other places" if count > MOST_PLACES else elsewhere
            sentences.append(_DOUBTS[cause].format(where=_place(in_words, values) + elsewhere))
    return sentences
