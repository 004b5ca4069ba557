"""Whatever triangles a file holds become a solid of the right volume, with parts that keep its hollows."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from mesh_samples import BOWL, CUBE_FACES, CUBE_POINTS, joined, revolved, write_obj
from pytest import approx

from physics.geometry import convex_parts, unions
from physics.geometry.mesh_files import load_mesh
from physics.geometry.solids import geometry_of
from physics.model.shapes import Box, Mesh

CUBE = CUBE_POINTS, CUBE_FACES
INWARD = CUBE_FACES[:, ::-1]
SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]]), np.array([[0, 1, 2], [0, 2, 3]])
LOOSE = CUBE_POINTS[CUBE_FACES].reshape(-1, 3), np.arange(36).reshape(-1, 3)
VOLUMES = {
    "inside out": ((CUBE_POINTS, INWARD), 1),
    "mixed winding": ((CUBE_POINTS, np.concatenate([CUBE_FACES[:5], INWARD[5:]])), 1),
    "unwelded": (LOOSE, 1),
    "cracked": ((LOOSE[0] + np.random.default_rng(0).uniform(-1e-5, 1e-5, (36, 3)), LOOSE[1]), 1),
    "a face missing": ((CUBE_POINTS, CUBE_FACES[2:]), 1),
    "given twice": (joined(CUBE, CUBE), 1),
    "two-sided": (joined(CUBE, (CUBE_POINTS, INWARD)), 1),
    "with a cavity": (joined(CUBE, (CUBE_POINTS / 2 + 0.25, INWARD)), 7 / 8),
    "beside an inward twin": (joined(CUBE, (CUBE_POINTS + 2, INWARD)), 2),
    "sharing a face": (joined(CUBE, (np.add(CUBE_POINTS, [1, 0, 0]), CUBE_FACES)), 2),
    "sharing an edge": (joined(CUBE, (np.add(CUBE_POINTS, [1, 1, 0]), CUBE_FACES)), 2),
    "with an inner wall": (joined((CUBE_POINTS, CUBE_FACES), (np.add(CUBE_POINTS, [1, 0, 0]), CUBE_FACES[2:])), 2),
    "far from the origin": ((CUBE_POINTS + 1e6, CUBE_FACES), 1),
    "a sheet": (SQUARE, 0.01),
    "a two-sided sheet": ((SQUARE[0], np.array([[0, 1, 2], [0, 2, 3], [1, 0, 3], [1, 3, 2]])), 0.01),
}


def solid(path, mesh, collision="auto", dummy=False):
    return geometry_of(Mesh(file=str(write_obj(path / "mesh.obj", *mesh)), collision=collision), dummy)


def holds(geometry, *point):
    return any((part.normals @ point <= part.offsets + 1e-9).all() for part in geometry.parts)


@pytest.mark.parametrize("name", VOLUMES)
def test_a_flawed_mesh_has_the_volume_meant(tmp_path, name):
    mesh, volume = VOLUMES[name]
    geometry = solid(tmp_path, mesh, "hull")
    assert geometry.moments.volume == approx(volume, rel=1e-3)
    assert np.linalg.eigvalsh(geometry.moments.spread).min() > 0
    corners = geometry.surface.vertices[geometry.surface.triangles]
    assert np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).sum(axis=0) == approx(0, abs=1e-9)


def test_repairs_are_reported(tmp_path):
    assert load_mesh(write_obj(tmp_path / "whole.obj")).notices == ()
    assert "holed.obj: it has holes" in load_mesh(write_obj(tmp_path / "holed.obj", faces=CUBE_FACES[2:])).notices[0]
    assert "open sheets" in load_mesh(write_obj(tmp_path / "sheet.obj", *SQUARE)).notices[0]


def test_convex_shells_are_their_own_parts(tmp_path):
    geometry = solid(tmp_path, joined(CUBE, (CUBE_POINTS + 2, CUBE_FACES)))
    assert [len(part.normals) for part in geometry.parts] == [6, 6]


def test_a_bowl_keeps_its_base_its_floor_and_its_hollow_and_is_made_once(tmp_path, monkeypatch):
    monkeypatch.setattr(convex_parts, "cache_folder", lambda: tmp_path / "cache")
    bowl = solid(tmp_path, revolved(BOWL))
    corners = np.concatenate([part.vertices for part in bowl.parts])
    assert (corners[:, 1].min(), corners[:, 1].max()) == approx((0, 0.8), abs=1e-9)
    for x, z in np.random.default_rng(0).uniform(-0.25, 0.25, (30, 2)):
        assert holds(bowl, x, 0.001, z) and holds(bowl, x, 0.149, z) and not holds(bowl, x, 0.16, z)
    assert all(holds(bowl, 0.85 * np.cos(angle), 0.5, 0.85 * np.sin(angle)) for angle in np.arange(0, 6.3, 0.05))

    monkeypatch.delattr(subprocess, "run")
    again = solid(tmp_path / "elsewhere", revolved(BOWL))
    assert again is not bowl and again.key == bowl.key
    assert [part.vertices.tobytes() for part in again.parts] == [part.vertices.tobytes() for part in bowl.parts]


def test_a_bowl_with_one_side_is_a_thin_bowl(tmp_path):
    bowl = solid(tmp_path, revolved(BOWL[:3], closed=False))
    assert bowl.moments.volume == approx(0.02 * (np.pi * 0.8**2 + np.pi * 1.8 * np.hypot(0.2, 0.8)), rel=0.2)
    assert holds(bowl, 0.1, 0, 0.1) and not holds(bowl, 0.1, 0.1, 0.1)


def test_a_dummy_collides_by_its_triangles_less_the_useless_ones(tmp_path):
    points = np.concatenate([SQUARE[0], [[0.5, 0, 0]]])
    geometry = solid(tmp_path, (points, np.array([[0, 1, 2], [0, 2, 3], [3, 2, 0], [0, 4, 1], [1, 1, 2]])), dummy=True)
    assert (
        geometry.parts == ()
        and geometry.triangle_mesh.triangles.shape == (2, 3)
        and len(geometry.triangle_mesh.vertices) == 4
    )


def test_a_long_cut_for_another_thread_is_made_in_a_child_process_and_comes_out_the_same(monkeypatch):
    pieces = tuple((Box(position=(0.4 * at, 0.1 * at, 0.0)), None) for at in range(3))
    here = unions._union.__wrapped__(pieces)
    monkeypatch.setattr(unions, "_WORTH_A_CHILD", 0)
    monkeypatch.delattr(unions, "Manifold")
    with ThreadPoolExecutor(1) as thread:
        there = thread.submit(unions._union.__wrapped__, pieces).result()
    for ours, theirs in zip((here.surface, *here.remainders[1:]), (there.surface, *there.remainders[1:]), strict=True):
        assert np.array_equal(ours.vertices[ours.triangles], theirs.vertices[theirs.triangles])
