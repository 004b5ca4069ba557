"""Joints and paths against closed forms."""

import numpy as np
import pytest
from bench_top import (
    WEIGHTLESS,
    G,
    angular_momentum,
    axes,
    box,
    chain,
    cylinder,
    dummy,
    energy,
    floor,
    joint,
    make,
    momentum,
    norm,
    peaks,
    period,
    rigid,
    run,
    sphere,
    tilt,
    trace,
)
from pytest import approx
from scipy.special import ellipk

X, Y, Z = np.eye(3)


@pytest.mark.parametrize(
    ("tie", "inertia"),
    [
        (joint("hinge", "a", axis=Z), 1.004),
        (joint("ball", "a"), 1.004),
        (joint("distance", "a", anchor=X, anchor_b=(0, 0, 0)), 1),
    ],
    ids=["hinge", "ball", "rod"],
)
def test_a_pendulum_keeps_its_period_and_its_swing(tie, inertia):
    world = make(rigid("a", sphere(0.1), X), joints=[tie])
    path = trace(world, 60, lambda: world["a"].position)
    assert period(path[:, 0]) == approx(4 * np.sqrt(inertia / G) * ellipk(0.5), rel=0.001)
    assert peaks(path[:, 1]) == approx(0, abs=0.003)


def test_a_double_pendulum_keeps_its_energy():
    rods = [rigid(name, box(1, 0.05, 0.05), (x, 0, 0), mass=1) for name, x in (("a", 0.5), ("b", 1.5))]
    world = make(*rods, joints=[joint("hinge", "a", axis=Z), joint("hinge", "b", "a", X, axis=Z)])
    assert abs(trace(world, 20, lambda: energy(world.bodies))).max() < 0.01 * 2 * G


def test_a_gyroscope_on_a_ball_joint_precesses():
    wheel = rigid("a", cylinder(0.2, 0.04, rotation=[0, 0, 90]), (0.2, 0, 0), angular_velocity=[150, 0, 0])
    world = make(wheel, joints=[joint("ball", "a")])
    path = trace(world, 5, lambda: world["a"].position)
    assert np.unwrap(np.arctan2(-path[:, 2], path[:, 0]))[-1] / 5 == approx(G * 0.2 / (0.02 * 150), rel=0.01)


@pytest.mark.parametrize("kind", ["fixed", "hinge", "prismatic", "cylindrical", "ball", "distance", "wheel"])
def test_joined_bodies_in_space_keep_their_momentum(kind):
    a = rigid("a", box(1, 0.3, 0.5), (-0.6, 0, 0), velocity=[0.2, 1, -1], angular_velocity=[3, -2, 1])
    tie = joint(kind, "a", "b", (-0.1, 0.1, 0), axis=[1, 1, 0], damping=5)
    world = make(a, rigid("b", box(0.5), (0.5, 0, 0)), joints=[tie], gravity=WEIGHTLESS)
    before = momentum(world.bodies), angular_momentum(world.bodies), energy(world.bodies, 0)
    run(world, 3)
    assert momentum(world.bodies) == approx(before[0], abs=1e-4 * norm(before[0]))
    assert angular_momentum(world.bodies) == approx(before[1], abs=2e-3 * norm(before[1]))
    assert energy(world.bodies, 0) < before[2]


@pytest.mark.parametrize("load", [100, 10_000])
def test_a_chain_does_not_stretch_under_a_great_load(load):
    bodies, ties = chain(20, load)
    world = make(*bodies, joints=ties)
    reach = trace(world, 3, lambda: world["load"].position)
    assert norm(reach).max() < 5.25 * 1.001 and reach[:, 0].min() < -5


def test_a_bridge_laid_dead_straight_catches_a_crate():
    """Rigid joints would need an infinite force here, and once threw the bridge into the sky."""
    planks = [rigid(f"p{i}", box(0.48, 0.06, 1), (0.5 * i + 0.25, 0, 0), mass=5) for i in range(16)]
    ties = [
        joint("hinge", f"p{min(i, 15)}", f"p{i - 1}" if 0 < i < 16 else None, (0.5 * i, 0, 0), axis=Z, name=f"j{i}")
        for i in range(17)
    ]
    world = run(make(*planks, rigid("crate", box(0.6), (4, 1, 0), mass=200), joints=ties), 10)
    assert 0.1 < world["crate"].position[1] < 0.33
    assert trace(world, 2, lambda: world["j0"].force[1] + world["j16"].force[1]).mean() == approx(280 * G, rel=0.03)


def test_two_hinges_share_a_door():
    hinges = [joint("hinge", "door", anchor=(0, y, 0), name=name) for name, y in (("low", 0), ("high", 2))]
    world = run(make(rigid("door", box(1, 2, 0.05), (0.5, 1, 0), mass=20), joints=hinges), 1)
    low, high = world["low"], world["high"]
    assert (low.force[1], high.force[1]) == approx((10 * G, 10 * G), rel=0.01)
    assert low.torque[2] + high.torque[2] - 2 * high.force[0] == approx(10 * G, rel=0.01)


def test_a_hinge_counts_whole_turns_from_its_start_to_its_limit():
    hinge = joint("hinge", "a", name="j", axis=Z, start=100, limits=[0, 640], motor_speed=4, motor_force=50)
    world = make(rigid("a", box(1), mass=6), joints=[hinge], gravity=WEIGHTLESS)
    assert run(world, 1)["a"].angular_velocity == approx(4 * Z, abs=1e-4)
    assert run(world, 3)["j"].angle == approx(640, abs=0.01)
    assert tilt(world["a"]) == approx(180, abs=0.01) and world["a"].frozen


@pytest.mark.parametrize("force", [15, 25])
def test_a_motor_gives_no_more_than_its_force(force):
    world = run(
        make(rigid("a", box(1), mass=2), joints=[joint("prismatic", "a", axis=Y, motor_speed=50, motor_force=force)]), 1
    )
    assert world["a"].velocity[1] == approx(force / 2 - G, rel=1e-4)


def test_a_slow_motor_never_freezes():
    world = run(
        make(rigid("a", box(1), mass=2), joints=[joint("prismatic", "a", name="j", motor_speed=0.005, motor_force=99)]),
        10,
    )
    assert world["j"].travel == approx(0.05, rel=1e-3)


@pytest.mark.parametrize("kind", ["prismatic", "distance"])
def test_a_spring_keeps_its_period_and_its_swing_until_it_is_damped(kind):
    ends = {"anchor_b": (0, -3, 0)} if kind == "distance" else {"start": 3, "spring_target": 3}
    world = make(rigid("a", box(1), mass=2), joints=[joint(kind, "a", name="j", spring_stiffness=50, **ends)])
    offsets = trace(world, 20, lambda: world["j"].travel) - (3 - 2 * G / 50)
    assert (period(offsets), peaks(offsets)[-1]) == approx((2 * np.pi / 5, 2 * G / 50), rel=0.003)
    world["j"].spring_damping = 15
    assert run(world, 5)["j"].travel == approx(3 - 2 * G / 50, abs=0.003)


def test_a_very_stiff_spring_is_stable():
    world = run(make(rigid("a", box(1), mass=2), joints=[joint("prismatic", "a", name="j", spring_stiffness=1e8)]), 1)
    assert world["j"].travel == approx(-2 * G / 1e8, rel=0.01)


@pytest.mark.parametrize("kind", ["hinge", "ball", "cylindrical"])
def test_damping_is_a_torque_per_speed(kind):
    world = make(
        rigid("a", box(1), mass=6, angular_velocity=[0, 3, 0]), joints=[joint(kind, "a", damping=2)], gravity=WEIGHTLESS
    )
    assert run(world, 1)["a"].angular_velocity[1] == approx(3 * np.exp(-2), rel=0.01)


def test_a_cylindrical_joint_has_two_drives():
    tie = joint(
        "cylindrical", "a", name="j", axis=X, limits=[-1, 0.5], twist_speed=-2, twist_force=100, twist_limits=[-90, 90]
    )
    world = run(make(rigid("a", box(1), mass=6, velocity=[1, 1, 1], angular_velocity=[0, 2, 2]), joints=[tie]), 2)
    assert (world["a"].position, world["j"].angle) == (approx([0.5, 0, 0], abs=1e-3), approx(-90, abs=0.01))


def test_a_ball_joint_stays_in_its_cone_and_its_twist():
    bob = rigid("a", box(0.1, 1, 0.1), (0, -0.5, 0), velocity=[3, 0, 1], angular_velocity=[0, 9, 0])
    world = make(bob, joints=[joint("ball", "a", name="j", swing_limit=30, twist_limits=[-10, 20])])
    assert trace(world, 3, lambda: (tilt(world["a"]), world["j"].angle)).max(axis=0) == approx([30, 20], abs=0.2)


def test_a_cord_is_slack_until_it_is_taut():
    world = make(
        rigid("a", sphere(0.1), (0, -1, 0), mass=7),
        joints=[joint("distance", "a", name="j", anchor=(0, -1, 0), limits=[0, 2])],
    )
    assert run(world, 0.3)["a"].velocity[1] == approx(-0.3 * G, rel=1e-4)
    assert (run(world, 2)["j"].travel, world["j"].force) == (approx(2, abs=1e-3), approx(7 * G * Y, abs=0.01))


def car(**front):
    spots = [(x, 0.3, z) for x in (-1, 1) for z in (-0.8, 0.8)]
    wheels = [
        rigid(f"w{i}", cylinder(0.3, 0.1, rotation=[90, 0, 0]), spot, mass=15, friction=1)
        for i, spot in enumerate(spots)
    ]
    axles = [
        joint(
            "wheel",
            f"w{i}",
            "car",
            spot,
            spring_stiffness=20_000,
            spring_damping=1500,
            **front if spot[0] > 0 else {"motor_speed": -10, "motor_force": 200},
        )
        for i, spot in enumerate(spots)
    ]
    return make(floor(), rigid("car", box(3, 0.3, 1.2), (0, 0.6, 0), mass=400), *wheels, joints=axles)


def test_a_car_drives_at_its_wheels_speed_on_its_springs():
    body = run(car(), 5)["car"]
    assert (body.velocity, body.position[1]) == (approx(3 * X, abs=0.01), approx(0.6 - 100 * G / 20_000, abs=0.002))


def test_steering_turns_a_car_left_about_as_its_wheelbase_says():
    body = run(car(steer=10), 5)["car"]
    assert body.angular_velocity[1] == approx(body.speed * np.tan(np.radians(10)) / 2, rel=0.35)


def ring(upright):
    angles = np.arange(32) * np.pi / 16
    points = np.insert(np.c_[2 * np.cos(angles), 2 * np.sin(angles)], 2 if upright else 1, 0, axis=1)
    return {"type": "path", "name": "rail", "points": points, "closed": True}


def ride(**keys):
    return {"type": "path", "name": "j", "a": "a", "b": "rail", **keys}


def test_a_bead_on_a_ring_is_a_pendulum():
    world = make(ring(upright=True), rigid("a", sphere(0.05), (2, 0, 0)), joints=[ride(align=False)])
    path = trace(world, 20, lambda: world["a"].position)
    assert period(path[:, 0]) == approx(4 * np.sqrt(2 / G) * ellipk(0.5), rel=0.002)
    assert peaks(path[:, 1]) == approx(0, abs=0.005)


@pytest.mark.parametrize("align", [True, False])
@pytest.mark.parametrize("smooth", [True, False])
def test_a_rider_keeps_its_energy_round_bends_and_corners(smooth, align):
    rail = {
        "type": "path",
        "name": "rail",
        "closed": True,
        "smooth": smooth,
        "points": [[0, 3, 0], [2, 0, 0], [4, 1, 2], [2, 0.5, 4], [0, 2, 2]],
    }
    world = make(rail, rigid("a", box(0.2), (0, 3, 0), mass=1, velocity=[1, -1, 0]), joints=[ride(align=align)])
    rows = trace(world, 15, lambda: (energy([world["a"]]), world["j"].travel))
    assert rows[:, 0] == approx(rows[0, 0], rel=0.01)
    assert rows[:, 1].max() > 15 and abs(np.diff(rows[:, 1])).max() < 0.2


def test_a_motor_drives_a_rider_that_turns_with_its_rail_and_still_collides():
    world = make(
        ring(upright=False),
        rigid("a", box(0.2), (2, 0, 0), mass=2),
        rigid("ball", sphere(0.1), (-2, 0, 0), gravity_scale=0),
        joints=[ride(motor_speed=3, motor_force=1e4)],
    )
    run(world, 1)
    assert world["a"].speed == approx(3, rel=0.001) and axes(world["a"])[:, 2] == approx(
        world["a"].velocity / 3, abs=0.01
    )
    assert world["j"].force == approx(2 * (G * Y - 9 / 4 * world["a"].position), abs=0.3)
    assert run(world, 1.5)["ball"].speed > 2.5


def test_a_rider_is_drawn_to_an_open_rail_and_stops_at_its_end():
    rail = {"type": "path", "name": "rail", "points": [[0, 3, 0], [2, 1, 0], [4, 0, 0]]}
    world = run(make(rail, rigid("a", box(0.2), (0, 4, 1)), joints=[ride()]), 4)
    assert world["a"].position == approx([4, 0, 0], abs=1e-3) and world["a"].frozen
    world["rail"].points = [[0, 3, 0], [2, 1, 0], [4, 0, 0], [6, -1, 0]]
    assert run(world, 3)["a"].position == approx([6, -1, 0], abs=1e-3)


def test_what_hangs_from_a_dummy_follows_it_moved_dragged_or_driven():
    drag = [{"time": 3, "grab": "hook", "to": [0, 0, 2]}, {"time": 5, "release": "hook"}]
    world = run(make(dummy("hook", []), rigid("a", box(0.5), -Y), joints=[joint("fixed", "a", "hook")], events=drag), 1)
    world["hook"].position = (0, 1, 0)
    assert run(world, 2)["a"].position == approx([0, 0, 0], abs=1e-3)
    assert run(world, 3)["a"].position == approx([0, -1, 2], abs=1e-3) and world["a"].frozen
    world["hook"].velocity = X
    assert run(world, 2)["a"].position == approx([2, -1, 2], abs=1e-3)


def test_a_ball_bounces_on_a_light_plate_that_is_welded_to_the_world():
    world = make(
        rigid("plate", box(1, 0.1, 1), (0, -0.05, 0), mass=1),
        rigid("a", sphere(0.2), (0.2, 1.2, 0), restitution=0.8),
        joints=[joint("fixed", "plate")],
    )
    assert peaks(trace(world, 1.5, lambda: world["a"].position[1]))[0] - 0.2 == approx(0.64, rel=0.02)


def test_welded_bodies_bounce_as_one():
    world = make(
        floor(),
        rigid("a", box(0.4), (0, 1.2, 0), mass=4, restitution=0.8),
        rigid("b", box(0.4), (0, 1.6, 0), mass=40),
        joints=[joint("fixed", "a", "b", (0, 1.4, 0))],
    )
    assert peaks(trace(world, 1.5, lambda: world["a"].position[1]))[0] - 0.2 == approx(0.64, rel=0.02)


def test_a_door_answers_a_ball_with_its_inertia_about_the_hinge():
    door, ball = rigid("door", box(1, 1, 0.02), (0.5, 0, 0), mass=12), sphere(0.05)
    world = make(
        door,
        rigid("a", ball, (0.5, 0, 1), mass=4, velocity=[0, 0, -4], restitution=1, friction=0),
        joints=[joint("hinge", "door")],
        gravity=WEIGHTLESS,
    )
    assert run(world, 0.3)["a"].velocity[2] == approx(4 * (16 - 4) / (16 + 4), rel=0.005)


def test_a_faint_torque_keeps_a_hinged_body_awake():
    world = make(rigid("a", box(1), mass=6, torque=[0, 0.05, 0]), joints=[joint("hinge", "a")])
    assert run(world, 6)["a"].angular_velocity[1] == approx(0.3, rel=0.001)


def test_a_held_body_feels_the_whole_wind():
    wind = {"type": "wind", "velocity": [20, 0, 0]}
    world = make(
        rigid("a", box(1), mass=1, drag_coefficient=1),
        joints=[joint("fixed", "a", name="j")],
        fields=[wind],
        gravity=WEIGHTLESS,
    )
    assert run(world, 0.3)["j"].force[0] == approx(-240, rel=0.002)


def test_a_dashpot_lets_its_load_down_and_damping_stills_a_rod():
    ties = [
        joint("prismatic", "a", damping=1000),
        joint("distance", "b", anchor=(5, 0, 0), anchor_b=(4, 0, 0), damping=1),
    ]
    world = run(make(rigid("a", box(1), mass=1), rigid("b", sphere(0.1), (5, 0, 0), mass=1), joints=ties), 20)
    assert world["a"].position[1] == approx(-20 * G / 1000, rel=0.001)
    assert world["b"].position == approx([4, -1, 0], abs=0.01) and world["b"].frozen
