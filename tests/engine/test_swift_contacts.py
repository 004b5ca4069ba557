"""Contacts that move within a step, at true sizes and with the default timestep."""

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
    joint,
    make,
    rigid,
    run,
    slope,
    sphere,
    tilt,
    trace,
)
from pytest import approx

from benchmarks.convergence import MACHINES
from benchmarks.machines import mechanisms

Z = [0, 0, 1]


def disc_on_its_rim(radius, degrees):
    """A thin disc in steady rolling, with its centre at rest."""
    lean = np.radians(degrees)
    spin = np.sqrt(4 * G * np.sin(lean) / radius) * np.array([np.cos(lean), np.sin(lean), 0])
    height = radius * (np.sin(lean) + 0.005 * np.cos(lean))
    return rigid(
        "disc", cylinder(radius, radius / 100), (0, height, 0), rotation=[0, 0, degrees], angular_velocity=spin
    )


@pytest.mark.parametrize("machine", MACHINES, ids=lambda machine: machine.run.__name__)
def test_the_timestep_does_not_decide_the_result(machine):
    assert machine.run(60) == approx(machine.run(1000), rel=0.04)


@pytest.mark.parametrize(("radius", "degrees"), [(0.012, 30), (0.1, 20), (0.5, 10)])
def test_eulers_disc_keeps_its_tilt(radius, degrees):
    assert tilt(run(make(floor(), disc_on_its_rim(radius, degrees)), 1)["disc"]) == approx(degrees, rel=0.08)


def test_a_disc_keeps_rolling_among_a_crowd_of_thrown_dice():
    keys = {"angular_velocity": [20, 5, 10], "restitution": 0.5}
    dice = [rigid(f"d{i}", box(0.016), (1 + i % 10 / 2, 0.1 + i / 500, i // 10 / 2), **keys) for i in range(100)]
    assert tilt(run(make(floor(), disc_on_its_rim(0.1, 20), *dice), 0.5)["disc"]) > 17


def test_gears_turn_in_the_ratio_of_their_teeth():
    """Half a second at 63 rad/s, to within the backlash."""
    assert mechanisms.spur_gears(60) == approx(np.degrees(31.5) * 16 / 24, abs=2)


def test_a_geneva_drive_makes_a_quarter_turn_at_each_stroke():
    assert mechanisms.geneva_drive(60) == approx(270, abs=1)


def test_a_flipper_hits_a_frozen_ball_in_the_step_in_which_it_is_fired():
    bat = rigid("bat", capsule(0.008, 0.07, rotation=[0, 0, 90]), (0.035, 0, 0), mass=0.05, friction=0)
    hinge = joint("hinge", "bat", axis=Z, name="hinge", limits=[0, 50], motor_force=50)
    world = run(make(bat, rigid("ball", sphere(0.0135), (0.05, 0.03, 0)), joints=[hinge], gravity=WEIGHTLESS), 1)
    assert world["ball"].frozen
    world["hinge"].motor_speed = 40
    # It leaves no slower than the place that first hits it, and no faster than a bead that slides off the tip.
    assert 40 * 0.05 < run(world, 0.05)["ball"].speed < 40 * 0.08 * np.sqrt(2)


@pytest.mark.parametrize(("length", "spin"), [(2, 100), (2, 400), (0.1, 300)])
def test_a_hinged_arm_stops_at_a_thin_wall(length, spin):
    keys = {"angular_velocity": [0, 0, spin], "velocity": [0, spin * length / 2, 0]}
    arm = rigid("arm", box(length, length / 40, length / 40), (length / 2, 0, 0), **keys)
    wall = dummy("wall", box(length / 200, length / 2, 1), (0, 0.7 * length, 0))
    world = make(arm, wall, joints=[joint("hinge", "arm", axis=Z, name="hinge")], gravity=WEIGHTLESS)
    assert trace(world, 0.3, lambda: world["hinge"].angle).max() < 90


@pytest.mark.parametrize("jointed", [True, False])
def test_fast_wheels_do_not_meet_across_empty_space(jointed):
    """CCD once saw one wheel from the turning frame of the next, and moved it back by metres."""
    keys = {"velocity": [60, 0, 0], "angular_velocity": [0, 0, -200], "mass": 20}
    wheels = [rigid(f"w{i}", cylinder(0.3, 0.2, rotation=[90, 0, 0]), (1.2 * i, 0.3, 0), **keys) for i in range(2)]
    frame = rigid("frame", box(1, 0.1, 0.1), (0.6, 0.3, 0), velocity=[60, 0, 0], mass=100)
    axles = [joint("hinge", wheel["name"], "frame", wheel["position"], axis=Z) for wheel in wheels]
    world = run(make(floor(), *wheels, frame, joints=axles) if jointed else make(floor(), *wheels), 1)
    assert world.poses()[:2, :2] == approx(np.array([[60, 0.3], [61.2, 0.3]]), abs=0.01)


def test_a_ball_leaves_a_dome_where_the_textbook_says():
    """With no friction, at cos θ = 2/3 of its starting height."""
    ball = rigid("ball", sphere(0.005), 0.055 * np.array([np.sin(0.1), np.cos(0.1), 0]), friction=0)
    cosine = 2 / 3 * np.cos(0.1)
    speed = run(make(dummy("dome", sphere(0.05)), ball), 0.6)["ball"].velocity[0]
    assert speed == approx(np.sqrt(G * 0.055 * cosine) * cosine, rel=0.02)


def test_a_block_loses_at_each_rock_what_housner_found():
    """Its spin falls to 1 − 1.5·sin²α of itself, where tan α is its width over its height."""
    lean, alpha, radius = np.radians(10), np.arctan(0.25), np.hypot(0.1, 0.4)
    block = rigid("block", box(0.2, 0.8, 0.4), (0, radius * np.cos(alpha - lean), 0), rotation=[0, 0, 10], friction=1)
    world = make(floor(friction=1), block)
    tilts = trace(world, 1.2, lambda: tilt(world["block"]))
    peak = np.radians(tilts[np.argmax(np.diff(tilts) > 0) :].max())
    kept = (np.cos(alpha - peak) - np.cos(alpha)) / (np.cos(alpha - lean) - np.cos(alpha))
    assert kept == approx((1 - 1.5 * np.sin(alpha) ** 2) ** 2, rel=0.03)


def test_a_landing_on_one_corner_is_rubbed_at_that_corner():
    """Whatever acts at one point keeps the angular momentum about it."""
    keys = {"rotation": [3, 0, 4], "velocity": [2, -1.5, 0.5], "mass": 1, "friction": 0.2}
    world = make(
        floor(friction=0.2), rigid("cube", box(0.1), (0, 0.06, 0), **keys), gravity=WEIGHTLESS, timestep=1 / 250
    )
    cube = world["cube"]
    while not world.contacts:
        world.step()
    (contact,) = world.contacts
    arm = np.array([-0.05, 0, 0.05])
    assert contact.point[::2] - cube.position[::2] == approx(arm[::2], abs=0.01)
    assert cube.angular_velocity[1] / 600 == approx(np.cross(arm, cube.velocity - keys["velocity"])[1], rel=0.15)


def test_the_forces_of_a_refreshed_contact_add_up_to_the_weight():
    world = make(
        floor(),
        rigid("a", cylinder(0.02, 0.05, rotation=[90, 0, 0]), (0, 0.02, 0), center_of_mass=[0.005, 0, 0], mass=1),
        gravity=slope(5),
    )
    forces = trace(world, 2, lambda: sum(contact.force for contact in world.contacts))
    assert forces.mean() - world["a"].velocity[1] / 2 == approx(-slope(5)[1], rel=0.002)
