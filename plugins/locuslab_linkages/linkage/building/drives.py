"""A study's drives: the laws by which its inputs move in time."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Column, Formula, Group, Number, Reading, Setting, Sheet, StudyError, Values

from ...model import TIME, Driven
from ...model.laws import Law, SmoothStep, Spline
from .reading import drawn_values
from .references import is_length, variables_of

MOST_ROWS = 400

_KEY = "motion in time"  # no setting's key has a space
_USUAL_END, _USUAL_COUNT = 2.0, 41
_INSTANT = 1e-6  # seconds that are traced if only t = 0 is wanted
_SECONDS = Number(0, 0, 1e9, unit="s")
_STEP = Group({"to": Number(0, required=True), "start": _SECONDS, "end": Number(1, 0, 1e9, unit="s", required=True)})
_TYPED_STEP = re.compile(r"\s*(?:to\s)?(.+?)\s(?:from\s(.+?)\s)?until\s(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class DriveLaw(Formula):
    """A setting for a formula in t, or a smooth step: {to, start, end}, which is typed as "to 30 from 0 until 2"."""

    def tidy(self, stored: Any) -> Any:
        return _STEP.tidy(stored)

    def read(self, stored: Any, reading: Reading) -> Any:
        if not isinstance(stored, Mapping):
            return super().read(stored, reading)
        step = _STEP.read(stored, reading)
        if step.end <= step.start:
            raise StudyError(f"a smooth step must end after it starts, at {step.start:g} s", "end")
        return SmoothStep(float(step.to), float(step.start), float(step.end))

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


def table_columns(p: Values, unit: str) -> list[Column]:
    """Return the columns of a table of drives: the time, and any of the variables."""
    own = (
        Column((name,), not is_length(p, name), unit * is_length(p, name), required=False) for name in variables_of(p)
    )
    return [Column((TIME, "time"), unit="s"), *own]


class Motion(NamedTuple):
    """The drives of a study with its table read, and the times at which they are sampled."""

    laws: Mapping[str, Law]
    """Each gives a link's turn in degrees, or a travel, from the drawn pose."""
    times: tuple[float, ...]
    end: float
    """The time until which the motion is traced."""
    notes: tuple[str, ...] = ()

    def drives(self, p: Values, size: float) -> list[Driven]:
        """Return the drives' constraints."""
        drawn = drawn_values(p)
        return [
            Driven(name, law, drawn[name], *((1.0, None) if is_length(p, name) else (math.pi / 180, size)))
            for name, law in self.laws.items()
        ]

    def until(self, end: float, note: str) -> "Motion":
        """Return the motion cut short, with a sentence that says why."""
        return Motion(self.laws, tuple(t for t in self.times if t <= end), end or _INSTANT, (*self.notes, note))


def is_driven(p: Values) -> bool:
    """Tell whether a study has drives, and so moves in time."""
    return bool(vars(p.drives) or p.drive_table)


def motion_of(p: Values) -> Motion | None:
    """Return the motion that `with_motion` has put among some settings, if it has."""
    return vars(p).get(_KEY)


def with_motion(p: Values, motion: Motion | None) -> Values:
    """Return the settings with a motion, or with none. Only those with one give a design in time."""
    return Values(vars(p) | {_KEY: motion})


def read_motion(p: Values, length_unit: str) -> Motion:
    """Gather a study's drives. This reads its table, so it is for the solver's thread. Raises `StudyError`."""
    if TIME in variables_of(p):
        raise StudyError(f"time is called {TIME}, so the part of that name needs another", "drives")
    laws: dict[str, Law] = dict(vars(p.drives))
    steps = [law.end for law in laws.values() if isinstance(law, SmoothStep)]
    times = np.linspace(0, max(steps) if len(steps) == len(laws) > 0 else _USUAL_END, _USUAL_COUNT).tolist()
    notes: tuple[str, ...] = ()
    if p.drive_table:
        try:
            times, splines, notes = _read_table(p, p.drive_table, length_unit)
        except StudyError as error:
            raise error.under("drive_table") from None
        if twice := [name for name in splines if name in laws]:
            raise StudyError("is driven by the table too", f"drives.{twice[0]}")
        laws |= splines
    wanted = tuple(p.times or times)
    motion = Motion(laws, wanted, max(wanted) or _INSTANT, notes)
    for name, law in laws.items():
        if not np.isfinite(law(0.0)):
            raise StudyError("has no value at t = 0", f"drives.{name}")
        early, later = (abs(law(t) - law(0.0)) / t for t in (1e-12, 1e-6))
        if not early <= 10 * later + 1e-3 * abs(law(0.0)):
            raise StudyError("has no finite speed at t = 0", f"drives.{name}")
    if p.drive_table and motion.end > times[-1]:
        return motion.until(times[-1], f"The table of drives ends at t = {times[-1]:g} s, and so does the motion.")
    return motion


def _read_table(p: Values, sheet: Sheet, unit: str) -> tuple[list[float], dict[str, Law], tuple[str, ...]]:
    rows, notes = sheet.records(table_columns(p, unit))
    if not 2 <= len(rows) <= MOST_ROWS:
        raise sheet.error(f"it has {len(rows):,} rows of numbers, and needs from 2 to {MOST_ROWS}")
    names = [name for name in variables_of(p) if any(row.cells[name] is not None for row in rows)]
    if not names:
        raise sheet.error(f"no column is headed by an input's name, which are {', '.join(variables_of(p))}")
    times: list[float] = []
    for row, cells in rows:
        if blank := [name for name in (TIME, *names) if cells[name] is None]:
            raise sheet.error(f"'{blank[0]}' is blank", f"row {row}")
        t = float(cells[TIME] or 0)
        if t <= times[-1] if times else t != 0:
            raise sheet.error(f"the times must start at 0 and rise, and this one is {t:g} s", f"row {row}")
        times.append(t)
    splines: dict[str, Law] = {}
    for name in names:
        values = np.array([row.cells[name] for row in rows], float)
        splines[name] = Spline.through(times, (values if is_length(p, name) else np.degrees(values)).tolist())
    return times, splines, tuple(notes)
