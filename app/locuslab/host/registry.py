"""Every plugin that was found, and the problem types and examples of those that load."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import pluggy

from locuslab.errors import StudyError, excerpt, suggestion
from locuslab.plugin import API_VERSION, Importer, Problem, hooks
from locuslab.plugin.problem.slips import Slip, place

from . import crashes, declarations, faults, store
from .sources import BUNDLED, Source, name_of, of_project, sources

ACTIVE, DISABLED, FAILED, CRASHED = "active", "disabled", "failed", "crashed"

_CRASH = "LocusLab ended while this plugin was starting, so it has been left out."

_by_token: WeakValueDictionary[bytes, Problem] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Plugin:
    """One plugin that was found: its state, why it failed if it did, and what it offers."""

    source: Source
    state: str
    error: str = ""
    version: str = ""
    problems: Sequence[Problem] = ()
    examples: Sequence[Path] = ()
    importers: Sequence[Importer] = ()

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def types(self) -> list[str]:
        """The names of the plugin's problem types. For a disabled plugin, those that it last had."""
        noted = store.notes(self.name).get("types") if self.state == DISABLED else None
        return [*map(str, noted)] if isinstance(noted, list) else [problem.name for problem in self.problems]

    @property
    def origin(self) -> str:
        """Where the plugin came from, in words."""
        source = self.source
        return str(store.notes(self.name).get("spec") or source.place) if source.place else source.origin


class Registry:
    """The plugins that were found, and the problem types of the active ones by name."""

    def __init__(self) -> None:
        self.plugins: list[Plugin] = []
        self.problems: dict[str, Problem] = {}
        self.on_use: Callable[[Problem], None] | None = None
        """Told of a problem type before a study runs any of its code."""

    @property
    def examples(self) -> list[Path]:
        return [path for plugin in self.plugins for path in plugin.examples]

    @property
    def importers(self) -> list[Importer]:
        """The importers of all active plugins, the bundled ones first."""
        return [importer for plugin in self.plugins for importer in plugin.importers]

    @property
    def failures(self) -> dict[str, str]:
        """Why each plugin that should have loaded did not."""
        return {plugin.name: plugin.error for plugin in self.plugins if plugin.error}

    def _keep(self, plugins: Iterable[Plugin]) -> None:
        """Make these the plugins. Another thread may be reading, so nothing is changed in place."""
        self.plugins = list(plugins)
        self.problems = {problem.name: problem for plugin in self.plugins for problem in plugin.problems}

    def add(self, source: Source) -> Plugin:
        """Load all of a plugin, or if anything fails, none of it."""
        faults.remember(source)
        try:
            if any(each.name == source.name for each in self.plugins):
                raise ValueError(f"another plugin is named '{source.name}' already")
            plugin = self._loaded(source)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            plugin = Plugin(source, FAILED, faults.describe(error), source.version)
        faults.remember(source, plugin.problems, plugin.importers)
        for problem in plugin.problems:
            _pickle_by_name(problem, source)
        self._keep([*self.plugins, plugin])
        return plugin

    def try_out(self, source: Source) -> Plugin:
        """Add one in place of any that has its name, as its author would want. A bundled one stays."""
        self._keep(each for each in self.plugins if each.name != source.name or each.source.origin == BUNDLED)
        return self.add(source)

    def _loaded(self, source: Source) -> Plugin:
        manager, modules = pluggy.PluginManager(hooks.PROJECT), source.load()
        manager.add_hookspecs(hooks)
        for module in modules:
            _check_version(getattr(module, "LOCUSLAB_API", 1))
            declarations.check_hooks(manager, module)
            manager.register(module)
        manager.check_pending()
        problems = declarations.answers(manager, declarations.TYPES)
        examples = [Path(path) for path in declarations.answers(manager, declarations.EXAMPLES)]
        importers = declarations.answers(manager, declarations.IMPORTERS)
        if not (problems or examples or importers):
            raise declarations.nothing_offered(manager, modules)
        for number, problem in enumerate(problems):
            self._check(problem, problems[:number])
        for importer in importers:
            declarations.check_importer(importer)
        version = source.version or str(getattr(modules[0], "__version__", ""))
        return Plugin(source, ACTIVE, "", version, problems, examples, importers)

    def _check(self, problem: Problem, earlier: Sequence[Problem]) -> None:
        declarations.check_problem(problem)
        if problem.name in (*self.problems, *(each.name for each in earlier)):
            owner = next((f" by the plugin '{each.name}'" for each in self.plugins if problem.name in each.types), "")
            raise Slip(f"{place(problem, 'name')}: the problem type '{problem.name}' is already taken{owner}.")

    def reload(self) -> None:
        """Look for plugins again. One that is active and has not changed stays as it is, with its problem types."""
        found, working = sources(), {_identity(each.source): each for each in self.plugins if each.state == ACTIVE}
        kept = [working[_identity(each)] for each in found if _identity(each) in working and not _is_disabled(each)]
        self._keep(kept)
        for source in found:
            if _is_disabled(source):
                self._keep([*self.plugins, Plugin(source, DISABLED, version=source.version)])
            elif _identity(source) in working:
                continue
            elif crashes.has_crashed(source):
                self._keep([*self.plugins, Plugin(source, CRASHED, _CRASH, source.version)])
            else:
                watch = crashes.Watch(source)
                self.add(source)
                watch.end()
        order = [*map(_identity, found)]
        self._keep(sorted(self.plugins, key=lambda plugin: order.index(_identity(plugin.source))))

    def plugin(self, name: str) -> Plugin:
        """Return the plugin of that name, or of several the user's own. Raises `StudyError` if there is none."""
        for plugin in reversed(self.plugins):
            if plugin.name == name_of(name):
                return plugin
        raise StudyError(f"there is no plugin {excerpt(name)}{suggestion(name, [each.name for each in self.plugins])}")

    def problem(self, name: str, plugin: object = None) -> Problem:
        """Return the problem type of that name.

        Raises `StudyError` if no plugin offers it, and then names the `plugin` that a study says did.
        """
        if problem := self.problems.get(wanted := name.strip().lower()):
            if self.on_use:
                self.on_use(problem)
            return problem
        named = name_of(plugin) if isinstance(plugin, str) else wanted
        for each in (each for each in self.plugins if each.name == named or wanted in each.types):
            if each.state != ACTIVE:
                why = f"failed to load: {each.error}" if each.error else "is disabled"
                raise StudyError(f"{excerpt(name)} needs the plugin '{each.name}', which {why}", "type")
        if isinstance(plugin, str) and all(each.name != named for each in self.plugins):
            raise StudyError(f"{excerpt(name)} needs the plugin {excerpt(plugin)}, which is not installed", "type")
        failed = "".join(f" (the plugin '{each}' failed to load: {why})" for each, why in self.failures.items())
        raise StudyError(f"no installed plugin offers {excerpt(name)}{suggestion(name, self.problems)}{failed}", "type")


def _pickle_by_name(problem: Problem, source: Source) -> None:
    token = os.urandom(16)
    _by_token[token] = problem
    vars(problem)["_reference"] = _unpickled, (token, problem.name, source.name, source.project)


def _unpickled(token: bytes, name: str, plugin: str, project: Path | None) -> Problem:
    """The very problem type that was pickled, or in another process the one of its name. Raises `StudyError`."""
    if problem := _by_token.get(token):
        return problem
    if project and project.exists() and name not in registry().problems:
        registry().try_out(of_project(project))
    return registry().problem(name, plugin)


def _identity(source: Source) -> tuple[Any, ...]:
    return source.name, source.origin, source.place, source.version, source.fingerprint


def _is_disabled(source: Source) -> bool:
    return source.origin != BUNDLED and store.notes(source.name).get("disabled") is True


def _check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise ValueError(f"its API version, LOCUSLAB_API, must be a whole number from 1, not {excerpt(version)}")
    if version > API_VERSION:
        raise ValueError(f"it needs version {version} of the plugin API, and this LocusLab has {API_VERSION}")


@cache
def registry() -> Registry:
    """Return the registry of installed plugins. Each loads on its own, so a broken one spoils no other."""
    found = Registry()
    found.reload()
    return found
