"""Several liquids in one scene, and the level of a tank."""

import numpy as np
import pytest
from engine.bench_top import G, box, cylinder, dummy, floor, make, rigid, run, sphere, trace, water
from pytest import approx


def oil(size, y, **keys):
    return water(size, name="oil", density=800, position=[0, y, 0], **keys)


def test_liquids_side_by_side_each_lift_their_own_part():
    left, right = (
        water((4, 2, 4), position=[-2, 0, 0]),
        water((4, 2, 4), name="mercury", density=13534, position=[2, 0, 0]),
    )
    body = make(left, right, rigid("a", box(1), (0.2, -1, 0)))["a"]
    assert body.buoyant_force[1] == approx(G * (0.3 * 1000 + 0.7 * 13534), rel=1e-6) and body.submerged == approx(1)


@pytest.mark.parametrize("depth", [1, 4], ids=["stacked", "overlapping"])
@pytest.mark.parametrize("density", [850, 950])
def test_a_slab_rests_between_oil_and_water(density, depth):
    world = run(
        make(oil((6, depth, 6), 1), water((6, 3, 6)), rigid("a", box(2, 0.4, 2), (0, 0.3, 0), density=density, drag=1)),
        30,
    )
    assert world["a"].position[1] == approx(0.2 - 0.4 * (density - 800) / 200, abs=0.002) and world[
        "a"
    ].submerged == approx(1)


@pytest.mark.parametrize(
    "layers",
    [
        (water((1, 1, 1), tank=True), oil((1, 0.3, 1), 0.3)),
        (water((1, 1, 1), tank=True), oil((1, 0.3, 1), 0.3, tank=True)),
        (water((1, 1, 1)), oil((1, 1.3, 1), 0.3, tank=True)),
    ],
    ids=["oil on a tank", "two tanks", "water in a tank of oil"],
)
def test_oil_over_water_in_one_tank_rises_with_it(layers):
    stone, raft = (
        rigid("stone", box(0.3), (-0.3, 0.6, 0), density=3000),
        rigid("raft", box(0.4, 0.1, 0.4), (0.25, 0.3, 0), density=400),
    )
    world = run(make(*layers, stone, raft), 100)
    top = 0.3 + 0.027 + 0.4 * 0.4 * 0.05
    assert (world["water"].height(0, 0), world["oil"].height(0, 0)) == approx((0.027, top), abs=3e-4)
    assert (world["stone"].position[1], world["raft"].position[1]) == approx((-0.85, top), abs=0.002)


@pytest.mark.parametrize(
    ("shapes", "volume"),
    [
        (sphere(0.3), 0.036 * np.pi),
        ([box(0.4), box(0.4, position=[0.2, 0, 0])], 0.096),
        (box(5, 0.2, 0.5), 0.2),
    ],
    ids=["ball", "overlapping", "through the walls"],
)
def test_a_dummy_raises_a_tanks_level(shapes, volume):
    world = run(make(water((2, 2, 1), tank=True), floor(-2), dummy("a", shapes, (0, -1, 0))), 0.1)
    assert world["water"].height(0, 0) == approx(volume / 2, rel=1e-6)


def test_the_level_climbs_the_post_that_raises_it():
    world = run(make(water((1, 2, 1), tank=True), dummy("a", cylinder(0.45, 3), (0, 1.3, 0))), 0.1)
    section = np.pi * 0.45**2
    assert world["water"].height(0, 0) == approx(0.2 * section / (1 - section), rel=1e-5)


@pytest.mark.parametrize("density", [100, 600])
def test_a_float_that_nearly_fills_its_tank_settles(density):
    world = run(make(water((1, 1, 1), tank=True), rigid("a", box(0.93, 0.3, 0.93), (0, 0.15, 0), density=density)), 60)
    level = world["a"].mass / 1000
    assert world["water"].height(0, 0) == approx(level, abs=0.001) and world["a"].frozen
    assert world["a"].position[1] == approx(level + 0.15 - 0.3 * density / 1000, abs=0.001)


def test_the_level_stops_at_the_rim_and_falls_when_the_tank_is_opened():
    world = run(make(water((1, 0.4, 1), tank=True), dummy("a", box(0.9, 2, 0.9))), 0.1)
    assert world["water"].height(0, 0) == approx(0.2)
    world["water"].tank = False
    assert not trace(world, 0.1, lambda: world["water"].height(0, 0)).any()
