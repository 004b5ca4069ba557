"""A running scene. `World` is its public face; the window and the commands use it directly."""

import contextlib
import logging
import math
import operator
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Concatenate, Final, ParamSpec, TypeVar

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.compiling import compile_kernels
from physics.core import bodies, gliding, queries
from physics.core.bursts import note_burst
from physics.core.pages import size_in_bytes
from physics.core.schedule import CAPTION_SECONDS, Pending, Schedule
from physics.core.system import Blast
from physics.core.tables import SavedTables, Tables
from physics.editing import edited, with_key, with_nodes, with_path
from physics.errors import SceneError
from physics.frame import ContactPoints, Frame, RayHit
from physics.geometry.arrays import Floats
from physics.geometry.mass import Geometries
from physics.geometry.rotations import euler_of, quaternion_of
from physics.jit.store import Store
from physics.model.bodies import MOTION_KEYS, RESERVED_NAMES, Solid
from physics.model.checking import checked, checked_numbers, checked_scene
from physics.model.collector import collector_paused
from physics.model.events import Event
from physics.model.key_paths import split_path, unknown_name, value_at
from physics.model.keyboard import key_name
from physics.model.keys import ZERO, Effect, effect_of, keys_of
from physics.model.names import check_new_name, named, possible_events, with_camera_renamed
from physics.model.nodes import Joint, Node, figure_of_bone, stem_of
from physics.model.per_node import Listing
from physics.model.scene import Scene
from physics.model.settings import Camera, Settings
from physics.playing import holds, triggers
from physics.playing.eases import set_or_ease
from physics.playing.spawning import launched_from
from physics.rehearsal import rehearse
from physics.state import RestartStepError
from physics.step import STEP
from physics.systems import SYSTEMS, live_keys

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

log = logging.getLogger("ballast")
BODIES_FOR_THREADS: Final = 300  # Awake ones. With fewer, waking a thread costs more than it saves.


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """A world at one moment. What it holds is private, and good for this version of Ballast only."""

    _tables: SavedTables
    _heading: Scene
    _schedule: Schedule

    def __deepcopy__(self, memo: dict[int, object]) -> "Snapshot":
        return self  # It never changes.


def size_of(snapshot: Snapshot) -> int:
    """Return about how many bytes a snapshot holds, if it shares no page with another."""
    saved = snapshot._tables
    return len(saved.values) + sum(map(size_in_bytes, saved.lasting.values())) + 100 * len(saved.registry.entries)


class Simulation:
    """Steps a world's tables, plays its events, and makes edits between steps."""

    def __init__(self, scene: Scene | None = None) -> None:
        scene = checked_scene(Scene() if scene is None else scene)
        rehearse(scene)
        self.first_scene = scene  # As it was checked.
        self.schedule = Schedule().with_events(scene.events)  # For `physics.playing` alone to change.
        # All of the scene but its nodes and events, with the settings and the camera kept current.
        self._heading = msgspec.structs.replace(scene, bodies=(), fields=(), joints=(), events=())
        compile_kernels(nodes=scene.all_nodes)
        self._compiled_types = set[type]()
        tables = self._tables = Tables(SYSTEMS)
        store, self._registry = tables.store, tables.registry
        self._clock, self._step, self._edited = store, tables.plan(*STEP), store["edited"]
        self._work = store.root["awake"]["count"][0, ...], store["other_work"], store["soft_work"], store["ripple_work"]
        self._step_flags = [(store[system.step_flag], system) for system in tables.systems if system.step_flag]
        bodies.write_settings(store, scene.world)
        with collector_paused():
            tables.add(scene.nodes)

    @classmethod
    def resumed(cls, snapshot: Snapshot) -> "Simulation":
        simulation = cls()
        simulation.restore(snapshot)
        return simulation

    def __deepcopy__(self, memo: dict[int, object]) -> "Simulation":
        """Copy by way of a snapshot, since the tables hold the addresses of their own memory."""
        return self.resumed(self.snapshot())

    @property
    def _store(self) -> Store:
        """The tables. `_clock` is the same store, for what does not need the rows of the latest nodes."""
        return self._tables.store

    @property
    def time(self) -> float:
        return float(self._clock["time"])

    @property
    def steps(self) -> int:
        return int(self._clock["steps"])

    @property
    def settings(self) -> Settings:
        return self._heading.world

    @property
    def camera(self) -> Camera | None:
        return self._heading.camera

    @property
    def heading(self) -> Scene:
        """All of the scene but its nodes and events."""
        return self._heading

    @property
    def revision(self) -> int:
        """A number that grows whenever a spec may have changed."""
        return self._tables.revision

    @property
    def nodes(self) -> Mapping[str, Node]:
        """The specs as they were last set: their poses and velocities are not kept current."""
        return self._registry.specs

    @property
    def listing(self) -> Listing[Node]:
        """The specs of its nodes as arrays, to search by type or for a `PerNode` to follow."""
        return self._registry.listing()

    @property
    def parts(self) -> Mapping[str, Node]:
        """The bones and joints of ragdolls."""
        return self._registry.parts

    def __contains__(self, name: object) -> bool:
        return name in self._registry

    def step(self, count: int = 1) -> None:
        if not hasattr(count, "__index__") or count < 0:
            raise SceneError(f"count: a number of steps is a whole number from 0 up, not {count!r}")
        for _ in range(operator.index(count)):
            if not self.schedule.idle:
                triggers.play_due(self)
            self._step_once()

    def _step_once(self) -> None:
        store = self._tables.store
        while True:
            try:
                if sum(map(int, self._work)) > BODIES_FOR_THREADS:
                    self._step.run_threaded()
                else:
                    self._step()
                break
            except RestartStepError:
                for system in self._tables.systems:
                    system.on_restart(self._tables)
        if self._edited:  # Parking sets this.
            rows = store["bodies"]
            for slot in np.flatnonzero(rows["changed"] & rows["parked"]).tolist():
                log.warning('"%s" left the world at %.2f s, and was parked', self.name_at(slot), self.time)
        for flag, system in self._step_flags:
            if flag:
                system.after_step(self._tables)

    def is_due(self, time: float) -> bool:
        """Return whether what is to happen at a time happens before the coming step, or has."""
        store = self._clock
        steps = (time - float(store["epoch"])) / self.settings.timestep
        return math.isfinite(steps) and round(steps) <= int(store["steps"] - store["epoch_steps"])

    def was_entered(self, gate: str) -> bool:
        """Return whether the events that wait on a node, by `when`, are due."""
        entry = self._registry[gate] if gate in self else None
        return entry is not None and self._tables.system_of(entry.spec).is_triggered(self._tables, entry)

    @property
    def keys_down(self) -> Collection[str]:
        """The keys of the keyboard that are held, by hand or by a take."""
        return self.schedule.down.keys()

    def revise_events(self, events: Collection[Event]) -> None:
        """Replace the scene's events as it runs. Those whose time or gate is past do not act."""
        triggers.revise(self, events)

    def apply(self, edit: Event, place: str = "") -> str | None:
        """Do what an event does, now. Return the name of what was added."""
        return self.act(checked(edit, Event, place))

    def apply_all(self, edits: Iterable[Event], note_done: Callable[[int], object] = lambda _: None) -> None:
        """Apply edits in order, to the same bytes as one by one, but set one key of many solids at once.

        `note_done` is told how many each go has made, so that after a refusal the caller knows which were.
        """
        run: dict[str, Event] = {}
        keys: tuple[str, ...] = ()
        for edit in edits:
            target = self._batchable_target(edit)
            if run and (target is None or target[1] != keys or target[0] in run):
                note_done(self._set_together(run, keys))
                run = {}
            if target is None:
                self.apply(edit)
                note_done(1)
            else:
                run[target[0]], keys = edit, target[1]
        if run:
            note_done(self._set_together(run, keys))

    def _batchable_target(self, edit: Event) -> tuple[str, tuple[str, ...]] | None:
        """Return the name and keys of a `set` that reaches one solid's body row and nothing else."""
        if edit.set is None or edit.over is not None or self.schedule.eases or self.schedule.held:
            return None
        try:
            name, keys = split_path(edit.set, self.nodes)
        except SceneError:
            return None
        spec, tables = self.nodes.get(name), self._tables
        if not isinstance(spec, Solid) or keys[0] in ("name", "type", "piece", "orientation", "visual"):
            return None
        entry = self._registry[name]
        is_alone = not entry.is_replaced and tables.system_of(spec).can_batch(spec)
        return (name, keys) if is_alone and not tables.joints_on([entry.slot]) else None

    def _set_together(self, edits: Mapping[str, Event], keys: tuple[str, ...]) -> int:
        specs = [with_key(self._spec_now(name, keys), keys, edit.to, name) for name, edit in edits.items()]
        self._tables.change_bodies([self._registry[name] for name in edits], specs, keys[0])
        self._tables.revision += 1
        return len(edits)

    def act(self, edit: Event) -> str | None:
        """Do what an event that has been checked does, whatever its trigger. Return the name of what was added."""
        tables = self._tables
        if edit.set is not None:
            set_or_ease(self, edit)
            holds.note_set(self, edit.set, edit.to)
        elif edit.add is not None:
            return self._add(edit.add if edit.on is None else launched_from(self, edit.add, edit.on), edit.over)
        elif edit.remove is not None:
            tables.remove(self._registry[edit.remove])
        elif edit.target is not None:
            tables.act(self._registry[edit.target], edit)
        elif edit.explode is not None:
            self._explode(edit)
        elif edit.press is not None:
            triggers.press(self, edit)
        elif edit.lift is not None:
            triggers.lift(self, key_name(edit.lift))
        else:
            end = self.time + (CAPTION_SECONDS if edit.over is None else edit.over)
            self.schedule = replace(self.schedule, caption=edit.caption or "", caption_end=end)
        return None

    def _add(self, node: Node, lifetime: float | None) -> str:
        if not node.name:
            node = msgspec.structs.replace(node, name=self._registry.free_name(stem_of(node)))
        node = named(node, self._registry.names())
        if type(node) not in self._compiled_types:
            compile_kernels(nodes=[node])
            self._compiled_types.add(type(node))
        self._tables.add_one(node)
        if lifetime is not None:
            triggers.put_off(self, Pending(Event(remove=node.name), self.time + lifetime, is_expiry=True))
        return node.name

    def _explode(self, edit: Event) -> None:
        blast = Blast(edit)
        if isinstance(name := edit.explode, str):
            slots = [self.slot_of(part) for part in self.bones_of(name) or [name]]
            center = self._store["bodies"]["center"][slots].mean(axis=0)
            # A blast pushes a body at its very centre every way at once.
            blast = Blast(msgspec.structs.replace(edit, explode=tuple(center.tolist())), {self.slot_of(name): 0.0})
        for system in self._tables.systems:
            system.explode(self._tables, blast)
        if edit.strength and edit.radius:
            note_burst(self._tables, np.array(blast.event.explode, float), edit.radius, strength=abs(edit.strength))
        self._tables.revision += 1

    def rotation_like(self, name: str, other: tuple[float, ...]) -> Floats:
        """Return a node's live rotation in the same form as another; as it was typed, if it has not turned since."""
        now, typed = self.get(name, "orientation"), getattr(self._registry[name].spec, "rotation", ZERO)
        if len(other) == 4:
            return np.array(now * math.copysign(1, now @ other))
        return np.array(typed if len(typed) == 3 and abs(now @ quaternion_of(typed)) > 1 - 1e-12 else euler_of(now))

    def _spec_now(self, name: str, keys: tuple[str, ...]) -> Any:
        """Return a spec to edit. If only a part of a live value is to change, it holds the rest as it is now."""
        if name == "world" and keys and keys[0] in queries.WORLD_READOUTS:
            raise SceneError(f"world.{keys[0]}: it is a read-out, and cannot be set")
        if name in RESERVED_NAMES:
            return self.settings if name == "world" else self.camera or Camera()
        entry = self._registry[name]
        if keys[0] not in live_keys(entry.spec):
            return entry.spec
        if keys[0] not in keys_of(type(entry.spec)):
            raise SceneError(f"{name}.{keys[0]}: it is a read-out, and cannot be set")
        if len(keys) == 1:
            return entry.spec
        if keys[0] == "rotation":
            return msgspec.structs.replace(entry.spec, rotation=tuple(self.rotation_like(name, ZERO).tolist()))
        return msgspec.structs.replace(entry.spec, **{keys[0]: np.asarray(self.get(name, keys[0])).tolist()})

    def spec_with(self, name: str, keys: tuple[str, ...], value: object) -> tuple[str, str, Any]:
        """Return the name and key that a `set` really changes, and the new spec. A bone's are mostly its figure's."""
        if name in self.parts and isinstance(self.parts[name], Joint):
            raise SceneError(f"{name}.{keys[0]}: a ragdoll's joint cannot be edited; set the limits on its bone")
        if figure := figure_of_bone(name, self.nodes):
            if keys[0] not in MOTION_KEYS:
                return figure, "bone_overrides", with_path(self.nodes, name, keys, value)
        elif keys[0] == "bone_overrides" and name in self.nodes:
            return name, keys[0], with_path(self.nodes, name, keys, value)
        return name, keys[0], with_key(self._spec_now(name, keys), keys, value, name)

    def set(self, name: str, keys: tuple[str, ...], value: object) -> None:
        """Do what a `set` event does, once its path is split."""
        self.change(name, keys, value)
        holds.note_set(self, ".".join((name, *keys)), value)

    def change(self, name: str, keys: tuple[str, ...], value: object) -> None:
        """Change a value as `set` does, but not what it goes back to if keys are holding it."""
        if keys == ("orientation",) and name in self._registry:
            keys = ("rotation",)
        target, key, spec = self.spec_with(name, keys, value)
        if isinstance(spec, Settings):
            self._set_settings(spec, key)
        elif isinstance(spec, Camera):
            self._heading = msgspec.structs.replace(self._heading, camera=spec)
        else:
            check_new_name(target, spec.name, self._registry.names())
            before, entry = self.nodes, self._registry[target]
            self._tables.change(entry, spec, key)
            if spec.name != target:
                self.schedule = self.schedule.renamed(target, spec.name, before)
                self._heading = with_camera_renamed(self._heading, target, spec.name, before)
        schedule, self.schedule = self.schedule, self.schedule.without_ease(".".join((name, *keys)))
        if len(self.schedule.eases) < len(schedule.eases) and gliding.can_glide(self.nodes.get(name), keys[0]):
            gliding.restart_dummy(self._store, self._registry[name])
        self._tables.revision += 1

    def _set_settings(self, settings: Settings, key: str) -> None:
        store = self._store
        if settings.timestep != self.settings.timestep:
            store["epoch"], store["epoch_steps"] = self.time, self.steps
        self._heading = msgspec.structs.replace(self._heading, world=settings)
        bodies.write_settings(store, settings)
        for system in self._tables.systems:
            system.on_settings(self._tables)
        bodies.wake_all(store)
        if Effect.CONTACTS in effect_of(settings, key):
            bodies.void_contacts(store, slice(None))

    def get(self, name: str, key: str) -> Any:
        """Return a key or a read-out of a node, of the world or of the camera."""
        if name == "world" and key in queries.WORLD_READOUTS:
            return queries.WORLD_READOUTS[key](self._tables)
        if name in RESERVED_NAMES:
            return value_at(self._spec_now(name, ()), (key,), name)
        return queries.value_of(self._tables, self._registry[name], key)

    def read(self, path: str) -> Any:
        """Return the live value at a key path. A gate's time for a body that has yet to come is None."""
        name, (key, *rest) = split_path(path, self.nodes)
        value = self.get(name, key)
        if rest and key in ("entered", "left"):
            body = ".".join(rest)
            known = [
                *self.nodes,
                *self.get(name, "entered"),
                *(event.add.name for event in self.schedule.remaining(0) if event.add),
            ]
            if body not in known:
                raise unknown_name(body, known, path)
            return value.get(body)
        value = value_at(value, tuple(rest), f"{name}.{key}")
        return value.item() if isinstance(value, np.generic) else value

    def stage_shares(self) -> dict[str, float]:
        """Return each stage's share of the steps' time since the last call, by "package.kernel" and in order."""
        ticks = self._step.take_ticks()
        total = max(sum(ticks.values()), 1)
        return {f"{stage.__module__.split('.')[1]}.{stage.__name__}": own / total for stage, own in ticks.items()}

    def slot_of(self, name: str) -> int:
        return self._registry[name].slot

    def name_at(self, slot: int) -> str:
        return self.spec_at(slot).name

    def spec_of(self, name: str) -> Node:
        """Return the spec of a node or of a part, as it was last set."""
        return self._registry[name].spec

    def spec_at(self, slot: int) -> Node:
        return self._registry.by_slot[slot].spec

    def serial_at(self, slot: int) -> int:
        """Return a number that tells the node in a slot from any other that it ever holds; −1 if it is free."""
        entry = self._registry.by_slot.get(slot)
        return entry.serial if entry else -1

    def is_replaced(self, name: str) -> bool:
        """Return whether a body has given way to its pieces."""
        return self._registry[name].is_replaced

    def owner_at(self, slot: int) -> str:
        """Return the name of the ragdoll that a bone belongs to, or else of the node itself."""
        return self._tables.owner_of(slot).spec.name

    def data_of(self, name: str) -> Any:
        """Return the immutable data that a node's system keeps for it. Each system's class says what that is."""
        return self._registry[name].data

    def geometries_of(self, name: str) -> Geometries:
        """Return the geometry of a body's hulls and meshes, as it was read."""
        return self._registry[name].blueprint.geometries

    def center_of(self, name: str) -> Floats:
        """Return a body's centre of mass, in the world."""
        return np.asarray(bodies.field_of(self._store, self.slot_of(name), "center"))

    def bones_of(self, name: str) -> tuple[str, ...]:
        """Return the names of a ragdoll's bones; none for any other node."""
        return tuple(self.get(name, "bones")) if "bones" in live_keys(self.spec_of(name)) else ()

    def parked(self) -> list[str]:
        """Return the names of the bodies that have left the world."""
        return [self.name_at(slot) for slot in np.flatnonzero(self._store["bodies"]["parked"]).tolist()]

    def ask(
        self,
        question: Callable[Concatenate[Tables, Arguments], Answer],
        *given: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Answer:
        """Return the answer of a function in some feature's `readouts.py`, such as `water.readouts.buoyancies`."""
        return question(self._tables, *given, **keywords)

    def frame(self) -> Frame:
        """Return a copy of all that is needed to draw the world."""
        return queries.frame(self._tables, self.schedule.caption if self.time < self.schedule.caption_end else "")

    def rigid_frame(self) -> Frame:
        """Return a frame with no views, for what needs only specs and poses."""
        return queries.frame(self._tables, "", with_views=False)

    def shown(self) -> Mapping[int, Node]:
        """Return a frame's `nodes` alone."""
        return queries.shown_nodes(self._tables)

    def contact_points(self) -> ContactPoints:
        return queries.contact_points(self._tables)

    def moving(self) -> tuple[tuple[str, ...], Floats]:
        """Return the bodies that can move, with a row each: position, quaternion, velocity, angular velocity."""
        return queries.moving_bodies(self._tables)

    def moving_solids(self) -> tuple[NDArray[np.int64], Floats]:
        """Return the slots of the solids that can move, bones too, with a row each as in `moving`."""
        return queries.moving_solids(self._tables)[1:]

    def raycast(self, origin: ArrayLike, direction: ArrayLike, through_glass: bool = False) -> RayHit | None:
        """Return the first surface along a ray. It may pass `through_glass`, the walls of tanks."""
        start, along = checked_numbers(origin, 3, "origin"), checked_numbers(direction, 3, "direction")
        if not (size := np.linalg.norm(along)) > 0:
            raise SceneError("direction: a ray needs a direction that is not zero")
        return queries.raycast(self._tables, start, along / size, through_glass)

    def snapshot(self) -> Snapshot:
        return Snapshot(self._tables.save(), self._heading, self.schedule)

    def prepare_snapshot(self, most_pages: int) -> bool:
        """Do a share of the next snapshot's copying ahead. Return whether all is done."""
        return self._tables.prepare_save(most_pages)

    def make_room(self) -> None:
        """Grow the tables ahead, for nodes to come."""
        self._tables.make_room()

    def restore(self, snapshot: Snapshot) -> None:
        if not isinstance(snapshot, Snapshot):
            raise SceneError(f"snapshot: restore takes what snapshot() returned, not a {type(snapshot).__name__}")
        self._tables.load(snapshot._tables)
        self._heading, self.schedule = snapshot._heading, snapshot._schedule

    def to_scene(self) -> Scene:
        """Return a scene that starts as this one stands, with no key down and the events that are still to come."""
        nodes = [self.current_spec(name) for name in self.nodes if not self.is_replaced(name)]
        events = possible_events(self.schedule.remaining(self.time), nodes)
        scene = checked_scene(msgspec.structs.replace(with_nodes(self._heading, nodes), events=events))
        for value in self.schedule.held:
            with contextlib.suppress(SceneError):  # It may be a value of something that has gone.
                scene = edited(scene, value.rest)
        return scene

    def current_spec(self, name: str) -> Node:
        """Return one node as `to_scene` gives it."""
        return self._tables.current_spec(self._registry[name])
