"""Test what a plugin's module and its problem types declare, as it is loaded."""

import ast
import difflib
import inspect
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pluggy

from locuslab.errors import excerpt
from locuslab.plugin import Action, Command, Exporter, Importer, Problem, Setting, Tool
from locuslab.plugin.problem.asking import missing, misspellings
from locuslab.plugin.problem.slips import (
    Slip,
    declarer,
    function_place,
    kind_of,
    place,
    syntax_of,
    wrong_answer,
    wrong_value,
)

RESERVED_KEYS = ("format", "type", "plugin", "title", "description", "length_unit", "parameters", "solver")
TYPES, EXAMPLES, IMPORTERS = "locuslab_problem_types", "locuslab_examples", "locuslab_importers"
STUDY_EXTENSIONS = ".locus", ".toml"

_EXTENSION = re.compile(r"(\.[a-z0-9_-]+)+")
_LISTS = {"templates": str, "tools": Tool, "actions": Action, "commands": Command, "exporters": Exporter}
_WORDS = "name", "title", "label", "hint", "help", "section", "icon"
_ANSWERS: Mapping[str, tuple[Any, str]] = {
    TYPES: (Problem, "a list of instances of Problem, such as [Kepler()]"),
    EXAMPLES: (str | os.PathLike, "a list of the paths of studies"),
    IMPORTERS: (Importer, "a list of instances of Importer"),
}
_SETTINGS = 'a dict of Settings with lower-case names, such as {"radius": Length(1)}'


def check_hooks(manager: pluggy.PluginManager, module: object) -> None:
    """Raise a `Slip` for a hook with an unknown name, or with arguments. Call it before the module is registered."""
    for name in dir(module):
        if (options := manager.parse_hookimpl_opts(module, name)) is None:
            continue
        function, hook = getattr(module, name), options.get("specname") or name
        if hook not in _ANSWERS and not options.get("optionalhook"):
            names = f"{TYPES}, {EXAMPLES} or {IMPORTERS}"
            raise Slip(f"{function_place(function, name)} is an unknown hook. It must be named {names}.")
        parameters = inspect.signature(function).parameters.values() if hook in _ANSWERS else ()
        if any(each.default is each.empty and each.kind is each.POSITIONAL_OR_KEYWORD for each in parameters):
            raise Slip(f"{function_place(function, name)} takes arguments. It must be declared as def {hook}().")


def answers(manager: pluggy.PluginManager, hook: str) -> list[Any]:
    """Gather what a plugin's modules give for a hook. Raises a `Slip` if one gives no list of the right things."""
    caller, (kind, expected) = getattr(manager.hook, hook), _ANSWERS[hook]
    items: list[Any] = []

    def slip(found: str) -> Slip:
        return wrong_answer(caller.get_hookimpls()[-1].function, found, expected, hook)

    for answer in caller():
        if isinstance(answer, str | Mapping) or not isinstance(answer, Iterable):
            raise slip(kind_of(answer))
        items += answer
    for item in items:
        if isinstance(item, type) and issubclass(item, Problem):
            raise slip(f"the class {item.__name__}, where an instance is needed: {item.__name__}()")
        if not isinstance(item, kind):
            raise slip(f"a list that holds {kind_of(item)}")
    return items


def nothing_offered(manager: pluggy.PluginManager, modules: Sequence[object]) -> Exception:
    """Make the error for a plugin that has no problem type, example or importer."""
    if implementations := getattr(manager.hook, TYPES).get_hookimpls():
        return wrong_answer(implementations[0].function, "no problem type", _ANSWERS[TYPES][1], TYPES)
    for module in modules:
        if similar := difflib.get_close_matches(TYPES, dir(module), 1, 0.8):
            where = function_place(getattr(module, similar[0]), similar[0])
            return Slip(f"{where} is not marked as a hook. It must be named {TYPES}, with @hookimpl above it.")
    return ValueError(f"it offers no problem type: mark a function {TYPES} with @hookimpl")


def check_problem(problem: Problem) -> None:
    """Raise a `Slip` for what the menus and the form could not use, since they read it outside any guard."""
    if not (problem.name or declarer(type(problem), "name")):
        raise missing(problem, "name", 'a lower-case name, such as name = "kepler"')
    if not isinstance(problem.name, str) or not problem.name or problem.name != problem.name.strip().lower():
        raise wrong_value(problem, "name", kind_of(problem.name), "a lower-case name, which is its studies' type")
    if not isinstance(problem.settings, Mapping):
        raise wrong_value(problem, "settings", kind_of(problem.settings), _SETTINGS)
    _check_words(problem, problem)
    for key, setting in problem.settings.items():
        if not isinstance(setting, Setting):
            raise wrong_value(problem, "settings", f"{kind_of(setting)} for {excerpt(key)}", _SETTINGS, key)
        if not isinstance(key, str) or key != key.lower() or key in RESERVED_KEYS:
            found = f"the name {excerpt(key)}" + (", which studies reserve" if key in RESERVED_KEYS else "")
            raise wrong_value(problem, "settings", found, _SETTINGS, key)
        _check_words(problem, setting, "settings", key)
    for member, kind in _LISTS.items():
        listed = getattr(problem, member)
        if not isinstance(listed, list | tuple) or not all(isinstance(each, kind) for each in listed):
            raise wrong_value(problem, member, kind_of(listed), f"a list of {kind.__name__}")
        if kind is not str:
            for each in listed:
                _check_words(problem, each, member)


def check_importer(importer: Importer) -> None:
    """Raise a `Slip` for an importer that the Open dialog could not list, or that would take studies' own files."""
    where = f"The importer {excerpt(importer.name)}"
    if not all(isinstance(word, str) and word for word in (importer.name, importer.title)):
        raise Slip(f"{where} needs text for its name and its title.")
    if not (callable(importer.read) and callable(importer.recognises)):
        raise Slip(f"{where} needs functions for its read and recognises.")
    extensions = importer.extensions if isinstance(importer.extensions, list | tuple) else ()
    if not extensions or not all(isinstance(each, str) and _EXTENSION.fullmatch(each) for each in extensions):
        raise Slip(
            f'{where} needs a list of lower-case extensions, such as [".urdf"], not {excerpt(importer.extensions)}.'
        )
    if any(each.endswith(STUDY_EXTENSIONS) for each in extensions):
        raise Slip(f"{where} cannot take {' or '.join(STUDY_EXTENSIONS)} files, which are studies.")


def _check_words(problem: Problem, owner: object, member: str = "", key: object = None) -> None:
    for word in _WORDS:
        if not isinstance(value := getattr(owner, word, ""), str):
            cause = f"a {word} in '{problem.name}' must be text, not {excerpt(value)}"
            raise Slip(f"{place(problem, member or word, key)}: {cause}.")


def unused_members(problem: Problem) -> list[str]:
    """Return a sentence for each member that seems misspelt: its name is like a known one, and nothing uses it."""
    sentences = []
    for name, meant in misspellings(problem):
        package = (declarer(type(problem), name) or type(problem)).__module__.partition(".")[0]
        modules = [module for key, module in list(sys.modules.items()) if key.partition(".")[0] == package]
        nodes = [node for module in modules for node in syntax_of(module)]
        if nodes and not any(_uses(node, name) for node in nodes):
            sentences.append(f"{place(problem, name)} is never used; did you mean '{meant}'?")
    return sentences


def _uses(node: ast.AST, name: str) -> bool:
    """Return whether a node reads an attribute or a variable of that name, or gives the name to `getattr`."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "getattr":
        return any(isinstance(each, ast.Constant) and each.value == name for each in node.args)
    if isinstance(node, ast.Attribute | ast.Name) and isinstance(node.ctx, ast.Load):
        return name == (node.attr if isinstance(node, ast.Attribute) else node.id)
    return False
