"""One open scene: its simulation, and the opening state that Reset returns to. Edits go to both."""

import time
from collections.abc import Callable
from pathlib import Path

from app.window import machines
from app.window.clock import StepClock
from app.window.machines import Machines
from app.window.opening import Opening, names_in
from physics.errors import SceneError
from physics.geometry.mesh_files import load_mesh
from physics.geometry.solids import geometry_of
from physics.model.bodies import Dummy, Solid
from physics.model.events import Event
from physics.model.keys import Spec, Vector
from physics.model.nodes import Joint, Node
from physics.model.ragdolls import Ragdoll
from physics.model.scene import Scene
from physics.model.shapes import Hull, Mesh
from physics.paths import split_path
from physics.ragdoll.figures import figure_of
from physics.simulation import Simulation, Snapshot
from physics.tables.ragdolls import SKELETON_KEYS


def read_files_of(node: Spec) -> None:
    """Does a node's slow work ahead, on any thread. The engine and the renderer then find it in the caches."""
    if isinstance(node, Ragdoll):
        figure_of(node)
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
        # Hears of bodies that must start elsewhere for a joint to hold them as it does now.
        self.on_new_start: Callable[[list[str]], None] = lambda bodies: None
        self._start: tuple[object, Opening] | None = None
        self._beginning: tuple[Scene, Snapshot] = scene, self.sim.snapshot()
        self.previous = self.current = self.sim.frame()

    @property
    def unsaved(self) -> bool:
        return self.opening is not self.saved

    @property
    def title(self) -> str:
        return self.source.name if self.source else self.opening.title or "Untitled"

    @property
    def start(self) -> Opening:
        """The opening state, by the names that things have now."""
        moment = id(self.opening), self.sim, self.sim.revision
        if self._start is None or self._start[0] != moment:
            self._start = moment, Opening(self.opening, self.sim)
        return self._start[1]

    def has(self, name: str) -> bool:
        """Whether there is such a node or bone now."""
        return name in self.sim.nodes or name in self.sim.parts

    def spec_of(self, name: str) -> Spec:
        return self.sim.settings if name == "world" else machines.spec_of(self.sim, name)

    def taken_names(self) -> set[str]:
        """With those of nodes that the scene's events have removed, or have yet to add."""
        return names_in(self.opening) | {*self.sim.nodes, *self.sim.parts}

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
        """Changes a key of a node, of a bone, or of "world"."""
        sim, path = self.sim, ".".join((name, *keys))
        if (meant := split_path(path, sim.nodes)[0]) != name:
            raise SceneError(f'{path}: this could also mean "{meant}"; rename that first')
        if keys == ("name",) and value != name and value in self.taken_names():
            raise SceneError(f'{path}: "{value}" is taken; choose another')
        edit = Event(set=path, to=value)
        node = sim.nodes.get(name)
        if keys[0] in machines.POSE_KEYS and node is not None and self._moves_as_it_stands(name):
            self._move_jointed(name, edit)
        elif isinstance(node, Joint) and keys[0] in ("a", "b", *machines.PLACE_KEYS):
            # A part of an anchor is a part of where it is now, which `_tie` carries over whole.
            self._commit(edit, self.start.with_value(name, keys, value) if len(keys) == 1 else self.opening)
            self._tie(name)
        elif isinstance(node, Ragdoll) and keys[0] in SKELETON_KEYS:
            self._rebuild(name, edit, self.start.with_value(name, keys, value))
        else:
            self._commit(edit, self.start.with_value(name, keys, value))

    def move(self, name: str, position: Vector, lift: float = 0.0) -> None:
        """Sets a position. A figure that starts standing starts higher than that by `lift`."""
        self.set(name, ("position",), position)
        if lift and not self._moves_as_it_stands(name):
            self.opening = self.start.with_value(name, ("position", "y"), round(position[1] + lift, 5))

    def place(self, name: str, pose: machines.Pose) -> None:
        for key, value in pose.as_keys().items():
            self.set(name, (key,), value)

    def add(self, node: Node) -> None:
        self._commit(Event(add=node), self.start.with_added(node))
        if isinstance(node, Joint):
            self._tie(node.name)

    def remove(self, name: str) -> None:
        self._commit(Event(remove=name), self.start.without(name))

    def _tie(self, joint: str) -> None:
        self.opening, moved = Machines(self.sim).with_tied(self.start, joint)
        if moved:
            self.on_new_start(moved)

    def _rebuild(self, figure: str, edit: Event, changed: Scene) -> None:
        """A figure with a new skeleton has no pose, and keeps only the joints whose bones it still has."""
        joints = [name for name, node in self.sim.nodes.items() if figure in machines.bodies_of(self.sim, node)]
        self._commit(edit, changed)
        self.opening = self.start.with_values({figure: {"pose": {}}})
        for name in joints:
            if name in self.sim.nodes:
                self._tie(name)
            else:
                self.opening = self.start.without(name)

    def _moves_as_it_stands(self, name: str) -> bool:
        """Joints and a figure's pose are given in the world, so a new position alone would leave them behind."""
        return bool(Machines(self.sim).joints_on(name) or getattr(self.start.node(name), "pose", None))

    def _move_jointed(self, body: str, edit: Event) -> None:
        """What hangs from it goes along. Its other joints are tied anew, or they would pull it back."""
        joined = Machines(self.sim)
        before = machines.pose_of(self.sim, body)
        followers = {name: machines.pose_of(self.sim, name) for name in joined.hanging_from(body)}
        anchors = joined.anchors_on(body, followers)
        self.act(edit)
        pose = machines.pose_of(self.sim, body)
        motion = pose.since(before)
        keys = machines.POSE_KEYS if abs(pose.turn - before.turn).max() > 1e-9 else ("position",)
        for name, was in followers.items():
            moved = motion.after(was).as_keys()
            for key in keys:
                self.act(Event(set=f"{name}.{key}", to=moved[key]))
        for anchor in anchors:
            self.act(Event(set=f"{anchor.joint}.{anchor.key}", to=anchor.moved_with(pose)))
        self.opening = joined.as_they_stand(self.start, [body])
        self.current = self.sim.frame()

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
