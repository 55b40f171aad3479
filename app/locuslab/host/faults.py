"""Turn whatever a plugin raises into an error that names it."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType
from weakref import WeakKeyDictionary

from locuslab.engine import Cancelled
from locuslab.errors import PluginError, StudyError
from locuslab.plugin import CurveResult, Problem, Result

from .sources import BUNDLED, Source

_owners: WeakKeyDictionary[Problem, Source] = WeakKeyDictionary()
_by_root: dict[str, Source] = {}


def remember(source: Source, problems: Iterable[Problem] = ()) -> None:
    """Whose these are. That outlasts the plugin's removal, since a study of one may still be open."""
    _owners.update(dict.fromkeys(problems, source))
    _by_root.update(dict.fromkeys(source.roots, source))


def stranger_of(problem: Problem) -> Source | None:
    """Its plugin, unless that is bundled."""
    source = _owners.get(problem)
    return source if source and source.origin != BUNDLED else None


def stranger_in(frame: FrameType) -> Source | None:
    """The plugin whose code this is, unless that is bundled."""
    return _by_root.get(str(frame.f_globals.get("__name__")).partition(".")[0])


def _last_stranger(error: BaseException) -> tuple[Source, str] | None:
    """The deepest plugin in the traceback, and the place in its code."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if source := stranger_in(frame):
            return source, f"{Path(frame.f_code.co_filename).name}, line {line}"
    return None


def describe(error: BaseException) -> str:
    words = type(error).__name__
    with suppress(Exception):  # its own __str__ may be at fault too
        words += f": {error}" if str(error) else ""
    if isinstance(error, SystemExit):
        words = f"SystemExit: it called sys.exit({'' if error.code is None else repr(error.code)})"
    found = _last_stranger(error)
    return f"{words} ({found[1]})" if found else words


def blame(problem: Problem, error: BaseException) -> BaseException:
    """The exception to raise for one that came out of a problem type's code, or of another's that it called."""
    if isinstance(error, StudyError | PluginError | Cancelled | KeyboardInterrupt):
        return error
    source = found[0] if (found := _last_stranger(error)) else _owners.get(problem)
    fault = PluginError(f"The '{source.name if source else problem.name}' plugin failed. {describe(error)}")
    fault.__cause__ = error
    return fault


@contextmanager
def blaming(problem: Problem) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise blame(problem, error)  # noqa: B904 (blame sets the cause)


def misgivings(result: Result) -> list[str]:
    """Where a stranger's residuals gave no curve, and are probably to blame."""
    source = stranger_of(result.problem)
    if not (source and isinstance(result, CurveResult)) or result.branches:
        return []
    if result.undefined:
        return [f"The '{source.name}' plugin's residuals are NaN or infinite."]
    count = len(result.variables)
    if result.equations == count - 1:
        return []
    cause = f"{result.equations} residuals for {count} variables, where a curve needs {count - 1} independent ones"
    return [f"The '{source.name}' plugin's residuals have the wrong shape: it gives {cause}."]
