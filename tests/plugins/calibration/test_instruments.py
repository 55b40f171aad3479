import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from locuslab import StudyError, load, solve
from locuslab_calibration import commands, starting
from locuslab_calibration.export import report, sheet
from support.machines import calibration, fourbar, output_of, table_of
from support.robots import ARM, JOINTS, TRACKER, arm_readings, arm_table, built_arm, delta_marker, flange, seen
from support.samples import study_of

DRAWN, BUILT, TURN = (160, 40, 140, 120), (160.4, 40.3, 139.5, 120.6), np.arange(0, 360, 7.5)
CAMERA = {"marker": "coupler", "reads": ["x", "y"], "frame": "unknown", "offset": "unknown"}
SIX_AXES = {"type": "arm", "links": ARM.tolist()}


def coupler_point(lengths, inputs, side=1, at=70 + 50j):
    a = lengths[1] * np.exp(1j * np.radians(inputs))
    b = lengths[0] + lengths[3] * np.exp(1j * np.radians(output_of(lengths, inputs, side)))
    return a + (b - a) / lengths[2] * at


def filmed(points, inputs=TURN, instrument=CAMERA, **keys):
    readings = table_of(inputs, points.real, points.imag, header="input,x,y")
    return calibration(fourbar(DRAWN), instrument=instrument, readings=readings, length_unit="mm", **keys)


def fit_of(study, **options):
    return solve(study, **options).to_dict()["fit"]


def tracked(angles, readings, names="xyz", instrument=TRACKER, **keys):
    table = arm_table(angles, readings, names)
    return calibration(SIX_AXES, instrument=instrument, readings=table, length_unit="mm", **keys)


@pytest.mark.parametrize(
    ("turn", "mirrored", "side", "zero"), [(137, 0, 1, 0), (-90, 1, 1, 0), (10, 0, -1, 0), (0, 0, 1, 115)]
)
def test_a_camera_may_be_turned_or_mirrored_and_the_linkage_assembled_either_way(turn, mirrored, side, zero):
    points = coupler_point(BUILT, TURN, side) * np.exp(1j * np.radians(turn)) + 900 - 350j
    fit = fit_of(filmed(points.conj() if mirrored else points, TURN + zero, zero_offsets=True))
    assert fit["rms"] < 1e-7
    assert sorted(fit["dimensions"].values()) == pytest.approx(sorted(BUILT), abs=1e-5)


def test_a_draw_wire_finds_its_own_anchor():
    lengths = np.abs(coupler_point(BUILT, TURN) - (300 + 420j))
    wire = {"marker": "coupler", "reads": ["distance"], "frame": "unknown", "at": [70, 50, 0]}
    study = calibration(fourbar(DRAWN), instrument=wire, readings=table_of(TURN, lengths, header="input,distance"))
    fit = fit_of(study.replace({"predict": [33]}))
    assert fit["predictions"] == [[pytest.approx(abs(coupler_point(BUILT, 33) - (300 + 420j)), abs=1e-5)]]
    assert fit["instrument"]["position"] == pytest.approx([300, 420, 0], abs=1e-2)


@pytest.mark.parametrize("rotation", [(5, -8, 140), (0, 90, 0), (170, -90, 30)])
@pytest.mark.parametrize("reads", ["xyz", "yz"])
def test_a_tracker_may_stand_any_way_and_read_some_coordinates(rotation, reads):
    random, columns = np.random.default_rng(1), ["xyz".index(axis) for axis in reads]
    table, angles = built_arm(random), random.uniform(-150, 150, (70, 6))
    readings = arm_readings(table, angles, 0.08, rotation=rotation)[:, columns]
    fit = fit_of(
        tracked(angles[:60], readings[:60], reads, TRACKER | {"reads": [*reads]}, predict=angles[60:].tolist())
    )
    assert np.array(fit["predictions"]) == pytest.approx(readings[60:], abs=1e-5)
    assert fit["dimensions"]["beta2"] == pytest.approx(np.radians(0.08), abs=1e-5)


def test_a_probe_that_reads_rotations_may_be_mounted_any_way():
    random, names = np.random.default_rng(2), ["x", "y", "z", "rx", "ry", "rz"]
    table, angles = built_arm(random), random.uniform(-150, 150, (25, 6))
    frame, probe = (Rotation.from_euler("XYZ", each, degrees=True) for each in ((5, -8, 140), (80, 20, -120)))
    turns = (frame.inv() * Rotation.from_matrix(flange(table, angles)[1]) * probe).as_euler("XYZ", degrees=True)
    fit = fit_of(tracked(angles, np.hstack([arm_readings(table, angles), turns]), names, TRACKER | {"reads": names}))
    assert fit["rms"] < 1e-6
    assert fit["dimensions"]["a2"] == pytest.approx(table[1, 0], abs=1e-3)


def hits(fit, truth):
    return [low <= truth[name] <= high for name, (low, high) in fit["intervals"].items() if name in truth]


def known(fit):
    return fit | {"intervals": {name: ends for name, ends in fit["intervals"].items() if ends}}


def test_the_cameras_intervals_cover_the_truth():
    random, found = np.random.default_rng(3), []
    for _ in range(80):
        points = coupler_point(BUILT, TURN) * 1j + 300 + random.normal(0, 0.02, (len(TURN), 2)) @ [1, 1j]
        fit = fit_of(filmed(points, noise={"position": 0.02}), search=False)
        found += hits(fit, dict(zip(("ground", "input", "coupler", "output"), BUILT)))
    assert len(found) == 320
    assert np.mean(found) == pytest.approx(0.95, abs=0.04)


def test_the_arms_intervals_cover_the_truth_and_what_is_relative_has_none():
    random, found = np.random.default_rng(4), []
    for _ in range(40):
        table, angles = built_arm(random), random.uniform(-150, 150, (60, 6))
        readings = arm_readings(table, angles, 0.08) + random.normal(0, 0.02, (60, 3))
        fit = fit_of(tracked(angles, readings, noise={"position": 0.02}))
        values = (table * [1, np.pi / 180, 1, np.pi / 180]).ravel()
        found += hits(
            known(fit), dict(zip((f"{part}{k}" for k in range(1, 7) for part in ("a", "alpha", "d", "offset")), values))
        )
    assert len(found) > 40 * 14
    assert np.mean(found) == pytest.approx(0.95, abs=0.03)
    assert fit["relative"]["d3"]["to"] == ["d2"]
    assert (fit["intervals"]["d3"], fit["dimensions"]["d2"]) == (None, 0)


def delta_trial(random):
    """Whether each rod's interval covers its length, and each prediction's its place."""
    study = load("delta-tracker")
    drawn = study.settings.mechanism.settings
    joints = {
        each.name: (each.at + random.normal(0, 0.3, 3), np.add(each.axis or (0, 0, 1), random.normal(0, 5e-4, 3)))
        for each in drawn.joints
    }
    angles = random.uniform(-25, 40, (70, 3))
    places, lengths = delta_marker(joints, np.array(drawn.points[0].at), angles)
    truth = seen(places, (1500, -800, -300), (3, 4, 70))
    header = "motor1 angle,motor2 angle,motor3 angle,x,y,z"
    table = table_of(*angles[:60].T, *(truth[:60] + random.normal(0, 0.015, (60, 3))).T, header=header)
    fit = fit_of(
        study.replace({"readings": table, "predict": angles[60:].tolist(), "validation": None, "plan.pool.count": 4})
    )
    rods = [
        abs(each["value"] - length) < 1.98 * each["standard_error"]
        for each, length in zip(fit["derived"].values(), lengths)
    ]
    return rods, (np.abs(fit["predictions"] - truth[60:]) < 1.98 * np.array(fit["prediction_errors"])).ravel()


def test_the_deltas_intervals_cover_its_rods_and_its_predictions():
    random = np.random.default_rng(5)
    rods, places = zip(*(delta_trial(random) for _ in range(5)))
    assert np.mean(rods) > 0.85
    assert np.mean(places) == pytest.approx(0.95, abs=0.05)


def test_poses_that_are_kept_back_judge_the_fit_and_the_report_says_who_and_when():
    random = np.random.default_rng(6)
    table, angles = built_arm(random), random.uniform(-150, 150, (60, 6))
    readings = arm_readings(table, angles) + random.normal(0, 0.02, (60, 3))
    facts = {"serial": "R<7>", "operator": "Shift B", "accuracy": 0.2}
    result = solve(study := tracked(angles, readings, validation=12, report=facts, noise={"position": 0.02}))
    fit = result.to_dict()["fit"]
    assert (fit["readings"], fit["accuracy"]["readings"], fit["passed"]) == (48, 12, True)
    assert fit["accuracy"]["after"]["rms"] < 0.06 < 0.5 < fit["accuracy"]["before"]["rms"]
    page = report.page(result, None).decode()
    assert all(
        words in page for words in ("R&lt;7&gt;", "Shift B", "Pass: ", "by LocusLab 0.", "12 readings kept back")
    )
    assert solve(study.replace({"report.accuracy": 0.01})).summary.endswith("Fail")
    assert max(map(len, result.warnings)) < 250
    corrected = {row.cells[0]: row.cells for row in sheet.corrected(result, None).rows}
    assert corrected["a2"][1:5] == (
        "mm",
        600,
        pytest.approx(table[1, 0] - 600, abs=0.05),
        pytest.approx(table[1, 0], abs=0.05),
    )
    applied = solve(study.replace(commands.apply_fit(result))).accuracy
    assert applied.before.max() < 0.2
    assert pickle.loads(pickle.dumps(result)).to_dict()["fit"] == fit


def test_backlash_is_named_and_then_fitted():
    inputs, ways = np.r_[TURN, TURN[::-1]], np.repeat([1, -1], len(TURN))
    outputs = output_of(BUILT, inputs - ways * 0.15) + np.random.default_rng(7).normal(0, 0.005, len(ways))
    table = table_of(inputs, outputs, np.where(ways > 0, "up", "-1"), header="input,output,direction")
    study = calibration(fourbar(DRAWN), fixed=["ground"], readings=table, noise={"output": 0.005})
    assert "backlash of about 0.3°" in solve(study).warnings[0]
    result = solve(study.replace({"backlash": True}))
    assert (np.degrees(result.fit.backlash), result.warnings) == (pytest.approx(0.3, abs=0.01), ())
    with pytest.raises(StudyError, match=r"row 2, column direction.*must be 1"):
        solve(study.replace({"backlash": True, "readings": table.replace("up", "2")}))


def test_backlash_goes_through_the_sheet_and_the_simulation():
    study = load("calibration").replace({"backlash": True})
    assert [row.cells[2] for row in sheet.blank(solve(study), None).rows] == [1, -1] * 8
    result = solve(study := study.replace(commands.simulate(solve(study))))
    assert np.degrees(result.fit.backlash) == pytest.approx(study.settings.simulate.backlash, abs=0.1)


def test_an_eccentric_encoder_is_named():
    random = np.random.default_rng(8)
    angles = random.uniform(-180, 180, (80, 6))
    true = angles + np.outer(np.sin(np.radians(angles[:, 0] + 40)), [0.01, 0, 0, 0, 0, 0])
    result = solve(tracked(angles, arm_readings(ARM, true) + random.normal(0, 0.02, (80, 3))))
    assert "once a turn of q1: an eccentric encoder" in result.warnings[0]
    assert np.degrees(result.pattern.size) == pytest.approx(0.01, rel=0.1)


def planned(study):
    return study_of(**starting.plan_a_calibration(study.to_dict(), solve(study), None))


def test_definitions_go_with_the_parameters_into_a_calibration_and_back():
    table = load("crank-rocker").to_dict()
    formulas = {"definitions": {"half(v)": "v/2"}, "parameters": {"a": "half(24)"}, "input": "half(2*a)"}
    calibration = planned(study_of(**table | formulas))
    assert calibration.settings.mechanism.settings.input == 12
    assert calibration.replace({"definitions.half(v)": "v/2.2"}).settings.mechanism.settings.input == pytest.approx(
        24 / 2.42
    )
    again = study_of(**starting.open_the_mechanism(calibration.to_dict(), solve(calibration), None))
    assert again.settings.input == 12


@pytest.mark.parametrize("name", ["six-axis-arm", "two-link-arm", "stewart-platform"])
def test_a_robot_is_planned_and_simulated_with_no_further_choice(name):
    study = planned(load(name))
    result = solve(study.replace(commands.simulate(solve(study))))
    assert not result.plan.refusals
    assert result.fit.scatter == pytest.approx(1, abs=0.3)
    assert result.accuracy.after.max() < result.accuracy.before.max() / 2


def test_a_plan_uses_the_joints_whole_ranges_or_those_that_are_stated():
    study = calibration(SIX_AXES, instrument=TRACKER, plan={"pool": {"count": 60}, "ranges": {"q2": [-30, 45]}})
    poses = np.degrees(solve(study).to_dict()["plan"]["poses"])
    assert np.ptp(poses, axis=0) == pytest.approx([75 if name == "q2" else 360 for name in JOINTS], rel=0.12)
    assert -30 <= poses[:, 1].min() < poses[:, 1].max() <= 45 + 1e-9


def open_chain(count):
    random, names = np.random.default_rng(9), ["ground", *(f"l{k}" for k in range(1, count + 1))]
    joints = [
        {"name": f"j{k}", "type": "revolute", "parent": names[k], "child": names[k + 1], "at": [0.1 * k, 0, 0.2 * k]}
        | {"axis": random.normal(size=3).tolist()}
        for k in range(count)
    ]
    bodies = [{"name": name, "mass": 1, "com": [0.1 * k, 0.1, 0.2 * k]} for k, name in enumerate(names[1:], 1)]
    return study_of(type="multibody", bodies=bodies, joints=joints, drives={each["name"]: "t" for each in joints})


def test_an_open_chain_is_read_at_its_last_body_and_any_other_can_be_chosen():
    study = planned(open_chain(6))
    assert solve(study).to_dict()["outputs"][0] == "l6 x"
    assert solve(study.replace({"mechanism.reading": "l4"})).to_dict()["outputs"][0] == "l4 x"


def test_a_mechanism_may_have_more_than_a_hundred_variables_and_dimensions():
    study = planned(open_chain(16)).replace({"plan.pool.count": 30, "validation": None})
    result = solve(study.replace(commands.simulate(solve(study))))
    assert len(result.model.mechanism.variables) + len(result.model.mechanism.dimensions) > 100
    assert result.fit.scatter == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize(
    ("instrument", "words"),
    [
        ({"marker": "Z"}, "instrument.marker: unknown name"),
        ({"reads": ["x", "distance"]}, "read alone"),
        ({"reads": []}, "at least one"),
    ],
)
def test_a_faulty_instrument_is_named(instrument, words):
    with pytest.raises(StudyError, match=words):
        calibration(instrument=instrument)


@pytest.mark.parametrize(("count", "unit", "words"), [(50, 1000, "far from the drawing"), (6, 1, "too few readings")])
def test_a_fit_that_nothing_supports_gets_no_pass(count, unit, words):
    angles = (random := np.random.default_rng(10)).uniform(-80, 80, (count, 6))
    result = solve(tracked(angles, arm_readings(built_arm(random), angles) / unit, report={"accuracy": 0.15}))
    assert (result.passed, result.summary.endswith("No verdict")) == (None, True)
    assert words in result.unproved


def test_a_blunder_among_the_poses_kept_back_is_named():
    points = coupler_point(BUILT, TURN) + np.random.default_rng(11).normal(0, 0.01, len(TURN)) + 5 * (TURN == 22.5)
    assert "misses row 5 by far more" in solve(filmed(points, validation=8)).warnings[0]


def test_a_short_arc_gives_no_interval_that_rests_on_a_guess():
    random, inputs, found = np.random.default_rng(12), np.linspace(0, 35, 8), []
    for _ in range(8):
        table = table_of(inputs, output_of((120, 35, 112, 92), inputs) + random.normal(0, 0.1, 8))
        keys = {"readings": table, "noise": {"output": 0.1}, "uncertainty": {"ground": 0.001}}
        found += hits(known(fit_of(calibration(fourbar((120, 35, 110, 90)), **keys))), {"coupler": 112, "output": 92})
    assert found.count(False) <= 2


def test_readings_that_determine_nothing_give_no_number():
    fit = fit_of(calibration(noise={"output": 30}, simulate={}))
    assert {*fit["dimensions"].values()} == {None}
