"""Free liquid by itself, against closed forms and measurements."""

import numpy as np
import pytest
from engine.bench_top import G, box, dummy, floor, make, norm, peaks, period, revolved, run, terrain, trace, water
from liquid.vessels import liquid, plates, settled, share_in, staves, tank, tap
from pytest import approx


@pytest.mark.parametrize("offset", [0.0, 0.004, 0.009])
def test_it_finds_its_level_in_a_round_cup_wherever_the_grid_lies(offset):
    world = make(dummy("cup", staves(0.05, 0.2), (0, 0.1, 0)), liquid((0.06, 0.12, 0.06), (0, 0.07 + offset, offset)))
    area = 12 * 0.05**2 * np.tan(np.pi / 12)
    assert 2 * settled(world)["liquid"].center_of_mass[1] == approx(0.06**2 * 0.12 / area, rel=0.04)
    assert share_in(world, "cup", 0.104, 0.2) == 1


def test_it_sloshes_at_the_period_of_a_standing_wave_and_keeps_its_swing():
    world = make(tank(0.24), liquid((0.24, 0.08, 0.24), (0, 0.04, 0), 0.008, velocity=[0.25, 0, 0]))
    sway, k = trace(world, 3, lambda: world["liquid"].center_of_mass[0]), np.pi / 0.24
    assert period(sway) == approx(2 * np.pi / np.sqrt(G * k * np.tanh(k * 0.08)), rel=0.03)
    assert 0.6 < peaks(sway)[3] / peaks(sway)[0] < 1


def test_its_surface_leans_in_a_vessel_that_speeds_up():
    world = make(dummy("cup", plates(0.12, 0.25)), liquid((0.12, 0.072, 0.12), (0, -0.089, 0), viscosity=1))

    def lag():
        world["cup"].velocity = [3 * world.time, 0, 0]
        return world["liquid"].center_of_mass[0] - world["cup"].position[0]

    assert trace(world, 3, lag)[-90:].mean() == approx(-3 / G * 0.12**2 / 12 / 0.072, rel=0.1)


def test_a_sharp_hole_lets_through_three_fifths_of_torricellis_flow():
    rim = (0.18 - 0.036) / 2
    bottom = [box(rim, 0.003, 0.18, position=[way * (0.09 - rim / 2), -0.1515, 0]) for way in (1, -1)]
    bottom += [box(0.18, 0.003, rim, position=[0, -0.1515, way * (0.09 - rim / 2)]) for way in (1, -1)]
    vessel = dummy("tank", plates(0.18, 0.3)[1:] + bottom, (0, 0.15, 0))
    world = make(vessel, water(position=[0, -0.1, 0]), liquid((0.18, 0.132, 0.18), (0, 0.066, 0)))
    first, last = (np.sqrt((run(world, time)["liquid"].particles[:, 1] > 0).sum() * 0.006**3) for time in (0.15, 0.4))
    assert (first - last) / 0.4 * 2 * 0.18 / 0.036**2 / np.sqrt(2 * G) == approx(0.61, rel=0.15)


def test_a_fountain_rises_by_its_head():
    world = make(water(), liquid(None, (0, 0, 0), None), fields=[tap((0, 0.05, 0), 0.03, 4, direction=[0, 1, 0])])
    assert run(world, 0.42)["liquid"].particles[:, 1].max() - 0.05 == approx(4**2 / 2 / G, rel=0.06)
    assert world["liquid"].volume == approx(world["tap"].flow * 0.42, rel=0.02)


def test_a_tap_that_is_carried_gives_its_jet_the_carriers_velocity():
    cart = dummy("cart", box(0.1), velocity=[2, 0, 0])
    world = make(cart, liquid(None, (0, 0, 0)), fields=[tap((0, -0.1, 0), on="cart")], gravity=[0, 0, 0])
    assert run(world, 0.5)["liquid"].velocity == approx([2, -1, 0], abs=0.02)


def test_oil_comes_up_through_water():
    oil = liquid((0.096, 0.048, 0.096), (0, 0.024, 0), density=800, name="oil")
    world = run(make(tank(0.096), oil, liquid((0.09, 0.048, 0.09), (0, 0.09, 0), rotation=[0, 0, 5])), 8)
    assert world["oil"].center_of_mass[1] > world["liquid"].center_of_mass[1] + 0.03


def test_honey_runs_down_a_slope_as_nusselt_says():
    """A film's mean speed is g·sin(slope)·depth²/3ν."""
    gravity = [G * np.sin(0.3), -G * np.cos(0.3), 0]
    sides = dummy("sides", [box(2, 0.2, 0.01, position=[0, 0.1, way * 0.125]) for way in (1, -1)])
    honey = liquid((0.6, 0.03, 0.24), (0, 0.015, 0), 0.005, density=1400, viscosity=28)
    world = run(make(floor(), sides, honey, gravity=gravity), 0.2)
    before = world["liquid"].particles
    middle = (abs(before[:, 0]) < 0.05) & (abs(before[:, 2]) < 0.02)
    speed = (run(world, 0.2)["liquid"].particles - before)[middle, 0].mean() / 0.2
    assert speed == approx(gravity[0] * 0.03**2 / (3 * 0.02), rel=0.2)


@pytest.mark.parametrize("collision", ["triangles", "parts"])
def test_a_mesh_cup_that_is_shaken_does_not_leak(tmp_path, collision):
    outline = [(0, 0), (0.055, 0), (0.055, 0.15), (0.05, 0.15), (0.05, 0.005), (0, 0.005)]
    cup = dummy("cup", revolved(tmp_path / "cup.obj", outline, 16, collision=collision))
    world = make(cup, liquid((0.06, 0.08, 0.06), (0, 0.05, 0)))
    for step in range(90):
        world["cup"].velocity = [0.2 * np.sin(step / 3), 0.3 * np.sin(step / 4), 0]
        world.step()
    own = world["liquid"].particles - world["cup"].position
    assert norm(own[:, ::2]).max() < 0.051 and own[:, 1].min() > 0.004


def test_it_runs_over_a_terrain_and_none_goes_through(tmp_path):
    ground = dummy("ground", terrain(tmp_path / "bowl.obj", lambda x, z: 0.5 * (x * x + z * z), 1, 21))
    x, y, z = run(make(ground, liquid((0.2, 0.2, 0.2), (0.3, 0.5, 0), 0.02)), 3)["liquid"].particles.T
    assert (y > 0.5 * (x * x + z * z)).all() and y.mean() < 0.1


def test_a_puddle_freezes_and_a_ball_that_rolls_in_wakes_it():
    world = settled(make(floor(), liquid((0.08, 0.08, 0.08), (0, 0.04, 0))), 5)
    before = world["liquid"].particles
    assert np.array_equal(run(world, 1)["liquid"].particles, before) and world["liquid"].speed == 0
    world.add({"type": "rigid", "shapes": [box(0.1)], "position": [-0.8, 0.05, 0], "velocity": [4, 0, 0]})
    assert norm(run(world, 1)["liquid"].particles - before).max() > 0.05


def test_what_falls_far_past_everything_is_gone():
    world = make(dummy("shelf", box(0.1)), liquid((0.05, 0.05, 0.05), (1, 0, 0)))
    assert run(world, 0.8)["liquid"].volume > 0 == run(world, 1)["liquid"].volume
