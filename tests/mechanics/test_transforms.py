"""Vectors, rotations and rigid transforms, against scipy's, on floats, batches and symbols."""

import casadi
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import expm, logm
from scipy.spatial.transform import Rotation

from locuslab.engine.model.symbol import Symbol, expression_of
from locuslab.plugin import mechanics

pytestmark = pytest.mark.parametrize("seed", range(5))


def draw(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


def unit(vector):
    return vector / np.linalg.norm(vector)


def quaternion(rotation_vector):
    return mechanics.Quaternion.about(unit(rotation_vector), np.linalg.norm(rotation_vector))


def matrix_of(transform):
    return mechanics.homogeneous(transform.rotation.matrix(), transform.translation)


def test_vector_arithmetic_is_numpys(seed):
    a, b = draw(seed, 2, 3)
    assert_allclose(mechanics.add(a, mechanics.scale(b, 3)), a + 3 * b)
    assert_allclose(mechanics.subtract(a, b), a - b)
    assert_allclose(mechanics.dot(a, b), a @ b)
    assert_allclose(mechanics.cross(a, b), np.cross(a, b))
    assert_allclose(mechanics.cross(a[:2], b[:2]), np.cross(a, b)[2])


def test_quaternions_compose_and_rotate_as_scipys_rotations_do(seed):
    a, b, vector = draw(seed, 3, 3)
    ours, theirs = quaternion(a) @ quaternion(b).conjugate(), Rotation.from_rotvec(a) * Rotation.from_rotvec(b).inv()
    assert_allclose(ours.rotate(vector), theirs.apply(vector))
    assert_allclose(ours.matrix(), theirs.as_matrix())
    assert_allclose(ours.rotation_vector(), theirs.as_rotvec())


def test_a_rotation_vector_goes_the_short_way_round(seed):
    axis = unit(draw(seed, 3))
    assert_allclose(mechanics.Quaternion.about(axis, 2 * np.pi - 0.3).rotation_vector(), -0.3 * axis)
    assert mechanics.Quaternion().rotation_vector() == (0, 0, 0)


def test_an_euler_rotation_is_the_product_of_three_about_the_axes(seed):
    angles = draw(seed, 3)
    x, y, z = (np.array(mechanics.axis_rotation(*each)) for each in enumerate(angles))
    assert_allclose(mechanics.euler_rotation(angles), x @ y @ z)
    assert_allclose(x @ y @ z, Rotation.from_euler("XYZ", angles).as_matrix())


@pytest.mark.parametrize("about_y", [0.4, 2.5, np.pi / 2, -np.pi / 2])
def test_euler_angles_give_their_rotation_back_even_in_gimbal_lock(seed, about_y):
    x, z = 2 * draw(seed, 2)
    rotation = mechanics.euler_rotation((x, about_y, z))
    assert_allclose(mechanics.euler_rotation(mechanics.euler_angles(rotation)), rotation, atol=1e-14)


def test_joints_move_a_body_in_its_own_frame(seed):
    turn, shift, pivot, axis, point = draw(seed, 5, 3)
    start, axis = mechanics.RigidTransform(quaternion(turn), tuple(shift)), unit(axis)
    swung = pivot + Rotation.from_rotvec(0.7 * axis).apply(point - pivot)
    assert_allclose(start.rotated(pivot, axis, 0.7).apply(point), start.apply(swung))
    assert_allclose(start.translated(axis, 0.7).apply(point), start.apply(point + 0.7 * axis))
    assert_allclose(start.with_rotation(quaternion(point), pivot).apply(pivot), start.apply(pivot))


def test_the_twist_between_two_transforms_has_their_quotient_as_its_exponential(seed):
    a, b, c, d, point = draw(seed, 5, 3)
    first, second = (mechanics.RigidTransform(quaternion(turn), tuple(shift)) for turn, shift in ((a, b), (c, d)))
    spin, velocity = first.twist_to(second, point)
    generator = mechanics.homogeneous(np.cross(np.eye(3), spin), velocity - np.cross(spin, point))
    generator[3, 3] = 0
    assert_allclose(matrix_of(first) @ expm(generator), matrix_of(second), atol=1e-12)


@pytest.mark.parametrize("angle", [0, 1e-9, 1e-4, 1, 3])
def test_the_twist_is_the_logarithm_of_the_matrix_from_no_turn_to_nearly_half_of_one(seed, angle):
    axis, shift = draw(seed, 2, 3)
    moved = mechanics.RigidTransform(mechanics.Quaternion.about(unit(axis), angle), tuple(shift))
    matrix = logm(matrix_of(moved)).real
    angular, linear = mechanics.RigidTransform().twist_to(moved, (0, 0, 0))
    assert [*angular, *linear] == pytest.approx([matrix[2, 1], matrix[0, 2], matrix[1, 0], *matrix[:3, 3]], abs=1e-12)


def test_a_planar_transform_is_a_spatial_one_about_z(seed):
    (angle, _), shift, point = draw(seed, 3, 2)
    planar = mechanics.PlanarTransform.from_angle(angle, shift)
    spatial = mechanics.RigidTransform(mechanics.Quaternion.about((0, 0, 1), angle), (*shift, 0))
    assert_allclose(planar.apply(point), spatial.apply((*point, 0))[:2])
    assert_allclose(planar.apply_inverse(planar.apply(point)), point)


def formula(a, b, c):
    """Numbers that pass through every function that takes components."""
    body = mechanics.RigidTransform().rotated((a, 1, 0), (0.6, 0, 0.8), b).translated((0, 1, 0), c)
    spin, velocity = mechanics.RigidTransform().twist_to(body, (c, 0, 1))
    planar = mechanics.PlanarTransform.from_angle(a, (b, c))
    rows = mechanics.euler_rotation((a, b, c))[1], mechanics.axis_rotation(1, a)[0], body.rotation.matrix()[2]
    return [
        *spin,
        *velocity,
        *planar.apply((c, a)),
        *planar.apply_inverse((1, b)),
        *(mechanics.dot(row, spin) for row in rows),
    ]


def test_a_batch_gives_what_each_of_its_poses_does(seed):
    poses = draw(seed, 7, 3)
    assert_allclose(np.transpose(formula(*poses.T)), [formula(*pose) for pose in poses.tolist()], atol=1e-14)


def test_symbols_record_what_floats_give(seed):
    pose, x = draw(seed, 3), casadi.SX.sym("x", 3)
    recorded = casadi.vertcat(*map(expression_of, formula(*(Symbol(x[k]) for k in range(3)))))
    assert_allclose(casadi.Function("f", [x], [recorded])(pose).full().ravel(), formula(*pose), atol=1e-14)
