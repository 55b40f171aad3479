"""What must hold for every problem type, bundled or not, on its defaults and on each of its examples."""

import json
import math
from collections.abc import Callable

import numpy as np

from locuslab.errors import StudyError
from locuslab.host.faults import not_plain, plugin_warnings
from locuslab.jobs import Job
from locuslab.plugin import CurveResult, Drive, Handle, Result
from locuslab.plugin.problem.asking import call, refuse
from locuslab.plugin.problem.expectations import unknown_name
from locuslab.plugin.problem.slips import function_place, kind_of, place, wrong_answer
from locuslab.plugin.view.positions import spatial

from . import export
from .author_checks import refusal_of
from .presentation import Presentation, present
from .solving import solve
from .study import Study


class Breach(AssertionError):
    """A problem type breaks the contract. The message says how."""

    pass


def _need(holds: object, otherwise: str) -> None:
    if not holds:
        raise Breach(otherwise)


def solves(study: Study, result: Result) -> None:
    _need(result.solved, " ".join([f"{result.summary}.", *result.warnings]))
    if isinstance(result, CurveResult):
        _need(result.branches, " ".join([f"there is no curve: {result.summary}.", *result.warnings]))
    if isinstance(result, CurveResult):  # that a kink or a cusp cannot be proved is no fault of the plugin's
        doubts = [warning for warning in result.warnings if warning not in result._caveats]
    else:
        doubts = plugin_warnings(result)
    _need(not doubts, f"it warns: {' '.join(doubts)}")


def has_a_plain_and_repeatable_result(study: Study, result: Result) -> None:
    plain = result.to_dict()
    if json.loads(export.as_json(result)) != plain:
        raise not_plain(result.problem, "a tuple, or a key that is not text")
    _need(solve(study).to_dict() == plain, "solving it again gives another result")


def has_seeds_that_reach_a_branch(study: Study, result: Result) -> None:
    if result.branches:
        seeded = solve(study, search=False).branches
        if not seeded:
            cause = "without a search there is no curve, so a drag would lag"
            raise Breach(f"{cause}: {place(study.problem, 'seeds')} must give a rough point near the curve")
        _need(
            math.isclose(seeded[0].length, result.branches[0].length, rel_tol=1e-8),
            "the search changes its first branch",
        )


def survives_saving(study: Study, result: Result) -> None:
    _need(Study.from_text(study.to_text()) == study, "it is another study when it is opened again")


def can_be_shown(study: Study, result: Result) -> None:
    shown = present(study, result)
    for branch in result.branches:
        with np.errstate(all="ignore"):
            if not np.isfinite(shown.timeline(branch.index)).all():
                refuse(study.problem, "clock", "numbers that are not finite, or that end where they start")
        for share in (0, 0.37, 1):
            shown.items_at(branch.at_length(share * branch.length))
        for name, quantity in shown.quantities.items():
            if (values := shown.series[name][branch.index]).shape != shown.series.points[branch.index].arcs.shape:
                raise wrong_answer(quantity.read, kind_of(values), "one number at each point", _read_by(study, name))
    for table in shown.tables:
        if not {len(row.cells) for row in table.rows} <= {len(table.columns)}:
            refuse(study.problem, "tables", f"the table '{table.title}', which is ragged")
    export.as_csv(result)


def _read_by(study: Study, quantity: str) -> str:
    return f"The quantity '{quantity}' of {place(study.problem, 'quantities')}"


def _handles(shown: Presentation) -> list[Handle]:
    items = (
        *shown.scene.items,
        *shown.items_at(shown.seed),
        *(item for each in shown.canvases for item in each.scene.items),
    )
    return [item for item in items if isinstance(item, Handle)]


def has_handles_that_give_valid_changes(study: Study, result: Result) -> None:
    handles = _handles(present(study, result))
    _need(len({handle.name for handle in handles}) == len(handles), "two handles have one name")
    for handle in handles:
        # A handle that snaps to round values may ignore a short drag.
        if not any(_drag_acts(study, result, handle, reach) for reach in (1, 8)):
            raise Breach(f"{function_place(handle.drag, _drag_name(handle))} changes nothing")


def _drag_name(handle: Handle) -> str:
    return f"The drag of the handle '{handle.name}'"


def _drag_acts(study: Study, result: Result, handle: Handle, reach: float) -> bool:
    """Whether a drag drives a variable or changes the study. An outcome that could do neither is refused."""
    start = spatial(handle.position)[0]
    outcome = handle.drag(start, start + np.array([0.11, 0.07, 0.05]) * reach * max(1, np.abs(start).max() / 4))
    outcome = outcome.run() if isinstance(outcome, Job) else outcome
    if isinstance(outcome, Drive):
        found = unknown_name([outcome.variable], result.ranges, "variable")
    else:
        found = refusal_of(study, outcome)
    if found:
        expected = "a dict of stored values by path, or a Drive of a variable"
        raise wrong_answer(handle.drag, found, expected, _drag_name(handle))
    return isinstance(outcome, Drive) or study.replace(outcome) != study


def offers_a_sound_mechanism(study: Study, result: Result) -> None:
    mechanism = study.problem.mechanism(study.settings)
    drawn = mechanism.drawn or {}
    if absent := [name for name in mechanism.variables if name not in drawn]:
        refuse(study.problem, "mechanism", f"no drawn value for '{absent[0]}'", "a Mechanism with a whole drawn pose")
    pose = np.array([[drawn[name] for name in mechanism.variables]])
    _need(np.isfinite(mechanism.linearised(pose).by_dimension).all(), "its derivatives are not finite as it is drawn")


def mechanism_refusal(study: Study) -> str:
    """Say why a study has no mechanism though its problem type offers them, if that is so."""
    try:
        if study.problem.offers_mechanism:
            call(study.problem, "mechanism", study.settings)
    except StudyError as error:
        return error.cause
    return ""


_CHECKS: tuple[Callable[[Study, Result], None], ...] = (
    solves,
    has_a_plain_and_repeatable_result,
    has_seeds_that_reach_a_branch,
    survives_saving,
    can_be_shown,
    has_handles_that_give_valid_changes,
)


def checks_for(study: Study) -> list[Callable[[Study, Result], None]]:
    """Return the checks that apply to a study. Each takes the study and its result, and raises if it fails."""
    offers = study.problem.offers_mechanism and not mechanism_refusal(study)
    return [*_CHECKS, offers_a_sound_mechanism] if offers else [*_CHECKS]
