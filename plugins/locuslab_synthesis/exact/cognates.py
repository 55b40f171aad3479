"""Roberts' cognates: the two other four-bars whose tracers follow the same curve."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..checking.candidate import Candidate, check
from ..checking.motion import StudySolver
from ..checking.proposal import Proposal
from ..design import Design
from ..families import FOURBAR, TRACER
from ..task import Task

_IN_LINE = 1e-3  # a tracer so near a pin of its coupler has a cognate of no size


class Cognate(NamedTuple):
    """One cognate, as its better input drives it."""

    candidate: Candidate | None
    fault: str
    """Why it does not serve, if it does not."""


def _ways(candidate: Candidate) -> Iterator[list[Design]]:
    """Yield for each cognate its designs: one for each of its two inputs that keeps going one way."""
    targets, whole = candidate.motion.targets, candidate.motion.whole
    o, a, q, b, p = (np.append(targets.joints[name], whole.joints[name]) for name in ("O", "A", "Q", "B", TRACER))
    ratio, count = (p[0] - a[0]) / (b[0] - a[0]), len(targets.inputs)
    third, travels = o + ratio * (q - o), np.abs(np.append(targets.inputs, whole.inputs) - targets.inputs[0])
    first_pins = o + ratio * (b - a), o + ratio * (b - o)
    second_pins = q - (1 - ratio) * (b - a), q - (1 - ratio) * (q - a)
    for pivot, (near, far), share in ((o, first_pins, ratio), (q, second_pins, 1 - ratio)):
        designs = []
        for own in ((pivot, near, third, far), (third, far, pivot, near)) if abs(share) > _IN_LINE else ():
            angles = np.angle((own[1] - own[0]) / (own[1][0] - own[0][0]))
            rough = np.interp(travels[:count], travels[count:], np.unwrap(angles[count:]))
            turns = angles[:count] + 2 * np.pi * np.rint((rough - angles[:count]) / (2 * np.pi))
            joints = {name: complex(at[0]) for name, at in zip(("O", "A", "Q", "B", TRACER), (*own, p))}
            designs += [Design(FOURBAR, joints, turns)] if (np.diff(turns) * turns[-1] > 0).all() else []
        yield designs


def cognates(candidate: Candidate, task: Task, solver: StudySolver) -> list[Cognate]:
    """Return the two cognates of a four-bar that follows a path, or none for any other candidate."""
    if task.kind != "path" or candidate.proposal.family != FOURBAR.name:
        return []
    found = []
    for designs in _ways(candidate):
        timed = [
            each for each in designs if task.timing is None or np.allclose(np.abs(each.turns), np.abs(task.timing))
        ]
        options = [Cognate(None, "its timing is another" if designs else "neither of its cranks can drive it through")]
        for checked in (check(Proposal.of(design), task, solver) for design in timed):
            fault = checked if isinstance(checked, str) else " and ".join(checked.breaches.values())
            options.insert(0, Cognate(None if isinstance(checked, str) else checked, fault))
        found.append(min(options, key=lambda each: (each.candidate is None, bool(each.fault))))
    return found
