"""The seam between the core and each type of node.

A system holds no state: what lasts is in the tables, or in an entry's `data`, so that snapshots need no help from it.
Every method has a default. With none overridden, a node has a name, a pose and layers, and does nothing.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import numpy as np

from physics.core.blueprints import NO_SHAPES, AnyBlueprint, BodyColumns
from physics.core.bodies import Slots
from physics.core.registry import Entry
from physics.errors import SceneError
from physics.frame import RayHit, View
from physics.geometry.arrays import Floats
from physics.geometry.mass import Geometries
from physics.model.events import Event
from physics.model.nodes import Node
from physics.model.ragdolls import BONE_MARK

if TYPE_CHECKING:
    from physics.core.tables import Tables

SomeNode = TypeVar("SomeNode", bound=Node)
Reader = Callable[["Tables", Entry], Any]
Action = Callable[["Tables", Entry, Event], None]

PUSHES = ("impulse", "force", "torque")
_REFUSALS = {
    **dict.fromkeys(PUSHES, "only rigid bodies, ragdolls and their bones, ropes, cloths and liquids can be pushed"),
    "grab": f'only rigid bodies, ropes, cloths, dummies and bones, as "figure{BONE_MARK}head", can be grabbed',
    "fracture": 'only a body of the type "fracture", or a tank, can break',
    "cut": "only ropes and cloths can be cut",
    "stir": "only water can be stirred",
}


@dataclass(frozen=True, eq=False)
class Blast:
    """An `explode` event, as it is passed to each system in turn."""

    event: Event
    # By slot, the share of the impulse that a body takes, where that is not its usual one.
    shares: dict[int, float] = field(default_factory=dict)

    def impulse_at(self, points: Floats) -> Any:
        """Return the size of the impulse at each point. It falls evenly, to nothing at the radius."""
        event = self.event
        assert event.radius is not None and event.strength is not None
        distances = np.linalg.norm(points - np.array(event.explode), axis=-1)
        return event.strength * np.maximum(1 - distances / event.radius, 0.0)


@dataclass(frozen=True, eq=False)
class Totals:
    """The energy and momentum of some nodes."""

    kinetic_energy: float = 0.0
    potential_energy: float = 0.0
    momentum: Floats = field(default_factory=lambda: np.zeros(3))

    @property
    def energy(self) -> float:
        return self.kinetic_energy + self.potential_energy

    @classmethod
    def of_points(cls, masses: Floats, places: Floats, velocities: Floats, gravity: Floats) -> "Totals":
        """Return those of point masses. `gravity` is one vector, or a row for each."""
        velocities = np.asarray(velocities, float)
        kinetic, potential = masses @ (velocities**2).sum(axis=1) / 2, -masses @ (places * gravity).sum(axis=1)
        return cls(float(kinetic), float(potential), masses @ velocities)

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(
            self.kinetic_energy + other.kinetic_energy,
            self.potential_energy + other.potential_energy,
            self.momentum + other.momentum,
        )


class System(Generic[SomeNode]):
    """Keeps the tables of one or more types of node in step with their specs, and reads them out."""

    # For each of its types, the live values that can be read. They stand in for any keys of the same names.
    readouts: ClassVar[Mapping[type, Mapping[str, Reader]]] = {}
    # Further values that can be read from its parts.
    part_readouts: ClassVar[Mapping[str, Reader]] = {}
    # For each of its types, what events can do to it, by the event's action.
    actions: ClassVar[Mapping[type, Mapping[str, Action]]] = {}
    # A field of the state that a kernel sets when `after_step` has work to do. Other steps call no system.
    step_flag: ClassVar[str | None] = None
    # It adds rows to another system's table, so its nodes are never attached in one go with those of others.
    shares_rows: ClassVar[bool] = False

    # These are called for its own nodes. Each raises any SceneError before it writes a row.

    def preload(self, spec: SomeNode, nodes: Mapping[str, Node]) -> None:
        """Read the files of a spec that an event will bring, and refuse it if it is of no use among these nodes."""

    def check_action(self, spec: SomeNode, action: str) -> None:
        """Refuse an action that this node cannot take. Anything may be released."""
        if action != "release" and action not in self.actions.get(type(spec), ()):
            raise SceneError(f"{spec.name}: {_REFUSALS[action]}")

    def blueprint(self, tables: "Tables", spec: SomeNode, known: Geometries | None) -> AnyBlueprint:
        """Work out a node's mass properties and colliders. `known` is the geometry that it has so far, if any."""
        return NO_SHAPES

    def blueprint_key(self, spec: SomeNode) -> Hashable:
        """Return a value that is equal for nodes that can share a blueprint."""
        return id(spec)

    def can_batch(self, spec: SomeNode) -> bool:
        """Return whether a node's body row may be written in one go with those of others."""
        return True

    def check(self, tables: "Tables", spec: SomeNode) -> None:
        """Refuse a node that cannot be added, by the registry alone."""

    def add(self, tables: "Tables", specs: Sequence[SomeNode]) -> None:
        """Add nodes whose names are free.

        Most systems need only `check` and `attach`. Nodes that are added one by one are then attached together.
        """
        for spec in specs:
            self.check(tables, spec)
        tables.add_bodies(specs)

    def attach(self, tables: "Tables", entries: Sequence[Entry]) -> None:
        """Write its own rows, for nodes that have just been given their slots. It refuses nothing."""

    def change(self, tables: "Tables", entry: Entry, spec: SomeNode, key: str) -> None:
        """Replace a node's spec by one that differs in `key`, and carry out that key's effect."""
        tables.change_bodies([entry], [spec], key)

    def remove(self, tables: "Tables", entry: Entry) -> None:
        """Remove a node, with its parts and the joints on any of them."""
        parts = self.parts(entry)
        for joint in tables.joints_on([entry.slot, *parts]):
            tables.free(joint.slot)
        for slot in (*parts, entry.slot):
            tables.free(slot)

    def free(self, tables: "Tables", entry: Entry) -> None:
        """Free a node's own rows, and its slot."""
        tables.free_body(entry)

    def parts(self, entry: Entry) -> tuple[int, ...]:
        """Return the slots of a node's parts."""
        return ()

    def current_spec(self, tables: "Tables", entry: Entry) -> Node:
        """Return a spec that would start a scene as the node is now."""
        return entry.spec

    def before_action(self, tables: "Tables", entry: Entry, event: Event) -> None:
        """Get ready for an action on a node, or on one of its parts."""

    def end_changed(self, tables: "Tables", joint: Entry, end: Node, key: str) -> None:
        """Follow an edit of a body that one of its joints holds."""

    def is_triggered(self, tables: "Tables", entry: Entry) -> bool:
        """Return whether events that wait on this node, by `when`, are due."""
        return False

    # These are called on every system, in the order of `SYSTEMS`.

    def on_allocated(self, tables: "Tables", slots: Slots) -> None:
        """Take note of slots that are about to get new nodes."""

    def on_written(self, tables: "Tables", slots: Slots, specs: Sequence[Node], columns: BodyColumns | None) -> None:
        """Take note of body rows that were written or rewritten. There are `columns` if their shapes were built."""

    def on_added(self, tables: "Tables", specs: Sequence[Node]) -> None:
        """Finish an addition, once all of its nodes are in."""

    def on_freeing(self, tables: "Tables", entry: Entry) -> None:
        """Let go of what refers to a slot that is about to be freed."""

    def on_settings(self, tables: "Tables") -> None:
        """Follow a change of the world's settings."""

    def on_restart(self, tables: "Tables") -> None:
        """Make the edit for which one of its kernels raised RestartStepError, if one did."""

    def after_step(self, tables: "Tables") -> None:
        """Do what a step has left for Python. It is called only if the `step_flag` is set."""

    def joints_on(self, tables: "Tables", slots: Sequence[int]) -> list[Entry]:
        """Return those of its nodes, in the scene, that name any of these as an end. They go when that does."""
        return []

    def explode(self, tables: "Tables", blast: Blast) -> None:
        """Let a blast act on its nodes."""

    def raycast(self, tables: "Tables", origin: Floats, direction: Floats, nearest: RayHit | None) -> RayHit | None:
        """Return the nearer of `nearest` and a ray's first hit on what it has that is no collider."""
        return nearest

    def totals(self, tables: "Tables") -> Totals:
        """Return its nodes' part of the world's energy and momentum."""
        return Totals()

    def moving_slots(self, tables: "Tables") -> list[int]:
        """Return the slots of its bodies that move, and are not solids."""
        return []

    def view(self, tables: "Tables") -> View | None:
        """Return a copy of what is needed to draw its nodes, beyond their specs and poses."""
        return None
