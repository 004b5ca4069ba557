"""The fluid that a body carries along: free, on joints, in contacts and through the surface."""

import numpy as np
import pytest
from engine.bench_top import (
    G,
    axes,
    box,
    cylinder,
    dummy,
    floor,
    joint,
    make,
    norm,
    period,
    rigid,
    run,
    sphere,
    trace,
    water,
)
from pytest import approx

from benchmarks.laboratory import first_crest

DEEP, WEIGHTLESS = water((40, 40, 40)), [0, 0, 0]
DOWN = (0, -20, 0)


def test_a_slanted_disc_gives_way_along_its_edge():
    world = make(DEEP, rigid("a", cylinder(0.2, 0.002), DOWN, rotation=[0, 0, 30], mass=1), gravity=WEIGHTLESS)
    world["a"].add_force([0, 0.01, 0])
    world.step()
    along, across, _ = world["a"].velocity @ axes(world["a"]) * 60 / 0.01
    assert (along, across) == approx((0.5, np.sqrt(0.75) / (1 + 8000 / 3 * 0.2**3)), rel=0.04)


def test_a_disc_has_lambs_added_moment_and_none_about_its_axis():
    world = make(DEEP, rigid("a", cylinder(0.2, 0.002), DOWN, mass=1), gravity=WEIGHTLESS)
    world["a"].add_torque([1e-4, 1e-4, 0])
    world.step()
    assert 1e-4 / 60 / world["a"].angular_velocity[:2] == approx([0.01 + 16000 / 45 * 0.2**5, 0.02], rel=0.09)


def test_an_impulse_and_a_blast_move_the_water_too():
    blast = {"time": 0, "explode": [5, -20, 0], "radius": 2, "strength": 2}
    balls = [rigid(name, sphere(0.1), (x, -20, 0), density=100) for name, x in (("a", 0), ("b", 6))]
    world = make(DEEP, *balls, gravity=WEIGHTLESS, events=[blast])
    world["a"].add_impulse([1, 0, 0])
    assert world["a"].velocity[0] == approx(1 / (600 * world["a"].volume), rel=0.02)
    world.step()
    assert world["b"].velocity == approx(world["a"].velocity, abs=1e-6)


@pytest.mark.parametrize(("fluid", "mass"), [(1.2, 0.005), (1000, 0.1), (1000, 100)])
def test_a_tethered_ball_swings_at_the_period_of_its_mass_and_the_fluids(fluid, mass):
    volume = 4 / 3 * np.pi * 0.15**3
    lift = (fluid * volume - mass) * G
    tether = joint("distance", "a", name="tether", anchor=DOWN, anchor_b=[0.03, -20 - np.sign(lift), 0])
    surroundings = [DEEP] if fluid > 100 else []
    world = make(*surroundings, rigid("a", sphere(0.15), DOWN, mass=mass), joints=[tether], air_density=1.2)
    swings = trace(world, 12, lambda: world["a"].position[0] - 0.03)
    assert period(swings) == approx(2 * np.pi * np.sqrt((mass + fluid * volume / 2) / abs(lift)), rel=0.01)
    assert norm(world["tether"].force) == approx(abs(lift), rel=0.01) and abs(swings).max() <= 0.03


def test_a_beach_ball_rests_under_a_ceiling_with_its_true_force():
    world = make(DEEP, dummy("lid", box(4, 0.2, 4), (0, -18.9, 0)), rigid("a", sphere(0.25), DOWN, mass=0.1))
    body = run(world, 4)["a"]
    assert body.frozen and body.position[1] == approx(-19.25, abs=0.002)
    assert sum(point.force for point in world.contacts) == approx((1000 * body.volume - 0.1) * G, rel=0.02)


def test_a_slanted_plate_on_a_slippery_bed_is_pushed_straight_up():
    """Its mass differs thirtyfold by direction. Contacts that knew only a part of that would slide it along."""
    plate = rigid("a", box(0.4, 0.004, 0.4), (0, -4.85, 0), rotation=[0, 0, 45], density=2700, friction=0)
    world = make(water(), floor(-5), plate | {"locked": ["rx", "ry", "rz"]}, freezing=False)
    assert norm(run(world, 30)["a"].velocity) < 0.01
    assert sum(point.force for point in world.contacts) == approx(1700 * world["a"].volume * G, rel=0.01)


def test_a_ball_leaps_out_to_the_same_height_at_any_timestep():
    tops = []
    for hertz in (30, 60, 600):
        world = make(water((3, 2, 3)), rigid("a", sphere(0.11), (0, -0.3, 0), mass=0.43), timestep=1 / hertz)
        tops.append(trace(world, 1.5, lambda world=world: world["a"].position[1]).max())
    # It has no more energy than its share of the work of buoyancy.
    assert 0.11 < tops[2] < 0.3 * 5.15 / (0.43 + 2.79) + 0.11 and tops[:2] == approx([tops[2]] * 2, rel=0.15)


def test_a_flat_board_that_slaps_the_water_shares_its_momentum():
    board = rigid("a", box(1, 0.05, 1), (0, 0.03, 0), density=400, velocity=[0, -3, 0], drag_coefficient=0)
    world = make(water(interaction=0), board, gravity=WEIGHTLESS)
    assert run(world, 0.04)["a"].velocity[1] == approx(-3 * 20 / (20 + 235), rel=0.15)


# By a panel method (Capytaine): the first crest's time and its share of the drop.
FLOATS = {
    "ball": (sphere(0.5), 500, 0, 1.399, 0.638),
    "light ball": (sphere(0.5), 156.25, 0.25, 1.071, 0.333),
    "crate": (box(0.6, 0.48, 0.6), 500, 0, 1.301, 0.766),
    "raft": (box(2, 0.5, 2), 500, 0, 1.77, 0.443),
    "spar": (cylinder(0.1, 1), 500, 0, 1.506, 0.985),
    "pontoon": (box(4, 0.6, 1), 500, 0, 1.687, 0.455),
}


@pytest.mark.parametrize("width", [10, 40, 300])
@pytest.mark.parametrize("name", FLOATS)
def test_a_float_bobs_as_its_own_waves_allow_in_a_pool_of_any_size(name, width):
    shape, density, rest, seconds, kept = FLOATS[name]
    crest = first_crest(shape, density, rest, 0.01, (width, 10, width))
    assert crest[0] == approx(seconds, rel=0.06) and crest[1] == approx(kept, abs=0.12)


@pytest.mark.parametrize("timestep", [1 / 20, 1 / 60])
@pytest.mark.parametrize(("model", "drag"), [("godot", 100), ("bullet", 1), ("unity", 20), ("exponential", 100)])
def test_a_strong_drag_key_flings_no_float(model, drag, timestep):
    board = rigid("a", box(1, 0.05, 0.6), (0, -0.3, 0), rotation=[10, 0, 20], density=30, drag=drag, angular_drag=drag)
    world = make(water(), board, drag_model=model, timestep=timestep)
    assert trace(world, 5, lambda: world["a"].speed).max() < 2.5


def test_an_edit_in_every_step_does_not_soften_a_landing():
    depths = []
    for is_edited in (False, True):
        world = make(water(), rigid("a", box(1, 0.2, 1), (0, 1, 0), density=300))
        for _ in range(36):
            if is_edited:
                world["a"].friction = 0.5
            world.step()
        depths.append(world["a"].position[1])
    assert depths[1] == approx(depths[0], abs=1e-4)
