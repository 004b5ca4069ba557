"""The gallery's scenes of water show what they say."""

import numpy as np
from engine.bench_top import G, run, tilt, trace
from pytest import approx

import physics
from benchmarks import floating
from scenes.gallery import harbours, water


def test_archimedes_takes_a_litres_weight_off_the_balance():
    world = run(physics.World(water.archimedes()), 1.5)
    assert world["spring"].force[1] == approx(2.7 * G, abs=0.05)
    assert run(world, 10)["spring"].force[1] == approx(1.7 * G, abs=0.05)
    assert trace(world, 2, lambda: world["water"].height(0, 0)).mean() == approx(0.025, abs=2e-4)


def test_liquids_float_what_is_less_dense_and_honey_is_slow():
    world = run(physics.World(water.liquids()), 1)
    speed = -world["stone in honey"].velocity[1]
    beyond_stokes = 1 + 0.15 * (1420 * speed * 0.044 / 10) ** 0.681  # Brown and Lawler, 2003.
    assert speed * beyond_stokes == approx(2 / 9 * (2500 - 1420) * G * 0.022**2 / 10, rel=0.02)
    run(world, 14)
    for liquid in ("oil", "water", "honey", "mercury"):
        for name in ("cork", "wax", "rubber", "stone"):
            ball = world[f"{name} in {liquid}"]
            assert ball.submerged == approx(min(ball.density / world[liquid].density, 1), abs=0.02)


def test_waves_lift_the_small_more_than_the_long_and_swamp_nothing():
    world = run(physics.World(water.waves()), 4)
    names = ("barge", "raft", "buoy", "dinghy", "skiff")
    heights = trace(world, 26, lambda: [world[name].position[1] for name in names])
    barge, raft, buoy, *_ = heights.std(axis=0) / (0.2 / np.sqrt(2))
    assert barge < 0.3 and 0.85 < raft < 1.5 and 0.85 < buoy < 1.5 and heights.min() > -0.7


def test_capsize_finds_each_bars_angle_and_sinks_the_boat_with_its_last_crate():
    world = run(physics.World(water.capsize()), 11.4)
    assert world["boat"].position[1] > -0.5
    assert run(world, 5.6)["boat"].position[1] < -1.2
    angles = [
        45 - abs(45 - tilt(run(world, 40 - world.time)[f"bar {density}"])) for density in (100, 250, 500, 750, 900)
    ]
    assert angles == approx([0, 26.57, 45, 26.57, 0], abs=1)


def test_the_harbour_keeps_its_boats_still_until_the_mole_is_gone():
    world = run(physics.World(harbours.harbour()), 4)
    names = ("at sea", "in harbour", "red boat", "blue boat", "yellow boat")

    def heaves():
        return trace(world, 10, lambda: [world[name].position[1] for name in names]).std(axis=0)

    at_sea, *sheltered = heaves()
    assert at_sea > 0.6 * world["sea"].waves[0].amplitude / np.sqrt(2) and max(sheltered) < 0.1 * at_sea
    world.remove("mole")
    assert heaves()[1] > 10 * sheltered[0]


def test_the_benchmark_runs_with_ripples():
    resting, afloat = (row[-1] for row in floating.rows_of(9, 40, "1", floating.CLOCK))
    assert "36 contact points" in resting and "from 0 " not in afloat
