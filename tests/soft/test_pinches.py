"""Rope and cloth between two bodies: under a crate, and in a gripper."""

import numpy as np
import pytest
from engine.bench_top import G, box, dummy, floor, joint, make, norm, rigid, run, slope, sphere, trace
from pytest import approx
from soft.soft_rigs import cloth, rope


def dropped(shape, half, level, **keys):
    """A body that falls 1 m onto this level."""
    return rigid("a", shape, (0.013, level + half + 1, 0.02), **keys)


def assert_lands_dead(world, rest, within):
    rises, heights = trace(world, 1.5, lambda: [world["a"].velocity[1], world["a"].position[1]]).T
    assert rises.max() < 0.02 and (heights.min(), heights[-1]) == approx((rest, rest), abs=within)
    assert world["a"].position[::2] == approx([0.013, 0.02], abs=0.001) and world["a"].frozen


@pytest.mark.parametrize(
    ("shape", "half", "thickness"),
    [(box(1), 0.5, 0.01), (box(1), 0.5, 0.002), (box(0.05), 0.025, 0.01), (sphere(0.1), 0.1, 0.02)],
    ids=["crate", "thin", "within a cell", "ball"],
)
def test_a_body_lands_dead_on_a_rug_and_rests_on_its_thickness(shape, half, thickness):
    world = make(floor(), cloth(2, 24, (0, thickness / 2, 0), thickness=thickness), dropped(shape, half, thickness))
    assert_lands_dead(world, half + thickness, thickness / 20)


def test_a_crate_lands_dead_on_a_pile_of_rugs():
    rugs = [cloth(1 - 0.1 * n, 10 + n, (0, 0.005 + 0.01 * n, 0), name=f"rug {n}") for n in range(3)]
    assert_lands_dead(make(floor(), *rugs, dropped(box(0.4), 0.2, 0.03)), 0.23, 0.002)


def test_a_crate_lands_dead_on_the_cloth_of_a_lighter_table():
    legs = [box(0.06, 0.75, 0.06, position=(x, 0.375, z)) for x in (-0.5, 0.5) for z in (-0.5, 0.5)]
    table = rigid("table", [box(1.2, 0.05, 1.2, position=(0, 0.775, 0)), *legs], mass=20)
    world = make(floor(), table, cloth(1, 12, (0, 0.805, 0)), dropped(box(0.5), 0.25, 0.81, mass=50))
    assert_lands_dead(world, 1.06, 0.001)


@pytest.mark.parametrize("degrees", [20, 40])
def test_a_crate_holds_or_slides_on_a_sloping_rug_by_its_friction(degrees):
    crate = rigid("a", box(0.4, 0.2, 0.4), (0, 0.11, 0), mass=15, friction=0.25)
    world = make(floor(friction=1), cloth(3, 24, (0, 0.005, 0), friction=1), crate, gravity=slope(degrees))
    tilt = np.radians(degrees)
    assert run(world, 0.8)["a"].speed == approx(0.8 * G * max(np.sin(tilt) - 0.5 * np.cos(tilt), 0), abs=0.02)


def test_a_sliding_ball_rolls_level_over_a_rug_at_five_sevenths_of_its_speed():
    ball = rigid("a", sphere(0.1), (-1.8, 0.11, 0), mass=7, velocity=[4, 0, 0])
    world = make(floor(), cloth(4, 30, (0, 0.005, 0)), ball)
    assert trace(world, 1, lambda: world["a"].position[1]) == approx(0.11, abs=1e-4)
    assert world["a"].velocity[0] == approx(4 * 5 / 7, rel=0.01)


def gripping(thickness, force, *bodies, joints=()):
    """Two fingers of 50 g at the origin, with a friction of 1, which a motor has closed on weightless bodies."""
    hand, slides = [dummy("hand", [])], []
    for name, side, keys in (("left", -1, {"limits": [0, 0]}), ("right", 1, {"motor_speed": -0.05})):
        place = (side * (thickness / 2 + 0.01025), 0, 0)
        hand.append(rigid(name, box(0.02, 0.05, 0.05), place, mass=0.05, friction=1))
        slides.append(joint("prismatic", name, "hand", place, axis=[1, 0, 0], motor_force=force, **keys))
    world = run(make(*hand, *(body | {"gravity_scale": 0} for body in bodies), joints=[*slides, *joints]), 0.5)
    for body in bodies:
        world[body["name"]].gravity_scale = 1
    return world


def opening(world):
    return world["right"].position[0] - world["left"].position[0] - 0.02


@pytest.mark.parametrize(("force", "count", "thickness"), [(5, 13, 0.004), (100, 13, 0.001), (10, 4, 0.004)])
def test_fingers_close_to_the_thickness_of_a_towel_and_lift_it(force, count, thickness):
    towel = cloth(0.3, count, (0, -0.1, 0), rotation=[0, 0, 90], thickness=thickness, mass=0.05, friction=1, drag=2)
    world = gripping(thickness, force, towel)
    held = norm(world["cloth"].particles).argmin()
    start = world["cloth"].particles[held]
    world["hand"].velocity = (0, 0.1, 0)
    assert run(world, 1.5)["cloth"].particles[held, 1] - start[1] == approx(0.15, abs=0.005)
    assert opening(world) == approx(thickness, rel=0.1)


@pytest.mark.parametrize("segments", [8, 40])
@pytest.mark.parametrize("share", [0.4, 1.25])
def test_a_gripped_rope_holds_up_to_the_friction_of_both_pads(share, segments):
    line = rope([(0, 0.3, 0), (0, -0.4, 0)], radius=0.004, mass=0.01, friction=1, segments=segments, drag=20)
    load = rigid("load", sphere(0.03), (0, -0.4, 0), mass=share * 2 * 20 / G)
    world = gripping(0.008, 20, line, load, joints=[joint("pin", "rope", "load", (0, -0.4, 0))])
    world["rope"].gravity_scale = -1  # Or its loose end would fall over, and jam between the pads.
    tensions = trace(world, 0.4, lambda: world["rope"].tension)
    if share < 1:
        assert world["load"].position[1] == approx(-0.4, abs=0.005) and opening(world) == approx(0.008, rel=0.05)
    else:
        assert np.median(tensions) == approx(2 * 20, rel=0.03) and world["load"].position[1] < -0.45
