"""One run of a job: its progress, its outcome, and the way to cancel it."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from locuslab.engine import Cancelled, Control

from .job import Job, Progress

_Value = TypeVar("_Value")


class Abandoned(Cancelled):
    """A job went on although it was cancelled, so its runner stopped waiting for it."""

    def __init__(self, plugin: str = "") -> None:
        super().__init__(plugin)
        self.plugin = plugin
        """The third-party plugin whose code did not return, or "" if there was none."""


class Task(Generic[_Value]):
    """A job to be given to a `Runner`, with the functions that hear from it.

    `on_partial` gets each partial result, until the task is cancelled. `on_end` gets the task exactly once, however it
    ends, and after the last partial result. `subject` is whatever the owner wants to know the task by.
    """

    def __init__(
        self,
        job: Job[_Value],
        on_end: Callable[["Task[_Value]"], object] | None = None,
        on_partial: Callable[[Any], object] | None = None,
        subject: Any = None,
    ) -> None:
        self.job, self.on_end, self.on_partial, self.subject = job, on_end, on_partial, subject
        self.control = Control()
        self.progress = Progress()
        """The latest that the job has yielded. It is read by polling, so a job may yield it as often as it likes."""
        self.ended = False
        self.timed_out = False
        """Whether the runner cancelled the task for passing the time limit."""
        self.error: BaseException | None = None
        """What ended the task, if it has no result. That is `Cancelled` if it was stopped or never started."""
        self._value: Any = None

    @property
    def cancelled(self) -> bool:
        """Whether the task was asked to stop. It has a result all the same if it was too near its end to notice."""
        return self.control.cancelled

    def end(self, value: _Value | None, error: BaseException | None) -> None:
        """Record the outcome. Only the runner calls this."""
        self._value, self.error, self.ended = value, error, True

    def result(self) -> _Value:
        """Return what the job returned, or raise what it raised. It never waits: the task must have ended."""
        if not self.ended:
            raise RuntimeError("the task has not ended")
        if self.error is not None:
            raise self.error
        return self._value
