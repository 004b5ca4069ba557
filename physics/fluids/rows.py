"""Writes the panels of bodies. They are made only once a fluid needs them, and bodies of one form share them."""

import functools
from collections.abc import Mapping
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from physics.core.blueprints import Blueprint
from physics.core.bodies import Slots
from physics.core.registry import Entry
from physics.core.tables import Tables
from physics.fluids.coefficients import coefficients_of
from physics.fluids.members import exposures_of, members_of
from physics.fluids.panels import box_patches
from physics.geometry.arrays import Floats, lengths
from physics.geometry.mass import pieces_of
from physics.geometry.unions import cache_key_of
from physics.jit.values import WIDTH
from physics.model.bodies import Rigid

_AMOUNTS: Final = ("area", "added_volume", "drag_area", "round_facing")  # The fields that a buried panel loses.


def note_edit(tables: Tables, slots: Slots, is_rebuilt: bool) -> None:
    """Drop the panels of bodies that were rebuilt, and let those that were moved start with the fluid around them."""
    rows, slots = tables.store["bodies"], np.asarray(slots)
    if is_rebuilt:
        rows["panels"][slots], rows["own_moments"][slots] = (0, 0), rows["moments"][slots]
        tables.store["needs_panels"] = True
    moved = slots[rows["changed"][slots]]
    rows["placed_at"][moved], rows["moments"][moved] = tables.store["steps"], rows["own_moments"][moved]
    rows["in_fluid"][moved] = rows["added_mass"][moved] = rows["added_moments"][moved] = 0


def write_panels(tables: Tables, slots: Slots) -> None:
    """Give panels to each of these rigid bodies that has none."""
    rows, slots = tables.store["bodies"], np.asarray(slots, np.int64)
    lacking = slots[(rows["panels"]["last"][slots] == 0) & (rows["solid_volume"][slots] > 0)]
    entries = [tables.registry.by_slot[slot] for slot in lacking.tolist()]
    by_blueprint = {entry.blueprint: entry for entry in entries if isinstance(entry.blueprint, Blueprint)}
    spans = {entry.blueprint: _span_of(tables, entry) for entry in by_blueprint.values()}
    shaped = [entry for entry in entries if entry.blueprint in spans]
    rows["panels"][[entry.slot for entry in shaped]] = [spans[entry.blueprint] for entry in shaped]
    if len(shaped) < len(entries):
        _write_bulk_panels(tables, lacking[rows["panels"]["last"][lacking] == 0])


def _span_of(tables: Tables, entry: Entry) -> tuple[int, int]:
    spec, blueprint = entry.spec, entry.blueprint
    assert isinstance(spec, Rigid) and isinstance(blueprint, Blueprint) and blueprint.displacement
    pieces, displacement = cache_key_of(pieces_of(spec.shapes, blueprint.geometries)), blueprint.displacement

    def add() -> tuple[int, int]:
        members, fields = members_of(pieces, [hollow for hollow, *_ in displacement.hollows]), []
        for member in members:
            moments, exposures = member.moments, exposures_of(member, members)
            patches = member.patches.placed(np.eye(3), -displacement.bulk.center)
            own = coefficients_of(
                patches, member.faces, moments.center - displacement.bulk.center, moments.spread / moments.volume
            )
            own |= {name: own[name] * exposures for name in _AMOUNTS}
            fields.append({name: column[exposures > 0] for name, column in own.items()})
        return _add_rows(tables, {name: np.concatenate([own[name] for own in fields]) for name in fields[0]})

    return tables.pool.once(("panels", pieces), add)


def _write_bulk_panels(tables: Tables, slots: NDArray[np.int64]) -> None:
    """Give bodies the panels of their bulks. A break makes too many pieces to look at the faces of each."""
    bulks = tables.store["bodies"]["bulk"][slots].astype(float)
    halves = lengths(bulks)
    patches = box_patches(halves).placed((bulks / halves[..., None]).swapaxes(1, 2), np.zeros(3))
    fields = coefficients_of(patches, patches.areas, np.zeros_like(halves), bulks.swapaxes(1, 2) @ bulks / 3)
    flat = {name: column.reshape(-1, *column.shape[2:]) for name, column in fields.items()}
    first, last = tables.pool.once(("panels", tables.pool.fresh_key()), functools.partial(_add_rows, tables, flat))
    edges, spans = np.arange(first, last + 1, (last - first) // len(slots)), tables.store["bodies"]["panels"]
    spans["first"][slots], spans["last"][slots] = edges[:-1], edges[1:]


def _add_rows(tables: Tables, fields: Mapping[str, Floats]) -> tuple[int, int]:
    """Add panels to their table, eight to a row. The spare lanes of the last repeat others, with no area."""
    count = len(fields["area"])
    lanes = np.arange(-(-count // WIDTH) * WIDTH).reshape(-1, WIDTH)
    first, rows = tables.store.extend("panels", len(lanes))
    for name, column in fields.items():
        values: Any = column[lanes % count]
        rows[name] = values * (lanes < count) if name in _AMOUNTS else np.moveaxis(values, 1, -1)
    return first, first + len(lanes)
