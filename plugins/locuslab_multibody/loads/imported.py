"""Reactions from another program, as a table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Column, Floats, Sheet, excerpt

from ..model.chain import Chain
from .reactions import COMPONENTS


def columns(joints: Sequence[str]) -> list[Column]:
    """Return the columns that a table of reactions must have, for joints with these names."""
    components = (Column((name,), unit="N" if name.startswith("f") else "N m") for name in COMPONENTS)
    return [Column(("t", "time"), unit="s"), Column(("joint", "name"), words=tuple(joints), numeric=False), *components]


class ImportedReactions(NamedTuple):
    """Another program's reactions in world axes, in order of time, with notes on how its table was read."""

    times: Floats
    reactions: Floats  # (times, joints, 6)
    notes: Sequence[str]


def read(sheet: Sheet, chain: Chain) -> ImportedReactions:
    """Read a table of reactions. Raises `StudyError` unless it gives every joint once at each of its times."""
    names = [joint.name for joint in chain.joints]
    records = sheet.records(columns(names))
    found: dict[float, Floats] = {}
    for row, cells in records.rows:
        for key, cell in cells.items():
            if cell is None:
                raise sheet.error(f"'{key}' is blank", f"row {row}")
        name, t = str(cells["joint"]), float(cells["t"] or 0)
        joint = names.index(name)
        reactions = found.setdefault(t, np.full((len(names), 6), np.nan))
        if not np.isnan(reactions[joint, 0]):
            raise sheet.error(f"{excerpt(name)} is given twice at t = {t:g}", f"row {row}")
        reactions[joint] = [cells[component] for component in COMPONENTS]
    for t, reactions in found.items():
        if (missing := np.isnan(reactions[:, 0])).any():
            name = names[missing.argmax()]
            raise sheet.error(f"{excerpt(name)} is missing at t = {t:g}; the balance needs every joint")
    times = sorted(found)
    return ImportedReactions(np.array(times), np.reshape([found[t] for t in times], (-1, len(names), 6)), records.notes)
