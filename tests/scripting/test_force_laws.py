"""Force laws keep their energy, wherever a body is, and `add_force` keeps its rule."""

import copy
import math

import numpy as np
import pytest
from pytest import approx

import ballast

OMEGA = math.tau  # rad/s


def oscillator(*others, gravity=0, **keys):
    world = ballast.World()
    world.settings.gravity = (0, gravity, 0)
    bob = world.add(ballast.Rigid(**{"name": "bob", "mass": 2, "position": (1, 0.5, 0), **keys}))
    for node in others:
        world.add(node)
    return world, lambda world: world["bob"].add_force((-2 * OMEGA**2 * world["bob"].position[0], 0, 0)), bob


FLOOR = ballast.Dummy(name="floor", shapes=[ballast.Plane()])


@pytest.mark.parametrize(
    ("others", "keys"),
    [
        ([], {}),
        ([], {"drag_model": "unity"}),
        ([FLOOR], {"gravity": -9.81, "friction": 0}),
        ([ballast.PrismaticJoint(a="bob", axis=(1, 0, 0))], {"gravity": -9.81}),
    ],
    ids=["in flight", "by Unity's rule", "on ice", "on a rail"],
)
def test_a_spring_swings_as_wide_after_ten_seconds(others, keys):
    world, spring, _ = oscillator(*others, **keys)
    world.add_force_law(spring)
    run = ballast.trace(world, 10, "bob.position.x")
    assert abs(run["bob.position.x"][-120:]).max() == approx(1, abs=0.005)
    assert run["bob.position.x"][:120] == approx(np.cos(OMEGA * run["time"][:120]), abs=0.06)


def test_a_force_from_on_step_is_still_held_over_the_step():
    world, spring, _ = oscillator()
    swings = ballast.trace(world, 10, "bob.position.x", on_step=spring)["bob.position.x"]
    # Each step multiplies the area in phase space by 1 + ω²h²/2.
    assert abs(swings[-30:]).max() == approx((1 + (OMEGA / 60) ** 2 / 2) ** 300, rel=0.1)


@pytest.mark.parametrize("hinged", [False, True])
def test_a_torsion_spring_keeps_its_energy(hinged):
    world, _, bob = oscillator(*[ballast.HingeJoint(a="bob", anchor=(1, 0.5, 0), axis=(0, 0, 1))] * hinged)
    bob.rotation = (0, 0, 40)
    world.add_force_law(lambda _: bob.add_torque((0, 0, -10 * math.radians(bob.rotation[2]))))
    assert abs(ballast.trace(world, 8, "bob.rotation.z")["bob.rotation.z"][-90:]).max() == approx(40, abs=0.3)


def test_a_spring_tied_to_a_corner_keeps_its_energy():
    world, _, bob = oscillator(position=(0.3, 0.2, 0))

    def corner():
        angle = math.radians(bob.rotation[2])
        return bob.position + 0.5 * np.array([math.cos(angle), math.sin(angle), 0])

    world.add_force_law(lambda _: bob.add_force(-8 * corner(), at=corner()))
    start = 4 * corner() @ corner()
    world.step(400)
    assert abs(bob.angular_velocity[2]) > 0.1 and bob.kinetic_energy + 4 * corner() @ corner() == approx(
        start, rel=0.01
    )


def test_a_magnetic_force_does_no_work():
    world, _, bob = oscillator(velocity=(3, 0, 0))
    world.add_force_law(lambda _: bob.add_force(2 * OMEGA * np.cross(bob.velocity, (0, 1, 0))))
    world.step(300)
    assert bob.speed == approx(3, rel=1e-3)


def test_friction_holds_a_block_against_a_law_that_shows_among_its_forces():
    world, spring, bob = oscillator(FLOOR, gravity=-9.81, position=(0.08, 0.5, 0))
    world.add_force_law(spring)
    world.step(20)  # It settles onto the floor.
    assert abs(ballast.trace(world, 3, "bob.position.x")["bob.position.x"] - bob.position[0]).max() < 1e-5
    assert bob.position[0] == approx(0.08, abs=1e-3)
    assert bob.forces["applied"][0] == approx(-2 * OMEGA**2 * 0.08, rel=0.01)


def test_a_law_plays_again_from_a_snapshot_a_copy_and_a_take():
    world, spring, bob = oscillator()
    world.add_force_law(spring)
    world.step(10)
    snapshot, twin = world.snapshot(), copy.deepcopy(world)
    world.step(25)
    place = bob.position
    world.restore(snapshot)
    for each in (world, twin):
        each.step(25)
    (replay := ballast.World(ballast.take_of(world))).step(35)
    assert all(np.array_equal(each["bob"].position, place) for each in (world, twin, replay))
    world.remove_force_law(spring)
    velocity = bob.velocity
    world.step(5)
    assert np.array_equal(bob.velocity, velocity)


@pytest.mark.parametrize(
    "law", [lambda w: w["bob"].add_impulse((1, 0, 0)), lambda w: w.step(), lambda w: w.remove("bob")]
)
def test_a_law_may_change_nothing_else(law):
    world, _, bob = oscillator()
    world.add_force_law(law)
    with pytest.raises(ballast.SceneError, match="force law"):
        world.step()
    assert world.time == 0 and bob.speed == 0


def test_a_law_that_returns_its_force_is_refused():
    world = ballast.World()
    bob = world.add(ballast.Rigid(position=(1, 0, 0)))
    world.add_force_law(lambda world: -40 * bob.position)
    with pytest.raises(ballast.SceneError, match="add_force"):
        world.step()
