"""The system of gears, whose ends are other joints."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, cast

import numpy as np
from msgspec.structs import replace

from physics.core.registry import Entry
from physics.core.system import System
from physics.core.tables import Tables
from physics.jit.store import Store
from physics.joints import rows
from physics.joints.layout import GEAR, SUM
from physics.joints.readouts import LOAD_READOUTS
from physics.joints.view import GearView
from physics.model.joints import GearJoint
from physics.model.keys import Effect, effect_of
from physics.model.nodes import Node, check_ends


class GearSystem(System[GearJoint]):
    """Gives each gear a row of `joints`, whose bodies `link_gears` keeps current, and one of `gears`."""

    readouts: ClassVar = {GearJoint: LOAD_READOUTS}
    shares_rows = True

    def preload(self, spec: GearJoint, nodes: Mapping[str, Node]) -> None:
        check_ends(spec, nodes)

    def check(self, tables: Tables, spec: GearJoint) -> None:
        check_ends(spec, tables.registry.specs)

    def attach(self, tables: Tables, entries: Sequence[Entry]) -> None:
        slots = [entry.slot for entry in entries]
        rows.attach(tables.store, slots)
        tables.store.extend("gears", len(slots))[1]["slot"] = slots
        for entry in entries:
            _write(tables, entry.slot, cast(GearJoint, entry.spec), True)

    def change(self, tables: Tables, entry: Entry, spec: GearJoint, key: str) -> None:
        check_ends(spec, tables.registry.specs)
        if (effect := effect_of(spec, key)) != Effect.REDRAW:
            rows.row_of(tables.store, entry.slot)["broken"] &= key != "enabled"
            _write(tables, entry.slot, spec, bool(effect & (Effect.LAYOUT | Effect.CONTACTS)))
        tables.registry.update(entry, spec=spec)

    def end_changed(self, tables: Tables, joint: Entry, end: Node, key: str) -> None:
        row = rows.row_of(tables.store, joint.slot)
        row["meshed"] &= Effect.LAYOUT not in effect_of(end, key)
        rows.disturb(tables.store, row, False)

    def free(self, tables: Tables, entry: Entry) -> None:
        rows.detach(tables.store, entry.slot)
        tables.store.delete("gears", _index(tables.store, entry.slot))
        super().free(tables, entry)

    def on_freeing(self, tables: Tables, entry: Entry) -> None:
        for gear in self.joints_on(tables, [entry.slot]):  # A joint may go with its body.
            self.free(tables, gear)

    def current_spec(self, tables: Tables, entry: Entry) -> Node:
        return replace(entry.spec, enabled=False) if rows.row_of(tables.store, entry.slot)["broken"] else entry.spec

    def joints_on(self, tables: Tables, slots: Sequence[int]) -> list[Entry]:
        if not len(tables.store["gears"]):
            return []
        gears = _rows(tables.store)
        tied = np.isin(gears["joint_a"], slots) | np.isin(gears["joint_b"], slots)
        return [tables.registry.by_slot[slot] for slot in gears["slot"][tied].tolist()]

    def view(self, tables: Tables) -> GearView:
        gears = _rows(tables.store)
        gears = gears[tables.store["gears"]["enabled"] & ~gears["broken"]]
        return GearView(
            gears["slot"].astype(np.int64), np.stack([gears["joint_a"], gears["joint_b"]], 1).astype(np.int64)
        )


def _rows(store: Store) -> Any:
    """Return a copy of the gears' rows of `joints`."""
    return store["joints"][store["bodies"]["joint"][store["gears"]["slot"]]]


def _index(store: Store, slot: int) -> int:
    return int((store["gears"]["slot"] == slot).argmax())


def _write(tables: Tables, slot: int, spec: GearJoint, relinks: bool) -> None:
    """Write a gear's keys, and wake its bodies. It meshes anew where they are."""
    store, row = tables.store, rows.row_of(tables.store, slot)
    rows.disturb(store, row, relinks)
    row["guide"], row["locked"], row["weight_a"], row["weight_b"], row["meshed"] = (
        GEAR,
        1 << SUM,
        spec.ratio,
        -1.0,
        False,
    )
    row["joint_a"], row["joint_b"] = tables.registry[spec.a].slot, tables.registry[spec.b].slot
    store["gears"]["enabled"][_index(store, slot)] = spec.enabled
    rows.write_strength(store, [slot], [spec])
