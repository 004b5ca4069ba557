"""Bodies that are very thin, or that are made inside each other."""

import numpy as np
import pytest
from bench_top import WEIGHTLESS, box, capsule, cylinder, floor, make, norm, rigid, run, sphere, trace
from pytest import approx

CARD = 3e-4


def deck(count, height=0.0):
    random = np.random.default_rng(count)
    return [
        rigid(
            f"c{i}",
            box(0.063, CARD, 0.088),
            (random.uniform(-0.003, 0.003), height + (i + 0.5) * CARD, 0),
            rotation=[0, random.uniform(-8, 8), 0],
        )
        for i in range(count)
    ]


@pytest.mark.parametrize(("count", "drop"), [(52, 0), (20, 0.05)])
def test_a_deck_of_cards_keeps_its_height_and_order(count, drop):
    world = run(make(floor(), *deck(count, drop)), 1.5)
    assert world.poses()[:, 1] == approx((np.arange(count) + 0.5) * CARD, rel=0.05) and world["c0"].frozen


def test_cards_bear_a_book():
    book = rigid("book", box(0.15, 0.03, 0.2), (0, 0.015 + 10 * CARD, 0), mass=0.8)
    assert run(make(floor(), *deck(10), book), 1.5)["book"].position[1] - 0.015 == approx(10 * CARD, rel=0.08)


@pytest.mark.parametrize(
    "shape", [sphere(0.5), box(1), capsule(0.2, 0.6), cylinder(0.3, 0.2)], ids=lambda shape: shape["type"]
)
@pytest.mark.parametrize("count", [24, 30, 37])
def test_bodies_made_in_one_place_part_without_speed(shape, count):
    world = run(make(*[rigid(f"b{i}", shape) for i in range(count)], gravity=WEIGHTLESS, freezing=False), 3)
    places = world.poses()[:, :3]
    assert max(body.speed for body in world.bodies) < 0.15
    assert np.sort(norm(places[:, None] - places), axis=1)[:, 1].min() > 0.19
    assert np.mean([body.velocity for body in world.bodies], axis=0) == approx(0, abs=1e-4)


def test_a_crate_made_half_in_the_floor_rises_with_its_load_and_does_not_jump():
    world = make(floor(), rigid("crate", box(1)), rigid("load", box(0.5), (0, 0.75, 0)))
    heights = trace(world, 1.5, lambda: world.poses()[:, 1])
    assert heights.max(axis=0) == approx([0.5, 1.25], abs=0.002) and heights[-1] == approx([0.5, 1.25], abs=0.002)
