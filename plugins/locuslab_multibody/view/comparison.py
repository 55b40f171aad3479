"""Another program's positions and efforts over ours, with their errors."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from locuslab.plugin import ANGLE, Figure, Floats, Point, Quantity, Row, Series, Table, Tone, unit_text

from ..model.systems import TIME
from ..result import MultibodyResult
from .quantities import quantities


class _Pair(NamedTuple):
    """One quantity at the times that both programs have, in the unit that people read."""

    quantity: Quantity
    times: Floats
    theirs: Floats
    ours: Floats
    points: list[Point]


def _pairs(result: MultibodyResult) -> Iterator[_Pair]:
    if not (compared := result.compared):
        return
    known, within = (
        {each.name: each for each in quantities(result)},
        np.isin(compared.times, result.reached(compared.times)),
    )
    for name, values in compared.values.items():
        if name in known and (own := within & np.isfinite(values)).any():
            points, nearest = result.points_at(compared.times[own])
            theirs, ours = (known[name].shown(each) for each in (values[own], known[name].read(points)[nearest]))
            theirs = theirs - 360 * np.rint((theirs - ours) / 360) if known[name].unit == ANGLE else theirs
            yield _Pair(known[name], compared.times[own], theirs, ours, [points.point(k) for k in nearest.tolist()])


def table(result: MultibodyResult) -> Table:
    """Tabulate by how much each of the other program's quantities differs. A click goes to where that is most."""
    rows = []
    for quantity, times, theirs, ours, points in _pairs(result):
        errors = np.abs(theirs - ours)
        if not np.isfinite(errors).any():
            continue
        worst, size = int(np.nanargmax(errors)), np.nanmax(np.abs(ours))
        share = f"{errors[worst] / size:.2%}" if size else ""
        cells = float(errors[worst]), float(np.sqrt(np.nanmean(errors**2))), unit_text(quantity.unit, result.unit)
        rows.append(Row((quantity.label, *cells, share, float(times[worst])), points[worst]))
    columns = "Quantity", "Largest error", "RMS error", "Unit", "Of our peak", "Time (s)"
    note = "A column whose heading is not the name of a joint's coordinate or effort, or of a point's, is left out."
    empty = "None of its columns is a quantity of this chain at a time of the motion."
    return Table("Compared", columns, rows, empty, pane=0, note=note, units_by_row=True)


def figures(result: MultibodyResult) -> Iterator[Figure]:
    """Yield each quantity with theirs over it, and then its error."""
    branch = result.branches[0]
    for quantity, times, theirs, ours, points in _pairs(result):
        heading, line = (
            quantity.heading(result.unit),
            Series(branch[TIME], quantity.shown(quantity.read(branch)), 0, legend="LocusLab"),
        )
        yield Figure(
            f"{quantity.label}, compared",
            "Time (s)",
            heading,
            [line, Series(times, theirs, 1, "ring", "The other program", points=points)],
        )
        yield Figure(
            f"{quantity.label}: theirs less ours",
            "Time (s)",
            heading,
            [Series(times, theirs - ours, Tone.FAULT, "dot", points=points)],
        )
