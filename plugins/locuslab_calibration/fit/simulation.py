"""Readings as a machine would give them."""

import numpy as np

from locuslab.plugin import Floats, Record, Records

from ..model.stations import POSE
from ..plan.planning import Measurements
from .readings import KIND, direction_columns


def simulated(measurements: Measurements, seed: int, repeats: int, play: Floats) -> Records:
    """Simulate `repeats` readings of each station. Each encoder's noise is normal, and drawn anew for every reading.

    Each input has this `play`, if the model has backlash.
    """
    model, records = measurements.model, []
    stations = [
        (station, way)
        for number, station in enumerate(measurements.stations)
        for way in model.approaches(number)[: None if station.kind == POSE else 1]
        for _ in range(repeats)
    ]
    columns = direction_columns(model)
    noise = np.random.default_rng(seed).standard_normal((len(stations), len(model.roles))) * model.noisy
    for row, ((station, way), draws) in enumerate(zip(stations, noise), 2):
        cells: dict[str, float | str | None] = dict.fromkeys(model.roles)
        if station.place is None:
            cells |= zip(model.roles, station.inputs if station.kind == POSE else ())
        elif station.kind == POSE:
            read = station.place[model.solver.read] + model.noise * draws
            read[: model.freedoms] += way * play / 2
            cells |= zip(model.roles, read.tolist())
        else:
            read = station.place[model.solver.read] + model.alone * draws
            cells[model.roles[station.encoder]] = float(read[station.encoder])
        records.append(Record(row, cells | dict(zip(columns, way.tolist())) | {KIND: station.kind}))
    return Records(records, ())
