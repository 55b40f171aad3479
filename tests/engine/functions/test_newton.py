import math

import numpy as np
import pytest

from locuslab.engine import Cancelled, Control, correct, sensitivities


def circle(places, radii=1.0):
    return ((places**2).sum(axis=1) - radii**2)[:, None], 2 * places[:, None, :]


def arctan(places):
    return np.arctan(places), 1 / (1 + places[:, None] ** 2)


def test_a_held_variable_keeps_its_value_and_the_other_is_solved():
    starts = np.array([[0.6, 2.0], [0.8, -0.1]])
    found = correct(circle, starts, held=[0])
    assert found.converged.all()
    assert found.places == pytest.approx(np.array([[0.6, 0.8], [0.8, -0.6]]), abs=1e-15)
    assert starts.tolist() == [[0.6, 2.0], [0.8, -0.1]]


def test_with_too_few_equations_the_steps_are_the_shortest():
    assert correct(circle, [[3.0, 4.0]]).places[0] == pytest.approx([0.6, 0.8], abs=1e-15)


def test_the_scales_say_which_step_is_shortest():
    def line(places):
        return places.sum(axis=1, keepdims=True) - 10, np.ones((len(places), 1, 2))

    assert correct(line, [[0.0, 0.0]], scales=[1, 3]).places[0] == pytest.approx([1, 9])


@pytest.mark.parametrize(("other", "converges"), [(1.0, True), (3.0, False)])
def test_redundant_equations_are_fitted_and_converge_only_if_they_agree(other, converges):
    found = correct(lambda x: (x - [1.0, other], np.ones((len(x), 2, 1))), [[7.0]])
    assert found.places[0, 0] == pytest.approx((1 + other) / 2)
    assert found.converged[0] == converges


def test_points_that_fail_do_not_disturb_the_others():
    found = correct(circle, [[2.0, 1.0], [0.5, 0.0], [0.6, np.nan], [0.6, 1.0]], held=[0])
    assert found.converged.tolist() == [False, False, False, True]
    assert found.places[3, 1] == pytest.approx(0.8)


def test_each_point_gets_its_own_arguments():
    found = correct(circle, [[0.0, 1.0]] * 3, held=[0], args=[np.array([1.0, 500.0, 2.0])])
    assert found.places[:, 1] == pytest.approx([1, 500, 2])


def test_no_step_is_longer_than_allowed():
    found = correct(circle, [[0.0, 9.0]], held=[0], scales=2, max_step=0.25, max_iterations=3)
    assert found.places[0, 1] == pytest.approx(7.5)
    assert not found.converged[0]


def test_damping_converges_where_whole_steps_diverge():
    assert correct(arctan, [[2.0], [0.5]], max_iterations=6).converged.tolist() == [False, True]
    assert correct(arctan, [[2.0], [0.5], [-30.0]], damped=True).converged.all()


def test_keeping_the_orientation_gives_the_root_on_the_same_side_of_a_fold():
    def sine(places):
        return np.sin(places), np.cos(places)[:, None]

    start = [[1.345]]  # a whole step lands beside -π
    assert correct(sine, start, damped=True).places[0, 0] == pytest.approx(-math.pi)
    assert correct(sine, start, keep_orientation=True).places[0, 0] == pytest.approx(0, abs=1e-12)


def test_a_singular_solution_converges_by_its_residuals():
    assert not correct(circle, [[1.0, 1.0]], held=[0]).converged[0]
    assert correct(circle, [[1.0, 1.0]], held=[0], residual_tolerance=1e-12).converged[0]


def test_no_points_give_no_points():
    assert correct(circle, np.zeros((0, 2))).places.shape == (0, 2)


def test_sensitivities_are_the_derivatives_by_the_held_variables():
    found = correct(circle, [[0.6, 1.0]], held=[0])
    assert sensitivities(found.jacobians, [0])[0, :, 0] == pytest.approx([1, -0.75])


@pytest.mark.parametrize(
    ("places", "options", "words"),
    [
        ([1.0, 2.0], {}, "give one point as"),
        ([[1.0, 2.0]], {"held": [2]}, "columns from 0 to 1"),
        ([[1.0, 2.0]], {"held": [0, 0]}, "different columns"),
        ([[1.0, 2.0]], {"scales": [1, 0]}, "positive"),
        ([[1.0, 2.0]], {"max_step": 0}, "positive"),
        ([[1.0, 2.0]], {"args": [np.ones(2)]}, "a row for each"),
    ],
)
def test_a_wrong_argument_is_named(places, options, words):
    with pytest.raises(ValueError, match=words):
        correct(circle, places, **options)


def test_a_jacobian_of_the_wrong_shape_is_named():
    with pytest.raises(ValueError, match=r"Jacobians of shape \(1, equations, 2\)"):
        correct(lambda x: (x[:, :1], x), [[1.0, 2.0]])


def test_cancelling_stops_the_iteration():
    control = Control()

    def cancelling(places):
        control.cancel()
        return circle(places)

    with pytest.raises(Cancelled):
        correct(cancelling, [[3.0, 4.0]], control=control)
