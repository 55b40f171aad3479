"""The problem types and examples of every plugin that loads."""

from collections.abc import Callable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import pluggy

from locuslab.errors import StudyError, excerpt, suggestion
from locuslab.plugin import Problem, Setting, hooks

from .faults import describe

RESERVED_KEYS = ("format", "type", "title", "description", "length_unit", "parameters", "solver")


class Registry:
    def __init__(self) -> None:
        self._manager = pluggy.PluginManager(hooks.PROJECT)
        self._manager.add_hookspecs(hooks)
        self.problems: dict[str, Problem] = {}
        self.examples: list[Path] = []
        self.failures: dict[str, str] = {}
        """Why each plugin that did not load did not."""

    def add(self, name: str, load: Callable[[], object]) -> None:
        """Register the plugin that `load` imports: all of it, or if anything fails, none."""
        plugin = None
        try:
            plugin = load()
            self._manager.register(plugin, name)
            self._manager.check_pending()
            problems = self._ask(plugin, "locuslab_problem_types")
            examples = [Path(path) for path in self._ask(plugin, "locuslab_examples")]
            for problem in problems:
                self._check(problem)
        except (Exception, SystemExit) as error:
            if plugin is not None and self._manager.is_registered(plugin):
                self._manager.unregister(plugin)
            self.failures[name] = describe(error)
        else:
            self.problems.update((problem.name, problem) for problem in problems)
            self.examples += examples

    def _ask(self, plugin: object, hook: str) -> list[Any]:
        others = self._manager.get_plugins() - {plugin}
        return [item for answer in self._manager.subset_hook_caller(hook, others)() for item in answer]

    def _check(self, problem: object) -> None:
        if not isinstance(problem, Problem) or not problem.name or problem.name != problem.name.lower():
            raise TypeError(f"{problem!r} is not an instance of a Problem with a lower-case name")
        if problem.name in self.problems:
            raise ValueError(f"the problem type '{problem.name}' is already taken")
        for key, setting in problem.settings.items():
            if key in RESERVED_KEYS or key != key.lower() or not isinstance(setting, Setting):
                raise ValueError(f"'{key}' must be a Setting with a lower-case name that studies do not reserve")

    def problem(self, name: str) -> Problem:
        """Raises `StudyError` if no plugin offers the type."""
        if problem := self.problems.get(name.strip().lower()):
            return problem
        failed = "".join(f" (the plugin '{plugin}' failed to load: {why})" for plugin, why in self.failures.items())
        raise StudyError(f"no installed plugin offers {excerpt(name)}{suggestion(name, self.problems)}{failed}", "type")


@cache
def registry() -> Registry:
    """The installed plugins. Each entry point loads on its own, so a broken one spoils no other."""
    found = Registry()
    entries = metadata.entry_points(group=hooks.PROJECT)
    # The app's own come first, so that no other plugin can take their names.
    for entry in sorted(entries, key=lambda entry: entry.dist is None or entry.dist.name != hooks.PROJECT):
        found.add(entry.name, entry.load)
    return found
