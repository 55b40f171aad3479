"""A background thread for one kind of task. The newest task wins, and one that was waiting is dropped."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, Protocol, TypeVar

from locuslab import engine
from locuslab.engine import Control

THREAD_NAME = "solver"

_GRACE = 1.0  # seconds for which a cancelled task may run on before its thread is abandoned


class Cancellable(Protocol):
    control: Control


_Task = TypeVar("_Task", bound=Cancellable)


class Lane(Generic[_Task]):
    """Any thread may call its methods. `run` must catch what it means to report."""

    def __init__(self, run: Callable[[_Task], None]) -> None:
        self._run = run
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None
        self._began = 0.0
        self._closed = False
        self.waiting: _Task | None = None
        self.running: _Task | None = None

    def submit(self, task: _Task, patience: float | None = None) -> None:
        """The running task is cancelled if it has taken more than `patience` seconds."""
        with self._changed:
            if self._closed:
                return
            self.waiting = task
            if patience is not None and time.monotonic() - self._began >= patience:
                self.interrupt()
            if self._thread is None:
                self._start()
            self._changed.notify_all()

    def interrupt(self) -> None:
        """Cancel the running task."""
        with self._changed:
            if self.running and not self.running.control.cancelled:
                self.running.control.cancel()
                self._abandon_later(self.running)

    def cancel(self) -> None:
        with self._changed:
            self.waiting = None
            self.interrupt()

    def close(self) -> None:
        with self._changed:
            self.cancel()
            self._thread, self._closed = None, True
            self._changed.notify_all()

    def _start(self) -> None:
        self._thread = threading.Thread(target=self._work, name=THREAD_NAME, daemon=True)
        self._thread.start()

    def _abandon_later(self, task: _Task) -> None:
        timer = threading.Timer(_GRACE, self._abandon, [task])
        timer.daemon = True
        timer.start()

    def _abandon(self, task: _Task) -> None:
        """A plugin's own code may never return. Compiling does, and a second thread could only wait for it."""
        with self._changed:
            if self.running is task and self._thread and engine.is_warming():
                self._abandon_later(task)
            elif self.running is task and self._thread:
                self.running = None
                self._start()

    def _work(self) -> None:
        me = threading.current_thread()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.waiting or self._thread is not me)
                task = self.waiting
                if task is None or self._thread is not me:
                    return
                self.running, self.waiting, self._began = task, None, time.monotonic()
            with suppress(RuntimeError):  # the window, to which it reports, may be gone
                self._run(task)
            with self._changed:
                if self.running is task:
                    self.running = None
