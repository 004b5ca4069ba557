"""Writes the pins that hold ropes and cloths to other things.

Each soft has a run of the table of pins, and they a run of that of attachments. Any change writes a soft's runs anew.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from physics.core.bodies import positions, wake
from physics.core.registry import Entry
from physics.core.tables import Tables
from physics.errors import SceneError
from physics.geometry.arrays import Floats, Integers, lengths
from physics.geometry.rotations import conjugate, rotate
from physics.jit.store import Store
from physics.joints.rows import pose_of
from physics.model.soft import PinJoint
from physics.soft import rows, tethers
from physics.soft.mesh import PinAttachments
from physics.state import ABSENT, FAR, NONE


def row_of(store: Store, slot: int) -> Any:
    """Return the row of the pin in a slot."""
    return store["pins"][store["bodies"]["joint"][slot]]


def holds(store: Store, entry: Entry) -> bool:
    """Return whether a pin is enabled and whole, and both its ends are present."""
    row, held = row_of(store, entry.slot), attachments_of(entry)
    present = all(slot == NONE or store["bodies"]["motion_type"][slot] != ABSENT for slot in (held.soft, held.body))
    return bool(present and row["enabled"] and not row["broken"])


def attachments_of(entry: Entry) -> PinAttachments:
    """Return what a pin holds."""
    assert isinstance(entry.data, PinAttachments)
    return entry.data


def on(tables: Tables, slots: Sequence[int]) -> list[Entry]:
    """Return the pins that hold, or are held by, any of these bodies."""
    if not len(pins := tables.store["pins"]):
        return []
    softs = tables.store["softs"]
    holders = softs["body"].repeat(softs["pins"]["last"] - softs["pins"]["first"])
    chosen = ((holders[:, None] == slots) | (pins["b"][:, None] == slots)).any(axis=1)
    return [tables.registry.by_slot[slot] for slot in pins["slot"][chosen].tolist()]


def attach(store: Store, spec: PinJoint, ends: tuple[int, int], before: PinAttachments | None = None) -> PinAttachments:
    """Return a pin's attachments, with particles where they are.

    With `before`, its body is taken to be where it was then.
    """
    soft, body = ends
    points = rows.rows_in(store, soft)["position"]
    anchor = positions(store, soft) if spec.anchor is None else np.array(spec.anchor)
    if spec.particles and max(spec.particles) >= len(points):
        raise SceneError(f'{spec.name}.particles: those of "{spec.a}" are numbered from 0 to {len(points) - 1}')
    chosen = np.unique(spec.particles) if spec.particles else _near(points - anchor, spec)
    origin, turn = pose_of(store, body) if before is None else (before.origin, before.turn)
    return PinAttachments(soft, body, chosen, rotate(conjugate(turn), points[chosen] - origin), origin, turn.copy())


def _near(offsets: Floats, spec: PinJoint) -> Integers:
    within = lengths(offsets) <= spec.radius + 1e-9
    if spec.size is not None:
        within |= (abs(offsets) <= np.array(spec.size) / 2 + 1e-9).all(axis=1)
    return np.flatnonzero(within) if within.any() else lengths(offsets).argmin(0, keepdims=True)


def reattach(tables: Tables, soft: int) -> None:
    """Choose the particles of a soft's pins again, after it was laid out anew."""
    for pin in on(tables, [soft]):
        assert isinstance(pin.spec, PinJoint)
        spec, before = replace(pin.spec, particles=None), attachments_of(pin)
        tables.registry.update(pin, spec=spec, data=attach(tables.store, spec, (soft, before.body), before))
    write(tables, soft)


def follow_split(tables: Tables, soft: int, parents: Integers) -> None:
    """Keep each particle that a tear has split pinned on both sides."""
    for pin in on(tables, [soft]):
        tables.registry.update(pin, False, data=attachments_of(pin).after_split(parents))
    write(tables, soft)


def disturb(store: Store, entry: Entry) -> None:
    """Wake both ends of a pin."""
    wake(store, np.array([slot for slot in (attachments_of(entry).soft, attachments_of(entry).body) if slot != NONE]))


def write(tables: Tables, soft: int, added: Collection[int] = ()) -> None:
    """Write a soft's pins, attachments and tethers anew, with the pins in the slots `added`.

    Each pin keeps its force, and stays broken if it was.
    """
    store, registry, old = tables.store, tables.registry, rows.rows_in(tables.store, soft, "pins")
    kept = {int(row["slot"]): (bool(row["broken"]), row["force"].copy()) for row in old}
    entries = [registry.by_slot[slot] for slot in (*kept, *added) if slot in registry.by_slot]
    entries = sorted((entry for entry in entries if attachments_of(entry).soft == soft), key=lambda each: each.serial)
    first_pin, last_pin = rows.row_of(store, soft)["pins"].tolist()
    start, end = (int(store["pins"]["attachments"]["last"][pin - 1]) if pin else 0 for pin in (first_pin, last_pin))
    pins, first = np.zeros(len(entries), old.dtype), 0
    attachments = np.zeros(sum(len(attachments_of(entry).particles) for entry in entries), store["attachments"].dtype)
    for row, entry in zip(pins, entries, strict=True):
        spec, held = entry.spec, attachments_of(entry)
        assert isinstance(spec, PinJoint)
        own = attachments[first : first + len(held.particles)]
        own["particle"], own["anchor"] = held.particles + rows.row_of(store, soft)["particles"]["first"], held.anchors
        row["slot"], row["b"], row["attachments"] = entry.slot, held.body, (start + first, start + first + len(own))
        row["enabled"], row["collide"], first = spec.enabled, spec.collide, first + len(own)
        row["break_force"] = FAR if spec.break_force is None else spec.break_force
        row["broken"], row["force"] = kept.get(entry.slot, (False, 0.0))
    growth, later_tethers = len(attachments) - (end - start), rows.row_of(store, soft)["tethers"]["last"]
    for side in ("first", "last"):
        store["pins"]["attachments"][side][last_pin:] += growth
    store["tethers"]["attachment"][later_tethers:] += growth
    store["tethers"]["pin"][later_tethers:] += len(pins) - len(old)
    store.splice("attachments", start, end, attachments)
    rows.replace_rows(store, soft, "pins", pins)
    store["bodies"]["joint"][store["pins"]["slot"][first_pin:]] = np.arange(first_pin, len(store["pins"]))
    tethers.write(tables, soft)


def anchor_of(store: Store, entry: Entry) -> Floats:
    """Return the world point in the middle of a pin's anchors."""
    origin, turn = pose_of(store, attachments_of(entry).body)
    return np.asarray(np.round(origin + rotate(turn, attachments_of(entry).anchors.mean(axis=0)), 12) + 0.0)
