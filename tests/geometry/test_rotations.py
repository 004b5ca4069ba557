"""Quaternions outside kernels, against SciPy's."""

import numpy as np
from pytest import approx
from scipy.spatial.transform import Rotation

from physics.geometry.rotations import nearest_rotation, quaternion_about, quaternion_from_matrix

HALF_TURNS = Rotation.from_quat([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [1, -1, 0, 0], [1, 1, 1, 1e-9]])
TURNS = Rotation.concatenate(
    [Rotation.identity(), HALF_TURNS, Rotation.from_quat(np.random.default_rng(0).normal(size=(194, 4)))]
)


def test_a_matrix_gives_its_quaternion_alone_or_in_any_array():
    matrices = TURNS.as_matrix()
    found = quaternion_from_matrix(matrices)
    assert (Rotation.from_quat(found) * TURNS.inv()).magnitude().max() < 1e-14
    assert np.linalg.norm(found, axis=1) == approx(1, abs=1e-15)
    assert np.array_equal(quaternion_from_matrix(matrices.reshape(10, 20, 3, 3)), found.reshape(10, 20, 4))
    assert np.array_equal(quaternion_from_matrix(matrices[7]), found[7])


def test_a_turn_about_an_axis_is_that_rotation_vector():
    axis, angles = np.array([2, -3, 6]) / 7, np.linspace(-3, 3, 7)
    assert quaternion_about(axis, angles) == approx(Rotation.from_rotvec(angles[:, None] * axis).as_quat(), abs=1e-15)
    assert quaternion_about(axis, 0.5) == approx(Rotation.from_rotvec(0.5 * axis).as_quat(), abs=1e-15)


def test_the_nearest_rotation_drops_stretch_and_a_mirror():
    for stretch in ([3, 2, 0.5], [3, 2, -0.5]):
        assert nearest_rotation(TURNS.as_matrix() * stretch) == approx(TURNS.as_matrix(), abs=1e-14)
