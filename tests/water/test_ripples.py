"""Ripples against linear wave theory, and what they do to bodies."""

import numpy as np
import pytest
from engine.bench_top import G, box, dummy, energy, floor, make, norm, period, rigid, run, sphere, trace, water
from pytest import approx

import physics
import scenes
from physics.handles import handle_of
from physics.journal import Journal
from physics.simulation import Simulation
from physics.water.ripples import SLOSH_DECAY
from physics.water.view import WaterView


def stir(at, to, radius, time=0):
    return {"time": time, "stir": "water", "at": at, "to": to, "radius": radius}


def simulation(*bodies, events=(), **settings):
    return Simulation(scenes.from_dict({"world": settings, "bodies": bodies, "events": events}))


def ripples(running):
    return running.frame().view(WaterView).surfaces[running.slot_of("water")].ripples


def mode_history(running, number, seconds):
    """The amplitude of one standing wave along X, after each step."""
    history = []
    while running.time < seconds:
        running.step()
        profile = ripples(running).mean(axis=0)
        history.append(profile @ np.cos((np.arange(len(profile)) + 0.5) * np.pi * number / len(profile)))
    return np.array(history)


def decay_rate(history, timestep=1 / 60):
    size = abs(history)
    tops = np.flatnonzero((size[1:-1] > size[:-2]) & (size[1:-1] >= size[2:])) + 1
    return -np.polyfit(tops * timestep, np.log(size[tops]), 1)[0]


NUDGE = stir([-1.7, 0, 0], [-1.4, 0, 0], 0.1)


@pytest.mark.parametrize(
    ("depth", "number", "gravity", "timestep"),
    [(5, 1, G, 1 / 60), (5, 14, G, 1 / 60), (0.1, 1, G, 1 / 60), (0.3, 5, 1.62, 1 / 60), (5, 5, G, 1 / 10)],
)
def test_a_standing_wave_has_the_period_that_gravity_and_depth_give_it(depth, number, gravity, timestep):
    running = simulation(water((4, depth, 0.5)), events=[NUDGE], gravity=[0, -gravity, 0], timestep=timestep)
    k = number * np.pi / 4
    expected = 2 * np.pi / np.sqrt(gravity * k * np.tanh(k * depth))
    assert period(mode_history(running, number, 2.3 * expected), timestep) == approx(expected, rel=0.003)


def test_ripples_between_two_liquids_feel_only_the_difference_of_their_weights():
    oil = water((4, 3, 0.5), density=800, name="oil", position=[0, 3, 0])
    history = mode_history(simulation(water((4, 3, 0.5)), oil, events=[NUDGE]), 5, 8)
    assert period(history) == approx(2 * np.pi / np.sqrt(G * 5 * np.pi / 4 * 200 / 1800), rel=0.003)


def test_viscosity_damps_a_ripple_at_stokes_rate():
    rates = [
        decay_rate(mode_history(simulation(water((4, 3, 0.5), viscosity=viscosity), events=[NUDGE]), 9, 4))
        for viscosity in (0.001, 3)
    ]
    assert rates[1] - rates[0] == approx(2 * 0.003 * (9 * np.pi / 4) ** 2, rel=0.03)


@pytest.mark.parametrize("size", [(4, 0.5, 1), (1, 0.5, 0.5), (0.3, 0.2, 0.2), (25, 2, 12)])
def test_the_longest_slosh_outlasts_short_ripples(size):
    push, rates = stir([-0.45 * size[0], 0, 0], [-0.3 * size[0], 0, 0], 0.05 * size[0]), []
    for number in (1, 20):
        rates.append(decay_rate(mode_history(simulation(water(size), events=[push]), number, 20 if number == 1 else 8)))
    assert 0 < rates[0] < 0.05 and rates[1] > 3 * rates[0]


def test_a_splash_is_a_ring_that_spreads_at_the_group_speed():
    running = simulation(water((16, 4, 16)), rigid("rock", sphere(0.3), (0, 1.5, 0), density=3000))
    running.step(60 * 4)
    height = handle_of(Journal(running), "water").height
    radii = np.linspace(1, 7, 600)
    east, north, between = (
        np.array([height(r * np.cos(a), r * np.sin(a)) for r in radii]) for a in (0, np.pi / 2, 3.9)
    )
    assert abs(east).max() > 0.005
    assert north == approx(east, abs=1e-5) and between == approx(east, abs=0.2 * abs(east).max())
    # Cauchy and Poisson: at a time t after the blow, the phase at a radius r is g·t² / 4r.
    zeros = radii[np.flatnonzero(east[:-1] * east[1:] < 0)]
    phases = G * (4 - 0.55) ** 2 / (4 * zeros[zeros > 2])
    assert len(phases) >= 3 and -np.diff(phases).mean() == approx(np.pi, rel=0.12)


def test_a_moving_dummy_leaves_kelvins_wake():
    speed = 2.0
    running = simulation(
        water((24, 6, 12), absorb_edges=True), dummy("hull", sphere(0.4), (-7, 0, 0), velocity=[speed, 0, 0])
    )
    running.step(60 * 7)
    height = handle_of(Journal(running), "water").height
    behind = np.arange(1, 8, 0.01)
    track = np.array([height(7 - distance, 0) for distance in behind])
    assert period(track, 0.01) == approx(2 * np.pi * speed**2 / G, rel=0.05)
    # It lies within 19.5° of the track, and softly so near the hull.
    across = np.arange(0, 3.6, 0.05)
    envelope = np.array(
        [max(abs(height(7 - r * np.cos(a), r * np.sin(a))) for r in np.arange(4, 6, 0.1)) for a in across / 5]
    )
    assert envelope[across / 5 > np.radians(35)].max() < 0.1 * envelope.max()


def test_edges_reflect_or_absorb():
    left = {}
    for absorbs in (False, True):
        running = simulation(water((8, 2, 8), absorb_edges=absorbs), events=[stir([0, 0, 0], [0.3, 0, 0], 0.4)])
        running.step(60 * 12)
        left[absorbs] = ripples(running).std()
    assert left[True] < 0.1 * left[False]


def test_a_flow_carries_ripples_along():
    profiles = []
    for flow in (0, 1.5):
        running = simulation(water((16, 2, 16), flow=[flow, 0, 0]), events=[stir([-3, 0, 0], [-3, 0, 0.3], 0.4)])
        running.step(90)
        profiles.append(
            [handle_of(Journal(running), "water").height(x + 1.5 * flow, 0.8) for x in np.linspace(-5, -1, 40)]
        )
    assert profiles[1] == approx(profiles[0], abs=0.05 * np.ptp(profiles[0]))


@pytest.mark.parametrize("flow", [[1.5, 0, 0], [0, 0, 1.5], [-6, 0, 4]])
def test_a_flow_feeds_no_ripples(flow):
    running = simulation(water((200, 5, 20), flow=flow), events=[stir([0, 0, 0], [10, 0, 0], 3)], timestep=1 / 20)
    running.step()
    start = ripples(running).std()
    running.step(20 * 30)
    assert ripples(running) is None or ripples(running).std() < start * np.exp(-SLOSH_DECAY * 30) / np.sqrt(2)


@pytest.mark.parametrize(("interaction", "rocked"), [(1, True), (0, False)])
def test_a_splash_wakes_a_float_when_it_gets_there_and_all_freezes_again(interaction, rocked):
    rock = rigid("rock", sphere(0.4), (-3, 2, 0), density=2500)
    world = make(
        water((10, 2, 4), interaction=interaction),
        floor(-2),
        rigid("cork", box(0.2, 0.05, 0.2), (4, 0, 0)),
        events=[{"time": 1, "add": rock}],
    )
    assert run(world, 1.7)["cork"].frozen
    assert (np.ptp(trace(world, 8, lambda: world["cork"].position[1])) > 0.005) == rocked
    assert run(world, 150)["cork"].frozen and world["rock"].frozen
    assert run(world, 150)["water"].height(1, 1) == 0


@pytest.mark.parametrize("seed", range(24))
def test_a_float_never_gains_energy_from_its_own_ripples(seed):
    random = np.random.default_rng(seed)
    size, share = 10 ** random.uniform(-1.5, 0.7), 10 ** random.uniform(-4, -0.05)
    shape = sphere(size / 2) if seed % 3 == 0 else box(size, size * random.uniform(0.1, 0.35), size * 0.8)
    liquid = water(
        np.array([1, 1, 0.9]) * size * random.choice([1.6, 4, 20]),
        tank=seed % 2 == 0,
        interaction=random.choice([0.5, 1, 2, 10]),
    )
    body = rigid(
        "a",
        shape,
        (0, 0.05 * size, 0),
        rotation=[4, 20, 0],
        density=1000 * share,
        drag_coefficient=0.47 * (seed % 4 > 0),
        locked=["x", "z"] if seed % 6 == 3 else [],  # A ball would roll off the edge of a small open pool.
    )
    world = make(liquid, body, timestep=random.choice([1 / 10, 1 / 30, 1 / 60, 1 / 120]), freezing=False)
    heights = trace(world, 4, lambda: world["a"].position[1])
    assert heights.max() < 2 * size
    late = trace(
        run(world, 80),
        2,
        lambda: (
            norm(world["a"].velocity * (0, 1, 0))
            + size * norm(world["a"].angular_velocity * (1, 0, 1)) * (seed % 3 > 0)
        ),
    )
    assert late.max() < 0.01 * np.sqrt(G * size)


def test_a_crowd_of_floats_calms_down():
    floats = [
        rigid(
            f"{i} {j}", box(0.45, 0.1, 0.45), (i / 2 - 1.25, 0.02 * ((i + j) % 3), j / 2 - 1.25), density=100 + 100 * i
        )
        for i in range(6)
        for j in range(6)
    ]
    world = run(make(water((3, 1, 3), tank=True, interaction=2), *floats), 30)
    assert energy(world.bodies[1:], g=0) < 1e-3


def test_the_picture_holds_the_surface_that_bodies_feel():
    turned = water(
        (6, 2, 4),
        position=[5, 1, -2],
        rotation=[0, 30, 0],
        flow=[0.3, 0, 0.1],
        waves=[{"amplitude": 0.05, "length": 3, "direction": [1, 2]}],
    )
    running = simulation(turned, events=[stir([5, 1, -2], [5.3, 1, -2], 0.3)])
    running.step(40)
    surface = running.frame().view(WaterView).surfaces[running.slot_of("water")]
    (rows, columns), ((amplitude, kx, kz, _, phase),) = surface.ripples.shape, surface.waves
    cos, sin = np.cos(np.radians(30)), np.sin(np.radians(30))
    for row, column in ((rows // 2, columns // 2), (rows // 3, columns // 2 + 5), (0, columns - 1)):
        x, z = ((column + 0.5) / columns - 0.5) * 6, ((row + 0.5) / rows - 0.5) * 4
        drawn = 1 + surface.ripples[row, column] + amplitude * np.cos(kx * x + kz * z + phase)
        felt = handle_of(Journal(running), "water").height(5 + cos * x + sin * z, -2 - sin * x + cos * z)
        assert drawn == approx(felt, abs=1e-6)


@pytest.mark.parametrize(("place", "turn"), [((0, 0, 0), 40), ((1e4, -500, -1e4), 0)])
def test_a_splash_is_the_same_wherever_the_water_is_and_however_it_is_turned(place, turn):
    ends = []
    for origin, degrees in (((0, 0, 0), 0), (place, turn)):
        x = np.array([np.cos(np.radians(degrees)), 0, -np.sin(np.radians(degrees))])
        pose = {"rotation": [0, degrees, 0]}
        world = run(
            make(
                water((6, 2, 4), position=origin, tank=True, **pose),
                rigid("crate", box(0.6, 0.3, 0.4), origin - x + (0, 1, 0), velocity=x, **pose),
                rigid("cork", box(0.2, 0.05, 0.2), origin + 2 * x, **pose),
            ),
            3,
        )
        ends.append([[(body.position - origin) @ axis for axis in (x, (0, 1, 0))] for body in world.bodies[1:]])
    assert ends[1] == approx(np.array(ends[0]), abs=1e-4)


EDITS = {
    "size": [7, 1.5, 3],
    "position": [0.2, 0.1, 0],
    "rotation": [0, 20, 0],
    "density": 1300,
    "viscosity": 5,
    "drag": 2,
    "angular_drag": 5,
    "flow": [0.5, 0, 0],
    "tank": True,
    "interaction": 0,
    "absorb_edges": True,
    "waves": [{"amplitude": 0.05, "length": 2}],
    "enabled": False,
}


@pytest.mark.parametrize("key", EDITS)
def test_each_key_acts_at_once_and_a_snapshot_undoes_it_to_the_byte(key):
    world = run(make(water((4, 2, 4)), rigid("a", box(0.6), (1.2, 0.8, 0), rotation=[10, 20, 30])), 0.8)

    def later():
        return run(world, 1).poses().tobytes(), world["water"].height(1, 1)

    saved, unedited = world.snapshot(), later()
    world.restore(saved)
    setattr(world["water"], key, EDITS[key])
    saved_edit, edited = world.snapshot(), later()
    assert edited[0] != unedited[0]
    for snapshot, expected in ((saved, unedited), (saved_edit, edited)):
        world.restore(snapshot)
        assert later() == expected


def test_an_edit_keeps_the_ripples_and_the_waves_where_they_are():
    world = run(make(water((4, 2, 4), waves=[{"length": 2}]), events=[stir([0, 0, 0], [0.3, 0, 0], 0.3)]), 0.7)
    before = world["water"].height(0.5, 0.2)
    world["water"].size, world.settings.gravity = [4, 1, 4], [0, -3, 0]
    world.add(physics.Water(position=(9, -1, 0)))
    assert world["water"].height(0.5, 0.2) == before
