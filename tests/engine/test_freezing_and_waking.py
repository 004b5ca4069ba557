"""What is at rest stops being simulated, and wakes when it should."""

import pytest
from bench_top import WEIGHTLESS, G, box, dummy, floor, make, rigid, run, sphere, trace
from pytest import approx

import physics


def resting(*others, **settings):
    world = run(make(floor(), rigid("a", box(1), (0, 0.5, 0), mass=10), *others, **settings), 2)
    assert world["a"].frozen
    return world


@pytest.mark.parametrize("frames", [1, 10, 30])
def test_it_freezes_after_exactly_the_set_number_of_slow_steps(frames):
    world = make(rigid("a", sphere(0.5), velocity=[0.01, 0, 0]), gravity=WEIGHTLESS, freeze_frames=frames)
    assert trace(world, 1, lambda: world["a"].frozen).tolist().index(True) == frames - 1
    assert world["a"].speed == 0


@pytest.mark.parametrize(
    ("keys", "frozen"),
    [
        ({"velocity": [0.03, 0, 0]}, False),
        ({"angular_velocity": [0, 0.07, 0]}, False),
        ({"freezable": False}, False),
        ({"velocity": [0.3, 0, 0], "freeze_speed": 0.5}, True),
        ({"angular_velocity": [0, 1, 0], "freeze_angular_speed": 2}, True),
        ({"force": [0.01, 0, 0]}, False),
        ({"torque": [0.01, 0, 0]}, False),
        ({"force": [100, 0, 0], "drag": 1000}, False),
    ],
)
def test_what_may_freeze_in_empty_space(keys, frozen):
    assert run(make(rigid("a", sphere(0.5), **keys), gravity=WEIGHTLESS), 3)["a"].frozen == frozen


@pytest.mark.parametrize(
    "wake",
    [
        lambda world: world["a"].add_force([0, 3000, 0]),
        lambda world: world["a"].add_impulse([0, 50, 0]),
        lambda world: setattr(world["a"], "velocity", [0, 5, 0]),
        lambda world: setattr(world["a"], "gravity_scale", -2),
        lambda world: setattr(world.settings, "gravity", [0, 20, 0]),
        lambda world: setattr(world["floor"], "velocity", [0, 2, 0]),
        lambda world: setattr(world["floor"], "position", [0, 0.4, 0]),
        lambda world: world.add(physics.Water(position=(0, 2, 0))),
        lambda world: world.add(physics.Dummy(shapes=[physics.Box(size=(3, 0.8, 3))])),
    ],
    ids=["force", "impulse", "velocity", "key", "gravity", "platform", "moved", "water", "overlap"],
)
def test_what_wakes_a_body(wake):
    world = resting()
    wake(world)
    assert run(world, 0.2)["a"].position[1] > 0.7


def test_a_new_look_or_name_wakes_nothing():
    world = resting()
    world["a"].color, world["a"].label, world["floor"].name = "#123456", "crate", "ground"
    assert run(world, 0.1)["a"].frozen


def test_a_touch_wakes_one_island_in_time_to_take_the_blow():
    world = resting(
        rigid("top", box(1), (0, 1.5, 0), mass=10, friction=0),
        rigid("far", box(1), (0, 0.5, 9)),
        rigid("ball", sphere(0.5), (-2, 0.5, 0), mass=10, friction=0),
    )
    world["floor"].friction, world["ball"].velocity = 0, (0, 0, 0)
    run(world, 1)["ball"].velocity = (6, 0, 0)
    run(world, 0.25)
    assert [world[name].frozen for name in ("a", "top", "far")] == [False, False, True]
    assert world["a"].velocity[0] == approx(3, rel=0.01)


@pytest.mark.parametrize(
    "lose",
    [
        lambda world: world.remove("shelf"),
        lambda world: setattr(world["shelf"], "enabled", False),
        lambda world: setattr(world["shelf"], "collides_with", []),
    ],
)
def test_a_stack_falls_when_its_support_goes(lose):
    world = run(
        make(
            dummy("shelf", box(1), (0, -0.5, 0)), rigid("a", box(0.5), (0, 0.25, 0)), rigid("b", box(0.5), (0, 0.75, 0))
        ),
        3,
    )
    assert world["b"].frozen
    lose(world)
    assert run(world, 0.5)["b"].position[1] == approx(0.75 - G / 8, abs=0.015)


@pytest.mark.parametrize(("shape", "friction", "share"), [(box(0.1), 0, 1), (sphere(0.05), 1, 5 / 7)])
def test_a_body_does_not_freeze_while_it_speeds_up(shape, friction, share):
    world = make(floor(), rigid("a", shape, (0, 0.05, 0), friction=friction), gravity=[0.004, -9.81, 0])
    assert run(world, 5)["a"].position[0] == approx(share * 0.05, rel=0.01)
