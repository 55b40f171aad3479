import math

import numpy as np
import pytest

from locuslab.engine import Cancelled, Control, follow_path


def circle(places, radii=1.0):
    return ((places**2).sum(axis=1) - radii**2)[:, None], 2 * places[:, None, :]


def test_each_solution_stays_on_its_own_half_of_a_circle():
    ends = follow_path(circle, [[-0.99, 0.1], [-0.99, -0.1]], [0], [0.8])
    assert ends.reached.all()
    assert ends.places == pytest.approx(np.array([[0.8, 0.6], [0.8, -0.6]]))


def test_a_solution_is_lost_at_a_fold_and_says_where():
    ends = follow_path(circle, [[0.0, 1.0]] * 2, [0], [[4.0], [0.6]])
    assert ends.reached.tolist() == [False, True]
    assert ends.progress == pytest.approx([0.25, 1], abs=1e-4)
    assert np.hypot(*ends.places.T) == pytest.approx(1)


def test_an_angle_keeps_its_turns():
    def crank(places):
        gap = places[:, 1] - 3 * places[:, 0]
        return np.sin(gap)[:, None], np.cos(gap)[:, None, None] * [-3.0, 1.0]

    ends = follow_path(crank, [[0.0, 0.0], [0.0, math.pi]], [0], [5.0])
    assert ends.places[:, 1] == pytest.approx([15, 15 + math.pi])


def test_a_narrow_gap_between_two_branches_is_not_jumped():
    def hyperbola(places):
        return (places**2 @ [-1.0, 1.0] - 1e-6)[:, None], 2 * places[:, None] * [-1.0, 1.0]

    assert follow_path(hyperbola, [[-1.0, 1.0]], [0], [0.93]).places[0] == pytest.approx([0.93, 0.93], abs=1e-5)


def test_the_held_columns_of_the_jacobian_may_be_zero():
    def without_slope(places):
        residuals, jacobians = circle(places)
        return residuals, jacobians * [0.0, 1.0]

    assert follow_path(without_slope, [[0.0, 1.0]], [0], [0.8]).places[0] == pytest.approx([0.8, 0.6])


def test_each_point_gets_its_own_arguments():
    ends = follow_path(circle, [[0.0, 1.0], [0.0, 5.0]], [0], [3.0], args=[np.array([1.0, 5.0])])
    assert ends.reached.tolist() == [False, True]
    assert ends.places[1] == pytest.approx([3, 4])


def test_a_start_that_is_near_no_solution_makes_no_progress():
    ends = follow_path(circle, [[2.0, 1.0]], [0], [0.0])
    assert ends.progress.tolist() == [0]


def test_a_path_of_no_length_is_reached():
    assert follow_path(circle, [[0.6, 0.8]], [0], [0.6]).reached.all()


def test_targets_of_the_wrong_shape_are_named():
    with pytest.raises(ValueError, match=r"targets must have the shape \(1, 1\)"):
        follow_path(circle, [[0.0, 1.0]], [0], [0.1, 0.2])


def test_cancelling_stops_the_path():
    control = Control()

    def cancelling(places):
        if places[0, 0] > 0.3:
            control.cancel()
        return circle(places)

    with pytest.raises(Cancelled):
        follow_path(cancelling, [[0.0, 1.0]], [0], [0.8], control=control)
