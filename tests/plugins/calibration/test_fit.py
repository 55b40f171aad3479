import math
import re

import numpy as np
import pytest

import locuslab
from locuslab import Study, StudyError, solve
from locuslab_calibration import commands, starting
from locuslab_calibration.fit import statistics
from locuslab_linkages.linkage.building.posing import Posing
from support.machines import CRANK_ROCKER, LINKS, TRIPLE_ROCKER, calibration, fitted, fourbar, output_of, table_of

BUILT, BUILT_ROCKER = (4, 1.012, 3.47, 3.02), (5, 3.02, 2.55, 3.52)
TURN = np.arange(0, 360, 15.0)
NOISE = np.random.default_rng(0).normal(0, 0.02, 24)


def lengths_of(fit):
    return [fit["dimensions"][name] for name in LINKS]


def covered(fit, truth):
    return [low <= truth[name] <= high for name, (low, high) in fit["intervals"].items()]


def stephenson(o_q, r, crank, a_b, c, rocker, tie, lever, inputs):
    """The lever's angle, dyad by dyad."""

    def dyad(first, near, second, far, side):
        reach = np.abs(second - first)
        opening = np.arccos((near**2 + reach**2 - far**2) / (2 * near * reach))
        return first + near * (second - first) / reach * np.exp(1j * side * opening)

    a = crank * np.exp(1j * np.radians(inputs))
    b = dyad(a, a_b, o_q, rocker, 1)
    return np.degrees(np.angle(dyad(a + (b - a) / a_b * c, tie, r, lever, 1) - r))


def test_a_stephenson_six_bar_is_found_from_readings_of_its_closed_form():
    truth = 52, 83.3 + 46.8j, 16.1, 50.2, 33.3 + 28.6j, 37.8, 65.3, 35.1
    inputs = np.arange(0, 360, 2.0)
    outputs = stephenson(*truth, inputs) + np.random.default_rng(1).normal(0, 1e-4, 180)
    study = calibration(locuslab.load("stephenson-3").to_dict(), fixed=["O-Q"], readings=table_of(inputs, outputs))
    result = solve(study)
    fit, flat = (
        result.to_dict()["fit"],
        [part for each in truth for part in {0: [each]}.get(each.imag, [each.real, each.imag])],
    )
    assert list(fit["dimensions"])[1:3] == ["ground R along", "ground R across"]
    assert fit["as_drawn"]
    for (name, value), true in zip(fit["dimensions"].items(), flat, strict=True):
        assert abs(value - true) <= 4 * fit["standard_errors"][name] < 0.2
    applied = solve(study.replace(commands.apply_fit(result)).settings.mechanism, search=False)
    [pose] = applied.branches[0].at_value("crank", 0.0)
    assert math.degrees(pose["lever"]) == pytest.approx(outputs[0], abs=5e-4)


def filmed(zero, seed, **table):
    """A Stephenson III that is built within about 0.2 mm, whose coupler's pin C a camera reads."""
    random, inputs = np.random.default_rng(seed), np.arange(0, 360, 10.0)
    crank, rocker, arm = np.array([16, 38, 44]) + random.normal(0, 0.2, 3)
    drawing = locuslab.load("stephenson-3")
    built = drawing.replace({"lengths.O-A": crank, "lengths.Q-B": rocker, "lengths.A-C": arm})
    branch = solve(built, search=False).branches[0]
    seen = np.array([branch.at_value("crank", each)[0]["joints.C"] for each in np.radians(inputs)])
    seen += random.normal(0, 0.03, seen.shape)
    readings = table_of(inputs + zero, *seen.T, header="Crank angle [deg],Marker X [mm],Marker Y [mm]")
    instrument = {"marker": "C", "reads": ["x", "y"], "frame": "unknown"}
    keys = {"fixed": ["O-Q"], "instrument": instrument, "noise": {"position": 0.03}, "readings": readings}
    return solve(calibration(drawing.to_dict(), length_unit="mm", **keys | table))


@pytest.mark.parametrize("seed", range(4))
def test_a_wrong_zero_that_the_lengths_take_up_is_warned_of_and_a_right_one_is_not(seed):
    def said(result):
        return [float(found[1]) for each in result.warnings if (found := re.search(r"off by about (\S+)°", each))]

    right, wrong = filmed(0, seed), filmed(5, seed)
    assert (said(right), said(wrong)) == ([], [pytest.approx(5, abs=1.5)])
    assert not said(filmed(5, seed, zero_offsets=True))
    [note] = (table.note for table in right.problem.tables(right) if table.title == "Fit")
    name, change = re.search(r"off by 1°, (.+) is off by (\S+) mm", note).groups()
    before, after = (each.to_dict()["fit"]["dimensions"][name] for each in (right, filmed(1, seed)))
    assert abs(after - before) == pytest.approx(float(change), rel=0.1)


def test_a_slider_crank_is_found_from_readings_in_another_unit():
    crank, rod, offset, angles = 25.2, 51.7, 0.4, np.radians(TURN)
    travel = crank * np.cos(angles) + np.sqrt(rod**2 - (offset - crank * np.sin(angles)) ** 2) - 63
    readings = table_of(TURN, (travel / 25.4).round(10), header="Crank,Stroke (in)")
    _, fit = fitted(readings, locuslab.load("slider-crank").to_dict(), fixed=[])
    assert fit["dimensions"] == pytest.approx({"O-A": crank, "A-B": rod, "stroke offset": offset}, abs=1e-7)


@pytest.mark.parametrize("example", ["slider-crank", "stephenson-3", "quick-return", "hoecken", "triple-rocker"])
def test_the_whole_way_from_a_mechanism_to_its_fitted_drawing(example):
    mechanism = locuslab.load(example)
    study = Study.from_dict(starting.plan_a_calibration(mechanism.to_dict(), solve(mechanism, search=False), None))
    study = study.replace(commands.simulate(solve(study))).replace({"noise": {"input": 1e-4, "output": 1e-4}})
    result = solve(study)
    truth = result.measured.rig.drawn
    assert result.fit.score.determined.all()
    assert (np.abs(result.fit.unknowns - truth) < 5 * result.fit.errors).all()
    after = solve(study.replace(commands.apply_fit(result)))
    assert after.rig.drawn == pytest.approx(result.fit.unknowns, abs=1e-5)
    assert after.measured.rig.drawn == pytest.approx(truth, abs=1e-12)


def test_applying_takes_a_pin_off_its_line_to_the_right_side():
    for across in (0.4, -0.4):
        study = locuslab.load("pins-in-line").replace({"machine": {"joints": {"C": [20, 30 + across]}}})
        result = solve(study)
        after = solve(study.replace(commands.apply_fit(result)).replace({"simulate": None}))
        assert after.rig.mechanism.dimensions["coupler C across"].value == pytest.approx(across * 0.894, abs=0.03)


@pytest.mark.parametrize(
    "drawn, built, inputs, noise",
    [
        (CRANK_ROCKER, BUILT, np.arange(0, 360, 45.0), {}),
        (TRIPLE_ROCKER, BUILT_ROCKER, np.linspace(-94, 94, 12), {"input": 0.05, "output": 0.02}),
    ],
    ids=["eight plain readings", "both encoders noisy, up to the dead points"],
)
def test_the_95_percent_intervals_cover_the_truth_that_often(drawn, built, inputs, noise):
    random, study, hits, alarms = (
        np.random.default_rng(2),
        calibration(fourbar(drawn), fixed=["ground"], noise=noise),
        [],
        0,
    )
    for _ in range(300):
        read = inputs + random.normal(0, noise.get("input", 0), len(inputs))
        table = table_of(read, output_of(built, inputs) + random.normal(0, 0.02, len(inputs)))
        fit = solve(study.replace({"readings": table}), search=False).to_dict()["fit"]
        hits.append(covered(fit, dict(zip(LINKS, built))))
        alarms += bool(fit["outliers"])
    assert np.mean(hits, axis=0) == pytest.approx([0.95] * 3, abs=0.035)
    assert alarms <= 6


def test_the_predicted_errors_are_those_that_simulated_fits_have():
    study = locuslab.load("two-kinds-of-limit").replace({"machine": {}})
    fits = [solve(study.replace({"simulate.seed": seed}), search=False).fit for seed in range(60)]
    assert {int(fit.used.sum()) for fit in fits} == {12}
    assert np.std([fit.unknowns for fit in fits], axis=0) == pytest.approx(solve(study).plan.score.errors, rel=0.3)


def test_the_order_of_the_rows_and_their_wrapping_change_nothing():
    outputs, order = output_of(BUILT, TURN) + NOISE, np.random.default_rng(3).permutation(24)
    fit, shuffled = (fitted(table_of(TURN[each], outputs[each]))[1] for each in (np.arange(24), order))
    wrapped = fitted(table_of((TURN + 180) % 360 - 180, outputs - 360))[1]
    assert shuffled == fit
    assert lengths_of(wrapped) == pytest.approx(lengths_of(fit), abs=1e-10)


def test_correlations_are_those_of_the_normal_equations():
    _, fit = fitted(table_of(TURN, output_of(BUILT, TURN) + NOISE))
    at = np.array(lengths_of(fit))
    rows = np.array([output_of(at + step, TURN) - output_of(at - step, TURN) for step in 1e-6 * np.eye(4)[1:]])
    covariance = np.linalg.inv(rows @ rows.T)
    wanted = covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    assert np.array([[*row.values()] for row in fit["correlations"].values()]) == pytest.approx(wanted, abs=1e-6)


def test_without_a_ruler_the_ground_is_held_and_the_others_are_relative_to_it():
    table = table_of(TURN, output_of(BUILT, TURN) + NOISE)
    (result, fit), by_ruler = fitted(table, fixed=[]), fitted(table)[1]
    assert lengths_of(fit) == pytest.approx(lengths_of(by_ruler), abs=1e-8)
    assert {*fit["standard_errors"].values(), *fit["intervals"].values()} == {None}
    assert (fit["invisible"], [*fit["held"]], fit["chosen"]) == (["the overall scale"], ["ground"], [*LINKS[1:]])
    assert {each["to"][0] for each in fit["relative"].values()} == {"ground"}
    assert "the overall scale, so ground is held as drawn" in result.warnings[0]


@pytest.mark.parametrize("fixed", [[], ["ground"]])
def test_a_rulers_uncertainty_scales_every_length(fixed):
    table = table_of(TURN, output_of(BUILT, TURN) + NOISE)
    exact, fit = fitted(table)[1], fitted(table, fixed=fixed, uncertainty={"ground": 0.02})[1]
    for link in LINKS[1:]:
        wanted = math.hypot(exact["standard_errors"][link], 0.02 / 4 * exact["dimensions"][link])
        assert fit["standard_errors"][link] == pytest.approx(wanted, rel=1e-4)


@pytest.mark.parametrize("zeros", [(0.3, -0.2), (137, -95), (-179, 180)])
@pytest.mark.parametrize("side", [1, -1])
def test_the_encoders_may_be_mounted_any_way_round(zeros, side):
    _, fit = fitted(table_of(TURN + zeros[0], output_of(BUILT, TURN, side) + zeros[1]), zero_offsets=True)
    assert lengths_of(fit) == pytest.approx(BUILT, abs=1e-8)
    assert fit["as_drawn"] == (side == 1)
    assert np.exp(1j * np.array([*fit["zeros"].values()])) == pytest.approx(np.exp(1j * np.radians(zeros)), abs=1e-8)


def test_unknown_zeros_that_are_not_asked_for_give_a_warning():
    result, _ = fitted(table_of(TURN + 40, output_of(BUILT, TURN) + 70))
    assert "do not rely on it" in result.warnings[0]
    assert "zeros" in result.warnings[0]


def test_radians_without_their_heading_are_suspected():
    result, _ = fitted(table_of(np.radians(TURN), np.radians(output_of(BUILT, TURN))))
    assert "(rad)" in result.warnings[0]


@pytest.mark.parametrize("sides, drawn", [(1, True), (-1, False), (np.tile([1, -1], 10), True)])
def test_a_rocker_is_fitted_on_either_side_of_its_dead_points_and_beyond_the_drawn_ones(sides, drawn):
    inputs = np.linspace(-94.8, 94.8, 20)  # the drawing stops at 93.8°
    result, fit = fitted(table_of(inputs, output_of(BUILT_ROCKER, inputs, sides)), fourbar(TRIPLE_ROCKER))
    assert lengths_of(fit) == pytest.approx(BUILT_ROCKER, abs=1e-8)
    assert fit["readings"] == 20
    assert fit["as_drawn"] == drawn
    assert bool(result.warnings) != drawn


def test_applying_another_assembly_redraws_the_mechanism_that_way():
    study = locuslab.load("wrong-assembly")
    applied = study.replace(commands.apply_fit(solve(study)))
    assert applied.lookup("mechanism.assembly")[2] == "right"
    assert not solve(applied).warnings


def test_outliers_are_named_by_row_and_stay_unless_they_are_dropped():
    outputs = output_of(BUILT, TURN) + NOISE
    clean = fitted(table_of(*(np.delete(each, [4, 5, 17]) for each in (TURN, outputs))))[1]
    outputs[[4, 5, 17]] += 0.6, 0.7, -25
    (result, kept), (_, dropped) = (fitted(table_of(TURN, outputs), drop_outliers=drop) for drop in (False, True))
    assert kept["outliers"] == dropped["outliers"] == dropped["left_out"] == [6, 7, 19]
    assert kept["readings"] == 24
    assert "do not rely" in result.warnings[0]
    assert "pose no. 5 at 60° (row 6), pose no. 6 at 75° (row 7) and pose no. 18" in result.warnings[1]
    assert lengths_of(dropped) == pytest.approx(lengths_of(clean), abs=1e-9)


def test_blank_and_refused_rows_are_counted_and_bracket_the_limit():
    inputs = np.arange(-120, 121, 10.0)
    with np.errstate(invalid="ignore"):
        outputs = [
            {-120: "Refused", 100: " "}.get(at, "") if out != out else out
            for at, out in zip(inputs, output_of(BUILT_ROCKER, inputs))
        ]
    result, fit = fitted(table_of(inputs, outputs), fourbar(TRIPLE_ROCKER))
    assert fit["readings"] == 19
    assert sorted(each["row"] for each in fit["refused"]) == [2, 3, 4, 24, 25, 26]
    [warning] = result.warnings
    assert warning.startswith("6 of 25 rows are refusals. They cluster")
    assert "would reach" not in warning
    assert warning.endswith("between -100° and -90°, and between 90° and 100°.")


def test_a_reading_that_no_pose_has_is_named_and_spoils_nothing():
    inputs = np.linspace(-80, 80, 12)
    result, fit = fitted(table_of([*inputs, 170], [*output_of(BUILT_ROCKER, inputs), 120]), fourbar(TRIPLE_ROCKER))
    assert fit["left_out"] == [14]
    assert "row 14" in result.warnings[0]
    assert lengths_of(fit) == pytest.approx(BUILT_ROCKER)


@pytest.mark.parametrize(
    "spelling",
    [
        "limit,,{out}\nlimit,{stop},",
        "Output Limit,,{out}\ninput limit,-{stop},",
        ",limit,{out}\n,{stop},limit",
        "limit,35,{out}\nstop,{stop},140",
    ],
)
def test_a_row_may_record_a_limit_and_only_the_coordinate_that_stops_counts(spelling):
    ground, crank, coupler, rocker = BUILT_ROCKER
    out = 180 - math.degrees(math.acos((ground**2 + rocker**2 - (crank + coupler) ** 2) / (2 * ground * rocker)))
    stop = math.degrees(math.acos((ground**2 + crank**2 - (coupler + rocker) ** 2) / (2 * ground * crank)))
    pose = f"kind,input,output\npose,-20,{output_of(BUILT_ROCKER, -20)}\n"
    _, fit = fitted(pose + spelling.format(out=out, stop=stop), fourbar(TRIPLE_ROCKER))
    assert fit["readings"] == 3
    assert lengths_of(fit) == pytest.approx(BUILT_ROCKER, abs=1e-8)
    assert fit["standard_errors"]["input"] is None


@pytest.mark.parametrize(
    "rows, words",
    [
        (",,110", "row 2, column input: is blank; if this row is a limit"),
        ("refused,10,110", "row 2, column output: has a reading, though the row is refused"),
        ("output limit,10,", "row 2, column output: is blank, though it is what stops"),
        ("pose,10,n/a", r"row 2, column C \(output\): must be a number, a blank, 'refused' or 'limit', not 'n/a'"),
        ("psoe,10,110", r"row 2, column A \(kind\)"),
    ],
)
def test_a_row_that_could_mean_several_things_is_refused(rows, words):
    with pytest.raises(StudyError, match=f"readings: the pasted table, {words}"):
        fitted(f"kind,input,output\n{rows}\n")


@pytest.mark.parametrize("rows, words", [("", "no rows"), ("10,\n20,\n", "Every row")])
def test_a_table_with_nothing_to_fit_says_so(rows, words):
    result, fit = fitted(f"input,output\n{rows}")
    assert words in result.warnings[0]
    assert fit["readings"] == 0
    assert fit["dimensions"]["input"] is None


def test_an_overconstrained_linkage_says_which_lengths_cannot_vary():
    joints = {"O": [0, 0], "Q": [2, 0], "R": [4, 0], "A": [0, 1], "B": [2, 1], "C": [4, 1]}
    links = {"ground": list("OQR"), "a": list("OA"), "b": list("QB"), "c": list("RC"), "bar": list("ABC")}
    with pytest.raises(StudyError, match="locks if any dimension changes"):
        solve(calibration({"type": "linkage", "joints": joints, "links": links}))
    joints |= {"S": [7, 0], "D": [6, 3]}
    links |= {"ground": list("OQRS"), "d": list("CD"), "e": list("SD")}
    with pytest.raises(StudyError, match=r"overconstrained.*O-A.*list those under fixed"):
        solve(calibration({"type": "linkage", "joints": joints, "links": links}))


def test_no_calibration_is_planned_of_a_linkage_that_every_dimension_would_lock():
    joints = {"O": [0, 0], "Q": [2, 1], "R": [4, 0], "A": [0, 1], "B": [2, 2], "C": [4, 1]}
    links = {"ground": list("OQR"), "a": list("OA"), "b": list("QB"), "c": list("RC"), "bar": list("ABC")}
    study = Study.from_dict({"type": "linkage", "joints": joints, "links": links})
    with pytest.raises(StudyError, match="delete a redundant link"):
        starting.plan_a_calibration(study.to_dict(), solve(study), None)
    assert "locked in each assembly" in solve(study.replace({"lengths": {"Q-B": 1.1}})).warnings[0]


def test_an_overconstrained_linkage_is_assembled_by_the_solve_and_not_by_the_edit(monkeypatch):
    joints = {"O": [0, 0], "Q": [2, 0], "R": [4.5, 0], "A": [0, 1], "B": [2, 1.4], "C": [4, 1]}
    links = {"ground": list("OQR"), "a": list("OA"), "b": list("QB"), "c": list("RC"), "bar": list("ABC")}
    with monkeypatch.context() as patch:
        patch.delattr(Posing, "start")
        study = calibration({"type": "linkage", "joints": joints, "links": links})
    with pytest.raises(StudyError, match="mechanism: A rigid structure"):
        solve(study)


@pytest.mark.parametrize("blunder", [2, 3])
def test_a_blunder_takes_no_good_row_with_it(blunder):
    for seed in range(4):
        outputs = output_of(BUILT, TURN[::2]) + np.random.default_rng(seed).normal(0, 0.02, 12)
        outputs[blunder] = 0
        assert fitted(table_of(TURN[::2], outputs), drop_outliers=True)[1]["outliers"] == [blunder + 2]


def test_with_several_outputs_a_blunder_is_found_and_a_clean_table_is_seldom_accused():
    random, alarms, found = np.random.default_rng(0), 0, 0
    for _ in range(200):
        jacobian, errors = (
            random.normal(size=(14, 6, 42)) * np.geomspace(0.02, 1, 6)[:, None],
            random.normal(size=(14, 6)),
        )
        alarms += bool(statistics.outliers(errors, jacobian, np.full(14, 6), 0))
        errors[3, 4] += 100
        found += statistics.outliers(errors, jacobian, np.full(14, 6), 0) == [3]
    assert alarms <= 4
    assert found >= 196


def test_noise_in_the_input_does_not_pass_for_further_poses():
    inputs, random = np.repeat([30.0, 200.0], 3), np.random.default_rng(0)
    table = table_of(inputs + random.normal(0, 0.05, 6), output_of(BUILT, inputs) + random.normal(0, 0.05, 6))
    result, fit = fitted(table, noise={"input": 0.05, "output": 0.05})
    assert fit["dimensions"]["output"] is None
    assert fit["invisible"]
    with pytest.raises(StudyError):
        commands.apply_fit(result)


@pytest.mark.parametrize("columns", [(output_of(BUILT, TURN), TURN), (TURN, 360 - output_of(BUILT, TURN) + 20)])
def test_a_fit_that_is_not_to_be_relied_on_is_not_applied_and_has_no_negative_length(columns):
    result, fit = fitted(table_of(*columns))
    assert all(value is None or value > 0 for value in fit["dimensions"].values())
    with pytest.raises(StudyError, match="not applied"):
        commands.apply_fit(result)


def test_limits_alone_tell_the_assembly():
    _, fit = fitted("kind,input,output\nlimit,,-101.4152\nlimit,,-141.3752\n", fixed=["ground", "input"])
    assert (fit["assembly"], fit["as_drawn"]) == ("right", False)
    assert lengths_of(fit) == pytest.approx(CRANK_ROCKER, abs=1e-4)


def test_a_refusal_that_the_fitted_machine_would_reach_is_pointed_out():
    outputs = ["" if 50 < at < 100 else out for at, out in zip(TURN, output_of(BUILT, TURN))]
    result, fit = fitted(table_of(TURN, outputs))
    assert "would reach rows 6, 7 and 8" in result.warnings[0]
    assert all(each["reachable"] for each in fit["refused"])


def test_real_readings_are_scored_beside_the_promise_and_by_the_same_rows():
    table = {"noise": {"input": 0.05, "output": 0.02}, "plan": {"poses": TURN.tolist()}, "machine": {}}
    result, fit = fitted(table_of(TURN, output_of(CRANK_ROCKER, TURN)), zero_offsets=True, **table)
    assert fit["singular_values"] == pytest.approx(result.to_dict()["plan"]["singular_values"], rel=1e-6)
    promised, measured, supposed = next(
        each for each in result.problem.tables(result) if each.title == "Observability"
    ).rows
    assert (measured.cells[0], supposed.cells[0]) == ("Measured", "Supposed")
    assert measured.cells[1:] == promised.cells[1:]


def test_applying_leaves_a_variant_as_it_was():
    study = locuslab.load("pins-in-line").replace({"variants.v.lengths.A-B": 44.8})
    before = solve(study)
    after = solve(study.replace(commands.apply_fit(before)).replace({"simulate": None}))
    assert after.variants["v"].rig.drawn == pytest.approx(before.variants["v"].rig.drawn, abs=1e-4)


def test_readings_that_see_nothing_are_an_answer():
    _, fit = fitted("input,output\nlimit,100\n", fixed=[*LINKS, "output zero"], zero_offsets=True)
    assert fit["rank"] == 0
    assert fit["zeros"] == {"input zero": None}


def test_keeping_poses_back_leaves_the_fit_some_to_spare_or_says_how_to():
    mechanism = locuslab.load("stephenson-3")
    study = Study.from_dict(starting.plan_a_calibration(mechanism.to_dict(), solve(mechanism, search=False), None))
    study = study.replace(commands.simulate(solve(study)))
    usual = solve(study.replace({"validation": study.problem.automatic(study.settings)["validation"]}))
    assert (len(usual.unseen.rows), usual.fit.freedoms) == (3, 2)
    said = " ".join(solve(study.replace({"validation": 10})).warnings)
    assert "With 5 readings kept back, the fit has none to spare. Read more poses" in said
    assert "by far more" not in said
