"""The search finds the linkages that are known to exist, and what it says of them is true."""

import json
import pickle

import numpy as np
import pytest

import locuslab
from locuslab.engine import Cancelled, Control
from locuslab.study.solving import solve_job
from locuslab_synthesis.families import FAMILIES
from locuslab_synthesis.searches import Searches
from support.candidates import candidates, misses, place, poses_of, synthesis
from support.paths import beyond_fourbars, largest_error, random_path
from support.samples import CASES

EIGHT = locuslab.load(CASES / "synthesis" / "eight12.toml")
ARC = [[0, 0], [10, 6], [20, 9], [30, 10], [40, 8], [50, 3], [58, -4], [62, -12], [60, -20], [54, -24], [45, -22]]


@pytest.mark.parametrize("path", sorted((CASES / "synthesis").glob("*.toml")), ids=lambda path: path.stem)
def test_a_known_task_is_met_as_well_as_by_an_independent_fit(path):
    study, wanted = locuslab.load(path), json.loads(path.with_suffix(".json").read_text())
    found = candidates(study)
    apart, turned = misses(study, found[0])
    for key, value in {"sum_of_squares": apart @ apart, "largest": apart.max(), "largest_angle": turned.max()}.items():
        assert value <= wanted.get(key, np.inf)
    for each in found:
        apart, turned = misses(study, each)
        stated = np.radians(turned) if study.settings.task == "function" else apart
        assert each["error"]["largest"] == pytest.approx(stated.max(), abs=1e-6)
        assert each["proved"]


def test_random_fourbars_are_recovered_with_their_timing_hidden():
    random = np.random.default_rng(1)
    errors = [largest_error(*random_path("fourbar", random, closed=bool(trial % 2))) for trial in range(50)]
    assert np.mean(np.less(errors, 1e-3)) >= 0.98


def test_curves_that_no_fourbar_fits_are_recovered_by_a_stephenson_three():
    random = np.random.default_rng(2)
    assert np.mean([largest_error(*beyond_fourbars(random)) < 5e-3 for _ in range(10)]) >= 0.9


@pytest.mark.parametrize("rocking", [False, True], ids=["crank", "rocker"])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_recovered(family, rocking):
    random = np.random.default_rng(3)
    for _ in range(2):
        study, size = random_path(family, random, rocking)
        best = candidates(study)[0]
        assert best["family"] == family
        assert ("stroke" in best["study"]) == rocking
        assert misses(study, best)[0].max() < 5e-3 * size


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_guides_a_body(family):
    study = synthesis(task="poses", poses=[[0, 0, 0], [20, 10, 15], [35, 30, 35], [40, 55, 50]], families=[family])
    apart, turned = misses(study, candidates(study)[0])
    assert max(apart.max(), turned.max()) < (1 if family == "slider-crank" else 0.3)


@pytest.mark.parametrize("family", ["watt-2", "stephenson-2", "stephenson-3"])
def test_a_six_bar_makes_a_function_better_than_a_fourbar(family):
    inputs = np.linspace(0, 120, 19)
    study = synthesis(task="function", pairs=np.column_stack([inputs, 40 * np.sin(np.radians(inputs) * 2.2) ** 3]))
    errors = [
        misses(study, candidates(study.replace({"families": [each]}))[0])[1].max() for each in (family, "fourbar")
    ]
    assert errors[0] < errors[1] / 2


@pytest.mark.parametrize(
    "pairs", [[[0, 0], [-20, 12], [-40, 30], [-60, 52]], [[10, 5], [30, -10], [50, -28], [90, -60]]]
)
def test_a_function_keeps_the_signs_of_its_turns(pairs):
    study = synthesis(task="function", pairs=pairs)
    assert misses(study, candidates(study)[0])[1].max() < 1e-4


def test_a_formula_is_scaled_to_the_turns():
    study = synthesis(task="function", formula="x^2", domain=[0, 1], input_turn=80, swing=-50)
    best = candidates(study)[0]
    turns = np.degrees(np.unwrap([pose["rocker"] for pose in poses_of(best)[0]]))
    assert turns - turns[0] == pytest.approx(-50 * np.linspace(0, 1, 31) ** 2, abs=0.3)


@pytest.mark.parametrize(("output", "swing", "ratio"), [("turn", 100, 1), ("turn", -40, 1.3), ("slide", 80, 1.15)])
def test_a_swing_has_its_size_and_its_time_ratio(output, swing, ratio):
    best = candidates(synthesis(task="swing", output=output, swing=swing, time_ratio=ratio))[0]
    name, branch = best["study"]["output"], poses_of(best)[1]
    first, second = branch.folds(name)
    travel = abs(first[name] - second[name])
    assert (travel if output == "slide" else np.degrees(min(travel, 2 * np.pi - travel))) == pytest.approx(abs(swing))
    out = (first["crank"] - second["crank"]) % (2 * np.pi)
    assert max(out, 2 * np.pi - out) / min(out, 2 * np.pi - out) == pytest.approx(ratio, abs=1e-5)


def test_candidates_are_distinct_and_the_best_comes_first():
    found = candidates(EIGHT)
    errors = [each["error"]["rms"] for each in found]
    assert errors == pytest.approx(sorted(errors), rel=1e-6)
    joints = np.array([np.ravel(list(each["study"]["joints"].values())) for each in found])
    gaps = np.abs(joints[:, None] - joints).max(axis=2)
    assert gaps[np.triu_indices(len(found), 1)].min() > 0.1


def test_some_candidates_trade_error_for_transmission():
    found = candidates(locuslab.load(CASES / "synthesis" / "yu1_20.toml"))
    assert max(each["least_transmission"] for each in found) > np.radians(44.9)
    assert found[0]["least_transmission"] < np.radians(44)


def test_a_cognate_is_offered_and_follows_the_same_curve():
    best, *others = candidates(EIGHT.replace({"longest_link": None}))
    twin = next(each for each in (best, *others) if each["remark"] == "cognate")
    own = next(each for each in (best, *others) if each is not twin)
    assert place(poses_of(twin)[0], "P") == pytest.approx(place(poses_of(own)[0], "P"), abs=1e-6)
    assert twin["study"]["joints"]["B"] != pytest.approx(own["study"]["joints"]["B"], abs=0.1)


def test_the_stray_is_the_distance_from_a_line_between_its_points():
    for each in candidates(synthesis(points=[[0, 0], [30, 0], [60, 0]])):
        branch = poses_of(each)[1]
        xs, ys = branch.at_lengths(np.linspace(0, branch.length, 2000))["joints.P"].T
        assert each["stray"] == pytest.approx(np.hypot(xs - xs.clip(0, 60), ys).max(), rel=0.02, abs=2e-3)


def test_a_search_repeats_exactly_on_any_number_of_threads(monkeypatch):
    first = candidates(EIGHT)
    monkeypatch.setattr(EIGHT.problem, "_searches", Searches())
    monkeypatch.setattr("locuslab.engine.functions.regression.run_both", lambda one, other, stop: (other(), one()))
    assert candidates(EIGHT) == first


def test_the_searches_that_have_gone_unused_are_forgotten_when_too_many_candidates_are_kept(monkeypatch):
    monkeypatch.setattr("locuslab_synthesis.searches._CANDIDATES_KEPT", 10)
    searches = Searches()
    searches._found = {("source", task): [object() for _ in range(4)] for task in "abc"}
    searches.of("source", "a", None)
    assert [searches.known("source", task) for task in "abc"] == [True, False, True]


@pytest.mark.parametrize(("scale", "shift"), [(1e-3, 0), (1e3, 5e4)])
def test_the_unit_and_the_origin_do_not_matter(scale, shift):
    p = EIGHT.settings
    moved = EIGHT.replace(
        {"points": (np.array(p.points) * scale + shift).tolist(), "longest_link": p.longest_link * scale}
    )
    assert candidates(moved)[0]["error"]["rms"] == pytest.approx(scale * candidates(EIGHT)[0]["error"]["rms"], rel=1e-3)


def test_candidates_arrive_family_by_family_and_the_search_can_be_cancelled():
    study, seen, control = synthesis(points=ARC, families=["fourbar", "watt-1"], seed=41), [], Control()

    def watch(step):
        if families := {each["family"] for each in getattr(step, "candidates", [])}:
            seen.append(families)
            control.cancel()

    with pytest.raises(Cancelled):
        solve_job(study).run(control, watch)
    assert seen == [{"fourbar"}]
    assert {each["family"] for each in candidates(study)} >= {"watt-1"}


def test_the_moving_pins_keep_to_their_region():
    box = [[-30, 90], [15, 120]]
    for each in candidates(synthesis(points=ARC, pin_region=box)):
        branch = poses_of(each)[1]
        pins = np.vstack([branch["joints.A"], branch["joints.B"]])
        assert (pins.min(axis=0) >= np.array(box)[:, 0] - 1e-2).all()
        assert (pins.max(axis=0) <= np.array(box)[:, 1] + 1e-2).all()


def test_a_tight_tolerance_is_met_and_a_wide_one_frees_the_others():
    bumped = [*ARC[:5], [50, 8], *ARC[6:]]
    plain, tight, wide = (synthesis(points=bumped, tolerances=own) for own in ({}, {"6": 0.01}, {"6": 8}))
    plain, tight, wide = (misses(each, candidates(each)[0])[0] for each in (plain, tight, wide))
    assert plain[5] > 0.1
    assert tight[5] <= 0.01
    assert np.delete(wide, 5).max() < np.delete(plain, 5).max() / 2


def test_a_card_says_whether_the_links_tolerance_is_survived():
    study = EIGHT.replace({"least_transmission": 2})
    assert all(each["survives"] for each in candidates(study.replace({"link_tolerance": 1e-5})))
    assert candidates(study)[0]["survives"] is None
    found = candidates(study.replace({"link_tolerance": 0.15}))
    for each in found:
        o, a, q, b = (complex(*each["study"]["joints"][joint]) for joint in "OAQB")
        lengths = sorted(np.abs([a - o, b - a, q - b, q - o]))
        margin = lengths[1] + lengths[2] - lengths[0] - lengths[3]  # Grashof's, of which each length takes its share
        assert each["survives"] == (margin > 4 * 0.15)
    assert {each["survives"] for each in found} == {True, False}


def test_a_chosen_linkage_follows_an_edit_and_leaves_the_list_alone():
    result = locuslab.solve(EIGHT)
    card = EIGHT.problem.cards(result)[-1]
    moved = {"points.3": [4.14, 1.66]}
    before, after = (locuslab.solve(EIGHT.replace(card.changes | own)).to_dict() for own in ({}, moved))
    assert before["chosen"] == before["candidates"][-1]
    assert after["candidates"] == candidates(EIGHT.replace(moved))
    assert after["chosen"]["study"]["joints"]["Q"] == pytest.approx(before["chosen"]["study"]["joints"]["Q"], abs=1)


def test_a_result_pickles():
    result = locuslab.solve(locuslab.load("five-poses"))
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_no_candidate_passes_its_targets_out_of_order():
    study = synthesis(points=[[0, 0], [40, 0], [39, 0], [80, 0], [120, 0], [140, 0]], tolerance=0.1)
    result = locuslab.solve(study)
    assert result.answer.shown
    for each in (result.answer.shown, *result.answer.candidates):
        steps = np.diff(each.motion.targets.inputs)
        assert (steps * np.sign(steps.sum())).min() > -2e-6


@pytest.mark.parametrize("keys", [{}, {"tolerance": 20, "tolerances": {"4": 1}}])
def test_a_swing_that_cannot_be_met_states_its_true_time_ratio(keys):
    result = locuslab.solve(synthesis(task="swing", swing=50, time_ratio=2, **keys))
    best = result.to_dict()["candidates"][0]
    first, second = poses_of(best)[1].folds("rocker")
    out = (first["crank"] - second["crank"]) % (2 * np.pi)
    assert best["time_ratio"] == pytest.approx(max(out, 2 * np.pi - out) / min(out, 2 * np.pi - out))
    assert best["time_ratio"] < 1.9
    assert f"time ratio of {best['time_ratio']:.2f}" in result.problem.summary(result)


def test_a_formula_is_compared_between_its_samples_too():
    study = synthesis(task="function", formula="x + 0.2*sin(30*pi*x)", domain=[0, 1])
    assert np.degrees(candidates(study)[0]["stray"]) > 5


@pytest.mark.parametrize(("formula", "domain"), [("tan(x)", [0, 3]), ("1/x", [-1, 1.3])])
def test_a_formula_with_a_pole_is_refused(formula, domain):
    with pytest.raises(locuslab.StudyError, match="jumps near"):
        candidates(synthesis(task="function", formula=formula, domain=domain))
