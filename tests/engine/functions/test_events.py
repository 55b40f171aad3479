import math

import numpy as np
import pytest

from locuslab.engine import Cancelled, Control, jacobians_at, locate_minimum, locate_zeros, trace
from support.samples import system


@pytest.fixture(scope="module")
def circle():
    return trace(system(lambda x, y: [x**2 + y**2 - 1], x=(-2, 2), y=(-2, 2)), [(1, 0)]).branches[0]


@pytest.fixture(scope="module")
def line():
    return trace(system(lambda x, y: [y], x=(0, 1), y=(-1, 1)), [(0.5, 0)]).branches[0]


def zeros_in_x(branch, function):
    return sorted(special.point["x"] for special in locate_zeros(branch, lambda at: function(at["x"])))


def test_the_hopf_point_of_the_brusselator_is_located_from_the_jacobian():
    def rates(x, y, b):
        return [2 - (b + 1) * x + x**2 * y, b * x - x**2 * y]

    [branch] = trace(system(rates, x=(0, 5), y=(0, 5), b=(1, 8)), [(2, 1, 2)]).branches
    [hopf] = locate_zeros(branch, lambda at: np.linalg.trace(jacobians_at(at)[..., :2]), "hopf")
    assert hopf.kind == "hopf"
    assert hopf.point["b"] == pytest.approx(5, abs=1e-11)
    assert np.linalg.eigvals(jacobians_at(hopf.point)[:, :2]).imag.max() == pytest.approx(2)


def test_a_jacobian_keeps_the_exponential_factor_that_tracing_divides_out():
    [branch] = trace(system(lambda x, y: [np.exp(x) * (y - x)], x=(0, 2), y=(-1, 3)), [(1, 1)]).branches
    assert jacobians_at(branch)[:, 0] == pytest.approx(np.outer(np.exp(branch["x"]), [-1, 1]))


def test_a_zero_at_the_seam_of_a_closed_branch_is_listed_once(circle):
    found = locate_zeros(circle, lambda at: at["y"])
    assert sorted(special.point["x"] for special in found) == pytest.approx([-1, 1])


def test_many_zeros_between_few_points_are_all_found(line):
    assert zeros_in_x(line, lambda x: np.cos(40 * math.pi * x)) == pytest.approx((np.arange(40) + 0.5) / 40, abs=1e-12)


def test_a_pair_of_zeros_between_two_samples_is_found(line):
    assert zeros_in_x(line, lambda x: (x - 0.3) ** 2 - 1e-10) == pytest.approx([0.3 - 1e-5, 0.3 + 1e-5], abs=1e-12)


def test_a_triple_zero_is_found(line):
    assert zeros_in_x(line, lambda x: (x - 0.3) ** 3) == pytest.approx([0.3], abs=1e-12)


def test_zeros_at_the_ends_are_found(line):
    assert zeros_in_x(line, lambda x: x * (1 - x)) == pytest.approx([0, 1])


@pytest.mark.parametrize(
    "function",
    [
        lambda x: np.tan(math.pi * (x + 0.2)) + 100 * np.sign(0.3 - x),
        lambda x: np.where(x < 0.3, -1.0, 2.0),
        lambda x: np.where(abs(x - 0.3) < 1e-4, np.nan, x - 0.3),
        lambda x: (x - 0.3) ** 2 + 1e-9,
        lambda x: 0 * x,
        lambda x: np.nan * x,
    ],
    ids=["pole", "jump", "hole", "near miss", "always zero", "undefined"],
)
def test_what_is_no_isolated_zero_is_left_out(line, function):
    assert zeros_in_x(line, function) == []


def test_a_test_function_of_the_wrong_shape_is_named(line):
    with pytest.raises(ValueError, match="one number for each"):
        locate_zeros(line, lambda at: at.points)


def test_cancelling_stops_the_location(line):
    control = Control()

    def cancelling(at):
        control.cancel()
        return at["x"] - 0.3

    with pytest.raises(Cancelled):
        locate_zeros(line, cancelling, control=control)


@pytest.mark.parametrize("tolerance", [1e-2, 1e-10])
def test_a_zero_that_is_only_touched_is_located_as_a_minimum(line, tolerance):
    point, value = locate_minimum(line, lambda at: np.abs(at["x"] - 0.377), (0, line.length), tolerance=tolerance)
    assert point["x"] == pytest.approx(0.377, abs=tolerance)
    assert value == pytest.approx(abs(point["x"] - 0.377), abs=1e-15)


def test_a_minimum_is_sought_only_where_its_function_is_defined(line):
    point, _ = locate_minimum(line, lambda at: np.where(at["x"] < 0.3, np.nan, at["x"]), (0, line.length))
    assert point["x"] == pytest.approx(0.3)


def test_a_tolerance_that_narrows_nothing_is_refused(line):
    with pytest.raises(ValueError, match="between 0 and 1"):
        locate_minimum(line, lambda at: at["x"], (0, 1), tolerance=1)
