"""Search one source for candidates, check and rank them, and keep the latest answers."""

import threading
from collections.abc import Iterable

import numpy as np

from .checking.candidate import Candidate, check
from .checking.motion import StudySolver
from .exact.cognates import cognates
from .sources import Source
from .task import Task

_CANDIDATES_KEPT = 96  # each holds its traced circuits


class Searches:
    """The checked linkages of the latest searches, so that choosing a card or adding a family repeats none."""

    def __init__(self) -> None:
        self._found: dict[tuple[Source, Task], list[Candidate]] = {}
        self._lock = threading.Lock()

    def known(self, source: Source, task: Task) -> bool:
        return (source, task) in self._found

    def of(self, source: Source, task: Task, solver: StudySolver) -> list[Candidate]:
        """Return a source's linkages that have no defect, even those that break a bound."""
        if (found := self._found.get((source, task))) is None:
            checked = (check(proposal, task, solver) for proposal in source.search(task, solver.control))
            found = ranked((each for each in checked if isinstance(each, Candidate)), task)
            best = next((each for each in found if not each.breaches), None)
            twins = [each.candidate for each in cognates(best, task, solver) if not each.fault] if best else []
            found = _with_cognates(found, best, [*filter(None, twins)], task)
        self._keep((source, task), found)
        return found

    def _keep(self, key: tuple[Source, Task], found: list[Candidate]) -> None:
        """Make a search the latest, and forget those that have gone unused for the longest."""
        with self._lock:
            kept = [*(each for each in self._found.items() if each[1] is not found), (key, found)]
            while len(kept) > 1 and sum(max(len(own), 1) for _, own in kept) > _CANDIDATES_KEPT:
                del kept[0]
            self._found = dict(kept)


def alike(one: Candidate, other: Candidate, task: Task) -> bool:
    """Tell whether two candidates are nearly one linkage."""
    if one.proposal.design and other.proposal.design:
        return one.proposal.design.resembles(other.proposal.design, task)
    own, theirs = (np.array([at[0] for at in each.motion.targets.joints.values()]) for each in (one, other))
    return one.proposal.family == other.proposal.family and np.abs(own - theirs).max() < 0.05 * one.size


def ranked(candidates: Iterable[Candidate], task: Task) -> list[Candidate]:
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
