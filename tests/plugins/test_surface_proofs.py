"""What "proved" says of surface pairs, checked without the engine."""

import itertools
from collections import Counter

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import locuslab
from support.samples import CASES, random_shape, study_of

PAIRINGS = list(itertools.product(["implicit", "explicit"], repeat=2))


def turn_of(surface):
    return Rotation.from_euler("XYZ", surface.get("rotation", [0, 0, 0]), degrees=True)


def point_on(surface, u, v):
    """In the world, for u and v from 0 to 1."""
    turn, (cos, sin) = 2 * np.pi * v, (np.cos(2 * np.pi * u), np.sin(2 * np.pi * u))
    match surface:
        case {"shape": "sphere" | "ellipsoid"}:
            local = np.transpose([cos * np.sin(turn / 2), sin * np.sin(turn / 2), np.cos(turn / 2)])
            local = local * surface.get("radii", surface.get("radius"))
        case {"radius": radius, "height": height}:
            radius = radius * (1 - v) if surface["shape"] == "cone" else radius
            local = np.transpose([radius * cos, radius * sin, (v - 0.5) * height])
        case {"major": major, "minor": minor}:
            radius = np.where((radius := major + minor * np.cos(turn)) > 0, radius, np.nan)
            local = np.transpose([radius * cos, radius * sin, minor * np.sin(turn)])
        case {"size": size}:
            local = np.transpose([u - 0.5, v - 0.5, 0 * u]) * size
    return local @ turn_of(surface).as_matrix().T + surface["position"]


def side_of(surface, points):
    """Negative on one side and positive on the other; NaN beyond the surface's edges."""
    x, y, z = local = ((points - surface["position"]) @ turn_of(surface).as_matrix()).T
    match surface:
        case {"shape": "sphere" | "ellipsoid"}:
            return np.linalg.norm(local.T / surface.get("radii", surface.get("radius")), axis=1) - 1
        case {"radius": radius, "height": height}:
            radius = radius * (0.5 - z / height) if surface["shape"] == "cone" else radius
            return np.where(np.abs(z) < height / 2, np.hypot(x, y) - radius, np.nan)
        case {"major": major, "minor": minor}:
            return np.hypot(np.hypot(x, y) - major, z) - minor
        case {"size": size}:
            return np.where(np.maximum(np.abs(x), np.abs(y)) < size / 2, z, np.nan)


def meeting_points(a, b, random):
    """By bisection, along short random chords of a's parameters on which b's side changes."""
    near = random.random((2, 4000))
    far = (near + random.normal(0, 0.03, near.shape)).clip(0, 1)
    for _ in range(40):
        middle = (near + far) / 2
        crossed = side_of(b, point_on(a, *near)) * side_of(b, point_on(a, *middle)) <= 0
        near, far = np.where(crossed, near, middle), np.where(crossed, middle, far)
    points = point_on(a, *near)
    return points[np.abs(side_of(b, points)) < 1e-9]


@pytest.mark.parametrize("seed", range(32))
def test_no_point_of_a_proved_intersection_is_off_its_branches(seed):
    random = np.random.default_rng(seed)
    a, b = ({**random_shape(random), "form": form} for form in PAIRINGS[seed % 4])
    result, points = locuslab.solve(study_of(type="surfaces", a=a, b=b)), meeting_points(a, b, random)
    assert result.coverage == "proved"
    assert len(points) or sum(branch.length for branch in result.branches) < 0.3
    for point in points[:60]:
        gaps = []
        for branch in result.branches:
            chords, offsets = np.diff(branch["xyz"], axis=0), point - branch["xyz"][:-1]
            along = (np.sum(offsets * chords, axis=1) / np.sum(chords**2, axis=1)).clip(0, 1)
            # A chord that turns by 5° strays from its arc by 1.1% of its length.
            gaps += list(np.linalg.norm(offsets - along[:, None] * chords, axis=1) / np.linalg.norm(chords, axis=1))
        assert min(gaps) < 0.012


def moved(table, random):
    """The study, turned, scaled and moved as a whole; and the scale, and the map for its points."""
    turn, scale = Rotation.random(random_state=random), 10 ** random.uniform(-3, 3)
    shift = random.normal(size=3) * scale * 10 ** random.uniform(0, 2)

    def place(point):
        return scale * turn.apply(point) + shift

    for surface in (table["a"], table["b"]):
        surface["position"] = place(surface.get("position", [0, 0, 0])).tolist()
        surface["rotation"] = (turn * turn_of(surface)).as_euler("XYZ", degrees=True).tolist()
        for key in surface.keys() & {"radius", "radii", "height", "major", "minor", "size"}:
            surface[key] = (scale * np.array(surface[key])).tolist()
    table.pop("box", None)
    return study_of(**table), scale, place


def singular_points(result):
    return [special for special in result.special_points if special.kind != "boundary"]


def other_warnings(result):
    """Those that are not of a pole or a curve of tangency, where nothing can be proved."""
    return [words for words in result.warnings if "nothing can be proved" not in words.lower()]


def assert_moving_changes_nothing(study, random):
    other, scale, place = moved(study.to_dict(), random)
    here, there = locuslab.solve(study), locuslab.solve(other)
    assert (there.coverage, there.components) == (here.coverage, here.components)
    assert not other_warnings(there)
    assert sorted(b.length / scale for b in there.branches) == pytest.approx(
        sorted(b.length for b in here.branches), rel=1e-7
    )
    assert Counter(s.kind for s in there.special_points) == Counter(s.kind for s in here.special_points)
    for special in singular_points(here):
        gaps = [np.linalg.norm(other.point["xyz"] - place(special.point["xyz"])) for other in singular_points(there)]
        assert min(gaps) < 1e-6 * scale


@pytest.mark.parametrize("seed", range(16))
def test_moving_or_scaling_a_random_pair_changes_nothing(seed):
    random = np.random.default_rng(100 + seed)
    a, b = ({**random_shape(random), "form": form} for form in PAIRINGS[seed % 4])
    assert_moving_changes_nothing(study_of(type="surfaces", a=a, b=b), random)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "name", ["viviani", "steinmetz", "tangent_point", "tangent_circle", "disjoint_1e-6", "near_steinmetz"]
)
def test_moving_or_scaling_a_hard_pair_changes_nothing(name, seed):
    study = locuslab.load(CASES / "surfaces" / f"{name}.toml").replace(dict(zip(("a.form", "b.form"), PAIRINGS[seed])))
    assert_moving_changes_nothing(study, np.random.default_rng(seed))


SPHERE = {"shape": "sphere", "radius": 1}


@pytest.mark.parametrize(
    ("a", "b", "branches", "kinds"),
    [
        (SPHERE, {**SPHERE, "position": [0, 0, 2]}, 0, {"isolated": 1}),
        ({**SPHERE, "rotation": [0, 90, 0]}, {"shape": "ellipsoid", "radii": [1, 1, 2]}, 1, {}),
        (
            {"shape": "ellipsoid", "radii": [2, 2, 1]},
            {"shape": "cylinder", "radius": 1, "height": 6, "rotation": [90, 0, 0]},
            2,
            {"crossing": 2},
        ),
        (
            {"shape": "cylinder", "radius": 1, "height": 2, "rotation": [90, 0, 0]},
            {"shape": "plane", "size": 4, "position": [0, 0, 1]},
            1,
            {"boundary": 2},
        ),
        (
            {"shape": "cone", "radius": 1, "height": 2},
            {"shape": "plane", "size": 4, "position": [0, 0, 1]},
            0,
            {"isolated": 1},
        ),
    ],
)
def test_a_singular_point_at_a_pole_is_the_same_in_every_form(a, b, branches, kinds):
    for first, second in PAIRINGS:
        result = locuslab.solve(study_of(type="surfaces", a={**a, "form": first}, b={**b, "form": second}))
        assert (len(result.branches), result.components) == (branches, 1)
        assert not other_warnings(result)
        assert Counter(special.kind for special in result.special_points) == kinds


@pytest.mark.parametrize("forms", PAIRINGS)
def test_planes_that_differ_only_by_rounding_coincide(forms):
    a, b = ({"shape": "plane", "size": 4, "form": form} for form in forms)
    result = locuslab.solve(
        study_of(type="surfaces", a={**a, "rotation": [0, 90, 0]}, b={**b, "rotation": [45, 90, 90]})
    )
    assert result.summary == "The surfaces coincide"
    assert not result.branches


def test_a_surface_that_is_covered_twice_has_each_curve_once():
    twice = {"parametric": ["cos(u)", "sin(u)", "v^2"], "u": [0, "2*pi"], "v": [-1, 1]}
    result = locuslab.solve(
        study_of(type="surfaces", a=twice, b={"shape": "plane", "size": 4, "position": [0, 0, 0.5]})
    )
    assert [branch.length for branch in result.branches] == pytest.approx([2 * np.pi])


def test_congruent_curves_with_one_outline_are_both_kept():
    helicoid = {"parametric": ["u*cos(v)", "u*sin(v)", "v/2"], "u": [-3, 3], "v": ["-2*pi", "2*pi"]}
    assert len(locuslab.solve(study_of(type="surfaces", a=helicoid, b={"implicit": "x^2 + y^2 - 1"})).branches) == 2


@pytest.mark.parametrize(("main", "branch", "angle"), [(100, 100, 90), (40, 40, 90), (100, 60, 90), (100, 80, 90)])
def test_pipes_whose_lengths_are_rounded_up_from_a_step_are_proved(main, branch, angle):
    sizes = {"main_diameter": main, "branch_diameter": branch, "angle": angle}
    result = locuslab.solve(locuslab.load("pipe-joint").replace({f"parameters.{key}": sizes[key] for key in sizes}))
    assert (result.degenerate, result.warnings, len(result.branches)) == (False, (), 1 + (main == branch))


@pytest.mark.parametrize(
    "radius", ["floor(0.1*30)", "1 + 2*sign(sin(pi))^2", "if(0.1*3 > 0.3, 3, 2)", "3 + mod(0.1*30, 1)"]
)
def test_a_size_that_is_on_a_step_is_the_number_that_is_shown(radius):
    result = locuslab.solve(
        study_of(type="surfaces", a={"shape": "sphere", "radius": radius}, b={"shape": "plane", "size": 20})
    )
    assert (result.coverage, result.branches[0].length) == ("proved", pytest.approx(6 * np.pi))
