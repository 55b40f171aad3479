"""Settings that hold another study, or changes to one."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from locuslab.errors import StudyError, excerpt

from ..settings.compound import split_list
from ..settings.single import Number, Reading, Setting
from ..settings.values import Values
from .base import Problem


class HeldStudy(Protocol):
    """A `locuslab.Study` that another study holds, as the value of a `Nested` or an `Overrides` setting."""

    @property
    def problem(self) -> Problem:
        """The held study's problem type."""

    @property
    def settings(self) -> Values:
        """The values of the held study's settings."""

    @property
    def length_unit(self) -> str:
        """The held study's unit of length."""

    def replace(self, changes: Mapping[str, Any]) -> "HeldStudy":
        """Return a new study with stored values changed by path. Raises `StudyError`."""

    def lookup(self, path: str) -> tuple[Setting, Any, Any]:
        """Return the setting at a path, its stored value and its value. Raises `StudyError`."""

    def to_dict(self) -> dict[str, Any]:
        """Return the held study as its file would state it."""


@dataclass(frozen=True)
class Nested(Setting):
    """A whole study within this one, read as a `HeldStudy`. It may use the outer parameters and definitions."""

    accepts: Callable[[Problem], bool]
    """A function that says whether a study of a given `Problem` may be held here."""

    def tidy(self, stored: Any) -> Any:
        return copy.deepcopy(stored)

    def read(self, stored: Any, reading: Reading) -> HeldStudy:
        if not isinstance(stored, dict):
            raise StudyError(f"must be a table that holds a whole study, not {excerpt(stored)}")
        return reading.nested(stored, self.accepts)

    def from_text(self, text: str) -> Any:
        raise StudyError("name one of its keys, after a dot")


@dataclass(frozen=True)
class Overrides(Setting):
    """Other values for some keys of a `Nested` study. It is read as that study with those values changed."""

    base: str
    """The key of the `Nested` setting whose study is changed."""

    @property
    def dependent(self) -> bool:
        return True

    def tidy(self, stored: Any) -> Any:
        return copy.deepcopy(stored)

    def read(self, stored: Any, reading: Reading) -> HeldStudy:
        if not isinstance(stored, dict):
            raise StudyError(f"must be a table of keys of {self.base}, not {excerpt(stored)}")
        base: HeldStudy = reading.settings[self.base]
        changes = {
            path: value
            for path, value in _paths(stored)
            if (path, value) != ("type", base.problem.name) and path != "plugin"
        }
        return base.replace(changes) if changes else base

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        """Return a copy of the stored table with the key at `path` changed.

        None takes it out, so that the base's value holds.
        """
        if not path:
            return self.tidy(value)
        key = ".".join(path)
        within = (key.lower(), f"{key.lower()}.")
        kept = {old: part for old, part in _paths(stored or {}) if not f"{old.lower()}.".startswith(within[1])}
        return _tables(kept if value is None else kept | {key: value})

    def to_text(self, stored: Any) -> str:
        def text(value: Any) -> str:
            return f"[{', '.join(map(text, value))}]" if isinstance(value, list) else Setting.to_text(self, value)

        return "; ".join(f"{path} = {text(value)}" for path, value in _paths(stored))

    def from_text(self, text: str) -> Any:
        def value(words: str) -> Any:
            return [*map(value, split_list(words))] if words.startswith("[") else Number(0).from_text(words)

        pairs = [part.partition("=") for part in split_list(text) if part] if text.strip() else []
        if len(pairs) > 1 and ";" not in text and not all(equals for _, equals, _ in pairs):
            pairs = [text.partition("=")]  # its comma is a decimal one
        return _tables({key.strip(): value(words.strip().strip("\"'")) for key, _, words in pairs})


def _paths(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _paths(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _tables(paths: Mapping[str, Any]) -> dict[str, Any]:
    """Turn values by dotted path into nested tables. A path that leads into a list stays a dotted key."""
    tables: dict[str, Any] = {}
    for path, value in paths.items():
        table, parts = tables, path.split(".")
        while len(parts) > 1 and isinstance(table.setdefault(parts[0], {}), dict):
            table = table[parts.pop(0)]
        table[".".join(parts)] = value
    return tables
