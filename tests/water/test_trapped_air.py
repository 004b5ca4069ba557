"""Air under an upturned hollow, against Boyle's law."""

import pytest
from engine.bench_top import G, box, make, rigid, run, water
from pytest import approx
from scipy.optimize import brentq

SEA, UPRIGHT, ATMOSPHERE = water((20, 60, 20), interaction=0), ["rx", "ry", "rz"], 101_325


def bell(depth, **keys):
    """A cubic metre of air under five plates, with its middle at a depth."""
    plates = [box(1.02, 0.01, 1.02, position=[0, 0.505, 0])]
    for side in (1, -1):
        plates += [box(0.01, 1, 1, position=[side * 0.505, 0, 0]), box(1.02, 1, 0.01, position=[0, 0, side * 0.505])]
    return rigid("a", plates, (0, -depth, 0), **keys)


def air_in(depth):
    return brentq(lambda air: air * (ATMOSPHERE + 1000 * G * (depth - 0.5 + air)) - ATMOSPHERE, 0, 1)


@pytest.mark.parametrize("depth", [1, 10, 40])
def test_depth_squeezes_the_air(depth):
    body = run(make(SEA, bell(depth, immovable=True)), 0.1)["a"]
    assert body.buoyant_force[1] == approx(1000 * G * (body.volume + air_in(depth)), rel=1e-3)


@pytest.mark.parametrize(("depth", "rises"), [(6, True), (8, False)])
def test_a_bell_has_a_depth_below_which_it_sinks(depth, rises):
    body = run(make(SEA, bell(depth, mass=650, locked=UPRIGHT)), 2)["a"]
    assert (air_in(depth) + body.volume > 0.65) == rises == (body.velocity[1] > 0)


def test_an_upturned_bucket_comes_to_rest_on_its_air():
    world = run(make(SEA, bell(-0.52, mass=400, locked=UPRIGHT, drag=3)), 60)
    # The air bears all but what the walls displace, and is squeezed by that head.
    head = brentq(lambda d: d + 0.0404 * (d + 1 - ATMOSPHERE / (ATMOSPHERE + 1000 * G * d)) - 0.4, 0, 1)
    assert world["a"].frozen
    assert world["a"].position[1] == approx(ATMOSPHERE / (ATMOSPHERE + 1000 * G * head) - head - 0.5, abs=0.003)


def test_tipping_spills_air_for_good():
    world = run(make(SEA, bell(1, immovable=True)), 0.1)
    for rotation in ([0, 0, 45], [0, 0, 0]):
        world["a"].rotation = rotation
        run(world, 0.1)
    # At 45° half of the cube is higher than all of its rim.
    assert world["a"].buoyant_force[1] / (1000 * G) - world["a"].volume == approx(0.5, rel=0.03)
    world["a"].rotation = [0, 0, 100]
    assert run(world, 0.1)["a"].buoyant_force[1] == approx(1000 * G * world["a"].volume, rel=1e-3)


def test_a_block_in_the_bell_floats_on_the_surface_under_its_air():
    world = run(
        make(SEA, bell(10, immovable=True), rigid("block", box(0.2, 0.06, 0.2), (0, -10.4, 0), density=500)), 20
    )
    assert world["block"].frozen and world["block"].position[1] == approx(-9.5 - air_in(10), abs=0.002)
