"""Positions and efforts from another program, as a table to lay over ours."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Column, Floats, Values, listed

from ..model.chain import COORDINATES, PRISMATIC, REVOLUTE
from ..model.parts import joint_types


def columns(p: Values, unit: str) -> list[Column]:
    """Return the time's column, and those that a table may have. Each is named as the quantity that it stands for."""
    found, unit = [Column(("t", "time"), unit="s")], unit or "m"
    for name, kind in joint_types(p).items():
        for part in COORDINATES[kind]:
            found.append(Column((f"{name} {part}",), part != "slide", unit * (part == "slide"), required=False))
        if kind in (REVOLUTE, PRISMATIC):
            found.append(Column((f"{name} effort",), unit="N" if kind == PRISMATIC else "N m", required=False))
    return found + [
        Column((f"{point.name} {axis}",), unit=unit, required=False) for point in p.points for axis in "xyz"
    ]


class Compared(NamedTuple):
    """Another program's times, and its values by quantity, with NaN for a blank. Angles are in radians."""

    times: Floats
    values: Mapping[str, Floats]
    notes: Sequence[str]


def read(p: Values, unit: str) -> Compared:
    """Read a study's comparison. Raises `StudyError` if a time is blank, or if no column is one that is known."""
    sheet, offered = p.comparison, columns(p, unit)
    rows, notes = sheet.records(offered)
    if blank := [row for row, cells in rows if cells["t"] is None]:
        raise sheet.error("'t' is blank", f"row {blank[0]}").under("comparison")
    found = {each.names[0]: np.array([row.cells[each.names[0]] for row in rows], float) for each in offered}
    times = found.pop("t")
    if not (values := {name: own for name, own in found.items() if np.isfinite(own).any()}):
        raise sheet.error(f"no column has numbers and a heading such as {listed(found)}").under("comparison")
    return Compared(times, values, notes)
