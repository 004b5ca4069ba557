"""Which named spec is in which slot. It keeps the tables in step as nodes come, change and go."""

import itertools
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Final

import numpy as np
from numpy.typing import NDArray

from physics.errors import SceneError
from physics.frame import Floats
from physics.geometry.mesh_files import load_mesh
from physics.geometry.rotations import quaternion_of, rotate
from physics.jit.store import Store
from physics.model.bodies import BaseBody, Solid, Water
from physics.model.fields import GateField
from physics.model.keys import ZERO
from physics.model.nodes import Node
from physics.paths import unknown_name
from physics.state import ABSENT, FAR, NONE, PLATFORM
from physics.tables import bodies
from physics.tables.blueprints import Blueprint, blueprint_of, likeness
from physics.tables.geometry_pool import GeometryPool, SavedPool

MOST_LAYERS: Final = 63
# What a change of each key has to redo. Any other key rebuilds the body.
ONLY_SHOWN: Final = ("name", "color", "visible", "label", "visual", "extras", "interaction")
ALSO_SHOWN: Final = ("enabled", "shapes", "size", "tank")
LIQUID_KEYS: Final = ("density", "viscosity", "drag", "angular_drag", "flow")
_serials = itertools.count()


@dataclass(frozen=True, eq=False)
class Entry:
    spec: Node
    slot: int
    blueprint: Blueprint
    serial: int  # Tells it from a later node of the same name or slot.
    # For a gate: when bodies that have since been removed entered and left.
    departed: Mapping[str, tuple[float, float]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class SavedRegistry:
    entries: tuple[Entry, ...]
    free_slots: tuple[int, ...]
    layers: Mapping[str, int]
    pool: SavedPool


class Registry:
    """A change either raises SceneError before it touches a table, or succeeds."""

    def __init__(self, store: Store) -> None:
        self.store, self._pool = store, GeometryPool(store)
        self.specs: dict[str, Node] = {}  # In the scene's order.
        self.by_slot: dict[int, Entry] = {}
        self._slots: dict[str, int] = {}
        self._free_slots: list[int] = []
        self._layers: Mapping[str, int] = {}
        self._looks: Mapping[int, Node] | None = None
        self._order: tuple[NDArray[np.str_], NDArray[np.int64]] | None = None

    def __getitem__(self, name: str) -> Entry:
        if not isinstance(name, str) or name not in self._slots:
            raise unknown_name(name, self.specs)
        return self.by_slot[self._slots[name]]

    def save(self) -> SavedRegistry:
        return SavedRegistry(tuple(self.by_slot.values()), tuple(self._free_slots), self._layers, self._pool.save())

    def load(self, saved: SavedRegistry) -> None:
        self._pool.load(saved.pool)
        self.by_slot = {entry.slot: entry for entry in saved.entries}
        self._free_slots, self._layers = list(saved.free_slots), saved.layers
        self._index_names()

    def _index_names(self) -> None:
        self.specs = {entry.spec.name: entry.spec for entry in self.by_slot.values()}
        self._slots = {entry.spec.name: slot for slot, entry in self.by_slot.items()}
        self._looks = self._order = None

    def looks(self) -> Mapping[int, Node]:
        """The enabled specs by slot: the same object until one is drawn differently."""
        if self._looks is None:
            self._looks = MappingProxyType(
                {slot: entry.spec for slot, entry in self.by_slot.items() if entry.spec.enabled}
            )
        return self._looks

    def moving(self) -> tuple[NDArray[np.str_], NDArray[np.int64]]:
        """The names and slots of the solids that can move, in the scene's order."""
        if self._order is None:
            self._order = np.array(list(self._slots), object), np.array(list(self._slots.values()), np.int64)
        (names, slots), rows = self._order, self.store["bodies"]
        chosen = (rows["mode"][slots] >= PLATFORM) | rows["parked"][slots]
        return names[chosen], slots[chosen]

    def positions(self, slots: int | NDArray[np.int64]) -> Floats:
        rows = self.store["bodies"]
        offsets = rows["offset"][slots]
        return np.array(rows["center"][slots] - (rotate(rows["orientation"][slots], offsets) if offsets.any() else 0.0))

    def add(self, nodes: Sequence[Node]) -> None:
        """Their names must be free."""
        if not nodes:
            return
        made: dict[Hashable, Blueprint] = {}
        blueprints = []
        for node in nodes:
            _check_visual(node)
            if (key := likeness(node)) not in made:
                made[key] = blueprint_of(node, self._pool)
            blueprints.append(made[key])
        self._layers = self._layers_with(nodes)
        slots = [self._free_slots.pop() for _ in range(min(len(nodes), len(self._free_slots)))]
        first, _ = self.store.extend("bodies", len(nodes) - len(slots))
        slots += range(first, len(self.store["bodies"]))
        rows = self.store["bodies"]
        rows["gate"][slots], rows["island"][slots] = NONE, slots
        bodies.reset_passages(self.store, slots)
        bodies.write_parameters(self.store, slots, nodes)
        bodies.write_structure(self.store, slots, nodes, blueprints, self._layers)
        bodies.write_pose(
            self.store, slots, [node.position for node in nodes], [quaternion_of(node.rotation) for node in nodes]
        )
        bodies.write_motion(
            self.store,
            slots,
            nodes,
            [getattr(node, "velocity", ZERO) for node in nodes],
            [getattr(node, "angular_velocity", ZERO) for node in nodes],
        )
        for node, slot, blueprint in zip(nodes, slots, blueprints, strict=True):
            self.by_slot[slot] = Entry(node, slot, blueprint, next(_serials))
            self.specs[node.name], self._slots[node.name] = node, slot
            if isinstance(node, GateField):
                bodies.add_gate(self.store, slot)
        if any(isinstance(node, Water) for node in nodes):
            self._write_liquids()
        self._looks = self._order = None

    def remove(self, entry: Entry) -> None:
        store, slot, rows = self.store, entry.slot, self.store["bodies"]
        bodies.wake(store, slot)
        bodies.free_colliders(store, slot)
        self._keep_times(entry)
        if isinstance(entry.spec, GateField):
            bodies.remove_gate(store, slot)
        generation = rows["generation"][slot]
        rows[slot : slot + 1].view(np.uint8)[:] = 0
        rows["generation"][slot], rows["gate"][slot], rows["mode"][slot] = generation + 1, NONE, ABSENT
        rows["orientation"][slot] = 0, 0, 0, 1
        bodies.void_contacts(store, slot)
        del self.by_slot[slot], self.specs[entry.spec.name], self._slots[entry.spec.name]
        self._free_slots.append(slot)
        if isinstance(entry.spec, Water):
            self._write_liquids()
        self._looks = self._order = None

    def change(self, entry: Entry, spec: Node, key: str) -> None:
        """Replace a node's spec by one that differs in `key`. It keeps the rest of its pose and motion."""
        store, slots, rows, blueprint = self.store, [entry.slot], self.store["bodies"], entry.blueprint
        only_liquid = isinstance(spec, Water) and key in LIQUID_KEYS
        is_motion, is_pose = key in ("velocity", "angular_velocity"), key in ("position", "rotation")
        rebuilds = not (only_liquid or is_motion or is_pose or key in ONLY_SHOWN or key in bodies.PARAMETER_KEYS)
        if key == "visual":
            _check_visual(spec)
        if rebuilds:
            blueprint = blueprint_of(spec, self._pool, blueprint.geometries)
            self._layers = self._layers_with([spec])
        self.by_slot[entry.slot], self.specs[entry.spec.name] = replace(entry, spec=spec, blueprint=blueprint), spec
        if key == "name":
            self._index_names()
        if key in ONLY_SHOWN or key in ALSO_SHOWN or isinstance(spec, Water):
            self._looks = None
        if key in ONLY_SHOWN:
            return
        bodies.wake(store, entry.slot)
        if key in bodies.PARAMETER_KEYS:
            bodies.write_parameters(store, slots, [spec])
        if rebuilds or is_pose:
            position = spec.position if key == "position" else self.positions(entry.slot)
            orientation = quaternion_of(spec.rotation) if key == "rotation" else rows["orientation"][entry.slot]
            if rebuilds:
                bodies.write_structure(store, slots, [spec], [blueprint], self._layers)
            bodies.write_pose(store, slots, np.array([position]), np.array([orientation]))
            rows["generation"][slots] += is_pose or bool(
                (blueprint.weight.center != entry.blueprint.weight.center).any()
            )
        if rebuilds or is_pose or is_motion:
            velocity, spin = (
                getattr(spec, name) if key == name else rows[column][entry.slot]
                for name, column in (("velocity", "velocity"), ("angular_velocity", "spin"))
            )
            bodies.write_motion(store, slots, [spec], [velocity], [spin])
        if isinstance(spec, Water):
            self._write_liquids()

    def gate_times(self, gate: Entry) -> dict[str, tuple[float, float]]:
        """For each body that has entered, when it did and when it left; FAR if it has not."""
        column = bodies.passages(self.store)[:, self.store["bodies"]["gate"][gate.slot]]
        present = {
            self.by_slot[slot].spec.name: (float(column["entered"][slot]), float(column["left"][slot]))
            for slot in np.flatnonzero(column["entered"] < FAR).tolist()
        }
        return dict(sorted({**present, **gate.departed}.items(), key=lambda item: item[1]))

    def _keep_times(self, entry: Entry) -> None:
        numbers, table = self.store["bodies"]["gate"], bodies.passages(self.store)
        for slot in np.flatnonzero(numbers != NONE).tolist():
            entered, left, *_ = table[entry.slot, numbers[slot]].tolist()
            if entered < FAR:
                gate = self.by_slot[slot]
                self.by_slot[slot] = replace(gate, departed={entry.spec.name: (entered, left), **gate.departed})
        bodies.reset_passages(self.store, [entry.slot])

    def _write_liquids(self) -> None:
        bodies.write_liquids(
            self.store,
            {
                slot: entry.spec
                for slot, entry in self.by_slot.items()
                if isinstance(entry.spec, Water) and entry.spec.enabled
            },
        )
        bodies.wake_all(self.store)

    def _layers_with(self, nodes: Sequence[Node]) -> Mapping[str, int]:
        layers = dict(self._layers)
        for node in nodes:
            for name in (*node.layers, *(node.collides_with or ())) if isinstance(node, BaseBody) else ():
                layers.setdefault(name, 1 << len(layers))
            if len(layers) > MOST_LAYERS:
                raise SceneError(f"{node.name}.layers: a world can use at most {MOST_LAYERS} different layers")
        return layers


def _check_visual(node: Node) -> None:
    if isinstance(node, Solid) and node.visual is not None:
        try:
            load_mesh(node.visual if isinstance(node.visual, str) else node.visual.file)
        except SceneError as error:
            raise SceneError(f"{node.name}.visual: {error}") from None
