"""Solve in the background: trace on one thread, so that the curves keep up with a drag, and search on another."""

import enum
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from locuslab import engine
from locuslab.engine import Control
from locuslab.jobs import Job, Progress, Runner, Task, map_partials
from locuslab.plugin import Result
from locuslab.study.presentation import present
from locuslab.study.solving import solve_job

from .requests import Answer, SolveRequest

_PATIENCE = 1.0  # seconds for which a search may go on after a drag has left its study behind


class Phase(enum.Enum):
    """What the solver is doing, with the words for it."""

    LOADING = "Loading the solver…"
    COMPILING = "Compiling the solver. This happens only once…"
    TRACING = "Tracing…"
    SOLVING = "Solving…"
    SEARCHING = "Searching for more branches…"


@dataclass(eq=False)
class _Stage:
    """The trace or the search for one request."""

    request: SolveRequest
    phase: Phase
    answered: bool = False
    """Whether a partial result has been shown."""


class SolverStatus(NamedTuple):
    """What the status bar says about a solve that is under way."""

    phase: Phase
    progress: Progress


_Steps = Generator[Answer | Progress, None, bool]


class Solver:
    """Turns requests into answers. The listeners are called on the thread to which the runners deliver.

    `on_answer` gets each `Answer` as it is made. `on_end` gets a request and None when all is done for it, or the
    exception that ended it, which is `Cancelled` if it was stopped or dropped.
    """

    def __init__(
        self,
        new_runner: Callable[[str], Runner],
        on_answer: Callable[[Answer], object],
        on_end: Callable[[SolveRequest, BaseException | None], object],
    ) -> None:
        self._tracing, self._searching = new_runner("trace"), new_runner("search")
        self._on_answer, self._on_end = on_answer, on_end
        self._found: Result | None = None  # by a search that a drag has overtaken

    @property
    def running(self) -> SolverStatus | None:
        """The status of the trace that is under way, or else of the search. None if the solver is idle."""
        task = next(iter(self._tracing.tasks or self._searching.tasks), None)
        if task is None:
            return None
        phase, control, fraction = task.subject.phase, task.control, task.progress.fraction
        measured = phase is Phase.SEARCHING or (phase is Phase.SOLVING and control.searched is not None)
        if fraction is None and measured:
            fraction = min(max(control.progress, 0.0), 1.0)
        return SolverStatus(phase, Progress(fraction, task.progress.text or phase.value))

    def request(self, request: SolveRequest) -> None:
        """Solve a study. A running trace is left to give an answer, or a slow problem would show none in a drag."""
        if not request.dragging:
            self._searching.cancel_all()
            self._found = None
        self._tracing.supersede(self._task(self._trace, _Stage(request, Phase.TRACING)), patience=None)
        self._make_way()

    def search(self, request: SolveRequest) -> None:
        """Search for the branches of a study that has been traced, in place of any other search."""
        stage = _Stage(request, Phase.SEARCHING)
        self._searching.supersede(self._task(self._search, stage), _PATIENCE if request.dragging else 0)

    def catch_up(self, request: SolveRequest) -> None:
        """Stop any search for a request that is older than this one."""
        for task in self._searching.tasks:
            if task.subject.request.number < request.number:
                self._searching.cancel(task)

    def cancel(self) -> None:
        """Stop all solving."""
        self._tracing.cancel_all()
        self._searching.cancel_all()
        self._found = None

    def close(self) -> None:
        """Stop all solving, for good."""
        self._tracing.close()
        self._searching.close()

    def _task(self, work: Callable[[_Stage, Control], _Steps], stage: _Stage) -> Task[bool]:
        return Task(Job(lambda control: work(stage, control)), self._ended, partial(self._answered, stage), stage)

    def _answered(self, stage: _Stage, answer: Answer) -> None:
        if answer.partial:
            stage.answered = True
            self._make_way()
        self._on_answer(answer)

    def _make_way(self) -> None:
        """Cancel a solve that has shown a partial result, if a newer request waits for it."""
        for task in self._tracing.tasks[:-1]:
            if task.subject.answered:
                self._tracing.cancel(task)

    def _ended(self, task: Task[bool]) -> None:
        if task.error or task.result():
            self._on_end(task.subject.request, task.error)

    def _trace(self, stage: _Stage, control: Control) -> _Steps:
        """Yield the first answers, and return whether the last of them is final. If it is not, a search follows."""
        request = stage.request
        study, previous = request.study, request.previous
        _begin(stage, Phase.TRACING if study.problem.previews else Phase.SOLVING)
        found, self._found = self._found, None
        seeds = previous.result if previous else None
        if found and len(found.branches) > (len(seeds.branches) if seeds else 0):
            seeds = found
        job = solve_job(study, not study.problem.previews, previous=seeds, dragging=request.dragging)
        result = yield from _presenting(job, stage, control)
        final = result.hurried or not (study.problem.previews and study.problem.searches(study.settings))
        if result.solved or final:  # otherwise "nothing here" would flash up before the search finds something
            previous = present(study, result, previous)
            yield Answer(request, previous)
        if not final:
            self.search(replace(request, previous=previous, seeds=seeds))
        return final

    def _search(self, stage: _Stage, control: Control) -> _Steps:
        request = stage.request
        _begin(stage, Phase.SEARCHING)
        job = solve_job(request.study, effort=request.effort, previous=request.seeds)
        result = yield from _presenting(job, stage, control)
        control.check()
        self._found = result if request.dragging else None
        yield Answer(request, present(request.study, result, request.previous))
        return True


def _begin(stage: _Stage, phase: Phase) -> None:
    """Enter a phase, after loading or compiling the kernels that it needs."""
    searches = phase is not Phase.TRACING
    if not engine.is_warm(searches):
        stage.phase = Phase.LOADING  # even asking takes a moment
        stage.phase = Phase.LOADING if engine.is_compiled() else Phase.COMPILING
        if not searches:
            engine.trace_while_compiling()
        engine.warm_up(searches)
    stage.phase = phase


def _presenting(job: Job[Result], stage: _Stage, control: Control) -> Generator[Answer | Progress, None, Result]:
    """Do a solve, and yield its partial results as answers."""

    def answer(result: Result) -> Answer:
        return Answer(stage.request, present(stage.request.study, result, stage.request.previous), partial=True)

    return map_partials(job.steps(control), answer)
