"""A linkage of one family, as the places of its joints at a task's targets."""

import cmath
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Floats, rounded

from .families import INPUT, TRACER, Family
from .task import Task

SLIDE_WAY = "way"
"""Among a slider-crank's joints, a point that is from O in the direction of the slot."""

_DIGITS = 1e-10  # of the size
_ALIKE = 0.25  # of the distance from its middle to its furthest joint


class Design(NamedTuple):
    """A linkage that is proposed for a task."""

    family: Family
    joints: Mapping[str, complex]
    """As they are at the first target."""
    turns: Floats
    """The input's turn from the first target to each."""

    @property
    def size(self) -> float:
        """The greatest distance within a link."""
        return max(abs(self.joints[a] - self.joints[b]) for a, b in self.family.spans(TRACER in self.joints))

    def table(self) -> dict[str, Any]:
        """Return the linkage as a study, drawn at the first target."""
        family, step = self.family, _DIGITS * self.size
        drawn = {name: [rounded(at.real, step), rounded(at.imag, step)] for name, at in self.joints.items()}
        links = {link: list(joints) for link, joints in family.members(TRACER in drawn).items()}
        table = {
            "format": 1,
            "type": "linkage",
            "input": INPUT,
            "output": family.output,
            "joints": drawn,
            "links": links,
        }
        if drawn.pop(SLIDE_WAY, None):
            angle = round(math.degrees(cmath.phase(self.joints[SLIDE_WAY] - self.joints["O"])), 9)
            table["slots"] = {family.output: {"joint": "B", "on": "ground", "angle": angle, "block": "block"}}
        return table

    def stored(self) -> dict[str, Any]:
        """Return it as a study's `chosen` table."""
        joints = {name: [float(f"{part:.12g}") for part in (at.real, at.imag)] for name, at in self.joints.items()}
        return {"family": self.family.name, "joints": joints, "turns": np.degrees(self.turns).round(7).tolist()}

    def resembles(self, other: "Design", task: Task) -> bool:
        """Tell whether another design is nearly this linkage. Where a function generator stands does not count."""
        mirrored = self.turns[-1] * other.turns[-1] < 0
        if other.family is not self.family or (mirrored and not (task.kind == "swing" and task.slides)):
            return False
        if mirrored:
            other = other._replace(joints={name: at.conjugate() for name, at in other.joints.items()})
        names = [name for name in self.joints if name != SLIDE_WAY]
        own, theirs = (np.array([each.joints[name] for name in names]) for each in (self, other))
        if not task.traced:
            own, theirs = ((each - each[0]) / (each[1] - each[0]) for each in (own, theirs))
        return bool(np.abs(own - theirs).max() <= _ALIKE * np.abs(own - own.mean()).max())
