"""What holds for every problem type, on its defaults and on each of its examples."""

import json

import numpy as np
import pytest

import locuslab
from locuslab import Study
from locuslab.gui.presentation import present
from locuslab.gui.viewport.extent import spatial
from locuslab.host import registry
from locuslab.plugin import CurveResult, Drive, Handle
from locuslab.study import examples


# A type with templates starts as an empty sheet.
@pytest.fixture(params=[*(name for name, problem in registry().problems.items() if not problem.templates), *examples()])
def study(request):
    return Study.new(request.param) if request.param in registry().problems else locuslab.load(request.param)


def test_it_is_recorded_and_solves_without_warnings(study):
    result = locuslab.solve(study)
    if not isinstance(result, CurveResult):  # such an example may be there to show a warning
        assert result.solved and (study.title or not result.warnings)
        return
    assert result.branches and not result.warnings and result.fallback_reason is None
    assert result.max_residual < 1e-11


def test_its_result_is_plain_and_repeatable(study):
    plain = locuslab.solve(study).to_dict()
    assert json.loads(json.dumps(plain, allow_nan=False)) == plain == locuslab.solve(study).to_dict()


def test_its_seeds_reach_a_branch_without_a_search(study):
    seeded, searched = (locuslab.solve(study, search).branches[0] for search in (False, True))
    assert seeded.length == pytest.approx(searched.length, rel=1e-8)


def test_its_handles_give_valid_changes(study):
    shown = present(study, locuslab.solve(study))
    items = (
        *shown.scene.items,
        *shown.items_at(shown.seed),
        *(item for each in shown.canvases for item in each.scene.items),
    )
    handles = [item for item in items if isinstance(item, Handle)]
    assert len({handle.name for handle in handles}) == len(handles)
    for handle in handles:
        start = spatial(handle.position)[0]
        outcome = handle.drag(start, start + np.array([0.11, 0.07, 0.05]) * max(1, np.abs(start).max() / 4))
        assert (
            outcome.variable in shown.result.ranges if isinstance(outcome, Drive) else study.replace(outcome) != study
        )


def test_its_tables_are_square(study):
    for table in present(study, locuslab.solve(study)).tables:
        assert {len(row.cells) for row in table.rows} <= {len(table.columns)}
