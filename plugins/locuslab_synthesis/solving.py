"""Solve a synthesis: follow the chosen linkage at once, and then list each family's candidates as they are found."""

import math
import threading
from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from locuslab.plugin import ANGLE, Control, Problem, Progress, Request, StudyError, Values, capitalised, listed

from .answer import Answer, SynthesisResult
from .checking.candidate import EXACT, Candidate, check
from .checking.motion import Engine
from .checking.proposal import Proposal
from .exact.cognates import cognates
from .exact.dyads import displacements_of
from .exact.fourbars import ExactFourBar, exact_fourbar
from .families import FAMILIES, FOURBAR
from .fitting.search import refit
from .sources import FamilySource, SketchSource, Source, chosen_of
from .stating.reading import families_of, left_out, task_of
from .task import BOUNDS, Task

MOST_CANDIDATES = 24
_SEARCHES_KEPT = 24
_POOR = 0.1  # of the task's size: an error beyond it is worth an explanation
_HOPELESS = 30, 0.03  # times the best error, and a share of the size, beyond both of which a candidate is not listed


class Searches:
    """The checked linkages of the latest searches, so that choosing a card or adding a family repeats none."""

    def __init__(self) -> None:
        self._found: dict[tuple[Source, Task], list[Candidate]] = {}
        self._lock = threading.Lock()

    def known(self, source: Source, task: Task) -> bool:
        return (source, task) in self._found

    def of(self, source: Source, task: Task, engine: Engine) -> list[Candidate]:
        """Return a source's linkages that have no defect, even those that break a bound."""
        if (found := self._found.get((source, task))) is None:
            checked = (check(proposal, task, engine) for proposal in source.search(task, engine.control))
            found = _ranked((each for each in checked if isinstance(each, Candidate)), task)
            best = next((each for each in found if not each.breaches), None)
            twins = [each.candidate for each in cognates(best, task, engine) if not each.fault] if best else []
            found = _with_cognates(found, best, [*filter(None, twins)], task)
            with self._lock:
                self._found = dict([*self._found.items(), ((source, task), found)][-_SEARCHES_KEPT:])
        return found


def alike(one: Candidate, other: Candidate, task: Task) -> bool:
    """Tell whether two candidates are nearly one linkage."""
    if one.proposal.design and other.proposal.design:
        return one.proposal.design.resembles(other.proposal.design, task)
    own, theirs = (np.array([at[0] for at in each.motion.targets.joints.values()]) for each in (one, other))
    return one.proposal.family == other.proposal.family and np.abs(own - theirs).max() < 0.05 * one.size


def _ranked(candidates: Iterable[Candidate], task: Task) -> list[Candidate]:
    """Return distinct candidates, those within the bounds first, and then by their errors."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda each: (bool(each.breaches), each.rank(task))):
        kept += [] if any(alike(candidate, other, task) for other in kept) else [candidate]
    return kept


def _with_cognates(
    found: list[Candidate], best: Candidate | None, twins: list[Candidate], task: Task
) -> list[Candidate]:
    others = [each for each in found if each is best or not any(alike(each, twin, task) for twin in twins)]
    return [*others, *(twin._replace(remark="cognate") for twin in twins)]


class Solving:
    """One solve of a study."""

    def __init__(self, problem: Problem, p: Values, request: Request, searches: Searches, control: Control) -> None:
        self._problem, self._p, self._request, self._searches = problem, p, request, searches
        self._engine, self._warnings = Engine(request.read_study, control, not request.hurried), list[str]()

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
        task, engine = self._task, self._engine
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
            found += self._searches.of(source, task, engine)
        answer = self._listing(answer, found, followed)
        if not answer.candidates or answer.candidates[0].error(task) > _POOR:
            nearest = None if answer.by_hand else min(found, key=self._badness, default=None)
            answer = replace(answer, shown=answer.shown or nearest)
            yield self._result(answer)
            self._warnings.append((yield from self._obstacle(answer)))
        if answer.by_hand and answer.by_hand.fault:
            answer = replace(answer, remedy=self._remedy(answer.by_hand, answer.candidates))
        twins = cognates(answer.shown, task, engine) if answer.shown else []
        return self._result(replace(answer, finished=True, cognates=twins))

    def _badness(self, candidate: Candidate) -> tuple[int, float]:
        return len(candidate.breaches), candidate.error(self._task)

    def _listing(self, answer: Answer, found: Sequence[Candidate], followed: Candidate | None) -> Answer:
        task = self._task
        sound = _ranked((each for each in found if not each.breaches), task)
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
        for each in self._searches.of(source, task, self._engine) if self._searches.known(source, task) else ():
            if _is_stored_as(each.proposal, chosen):
                return each
        proposal = source.follow(chosen, task, self._engine.control, self._request.hurried)
        checked = proposal and check(proposal, task, self._engine)
        return checked if isinstance(checked, Candidate) else None

    def _by_hand(self, answer: Answer) -> ExactFourBar | None:
        if not (answer.moves and self._p.pivots):
            return None
        driver, follower = (answer.moves.dyad_near(complex(*pivot)) for pivot in self._p.pivots)
        if not (driver and follower):
            self._warnings.append("No dyad with finite pins has its pivot there, so no exact four-bar is shown.")
            return None
        return exact_fourbar(answer.moves, driver, follower, self._task, self._engine)

    def _exact(self, answer: Answer) -> list[ExactFourBar]:
        if not answer.moves or len(self._task) != 5:
            return []
        dyads, proved = answer.moves.dyads
        self._warnings += [] if proved else ["These poses are a special case, so further dyads may exist."]
        return [exact_fourbar(answer.moves, *pair, self._task, self._engine) for pair in permutations(dyads, 2)]

    def _remedy(self, rejected: ExactFourBar, candidates: Sequence[Candidate]) -> Candidate | None:
        """Return the sound four-bar whose pins are nearest a rejected one's: its own fit, or one that is listed."""
        design, task = rejected.design, self._task
        turns = math.copysign(1, design.turns[-1]) * np.sort(np.abs(design.turns))
        with np.errstate(all="ignore"):
            own = (
                refit(design._replace(turns=turns), task, self._engine.control)
                if rejected.result or rejected.candidate
                else None
            )
        fitted = check(Proposal.of(own), task, self._engine) if own and math.isfinite(own.size) else ""
        fourbars = [each for each in (fitted, *candidates) if isinstance(each, Candidate) and not each.breaches]
        fourbars = [each for each in fourbars if each.proposal.family == FOURBAR.name]
        tolerable = 10 * min((each.error(task) for each in fourbars), default=0) + 10 * EXACT

        def distance(candidate: Candidate) -> float:
            return sum(abs(candidate.motion.targets.joints[name][0] - at) for name, at in design.joints.items())

        return min((each for each in fourbars if each.error(task) <= tolerable), key=distance, default=None)

    def _obstacle(self, answer: Answer) -> Generator[Progress, None, str]:
        """Say why nothing meets the task, or why the best is poor, by searching again with each bound lifted."""
        task, best, culprits = self._task, next(iter(answer.candidates), None), []
        source = next(
            (each for each in self._sources if answer.shown and each.name == answer.shown.proposal.family),
            self._sources[0],
        )
        for bound in task.stated_bounds():
            yield Progress(None, f"Trying without {BOUNDS[bound]}")
            lifted = replace(task.without(bound), link_tolerance=None)
            errors = [each.error(task) for each in self._searches.of(source, lifted, self._engine) if not each.breaches]
            culprits += [BOUNDS[bound]] if errors and (best is None or min(errors) < best.error(task) / 2) else []
        which = "it" if len(culprits) == 1 else "any one of them"
        blame = f"What is in the way is {' or '.join(culprits)}: without {which}"
        others = "Try other families" if self._p.linkage is None else "Unlock more of the linkage"
        if best:
            advice = f"{blame}, the error more than halves." if culprits else f"No one bound is in the way. {others}."
            return f"Even the best linkage is far from the targets. {advice}"
        wider = ", or wider tolerances" if np.isfinite([*task.tolerances, task.angle_tolerance]).any() else ""
        advice = f"{blame}, one does." if culprits else f"No one bound is in the way. {others}{wider}."
        faults = list(answer.shown.breaches.values()) if answer.shown else []
        return f"No linkage was found that meets the task. {advice}" + (
            f" In the nearest miss, {listed(faults)}." if faults else ""
        )


def _coincide(one: Candidate, other: Candidate, task: Task) -> bool:
    """Tell whether two candidates are one linkage, but for the last digits of a fit."""
    if one is other or one.proposal.family != other.proposal.family:
        return one is other
    own, theirs = (each.motion.targets.joints for each in (one, other))
    return max(abs(own[name][0] - theirs[name][0]) for name in own) < 2e-3 * one.size


def _is_stored_as(proposal: Proposal, chosen: Values) -> bool:
    own = proposal.chosen
    joints = {name: list(at) for name, at in vars(chosen.joints).items()}
    return own["turns"] == list(chosen.turns) and own.get("joints", {}) == joints and own.get("start") == chosen.start
