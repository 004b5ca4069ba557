"""Hulls are closed and convex, with whole faces, whatever the points."""

import numpy as np
import pytest
from mesh_samples import CUBE_POINTS, revolved
from pytest import approx
from scipy.sparse import coo_array, csgraph
from scipy.spatial.transform import Rotation

from physics.errors import SceneError
from physics.geometry.arrays import connected_components
from physics.geometry.polytopes import polytope_of
from physics.geometry.solids import geometry_of
from physics.model.shapes import Hull

TURN = Rotation.from_rotvec([0.3, 0.5, 0.7]).as_matrix()


def hull(points):
    return geometry_of(Hull(points=tuple(map(tuple, np.asarray(points, float).tolist()))), dummy=False)


def assert_sound(polytope):
    faces = np.split(polytope.face_vertices, polytope.face_starts[1:-1])
    sides = [(face[index - 1], corner) for face in faces for index, corner in enumerate(face)]
    assert sorted(sides) == sorted({(end, start) for start, end in sides})
    assert len(polytope.vertices) - len(sides) // 2 + len(faces) == 2
    size = np.ptp(polytope.vertices, axis=0).max()
    assert (polytope.vertices @ polytope.normals.T - polytope.offsets).max() < 1e-4 * size
    assert np.linalg.norm(polytope.normals, axis=1) == approx(1)
    assert polytope.inner_radius > 0
    for face, normal in zip(faces, polytope.normals, strict=True):
        corners = polytope.vertices[face] - polytope.vertices[face[0]]
        assert np.cross(corners, np.roll(corners, -1, axis=0)).sum(axis=0) @ normal > 0


def test_a_turned_cube_with_rounded_numbers_has_six_faces():
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 4)] * 3), axis=-1).reshape(-1, 3)
    cube = polytope_of((grid @ TURN).round(6))
    assert_sound(cube)
    assert len(cube.vertices) == 8 and np.diff(cube.face_starts).tolist() == [4] * 6
    assert cube.inner_radius == approx(0.5, abs=1e-5)


def test_many_points_become_the_128_that_matter_most():
    points = np.random.default_rng(0).normal(size=(5000, 3))
    ball = polytope_of(points / np.linalg.norm(points, axis=1, keepdims=True))
    assert_sound(ball)
    assert len(ball.vertices) == 128 and ball.inner_radius > 0.95


@pytest.mark.parametrize("seed", [*range(60), 535, 553, 1120])
def test_awkward_points_give_a_sound_hull(seed):
    random = np.random.default_rng(seed)
    points = [
        random.normal(size=(random.integers(4, 300), 3)),
        random.integers(0, 4, (40, 3)),
        revolved([(1, 0), (1, 1)], sides=random.integers(3, 200))[0],
    ][seed % 3]
    points = points + random.normal(size=points.shape) * 10.0 ** random.integers(-12, -3)
    points = points * [1, 10.0 ** random.integers(-4, 1), 1] @ TURN + 10.0 ** random.integers(0, 5)
    assert_sound(polytope_of(points))


def test_a_hull_has_the_moments_of_its_solid():
    moments = hull(CUBE_POINTS * [1, 2, 3] + 1e4).moments
    assert moments.volume == approx(6) and moments.center - 1e4 == approx([0.5, 1, 1.5])
    assert moments.spread == approx(np.diag([1, 4, 9]) * 6 / 12, abs=1e-9)


def test_scaled_moments_are_those_of_the_scaled_solid():
    points = np.random.default_rng(1).normal(size=(12, 3))
    scaled, direct = hull(points).moments.scaled((2, 3, 0.5)), hull(points * (2, 3, 0.5)).moments
    assert scaled.volume == approx(direct.volume) and scaled.center == approx(direct.center)
    assert scaled.spread == approx(direct.spread)


@pytest.mark.parametrize(
    "points",
    [
        CUBE_POINTS[:4] @ TURN,
        np.outer(range(5), [1, 2, 3]),
        np.ones((4, 3)),
        CUBE_POINTS * [1, np.nan, 1],
        CUBE_POINTS * 1e-9,
    ],
)
def test_points_that_hold_nothing_are_refused(points):
    with pytest.raises(SceneError, match=r"^points: "):
        hull(points)


@pytest.mark.parametrize("links", [0, 100, 300, 1000])
def test_groups_are_numbered_as_scipy_numbers_them(links):
    first, second = np.random.default_rng(links).integers(400, size=(2, links))
    graph = coo_array((np.ones(links), (first, second)), shape=(400, 400))
    assert np.array_equal(
        connected_components(400, first, second), csgraph.connected_components(graph, directed=False)[1]
    )
