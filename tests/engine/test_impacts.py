"""Bounces, collisions and fast bodies."""

import numpy as np
import pytest
from bench_top import (
    WEIGHTLESS,
    G,
    angular_momentum,
    axes,
    box,
    capsule,
    center,
    cylinder,
    dummy,
    energy,
    floor,
    hull,
    make,
    momentum,
    norm,
    peaks,
    random_shapes,
    rigid,
    run,
    sphere,
    tilt,
    trace,
)
from pytest import approx


@pytest.mark.parametrize("drop", [1.0, 1.02, 1.05, 4.0])
@pytest.mark.parametrize("shape", [sphere(0.2), box(0.4), cylinder(0.2, 0.4)], ids=["ball", "cube", "drum"])
def test_a_bounce_is_e_squared_of_the_drop_at_any_phase(shape, drop):
    world = make(floor(), rigid("a", shape, (0, 0.2 + drop, 0), restitution=0.7))
    assert peaks(trace(world, 2, lambda: world["a"].position[1]))[0] - 0.2 == approx(0.49 * drop, rel=0.002)


def test_a_perfect_ball_loses_neither_height_nor_time():
    world = make(floor(), rigid("a", sphere(0.5), (0, 2.5, 0), restitution=1))
    heights, fall = trace(world, 40, lambda: world["a"].position[1]) - 0.5, np.sqrt(4 / G)
    since_top = (np.arange(1, 2401) / 60 + fall) % (2 * fall) - fall
    assert heights == approx(2 - G * since_top**2 / 2, abs=0.02)
    assert heights.max() < 2.002


def test_nothing_bounces_below_the_threshold():
    world = make(floor(), rigid("a", sphere(0.5), (0, 0.6, 0), restitution=1), bounce_threshold=2)
    assert run(world, 0.3)["a"].position[1] == approx(0.5, abs=0.001)


@pytest.mark.parametrize("e", [0, 0.5, 1])
def test_a_head_on_collision(e):
    world = run(
        make(
            rigid("a", sphere(0.5), mass=1, velocity=[4, 0, 0], restitution=e),
            rigid("b", sphere(0.5), (2.03, 0, 0), mass=3),
            gravity=WEIGHTLESS,
        ),
        1,
    )
    assert (world["a"].velocity[0], world["b"].velocity[0]) == approx((1 - 3 * e, 1 + e), abs=1e-4)


def test_a_glancing_hit_sends_a_ball_along_the_line_of_centres():
    balls = [
        rigid(name, sphere(0.03), place, restitution=1, friction=0)
        for name, place in (("a", (-1, 0, 0.03)), ("b", (0, 0, 0)))
    ]
    world = make(balls[0] | {"velocity": [7, 0, 0]}, balls[1], gravity=WEIGHTLESS)
    assert run(world, 0.5)["b"].velocity == approx(
        7 * np.cos(np.pi / 6) * np.array([np.cos(np.pi / 6), 0, -0.5]), abs=0.01
    )


def test_a_fast_ball_that_just_misses_is_not_deflected():
    world = make(
        dummy("post", box(1)), rigid("a", sphere(0.1), (-3.3, 0.602, 0), velocity=[200, 0, 0]), gravity=WEIGHTLESS
    )
    assert run(world, 0.1)["a"].velocity == approx([200, 0, 0], abs=1e-9)


@pytest.mark.parametrize("cues", [1, 2])
def test_a_row_of_balls_passes_on_as_many_as_hit_it(cues):
    row = [
        rigid(f"b{i}", sphere(0.1), (0.2 * i - (i < cues), 0, 0), restitution=1, velocity=[2 * (i < cues), 0, 0])
        for i in range(7)
    ]
    world = run(make(*row, gravity=WEIGHTLESS), 1)
    assert [ball.velocity[0] for ball in world.bodies] == approx([0] * (7 - cues) + [2] * cues, abs=1e-3)


@pytest.mark.parametrize("mass", [1, 5, 50])
def test_a_ball_bounces_on_a_loose_plank_as_on_the_floor(mass):
    """Pair by pair, the plank rattled between ball and floor, and the bounce was lost."""
    world = make(
        floor(),
        rigid("plank", box(2, 0.1, 2), (0, 0.05, 0), mass=mass),
        rigid("a", sphere(0.2), (0.1, 1.3, 0), mass=5, restitution=0.8),
    )
    assert peaks(trace(world, 2, lambda: world["a"].position[1]))[0] - 0.3 == approx(0.64, rel=0.01)


def test_a_blow_on_an_overhang_still_flips_the_plank():
    world = make(
        dummy("table", box(2, 1, 2), (-0.6, -0.5, 0)),
        rigid("plank", box(2, 0.1, 0.5), (0, 0.05, 0), mass=1),
        rigid("a", sphere(0.1), (0.85, 1.2, 0), mass=5),
    )
    assert tilt(run(world, 0.6)["plank"]) > 30


def test_an_off_centre_hit_keeps_momentum_and_energy():
    world = make(
        rigid("a", sphere(0.3), (-2.03, 0.5, 0.05), velocity=[6, 0, 0], restitution=1, friction=0),
        rigid("b", box(2, 0.3, 0.3), rotation=[0, 0, 80]),
        gravity=WEIGHTLESS,
    )
    bodies = world.bodies
    before = momentum(bodies), angular_momentum(bodies), energy(bodies, 0)
    run(world, 1)
    assert norm(world["b"].angular_velocity) > 2
    assert norm(momentum(bodies) - before[0]) < 1e-5 * norm(before[0])
    assert norm(angular_momentum(bodies) - before[1]) < 1e-3 * norm(before[1])
    assert energy(bodies, 0) == approx(before[2], rel=1e-3)


def test_an_elastic_brick_never_gains_energy():
    world = make(floor(), rigid("a", box(1, 0.2, 0.3), (0, 2, 0), rotation=[20, 10, 35], restitution=1, friction=0))
    start = energy([world["a"]])
    assert trace(world, 20, lambda: energy([world["a"]])).max() < start * 1.001


@pytest.mark.parametrize("seed", range(30))
def test_nothing_tunnels_through_a_thin_wall_fixed_or_moving(seed):
    random = np.random.default_rng(seed)
    sheet = box(0.01, 400, 400)
    wall = [
        dummy("wall", sheet, (5, 0, 0)),
        rigid("wall", sheet, (5, 0, 0), mass=1e9),
        dummy("wall", sheet, (5, 0, 0), velocity=[-20, 0, 0]),
    ][seed % 3]
    shot = rigid(
        "a",
        random_shapes(random),
        velocity=random.uniform(20, 499) * np.array([0.95, 0.2, 0.1]),
        rotation=random.uniform(0, 360, 3),
        angular_velocity=random.normal(size=3) * random.choice([0, 10, 100]),
        restitution=random.choice([0, 0.9]),
    )
    world = make(wall, shot, gravity=WEIGHTLESS)
    assert trace(world, 0.6, lambda: center(world["a"])[0] - world["wall"].position[0]).max() < 0


@pytest.mark.parametrize("shape", [sphere(0.03), box(0.08), capsule(0.02, 0.2), cylinder(0.05, 0.05)])
def test_a_body_that_bounces_several_times_a_step_stays_in_its_cage(shape):
    walls = [
        dummy(f"wall {axis} {side}", box(*np.where(np.arange(3) == axis, 0.02, 3)), np.eye(3)[axis] * side)
        for axis in range(3)
        for side in (-1, 1)
    ]
    world = make(*walls, rigid("a", shape, velocity=[400, 230, -130], restitution=1, friction=0), gravity=WEIGHTLESS)
    assert abs(trace(world, 2, lambda: world["a"].position)).max() < 1


def test_a_fast_spin_does_not_swing_a_corner_into_the_floor():
    points = np.random.default_rng(3).normal(size=(14, 3)) * [0.25, 0.1, 0.15]
    world = make(floor(), rigid("a", hull(points), (0, 1, 0), angular_velocity=[5, 3, 45], friction=0))
    assert trace(world, 2, lambda: (points @ axes(world["a"])[1]).min() + world["a"].position[1]).min() > -0.03


def test_a_body_of_several_parts_dropped_level_bounces_level():
    dumbbell = rigid("a", [sphere(0.1, position=[x, 0, 0]) for x in (-0.4, 0.4)], (0, 1.1, 0), restitution=0.5)
    world = make(floor(), dumbbell)
    assert peaks(trace(world, 1, lambda: world["a"].position[1]))[0] - 0.1 == approx(0.25, rel=0.002)
    assert tilt(world["a"]) < 0.01


@pytest.mark.parametrize("spin", [20, 100, 400])
def test_a_fast_bat_carries_a_ball_out_to_its_tip(spin):
    """A bead on a spinning rod slides out at ω·√(r² − r₀²). This one runs 55 mm ahead of the rod's middle."""
    bat = dummy("bat", box(2, 0.04, 0.04), angular_velocity=[0, spin, 0], friction=0)
    world = make(bat, rigid("a", sphere(0.035), (0, 0, -0.8)), gravity=WEIGHTLESS)
    outward = np.sqrt(1 - 0.8**2 + 0.055**2) - 0.055
    assert run(world, 0.2)["a"].speed == approx(spin * np.hypot(1, outward), rel=0.02)


@pytest.mark.parametrize(("rotation", "spin"), [([37, 46, 84], [21, -94, 40]), ([5, 80, 60], [150, 30, -200])])
def test_a_spinning_rod_that_pokes_into_a_wall_does_not_work_its_way_through(rotation, spin):
    rod = rigid("a", box(0.02, 1, 0.02), velocity=[322.05, 67.8, 0], rotation=rotation, angular_velocity=spin)
    world = make(dummy("wall", box(0.01, 400, 400), (5, 0, 0)), rod, gravity=WEIGHTLESS)
    assert trace(world, 1, lambda: world["a"].position[0]).max() < 5


@pytest.mark.parametrize("model", ["unity", "godot", "bullet"])
def test_a_perfect_ball_keeps_its_height_under_a_game_engines_rule(model):
    world = make(floor(), rigid("a", sphere(0.5), (0, 2.5, 0), restitution=1), drag_model=model)
    assert peaks(trace(world, 20, lambda: world["a"].position[1])) == approx(2.5, abs=0.005)
