"""The answer in words: its summary and its warnings."""

from locuslab.plugin import counted

from ..display import figure
from ..model.stations import POSE
from ..plan.planning import Survey
from ..result import MACHINE, Calibrated
from .fit import about_fit, about_readings
from .plan import about_machine, about_plan


def summary(result: Calibrated) -> str:
    plan, unknowns = result.plan, len(result.rig.unknowns)
    if result.readings:
        made, kind = result.fit, "simulated reading" if result.simulated else "reading"
        refused = f", {len(result.readings.refusals):,} refused" if result.readings.refusals else ""
        file = result.settings.readings.origin if result.settings.readings else ""
        source = f", from {file}" if file else ""
        if made is None:
            return f"No {kind} could be fitted{refused}{source}"
        rms = result.scales[result.rig.freedoms].amount(made.rms)
        fitted = f"{counted(int(made.used.sum()), kind)} fitted{refused}"
        return f"{fitted}: rank {made.score.rank} of {unknowns}, rms {rms}{source}"

    def worth(survey: Survey) -> str:
        limits = sum(station.kind != POSE for station in survey.taken)
        words = counted(len(survey.taken) - limits, "pose") + (f" and {counted(limits, 'limit')}" if limits else "")
        words += f", {len(survey.refusals)} refused" if survey.refusals else ""
        index = figure(survey.score.delivered(plan.index, plan.score))
        return f"{words}: rank {survey.score.rank} of {unknowns}, {plan.index} = {index}"

    return worth(plan) + (f". As built, {worth(result.measured)}" if result.measured else "")


def caption(result: Calibrated) -> str:
    """What no reading of the plan can see, which is no fault of it."""
    unseen = result.plan.score.invisible(result.rig.drawn) if result.plan.taken and not result.fit else []
    return f"The plan cannot see {'; '.join(unseen)}. A ruler must give that." if unseen else ""


def warnings(result: Calibrated) -> list[str]:
    """Those about the fit come first, since the window shows only a few."""
    said = [*about_fit(result, result.fit)] if result.fit else []
    said += about_readings(result, result.readings) if result.readings else ()
    for name, survey in result.machines.items():
        said += about_machine(
            result, name if name == MACHINE else "As supposed" if survey is result.measured else f"On {name}", survey
        )
    return [*said, *about_plan(result)]
