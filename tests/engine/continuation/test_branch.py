import math

import numpy as np
import pytest

import locuslab
from locuslab.engine import Variable, trace
from support.samples import system


@pytest.fixture(scope="module")
def circle():
    return trace(system(lambda x, y: [x**2 + y**2 - 1], x=(-2, 2), y=(-3, 5)), [(-1, 0)]).branches[0]


@pytest.mark.parametrize("arc", [0, 1e-15, 1e-9, 0.3, 1, math.pi, 6.2, -1, 20])
def test_the_point_at_an_arc_length_is_exact(circle, arc):
    point, heading = circle.at_length(arc), np.sign(circle["y"][1])
    assert [point["x"], point["y"]] == pytest.approx([-math.cos(arc), heading * math.sin(arc)], abs=1e-8)
    assert abs(point.residuals[0]) < 1e-13


def test_an_arc_length_beyond_an_open_branch_gives_its_end():
    [line] = trace(system(lambda x, y: [y], x=(0, 1), y=(-1, 1)), [(0.5, 0)]).branches
    assert (line.at_length(-5)["x"], line.at_length(5)["x"]) == (0, 1)


@pytest.mark.parametrize("x", [0, 0.6, -0.999999, 1 - 1e-10])
def test_every_point_at_a_value_is_found_even_beside_a_fold(circle, x):
    points = circle.at_value("x", x)
    assert [point["x"] for point in points] == [x, x]
    assert sorted(point["y"] for point in points) == pytest.approx(np.array([-1, 1]) * math.sqrt(1 - x * x), abs=1e-9)


def test_a_value_at_the_seed_or_beyond_the_branch(circle):
    assert len(circle.at_value("y", 0)) == 2
    assert circle.at_value("x", 1.5) == []


def test_a_periodic_value_is_taken_modulo_its_period():
    [wave] = trace(system(lambda t, y: [y - np.sin(t)], t=Variable.angle(), y=(-2, 2)), [(3, 0)]).branches
    [point] = wave.at_value("t", 1 - 4 * math.pi)
    assert (point["t"], point["y"]) == pytest.approx((1, math.sin(1)), abs=1e-13)


def test_values_at_and_beside_the_extreme_of_an_unwatched_variable():
    loop = locuslab.solve(locuslab.load("ellipsoid-cylinder")).branches[0]
    assert [len(loop.at_value("x", x)) for x in (1.5 - 1e-9, 1.5, 1.5 + 1e-9)] == [2, 1, 0]


@pytest.mark.parametrize("count", [1, 7, 500])
def test_points_at_many_values_are_exact_in_place_tangent_and_arc(count):
    [circle] = trace(system(lambda x, y: [x * x + y * y - 1], x=(-2, 2), y=(-2, 2)), [(1, 0)]).branches
    values = np.linspace(-0.9999, 0.9999, count)
    points = circle.at_values("y", values)
    assert np.sort(points["y"]) == pytest.approx(values.repeat(2), abs=1e-15)
    assert np.abs(points.residuals).max() < 1e-13
    assert np.abs((points.points * points.directions).sum(axis=1)).max() < 1e-11
    assert points.points == pytest.approx(circle.at_lengths(points.arcs).points, abs=2e-9)
    assert (np.diff(points.arcs) > 0).all()


def test_points_on_a_stretch_that_passes_the_end_come_in_its_order():
    [circle] = trace(system(lambda x, y: [x * x + y * y - 1], x=(-2, 2), y=(-2, 2)), [(1, 0)]).branches
    points = circle.at_values("y", [-0.5, 0, 0.5], (0.75 * circle.length, 1.25 * circle.length))
    assert np.abs(points["y"]).tolist() == [0.5, 0, 0.5]
    assert (points["x"] > 0).all()
