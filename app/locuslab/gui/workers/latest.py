"""A background thread for one kind of task. The newest task wins, and one that was waiting is dropped."""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, Protocol, TypeVar

from locuslab import engine
from locuslab.engine import Cancelled, Control
from locuslab.host.faults import third_party_in

THREAD_NAME = "solver"

_GRACE = 1.0  # seconds for which a cancelled task may run on before its thread is abandoned


class Cancellable(Protocol):
    control: Control


_Task = TypeVar("_Task", bound=Cancellable)


def _interrupt_plugin(thread: threading.Thread) -> str:
    """If it is in a stranger's code, raise `Cancelled` there, or a loop would run for ever. Gives its name."""
    frame = sys._current_frames().get(thread.ident or 0)
    frames = [each for each, _ in traceback.walk_stack(frame)] if frame else []
    source = next(filter(None, map(third_party_in, frames)), None)
    if source and not any("importlib" in each.f_code.co_filename for each in frames):  # half an import is worse
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Cancelled))
    return source.name if source else ""


class LatestWorker(Generic[_Task]):
    """Any thread may call its methods. `run` must catch what it means to report."""

    def __init__(self, run: Callable[[_Task], None], stuck: Callable[[str], None] = lambda plugin: None) -> None:
        """`stuck` gets the name of a plugin whose code went on although it was cancelled."""
        self._run, self._stuck = run, stuck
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
                if plugin := _interrupt_plugin(self._thread):
                    with suppress(RuntimeError):
                        self._stuck(plugin)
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
            with suppress(RuntimeError, Cancelled):  # the window, to which it reports, may be gone
                self._run(task)
            with self._changed:
                if self.running is task:
                    self.running = None
