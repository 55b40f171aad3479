"""The limits of the joints' travel. They do not stop a motion, which is only checked against them."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from locuslab.plugin import Branch, Values, excerpt

from .model.chain import PRISMATIC, Chain
from .model.systems import TIME

_SLACK = 1e-6  # radians, or sizes of the chain: a move may end exactly on a limit


class Limit(NamedTuple):
    """One end of a joint's travel. Its `value` is that of the `coordinate`, in radians or in the length unit."""

    joint: str
    coordinate: str
    slides: bool
    value: float
    outwards: float
    """A small step beyond it: negative for a lower limit."""

    def first_passed(self, branch: Branch, turns: Mapping[str, float]) -> float | None:
        """Solve for the first time at which a motion is beyond it. `turns` are added to the branch's angles."""
        beyond = self.value + self.outwards - turns[self.coordinate]
        if (branch[self.coordinate][0] - beyond) * self.outwards > 0:
            return 0.0
        in_any_turn = branch.at_values(self.coordinate, [beyond])
        times = in_any_turn[TIME][abs(in_any_turn[self.coordinate] - beyond) < math.pi]
        return float(times[0]) if len(times) else None

    def warning(self, t: float, length_unit: str) -> str:
        """Return the words for a motion that is first beyond it at the time `t`."""
        value = f"{self.value:.4g} {length_unit}" if self.slides else f"{math.degrees(self.value):.4g}°"
        limit = f"its {'upper' if self.outwards > 0 else 'lower'} limit of {value}"
        what = f"passes {limit} at t = {t:.3g} s" if t else f"starts beyond {limit}"
        return f"{excerpt(self.joint)} {what}. That counts from the drawn pose, and does not stop the motion."


def limits_of(p: Values, chain: Chain) -> Iterator[Limit]:
    """Yield each limit that a study states."""
    for joint in (joint for joint in chain.joints if joint.name in p.limits):
        slides = joint.kind == PRISMATIC
        for end, side in zip(p.limits[joint.name], (-1, 1)):
            value, slack = (end, _SLACK * chain.size) if slides else (math.radians(end), _SLACK)
            yield Limit(joint.name, joint.coordinates[0], slides, value, side * slack)
