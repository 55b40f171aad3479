"""A chain's drives: formulas in radians or in degrees, smooth steps, and the columns of a table."""

from typing import Any

from locuslab.plugin import Column, DriveLaw, DriveTable, StudyError, Values, mechanics

from .model.chain import PRISMATIC, REVOLUTE
from .model.parts import joint_types
from .model.systems import TIME

LAW = DriveLaw("0", (TIME,), angle_unit="rad")


def slides(p: Values) -> list[str]:
    """Return the names of the joints whose coordinates are lengths."""
    return [name for name, kind in joint_types(p).items() if kind == PRISMATIC]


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
    drives = {
        name: LAW.in_own_unit(law, "deg") if joint_types(p)[name] == REVOLUTE else law for name, law in laws.items()
    }
    changes: dict[str, Any] = {"drives": Values(vars(p.drives) | drives)}
    if max(p.times) > times[-1]:
        changes["times"] = (*(t for t in p.times if t < times[-1]), times[-1])
        notes = *notes, f"The table of drives ends at t = {times[-1]:g} s, and so does the motion."
    elif max(p.times) < times[-1]:
        notes = *notes, f"The table of drives goes on until t = {times[-1]:g} s, but the samples end sooner."
    return Values(vars(p) | changes), [*notes]


def cut_short(p: Values) -> list[str]:
    """Return a warning if the samples end before a smooth step does."""
    last = max((law.end for law in vars(p.drives).values() if isinstance(law, mechanics.SmoothStep)), default=0.0)
    return [f"A step goes on until t = {last:g} s, but the samples end sooner. Change Samples."] * (last > max(p.times))
