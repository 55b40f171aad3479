"""Solve a synthesis: follow the chosen linkage at once, and then list each family's candidates as they are found."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

from locuslab.plugin import ANGLE, Control, Problem, Progress, Request, StudyError, Values, capitalised

from .advice import nearest_unbounded, obstacle, remedy
from .answer import Answer, SynthesisResult
from .checking.candidate import Candidate, check
from .checking.motion import StudySolver
from .checking.proposal import Proposal
from .exact.cognates import cognates
from .exact.dyads import displacements_of
from .exact.fourbars import ExactFourBar, exact_fourbar
from .families import FAMILIES, FOURBAR
from .searches import Searches, ranked
from .sources import FamilySource, SketchSource, Source, chosen_of
from .stating.reading import families_of, left_out, task_of
from .task import Task

MOST_CANDIDATES = 24
_POOR = 0.1  # of the task's size: an error beyond it is worth an explanation
_HOPELESS = 30, 0.03  # times the best error, and a share of the size, beyond both of which a candidate is not listed


class Solving:
    """One solve of a study."""

    def __init__(self, problem: Problem, p: Values, request: Request, searches: Searches, control: Control) -> None:
        self._problem, self._p, self._request, self._searches = problem, p, request, searches
        self._solver, self._warnings = StudySolver(request.read_study, control, not request.hurried), list[str]()

    def _result(self, answer: Answer, refusal: StudyError | None = None) -> SynthesisResult:
        return SynthesisResult(self._problem, self._p, self._request, answer, self._warnings, refusal)

    def steps(self) -> Generator[Any, None, SynthesisResult]:
        """Yield the partial results and the progress, and return the last result."""
        p = self._p
        try:
            sketch = SketchSource(p.linkage, p.tracer, p.linkage.settings) if p.linkage else None
            mechanism = sketch.adjustable().mechanism if sketch else None
            slides = bool(mechanism and mechanism.variables[mechanism.inputs[0]].unit != ANGLE)
            self._task = task_of(p, self._request.length_unit, slides)
            if self._task.closed and not self._task.full_turn:
                self._warnings.append(
                    "The input may rock, so the stretch from the last point to the first is left out."
                )
            self._sources: Sequence[Source] = [sketch] if sketch else self._families()
            return (yield from self._search())
        except StudyError as error:
            stated = {"path": p.points or p.drawing, "poses": p.poses}.get(p.task, True)
            self._warnings += [f"{capitalised(error.key.replace('_', ' '))}: {error.cause}."] if stated else []
            return self._result(Answer(), error)

    def _families(self) -> list[Source]:
        families = families_of(self._p, self._task)
        if not self._task.slides and (words := left_out([FAMILIES[name] for name in self._p.families], families)):
            self._warnings.append(f"{words}.")
        return [*map(FamilySource, families)]

    def _search(self) -> Generator[Any, None, SynthesisResult]:
        task, solver = self._task, self._solver
        answer = Answer(task, moves=displacements_of(task) if FamilySource(FOURBAR) in self._sources else None)
        answer = replace(answer, by_hand=self._by_hand(answer))
        followed = answer.by_hand.candidate if answer.by_hand else self._followed()
        if self._request.hurried:
            return self._result(replace(answer, shown=followed))
        answer = replace(answer, exact=self._exact(answer))
        found = [each.candidate for each in answer.exact if each.candidate]
        for done, source in enumerate(self._sources):
            if not self._searches.known(source, task):
                yield self._result(self._listing(answer, found, followed))
                yield Progress(done / len(self._sources), f"Searching: {source.title}")
            found += self._searches.of(source, task, solver)
        answer = self._listing(answer, found, followed)
        if not answer.candidates or answer.candidates[0].error(task) > _POOR:
            nearest = None if answer.by_hand else min(found, key=self._badness, default=None)
            answer = replace(answer, shown=answer.shown or nearest)
            yield self._result(answer)
            family = answer.shown and answer.shown.proposal.family
            source = next((each for each in self._sources if each.name == family), self._sources[0])
            self._warnings.append((yield from obstacle(answer, task, source, self._searches, solver)))
            if not (answer.shown or answer.by_hand):
                answer = replace(answer, shown=nearest_unbounded(task, source, self._searches, solver))
        if answer.by_hand and answer.by_hand.fault:
            answer = replace(answer, remedy=remedy(answer.by_hand, answer.candidates, task, solver))
        twins = cognates(answer.shown, task, solver) if answer.shown else []
        return self._result(replace(answer, finished=True, cognates=twins))

    def _badness(self, candidate: Candidate) -> tuple[int, float]:
        return len(candidate.breaches), candidate.error(self._task)

    def _listing(self, answer: Answer, found: Sequence[Candidate], followed: Candidate | None) -> Answer:
        task = self._task
        sound = ranked((each for each in found if not each.breaches), task)
        limit = max(_HOPELESS[0] * sound[0].error(task), _HOPELESS[1]) if sound else 0.0
        shared = max(MOST_CANDIDATES // len(self._sources), 1)
        families = [each.proposal.family for each in sound]
        listed = [
            each
            for index, each in enumerate(sound)
            if (families[:index].count(families[index]) < shared or each.remark) and each.error(task) <= limit
        ]
        if answer.by_hand:
            return replace(answer, candidates=listed, shown=followed)
        if followed and not followed.breaches:
            same = (each for each in listed if _coincide(each, followed, task))
            return replace(answer, candidates=listed, shown=next(same, followed))
        return replace(answer, candidates=listed, shown=listed[0] if listed else followed)

    def _followed(self) -> Candidate | None:
        """Return the chosen linkage, or in a drag the last one shown, as it meets the task now."""
        chosen, task, previous = self._p.chosen, self._task, self._request.previous
        if not chosen and isinstance(previous, SynthesisResult) and previous.answer.shown:
            chosen = chosen_of(previous.answer.shown.proposal.chosen)
        source = next((each for each in self._sources if chosen and each.name == chosen.family), None)
        if source is None or len(chosen.turns) != len(task) or not chosen.turns[-1]:
            return None
        for each in self._searches.of(source, task, self._solver) if self._searches.known(source, task) else ():
            if _is_stored_as(each.proposal, chosen):
                return each
        proposal = source.follow(chosen, task, self._solver.control, self._request.hurried)
        checked = proposal and check(proposal, task, self._solver)
        return checked if isinstance(checked, Candidate) else None

    def _by_hand(self, answer: Answer) -> ExactFourBar | None:
        if not (answer.moves and self._p.pivots):
            return None
        driver, follower = (answer.moves.dyad_near(complex(*pivot)) for pivot in self._p.pivots)
        if not (driver and follower):
            self._warnings.append("No dyad with finite pins has its pivot there, so no exact four-bar is shown.")
            return None
        return exact_fourbar(answer.moves, driver, follower, self._task, self._solver)

    def _exact(self, answer: Answer) -> list[ExactFourBar]:
        if not answer.moves or len(self._task) != 5:
            return []
        dyads, proved = answer.moves.dyads
        self._warnings += [] if proved else ["These poses are a special case, so further dyads may exist."]
        return [exact_fourbar(answer.moves, *pair, self._task, self._solver) for pair in permutations(dyads, 2)]


def _coincide(one: Candidate, other: Candidate, task: Task) -> bool:
    """Tell whether two candidates are one linkage, but for the last digits of a fit."""
    if one is other or one.proposal.family != other.proposal.family:
        return one is other
    own, theirs = (each.motion.targets.joints for each in (one, other))
    return max(abs(own[name][0] - theirs[name][0]) for name in own) < (2e-3 if one.proposal.design else 0.02) * one.size


def _is_stored_as(proposal: Proposal, chosen: Values) -> bool:
    own = proposal.chosen
    joints = {name: list(at) for name, at in vars(chosen.joints).items()}
    return own["turns"] == list(chosen.turns) and own.get("joints", {}) == joints and own.get("start") == chosen.start
