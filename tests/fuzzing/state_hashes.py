"""Prints a hash of the state of many worlds, to show that a change of the code is no change of behaviour.

Run `.venv/bin/python tests/fuzzing/state_hashes.py` before and after, on one machine, and compare the two outputs.
"""

import hashlib
import logging
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "engine"))

import numpy as np
from bench_top import box, floor, make, rigid, sphere, water
from case_checks import write_cup
from random_cases import random_case
from test_random_edits import SEEDS, new_edit

import physics
import scenes
from physics import simulation as simulation_module
from physics.jit.thread_pool import threads_limited_to
from physics.model.checking import checked, plain_data
from physics.model.events import Event
from scenes import gallery

CASES = [("edits", seed) for seed in range(40)] + [("wild", seed) for seed in range(15, 35)]


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def hashes(world, refusals=(), folder=""):
    """Returns hashes of the lasting tables' bytes, all keys and read-outs, the saved scene and the messages."""
    names = [*world._simulation.nodes, *world._simulation.parts][:200]
    readings = [
        repr(value.tolist() if isinstance(value := getattr(world[name], key), np.ndarray) else value)
        for name in names
        for key in sorted(dir(world[name]))
        if key not in ("shapes", "file", "visual") and not callable(getattr(type(world[name]), key, None))
    ]
    tables = map(b"".join, world.snapshot()._tables.lasting.values())
    parts = sorted(tables), readings, plain_data(world.to_scene()), refusals
    return " ".join(digest(repr(part).replace(folder, "") if folder else part) for part in parts)


def play(world, moves):
    """Plays steps and edits, and returns the messages of those that were refused."""
    refusals = []
    for move in moves:
        try:
            world.step(move) if isinstance(move, int) else world._simulation.apply(checked(move, Event))
        except physics.SceneError as error:
            refusals.append(str(error))
    return refusals


def random_edits(seed, world):
    random = np.random.default_rng(seed)
    for _ in range(160):
        yield from (new_edit(random, world._simulation), 1)


def mixed_batches():
    """Returns a world whose bodies are written in several batches, with others between them."""
    places = [(x * 0.6, y * 0.6 + 0.3, z * 0.6) for x in range(8) for y in range(6) for z in range(8)]
    pile = [rigid(f"b{i}", sphere(0.28) if i % 3 else box(0.5), place) for i, place in enumerate(places)]
    return make(floor(), *pile[:200], water((9, 1, 9), position=(2, 1.1, 2), tank=True), *pile[200:])


def print_hashes(threads, folder):
    for name in [*gallery.names(), "batches"]:
        world = mixed_batches() if name == "batches" else physics.World(gallery.scene(name))
        print(threads, name, hashes(world, play(world, [120])))
    for seed in SEEDS:
        world = make(floor(-1), water((4, 1, 4), tank=True))
        print(threads, "random edits", seed, hashes(world, play(world, random_edits(seed, world))))
    for mode, seed in CASES if threads == 1 else ():
        case = random_case(mode, seed, write_cup(Path(folder)))
        try:
            world = physics.World(scenes.from_dict(case["scene"]))
        except physics.SceneError as error:
            print(threads, mode, seed, error)
        else:
            print(threads, mode, seed, hashes(world, play(world, case["moves"]), folder))


def main():
    logging.getLogger("ballast").setLevel(logging.ERROR)
    simulation_module.BODIES_FOR_THREADS = 0
    with tempfile.TemporaryDirectory() as folder:
        for threads in (1, 3):
            with threads_limited_to(threads):
                print_hashes(threads, folder)


if __name__ == "__main__":
    main()
