"""The gallery's scenes of liquid that pours show what they say."""

import math

import numpy as np
from pytest import approx

import physics
import scenes

G = 9.81


def started(name):
    return physics.World(scenes.load(name))


def run_to(world, seconds):
    world.step(round((seconds - world.time) * 60))
    return world


def test_the_litre_that_is_poured_weighs_a_kilogram_and_fills_the_glass_to_its_mark():
    world = run_to(started("pour"), 9)
    drops = world["water"].particles - world["glass"].position
    caught = drops[(abs(drops[:, ::2]) < 0.06).all(axis=1) & (drops[:, 1] > 0)]
    assert world["water"].volume == approx(0.001, rel=0.01) and len(caught) > 0.98 * len(drops)
    assert world["load cell"].force[1] == approx(G, rel=0.025)
    assert 2 * caught[:, 1].mean() == approx(0.001 / 0.12**2, rel=0.04)


def test_the_dam_breaks_front_is_a_little_past_each_mark_as_that_turns_red():
    world, leads = started("dam-break"), {}
    unlit = world["mark 1"].color
    while world.time < 2.7:
        world.step()
        for mark in {f"mark {number}" for number in range(1, 6)} - set(leads):
            if world[mark].color != unlit:
                leads[mark] = np.quantile(world["water"].particles[:, 0], 0.999) / world[mark].position[0]
    assert list(leads.values()) == approx([1.08] * 5, abs=0.1)


def test_the_water_wheel_takes_about_three_fifths_of_its_streams_power():
    world = run_to(started("water-wheel"), 7)
    before = world["axle"].angle
    spin = math.radians(run_to(world, 9)["axle"].angle - before) / 2
    power = 1000 * G * (math.pi * 0.09**2 * 1.5) * world["tap"].position[1]
    assert power == approx(880, rel=0.01) and spin > 0
    assert world["axle"].damping * spin**2 / power == approx(0.6, abs=0.1)


def test_honey_and_treacle_reach_hupperts_marks_and_the_water_is_long_gone():
    world = run_to(started("syrup"), 6)
    top, down = world["slope"].position, (math.cos(math.radians(20)), -math.sin(math.radians(20)), 0)
    for name, viscosity in (("honey", 10), ("treacle", 80)):
        law = (9 * 0.006**2 * G * -down[1] * 5 / (4 * viscosity / 1420)) ** (1 / 3)
        assert (world[f"{name} mark"].position - top) @ down == approx(law, rel=0.001)
        assert np.quantile((world[name].particles - top) @ down, 0.995) == approx(law, rel=0.12)
    assert world["water"].volume < 0.02 * world["honey"].volume


def test_the_buckets_jets_go_with_the_root_of_their_depths():
    world, samples = run_to(started("leaky-bucket"), 1), []
    for _ in range(8):
        world.step(2)
        (water,) = (body for body in world.to_scene().bodies if body.name == "water")
        samples.append(water.pose.rows() + np.r_[water.position, 0, 0, 0])
    x, y, z, speed, *_ = np.concatenate(samples).T
    level = ((x < 0.096) & (y > 0.24)).sum() / len(samples) * 0.012**3 / (0.192 * 0.336)
    shares = [
        speed[(abs(x - 0.16) < 0.025) & (abs(y - 0.24 - height) < 0.07) & (abs(z - side) < 0.054)].mean()
        / math.sqrt(2 * G * (level - height))
        for height, side in ((0.36, -0.108), (0.24, 0), (0.096, 0.108))
    ]
    # A real sharp-edged hole gives 0.98. One that is four spacings wide loses more, as the caption says.
    assert level == approx(0.48, abs=0.02) and min(shares) > 0.78 and max(shares) < min(1, 1.1 * min(shares))
    assert shares == approx([np.mean(shares)] * 3, rel=0.08)
