import numpy as np
import pytest
from pytest import approx

import physics
import scenes
from app.cli import main


def wedge(**keys):
    return physics.Rigid(name="a", shapes=[physics.Wedge(size=(4, 1, 2))], **keys)


def test_a_wedge_has_the_volume_centre_and_slope_of_half_a_box():
    world = physics.World()
    body = world.add(wedge())
    assert body.volume == approx(4) and body.center_of_mass == approx([-4 / 6, -1 / 6, 0])
    hit = world.raycast((1, 5, 0), (0, -1, 0))
    assert hit.point[1] == approx(-0.25) and hit.normal == approx(np.array([1, 4, 0]) / 17**0.5)
    body.shapes[0].size = (2, 1, 2)
    assert body.volume == approx(2)


def test_a_wedge_breaks_and_goes_through_gltf(tmp_path):
    world = physics.World()
    world.add(wedge()).type = "fracture"
    scenes.save(world.to_scene(), tmp_path / "ramp.json")
    assert main(["convert", str(tmp_path / "ramp.json"), str(tmp_path / "ramp.glb")]) == 0
    assert physics.World(scenes.load(tmp_path / "ramp.glb"))["a"].volume == approx(4)
    world["a"].break_at((0, 0, 0), (0, -1, 0))
    assert sum(piece.volume for piece in world["a"].pieces) == approx(4, rel=1e-3)


@pytest.mark.parametrize("route", [["dummy"], ["rigid"], ["rigid", "dummy"], ["dummy", "rigid", "dummy"]])
def test_a_change_of_type_and_back_loses_nothing_even_through_a_file(route, tmp_path):
    world = physics.World()
    world.add(physics.Fracture(name="a", density=2500, pattern="crack", piece_count=48, locked=["x"], drag=2))
    before = world.to_scene()
    for kind in route:
        world["a"].type = kind
    scenes.save(world.to_scene(), tmp_path / "changed.json")
    world = physics.World(scenes.load(tmp_path / "changed.json"))
    world["a"].type = "fracture"
    assert world.to_scene() == before


def test_a_key_that_is_edited_meanwhile_keeps_its_new_value():
    world = physics.World()
    pane = world.add(physics.Fracture(name="a", density=2500, piece_count=48))
    pane.type = "rigid"
    pane.mass = 3
    pane.type = "fracture"
    assert (pane.mass, pane.piece_count) == (approx(3), 48)
