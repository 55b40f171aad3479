"""The answer in words: its summary and its warnings."""

import math

from locuslab.plugin import counted

from ..display import figure
from ..model.stations import POSE
from ..plan.planning import Measurements
from ..result import MACHINE, Calibrated
from .fit import about_fit, about_readings, doubt, missed_when_kept_back
from .phrases import FEW, briefly
from .plan import about_machine, about_plan


def summary(result: Calibrated) -> str:
    """Return one line on the fit, or on the plan if there are no readings."""
    plan, unknowns = result.plan, len(result.model.unknowns)
    if result.readings:
        made, kind = result.fit, "simulated reading" if result.simulated else "reading"
        refused = f", {len(result.readings.refusals):,} refused" if result.readings.refusals else ""
        file = result.settings.readings.origin if result.settings.readings else ""
        source = f", from {file}" if file else ""
        if made is None:
            return f"No {kind} could be fitted{refused}{source}"
        rms = result.scales[result.model.freedoms].amount(made.rms)
        fitted = f"{counted(int(made.used.sum()), kind)} fitted{refused}"
        judged = f". {words.partition(':')[0]}" if (words := verdict(result)) else ""
        if made.holds.any():
            return f"{fitted}: {int(made.determined.sum())} of {unknowns} unknowns, rms {rms}{source}{judged}"
        return f"{fitted}: rank {made.score.rank} of {unknowns}, rms {rms}{source}{judged}"

    def worth(measurements: Measurements) -> str:
        limits = sum(station.kind != POSE for station in measurements.taken)
        words = counted(len(measurements.taken) - limits, "pose") + (
            f" and {counted(limits, 'limit')}" if limits else ""
        )
        if measurements.refusals:
            words += f", {len(measurements.refusals)} refused"
        index = figure(measurements.score.delivered(plan.index, plan.score))
        return f"{words}: rank {measurements.score.rank} of {unknowns}, {plan.index} = {index}"

    return worth(plan) + (f". As built, {worth(result.measured)}" if result.measured else "")


def unproved(result: Calibrated) -> str:
    """Return why small misses would not show that the calibrated machine is accurate, or "" if they would."""
    if not ((made := result.fit) and result.accuracy):
        return ""
    if cause := doubt(result, made):
        return cause
    if result.accuracy.kept_back:
        return "the fit misses poses that were kept back" if missed_when_kept_back(result, made) else ""
    if not (made.determined | made.holds).all():
        return "the readings leave dimensions undetermined, and no pose is kept back"
    return (
        "too few readings are spare to check the fit; read more poses" if made.freedoms < len(made.directions) else ""
    )


def verdict(result: Calibrated) -> str:
    """Return a sentence on whether the calibrated machine has the required accuracy, or "" if none is required."""
    if result.settings.report.accuracy is None or not (misses := result.accuracy):
        return ""
    if result.passed is None:
        return f"No verdict: {result.unproved}."
    scale, worst = result.scales[result.model.freedoms], misses.after.max()
    which = "kept back" if misses.kept_back else "fitted"
    miss = f"is {scale.amount(worst, 3)}" if worst < math.inf else "has no bound, since one has no pose"
    allowed = scale.with_unit(f"{result.settings.report.accuracy:g}")
    word, count = "Pass" if result.passed else "Fail", counted(len(misses.after), "reading")
    word += " (simulated)" * result.simulated
    return f"{word}: after calibration, the largest miss at {count} {which} {miss}, and {allowed} is allowed."


def caption(result: Calibrated) -> str:
    """Return a sentence on what no reading of the plan can see, which is no fault of the plan."""
    unseen = result.plan.score.invisible(result.model.drawn) if result.plan.taken and not result.fit else []
    if len(unseen) > FEW and result.policy.chooses:
        chosen = f"{result.planned_unknowns.sum()} of {len(result.model.unknowns)}"
        return f"The plan determines {chosen} unknowns. The fit holds the others as drawn."
    return f"The plan cannot see {briefly(unseen)}. A ruler must give that." if unseen else ""


def warnings(result: Calibrated) -> list[str]:
    """Return all the warnings. Those about the fit come first, since the window shows only a few."""
    said = [*about_fit(result, result.fit)] if result.fit else []
    if result.readings:
        said += about_readings(result, result.readings)
    for name, measurements in result.machines.items():
        said += about_machine(
            result,
            name if name == MACHINE else "As supposed" if measurements is result.measured else f"On {name}",
            measurements,
        )
    return [*said, *about_plan(result)]
