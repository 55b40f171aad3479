"""What must hold for every problem type, bundled or not, on its defaults and on each of its examples."""

import json
import math
from collections.abc import Callable

import numpy as np

from locuslab.errors import StudyError
from locuslab.plugin import CurveResult, Drive, Handle, Mechanism, Result
from locuslab.plugin.positions import spatial

from . import export
from .presentation import Presentation, present
from .solving import solve
from .study import Study


class Breach(AssertionError):
    pass


def _need(holds: object, otherwise: str) -> None:
    if not holds:
        raise Breach(otherwise)


def solves(study: Study, result: Result) -> None:
    _need(result.solved, result.summary)
    if isinstance(result, CurveResult):
        _need(result.branches, f"there is no curve: {result.summary}")
        _need(not result.warnings, f"it warns: {' '.join(result.warnings)}")


def has_a_plain_and_repeatable_result(study: Study, result: Result) -> None:
    plain = result.to_dict()
    _need(json.loads(export.as_json(result)) == plain, "its fields are not all plain lists, numbers and text")
    _need(solve(study).to_dict() == plain, "solving it again gives another result")


def has_seeds_that_reach_a_branch(study: Study, result: Result) -> None:
    if result.branches:
        seeded = solve(study, search=False).branches
        _need(seeded, "without a search there is no curve, so a drag would lag: give seeds")
        _need(
            math.isclose(seeded[0].length, result.branches[0].length, rel_tol=1e-8),
            "the search changes its first branch",
        )


def survives_saving(study: Study, result: Result) -> None:
    _need(Study.from_text(study.to_text()) == study, "it is another study when it is opened again")


def can_be_shown(study: Study, result: Result) -> None:
    shown = present(study, result)
    for branch in result.branches:
        shown.timeline(branch.index)
        for share in (0, 0.37, 1):
            shown.items_at(branch.at_length(share * branch.length))
        for name in shown.quantities:
            _need(
                shown.series[name][branch.index].shape == branch.arcs.shape, f"'{name}' is not one number at each point"
            )
    for table in shown.tables:
        _need({len(row.cells) for row in table.rows} <= {len(table.columns)}, f"the table '{table.title}' is ragged")
    export.as_csv(result)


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
        start = spatial(handle.position)[0]
        outcome = handle.drag(start, start + np.array([0.11, 0.07, 0.05]) * max(1, np.abs(start).max() / 4))
        moves = outcome.variable in result.ranges if isinstance(outcome, Drive) else study.replace(outcome) != study
        _need(moves, f"the handle '{handle.name}' changes nothing")


def offers_a_sound_mechanism(study: Study, result: Result) -> None:
    mechanism = study.problem.mechanism(study.settings)
    _need(isinstance(mechanism, Mechanism) and mechanism.drawn, "it gives no Mechanism with a drawn pose")
    place = np.array([[(mechanism.drawn or {})[name] for name in mechanism.variables]])
    _need(np.isfinite(mechanism.linearised(place).by_dimension).all(), "its derivatives are not finite as it is drawn")


def mechanism_refusal(study: Study) -> str:
    """Why this study has no mechanism, though its type offers them."""
    try:
        if study.problem.offers_mechanism:
            study.problem.mechanism(study.settings)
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
    offers = study.problem.offers_mechanism and not mechanism_refusal(study)
    return [*_CHECKS, offers_a_sound_mechanism] if offers else [*_CHECKS]
