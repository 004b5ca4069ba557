"""One world's tables, and the edits that keep them in step with its specs.

Every node has a row in the table of bodies, which is written here. All else is left to its type's system. An edit
either succeeds, or raises SceneError having changed nothing but the geometry pool, which only grows.

Writing one row costs about as much as writing fifty. So nodes that are added one by one get their entries at once, and
their rows when the store is next asked for. That gives the same bytes whenever it happens.
"""

import itertools
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.core import bodies
from physics.core.batches import batches_of
from physics.core.blueprints import NO_SHAPES, AnyBlueprint, BodyColumns
from physics.core.geometry_pool import GeometryPool, SavedPool
from physics.core.layers import layers_with
from physics.core.pages import Pages, load_pages, save_pages
from physics.core.registry import Entry, Registry, SavedRegistry
from physics.core.system import System
from physics.errors import SceneError
from physics.frame import Burst
from physics.geometry.mass import Geometries
from physics.jit.plan import Plan, Stage
from physics.jit.rows import Lifetime
from physics.jit.store import Store
from physics.model.collector import collector_paused
from physics.model.events import Event
from physics.model.keys import REBUILDING, Effect, effect_of
from physics.model.names import with_end_renamed
from physics.model.nodes import Node
from physics.model.ranges import within_ranges
from physics.optional_kernels import is_optional
from physics.state import NONE, State


@dataclass(frozen=True, eq=False)
class SavedTables:
    """The tables' part of a snapshot. Only `values` and `lasting` are copies; the rest is shared."""

    values: bytes
    lasting: Mapping[str, Pages]
    pool: SavedPool
    registry: SavedRegistry
    layers: Mapping[str, int]
    bursts: tuple[Burst, ...]


class Tables:
    """Holds a world's store, registry and geometry, and passes each edit to the system of the node's type."""

    def __init__(self, systems: Mapping[type[Node], System[Any]]) -> None:
        self._store, self.registry = Store(State), Registry()
        self.pool = GeometryPool(self._store)
        self.systems = tuple(dict.fromkeys(systems.values()))
        self.revision = 0  # It grows whenever a spec may have changed.
        self.bursts: tuple[Burst, ...] = ()  # See `bursts.py`.
        self._systems = systems
        self._layers: Mapping[str, int] = {}
        self._plans: dict[tuple[Stage, ...], Plan] = {}
        self._pages: Mapping[str, Pages] = {}  # Of the last snapshot that was taken or restored.
        self._unwritten: list[Entry] = []
        self._unwritten_blueprints: dict[Hashable, AnyBlueprint] = {}

    @property
    def store(self) -> Store:
        """The tables, with a row for every node."""
        if self._unwritten:
            self._write_unwritten()
        return self._store

    def system_of(self, spec: Node) -> System[Any]:
        return self._systems[type(spec)]

    def owner_of(self, slot: int) -> Entry:
        """Return the entry of the node that a body is a part of, or else its own."""
        owner = int(self.store["bodies"]["owner"][slot])
        return self.registry.by_slot[slot if owner == NONE else owner]

    def plan(self, *stages: Stage) -> Plan:
        """Return a plan that runs these stages on this world."""
        store = self.store
        if stages not in self._plans:
            self._plans[stages] = Plan(store, *stages, is_lazy=is_optional)
        return self._plans[stages]

    def save(self) -> SavedTables:
        self._pages, _ = save_pages(self.store, self._pages)
        return SavedTables(
            self.store.save_values(), self._pages, self.pool.save(), self.registry.save(), self._layers, self.bursts
        )

    def prepare_save(self, most: int) -> bool:
        """Copy ahead up to so many pages that the next `save` would copy. Return whether that was all."""
        self._pages, copied = save_pages(self.store, self._pages, most)
        return copied < most

    def make_room(self) -> None:
        """Give its tables room for an eighth more rows, so that the next few nodes do not have it moved."""
        store = self.store
        for name in (*store.table_names(Lifetime.LASTING), *store.table_names(Lifetime.SCRATCH)):
            count = len(store[name])
            store.resize(name, count + count // 8)
            store.resize(name, count)

    def load(self, saved: SavedTables) -> None:
        self.store.load_values(saved.values)
        load_pages(self.store, saved.lasting)
        self._pages = saved.lasting
        self.pool.load(saved.pool)
        self.registry.load(saved.registry)
        self._layers, self.bursts, self.revision = saved.layers, saved.bursts, self.revision + 1

    def add(self, specs: Sequence[Node]) -> None:
        """Add nodes in order. A joint must come after its bodies."""
        self._write_unwritten()
        # Systems that keep the default `add` and `check` share their runs, which is far quicker than one by one.
        ways = {kind: (type(system).add, type(system).check) for kind, system in self._systems.items()}
        for _, same in itertools.groupby(specs, lambda spec: ways[type(spec)]):
            run = list(same)
            self.system_of(run[0]).add(self, run)
        for system in self.systems:
            system.on_added(self, specs)
        self.revision += 1

    def add_one(self, spec: Node) -> None:
        """Add a node as `add` does, but leave its rows for later if its system allows that."""
        system = self.system_of(spec)
        if type(system).add is not System.add or not system.can_batch(spec):
            self.add([spec])
            return
        system.check(self, spec)
        last = self.system_of(self._unwritten[-1].spec) if self._unwritten else system
        if last is not system and (last.shares_rows or system.shares_rows):
            self._write_unwritten()
        layers = layers_with(self._layers, [spec], self.registry)
        if layers is not self._layers:
            self._write_unwritten()  # A layer that is out of use may be about to lose its bit.
        blueprint, self._layers = self._blueprint(spec, self._unwritten_blueprints), layers
        following = max(len(self._store["bodies"]), self._unwritten[-1].slot + 1 if self._unwritten else 0)
        self._unwritten += self.registry.add([spec], self.registry.take_free_slots(1) or [following], [blueprint], 1)
        self.revision += 1

    def _write_unwritten(self) -> None:
        entries, self._unwritten, self._unwritten_blueprints = self._unwritten, [], {}
        if entries:
            self._write_added(entries)

    @collector_paused()
    def _write_added(self, entries: Sequence[Entry]) -> None:
        store, count = self._store, len(self._store["bodies"])
        self._allocate([entry.slot for entry in entries if entry.slot < count], len(entries))
        solid = [entry for entry in entries if entry.blueprint is not NO_SHAPES]
        alone = 0  # While colliders have gaps, each takes the first that it fits.
        while alone < len(solid) - 1 and (store["colliders"]["body"] == NONE).any():
            self._write_entries(solid[alone : (alone := alone + 1)])
        self._write_entries(solid[alone:])
        self._write_entries([entry for entry in entries if entry.blueprint is NO_SHAPES])
        self._attach(entries)
        for system in self.systems:
            system.on_added(self, [entry.spec for entry in entries])

    def _write_entries(self, entries: Sequence[Entry]) -> None:
        if entries:
            specs, blueprints = [entry.spec for entry in entries], [entry.blueprint for entry in entries]
            self.write_bodies([entry.slot for entry in entries], specs, specs, blueprints[0].columns(blueprints))

    def remove(self, entry: Entry) -> None:
        """Remove a node, with all that depends on it."""
        self._write_unwritten()
        if entry.is_part:
            raise SceneError(f"{entry.spec.name}: it is part of a ragdoll, and can only go with all of it")
        self.system_of(entry.spec).remove(self, entry)
        self.revision += 1

    def free(self, slot: int) -> None:
        """Free one node's rows and slot, whatever depends on it."""
        entry = self.registry.by_slot[slot]
        self.system_of(entry.spec).free(self, entry)

    def change(self, entry: Entry, spec: Node, key: str) -> None:
        """Replace a node's spec by one that differs in `key`, and have the joints on it follow."""
        if key == "type" and (entry.is_replaced or entry.is_part):
            raise SceneError(f"{entry.spec.name}.type: it cannot change while it is broken, or part of a ragdoll")
        self._write_unwritten()
        system, before = self.system_of(entry.spec), self.registry.specs
        moves = effect_of(spec, key) != Effect.REDRAW
        held = self.joints_on([entry.slot, *system.parts(entry)]) if moves or key == "name" else []
        system.change(self, entry, spec, key)
        for joint in held:
            if key == "name":
                self.registry.update(joint, spec=with_end_renamed(joint.spec, entry.spec.name, spec.name, before))
            elif self.registry.still_there(joint.slot, joint.serial):
                self.system_of(joint.spec).end_changed(self, joint, spec, key)
        self.revision += 1

    def act(self, entry: Entry, event: Event) -> None:
        """Push, grab, release, break, cut or stir a node, or refuse if its type does not take that."""
        system, owner = self.system_of(entry.spec), self.owner_of(entry.slot)
        system.check_action(entry.spec, event.action)
        self.system_of(owner.spec).before_action(self, owner, event)
        if action := system.actions.get(type(entry.spec), {}).get(event.action):
            action(self, self.registry.by_slot[entry.slot], event)

    def joints_on(self, slots: Sequence[int]) -> list[Entry]:
        """Return the scene's nodes that name any of these as an end: joints, mounted fields and gears, but no parts."""
        return [joint for system in self.systems for joint in system.joints_on(self, slots)]

    def current_spec(self, entry: Entry) -> Node:
        """Return a spec that would start a scene as the node is now, or as near to that as its keys' ranges allow."""
        spec = self.system_of(entry.spec).current_spec(self, entry)
        return spec if spec is entry.spec else within_ranges(spec)

    def add_bodies(self, specs: Sequence[Node], first_part: int | None = None) -> list[Entry]:
        """Give nodes their slots and body rows, and have their systems attach them.

        Those from the index `first_part` on are parts.
        """
        batches, made = batches_of(specs, self._can_batch), dict[Hashable, AnyBlueprint]()
        planned = [[self._blueprint(spec, made) for spec in kinds] for _, kinds in batches]
        self._layers = layers_with(self._layers, [spec for _, kinds in batches for spec in kinds], self.registry)
        slots, blueprints = self.allocate(len(specs)), dict[int, AnyBlueprint]()
        for (members, kinds), own in zip(batches, planned, strict=True):
            own = own if len(own) == len(members) else own * len(members)
            blueprints.update(zip(members, own, strict=True))
            self.write_bodies(slots[members], [specs[index] for index in members], kinds, own[0].columns(own))
        in_order = map(blueprints.__getitem__, range(len(specs)))
        entries = self.registry.add(specs, slots.tolist(), in_order, len(specs) if first_part is None else first_part)
        self._attach(entries)
        return entries

    def _attach(self, entries: Sequence[Entry]) -> None:
        by_system: dict[System[Any], list[Entry]] = {system: [] for system in self.systems}
        for entry in entries:
            by_system[self.system_of(entry.spec)].append(entry)
        for system, attached in by_system.items():
            if attached:
                system.attach(self, attached)

    def allocate(self, count: int) -> NDArray[np.int64]:
        """Return slots for new nodes. Those that were freed are used first."""
        self._write_unwritten()
        return self._allocate(self.registry.take_free_slots(count), count)

    def _allocate(self, freed: list[int], count: int) -> NDArray[np.int64]:
        slots = bodies.allocate(self._store, freed, count)
        for system in self.systems:
            system.on_allocated(self, slots)
        return slots

    def write_bodies(
        self,
        slots: bodies.Slots,
        specs: Sequence[Node],
        kinds: Sequence[Node],
        columns: BodyColumns,
        orientations: ArrayLike | None = None,
    ) -> None:
        """Write the rows of new bodies. `kinds` are the specs, or one that has all that they share."""
        store, vectors_of = self.store, bodies.vectors_of
        bodies.write_parameters(store, slots, kinds)
        bodies.write_structure(store, slots, kinds, columns, self._layers)
        orientations = bodies.orientations_of(specs) if orientations is None else orientations
        bodies.write_pose(store, slots, vectors_of(specs, "position"), orientations)
        bodies.write_motion(store, slots, kinds, vectors_of(specs, "velocity"), vectors_of(specs, "angular_velocity"))
        for system in self.systems:
            system.on_written(self, slots, specs, columns)

    def free_body(self, entry: Entry) -> None:
        """Free a node's body row and colliders, and forget it. What leant on it wakes."""
        bodies.release_grab(self.store, entry.slot)
        for system in self.systems:
            system.on_freeing(self, entry)
        bodies.free(self.store, entry.slot)
        self.registry.remove(entry)

    def change_bodies(self, entries: Sequence[Entry], specs: Sequence[Node], key: str) -> None:
        """Replace specs by ones that differ in `key`, and rewrite their body rows. The rest of their motion stays.

        Several give the same bytes as one by one. They must then be solids that `can_batch`, and not replaced.
        """
        self._write_unwritten()
        effect, blueprints = effect_of(specs[0], key), [entry.blueprint for entry in entries]
        if effect & REBUILDING:
            made = dict[Hashable, AnyBlueprint]()
            blueprints = [
                self._blueprint(spec, made, old.geometries) for spec, old in zip(specs, blueprints, strict=True)
            ]
            self._layers = layers_with(self._layers, specs, self.registry)
        for entry, spec, blueprint in zip(entries, specs, blueprints, strict=True):
            self.registry.update(entry, Effect.REDRAW in effect, spec=spec, blueprint=blueprint)
        if effect != Effect.REDRAW and not entries[0].is_replaced:
            slots = np.array([entry.slot for entry in entries])
            self._rewrite(slots, specs, key, blueprints if effect & REBUILDING else ())

    def _rewrite(
        self, slots: NDArray[np.int64], specs: Sequence[Node], key: str, built: Sequence[AnyBlueprint]
    ) -> None:
        columns = built[0].columns(built) if built else None
        if columns and len(slots) > 1 and not bodies.fits_colliders(self.store, slots, columns):
            for index in range(len(slots)):  # Each takes the first gap that it fits.
                self._rewrite(slots[index : index + 1], [specs[index]], key, [built[index]])
            return
        bodies.rewrite(self.store, slots, specs, key, columns, self._layers)
        for system in self.systems:
            system.on_written(self, slots, specs, columns)

    def _can_batch(self, spec: Node) -> bool:
        return self.system_of(spec).can_batch(spec)

    def _blueprint(
        self, spec: Node, made: dict[Hashable, AnyBlueprint], known: Geometries | None = None
    ) -> AnyBlueprint:
        system = self.system_of(spec)
        key = system, system.blueprint_key(spec), *(known or {}).values()
        if (blueprint := made.get(key)) is None:
            blueprint = made[key] = system.blueprint(self, spec, known)
        return blueprint
