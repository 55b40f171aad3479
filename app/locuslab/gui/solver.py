"""Solve on a background thread. The newest request wins, and those that were waiting are dropped."""

import enum
import threading
from contextlib import suppress
from dataclasses import dataclass, field

from PySide6.QtCore import QObject, QTimer, Signal

from locuslab import engine
from locuslab.engine import Cancelled, Control
from locuslab.study import Study, solve

from .presentation import Presentation, present

_GRACE_MS = 1000  # how long a cancelled job may run on before its thread is abandoned


class Phase(enum.Enum):
    LOADING = "Loading the solver…"
    COMPILING = "Compiling the solver. This happens only once…"
    TRACING = "Tracing…"
    SEARCHING = "Searching for more branches…"


@dataclass(eq=False)
class Job:
    study: Study
    number: int
    previous: Presentation | None
    control: Control = field(default_factory=Control)
    phase: Phase = Phase.TRACING
    expendable: bool = False
    """Has it shown its curves, so that a newer request may cut it short?"""


class Solver(QObject):
    presented = Signal(object, object)  # the job and a Presentation: once traced, and again once searched
    failed = Signal(object, object)  # the job and an exception
    finished = Signal(object)  # the job, however it ended

    _warm = False

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._changed = threading.Condition()
        self._waiting: Job | None = None
        self._running: Job | None = None
        self._thread: threading.Thread | None = None

    @property
    def running(self) -> Job | None:
        return self._running or self._waiting

    def request(self, job: Job) -> None:
        """A running trace is left to finish, or a slow problem would show nothing during a drag."""
        with self._changed:
            self._waiting = job
            if self._running and self._running.expendable:
                self._stop(self._running)
            if self._thread is None:
                self._start()
            self._changed.notify_all()

    def cancel(self) -> None:
        with self._changed:
            self._waiting = None
            if self._running:
                self._stop(self._running)

    def close(self) -> None:
        with self._changed:
            self.cancel()
            self._thread = None
            self._changed.notify_all()

    def _start(self) -> None:
        self._thread = threading.Thread(target=self._work, name="solver", daemon=True)
        self._thread.start()

    def _stop(self, job: Job) -> None:
        job.control.cancel()
        QTimer.singleShot(_GRACE_MS, self, lambda: self._abandon(job))

    def _abandon(self, job: Job) -> None:
        with self._changed:
            if self._running is job and self._thread and job.phase not in (Phase.LOADING, Phase.COMPILING):
                self._running = None
                self._start()

    def _work(self) -> None:
        me = threading.current_thread()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._thread is not me)
                job = self._waiting
                if job is None or self._thread is not me:
                    return
                self._running, self._waiting = job, None
            with suppress(RuntimeError):  # the window, and this object with it, may be gone
                try:
                    self._solve(job)
                except Cancelled:
                    pass
                except BaseException as error:
                    self.failed.emit(job, error)
                with self._changed:
                    if self._running is job:
                        self._running = None
                self.finished.emit(job)

    def _solve(self, job: Job) -> None:
        if not Solver._warm:
            job.phase = Phase.LOADING
            job.phase = Phase.LOADING if engine.is_compiled() else Phase.COMPILING
            engine.warm_up()
            Solver._warm = True
        job.phase = Phase.TRACING
        previous = job.previous
        earlier = previous.result if previous else None
        result = solve(job.study, False, control=job.control, previous=earlier)
        if result.solved:  # otherwise "nothing here" would flash up before the search finds something
            previous = present(job.study, result, previous)
            with self._changed:
                job.expendable = True
                overtaken = self._waiting is not None
            self.presented.emit(job, previous)
            if overtaken:
                return
        job.phase = Phase.SEARCHING
        result = solve(job.study, True, control=job.control, previous=earlier)
        self.presented.emit(job, present(job.study, result, previous))
