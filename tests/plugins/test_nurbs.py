"""NURBS surfaces against known answers, and the frustum and the pipe."""

import math
import pickle

import numpy as np
import pytest
from scipy.interpolate import NdBSpline

import locuslab
from locuslab.plugin import Handle
from locuslab_surfaces.freeform.patch import patch_of
from support.samples import CASES, answer, cases, study_of


def net(name):
    return locuslab.load(CASES / "nurbs" / f"{name}.toml").to_dict()["a"]


def pair(a, b):
    return locuslab.solve(study_of(type="surfaces", a=a, b=b))


def plane(**placing):
    return {"shape": "plane", "size": 12, **placing}


def lengths(result):
    return sorted(branch.length for branch in result.branches)


@pytest.mark.parametrize("case", cases("nurbs"), ids=lambda case: case.stem)
def test_a_case_has_its_curves(case):
    result, wanted = locuslab.solve(locuslab.load(case)), answer(case)
    assert lengths(result) == pytest.approx(wanted["lengths"], rel=1e-6)
    assert sum(branch.closed for branch in result.branches) == wanted["closed_branches"]
    assert result.coverage == "proved"
    assert {each.kind for each in result.special_points} <= {"boundary"}


@pytest.mark.parametrize("seed", range(6))
def test_any_degrees_and_knots_give_scipys_surface(seed):
    random = np.random.default_rng(seed)
    degrees, counts = random.integers(1, 6, 2), random.integers(7, 10, 2)
    knots = [
        np.sort(random.integers(0, 40, count + degree + 1)).astype(float) for count, degree in zip(counts, degrees)
    ]
    points, weights = random.normal(size=(*counts, 3)), random.uniform(0.5, 2, (*counts, 1))
    table = {"shape": "nurbs", "degrees": degrees, "knots_u": knots[0], "knots_v": knots[1], "points": points}
    study = locuslab.load("ellipsoid-cylinder").replace({"a": table | {"weights": weights[..., 0]}})
    places = np.column_stack([random.uniform(own[k], own[-k - 1], 50) for own, k in zip(knots, degrees)])
    wanted = NdBSpline(tuple(knots), np.dstack([points * weights, weights]), tuple(degrees))(places)
    assert patch_of(study.settings.a).at(*places.T) == pytest.approx(wanted[:, :3] / wanted[:, 3:], abs=1e-12)


@pytest.mark.parametrize(
    "other",
    [
        {"shape": "sphere", "radius": 1.1, "position": [1, 0.3, 0.2], "form": "explicit"},
        {"shape": "ellipsoid", "radii": [2, 1, 1.2], "rotation": [10, 20, 30]},
        {"shape": "pipe", "radius": 0.6, "start": [-3, 0.2, -1], "end": [3, 0.4, 2]},
        {"shape": "frustum", "radius": 1.3, "top_radius": 0.4, "height": 5, "rotation": [20, 0, 0]},
        {"shape": "torus", "major": 1.5, "minor": 0.4, "rotation": [20, 10, 0]},
        {"implicit": "z = 0.3 + 0.2*x*y"},
        {"parametric": ["u", "v", "0.3*sin(u) + 0.1"], "u": [-2, 2], "v": [-2, 2]},
    ],
    ids=lambda other: next(iter(other.values())) if "shape" in other else next(iter(other)),
)
def test_a_rational_sphere_meets_every_kind_as_a_sphere_does_in_either_role(other):
    wanted = lengths(pair({"shape": "sphere", "radius": 1.5}, other))
    assert wanted
    for result in (pair(net("sphere_poles"), other), pair(other, net("sphere_poles"))):
        assert (lengths(result), result.coverage) == (pytest.approx(wanted, rel=1e-7), "proved")


@pytest.mark.parametrize(
    ("name", "turn", "wanted", "coverage"),
    [
        ("torus_sphere", [0, 0, 0], [2.5 * math.pi, 5.5 * math.pi], "proved"),
        ("torus_sphere", [90, 0, 0], [1.5 * math.pi] * 2, "proved"),
        ("sphere_poles", [30, 0, 0], [3 * math.pi], "proved"),
        ("sphere_poles", [90, 0, 0], [3 * math.pi], "proved"),
    ],
)
def test_a_curve_along_a_seam_or_through_the_corners_of_spans_is_found_once(name, turn, wanted, coverage):
    result = pair(net(name), plane(rotation=turn))
    assert (lengths(result), result.coverage) == (pytest.approx(wanted), coverage)
    assert all(branch.closed for branch in result.branches)
    assert not result.special_points


THROUGH_A_POLE = {
    "plane": plane(rotation=[50, 20, 0], position=[0, 0, 1.5]),
    "sphere": {"shape": "sphere", "radius": 2.5, "position": [1.2, 1.6, 0]},
    "cylinder": {"shape": "cylinder", "radius": 0.5, "height": 5, "position": [0.3, 0.4, 0]},
    "pipe": {"shape": "pipe", "radius": 0.5, "start": [-3, 0.3, 1.1], "end": [3, 0.3, 1.1]},
    "cone": {"shape": "cone", "radius": 1, "height": 6, "position": [0.25, 0, 0]},
    "frustum": {"shape": "frustum", "radius": 1, "top_radius": 0.2, "height": 6, "position": [0, 0.4, 0]},
    "torus": {"shape": "torus", "major": 1, "minor": 0.5, "position": [1.3, 0, 1.1]},
    "typed": {"implicit": "y/(4 + z) = 0.1*x + 0.05*x^3"},
}


@pytest.mark.parametrize("name", THROUGH_A_POLE)
def test_a_curve_through_a_pole_is_proved(name):
    other = THROUGH_A_POLE[name]
    wanted = lengths(pair({"shape": "sphere", "radius": 1.5}, other))
    for result in (pair(net("sphere_poles"), other), pair(other, net("sphere_poles"))):
        assert (lengths(result), result.coverage) == (pytest.approx(wanted, rel=1e-7), "proved")
        assert all(branch.closed for branch in result.branches)
        assert min(np.hypot(*branch["xyz"][:, :2].T).min() for branch in result.branches) < 1e-12


@pytest.mark.parametrize(
    "other", [{"implicit": "y = 0.3*sin(x)"}, plane(rotation=[90, 25, 0], form="explicit")], ids=["sine", "explicit"]
)
def test_a_curve_through_a_pole_that_cannot_be_divided_out_is_whole_but_not_called_proved(other):
    result = pair(net("sphere_poles"), other)
    assert lengths(result) == pytest.approx(lengths(pair({"shape": "sphere", "radius": 1.5}, other)))
    assert result.coverage == "partial"


def test_a_plane_that_only_touches_a_pole_keeps_that_point():
    cone = net("sphere_poles")
    cone |= {key: [row[2::2] for row in cone[key]] for key in ("points", "weights")}
    cone |= {"degrees": [2, 1], "knots_v": [0, 0, 1, 1]}
    touching = pair(cone, plane(position=[0, 0, 1.5], rotation=[10, 0, 0]))
    assert [each.kind for each in touching.special_points] == ["isolated"]
    cutting = pair(cone, plane(position=[0, 0, 1.5], rotation=[70, 0, 0]))
    assert (sum(lengths(cutting)), cutting.coverage) == (pytest.approx(3 * math.sqrt(2)), "proved")


def test_exact_circles_have_no_creases_and_close_as_periods():
    result = locuslab.solve(locuslab.load(CASES / "nurbs" / "torus_sphere.toml"))
    assert [(each.low, each.high, each.periodic) for each in result.ranges.values()] == [(0, 1, True)] * 2
    table, [branch] = net("torus_sphere"), result.branches
    points, weights = np.array(table["points"]), np.array(table["weights"])[..., None]
    surface = NdBSpline((table["knots_u"], table["knots_v"]), np.dstack([points * weights, weights]), 2)
    weighted = surface(branch.points % 1)
    assert weighted[:, :3] / weighted[:, 3:] == pytest.approx(branch["xyz"], abs=1e-12)


def test_a_trim_cuts_the_curve_and_the_picture():
    square = {"shape": "nurbs", "degrees": [1, 1], "knots_u": [0, 0, 4, 4], "knots_v": [0, 0, 4, 4]}
    square["points"] = [[[0, 0, 0], [0, 4, 0]], [[4, 0, 0], [4, 4, 0]]]
    square["trim"] = [[[0, 0], [4, 0], [0, 4]], [[1, 0.5], [1.01, 0.5], [1.01, 2], [1, 2]]]
    result = pair(square, plane(rotation=[90, 0, 0], position=[0, 1, 0]))
    assert (lengths(result), result.coverage) == (pytest.approx([1, 1.99]), "proved")
    mesh = patch_of(result.settings.a).mesh
    a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
    assert np.cross(b - a, c - a)[:, 2].sum() / 2 == pytest.approx(8 - 0.015)


def test_points_on_a_nurbs_are_exact_after_pickling_and_plots_have_its_own_parameters():
    result = pickle.loads(pickle.dumps(locuslab.solve(locuslab.load(CASES / "nurbs" / "crease.toml"))))
    points = result.branches[0].at_values("v", np.linspace(0.4, 0.6, 9))
    assert np.linalg.norm(points["xyz"] - (0.25, 0.125, -0.25), axis=1) == pytest.approx([1.5] * 18, abs=1e-12)
    u, v = (each.read(points) for each in result.problem.quantities(result)[:2])
    assert patch_of(result.settings.a).at(u, v) == pytest.approx(points["xyz"])


def test_control_points_at_a_pole_are_dragged_together():
    study = study_of(type="surfaces", a=net("sphere_poles"), b=plane(position=[0, 0, 0.3]))
    result = locuslab.solve(study)
    [pole] = (
        each for each in study.problem.scene(result).items if isinstance(each, Handle) and each.name == "a.points.0.0"
    )
    moved = np.array(study.replace(pole.drag(np.zeros(3), np.array([0, 0, -1.0]))).to_dict()["a"]["points"])
    assert (moved[:, 0] == np.add(pole.position, (0, 0, -1))).all()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"a.knots_u": [0, 0, 1, 1]}, "a.knots_u: there are 4, and 7 points of degree 3 need 11"),
        ({"a.knots_v.4": -1}, "a.knots_v: must never fall"),
        ({"a.degrees": [3, 4]}, "needs 5 points along v"),
        ({"a.weights": [[1, 1]]}, "a.weights: there are 1 by 2, for 7 by 4 points"),
        ({"a.weights": [[1.0, 0.0]]}, "a.weights.0.1"),
        ({"a.points.2": [[0, 0, 0]]}, "a.points.2: has 1 entries, and the first row has 4"),
        ({"a.points.2.1": [0, "oops", 0]}, "a.points.2.1.y"),
        ({"a.trim": [[[0, 0], [1, 1], [1, 0], [0, 1]]]}, "a.trim.0: must be a polygon"),
    ],
)
def test_a_bad_net_names_the_cause(changes, cause):
    with pytest.raises(locuslab.StudyError, match=cause):
        locuslab.load(CASES / "nurbs" / "crease.toml").replace(changes)


def test_a_frustum_and_a_pipe_have_their_sections():
    frustum = {"shape": "frustum", "radius": 3, "top_radius": 1, "height": 4}
    for form in ("implicit", "explicit"):
        assert lengths(pair(frustum | {"form": form}, plane(position=[0, 0, 1]))) == pytest.approx([3 * math.pi])
    pipe = {"shape": "pipe", "radius": 1, "start": [0, 0, 0], "end": [3, 4, 0]}
    assert lengths(pair(pipe, plane())) == pytest.approx([5, 5])
