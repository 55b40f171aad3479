"""Warnings about a plan, and about what a machine makes of it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from locuslab.plugin import counted, listed

from ..display import figure
from ..mechanisms import stated_noise
from ..model.circuit import Circuit
from ..model.stations import INPUT_LIMIT, OUTPUT_LIMIT, POSE, Station
from ..plan.planning import Measurements
from ..result import Calibrated
from .phrases import amplifies, briefly, clusters


def _refusals(refused: Sequence[Station], total: int) -> str:
    reasons = Counter(station.reason for station in refused).most_common()
    why = ", ".join(f"{number} {reason}" if len(reasons) > 1 else reason for reason, number in reasons)
    return f"{len(refused)} of {counted(total, 'pose')} {'is' if len(refused) == 1 else 'are'} refused ({why})."


def about_plan(result: Calibrated) -> Iterator[str]:
    """Yield warnings about the plan on the drawing."""
    plan, p, model = result.plan, result.settings, result.model
    poses = sum(station.kind == POSE for station in plan.taken)
    if plan.refusals:
        yield f"In the plan, {_refusals(plan.refusals, len(plan.stations) + len(plan.spare))}"
    if not plan.taken:
        yield (
            "The margin leaves no pose."
            if plan.unguarded and plan.unguarded.taken
            else "The plan has no pose that can be measured."
        )
    elif plan.score.rank < plan.possible_rank:
        yield f"The plan has rank {plan.score.rank}, where more poses would have {plan.possible_rank}."
    if (words := amplifies(plan.score)) and not (result.fit and amplifies(result.fit.score)):
        yield f"The plan {words} Spread the poses wider, read limits, or fix {plan.score.weakest}."
    if poses and (p.plan.choose or 0) > poses:
        yield f"Only {counted(poses, 'pose')} can be chosen, not {p.plan.choose:g}."
    if not model.noisy and any(vars(p.noise).values()):
        missing = [role for role in model.roles[model.freedoms :] if not stated_noise(p)[role]]
        yield f"The noise is not used until that of {listed(missing)} is stated."
    stated, mechanism = vars(p.mechanism.settings).get("output"), model.mechanism
    if isinstance(stated, str) and stated not in ("", *mechanism.variables) and not mechanism.readouts:
        yield f"The plan reads {listed(mechanism.outputs)} in place of {stated}. No encoder can read that."
    if isinstance(result.reach, Circuit):
        yield from _about_stroke(result, result.reach)
        yield from _about_limits(result, result.reach)


def _about_stroke(result: Calibrated, circuit: Circuit) -> Iterator[str]:
    if not (stroke := circuit.mechanism.stroke):
        return
    (low, high), scale = stroke, result.scales[0]
    middle, reach, period = (low + high) / 2, (high - low) / 2 * (1 + 1e-9), scale.period or math.inf
    inputs = [each.inputs[0] for each in result.in_order(result.plan.taken) if each.kind == POSE]
    if beyond := [scale.words(at) for at in inputs if abs(math.remainder(at - middle, period)) > reach]:
        yield f"The plan leaves the working stroke, at {briefly(beyond)}. The machine may not get there."


def _about_limits(result: Calibrated, circuit: Circuit) -> Iterator[str]:
    plan, settings, scale = result.plan, result.settings.plan, result.scales[0]
    kinds = {station.kind for station in plan.stations}
    if settings.limits and OUTPUT_LIMIT not in kinds:
        yield "The output has no limit to read on the sides that the plan uses."
    if settings.stops and INPUT_LIMIT not in kinds:
        yield "The input has no stop to read."
    exact = not any(each.tolerance for each in result.model.mechanism.dimensions.values())
    if settings.margin_from_tolerances and exact and any(any(side.dead) for side in circuit.sides):
        yield "The mechanism states no tolerance from which a margin could follow."
    if settings.poses is None and settings.pool.stop is not None:
        low, high = sorted(value / scale.factor for value in (settings.pool.start, settings.pool.stop))
        inputs = [each.inputs[0] for each in plan.taken if each.kind == OUTPUT_LIMIT]
        if beyond := [scale.words(at) for at in inputs if (at - low) % (scale.period or math.inf) > high - low]:
            yield (
                f"To read the output's limits, the input must leave the pool's arc, for {listed(beyond)}. "
                "What they add is lost if the machine cannot get there."
            )


def about_machine(result: Calibrated, subject: str, measurements: Measurements) -> Iterator[str]:
    """Yield warnings, which begin with `subject`, about what one machine delivers of the plan."""
    promised, delivered, index = result.plan.score, measurements.score, result.plan.index
    if measurements.refusals:
        worth = f"{index} is {figure(delivered.index(index))}, where {figure(promised.index(index))} was promised."
        worth = f"The rank falls to {delivered.rank}." if delivered.rank < promised.rank else worth
        refusals = _refusals(measurements.refusals, len(measurements.stations))
        yield f"{subject}, {refusals} {worth}{clusters(result.scales[0], result.gaps(measurements))}"
    if (words := amplifies(delivered)) and not amplifies(promised):
        yield f"{subject}, the plan {words}"
