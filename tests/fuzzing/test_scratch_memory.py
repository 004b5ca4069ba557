"""Nothing outside a snapshot reaches a step: garbage in all scratch memory changes no reading."""

from pathlib import Path

import numpy as np
import pytest
from bench_top import box, floor, joint, make, rigid, sphere
from case_checks import differences, play
from soiling import readings, soil

import physics
import scenes
from physics.jit.rows import Lifetime
from physics.jit.thread_pool import threads_limited_to
from scenes import gallery


def leaks(world, steps):
    """Plays twice from the start, the second time with garbage, and returns the readings that differ."""
    start = world.snapshot()
    world.step(steps)
    clean = readings(world._simulation)
    world.restore(start)
    play(world, [steps], np.random.default_rng(0))
    return differences(readings(world._simulation), clean)


@pytest.mark.parametrize("name", gallery.names())
def test_garbage_changes_nothing_in_the_gallery(name):
    assert not leaks(physics.World(gallery.scene(name)), 45)


def test_garbage_changes_nothing_on_several_threads():
    places = [(x * 0.5, y * 0.5 + 0.25, z * 0.5) for x in range(12) for y in range(6) for z in range(12)]
    pile = [rigid(f"b{i}", sphere(0.26) if i % 3 else box(0.5), place) for i, place in enumerate(places)]
    with threads_limited_to(3):
        assert not leaks(make(floor(), *pile), 10)


def test_garbage_changes_nothing_in_a_crowd_of_joints():
    figures = [
        {"type": "ragdoll", "position": (n % 3 * 0.6, 0.1, n // 3 * 0.4), "velocity": (1, -3, 0)} for n in range(6)
    ]
    blocks = [rigid(f"b{n}", box(0.2), (5 + 0.3 * (n % 2), 0.2, n // 2)) for n in range(24)]
    kinds = ["ball", "wheel", "prismatic", "distance", "fixed", "hinge"] * 2
    ties = [
        joint(kind, f"b{2 * n}", f"b{2 * n + 1}", (5.1, 0.2, n), break_force=None if n < 6 else 1)
        for n, kind in enumerate(kinds)
    ]
    assert not leaks(make(floor(), *figures, *blocks, joints=ties), 30)


def test_a_slack_rope_does_not_read_what_another_left_in_scratch():
    assert not leaks(physics.World(scenes.load(Path(__file__).with_name("three_ropes.json"))), 10)


def test_garbage_reaches_every_scratch_table_that_is_in_use():
    world = physics.World(gallery.scene("everything"))
    world.step(20)
    store, before = world._simulation._store, world.snapshot()
    used = {name: store[name].tobytes() for name in store.table_names(Lifetime.SCRATCH) if len(store[name])}
    soil(world._simulation, np.random.default_rng(0))
    assert len(used) > 20
    assert not [name for name, data in used.items() if store[name].tobytes() == data]
    assert world.snapshot()._tables.lasting == before._tables.lasting
