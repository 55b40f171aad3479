"""Turn whatever a plugin raises into an error that names it."""

from collections.abc import Iterator
from contextlib import contextmanager

from locuslab.engine import Cancelled
from locuslab.errors import PluginError, StudyError
from locuslab.plugin import Problem


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__


def blame(problem: Problem, error: BaseException) -> BaseException:
    """The exception to raise for one that came out of a problem type's code."""
    if isinstance(error, StudyError | PluginError | Cancelled | KeyboardInterrupt):
        return error
    fault = PluginError(f"The '{problem.name}' plugin failed. {describe(error)}")
    fault.__cause__ = error
    return fault


@contextmanager
def blaming(problem: Problem) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise blame(problem, error)  # noqa: B904 (blame sets the cause)
