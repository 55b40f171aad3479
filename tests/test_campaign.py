"""A few hundred of the campaign's random problems. `launch.py --campaign` runs very many more."""

import pytest

import locuslab
from campaign import judge
from campaign.families import FAMILIES

EACH = 20
BEYOND_FLOATS = {"nearly_touching_ellipses": 6, "redundant_equations": 6}
"""How many of a family may be wrong with a warning, since its closest cases are at the limit of rounding."""


@pytest.mark.parametrize("family", FAMILIES)
def test_nothing_false_is_said_of_a_random_problem(family):
    first = list(FAMILIES).index(family)
    verdicts = [judge.judge(first + len(judge.ROUND) * k) for k in range(EACH)]
    assert [verdict for verdict in verdicts if verdict.outcome in judge.FAULTS] == []
    warned = [verdict for verdict in verdicts if verdict.outcome == judge.WARNED]
    assert len(warned) <= BEYOND_FLOATS.get(family, 0), warned


@pytest.mark.parametrize("gap", [3e-13, 1e-12, 1e-11])
@pytest.mark.parametrize("radius", [0.4, 1.7739434029837484])
def test_two_circles_that_differ_by_more_than_rounding_are_not_proved_to_be_one(radius, gap):
    circle = f"x^2 + y^2 - {radius}^2"
    table = {"type": "equations", "equations": [circle, f"{circle} + {gap}"], "variables": {"x": [-2, 2], "y": [-2, 2]}}
    result = locuslab.solve(locuslab.Study.from_dict(table), effort=judge.EFFORT)
    assert result.coverage == "partial"
    assert result.warnings


def test_the_judge_notices_a_false_proof(monkeypatch):
    number = list(FAMILIES).index("narrow_peaks")
    solve = locuslab.solve
    monkeypatch.setattr(locuslab, "solve", lambda study, effort: solve(study.replace({"variables.x": [-2, 1.9]})))
    assert judge.judge(number).outcome == judge.FALSE_PROOF


def test_a_loop_too_small_to_trace_is_not_taken_for_an_isolated_point():
    assert judge.judge(4756).outcome == judge.WARNED


def test_the_floor_of_a_valley_in_a_vast_range_is_not_taken_for_a_curve_of_tangency():
    assert judge.judge(29866).outcome in judge.ACCEPTABLE
