"""The engine as scripts see it."""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from physics.errors import SceneError
from physics.force_laws import correct_velocities, hold_forces
from physics.frame import RayHit
from physics.geometry.arrays import Floats
from physics.handles import Handle, handle_of, name_of
from physics.journal import Journal
from physics.model.checking import checked
from physics.model.cut_times import with_cut_of
from physics.model.events import TRIGGER_KEYS, Event
from physics.model.keys import keys_of
from physics.model.nodes import Body, Node
from physics.model.scene import Scene
from physics.model.settings import Camera
from physics.simulation import Simulation, Snapshot
from physics.typed_handles import AnyHandle, CameraHandle, SettingsHandle, typed_add

SomeHandle = TypeVar("SomeHandle", bound=Handle)
Law = TypeVar("Law", bound=Callable[["World"], object])


@dataclass(frozen=True, eq=False)
class ContactPoint:
    """A point at which body `b` presses on body `a`, along `normal`, with `force` in N over the last step."""

    a: str
    b: str
    point: Floats
    normal: Floats
    force: float


class World:
    """A scene in motion. The scene itself is not changed."""

    __slots__ = ("_journal", "_laws")

    def __init__(self, scene: Scene | None = None) -> None:
        if isinstance(scene, str | os.PathLike):
            raise SceneError(f"scene: a world takes a Scene; load it first, as in World(load({os.fspath(scene)!r}))")
        simulation = Simulation(scene)
        self._journal = Journal(simulation, simulation.first_scene)
        self._laws: list[Callable[[World], object]] = []

    @property
    def _simulation(self) -> Simulation:
        return self._journal.simulation

    def step(self, count: int = 1) -> None:
        """Advance by whole timesteps."""
        journal = self._journal
        if not self._laws or not hasattr(count, "__index__") or count < 0:
            journal.simulation.step(count)
            return
        if journal.gathered is not None:
            raise SceneError("a force law cannot step its world")
        laws = self._bound_laws()
        for _ in range(count):
            held = hold_forces(journal, laws)
            journal.simulation.step()
            correct_velocities(journal, laws, held)

    def add_force_law(self, law: Law) -> Law:
        """Apply the forces that `law(world)` gives by `add_force` and `add_torque`, so that they keep their energy.

        It is called a few times in each step, so it must change nothing else. This can be used as a decorator.
        """
        if not callable(law):
            raise SceneError(f"law: a force law is a function of the world, not {law!r}")
        self._laws.append(law)
        return law

    def remove_force_law(self, law: Callable[["World"], object]) -> None:
        """Stop applying a force law."""
        if law not in self._laws:
            raise SceneError(f"law: {law!r} is not among this world's force laws")
        self._laws.remove(law)

    def _bound_laws(self) -> list[Callable[[], object]]:
        return [functools.partial(law, self) for law in self._laws]

    @property
    def time(self) -> float:
        """Seconds since the start."""
        return self._simulation.time

    @property
    def settings(self) -> SettingsHandle:
        """The world's keys, live: `world.settings.gravity = (0, -1.62, 0)`."""
        return SettingsHandle(self._journal, "world")

    @property
    def camera(self) -> CameraHandle:
        """Where pictures are seen from, live. Until it or one of its keys is assigned, they take in the whole scene."""
        return CameraHandle(self._journal, "camera")

    @camera.setter
    def camera(self, camera: Camera | CameraHandle) -> None:
        new, old = checked(camera, Camera, "camera"), self._simulation.camera
        # Key by key, as a take holds it. On the way it must never look at its own position.
        values = [(key, getattr(new, key)) for key in keys_of(Camera) if key not in ("keyframes", "target")]
        values += [("target", new.target), ("keyframes", new.keyframes)]
        values = [(key, value) for key, value in values if value != getattr(old or Camera(), key)]
        if new.position == (old or Camera()).target:
            away = max([old or Camera(), new], key=lambda each: each.position).position
            values = [("target", (away[0] + 1, *away[1:])), *values]
        if old and old.keyframes and values:
            values = [("keyframes", ()), *values, ("keyframes", new.keyframes)]
        for key, value in values or [("fov", new.fov)] * (old is None):
            self._journal.set("camera", (key,), value)

    @property
    def kinetic_energy(self) -> float:
        """Of all solids, ropes, cloths and free liquid, in J."""
        return float(self._simulation.get("world", "kinetic_energy"))

    @property
    def potential_energy(self) -> float:
        """Theirs in gravity, from the origin, and that of springs."""
        return float(self._simulation.get("world", "potential_energy"))

    @property
    def energy(self) -> float:
        """The sum of those two."""
        return float(self._simulation.get("world", "energy"))

    @property
    def momentum(self) -> Floats:
        """Of all solids, ropes, cloths and free liquid, in kg·m/s."""
        return np.array(self._simulation.get("world", "momentum"))

    @typed_add
    def add(self, node: Node) -> Any:
        """Add a body, a joint or a field, and return its handle."""
        return self[str(self._journal.act(Event(add=checked(node, Node))))]

    def remove(self, name: str | Handle) -> None:
        """Remove a body, a joint or a field. Its joints go with it, and what leant or hung on it wakes."""
        self._journal.apply(Event(remove=name_of(name)))

    def press(self, key: str) -> None:
        """Hold a key down, and set off the events that wait for it. It stays down until `lift`."""
        self._journal.apply(Event(press=key, hold=True))

    def lift(self, key: str) -> None:
        """Let a key go. The values that it holds go back."""
        self._journal.apply(Event(lift=key))

    def apply(self, event: Event) -> None:
        """Do now what an event without a trigger does, such as a blast, an ease or a caption."""
        event = checked(event, Event, "event")
        for key in TRIGGER_KEYS:
            if getattr(event, key) is not None and not (key == "hold" and event.press):
                raise SceneError(f"event.{key}: `apply` acts at once; an event with a trigger belongs in the scene")
        self._journal.apply(event)

    @overload
    def __getitem__(self, name: str) -> AnyHandle: ...
    @overload
    def __getitem__(self, name: SomeHandle) -> SomeHandle: ...
    def __getitem__(self, name: str | Handle) -> Any:
        """Return a live handle, whose keys can be read and assigned."""
        return handle_of(self._journal, name_of(name))

    def __contains__(self, name: object) -> bool:
        try:
            return name_of(name) in self._simulation
        except SceneError:  # The handle of something that has been removed.
            return False

    __iter__ = None  # Or Python would try world[0].

    @property
    def bodies(self) -> list[AnyHandle]:
        """A handle for each body, in the scene's order."""
        return [self[name] for name, node in self._simulation.nodes.items() if isinstance(node, Body)]

    def poses(self) -> Floats:
        """Return position and quaternion (xyzw) for each solid that can move, bones too, in the scene's order."""
        return self._simulation.moving_solids()[1][:, :7].copy()

    @property
    def contacts(self) -> list[ContactPoint]:
        """The points that carried a force in the last step, or when their bodies froze."""
        found, name_at = self._simulation.contact_points(), self._simulation.name_at
        return [
            ContactPoint(name_at(a), name_at(b), point, normal, force)
            for (a, b), point, normal, force in zip(
                found.slots.tolist(), found.points, found.normals, found.forces.tolist(), strict=True
            )
        ]

    def raycast(self, origin: ArrayLike, direction: ArrayLike) -> RayHit | None:
        """Return the first solid surface along a ray. It passes water, gates and any shape that it starts in."""
        return self._simulation.raycast(origin, direction)

    def snapshot(self) -> Snapshot:
        """Return the whole state, for `restore`. After that, the same edits give the same bytes."""
        return self._journal.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """Go back, or forward, to a snapshot. It can be used any number of times."""
        self._journal.restore(snapshot)

    def to_scene(self) -> Scene:
        """Return a scene that starts as the world stands now."""
        scene = self._simulation.to_scene()
        return with_cut_of(scene, scene, self.time)

    def __repr__(self) -> str:
        return f"<World of {len(self._simulation.nodes)} things at {self.time:.4g} s>"
