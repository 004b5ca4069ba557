"""The system of thrusters."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from physics.core.bodies import wake
from physics.core.joint_ends import end_slot
from physics.core.mounts import nozzle_of
from physics.core.registry import Entry
from physics.core.system import System
from physics.core.tables import Tables
from physics.fields.view import ThrusterView
from physics.geometry.arrays import Floats, unit
from physics.model.fields import ThrusterField
from physics.model.keys import Effect, effect_of
from physics.model.nodes import Node, check_ends
from physics.state import ABSENT


def _nozzle(tables: Tables, entry: Entry) -> Floats:
    assert isinstance(entry.spec, ThrusterField)
    return nozzle_of(tables, entry.spec)[0]


def _thrust(tables: Tables, entry: Entry) -> Floats:
    spec = entry.spec
    assert isinstance(spec, ThrusterField)
    return nozzle_of(tables, spec)[1] * spec.force * spec.enabled


class ThrusterSystem(System[ThrusterField]):
    """Keeps a row of `thrusters` for each thruster."""

    readouts: ClassVar = {ThrusterField: {"nozzle": _nozzle, "thrust": _thrust}}

    def preload(self, spec: ThrusterField, nodes: Mapping[str, Node]) -> None:
        check_ends(spec, nodes)

    def check(self, tables: Tables, spec: ThrusterField) -> None:
        _carrier(tables, spec)

    def attach(self, tables: Tables, entries: Sequence[Entry]) -> None:
        first, rows = tables.store.extend("thrusters", len(entries))
        for index, (row, entry) in enumerate(zip(rows, entries, strict=True), first):
            assert isinstance(entry.spec, ThrusterField)
            row["slot"], row["body"] = entry.slot, (carrier := tables.registry[entry.spec.on].slot)
            _write(tables, index, entry.spec, carrier)

    def change(self, tables: Tables, entry: Entry, spec: ThrusterField, key: str) -> None:
        if (effect := effect_of(spec, key)) != Effect.REDRAW:
            _write(tables, _index(tables, entry), spec, _carrier(tables, spec))
        tables.registry.update(entry, effect != Effect.PARAMETER, spec=spec)

    def free(self, tables: Tables, entry: Entry) -> None:
        wake(tables.store, int(tables.store["thrusters"]["body"][index := _index(tables, entry)]))
        tables.store.delete("thrusters", index)
        super().free(tables, entry)

    def joints_on(self, tables: Tables, slots: Sequence[int]) -> list[Entry]:
        if not len(rows := tables.store["thrusters"]):
            return []
        return [tables.registry.by_slot[slot] for slot in rows["slot"][np.isin(rows["body"], slots)].tolist()]

    def view(self, tables: Tables) -> ThrusterView:
        rows, bodies = tables.store["thrusters"], tables.store["bodies"]
        rows = rows[bodies["motion_type"][rows["body"]] != ABSENT]
        slots, carriers = rows["slot"].astype(np.int64), rows["body"].astype(np.int64)
        return ThrusterView(
            slots, carriers, rows["point"], rows["thrust"], bodies["mass"][carriers], bodies["reach"][carriers]
        )


def _carrier(tables: Tables, spec: ThrusterField) -> int:
    check_ends(spec, tables.registry.specs)
    return end_slot(tables.registry, spec, "on")


def _index(tables: Tables, entry: Entry) -> int:
    return int((tables.store["thrusters"]["slot"] == entry.slot).argmax())


def _write(tables: Tables, index: int, spec: ThrusterField, carrier: int) -> None:
    """Write a thruster's row, and wake the body that it pushed and the one that it pushes."""
    row = tables.store["thrusters"][index]
    wake(tables.store, np.array([row["body"], carrier]))
    row["body"], row["point"] = carrier, spec.position
    row["thrust"] = unit(np.array(spec.direction)) * spec.force * spec.enabled
