"""Assemble a chain, and follow it for as long as its drives can move it."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from locuslab.plugin import Branch, Point, Request, StudyError, Values, Variable, mechanics

from .chain import COORDINATES, Chain
from .stops import LOST, REASONS, Stop, ending, skipped
from .systems import (
    EVENT_CLOCK,
    TIME,
    Defect,
    DrivenChain,
    MotionLaw,
    Trajectory,
    trace_cycle,
    trace_driven,
    trace_homotopy,
)

MOST_VARIABLES, MOST_EQUATIONS = 100, 200
"""The largest system whose curves the engine follows."""

_MOST_EVENTS, _SHORTENINGS = 32, 20
_CLOSED = 1e-9
_SLIDE = 10  # sizes, which a passive slide may travel
_TURNS = 25.0  # radians, which a passive gear may turn beyond what the drives do
_SHORT_OF = 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1  # of the time: a motion ends before its stop, where rates have no value


class Motion(NamedTuple):
    """A chain's traced motion, the variables that it starts from, and why it stops early if it does."""

    trajectory: Trajectory | None
    """The first branch starts at t = 0, and time only rises along it. None if there is no pose at all."""
    start: Mapping[str, float]
    stop: Stop | None = None


def ranges_of(chain: Chain, laws: Sequence[MotionLaw], end: float) -> dict[str, Variable]:
    """Return the ranges of a chain's variables, with room for all that the laws do until the time `end`."""
    times, driven = np.linspace(0, end, 4097), {}
    for law in laws:
        values = np.nan_to_num(law.at(times) + 0 * times, posinf=0, neginf=0)
        room = np.ptp(values) + (chain.size if law.name.endswith("slide") else 1.0)
        driven[law.name] = float(values.min() - room), float(values.max() + room)
    travel = _SLIDE * chain.size + sum(high - low for name, (low, high) in driven.items() if name.endswith("slide"))
    ranges = {}
    for joint in chain.joints:
        for part, name in zip(COORDINATES[joint.kind], joint.coordinates):
            free = Variable(-travel, travel) if part == "slide" else Variable.angle()
            ranges[name] = Variable(*driven[name], unit=free.unit) if name in driven else free
    ranges |= _geared(chain, ranges, driven)
    ranges |= {name: Variable(*ends) for name, ends in driven.items() if name not in ranges}
    return ranges | {name: Variable(-3, 3) for joint, _ in chain.balls for name in joint.quaternion}


def _geared(chain: Chain, ranges: Mapping[str, Variable], driven: Collection[str]) -> dict[str, Variable]:
    """Return the ranges of the coupled coordinates that are not driven. Their turns count, so none is periodic."""
    names = [next(iter(joint.coordinates), "") for joint in chain.joints]
    pairs = [(names[each.first], names[each.second], abs(each.ratio)) for each in chain.couplings]
    reaches = {name: max(-span.low, span.high) for name, span in ranges.items() if name in driven}
    turns = _TURNS + sum(reach for name, reach in reaches.items() if name.endswith("angle"))
    while left := [name for pair in pairs for name in pair[:2] if name not in reaches]:
        for first, second, ratio in pairs:
            if (first in reaches) != (second in reaches):
                reaches |= {second: reaches[first] * ratio} if first in reaches else {first: reaches[second] / ratio}
                break
        else:  # no drive moves these directly
            reaches[left[0]] = turns if ranges[left[0]].periodic else ranges[left[0]].high
    return {
        name: Variable(-reach, reach, unit=ranges[name].unit) for name, reach in reaches.items() if name not in driven
    }


def _timed(end: float) -> dict[str, Variable]:
    return {TIME: Variable(0, end, unit="s", label="Time")}


def _last_pose(branch: Branch, seed: Mapping[str, float], names: Sequence[str]) -> dict[str, float]:
    """Return the pose of a branch at t = 1, with the whole turns that its angles have made since its seed."""
    last: Point = branch.at_value(TIME, 1.0)[0]
    moved = dict(zip(names, (last.place - branch.points[0]).tolist()))
    return {name: value + moved.get(name, 0.0) for name, value in seed.items()}


def _led_in(chain: Chain, laws: Sequence[MotionLaw], request: Request) -> dict[str, float]:
    """Move the drives from the drawn pose to where their laws start, which keeps the drawn assembly."""
    ramps, drawn = tuple(law.lead_in() for law in laws), chain.drawn()
    if not any(ramp.slope for ramp in ramps):
        return drawn
    trajectory = trace_driven(
        DrivenChain(chain, ramps), _timed(1.0) | ranges_of(chain, ramps, 1.0), {TIME: 0.0, **drawn}, request
    )
    if stop := ending(chain, ramps, trajectory):
        cause = f"they start away from the drawn pose, and {stop.time:.1%} of the way there {REASONS[stop.reason]}"
        raise StudyError(cause, "drives")
    return _last_pose(trajectory.curves.branches[0], drawn, [*trajectory.ranges])


def assembled(
    chain: Chain, rough: Mapping[str, float], held: Mapping[str, float], request: Request
) -> dict[str, float]:
    """Assemble a chain from `rough` coordinates by a defect homotopy, while the `held` ones keep their values.

    Raises `StudyError` if that leads to no pose at which every loop closes.
    """
    guess = chain.drawn() | dict(rough) | dict(held)
    free, misses = [name for name in guess if name not in held], np.array(chain.closure(guess), float)
    if not np.abs(misses).max(initial=0) > _CLOSED:
        return guess
    nudges = dict(zip(free, 1e-30j * np.eye(len(free))))
    nudged = chain.closure({name: value + nudges.get(name, np.zeros(len(free))) for name, value in guess.items()})
    ranges = {name: variable for name, variable in ranges_of(chain, (), 1.0).items() if name in free}
    slopes = 1e30 * np.imag(nudged) * [ranges[name].high for name in free]
    if free and np.isfinite(slopes).all() and mechanics.rank(slopes) == len(free):
        from scipy.linalg import qr

        rows = sorted(qr(slopes.T, mode="r", pivoting=True)[1][: len(free)].tolist())
        defect = Defect(chain, Values(held), tuple(rows), tuple(misses[rows].tolist()))
        trajectory = trace_homotopy(
            defect, _timed(1.0) | ranges, {TIME: 0.0} | {name: guess[name] for name in free}, request
        )
        if trajectory.curves.branches and trajectory.curves.branches[0].at_value(TIME, 1.0):
            found = _last_pose(trajectory.curves.branches[0], guess, [*trajectory.ranges])
            if np.abs(chain.closure(found)).max() <= _CLOSED:
                return found
    raise StudyError(
        "no assembly was found from this rough pose; give a closer one, or none to keep the drawn one", "start"
    )


def start_of(chain: Chain, laws: Sequence[MotionLaw], rough: Mapping[str, float], request: Request) -> dict[str, float]:
    """Return the pose at t = 0: assembled from the `rough` coordinates if there are any, or else as it is drawn."""
    held = {law.name: float(law.at(0.0)) for law in laws}
    if rough:
        return assembled(chain, rough, held, request)
    return _led_in(chain, laws, request)


def _traced(
    driving: DrivenChain, start: Mapping[str, float], end: float, times: Sequence[float], request: Request
) -> tuple[Trajectory, Stop | None]:
    """Trace the motion until `end`, adding each brief event that was skipped and tracing again until none is."""
    chain, laws, events = driving
    ranges, seed = _timed(end) | ranges_of(chain, laws, end), {TIME: 0.0, **start}
    seed |= {law.name: float(law.at(0.0)) for law in laws}
    if events:
        ranges[EVENT_CLOCK], seed[EVENT_CLOCK] = Variable(-2 * len(events), 2 * len(events)), driving.event_clock(0.0)
    try:
        trajectory = trace_driven(driving, ranges, seed, request)
    except StudyError as error:
        raise StudyError(error.cause.replace("narrow the ranges", "end the motion sooner"), "times") from None
    missed = skipped(laws, trajectory, times)
    has_room = bool(events) or len(ranges) < MOST_VARIABLES  # the events share one further variable
    if missed and has_room and len(events) + len(missed) <= _MOST_EVENTS:
        return _traced(DrivenChain(chain, laws, (*events, *missed)), start, end, times, request)
    stops = [ending(chain, laws, trajectory), *(Stop(max(event.time - 4 * event.width, 0), LOST) for event in missed)]
    return trajectory, min(filter(None, stops), default=None)


def driven(driving: DrivenChain, start: Mapping[str, float], times: Sequence[float], request: Request) -> Motion:
    """Trace a driven chain from `start` through the last of `times`, or until just before it has to stop.

    The variables' ranges follow from the drives, so an early stop is located again with the ranges of its own time.
    """

    def until(time: float) -> tuple[Trajectory, Stop | None]:
        return _traced(driving, start, time, times, request)

    end = max(times) or 1e-9
    trajectory, stop = until(end)
    for _ in range(_SHORTENINGS):
        if not stop or stop.time > end / 8:
            break
        end = 2 * stop.time or end / 4
        trajectory, stop = until(end)
        if not stop:
            return Motion(trajectory, start, Stop(end, LOST))
    if not stop:
        return Motion(trajectory, start)
    if stop.time > 0:
        for share in _SHORT_OF:
            trajectory, sooner = until(stop.time * (1 - share))
            if not sooner:
                return Motion(trajectory, start, stop)
    return Motion(None, start, stop)


def cycle(chain: Chain, request: Request) -> Motion:
    """Trace the whole cycle of a chain that has one freedom and no drive."""
    return Motion(trace_cycle(chain, ranges_of(chain, (), 1.0), request), chain.drawn())
