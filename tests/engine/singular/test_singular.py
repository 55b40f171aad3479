"""Plane curves with known singular points, as they stand and turned and moved."""

import math
from collections import Counter

import numpy as np
import pytest

from locuslab.engine import trace
from support.samples import system

PI = math.pi


def ring(x, y, centre=0.0, radius=1.0):
    return (x - centre) ** 2 + y**2 - radius**2


# The residual; the branches and components; the singular points; the total length.
CURVES = {
    "astroid": (lambda x, y: ring(x, y) ** 3 + 27 * x**2 * y**2, 1, 1, {"cusp": [(1, 0), (-1, 0), (0, 1), (0, -1)]}, 6),
    "cardioid": (lambda x, y: (x * x + y * y - x / 2) ** 2 - (x * x + y * y) / 4, 1, 1, {"cusp": [(0, 0)]}, 4),
    "trefoil": (
        lambda x, y: (x * x + y * y) ** 2 - x**3 + 3 * x * y * y,
        1,
        1,
        {"crossing": [(0, 0)]},
        6.682446610277629,
    ),
    "outer touch": (lambda x, y: ring(x, y, 0.5, 0.5) * ring(x, y, -0.5, 0.5), 2, 1, {"crossing": [(0, 0)]}, 2 * PI),
    "inner touch": (lambda x, y: ring(x, y, 0.5, 0.5) * ring(x, y, 0.25, 0.25), 2, 1, {"crossing": [(0, 0)]}, 1.5 * PI),
    "acnode": (lambda x, y: ring(x, y) * (x * x + y * y), 1, 2, {"isolated": [(0, 0)]}, 2 * PI),
    "flat point": (lambda x, y: x**4 + y**4, 0, 1, {"isolated": [(0, 0)]}, 0),
    "pointed point": (lambda x, y: abs(x) + abs(y), 0, 1, {"isolated": [(0, 0)]}, 0),
    "double ring": (lambda x, y: x**4 + y**4 + 2 * x * x * y * y - 2 * x * x - 2 * y * y + 1, 1, 1, {}, 2 * PI),
    "triple ring": (lambda x, y: ring(x, y) ** 3, 1, 1, {}, 2 * PI),
    "ring across a double ring": (
        lambda x, y: ring(x, y, 0.3, 0.5) ** 2 * ring(x, y, -0.3, 0.5),
        2,
        1,
        {"crossing": [(0, 0.4), (0, -0.4)]},
        2 * PI,
    ),
    "diamond": (lambda x, y: abs(x) + abs(y) - 1, 1, 1, {}, 4 * math.sqrt(2)),
}


def placed(residual, seed):
    """The system, and the map from the curve's own coordinates to its variables."""
    random = np.random.default_rng(seed)
    turn, centre = np.exp(1j * random.uniform(0, 2 * PI) * bool(seed)), complex(*random.normal(size=2)) * bool(seed)

    def moved(x, y):
        x, y = x - centre.real, y - centre.imag
        return [residual(turn.real * x + turn.imag * y, turn.real * y - turn.imag * x)]

    made = system(moved, x=(centre.real - 1.7, centre.real + 2), y=(centre.imag - 2, centre.imag + 1.6))
    return made, lambda place: centre + turn * complex(*place)


def singular_points(curves):
    return [special for special in curves.special_points if special.kind not in ("fold", "boundary")]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", CURVES)
def test_singular_curves_are_whole_and_their_points_located(name, seed):
    residual, branches, components, points, length = CURVES[name]
    made, to_variables = placed(residual, seed)
    curves = trace(made, [], True)
    assert (len(curves.branches), curves.components, curves.coverage) == (branches, components, "partial")
    assert sum(branch.length for branch in curves.branches) == pytest.approx(length, rel=1e-7)
    assert all(branch.closed for branch in curves.branches)
    assert not (curves.stalls)
    assert not (curves.untraced)
    assert not (curves.exhausted)
    found = singular_points(curves)
    assert Counter(special.kind for special in found) == {kind: len(places) for kind, places in points.items()}
    for kind, places in points.items():
        for place in map(to_variables, places):
            assert min(abs(complex(*s.point.values.values()) - place) for s in found if s.kind == kind) < 1e-5


def test_touching_circles_each_keep_their_own_curvature():
    curves = trace(placed(CURVES["inner touch"][0], 1)[0], [], True)
    assert sorted(branch.length for branch in curves.branches) == pytest.approx([PI / 2, PI], rel=1e-7)


@pytest.mark.parametrize("name", ["astroid", "diamond", "double ring"])
def test_one_seed_gives_the_whole_branch_without_a_search(name):
    [branch] = trace(placed(CURVES[name][0], 0)[0], [(0.4, 0.5)]).branches
    assert branch.closed
    assert branch.length == pytest.approx(CURVES[name][4], rel=1e-7)


def test_exact_points_can_be_had_on_both_sides_of_a_cusp():
    [branch] = trace(placed(CURVES["astroid"][0], 0)[0], [], True).branches
    for arc in np.linspace(0, 6, 97):
        point = branch.at_length(arc)
        assert abs(point["x"]) ** (2 / 3) + abs(point["y"]) ** (2 / 3) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("height", [1e-11, 1e-17, 1e-24])
def test_branches_that_miss_each_other_by_more_than_rounding_do_not_cross(height):
    curves = trace(placed(lambda x, y: x * y - height, 0)[0], [], True)
    assert (len(curves.branches), curves.components, curves.coverage) == (2, 2, "proved")


def test_branches_whose_gap_rounding_hides_cross():
    curves = trace(placed(lambda x, y: (x + 1) * (y + 1) - x - y - 1 - 1e-17, 0)[0], [], True)
    assert (len(curves.branches), curves.components, curves.coverage) == (2, 1, "partial")


def test_the_end_of_a_root_is_no_isolated_point():
    for seed in range(4):
        curves = trace(placed(lambda x, y: y - np.sqrt(1 - x * x), seed)[0], [], True)
        assert (len(curves.branches), curves.components, len(curves.stalls)) == (1, 1, 2)
        assert trace(placed(lambda x, y: y - x ** (1 / 3), seed)[0], [], True).components == 1


def test_a_callback_has_its_cusps_and_crossings_too():
    made = system(lambda x, y: [float(y) ** 2 - x**3 * (1 - x)], x=(-1, 2), y=(-1, 1))
    curves = trace(made, [], True)
    assert [special.kind for special in singular_points(curves)] == ["cusp"]
    assert (len(curves.branches), curves.branches[0].closed, curves.coverage) == (1, True, "unproved")
