"""A proposal's motion through a task, as the engine traces it."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Control, CurveResult, Floats, HeldStudy, Job, Request, StudyError

from ..task import Points, Task
from .proposal import Proposal

_POSES = 240  # along a whole motion
_REACHED = 1e-6  # of a radian or of the travel


class StudySolver(NamedTuple):
    """What solves other studies for a synthesis."""

    read: Callable[[Mapping[str, Any]], HeldStudy]
    control: Control
    proves: bool = True
    """Whether it searches for every circuit, and so proves that the one it traced is whole."""

    def solve(self, study: HeldStudy) -> Any:
        """Return a linkage's result. That is no `CurveResult` if it does not move."""
        search = self.proves and study.problem.searches(study.settings)
        request = Request(search=search, control=self.control, length_unit=study.length_unit, hurried=not self.proves)
        answer = study.problem.solve(study.settings, request)
        return answer.run(self.control) if isinstance(answer, Job) else answer


class Poses(NamedTuple):
    """Solved poses at some values of the input."""

    inputs: Floats
    places: Floats
    """(poses, variables)."""
    joints: Mapping[str, Points]


class Motion(NamedTuple):
    """A motion that passes all the targets' inputs with no dead point."""

    study: HeldStudy
    result: CurveResult
    targets: Poses
    whole: Poses
    """At even steps, from the first target through all the motion that is used."""
    least_transmission: float
    """NaN if the linkage has no transmission angle."""


def trace_motion(
    proposal: Proposal, task: Task, solver: StudySolver, table: Mapping[str, Any] | None = None
) -> Motion | str:
    """Return a proposal's motion, or why it has none that serves. A `table` takes the place of its study."""
    if (np.diff(proposal.turns) * np.sign(proposal.turns[-1])).min() < -_REACHED:
        return "it passes the targets in another order"
    if task.full_turn and abs(proposal.turns[-1]) > math.tau + _REACHED:
        return "it takes more than one turn to pass the targets in their order"
    try:
        study = solver.read(table or proposal.study(task))
        result = solver.solve(study)
    except StudyError as error:
        return f"it cannot be built ({error.cause})"
    if not (isinstance(result, CurveResult) and result.problem.start(result)):
        return "it does not move"
    branch, input = result.branches[0], study.settings.input
    if branch.folds(input) or branch.crossings():
        return "its input does not turn fully" if task.full_turn else "it meets a dead point on the way"
    if task.full_turn and not (branch.closed and abs(abs(branch[input][-1] - branch[input][0]) - math.tau) < _REACHED):
        return "its motion does not repeat with each turn of the input"
    first = float(branch.at_length(branch.seed_arc)[input])
    travel = math.copysign(math.tau, proposal.turns[-1]) if task.full_turn else proposal.turns[-1]
    wanted = first + np.append(proposal.turns, np.linspace(0, travel, _POSES + 1))
    solved = branch, branch.at_values(input, wanted)
    rows, gaps = _nearest(np.concatenate([each[input] for each in solved]), wanted, task.full_turn)
    if gaps.max() > _REACHED * max(1, abs(travel)):
        return "it stops short of the last target"
    places = np.concatenate([each.points for each in solved])[rows]
    names = list(study.settings.joints)
    joints = np.hstack([np.concatenate([each[f"joints.{name}"] for each in solved]) for name in names])
    joints = np.ascontiguousarray(joints[rows]).view(complex)
    targets, whole = (
        Poses(wanted[part], places[part], dict(zip(names, joints[part].T)))
        for part in (slice(len(task)), slice(len(task), None))
    )
    return Motion(study, result, targets, whole, _least_transmission(result, solved))


def _nearest(values: Floats, wanted: Floats, periodic: bool) -> tuple[np.ndarray, Floats]:
    """Return the index of the value that is nearest each wanted one, and how far off it is."""
    keys, wanted = (values % math.tau, wanted % math.tau) if periodic else (values, wanted)
    order = keys.argsort()
    after = keys[order].searchsorted(wanted)
    rows = order[np.array([after - 1, after]) % len(order)]
    gaps = np.abs(keys[rows] - wanted)
    gaps = np.minimum(gaps, math.tau - gaps) if periodic else gaps
    return np.where(gaps[0] <= gaps[1], *rows), gaps.min(axis=0)


def _least_transmission(result: CurveResult, solved: tuple[Any, ...]) -> float:
    """The least angle of any dyad, and of the output if some loops are no dyads."""
    quantities = result.problem.quantities(result)
    angles = [each for each in quantities if each.name.endswith(".transmission")]
    if 2 * len(angles) + 1 < len(result.variables):
        angles += [each for each in quantities if each.name == "transmission.angle"]
    return min((float(np.min(each.read(points))) for each in angles for points in solved), default=math.nan)
