"""Answers questions about a world as it stands. Nothing here changes what the next step does."""

from collections.abc import Callable, Mapping
from typing import Any, Final

import numpy as np

from physics.collision.rays import cast_ray
from physics.frame import ContactPoints, Floats, Frame, RayHit, Ties
from physics.geometry.rotations import euler_of, matrix_of
from physics.jit.plan import Plan
from physics.model.bodies import Dummy, Rigid, Water
from physics.model.fields import GateField
from physics.model.keys import keys_of
from physics.model.nodes import Node
from physics.paths import unknown_key
from physics.state import FAR, MANIFOLD_POINTS, MOVABLE, NONE
from physics.tables.registry import Entry, Registry
from physics.water.immersion import read_out_fluids


class Readouts:
    def __init__(self, registry: Registry) -> None:
        self.registry, self._store = registry, registry.store
        self._store.resize("queries", 1)
        self._query = self._store["queries"][0]
        self._cast_ray, self._read_fluids = Plan(self._store, cast_ray), Plan(self._store, read_out_fluids)

    def get(self, entry: Entry, key: str) -> Any:
        """A key or a read-out of a node. Where the engine has a live value, that is given."""
        if (live := LIVE[type(entry.spec)].get(key)) is not None:
            return live(self, entry)
        if key not in keys_of(type(entry.spec)):
            raise unknown_key(key, readable_keys(entry.spec), entry.spec.name)
        return getattr(entry.spec, key)

    def column(self, entry: Entry, field: str) -> Any:
        value = self._store["bodies"][field][entry.slot]
        return value.copy() if value.shape else value.item()

    def fluids(self, entry: Entry) -> Any:
        self._query["index"] = entry.slot
        self._read_fluids()
        return self._query

    def kinetic_energy(self, entry: Entry) -> float:
        velocity, weight = self.column(entry, "velocity"), entry.blueprint.weight
        spin = self.column(entry, "spin") @ matrix_of(self.column(entry, "orientation"))
        return float(weight.mass * velocity @ velocity + spin @ weight.inertia @ spin) / 2

    def gate_times(self, entry: Entry, which: int) -> dict[str, float]:
        return {name: times[which] for name, times in self.registry.gate_times(entry).items() if times[which] < FAR}

    def water_height(self, entry: Entry) -> float:
        return float(self.column(entry, "center")[1] + self.column(entry, "rise"))

    def raycast(self, origin: Floats, direction: Floats, through_glass: bool) -> RayHit | None:
        """`direction` is of unit length."""
        query = self._query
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

    def frame(self, time: float, caption: str) -> Frame:
        bodies = self._store["bodies"]
        entries = np.append(self._store["first_entries"], np.inf)[bodies["gate"]]
        return Frame(
            time=time,
            nodes=self.registry.looks(),
            generations=bodies["generation"].copy(),
            centers=bodies["center"].copy(),
            orientations=bodies["orientation"].copy(),
            offsets=bodies["offset"].copy(),
            velocities=bodies["velocity"].copy(),
            movable=(bodies["mode"] == MOVABLE) | bodies["parked"],
            frozen=bodies["frozen"] | bodies["parked"],
            islands=bodies["island"].astype(np.int64),
            rises=bodies["rise"].copy(),
            gate_times=np.where(entries < FAR, entries, np.nan),
            caption=caption,
            ties=Ties(np.zeros(0, int), np.zeros((0, 2), int), np.zeros((0, 2, 3)), np.zeros((0, 3)), np.zeros((0, 3))),
            figures={},
        )


def readable_keys(spec: Node) -> list[str]:
    return list(dict.fromkeys([*keys_of(type(spec)), *LIVE[type(spec)]]))


Reader = Callable[[Readouts, Entry], Any]

_POSE: Final[dict[str, Reader]] = {
    "position": lambda world, entry: world.registry.positions(entry.slot),
    "orientation": lambda world, entry: world.column(entry, "orientation"),
    "rotation": lambda world, entry: np.array(euler_of(world.column(entry, "orientation"))),
}
_MOTION: Final[dict[str, Reader]] = {
    "velocity": lambda world, entry: world.column(entry, "velocity"),
    "angular_velocity": lambda world, entry: world.column(entry, "spin"),
    "speed": lambda world, entry: float(np.linalg.norm(world.column(entry, "velocity"))),
}
_RIGID: Final[dict[str, Reader]] = {
    "mass": lambda _, entry: entry.blueprint.weight.mass,
    "volume": lambda _, entry: entry.blueprint.weight.volume,
    # Rounded, so that a density reads back as it was set.
    "density": lambda _, entry: float(f"{entry.blueprint.weight.mass / entry.blueprint.weight.volume:.14g}"),
    "center_of_mass": lambda _, entry: entry.blueprint.weight.center.copy(),
    "inertia": lambda _, entry: entry.blueprint.weight.inertia.copy(),
    "frozen": lambda world, entry: world.column(entry, "frozen") or world.column(entry, "parked"),
    "parked": lambda world, entry: world.column(entry, "parked"),
    "kinetic_energy": Readouts.kinetic_energy,
    "submerged": lambda world, entry: min(
        float(world.fluids(entry)["immersion"]["submerged"]) / entry.blueprint.weight.volume, 1.0
    ),
    "buoyant_force": lambda world, entry: world.fluids(entry)["immersion"]["lift"] + 0.0,
    "drag_force": lambda world, entry: world.fluids(entry)["drag_force"] + 0.0,
}
LIVE: Final[Mapping[type[Node], Mapping[str, Reader]]] = {
    Rigid: _POSE | _MOTION | _RIGID,
    Dummy: _POSE | _MOTION,
    Water: _POSE,
    GateField: _POSE
    | {
        "entered": lambda world, entry: world.gate_times(entry, 0),
        "left": lambda world, entry: world.gate_times(entry, 1),
    },
}
