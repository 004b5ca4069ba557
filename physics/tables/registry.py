"""Which named spec is in which slot. It keeps the tables in step as nodes come, change and go."""

import itertools
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Final

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from physics.errors import SceneError
from physics.fracture.breaking import stock_for
from physics.frame import Floats
from physics.geometry.mesh_files import load_mesh
from physics.geometry.rotations import euler_of, quaternion_of, rotate
from physics.jit.store import Store
from physics.mass import Geometries
from physics.model.bodies import BaseBody, Solid
from physics.model.fields import GateField
from physics.model.fracture import Fracture
from physics.model.keys import ZERO
from physics.model.nodes import Body, Field, Node
from physics.paths import unknown_name
from physics.ragdoll.figure import Figure
from physics.soft.fabric import Fabric, Stitching
from physics.state import ABSENT, FAR, FIXED, NONE, PLATFORM
from physics.tables import bodies
from physics.tables.batches import AnyBlueprint, batches_of, builds_of_plans, vectors_of
from physics.tables.blueprints import blueprint_of, likeness
from physics.tables.builds import Builds
from physics.tables.geometry_pool import GeometryPool, SavedPool
from physics.tables.piece_blueprints import PieceBlueprint, Shards, blueprint_of_piece
from physics.tables.regions import Region, write_regions

MOST_LAYERS: Final = 63
# A change of any key rebuilds the body, but for ONLY_SHOWN, BREAKING_KEYS, REGION_KEYS, parameters, pose and motion.
ONLY_SHOWN: Final = ("name", "color", "visible", "label", "visual", "material", "inner_color", "extras")
ALSO_SHOWN: Final = ("enabled", "shapes", "size", "tank", "piece", "type")  # These redraw it too.
BREAKING_KEYS: Final = ("break_impulse", "pattern", "piece_count", "generations", "seed")
REGION_KEYS: Final = (
    "density",
    "viscosity",
    "drag",
    "angular_drag",
    "flow",
    "turbulence",
    "push",
    "swirl",
    "falloff",
    "interaction",
    "absorb_edges",
    "waves",
)
_POSE_KEYS: Final = ("position", "rotation")
_MOTION_COLUMNS: Final = {"velocity": "velocity", "angular_velocity": "spin"}
_serials = itertools.count()


def changes_build(key: str) -> bool:
    """Whether a solid's mass and colliders are worked out anew for it."""
    return key not in (*_POSE_KEYS, *_MOTION_COLUMNS, *ONLY_SHOWN, *BREAKING_KEYS, *bodies.PARAMETER_KEYS)


class Entry(msgspec.Struct, frozen=True, eq=False):
    spec: Node
    slot: int
    blueprint: AnyBlueprint
    serial: int  # Tells it from a later node of the same name or slot.
    is_part: bool = False  # A ragdoll's bone or joint.
    # For a ragdoll: its figure, and the slots of its bones and joints.
    figure: Figure | None = None
    bones: tuple[int, ...] = ()
    ties: tuple[int, ...] = ()
    pieces: tuple[tuple[int, int], ...] = ()  # The slots and serials of what it has broken into.
    fabric: Fabric | None = None  # Of a rope or a cloth.
    stitching: Stitching | None = None  # Of a pin.
    # For a gate: when bodies that have since been removed entered and left.
    departed: Mapping[str, tuple[float, float]] = msgspec.field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class SavedRegistry:
    entries: tuple[Entry, ...]
    free_slots: tuple[int, ...]
    layers: Mapping[str, int]
    pool: SavedPool


class Registry:
    """A change either raises SceneError before it touches a table, or succeeds."""

    def __init__(self, store: Store) -> None:
        self.store, self.pool = store, GeometryPool(store)
        self.specs: dict[str, Node] = {}  # In the scene's order.
        self.parts: dict[str, Node] = {}
        self.by_slot: dict[int, Entry] = {}
        self._slots: dict[str, int] = {}
        self._regions: dict[int, Region] = {}
        self._free_slots: list[int] = []
        self._figures: Mapping[int, tuple[Figure, tuple[int, ...]]] = {}
        self._layers: Mapping[str, int] = {}
        self._looks: Mapping[int, Node] | None = None
        self._order: tuple[NDArray[np.str_], NDArray[np.int64]] | None = None

    def __contains__(self, name: object) -> bool:
        return name in self._slots

    def __getitem__(self, name: str) -> Entry:
        return self.find(name, "")

    def find(self, name: str, place: str) -> Entry:
        if not isinstance(name, str) or name not in self._slots:
            raise unknown_name(name, self._slots, place)
        return self.by_slot[self._slots[name]]

    def names(self) -> Collection[str]:
        """Those of parts too."""
        return self._slots.keys()

    def owner_of(self, slot: int) -> Entry:
        """A bone's ragdoll; for anything else, itself."""
        figure = int(self.store["bodies"]["figure"][slot])
        return self.by_slot[slot if figure == NONE else figure]

    def ragdolls(self) -> list[Entry]:
        return [entry for entry in self.by_slot.values() if entry.figure]

    def live_pieces(self) -> int:
        return int(self.store["brittles"]["is_piece"].sum())

    def save(self) -> SavedRegistry:
        return SavedRegistry(tuple(self.by_slot.values()), tuple(self._free_slots), self._layers, self.pool.save())

    def load(self, saved: SavedRegistry) -> None:
        self.pool.load(saved.pool)
        self.by_slot = {entry.slot: entry for entry in saved.entries}
        self._free_slots, self._layers = list(saved.free_slots), saved.layers
        self._index_names()

    def _index_names(self) -> None:
        self.specs, self.parts, self._slots, self._regions = {}, {}, {}, {}
        for entry in self.by_slot.values():
            self._index(entry)
        self._looks = self._order = None

    def _index(self, entry: Entry) -> None:
        self.by_slot[entry.slot], self._slots[entry.spec.name] = entry, entry.slot
        (self.parts if entry.is_part else self.specs)[entry.spec.name] = entry.spec
        if isinstance(entry.spec, Region):
            self._regions[entry.slot] = entry.spec

    def update(self, entry: Entry, redraws: bool = True, **changes: Any) -> Entry:
        """Change an entry alone, and no table."""
        old = self.by_slot[entry.slot]
        new = self.by_slot[entry.slot] = replace(old, **changes)
        if new.spec.name == old.spec.name:
            self._index(new)
        else:
            self._index_names()
        if redraws:
            self._looks = None
        return new

    def looks(self) -> tuple[Mapping[int, Node], Mapping[int, tuple[Figure, tuple[int, ...]]]]:
        """The enabled specs and the figures, by slot: the same objects until something is drawn differently."""
        if self._looks is None:
            shown = [entry for entry in self.by_slot.values() if entry.spec.enabled and not entry.pieces]
            self._looks = MappingProxyType({entry.slot: entry.spec for entry in shown})
            self._figures = {entry.slot: (entry.figure, entry.bones) for entry in shown if entry.figure}
        return self._looks, self._figures

    def moving(self) -> tuple[NDArray[np.object_], NDArray[np.int64]]:
        """The names and slots of the solids that can move, in the scene's order. A bone goes by its figure's name."""
        rows = self.store["bodies"]
        if self._order is None:
            solids = [entry for entry in self.by_slot.values() if isinstance(entry.spec, Solid)]
            owners = [self.owner_of(entry.slot) if entry.is_part else entry for entry in solids]
            self._order = (
                np.array([owner.spec.name for owner in owners], object),
                np.array([entry.slot for entry in solids], np.int64),
            )
        names, slots = self._order
        chosen = (rows["mode"][slots] >= np.where(rows["figure"][slots] == NONE, PLATFORM, FIXED)) | rows["parked"][
            slots
        ]
        return names[chosen], slots[chosen]

    def motion(self, slot: int, key: str) -> Floats:
        """The live value of `position`, `rotation`, `orientation`, `velocity` or `angular_velocity`."""
        if key == "position":
            return self.positions(slot)
        value = self.store["bodies"][{"rotation": "orientation", "angular_velocity": "spin"}.get(key, key)][slot]
        return np.array(euler_of(value) if key == "rotation" else value)

    def positions(self, slots: int | NDArray[np.int64]) -> Floats:
        rows = self.store["bodies"]
        offsets = rows["offset"][slots]
        return np.array(rows["center"][slots] - (rotate(rows["orientation"][slots], offsets) if offsets.any() else 0.0))

    def add(self, nodes: Sequence[Node], parts_from: int | None = None) -> list[Entry]:
        """Their names must be free. A joint only gets a slot. Those from the index `parts_from` on are parts."""
        if not nodes:
            return []
        batches, made = batches_of(nodes), dict[Hashable, AnyBlueprint]()
        kinds = [kind for _, own in batches for kind in own]
        for kind in kinds:
            _check_visual(kind)
        plans = [[self._shared_blueprint(node, made) for node in own] for _, own in batches]
        self._layers = self._layers_with(kinds)
        slots, blueprints = self._take_slots(len(nodes)), dict[int, AnyBlueprint]()
        for (members, own), planned in zip(batches, plans, strict=True):
            planned = planned if len(planned) == len(members) else planned * len(members)
            blueprints.update(zip(members, planned, strict=True))
            self._write(slots[members], [nodes[index] for index in members], own, builds_of_plans(planned))
        first_part = len(nodes) if parts_from is None else parts_from
        entries = [
            Entry(node, slot, blueprints[index], next(_serials), index >= first_part)
            for index, (node, slot) in enumerate(zip(nodes, slots.tolist(), strict=True))
        ]
        for entry in entries:
            self._index(entry)
            if isinstance(entry.spec, GateField):
                bodies.add_gate(self.store, entry.slot)
        if any(isinstance(node, Fracture) for node in kinds):
            bodies.write_brittles(self.store, slots.tolist(), nodes)
        if any(isinstance(node, Region) for node in kinds):
            write_regions(self.store, self._regions)
        return entries

    def add_pieces(self, pieces: Sequence[Fracture], shards: Shards) -> list[Entry]:
        """Those of one break."""
        slots, names = self._take_slots(len(pieces)), [piece.name for piece in pieces]
        self._write(slots, pieces, pieces[:1], shards.builds, pieces[0].rotation)
        taken, plans = slots.tolist(), [PieceBlueprint(shards, index) for index in range(len(pieces))]
        entries = list(map(Entry, pieces, taken, plans, _serials))
        self.by_slot.update(zip(taken, entries, strict=True))
        self._slots.update(zip(names, taken, strict=True))
        self.specs.update(zip(names, pieces, strict=True))
        bodies.write_brittles(self.store, taken, pieces)
        return entries

    def _take_slots(self, count: int) -> NDArray[np.int64]:
        taken = [self._free_slots.pop() for _ in range(min(count, len(self._free_slots)))]
        first, _ = self.store.extend("bodies", count - len(taken))
        rows = self.store["bodies"]
        slots = np.array([*taken, *range(first, len(rows))])
        rows["gate"][slots] = rows["figure"][slots] = rows["first_joint"][slots] = NONE
        rows["island"][slots] = slots
        bodies.reset_passages(self.store, slots)
        self._looks = self._order = None
        return slots

    def _write(
        self,
        slots: bodies.Slots,
        nodes: Sequence[Node],
        kinds: Sequence[Node],
        builds: Builds,
        turn: ArrayLike | None = None,
    ) -> None:
        """`kinds` are the nodes, or one that stands for them all."""
        if turn is None:
            turn = np.array([quaternion_of(getattr(node, "rotation", ZERO)) for node in nodes])
        bodies.write_parameters(self.store, slots, kinds)
        bodies.write_structure(self.store, slots, kinds, builds, self._layers)
        bodies.write_pose(self.store, slots, vectors_of(nodes, "position"), turn)
        bodies.write_motion(
            self.store, slots, kinds, vectors_of(nodes, "velocity"), vectors_of(nodes, "angular_velocity")
        )

    def _shared_blueprint(
        self, node: Node, made: dict[Hashable, AnyBlueprint], known: Geometries | None = None
    ) -> AnyBlueprint:
        key = likeness(node), isinstance(node, Fracture) and id(node.piece), *(known or {}).values()
        if (blueprint := made.get(key)) is None:
            blueprint = made[key] = self._blueprint(node, known)
        return blueprint

    def _blueprint(self, node: Node, known: Geometries | None = None) -> AnyBlueprint:
        if isinstance(node, Fracture) and node.piece is not None:
            return blueprint_of_piece(node, self.pool, known)
        blueprint = blueprint_of(node, self.pool, known)
        if isinstance(node, Fracture):
            # The slow work is done now, and not in the step that breaks it.
            _ = stock_for(node, blueprint.geometries).tetrahedra
        return blueprint

    def remove(self, entry: Entry) -> None:
        store, slot, rows = self.store, entry.slot, self.store["bodies"]
        bodies.wake(store, slot)
        bodies.free_colliders(store, slot)
        self._keep_times(entry)
        bodies.write_brittles(self.store, [slot], [None])
        if isinstance(entry.spec, GateField):
            bodies.remove_gate(store, slot)
        generation = rows["generation"][slot]
        rows[slot : slot + 1].view(np.uint8)[:] = 0
        rows["generation"][slot], rows["gate"][slot], rows["mode"][slot] = generation + 1, NONE, ABSENT
        rows["orientation"][slot], rows["figure"][slot], rows["first_joint"][slot] = (0, 0, 0, 1), NONE, NONE
        bodies.void_contacts(store, slot)
        del (
            self.by_slot[slot],
            (self.parts if entry.is_part else self.specs)[entry.spec.name],
            self._slots[entry.spec.name],
        )
        self._free_slots.append(slot)
        if self._regions.pop(slot, None):
            write_regions(store, self._regions)
        self._looks = self._order = None

    def change(self, entry: Entry, spec: Body | Field, key: str) -> None:
        """Replace a node's spec by one that differs in `key`. It keeps the rest of its pose and motion."""
        self.change_all([entry], [spec], key)

    def change_all(self, entries: Sequence[Entry], specs: Sequence[Body | Field], key: str) -> None:
        """To the same bytes as one by one. Several must be solids, and neither broken nor pieces."""
        is_region, plans = isinstance(specs[0], Region), [entry.blueprint for entry in entries]
        if key == "visual":
            for spec in specs:
                _check_visual(spec)
        if rebuilds := changes_build(key) and not (is_region and key in REGION_KEYS):
            made = dict[Hashable, AnyBlueprint]()
            plans = [self._shared_blueprint(spec, made, old.geometries) for spec, old in zip(specs, plans, strict=True)]
            self._layers = self._layers_with(specs)
        redraws = key in ONLY_SHOWN or key in ALSO_SHOWN or is_region
        for entry, spec, plan in zip(entries, specs, plans, strict=True):
            self.update(entry, redraws, spec=spec, blueprint=plan)
        if key in ONLY_SHOWN or entries[0].pieces:
            return
        self._rewrite(entries, specs, key, plans if rebuilds else ())
        if is_region:
            write_regions(self.store, self._regions)

    def _rewrite(
        self, entries: Sequence[Entry], specs: Sequence[Node], key: str, plans: Sequence[AnyBlueprint]
    ) -> None:
        """There are `plans` if the change rebuilds them."""
        store, rows, slots = self.store, self.store["bodies"], np.array([entry.slot for entry in entries])
        builds = builds_of_plans(plans) if plans else None
        if builds and len(slots) > 1 and not bodies.fits_colliders(store, slots, builds):
            for entry, spec, plan in zip(entries, specs, plans, strict=True):  # Each takes the first gap that it fits.
                self._rewrite([entry], [spec], key, [plan])
            return
        is_pose = key in _POSE_KEYS
        bodies.write_brittles(store, slots.tolist(), specs)
        bodies.wake(store, slots)
        if builds or key in bodies.PARAMETER_KEYS:
            bodies.write_parameters(store, slots, specs)
        if builds or is_pose:
            positions = vectors_of(specs, key) if key == "position" else self.positions(slots)
            turns = rows["orientation"][slots]
            if key == "rotation":
                turns = np.array([quaternion_of(getattr(spec, key)) for spec in specs])
            offsets = rows["offset"][slots]
            if builds:
                bodies.write_structure(store, slots, specs, builds, self._layers)
            bodies.write_pose(store, slots, positions, turns)
            rows["generation"][slots] += is_pose | (rows["offset"][slots] != offsets).any(axis=1)
        if builds or is_pose or key in _MOTION_COLUMNS:
            velocities, spins = (
                vectors_of(specs, key) if key == name else rows[column][slots]
                for name, column in _MOTION_COLUMNS.items()
            )
            bodies.write_motion(store, slots, specs, velocities, spins)

    def gate_times(self, gate: Entry) -> dict[str, tuple[float, float]]:
        """For each body that has entered, when it did and when it left; FAR if it has not."""
        column = bodies.passages(self.store)[:, self.store["bodies"]["gate"][gate.slot]]
        present: dict[str, tuple[float, float]] = {}
        for slot in np.flatnonzero(column["entered"] < FAR).tolist():
            # A ragdoll enters with its first bone, and leaves with its last.
            entered, left = present.get(name := self.owner_of(slot).spec.name, (FAR, 0.0))
            present[name] = min(entered, float(column["entered"][slot])), max(left, float(column["left"][slot]))
        return dict(sorted({**present, **gate.departed}.items(), key=lambda item: item[1]))

    def _keep_times(self, entry: Entry) -> None:
        numbers, table = self.store["bodies"]["gate"], bodies.passages(self.store)
        for slot in np.flatnonzero(numbers != NONE).tolist():
            if table["entered"][entry.slot, numbers[slot]] < FAR:
                gate, name = self.by_slot[slot], self.owner_of(entry.slot).spec.name
                self.by_slot[slot] = replace(gate, departed={name: self.gate_times(gate)[name], **gate.departed})
        bodies.reset_passages(self.store, [entry.slot])

    def _layers_with(self, nodes: Sequence[Node]) -> Mapping[str, int]:
        """Return a bit for each layer, once these nodes are added or changed. Those in use keep their bits."""
        layers, wanted = dict(self._layers), {name: node for node in nodes for name in _layer_names(node)}
        if len(layers.keys() | wanted) > MOST_LAYERS:
            replaced = {node.name for node in nodes}
            others = (entry.spec for entry in self.by_slot.values() if entry.spec.name not in replaced)
            used = {name for node in others for name in _layer_names(node)}
            layers = {name: bit for name, bit in layers.items() if name in used or name in wanted}
        for name in (name for name in wanted if name not in layers):
            if len(layers) == MOST_LAYERS:
                raise SceneError(f"{wanted[name].name}.layers: a world can use at most {MOST_LAYERS} different layers")
            taken = sum(layers.values())
            layers[name] = ~taken & (taken + 1)  # The lowest free bit.
        return layers


def _layer_names(node: Node) -> tuple[str, ...]:
    return (*node.layers, *(node.collides_with or ())) if isinstance(node, BaseBody) else ()


def _check_visual(node: Node) -> None:
    if isinstance(node, Solid) and node.visual is not None:
        try:
            load_mesh(node.visual if isinstance(node.visual, str) else node.visual.file)
        except SceneError as error:
            raise SceneError(f"{node.name}.visual: {error}") from None
