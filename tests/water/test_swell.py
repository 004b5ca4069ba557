"""The scene's waves against Airy's theory."""

import numpy as np
import pytest
from engine.bench_top import G, axes, box, dummy, make, period, rigid, run, sphere, trace, water
from pytest import approx

import physics


def swell(amplitude, length, depth=20, direction=(1, 0), **keys):
    waves = [{"amplitude": amplitude, "length": length, "direction": direction}]
    return water((60, depth, 30), waves=waves, **{"interaction": 0} | keys)


@pytest.mark.parametrize(("depth", "flow"), [(20, 0), (0.5, 0), (20, 1)])
def test_crests_travel_at_the_speed_of_real_water_plus_the_flow(depth, flow):
    world = make(swell(0.05, 8, depth, (3, 4), flow=[0.6 * flow, 0, 0.8 * flow], rotation=[0, 70, 0]))
    k = 2 * np.pi / 8
    travel = 2.5 * (np.sqrt(G / k * np.tanh(k * depth)) + flow)
    for along in (0, 1, 3):
        assert run(world, 2.5 - world.time)["water"].height(0.6 * along, 0.8 * along) == approx(
            0.05 * np.cos(k * (along - travel))
        )


@pytest.mark.parametrize(("depth", "down"), [(20, 0.5), (20, 2), (1.5, 1)])
def test_what_hangs_under_a_wave_goes_round_the_orbit_of_its_depth(depth, down):
    world = run(make(swell(0.02, 8, depth, drag=3), rigid("a", sphere(0.05), (0, -down, 0), density=1000)), 4)
    k = 2 * np.pi / 8
    speeds = trace(world, 6, lambda: world["a"].velocity)
    speed = 0.02 * np.sqrt(G * k * np.tanh(k * depth)) / np.sinh(k * depth)
    assert np.ptp(speeds, axis=0) / 2 == approx(
        speed * np.array([np.cosh(k * (depth - down)), np.sinh(k * (depth - down)), 0]), rel=0.04, abs=1e-9
    )


@pytest.mark.parametrize(("length", "draft"), [(0.2, 0.1), (3, 0.1), (4, 0.1), (10, 0.1), (1, 1.5)])
def test_a_held_hull_feels_the_mean_of_the_pressure_under_it(length, draft):
    """Froude and Krylov's force: it fades with the draft, and is nil on a hull that is as long as the wave."""
    # It is free to yaw, as what cannot move at all is a wall.
    world = make(swell(0.005, 4), rigid("a", box(length, 2 * draft, 1), locked=["x", "y", "z", "rx", "rz"]))
    k = 2 * np.pi / 4
    swing = np.ptp(trace(world, 1.7, lambda: world["a"].buoyant_force[1])) / 2
    assert swing == approx(
        1000 * G * 0.005 * length * np.exp(-k * draft) * abs(np.sinc(length / 4)), rel=0.01, abs=0.02
    )


@pytest.mark.parametrize("density", [2, 300])
def test_a_cork_rides_and_leans_with_waves_that_a_long_hull_bridges(density):
    cork = rigid("cork", box(0.1, 0.02, 0.1), (0, 0.05, 8), density=density)
    world = run(make(swell(0.05, 3, interaction=1), cork, rigid("hull", box(10, 0.6, 2), (0, 0.06, 0), density=400)), 6)

    def read():
        x, y, z = world["cork"].position
        below, ahead = world["water"].height(x, z), world["water"].height(x + 1e-3, z)
        return y - below, axes(world["cork"])[1, 0] - (ahead - below) / 1e-3, y, world["hull"].position[1]

    freeboard, lean, cork, hull = np.ptp(trace(world, 3, read), axis=0)
    assert freeboard < 0.003 and lean < 0.03 and cork == approx(0.1, rel=0.03) and hull < 0.01


def test_a_float_bobs_at_the_period_of_the_waves_that_wake_it():
    world = run(
        make(
            water(),
            rigid("a", box(0.5, 0.2, 0.5)),
            rigid("deep", box(0.3), (3, -4.85, 0), density=3000),
            dummy("bed", box(20, 1, 20), (0, -5.5, 0)),
        ),
        2,
    )
    assert world["a"].frozen
    world["water"].waves = [physics.Wave(amplitude=0.01, length=4)]
    assert period(trace(run(world, 6), 6, lambda: world["a"].position[1])) == approx(
        np.sqrt(2 * np.pi * 4 / G), rel=0.01
    )
    assert world["deep"].frozen
    world["water"].waves = []
    assert run(world, 15)["a"].frozen


def test_a_crest_lifts_what_froze_on_a_ledge_in_the_trough():
    ledge = dummy("ledge", box(4, 1, 4), (15, -0.4, 0))
    world = run(make(swell(0.3, 30), ledge, rigid("a", box(0.3, 0.1, 0.3), (15, 0.15, 0), density=200)), 1)
    assert world["a"].frozen
    assert run(world, 1.2)["a"].position[1] > 0.28


def test_a_wave_needs_a_direction():
    with pytest.raises(physics.SceneError, match=r"waves.*direction"):
        make(swell(0.1, 2, direction=(0, 0)))
