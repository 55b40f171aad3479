"""Settings with as many parts as the user likes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from locuslab.errors import StudyError, excerpt, suggestion
from locuslab.formulas import check_name

from .compound import Group, split_list
from .single import Choice, Reading, Setting
from .values import Values

_LONGEST_KEY = 100


def check_key(name: str) -> None:
    """Raise `StudyError` unless a name of the user's can be a part of a path: short, printable, and without dots or
    brackets.
    """
    if not (0 < len(name) <= _LONGEST_KEY and name.isprintable() and name == name.strip()) or {*".[]"} & {*name}:
        cause = f"a name has 1 to {_LONGEST_KEY} characters, no dots or square brackets, and no space at either end"
        raise StudyError(cause, excerpt(name))


@dataclass(frozen=True)
class Several(Setting):
    """A setting with from `least` to `most` parts, each of which is an `item`.

    The form has a line for adding a part, with `hint` in it, and a button on each part to remove it.
    """

    item: Setting
    _: KW_ONLY
    least: int = 0
    most: int = 100
    hint: str = ""

    @property
    def dependent(self) -> bool:
        return self.item.dependent

    def keys(self, stored: Any) -> Sequence[str]:
        """Return the key by which a path names each part of a stored value."""
        raise NotImplementedError

    def added(self, stored: Any, text: str) -> Any:
        """Return a copy of the stored value with one more part, which the user has typed as `text`."""
        raise NotImplementedError

    def _check_count(self, count: int) -> None:
        if count > self.most:
            raise StudyError(f"there are {count:,}, and the limit is {self.most:,}")
        if count < self.least:
            raise StudyError(f"needs at least {self.least}, and has {count}")


@dataclass(frozen=True)
class Items(Several):
    """A list of from `least` to `most` parts, each an `item`, read as a tuple.

    A path names a part by its index from 0, and a lone part may go without brackets. The form edits `Items` of a
    `Group` as a grid.
    """

    grid: bool = field(default=False, kw_only=True)
    """Whether the form edits the parts, which are `Vector`s, in a grid too."""

    def tidy(self, stored: Any) -> Any:
        parts = [stored] if isinstance(stored, str) else stored
        return [self.item.tidy(part) for part in parts] if isinstance(parts, list | tuple) else stored

    def read(self, stored: Any, reading: Reading) -> tuple[Any, ...]:
        if not isinstance(stored, list | tuple):
            raise StudyError(f"must be a list in square brackets, not {excerpt(stored)}")
        self._check_count(len(stored))
        return tuple([self._part(part, index, reading) for index, part in enumerate(stored)])

    def _part(self, stored: Any, index: int, reading: Reading) -> Any:
        try:
            return reading.read(self.item, stored, str(index))
        except StudyError as error:
            if (
                isinstance(stored, dict)
                and isinstance(name := stored.get("name"), str)
                and not error.key.endswith("name")
            ):
                cause = f"{error.cause} (in {excerpt(name)})"
                raise StudyError(cause, error.key, span=error.span, unknown=error.unknown) from None
            raise

    def from_text(self, text: str) -> list[Any]:
        return [self.item.from_text(part) for part in split_list(text) if part]

    def keys(self, stored: Any) -> Sequence[str]:
        return [str(index) for index in range(len(stored))]

    def added(self, stored: Any, text: str) -> list[Any]:
        return [*stored, self.item.from_text(text)]

    def part(self, stored: Any, key: str) -> tuple[int, Setting]:
        if key not in self.keys(stored):
            raise StudyError(f"there is no such part; there are {len(stored)}, counted from 0", key)
        return int(key), self.item

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        """Return a copy of the stored list with the part at `path` changed. A value of None takes the part out.

        A table that is put just after the last row is added.
        """
        if not path:
            return self.tidy(value)
        if [*path] == [str(len(stored))] and isinstance(value, dict):
            return [*stored, self.item.tidy(value)]
        index, parts = self.part(stored, path[0])[0], list(stored)
        parts[index : index + 1] = (
            [] if value is None and not path[1:] else [self.item.replaced(parts[index], path[1:], value)]
        )
        return parts


@dataclass(frozen=True, kw_only=True)
class Named(Several):
    """A table of parts, each an `item`, under names that the user chooses.

    It is read as `Values`, and names keep their letter case. If the item is a `Group`, the form gives each part a
    section of its own, headed by the group's label and the part's name.
    """

    among: Callable[[Values], Sequence[str]] | None = None
    """A function that gives the allowed names from the study's other settings. By default any name is allowed."""
    in_formulas: bool = True
    """Whether formulas use the names.

    If they do not, a name may be any short text, and a path may bring in a new one.
    """
    implied: Callable[[Values], Mapping[str, Any]] | None = None
    """A function that gives every part that the form shows, stated or not, with the value that it has if left out."""
    grid: bool = False
    """Whether the form edits the parts, which are `Vector`s, in a grid. It neither adds nor removes rows."""

    @property
    def dependent(self) -> bool:
        return self.among is not None or self.item.dependent

    def tidy(self, stored: Any) -> Any:
        if not isinstance(stored, Mapping):
            return stored
        tidied = {}
        for name, part in stored.items():
            try:
                tidied[str(name)] = self.item.tidy(part)
            except StudyError as error:
                raise error.under(str(name)) from None
        return tidied

    def read(self, stored: Any, reading: Reading) -> Values:
        if not isinstance(stored, dict):
            raise StudyError(f"must be a table, not {excerpt(stored)}")
        self._check_count(len(stored))
        for name in stored:
            if self.in_formulas:
                check_name(name)
            else:
                check_key(name)
            if self.among and name not in (allowed := self.among(reading.settings)):
                raise StudyError(f"unknown name{suggestion(name, allowed)}", name)
            if self.in_formulas and name in reading.parameters:
                raise StudyError("is also the name of a parameter", name)
        return Values({name: reading.read(self.part(stored, name)[1], part, name) for name, part in stored.items()})

    def from_text(self, text: str) -> Any:
        raise StudyError("name one of its parts, after a dot")

    def keys(self, stored: Any) -> Sequence[str]:
        return list(stored)

    def added(self, stored: Any, text: str) -> dict[str, Any]:
        name, _, value = (part.strip() for part in text.partition("="))
        new = self.item.new() if isinstance(self.item, Group) else self.item.tidy(self.item.default)
        return {**stored, name: self.item.from_text(value) if value else new}

    def part(self, stored: Any, key: str) -> tuple[str, Setting]:
        if key not in stored and self.in_formulas and not self.among:
            raise StudyError(f"there is no such name{suggestion(key, stored)}", key)
        return key, self.item

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        """Return a copy of the stored table with the part at `path` changed. A value of None takes the part out."""
        if not path:
            return self.tidy(value)
        name, item = self.part(stored, path[0])
        if value is None and len(path) == 1:
            return {other: part for other, part in stored.items() if other != name}
        return {**stored, name: item.replaced(stored.get(name, item.default), path[1:], value)}


@dataclass(frozen=True)
class Choices(Setting):
    """One or more of the lower-case words in `options`, read as a tuple in their order. Each has a check box."""

    options: Sequence[str]
    _: KW_ONLY
    labels: Sequence[str] = ()

    @property
    def _list(self) -> Setting:
        return Items([], Choice("", self.options))

    def tidy(self, stored: Any) -> Any:
        return self._list.tidy(stored)

    def part(self, stored: Any, key: str) -> tuple[Any, Setting]:
        return self._list.part(stored, key)

    def replaced(self, stored: Any, path: Sequence[str], value: Any) -> Any:
        return self._list.replaced(stored, path, value)

    def read(self, stored: Any, reading: Reading) -> tuple[str, ...]:
        if not (chosen := self._list.read(self.tidy(stored), reading)):
            raise StudyError(f"needs at least one of {', '.join(self.options)}")
        return tuple(option for option in self.options if option in chosen)

    def from_text(self, text: str) -> list[str]:
        return [*filter(None, split_list(text))]

    def to_text(self, stored: Any) -> str:
        return ", ".join(stored)


@dataclass(frozen=True)
class Name(Setting):
    """A choice of one name, out of those that `among` gives from the study's other settings."""

    among: Callable[[Values], Sequence[str]]
    or_measure: bool = field(default=False, kw_only=True)
    """Whether the name of one of the study's measures will do too."""

    @property
    def dependent(self) -> bool:
        return True

    def read(self, stored: Any, reading: Reading) -> str:
        allowed = [*self.among(reading.settings), *(name for name, _ in reading.measures if self.or_measure)]
        if not isinstance(stored, str) or stored not in allowed:
            raise StudyError(f"unknown name {excerpt(stored)}{suggestion(str(stored), allowed)}")
        return stored

    def from_text(self, text: str) -> str:
        return text.strip()
