"""Plan the measurements on the drawing, and try the plan on a machine as built."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from locuslab.plugin import Floats, Request, Values

from ..described import Described
from ..model.circuit import Circuit
from ..model.measurement import MeasurementModel
from ..model.observability import Observability
from ..model.reach import Reach
from ..model.stations import INPUT_LIMIT, MARGIN, OUTPUT_LIMIT, POSE, Station
from .choice import Indices, PoseSelector
from .pool import Margins, in_radians, over_travel, pool_of, sides_used

_PLOTTED_BEYOND = 48  # poses, or twice the plan's if that is more
_MOST_PLOTTED = 200


@dataclass(frozen=True, eq=False)
class Measurements(Described):
    """Some stations that were tried on one mechanism, and the observability of those that it reaches."""

    model: MeasurementModel
    stations: Sequence[Station]
    score: Observability

    @property
    def taken(self) -> list[Station]:
        """The stations that can be measured."""
        return [station for station in self.stations if not station.reason]

    @property
    def refusals(self) -> list[Station]:
        return [station for station in self.stations if station.reason]


@dataclass(frozen=True, eq=False)
class Plan(Measurements):
    """The stations chosen on the drawing, with what they were chosen from and by."""

    spare: Sequence[Station]
    """The stations of the pool that could be measured, but were not chosen."""
    index: str
    margins: Margins
    unguarded: "Plan | None"
    """The same plan with no margin, if it has one."""
    possible_rank: int
    """The rank that many poses would give, if each row of this plan adds to its rank. Otherwise, its own."""
    _chooser: PoseSelector
    _chosen: list[int]

    @cached_property
    def growth(self) -> tuple[Indices, Floats]:
        """Numbers of poses, and the observability index that each gives."""
        count = len(self._chosen)
        if not (0 < count <= _MOST_PLOTTED and self.score.rank):
            return np.zeros(0, np.int64), np.zeros(0)
        return self._chooser.growth(self._chosen, min(max(_PLOTTED_BEYOND, 2 * count), _MOST_PLOTTED))


def make_plan(settings: Values, model: MeasurementModel, reach: Reach, request: Request) -> Plan:
    """Plan the measurements that the `[plan]` table's `settings` ask for."""
    margins = _margins(settings, model, reach) if isinstance(reach, Circuit) else []
    unguarded = None
    if np.any(margins):
        unguarded = _planned(settings, model, reach, request, [(0.0, 0.0)] * len(margins), None)
    return _planned(settings, model, reach, request, margins, unguarded)


def _planned(
    settings: Values, model: MeasurementModel, reach: Reach, request: Request, margins: Margins, unguarded: Plan | None
) -> Plan:
    pool = reach.reach(pool_of(settings, reach, margins), request)
    limits: list[Station] = []
    if isinstance(reach, Circuit):
        used = {*range(len(sides_used(settings, reach))), *(station.side for station in pool)}
        wanted = {OUTPUT_LIMIT: settings.limits, INPUT_LIMIT: settings.stops}
        limits = (
            [each for each in reach.limits() if wanted[each.kind] and each.side in used] if any(wanted.values()) else []
        )
        pool, limits = ([_guarded(each, reach, margins) for each in stations] for stations in (pool, limits))
    offered = [station for station in pool if not station.reason]
    rows, always = np.split(model.rows([*offered, *(limit for limit in limits if not limit.reason)]), [len(offered)])
    whole = Observability(model, np.concatenate([rows, always]))
    chooser = PoseSelector(rows, always, whole, settings.index.upper(), request.control)
    chosen = chooser.choose(round(settings.choose or len(offered)))
    spare = [offered[index] for index in sorted({*range(len(offered))} - {*chosen})]
    left_out = set(map(id, spare))
    stations = [*(station for station in pool if id(station) not in left_out), *limits]
    score = Observability(model, np.concatenate([rows[chosen], always])) if spare else whole
    possible = score.rank
    if score.rank == score.rows < len(model.unknowns):
        spread = reach.reach(over_travel(reach, 3 * len(model.unknowns)), Request(search=False))
        possible = Observability(model, model.rows([station for station in spread if not station.reason])).rank
    margins = [list(ends) for ends in margins]
    return Plan(model, stations, score, spare, settings.index.upper(), margins, unguarded, possible, chooser, chosen)


def _margins(settings: Values, model: MeasurementModel, circuit: Circuit) -> Margins:
    typed, column = settings.margin * float(in_radians(circuit)[0]), circuit.solver.inputs[0]

    def margin(place: Floats) -> float:
        stop = Station((), kind=INPUT_LIMIT, place=place)
        return max(typed, float(model.play([stop])[0, column])) if settings.margin_from_tolerances else typed

    return [
        (margin(side.places[0]) if side.dead[0] else 0.0, margin(side.places[-1]) if side.dead[1] else 0.0)
        for side in circuit.sides
    ]


def _guarded(station: Station, circuit: Circuit, margins: Margins) -> Station:
    """Refuse a station within the margin of a dead point, unless it is a stop, which is there on purpose."""
    if station.reason or station.kind not in (POSE, OUTPUT_LIMIT) or not any(margins[station.side]):
        return station
    side, (low, high) = circuit.sides[station.side], margins[station.side]
    if side.low + low <= side.within(np.array(station.inputs))[0] <= side.high - high:
        return station
    return station.refused(MARGIN, "It is within the margin of a dead point")


def try_on(plan: Plan, model: MeasurementModel, reach: Reach, request: Request) -> Measurements:
    """Try the plan's stations on a machine as built, which knows no margin."""
    stations = plan.taken
    poses = reach.reach([Station(each.inputs, each.side) for each in stations if each.kind == POSE], request)
    limits = [reach.counterpart(each) for each in stations if each.kind != POSE and isinstance(reach, Circuit)]
    stations = [*poses, *limits]
    return Measurements(
        model, stations, Observability(model, model.rows([station for station in stations if not station.reason]))
    )
