"""Makes takes of what a script has done to a world."""

import itertools
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from app.video.explaining.survey import unlogged
from app.video.take import Take
from physics.errors import SceneError
from physics.journal import MOST_BYTES, Edit
from physics.model.scene import Scene
from physics.simulation import Simulation
from physics.world import World


def take_of(world: World) -> Scene:
    """Return a scene that plays as a world has so far, with all of a script's pushes and edits as its events.

    Save it, open it in the window to rewind it, or film it again, with no controller.
    """
    if not isinstance(world, World):
        raise SceneError(f"world: a take is made of a World, not of {world!r}")
    scene, edits = first_scene(world), world._journal.edits()
    opening, count = opening_of(scene, edits)
    take = _as_scene(opening, edits[count:], world.time)
    # Nodes that start in a scene may lie in other rows than those that were added one by one, and so round otherwise.
    return take if not count or _ends_alike(take, world._simulation) else _as_scene(scene, edits, world.time)


def first_scene(world: World) -> Scene:
    """Return the scene that a world's take starts from."""
    if (scene := world._journal.scene) is None:
        raise SceneError(
            f"this world's take was not kept: it outgrew {MOST_BYTES // 10**6} MB of edits, or a file cannot hold one. "
            "World(world.to_scene()) starts a new take from here"
        )
    return scene


def opening_of(scene: Scene, edits: Sequence[Edit]) -> tuple[Scene, int]:
    """Return a scene with the edits that built on it before the first step, and how many those are."""
    building = [edit.event for edit in itertools.takewhile(_builds, edits)]
    if not building:
        return scene, 0
    simulation = Simulation(scene)
    simulation.apply_all(building)
    return simulation.to_scene(), len(building)


def _builds(edit: Edit) -> bool:
    return edit.step == 0 and edit.event.action in ("add", "set", "remove") and edit.event.over is None


def _as_scene(scene: Scene, edits: Sequence[Edit], end: float) -> Scene:
    take = Take(scene, 0.0, end, tuple(edit.timed for edit in edits)).as_scene()
    return replace(take, camera=scene.camera, clip=scene.clip, duration=round(end, 9) or scene.duration)


def _ends_alike(take: Scene, played: Simulation) -> bool:
    again = Simulation(take)
    with unlogged():
        again.step(played.steps)
    (names, rows), (own_names, own_rows) = again.moving(), played.moving()
    return names == own_names and np.array_equal(rows[:, :7], own_rows[:, :7])


def take_from_here(world: World, end: float) -> Take:
    """Return a take that starts at this moment, and has the world's edits so far."""
    journal, snapshot = world._journal, world._simulation.snapshot()
    if journal.scene is None:
        return Take(world._simulation.to_scene(), world.time, end, shortcut=(snapshot, 0), is_whole=False)
    edits = tuple(edit.timed for edit in journal.edits())
    return Take(journal.scene, world.time, end, edits, shortcut=(snapshot, len(edits)), is_built=True)
