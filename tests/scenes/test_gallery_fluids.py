"""The gallery's scenes of lift and added mass show what they say."""

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

import scenes
from physics.geometry.rotations import rotate
from physics.simulation import Simulation

G = 9.81


def tracks(scene, seconds, *paths):
    """The times, and then the values at each path, after each step."""
    simulation, rows = Simulation(scene), []
    while simulation.time < seconds:
        simulation.step()
        rows.append([simulation.time, *(np.array(simulation.read(path)) for path in paths)])
    return [np.array(column) for column in zip(*rows, strict=True)]


def crossing(path, z):
    """The x and y at which a ball first passes a line across the pitch."""
    assert path[:, 2].min() < z
    return path[(path[:, 2] < z).argmax(), :2]


def test_only_the_spinning_free_kick_scores_though_the_wall_hides_where_it_goes_in():
    scene = scenes.load("free-kick")
    _, curled, straight = tracks(scene, 2.9, "spin.position", "no spin.position")
    (x, y), wall = crossing(curled, 0), Simulation(scene).read("defender 4.position")
    assert abs(x) < 3.66 - 0.3 and y < 2.44 - 0.3 and curled[-1, 2] < 0
    assert crossing(straight, 0)[0] > 3.66 + 1
    assert crossing(curled, wall[2])[0] > wall[0] + 0.5
    assert x * (18 - wall[2]) / 18 < wall[0] + 0.3


@pytest.fixture(scope="module")
def flights():
    paths = "balanced.position", "nose-heavy.position", "arrow.position", "arrow.velocity", "arrow.orientation"
    paths += "crate.velocity.y", "canopy.particles"
    return dict(zip(("time", *paths), tracks(scenes.load("gliders"), 4, *paths), strict=True))


def test_the_balanced_glider_glides_and_the_nose_heavy_one_dives(flights):
    def glide_ratio(path):
        forward, up, _ = path[(path[:, 1] < 0.4).argmax()] - path[0]
        return forward / -up

    assert 3.5 < glide_ratio(flights["balanced.position"]) < 7
    assert glide_ratio(flights["nose-heavy.position"]) < 0.75 * glide_ratio(flights["balanced.position"])


def test_the_arrow_comes_down_point_first_and_sticks_in_the_target(flights):
    headings, velocities = rotate(flights["arrow.orientation"], (1, 0, 0)), flights["arrow.velocity"]
    late = flights["time"].searchsorted(1.7)
    assert headings[late] @ velocities[late] > 0.97 * np.linalg.norm(velocities[late]) and headings[late, 1] < -0.5
    assert flights["arrow.position"][-1] + 0.9 * headings[-1] == approx([5.4, 0, -2.2], abs=0.3)


def test_the_parachute_stays_open_and_falls_steadily(flights):
    falling = (flights["time"] > 1.2) & (flights["time"] < 1.8)
    assert flights["crate.velocity.y"][falling] == approx(-1.9, abs=0.2)
    assert np.ptp(flights["canopy.particles"][falling][..., ::2], axis=1).min() > 1.4


def test_pop_up_starts_each_ball_with_half_its_volume_of_water_and_the_light_ones_leap_out():
    densities = np.array([50, 150, 300, 500, 800])
    paths = [f"ball {density}.{key}.y" for key in ("position", "velocity") for density in densities]
    _, *columns = tracks(scenes.load("pop-up"), 2, *paths)
    peaks, speeds = np.max(columns[:5], axis=1), np.array(columns[5:])
    assert speeds[:, 60] * 60 == approx(G * (1000 - densities) / (densities + 500), rel=0.1)
    assert (np.diff(peaks) < 0).all() and peaks[2] > 0.07 + 0.03 and peaks[4] < 0.07


def test_the_laboratorys_ghosts_move_as_published_and_its_balls_keep_up():
    paths = [f"{name}.position.y" for name in ("ball", "ball's ghost", "float", "float's ghost")]
    time, ball, ball_ghost, bob, bob_ghost = tracks(scenes.load("laboratory"), 2.4, *paths)
    sinking = (time > 0.7) & (time < 1.6)
    assert np.diff(ball_ghost[sinking]) * 60 == approx(-0.128)
    assert ball[time > 0.7] == approx(ball_ghost[time > 0.7], abs=0.004)
    assert bob_ghost == approx(0.03 * 0.6 ** (time / 0.76) * np.cos(2 * np.pi * time / 0.76), abs=0.002)
    assert bob == approx(bob_ghost, abs=0.004)


def test_the_laboratorys_ghosts_disturb_nothing():
    scene = scenes.load("laboratory")
    alone = replace(
        scene, bodies=tuple(body for body in scene.bodies if "ghost" not in body.name), joints=(), events=()
    )
    haunted, plain = (tracks(each, 2, "ball.position", "float.position")[1:] for each in (scene, alone))
    assert np.array(haunted) == approx(np.array(plain), abs=1e-7)
