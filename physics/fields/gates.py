"""The system of gates: sensors that time each body's first way through them."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from physics.core.blueprints import AnyBlueprint
from physics.core.bodies import Slots
from physics.core.colliders import blueprint_of_shapes
from physics.core.queries import POSE_READOUTS
from physics.core.registry import Entry
from physics.core.system import System
from physics.core.tables import Tables
from physics.fields.view import GateView
from physics.geometry.arrays import Flags
from physics.geometry.mass import Geometries
from physics.jit.store import Store
from physics.model.fields import GateField
from physics.model.shapes import Box
from physics.state import FAR, NONE

# By a body's name, when it entered and when it left; FAR if it has not.
Times = Mapping[str, tuple[float, float]]


def _times_in(tables: Tables, overlaps: Any) -> Times:
    """Return the times of the bodies of some rows of `sensor_overlaps`, which are of one gate."""
    times: dict[str, tuple[float, float]] = {}
    for slot, entered, left in sorted(overlaps[["body", "entered", "left"]].tolist()):
        # A ragdoll enters with its first bone, and leaves with its last.
        earliest, latest = times.get(name := tables.owner_of(slot).spec.name, (FAR, 0.0))
        times[name] = min(earliest, entered), max(latest, left)
    return times


def _times(tables: Tables, gate: Entry) -> Times:
    """Return the times of each body that has entered, the earliest first."""
    overlaps = tables.store["sensor_overlaps"]
    present = _times_in(tables, overlaps[overlaps["gate"] == gate.slot])
    return dict(sorted({**present, **(gate.data or {})}.items(), key=lambda item: item[1]))


def _entered(tables: Tables, gate: Entry) -> dict[str, float]:
    return {name: entered for name, (entered, _) in _times(tables, gate).items()}


def _left(tables: Tables, gate: Entry) -> dict[str, float]:
    return {name: left for name, (_, left) in _times(tables, gate).items() if left < FAR}


class GateSystem(System[GateField]):
    """Serves gates. An entry's `data` is the `Times` of bodies that have since been removed."""

    readouts: ClassVar = {GateField: {**POSE_READOUTS, "entered": _entered, "left": _left}}

    def blueprint(self, tables: Tables, spec: GateField, known: Geometries | None) -> AnyBlueprint:
        return blueprint_of_shapes(tables.pool, [Box(size=spec.size)])

    def blueprint_key(self, spec: GateField) -> Hashable:
        return spec.size

    def attach(self, tables: Tables, entries: Sequence[Entry]) -> None:
        first, first_entries = tables.store.extend("first_entries", len(entries))
        first_entries[:] = math.inf
        tables.store["bodies"]["gate"][[entry.slot for entry in entries]] = np.arange(first, first + len(entries))
        _list_new_slots(tables.store)

    def free(self, tables: Tables, entry: Entry) -> None:
        store, numbers = tables.store, tables.store["bodies"]["gate"]
        gate, numbers[entry.slot] = int(numbers[entry.slot]), NONE
        numbers[numbers > gate] -= 1
        store.delete("first_entries", gate)
        _drop_overlaps(store, store["sensor_overlaps"]["gate"] == entry.slot)
        if not len(store["first_entries"]):
            store.resize("last_overlaps", 0)
        super().free(tables, entry)

    def is_triggered(self, tables: Tables, entry: Entry) -> bool:
        return bool(tables.store["first_entries"][tables.store["bodies"]["gate"][entry.slot]] < FAR)

    def on_allocated(self, tables: Tables, slots: Slots) -> None:
        _list_new_slots(tables.store)

    def on_freeing(self, tables: Tables, entry: Entry) -> None:
        store, overlaps = tables.store, tables.store["sensor_overlaps"]
        if not len(overlaps) or store["last_overlaps"][entry.slot] == NONE:
            return
        own, owner = overlaps["body"] == entry.slot, store["bodies"]["owner"][entry.slot]
        whole = overlaps[own if owner == NONE else store["bodies"]["owner"][overlaps["body"]] == owner]
        for slot in overlaps["gate"][own].tolist():
            gate, times = tables.registry.by_slot[slot], _times_in(tables, whole[whole["gate"] == slot])
            tables.registry.update(gate, False, data={**times, **(gate.data or {})})
        _drop_overlaps(store, own)

    def view(self, tables: Tables) -> GateView:
        entries = np.append(tables.store["first_entries"], np.inf)[tables.store["bodies"]["gate"]]
        return GateView(np.where(entries < FAR, entries, np.nan))


def _list_new_slots(store: Store) -> None:
    """Give every slot its row of `last_overlaps`, if there are gates."""
    if len(store["first_entries"]):
        store.extend("last_overlaps", len(store["bodies"]) - len(store["last_overlaps"]))[1][:] = NONE


def _drop_overlaps(store: Store, dropped: Flags) -> None:
    """Remove some rows of `sensor_overlaps`, and link the rest anew."""
    if not dropped.any():
        return
    rows = store["sensor_overlaps"]
    store.splice("sensor_overlaps", 0, len(rows), rows.view(f"V{rows.itemsize}")[~dropped].view(rows.dtype))
    rows = store["sensor_overlaps"]
    order = rows["body"].argsort(kind="stable")
    follows = np.diff(rows["body"][order]) == 0
    rows["earlier"] = store["last_overlaps"] = NONE
    rows["earlier"][order[1:][follows]] = order[:-1][follows]
    np.maximum.at(store["last_overlaps"], rows["body"], np.arange(len(rows)))
    inside = np.flatnonzero(rows["left"] == FAR)
    store.reset("open_overlaps", len(inside))[:] = inside
