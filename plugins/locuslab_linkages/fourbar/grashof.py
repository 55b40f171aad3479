"""What a four-bar's lengths alone say about its motion."""

from collections.abc import Mapping
from typing import NamedTuple

_EQUAL = 1e-12  # of the perimeter

_GRASHOF = {
    "input": ("Grashof crank-rocker", "the input turns fully and the output rocks"),
    "output": ("Grashof rocker-crank", "the input rocks and the output turns fully"),
    "ground": ("Grashof double-crank", "the input and the output both turn fully"),
    "coupler": ("Grashof double-rocker", "the input and the output rock while the coupler turns fully"),
}


class GrashofClass(NamedTuple):
    """A four-bar's kind by Grashof's criterion."""

    name: str
    meaning: str
    moves: bool = True


def classify(lengths: Mapping[str, float]) -> GrashofClass:
    """Classify a four-bar from the lengths of `ground`, `input`, `coupler` and `output`."""
    shortest, *_, longest = sorted(lengths, key=lengths.__getitem__)
    perimeter = sum(lengths.values())
    slack = _EQUAL * perimeter
    others = perimeter - lengths[longest]
    if lengths[longest] > others + slack:
        why = f"the {longest} ({lengths[longest]:g}) is longer than the other three links together ({others:g})"
        return GrashofClass("Cannot be assembled", why, moves=False)
    if lengths[longest] > others - slack:
        return GrashofClass(
            "Cannot move", f"the {longest} is exactly as long as the other three links together", moves=False
        )
    excess = 2 * (lengths[shortest] + lengths[longest]) - perimeter
    if excess < -slack:
        return GrashofClass(*_GRASHOF[shortest])
    if excess > slack:
        return GrashofClass("Non-Grashof triple-rocker", "no link turns fully")
    opposite = abs(lengths["ground"] - lengths["coupler"]) + abs(lengths["input"] - lengths["output"]) <= slack
    name = "Change-point parallelogram" if opposite else "Change-point linkage"
    return GrashofClass(name, "on the edge of Grashof's rule, its links can all line up and then move on in two ways")
