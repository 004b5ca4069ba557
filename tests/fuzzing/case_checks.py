"""Plays a random case, and checks what must hold for any scene and any edit."""

import copy

import numpy as np
from bench_top import revolved
from soiling import readings, soil

import physics
import scenes
from physics.model.checking import checked
from physics.model.events import Event
from physics.model.keys import LARGEST

MOVING_TYPES = physics.Rigid | physics.Ragdoll | physics.Rope | physics.Cloth
CUP_PROFILE = [(0.001, -0.25), (0.3, -0.25), (0.35, 0.25), (0.29, 0.25), (0.25, -0.17), (0.001, -0.17)]


def write_cup(folder):
    """Writes the concave mesh that cases use, and returns its path."""
    return revolved(folder / "cup.obj", CUP_PROFILE, sides=12)["file"]


def check_case(case, folder):
    """Returns False if the scene is refused, which a wild one may be. Raises if anything else goes wrong."""
    try:
        world = physics.World(scenes.from_dict(case["scene"]))
    except physics.SceneError:
        return False
    start, moves, half = world.snapshot(), case["moves"], len(case["moves"]) // 2
    play_checking(world, moves[:half])
    twin = copy.deepcopy(world)
    play_checking(world, moves[half:])
    end = readings(world._simulation)

    play(twin, moves[half:])
    assert not differences(readings(twin._simulation), end), "a copy plays differently"
    world.restore(start)
    play(world, moves, np.random.default_rng(0))
    assert not (leaks := differences(readings(world._simulation), end)), f"garbage in scratch changes {leaks[:3]}"
    check_saving(world, folder)
    return True


def differences(found, expected):
    return [name for name in found | expected if found.get(name) != expected.get(name)]


def play(world, moves, garbage=None):
    """Plays moves and ignores refusals. With a generator of `garbage`, it soils the world around each step and edit."""
    simulation = world._simulation
    for move in moves:
        for _ in range(1 if isinstance(move, dict) else move):
            if garbage:
                soil(simulation, garbage)
            apply(simulation, move) if isinstance(move, dict) else world.step()
    if garbage:
        soil(simulation, garbage)


def apply(simulation, edit):
    try:
        simulation.apply(checked(edit, Event))
    except physics.SceneError:
        return False
    return True


def play_checking(world, moves):
    simulation = world._simulation
    for move in moves:
        if isinstance(move, dict):
            before = motion(world), dict(simulation.nodes)
            if not apply(simulation, move):
                np.testing.assert_equal((motion(world), simulation.nodes), before, "a refused edit changed the world")
            continue
        world.step(move)
        for name, value in motion(world).items():
            assert np.isfinite(value).all(), f"{name} is not finite at {world.time:.3g} s"


def motion(world):
    found = {"a pose": world._simulation.moving()[1]}
    for name, spec in world._simulation.nodes.items():
        if isinstance(spec, physics.Rope | physics.Cloth):
            found[name] = world[name].particles
        elif isinstance(spec, physics.Water):
            found[name] = world[name].height(*world[name].position[::2])
        elif hasattr(spec, "a"):
            found[name] = world[name].force
    return found


def moving_bodies(world):
    return [
        world[name]
        for name, spec in world._simulation.nodes.items()
        if isinstance(spec, MOVING_TYPES) and spec.enabled and not getattr(world[name], "broken", False)
    ]


def check_saving(world, folder):
    """Checks that the world can be saved as it stands, and opens with the same masses and motion."""
    scenes.save(scene := world.to_scene(), folder / "saved.json")
    loaded = scenes.load(folder / "saved.json")
    assert (loaded.all_nodes, loaded.world) == (scene.all_nodes, scene.world), "the loaded scene is not the saved one"
    again = physics.World(loaded)
    for body in moving_bodies(world):
        other = again[body.name]
        if getattr(body, "parked", False) or abs(body.position).max() > LARGEST:  # It is saved at the end of the range.
            continue
        np.testing.assert_allclose(other.mass, body.mass, rtol=1e-3, err_msg=f"{body.name}.mass is not saved")
        for key in ("velocity", "particles" if hasattr(body, "particles") else "center_of_mass"):
            was, now = getattr(body, key), getattr(other, key)
            np.testing.assert_allclose(now, was, rtol=1e-3, atol=1e-3, err_msg=f"{body.name}.{key} is not saved")
