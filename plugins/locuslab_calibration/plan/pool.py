"""The poses that a plan may choose from."""

import math
from collections.abc import Sequence

import numpy as np

from locuslab.plugin import ANGLE, Floats, Values

from ..model.circuit import Circuit
from ..model.input_space import InputSpace
from ..model.reach import Reach
from ..model.sides import Side
from ..model.stations import Station

Margins = Sequence[Sequence[float]]
"""For each side, the input that is kept from its low end and from its high one."""

_ROOM = 0.2  # radians or sizes to either side of the drawn inputs, where there are several


def in_radians(reach: Reach) -> Floats:
    """Return for each input the factor from the study's unit to the engine's."""
    mechanism = reach.mechanism
    return np.array([math.pi / 180 if mechanism.variables[name].unit == ANGLE else 1.0 for name in mechanism.inputs])


def pool_of(plan: Values, reach: Reach, margins: Margins) -> list[Station]:
    """Return the poses that the `[plan]` table lists, or else its pool of candidates."""
    factors = in_radians(reach)
    if plan.poses is not None:
        return [Station(tuple((factors * inputs).tolist()), side) for inputs, side in plan.poses]
    count, start, stop = round(plan.pool.count), plan.pool.start, plan.pool.stop
    if isinstance(reach, InputSpace):
        return [Station(tuple(inputs)) for inputs in _scattered(reach, count, start, stop, factors).tolist()]
    stations = []
    for number, side in enumerate(sides_used(plan, reach)):
        if start is None:
            values = _evenly(side, margins[number], count, float(factors[0]))
        elif stop is None:
            first = start * factors[0]
            values = first + (side.period or side.high - margins[number][1] - first) * np.arange(count) / count
        else:
            values = np.linspace(start, stop, count) * factors[0]
        stations += [Station((value,), number) for value in values.tolist()]
    return stations


def over_travel(reach: Reach, count: int) -> list[Station]:
    """Return `count` poses that are spread over the drawn side's travel."""
    plan = Values({"poses": None, "pool": Values({"count": count, "start": None, "stop": None}), "sides": "drawn"})
    return pool_of(plan, reach, [(0.0, 0.0)])


def sides_used(plan: Values, circuit: Circuit) -> Sequence[Side]:
    """Return the sides of the dead points that a plan may use."""
    return circuit.sides if plan.sides == "all" else circuit.sides[:1]


def _evenly(side: Side, margins: Sequence[float], count: int, factor: float) -> Floats:
    """Spread inputs evenly over a side, at round values, since somebody has to set them."""
    if side.endless:
        return side.period * np.arange(count) / count
    low, high = side.low + margins[0], side.high - margins[1]
    if low >= high:
        return np.zeros(0)
    step = (high - low) / count
    values = (low + step * (np.arange(count) + 0.5)) / factor
    return values.round(math.ceil(-math.log10(step / factor / 4))) * factor


def _scattered(space: InputSpace, count: int, start: float | None, stop: float | None, factors: Floats) -> Floats:
    """Spread rows of several inputs by a Halton sequence, by default near the drawn pose."""
    from scipy.stats import qmc

    inputs = space.solver.inputs
    low, high = space.samples[0, inputs] + np.outer([-_ROOM, _ROOM], space.solver.units[inputs])
    spans = [space.mechanism.variables[name] for name in space.mechanism.inputs]
    least, most = np.array([(-np.inf, np.inf) if span.periodic else (span.low, span.high) for span in spans]).T
    low, high = low.clip(least, most), high.clip(least, most)
    low, high = low if start is None else start * factors, high if stop is None else stop * factors
    return low + (high - low) * qmc.Halton(len(inputs), seed=0).random(count)
