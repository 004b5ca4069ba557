"""Free liquid and `water` are one substance: what is poured in, scooped out and spilt adds up."""

import numpy as np
import pytest
from engine.bench_top import G, dummy, floor, joint, make, rigid, run, trace, water
from liquid.vessels import liquid, plates, share_in, tap
from pytest import approx

import physics
from physics import SceneError


def test_a_tap_raises_a_tank_by_its_flow_and_that_is_saved():
    world = make(water((0.5, 0.4, 0.5), tank=True), liquid(None, (0, 0, 0), 0.01), fields=[tap((0, 0.2, 0), 0.03)])
    run(world, 0.5)
    assert np.ptp([world["water"].height(x, 0) for x in (0, 0.05, 0.1, 0.2)]) > 1e-3
    run(world, 1.5)["tap"].speed = 0
    assert run(world, 1)["water"].poured == approx(np.pi * 0.03**2 * 2, rel=0.01) and world["liquid"].volume == 0
    again = run(physics.World(world.to_scene()), 0.1)
    assert again["water"].height(0, 0) == approx(np.pi * 0.03**2 * 2 / 0.25, rel=0.01)


@pytest.mark.parametrize("is_rigid", [True, False])
def test_a_cup_comes_out_of_a_tank_full_and_gives_it_all_back(is_rigid):
    shapes, place = plates(0.1, 0.1), (0, -0.15, 0)
    bodies = [dummy("hand", [], place), rigid("cup", shapes, place)] if is_rigid else [dummy("cup", shapes, place)]
    grip = [joint("fixed", "cup", "hand", place)] * is_rigid
    world = run(make(water((0.8, 0.5, 0.8), tank=True), *bodies, joints=grip), 0.1)
    hand = world["hand" if is_rigid else "cup"]
    hand.velocity = [0, 0.25, 0]
    run(world, 1.6)
    assert world["water scooped"].volume == approx(0.001, rel=0.03) == -world["water"].poured
    assert share_in(world, "cup", 0.1, 0.1, "water scooped") > 0.9
    hand.velocity, hand.angular_velocity = [0, 0, 0], [0, 0, 1.5]
    assert run(world, 2.2)["water"].poured == approx(0, abs=2e-5)


def test_a_bucket_weighs_more_and_more_as_it_comes_out():
    bucket, crane = rigid("a", plates(0.3, 0.3), (0, -0.2, 0), mass=3), {"motor_speed": 0.1, "motor_force": 1e4}
    world = make(water(interaction=0), bucket, joints=[joint("prismatic", "a", name="crane", axis=[0, 1, 0], **crane)])
    force, y = trace(run(world, 0.6), 2.6, lambda: (world["crane"].force[1], world["a"].position[1])).T
    lifted = 1000 * 0.09 * (y + 0.15)
    assert np.median(abs(force / G - 3 - lifted)) < 1.5 and abs(force / G - 3 - lifted)[:15].max() < 1.5


def test_what_is_poured_into_a_boat_stays_there_and_weighs_it_down():
    boat = rigid("boat", plates(0.5, 0.25, 0.005), (0, 0.1, 0), mass=8, drag=3)
    world = run(make(water(), liquid(None, (0, 0, 0), 0.015), boat, fields=[tap((0, 0.4, 0), 0.04)]), 2)
    world["tap"].speed = 0
    assert run(world, 4)["liquid"].volume == approx(np.pi * 0.04**2 * 2, rel=0.05)
    assert world["boat"].position[1] - 0.13 == approx(-(8 + world["liquid"].mass) / 1000 / 0.51**2, abs=0.003)


def test_a_tank_that_is_broken_spills_through_that_side():
    blow = {"time": 0.1, "fracture": "water", "at": [0.5, -0.2, 0], "normal": [-1, 0, 0]}
    world = run(make(floor(-0.52), water((1, 0.5, 0.6), tank=True), events=[blow]), 0.7)
    x = world["water spilt"].particles[:, 0]
    assert world["water spilt"].volume == approx(0.3) and not world["water"].enabled
    assert (x > 0.52).mean() > 0.3 and x.min() > -0.5


def test_a_vessel_that_breaks_spills_the_water_that_it_held():
    vessel = rigid("vessel", plates(0.4, 0.4, 0.01), (0, -0.1, 0), type="fracture")
    blow = {"time": 0.1, "fracture": "vessel", "at": [0.2, -0.2, 0], "normal": [-1, 0, 0]}
    world = run(make(floor(-0.31), vessel, water((0.4, 0.3, 0.4)), events=[blow]), 0.2)
    assert world["water spilt"].volume == approx(0.048, rel=0.05) and not world["water"].enabled


def test_open_water_cannot_break():
    with pytest.raises(SceneError, match="water: water can break only if it has a tank"):
        make(water(), events=[{"time": 1, "fracture": "water", "at": [0, 0, 0], "normal": [1, 0, 0]}])
