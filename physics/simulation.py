"""A running scene. `World` is its public face; the window and the commands use it directly."""

import contextlib
import gc
import logging
import math
import operator
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Final

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from physics.compiling import compile_kernels
from physics.editing import (
    check_new_name,
    named,
    possible_events,
    target_of,
    with_camera_renamed,
    with_key,
    with_nodes,
    with_path,
)
from physics.errors import SceneError
from physics.frame import ContactPoints, Floats, Frame, RayHit
from physics.geometry.rotations import euler_of, quaternion_of
from physics.jit.plan import Plan
from physics.jit.rows import Lifetime
from physics.jit.store import Store
from physics.model.bodies import RESERVED_NAMES, Dummy, Solid
from physics.model.checking import checked, checked_numbers, checked_scene
from physics.model.events import Event
from physics.model.fields import GateField
from physics.model.keys import ZERO, keys_of
from physics.model.nodes import Joint, Node, figure_of_bone
from physics.model.ragdolls import Ragdoll
from physics.model.scene import Scene
from physics.model.settings import Camera, Settings
from physics.paths import split_path, unknown_name, value_at
from physics.ragdoll.puppets import HitHardError
from physics.schedule import (
    CAPTION_SECONDS,
    MOTION_KEYS,
    Ease,
    Schedule,
    can_ease,
    check_breakable,
    check_cuttable,
    check_pushable,
    check_stirrable,
)
from physics.state import FAR, State
from physics.step import STEP
from physics.tables import assembly, bodies, breaks, pushes, soft_edits
from physics.tables.readouts import LIVE, Readouts
from physics.tables.registry import Registry, SavedRegistry
from physics.water.picture import Buoyancies

log = logging.getLogger("ballast")
BODIES_FOR_THREADS: Final = 300  # Awake ones. With fewer, waking a thread costs more than it saves.


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """A world at one moment. What it holds is private, and good for this version of Ballast only."""

    _values: bytes
    _tables: Mapping[str, bytes]
    _registry: SavedRegistry
    _heading: Scene
    _schedule: Schedule

    def __deepcopy__(self, memo: dict[int, object]) -> "Snapshot":
        return self  # It never changes.


def size_of(snapshot: Snapshot) -> int:
    """About how many bytes it holds that other snapshots do not share."""
    return len(snapshot._values) + sum(map(len, snapshot._tables.values())) + 8 * len(snapshot._registry.entries)


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Thousands of new specs set off whole collections, which would take as long as the loading itself."""
    if was_on := gc.isenabled():  # Else another thread may just be turning it on, for good.
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Simulation:
    def __init__(self, scene: Scene | None = None) -> None:
        with _collector_paused():
            scene = checked_scene(Scene() if scene is None else scene)
        self._schedule = Schedule.of(scene)
        # All of the scene but its nodes and events, with the settings and the camera kept current.
        self._heading = msgspec.structs.replace(scene, bodies=(), fields=(), joints=(), events=())
        compile_kernels(nodes=scene.all_nodes)
        self._store = Store(State)
        self.registry = Registry(self._store)
        self.readouts = Readouts(self.registry)
        self._step, self._edited = Plan(self._store, *STEP), self._store["edited"]
        self._awake_count = self._store.root["awake"]["count"][0, ...]
        self._break_count = self._store["break_count"]
        self._softs_parted = self._store["softs_parted"]
        self.revision = 0
        bodies.write_rules(self._store, scene.world)
        with _collector_paused():
            assembly.add(self.registry, scene.nodes)

    @classmethod
    def resumed(cls, snapshot: Snapshot) -> "Simulation":
        simulation = cls()
        simulation.restore(snapshot)
        return simulation

    def __deepcopy__(self, memo: dict[int, object]) -> "Simulation":
        """Copy by way of a snapshot, since the tables hold the addresses of their own memory."""
        return self.resumed(self.snapshot())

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

    @property
    def parts(self) -> Mapping[str, Node]:
        """The bones and joints of ragdolls."""
        return self.registry.parts

    def step(self, count: int = 1) -> None:
        if not hasattr(count, "__index__") or count < 0:
            raise SceneError(f"count: a number of steps is a whole number from 0 up, not {count!r}")
        for _ in range(operator.index(count)):
            if not self._schedule.idle:
                self._play_events()
            self._step_once()

    def _step_once(self) -> None:
        while True:
            try:
                if int(self._awake_count) > BODIES_FOR_THREADS:
                    self._step.with_crew()
                else:
                    self._step()
                break
            except HitHardError:
                puppets = self._store["puppets"]
                self.set(self.name_at(int(puppets["body"][puppets["hit"]][0])), ("limp",), True)
        if self._softs_parted:
            soft_edits.tear(self.registry)
        if self._edited:  # Parking sets this.
            rows = self._store["bodies"]
            for slot in np.flatnonzero(rows["changed"] & rows["parked"]).tolist():
                log.warning('"%s" left the world at %.2f s, and was parked', self.name_at(slot), self.time)
        if self._break_count:
            self.revision += breaks.break_hit(self.registry)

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
            going = tuple(filter(None, (self._ease(ease, end) for ease in eases)))
            self._schedule = replace(self._schedule, eases=going)

    def _ease(self, ease: Ease, time: float) -> Ease | None:
        """Move a value on to where it is at `time`. Return the ease, unless it has arrived or its target is gone.

        A value that is refused on the way, such as a zero axis between two opposite ones, is passed over.
        """
        if target_of(ease.edit, self.nodes) is None:
            return None
        name, keys = split_path(ease.edit.set or "", self.nodes)
        glides = self._glides(name, keys) and ease.share_at(self.time) < 1
        goes_on = glides or ease.share_at(time) < 1
        try:
            if glides:
                pushes.glide(self._store, self.slot_of(name), self._with(name, keys, ease.value_at(time))[2], keys[0])
            else:
                self.set(name, keys, ease.value_at(time))
        except SceneError as error:
            if not (goes_on and ease.has_warned):
                log.warning("An ease %s at %.2f s. %s", "skipped a value" if goes_on else "fell short", time, error)
            ease = replace(ease, has_warned=True)
        return ease if goes_on else None

    def _glides(self, name: str, keys: tuple[str, ...]) -> bool:
        return isinstance(self.nodes.get(name), Dummy) and keys[0] in ("position", "rotation")

    def _was_entered(self, name: str) -> bool:
        return isinstance(self.nodes.get(name), GateField) and bool(
            self._store["first_entries"][self._store["bodies"]["gate"][self.slot_of(name)]] < FAR
        )

    def apply(self, edit: Event, place: str = "") -> str | None:
        """Do what an event does, now. Returns the name of what was added."""
        return self._apply(checked(edit, Event, place))

    def apply_all(self, edits: Iterable[Event]) -> Iterator[int]:
        """As `apply` does, to the byte, but one key of many solids is set at once. Yields how many each go has done."""
        run: dict[str, Event] = {}
        keys: tuple[str, ...] = ()
        for edit in edits:
            target = self._plain_target(edit)
            if run and (target is None or target[1] != keys or target[0] in run):
                yield self._set_together(run, keys)
                run = {}
            if target is None:
                self.apply(edit)
                yield 1
            else:
                run[target[0]], keys = edit, target[1]
        if run:
            yield self._set_together(run, keys)

    def _plain_target(self, edit: Event) -> tuple[str, tuple[str, ...]] | None:
        """The name and keys of a `set` that reaches one solid and nothing else."""
        if edit.set is None or edit.over is not None or self._schedule.eases:
            return None
        try:
            name, keys = split_path(edit.set, self.nodes)
        except SceneError:
            return None
        if not isinstance(spec := self.nodes.get(name), Solid) or keys[0] in ("name", "type", "piece", "orientation"):
            return None
        entry = self.registry[name]
        is_alone = not (entry.pieces or getattr(spec, "piece", None) or assembly.is_held(self.registry, entry.slot))
        return (name, keys) if is_alone else None

    def _set_together(self, edits: Mapping[str, Event], keys: tuple[str, ...]) -> int:
        specs = [with_key(self._spec_now(name, keys), keys, edit.to, name) for name, edit in edits.items()]
        self.registry.change_all([self.registry[name] for name in edits], specs, keys[0])
        self.revision += 1
        return len(edits)

    def _apply(self, edit: Event) -> str | None:
        if edit.set is not None:
            self._set_or_ease(edit.set, edit)
        elif edit.add is not None:
            node = named(edit.add, self.registry.names())
            compile_kernels(nodes=[node])
            assembly.add(self.registry, [node])
            self.revision += 1
            return node.name
        elif edit.remove is not None:
            assembly.remove(self.registry, self.registry[edit.remove])
            self.revision += 1
        elif (name := edit.on or edit.grab or edit.release) and self.registry[name].fabric:
            check_pushable(self.registry[name].spec, edit)
            soft_edits.handle(self._store, self.registry[name], edit)
        elif edit.cut is not None:
            check_cuttable(self.registry[edit.cut].spec)
            soft_edits.cut(self.registry, self.registry[edit.cut], np.array(edit.blade))
        elif edit.on is not None:
            check_pushable(self.registry[edit.on].spec, edit)
            self._knock_over(self.slot_of(edit.on), math.hypot(*edit.impulse or ()))
            if edit.impulse is not None and edit.at is not None:
                self.revision += breaks.break_struck(self.registry, edit)
            if (entry := self.registry[edit.on]).figure:
                pushes.push_figure(self.registry, entry, edit)
            elif entry.pieces:
                breaks.push_pieces(self.registry, entry, edit)
            else:
                pushes.push(self._store, entry, edit)
        elif edit.explode is not None:
            for slot in self._store["puppet_bones"].tolist():
                self._knock_over(slot, abs(pushes.blast_at(self._store["bodies"]["center"][slot], edit)))
            breaks.explode(self.registry, edit)
            soft_edits.explode(self._store, edit)
            self.revision += 1
        elif edit.grab is not None:
            check_pushable(self.registry[edit.grab].spec, edit)
            self._knock_over(self.slot_of(edit.grab), math.inf)
            pushes.grab(self._store, self.registry[edit.grab], edit)
        elif edit.release is not None:
            pushes.let_go(self._store, self.registry[edit.release])
        elif edit.fracture is not None:
            check_breakable((entry := self.registry[edit.fracture]).spec)
            self.revision += breaks.break_at(self.registry, entry, np.array(edit.at), np.array(edit.normal))
        elif edit.stir is not None:
            check_stirrable(self.registry[edit.stir].spec)
            self.readouts.waters.stir(self.registry[edit.stir], edit)
        else:
            end = self.time + (CAPTION_SECONDS if edit.over is None else edit.over)
            self._schedule = replace(self._schedule, caption=edit.caption or "", caption_end=end)
        return None

    def _knock_over(self, slot: int, impulse: float) -> None:
        """Make a ragdoll, or a bone's, limp if the impulse is enough."""
        spec = self.registry.owner_of(slot).spec
        if isinstance(spec, Ragdoll) and not spec.limp and impulse > spec.limp_speed * spec.mass:
            self.set(spec.name, ("limp",), True)

    def _set_or_ease(self, path: str, edit: Event) -> None:
        name, keys = split_path(path, self.nodes)
        start: Any = self.read(path) if edit.over else None
        if edit.over and keys[0] == "rotation":
            # Euler angles read back in another form past a quarter turn, so the whole rotation eases from where it is.
            end, keys, path = self._with(name, keys, edit.to)[2].rotation, keys[:1], f"{name}.rotation"
            start, edit = self._rotation_like(name, end), msgspec.structs.replace(edit, set=path, to=end)
        if not (can_ease(start) and can_ease(edit.to) and np.shape(start) == np.shape(edit.to)):
            self.set(name, keys, edit.to)
            return
        self._with(name, keys, edit.to)  # Refuse a bad end before setting out for it.
        schedule, ease = self._schedule.without_ease(path), Ease(msgspec.structs.replace(edit, time=self.time), start)
        self._schedule = replace(schedule, eases=(*schedule.eases, ease))

    def _rotation_like(self, name: str, other: tuple[float, ...]) -> Floats:
        """A node's live rotation, in the same form as another; as it was typed, if it has not turned since."""
        now, typed = self.get(name, "orientation"), getattr(self.registry[name].spec, "rotation", ZERO)
        if len(other) == 4:
            return np.array(now * math.copysign(1, now @ other))
        return np.array(typed if len(typed) == 3 and abs(now @ quaternion_of(typed)) > 1 - 1e-12 else euler_of(now))

    def _spec_now(self, name: str, keys: tuple[str, ...]) -> Any:
        """A spec to edit. If only a part of a live value is to change, it holds the rest as it is now."""
        if name in RESERVED_NAMES:
            return self.settings if name == "world" else self.camera or Camera()
        entry = self.registry[name]
        if keys[0] not in LIVE[type(entry.spec)]:
            return entry.spec
        if keys[0] not in keys_of(type(entry.spec)):
            raise SceneError(f"{name}.{keys[0]}: it is a read-out, and cannot be set")
        if len(keys) == 1:
            return entry.spec
        if keys[0] == "rotation":
            return msgspec.structs.replace(entry.spec, rotation=tuple(self._rotation_like(name, ZERO).tolist()))
        return msgspec.structs.replace(entry.spec, **{keys[0]: np.asarray(self.get(name, keys[0])).tolist()})

    def _with(self, name: str, keys: tuple[str, ...], value: object) -> tuple[str, str, Any]:
        """The name and key that a `set` really changes, and the new spec. Most keys of a bone are its figure's."""
        if name in self.parts and isinstance(self.parts[name], Joint):
            raise SceneError(f"{name}.{keys[0]}: a ragdoll's joint cannot be edited; set the limits on its bone")
        if figure := figure_of_bone(name, self.nodes):
            if keys[0] not in MOTION_KEYS:
                return figure, "bone_overrides", with_path(self.nodes, name, keys, value)
        elif keys[0] == "bone_overrides" and name in self.nodes:
            return name, keys[0], with_path(self.nodes, name, keys, value)
        return name, keys[0], with_key(self._spec_now(name, keys), keys, value, name)

    def set(self, name: str, keys: tuple[str, ...], value: object) -> None:
        """What a `set` event does, once its path is split."""
        if keys == ("orientation",) and name in self.registry:
            keys = ("rotation",)
        target, key, spec = self._with(name, keys, value)
        if isinstance(spec, Settings):
            self._set_settings(spec, key)
        elif isinstance(spec, Camera):
            self._heading = msgspec.structs.replace(self._heading, camera=spec)
        else:
            check_new_name(target, spec.name, self.registry.names())
            before, entry = self.nodes, self.registry[target]
            if key == "type" and (entry.pieces or entry.is_part):
                raise SceneError(f"{name}.type: it cannot change while it is broken, or part of a ragdoll")
            assembly.change(self.registry, entry, spec, key)
            breaks.pass_on(self.registry, entry, spec, key)
            if spec.name != target:
                self._schedule = self._schedule.renamed(target, spec.name, before)
                self._heading = with_camera_renamed(self._heading, target, spec.name, before)
        schedule, self._schedule = self._schedule, self._schedule.without_ease(".".join((name, *keys)))
        if len(self._schedule.eases) < len(schedule.eases) and self._glides(name, keys):
            pushes.restart_dummy(self._store, self.registry[name])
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
        if name in RESERVED_NAMES:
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

    def stage_shares(self) -> dict[str, float]:
        """Each stage's share of the time of the steps since the last call, by "package.kernel", in the step's order."""
        ticks = self._step.take_ticks()
        total = max(sum(ticks.values()), 1)
        return {f"{stage.__module__.split('.')[1]}.{stage.__name__}": own / total for stage, own in ticks.items()}

    def slot_of(self, name: str) -> int:
        return self.registry[name].slot

    def name_at(self, slot: int) -> str:
        return self.registry.by_slot[slot].spec.name

    def bones_of(self, name: str) -> tuple[str, ...]:
        return tuple(map(self.name_at, self.registry[name].bones))

    def parked(self) -> list[str]:
        return [self.name_at(slot) for slot in np.flatnonzero(self._store["bodies"]["parked"]).tolist()]

    def frame(self) -> Frame:
        return self.readouts.frame(self.time, self._schedule.caption if self.time < self._schedule.caption_end else "")

    def contact_points(self) -> ContactPoints:
        return self.readouts.contact_points()

    def buoyancies(self) -> Buoyancies:
        return self.readouts.waters.buoyancies()

    def moving(self) -> tuple[tuple[str, ...], Floats]:
        """The bodies that can move, with a row each: position, quaternion, velocity, angular velocity."""
        return self.readouts.moving_bodies()

    def raycast(self, origin: ArrayLike, direction: ArrayLike, through_glass: bool = False) -> RayHit | None:
        start, along = checked_numbers(origin, 3, "origin"), checked_numbers(direction, 3, "direction")
        if not (size := np.linalg.norm(along)) > 0:
            raise SceneError("direction: a ray needs a direction that is not zero")
        return self.readouts.raycast(start, along / size, through_glass)

    def snapshot(self) -> Snapshot:
        return Snapshot(
            self._store.save_values(),
            self._store.save_tables(Lifetime.LASTING),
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
        nodes = [self.as_it_stands(name) for name in self.nodes if not self.registry[name].pieces]
        events = possible_events(self._schedule.remaining(self.time), nodes)
        return checked_scene(msgspec.structs.replace(with_nodes(self._heading, nodes), events=events))

    def as_it_stands(self, name: str) -> Node:
        """One node, as `to_scene` gives it."""
        return assembly.as_it_stands(self.registry, self.registry[name])
