"""The system of winds and force fields."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Final

import numpy as np

from physics.core.bodies import wake_all
from physics.core.queries import POSE_READOUTS
from physics.core.registry import Entry
from physics.core.system import System
from physics.core.tables import Tables
from physics.jit.store import Store
from physics.model.fields import ForceField, WindField
from physics.model.keys import Effect, effect_of
from physics.model.nodes import Node
from physics.state import FAR

# For each kind, the names of its table and of that one's tree.
_TABLES: Final[dict[type, tuple[str, str]]] = {
    WindField: ("winds", "wind_tree"),
    ForceField: ("force_fields", "force_field_tree"),
}


class FieldSystem(System[WindField | ForceField]):
    """Keeps a row for each enabled field, in the scene's order. Any edit of one wakes every body."""

    readouts: ClassVar = dict.fromkeys(_TABLES, POSE_READOUTS)

    def attach(self, tables: Tables, entries: Sequence[Entry]) -> None:
        for kind in _TABLES:
            _append(tables.store, kind, {entry.slot: entry.spec for entry in entries if type(entry.spec) is kind})

    def change(self, tables: Tables, entry: Entry, spec: WindField | ForceField, key: str) -> None:
        super().change(tables, entry, spec, key)
        tables.registry.redraw()  # A field is drawn from its spec, its pose included.
        store, kind = tables.store, type(spec)
        if key == "enabled":
            store.resize(_TABLES[kind][0], 0)
            _append(store, kind, tables.registry.specs_of(kind))
        elif effect_of(spec, key) != Effect.REDRAW:
            rows = store[_TABLES[kind][0]]
            for index in np.flatnonzero(rows["body"] == entry.slot).tolist():
                _copy_keys(rows[index : index + 1], {entry.slot: spec})
            _note_edit(store, kind)

    def free(self, tables: Tables, entry: Entry) -> None:
        super().free(tables, entry)
        store, kind = tables.store, type(entry.spec)
        for index in np.flatnonzero(store[_TABLES[kind][0]]["body"] == entry.slot).tolist():
            store.delete(_TABLES[kind][0], index)
        _note_edit(store, kind)


def _append(store: Store, kind: type, specs: Mapping[int, Node]) -> None:
    """Add a row for each enabled one of some fields, which are given by slot."""
    if enabled := {slot: spec for slot, spec in specs.items() if spec.enabled}:
        _copy_keys(store.extend(_TABLES[kind][0], len(enabled))[1], enabled)
    _note_edit(store, kind)


def _copy_keys(rows: Any, specs: Mapping[int, Node]) -> None:
    for field in rows.dtype.names:
        rows[field] = list(specs) if field == "body" else [getattr(spec, field) for spec in specs.values()]


def _note_edit(store: Store, kind: type) -> None:
    """Wake all bodies. Until the next step builds the tree, leave a list of boundless leaves for read-outs to use."""
    table, tree = _TABLES[kind]
    leaves = store.reset(tree, len(store[table]))
    leaves["low"], leaves["high"], leaves["leaves"], leaves["item"] = -FAR, FAR, 1, np.arange(len(leaves))
    store["stale_field_trees"]["last"] = 1
    wake_all(store)
