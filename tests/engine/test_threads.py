"""Threads change how soon a step is done, and nothing else."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from bench_top import WEIGHTLESS, G, box, floor, make, random_shapes, rigid
from pytest import approx

from physics.jit.thread_pool import threads_limited_to


def heap():
    random = np.random.default_rng(5)
    places = [(1.1 * x, 0.8 + 1.1 * y, 1.1 * z) for y in range(5) for x in range(10) for z in range(10)]
    bodies = [rigid(str(number), random_shapes(random), place, restitution=0.3) for number, place in enumerate(places)]
    return make(floor(), *bodies)


def fallen(world):
    world.step(80)
    return world.poses().tobytes()


@pytest.fixture(scope="module")
def alone():
    with threads_limited_to(1):
        return fallen(heap())


@pytest.mark.parametrize("count", [2, 3])
def test_any_number_of_threads_gives_the_same_bytes(alone, count):
    with threads_limited_to(count):
        assert fallen(heap()) == alone


def test_worlds_can_step_side_by_side(alone):
    with threads_limited_to(2), ThreadPoolExecutor(2) as pool:
        assert list(pool.map(fallen, [heap(), heap()])) == [alone, alone]


def test_the_stages_account_for_the_whole_step():
    simulation = heap()._simulation
    simulation.stage_shares()
    simulation.step(30)
    shares = simulation.stage_shares()
    assert sum(shares.values()) == approx(1) and shares["collision.collide"] > 0 == shares["soft.find_soft_contacts"]


def block(**keys):
    """Enough bricks, each on four others, to be cut into regions."""
    places = [(x + y % 2 / 2, y / 2 + 0.25, z + y % 2 / 2) for y in range(5) for x in range(18) for z in range(18)]
    return [rigid(str(number), box(0.9, 0.5, 0.9), place, mass=2, **keys) for number, place in enumerate(places)]


def test_regions_pass_all_their_weight_to_the_ground_on_any_number_of_threads():
    poses = []
    for count in (1, 3):
        with threads_limited_to(count):
            world = make(floor(), *block(), freezing=False)
            world.step(60)
        poses.append(world.poses().tobytes())
    assert len(world._simulation._store["regions"]) > 4
    borne = sum(contact.force for contact in world.contacts if "floor" in (contact.a, contact.b))
    assert borne == approx(5 * 18 * 18 * 2 * G, rel=5e-3) and poses[0] == poses[1]


def test_a_blow_keeps_its_momentum_across_regions():
    hammer = rigid("hammer", box(12, 1, 12), (9, 3.05, 9), mass=1000, velocity=(1, -3, 0))
    world = make(hammer, *block(), gravity=WEIGHTLESS)
    world.step(10)
    assert sum(body.velocity * body.mass for body in world.bodies) == approx([1000, -3000, 0], abs=0.1)
    assert hammer["velocity"][1] / 2 < world.bodies[0].velocity[1] < 0
