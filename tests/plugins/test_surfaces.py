import itertools
import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import locuslab
from locuslab.plugin import Surface
from locuslab_surfaces.placement import rotation_matrix, turned
from support.samples import answer, cases, greatest_turn, random_shape, study_of

PAIRINGS = list(itertools.product(["implicit", "explicit"], repeat=2))
PLANE = {"shape": "plane", "size": 20}


def solve(a, b, forms=(), **more):
    a, b = ({**surface, "form": form} for surface, form in zip((a, b), forms)) if forms else (a, b)
    return locuslab.solve(study_of(type="surfaces", **more, a=a, b=b))


def lengths(result):
    return sorted(branch.length for branch in result.branches)


@pytest.mark.parametrize("case", cases("surfaces"), ids=lambda case: case.stem)
def test_known_answers(case):
    known, result = answer(case), locuslab.solve(locuslab.load(case))
    assert result.degenerate == known.get("degenerate", False)
    assert bool(result.warnings) == (case.stem in ("coincident", "cusp", "tangent_circle", "through_pole"))
    assert (len(result.branches), result.components) == (known.get("branches", 0), known.get("components", 0))
    assert sum(lengths(result)) == pytest.approx(known.get("length", 0), rel=1e-8)
    for branch in result.branches:
        assert branch.closed == known["closed"]
        assert greatest_turn(branch["xyz"]) <= 5 or known["singular"]["cusp"]
    assert result.coverage == known.get("coverage", "partial")
    for kind, places in known.get("singular", {}).items():
        found = [special.point["xyz"].round(6).tolist() for special in result.special_points if special.kind == kind]
        assert np.ravel(sorted(found)) == pytest.approx(np.ravel(sorted(places)), abs=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_the_curve_is_the_same_in_all_four_pairings(seed):
    random = np.random.default_rng(seed)
    a, b = random_shape(random), random_shape(random)
    first, *others = (solve(a, b, forms) for forms in PAIRINGS)
    for other in others:
        assert lengths(other) == pytest.approx(lengths(first), rel=1e-8)
        assert not other.warnings


@pytest.mark.parametrize("forms", PAIRINGS)
class TestEachPairing:
    def test_a_cone_narrows_to_its_apex_at_the_top(self, forms):
        result = solve({"shape": "cone", "radius": 2, "height": 4}, {**PLANE, "position": [0, 0, 1]}, forms)
        assert lengths(result) == pytest.approx([math.pi], rel=1e-8)

    def test_a_cylinder_ends_at_its_rims(self, forms):
        result = solve({"shape": "cylinder", "radius": 1, "height": 3}, {**PLANE, "rotation": [90, 0, 0]}, forms)
        assert lengths(result) == pytest.approx([3, 3])
        ends = [special.point["xyz"][2] for special in result.special_points if special.kind == "boundary"]
        assert sorted(ends) == pytest.approx([-1.5, -1.5, 1.5, 1.5], abs=1e-14)

    def test_the_box_clips(self, forms):
        result = solve({"shape": "sphere", "radius": 1}, PLANE, forms, box=[[0.5, 2], [-2, 2], [-2, 2]])
        assert lengths(result) == pytest.approx([2 * math.pi / 3], rel=1e-8)

    def test_a_circle_through_both_poles_is_one_loop(self, forms):
        result = solve({"shape": "sphere", "radius": 1}, {**PLANE, "rotation": [90, 0, 0]}, forms)
        assert lengths(result) == pytest.approx([2 * math.pi], rel=1e-8)
        assert result.branches[0].closed
        assert not result.special_points

    def test_a_tangent_point_is_no_curve(self, forms):
        result = solve(
            {"shape": "sphere", "radius": 1, "position": [0.3137, -0.2718, 1], "rotation": [50, 0, 0]}, PLANE, forms
        )
        assert not result.branches


def test_the_variables_follow_the_pairing():
    found = [solve({"shape": "sphere", "radius": 1}, PLANE, forms).variables for forms in PAIRINGS]
    assert found == [list("xyz"), list("uvxyz"), list("uvxyz"), list("uvst")]


def test_a_curve_of_tangency_is_called_so():
    result = solve({"shape": "sphere", "radius": 1}, {"shape": "cylinder", "radius": 1, "height": 4})
    assert [branch["tangential"] for branch in result.to_dict()["branches"]] == [True]
    assert "Nothing can be proved there" in result.warnings[0]


def test_the_box_is_fitted_to_a_large_typed_sphere():
    result = solve({"implicit": "x^2 + y^2 + z^2 = 300^2"}, {"implicit": "z"})
    assert lengths(result) == pytest.approx([600 * math.pi], rel=1e-8)


def test_a_pole_of_a_formula_is_not_drawn_as_a_surface():
    result = solve({"implicit": "1/(z - 0.03) - 1"}, PLANE, box=[[-2, 2]] * 3)
    mesh = next(item.mesh for item in result.problem.scene(result).items if isinstance(item, Surface))
    assert mesh.vertices[mesh.triangles][..., 2] == pytest.approx(1.03, abs=0.01)


@pytest.mark.parametrize("rotation", [(45.0, 0.0, 60.0), (10.0, 90.0, 0.0), (-120.0, -35.0, 170.0)])
def test_rotations_compose_as_documented(rotation):
    matrix, axis = Rotation.from_euler("XYZ", rotation, degrees=True), np.array([0.0, 0.0, 1.0])
    assert rotation_matrix(rotation) == pytest.approx(matrix.as_matrix())
    for angle in (0.0, 0.4):
        expected = (Rotation.from_rotvec(angle * axis) * matrix).as_matrix()
        assert rotation_matrix(tuple(turned(rotation, axis, angle))) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("forms", PAIRINGS)
def test_touching_spheres_give_no_curve(forms):
    result = solve({"shape": "sphere", "radius": 2}, {"shape": "sphere", "radius": 1, "position": [3, 0, 0]}, forms)
    assert not result.branches
    assert result.summary.startswith("1 isolated point")


@pytest.mark.parametrize(
    ("name", "path", "values"),
    [
        ("torus-plane", "b.rotation.x", np.degrees(np.arcsin(0.4)) * np.array([1, -1, 1, -1]) + [-180, 0, 0, 180]),
        ("viviani", "b.radius", [1, 3]),
        ("viviani", "b.rotation.z", []),
        ("egg-crate", "b.position.z", [-1.2, 0, 1.2]),
    ],
)
def test_the_marks_are_where_the_surfaces_touch(name, path, values):
    study = locuslab.load(name)
    marks = dict(study.problem.marks(locuslab.solve(study, search=False), None, locuslab.Control()))[path]
    assert [mark.value for mark in marks] == pytest.approx(list(values), abs=1e-12)
