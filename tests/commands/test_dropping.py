"""A dropped mesh arrives upright, at a usable size, and in a free place."""

import numpy as np
import pytest
import trimesh
from mesh_samples import CUBE_FACES, CUBE_POINTS, write_obj
from pytest import approx
from skin_samples import dog, person, write_skin

import scenes
from app.dropping import body_for_mesh, half_extents, with_dropped

FLOOR = {"type": "dummy", "position": [0, -3, 0], "shapes": [{"type": "plane"}]}


def dropped(tmp_path, *bodies):
    return with_dropped(scenes.from_dict({"bodies": bodies}), write_obj(tmp_path / "a.obj")).bodies[-1]


@pytest.mark.parametrize(("given", "length"), [(0.001, 1), (0.5, 0.5), (3, 3), (250, 1)])
def test_a_mesh_keeps_its_size_if_that_is_usable(tmp_path, given, length):
    body = body_for_mesh(write_obj(tmp_path / "my.crate.obj", (CUBE_POINTS + 7) * given), {"my.crate"})
    assert body.name == "my.crate 2" and half_extents(body) == approx(length / 2)


def test_declared_units_and_axes_are_obeyed(tmp_path):
    trimesh.Trimesh(CUBE_POINTS * [200, 400, 1500] + 50, CUBE_FACES).export(tmp_path / "post.3mf")
    assert half_extents(body_for_mesh(tmp_path / "post.3mf", ())) == approx([0.1, 0.75, 0.2])


def test_meshes_land_in_the_pool_clear_of_each_other(tmp_path):
    scene = scenes.load("pool")
    for _ in range(4):
        scene = with_dropped(scene, write_obj(tmp_path / "a.obj"))
        x, y, z = scene.bodies[-1].position
        assert abs(x) < 5.5 and abs(z) < 3.5 and 0.5 < y < 1
        others = np.array([body.position for body in scene.bodies[:-1] if hasattr(body, "mass")])
        assert abs(others - (x, y, z))[:, ::2].max(axis=1).min() > 1


def test_a_mesh_is_made_to_fit_a_small_tank(tmp_path):
    body = dropped(tmp_path, {"type": "water", "tank": True, "size": [0.5, 0.3, 0.4], "position": [5, 1, 0]})
    assert half_extents(body).max() < 0.15 and body.position == approx((5, 1.15, 0), abs=0.02)


def test_without_water_it_lands_on_free_ground(tmp_path):
    wall = {"type": "dummy", "position": [0, -3, 0], "rotation": [0, 0, 90], "shapes": [{"type": "plane"}]}
    x, y, z = dropped(tmp_path, FLOOR, wall, {"type": "rigid", "position": [-1, -2.5, 0]}).position
    assert y == approx(-2.35) and x < -0.5 and max(abs(x + 1), abs(z)) > 1


def test_without_a_plane_it_lands_on_a_dummy(tmp_path):
    table = {"type": "dummy", "position": [20, 4, 0], "shapes": [{"type": "box", "size": [6, 1, 6]}]}
    assert dropped(tmp_path, table).position == approx((20, 5.15, 0))


@pytest.mark.parametrize(
    ("bones", "factor", "height", "masses"),
    [(person, 1, 1.8, (55, 95)), (person, 100, 1.75, (50, 90)), (dog, 100, 0.8, (20, 45))],
)
def test_a_skinned_file_becomes_a_ragdoll_of_a_likely_size_and_mass(tmp_path, bones, factor, height, masses):
    sized = {name: (parent, *(np.multiply(part, factor) for part in rest)) for name, (parent, *rest) in bones().items()}
    scene = with_dropped(scenes.from_dict({"bodies": [FLOOR]}), write_skin(tmp_path / "a.glb", sized, packed=True))
    body = scene.bodies[-1]
    assert body.height == approx(height, rel=0.05) and masses[0] < body.mass < masses[1]
    assert -3 < body.position[1] < -2.3 and half_extents(body)[1] == approx(body.height, rel=0.01)


def test_a_mesh_does_not_land_in_a_ragdoll(tmp_path):
    x, _, z = dropped(tmp_path, FLOOR, {"type": "ragdoll", "position": [0, -3, 0]}).position
    assert max(abs(x), abs(z)) > 0.6
