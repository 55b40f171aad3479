import math

import numpy as np
import pytest

from locuslab import StudyError, load, solve
from support.chains import Z, body, four_bar, joint, solved

CRANK_ROCKER, ROCKING = ((0, 1), (3, 3), (4, 0)), ((3, 0), (3, 2), (4, 2))
STRETCHED = math.acos((9 + 20 - 9) / (2 * 3 * math.sqrt(20))) - math.atan2(2, 4)


def coordinates(result, name):
    return [sample["joints"][name]["q"][0] for sample in result.to_dict()["samples"]]


def test_times_far_apart_keep_the_assembly_and_never_wrap():
    result = solved(**four_bar(*CRANK_ROCKER, drives={"A": "2*pi*t"}, times=[30, 0, 7, 7]))
    assert coordinates(result, "B") == pytest.approx(-2 * np.pi * np.array([30, 0, 7, 7]), abs=1e-9)
    assert coordinates(result, "D") == pytest.approx([0] * 4, abs=1e-9)
    assert not result.warnings


def test_a_drive_that_starts_away_from_the_drawing_is_led_there():
    ahead = solved(**four_bar(*CRANK_ROCKER, drives={"A": "t + 4"}, offsets={"A": 5}, times=[0, 1]))
    from_zero = solved(**four_bar(*CRANK_ROCKER, drives={"A": "t"}, times=[9, 10]))
    assert coordinates(ahead, "B") == pytest.approx(coordinates(from_zero, "B"), abs=1e-9)


def test_a_rough_pose_leads_to_the_other_assembly():
    result = solved(**four_bar(*CRANK_ROCKER, drives={"A": "t"}, start={"B": -1.5, "C": 3, "D": -2}, times=[0]))
    assert coordinates(result, "B") == pytest.approx([-2 * (math.atan2(2, 3) + math.atan2(1, 4))], abs=1e-10)


def test_bennetts_linkage_is_assembled_from_a_rough_pose_though_its_rows_are_redundant():
    study = load("bennett").replace({"drives": {"J1": "0.835"}, "times": [0]})
    rough = solve(study.replace({"start": {"J2": -0.8, "J3": 0.6, "J4": 1.3}}))
    assert coordinates(rough, "J2") == pytest.approx(coordinates(solve(study), "J2"), abs=1e-10)


def test_a_limit_stops_the_motion_and_keeps_the_samples_before_it():
    result = solved(**four_bar(*ROCKING, drives={"A": "-t"}, times={"stop": 2, "count": 21}))
    assert result.to_dict()["stop"] == {"t": pytest.approx(STRETCHED, abs=1e-9), "reason": "limit"}
    assert len(coordinates(result, "A")) == 3
    assert f"t = {STRETCHED:.6g} s: the chain is at a limit" in result.warnings[0]
    assert result.branches[0]["t"].max() <= STRETCHED


def test_a_parallelogram_stops_where_it_lies_flat():
    result = solved(**four_bar((0, 1), (3, 1), (3, 0), drives={"A": "t"}, times=[1, 2]))
    assert result.stop == (pytest.approx(math.pi / 2, abs=1e-6), "singular pose")
    assert len(result.arrays().t) == 1


@pytest.mark.parametrize("formula", ["1 - sqrt(1 - t)", "t / 9 + abs(t - 1) / (t - 1) + 1", "0.01 * t / (1 - t)"])
def test_no_sample_lies_beyond_a_drive_that_ends_or_jumps(formula):
    result = solved(**four_bar(*CRANK_ROCKER, drives={"A": formula}, times=[0.5, 2]))
    assert result.arrays().t.tolist() == [0.5]
    assert result.stop.time == pytest.approx(1, abs=1e-2)


@pytest.mark.parametrize("formula, times", [("pi/2 * sin(t)", [1.5, 1.5707, 2]), ("t", [1.5, math.pi / 2])])
def test_a_singular_pose_that_is_only_touched_or_comes_last_is_a_stop(formula, times):
    result = solved(**four_bar((0, 1), (3, 1), (3, 0), drives={"A": formula}, times=times))
    assert result.stop == (pytest.approx(math.pi / 2, abs=1e-2), "singular pose")
    assert result.arrays().t.tolist() == [1.5]


@pytest.mark.parametrize("at", [13.37, 53.01, 77.7])
def test_a_brief_event_in_a_drive_is_not_stepped_over(at):
    pulse = f"-2 * exp(-((t - {at}) / 0.05)^2)"
    result = solved(**four_bar(*CRANK_ROCKER, drives={"A": pulse}, times=[at, 100]))
    assert coordinates(result, "A") == pytest.approx([-2, 0], abs=1e-9)
    assert solved(**four_bar(*ROCKING, drives={"A": pulse}, times=[100])).stop == (pytest.approx(at, abs=0.1), "limit")


@pytest.mark.parametrize("formula, end", [("-t^5", 60), ("1 - exp(t)", 20)])
def test_a_steep_drive_finds_its_limit_and_its_loads_get_no_peak_there(formula, end):
    result = solved(**four_bar(*ROCKING, drives={"A": formula}, times=[0.1, end], gravity=[0, -10, 0]))
    assert result.stop.reason == "limit"
    assert result.settings.drives.A(result.stop.time) == pytest.approx(-STRETCHED)
    assert result.problem.tables(result)[0].rows[0].cells[1] == "no bound found"


def test_an_actuators_dead_point_is_said():
    result = solved(**four_bar(*CRANK_ROCKER, drives={"A": "t"}, actuators=["D"], times=[6], gravity=[0, -10, 0]))
    assert "dead point" in result.warnings[0]
    assert result.problem.tables(result)[0].rows[0].cells[1] == "no bound found"


def test_a_link_between_balls_may_turn_right_round():
    table = four_bar((0, 3), (3, 3), (1, 0), drives={"A": "t"}, times=[3, 7])
    pinned = coordinates(solved(**table), "D")
    for each in table["joints"][1:3]:
        each["type"] = "spherical"
    assert coordinates(solved(**table), "D") == pytest.approx(pinned, abs=1e-9)


@pytest.mark.parametrize("name", ["bennett", "rssr"])
def test_with_one_freedom_and_no_drive_the_whole_cycle_is_a_curve(name):
    result = solve(load(name).replace({"drives": {}})).to_dict()
    [branch] = result["branches"]
    assert branch["closed"]
    assert np.ptp(np.array(branch["points"])[:, 0]) == pytest.approx(2 * np.pi)
    assert result["max_residual"] < 1e-10
    assert not result["samples"]


def test_an_idle_spin_needs_no_drive_and_moves_nothing():
    study = load("rssr")
    plain, table = solve(study).to_dict(), study.to_dict()
    assert (plain["mobility"], plain["idle_spins"], plain["warnings"]) == (2, ["coupler"], [])
    table["joints"][2] |= {"type": "universal", "axis": [1, -1, 0], "axis2": [3, 3, -4.2]}
    assert coordinates(solved(**table), "D") == pytest.approx(coordinates(solve(study), "D"), abs=1e-10)
    assert "so it would spin" in solve(study.replace({"bodies.1.com": [0.3, 0, 0]})).warnings[0]


def test_a_platform_on_struts_with_a_ball_at_each_end_has_six_idle_spins():
    table = load("stewart-platform").to_dict()
    table["joints"] = [each | {"type": "spherical"} if "foot" in each["name"] else each for each in table["joints"]]
    result, usual = solved(**table), solve(load("stewart-platform"))
    assert (result.mobility, result.warnings) == (12, ())
    assert result.arrays().efforts == pytest.approx(usual.arrays().efforts, abs=0.01)


@pytest.mark.parametrize(
    "changes, words",
    [
        ({"drives": {"lift": "t"}}, "drives: it has 1 drive, but the mobility is 2"),
        ({"drives": {"lift": "t", "boom_pivot": "t"}}, "one follows from the others"),
        ({"drives.lift": "log(t)"}, "drives.lift: is undefined at t = 0"),
        ({"offsets.lift": 5}, "of the way there the chain is at a limit"),
        ({"actuators": ["lift"]}, "1 actuator, too few"),
        ({"joints.0.child": "bom"}, "joints.0.child: there is no body 'bom'"),
        ({"joints.0.axis": [0, 0, 0]}, "joints.0.axis: an axis needs a direction"),
        ({"joints.0.type": "universal"}, "joints.0.axis2: is missing"),
        ({"joints.2.type": "cylindrical"}, "only a revolute or a prismatic joint"),
        ({"bodies.1.name": "boom"}, "the name 'boom' is taken"),
        ({"bodies.0.products": [500, 0, 0]}, "negative principal moment"),
        ({"sums.both_links": "rear_a_fx * rear_b_fx"}, "must be a sum"),
        ({"sums.both_links": "abs(rear_a_fx)"}, "must be a sum"),
        ({"times": [-1]}, "at least 0"),
        ({"times.count": 10**6}, "at most 100000"),
    ],
)
def test_a_bad_study_is_refused_with_its_cause(changes, words):
    with pytest.raises(StudyError) as caught:
        solve(load("boom").replace(changes))
    assert words in str(caught.value)


def test_a_loose_body_is_named():
    with pytest.raises(StudyError, match="no joints lead from 'stray' to the ground"):
        solved(bodies=[body("arm"), body("stray")], joints=[joint("A", "revolute", "ground", "arm", [0, 0, 0], Z)])


def test_a_start_is_accepted_where_a_planar_loop_has_rounding_out_of_its_plane():
    study = load("seven-freedoms").replace({"joints.0.at": [0.023, 0.001, 0], "offsets": {"slew": -0.25}})
    result = solve(study)
    assert result.stop is None
    assert not result.warnings
    assert coordinates(result, "slew") == pytest.approx(0.6 * np.sin(result.settings.times) - 0.25)
