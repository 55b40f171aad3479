"""Make a plan on the drawing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from locuslab.plugin import Floats, Request, Values

from ..described import Described
from ..model.circuit import Circuit
from ..model.measurement import Rig
from ..model.observability import Score
from ..model.reach import Reach
from ..model.stations import INPUT_LIMIT, MARGIN, OUTPUT_LIMIT, POSE, Station
from .choice import Chooser, Indices
from .pool import Margins, in_radians, over_travel, pool_of, sides_used

_PLOTTED_BEYOND = 48  # poses, or twice the plan's if that is more
_MOST_PLOTTED = 200


@dataclass(frozen=True, eq=False)
class Survey(Described):
    """Some stations that were tried on one mechanism, and what the readings of those that it reaches can tell."""

    rig: Rig
    stations: Sequence[Station]
    score: Score

    @property
    def taken(self) -> list[Station]:
        return [station for station in self.stations if not station.reason]

    @property
    def refusals(self) -> list[Station]:
        return [station for station in self.stations if station.reason]


@dataclass(frozen=True, eq=False)
class Plan(Survey):
    spare: Sequence[Station]
    """Those of the pool that it could have had."""
    index: str
    margins: Margins
    unguarded: "Plan | None"
    """The same plan with no margin, if it has one."""
    possible_rank: int
    """Its own, or if each row adds to that, the rank of many poses."""
    _chooser: Chooser
    _chosen: list[int]

    @cached_property
    def growth(self) -> tuple[Indices, Floats]:
        count = len(self._chosen)
        if not (0 < count <= _MOST_PLOTTED and self.score.rank):
            return np.zeros(0, np.int64), np.zeros(0)
        return self._chooser.growth(self._chosen, min(max(_PLOTTED_BEYOND, 2 * count), _MOST_PLOTTED))


def make_plan(settings: Values, rig: Rig, reach: Reach, request: Request) -> Plan:
    """The `settings` are those of the `[plan]` table."""
    margins = _margins(settings, rig, reach) if isinstance(reach, Circuit) else []
    unguarded = None
    if np.any(margins):
        unguarded = _planned(settings, rig, reach, request, [(0.0, 0.0)] * len(margins), None)
    return _planned(settings, rig, reach, request, margins, unguarded)


def _planned(
    settings: Values, rig: Rig, reach: Reach, request: Request, margins: Margins, unguarded: Plan | None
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
    rows, always = np.split(rig.rows([*offered, *(limit for limit in limits if not limit.reason)]), [len(offered)])
    whole = Score(rig, np.concatenate([rows, always]))
    chooser = Chooser(rows, always, whole, settings.index.upper(), request.control)
    chosen = chooser.choose(round(settings.choose or len(offered)))
    spare = [offered[index] for index in sorted({*range(len(offered))} - {*chosen})]
    left_out = set(map(id, spare))
    stations = [*(station for station in pool if id(station) not in left_out), *limits]
    score = Score(rig, np.concatenate([rows[chosen], always])) if spare else whole
    possible = score.rank
    if score.rank == score.rows < len(rig.unknowns):
        spread = reach.reach(over_travel(reach, 3 * len(rig.unknowns)), Request(search=False))
        possible = Score(rig, rig.rows([station for station in spread if not station.reason])).rank
    margins = [list(ends) for ends in margins]
    return Plan(rig, stations, score, spare, settings.index.upper(), margins, unguarded, possible, chooser, chosen)


def _margins(settings: Values, rig: Rig, circuit: Circuit) -> Margins:
    typed, column = settings.margin * float(in_radians(circuit)[0]), circuit.solver.inputs[0]

    def margin(place: Floats) -> float:
        stop = Station((), kind=INPUT_LIMIT, place=place)
        return max(typed, float(rig.play([stop])[0, column])) if settings.margin_from_tolerances else typed

    return [
        (margin(side.places[0]) if side.dead[0] else 0.0, margin(side.places[-1]) if side.dead[1] else 0.0)
        for side in circuit.sides
    ]


def _guarded(station: Station, circuit: Circuit, margins: Margins) -> Station:
    """A stop is at a dead point on purpose."""
    if station.reason or station.kind not in (POSE, OUTPUT_LIMIT) or not any(margins[station.side]):
        return station
    side, (low, high) = circuit.sides[station.side], margins[station.side]
    if side.low + low <= side.within(np.array(station.inputs))[0] <= side.high - high:
        return station
    return station.refused(MARGIN, "It is within the margin of a dead point")


def try_on(plan: Plan, rig: Rig, reach: Reach, request: Request) -> Survey:
    """The plan's stations on a machine as built, which knows no margin."""
    stations = plan.taken
    poses = reach.reach([Station(each.inputs, each.side) for each in stations if each.kind == POSE], request)
    limits = [reach.counterpart(each) for each in stations if each.kind != POSE and isinstance(reach, Circuit)]
    stations = [*poses, *limits]
    return Survey(rig, stations, Score(rig, rig.rows([station for station in stations if not station.reason])))
