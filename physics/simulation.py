"""A running scene. `World` is its public face; the window and the commands use it directly."""

import logging
import operator
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from physics.compiling import compile_kernels
from physics.editing import check_new_name, named, possible_events, with_key, with_nodes
from physics.errors import SceneError
from physics.frame import ContactPoints, Floats, Frame, RayHit
from physics.jit.plan import Plan
from physics.jit.store import Store
from physics.model.bodies import Rigid, Solid
from physics.model.checking import checked, checked_scene
from physics.model.events import Event
from physics.model.fields import GateField
from physics.model.keys import keys_of
from physics.model.nodes import Node
from physics.model.scene import Scene
from physics.model.settings import Camera, Settings
from physics.paths import split_path, unknown_name, value_at
from physics.schedule import CAPTION_SECONDS, Ease, Schedule, can_ease
from physics.state import FAR, LASTING_TABLES, State
from physics.step import STEP
from physics.tables import bodies, pushes
from physics.tables.readouts import LIVE, Readouts
from physics.tables.registry import Entry, Registry, SavedRegistry

log = logging.getLogger("ballast")


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """A world at one moment. What it holds is private, and good for this version of Ballast only."""

    _values: bytes
    _tables: Mapping[str, bytes]
    _registry: SavedRegistry
    _heading: Scene
    _schedule: Schedule


class Simulation:
    def __init__(self, scene: Scene | None = None) -> None:
        scene = checked_scene(Scene() if scene is None else scene)
        self._schedule = Schedule.of(scene)
        # All of the scene but its nodes and events, with the settings and the camera kept current.
        self._heading = msgspec.structs.replace(scene, bodies=(), fields=(), events=())
        compile_kernels()
        self._store = Store(State)
        self.registry = Registry(self._store)
        self.readouts = Readouts(self.registry)
        self._step, self._edited = Plan(self._store, *STEP), self._store["edited"]
        self.revision = 0
        bodies.write_rules(self._store, scene.world)
        self.registry.add(scene.nodes)

    @classmethod
    def resumed(cls, snapshot: Snapshot) -> "Simulation":
        simulation = cls()
        simulation.restore(snapshot)
        return simulation

    @property
    def time(self) -> float:
        return float(self._store["time"])

    @property
    def steps(self) -> int:
        return int(self._store["steps"])

    @property
    def settings(self) -> Settings:
        return self._heading.world

    @property
    def camera(self) -> Camera | None:
        return self._heading.camera

    @property
    def nodes(self) -> Mapping[str, Node]:
        """The specs as they were last set: their poses and velocities are not kept current."""
        return self.registry.specs

    def step(self, count: int = 1) -> None:
        if not hasattr(count, "__index__") or count < 0:
            raise SceneError(f"count: a number of steps is a whole number from 0 up, not {count!r}")
        for _ in range(operator.index(count)):
            if not self._schedule.idle:
                self._play_events()
            self._step()
            if self._edited:  # Within a step, only parking sets this.
                for slot in np.flatnonzero(self._store["bodies"]["changed"]).tolist():
                    log.warning('"%s" left the world at %.2f s, and was parked', self.name_at(slot), self.time)

    def _play_events(self) -> None:
        store, timestep = self._store, self.settings.timestep
        epoch, since = float(store["epoch"]), int(store["steps"] - store["epoch_steps"])
        self._schedule, due = self._schedule.take_due(
            lambda time: round((time - epoch) / timestep) <= since, self._was_entered
        )
        for event in due:
            try:
                self._apply(event)
            except SceneError as error:
                # It was valid when the scene was loaded, so an edit or another event has come in between.
                log.warning("An event at %.2f s was skipped. %s", self.time, error)
        if eases := self._schedule.eases:
            end = self.time + self.settings.timestep
            going = [ease for ease in eases if self._ease(ease, end)]
            self._schedule = replace(self._schedule, eases=tuple(going))

    def _ease(self, ease: Ease, time: float) -> bool:
        """Returns whether it goes on. It ends early if its target is gone."""
        try:
            self.set(*split_path(ease.edit.set or "", self.nodes), ease.value_at(time))
        except SceneError:
            return False
        return ease.share_at(time) < 1

    def _was_entered(self, name: str) -> bool:
        return isinstance(self.nodes.get(name), GateField) and bool(
            self._store["first_entries"][self._store["bodies"]["gate"][self.slot_of(name)]] < FAR
        )

    def apply(self, edit: Event, place: str = "") -> str | None:
        """Do what an event does, now. Returns the name of what was added."""
        return self._apply(checked(edit, Event, place))

    def _apply(self, edit: Event) -> str | None:
        if edit.set is not None:
            self._set_or_ease(edit.set, edit)
        elif edit.add is not None:
            node = named(edit.add, self.nodes)
            self.registry.add([node])
            self.revision += 1
            return node.name
        elif edit.remove is not None:
            pushes.release(self._store, self.slot_of(edit.remove))
            self.registry.remove(self.registry[edit.remove])
            self.revision += 1
        elif edit.on is not None:
            pushes.push(self._store, self._rigid(edit.on), edit)
        elif edit.explode is not None:
            pushes.explode(self._store, edit)
        elif edit.grab is not None:
            pushes.grab(self._store, self._rigid(edit.grab).slot, edit)
        elif edit.release is not None:
            pushes.release(self._store, self.slot_of(edit.release))
        else:
            end = self.time + (CAPTION_SECONDS if edit.over is None else edit.over)
            self._schedule = replace(self._schedule, caption=edit.caption or "", caption_end=end)
        return None

    def _rigid(self, name: str) -> Entry:
        if not isinstance((entry := self.registry[name]).spec, Rigid):
            raise SceneError(f"{name}: only a rigid body can be pushed or grabbed")
        return entry

    def _set_or_ease(self, path: str, edit: Event) -> None:
        name, keys = split_path(path, self.nodes)
        start: Any = self.read(path) if edit.over else None
        if not (can_ease(start) and can_ease(edit.to) and np.shape(start) == np.shape(edit.to)):
            self.set(name, keys, edit.to)
            return
        with_key(self._spec_now(name, keys), keys, edit.to, name)  # Refuse a bad end before setting out for it.
        schedule, ease = self._schedule.without_ease(path), Ease(msgspec.structs.replace(edit, time=self.time), start)
        self._schedule = replace(schedule, eases=(*schedule.eases, ease))

    def _spec_now(self, name: str, keys: tuple[str, ...]) -> Any:
        """A spec to edit. If only a part of a live value is to change, it holds the rest as it is now."""
        if name in ("world", "camera"):
            return self.settings if name == "world" else self.camera or Camera()
        entry = self.registry[name]
        if keys[0] not in LIVE[type(entry.spec)]:
            return entry.spec
        if keys[0] not in keys_of(type(entry.spec)):
            raise SceneError(f"{name}.{keys[0]}: it is a read-out, and cannot be set")
        if len(keys) == 1:
            return entry.spec
        return msgspec.structs.replace(entry.spec, **{keys[0]: np.asarray(self.get(name, keys[0])).tolist()})

    def set(self, name: str, keys: tuple[str, ...], value: object) -> None:
        """What a `set` event does, once its path is split."""
        if keys == ("orientation",) and name in self.nodes:
            keys = ("rotation",)
        spec = with_key(self._spec_now(name, keys), keys, value, name)
        if isinstance(spec, Settings):
            self._set_settings(spec, keys[0])
        elif isinstance(spec, Camera):
            self._heading = msgspec.structs.replace(self._heading, camera=spec)
        else:
            check_new_name(name, spec.name, self.nodes)
            if spec.name != name:
                self._schedule = self._schedule.renamed(name, spec.name, self.nodes)
            self.registry.change(self.registry[name], spec, keys[0])
        self._schedule = self._schedule.without_ease(".".join((name, *keys)))
        self.revision += 1

    def _set_settings(self, settings: Settings, key: str) -> None:
        store = self._store
        if settings.timestep != self.settings.timestep:
            store["epoch"], store["epoch_steps"] = self.time, self.steps
        self._heading = msgspec.structs.replace(self._heading, world=settings)
        bodies.write_rules(store, settings)
        bodies.wake_all(store)
        if key in ("friction_combine", "restitution_combine"):
            bodies.void_contacts(store, slice(None))

    def get(self, name: str, key: str) -> Any:
        if name in ("world", "camera"):
            return value_at(self._spec_now(name, ()), (key,), name)
        return self.readouts.get(self.registry[name], key)

    def read(self, path: str) -> Any:
        """The live value at a key path. A gate's time for a body that has yet to come is None."""
        name, (key, *rest) = split_path(path, self.nodes)
        value = self.get(name, key)
        if rest and key in ("entered", "left"):
            body = ".".join(rest)
            known = [
                *self.nodes,
                *self.get(name, "entered"),
                *(event.add.name for event in self._schedule.remaining(0) if event.add),
            ]
            if body not in known:
                raise unknown_name(body, known, path)
            return value.get(body)
        value = value_at(value, tuple(rest), f"{name}.{key}")
        return value.item() if isinstance(value, np.generic) else value

    def slot_of(self, name: str) -> int:
        return self.registry[name].slot

    def name_at(self, slot: int) -> str:
        return self.registry.by_slot[slot].spec.name

    def parked(self) -> list[str]:
        return [self.name_at(slot) for slot in np.flatnonzero(self._store["bodies"]["parked"]).tolist()]

    def frame(self) -> Frame:
        return self.readouts.frame(self.time, self._schedule.caption if self.time < self._schedule.caption_end else "")

    def contact_points(self) -> ContactPoints:
        return self.readouts.contact_points()

    def moving(self) -> tuple[tuple[str, ...], Floats]:
        """The solids that can move, with a row each: position, quaternion, velocity, angular velocity."""
        (names, slots), rows = self.registry.moving(), self._store["bodies"]
        columns = [
            self.registry.positions(slots),
            *(rows[field][slots] for field in ("orientation", "velocity", "spin")),
        ]
        return tuple(names), np.hstack(columns)

    def raycast(self, origin: ArrayLike, direction: ArrayLike, through_glass: bool = False) -> RayHit | None:
        start, along = _vector(origin, "origin"), _vector(direction, "direction")
        if not (size := np.linalg.norm(along)) > 0:
            raise SceneError("direction: a ray needs a direction that is not zero")
        return self.readouts.raycast(start, along / size, through_glass)

    def snapshot(self) -> Snapshot:
        return Snapshot(
            self._store.save_values(),
            self._store.save_tables(LASTING_TABLES),
            self.registry.save(),
            self._heading,
            self._schedule,
        )

    def restore(self, snapshot: Snapshot) -> None:
        if not isinstance(snapshot, Snapshot):
            raise SceneError(f"snapshot: restore takes what snapshot() returned, not a {type(snapshot).__name__}")
        self._store.load_values(snapshot._values)
        self._store.load_tables(snapshot._tables)
        self.registry.load(snapshot._registry)
        self._heading, self._schedule = snapshot._heading, snapshot._schedule
        self.revision += 1

    def to_scene(self) -> Scene:
        """A scene that starts as this one stands, with the events that are still to come."""
        nodes = [self._as_it_stands(entry) for entry in self.registry.by_slot.values()]
        events = possible_events(self._schedule.remaining(self.time), nodes)
        return checked_scene(msgspec.structs.replace(with_nodes(self._heading, nodes), events=events))

    def _as_it_stands(self, entry: Entry) -> Node:
        if not isinstance(spec := entry.spec, Solid):
            return spec
        live = {key: self.readouts.get(entry, key) for key in ("position", "rotation", "velocity", "angular_velocity")}
        # What has not moved keeps the numbers that were typed.
        moved = {
            key: tuple(value.tolist())
            for key, value in live.items()
            if len(getattr(spec, key)) != 3 or not np.allclose(value, getattr(spec, key), rtol=0, atol=1e-12)
        }
        return msgspec.structs.replace(spec, **moved)


def _vector(value: ArrayLike, name: str) -> Floats:
    try:
        vector = np.array(value, float)
    except (TypeError, ValueError):
        vector = np.zeros(0)
    if vector.shape != (3,) or not np.isfinite(vector).all():
        raise SceneError(f"{name}: it must be three finite numbers, not {value!r}")
    return vector
