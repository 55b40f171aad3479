"""Write api.md from the docstrings: .venv/bin/python docs/api.py"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import griffe

PAGE = Path(__file__).with_suffix(".md")
MODULES = {
    "locuslab": "locuslab",
    "locuslab.plugin": "locuslab.plugin",
    "locuslab.plugin.mechanics": "locuslab.mechanics",
    "locuslab.testing": "locuslab.testing",
}
"""The name by which each public module is imported, and where it is defined."""

_INTRODUCTION = """# API reference

This page lists every public name. It is made from the docstrings by `docs/api.py`, so change those and not this file.
For a guided start, see [Python and results](python.md), [your first plugin](plugins.md) and the
[plugin reference](plugin-reference.md)."""
_LONGEST_DEFAULT = 24
_SECTIONS = {"parameters": "Arguments", "raises": "Raises", "returns": "Returns", "yields": "Yields"}


def public_names() -> dict[str, dict[str, Any]]:
    """Return the classes, functions and constants of each public module, by name."""
    package = griffe.load("locuslab", search_paths=[PAGE.parents[1] / "app"], docstring_parser="google")
    found = {}
    for title, path in MODULES.items():
        module = package.modules_collection[path]
        members = {str(name): module.members[str(name)] for name in module.exports or ()}
        found[title] = {name: member for name, member in sorted(members.items()) if not member.is_module}
    return found


def _signature(name: str, parameters: Any) -> str:
    parts: list[str] = []
    for each in parameters:
        if each.name in ("self", "cls") or each.name.startswith("_"):
            continue
        if each.kind is griffe.ParameterKind.keyword_only and not any(part.startswith("*") for part in parts):
            parts.append("*")
        stars = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}.get(each.kind, "")
        default = "" if each.default is None or stars else str(each.default)
        default = "..." if len(default) > _LONGEST_DEFAULT or default.startswith("_") else default
        parts.append(f"{stars}{each.name}={default}" if default else f"{stars}{each.name}")
    return f"{name}({', '.join(parts)})"


def _paragraphs(member: Any) -> Iterator[str]:
    if member.docstring is None:
        return
    for section in member.docstring.parse(warnings=False):
        if section.kind.value not in _SECTIONS:
            yield str(getattr(section.value, "description", section.value))
            continue
        lines = [f"{_SECTIONS[section.kind.value]}:", ""]
        for entry in section.value:
            name = entry.annotation if section.kind.value == "raises" else entry.name
            words = " ".join(entry.description.split())
            lines.append(f"- `{name}`: {words}" if name else f"- {words}")
        yield "\n".join(lines)


def _heading(name: str, member: Any) -> str:
    if member.is_function:
        return _signature(name, member.parameters)
    if not member.is_class or len(member.parameters) == 1:
        return name
    made_by_locuslab = any(each.name.startswith("_") and each.default is None for each in member.parameters)
    return name if made_by_locuslab else _signature(name, member.parameters)


def _members(kind: Any) -> Iterator[str]:
    """Yield a list item for each public member that the class itself declares."""
    for name, member in kind.members.items():
        if name.startswith("_") or (member.is_function and not member.docstring):  # it overrides a documented one
            continue
        typed = member.is_attribute and member.annotation and "_" not in str(member.annotation)
        title = f"`{name}: {member.annotation}`" if typed else f"`{_heading(name, member)}`"
        words = "\n\n".join(_paragraphs(member)).replace("\n", "\n  ").replace("\n  \n", "\n\n")
        yield f"- {title} — {words}" if words else f"- {title}"


def page() -> str:
    """Return the text of api.md."""
    blocks, described = [_INTRODUCTION], {}
    for title, members in public_names().items():
        blocks.append(f"## `{title}`")
        for name, member in members.items():
            blocks.append(f"### `{name}`")
            if (first := described.setdefault(member.canonical_path, title)) != title:
                blocks.append(f"This is `{first}.{name}`.")
                continue
            if (heading := _heading(name, member)) != name:
                blocks.append(f"`{heading}`")
            blocks += _paragraphs(member)
            if member.is_class:
                if bases := [f"`{base}`" for base in member.bases if str(base) in members]:
                    blocks.append(f"It also has the members of {' and '.join(bases)}.")
                blocks.append("\n".join(_members(member)))
    return "\n\n".join(filter(None, blocks)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
