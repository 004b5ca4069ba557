"""Each scene of the gallery shows what it says, by its closed form."""

import math

import numpy as np
import pytest
from pytest import approx

import scenes
from physics.geometry.rotations import rotate
from physics.simulation import Simulation
from scenes import gallery

G = 9.81


def started(name):
    return Simulation(scenes.load(name))


def run_to(simulation, seconds):
    simulation.step(round((seconds - simulation.time) / simulation.settings.timestep))
    return simulation


def trace(simulation, seconds):
    """The states of the moving bodies after each step: (steps, bodies, 13)."""
    rows = []
    while simulation.time < seconds:
        simulation.step()
        rows.append(simulation.moving()[1].copy())
    return np.array(rows)


def finish(simulation, name):
    return simulation.get(f"{name} gate", "entered").get(name)


def frozen(simulation):
    return [simulation.get(name, "frozen") for name in simulation.moving()[0]]


@pytest.mark.parametrize("name", gallery.names())
def test_a_scene_introduces_itself(name):
    scene = scenes.load(name)
    assert scene.title and scene.description and scene.camera and scene.duration


def test_pool_floats_each_cube_by_its_density():
    pool = run_to(started("pool"), 90)
    for name in ("foam", "cork", "oak", "ice"):
        assert pool.get(name, "submerged") == approx(pool.get(name, "density") / 1000, abs=0.005)
    assert pool.read("granite.position.y") == approx(0.5 - pool.read("water.size.y"), abs=0.01)


def test_drag_race_follows_unitys_rule():
    race = run_to(started("drag-race"), 12)
    for drag in (0, 1, 2, 3, 15):
        fallen = speed = time = 0
        while fallen < 5:
            speed = (speed + G * 0.02) * (1 - drag * 0.02)
            fallen, time = fallen + speed * 0.02, time + 0.02
        assert finish(race, f"drag {drag}") == approx(time - (fallen - 5) / speed, abs=0.002)
    assert finish(race, "drag 50") is None and finish(race, "drag 100") is None


def test_drag_models_reach_their_terminal_speeds():
    race = run_to(started("drag-models"), 1.4)
    for name, speed in (("exponential", G / 5), ("unity", G / 5 - G * 0.02), ("godot", G / 5), ("bullet", G * 0.02)):
        assert race.get(name, "speed") == approx(speed, rel=0.002)
    pull = G * (1 - 1.2 * race.read("real air.volume") / 0.4)
    terminal = math.sqrt(2 * 0.4 * pull / (1.2 * 0.47 * math.pi * 0.35**2))
    start = pull * 0.4 / (0.4 + 1.2 * race.read("real air.volume") / 2)  # It carries half its volume of air along.
    assert race.read("real air.speed") == approx(terminal * math.tanh(start * 1.4 / terminal), rel=0.01)


def test_newton_tells_gravity_from_a_force():
    race = run_to(started("newton"), 3)
    for mass in (1, 2, 4):
        assert finish(race, f"falling {mass} kg") == approx(math.sqrt(10 / G), abs=0.002)
        assert finish(race, f"pushed {mass} kg") == approx(math.sqrt(10 * mass / G), abs=0.002)


def test_bounce_returns_each_ball_to_its_mark():
    heights = trace(started("bounce"), 2)[56:, :, 1].max(axis=0) - 0.35
    assert heights == approx(4 * np.array([0, 0.3, 0.5, 0.7, 0.9, 1]) ** 2, rel=0.02, abs=0.005)


def test_friction_ramp_holds_above_the_tangent():
    speeds = np.linalg.norm(run_to(started("friction-ramp"), 1).moving()[1][:, 7:10], axis=1)
    slope, frictions = math.radians(25), np.array([0.1, 0.25, 0.4, 0.5, 0.8])
    assert speeds == approx(np.maximum(G * (math.sin(slope) - frictions * math.cos(slope)), 0), abs=0.02)


def test_no_block_trips_at_the_foot_of_the_ramp():
    ups = rotate(trace(started("friction-ramp"), 6)[..., 3:7], (0, 1, 0))[..., 1]
    assert ups.min() > math.cos(math.radians(30))


def test_rolling_race_is_won_by_the_least_inertia():
    race = run_to(started("rolling-race"), 5)
    for name, moment in (("ball", 2 / 5), ("cylinder", 1 / 2), ("hollow ball", 2 / 3), ("pipe", 1)):
        assert finish(race, name) == approx(math.sqrt(14 * (1 + moment) / (G * math.sin(math.radians(10)))), rel=0.01)


def test_only_the_box_with_its_full_inertia_tumbles():
    twins = started("tumbling-box")
    assert np.diag(twins.read("full inertia.inertia")) == approx(np.diag(twins.read("diagonal only.inertia")))
    full, diagonal = rotate(trace(twins, 12)[..., 3:7], (0, 1, 0))[..., 1].min(axis=0)
    assert full < -0.7 and diagonal == approx(1)


def test_tops_precess_inversely_to_their_spin():
    tops = started("spinning-top")
    mass, arm, moment = (tops.get("slow top", key) for key in ("mass", "center_of_mass", "inertia"))
    axes = rotate(trace(tops, 8)[..., 3:7], (0, 1, 0))
    headings = np.unwrap(np.arctan2(-axes[..., 2], axes[..., 0]), axis=0)
    assert (headings[-1] - headings[0]) / 8 == approx(mass * G * arm[1] / moment[1][1] / np.array([100, 200]), rel=0.06)


def test_eulers_disc_wobbles_faster_as_it_sinks_and_the_top_turns_over():
    toys = started("eulers-disc")
    states = trace(toys, scenes.load("eulers-disc").duration)
    disc, top = rotate(states[..., 3:7], (0, 1, 0)).transpose(1, 0, 2)
    rates = abs(np.diff(np.unwrap(np.arctan2(disc[:, 2], disc[:, 0])))) * 60
    leans = np.arccos(disc[1:, 1].clip(-1, 1))
    angles = np.radians([20, 10, 5, 3])
    wobbles = np.array([rates[abs(leans - angle) < 0.01].mean() for angle in angles])
    assert (np.diff(wobbles) > 0).all()
    assert wobbles[2:] == approx(np.sqrt(4 * G / 0.0375 / np.sin(angles[2:])), rel=0.15)
    assert math.degrees(leans[-1]) < 0.5
    assert top[0, 1] > 0.99 and top[180:, 1].max() < -0.9
    assert states[180:, 1, 1].min() > 0.02  # On its stem: the ball's radius is 15 mm.


def test_every_tossed_cube_stops_just_past_the_line():
    toss = started("cube-toss")
    start, line = toss.read("cube 1.position.x"), toss.read("line.position.x")
    assert all(frozen(run_to(toss, 3)))
    assert (toss.moving()[1][:, 0] - start) / (line - start) == approx(1.1, abs=0.105)


def test_freezing_freezes_wakes_and_freezes_again():
    pile = started("freezing")
    assert all(frozen(run_to(pile, 1.2))) and all(frozen(run_to(pile, 2.9)))
    assert not any(frozen(run_to(pile, 3.8)))
    assert all(frozen(run_to(pile, 10)))


def test_every_domino_falls():
    end = run_to(started("dominoes"), scenes.load("dominoes").duration).moving()[1]
    assert end[:, 1].max() < 0.25


def test_the_pyramid_stands_until_it_is_hit():
    wall = started("pyramid")
    start = wall.moving()[1][:-1, :3].copy()
    assert run_to(wall, 2).moving()[1][:-1, :3] == approx(start, abs=0.03)
    assert (abs(run_to(wall, 6).moving()[1][:-1, :3] - start).max(axis=1) > 0.5).sum() > 50


def test_the_pendulums_part_and_line_up_again():
    swing = started("pendulums")
    start = swing.moving()[1][:, 2].copy()
    assert run_to(swing, 15).moving()[1][:, 2] / start == approx([-1, 1] * 6, abs=0.03)
    assert run_to(swing, 30).moving()[1][:, 2] / start == approx(1, abs=0.03)


def test_the_cradle_passes_a_blow_from_end_to_end():
    heights = trace(started("newtons-cradle"), 3)[..., 1] - 0.25
    lift = 0.55 * (1 - math.cos(math.radians(38)))
    assert heights[-90:].max(axis=0) / lift == approx([1, 0, 0, 0, 1], abs=0.03)


def test_the_bridge_bears_two_crates_and_breaks_under_the_third():
    bridge = run_to(started("bridge"), 4.9)
    hinges = [f"hinge {index}" for index in range(15)]
    lift = bridge.get(hinges[0], "force")[1] + bridge.get(hinges[-1], "force")[1]
    assert lift == approx((14 * 15 + 40 + 80) * G, rel=0.05)
    assert not any(bridge.get(hinge, "broken") for hinge in hinges)
    assert run_to(bridge, 9).get("hinge 7", "broken") and bridge.read("600 kg.position.y") < 1


def test_the_car_reaches_its_wheels_speed_and_stops_beyond_the_wall():
    car = run_to(started("car"), 3.65)
    assert car.read("car.velocity.x") == approx(14 * 0.36, rel=0.05)
    assert run_to(car, 8).read("car.position.x") > 7.5 and car.read("car.speed") < 0.05
    assert rotate(car.read("car.orientation"), (0, 1, 0))[1] > 0.9


def test_the_coaster_keeps_its_energy_for_two_laps():
    coaster, energies, heights = started("coaster"), [], []
    while coaster.time < 16:
        coaster.step()
        up = rotate(coaster.read("cart.orientation"), coaster.read("cart.center_of_mass"))[1]
        heights.append(coaster.read("cart.position.y") + up)
        energies.append(coaster.read("cart.kinetic_energy") + 100 * G * heights[-1])
    assert energies == approx([energies[0]] * len(energies), rel=0.03)
    assert (np.diff(np.greater(heights, 4.5).astype(int)) == 1).sum() >= 2


def test_wind_leans_each_ball_by_its_weight_and_the_field_holds_the_beads_up():
    wind = run_to(started("wind"), 15)
    push = 0.5 * 1.2 * 0.47 * math.pi * 0.22**2 * 6.5**2
    air = 1.2 * 4 / 3 * math.pi * 0.22**3
    for grams in (1600, 600, 250):
        x, y, _ = np.subtract(wind.read(f"{grams} g.position"), wind.read(f"{grams} g string.anchor_b"))
        assert x / -y == approx(push / ((grams / 1000 - air) * G), rel=0.02, abs=0.01)
    assert all(wind.read(f"bead {index}.position.y") > 0.8 for index in range(1, 11))


def test_the_figure_stands_then_falls_down_the_stairs_and_freezes():
    stairs = run_to(started("ragdoll-stairs"), 0.8)
    assert not stairs.read("figure.limp") and stairs.read("figure.center_of_mass.y") > 3.4
    assert run_to(stairs, 8).read("figure.frozen") and stairs.read("figure.center_of_mass.y") < 0.7


def test_tear_leaves_scraps_that_keep_their_size():
    tear = run_to(started("tear"), 2.25)
    for _ in range(10):
        tear.step()
        corners = tear.get("sheet", "particles")[tear.get("sheet", "triangles")]
        assert np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max() < 2 * math.hypot(2.4 / 36, 1.8 / 27)
