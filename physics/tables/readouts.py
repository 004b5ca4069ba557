"""Answers questions about a world as it stands. Nothing here changes what the next step does."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from physics.collision.rays import cast_ray
from physics.dynamics.layout import MANIFOLD_POINTS
from physics.frame import ContactPoints, Floats, Frame, RayHit, Ties
from physics.geometry.rotations import matrix_of
from physics.jit.plan import Plan
from physics.model.bodies import Dummy, Path, Rigid
from physics.model.fields import ForceField, GateField, WindField
from physics.model.fracture import Fracture
from physics.model.joints import (
    BallJoint,
    CylindricalJoint,
    DistanceJoint,
    FixedJoint,
    HingeJoint,
    PathJoint,
    PrismaticJoint,
    WheelJoint,
)
from physics.model.keys import keys_of
from physics.model.nodes import Node, RigidJoint
from physics.model.ragdolls import LIMIT_KEYS, Ragdoll
from physics.model.water import Water
from physics.paths import unknown_key
from physics.state import ABSENT, FAR, MOVABLE, NONE
from physics.tables import joints, pieces, ragdolls, soft_readouts
from physics.tables.registry import Entry, Registry
from physics.tables.water import Waters
from physics.water.immersion import read_out_fluids


class Readouts:
    def __init__(self, registry: Registry) -> None:
        self.registry, self._store = registry, registry.store
        self.waters = Waters(registry)
        self._cast_ray, self._read_fluids = Plan(self._store, cast_ray), Plan(self._store, read_out_fluids)

    def get(self, entry: Entry, key: str) -> Any:
        """A key or a read-out of a node. Where the engine has a live value, that is given."""
        if (live := LIVE[type(entry.spec)].get(key)) is not None:
            return live(self, entry)
        if key in LIMIT_KEYS and entry.is_part and isinstance(entry.spec, Rigid):
            return self.bone_limit(entry, key)
        if key not in keys_of(type(entry.spec)):
            raise unknown_key(key, readable_keys(entry.spec), entry.spec.name)
        return getattr(entry.spec, key)

    def column(self, entry: Entry, field: str) -> Any:
        value = self._store["bodies"][field][entry.slot]
        return value.copy() if value.shape else value.item()

    def fluids(self, entry: Entry) -> Any:
        (query,) = self._store.reset("queries", 1)
        query["index"] = entry.slot
        self._read_fluids()
        return query

    def kinetic_energy(self, entry: Entry) -> float:
        velocity, weight = self.column(entry, "velocity"), entry.blueprint.weight
        spin = self.column(entry, "spin") @ matrix_of(self.column(entry, "orientation"))
        return float(weight.mass * velocity @ velocity + spin @ weight.inertia @ spin) / 2

    def gate_times(self, entry: Entry, which: int) -> dict[str, float]:
        return {name: times[which] for name, times in self.registry.gate_times(entry).items() if times[which] < FAR}

    def raycast(self, origin: Floats, direction: Floats, through_glass: bool) -> RayHit | None:
        """`direction` is of unit length."""
        return soft_readouts.raycast(
            self.registry, origin, direction, self._hit_solid(origin, direction, through_glass)
        )

    def _hit_solid(self, origin: Floats, direction: Floats, through_glass: bool) -> RayHit | None:
        (query,) = self._store.reset("queries", 1)
        query["origin"], query["direction"], query["through_glass"] = origin, direction, through_glass
        self._cast_ray()
        if query["index"] == NONE:
            return None
        distance = float(query["distance"])
        return RayHit(
            self.registry.by_slot[int(query["index"])].spec.name,
            origin + direction * distance,
            query["direction"] + 0.0,
            distance,
        )

    def contact_points(self) -> ContactPoints:
        contacts, bodies = self._store["contacts"], self._store["bodies"]
        slots = np.stack([contacts["body_a"], contacts["body_b"]], axis=1).astype(np.int64)
        counts = np.where(bodies["changed"][slots].any(axis=1), 0, contacts["count"])
        forces = contacts["points"]["mean_force"]
        rows, points = np.nonzero((np.arange(MANIFOLD_POINTS) < counts[:, None]) & (forces > 0))
        where = bodies["center"][slots[rows, 0]] + contacts["points"]["arm_a"][rows, points]
        return ContactPoints(slots[rows], where, 0.0 - contacts["normal"][rows], forces[rows, points].astype(float))

    def moving(self) -> tuple[NDArray[np.object_], NDArray[np.int64], Floats]:
        """The solids that can move: names, slots, and rows of position, quaternion, velocity and angular velocity."""
        (names, slots), rows = self.registry.moving(), self._store["bodies"]
        columns = [
            self.registry.positions(slots),
            *(rows[field][slots] for field in ("orientation", "velocity", "spin")),
        ]
        return names, slots, np.hstack(columns)

    def moving_bodies(self) -> tuple[tuple[str, ...], Floats]:
        """The same with one row for a ragdoll, a rope or a cloth, at its centre of mass."""
        return soft_readouts.with_soft_rows(self.registry, *self._moving_solids())

    def _moving_solids(self) -> tuple[tuple[str, ...], Floats]:
        """A ragdoll has its root's turn."""
        (names, slots, table), rows = self.moving(), self._store["bodies"]
        figures, masses = rows["figure"][slots], rows["mass"][slots, None]
        if (figures == NONE).all():
            return tuple(names), table
        starts = np.flatnonzero((figures == NONE) | (np.diff(figures, prepend=NONE) != 0))
        sums = np.add.reduceat(masses * np.hstack([rows["center"][slots], rows["velocity"][slots]]), starts)
        means, table = sums / np.add.reduceat(masses, starts), table[starts]
        table[:, [0, 1, 2, 7, 8, 9]] = np.where(figures[starts, None] == NONE, table[:, [0, 1, 2, 7, 8, 9]], means)
        return tuple(names[starts]), table

    def joint(self, entry: Entry) -> Any:
        return joints.row_of(self._store, entry.slot)

    def load(self, entry: Entry, field: str) -> Floats:
        row = self.joint(entry)
        return np.array(row[field] if row["enabled"] and not row["broken"] else np.zeros(3))

    def over_bones(self, entry: Entry, key: str) -> Any:
        return np.array([self.get(self.registry.by_slot[slot], key) for slot in entry.bones])

    def bone_limit(self, entry: Entry, key: str) -> Any:
        return getattr(self.registry.parts.get(entry.spec.name + ragdolls.JOINT_SUFFIX), key, None)

    def _ties(self) -> Ties:
        rows, bodies = self._store["joints"], self._store["bodies"]
        ends = np.stack([rows["a"], rows["b"]], axis=1).astype(np.int64)
        present = (ends == NONE) | (bodies["mode"][ends] != ABSENT)
        chosen = rows["enabled"] & ~rows["broken"] & present.all(axis=1)
        anchors = (
            np.stack([rows["anchor_a"], rows["anchor_b"]], axis=1) - bodies["offset"][ends] * (ends != NONE)[..., None]
        )
        axes = matrix_of(rows["frame_b"][chosen])[..., 0]
        return Ties(rows["slot"][chosen].astype(np.int64), ends[chosen], anchors[chosen], axes, rows["force"][chosen])

    def frame(self, time: float, caption: str) -> Frame:
        bodies = self._store["bodies"]
        nodes, figures = self.registry.looks()
        entries = np.append(self._store["first_entries"], np.inf)[bodies["gate"]]
        return Frame(
            time=time,
            nodes=nodes,
            generations=bodies["generation"].copy(),
            centers=_packed(bodies["center"]),
            orientations=_packed(bodies["orientation"]),
            offsets=_packed(bodies["offset"]),
            velocities=_packed(bodies["velocity"]),
            movable=(bodies["mode"] == MOVABLE) | bodies["parked"],
            frozen=bodies["frozen"] | bodies["parked"],
            islands=bodies["island"].astype(np.int64),
            rises=bodies["rise"].copy(),
            gate_times=np.where(entries < FAR, entries, np.nan),
            caption=caption,
            ties=self._ties(),
            figures=figures,
            water=self.waters.picture(),
            softs=soft_readouts.shapes(self.registry),
            pins=soft_readouts.pin_shapes(self.registry),
        )


def _packed(vectors: Floats) -> Floats:
    """A copy. NumPy copies a column of vectors faster if it sees each as one item."""
    items = vectors.view(f"V{vectors.shape[1] * vectors.itemsize}")
    return items.copy().view(vectors.dtype)


def readable_keys(spec: Node) -> list[str]:
    return list(dict.fromkeys([*keys_of(type(spec)), *LIVE[type(spec)]]))


Reader = Callable[[Readouts, Entry], Any]


def _each(reader: Callable[[Readouts, Entry, str], Any], *keys: str) -> dict[str, Reader]:
    return {key: functools.partial(reader, key=key) for key in keys}  # type: ignore[call-arg]


def _motion(world: Readouts, entry: Entry, key: str) -> Floats:
    return world.registry.motion(entry.slot, key)


def _placing(world: Readouts, entry: Entry, key: str) -> Any:
    assert isinstance(entry.spec, RigidJoint)
    value = joints.placing_now(world.registry.store, world.joint(entry), entry.spec)[key]
    return value if value is None else np.array(value)


def _total(world: Readouts, entry: Entry, key: str) -> Any:
    total = world.over_bones(entry, key).sum(axis=0)
    return total if total.shape else total.item()


def _of_registry(reader: soft_readouts.Reader) -> Reader:
    return lambda world, entry: reader(world.registry, entry)


_POSE: Final = _each(_motion, "position", "orientation", "rotation")
_MOTION: Final[dict[str, Reader]] = _each(_motion, "velocity", "angular_velocity") | {
    "speed": lambda world, entry: float(np.linalg.norm(world.column(entry, "velocity"))),
}
_JOINT: Final[dict[str, Reader]] = _each(_placing, "anchor", "axis") | {
    "broken": lambda world, entry: bool(world.joint(entry)["broken"]),
    "force": lambda world, entry: world.load(entry, "force"),
    "torque": lambda world, entry: world.load(entry, "torque"),
}
_ANGLE: Final[dict[str, Reader]] = {"angle": lambda world, entry: math.degrees(world.joint(entry)["angle"])}
_TRAVEL: Final[dict[str, Reader]] = {"travel": lambda world, entry: joints.travel_of(world.joint(entry))}
_RAGDOLL: Final[dict[str, Reader]] = _each(_total, "kinetic_energy", "volume", "buoyant_force", "drag_force") | {
    "mass": lambda world, entry: float(f"{_total(world, entry, 'mass'):.14g}"),
    "position": lambda world, entry: ragdolls.position_of(world.registry, entry),
    "center_of_mass": lambda world, entry: ragdolls.mean_of(world.registry, entry, "center"),
    "velocity": lambda world, entry: ragdolls.velocity_of(world.registry, entry),
    "speed": lambda world, entry: float(np.linalg.norm(ragdolls.velocity_of(world.registry, entry))),
    "frozen": lambda world, entry: bool(world.over_bones(entry, "frozen").all()),
    "submerged": lambda world, entry: float(
        np.average(world.over_bones(entry, "submerged"), weights=world.over_bones(entry, "volume"))
    ),
    "bones": lambda world, entry: tuple(world.registry.by_slot[slot].spec.name for slot in entry.bones),
    "animations": lambda _, entry: entry.figure and entry.figure.animations,
}
_RIGID: Final[dict[str, Reader]] = {
    "mass": lambda _, entry: entry.blueprint.weight.mass,
    "volume": lambda world, entry: world.column(entry, "volume"),
    # Rounded, so that a density reads back as it was set.
    "density": lambda world, entry: float(f"{entry.blueprint.weight.mass / world.column(entry, 'volume'):.14g}"),
    "center_of_mass": lambda _, entry: entry.blueprint.weight.center.copy(),
    "inertia": lambda _, entry: entry.blueprint.weight.inertia.copy(),
    "frozen": lambda world, entry: world.column(entry, "frozen") or world.column(entry, "parked"),
    "parked": lambda world, entry: world.column(entry, "parked"),
    "kinetic_energy": Readouts.kinetic_energy,
    "submerged": lambda world, entry: min(
        float(world.fluids(entry)["immersion"]["submerged"]) / world.column(entry, "volume"), 1.0
    ),
    "buoyant_force": lambda world, entry: world.fluids(entry)["immersion"]["lift"] + 0.0,
    "drag_force": lambda world, entry: world.fluids(entry)["drag_force"] + 0.0,
}
_FRACTURE: Final[dict[str, Reader]] = {
    "broken": lambda _, entry: bool(entry.pieces),
    "pieces": lambda world, entry: tuple(piece.spec.name for piece in pieces.pieces_of(world.registry, entry)),
    "frozen": lambda world, entry: all(
        _RIGID["frozen"](world, own) for own in (pieces.pieces_of(world.registry, entry) if entry.pieces else [entry])
    ),
}
LIVE: Final[Mapping[type[Node], Mapping[str, Reader]]] = {
    Rigid: _POSE | _MOTION | _RIGID,
    Fracture: _POSE | _MOTION | _RIGID | _FRACTURE,
    Dummy: _POSE | _MOTION,
    Water: _POSE,
    Path: _POSE,
    WindField: _POSE,
    ForceField: _POSE,
    Ragdoll: _POSE | _RAGDOLL,
    FixedJoint: _JOINT,
    HingeJoint: _JOINT | _ANGLE,
    BallJoint: _JOINT | _ANGLE,
    PrismaticJoint: _JOINT | _TRAVEL,
    CylindricalJoint: _JOINT | _ANGLE | _TRAVEL,
    WheelJoint: _JOINT | _ANGLE | _TRAVEL,
    DistanceJoint: _JOINT | _TRAVEL | _each(_placing, "anchor_b"),
    PathJoint: _JOINT | _TRAVEL,
    **{kind: {key: _of_registry(read) for key, read in own.items()} for kind, own in soft_readouts.READERS.items()},
    GateField: _POSE
    | {
        "entered": lambda world, entry: world.gate_times(entry, 0),
        "left": lambda world, entry: world.gate_times(entry, 1),
    },
}
