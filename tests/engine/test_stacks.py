"""Resting contact: towers, great loads, seams and triangle meshes."""

import numpy as np
import pytest
from bench_top import (
    G,
    axes,
    box,
    capsule,
    cylinder,
    dummy,
    floor,
    hull,
    make,
    norm,
    revolved,
    rigid,
    run,
    slope,
    sphere,
    terrain,
    tilt,
    trace,
)
from pytest import approx

OCTAGON = [(0.3 * np.cos(a), y, 0.3 * np.sin(a)) for a in np.arange(8) * np.pi / 4 for y in (-0.2, 0.2)]
# Each is 0.4 m tall as it lies.
SOLIDS = {
    "box": box(0.5, 0.4, 0.5),
    "ball": sphere(0.2),
    "drum": cylinder(0.3, 0.4),
    "prism": hull(OCTAGON),
    "log": cylinder(0.2, 0.6, rotation=[90, 0, 0]),
    "capsule": capsule(0.2, 0.5, rotation=[90, 0, 0]),
}


@pytest.mark.parametrize("under", SOLIDS)
@pytest.mark.parametrize("over", SOLIDS)
def test_every_shape_rests_on_every_other(over, under):
    world = run(make(dummy("under", SOLIDS[under], (0, -0.2, 0)), rigid("a", SOLIDS[over], (0, 0.25, 0))), 1.5)
    assert world["a"].position == approx([0, 0.2, 0], abs=0.002)
    assert world["a"].frozen


@pytest.mark.parametrize(("count", "side"), [(20, 1), (6, 0.016), (5, 20)])
def test_a_tower_stands_for_a_minute(count, side):
    cubes = [rigid(f"c{i}", box(side), (0, (i + 0.5) * side, 0)) for i in range(count)]
    top = run(make(floor(), *cubes, freezing=False), 60)[f"c{count - 1}"]
    assert top.position[1] == approx((count - 0.5) * side, rel=0.005)
    assert norm(top.position[[0, 2]]) < 0.01 * side


@pytest.mark.parametrize("drop", [0, 0.3, 2])
def test_a_light_cube_carries_one_a_thousand_times_heavier(drop):
    world = make(
        floor(),
        rigid("a", box(1), (0, 0.5, 0), mass=1),
        rigid("b", box(1), (0.1, 1.5 + drop, 0), mass=1000),
        freezing=False,
    )
    assert run(world, 5)["b"].position == approx([0.1, 1.5, 0], abs=0.005)
    assert sum(contact.force for contact in world.contacts if contact.b == "floor") == approx(1001 * G, rel=0.01)


def test_taking_a_great_load_off_throws_nothing():
    cubes = [rigid(f"c{i}", box(1), (0, i + 0.5, 0), mass=1000 if i == 3 else 1) for i in range(4)]
    world = run(make(floor(), *cubes), 3)
    world["c3"].mass = 1
    assert trace(world, 1, lambda: world["c3"].position[1]).max() < 3.505


def test_bodies_added_inside_each_other_part_gently():
    shapes = [box(1), box(1), cylinder(0.5, 1), sphere(0.5)]
    world = make(floor(), *[rigid(f"c{i}", shape, (0.1 * i, 0.5, 0.05 * i)) for i, shape in enumerate(shapes)])
    assert trace(world, 4, lambda: max(body.speed for body in world.bodies)).max() < 4
    places = world.poses()[:, :3]
    assert (norm(places[:, None] - places) + np.eye(4)).min() > 0.99


def test_one_body_can_carry_more_contacts_than_there_are_colours():
    dice = [rigid(f"d{i}", box(0.2), (i % 10 * 0.3 - 1.35, 0.3, i // 10 * 0.3 - 1.35)) for i in range(100)]
    world = run(make(floor(), rigid("tray", box(4, 0.2, 4), (0, 0.1, 0)), *dice, freezing=False), 2)
    assert world.poses()[1:, 1] == approx(0.3, abs=0.002)


@pytest.mark.parametrize("speed", [0.3, 8])
@pytest.mark.parametrize("name", SOLIDS)
@pytest.mark.parametrize("ground", ["tiles", "triangles"])
def test_nothing_catches_on_a_seam(ground, name, speed, tmp_path):
    tiles = [dummy(f"t{i} {j}", box(0.5), (i / 2, -0.25, j / 2)) for i in range(-1, 8) for j in (-1, 0, 1)]
    ground = tiles if ground == "tiles" else [dummy("ground", terrain(tmp_path / "flat.obj", lambda x, z: 0, 4, 31))]
    world = make(*ground, rigid("a", SOLIDS[name], (0, 0.2, 0), friction=0, velocity=[speed, 0, speed / 20]))
    assert run(world, 3 / speed)["a"].velocity == approx([speed, 0, speed / 20], abs=0.002)
    assert tilt(world["a"]) < 0.1


def test_a_box_at_rest_against_a_seam_can_be_pushed_over_it():
    tiles = [dummy(f"t{i}", box(1), (i, -0.5, 0)) for i in range(4)]
    world = make(*tiles, rigid("a", box(1), (0, 0.5, 0), friction=0, mass=1, force=[1, 0, 0]))
    assert run(world, 2)["a"].velocity[0] == approx(2, rel=0.001)


def test_a_ball_rolls_down_a_mesh_slope_at_the_textbook_rate(tmp_path):
    ground = dummy("ground", terrain(tmp_path / "flat.obj", lambda x, z: 0))
    world = run(make(ground, rigid("a", sphere(0.1), (-8, 0.1, 0.07)), gravity=slope(15, 10)), 3)
    assert world["a"].speed / 3 == approx(5 / 7 * G * np.sin(np.radians(15)), rel=0.002)


def test_a_ball_crosses_a_mesh_valley_with_most_of_its_height(tmp_path):
    ground = dummy("ground", terrain(tmp_path / "valley.obj", lambda x, z: 0.1 * x * x, 4, 81))
    world = make(ground, rigid("a", sphere(0.2), (-3, 1.135, 0.03), friction=0))
    path = trace(world, 2.7, lambda: world["a"].position)
    assert 2.85 < path[:, 0].max() < 3.01
    assert abs(path[:, 2] - 0.03).max() < 0.01


def test_a_ball_stays_in_a_dropped_bowl(tmp_path):
    bowl = revolved(tmp_path / "bowl.obj", [(0, 0), (0.8, 0), (1, 0.8), (0.85, 0.8), (0.68, 0.15), (0, 0.15)])
    world = run(make(floor(), rigid("bowl", bowl, (0, 0.2, 0)), rigid("a", sphere(0.15), (0.1, 1.5, 0))), 4)
    assert world["a"].position[1] == approx(0.3, abs=0.03)


def test_ten_kilometres_away_it_is_the_same():
    def end(x):
        world = make(
            floor(),
            rigid("a", box(0.4, 0.1, 0.4), (x, 0.05, x), velocity=[3, 0, 0]),
            rigid("b", box(0.2), (x, 0.2, x), velocity=[3, 0, 0]),
        )
        return run(world, 2).poses()[:, :3] - [x, 0, x]

    assert end(10_000) == approx(end(0), abs=1e-4)


def test_layers_switches_and_immovable_bodies():
    world = make(
        floor(layers=["ground"]),
        rigid("ghost", sphere(0.5), (0, 0.5, 0), collides_with=["other"]),
        rigid("solid", sphere(0.5), (3, 0.5, 0), collides_with=["ground"]),
        rigid("pinned", box(1), (6, 3, 0), immovable=True),
        rigid("off", box(1), (6, 5, 0), enabled=False),
    )
    run(world, 1)
    assert [body.position[1] for body in world.bodies[1:]] == approx([0.5 - G / 2, 0.5, 3, 5], abs=0.001)
    world["off"].enabled = True
    assert run(world, 2)["off"].position[1] == approx(4, abs=0.002)
    world["pinned"].immovable = False
    assert run(world, 2)["off"].position[1] == approx(1.5, abs=0.003)


@pytest.mark.parametrize("ground", [floor(), dummy("floor", box(9, 1, 9), (0, -0.5, 0))], ids=["plane", "box"])
def test_a_pebble_of_many_faces_rocks_to_rest_without_a_corner_sinking(ground):
    """Only the lowest face gave points, so the corners beside it sank, and were pushed out, over and over."""
    directions = np.random.default_rng(1).normal(size=(100, 3))
    points = directions / norm(directions)[:, None] * [0.3, 0.12, 0.2]
    world = make(ground, rigid("a", hull(points), (0, 0.17, 0), rotation=[10, 0, 15]))
    lowest = trace(run(world, 0.5), 5, lambda: (points @ axes(world["a"])[1]).min() + world["a"].position[1])
    assert lowest.min() > -3e-4 and world["a"].frozen
