"""The gallery's vehicles, contraptions and planets show what they say, by their closed forms."""

import math

import numpy as np
import pytest
from pytest import approx

import physics
import scenes
from physics.geometry.rotations import rotate

G = 9.81


def started(name):
    return physics.World(scenes.load(name))


def run_to(world, seconds):
    world.step(round((seconds - world.time) / world.settings.timestep))
    return world


def up(body):
    return rotate(body.orientation, (0, 1, 0))


def test_the_rally_car_turns_about_where_its_axles_meet_and_laps_the_track():
    rally = run_to(started("rally"), 5)
    car = rally["car"]
    # Its middle is half a wheelbase ahead of the rear axle, on whose line it turns.
    assert car.speed / car.angular_velocity[1] == approx(math.hypot(7.5, 1.05), rel=0.01)
    assert run_to(rally, 7)["car"].speed == approx(20 * 0.38, rel=0.01)
    assert run_to(rally, 7.75)["rear left wheel"].position[1] > 0.8
    run_to(rally, 15)
    assert "car" in rally["finish"].entered and car.speed < 0.05 and up(car)[1] > 0.99
    assert car.position[2] == approx(7.5, abs=1.5) and rally["box 3-1"].position[1] < 1.4


def test_enter_hands_the_rally_car_over():
    rally = run_to(started("rally"), 1)
    rally.press("Enter")
    assert run_to(rally, 4)["car"].speed < 0.05
    rally.press("W")
    assert run_to(rally, 8.5)["car"].position[0] > 20 and rally["car"].position[2] == approx(7.5, abs=0.1)
    rally.press("D")
    assert run_to(rally, 10)["car"].position[2] > 10


def test_the_lander_brakes_along_its_lean_and_touches_down_gently_on_the_pad():
    moon = run_to(started("lander"), 3.4)
    craft = moon["lander"]
    before, lean = np.array(craft.velocity), up(craft)
    assert lean[0] < -0.3
    run_to(moon, 3.9)
    assert (craft.velocity - before) / 0.5 == approx(4000 / 1000 * lean - (0, 1.62, 0), abs=0.01)
    assert run_to(moon, 5.05)["lander"].speed < 1
    run_to(moon, 7)
    assert craft.position == approx([0, 1.785, 0], abs=0.2) and craft.speed < 0.01 and up(craft)[1] > 0.999


def test_after_enter_the_lander_falls_until_its_pilot_fires():
    moon = started("lander")
    moon.press("Enter")
    assert run_to(moon, 3.5)["lander"].velocity == approx([2.3, -1.62 * 3.5, 0], abs=0.01)
    moon.press("W")
    assert run_to(moon, 4)["lander"].velocity[1] == approx(-1.62 * 4 + 4 * 0.5, abs=0.01)


def test_the_gearbox_trades_speed_for_strength_and_comes_back_down():
    gearbox = started("gearbox")
    start = gearbox["load"].position
    assert run_to(gearbox, 3)["load"].velocity[1] == approx(20 / 27 * 0.25, rel=1e-3)
    assert gearbox["motor axle"].torque[2] == approx(500 * G * 0.25 / 27, rel=1e-3)
    assert run_to(gearbox, 7.5)["load"].position[1] - start[1] == approx(6 * 20 / 27 * 0.25, abs=0.005)
    assert run_to(gearbox, 16)["load"].position == approx(start, abs=0.005)


@pytest.mark.parametrize(("name", "year"), [("2 s", 2), ("4 s", 4), ("8 s", 8), ("comet", 8)])
def test_each_orbit_passes_its_dots_on_time(name, year):
    orbits = started("orbits")
    track = next(body for body in orbits.to_scene().bodies if body.name == f"{name} track")
    dots = [shape.position for shape in track.shapes]
    for count, dot in enumerate([*dots[1:], dots[0]], 1):
        assert run_to(orbits, year * count / len(dots))[name].position == approx(dot, abs=0.028)


def test_each_link_of_the_chain_reaction_sets_off_the_next():
    chain = run_to(started("chain-reaction"), 1)
    assert all(up(chain[f"domino {index}"])[1] > 0.999 for index in range(1, 10)) and chain["bucket"].speed < 0.01
    while chain["bucket"].position[1] > 0.55 and chain.time < 5:
        chain.step()
    assert all(up(chain[f"domino {index}"])[1] < 0.7 for index in range(1, 10))
    # The ball lies in the bucket, and with it outweighs the weight: Atwood's machine.
    before = chain["weight"].velocity[1]
    rise = (run_to(chain, chain.time + 0.1)["weight"].velocity[1] - before) / 0.1
    assert rise == approx(G * (3 + 2 - 3.6) / (3 + 2 + 3.6), rel=0.02)
    fuse = run_to(chain, chain.time + 0.4)["fuse"].entered["weight"]
    assert "bomb/1" not in run_to(chain, fuse + 0.45) and "bomb/1" in run_to(chain, fuse + 0.55)
    before = run_to(chain, fuse + 2)["rocket"].velocity[1]
    assert run_to(chain, fuse + 3)["rocket"].velocity[1] - before == approx(65 / 5 - G, rel=0.02)
