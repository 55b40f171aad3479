"""Recorded functions of many points, and stacks of small systems."""

import math
import pickle

import numpy as np
import pytest

from locuslab.engine import evaluate_lanes, record_lanes
from locuslab.plugin import Vectorised, derivative, partial_derivatives, solve_each, solve_norms


def mixture(x, p):
    a, b = x
    swing = np.sin(a * p["rate"]) * np.cos(a * p["rate"]) + np.cos(b)
    return [swing / np.sqrt(1 + b * b), np.maximum(a, abs(b)) + np.exp(-a * a), a, 2.5, 1 / (3 + b * b)]


@pytest.mark.parametrize("count", [1, 55, 56, 57, 500])
def test_a_vectorised_function_gives_what_numpy_does(count):
    x = np.random.default_rng(count).normal(size=(2, count))
    for rate in (0.5, 3.0):
        expected = np.broadcast_arrays(*mixture(x, {"rate": rate}))
        assert Vectorised(mixture, {"rate": rate})(x) == pytest.approx(np.array(expected), abs=1e-14)


def test_a_vectorised_function_keeps_the_shape_of_its_points_and_pickles():
    function = pickle.loads(pickle.dumps(Vectorised(mixture, {"rate": 1.0})))
    assert function(np.ones((2, 3, 4))).shape == (5, 3, 4)
    assert function(np.ones(2)).shape == (5,)
    assert function(np.ones((2, 0))).shape == (5, 0)


def test_a_vectorised_function_may_take_derivatives():
    def slopes(x, p):
        columns = partial_derivatives(lambda y: [y[0] * y[1], y[0], 7.0], x)
        return [derivative(np.sin, x[0]), *columns[0], *columns[1]]

    assert Vectorised(slopes)([2.0, 5.0]) == pytest.approx([math.cos(2), 5, 1, 0, 2, 0, 0])


def test_a_function_that_cannot_be_recorded_is_refused():
    with pytest.raises(TypeError, match="math module"):
        Vectorised(lambda x, p: [math.sin(x[0])])([[1.0]])


@pytest.mark.parametrize("n", [1, 2, 5, 16])
def test_a_stack_is_solved_as_lapack_solves_it(n):
    random = np.random.default_rng(n)
    matrices, sides = random.normal(size=(40, n, n)), random.normal(size=(40, n, 3))
    matrices[0] = np.eye(n)[::-1]
    kept = matrices.copy()
    assert solve_each(matrices, sides) == pytest.approx(np.linalg.solve(matrices, sides), rel=1e-8)
    assert (matrices == kept).all()


def test_a_singular_system_in_a_stack_gets_its_least_solution():
    matrices = np.tile(np.eye(2), (40, 1, 1))
    matrices[7, 1, 1] = 0
    assert solve_each(matrices, np.ones((40, 2, 1)))[6:8, :, 0].tolist() == [[1, 1], [1, 0]]


def test_norms_that_depend_on_each_other_are_solved():
    vectors = np.random.default_rng(1).normal(size=(30, 5, 4, 2))
    vectors[:, 1:] *= 0.08
    norms = solve_norms(vectors)
    totals = vectors[:, 0] + np.einsum("sj,sjik->sik", norms, vectors[:, 1:])
    assert np.linalg.norm(totals, axis=2) == pytest.approx(norms, rel=1e-11)


def test_a_norm_that_outgrows_itself_has_no_value():
    assert np.isnan(solve_norms(np.array([[[[1.0, 0.0]], [[0.0, 2.0]]]]))).all()


def test_a_closure_is_recorded_anew_for_each_vectorised_function():
    gain = [2.0]

    def scaled(x, p):
        return [gain[0] * x[0]]

    assert Vectorised(scaled)([3.0]) == [6.0]
    gain[0] = 5.0
    assert Vectorised(scaled)([3.0]) == [15.0]


def test_a_tape_refuses_the_wrong_number_of_inputs():
    with pytest.raises(ValueError, match="takes 2 inputs"):
        evaluate_lanes(record_lanes(lambda x: [x[0] * x[1]], 2), np.ones((9, 4)))


def test_systems_may_be_given_as_lists():
    assert solve_each(np.tile(2 * np.eye(2), (20, 1, 1)), [[[2.0], [4.0]]] * 20)[-1].tolist() == [[1], [2]]
