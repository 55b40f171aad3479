"""The jobs that the user has started, such as commands, imports and exports. The status bar shows them."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from locuslab.engine import Control
from locuslab.jobs import Job, Task

from .window_runner import window_runner

_Value = TypeVar("_Value")

_TIDYING = 2.0  # seconds in which a cancelled export may take away its unfinished file, when the program exits
_POLL = 0.05  # seconds


class UserJobs(QObject):
    """Each job has a thread of its own, so a long one holds up no other."""

    changed = Signal()  # a job has started, been cancelled or ended
    announced = Signal(str)  # a sentence for the status bar
    _called = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.tasks: list[Task[Any]] = []
        """Those whose outcome has not been handled yet, oldest first."""
        self._runner = window_runner(self, "job", overtake_after=0, exit_wait=_TIDYING)
        self._closed = False
        self._called.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def start(self, job: Job[_Value], on_end: Callable[[Task[_Value]], object]) -> Task[_Value]:
        """Start a job. `on_end` gets its task on the window's thread, unless the window has closed."""

        def ended(task: Task[_Value]) -> None:
            self.tasks.remove(task)
            self.changed.emit()
            if not self._closed:
                on_end(task)

        task = Task(job, ended)
        self.tasks.append(task)
        self._runner.submit(task)
        self.changed.emit()
        return task

    def cancel(self, task: Task[Any]) -> None:
        """Ask one job to stop."""
        self._runner.cancel(task)
        self.changed.emit()

    def cancel_all(self) -> None:
        """Ask every job to stop."""
        self._runner.cancel_all()
        self.changed.emit()

    def close(self) -> None:
        """Stop every job, and drop the outcomes."""
        self._closed = True
        self._runner.close()

    def in_window(self, function: Callable[[], _Value], control: Control) -> _Value:
        """From within a job, have the window's thread make a short call, as drawing with OpenGL needs.

        Returns or raises what the function does, or raises `Cancelled`.
        """
        future: Future[_Value] = Future()
        self._called.emit(function, future)
        while not wait([future], _POLL).done:
            control.check()
        return future.result()

    def _call(self, function: Callable[[], Any], future: Future[Any]) -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)
