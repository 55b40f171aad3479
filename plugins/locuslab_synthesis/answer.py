"""What a synthesis has found, and the result that holds it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from locuslab.plugin import CurveResult, Problem, Request, Result, StudyError, Values

from .checking.candidate import Candidate, outputs
from .exact.cognates import Cognate
from .exact.dyads import Displacements
from .exact.fourbars import ExactFourBar
from .task import Task


@dataclass(frozen=True, eq=False)
class Answer:
    """The candidates so far, and the linkage that is in the viewport."""

    task: Task | None = None
    candidates: Sequence[Candidate] = ()
    """Sound and within the bounds, the best first. They depend on the task alone."""
    shown: Candidate | None = None
    """A listed one, or the chosen one as it has followed the task, or the nearest miss."""
    finished: bool = False
    moves: Displacements | None = None
    by_hand: ExactFourBar | None = None
    """The exact four-bar whose pivots the user has placed."""
    remedy: Candidate | None = None
    """If that is rejected, the nearest sound linkage."""
    exact: Sequence[ExactFourBar] = ()
    """With five poses, every four-bar that two of the dyads make."""
    cognates: Sequence[Cognate] = ()
    """Those of the one that is shown."""

    @property
    def linkage(self) -> CurveResult | None:
        """The solved study that is in the viewport."""
        return self.shown.motion.result if self.shown else self.by_hand.result if self.by_hand else None


class SynthesisResult(Result):
    """The answer to a synthesis. Its one branch is the motion of the linkage that is shown."""

    def __init__(
        self,
        problem: Problem,
        settings: Values,
        request: Request,
        answer: Answer,
        warnings: Sequence[str] = (),
        refusal: StudyError | None = None,
    ) -> None:
        super().__init__(problem, settings, request, warnings)
        self._answer, self.refusal = answer, refusal
        if linkage := answer.linkage:
            self.branches, self.ranges = linkage.branches[:1], linkage.ranges

    @property
    def answer(self) -> Answer:
        return self._answer

    @property
    def solved(self) -> bool:
        return bool(self.branches)

    def study_of(self, candidate: Candidate) -> dict[str, Any]:
        """Return a candidate as a `linkage` study, with its stroke and with the target as an overlay."""
        task, proposal, p = self._answer.task, candidate.proposal, self.settings
        assert task
        title = f"{proposal.title} for {self.title}"[:200] if self.title else proposal.title
        if task.kind == "poses":
            target: dict[str, Any] = {"poses": [*map(list, p.poses)], "outline": [*map(list, p.outline)]}
        elif task.kind == "path":
            target = {"points": _pairs(task.points), "closed": task.closed}
        else:
            target = {"marks": _pairs(output_marks(candidate, task))}
        named = {"format": 1, "type": "linkage", "title": title}
        slow = {"speed": 0} if task.kind == "poses" and not task.full_turn else {}  # such as a lid, or a fixture
        return named | candidate.motion.study.to_dict() | slow | {"target": target}

    def to_dict(self) -> dict[str, Any]:
        answer, task = self._answer, self._answer.task
        fields: dict[str, Any] = {"candidates": [], "chosen": None, "nearest_miss": None}
        if task:
            fields["candidates"] = [each.to_dict(task, self.study_of(each)) for each in answer.candidates]
        if task and answer.shown:
            key = "nearest_miss" if answer.shown.breaches else "chosen"
            fields[key] = answer.shown.to_dict(task, self.study_of(answer.shown))
        if task and answer.moves and len(task) == 5:
            turn = np.exp(-1j * np.radians(self.settings.poses[0][2]))
            pins = ([dyad.fixed, (dyad.moving - task.points[0]) * turn] for dyad in answer.moves.dyads[0])
            fields["dyads"] = [dict(zip(("fixed", "moving"), _pairs(np.array(own)))) for own in pins]
        return super().to_dict() | fields


def output_marks(candidate: Candidate, task: Task) -> np.ndarray:
    """Return where a function generator's output pin should be at each target."""
    motion = candidate.motion
    p, joints = motion.study.settings, motion.targets.joints
    if task.slides:
        pins = joints[p.slots[p.output].joint if p.output in p.slots else p.cylinders[p.output].joints[1]]
        travels = outputs(task, motion, motion.targets)
        far = np.abs(travels).argmax()
        return pins - candidate.misses * (pins[far] - pins[0]) / (travels[far] or 1.0)
    pivot, pin = (joints[name] for name in (p.links[p.output] * 2)[:2])
    return pivot + (pin - pivot) * np.exp(-1j * candidate.misses)


def _pairs(points: np.ndarray) -> list[list[float]]:
    return [[point.real, point.imag] for point in points.tolist()]
