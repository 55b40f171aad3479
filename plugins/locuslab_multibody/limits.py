"""The limits of the joints' travel. They do not stop a motion, which is only checked against them."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from locuslab.plugin import Branch, StudyError, Values, excerpt

from .model.chain import PRISMATIC, REVOLUTE, Chain
from .model.parts import index_of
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
        return f"{excerpt(self.joint)} {what}. The motion and the loads are those without that limit."


def limits_of(p: Values, chain: Chain) -> Iterator[Limit]:
    """Yield each limit that a study states. Raises `StudyError`."""
    for number, row in enumerate(p.limits):
        key = f"limits.{number}"
        joint = chain.joints[index_of(row.joint, [each.name for each in chain.joints], "joint", f"{key}.joint")]
        if joint.kind not in (REVOLUTE, PRISMATIC):
            cause = f"{excerpt(joint.name)} is {joint.kind}; only a revolute or a prismatic joint has limits"
            raise StudyError(cause, f"{key}.joint")
        if row.low > row.high:
            raise StudyError(f"must be at least the lower limit, {row.low:g}, not {row.high:g}", f"{key}.high")
        slides = joint.kind == PRISMATIC
        for end, side in ((row.low, -1), (row.high, 1)):
            value, slack = (end, _SLACK * chain.size) if slides else (math.radians(end), _SLACK)
            yield Limit(joint.name, joint.coordinates[0], slides, value, side * slack)
