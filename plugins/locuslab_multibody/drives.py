"""A chain's drives: formulas in radians or in degrees, smooth steps, and the columns of a table."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from locuslab.plugin import Column, DriveLaw, DriveTable, Named, Reading, Setting, StudyError, Values, mechanics

from .model.chain import PRISMATIC, REVOLUTE
from .model.parts import joint_types
from .model.systems import TIME

_IN_DEGREES = re.compile(r"(.+?)(?:\s+deg|\s*°)\s*")


class InRadians(NamedTuple):
    """A law of time that gives degrees, as one that gives radians."""

    law: mechanics.Law

    def __call__(self, t: Any) -> Any:
        return self.law(t) * (math.pi / 180)


@dataclass(frozen=True, kw_only=True)
class JointLaw(DriveLaw):
    """A setting for a drive. If it `turns`, a smooth step is in degrees, as is a formula that says so."""

    turns: bool = False

    def read(self, stored: Any, reading: Reading) -> Any:
        named = "deg" in reading.parameters or any(head == "deg" for head, _ in reading.definitions)
        found = _IN_DEGREES.fullmatch(stored) if isinstance(stored, str) and not named else None
        if found and not self.turns:
            raise StudyError("this joint slides, so its drive is a length and not an angle")
        law = super().read(found[1] if found else stored, reading)
        return InRadians(law) if found or (self.turns and isinstance(stored, Mapping)) else law


@dataclass(frozen=True, kw_only=True)
class Drives(Named):
    """The drives by their joints. A new one of a pin is in degrees."""

    types: Mapping[str, str] = field(default_factory=dict)

    def resolved(self, p: Values) -> Setting:
        return replace(self, types=joint_types(p))

    def part(self, stored: Any, key: str) -> tuple[str, Setting]:
        return key, JointLaw("0", (TIME,), turns=self.types.get(key) != PRISMATIC)

    def added(self, stored: Any, text: str) -> dict[str, Any]:
        is_new_pin = "=" not in text and self.types.get(text.strip()) == REVOLUTE
        return super().added(stored, f"{text} = 30*t deg" if is_new_pin else text)


def table_columns(p: Values, unit: str) -> list[Column]:
    """Return the columns of a table of drives: the time, and any of the pins and slides."""
    own = (
        Column((name,), kind == REVOLUTE, (unit or "m") * (kind == PRISMATIC), required=False)
        for name, kind in joint_types(p).items()
        if kind in (REVOLUTE, PRISMATIC)
    )
    return [Column((TIME, "time"), unit="s"), *own]


def with_table(p: Values, unit: str) -> tuple[Values, list[str]]:
    """Return the settings with the table's columns among the drives, and notes on it. Raises `StudyError`."""
    if not p.drive_table:
        return p, []
    try:
        times, laws, notes = DriveTable.read(p.drive_table, table_columns(p, unit))
    except StudyError as error:
        raise error.under("drive_table") from None
    if twice := [name for name in laws if name in p.drives]:
        raise StudyError("is driven by the table too", f"drives.{twice[0]}")
    drives = {name: InRadians(law) if joint_types(p)[name] == REVOLUTE else law for name, law in laws.items()}
    changes: dict[str, Any] = {"drives": Values(vars(p.drives) | drives)}
    if max(p.times) > times[-1]:
        changes["times"] = (*(t for t in p.times if t < times[-1]), times[-1])
        notes = *notes, f"The table of drives ends at t = {times[-1]:g} s, and so does the motion."
    elif max(p.times) < times[-1]:
        notes = *notes, f"The table of drives goes on until t = {times[-1]:g} s, but the samples end sooner."
    return Values(vars(p) | changes), [*notes]


def cut_short(p: Values) -> list[str]:
    """Return a warning if the samples end before a smooth step does."""
    laws = (law.law if isinstance(law, InRadians) else law for law in vars(p.drives).values())
    last = max((law.end for law in laws if isinstance(law, mechanics.SmoothStep)), default=0.0)
    return [f"A step goes on until t = {last:g} s, but the samples end sooner. Change Samples."] * (last > max(p.times))
