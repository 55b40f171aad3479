"""The four-bar that two dyads make, and why it fails if it does."""

import math
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import CurveResult, StudyError

from ..checking.candidate import Candidate, check
from ..checking.motion import StudySolver
from ..checking.proposal import Proposal
from ..design import Design
from ..families import FOURBAR, INPUT, TRACER
from ..task import Task
from .dyads import Displacements, Dyad

_SAME_POSE = 1e-5  # of the size


class ExactFourBar(NamedTuple):
    """A four-bar that can be assembled in every pose. The first dyad drives it."""

    dyads: tuple[Dyad, Dyad]
    design: Design
    candidate: Candidate | None
    """None if it has a defect."""
    fault: str
    """Its defect, or else the bounds that it breaks. It is sound if there is none."""
    result: Any
    """Its own circuit, if it has a defect."""


def crank_turns(pins: Any) -> Any:
    """Return a crank's turns to its (..., poses) pins, the way round that meets the second pose before the last."""
    turns = np.angle(pins / pins[..., :1]) % math.tau
    turns[..., 0] = 0.0
    return np.where(turns[..., 1:2] < turns[..., -1:], turns, -(-turns % math.tau)) + 0.0


def exact_fourbar(moves: Displacements, driver: Dyad, follower: Dyad, task: Task, solver: StudySolver) -> ExactFourBar:
    """Join two dyads, and have the engine say whether the four-bar passes the poses."""
    pins = {"A": moves.images(driver.moving), "B": moves.images(follower.moving)}
    joints = {"O": driver.fixed, "A": driver.moving, "Q": follower.fixed, "B": follower.moving}
    joints = {name: joints[name] for name in "OAQB"} | {TRACER: complex(task.points[0])}
    design, dyads = Design(FOURBAR, joints, crank_turns(pins["A"] - driver.fixed)), (driver, follower)
    if min(abs(driver.fixed - follower.fixed), abs(driver.moving - follower.moving)) < _SAME_POSE * task.size:
        return ExactFourBar(dyads, design, None, "its two dyads are one and the same", None)
    try:
        whole = solver._replace(proves=False).solve(solver.read({**design.table(), "length_unit": task.length_unit}))
    except StudyError as error:
        return ExactFourBar(dyads, design, None, f"it cannot be built ({error.cause})", None)
    moving = isinstance(whole, CurveResult) and whole.problem.start(whole)
    defect = _defect(whole, design, pins) if moving else "it does not move"
    if isinstance(checked := defect or check(Proposal.of(design), task, solver), str):
        return ExactFourBar(dyads, design, None, checked, whole if moving else None)
    return ExactFourBar(dyads, design, checked, " and ".join(checked.breaches.values()), None)


def _defect(result: CurveResult, design: Design, pins: dict[str, Any]) -> str:
    """Find each pose on the drawn circuit, and name the first circuit, branch or order defect."""
    branch, arcs = result.branches[0], []
    for number, (crank_pin, pin) in enumerate(zip(pins["A"], pins["B"]), 1):
        there = branch.at_value(INPUT, float(np.angle(crank_pin - design.joints["O"])))
        gap, arc = min(((abs(complex(*each["joints.B"]) - pin), each.arc) for each in there), default=(math.inf, 0.0))
        if gap > _SAME_POSE * design.size:
            return f"pose {number} is on the other circuit"
        arcs.append(arc)
    dead = sorted(point.arc for point in (*branch.folds(INPUT), *branch.crossings()))
    stretches = np.searchsorted(dead, arcs) % max(len(dead), 1)
    if (changes := np.flatnonzero(np.diff(stretches))).size:
        return f"a dead point lies between poses {changes[0] + 1} and {changes[0] + 2}"
    along = (np.array(arcs) - (dead[stretches[0] - 1] if dead else arcs[0])) % branch.length
    ways = [along.argsort(), (-along if dead else -along % branch.length).argsort()]
    order = min(ways, key=lambda way: int(np.abs(way - np.arange(len(way))).sum()))
    if (np.diff(order) != 1).any():
        return f"it meets the poses in the order {', '.join(str(index + 1) for index in order)}"
    return ""
