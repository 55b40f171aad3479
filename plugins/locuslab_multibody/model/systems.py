"""The systems of equations whose solution curves are a chain's motions: its cycle, a driven motion, and assembly."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from locuslab.plugin import Curves, EquationSystem, Request, Values, Variable, derivative, mechanics, trace

from .chain import Chain

TIME, EVENT_CLOCK = "t", "pace"


class MotionLaw(NamedTuple):
    """A driven coordinate in time, in radians or lengths: formula(time_scale · t) + offset + slope · t."""

    name: str
    formula: mechanics.Law
    offset: float = 0.0
    time_scale: float = 1.0
    slope: float = 0.0

    def at(self, t: Any) -> Any:
        """Return the coordinate at a time, which may be a float, an array or a symbol."""
        return self.formula(self.time_scale * t) + self.offset + self.slope * t

    def lead_in(self) -> "MotionLaw":
        """Return the ramp from the drawn pose at t = 0 to this law's start at t = 1. The two share a recording."""
        return self._replace(offset=-float(self.formula(0.0)), time_scale=0.0, slope=float(self.at(0.0)))


class BriefEvent(NamedTuple):
    """A feature of a drive that is so short that a step of the continuation passed over it. Both are in seconds."""

    time: float
    width: float


class DrivenChain(NamedTuple):
    """A chain with the laws of its drives, and the brief events in them that tracing must not skip."""

    chain: Chain
    laws: tuple[MotionLaw, ...]
    events: tuple[BriefEvent, ...] = ()

    def event_clock(self, t: Any) -> Any:
        """Return a further variable that rises by π about each event, with long flanks that no step can miss."""
        return sum(np.arctan((t - each.time) / each.width) for each in self.events)


class Defect(NamedTuple):
    """By how much some independent rows of a chain's closure miss zero in a rough pose, with the `held` coordinates."""

    chain: Chain
    held: Values
    rows: tuple[int, ...]
    misses: tuple[float, ...]


class Trajectory(NamedTuple):
    """The curves that were traced through one pose of a chain, with their variables' ranges by name."""

    ranges: Mapping[str, Variable]
    curves: Curves


def trace_cycle(chain: Chain, ranges: Mapping[str, Variable], request: Request) -> Trajectory:
    """Trace the poses of a chain with one freedom, from the drawn one."""
    return _traced(
        EquationSystem(_closure, ranges, chain, outputs=_points, watch=[*ranges][:1]), chain.drawn(), request
    )


def trace_driven(
    driven: DrivenChain, ranges: Mapping[str, Variable], seed: Mapping[str, float], request: Request
) -> Trajectory:
    """Trace a driven chain's motion in time. The outputs "rate k" and "acceleration k" are those of law k."""
    return _traced(EquationSystem(_driven_closure, ranges, driven, outputs=_drive_rates, watch=[TIME]), seed, request)


def trace_homotopy(
    defect: Defect, ranges: Mapping[str, Variable], seed: Mapping[str, float], request: Request
) -> Trajectory:
    """Trace a rough pose while its defect r₀ fades: the closure is (1 - t) r₀, so the chain is assembled at t = 1."""
    return _traced(EquationSystem(_fading_defect, ranges, defect, watch=[TIME]), seed, request)


def _traced(system: EquationSystem, seed: Mapping[str, float], request: Request) -> Trajectory:
    return Trajectory(system.variables, trace(system, [seed], control=request.control, method=request.method))


def _closure(x: Any, chain: Chain) -> list[Any]:
    return chain.closure(x)


def _points(x: Any, chain: Chain) -> dict[str, Any]:
    return chain.outputs(x)


def _driven_closure(x: Any, driven: DrivenChain) -> list[Any]:
    rows = [*driven.chain.closure(x), *(x[law.name] - law.at(x[TIME]) for law in driven.laws)]
    if driven.events:
        rows.append(x[EVENT_CLOCK] - driven.event_clock(x[TIME]))
    return rows


def _drive_rates(x: Any, driven: DrivenChain) -> dict[str, Any]:
    laws, t = driven.laws, x[TIME]
    rates = {f"rate {k}": derivative(law.at, t) for k, law in enumerate(laws)}
    return (
        driven.chain.outputs(x)
        | rates
        | {f"acceleration {k}": derivative(partial(derivative, law.at), t) for k, law in enumerate(laws)}
    )


def _fading_defect(x: Values, defect: Defect) -> list[Any]:
    closure = defect.chain.closure(vars(x) | vars(defect.held))
    return [closure[row] - (1 - x[TIME]) * miss for row, miss in zip(defect.rows, defect.misses)]
