"""Describe LocusLab's public interface, and tell whether one description keeps all that another promises.

At a release, `python tests/support/interface.py > tests/released/VERSION.json` freezes it.
"""

import argparse
import ast
import contextlib
import dataclasses
import enum
import inspect
import io
import json
import textwrap
import typing
from pathlib import Path
from unittest import mock

import locuslab
import locuslab.plugin
import locuslab.testing
from locuslab import cli
from locuslab.plugin import hooks
from locuslab.study import examples

CASES = Path(__file__).parents[1] / "cases"

# Only LocusLab makes these, from parts that are not public.
_MADE_INSIDE = {"Branch", "CurveResult", "Curves", "Expression", "HeldStudy", "Point", "Points", "Study"}
_PROTOCOLS = {"__bool__", "__call__", "__contains__", "__getitem__", "__iter__", "__len__"}
# The keys of these fields are the user's own names.
_BY_NAME = {
    *("at", "correlations", "derivatives", "dimensions", "efforts", "intervals", "joints", "ranges", "solutions"),
    *("standard_errors", "sums", "values", "variants", "zeros"),
}
_POSITIONAL = "positional only", "positional or keyword"


def parameters(function):
    """Each as [name, kind, default]. A default is its text if it is simple, "..." if not, and None if there is none."""

    def default(value):
        if value is inspect.Parameter.empty:
            return None
        return repr(value) if value is None or type(value) in (bool, int, float, str) else "..."

    found = inspect.signature(function).parameters.values()
    return [[each.name, each.kind.name.lower().replace("_", " "), default(each.default)] for each in found]


def _attributes(kind):
    """The names that a class declares, or that its methods assign to."""
    names = {*vars(kind), *vars(kind).get("__annotations__", ())}
    with contextlib.suppress(OSError):
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(kind)))):
            if (
                isinstance(node, ast.Attribute)
                and isinstance(node.ctx, ast.Store)
                and ast.unparse(node.value) == "self"
            ):
                names.add(node.attr)
    return names


def _class(name, kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("locuslab")]
    declares = dataclasses.is_dataclass(kind) or any({"__init__", "__new__"} & vars(base).keys() for base in own)
    made = declares and kind.__name__ not in _MADE_INSIDE and not issubclass(kind, enum.Enum)
    yield name, parameters(kind) if made else None
    for base in kind.__mro__[1:-1]:
        if base.__module__ == "builtins" or base.__name__ in locuslab.plugin.__all__:
            yield f"{name} is a {base.__name__}", None
    if issubclass(kind, tuple):
        yield f"{name} unpacks as {', '.join(kind._fields)}", None
    for member in {member for base in own for member in _attributes(base)}:
        if not member.startswith("_") or member in _PROTOCOLS:
            is_method = inspect.isroutine(value := getattr(kind, member, None)) and callable(value)
            yield f"{name}.{member}", parameters(value) if is_method else None


def python_names():
    """Every public name, with its parameters if it can be called."""
    for module in (locuslab, locuslab.plugin, locuslab.testing):
        for key in module.__all__:
            name, value = f"{module.__name__}.{key}", getattr(module, key)
            if inspect.isclass(value):
                yield from _class(name, value)
                continue
            yield name, parameters(value) if inspect.isfunction(value) else None
            if isinstance(value, str):
                yield f"{name} = {value}", None
            if typing.get_origin(value) is typing.Literal:
                yield from ((f"{name} may be {word}", None) for word in typing.get_args(value))
    for name, hook in vars(hooks).items():
        if hasattr(hook, f"{hooks.PROJECT}_spec"):
            yield f"hook {name}", parameters(hook)


def _commands(name, parser):
    """A command's arguments are described as a function's are."""
    arguments = []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, command in action.choices.items():
                yield from _commands(f"{name} {word}", command)
            continue
        default = None if action.required else "..."
        if not action.option_strings:
            arguments.append([action.metavar or action.dest, "positional only", default])
        for flag in action.option_strings:
            arguments.append([flag if action.nargs == 0 else f"{flag} VALUE", "keyword only", default])
            yield from ((f"{name} {flag} {choice}", None) for choice in action.choices or ())
    yield name, arguments


def command_line():
    with mock.patch.object(argparse.ArgumentParser, "parse_args", lambda parser, arguments: parser):
        return _commands("locuslab", cli._parse([]))


def _fields(name, value, by_name=False):
    if isinstance(value, list):
        if value and isinstance(value[0], dict):
            for part in value:
                yield from _fields(f"{name}[]", part, by_name)
    elif isinstance(value, dict):
        for key, part in value.items():
            path = f"{name}.{'*' if by_name else key}"
            yield path, None
            named = key in _BY_NAME or (by_name and name.endswith(("correlations", "derivatives")))
            yield from _fields(path, part, named and path.count(".") + (key != "at") > 1)


def result_fields():
    """Those that `run --json` prints for the examples and the stored studies, by problem type."""
    studies = [*examples().values(), *(CASES / "format-1").glob("*.locus"), CASES / "surfaces" / "steinmetz.toml"]
    stopping = ["boom", "--set", "drives.lift=10 * t"]
    for arguments in (*([str(study)] for study in studies), ["crank-rocker", "--at", "input=30"], stopping):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            cli.main(["run", *arguments, "--json"])
        result = json.loads(printed.getvalue())
        yield from _fields(result["type"], result)


PARTS = {"python": python_names, "commands": command_line, "fields": result_fields}


def _broken_parameters(old, new):
    by_name = {name: (index, kind, default) for index, (name, kind, default) in enumerate(new)}
    for index, (name, kind, default) in enumerate(old):
        if name not in by_name:
            yield f"has lost {name}"
            continue
        now_index, now_kind, now_default = by_name.pop(name)
        if now_kind not in (kind, "positional or keyword") or (kind in _POSITIONAL and now_index != index):
            yield f"takes {name} in another way"
        if default is not None and now_default != default:
            yield f"has another default for {name}"
    for name, (_, kind, default) in by_name.items():
        if default is None and not kind.startswith("var"):
            yield f"now needs {name}"


def breaks(released, present):
    """A sentence for each way in which the present interface would break a user of the released one."""
    for name, old in released.items():
        if name not in present:
            yield f"{name} is gone"
        elif old is not None and present[name] is None:
            yield f"{name} can no longer be called"
        elif old is not None:
            yield from (f"{name} {words}" for words in _broken_parameters(old, present[name]))


def _lines(entries):
    return ",\n".join(f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in sorted(dict(entries).items()))


if __name__ == "__main__":
    print("{\n" + ",\n".join(f' "{part}": {{\n{_lines(describe())}\n }}' for part, describe in PARTS.items()) + "\n}")
