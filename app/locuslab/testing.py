"""For a plugin's own tests: try it out without installing it, and run the checks that the bundled plugins pass."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .errors import PluginError, StudyError
from .host import Plugin, registry
from .host.faults import describe
from .host.sources import of_project
from .plugin import CurveResult
from .study import Study, load, solve
from .study.author_checks import answers_as_the_window_expects, has_commands_and_exports_that_work, new_study
from .study.contract import Breach, checks_for, mechanism_refusal

__all__ = ["Finding", "check", "use"]


class Finding(NamedTuple):
    """The outcome of one check of a plugin. It is true if the check passed."""

    subject: str
    """The plugin, new study or example that was checked."""
    passed: bool
    words: str
    """What was checked and, if it failed, why."""

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return f"{'ok  ' if self.passed else 'FAIL'}  {self.subject}: {self.words}"


def _tried(path: str | os.PathLike[str]) -> Plugin:
    return registry().try_out(of_project(Path(path)))


def use(path: str | os.PathLike[str]) -> None:
    """Load a plugin's folder or file into this process without installing it. Raises `StudyError` or `PluginError`."""
    if (plugin := _tried(path)).error:
        raise PluginError(f"The '{plugin.name}' plugin failed to load. {plugin.error}")


def check(path: str | os.PathLike[str]) -> Iterator[Finding]:
    """Load the plugin at `path`, and yield a `Finding` for each check of its problem types' defaults and of its
    examples.

    These are the checks of `locuslab plugins check`. Raises `StudyError` if the path holds no plugin.
    """
    plugin = _tried(path)
    yield Finding(
        plugin.name, not plugin.error, plugin.error or f"loads, with the types {', '.join(plugin.types) or '(none)'}"
    )
    if plugin.error:
        return
    # A type with templates starts as an empty sheet.
    for problem in (problem for problem in plugin.problems if not problem.templates):
        yield from _findings(f"a new {problem.name}", partial(new_study, problem))
    for example in dict.fromkeys([*plugin.examples, *Path(path).glob("example*.toml")]):
        yield from _findings(example.name, partial(load, example))


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, Breach | StudyError | PluginError) else describe(error)


def _findings(subject: str, make: Callable[[], Study]) -> Iterator[Finding]:
    try:
        study = make()
        result, checks, refusal = solve(study), checks_for(study), mechanism_refusal(study)
    except (Exception, SystemExit) as error:
        yield Finding(subject, False, _cause(error))
        return
    if isinstance(result, CurveResult):
        slow = f"fall back to a callback, which is slow and proves nothing, because {result.fallback_reason}"
        yield Finding(subject, True, f"the residuals {slow if result.fallback_reason else 'are recorded'}")
    if refusal:
        yield Finding(subject, True, f"has no mechanism to offer: {refusal}")
    for test in (*checks, answers_as_the_window_expects, has_commands_and_exports_that_work):
        claim = test.__name__.replace("_", " ")
        try:
            test(study, result)
        except (Exception, SystemExit) as error:
            yield Finding(subject, False, f"{claim}? No: {_cause(error)}")
        else:
            yield Finding(subject, True, claim)
