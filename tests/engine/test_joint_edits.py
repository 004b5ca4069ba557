"""Joints as they break, change, go and are saved."""

import numpy as np
import pytest
from bench_top import WEIGHTLESS, G, box, chain, dummy, floor, joint, make, rigid, run, sphere, water
from pytest import approx

import physics
import scenes


@pytest.mark.parametrize(
    ("keys", "broken"),
    [
        ({"break_force": 95}, True),
        ({"break_force": 101}, False),
        ({"break_torque": 190}, True),
        ({"break_torque": 200}, False),
    ],
)
def test_a_joint_breaks_past_its_strength(keys, broken):
    world = run(make(rigid("a", box(1), (2, 0, 0), mass=10), joints=[joint("fixed", "a", name="j", **keys)]), 1)
    assert (world["j"].broken, world["a"].position[1] < -4) == (broken, broken)
    assert world["j"].force[1] == approx(0 if broken else 10 * G, abs=0.01)


@pytest.mark.parametrize(
    "free",
    [
        lambda world: setattr(world["j"], "break_force", 1),
        lambda world: world.remove("j"),
        lambda world: setattr(world["j"], "enabled", False),
    ],
    ids=["broken", "removed", "off"],
)
def test_bodies_collide_again_once_their_joint_is_gone(free):
    world = run(
        make(dummy("table", box(2)), rigid("a", box(1), (0, 1.4, 0)), joints=[joint("fixed", "a", "table", name="j")]),
        1,
    )
    assert world["a"].position[1] == approx(1.4, abs=1e-4) and world["a"].frozen
    free(world)
    assert run(world, 1)["a"].position[1] == approx(1.5, abs=0.002)


def test_collide_lets_joined_bodies_meet():
    world = make(
        dummy("table", box(2)), rigid("a", box(1), (0, 2, 0)), joints=[joint("prismatic", "a", "table", collide=True)]
    )
    assert run(world, 1)["a"].position[1] == approx(1.5, abs=0.002)


def test_removing_a_body_removes_its_joints_and_wakes_the_rest():
    balls = [rigid(name, sphere(0.1), (0, -y, 0)) for y, name in enumerate("abc")]
    world = run(
        make(*balls, joints=[joint("fixed", a, b, name=f"{a}{b}") for a, b in (("a", None), ("b", "a"), ("c", "b"))]), 1
    )
    assert world["c"].frozen
    world.remove("b")
    assert [tie.name for tie in world.to_scene().joints] == ["aNone"]
    assert [run(world, 1)["c"].position[1], world["a"].position[1]] == approx([-2 - G / 2, 0], abs=1e-3)


def test_joints_follow_a_rename_and_a_new_centre_of_mass():
    world = make(rigid("a", box(1), (0, -1, 0)))
    tie = world.add(physics.FixedJoint(a="a"))
    world["a"].name, world["bob"].center_of_mass = "bob", (0.3, 0, 0)
    assert tie.a == "bob" and run(world, 1)["bob"].position == approx([0, -1, 0], abs=1e-3)


def test_a_new_anchor_ties_it_anew_and_keeps_its_angle():
    world = make(
        rigid("a", box(1)), joints=[joint("hinge", "a", name="j", motor_speed=1, motor_force=1e5)], gravity=WEIGHTLESS
    )
    angle = run(world, 1)["j"].angle
    world["j"].anchor = (1, 0, 0)
    assert run(world, np.pi)["a"].position == approx([2, 0, 0], abs=0.03)
    assert world["j"].angle == approx(angle + 180, abs=1)


@pytest.mark.parametrize(
    "tie",
    [
        joint("hinge", "a", "b", axis=[0, 0, 1], limits=[-60, 10]),
        joint("prismatic", "a", "b", axis=[1, 1, 0], limits=[-0.7, 0]),
        joint("cylindrical", "a", "b", axis=[0, 1, 1], twist_limits=[-50, 50], spring_stiffness=100),
        joint("ball", "a", "b", axis=[1, 0, 0], swing_limit=50, twist_limits=[-5, 5]),
        joint("distance", "a", "b", (0.2, 0, 0), anchor_b=(0, 1, 0), spring_stiffness=100),
        joint("wheel", "a", "b", steer=20, spring_stiffness=100),
        {"type": "path", "a": "a", "b": "rail"},
    ],
    ids=lambda tie: tie["type"],
)
def test_a_machine_saved_as_it_stands_goes_on_from_there(tie, tmp_path):
    rail = {"type": "path", "name": "rail", "points": [[0.5, 0, 0], [1, -1, 0], [3, -2, 1]]}
    world = run(
        make(
            rail, dummy("b", [], rotation=[10, 20, 30]), rigid("a", box(1, 0.1, 0.1), (0.5, 0, 0), mass=5), joints=[tie]
        ),
        0.2,
    )
    scenes.save(world.to_scene(), tmp_path / "now.json")
    again = physics.World(scenes.load(tmp_path / "now.json"))
    assert run(again, 0.5)["a"].position == approx(run(world, 0.5)["a"].position, abs=0.005)


def test_events_add_a_path_and_a_joint_that_rides_it():
    events = [
        {"time": 0, "add": {"type": "path", "name": "rail", "points": [[0, 0, 0], [0, -1, 0]]}},
        {"time": 0, "add": {"type": "path", "a": "a", "b": "rail"}},
    ]
    assert run(make(rigid("a", box(0.1)), events=events), 2)["a"].position == approx([0, -1, 0], abs=1e-3)


def test_restore_plays_a_breaking_chain_the_same_to_the_byte():
    bodies, ties = chain(8, 50)
    world = run(make(floor(-2.2), *bodies, joints=[*ties[:-1], ties[-1] | {"name": "weak", "break_force": 900}]), 0.2)
    saved = world.snapshot()
    first = run(world, 2).poses().tobytes()
    assert world["weak"].broken
    world.remove("l3")
    other = physics.World()
    for each in (world, other):
        each.restore(saved)
        assert not each["weak"].broken and run(each, 2).poses().tobytes() == first


@pytest.mark.parametrize(
    ("bad", "word"),
    [
        (joint("hinge", "crat"), 'Did you mean "crate"'),
        (joint("hinge", "crate", "crate"), "itself"),
        (joint("hinge", "crate", limits=[30, -30]), "limits"),
        (joint("ball", "crate", twist_limits=[1, 0]), "twist_limits"),
        (joint("hinge", "crate", axis=[0, 0, 0]), "axis"),
        (joint("fixed", "crate", "water"), "water"),
        (joint("path", "crate"), "path body"),
        (joint("fixed", "crate", "man"), "bones"),
        (joint("fixed", "crate", "man/haed"), "man/head"),
        (joint("fixed", "crate", "world"), "null"),
    ],
)
def test_a_bad_joint_is_refused_with_its_cause(bad, word):
    with pytest.raises(physics.SceneError, match=word):
        make(rigid("crate", box(1)), water(), {"type": "ragdoll", "name": "man"}, joints=[bad])


@pytest.mark.parametrize("seed", range(30))
def test_no_tangle_of_joints_makes_a_nan(seed):
    random = np.random.default_rng(seed)
    bodies = [
        rigid(
            f"b{i}",
            box(*10.0 ** random.uniform(-2, 0.5, 3)),
            random.normal(size=3),
            mass=10.0 ** random.uniform(-6, 9),
            locked=["x", "ry"] if i == 0 else [],
            angular_velocity=random.normal(size=3) * 50,
        )
        for i in range(5)
    ]
    drive = {"motor_speed": 100, "motor_force": 10.0 ** random.uniform(0, 18), "limits": [0.1, 0.2]}
    kinds = {
        "fixed": {},
        "hinge": drive,
        "prismatic": drive,
        "distance": drive,
        "ball": {"swing_limit": 5},
        "wheel": {"steer": 80},
    }
    ties = [
        joint(
            kind,
            *[f"b{i}" if i < 5 else None for i in sorted(random.choice(6, 2, replace=False))],
            random.normal(size=3),
            axis=random.normal(size=3),
            name=f"j{number}",
            **kinds[kind],
        )
        for number, kind in enumerate(random.choice(list(kinds), 8))
    ]
    world = make(floor(-2), *bodies, joints=ties, timestep=10.0 ** random.uniform(-3, 0))
    world.step(15)
    assert np.isfinite(world.poses()).all() and np.isfinite([world[tie["name"]].force for tie in ties]).all()


def test_a_joint_that_breaks_takes_no_more_of_a_blow_than_its_strength():
    world = make(
        rigid("a", box(1), mass=10), joints=[joint("fixed", "a", name="j", break_force=600)], gravity=WEIGHTLESS
    )
    world["a"].add_impulse([100, 0, 0])
    assert run(world, 0.1)["a"].velocity == approx([(100 - 600 / 60) / 10, 0, 0], abs=0.01) and world["j"].broken
