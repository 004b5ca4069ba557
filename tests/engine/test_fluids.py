"""Archimedes and drag, in water whose surface is y = 0, and in air."""

import numpy as np
import pytest
from bench_top import (
    G,
    axes,
    box,
    capsule,
    cylinder,
    floor,
    make,
    norm,
    period,
    revolved,
    rigid,
    run,
    sphere,
    tilt,
    trace,
    water,
)
from pytest import approx
from scipy.optimize import brentq

SLAB = box(2, 0.5, 2)


@pytest.mark.parametrize(("density", "liquid"), [(2, 1000), (250, 1000), (950, 1000), (7800, 13534)])
def test_a_slab_settles_at_its_share_of_the_liquids_density_and_freezes(density, liquid):
    slab = run(make(water(density=liquid), rigid("a", SLAB, (0, 0.3, 0), density=density)), 200)["a"]
    assert slab.position[1] == approx(0.25 - 0.5 * density / liquid, abs=0.001)
    assert slab.submerged == approx(density / liquid, abs=0.002) and slab.frozen


@pytest.mark.parametrize("share", [0.002, 0.1, 0.8])
def test_a_ball_floats_on_its_cap_and_is_never_thrown_out(share):
    world = make(water(), rigid("a", sphere(0.5), (0, 1, 0), density=1000 * share))
    heights = trace(world, 150, lambda: world["a"].position[1])
    assert heights.max() < 1
    assert heights[-1] == approx(0.5 - brentq(lambda d: d * d * (1.5 - d) / 0.5 - share, 0, 1), abs=0.001)


@pytest.mark.parametrize("shape", [cylinder(0.25, 2), capsule(0.25, 2)], ids=["cylinder", "capsule"])
def test_a_log_falls_over_and_floats_half_under(shape):
    log = run(make(water(), rigid("a", shape, rotation=[0, 0, 10], density=500)), 30)["a"]
    assert (log.position[1], tilt(log)) == (approx(0, abs=0.001), approx(90, abs=0.2))


def test_a_ring_displaces_its_own_volume_not_its_hulls(tmp_path):
    ring = revolved(tmp_path / "ring.obj", [(0.6, -0.2), (1, -0.2), (1, 0.2), (0.6, 0.2)], collision="hull")
    assert run(make(water(), rigid("a", ring, density=750)), 100)["a"].position[1] == approx(-0.1, abs=0.001)


@pytest.mark.parametrize("along", ["x", "z"])
@pytest.mark.parametrize(("density", "angle"), [(100, 0), (500, 45), (900, 0)])
def test_a_square_bar_floats_flat_or_on_its_edge(density, angle, along):
    shape, lean = (box(3, 0.5, 0.5), [8, 0, 0]) if along == "x" else (box(0.5, 0.5, 3), [0, 0, 8])
    bar = rigid("a", shape, (0, 0.25 - density / 2000, 0), rotation=lean, density=density)
    assert tilt(run(make(water(), bar), 60)["a"]) == approx(angle, abs=0.5)


@pytest.mark.parametrize("lean", [[5, 0, 0], [0, 0, 5], [4, 30, 4]])
def test_a_thin_raft_stops_rocking_about_any_axis(lean):
    """Rocking about X once went undamped, and grew."""
    raft = run(make(water(rotation=[0, 25, 0]), rigid("a", box(1, 0.04, 0.7), rotation=lean, density=400)), 6)["a"]
    assert raft.frozen and tilt(raft) < 0.05


def test_a_float_bobs_at_the_period_of_its_waterline_and_its_added_mass():
    """A panel method gives this hull 267 kg of added mass."""
    world = make(water(), rigid("a", box(1, 0.5, 1), (0, -0.04, 0), density=500), freezing=False)
    assert period(trace(world, 4, lambda: world["a"].position[1])) == approx(2 * np.pi * np.sqrt(0.517 / G), rel=0.03)


def test_a_frozen_float_sinks_when_made_just_denser_than_water():
    world = run(make(water(), floor(-2), rigid("a", SLAB, density=500)), 5)
    assert world["a"].frozen
    world["a"].density = 1002
    assert run(world, 60)["a"].position[1] == approx(-1.75, abs=0.002)
    world["water"].density = 2004
    assert run(world, 120)["a"].position[1] == approx(0, abs=0.002)


@pytest.mark.parametrize("shape", [box(1), sphere(0.5), cylinder(0.5, 1)], ids=["box", "sphere", "cylinder"])
@pytest.mark.parametrize(
    ("place", "share"), [((2, -1, 0), 1 / 2), ((2, 0, 2), 1 / 8), ((0, -3, 0), 1 / 2), ((3, -1, 0), 0)]
)
def test_only_what_is_within_the_waters_box_is_lifted(place, share, shape):
    body = make(water((4, 3, 4)), rigid("a", shape, place))["a"]
    assert body.buoyant_force == approx([0, 1000 * G * body.volume * share, 0], rel=1e-6, abs=1e-6)


def test_lift_acts_at_the_centre_of_what_is_displaced():
    keel = [box(1, 0.2, 0.2, density=200), box(0.2, density=5000, position=[0.6, 0, 0])]
    body = run(make(water((10, 20, 10)), rigid("a", keel, (0, -10, 0), angular_drag=3)), 6)["a"]
    assert axes(body)[:, 0] == approx([0, -1, 0], abs=0.02)


def test_a_bead_sinks_at_stokes_speed_and_a_ball_at_the_quadratic_speed():
    bead = run(make(water(density=1260, viscosity=1.41), rigid("a", sphere(0.001), (0, -0.1, 0), density=7800)), 3)["a"]
    assert -bead.velocity[1] == approx(2 / 9 * (7800 - 1260) * G * 1e-6 / 1.41, rel=0.005)
    ball = run(make(water((5, 30, 5)), rigid("a", sphere(0.02), (0, -0.5, 0), density=7800)), 4)["a"]
    assert -ball.velocity[1] == approx(np.sqrt(8 * 0.02 * 6.8 * G / (3 * 0.47)), rel=0.005)


def test_the_waters_own_drag_and_flow():
    neutral = rigid("a", sphere(0.5), (0, -2, 0), density=1000, drag_coefficient=0, angular_velocity=[0, 4, 0])
    ball = run(make(water(drag=2, angular_drag=1, flow=[1, 0, 0], viscosity=0), neutral), 1)["a"]
    assert (ball.velocity[0], ball.angular_velocity[1]) == approx((1 - np.exp(-2 / 1.5), 4 * np.exp(-1)), rel=0.005)


def test_a_tank_holds_what_sinks_and_its_level_rises_by_what_is_displaced():
    world = run(
        make(
            water((2, 1, 1), tank=True),
            rigid("stone", box(0.4), (-0.5, 0, 0), density=3000, velocity=[-2, 0, 0]),
            rigid("raft", box(0.8, 0.2, 0.8), (0.5, 0, 0), density=500),
        ),
        150,
    )
    level = (0.4**3 + 0.8 * 0.1 * 0.8) / 2
    assert world["water"].height(0, 0) == approx(level, abs=0.001)
    assert (world["stone"].position[1], world["raft"].position[1]) == approx((-0.8, level), abs=0.002)
    world.remove("stone")
    assert run(world, 60)["raft"].position[1] == approx(0.032, abs=0.002)


def test_air_gives_a_terminal_speed_by_the_area_that_faces_it_and_lifts_a_balloon():
    world = run(
        make(
            rigid("ball", sphere(0.02), mass=0.0027, drag_coefficient=0.47),
            rigid("balloon", sphere(0.5), (3, 0, 0), density=0.4, drag_coefficient=0.47),
            rigid("plate", box(0.5, 0.02, 0.3), (6, 0, 0), mass=0.1, drag_coefficient=0.47, locked=["rx", "ry", "rz"]),
            air_density=1.2,
        ),
        10,
    )
    for name, area in (("ball", np.pi * 0.02**2), ("balloon", np.pi * 0.25), ("plate", 0.15)):
        lift = (1.2 * world[name].volume - world[name].mass) * G
        assert world[name].velocity[1] == approx(
            np.sign(lift) * np.sqrt(2 * abs(lift) / (1.2 * 0.47 * area)), rel=0.002
        )
        assert norm(world[name].drag_force) == approx(abs(lift), rel=0.002)


def test_a_paddle_is_braked_by_the_drag_over_its_whole_face():
    torque = 0.5 * 1000 * 0.47 * 0.4 * 5**2 * 2 / 4
    paddle = rigid(
        "a",
        box(2, 0.4, 0.01),
        (0, -2, 0),
        density=50_000,
        gravity_scale=0.02,
        torque=[0, torque, 0],
        drag_coefficient=0.47,
    )
    assert run(make(water(), paddle), 3)["a"].angular_velocity[1] == approx(5, rel=0.025)


def test_a_slow_current_keeps_a_float_awake():
    assert run(make(water(flow=[0.01, 0, 0]), rigid("a", SLAB)), 30)["a"].velocity[0] == approx(0.01, rel=0.01)


def test_an_immovable_body_raises_a_tanks_level():
    world = run(make(water((2, 2, 2), tank=True), rigid("a", box(1), (0, -1, 0), immovable=True)), 0.1)
    assert world["water"].height(0, 0) == approx(0.25)
