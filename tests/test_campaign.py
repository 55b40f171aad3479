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


def test_the_judge_notices_a_false_proof(monkeypatch):
    number = list(FAMILIES).index("narrow_peaks")
    solve = locuslab.solve
    monkeypatch.setattr(locuslab, "solve", lambda study, effort: solve(study.replace({"variables.x": [-2, 1.9]})))
    assert judge.judge(number).outcome == judge.FALSE_PROOF
