"""Sliding, rolling and spinning on a surface, against closed forms."""

import numpy as np
import pytest
from bench_top import (
    G,
    axes,
    box,
    capsule,
    cylinder,
    dummy,
    energy,
    floor,
    make,
    norm,
    rigid,
    run,
    slope,
    sphere,
    tilt,
    trace,
)
from pytest import approx

LYING = {"rotation": [90, 0, 0]}


def block(friction, length=0.4, **keys):
    return rigid("a", box(length, 0.1, 0.4), (0, 0.05, 0), friction=friction, **keys)


@pytest.mark.parametrize("heading", [0, 35])
def test_a_block_holds_just_below_its_angle_without_creeping(heading):
    world = run(make(floor(friction=0.5), block(0.5), gravity=slope(26, heading), freezing=False), 1)
    start = world["a"].position
    assert norm(run(world, 60)["a"].position - start) < 1e-5


@pytest.mark.parametrize("length", [0.4, 3])
@pytest.mark.parametrize("heading", [0, 30, 45])
def test_a_block_slides_at_the_textbook_rate_in_any_direction(heading, length):
    v = run(make(floor(friction=0.2), block(0.2, length), gravity=slope(20, heading)), 2)["a"].velocity
    assert norm(v) / 2 == approx(G * (np.sin(np.radians(20)) - 0.2 * np.cos(np.radians(20))), rel=0.005)
    assert np.degrees(np.arctan2(v[2], v[0])) == approx(heading, abs=0.1)


@pytest.mark.parametrize(
    ("rule", "friction"),
    [("geometric", 0.2), ("average", 0.25), ("min", 0.1), ("max", 0.4), ("multiply", 0.04), ("sum", 0.5)],
)
def test_a_new_combine_rule_acts_on_contacts_that_exist(rule, friction):
    world = run(make(floor(friction=0.1), block(0.4)), 1)
    world.settings.friction_combine, world["a"].velocity = rule, (8, 0, 0)
    assert 8 - run(world, 1)["a"].velocity[0] == approx(friction * G, rel=0.01)


def test_a_shapes_own_friction_replaces_the_bodys():
    sled = rigid("a", box(1, 0.1, 1, friction=0.1), (0, 0.05, 0), friction=0.9, velocity=[4, 0, 0])
    assert run(make(floor(friction=0.1), sled), 1)["a"].velocity[0] == approx(4 - 0.1 * G, rel=0.005)


def test_sliding_turns_to_rolling_at_five_sevenths():
    ball = run(make(floor(), rigid("a", sphere(0.11), (0, 0.11, 0), velocity=[7, 0, 0])), 3)["a"]
    assert (ball.velocity[0], -0.11 * ball.angular_velocity[2]) == approx((5, 5), rel=0.001)


@pytest.mark.parametrize("ground", [floor(), dummy("floor", box(100, 1, 10), (0, -0.5, 0))], ids=["plane", "box"])
@pytest.mark.parametrize(
    ("shape", "inertia"),
    [(sphere(0.25), 0.4), (cylinder(0.25, 0.5, **LYING), 0.5), (capsule(0.25, 0.5, **LYING), 0.46)],
    ids=["ball", "drum", "capsule"],
)
def test_round_things_roll_smoothly_at_their_own_rate(shape, inertia, ground):
    world = make(ground, rigid("a", shape, (0, 0.25, 0)), gravity=slope(15))
    heights = trace(world, 3, lambda: world["a"].position[1])
    assert world["a"].velocity[0] / 3 == approx(G * np.sin(np.radians(15)) / (1 + inertia), rel=0.001)
    assert np.ptp(heights[10:]) < 1e-4


def test_rolling_resistance_stops_a_ball_at_the_right_distance():
    ball = rigid(
        "a", sphere(0.1), (0, 0.1, 0), velocity=[1, 0, 0], angular_velocity=[0, 0, -10], rolling_resistance=0.05
    )
    ball = run(make(floor(), ball), 6)["a"]
    assert ball.position[0] == approx(1.4 / (2 * 0.05 * G), rel=0.01)
    assert ball.frozen


def test_a_spinning_disc_slows_as_under_even_pressure():
    disc = run(make(floor(), rigid("a", cylinder(0.5, 0.1), (0, 0.05, 0), angular_velocity=[0, 20, 0])), 0.5)["a"]
    assert (20 - disc.angular_velocity[1]) / 0.5 == approx(4 * 0.6 * G / (3 * 0.5), rel=0.02)


@pytest.mark.parametrize("heading", [0, 20, 45])
@pytest.mark.parametrize(("degrees", "stands"), [(20.5, True), (23, False)])
def test_a_cylinder_tips_at_the_same_angle_in_any_direction(degrees, stands, heading):
    """Its rim was once a square, which tipped early towards its sides. The true angle is atan(0.2 / 0.5) = 21.8°."""
    drum = rigid("a", cylinder(0.2, 1), (0, 0.5, 0), friction=1)
    assert (tilt(run(make(floor(friction=1), drum, gravity=slope(degrees, heading)), 5)["a"]) < 0.1) == stands


@pytest.mark.parametrize("shape", [sphere(0.3), cylinder(0.3, 0.4, rotation=[90, 0, 0])], ids=["ball", "roller"])
def test_a_weighted_body_keeps_rocking_without_gaining_energy(shape):
    world = make(floor(), rigid("a", shape, (0, 0.3, 0), center_of_mass=[0, -0.15, 0], rotation=[0, 0, 40]))
    start, at_rest = energy([world["a"]]), world["a"].mass * G * 0.15
    energies = trace(world, 20, lambda: energy([world["a"]]))
    # A symplectic step's energy wavers by half a substep's fall: here 0.07%.
    assert energies.max() < start * 1.001 and energies[-1] - at_rest == approx(start - at_rest, rel=0.06)


def top(spin):
    shapes = [cylinder(0.1, 0.02, position=[0, 0.08, 0]), sphere(0.005)]
    axis = np.array([-np.sin(np.radians(15)), np.cos(np.radians(15)), 0])
    return rigid("a", shapes, (0, 0.005, 0), rotation=[0, 0, 15], angular_velocity=spin * axis, friction=0)


@pytest.mark.parametrize("spin", [25, 40])
def test_a_slow_top_stays_up_and_gains_no_energy(spin):
    world = make(floor(), top(spin))
    start = energy([world["a"]])
    assert trace(world, 20, lambda: energy([world["a"]])).max() < start * 1.001
    assert axes(world["a"])[1, 1] > np.cos(np.radians(25))


def test_a_top_precesses_at_the_right_rate():
    world = make(floor(), top(150))
    pointing = trace(world, 5, lambda: axes(world["a"])[:, 1])
    heading = np.unwrap(np.arctan2(-pointing[:, 2], pointing[:, 0]))
    assert (heading[-1] - heading[0]) / 5 == approx(G * 0.08 / (0.005 * 150), rel=0.02)
    assert np.degrees(np.arccos(pointing[:, 1])) == approx(15, abs=1)


def test_platforms_carry_their_loads():
    lift = dummy("lift", box(4, 0.2, 4), (0, -0.1, 0), velocity=[1, 0.5, 0])
    table = dummy("table", cylinder(2, 0.2), (0, -0.1, 10), angular_velocity=[0, 1, 0])
    world = run(make(lift, table, rigid("a", box(0.5), (0, 0.25, 0)), rigid("b", box(0.3), (1, 0.15, 10))), 2)
    radius = norm(world["b"].position - [0, 0.15, 10])
    run(world, 10)
    assert world["a"].velocity == approx([1, 0.5, 0], abs=1e-4)
    assert norm(world["b"].position - [0, 0.15, 10]) == approx(radius, abs=0.01)
    assert world["b"].speed == approx(radius, rel=0.02)


def test_a_top_on_ice_keeps_its_lean_for_half_a_minute():
    """With one arm for a whole step it gained energy, and leant 3° further."""
    axis = np.array([-np.sin(np.radians(15)), np.cos(np.radians(15)), 0])
    shapes = [cylinder(0.1, 0.02, position=[0, 0.08, 0]), sphere(0.005)]
    world = make(
        floor(), rigid("a", shapes, (0, 0.005, 0), rotation=[0, 0, 15], angular_velocity=150 * axis, friction=0)
    )
    start = energy([world["a"]])
    assert tilt(run(world, 30)["a"]) == approx(15, abs=0.7)
    assert energy([world["a"]]) < start


def test_a_tiny_roller_stays_smooth_at_several_radians_a_step():
    world = make(floor(), rigid("a", cylinder(0.005, 0.01, **LYING), (0, 0.005, 0)), gravity=slope(10))
    assert np.ptp(trace(world, 2, lambda: world["a"].position[1])[10:]) < 1e-5


GRIPPY = {"friction": 0.3, "static_friction": 0.6}
LEGS = [box(0.05, 0.4, 0.05, position=[x, 0.2, z]) for x in (-0.45, 0.45) for z in (-0.25, 0.25)]


@pytest.mark.parametrize("tangent", [0.56, 0.64])
@pytest.mark.parametrize(
    "shapes",
    [box(0.1, position=[0, 0.05, 0]), [box(1, 0.05, 0.6, position=[0, 0.4, 0]), *LEGS]],
    ids=["cube", "table"],
)
def test_static_friction_holds_up_to_its_slope_and_then_sliding_friction_acts(shapes, tangent):
    gravity = slope(np.degrees(np.arctan(tangent)))
    world = run(make(floor(**GRIPPY), rigid("a", shapes, **GRIPPY), gravity=gravity), 1)
    speed = gravity[0] + 0.3 * gravity[1] if tangent > 0.6 else 0
    assert world["a"].velocity[0] == approx(speed, rel=0.03, abs=1e-3)


@pytest.mark.parametrize("speed", [0.3, 2])
def test_a_block_sent_uphill_slides_by_one_friction_and_stays_by_the_other(speed):
    gravity, block = slope(25), rigid("a", box(0.2, 0.05, 0.2), (0, 0.025, 0), velocity=[-speed, 0, 0], **GRIPPY)
    distance = speed**2 / (2 * (gravity[0] - 0.3 * gravity[1]))
    assert run(make(floor(**GRIPPY), block, gravity=gravity), 1)["a"].position[0] == approx(-distance, abs=speed / 240)


@pytest.mark.parametrize(
    ("body", "shape", "holds"),
    [
        ({"friction": 0.1}, {"static_friction": 0.8}, True),
        ({"friction": 0.1, "static_friction": 0.8}, {"friction": 0.1}, False),
        ({"friction": 0.8, "static_friction": 0.1}, {}, True),
        ({"friction": 0.1, "static_friction": 0.3}, {}, False),
    ],
    ids=["a shape's own", "another material", "never below friction", "combined"],
)
def test_which_static_friction_is_in_force(body, shape, holds):
    block = rigid("a", box(0.2, 0.05, 0.2, **shape), (0, 0.025, 0), **body)
    assert (run(make(floor(**GRIPPY), block, gravity=slope(27)), 0.5)["a"].speed < 1e-3) == holds
