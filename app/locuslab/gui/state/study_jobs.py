"""Jobs whose result is good only for the study from which they started."""

from collections.abc import Callable
from typing import TypeVar

from locuslab.engine import Cancelled
from locuslab.jobs import Job, Task

from ..workers.outcomes import EXPECTED, cancellation
from .session import Session

_Value = TypeVar("_Value")


def start_for_study(
    session: Session,
    job: Job[_Value],
    apply: Callable[[_Value], object],
    fail: Callable[[Exception], object],
    if_cancelled: str = "the study is as it was",
) -> Task[_Value]:
    """Start a job, and `apply` its result unless the study has been edited or closed in the meantime.

    An edit cancels the job. Moving the cursor is no edit. `fail` gets an `OSError`, `StudyError` or `PluginError` that
    the job or `apply` raises.
    """
    revision, outdated = session.document.revision, False

    def watch() -> None:
        nonlocal outdated
        if session.document.revision is not revision:
            outdated = True
            session.jobs.cancel(task)

    def ended(task: Task[_Value]) -> None:
        session.study_changed.disconnect(watch)
        if outdated or session.dragging or session.document.revision is not revision:
            session.jobs.announced.emit(f"“{job.title}” was dropped, because the study changed meanwhile")
        elif task.cancelled or isinstance(task.error, Cancelled):
            session.jobs.announced.emit(cancellation(task.error, if_cancelled))
        else:
            try:
                apply(task.result())
            except EXPECTED as error:
                fail(error)

    task = session.jobs.start(job, ended)
    session.study_changed.connect(watch)
    return task
