"""Drag by viscosity and by form, and what a body's faces make of it."""

import numpy as np
import pytest
from engine.bench_top import (
    G,
    axes,
    box,
    capsule,
    cylinder,
    energy,
    joint,
    make,
    norm,
    random_shapes,
    rigid,
    run,
    sphere,
    tilt,
    trace,
    water,
)
from fluids.handbook import ball_drag
from pytest import approx
from scipy.optimize import brentq

from physics.fluids.readouts import added_inertia, immersions_of

DEEP = water((200, 200, 200), interaction=0)
Q = 0.5 * 1000 * 0.47


@pytest.mark.parametrize(("density", "viscosity"), [(1420, 10), (1260, 1.41), (920, 0.08), (1000, 0.001)])
def test_a_ball_sinks_at_the_speed_where_the_standard_drag_curve_bears_its_weight(density, viscosity):
    world = make(
        water((2, 20, 2), density=density, viscosity=viscosity), rigid("a", sphere(0.005), (0, -1, 0), density=7800)
    )
    weight = (7800 - density) * G * world["a"].volume
    speed = brentq(
        lambda v: ball_drag(density * v * 0.01 / viscosity) * density / 2 * np.pi * 0.005**2 * v * v - weight, 1e-4, 9
    )
    assert -run(world, 2)["a"].velocity[1] == approx(speed, rel=0.03)
    assert world["a"].drag_force == approx([0, weight, 0], rel=1e-3, abs=1e-6 * weight)


def test_a_ball_spins_down_in_honey_at_stokes_rate():
    ball = rigid("a", sphere(0.2), (0, -2, 0), density=1420, angular_velocity=[0.1, 0.2, 0], drag_coefficient=0)
    end = run(make(water(density=1420, viscosity=10), ball), 0.5)["a"].angular_velocity
    assert end == approx(np.array([0.1, 0.2, 0]) * np.exp(-15 * 10 / (1420 * 0.2**2) * 0.5), rel=0.01, abs=1e-8)


def test_a_disc_in_honey_has_the_drag_of_a_disc_however_thin():
    disc = rigid("a", cylinder(0.01, 1e-5), (0, -2, 0), velocity=[0, 1e-4, 0])
    assert make(water(viscosity=10), disc)["a"].drag_force[1] == approx(-16 * 10 * 0.01 * 1e-4, rel=0.06)


@pytest.mark.parametrize("angle", [5, 20, 45, 70, 90])
def test_a_set_coefficient_gives_the_drag_of_the_area_that_faces_the_flow(angle):
    plate = rigid("a", box(1, 1e-4, 0.5), (0, -5, 0), rotation=[0, 0, angle], velocity=[2, 0, 0], drag_coefficient=0.47)
    drag = make(DEEP | {"viscosity": 0}, plate)["a"].drag_force[0]
    assert -drag == approx(Q * 0.5 * 4 * np.sin(np.radians(angle)), rel=0.002)


@pytest.mark.parametrize(("shape", "area"), [(box(1), np.cos(0.5) + np.sin(0.5)), (capsule(0.5, 0), np.pi / 4)])
def test_a_cube_or_a_ball_is_not_pushed_aside(shape, area):
    body = make(
        DEEP | {"viscosity": 0},
        rigid("a", shape, (0, -5, 0), rotation=[0, 0, np.degrees(0.5)], velocity=[1, 0, 0], drag_coefficient=0.47),
    )["a"]
    assert body.drag_force == approx([-Q * area, 0, 0], abs=0.01 * Q)


def test_a_plate_that_is_held_at_a_slant_glides():
    plate = rigid("a", box(0.5, 0.002, 0.5), (0, -5, 0), rotation=[0, 0, -30], density=2700, locked=["rx", "ry", "rz"])
    x, y, _ = run(make(DEEP, plate), 6)["a"].velocity
    assert x > -y > 0


def test_a_falling_plate_flutters_from_side_to_side():
    world = make(DEEP, rigid("a", box(0.2, 0.004, 0.6), (0, -5, 0), rotation=[0, 0, 40], density=2700))
    sideways, lean = trace(run(world, 4), 8, lambda: (world["a"].velocity[0], tilt(world["a"]))).T
    assert np.count_nonzero(sideways[:-1] * sideways[1:] < 0) >= 4
    assert sideways.min() < -0.1 and sideways.max() > 0.1 and 10 < lean.max() < 90


def test_a_vane_turns_into_the_current():
    vane = rigid("a", box(0.6, 0.3, 0.01, position=[0.5, 0, 0]), (0, -2, 0), rotation=[0, 110, 0])
    world = run(make(water(flow=[1, 0, 0]), vane, joints=[joint("hinge", "a", anchor=(0, -2, 0), axis=[0, 1, 0])]), 12)
    assert axes(world["a"])[:, 0] == approx([1, 0, 0], abs=0.02)


def test_a_paddle_pushes_on_its_pivot_with_the_drag_over_its_face():
    paddle = rigid("a", box(0.5, 0.3, 0.01, position=[1, 0, 0]), (0, -5, 0), density=1000, drag_coefficient=0.47)
    pivot = joint("hinge", "a", anchor=(0, -5, 0), name="pivot", axis=[0, 1, 0], motor_speed=1.5, motor_force=1e4)
    world = run(make(DEEP, paddle, joints=[pivot]), 2)
    thrust = Q * 0.3 * 1.5**2 * (1.25**3 - 0.75**3) / 3
    assert -world["pivot"].force @ axes(world["a"])[:, 2] == approx(thrust, rel=0.03)


@pytest.mark.parametrize("speed", [4, -4])
def test_a_paddle_wheel_drives_a_boat_at_less_than_the_speed_of_its_blades(speed):
    blades = [
        box(0.9, 0.02, 0.4, rotation=[0, 0, angle], position=[0, 0, z]) for angle in (0, 60, 120) for z in (-0.75, 0.75)
    ]
    world = make(
        water((80, 3, 10)),
        rigid("hull", box(3, 0.3, 1), (0, 0.05, 0), density=250),
        rigid("wheel", blades, (0, 0.2, 0), density=500),
        joints=[joint("hinge", "wheel", "hull", (0, 0.2, 0), axis=[0, 0, 1], motor_speed=speed, motor_force=1e3)],
    )
    assert 0.2 < -run(world, 12)["hull"].velocity[0] / (speed * 0.45) < 1


def energy_with_the_liquid(world):
    """The body's kinetic energy, and that of the liquid that it carries along."""
    body, sim = world["a"], world._simulation
    (xx, yy, zz, yz, zx, xy), spin = (
        sim.ask(immersions_of, [1], True)["added_mass"][0],
        body.angular_velocity @ axes(body),
    )
    mass = np.array([[xx, xy, zx], [xy, yy, yz], [zx, yz, zz]])
    return energy([body], 0) + (body.velocity @ mass @ body.velocity + spin @ sim.ask(added_inertia, 1) @ spin) / 2


@pytest.mark.parametrize("seed", range(18))
def test_drag_only_ever_takes_energy(seed):
    random = np.random.default_rng(seed)
    shapes = box(0.5, 0.005, 0.3) if seed % 3 == 0 else random_shapes(random)
    motion = {
        "velocity": random.normal(size=3) * 10 ** random.uniform(-1, 2),
        "angular_velocity": random.normal(size=3) * 10 ** random.uniform(-1, 1.5),
    }
    body = rigid("a", shapes, (0, -100, 0), density=10 ** random.uniform(-2, 4), **motion)
    world = make(DEEP, body, gravity=[0, 0, 0], timestep=random.choice([1 / 20, 1 / 60]), freezing=False)
    start = energy_with_the_liquid(world)
    energies = np.append(start, trace(world, 2, lambda: energy_with_the_liquid(world)))
    assert (
        energies[1:].max() < start and (energies[1:] < 1.5 * np.minimum.accumulate(energies)[:-1] + 1e-9 * start).all()
    )


@pytest.mark.parametrize("density", [0.01, 1.5, 30])
@pytest.mark.parametrize(
    "shape", [sphere(0.25), box(0.5), box(0.6, 0.02, 0.4), cylinder(0.05, 1)], ids=["ball", "cube", "plate", "rod"]
)
def test_the_lightest_body_rises_no_faster_than_its_drag_allows_and_comes_to_rest(shape, density):
    world = make(water((30, 5, 30)), rigid("a", shape, (0, -2, 0), rotation=[20, 0, 70], density=density))
    # At best it cuts through the water with its smallest face.
    extent = 1.0 if shape["type"] == "cylinder" else 0.6
    fastest = np.sqrt(2 * G * extent / 0.47)
    assert trace(world, 4, lambda: norm(world["a"].velocity)).max() < 1.3 * fastest
    assert run(world, 20)["a"].submerged == approx(density / 1000, abs=0.01) and abs(world["a"].velocity[1]) < 0.005


@pytest.mark.parametrize("timestep", [1 / 20, 1 / 60])
@pytest.mark.parametrize("density", [0.01, 1.5, 30])
@pytest.mark.parametrize("shape", [sphere(0.02), box(0.6, 0.02, 0.4), box(0.1)], ids=["bead", "plate", "cube"])
def test_a_light_body_is_not_thrown_back_out(shape, density, timestep):
    world = make(
        water((6, 2, 6)), rigid("a", shape, (0, 0.5, 0), rotation=[3, 0, 5], density=density), timestep=timestep
    )
    heights = trace(run(world, 0.3), 8, lambda: world["a"].position[1])
    assert heights.max() < 0.25 and np.ptp(heights[-20:]) < 0.003
