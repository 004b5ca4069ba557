"""Answers questions about a world as it stands. Nothing here changes what the next step does."""

import functools
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from physics.collision.raycast import cast_ray
from physics.core import bodies
from physics.core.bursts import showing
from physics.core.registry import Entry
from physics.core.system import Reader, Totals
from physics.core.tables import Tables
from physics.dynamics.layout import MANIFOLD_POINTS
from physics.frame import ContactPoints, Frame, RayHit
from physics.geometry.arrays import Floats
from physics.model.bodies import Solid
from physics.model.key_paths import unknown_key
from physics.model.keys import keys_of
from physics.model.nodes import Node
from physics.state import DYNAMIC, KINEMATIC, NONE, STATIC


def motion_readouts(*keys: str) -> dict[str, Reader]:
    """Return readers for some of `position`, `rotation`, `orientation`, `velocity` and `angular_velocity`."""
    return {key: functools.partial(_motion, key=key) for key in keys}


def _motion(tables: Tables, entry: Entry, key: str) -> Floats:
    return bodies.motion(tables.store, entry.slot, key)


POSE_READOUTS: Final = motion_readouts("position", "orientation", "rotation")


def value_of(tables: Tables, entry: Entry, key: str) -> Any:
    """Return a key or a read-out of a node. Where the engine has a live value, that is given."""
    readouts = tables.system_of(entry.spec).readouts[type(entry.spec)]
    reader = readouts.get(key)
    if reader is None and entry.is_part:
        reader = tables.system_of(tables.owner_of(entry.slot).spec).part_readouts.get(key)
    if reader is not None:
        return reader(tables, entry)
    if key not in keys_of(type(entry.spec)):
        raise unknown_key(key, [*(keys_of(type(entry.spec)) | dict.fromkeys(readouts))], entry.spec.name)
    return getattr(entry.spec, key)


def totals_readouts(totals_of: Callable[[Tables, Entry], Totals]) -> dict[str, Reader]:
    """Return the readers of a node's energies and momentum."""
    keys = ("kinetic_energy", "potential_energy", "energy", "momentum")
    return {key: functools.partial(_part_of_totals, totals_of, key) for key in keys}


def _part_of_totals(totals_of: Callable[[Tables, Entry], Totals], key: str, tables: Tables, entry: Entry) -> Any:
    return getattr(totals_of(tables, entry), key)


def _totals(tables: Tables) -> Totals:
    return sum((system.totals(tables) for system in tables.systems), Totals())


WORLD_READOUTS: Final[Mapping[str, Callable[[Tables], Any]]] = {
    "kinetic_energy": lambda tables: _totals(tables).kinetic_energy,
    "potential_energy": lambda tables: _totals(tables).potential_energy,
    "energy": lambda tables: _totals(tables).energy,
    "momentum": lambda tables: _totals(tables).momentum,
}


def raycast(tables: Tables, origin: Floats, direction: Floats, through_glass: bool) -> RayHit | None:
    """Return the first surface along a ray whose direction is of unit length."""
    (query,), nearest = tables.store.reset("queries", 1), None
    query["origin"], query["direction"], query["through_glass"] = origin, direction, through_glass
    tables.plan(cast_ray)()
    if query["index"] != NONE:
        name, distance = tables.registry.by_slot[int(query["index"])].spec.name, float(query["distance"])
        nearest = RayHit(name, origin + direction * distance, query["direction"] + 0.0, distance)
    for system in tables.systems:
        nearest = system.raycast(tables, origin, direction, nearest)
    return nearest


def contact_points(tables: Tables) -> ContactPoints:
    """Return the points that carried a force in the last step, or when their bodies froze."""
    contacts, rows = tables.store["contacts"], tables.store["bodies"]
    slots = np.stack([contacts["body_a"], contacts["body_b"]], axis=1).astype(np.int64)
    counts = np.where(rows["changed"][slots].any(axis=1), 0, contacts["count"])
    forces = contacts["points"]["mean_force"]
    chosen, points = np.nonzero((np.arange(MANIFOLD_POINTS) < counts[:, None]) & (forces > 0))
    where = rows["center"][slots[chosen, 0]] + contacts["points"]["arm_a"][chosen, points]
    return ContactPoints(slots[chosen], where, 0.0 - contacts["normal"][chosen], forces[chosen, points].astype(float))


def moving_solids(tables: Tables) -> tuple[NDArray[np.object_], NDArray[np.int64], Floats]:
    """Return the names, slots and motion of the solids that can move, in the scene's order.

    A row of motion is position, quaternion, velocity and angular velocity. A part goes by its owner's name.
    """
    (names, slots), rows = tables.registry.cached(_solids, tables, of_looks=False), tables.store["bodies"]
    least_mode = np.where(rows["owner"][slots] == NONE, KINEMATIC, STATIC)
    chosen = (rows["motion_type"][slots] >= least_mode) | rows["parked"][slots]
    names, slots = names[chosen], slots[chosen]
    motions = (rows[field][slots] for field in ("orientation", "velocity", "spin"))
    return names, slots, np.hstack([bodies.positions(tables.store, slots), *motions])


def _solids(tables: Tables) -> tuple[NDArray[np.object_], NDArray[np.int64]]:
    solids = [entry for entry in tables.registry.by_slot.values() if isinstance(entry.spec, Solid)]
    names = [(tables.owner_of(entry.slot) if entry.is_part else entry).spec.name for entry in solids]
    return np.array(names, object), np.array([entry.slot for entry in solids], np.int64)


def moving_bodies(tables: Tables) -> tuple[tuple[str, ...], Floats]:
    """Return the names and motion of all bodies that can move. One that is no solid is given by its centre of mass."""
    (names, table), registry, rows = _moving_wholes(tables), tables.registry, tables.store["bodies"]
    if not (slots := [slot for system in tables.systems for slot in system.moving_slots(tables)]):
        return names, table
    others = np.hstack([rows[field][slots] for field in ("center", "orientation", "velocity", "spin")])
    names = (*names, *(registry.by_slot[slot].spec.name for slot in slots))
    places = {name: place for place, name in enumerate(registry.specs)}
    order = sorted(range(len(names)), key=lambda row: places.get(names[row], len(places)))
    return tuple(names[row] for row in order), np.vstack([table, others])[order]


def _moving_wholes(tables: Tables) -> tuple[tuple[str, ...], Floats]:
    """Return the moving solids, with one row for all the parts of an owner. That has the first part's turn."""
    (names, slots, table), rows = moving_solids(tables), tables.store["bodies"]
    owners, masses = rows["owner"][slots], rows["mass"][slots, None]
    if (owners == NONE).all():
        return tuple(names), table
    starts = np.flatnonzero((owners == NONE) | (np.diff(owners, prepend=NONE) != 0))
    sums = np.add.reduceat(masses * np.hstack([rows["center"][slots], rows["velocity"][slots]]), starts)
    means, table = sums / np.add.reduceat(masses, starts), table[starts]
    table[:, [0, 1, 2, 7, 8, 9]] = np.where(owners[starts, None] == NONE, table[:, [0, 1, 2, 7, 8, 9]], means)
    return tuple(names[starts]), table


def frame(tables: Tables, caption: str, with_views: bool = True) -> Frame:
    """Return a copy of all that is needed to draw the world."""
    systems = tables.systems if with_views else ()
    views = {type(view): view for system in systems if (view := system.view(tables))}  # They may lay out.
    rows = tables.store["bodies"]
    return Frame(
        time=float(tables.store["time"]),
        nodes=shown_nodes(tables),
        generations=rows["generation"].copy(),
        centers=_packed(rows["center"]),
        orientations=_packed(rows["orientation"]),
        offsets=_packed(rows["offset"]),
        velocities=_packed(rows["velocity"]),
        movable=(rows["motion_type"] == DYNAMIC) | rows["parked"],
        frozen=rows["frozen"] | rows["parked"],
        islands=rows["island"].astype(np.int64),
        caption=caption,
        views=views,
        bursts=showing(tables),
    )


def shown_nodes(tables: Tables) -> Mapping[int, Node]:
    """Return the specs that are drawn, by slot: the same object until an edit may change a shape or a look."""
    return tables.registry.cached(_shown, tables)


def _shown(tables: Tables) -> Mapping[int, Node]:
    return MappingProxyType(tables.registry.shown())


def _packed(vectors: Floats) -> Floats:
    """Copy a column of vectors. NumPy does that faster if it sees each as one item."""
    items = vectors.view(f"V{vectors.shape[1] * vectors.itemsize}")
    return items.copy().view(vectors.dtype)
