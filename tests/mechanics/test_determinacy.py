"""Mobility, redundant constraints and determined reactions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from locuslab.plugin import mechanics


@pytest.mark.parametrize("seed", range(20))
def test_the_counts_and_the_motions_follow_from_the_rank(seed):
    rng = np.random.default_rng(seed)
    independent, mobility, redundant = rng.integers(0, 4, 3)
    rows, columns = independent + redundant, independent + mobility
    jacobian = rng.normal(size=(rows, independent)) @ rng.normal(size=(independent, columns))
    motions = mechanics.free_motions(jacobian)
    assert mechanics.count_constraints(jacobian) == (mobility, redundant)
    assert_allclose(motions @ motions.T, np.eye(mobility), atol=1e-13)
    assert_allclose(jacobian @ motions.T, 0, atol=1e-13)


def test_the_tolerance_is_absolute():
    assert mechanics.rank(np.diag([1e6, 1e-7, 1e-9])) == 2
    assert mechanics.rank(np.diag([1e6, 1e-7, 1e-9]), 1e-6) == 1


@pytest.mark.parametrize("seed", range(5))
def test_a_beam_on_two_pins_has_its_lifts_determined_but_not_its_thrusts(seed):
    rng = np.random.default_rng(seed)
    span, share, (push, weight) = rng.uniform(1, 3), rng.uniform(), rng.normal(size=2)
    pins, directions = np.repeat([[0, 0], [span, 0]], 2, axis=0), np.tile(np.eye(2), (2, 1))
    equilibrium = mechanics.Equilibrium(mechanics.wrench_of(directions, pins)[None], np.ones(3))
    load = mechanics.wrench_of(np.array([[push, -weight]]), np.array([share * span, 0]))
    forces, stresses = equilibrium.forces(-load), equilibrium.self_stresses
    assert_allclose(mechanics.determined(forces, stresses), [[np.nan, (1 - share) * weight, np.nan, share * weight]])
    both_thrusts = np.array([1, 0, 1, 0])
    assert_allclose(mechanics.determined(forces @ both_thrusts, stresses @ both_thrusts), [-push])
