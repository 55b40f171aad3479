"""A study's drives: the laws by which its inputs move in time."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Column, DriveTable, StudyError, Values, mechanics

from ...model import TIME, Driven
from .reading import drawn_values
from .references import is_length, variables_of

_KEY = "motion in time"  # no setting's key has a space
_USUAL_END, _USUAL_COUNT = 2.0, 41
_INSTANT = 1e-6  # seconds that are traced if only t = 0 is wanted


def table_columns(p: Values, unit: str) -> list[Column]:
    """Return the columns of a table of drives: the time, and any of the variables."""
    own = (
        Column((name,), not is_length(p, name), unit * is_length(p, name), required=False) for name in variables_of(p)
    )
    return [Column((TIME, "time"), unit="s"), *own]


class Motion(NamedTuple):
    """The drives of a study with its table read, and the times at which they are sampled."""

    laws: Mapping[str, mechanics.Law]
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
    laws: dict[str, mechanics.Law] = dict(vars(p.drives))
    steps = [law.end for law in laws.values() if isinstance(law, mechanics.SmoothStep)]
    times = np.linspace(0, max(steps) if len(steps) == len(laws) > 0 else _USUAL_END, _USUAL_COUNT).tolist()
    notes: tuple[str, ...] = ()
    if p.drive_table:
        try:
            times, splines, notes = DriveTable.read(p.drive_table, table_columns(p, length_unit))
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
