"""The built-in figure in a running world."""

import numpy as np
import pytest
from bench_top import (
    WEIGHTLESS,
    G,
    box,
    center,
    dummy,
    energy,
    floor,
    joint,
    make,
    momentum,
    norm,
    rigid,
    run,
    sphere,
    trace,
    water,
)
from pytest import approx

import physics
import scenes


def man(**keys):
    return {"type": "ragdoll", "name": "a", **keys}


def centers(world, name="a"):
    return np.array([center(bone) for bone in world[name].bones])


@pytest.mark.parametrize("seed", range(4))
def test_it_tumbles_down_stairs_gains_no_energy_and_freezes(seed):
    stairs = [dummy(f"s{i}", box(3, 0.2 * (8 - i), 0.3), (0, 0.1 * (8 - i), 0.3 * i)) for i in range(8)]
    world = make(
        floor(),
        *stairs,
        man(position=[0, 3.4, 0.5], rotation=np.random.default_rng(seed).uniform(-180, 180, 3), velocity=[0, 0, 1]),
    )
    bones = world["a"].bones
    start = energy(bones)
    assert max(energy(bones) for _ in range(80) if run(world, 0.1)) < start
    assert world["a"].frozen and centers(world)[:, 1].min() > 0.01


def test_a_blow_moves_all_of_it_and_tears_nothing():
    world = make(man(), gravity=WEIGHTLESS)
    min(world["a"].bones, key=lambda bone: bone.mass).add_impulse([20, 0, 0])
    assert trace(world, 1, lambda: norm(centers(world)[:, None] - centers(world)).max()).max() < 2.2
    assert momentum(world["a"].bones) == approx([20, 0, 0], abs=0.01) and world["a"].velocity == approx(
        [20 / 70, 0, 0], abs=1e-3
    )


@pytest.mark.parametrize(("mass", "falls"), [(0.2, False), (20, True)])
def test_it_stands_until_it_is_hit_hard_and_then_takes_the_blow(mass, falls):
    world = make(
        man(limp=False), rigid("ball", sphere(0.1), (0, 1.25, -1.5), mass=mass, velocity=[0, 0, 8]), gravity=WEIGHTLESS
    )
    standing = centers(world)
    run(world, 0.5)
    assert (world["a"].limp, norm(centers(world) - standing).max() > 0.2) == (falls, falls)
    assert momentum([*world["a"].bones, world["ball"]])[2] == approx(8 * mass if falls else 0, abs=0.3)


def test_one_that_is_not_limp_pushes_things_and_falls_with_the_velocity_that_it_had():
    world = run(make(floor(), man(limp=False, velocity=[0, 0, 1]), rigid("crate", box(0.8), (0, 0.4, 1), mass=900)), 2)
    assert world["a"].position == approx([0, 0, 2]) and world["crate"].position[2] > 2.3 and not world["a"].limp
    world["a"].limp = True
    assert world["a"].velocity == approx([0, 0, 1])


@pytest.mark.parametrize(
    "event",
    [
        {"grab": "a/head", "to": [0, 3, 0]},
        {"impulse": [0, 0, 50], "on": "a/head"},
        {"explode": [0, 1, -1], "radius": 5, "strength": 200},
    ],
    ids=["grab", "impulse", "blast"],
)
def test_what_else_makes_it_limp(event):
    assert run(make(floor(), man(limp=False), events=[{"time": 0, **event}]), 0.1)["a"].limp


def test_it_can_be_lifted_by_its_lightest_limb():
    limb = min(make(man())["a"].bones, key=lambda bone: bone.mass).name
    world = run(make(floor(), man(), events=[{"time": 0, "grab": limb, "to": [0, 4, 0]}]), 4)
    assert center(world[limb]) == approx([0, 4, 0], abs=0.05) and centers(world)[:, 1].min() > 1.5


@pytest.mark.parametrize(("density", "afloat"), [(900, True), (1200, False)])
def test_it_floats_or_sinks_by_its_density(density, afloat):
    figure = run(make(water(), floor(-3), man(density=density)), 20)["a"]
    assert figure.submerged == approx(min(density / 1000, 1), abs=0.02)
    assert (figure.buoyant_force[1] == approx(70 * G, rel=0.02), figure.center_of_mass[1] > -1) == (afloat, afloat)


def test_a_joint_holds_a_bone_through_a_rename_and_goes_with_the_figure():
    world = make(man(), joints=[joint("ball", "a/head", anchor=(0, 1.75, 0), name="hook")])
    world["a"].name = "b"
    assert (run(world, 3)["hook"].a, world["hook"].force[1]) == ("b/head", approx(70 * G, rel=0.02))
    world.remove("b")
    assert "hook" not in world and "b/head" not in world and run(world, 0.1).poses().shape == (0, 7)


def test_edits_leave_it_as_it_lies_and_are_saved(tmp_path):
    world = run(make(floor(), man(rotation=[30, 0, 0])), 4)
    lying = centers(world)
    world["a"].mass, world["a/head"].mass, world["a/head"].swing_limit, world["a"].friction = 80, 9, 70, 0.9
    world["a/head"].shapes = [physics.Sphere(radius=0.1, position=world["a/head"].center_of_mass)]
    assert centers(world) == approx(lying, abs=1e-9)
    scenes.save(world.to_scene(), tmp_path / "now.json")
    again = physics.World(scenes.load(tmp_path / "now.json"))
    head = again["a/head"]
    assert (head.mass, head.swing_limit, head.friction, head.shapes[0].radius) == (9, 70, 0.9, 0.1)
    assert centers(again) == approx(lying, abs=1e-9)
    assert centers(run(again, 1)) == approx(lying, abs=0.1)


def test_it_can_be_moved_as_it_lies_and_stands_up_at_a_new_height():
    world = run(make(floor(), man(rotation=[30, 0, 0])), 2)
    lying = centers(world)
    world["a"].position = world["a"].position + np.array([1, 2, 3])
    assert centers(world) == approx(lying + np.array([1, 2, 3]), abs=1e-9)
    world = run(make(floor(), man()), 3)
    place = world["a"].center_of_mass * (1, 0, 1)
    world["a"].height = 3.5
    assert centers(world) == approx(2 * centers(make(man())) + place, abs=0.02)


@pytest.mark.parametrize(
    ("edit", "word"),
    [
        (lambda world: setattr(world["a/head"], "drag", 1), 'set it on "a"'),
        (lambda world: world.remove("a/head"), "part of"),
        (lambda world: setattr(world["a/head"], "mass", -1), "a/head.mass"),
        (lambda world: setattr(world["a"], "file", "lost.glb"), "lost.glb"),
        (lambda world: setattr(world["a"], "pose", {"tail": [1] * 13}), "tail"),
        (lambda world: world.add(physics.Rigid(name="a/head")), "taken"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(edit, word):
    world = make(man())
    before = world.to_scene()
    with pytest.raises(physics.SceneError, match=word):
        edit(world)
    assert world.to_scene() == before


def test_restore_stands_it_up_again_to_the_byte():
    world = make(floor(), man(limp=False), rigid("ball", sphere(0.15), (0, 1.4, -2), mass=20, velocity=[0, 0, 9]))
    saved = world.snapshot()
    first = run(world, 1.5).poses().tobytes()
    world.restore(saved)
    assert not world["a"].limp and run(world, 1.5).poses().tobytes() == first


def test_a_force_field_pushes_it_as_one_body():
    field = {"type": "force", "position": [0, 1, -500], "radius": 1000, "push": 140}
    assert run(make(man(), fields=[field], gravity=WEIGHTLESS), 1)["a"].velocity == approx([0, 0, 2], abs=0.001)


def test_it_takes_an_impulse_and_trips_a_gate_as_one_body():
    gate = {"type": "gate", "name": "g", "size": [9, 9, 0.1], "position": [0, 0, 2]}
    world = run(
        make(
            man(limp=False), fields=[gate], events=[{"time": 0, "impulse": [0, 0, 140], "on": "a"}], gravity=WEIGHTLESS
        ),
        2,
    )
    assert world["a"].velocity == approx([0, 0, 2], abs=1e-4)
    world.remove("a")
    assert (world["g"].entered, world["g"].left) == ({"a": approx(0.9, abs=0.06)}, {"a": approx(1.08, abs=0.06)})


def test_a_bones_mass_and_density_follow_each_other_and_add_to_the_whole():
    world = make(man(density=1000))
    mass = world["a/head"].mass
    world["a/head"].density = 3000
    assert (world["a/head"].density, world["a/head"].mass, world["a"].mass) == approx((3000, 3 * mass, 70 + 2 * mass))


def test_held_by_a_limb_it_soon_hangs_still():
    world = run(make(floor(), man(), events=[{"time": 0, "grab": "a/left forearm", "to": [1, 4, 0]}]), 6)
    assert world["a"].kinetic_energy < 1
