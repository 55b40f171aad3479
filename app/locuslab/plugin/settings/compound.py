"""Settings made of other settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from locuslab.errors import StudyError, excerpt, suggestion

from .single import Choice, Number, Reading, Setting
from .values import Values


def split_list(text: str) -> list[str]:
    """Return the parts of a typed list. Semicolons divide them if there are any, and otherwise commas do."""
    text = text.strip()
    text = text[1:-1] if text.startswith("[") and text.endswith("]") else text
    separator = ";" if ";" in text else ","
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip().strip("\"'") for part in parts]


@dataclass(frozen=True)
class Vector(Setting):
    """A list with one `item` for each of its `names`, read as a tuple.

    A path names a part by its name or its index from 0.
    """

    item: Setting = field(default=Number(0))
    names: Sequence[str] = ("x", "y", "z")

    @property
    def dependent(self) -> bool:
        return self.item.dependent

    def tidy(self, stored: Any) -> Any:
        if isinstance(stored, np.ndarray):
            stored = stored.tolist()
        return [self.item.tidy(part) for part in stored] if isinstance(stored, list | tuple) else stored

    def read(self, stored: Any, reading: Reading) -> tuple[Any, ...]:
        if not isinstance(stored, list | tuple) or len(stored) != len(self.names):
            raise StudyError(f"must be a list of {len(self.names)}, [{', '.join(self.names)}], not {excerpt(stored)}")
        return tuple([reading.read(self.item, part, name) for part, name in zip(stored, self.names)])

    def from_text(self, text: str) -> list[Any]:
        return [self.item.from_text(part) for part in split_list(text)]

    def to_text(self, stored: Any) -> str:
        return ", ".join(map(self.item.to_text, stored))

    def part(self, stored: Any, key: str) -> tuple[int, Setting]:
        for index, name in enumerate(self.names):
            if key.lower() in (name, str(index)):
                return index, self.item
        raise StudyError(f"there is no such part; the parts are {', '.join(self.names)}", key)

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        if not path:
            return self.tidy(value)
        parts = self.tidy(stored)
        if not isinstance(parts, list) or len(parts) != len(self.names):
            parts = self.tidy(self.default)
        index, item = self.part(stored, path[0])
        try:
            parts[index] = item.replaced(parts[index], path[1:], value)
        except StudyError as error:
            raise error.under(self.names[index]) from None
        return parts


@dataclass(frozen=True)
class Interval(Vector):
    """A range that is stored as [low, high], with low below high, and read as a tuple."""

    names: Sequence[str] = ("low", "high")

    def from_text(self, text: str) -> list[Any]:
        parts = super().from_text(text)
        return [*map(self.item.from_text, text.split(" to "))] if len(parts) == 1 and " to " in text else parts

    def read(self, stored: Any, reading: Reading) -> tuple[Any, ...]:
        low, high = super().read(stored, reading)
        if not high - low > 1e-12 * max(abs(low), abs(high), 1e-88):
            raise StudyError(f"must rise from low to high, not run from {low:g} to {high:g}")
        return low, high


@dataclass(frozen=True)
class Group(Setting):
    """A table of `settings`, read as `Values`. Its keys are declared in lower case, and match in any letter case."""

    default: Any = field(default_factory=dict, kw_only=True)
    settings: Mapping[str, Setting] = field(default_factory=dict)

    @property
    def dependent(self) -> bool:
        return any(setting.dependent for setting in self.settings.values())

    def members(self, stored: Mapping[str, Any]) -> Mapping[str, Setting]:
        """Return the settings, by key, that a stored table may have."""
        return self.settings

    def new(self) -> dict[str, Any]:
        """Return the table that a new study stores: the default, with every required key filled in."""
        return self._completed(self.tidy(self.default))

    def _completed(self, stored: dict[str, Any]) -> dict[str, Any]:
        for key, setting in self.members(stored).items():
            if key not in stored and setting.required:
                stored[key] = setting.new() if isinstance(setting, Group) else setting.tidy(setting.default)
        return stored

    def tidy(self, stored: Any) -> Any:
        if not isinstance(stored, Mapping):
            return stored
        lowered = lower_keys(stored)
        members = self.members(lowered)
        tidied = {}
        for key, value in stored.items():
            key = str(key)
            if key.lower() not in members:
                raise self._unknown(key, members)
            try:
                tidied[key.lower()] = members[key.lower()].tidy(value)
            except StudyError as error:
                raise error.under(key.lower()) from None
        return tidied

    def _unknown(self, key: str, members: Mapping[str, Setting]) -> StudyError:
        return StudyError(f"unknown key{suggestion(key, members)}", key if key.isidentifier() else excerpt(key))

    def read(self, stored: Any, reading: Reading) -> Values:
        if not isinstance(stored, dict):
            raise StudyError(f"must be a table, not {excerpt(stored)}")
        return Values(
            {key: read_member(setting, stored, key, reading) for key, setting in self.members(stored).items()}
        )

    def part(self, stored: Any, key: str) -> tuple[str, Setting]:
        members = self.members(stored)
        if key.lower() not in members:
            raise self._unknown(key, members)
        return key.lower(), members[key.lower()]

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        """Return a copy of the stored table with the part at `path` changed. A value of None takes the key out."""
        if not path:
            return self.tidy(value)
        table = dict(stored) if isinstance(stored, dict) else self.new()
        key, setting = self.part(table, path[0])
        if value is None and len(path) == 1:
            table.pop(key, None)
            return table
        try:
            table[key] = setting.replaced(table.get(key, setting.default), path[1:], value)
        except StudyError as error:
            raise error.under(key) from None
        return table


def lower_keys(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Return a table with its keys in lower case. Raises `StudyError` if two then coincide."""
    lowered: dict[str, Any] = {}
    for key, value in stored.items():
        if str(key).lower() in lowered:
            raise StudyError("is given twice, in different letter case", str(key).lower())
        lowered[str(key).lower()] = value
    return lowered


def read_member(setting: Setting, table: Mapping[str, Any], key: str, reading: Reading) -> Any:
    """Read the setting at `key` of a stored table, or its default. Raises `StudyError` if a required key is missing."""
    if key in table:
        return reading.read(setting, table[key], key)
    if setting.required:
        raise StudyError("is missing", key)
    return None if setting.optional else reading.read(setting, setting.default, key)


@dataclass(frozen=True, kw_only=True)
class Variants(Group):
    """A table whose further settings depend on its kind, which the plugin reads under `key`.

    The file names the kind under `key` too, unless the kind has a setting of its own name: then stating
    that setting chooses it. Changing the kind keeps the settings that both kinds have.
    """

    key: str
    """The key under which a table states its kind."""
    kinds: Mapping[str, Mapping[str, Setting]]
    """The further settings of each kind, by the kind's name."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """What the form calls the kinds whose names will not do, by their names."""

    @cached_property
    def _members(self) -> dict[str, dict[str, Setting]]:
        labels = tuple(self.labels.get(kind, kind.capitalize()) for kind in self.kinds) if self.labels else ()
        return {
            kind: {self.key: Choice(kind, tuple(self.kinds), labels=labels), **own, **self.settings}
            for kind, own in self.kinds.items()
        }

    @cached_property
    def _self_named(self) -> list[str]:
        return [kind for kind, own in self.kinds.items() if kind in own]

    def kind(self, stored: Mapping[str, Any]) -> str:
        """Return the name of a stored table's kind. Raises `StudyError` if it states none, or two."""
        stated = [kind for kind in self._self_named if kind in stored]
        if self.key in stored:
            stated.insert(0, self._chosen(stored[self.key]))
        if len(set(stated)) > 1:
            raise StudyError(f"cannot be both {stated[0]} and {stated[-1]}")
        if not stated:
            known = {key: setting for members in self._members.values() for key, setting in members.items()}
            if unknown := [key for key in stored if key not in known]:
                raise self._unknown(unknown[0], known)
            raise StudyError(f"needs one of the keys {', '.join([self.key, *self._self_named])}")
        return stated[0]

    def _chosen(self, word: Any) -> str:
        if isinstance(word, str) and word in self.kinds:
            return word
        choice = Choice("", tuple(self.kinds))
        return Reading({}).read(choice, choice.tidy(word), self.key)

    def members(self, stored: Mapping[str, Any]) -> Mapping[str, Setting]:
        return self._members[self.kind(stored)]

    def part(self, stored: Any, key: str) -> tuple[str, Setting]:
        if key.lower() in self._self_named:
            return key.lower(), self.kinds[key.lower()][key.lower()]
        return super().part(stored, key)

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        key = path[0].lower() if path else None
        if key == self.key and len(path) == 1:
            return self._switched(stored, self._chosen(value))
        return super().replaced(self._switched(stored, key) if key in self._self_named else stored, path, value)

    def _switched(self, stored: Any, kind: str) -> dict[str, Any]:
        members = self._members[kind]
        table = {kind: members[kind].tidy(members[kind].default)} if kind in self._self_named else {self.key: kind}
        if isinstance(stored, dict):
            table |= {key: value for key, value in stored.items() if key in members and key != self.key}
        return self._completed(table)


def read_settings(settings: Mapping[str, Setting], table: Mapping[str, Any]) -> Values:
    """Return the values that a table of plain numbers gives a problem type's settings. Raises `StudyError`.

    An importer can so try its table on its own problem type, before there is a study.
    """
    reading, values = Reading({}, length_unit=table.get("length_unit", "")), dict[str, Any]()
    for key in sorted(settings, key=lambda key: settings[key].dependent):
        reading.settings = Values(values)
        values[key] = read_member(settings[key], table, key, reading)
    return Values(values)
