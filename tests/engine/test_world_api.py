"""Mass properties, live handles, queries and their refusals."""

import numpy as np
import pytest
from bench_top import (
    WEIGHTLESS,
    G,
    box,
    capsule,
    cylinder,
    dummy,
    floor,
    hull,
    make,
    rigid,
    run,
    sphere,
    terrain,
    water,
)
from pytest import approx

import physics

PI = np.pi


@pytest.mark.parametrize(
    ("shape", "volume", "moments"),
    [
        (sphere(0.5), PI / 6, [0.1] * 3),
        (box(1, 2, 3), 6, [13 / 12, 10 / 12, 5 / 12]),
        (box(1, 2, 3, rotation=[0, 90, 0]), 6, [5 / 12, 10 / 12, 13 / 12]),
        (cylinder(0.5, 2), PI / 2, [4.75 / 12, 0.125, 4.75 / 12]),
        (capsule(0.5, 1), 5 * PI / 12, [0.3025, 0.115, 0.3025]),
    ],
)
def test_mass_and_inertia_come_from_the_shape(shape, volume, moments):
    body = make(rigid("a", shape, density=800))["a"]
    assert (body.volume, body.mass, body.density) == (approx(volume), approx(800 * volume), 800)
    assert body.inertia / body.mass == approx(np.diag(moments), abs=1e-12)


def test_shapes_add_up_by_the_parallel_axis_rule_and_keep_their_balance():
    body = make(rigid("a", [box(1), box(1, position=[2, 2, 0], mass=3)], density=1))["a"]
    tensor = np.eye(3) * 4 / 6 + [[3, -3, 0], [-3, 3, 0], [0, 0, 6]]
    assert (body.mass, body.center_of_mass, body.inertia) == (approx(4), approx([1.5, 1.5, 0]), approx(tensor))
    body.density = 6
    assert (body.mass, body.center_of_mass, body.inertia) == (approx(12), approx([1.5, 1.5, 0]), approx(3 * tensor))


def test_mass_properties_set_by_hand_decide_what_an_impulse_does():
    body = make(rigid("a", box(1), mass=2, center_of_mass=[0.3, 0, 0], inertia=[1, 2, 2.5]), gravity=WEIGHTLESS)["a"]
    body.add_impulse([0, 1, 0], at=[0, 0, 0])
    assert (body.velocity, body.angular_velocity) == (approx([0, 0.5, 0]), approx([0, 0, -0.3 / 2.5]))


@pytest.mark.parametrize(("key", "mass"), [("mass", 10), ("density", 80)])
def test_resizing_keeps_whichever_was_set_last_and_the_pose(key, mass):
    world = make(rigid("a", box(1), velocity=[1, 0, 0]))
    setattr(world["a"], key, 10)
    run(world, 1)["a"].shapes[0].size = (2, 2, 2)
    assert (world["a"].mass, world["a"].position) == (approx(mass), approx([1, -G / 2, 0]))


def test_shapes_can_be_added_while_it_runs():
    world = run(make(floor(), rigid("a", box(1), (0, 0.5, 0)), rigid("b", box(1), (3, 0.5, 0))), 1)
    world["a"].shapes = [*world["a"].shapes, physics.Box(position=(0, -1, 0))]
    assert run(world, 3).poses()[:, 1] == approx([1.5, 0.5], abs=0.002)
    assert world["a"].shapes[1] == physics.Box(position=(0, -1, 0))


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("mass", 0),
        ("mass", float("nan")),
        ("density", float("inf")),
        ("drag", -1),
        ("restitution", 1.5),
        ("drag_model", "unreal"),
        ("velocity", [1, 2]),
        ("mass", "heavy"),
        ("name", "floor"),
        ("name", "world"),
        ("name", ""),
        ("frozen", True),
        ("shapes", []),
        ("rotation", [0, 0, 0, 0]),
        ("inertia", [1, 1, -1]),
        ("fricton", 1),
        ("visual", "lost.obj"),
        ("shapes", [physics.Plane()]),
        ("shapes", [physics.Mesh(file="lost.obj")]),
        ("layers", [str(n) for n in range(70)]),
    ],
)
def test_a_bad_value_is_named_and_changes_nothing(key, value):
    world = make(floor(), rigid("a", box(1), (0, 2, 0), mass=3))
    before = world.to_scene()
    with pytest.raises(physics.SceneError, match=key):
        setattr(world["a"], key, value)
    assert world.to_scene() == before
    assert run(world, 2)["a"].position[1] == approx(0.5, abs=0.002)


@pytest.mark.parametrize(
    ("call", "word"),
    [
        (lambda world: world["crat"], 'Did you mean "crate"'),
        (lambda world: world.remove("nothing"), "nothing"),
        (lambda world: world.add(physics.Rigid(name="crate")), "taken"),
        (lambda world: world.step(-1), "count"),
        (lambda world: world.step(0.5), "count"),
        (lambda world: world.raycast([0, 0, 0], [0, 0, 0]), "direction"),
        (lambda world: world["crate"].add_force([1, np.nan, 0]), "force"),
        (lambda world: world.restore(None), "snapshot"),
        (lambda world: world["crate"].add_force(None), "force"),
        (lambda world: world.add(physics.Rigid(shapes=[physics.Box(size=(1e6, 1e6, 1e6))])), "mass"),
    ],
)
def test_a_bad_call_is_refused_with_its_cause(call, word):
    with pytest.raises(physics.SceneError, match=word):
        call(make(rigid("crate", box(1))))


def test_a_handle_follows_a_rename_and_knows_when_its_body_is_gone():
    world = physics.World()
    first = world.add(physics.Rigid())
    first.name = "renamed"
    assert world["renamed"] == first and "rigid" not in world
    world.remove("renamed")
    world.add(physics.Rigid(name="renamed"))
    with pytest.raises(physics.SceneError, match="no longer"):
        first.mass = 2
    with pytest.raises(physics.SceneError, match="no longer"):
        _ = first.mass


def test_bodies_keep_the_scenes_order_when_slots_are_reused():
    world = make(floor(), *[rigid(name, sphere(0.1), (x, 5, 0)) for x, name in enumerate("abc")])
    world.remove("a")
    world.add(physics.Rigid(name="d", position=(7, 5, 0)))
    assert [body.name for body in world.bodies] == ["floor", "b", "c", "d"]
    assert world.poses()[:, 0].tolist() == [1, 2, 7]


@pytest.mark.parametrize(
    ("shape", "height", "normal"),
    [
        (sphere(1), 0.8, (0.6, 0.8, 0)),
        (box(2), 1, (0, 1, 0)),
        (capsule(1, 2), 1.8, (0.6, 0.8, 0)),
        (cylinder(1, 2, rotation=[90, 0, 0]), 0.8, (0.6, 0.8, 0)),
        (hull([(0, 1, 1), (0, 1, -1), (1, 0, 0), (0, 0, 0)]), 0.4, (0.5**0.5, 0.5**0.5, 0)),
    ],
)
def test_a_ray_meets_each_shape_where_it_should(shape, height, normal):
    hit = make(floor(-9), water(position=(0, 4, 0)), rigid("a", shape)).raycast([0.6, 5, 0], [0, -2, 0])
    assert (hit.body, hit.distance, hit.point) == (
        "a",
        approx(5 - height, abs=1e-6),
        approx([0.6, height, 0], abs=1e-6),
    )
    assert hit.normal == approx(normal, abs=1e-3)


def test_a_ray_meets_a_scaled_triangle_mesh_and_sees_edits_at_once(tmp_path):
    world = make(dummy("hill", terrain(tmp_path / "slope.obj", lambda x, z: x / 2) | {"scale": [1, 2, 1]}))
    assert world.raycast([3, 9, 1], [0, -1, 0]).point == approx([3, 3, 1], abs=1e-6)
    world["hill"].position = (0, -1, 0)
    assert world.raycast([3, 9, 1], [0, -1, 0]).distance == approx(7)
    assert world.raycast([3, 9, 1], [0, 1, 0]) is None


def test_contacts_carry_the_weight_frozen_or_not():
    world = make(floor(), rigid("a", box(1), (0, 0.5, 0), mass=10))
    for seconds in (0.3, 2):
        contacts = run(world, seconds).contacts
        assert sum(contact.force * contact.normal for contact in contacts) == approx([0, 10 * G, 0], abs=0.1)
        assert {(contact.a, contact.b) for contact in contacts} == {("a", "floor")}
    world.remove("floor")
    assert world.contacts == []
