"""One open scene: its simulation, and the opening state that Reset returns to. Edits go to both."""

import time
from collections.abc import Callable
from pathlib import Path

from app.window import opening
from app.window.clock import StepClock
from physics.editing import edited
from physics.errors import SceneError
from physics.geometry.mesh_files import load_mesh
from physics.geometry.solids import geometry_of
from physics.model.bodies import Dummy, Solid
from physics.model.events import Event
from physics.model.keys import Spec
from physics.model.nodes import Node
from physics.model.scene import Scene
from physics.model.shapes import Hull, Mesh
from physics.paths import split_path
from physics.simulation import Simulation, Snapshot


def read_files_of(node: Spec) -> None:
    """Does a node's slow work ahead, on any thread. The engine and the renderer then find it in the caches."""
    if not isinstance(node, Solid):
        return
    for shape in node.shapes:
        if isinstance(shape, Hull | Mesh):
            geometry_of(shape, isinstance(node, Dummy))
    if node.visual is not None:
        load_mesh(node.visual.file if isinstance(node.visual, Mesh) else node.visual)


class Session:
    """Building one is slow, and may be done on any thread. A refused edit raises SceneError and changes nothing."""

    def __init__(self, scene: Scene, source: Path | None = None) -> None:
        for node in (*scene.nodes, *(event.add for event in scene.events if event.add is not None)):
            read_files_of(node)
        self.opening = self.saved = scene
        self.source = source
        self.sim = Simulation(scene)
        self.clock = StepClock()
        self.playing = True
        self.on_edit: Callable[[Event], None] = lambda edit: None
        self._beginning: tuple[Scene, Snapshot] = scene, self.sim.snapshot()
        self.previous = self.current = self.sim.frame()

    @property
    def unsaved(self) -> bool:
        return self.opening is not self.saved

    @property
    def title(self) -> str:
        return self.source.name if self.source else self.opening.title or "Untitled"

    def spec_of(self, name: str) -> Spec:
        return self.sim.settings if name == "world" else self.sim.nodes[name]

    def taken_names(self) -> set[str]:
        """With those of nodes that the scene's events have removed, or have yet to add."""
        return opening.names_in(self.opening) | set(self.sim.nodes)

    def advance(self, elapsed: float) -> None:
        """Lets real time pass."""
        if self.playing and (count := self.clock.steps_due(elapsed, self.sim.settings.timestep)):
            self._step(count)

    def pause(self) -> None:
        self.playing = False
        self.clock.rest()

    def step_once(self) -> None:
        self.pause()
        self._step(1)

    def reset(self) -> None:
        scene, snapshot = self._beginning
        if scene is self.opening:
            self.sim.restore(snapshot)
        else:
            self.sim = Simulation(self.opening)
            self._beginning = self.opening, self.sim.snapshot()
        self.clock.rest()
        self.previous = self.current = self.sim.frame()

    def set(self, name: str, keys: tuple[str, ...], value: object) -> None:
        """Changes a key of a node, or of "world"."""
        path = ".".join((name, *keys))
        if (meant := split_path(path, self.sim.nodes)[0]) != name:
            raise SceneError(f'{path}: this could also mean "{meant}"; rename that first')
        if keys == ("name",) and value != name and value in self.taken_names():
            raise SceneError(f'{path}: "{value}" is taken; choose another')
        changed = opening.with_value(self.opening, name, keys, value, self.sim.time)
        self._commit(Event(set=path, to=value), changed)

    def add(self, node: Node) -> None:
        self._commit(Event(add=node), edited(self.opening, Event(add=node)))

    def remove(self, name: str) -> None:
        self._commit(Event(remove=name), opening.without(self.opening, name))

    def act(self, edit: Event) -> None:
        """An edit that Reset forgets, such as a grab."""
        self.sim.apply(edit)
        self.on_edit(edit)

    def _commit(self, edit: Event, changed: Scene) -> None:
        self.act(edit)
        self.opening = changed
        self.current = self.sim.frame()

    def _step(self, count: int) -> None:
        started = time.perf_counter()
        if count > 1:
            self.sim.step(count - 1)
            self.current = self.sim.frame()
        self.sim.step()
        self.previous, self.current = self.current, self.sim.frame()
        self.clock.note_cost(count, time.perf_counter() - started)
