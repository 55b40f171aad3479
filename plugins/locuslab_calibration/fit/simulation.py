"""Readings as a machine would give them."""

import numpy as np

from locuslab.plugin import Record, Records

from ..model.stations import POSE
from ..plan.planning import Survey
from .readings import KIND


def simulated(survey: Survey, seed: int, repeats: int) -> Records:
    """Each encoder's noise is normal, and is drawn anew for every reading."""
    rig, records = survey.rig, []
    stations = [station for station in survey.stations for _ in range(repeats)]
    noise = np.random.default_rng(seed).standard_normal((len(stations), len(rig.roles))) * rig.noisy
    for row, (station, draws) in enumerate(zip(stations, noise), 2):
        cells: dict[str, float | str | None] = dict.fromkeys(rig.roles)
        if station.place is None:
            cells |= zip(rig.roles, station.inputs if station.kind == POSE else ())
        elif station.kind == POSE:
            cells |= zip(rig.roles, (station.place[rig.solver.read] + rig.noise * draws).tolist())
        else:
            read = station.place[rig.solver.read] + rig.alone * draws
            cells[rig.roles[station.encoder]] = float(read[station.encoder])
        records.append(Record(row, cells | {KIND: station.kind}))
    return Records(records, ())
