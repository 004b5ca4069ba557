"""Writes ropes and cloths into their tables, and reads them back as they stand."""

from typing import Any, Final

import numpy as np

from physics.core import bodies
from physics.core.registry import Entry
from physics.geometry.arrays import Floats, lengths
from physics.geometry.rotations import conjugate, quaternion_of, rotate
from physics.jit.gather_scatter import FIRST_LIVE_ROW
from physics.jit.store import Store
from physics.model.soft import Cloth, Rope
from physics.soft import constraint_rows
from physics.soft.mesh import SoftMesh, rest_length, starting_state
from physics.soft.sheets import sheets_of
from physics.state import ABSENT, DYNAMIC, NONE

_ENDS_ALLOWANCE: Final = 1.6  # A rope's ends are lighter than the rest, and need shorter steps.
# The fields of a body's row that are copied from keys of the same names.
_BODY_FIELDS: Final = ("gravity_scale", "drag", "drag_coefficient", "freezable", "freeze_speed", "mass")


def _index_of(store: Store, slot: int) -> int:
    return int((store["softs"]["body"] == slot).argmax())


def row_of(store: Store, slot: int) -> Any:
    """Return the row of `softs` of the soft in a slot."""
    return store["softs"][_index_of(store, slot)]


def rows_in(store: Store, slot: int, table: str = "particles") -> Any:
    """Return a soft's own rows of a table."""
    first, last = row_of(store, slot)[table].tolist()
    return store[table][first:last]


def parts_of(entry: Entry) -> tuple[Rope | Cloth, SoftMesh]:
    """Return a soft's spec and its mesh."""
    assert isinstance(entry.spec, Rope | Cloth) and entry.data
    return entry.spec, entry.data


def add(store: Store, entry: Entry) -> None:
    """Give a rope or a cloth its row, and lay it out."""
    # The first rows are for the lanes that are not in use.
    store.resize("particles", max(len(store["particles"]), FIRST_LIVE_ROW))
    row = store.extend("softs", 1)[1][0]
    row["body"], row["is_rope"] = entry.slot, parts_of(entry)[1].is_rope
    for table in ("particles", "elements", "links", "bends", "pins", "tethers"):
        row[table] = (len(store[table]),) * 2
    lay_out(store, entry)


def remove(store: Store, slot: int) -> None:
    """Remove a soft's row, and its particles, elements and constraints."""
    for table in ("elements", "links", "bends", "particles"):
        replace_rows(store, slot, table, store[table][:0])
    store.delete("softs", _index_of(store, slot))
    store["soft_work"] = store["group_searches"]["last"] = 0  # With no soft left, no stage would.


def lay_out(store: Store, entry: Entry) -> None:
    """Write a soft's particles and constraints as its spec has them at the start."""
    spec, mesh = parts_of(entry)
    positions, velocities = starting_state(spec, mesh)
    row = row_of(store, entry.slot)
    row["grabbed"], row["load"], row["tension"], row["scale"] = NONE, 0.0, 0.0, 1.0
    store["bodies"]["orientation"][entry.slot] = quaternion_of(spec.rotation)
    write_mesh(store, entry, positions, velocities)
    write_keys(store, entry)
    # Its origin is carried along with its centre of mass.
    body = store["bodies"][entry.slot]
    body["offset"] = rotate(conjugate(body["orientation"]), body["center"] - spec.position)
    if isinstance(spec, Rope) and (spec.stiffness or spec.pose):
        row["scale"] = row["wanted_scale"]
    elif isinstance(spec, Rope):
        # One that cannot stretch starts as long as it lies, and is wound in to its length.
        row["scale"] = lengths(np.diff(positions, axis=0)).sum() / mesh.sizes.sum()


def write_mesh(store: Store, entry: Entry, positions: Floats, velocities: Floats) -> None:
    """Write a soft's particles, elements, links and bends, with the particles in this state."""
    (spec, mesh), slot = parts_of(entry), entry.slot
    particles, topology = np.zeros(len(positions), store["particles"].dtype), constraint_rows.topology_of(store, mesh)
    particles["position"], particles["velocity"] = positions, velocities
    particles["mass"], particles["extent"] = constraint_rows.masses_of(spec, mesh), mesh.extents
    particles["rest"] = np.outer(np.append(0.0, mesh.sizes.cumsum()), (1, 0, 0)) if mesh.is_rope else mesh.layout
    sheets = sheets_of(mesh)
    particles["sheet"] = sheets.numbers
    replace_rows(store, slot, "particles", particles)
    row = row_of(store, slot)
    first = int(row["particles"]["first"])
    links = constraint_rows.link_rows(spec, mesh, topology, first)
    bends = constraint_rows.bend_rows(store, spec, mesh, first)
    elements = constraint_rows.element_rows(mesh, topology, first)
    elements["flipped"], row["sheet_count"] = sheets.flipped, sheets.numbers.max()
    for table, rows in (("elements", elements), ("links", links), ("bends", bends)):
        replace_rows(store, slot, table, rows)
    row["stretch_hertz"], row["least_hertz"], row["strain_factor"] = constraint_rows.small_step_needs(links, bends)
    if isinstance(spec, Rope):
        row["stretch_hertz"] *= _ENDS_ALLOWANCE
        row["bend_stiffness"], row["least_hertz"] = spec.bend_stiffness, constraint_rows.wire_hertz(spec, mesh)
    row["is_whole_cloth"] = not mesh.is_rope and mesh.is_in_one_piece
    row["size"] = mesh.sizes.sum() ** (1.0 if mesh.is_rope else 0.5)
    row["longest"] = lengths(np.diff(positions[topology.edges], axis=1)).max(initial=0.0)
    row["spacing"] = (mesh.sizes if mesh.is_rope else topology.rests).mean()


def write_keys(store: Store, entry: Entry) -> None:
    """Write the keys of a soft that need no new mesh, and wake it."""
    (spec, mesh), row, body = parts_of(entry), row_of(store, entry.slot), store["bodies"][entry.slot]
    for key in _BODY_FIELDS:
        body[key] = getattr(spec, key)
    body["motion_type"], body["share"] = DYNAMIC if spec.enabled and not body["parked"] else ABSENT, 0.0
    row["friction"], row["stiffness"] = spec.friction, constraint_rows.stiffness_of(spec)
    if isinstance(spec, Rope):
        row["radius"], row["self_collides"] = spec.radius, True
        row["wanted_scale"] = rest_length(spec) / mesh.sizes.sum()
    else:
        row["radius"], row["self_collides"], row["wanted_scale"] = spec.thickness / 2, spec.self_collision, 1.0
    refresh(store, entry.slot)


def refresh(store: Store, slot: int) -> None:
    """Wake a soft whose particles were edited, and bring its totals up to date."""
    row, body, particles = row_of(store, slot), store["bodies"][slot], rows_in(store, slot)
    shares = particles["mass"][:, None] / particles["mass"].sum()
    body["center"] = body["start_center"] = (particles["position"] * shares).sum(axis=0)
    body["velocity"] = (particles["velocity"] * shares).sum(axis=0)
    row["low"], row["high"] = particles["position"].min(axis=0), particles["position"].max(axis=0)
    row["fastest"] = max(row["fastest"], lengths(particles["velocity"]).max())
    bodies.wake(store, slot)


def replace_rows(store: Store, slot: int, table: str, rows: Any) -> None:
    """Replace a soft's rows of a table, and renumber what refers to later ones."""
    softs = store["softs"]
    index = _index_of(store, slot)
    first, last = softs[table][index].tolist()
    store.splice(table, first, last, rows)
    if growth := len(rows) - (last - first):
        softs[table]["first"][index + 1 :] += growth
        softs[table]["last"][index:] += growth
        links = store["links"]
        columns = store["elements"]["corners"], links["a"], links["b"], store["bends"]["corners"]["particles"]
        pinned = store["attachments"]["particle"], store["tethers"]["particles"]
        for column in (*columns, *pinned) if table == "particles" and index < len(softs) - 1 else ():
            column[column >= last] += growth
