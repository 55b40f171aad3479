import math

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.spatial.transform import Rotation

from locuslab import StudyError, load, solve
from locuslab.plugin import derivative
from support.samples import study_of, system

WEIGHT, PRESSURE = 1100 * 9.80665, 1.225 * 16.2 / 2


def coefficients(attack):
    angle = attack + math.radians(4)
    lift = 5.1 * (angle - angle**7 / (7 * math.radians(20) ** 6))
    return lift, 0.03 + 0.055 * lift**2


@pytest.mark.parametrize("climb", [0, 5, -3])
def test_the_least_trim_speed_is_a_located_fold(climb):
    def speed(attack):
        """With the thrust eliminated: the forces square to it balance."""
        lift, drag = coefficients(attack)
        return math.sqrt(
            WEIGHT
            * math.cos(math.radians(climb) + attack)
            / (PRESSURE * (lift * math.cos(attack) + drag * math.sin(attack)))
        )

    least = minimize_scalar(speed, bounds=(0.1, 0.34), options={"xatol": 1e-10})
    result = solve(load("light-aircraft").replace({"climb": climb}))
    [fold] = [each.point for each in result.special_points if each.variable == "speed"]
    assert (fold["speed"], fold["attack"]) == pytest.approx((least.fun, least.x), rel=1e-7)
    assert result.coverage == "proved"
    assert fold["elevator"] == pytest.approx((0.06 - 0.15 * coefficients(least.x)[0]) / 1.1)


def test_with_no_thrust_the_best_climb_angle_is_the_best_glide():
    result = solve(load("climb-and-glide").replace({"thrust": 0}))
    best = max(each.point["climb"] for each in result.special_points if each.variable == "climb")
    assert best == pytest.approx(-math.atan(2 * math.sqrt(0.03 * 0.055)), abs=1e-12)


def test_at_a_fixed_speed_more_thrust_climbs():
    [branch] = solve(study_of(type="trim", vary="thrust", speed=45)).branches
    [point] = branch.at_value("climb", 0.1)
    lift, drag = PRESSURE * 45**2 * np.array(coefficients(point["attack"]))
    forces = point["thrust"] * np.exp(1j * point["attack"]) + complex(-drag, lift)
    assert forces * np.exp(0.1j) == pytest.approx(1j * WEIGHT)


def test_a_circle_carried_along_a_curve_leaves_its_two_offsets():
    result = solve(load("cutter"))
    sides = set()
    for branch in result.branches:
        t = branch["t"]
        normals = 18 * np.cos(t) + 30j * np.sin(t)
        offsets = (branch["xy"] @ [1, 1j] - 30 * np.cos(t) - 18j * np.sin(t)) / (normals / np.abs(normals))
        sides |= set(offsets.round(9))
    distance = minimize_scalar(
        lambda t: math.hypot(38 - 30 * math.cos(t), 24 - 18 * math.sin(t)), (0, 1), tol=1e-12
    ).fun
    assert sides == {6, -6}
    assert result.to_dict()["clearance"]["least"] == pytest.approx(distance - 6 - 6, abs=1e-9)
    assert abs(result.branches[0].length - result.branches[1].length) == pytest.approx(4 * math.pi * 6, rel=1e-7)


def test_a_sliding_ladder_leaves_an_astroid_cusps_and_all():
    changes = {"t": [0, "2 * pi"], "cyclic": True, "obstacle": [2.5, 2.5], "radius": 0.5}
    result = solve(load("sliding-ladder").replace(changes))
    [astroid] = result.branches
    assert astroid["xy"] == pytest.approx(
        4 * np.column_stack([np.cos(astroid["t"]), np.sin(astroid["t"])]) ** 3, abs=1e-10
    )
    assert astroid.closed
    assert astroid.length == pytest.approx(24, rel=1e-5)
    assert not result.warnings
    assert result.to_dict()["clearance"]["least"] == pytest.approx(2.5 * 2**0.5 - 2 - 0.5, abs=1e-10)


def test_an_obstacle_that_is_swept_over_is_not_called_clear():
    assert "passes over the obstacle" in solve(load("cutter").replace({"obstacle": [30, 0], "radius": 1})).warnings[0]


@pytest.mark.parametrize(
    "settings, words",
    [
        ({"shape": "x^2/4 + y^2/0.25 = 1", "obstacle": [5.2, 0]}, "reaches about 2 from its origin"),
        ({"x": "t", "y": "0", "t": [0, 3], "cyclic": False, "obstacle": [4, 0], "radius": 0.6}, "about -0.1"),
    ],
)
def test_a_clearance_that_is_not_the_shapes_comes_with_a_warning(settings, words):
    assert words in " ".join(solve(study_of(type="envelope", **settings)).warnings)


def test_a_planar_arm_turns_back_onto_its_other_elbow_at_full_stretch():
    [branch] = solve(load("two-link-arm"), search=False).branches
    [fold] = branch.folds("s")
    assert np.hypot(*fold["tip"][:2]) == pytest.approx(1.8)
    assert fold["q2"] == pytest.approx(0, abs=1e-9)
    elbow = math.acos((1.0**2 + 0.4**2 - 1 - 0.64) / 1.6)
    assert sorted(point["q2"] for point in branch.at_value("s", 0.5)) == pytest.approx([-elbow, elbow])


def test_within_its_reach_each_elbow_follows_the_whole_path():
    result = solve(load("two-link-arm").replace({"path.1": [0.9, 0.9, 0]}))
    assert [(each["s"].min(), each["s"].max()) for each in result.branches] == [pytest.approx((0, 1))] * 2


def test_a_six_axis_arm_keeps_its_pose_through_the_singular_one():
    study = load("six-axis-arm").replace({"tool": [170, 15, 20]})
    [branch] = solve(study).branches
    assert len(branch.folds("s")) == 1
    assert len(branch.at_value("s", 0.5)) == 2
    for s, *angles in branch.points[::10]:
        place, axes = np.zeros(3), Rotation.identity()
        for (a, alpha, d, _), angle in zip(study.settings.links, angles):
            place = place + (axes * Rotation.from_euler("z", angle)).apply([a, 0, d])
            axes = axes * Rotation.from_euler("ZX", [angle, math.radians(alpha)])
        assert place == pytest.approx(np.array([1 - s, s]) @ study.settings.path, abs=1e-10)
        assert (axes.inv() * Rotation.from_euler("XYZ", [170, 15, 20], degrees=True)).magnitude() < 1e-10


def test_an_arm_with_spare_joints_is_refused():
    with pytest.raises(StudyError, match="links: a path takes 2, 3 or 6 joints, not 4"):
        solve(study_of(type="arm", links=[[1, 0, 0, 0]] * 4))


@pytest.mark.parametrize("sine, recorded", [(np.sin, True), (math.sin, False)])
def test_a_residual_may_hold_a_derivative(sine, recorded):
    assert derivative(lambda t: t * sine(t), 2.0) == pytest.approx(math.sin(2) + 2 * math.cos(2), abs=1e-10)
    assert system(lambda x, y: [y - derivative(lambda t: y * sine(t), x)], x=(0, 1), y=(0, 1)).recorded == recorded


@pytest.mark.parametrize("key", ["x", "y", "angle"])
def test_an_envelopes_motion_that_is_undefined_is_refused_by_its_key(key):
    with pytest.raises(StudyError, match=f"{key}: is undefined"):
        solve(load("cutter").replace({key: "1/0"}))


def test_a_motion_that_is_wrongly_called_cyclic_is_solved_as_an_open_one_with_a_warning():
    result = solve(load("cutter").replace({"shape": "x^2 + y^2 = 0.25", "x": "t", "y": "0", "angle": "0", "t": [0, 3]}))
    assert ([branch.length for branch in result.branches], result.coverage) == (pytest.approx([3, 3]), "proved")
    assert any("does not end where it began" in each for each in result.warnings)
    assert not any("does not end" in each for each in solve(load("cutter")).warnings)


@pytest.mark.filterwarnings("error")
def test_an_infinite_shape_is_read_without_a_warning_from_numpy():
    study = load("cutter").replace({"shape": "1/0"})
    assert study.problem.ranges(study.settings)["t"].periodic
