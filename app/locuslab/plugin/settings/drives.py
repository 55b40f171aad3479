"""The settings by which a part moves in time: a formula, a smooth step, or a column of a table."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from locuslab.errors import StudyError
from locuslab.mechanics import Law, SmoothStep, Spline
from locuslab.sheets import Column, Sheet

from .compound import Group
from .lists import Named
from .single import Formula, Number, Reading, Setting
from .values import Values

_MOST_ROWS = 400
_SECONDS = Number(0, 0, 1e9, unit="s")
_STEP = Group({"to": Number(0, required=True), "start": _SECONDS, "end": Number(1, 0, 1e9, unit="s", required=True)})
_WITH_UNIT = re.compile(r"(.+?)(?:\s+(deg|rad)|\s*°)\s*")
_TYPED_STEP = re.compile(r"\s*(?:to\s)?(.+?)\s(?:from\s(.+?)\s)?until\s(.+)", re.IGNORECASE)


class _Converted(NamedTuple):
    """A law of time in another unit of angle."""

    law: Law
    to_radians: bool

    def __call__(self, t: Any) -> Any:
        return self.law(t) * (math.pi / 180 if self.to_radians else 180 / math.pi)


@dataclass(frozen=True)
class DriveLaw(Formula):
    """A setting for a formula in t, or a smooth step: {to, start, end}, which is typed as "to 30 from 0 until 2".

    The formula of an angle may end in `deg`, `°` or `rad`. The angle of a smooth step is in degrees.
    """

    angle_unit: Literal["deg", "rad", ""] = field(default="", kw_only=True)
    """The unit of the law that is read, and of a formula that states none. It is empty for a length."""

    def in_own_unit(self, law: Law, unit: str) -> Law:
        """Return a law that gives an angle in "deg" or "rad" as one in the setting's `angle_unit`."""
        return law if self.angle_unit in (unit, "") else _Converted(law, unit == "deg")

    def tidy(self, stored: Any) -> Any:
        return _STEP.tidy(stored)

    def read(self, stored: Any, reading: Reading) -> Any:
        if not isinstance(stored, Mapping):
            found = _WITH_UNIT.fullmatch(stored) if isinstance(stored, str) else None
            if not found or found[2] in reading.parameters or found[2] in dict(reading.definitions):
                return super().read(stored, reading)
            if not self.angle_unit:
                raise StudyError("this part slides, so its drive is a length and not an angle")
            return self.in_own_unit(super().read(found[1], reading), found[2] or "deg")
        step = _STEP.read(stored, reading)
        if step.end <= step.start:
            raise StudyError(f"a smooth step must end after it starts, at {step.start:g} s", "end")
        to = math.radians(step.to) if self.angle_unit == "rad" else float(step.to)
        return SmoothStep(to, float(step.start), float(step.end))

    def from_text(self, text: str) -> Any:
        if not (found := _TYPED_STEP.fullmatch(text)):
            return super().from_text(text)
        return dict(zip(("to", "start", "end"), (_SECONDS.from_text(part or "0") for part in found.groups())))

    def to_text(self, stored: Any) -> str:
        if not isinstance(stored, Mapping):
            return str(stored)
        return "to {} from {} until {}".format(*(_SECONDS.to_text(stored.get(key, 0)) for key in _STEP.settings))

    def part(self, stored: Any, key: str) -> tuple[Any, Setting]:
        return _STEP.part(stored, key) if isinstance(stored, Mapping) else super().part(stored, key)

    def replaced(self, stored: Any, path: Any, value: Any) -> Any:
        if isinstance(stored, Mapping) and path:
            return _STEP.replaced(stored, path, value)
        return super().replaced(stored, path, value)


@dataclass(frozen=True, kw_only=True)
class Drives(Named):
    """A table of `DriveLaw`s by the names of the parts that they move. Its item is the law of a part that turns."""

    sliding: Callable[[Values], Collection[str]]
    """A function that gives, from the study's settings, the names of the parts whose drives are lengths."""
    _slides: frozenset[str] = frozenset()

    def resolved(self, p: Values) -> Setting:
        return replace(self, _slides=frozenset(self.sliding(p)))

    def part(self, stored: Any, key: str) -> tuple[str, Setting]:
        assert isinstance(self.item, DriveLaw)
        return key, replace(self.item, angle_unit="") if key in self._slides else self.item

    def added(self, stored: Any, text: str) -> dict[str, Any]:
        """Return the table with another drive. A part that turns and is given no law starts at 30 degrees a second."""
        is_bare = "=" not in text and text.strip() not in self._slides
        return super().added(stored, f"{text} = 30*t deg" if is_bare else text)


class DriveTable(NamedTuple):
    """A table of drives: its times, the spline through each column that it has, and notes on how it was read."""

    times: list[float]
    laws: dict[str, Spline]
    """Those of angles give degrees."""
    notes: tuple[str, ...]

    @classmethod
    def read(cls, sheet: Sheet, columns: Sequence[Column]) -> "DriveTable":
        """Read a table whose first column is the time, and which has any of the others. Raises `StudyError`."""
        (rows, notes), (time, *offered) = sheet.records(columns), (column.names[0] for column in columns)
        if not 2 <= len(rows) <= _MOST_ROWS:
            raise sheet.error(f"it has {len(rows):,} rows of numbers, and needs from 2 to {_MOST_ROWS}")
        if not (names := [name for name in offered if any(row.cells[name] is not None for row in rows)]):
            raise sheet.error(f"no column is headed by an input's name, which are {', '.join(offered)}")
        times: list[float] = []
        for row, cells in rows:
            if blank := [name for name in (time, *names) if cells[name] is None]:
                raise sheet.error(f"'{blank[0]}' is blank", f"row {row}")
            t = float(cells[time] or 0)
            if t <= times[-1] if times else t != 0:
                raise sheet.error(f"the times must start at 0 and rise, and this one is {t:g} s", f"row {row}")
            times.append(t)
        laws, angles = {}, {column.names[0] for column in columns if column.angular}
        for name in names:
            values = np.array([row.cells[name] for row in rows], float)
            laws[name] = Spline.through(times, (np.degrees(values) if name in angles else values).tolist())
        return cls(times, laws, tuple(notes))
