import math
from collections import Counter

import numpy as np
import pytest

import locuslab
from locuslab import Study, StudyError
from locuslab.plugin import Curve
from locuslab.study.export import as_csv
from support.samples import CASES, answer, cases, study_of

SQUARE = {"x": [-2, 2], "y": [-2, 2]}


def equations(*texts, variables=SQUARE, **more):
    return study_of(type="equations", equations=list(texts), **more, variables=variables)


@pytest.mark.parametrize("case", cases("equations"), ids=lambda case: case.stem)
def test_known_answers(case):
    known = answer(case)
    result = locuslab.solve(locuslab.load(case), known.get("search", True))
    assert len(result.branches) == known["branches"]
    assert result.coverage == known.get("coverage", result.coverage)
    assert sum(branch.length for branch in result.branches) == pytest.approx(known.get("length", 0), rel=1e-8)
    kinds = Counter(special.kind for special in result.special_points)
    assert all(kinds[kind] == len(places) for kind, places in known.get("singular", {}).items())
    for name, values in known.get("folds", {}).items():
        found = sorted(special.point[name] for special in result.special_points if special.variable == name)
        assert found == pytest.approx(sorted(values), abs=1e-8)


@pytest.mark.parametrize(
    ("step", "value"),
    [
        ("floor(10*a)", 3),
        ("if(a < 0.3, 1, 2)", 2),
        ("if(a == 0.3, 4, 2)", 4),
        ("1 + sign(a - 0.3)", 1),
        ("if(floor(10*a)*0.25 <= 0.75, 2, 5)", 2),
        ("atan2(a - 0.3, -1)", math.pi),
    ],
)
def test_a_step_of_constants_on_its_threshold_gives_one_curve_and_no_proof(step, value):
    study = equations(f"({step})*x^2 + y^2 = 1", parameters={"a": 0.3})
    result = locuslab.solve(study)
    (ellipse,) = result.branches
    assert value * ellipse["x"] ** 2 + ellipse["y"] ** 2 == pytest.approx(1)
    assert (result.coverage, result.degenerate) == ("partial", False)
    assert ["threshold" in warning for warning in result.warnings] == [True]
    across = locuslab.solve_at(study, "y", 0)
    assert [point["x"] for point in across.points] == pytest.approx([-(value**-0.5), value**-0.5])
    assert (across.coverage, across.degenerate) == ("partial", False)
    assert locuslab.solve(study.replace({"parameters.a": 0.21})).coverage == "proved"


def test_a_homotopy_passes_two_folds_to_the_solution():
    result = locuslab.solve(locuslab.load("freudenstein-roth"))
    assert result.to_dict()["solutions"] == [pytest.approx({"x": 5, "y": 4}, abs=1e-12)]
    folds = [special.point["λ"] for special in result.special_points if special.kind == "fold"]
    assert folds == pytest.approx([0.58758732541, -0.68635275751])


def test_a_homotopy_lists_the_solution_that_the_guess_leads_to_first():
    study = equations("x^3 = x", variables={"x": [-2, 2]}, mode="homotopy", start={"x": 1.2})
    assert [round(found["x"], 9) for found in locuslab.solve(study).to_dict()["solutions"]][:1] == [1]
    assert len(locuslab.solve(study).to_dict()["solutions"]) == 3


def test_a_homotopy_that_gets_nowhere_says_so():
    result = locuslab.solve(equations("x^2 + 1", variables={"x": [-2, 2]}, mode="homotopy", start={"x": 1}))
    assert "reaches no solution" in result.summary
    assert result.to_dict()["solutions"] == []


def test_a_stored_study_with_every_key_opens():
    result = locuslab.solve(locuslab.load(CASES / "format-1" / "every_equations_key.locus"))
    assert result.to_dict()["solutions"][0] == pytest.approx({"x": math.sqrt(3), "Y": 1, "t": math.pi / 3}, abs=1e-6)


def test_users_names_keep_their_case_and_may_be_any():
    study = equations("X = e * arc", variables={"X": [0, 1], "e": [1, 2], "arc": [0, 1]})
    assert locuslab.solve(study).degenerate
    result = locuslab.solve(equations("arc = residual", variables={"arc": [0, 1], "residual": [0, 1]}))
    assert len({quantity.name for quantity in result.problem.quantities(result)}) == 4


def test_parts_are_changed_by_path_and_saved():
    study = equations("y = k*x", parameters={"k": 1}).replace(
        {"equations.0": "y = k*x^2", "start.x": 1, "variables.y": [0, 1]}
    )
    assert Study.from_text(study.to_text()) == study
    assert locuslab.solve(study.replace({"k": 4})).branches[0]["x"].max() == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("texts", "more", "words"),
    [
        (["x + z"], {}, "equations.0: unknown name 'z'"),
        ([], {}, "equations: needs at least 1"),
        (["x"], {"variables": {"x": [1, 0], "y": [0, 1]}}, "variables.x: must rise"),
        (["x"], {"variables": {"x": 3, "y": [0, 1]}}, "variables.x: must be two ends"),
        (["x"], {"variables": {"x": [0, 1], "sin": [0, 1]}}, "already has a meaning"),
        (["x"], {"variables": {"x": [0, 1]}}, "homotopy mode"),
        (["x"], {"parameters": {"y": 1}}, "also the name of a parameter"),
        (["x"], {"start": {"z": 1}}, "start.z: unknown name"),
        (["x"], {"axes": ["x"]}, "axes: needs at least 2"),
        (["x"], {"watch": ["Y"]}, "watch.0: unknown name 'Y'"),
        (["y - x"], {"variables": {"x": "angle", "y": [0, 1]}}, "does not repeat"),
        (["x"], {"mode": "homotopy"}, "as many equations as variables"),
        (["log(x)", "y"], {"mode": "homotopy", "start": {"x": -1}}, "undefined at the guess"),
        (["x", "y"], {"mode": "homotopy", "start": {"x": 3}}, "start.x: the guess must be within"),
        (["x"], {"solver": {"method": "euler"}}, "solver.method"),
    ],
)
def test_bad_input_names_the_key_and_the_cause(texts, more, words):
    with pytest.raises(StudyError, match=words):
        locuslab.solve(equations(*texts, **more))


@pytest.mark.parametrize(
    ("text", "reach", "guess", "roots"),
    [
        ("exp(x) = 2", 50, 40, [math.log(2)]),
        ("x^10 = 1", 100, 50, [-1, 1]),
        ("x^4 + 1", 1e4, 5e3, []),
        ("(x-1)^2 * (x+1)", 2, -1.5, [-1, 1]),
    ],
)
def test_a_homotopy_lists_only_true_solutions_however_far_the_guess(text, reach, guess, roots):
    study = equations(text, variables={"x": [-reach, reach]}, mode="homotopy", start={"x": guess})
    for search in (True, False):
        found = sorted(solution["x"] for solution in locuslab.solve(study, search).to_dict()["solutions"])
        assert (
            found == pytest.approx(roots, abs=1e-7)
            if search
            else all(min(abs(x - root) for root in roots) < 1e-4 for x in found)
        )


def test_a_branch_that_winds_is_drawn_across_the_whole_range_of_its_angle():
    result = locuslab.solve(equations("y^2/2 - cos(x) = 1.5", variables={"x": "angle", "y": [0, 3]}, start={"x": 0.5}))
    drawn = np.concatenate(
        [item.points[:, 0] for item in result.problem.scene(result).items if isinstance(item, Curve)]
    )
    assert np.diff(np.sort([-180, *drawn[np.abs(drawn) <= 180], 180])).max() <= 5


def test_isolated_points_are_exported():
    rows = as_csv(locuslab.solve(equations("x^2 + y^2 = 2", "y = x"))).splitlines()[1:]
    assert sorted(float(row.split(",")[1]) for row in rows) == pytest.approx([-1, 1])
