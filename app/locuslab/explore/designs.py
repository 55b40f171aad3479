"""Make and solve one design, so that whatever goes wrong with it costs no other."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from locuslab.engine import Control
from locuslab.errors import PluginError, StudyError
from locuslab.plugin import Number, Result
from locuslab.study import Study, solve


class Failure(NamedTuple):
    """Why a design has no answer."""

    words: str
    refused: bool = False
    """Whether the design is bad input. Otherwise a plugin or a worker is at fault."""

    @classmethod
    def of(cls, error: StudyError | PluginError) -> "Failure":
        """Describe an error on one line, without the study's file."""
        refused = isinstance(error, StudyError)
        words = StudyError(error.cause, error.key) if isinstance(error, StudyError) else error
        return cls(" ".join(str(words).split()), refused)


class Span(NamedTuple):
    """A setting that is a number, with the least and the greatest value that it may be given."""

    path: str
    low: float
    high: float


def check_spans(study: Study, spans: Sequence[Span], whole: bool = True) -> None:
    """Raise `StudyError` unless these are different settings that are numbers, each with a range."""
    for number, (path, low, high) in enumerate(spans):
        setting = study.lookup(path)[0]
        if not isinstance(setting, Number):
            raise StudyError("is no number, so it has no range", path)
        if setting.whole and not whole:
            raise StudyError("is a whole number, so it cannot be changed by a little", path)
        if path in [other.path for other in spans[:number]]:
            raise StudyError("is chosen twice", path)
        if not high - low > 1e-9 * max(abs(low), abs(high)):
            raise StudyError(f"its range must rise from low to high, not run from {low:g} to {high:g}", path)


def solved(
    study: Study,
    paths: Sequence[str],
    values: Sequence[Any],
    search: bool,
    *,
    effort: float = 1.0,
    previous: Result | None = None,
    control: Control | None = None,
) -> Result:
    """Solve the design that has these values. Raises as `solve` does.

    A problem type whose answer means little without a search gets one in any case.
    """
    design = study.replace(dict(zip(paths, values)))
    return solve(design, search or not study.problem.previews, effort=effort, previous=previous, control=control)
