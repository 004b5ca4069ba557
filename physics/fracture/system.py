"""The system of bodies that break."""

import functools
import logging
from collections.abc import Hashable, Sequence
from typing import Any, ClassVar, Final

import numpy as np
from msgspec.structs import replace

from physics.core.blueprints import AnyBlueprint, BodyColumns
from physics.core.bodies import Slots
from physics.core.registry import Entry
from physics.core.system import PUSHES, Blast, Reader
from physics.core.tables import Tables
from physics.errors import SceneError
from physics.forces.groups import GROUP_READOUTS
from physics.fracture.actions import break_hit, explode, fracture, push
from physics.fracture.blueprints import blueprint_of_piece
from physics.fracture.breaking import source_geometry_for
from physics.fracture.pieces import direct_pieces, pieces_of
from physics.geometry.mass import Geometries
from physics.jit.store import Store
from physics.model.bodies import Dummy, Rigid
from physics.model.fracture import Fracture
from physics.model.keys import keys_of
from physics.model.nodes import Node
from physics.model.ranges import within_ranges
from physics.rigid.readouts import RIGID_READOUTS
from physics.rigid.system import GRAB_ACTIONS, SolidSystem, check_visual

log = logging.getLogger("ballast")


def _is_frozen(tables: Tables, entry: Entry) -> bool:
    left = pieces_of(tables.registry, entry) if entry.is_replaced else [entry]
    return all(RIGID_READOUTS["frozen"](tables, own) for own in left)


def _whole_or_pieces(tables: Tables, entry: Entry, key: str) -> Any:
    if not entry.is_replaced:
        return RIGID_READOUTS[key](tables, entry)
    return GROUP_READOUTS[key](tables, np.array([piece.slot for piece in pieces_of(tables.registry, entry)], np.int64))


_READOUTS: Final[dict[str, Reader]] = {
    **RIGID_READOUTS,
    **{key: functools.partial(_whole_or_pieces, key=key) for key in GROUP_READOUTS},
    "broken": lambda _, entry: entry.is_replaced,
    "pieces": lambda tables, entry: tuple(piece.spec.name for piece in pieces_of(tables.registry, entry)),
    "frozen": _is_frozen,
}


class FractureSystem(SolidSystem):
    """Serves fracture bodies and their pieces. A broken body's `data` is the slot and serial of each piece."""

    readouts: ClassVar = {Fracture: _READOUTS}
    actions: ClassVar = {Fracture: {**dict.fromkeys(PUSHES, push), **GRAB_ACTIONS, "fracture": fracture}}
    step_flag: ClassVar = "break_count"

    def blueprint(self, tables: Tables, spec: Rigid | Dummy, known: Geometries | None) -> AnyBlueprint:
        assert isinstance(spec, Fracture)
        if spec.piece is not None:
            if known is None:
                check_visual(spec)
            return blueprint_of_piece(spec, tables.pool, known)
        blueprint = super().blueprint(tables, spec, known)
        # Slow, so done now and not in the step that breaks it.
        _ = source_geometry_for(spec, blueprint.geometries).tetrahedra
        return blueprint

    def blueprint_key(self, spec: Rigid | Dummy) -> Hashable:
        return super().blueprint_key(spec) if self.can_batch(spec) else id(spec)

    def can_batch(self, spec: Rigid | Dummy) -> bool:
        return not (isinstance(spec, Fracture) and spec.piece)

    def change(self, tables: Tables, entry: Entry, spec: Rigid | Dummy, key: str) -> None:
        super().change(tables, entry, spec, key)
        for piece in direct_pieces(tables.registry, entry):
            changed = _inherited(piece, entry, tables.registry.by_slot[entry.slot], key)
            if changed != piece.spec and (changed.name == piece.spec.name or changed.name not in tables.registry):
                try:
                    tables.change(piece, changed, key)
                except SceneError as error:
                    log.warning('"%s" stays as it was. %s', piece.spec.name, error)

    def remove(self, tables: Tables, entry: Entry) -> None:
        for piece in direct_pieces(tables.registry, entry):
            tables.remove(piece)
        super().remove(tables, entry)

    def on_written(self, tables: Tables, slots: Slots, specs: Sequence[Node], columns: BodyColumns | None) -> None:
        _write_breakables(tables.store, slots, specs)

    def on_freeing(self, tables: Tables, entry: Entry) -> None:
        _write_breakables(tables.store, [entry.slot], [None])

    def after_step(self, tables: Tables) -> None:
        break_hit(tables)

    def explode(self, tables: Tables, blast: Blast) -> None:
        explode(tables, blast)


def _inherited(piece: Entry, before: Entry, after: Entry, key: str) -> Node:
    """Return a piece's spec, with the edit that has been made to the body that it broke from."""
    spec = piece.spec
    if key == "name" and spec.name.startswith(before.spec.name):
        return replace(spec, name=after.spec.name + spec.name.removeprefix(before.spec.name))
    if key in ("mass", "density"):
        growth = after.blueprint.weight.mass / before.blueprint.weight.mass
        return within_ranges(replace(spec, mass=piece.blueprint.weight.mass * growth, density=None))
    return spec if keys_of(Fracture)[key].own else replace(spec, **{key: getattr(after.spec, key)})


def _write_breakables(store: Store, slots: Slots, nodes: Sequence[Node | None]) -> None:
    """Write what it takes to break these bodies. The table is empty until one can, so other worlds pay nothing."""
    found = {
        slot: node for slot, node in zip(np.asarray(slots).tolist(), nodes, strict=True) if isinstance(node, Fracture)
    }
    if found:
        store.resize("breakables", max(len(store["breakables"]), max(found) + 1))
    if len(rows := store["breakables"]):
        every, chosen = np.array(slots), np.array(list(found), int)
        rows[every[every < len(rows)]] = 0
        rows["strength"][chosen] = [node.break_impulse for node in found.values()]
        rows["breaks"][chosen] = [node.generations > 0 for node in found.values()]
        rows["is_piece"][chosen] = [node.piece is not None for node in found.values()]
