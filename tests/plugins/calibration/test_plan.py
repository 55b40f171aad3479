import itertools
import math

import numpy as np
import pytest

import locuslab
from locuslab import StudyError, solve
from locuslab.plugin import Link
from locuslab_calibration.plan.brackets import gaps_of
from locuslab_calibration.starting import open_the_mechanism, plan_a_calibration
from support.machines import CRANK_ROCKER, LINKS, TRIPLE_ROCKER, calibration, fourbar, output_of
from support.samples import answer, cases

DOUBLE_ROCKER = 4, 3.2, 1.4, 3
ARC = {"start": "1.1*180/pi", "stop": "1.7*180/pi", "count": 12}


def planned(mechanism=None, **table):
    result = solve(calibration(mechanism, **table))
    return result, result.to_dict()["plan"]


def rows_by_differences(lengths, inputs):
    steps = 1e-6 * np.eye(4)
    return (
        np.radians([output_of(lengths + step, inputs) - output_of(lengths - step, inputs) for step in steps]).T / 2e-6
    )


@pytest.mark.parametrize("case", cases("calibration"), ids=lambda case: case.stem)
def test_a_case_has_its_known_answer(case):
    result, known = solve(locuslab.load(case)).to_dict(), answer(case)
    for part in {"plan", "measured"} & known.keys():
        got, wanted = result[part], known[part]
        reasons = [each["reason"] for each in got["refused"]]
        assert (len(got["poses"]), got["rank"]) == (wanted["poses"], wanted["rank"])
        assert {reason: reasons.count(reason) for reason in reasons} == wanted["refused"]
        if "at_least" in wanted:
            assert wanted["at_least"] <= got["observability"] <= wanted["at_most"]
        else:
            assert got["singular_values"][:3] == pytest.approx(wanted["singular_values"], abs=1e-9)
    if wanted := known.get("fit"):
        got = result["fit"]
        assert (got["readings"], got["assembly"]) == (wanted["readings"], wanted["assembly"])
        for field, slack in (("dimensions", 1e-7), ("standard_errors", 1e-4)):
            for name, value in wanted.get(field, {}).items():
                assert got[field][name] == pytest.approx(value, rel=slack)
    assert bool(result["warnings"]) == known.get("warns", bool(result["warnings"]))


def test_the_five_indices_follow_from_the_singular_values():
    inputs = np.arange(0, 360, 40)
    a, b, c, _ = np.linalg.svd(rows_by_differences(CRANK_ROCKER, inputs), compute_uv=False)
    wanted = (a * b * c) ** (1 / 3) / 3, c / a, c, c * c / a, 1 / (1 / a + 1 / b + 1 / c)
    assert list(planned(plan={"poses": inputs.tolist()})[1]["indices"].values()) == pytest.approx(wanted, rel=1e-6)


@pytest.mark.parametrize("index", ["O1", "O2", "O3", "O4", "O5"])
def test_the_choice_is_the_best_of_all_sets_under_each_index(index):
    inputs = np.arange(5, 360, 30)
    values = np.linalg.svd(
        rows_by_differences(CRANK_ROCKER, inputs)[list(itertools.combinations(range(12), 5))], compute_uv=False
    )[:, :3]
    a, c = values[:, 0], values[:, 2]
    worths = {
        "O1": values.prod(1) ** (1 / 3) / 5**0.5,
        "O2": c / a,
        "O3": c,
        "O4": c * c / a,
        "O5": 1 / (1 / values).sum(1),
    }
    _, plan = planned(plan={"poses": inputs.tolist(), "choose": 5, "index": index})
    assert plan["indices"][index] == pytest.approx(worths[index].max(), rel=1e-6)


def test_a_large_plan_beats_an_even_one():
    even, best = (
        planned(plan=plan)[1] for plan in ({"pool": {"count": 100}}, {"pool": {"count": 1000}, "choose": 100})
    )
    assert len(set(best["poses"])) == 100
    assert best["observability"] > 1.3 * even["observability"]


def test_the_plot_of_observability_passes_through_the_plan_and_levels_off():
    result, plan = planned(plan={"pool": {"count": 36}, "choose": 8})
    counts, worths = result.plan.growth
    assert counts.tolist() == list(range(3, 37))
    assert worths[5] == pytest.approx(plan["observability"])
    assert worths[-1] == pytest.approx(planned(plan={"pool": {"count": 36}})[1]["observability"])
    assert worths[-1] - worths[-6] < 0.05 * (worths[5] - worths[0])


def test_more_poses_on_a_short_arc_do_little():
    few, many = (planned(plan={"pool": ARC | {"count": count}})[1]["observability"] for count in (12, 96))
    assert (few, many / few) == pytest.approx((0.0051, 2.46), rel=2e-3)


@pytest.mark.parametrize("lengths, start", [(DOUBLE_ROCKER, 50), (DOUBLE_ROCKER, -50), (TRIPLE_ROCKER, 0)])
def test_a_pool_with_no_start_has_only_inputs_that_the_circuit_reaches(lengths, start):
    result, plan = planned(fourbar(lengths, start=start))
    assert len(plan["poses"]) == 24
    assert not plan["refused"]
    assert not result.warnings
    assert np.isfinite(output_of(lengths, np.degrees(plan["poses"]))).all()
    assert not start or (np.sign(plan["poses"]) == np.sign(start)).all()


def test_without_a_search_no_refusal_claims_a_proof():
    study = calibration(fourbar(DOUBLE_ROCKER, start=50), plan={"poses": [50, -50, 180]})
    reasons = (
        [each["reason"] for each in solve(study, search).to_dict()["plan"]["refused"]] for search in (True, False)
    )
    assert list(reasons) == [["other circuit", "unreachable"], ["not reached", "not reached"]]


def test_a_pose_on_the_other_side_of_a_dead_point_has_the_other_output():
    result, plan = planned(fourbar(TRIPLE_ROCKER), plan={"poses": [30, {"input": 30, "side": 2}]})
    outputs = [math.degrees(station.point["output"]) for station in result.plan.taken]
    assert plan["sides"] == [1, 2]
    assert outputs == pytest.approx([output_of(TRIPLE_ROCKER, 30, side) for side in (1, -1)])


def test_a_change_point_gives_no_row():
    _, plan = planned(fourbar((4, 1, 4, 1), start=60), plan={"poses": [0, 60, 180]})
    assert np.degrees(plan["poses"]) == pytest.approx([60])
    assert len(plan["refused"]) == 2


def limits_of(mechanism):
    settings = {"poses": [], "limits": True, "stops": True}
    if mechanism["type"] == "fourbar":
        settings = {"pool": {"count": 1}, "sides": "all", "limits": True, "stops": True}
    limits = planned(mechanism, plan=settings)[1]["limits"]
    return sorted(limits, key=lambda limit: (limit["kind"], *limit["values"].values()))


def test_the_outputs_limits_are_where_crank_and_coupler_are_in_line():
    outputs = sorted(limit["values"]["output"] for limit in limits_of(fourbar()))
    assert outputs == pytest.approx([1.770028, 2.467462], abs=1e-6)


@pytest.mark.parametrize("lengths", [CRANK_ROCKER, TRIPLE_ROCKER])
def test_every_coordinate_of_a_limit_moves_as_differences_say(lengths):
    limits = limits_of(fourbar(lengths))
    assert len(limits) == (2 if lengths is CRANK_ROCKER else 4)
    for name, step in zip(LINKS, 1e-5 * np.eye(4)):
        for limit, ahead, behind in zip(limits, *(limits_of(fourbar(lengths + by)) for by in (step, -step))):
            for variable, rates in limit["derivatives"].items():
                difference = (ahead["values"][variable] - behind["values"][variable]) / 2e-5
                assert rates[name] == pytest.approx(difference, abs=1e-7)


@pytest.mark.parametrize("example, length, key", [("stephenson-3", "C-D", "C-D"), ("slider-crank", "O-A", "O-A")])
def test_so_do_those_of_other_linkages(example, length, key):
    study = locuslab.load(example)
    value = study.lookup(f"lengths.{key}")[2]
    limits, ahead, behind = (
        limits_of(study.replace({f"lengths.{key}": value + by}).to_dict()) for by in (0, 1e-4, -1e-4)
    )
    assert len(limits) == 2
    for limit in limits:
        output = limit["values"][study.settings.output]
        near = [
            min(each, key=lambda other: abs(other["values"][study.settings.output] - output))
            for each in (ahead, behind)
        ]
        for variable, rates in limit["derivatives"].items():
            difference = math.remainder(near[0]["values"][variable] - near[1]["values"][variable], math.tau) / 2e-4
            assert rates[length] == pytest.approx(difference, abs=1e-7)


def test_an_output_limits_row_is_the_ordinary_row_there():
    result, plan = planned(plan={"pool": ARC, "limits": True})
    ordinary = planned(plan={"poses": np.degrees(plan["poses"]).tolist()})[1]
    assert plan["singular_values"] == pytest.approx(ordinary["singular_values"], abs=1e-9)
    assert "must leave the pool's arc" in result.warnings[0]


def test_a_margin_from_tolerances_is_as_far_as_they_move_the_dead_point():
    def stop(lengths):
        ground, crank, coupler, rocker = lengths
        return math.acos((ground**2 + crank**2 - (coupler + rocker) ** 2) / (2 * ground * crank))

    corners = itertools.product([-1e-4, 1e-4], repeat=4)
    worst = max(stop(np.add(TRIPLE_ROCKER, corner)) - stop(TRIPLE_ROCKER) for corner in corners)
    _, plan = planned(fourbar(TRIPLE_ROCKER, tolerance=1e-4), plan={"margin_from_tolerances": True})
    assert plan["margins"][0] == pytest.approx([worst, worst], rel=1e-3)


def test_a_margin_shows_what_it_costs():
    guarded, plain = (planned(fourbar(TRIPLE_ROCKER), plan={"margin": margin})[1] for margin in (20, 0))
    assert guarded["without_margin"]["observability"] == plain["observability"] > guarded["observability"]
    assert np.degrees(np.abs(guarded["poses"])).max() < 93.83 - 20


def test_noise_weights_each_row_and_predicts_the_errors():
    inputs = np.array([-90, -60, -20, 30, 70, 93.8])
    slopes = (output_of(TRIPLE_ROCKER, inputs + 1e-6) - output_of(TRIPLE_ROCKER, inputs - 1e-6)) / 2e-6
    rows = rows_by_differences(TRIPLE_ROCKER, inputs)[:, 1:] / np.radians(np.hypot(0.02, 0.05 * slopes))[:, None]
    table = {"fixed": ["ground"], "noise": {"input": 0.05, "output": 0.02}, "plan": {"poses": inputs.tolist()}}
    errors = planned(fourbar(TRIPLE_ROCKER), **table)[1]["standard_errors"]
    assert list(errors.values()) == pytest.approx(np.sqrt(np.linalg.inv(rows.T @ rows).diagonal()), rel=1e-4)


@pytest.mark.parametrize(("encoder", "camera"), [(1e9, 0.01), (360, 1e-9), (1e100, 1e-100)])
def test_a_useless_input_encoder_leaves_what_the_shape_of_the_path_tells(encoder, camera):
    def errors(encoder, camera):
        table = {"plan": {"poses": list(range(0, 360, 15))}, "noise": {"input": encoder, "position": camera}}
        plan = solve(locuslab.Study.from_dict(locuslab.load("camera").to_dict() | table)).to_dict()["plan"]
        return [plan["standard_errors"][name] / camera for name in LINKS]

    assert errors(encoder, camera) == pytest.approx(errors(100, 0.01), rel=1e-3)


def test_what_cannot_be_seen_is_named_and_gets_no_number():
    _, plan = planned(noise={"output": 0.01})
    assert plan["invisible"] == ["the overall scale"]
    assert set(plan["standard_errors"].values()) == {None}
    watt = planned(locuslab.load("watt-1").to_dict(), plan={"pool": {"count": 36}})[1]
    assert watt["invisible"][0] == "the overall scale"
    assert "C-E" in watt["invisible"]
    assert "has rank 2, where more poses would have 3" in planned(plan={"poses": [0, 90]})[0].warnings[0]


def test_each_variant_has_its_own_score_refusals_and_brackets():
    variants = {"same": {}, "long crank": {"input": 2.6}, "flipped": {"assembly": "right"}}
    result = solve(calibration(plan={"pool": {"count": 36}}, variants=variants))
    plain = result.to_dict()
    same, long, flipped = plain["variants"].values()
    assert same["singular_values"] == plain["plan"]["singular_values"]
    assert not flipped["refused"]
    stop = math.degrees(math.acos((16 + 2.6**2 - 6.5**2) / (8 * 2.6)))
    (low, high), (far_low, far_high) = np.degrees(long["brackets"])
    assert low < stop < high == pytest.approx(low + 10)
    assert far_low < 360 - stop < far_high
    assert len(result.warnings) == 1
    assert "On long crank, 5 of 36" in result.warnings[0]
    assert "cluster" in result.warnings[0]


def test_a_machine_without_a_planned_limit_refuses_it():
    result = solve(calibration(fourbar(TRIPLE_ROCKER), plan={"stops": True}, machine=dict(zip(LINKS, CRANK_ROCKER))))
    assert [each["kind"] for each in result.to_dict()["measured"]["refused"]] == ["input limit"] * 2


def test_a_gap_may_run_round_the_end_of_a_turn():
    [gap] = gaps_of([90, 180], [0, 350, 360, 10], 360)
    assert gap.brackets == [(180, 350), (370, 450)]
    assert [gap.brackets for gap in gaps_of([2], [1, 3, 4], 0)] == [[(1, 2)], [(2, 3)]]


def test_a_drawing_that_does_not_assemble_is_an_answer():
    result = solve(calibration(fourbar((10, 1, 2, 3))))
    assert not result.solved
    assert result.to_dict()["plan"]["poses"] == []


@pytest.mark.parametrize(
    "table, words",
    [
        ({"mechanism": {"type": "surfaces"}}, "mechanism.type: surfaces will not do here; the choices are fourbar"),
        ({"mechanism": {"type": "calibration"}}, "mechanism.type: calibration will not do"),
        ({"mechanism": fourbar(cuopler=1)}, "mechanism.cuopler: unknown key; did you mean 'coupler'"),
        ({"machine": {"inptu": 1}}, "machine.inptu: unknown key; did you mean 'input'"),
        ({"machine": {"input": -1}}, "machine.input: must be positive"),
        ({"fixed": ["gruond"]}, "did you mean 'ground'"),
        ({"fixed": list(LINKS)}, "fixed: leaves nothing to find"),
        ({"plan": {"poses": [1], "pool": {"count": 3}}}, "plan: has both"),
        ({"plan": {"poses": [[1, 2]]}}, "plan.poses.0: needs a value for each input"),
        ({"plan": {"pool": {"count": 5000}}}, "plan.pool.count: must be at most 1000"),
        ({"plan": {"pool": {"stop": 5}}}, "plan.pool.start: is missing"),
        ({"noise": {"outptu": 1}}, "did you mean 'output'"),
        ({"variants": {"a": 3}}, "variants.a: must be a table"),
    ],
)
def test_bad_input_is_named(table, words):
    with pytest.raises(StudyError, match=words):
        calibration(**table)


def test_a_machine_that_loses_rank_does_not_look_better_for_it():
    result = solve(
        calibration(plan={"poses": [60, 150, 200, 250]}, machine={"input": 3.2, "coupler": 1.4, "start": 50})
    )
    promised, built = result.problem.tables(result)[0].rows
    assert built.cells[3:6] == ("1 of 4", "0", "∞")
    assert float(promised.cells[4]) > 0


@pytest.mark.parametrize(
    "machine, pose, reason",
    [({"input": 200}, 30, "unreachable"), (dict(zip(LINKS, CRANK_ROCKER)), {"input": 30, "side": 2}, "other circuit")],
)
def test_a_machine_of_another_kind_refuses_for_the_true_reason(machine, pose, reason):
    plain = solve(calibration(fourbar(TRIPLE_ROCKER), plan={"poses": [pose]}, machine=machine)).to_dict()
    assert [each["reason"] for each in plain["measured"]["refused"]] == [reason]


@pytest.mark.parametrize("instrument", [{}, {"instrument": {"reads": ["x", "y"]}}], ids=["encoder", "camera"])
def test_a_cylinder_is_drawn_with_the_barrel_that_its_travel_allows(instrument):
    def barrel(result):
        items = result.problem.scene_at(result, result.problem.start(result))
        return math.dist(*[item for item in items if isinstance(item, Link) and item.kind == "Cylinder"][1].points)

    bicycle = locuslab.load("bicycle").replace({"stroke": None})
    assert barrel(planned(bicycle.to_dict(), **instrument)[0]) == pytest.approx(barrel(solve(bicycle)), rel=1e-3)


@pytest.mark.parametrize("instrument", [{}, {"instrument": {"reads": ["x", "y"]}}], ids=["encoder", "camera"])
@pytest.mark.parametrize(
    ("example", "stroke"),
    [
        ("bicycle", [-55, 0]),
        ("hood", [0, 75]),
        ("toggle-clamp", [-5, 40]),
        ("wiper", [-200, 30]),
        ("wiper", [170, 200]),
    ],
)
def test_the_candidates_fill_the_working_stroke_and_keep_within_it(example, stroke, instrument):
    machine = locuslab.load(example).replace({"stroke": stroke})
    result = planned(machine.to_dict(), **instrument)[0]
    name = result.model.mechanism.inputs[0]
    used = solve(machine).branches[0][name]
    beyond = np.array([station.inputs[0] for station in result.plan.taken]) - used.min()
    shares = (beyond % math.tau if result.model.mechanism.variables[name].periodic else beyond) / np.ptp(used)
    assert len(shares) == 24
    assert 0 < shares.min() < 0.05
    assert 0.95 < shares.max() < 1


def test_a_pin_may_leave_the_line_of_one_of_the_two_links_that_it_joins():
    lift = locuslab.load("scissor-lift")
    drawing = lift.problem.mechanism(lift.settings)
    built = {name: each.value for name, each in drawing.dimensions.items()}
    built["upper_right Y across"] += 5
    changed = lift.replace(drawing.restate(built, np.array([*drawing.drawn.values()])))
    assert lift.problem.mechanism(changed.settings).values == pytest.approx([*built.values()], abs=1e-3)


def test_a_part_that_is_geared_to_the_input_is_read_only_if_the_study_says_so():
    steering, geared = map(locuslab.load, ("steering", "geared-five-bar"))
    result = solve(locuslab.Study.from_dict(plan_a_calibration(steering.to_dict(), solve(steering), None)))
    assert (result.model.mechanism.outputs, result.plan.score.rank) == (("right_wheel",), 3)
    advice = plan_a_calibration(geared.to_dict(), solve(geared), None)["description"]
    assert advice.startswith("An encoder on right_crank says nothing of O-Q, ")


@pytest.mark.parametrize(
    ("example", "stroke", "poses", "beyond"),
    [("bicycle", [-55, 0], [145, 160, 200, 240], "145 mm; 240 mm"), ("hood", [0, 75], None, "")],
)
def test_a_pose_beyond_the_working_stroke_is_warned_of(example, stroke, poses, beyond):
    machine = locuslab.load(example).replace({"stroke": stroke, "output": None}).to_dict()
    result = planned(machine, **({"plan": {"poses": poses}} if poses else {}))[0]
    said = [each for each in result.warnings if "working stroke" in each]
    assert said == [f"The plan leaves the working stroke, at {beyond}. The machine may not get there."] * bool(beyond)
    [dial] = result.problem.canvases(result)
    assert "Working stroke" in [getattr(item, "legend", "") for item in dial.scene.items]


def test_an_output_that_no_encoder_reads_is_warned_of_until_a_marker_is_read():
    bicycle = locuslab.load("bicycle").to_dict()
    warning = "The plan reads rocker in place of travel. No encoder can read that."
    assert warning in planned(bicycle)[0].warnings
    assert warning not in planned(bicycle, instrument={"reads": ["x", "y"]})[0].warnings


def test_a_drawing_whose_links_do_not_reach_is_said_not_to_assemble():
    result = solve(locuslab.load("pins-in-line").replace({"mechanism.lengths.C-D": 500}))
    assert result.summary == "The drawing cannot be assembled as it is drawn, so there is nothing to measure"


def test_the_mechanism_comes_back_under_its_own_title():
    wiper = locuslab.load("wiper")
    table = plan_a_calibration(wiper.to_dict(), solve(wiper), None)
    assert open_the_mechanism(table, solve(locuslab.Study.from_dict(table)), None)["title"] == wiper.title
