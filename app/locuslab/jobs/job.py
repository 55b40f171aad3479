"""A piece of work that reports progress and partial results, and can be cancelled."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from numbers import Real
from typing import Any, Generic, TypeVar

from locuslab.engine import Control

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Progress:
    """How far a job has got. A job yields one whenever that changes."""

    fraction: float | None = None
    """The share of the work that is done, from 0 to 1, or None if that is not known."""
    text: str = ""
    """A few words on what the job is doing, such as "12 of 40 designs"."""

    def __post_init__(self) -> None:
        if self.fraction is not None and not (isinstance(self.fraction, Real) and 0 <= self.fraction <= 1):
            raise ValueError(f"the fraction of a Progress must be from 0 to 1, or None, not {self.fraction!r}")
        if not isinstance(self.text, str):
            raise TypeError(f"the text of a Progress must be a string, not {self.text!r}")


@dataclass(frozen=True, eq=False)
class Job(Generic[_Value]):
    """Work that may take long. Making a job does not start it.

    `work` gets a `Control` and returns the result. If it is a generator function, it may also yield a `Progress`, or
    any other value as a partial result. A cancelled job stops at its next `yield`, at its next `control.check()`, or
    within any of the engine's functions to which it has passed the control.
    """

    work: Callable[[Control], Generator[Any, None, _Value] | _Value]
    title: str = ""
    """What the window calls the job while it runs."""

    def steps(self, control: Control) -> Generator[Any, None, _Value]:
        """Do the work as a part of another job: `result = yield from job.steps(control)`. Raises `Cancelled`."""
        control.check()
        answer = self.work(control)
        if not isinstance(answer, Generator):
            return answer
        with closing(answer):
            while True:
                try:
                    report = next(answer)
                except StopIteration as end:
                    return end.value
                control.check()
                yield report
                control.check()

    def run(self, control: Control | None = None, report: Callable[[Any], object] | None = None) -> _Value:
        """Do the work on this thread, and return its result.

        `report` gets each `Progress` and each partial result. Raises whatever the work raises, or `Cancelled`.
        """
        with closing(self.steps(control or Control())) as steps:
            while True:
                try:
                    step = next(steps)
                except StopIteration as end:
                    return end.value
                if report:
                    report(step)


def steps_of(answer: Job[_Value] | _Value, control: Control) -> Generator[Any, None, _Value]:
    """Get the value from a plugin's function that may return either a value or a `Job` that works it out."""
    if isinstance(answer, Job):
        return (yield from answer.steps(control))
    return answer


def map_partials(steps: Generator[Any, None, _Value], convert: Callable[[Any], Any]) -> Generator[Any, None, _Value]:
    """Pass on a job's steps and its result, with each partial result converted."""
    with closing(steps):
        while True:
            try:
                report = next(steps)
            except StopIteration as end:
                return end.value
            yield report if isinstance(report, Progress) else convert(report)
