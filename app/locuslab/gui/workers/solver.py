"""Solve in the background: trace on one thread, so that the curves keep up with a drag, and search on another."""

import enum
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QObject, Signal

from locuslab import engine
from locuslab.engine import Cancelled, Control
from locuslab.plugin import Result
from locuslab.study import Study, solve
from locuslab.study.presentation import Presentation, present

from .latest import LatestWorker

_PATIENCE = 1.0  # seconds for which a search may go on after a drag has left its study behind


class Phase(enum.Enum):
    LOADING = "Loading the solver…"
    COMPILING = "Compiling the solver. This happens only once…"
    TRACING = "Tracing…"
    SOLVING = "Solving…"
    SEARCHING = "Searching for more branches…"


@dataclass(eq=False)
class Job:
    study: Study
    number: int
    previous: Presentation | None
    dragging: bool = False
    effort: float = 1.0
    seeds: Result | None = None
    """An earlier answer, whose branches are followed."""
    control: Control = field(default_factory=Control)
    phase: Phase = Phase.TRACING


class Solver(QObject):
    presented = Signal(object, object)  # the job and a Presentation: once traced, and again once searched
    failed = Signal(object, object)  # the job and an exception
    finished = Signal(object)  # the job, unless it was cancelled
    stuck = Signal(str)  # the plugin whose code did not return when it was cancelled

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._tracing = LatestWorker[Job](lambda job: self._guarded(self._trace, job), self.stuck.emit)
        self._searching = LatestWorker[Job](lambda job: self._guarded(self._search, job), self.stuck.emit)
        self._found: Result | None = None  # by a search that a drag has overtaken

    @property
    def running(self) -> Job | None:
        tracing, searching = self._tracing, self._searching
        return tracing.running or tracing.waiting or searching.running or searching.waiting

    def request(self, job: Job) -> None:
        """A running trace is left to finish, or a slow problem would show nothing during a drag."""
        if not job.dragging:
            self._searching.cancel()
            self._found = None
        self._tracing.submit(job)

    def search_again(self, job: Job) -> None:
        self._searching.submit(job, patience=0)

    def catch_up(self, number: int) -> None:
        """Stop a search for a job before this one."""
        if (job := self._searching.running) and job.number < number:
            self._searching.interrupt()

    def cancel(self) -> None:
        self._tracing.cancel()
        self._searching.cancel()
        self._found = None

    def close(self) -> None:
        self._tracing.close()
        self._searching.close()

    def _guarded(self, step: Callable[[Job], None], job: Job) -> None:
        try:
            step(job)
        except Cancelled:
            pass
        except BaseException as error:
            self.failed.emit(job, error)
            self.finished.emit(job)

    def _begin(self, job: Job, phase: Phase) -> None:
        if not engine.is_warm(phase is not Phase.TRACING):
            job.phase = Phase.LOADING  # even asking takes a moment
            job.phase = Phase.LOADING if engine.is_compiled() else Phase.COMPILING
            engine.warm_up(phase is not Phase.TRACING)
        job.phase = phase

    def _trace(self, job: Job) -> None:
        problem = job.study.problem
        self._begin(job, Phase.TRACING if problem.previews else Phase.SOLVING)
        found, self._found = self._found, None
        seeds, previous = job.previous.result if job.previous else None, job.previous
        if found and len(found.branches) > (len(seeds.branches) if seeds else 0):
            seeds = found
        result = solve(job.study, not problem.previews, control=job.control, previous=seeds)
        last = not (problem.previews and problem.searches(job.study.settings))
        if result.solved or last:  # otherwise "nothing here" would flash up before the search finds something
            previous = present(job.study, result, previous)
            self.presented.emit(job, previous)
        job.control.check()
        if last:
            self.finished.emit(job)
            return
        search = replace(job, previous=previous, seeds=seeds, control=Control())
        self._searching.submit(search, _PATIENCE if job.dragging else 0)

    def _search(self, job: Job) -> None:
        self._begin(job, Phase.SEARCHING)
        result = solve(job.study, effort=job.effort, control=job.control, previous=job.seeds)
        job.control.check()
        self._found = result if job.dragging else None
        self.presented.emit(job, present(job.study, result, job.previous))
        self.finished.emit(job)
