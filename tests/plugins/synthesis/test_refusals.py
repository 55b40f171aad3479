"""A task that cannot be meant, or that nothing meets, is told why."""

import pytest

import locuslab
from locuslab import StudyError
from locuslab.study.contract import checks_for
from support.candidates import synthesis

LINE = [[0, 0], [10, 1], [20, 0], [30, -2]]
POSES = [[0, 0, 0], [10, 5, 10], [15, 20, 30]]
SQUARE = [[0, 0], [5, 0], [10, 0], [10, 5], [10, 10], [5, 10], [0, 10], [0, 5], [0, 2.5], [0, 1], [0, 0.5]]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, "points: there are none"),
        ({"points": [[1, 2]]}, "points: there is one point"),
        ({"points": [[1, 2], [1, 2]]}, "points: they are all at one place"),
        ({"points": [*LINE, LINE[-1]]}, "points: 4 and 5 are the same"),
        ({"task": "poses", "poses": [*POSES, [0, 0, 360]]}, "poses: 1 and 4 are the same"),
        ({"task": "poses", "poses": [[3, 3, 0], [3, 3, 40]]}, "a plain hinge"),
        ({"points": LINE, "pivot_region": [[0, 10], [5, 5]]}, "pivot_region: is empty"),
        ({"points": LINE, "pin_region": [[10, 0], [0, 5]]}, "pin_region: is empty"),
        ({"points": LINE, "shortest_link": 20, "longest_link": 10}, "shortest_link: is 20, and must be less than"),
        ({"points": LINE, "shortest_link": 20, "pivot_region": [[0, 3], [0, 4]]}, "pivot_region: is 5 across"),
        ({"points": LINE, "timing": [0, 10]}, "timing: has 2 values for 4 targets"),
        ({"points": LINE, "timing": [0, 20, 10, 30]}, "does not from target 2 to 3"),
        ({"points": LINE, "timing": [0, 200, 300, 400]}, "more than once round"),
        ({"points": LINE, "tolerances": {"9": 1}}, "tolerances.9: is not the number of a target"),
        ({"points": [[k, k * k] for k in range(201)]}, "the limit is 200"),
        ({"points": LINE, "families": []}, "families: needs at least one"),
        ({"points": LINE, "families": ["watt-3"]}, "is not a choice"),
        ({"task": "function", "pairs": [[0, 0], [10, 0]]}, "would stand still"),
        ({"task": "function", "pairs": [[0, 0], [10, 5]], "families": ["watt-1"]}, "Watt I cannot serve"),
        ({"task": "function", "formula": "log(x)", "domain": [-1, 1]}, "formula: has no value at x = -1"),
        ({"task": "function", "formula": "3"}, "formula: is constant"),
        ({"task": "swing", "swing": 0}, "swing: is zero"),
        ({"drawing": "missing.svg"}, "drawing: missing.svg cannot be read"),
    ],
)
def test_bad_input_is_refused_with_its_cause(keys, words):
    with pytest.raises(StudyError) as caught:
        locuslab.solve(synthesis(**keys))
    assert words in str(caught.value)


def test_the_bound_that_is_in_the_way_is_named_and_the_nearest_miss_is_shown():
    result = locuslab.solve(synthesis(task="swing", swing=100, time_ratio=1, tolerance=0.1, least_transmission=50))
    assert result.to_dict()["candidates"] == []
    assert "What is in the way is the least transmission angle: no linkage" in result.warnings[0]
    assert result.to_dict()["nearest_miss"]["family"] == "fourbar"
    assert result.problem.cards(result)[0].title == "Nearest miss"


def test_a_region_out_of_reach_is_named():
    study = synthesis(points=LINE, longest_link=30, pivot_region=[[500, 520], [0, 20]], tolerance=1)
    assert "the longest link or the region of the pivots: no linkage" in locuslab.solve(study).warnings[0]


def test_a_tolerance_that_no_bound_explains_says_so():
    result = locuslab.solve(synthesis(points=SQUARE, closed=True, tolerance=1e-4))
    assert result.warnings[0].startswith("No one bound is in the way.")
    assert "Try other families, or wider tolerances." in result.warnings[0]
    assert "misses target" in result.warnings[0]


@pytest.mark.parametrize(
    "keys",
    [
        {"points": [[0, 0], [10, 0]]},
        {"points": [[0, 0], [10, 0]], "closed": True},
        {"points": [[0, 0], [10, 0], [10, 0], [5, 5]], "timing": [0, 40, 60, 120]},
        {"points": LINE, "closed": True, "full_turn": False},
        {"task": "poses", "poses": [[0, 0, 0], [10, 0, 0], [20, 5, 0]]},
        {"task": "poses", "poses": [[0, 0, 0], [10, 0, 0], [20, 0, 0], [30, 0, 0]]},
        {"task": "poses", "poses": [[k, k * k / 9, 0] for k in range(0, 25, 5)]},
        {"task": "poses", "poses": POSES[:2], "full_turn": True},
        {"task": "poses", "poses": POSES, "timing": [0, 30, 70]},
        {"task": "function", "output": "slide", "pairs": [[0, 0], [40, 10], [80, 30]]},
    ],
)
def test_an_awkward_task_still_gets_a_linkage(keys):
    study = synthesis(**keys)
    result = locuslab.solve(study)
    assert result.candidates
    for check in checks_for(study):
        check(study, result)
