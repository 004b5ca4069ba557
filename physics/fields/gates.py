"""The system of gates: sensors that time each body's first way through them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Final

import numpy as np

from physics.core.blueprints import AnyBlueprint
from physics.core.bodies import Slots
from physics.core.colliders import blueprint_of_shapes
from physics.core.queries import POSE_READOUTS
from physics.core.registry import Entry
from physics.core.system import System
from physics.core.tables import Tables
from physics.fields.view import GateView
from physics.geometry.mass import Geometries
from physics.jit.store import Store
from physics.model.fields import GateField
from physics.model.shapes import Box
from physics.state import FAR, NONE

_NO_OVERLAP: Final = (FAR, FAR, 0.0, NONE)
# By a body's name, when it entered and when it left; FAR if it has not.
Times = Mapping[str, tuple[float, float]]


def _times(tables: Tables, gate: Entry) -> Times:
    """Return the times of each body that has entered, the earliest first."""
    column = _overlaps(tables.store)[:, tables.store["bodies"]["gate"][gate.slot]]
    present: dict[str, tuple[float, float]] = {}
    for slot in np.flatnonzero(column["entered"] < FAR).tolist():
        # A ragdoll enters with its first bone, and leaves with its last.
        entered, left = present.get(name := tables.owner_of(slot).spec.name, (FAR, 0.0))
        present[name] = min(entered, float(column["entered"][slot])), max(left, float(column["left"][slot]))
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

    def attach(self, tables: Tables, entries: Sequence[Entry]) -> None:
        for entry in entries:
            _add_gate(tables.store, entry.slot)

    def free(self, tables: Tables, entry: Entry) -> None:
        _remove_gate(tables.store, entry.slot)
        super().free(tables, entry)

    def is_triggered(self, tables: Tables, entry: Entry) -> bool:
        return bool(tables.store["first_entries"][tables.store["bodies"]["gate"][entry.slot]] < FAR)

    def on_allocated(self, tables: Tables, slots: Slots) -> None:
        _reset_overlaps(tables.store, slots)

    def on_freeing(self, tables: Tables, entry: Entry) -> None:
        numbers, table = tables.store["bodies"]["gate"], _overlaps(tables.store)
        for gate in tables.registry.of_type(GateField):
            if numbers[gate.slot] != NONE and table["entered"][entry.slot, numbers[gate.slot]] < FAR:
                name = tables.owner_of(entry.slot).spec.name
                tables.registry.update(gate, False, data={name: _times(tables, gate)[name], **(gate.data or {})})
        _reset_overlaps(tables.store, [entry.slot])

    def view(self, tables: Tables) -> GateView:
        entries = np.append(tables.store["first_entries"], np.inf)[tables.store["bodies"]["gate"]]
        return GateView(np.where(entries < FAR, entries, np.nan))


def _overlaps(store: Store) -> Any:
    """Return the table of sensor overlaps, with a row for each slot and a column for each gate."""
    gates = int(store["gate_count"])
    return store["sensor_overlaps"].reshape(len(store["sensor_overlaps"]) // max(gates, 1), gates)


def _reset_overlaps(store: Store, slots: Slots) -> None:
    if gates := int(store["gate_count"]):
        store.resize("sensor_overlaps", len(store["bodies"]) * gates)
        _overlaps(store)[slots] = _NO_OVERLAP


def _add_gate(store: Store, slot: int) -> None:
    gates = int(store["gate_count"])
    table = np.empty((len(store["bodies"]), gates + 1), store["sensor_overlaps"].dtype)
    table[:, gates] = _NO_OVERLAP
    if gates:
        table[:, :gates] = _overlaps(store)
    store["bodies"]["gate"][slot] = gates
    _set_gates(store, table, [*store["first_entries"], math.inf])


def _remove_gate(store: Store, slot: int) -> None:
    numbers = store["bodies"]["gate"]
    gate, numbers[slot] = int(numbers[slot]), NONE
    numbers[numbers > gate] -= 1
    _set_gates(store, np.delete(_overlaps(store), gate, axis=1), np.delete(store["first_entries"], gate))


def _set_gates(store: Store, table: Any, first_entries: Any) -> None:
    store.resize("sensor_overlaps", table.size)
    store.resize("first_entries", len(first_entries))
    store["sensor_overlaps"] = table.ravel()
    store["first_entries"] = first_entries
    store["gate_count"] = len(first_entries)
