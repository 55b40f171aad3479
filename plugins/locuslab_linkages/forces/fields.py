"""A machine's forces as the fields of a result."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from locuslab.plugin import CurveResult, Points, plain

from ..model import TIME
from .dynamics import Machine
from .peaks import Peaks

_AT_ONCE = 2000  # samples


def samples(result: CurveResult, machine: Machine, times: Sequence[float]) -> list[dict[str, Any]]:
    """Return the joints, the measures and the forces at each of some times, all of which the motion reaches."""
    distinct, order = np.unique(times, return_inverse=True)
    branch = result.branches[0]
    first, last = branch[TIME][[0, -1]]  # rounding may leave these just inside the motion's own ends
    found: list[dict[str, Any]] = []
    for some in np.split(distinct, range(_AT_ONCE, len(distinct), _AT_ONCE)):
        points = branch.at_values(TIME, some.clip(first, last))
        nearest = ((points[TIME][1:] + points[TIME][:-1]) / 2).searchsorted(some)
        rows = list(_rows(_columns(result, machine, points)))
        found += [{TIME: t, **rows[index]} for t, index in zip(some.tolist(), nearest.tolist())]
    return [found[index] for index in order.tolist()]


def _columns(result: CurveResult, machine: Machine, points: Points) -> dict[str, Any]:
    forces, structure, loading = machine.at(points), machine.structure, machine.loading
    blocks = set(structure.blocks.values())
    return {
        "joints": {joint: points[f"joints.{joint}"] for joint in structure.joints},
        "measures": result.measures_at(points),
        "efforts": {name: forces.effort(name) for name in machine.inputs},
        "power": {name: forces.power(name) for name in machine.inputs},
        "reactions": {
            joint: {each.link: np.column_stack(forces.pin(joint, each.link)) for each in own if each.slot not in blocks}
            for joint, own in structure.attachments_at.items()
        },
        "slots": {
            name: {"normal": forces.of(("slot", name)), "moment": forces.guide_moment(name)} for name in structure.slots
        },
        "gears": {each.name: forces.size_of(("gear", each.name)) for each in loading.gears if each.kind != "coupling"},
        "springs": forces.springs,
        "shaking_force": np.column_stack([forces.shaking_force.real, forces.shaking_force.imag]),
        "shaking_moment": forces.shaking_moment,
    }


def _rows(columns: Any) -> Iterator[Any]:
    """Turn nested dicts of arrays into a nested dict for each of their rows. An empty dict goes on for ever."""
    if not isinstance(columns, dict):
        yield from plain(columns + 0.0)
    elif not columns:
        yield from iter(dict, None)
    else:
        yield from (dict(zip(columns, row)) for row in zip(*map(_rows, columns.values())))


def peak_fields(peaks: Peaks) -> dict[str, Any]:
    """Return the fields `forces` and `rests`."""
    return {
        "forces": {
            each.quantity.name: dict(zip(("peak", "rms"), plain(np.array([each.value, each.rms]))))
            for each in peaks.peaks
        },
        "rests": [{"values": point.values, "stable": stable} for point, stable in peaks.rests],
    }
