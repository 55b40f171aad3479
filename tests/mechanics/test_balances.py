"""Twists, wrenches and the Newton-Euler equations, against the laws that they must obey."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from locuslab.plugin import mechanics

pytestmark = pytest.mark.parametrize("seed", range(5))
IN_PLANE = [2, 3, 4]  # the entries of a spatial twist or wrench that a planar one has
STEP = 1e-30


def spatial(screws):
    lifted = np.zeros((*screws.shape[:-1], 6))
    lifted[..., IN_PLANE] = screws
    return lifted


def in_space(vectors):
    return np.concatenate([vectors, np.zeros_like(vectors[..., :1])], axis=-1)


def test_the_wrench_on_a_body_is_the_rate_of_its_momentum_less_its_weight(seed):
    rng = np.random.default_rng(seed)
    (twist, twist_rate), (arm, gravity), root = (
        rng.normal(size=(2, 6)),
        rng.normal(size=(2, 3)),
        rng.normal(size=(3, 3)),
    )
    mass, inertia = rng.uniform(1, 5), root @ root.T
    turn = np.eye(3) + 1j * STEP * np.cross(np.eye(3), twist[:3])
    later, arm_later = twist + 1j * STEP * twist_rate, arm + 1j * STEP * (twist[3:] + np.cross(twist[:3], arm))
    linear = mass * (later[3:] + np.cross(later[:3], arm_later))
    momentum = np.concatenate([turn @ inertia @ turn.T @ later[:3] + np.cross(arm_later, linear), linear])
    weight = mass * np.concatenate([np.cross(arm, gravity), gravity])
    assert_allclose(
        mechanics.newton_euler(mass, inertia, arm, twist, twist_rate, gravity), momentum.imag / STEP - weight
    )


def test_the_plane_is_a_slice_of_space(seed):
    rng = np.random.default_rng(seed)
    (a, b), arms, gravity = rng.normal(size=(2, 8, 4, 3)), rng.normal(size=(8, 4, 2)), rng.normal(size=2)
    masses, inertias = rng.uniform(1, 5, (2, 4))
    tensors = inertias[:, None, None] * np.diag([0.3, 0.7, 1])
    assert_allclose(
        spatial(mechanics.newton_euler(masses, inertias, arms, a, b, gravity)),
        mechanics.newton_euler(masses, tensors, in_space(arms), spatial(a), spatial(b), in_space(gravity)),
    )
    assert_allclose(spatial(mechanics.screw_rate(a, b)), mechanics.screw_rate(spatial(a), spatial(b)))


@pytest.mark.parametrize(("angular", "linear"), [(1, 2), (3, 3)])
def test_a_wrench_has_the_power_of_its_force_and_couple(seed, angular, linear):
    rng = np.random.default_rng(seed)
    twists, couples = rng.normal(size=(9, angular + linear)), rng.normal(size=(9, angular))
    force, arms = rng.normal(size=linear), rng.normal(size=(9, linear))
    wrenches = mechanics.wrench_of(force, arms, couples)
    power = mechanics.point_velocity(twists, arms) @ force + np.vecdot(couples, twists[:, :angular])
    assert_allclose(np.vecdot(wrenches, twists), power)
    assert_allclose(mechanics.moment_about(wrenches, arms), couples)


def test_a_screw_changes_as_the_body_carries_its_axis(seed):
    spin, velocity, axis, point = np.random.default_rng(seed).normal(size=(4, 3))
    axis_later = axis + 1j * STEP * np.cross(spin, axis)
    point_later = point + 1j * STEP * (velocity + np.cross(spin, point))
    screw = np.concatenate([axis_later, np.cross(point_later, axis_later)])
    assert_allclose(mechanics.screw_rate(np.concatenate([spin, velocity]), screw.real), screw.imag / STEP)


def test_complex_stacks_are_multiplied_without_conjugation(seed):
    matrices = np.random.default_rng(seed).normal(size=(5, 3, 3, 2)) @ [1, 1j]
    a, b = matrices[:, 0], matrices[:, 1]
    assert_allclose(mechanics.matvec(matrices, a), [matrix @ vector for matrix, vector in zip(matrices, a)])
    assert_allclose(mechanics.stacked_cross(a, b), np.cross(a, b))


@pytest.mark.parametrize("redundant", [0, 3])
def test_constraint_forces_balance_the_efforts_and_self_stresses_add_none(seed, redundant):
    rng = np.random.default_rng(seed)
    scales = 10 ** rng.uniform(-3, 3, 4)
    jacobians, efforts = rng.normal(size=(6, 4 + redundant, 4)) / scales, rng.normal(size=(6, 4)) / scales
    equilibrium = mechanics.Equilibrium(jacobians, scales)
    assert equilibrium.regular.all()
    assert equilibrium.self_stresses.shape == (6, redundant, 4 + redundant)
    assert_allclose(mechanics.matvec(jacobians.mT, equilibrium.forces(efforts)), efforts)
    assert_allclose(equilibrium.self_stresses @ jacobians * scales, 0, atol=1e-13)


def test_a_singular_pose_is_flagged_and_spares_the_others(seed):
    jacobians = np.random.default_rng(seed).normal(size=(3, 4, 4))
    jacobians[1, :, 3] = jacobians[1, :, 0]
    equilibrium = mechanics.Equilibrium(jacobians, np.ones(4))
    assert equilibrium.regular.tolist() == [True, False, True]
    assert_allclose(equilibrium.inverse[::2], np.linalg.inv(jacobians[::2]))
