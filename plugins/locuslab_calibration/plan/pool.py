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

_STEPS = 200  # or more, in the range of each of several inputs: they are round, since somebody has to set them
_ROUNDS, _NARROWING = 12, 0.85
_BEYOND = 1.1  # times as far from the drawn pose, a candidate must still be reached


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
        return [Station(tuple(inputs)) for inputs in _scattered(reach, plan, factors).tolist()]
    stations = []
    for number, side in enumerate(sides_used(plan, reach)):
        if start is None:
            values = _evenly(side, reach.mechanism.stroke, margins[number], count, float(factors[0]))
        elif stop is None:
            first = start * factors[0]
            values = first + (side.period or side.high - margins[number][1] - first) * np.arange(count) / count
        else:
            values = np.linspace(start, stop, count) * factors[0]
        stations += [Station((value,), number) for value in values.tolist()]
    return stations


def over_travel(reach: Reach, count: int) -> list[Station]:
    """Return `count` poses that are spread over the drawn side's travel, within any stroke."""
    pool = Values({"count": count, "start": None, "stop": None})
    plan = Values({"poses": None, "pool": pool, "ranges": Values({}), "sides": "drawn"})
    return pool_of(plan, reach, [(0.0, 0.0)])


def sides_used(plan: Values, circuit: Circuit) -> Sequence[Side]:
    """Return the sides of the dead points that a plan may use."""
    return circuit.sides if plan.sides == "all" else circuit.sides[:1]


def _evenly(side: Side, stroke: Sequence[float] | None, margins: Sequence[float], count: int, factor: float) -> Floats:
    """Spread inputs evenly over a side, or over the stroke on it, at round values, since somebody has to set them."""
    low, high = (side.shared_with(*stroke) if stroke else None) or (-math.inf, math.inf)
    if not side.endless:
        low, high = max(low, side.low + margins[0]), min(high, side.high - margins[1])
    elif math.isinf(low):
        return side.period * np.arange(count) / count
    if low >= high:
        return np.zeros(0)
    step = (high - low) / count
    values = (low + step * (np.arange(count) + 0.5)) / factor
    return values.round(math.ceil(-math.log10(step / factor / 4))) * factor


def _scattered(space: InputSpace, plan: Values, factors: Floats) -> Floats:
    """Spread rows of several inputs by a Halton sequence, over the ranges that are stated or else their whole travel.

    Within the travel of each input alone there are poses that a closed chain does not reach. Those are passed over.
    """
    from scipy.stats import qmc

    count, ends, stated = round(plan.pool.count), space.travel.copy(), vars(plan.ranges)
    for row, end in enumerate((plan.pool.start, plan.pool.stop)):
        ends[row] = ends[row] if end is None else end * factors
    for column, name in enumerate(space.mechanism.inputs):
        ends[:, column] = np.multiply(stated[name], factors[column]) if name in stated else ends[:, column]
    halton, grain = qmc.Halton(len(factors), seed=0), np.abs(ends[1] - ends[0]) / factors / _STEPS
    grain = 10 ** np.floor(np.log10(np.where(grain > 0, grain, 1e-9))) * factors

    def drawn(rows: int) -> Floats:
        return grain * np.rint((ends[0] + (ends[1] - ends[0]) * halton.random(rows)) / grain)

    if space.solver.serial or plan.pool.start is not None or {*stated} >= {*space.mechanism.inputs}:
        return drawn(count)
    found, here = np.zeros((0, len(factors))), space.drawn[space.solver.inputs]
    for _ in range(_ROUNDS):
        rows = drawn(count)
        found = np.vstack([found, rows[space.reaches(here + (rows - here) * _BEYOND)]])
        if len(found) >= count:
            break
        ends = here + (ends - here) * _NARROWING
    return found[:count]
