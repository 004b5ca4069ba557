"""Steps a world under a controller, and traces its values."""

import math
import numbers
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from numpy.typing import NDArray

import scenes
from physics.errors import SceneError
from physics.model.key_paths import split_path
from physics.model.scene import Scene
from physics.simulation import Simulation
from physics.tracing import Tracer
from physics.world import World

OnStep = Callable[[World], object]
Source = World | Scene | str | os.PathLike[str]


def trace(world: Source, seconds: float, *key_paths: str, on_step: OnStep | None = None) -> dict[str, NDArray[Any]]:
    """Step a world for some seconds, and return an array for "time" and for each key path, such as "ball.speed".

    There is a row for the start and for each step. `on_step(world)` is called before each step.
    """
    world, seconds = world_of(world), checked_number(seconds, "seconds")
    check_callback(on_step)
    check_key_paths(key_paths)
    tracer = Tracer(sim := world._simulation, [path for path in key_paths if path != "time"])
    tracer.sample()
    for path, error in tracer.unread.items():
        if error and (names_node(sim, path) or not (on_step or _may_gain_nodes(sim))):
            raise error
    for _ in steps_until(world, world.time + seconds, on_step):
        tracer.sample()
    for error in filter(None, tracer.unread.values()):
        raise error
    return tracer.arrays()


def names_node(sim: Simulation, path: str) -> bool:
    """Return whether all that a key path names is there already. A gate's may end in a body that is yet to come."""
    try:
        name, keys = split_path(path, sim.nodes)
    except SceneError:
        return False
    return (name in sim or name in ("world", "camera")) and keys[0] not in ("entered", "left")


def _may_gain_nodes(sim: Simulation) -> bool:
    return bool(sim.schedule.remaining(sim.time)) or any(hasattr(node, "break_impulse") for node in sim.nodes.values())


def steps_until(world: World, time: float, on_step: OnStep | None) -> Iterator[None]:
    """Step to a time, and yield after each step. It goes by the clock, since the timestep may change."""
    sim = world._simulation
    while sim.time + sim.settings.timestep / 2 < time:
        if on_step:
            control(world, on_step)
        world.step()
        yield


def control(world: World, on_step: OnStep) -> None:
    """Call `on_step`, which must leave the clock alone."""
    steps = world._simulation.steps
    on_step(world)
    if world._simulation.steps != steps:
        raise SceneError("on_step: it is called before each step, and must not step or restore the world itself")


def world_of(source: Source) -> World:
    """Return a world as it is, or else a new one of a scene, a file or a gallery name."""
    if isinstance(source, World):
        return source
    if not isinstance(source, Scene | str | os.PathLike):
        raise SceneError(f"world: give a World, a Scene, a file or a gallery name, not {source!r}")
    return World(source if isinstance(source, Scene) else scenes.load(source))


def checked_number(value: object, name: str) -> float:
    """Return an argument that must be a finite number, from 0 up."""
    if not isinstance(value, numbers.Real) or not 0 <= float(value) < math.inf:
        raise SceneError(f"{name}: must be a number from 0 up, not {value!r}")
    return float(value)


def check_key_paths(paths: Iterable[object]) -> None:
    for path in paths:
        if not isinstance(path, str):
            hint = "; give a function as on_step=" if callable(path) else ""
            hint = "; give each as an argument of its own" if isinstance(path, list | tuple) else hint
            raise SceneError(f'a key path is text, such as "ball.speed", not {path!r}{hint}')


def check_callback(on_step: object) -> None:
    if on_step is not None and not callable(on_step):
        raise SceneError(f"on_step: must be a function of the world, not {on_step!r}")
