import itertools
import math

import numpy as np
import pytest

import locuslab
from support.samples import answer, cases, study_of


def fourbar(ground, input, coupler, output, **more):
    return study_of(type="fourbar", ground=ground, input=input, coupler=coupler, output=output, **more)


def folds(result, variable):
    return sorted(special.point[variable] for special in result.special_points if special.variable == variable)


@pytest.mark.parametrize("case", cases("fourbar"), ids=lambda case: case.stem)
def test_known_answers(case):
    known, result = answer(case), locuslab.solve(locuslab.load(case))
    assert (len(result.branches), result.components) == (known["branches"], known["components"])
    assert (result.to_dict()["mobility"], result.coverage) == (1, known["coverage"])
    for variable, values in known.get("folds", {}).items():
        assert folds(result, variable) == pytest.approx(sorted(values), abs=1e-10)
    for branch in result.to_dict()["branches"]:
        assert branch["closed"]
        assert np.degrees(np.abs(np.diff(branch["points"], axis=0))).max() <= 5
        for pair, length in known["distances"].items():
            first, second = (np.array(branch["joints"][joint]) for joint in pair.split("-"))
            assert np.linalg.norm(first - second, axis=1) == pytest.approx(length, abs=1e-12)


@pytest.mark.parametrize("seed", range(30))
def test_circuits_and_dead_points_follow_the_triangle_rules(seed):
    random = np.random.default_rng(seed)
    g, a, b, c = (random.uniform(1, 3, 4) * 10 ** random.uniform(-3, 4)).tolist()
    result = locuslab.solve(fourbar(g, a, b, c))
    shortest, second, third, longest = sorted((g, a, b, c))
    assert len(result.branches) == (2 if shortest + longest < second + third else 1)
    cosines = [(g * g + a * a - reach**2) / (2 * g * a) for reach in (b + c, b - c)]
    dead = [side * math.acos(cosine) for cosine in cosines if abs(cosine) < 1 for side in (-1, 1)]
    assert folds(result, "input") == pytest.approx(sorted(dead), abs=1e-9)


@pytest.mark.parametrize(
    ("lengths", "words"),
    [
        ((4, 1, 3.5, 3), "Grashof crank-rocker: 2 circuits"),
        ((4, 3, 3.5, 1), "Grashof rocker-crank"),
        ((1, 4, 3.5, 3), "Grashof double-crank"),
        ((4, 3.2, 1.4, 3), "Grashof double-rocker"),
        ((4, 3.2, 1.4, 2), "Non-Grashof triple-rocker: 1 circuit"),
        ((4, 1, 4, 1), "Change-point parallelogram"),
        ((10, 1, 2, 3), "Cannot be assembled: the ground (10) is longer than the other three links together (6)"),
        ((6, 1, 2, 3), "Cannot move"),
    ],
)
def test_the_class_in_words(lengths, words):
    assert locuslab.solve(fourbar(*lengths)).summary.startswith(words)


@pytest.mark.parametrize("assembly", ["left", "right"])
def test_the_drawn_pose_comes_first_and_alone_without_a_search(assembly):
    study = fourbar(4, 1, 3.5, 3, start=100, assembly=assembly)
    result = locuslab.solve(study, search=False)
    [branch] = result.branches
    assert study.problem.pose(result, branch.point(0)) == {"start": 100, "assembly": assembly}
    assert (branch["joints.B"][0, 1] > 0) == (assembly == "left")


def test_a_start_that_does_not_assemble_is_moved_with_a_warning():
    result = locuslab.solve(fourbar(4, 3.2, 1.4, 3, start=-170), search=False)
    assert "start = -170°" in result.warnings[0]
    assert -74.5 < math.degrees(result.branches[0]["input"][0]) < -70


def test_a_parallelogram_drawn_at_its_change_point_moves():
    result = locuslab.solve(fourbar(4, 1, 4, 1, start=0))
    assert (len(result.branches), result.components, result.warnings) == (2, 1, ())


@pytest.mark.parametrize("lengths", list(itertools.product([1, 2, 3, 4], repeat=4)), ids=str)
def test_whole_number_lengths_with_all_their_coincidences(lengths):
    for search in (False, True):
        result = locuslab.solve(fourbar(*lengths, start=0), search)
        assert bool(result.branches) == (2 * max(lengths) < sum(lengths))
        assert not search or result.solved == (2 * max(lengths) <= sum(lengths))
        assert all(branch.closed for branch in result.branches)
        assert not (result.solved and result.untraced)


def test_the_couplers_instant_centre_is_drawn_where_its_two_bars_point():
    result = locuslab.solve(fourbar(4, 1, 3.5, 3, start=60, instant_centres=True, centrodes="coupler"))
    point = result.problem.start(result)
    items = {getattr(item, "legend", ""): item for item in result.problem.scene_at(result, point)}
    centre = complex(*items["Instant centre"].position[:2])
    for pivot, pin in ("OA", "QB"):
        start, end = (complex(*point[f"joints.{joint}"]) for joint in (pivot, pin))
        assert ((centre - start) / (end - start)).imag == pytest.approx(0, abs=1e-9)
    assert {"Fixed centrode", "Moving centrode"} <= {*items}
