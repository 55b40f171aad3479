"""A study: a problem type and its settings."""

import copy
import errno
import os
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from locuslab import notebook
from locuslab.engine import Method
from locuslab.errors import StudyError, excerpt
from locuslab.formulas import MAX_NESTING
from locuslab.formulas.linking import Definitions
from locuslab.host import blame, blaming, registry
from locuslab.host.faults import third_party_source
from locuslab.plugin import (
    Added,
    File,
    Group,
    Imported,
    Items,
    Named,
    Nested,
    Overrides,
    Problem,
    Question,
    Renamed,
    Setting,
    Stored,
    Values,
    Variants,
    Vector,
)
from locuslab.plugin.curves.solver import method_of
from locuslab.plugin.measures.measuring import Measures
from locuslab.plugin.problem.asking import call
from locuslab.plugin.settings.compound import lower_keys, read_member
from locuslab.plugin.settings.lists import Several
from locuslab.writing import write_atomically

from . import toml
from .common import common_settings, read_common, read_measures, reading_of
from .files import MAX_FILE_BYTES
from .named_formulas import with_renaming

FORMAT = 1

_HEAD = "format", "type", "plugin"


@cache
def _schema(problem: Problem) -> Group:
    return Group({**common_settings(problem), **problem.settings})


@cache
def _dependents(problem: Problem) -> tuple[str, ...]:
    return tuple(key for key, setting in problem.settings.items() if setting.dependent)


@lru_cache(maxsize=1024)
def _parts(path: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in path.replace("[", ".").replace("]", "").split("."))


def _is_kind(schema: Group, path: str) -> bool:
    first, *rest = _parts(path.lower())
    setting = schema.settings.get(first)
    return isinstance(setting, Variants) and rest == [setting.key]


def _stored_of(problem: Problem, table: Mapping[str, Any]) -> dict[str, Any]:
    return _schema(problem).tidy({key: value for key, value in table.items() if key.lower() not in _HEAD})


@cache
def _keys_of(problem: Problem, kind: type) -> tuple[str, ...]:
    return tuple(key for key, setting in problem.settings.items() if isinstance(setting, kind))


class _Origin(NamedTuple):
    """What a study is read with, beside its own table."""

    text: str = ""
    folder: Path | None = None
    parameters: Mapping[str, float] = {}
    """The parameters of the outer study, if this one is nested."""
    definitions: Definitions = ()
    """And its definitions."""
    imported_from: Path | None = None
    """The other program's file from which the study was made."""
    notes: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()
    """What its importer left out or assumed."""


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """A problem type with values for its settings.

    A study is immutable and always valid: `replace` gives a new one, or raises `StudyError`. Make one with
    `locuslab.load`, `new`, `from_text` or `from_dict`.
    """

    problem: Problem
    """The study's problem type."""
    settings: Values
    """The problem type's own settings, with formulas evaluated and defaults filled in."""
    source: str
    """The file or example that the study came from, as messages name it."""
    _stored: dict[str, Any]
    _common: dict[str, Any]
    _warnings: tuple[tuple[str, str], ...]
    _origin: _Origin
    _measures: Measures | None = None

    @classmethod
    def new(cls, type: str) -> "Study":
        """Return a study of the named problem type with its defaults.

        Raises `StudyError` if no plugin offers the type.
        """
        problem = registry().problem(type)
        return cls._read(problem, _schema(problem).new(), "", _Origin())

    @classmethod
    def from_text(cls, text: str, source: str = "", folder: Path | None = None) -> "Study":
        """Read a study from TOML text. Raises `StudyError`.

        `source` names the study in messages. Files that the study names are sought from `folder`, or else from the
        working directory.
        """
        try:
            return cls._from_table(toml.parse(text), source=source, origin=_Origin(text, folder))
        except StudyError as error:
            raise error.in_file(source) from None

    @classmethod
    def from_dict(cls, table: Mapping[str, Any]) -> "Study":
        """Read a study from a table such as `to_dict` gives. Raises `StudyError`."""
        return cls.from_text(toml.write(_storable(table), "", lambda text: True))

    @classmethod
    def _from_table(
        cls, table: Mapping[str, Any], accepts: Callable[[Problem], bool] = bool, *, source: str, origin: _Origin
    ) -> "Study":
        lowered = lower_keys(table)
        _check_format(lowered.get("format", FORMAT))
        problem = (
            registry().problem(name, lowered.get("plugin")) if isinstance(name := lowered.get("type"), str) else None
        )
        if problem is None or not accepts(problem):
            cause = "is missing" if "type" not in lowered else "must be a word in quotes"
            choices = ", ".join(name for name, each in registry().problems.items() if accepts(each))
            cause = f"{problem.name} will not do here" if problem else cause
            known = "installed types" if accepts is bool else "choices"
            raise StudyError(f"{cause}; the {known} are {choices}", "type")
        return cls._read(problem, _stored_of(problem, table), source, origin)

    @classmethod
    def _read(
        cls,
        problem: Problem,
        stored: dict[str, Any],
        source: str,
        origin: _Origin,
        base: "Study | None" = None,
        changed: Collection[str] = (),
    ) -> "Study":
        """Read and check stored values.

        With a `base`, only the `changed` keys are read again, since a drag does this often.
        """
        shared, dependents = common_settings(problem), _dependents(problem)
        if base is None or not shared.keys().isdisjoint(changed):
            common, reading = read_common(problem, stored, origin.parameters, origin.definitions)
            values, changed = {}, problem.settings
        else:
            common, values = base._common, dict(vars(base.settings))
            kept = [warning for warning in base._warnings if _parts(warning[0])[0] not in (*changed, *dependents)]
            reading = reading_of(common, kept)
        reading.folder = origin.folder
        if _keys_of(problem, Nested):
            inner = _Origin("", origin.folder, reading.parameters, reading.definitions)
            reading.nested = partial(cls._from_table, source="", origin=inner)
        try:  # and not `blaming`, whose cost shows in a drag
            for key in changed:
                if key not in dependents:
                    values[key] = read_member(problem.settings[key], stored, key, reading)
            for key in dependents:
                reading.settings = Values(values)
                values[key] = read_member(problem.settings[key], stored, key, reading)
            settings = Values(values)
            call(problem, "check", settings)
            measures = read_measures(problem, settings, common, reading)
        except (Exception, SystemExit) as error:
            raise blame(problem, error)  # noqa: B904 (blame sets the cause)
        return cls(problem, settings, source, stored, common, tuple(reading.warnings), origin, measures)

    @property
    def type(self) -> str:
        """The name of the study's problem type."""
        return self.problem.name

    @property
    def title(self) -> str:
        """The study's title, which may be empty."""
        return self._common["title"]

    @property
    def description(self) -> str:
        """The study's notes, which may be empty."""
        return self._common["description"]

    @property
    def length_unit(self) -> str:
        """The unit of the study's lengths, such as "mm".

        Without one of its own, it has that of a study that it holds.
        """
        if not _keys_of(self.problem, Nested):
            return self._common["length_unit"]
        held = (self.settings[key].length_unit for key in _keys_of(self.problem, Nested) if self.settings[key])
        return self._common["length_unit"] or next(held, "")

    @property
    def parameters(self) -> dict[str, float]:
        """The values of the study's `[parameters]`, by name."""
        return dict(self._common["parameters"])

    @property
    def warnings(self) -> tuple[str, ...]:
        """Sentences about anything doubtful that was found when the study was read."""
        if not (self._warnings or _keys_of(self.problem, Nested)):
            return self._origin.notes
        held = [(key, study) for key in _keys_of(self.problem, Nested) if (study := self.settings[key])]
        inner = [f"{key}.{sentence}" for key, study in held for sentence in study.warnings]
        return (*self._origin.notes, *[f"{key} {sentence}" for key, sentence in self._warnings], *inner)

    @property
    def imported_from(self) -> Path | None:
        """The other program's file from which an `Importer` made the study, or None."""
        return self._origin.imported_from

    @property
    def method(self) -> Method:
        """How the study's curves are followed, as its `[solver]` table states it."""
        return method_of(self._common["solver"]) if "solver" in self._common else Method()

    def replace(self, changes: Mapping[str, Any]) -> "Study":
        """Return a new study with stored values changed by path, such as "b.radius" or "a.position.x".

        A number may be given as a formula, and None takes a key out. Raises `StudyError` if the new study would not be
        valid.
        """
        schema, stored, changed = _schema(self.problem), self._stored, []
        within: dict[str, dict[str, Any]] = {}
        try:
            # A kind decides which keys its table has, so it is changed before them.
            order = sorted(changes, key=lambda path: not _is_kind(schema, path)) if len(changes) > 1 else changes
            for path in order:
                value = changes[path]
                parts = ("parameters", path) if self._names_parameter(path, value) else self._path(path)
                if type(value) is Renamed:
                    stored = with_renaming(stored, value, self._measures)
                    changed.append(path)
                    continue
                if type(value) is Added:
                    key, name = parts
                    parts, value = (key,), {**stored.get(key, {}), name: value.value}
                value = self.lookup(value.path)[1] if type(value) is Stored else _storable(value)
                changed.append(key := parts[0].lower())
                if len(parts) > 1 and key in _keys_of(self.problem, Nested) and self.settings[key]:
                    within.setdefault(key, {})[".".join(parts[1:])] = value
                else:
                    stored = schema.replaced(stored, parts, value)
            stored = stored | {key: self._held_table(key, inner) for key, inner in within.items()} if within else stored
            return self._read(self.problem, stored, self.source, self._origin, self, dict.fromkeys(changed))
        except StudyError as error:
            raise error.in_file(self.source) from None

    def _held_table(self, key: str, changes: Mapping[str, Any]) -> dict[str, Any]:
        try:
            study = self.settings[key].replace(changes)
        except StudyError as error:
            raise error.under(key) from None
        return self._stored[key] if study == self.settings[key] else study._head | study._stored

    def _names_parameter(self, path: str, value: Any) -> bool:
        """Tell whether a single number or formula is meant for a parameter, though a list or a table has its name."""
        if path not in self._stored.get("parameters", ()) or not isinstance(value, Real | str):
            return False
        setting = _schema(self.problem).settings.get(path)
        return (
            setting is not None and isinstance(setting.default, list | tuple | dict) and not isinstance(setting, Items)
        )

    def _path(self, path: str) -> tuple[str, ...]:
        """Split a path into its keys. A parameter may go by its bare name, where no setting has that name."""
        parts = _parts(path)
        if path in self._stored.get("parameters", ()) and path not in _schema(self.problem).settings:
            return "parameters", path
        if parts[0].lower() in _HEAD:
            raise StudyError("cannot be changed; start a new study instead", parts[0], self.source)
        return parts

    def lookup(self, path: str) -> tuple[Setting, Any, Any]:
        """Return the setting at a path, its stored value (the default if the study leaves it out) and its value.

        Raises `StudyError` if there is no such setting.
        """
        setting: Setting = _schema(self.problem)
        stored: Any = self._stored
        value: Any = {**self._common, **vars(self.settings)}
        parts = self._path(path)
        for depth, part in enumerate(parts):
            if isinstance(setting, Nested | Overrides):
                held = value or (self.settings[setting.base] if isinstance(setting, Overrides) else None)
                try:
                    if held:
                        return held.lookup(".".join(parts[depth:]))
                except StudyError as error:
                    raise error.under(".".join(parts[:depth])).in_file(self.source) from None
            implied = setting.implied(self.settings) if isinstance(setting, Named) and setting.implied else {}
            whole = setting
            try:
                index, setting = setting.part(stored, part)
            except StudyError as error:
                raise StudyError(error.cause, ".".join(parts[: depth + 1]), self.source) from None
            setting = setting.resolved(self.settings)
            absent = isinstance(stored, dict) and index not in stored
            if absent and index in implied:
                stored = value = implied[index]
                continue
            stored = setting.default if absent else stored[index]
            value = self._part_value(whole, value, index, setting, stored)
        return setting, copy.deepcopy(stored), value

    def _part_value(self, whole: Setting, value: Any, index: Any, part: Setting, stored: Any) -> Any:
        """The value of a setting's part, given the `value` of the `whole` and what the part has `stored`."""
        if value is None or (isinstance(value, Values) and index not in value):
            return None
        if isinstance(whole, Group | Vector | Several):
            return value[index]
        # A plugin's own kind need not read as it is stored: a stop and a count may be read as a list of times.
        with blaming(self.problem):
            return self.read(part, stored)

    def read(self, setting: Setting, stored: Any) -> Any:
        """Return the value that any setting would have for a stored value, with this study's names and length unit.

        Raises `StudyError` if the stored value is not valid.
        """
        reading = reading_of(self._common, [])
        reading.settings, reading.folder, reading.length_unit = self.settings, self._origin.folder, self.length_unit
        return setting.read(stored, reading)

    def holder(self, path: str) -> "Study":
        """Return the study whose own setting is at a path: this one, or one that it holds."""
        key, *rest = self._path(path)
        held = self.settings[key] if rest and key in self.settings else None
        return held if isinstance(held, Study) else self

    @property
    def _head(self) -> dict[str, Any]:
        """The keys that state the type.

        A third party's type comes with its plugin's name, for whoever lacks that plugin.
        """
        source = third_party_source(self.problem)
        return {"type": self.type, **({"plugin": source.name} if source else {})}

    @property
    def problems(self) -> list[Problem]:
        """The study's problem type, followed by those of the studies that it holds."""
        held = (self.settings[key] for key in _keys_of(self.problem, Nested))
        return [self.problem, *(problem for study in held if study for problem in study.problems)]

    def reread(self) -> "Study":
        """Return the study read again with the plugins as they are now. Raises `StudyError` or `PluginError`."""
        return self._from_table(self.to_dict(), source=self.source, origin=self._origin)

    def to_dict(self) -> dict[str, Any]:
        """Return the study as its file states it, with formulas unevaluated and defaults left out."""
        return {"format": FORMAT, **self._head, **copy.deepcopy(self._stored)}

    def in_folder(self, folder: Path | None) -> "Study":
        """Return the study with its files' paths restated from another folder, or as whole paths if that is None."""
        stored = dict(self._stored)
        for key, setting in self.problem.settings.items():
            if isinstance(setting, File) and key in stored:
                stored[key] = setting.moved(stored[key], self._origin.folder, folder)
            elif isinstance(setting, Nested) and (held := self.settings[key]) and held.in_folder(folder) != held:
                stored[key] = held._head | held.in_folder(folder)._stored
        return replace(self, _stored=stored, _origin=self._origin._replace(folder=folder))

    def to_text(self) -> str:
        """Return the study as TOML, keeping the comments and layout of the text that it was read from."""
        return toml.write(
            self.to_dict(), self._origin.text, lambda text: _stored_of(self.problem, toml.parse(text)) == self._stored
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file atomically, keeping the comments of the one that was opened. Raises `OSError`."""
        data = self.in_folder(Path(os.path.realpath(path)).parent).to_text().encode()
        if len(data) > MAX_FILE_BYTES:
            raise OSError(
                errno.EFBIG, f"it would be larger than the limit of {MAX_FILE_BYTES:,} bytes", os.fspath(path)
            )
        write_atomically(Path(path), data)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Study) and self.problem is other.problem and self._stored == other._stored

    def __hash__(self) -> int:
        return hash(self.type)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the stored values and read them again, since a plugin's settings may not pickle."""
        return self._read, (self.problem, self._stored, self.source, self._origin._replace(questions=()))

    def __repr__(self) -> str:
        return f"Study({self.to_dict()})"

    def _repr_html_(self) -> str:
        return (
            notebook.heading(self.title or self.problem.title or self.type, f"({self.type})")
            + notebook.paragraph(self.description)
            + notebook.warnings(self.warnings)
            + notebook.listing(self.to_text())
        )


def imported_study(imported: Imported, file: Path, source: str) -> Study:
    """Read the table that an importer made of a file, and keep its notes as warnings. Raises `StudyError`."""
    file = Path(os.path.realpath(file))
    text = toml.write(_storable(imported.table), "", lambda text: True)
    notes = tuple(" ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", note).split()) for note in imported.notes)
    text = "".join(f"# {note}\n" for note in notes) + text  # so that a saved study still lists them
    origin = _Origin(text, file.parent, imported_from=file, notes=notes, questions=tuple(imported.questions))
    return Study._from_table(toml.parse(text), source=source, origin=origin)


def _storable(value: Any, depth: int = 0) -> Any:
    """A script's value in the types that a file has: numpy's numbers and arrays, paths and studies are converted."""
    if value is None or type(value) in (float, int, bool, str):
        return value
    if depth > MAX_NESTING:
        raise StudyError(f"tables or lists are nested more than {MAX_NESTING} deep, which is the limit")
    if isinstance(value, Study):
        return value._head | copy.deepcopy(value._stored)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return {str(key): _storable(part, depth + 1) for key, part in value.items()}
    if isinstance(value, list | tuple | range):
        return [_storable(part, depth + 1) for part in value]
    if isinstance(value, np.floating):  # a long double's tolist() gives itself
        return float(value)
    return _storable(value.tolist(), depth + 1) if isinstance(value, np.ndarray | np.generic) else value


def _check_format(version: Any) -> None:
    if isinstance(version, str) and version.strip().isdecimal() and len(version) < 10:
        version = int(version)
    if type(version) not in (int, float) or not version >= 1 or version % 1:
        raise StudyError(f"must be a whole number from 1, not {excerpt(version)}", "format")
    if version > FORMAT:
        cause = f"{excerpt(version)} is newer than this LocusLab, which reads up to {FORMAT}; update LocusLab"
        raise StudyError(cause, "format")
