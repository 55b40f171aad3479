"""What to do when a synthesis falls short: the bound that is in the way, or the nearest sound four-bar."""

import math
from collections.abc import Generator, Sequence
from dataclasses import replace

import numpy as np

from locuslab.plugin import Progress, listed

from .answer import Answer
from .checking.candidate import EXACT, Candidate, check
from .checking.motion import StudySolver
from .checking.proposal import Proposal
from .exact.fourbars import ExactFourBar
from .families import FOURBAR
from .fitting.search import refit
from .searches import Searches
from .sources import SketchSource, Source
from .task import BOUNDS, Task


def remedy(
    rejected: ExactFourBar, candidates: Sequence[Candidate], task: Task, solver: StudySolver
) -> Candidate | None:
    """Return the sound four-bar whose pins are nearest a rejected one's: its own fit, or one that is listed."""
    design = rejected.design
    turns = math.copysign(1, design.turns[-1]) * np.sort(np.abs(design.turns))
    with np.errstate(all="ignore"):
        own = (
            refit(design._replace(turns=turns), task, solver.control) if rejected.result or rejected.candidate else None
        )
    fitted = check(Proposal.of(own), task, solver) if own and math.isfinite(own.size) else ""
    fourbars = [each for each in (fitted, *candidates) if isinstance(each, Candidate) and not each.breaches]
    fourbars = [each for each in fourbars if each.proposal.family == FOURBAR.name]
    tolerable = 10 * min((each.error(task) for each in fourbars), default=0) + 10 * EXACT

    def distance(candidate: Candidate) -> float:
        return sum(abs(candidate.motion.targets.joints[name][0] - at) for name, at in design.joints.items())

    return min((each for each in fourbars if each.error(task) <= tolerable), key=distance, default=None)


def obstacle(
    answer: Answer, task: Task, source: Source, searches: Searches, solver: StudySolver
) -> Generator[Progress, None, str]:
    """Say why nothing meets the task, or why the best is poor, by searching again with each bound lifted."""
    best, culprits = next(iter(answer.candidates), None), []
    for bound in task.stated_bounds():
        yield Progress(None, f"Trying without {BOUNDS[bound]}")
        errors = [each.error(task) for each in searches.of(source, _lifted(task, bound), solver) if not each.breaches]
        culprits += [BOUNDS[bound]] if errors and (best is None or min(errors) < best.error(task) / 2) else []
    which, blamed = "it" if len(culprits) == 1 else "any one of them", f"What is in the way is {' or '.join(culprits)}"
    others = (
        "Unlock more of the linkage, or sketch another" if isinstance(source, SketchSource) else "Try other families"
    )
    if best:
        poor = "Even the best linkage is far from the targets"
        if culprits:
            return f"{blamed}: without {which}, the error more than halves. {poor}."
        return f"{poor}. No one bound is in the way. {others}."
    wider = ", or wider tolerances" if np.isfinite([*task.tolerances, task.angle_tolerance]).any() else ""
    advice = f"No one bound is in the way. No linkage was found that meets the task. {others}{wider}."
    if culprits:
        advice = f"{blamed}: no linkage was found that meets the task, but without {which} one does."
    faults = list(answer.shown.breaches.values()) if answer.shown else []
    return advice + (f" In the nearest miss, {listed(faults)}." if faults else "")


def nearest_unbounded(task: Task, source: Source, searches: Searches, solver: StudySolver) -> Candidate | None:
    """Return the best linkage that is found with a bound lifted, as it is measured against the whole task."""
    found = (each for bound in task.stated_bounds() for each in searches.of(source, _lifted(task, bound), solver))
    checked = (check(each.proposal, task, solver) for each in sorted(found, key=lambda each: each.error(task)))
    return next((each for each in checked if isinstance(each, Candidate)), None)


def _lifted(task: Task, bound: str) -> Task:
    return replace(task.without(bound), link_tolerance=None)
