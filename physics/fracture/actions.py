"""Decides when bodies break, and passes on to their pieces what held or is done to the whole."""

from typing import Final

import numpy as np
from msgspec.structs import replace

from physics.core import bodies
from physics.core.bursts import note_burst
from physics.core.mounts import nozzle_of, remounted
from physics.core.queries import value_of
from physics.core.registry import Entry
from physics.core.system import Blast
from physics.core.tables import Tables
from physics.fluids.readouts import velocity_gains
from physics.fracture import pieces
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of
from physics.model.events import Event
from physics.model.fracture import Fracture
from physics.model.nodes import Joint, Mounted
from physics.rigid.actions import push as push_whole

DUST_PLACES: Final = 18  # Of a body's pieces, so many raise dust.
DUST_SIZE: Final = 0.6  # As a share of the cube root of its volume.


def break_hit(tables: Tables) -> None:
    """Break the bodies that the last step's impacts were too much for."""
    hits = tables.store["hits"]
    slots = np.flatnonzero(hits["broke"])
    for slot, point, direction in zip(slots.tolist(), hits["point"][slots], hits["direction"][slots], strict=True):
        _break(tables, tables.registry.by_slot[slot], point, direction)


def fracture(tables: Tables, entry: Entry, event: Event) -> None:
    """Break a body as an impact would, and push nothing."""
    _break_at(tables, entry, np.array(event.at), np.array(event.normal))


def push(tables: Tables, entry: Entry, event: Event) -> None:
    """Push a body, or its pieces. An impulse at a point first breaks it, if it is too much for it."""
    breakable = tables.store["breakables"][entry.slot]
    if event.impulse and event.at and breakable["breaks"] and np.linalg.norm(event.impulse) > breakable["strength"]:
        _break_at(tables, entry, np.array(event.at), np.array(event.impulse))
    entry = tables.registry.by_slot[entry.slot]
    (_push_pieces if entry.is_replaced else push_whole)(tables, entry, event)


def _push_pieces(tables: Tables, entry: Entry, event: Event) -> None:
    """Share a push among a body's pieces by mass; one at a point, more among those that are near it."""
    if not (left := pieces.pieces_of(tables.registry, entry)):
        return
    rows, slots = tables.store["bodies"], [piece.slot for piece in left]
    weights = rows["mass"][slots]
    if event.at is not None:
        distances = np.linalg.norm(rows["center"][slots] - event.at, axis=1)
        weights = weights / (distances + 0.1 * rows["reach"][entry.slot]) ** 2
    amounts = np.outer(weights / weights.sum(), event.impulse or event.force or event.torque or ())
    if event.impulse is not None:
        rows["velocity"][slots] += velocity_gains(tables, slots, amounts)
    else:
        rows["step_torque" if event.force is None else "step_force"][slots] += amounts
    bodies.wake(tables.store, np.array(slots))


def explode(tables: Tables, blast: Blast) -> None:
    """Break what a blast is too much for. Its pieces are to share that body's impulse, by mass."""
    store, origin = tables.store, np.array(blast.event.explode)
    breakables = store["breakables"]
    impulses = abs(blast.impulse_at(store["bodies"]["center"][: len(breakables)]))
    for slot in np.flatnonzero(breakables["breaks"] & (impulses > breakables["strength"])).tolist():
        way = store["bodies"]["center"][slot] - origin
        _break_at(tables, tables.registry.by_slot[slot], origin, way if way.any() else np.array([0.0, 1.0, 0.0]))
        masses = store["bodies"]["mass"]
        for piece in pieces.direct_pieces(tables.registry, tables.registry.by_slot[slot]):
            blast.shares[piece.slot] = masses[piece.slot] / masses[slot]


def _break_at(tables: Tables, entry: Entry, point: Floats, direction: Floats) -> None:
    """Break a body at a world point. For one that is broken already, it is the nearest piece that breaks."""
    rows = tables.store["bodies"]
    if left := pieces.pieces_of(tables.registry, entry):
        entry = left[int(np.linalg.norm(rows["center"][[piece.slot for piece in left]] - point, axis=1).argmin())]
    turn = matrix_of(rows["orientation"][entry.slot])
    _break(tables, entry, (point - rows["center"][entry.slot]) @ turn, direction @ turn)


def _break(tables: Tables, entry: Entry, point: Floats, direction: Floats) -> None:
    """Break a body, if it can break, and move each of its joints and thrusters to the nearest piece."""
    if not isinstance(entry.spec, Fracture) or entry.is_replaced:
        return
    on_it = tables.joints_on([entry.slot])
    held = [(joint.slot, *_held_at(tables, joint, entry.spec.name)) for joint in on_it if isinstance(joint.spec, Joint)]
    carried = [(each, each.spec, *nozzle_of(tables, each.spec)) for each in on_it if isinstance(each.spec, Mounted)]
    row, whole = tables.store["bodies"][entry.slot], entry.spec
    blow, size = row["center"] + matrix_of(row["orientation"]) @ point, entry.blueprint.weight.volume ** (1 / 3)
    if (broken := pieces.shatter(tables, entry, point, direction)) is None:
        tables.store["breakables"]["breaks"][entry.slot] = False
        return
    if whole.visible:
        places = tables.store["bodies"]["center"][[piece.slot for piece in broken[0]]]
        places = np.resize(places[:: -(-len(places) // DUST_PLACES)], (DUST_PLACES // (3 if whole.piece else 1), 3))
        note_burst(tables, blow, DUST_SIZE * size, whole=whole, places=places)
    bodies.release_grab(tables.store, entry.slot)
    tables.revision += 1
    for slot, end, anchor in held:
        joint, heir = tables.registry.by_slot[slot], pieces.nearest_piece(tables, *broken, anchor)
        tables.change(joint, replace(joint.spec, **{end: heir.spec.name}), end)
    for field, spec, nozzle, way in carried:
        tables.change(field, remounted(tables, spec, pieces.nearest_piece(tables, *broken, nozzle), nozzle, way), "on")


def _held_at(tables: Tables, joint: Entry, name: str) -> tuple[str, Floats]:
    """Return which end of a joint a body is, and the world point at which it is held."""
    assert isinstance(joint.spec, Joint)
    end = "a" if joint.spec.a == name else "b"
    return end, value_of(tables, joint, "anchor_b" if end == "b" and hasattr(joint.spec, "anchor_b") else "anchor")
