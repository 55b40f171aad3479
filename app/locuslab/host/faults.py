"""Turn whatever a plugin raises into an error that names it."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType
from weakref import WeakKeyDictionary

from locuslab.engine import Cancelled
from locuslab.errors import PluginError, StudyError
from locuslab.plugin import CurveProblem, CurveResult, Importer, Problem, Result
from locuslab.plugin.problem.expectations import EXPECTATIONS
from locuslab.plugin.problem.slips import Slip, place, wrong_answer

from .declarations import unused_members
from .sources import BUNDLED, Source

_owners: WeakKeyDictionary[Problem | Importer, Source] = WeakKeyDictionary()
_unused: WeakKeyDictionary[Problem, list[str]] = WeakKeyDictionary()
_by_root: dict[str, Source] = {}


def remember(source: Source, problems: Iterable[Problem] = (), importers: Iterable[Importer] = ()) -> None:
    """Note which plugin these problem types and importers come from.

    The note outlasts its removal, since a study may still be open.
    """
    for problem in problems:
        _owners[problem] = source
        if source.origin != BUNDLED:
            _unused[problem] = unused_members(problem)
    _owners.update(dict.fromkeys(importers, source))
    _by_root.update(dict.fromkeys(source.roots, source))


def third_party_source(problem: Problem) -> Source | None:
    """Return the plugin that a problem type comes from, or None if it is bundled."""
    source = _owners.get(problem)
    return source if source and source.origin != BUNDLED else None


def third_party_in(frame: FrameType) -> Source | None:
    """Return the third-party plugin whose code a stack frame runs, or None."""
    return _by_root.get(str(frame.f_globals.get("__name__")).partition(".")[0])


def third_party_name(frame: FrameType) -> str:
    """Return the name of the third-party plugin whose code a stack frame runs, or ""."""
    source = third_party_in(frame)
    return source.name if source else ""


def _last_third_party(error: BaseException) -> tuple[Source, str] | None:
    """Find the deepest third-party plugin in a traceback, and the place in it, as in "(kepler.py, line 9), in
    Kepler.seeds".
    """
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if source := third_party_in(frame):
            member = frame.f_code.co_qualname.partition(".<locals>")[0]
            where = f"({Path(frame.f_code.co_filename).name}, line {line})"
            return source, where if member == "<module>" else f"{where}, in {member}"
    return None


def describe(error: BaseException) -> str:
    """Say in a line what an exception is, for a message about a plugin."""
    if isinstance(error, Slip):
        return str(error)
    words = type(error).__name__
    with suppress(Exception):  # its own __str__ may be at fault too
        words += f": {error}" if str(error) else ""
    if isinstance(error, SystemExit):
        words = f"SystemExit: it called sys.exit({'' if error.code is None else repr(error.code)})"
    found = _last_third_party(error)
    return f"{words} {found[1]}" if found else words


def blame(owner: Problem | Importer, error: BaseException) -> BaseException:
    """Return the exception to raise for one that came out of a plugin's code, or out of another's that it called."""
    if isinstance(error, StudyError | PluginError | Cancelled | KeyboardInterrupt):
        return error
    source = found[0] if (found := _last_third_party(error)) else _owners.get(owner)
    if isinstance(error, Slip):
        source = _by_root.get(error.module.partition(".")[0], source)
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    in_export = frames and not found and str(frames[-1].f_globals.get("__name__")).startswith("json.")
    words = describe(error)
    if in_export and isinstance(owner, Problem):
        words = describe(not_plain(owner, f"what JSON cannot hold ({error})"))
    fault = PluginError(f"The '{source.name if source else owner.name}' plugin failed. {words}")
    fault.__cause__ = error
    return fault


def not_plain(problem: Problem, found: str) -> Slip:
    """Make the error for a result whose `to_dict` holds what is `found`, which JSON cannot."""
    expected = EXPECTATIONS["fields"].words
    if isinstance(problem, CurveProblem):
        return wrong_answer(problem.fields, found, expected)
    return Slip(f"The result of {place(problem, 'solve')} has {found} in its to_dict. That must be {expected}.")


@contextmanager
def blaming(owner: Problem | Importer) -> Iterator[None]:
    """Within this context, turn what a plugin's code raises into the error that `blame` gives."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise blame(owner, error)  # noqa: B904 (blame sets the cause)


def plugin_warnings(result: Result) -> list[str]:
    """Return warnings about a third party's problem type: misspelt members, and residuals that gave no curve."""
    if not (source := third_party_source(result.problem)):
        return []
    unused = [f"In the '{source.name}' plugin, {sentence}" for sentence in _unused.get(result.problem, ())]
    if not isinstance(result, CurveResult) or result.branches:
        return unused
    return [*unused, *_residual_faults(source, result)]


def _residual_faults(source: Source, result: CurveResult) -> list[str]:
    if result.undefined:
        return [
            f"The '{source.name}' plugin's residuals are NaN or infinite. See {place(result.problem, 'residuals')}."
        ]
    count = len(result.variables)
    if result.equations == count - 1:
        return []
    where = place(result.problem, "residuals")
    cause = f"{result.equations} residuals for {count} variables, where a curve needs {count - 1} independent ones"
    return [f"The '{source.name}' plugin's residuals have the wrong shape: it gives {cause}. See {where}."]
