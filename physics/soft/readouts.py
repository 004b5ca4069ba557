"""Answers questions about ropes, cloths and pins. Nothing here changes what the next step does."""

import math
from collections.abc import Mapping
from typing import Final

import numpy as np

from physics.core.queries import motion_readouts, totals_readouts
from physics.core.registry import Entry
from physics.core.system import Reader, Totals
from physics.core.tables import Tables
from physics.frame import RayHit
from physics.geometry.arrays import Floats, dots, lengths, unit
from physics.model.soft import Cloth, Rope
from physics.soft import pins, rows
from physics.soft.mesh import rest_length
from physics.soft.view import PinShape, SoftShape, SoftView
from physics.state import DYNAMIC


def view(tables: Tables) -> SoftView:
    """Return a copy of the enabled ropes and cloths, and of the pins that hold."""
    shapes, pin_shapes, by_slot = {}, {}, tables.registry.by_slot
    for entry in map(by_slot.__getitem__, tables.store["softs"]["body"].tolist()):
        if entry.spec.enabled:
            mesh = rows.parts_of(entry)[1]
            shapes[entry.slot] = SoftShape(_particles(tables, entry), mesh.elements, mesh.uvs, mesh.origins)
    for entry in map(by_slot.__getitem__, tables.store["pins"]["slot"].tolist()):
        if pins.holds(tables.store, entry):
            held = pins.attachments_of(entry)
            pin_shapes[entry.slot] = PinShape(held.soft, held.particles, held.body, _force(tables, entry))
    return SoftView(shapes, pin_shapes)


def raycast(tables: Tables, origin: Floats, direction: Floats, nearest: RayHit | None) -> RayHit | None:
    """Return the nearer of `nearest` and the first rope or cloth along a ray whose direction has unit length."""
    for row in tables.store["softs"]:
        entry = tables.registry.by_slot[int(row["body"])]
        middle = (row["low"] + row["high"]) / 2
        radius = float(row["radius"])
        passes_by = lengths(np.cross(middle - origin, direction)) > lengths(row["high"] - middle) + radius
        if passes_by or tables.store["bodies"]["motion_type"][entry.slot] != DYNAMIC:
            continue
        mesh = rows.parts_of(entry)[1]
        corners = (_particles(tables, entry) - origin)[mesh.elements]
        with np.errstate(all="ignore"):
            distances, normals = (_raycast_segments if mesh.is_rope else _raycast_triangles)(corners, direction, radius)
        distances = np.where(distances > 0, distances, math.inf)
        if (distance := float(distances.min(initial=math.inf))) < (nearest.distance if nearest else math.inf):
            nearest = RayHit(
                entry.spec.name, origin + direction * distance, unit(normals[distances.argmin()]) + 0.0, distance
            )
    return nearest


def _raycast_segments(ends: Floats, direction: Floats, radius: float) -> tuple[Floats, Floats]:
    """Return where a ray enters a sphere around each segment's closest point to it, and the normals. NaN is a miss."""
    flat = ends - (ends @ direction)[..., None] * direction
    along = flat[:, 1] - flat[:, 0]
    shares = np.where(dots(along, along) > 1e-20, -dots(flat[:, 0], along) / dots(along, along), 0.0).clip(0, 1)
    centers = ends[:, 0] + (ends[:, 1] - ends[:, 0]) * shares[:, None]
    distances = centers @ direction - np.sqrt(radius**2 - lengths(flat[:, 0] + along * shares[:, None]) ** 2)
    return distances, direction * distances[:, None] - centers


def _raycast_triangles(corners: Floats, direction: Floats, radius: float) -> tuple[Floats, Floats]:
    """Return where a ray hits each triangle of the middle surface, which is the one that is drawn, and the normals."""
    sides = np.cross(corners, np.roll(corners, -1, axis=1))
    turns, normals = sides @ direction, sides.sum(axis=1)
    facing = normals @ direction
    inside = (turns / facing[:, None]).min(axis=1) >= -1e-9
    return np.where(inside, dots(corners[:, 0], normals) / facing, math.nan), normals * -np.sign(facing)[:, None]


def _particles(tables: Tables, entry: Entry) -> Floats:
    return np.array(rows.rows_in(tables.store, entry.slot)["position"])


def totals_of_soft(tables: Tables, entry: Entry) -> Totals:
    """Return a rope's or a cloth's energy, that of its stretch included, and its momentum."""
    store = tables.store
    soft, own = rows.row_of(store, entry.slot), rows.rows_in(store, entry.slot)
    gravity = store["settings"]["gravity"] * store["bodies"]["gravity_scale"][entry.slot]
    stretch = Totals(potential_energy=float(soft["strain_energy"]) * bool(soft["stiffness"] > 0))
    return Totals.of_points(own["mass"], own["position"], own["velocity"], gravity) + stretch


def _force(tables: Tables, entry: Entry) -> Floats:
    return np.array(pins.row_of(tables.store, entry.slot)["force"] if pins.holds(tables.store, entry) else np.zeros(3))


def _length(_: Tables, entry: Entry) -> float:
    assert isinstance(entry.spec, Rope)
    return rest_length(entry.spec)


_SOFT: Final[dict[str, Reader]] = {
    **motion_readouts("position", "rotation", "orientation", "velocity"),
    "speed": lambda tables, entry: float(lengths(tables.store["bodies"]["velocity"][entry.slot])),
    "center_of_mass": lambda tables, entry: tables.store["bodies"]["center"][entry.slot].copy(),
    **totals_readouts(totals_of_soft),
    "particles": _particles,
    "frozen": lambda tables, entry: any(tables.store["bodies"][key][entry.slot] for key in ("frozen", "parked")),
    "broken": lambda _, entry: rows.parts_of(entry)[1].has_parted,
}
SOFT_READOUTS: Final[Mapping[type, Mapping[str, Reader]]] = {
    Rope: _SOFT
    | {"length": _length, "tension": lambda tables, entry: float(rows.row_of(tables.store, entry.slot)["tension"])},
    Cloth: _SOFT | {"triangles": lambda _, entry: rows.parts_of(entry)[1].elements.copy()},
}
PIN_READOUTS: Final[Mapping[str, Reader]] = {
    "anchor": lambda tables, entry: pins.anchor_of(tables.store, entry),
    "broken": lambda tables, entry: bool(pins.row_of(tables.store, entry.slot)["broken"]),
    "force": _force,
}
