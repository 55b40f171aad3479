"""Readings as a machine would give them."""

import numpy as np

from locuslab.plugin import Record, Records

from ..model.stations import POSE
from ..plan.planning import Measurements
from .readings import KIND


def simulated(measurements: Measurements, seed: int, repeats: int) -> Records:
    """Simulate `repeats` readings of each station. Each encoder's noise is normal, and drawn anew for every reading."""
    model, records = measurements.model, []
    stations = [station for station in measurements.stations for _ in range(repeats)]
    noise = np.random.default_rng(seed).standard_normal((len(stations), len(model.roles))) * model.noisy
    for row, (station, draws) in enumerate(zip(stations, noise), 2):
        cells: dict[str, float | str | None] = dict.fromkeys(model.roles)
        if station.place is None:
            cells |= zip(model.roles, station.inputs if station.kind == POSE else ())
        elif station.kind == POSE:
            cells |= zip(model.roles, (station.place[model.solver.read] + model.noise * draws).tolist())
        else:
            read = station.place[model.solver.read] + model.alone * draws
            cells[model.roles[station.encoder]] = float(read[station.encoder])
        records.append(Record(row, cells | {KIND: station.kind}))
    return Records(records, ())
