"""A slip is a plugin author's mistake in what a problem type declares or returns. These name it and its line."""

import ast
import inspect
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from locuslab.errors import excerpt

_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Slip(TypeError):
    """A plugin declares or returns the wrong thing. The message names the member, its line and what was expected."""

    module = ""
    """The name of the module that has the slip, if that is known. It may not be that of the study's own type."""


def kind_of(value: object) -> str:
    """What a value is, in a few words for a message."""
    if value is None or type(value) in (bool, int, float):
        return str(value)
    if isinstance(value, type):
        return f"the class {value.__name__}"
    if inspect.isroutine(value):
        return "a function"
    name = type(value).__name__
    words = f"{'an' if name[0].lower() in 'aeiou' or name == 'ndarray' else 'a'} {name}"
    if isinstance(value, str) or type(value) in (tuple, list, dict, set):
        return f"{words}, {excerpt(value)}"
    return f"{words} of the shape {value.shape}" if hasattr(value, "shape") else words


def syntax_of(module: ModuleType | None) -> Iterator[ast.AST]:
    """Every node of a module's source. There are none if that cannot be read."""
    try:
        return ast.walk(ast.parse(Path(getattr(module, "__file__", "")).read_bytes()))
    except (OSError, SyntaxError, TypeError, ValueError):
        return iter(())


def _definition(function: Any) -> _Function | None:
    for node in syntax_of(sys.modules.get(function.__module__)):
        if isinstance(node, _Function) and node.name == function.__name__:
            first = min(each.lineno for each in (node, *node.decorator_list))
            if first == function.__code__.co_firstlineno:
                return node
    return None


def _plain_function(member: Any) -> Any:
    """Return a member's function without its decorators and its instance, or None if it is not written in Python."""
    member = member.fget if isinstance(member, property) else member
    function = inspect.unwrap(getattr(member, "__func__", member))
    return function if inspect.isfunction(function) else None


def function_place(member: Callable[..., Any], name: str = "") -> str:
    """Say where a function is defined, as in "Kepler.seeds (kepler.py, line 14)"."""
    if (function := _plain_function(member)) is None:
        return name or kind_of(member)
    definition, code = _definition(function), function.__code__
    line = definition.lineno if definition else code.co_firstlineno
    return f"{name or function.__qualname__.rpartition('<locals>.')[2]} ({Path(code.co_filename).name}, line {line})"


def declarer(kind: type, member: str) -> type | None:
    """The plugin's own class that declares a member, or None if it only inherits LocusLab's default."""
    own = (each for each in kind.__mro__[:-1] if not each.__module__.startswith("locuslab."))
    return next((each for each in own if member in vars(each)), None)


def place(problem: object, member: str = "", key: object = None) -> str:
    """Where a problem type declares a member, or one `key` of it. Failing that, where its class begins."""
    kind = declarer(type(problem), member) or type(problem)
    name, declared = ".".join(filter(None, (kind.__name__, member))), vars(kind).get(member)
    if (callable(declared) or isinstance(declared, property)) and _plain_function(declared):
        return function_place(vars(kind)[member], name)
    module = sys.modules.get(kind.__module__)
    for node in syntax_of(module):
        if isinstance(node, ast.ClassDef) and node.name == kind.__name__:
            return f"{name} ({Path(getattr(module, '__file__', '')).name}, line {_line_in(node, member, key)})"
    return name


def _line_in(definition: ast.ClassDef, member: str, key: object) -> int:
    """Return the line at which a class assigns a member, in its body or to an attribute in a method."""
    targets = [node for statement in definition.body for node in ast.walk(statement) if _assigns(statement, member)]
    targets += [node for node in ast.walk(definition) if isinstance(node, ast.Attribute) and _assigns(node, member)]
    keys = (each for node in targets if isinstance(node, ast.Dict) for each in node.keys)
    named = [each for each in keys if isinstance(each, ast.Constant) and each.value == key]
    return getattr([*named, *targets, definition][0], "lineno", definition.lineno)


def _assigns(node: ast.AST, member: str) -> bool:
    if isinstance(node, ast.Attribute):
        return node.attr == member and isinstance(node.ctx, ast.Store)
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return any(isinstance(target, ast.Name) and target.id == member for target in targets)


def _returns(node: ast.AST) -> Iterator[ast.Return]:
    """A function's own return statements, without those of the functions within it."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return):
            yield child
        elif not isinstance(child, _Function):
            yield from _returns(child)


def wrong_answer(member: Callable[..., Any], found: str, expected: str, name: str = "") -> Slip:
    """Make the `Slip` for a function that returned what is `found`. A lone return statement's line is named too."""
    function = _plain_function(member)
    definition = _definition(function) if function else None
    returns = list(_returns(definition)) if definition else []
    line = f", at line {returns[0].lineno}," if len(returns) == 1 else ""
    slip = Slip(f"{function_place(member, name)} returns{line} {found}. Its answer must be {expected}.")
    slip.module = function.__module__ if function else ""
    return slip


def wrong_value(problem: object, member: str, found: str, expected: str, key: object = None) -> Slip:
    """Make the `Slip` for an attribute of a problem type that holds what is `found` in place of what is `expected`."""
    return Slip(f"{place(problem, member, key)} has {found}. It must be {expected}.")
