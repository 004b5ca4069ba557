"""Writes the panels of bodies. They are made only once a fluid needs them, and bodies of one form share them."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from physics.core.blueprints import Blueprint, Displacement
from physics.core.bodies import Slots
from physics.core.registry import Entry
from physics.core.tables import Tables
from physics.fluids.coefficients import coefficients_of
from physics.fluids.members import Member, exposures_of, members_of
from physics.fluids.panels import box_patches, stacked
from physics.geometry.arrays import Floats, lengths
from physics.geometry.mass import pieces_of
from physics.geometry.unions import ShapeWithGeometry, cache_key_of
from physics.jit.values import WIDTH
from physics.model.bodies import Rigid

_AMOUNTS: Final = ("area", "added_volume", "drag_area", "round_facing")  # The fields that a buried panel loses.
BATCH: Final = 64
Fields = Mapping[str, Floats]  # Of `Panels`, with a row for each panel.


class _Form(NamedTuple):
    """What a body's panels are made from."""

    key: tuple[str, tuple[ShapeWithGeometry, ...]]
    displacement: Displacement


def note_edit(tables: Tables, slots: Slots, is_rebuilt: bool) -> None:
    """Drop the panels of bodies that were rebuilt, and let those that were moved start with the fluid around them."""
    rows, slots = tables.store["bodies"], np.asarray(slots)
    if is_rebuilt:
        rows["panels"][slots], rows["own_moments"][slots] = (0, 0), rows["moments"][slots]
        tables.store["needs_panels"] = True
    moved = slots[rows["placed_generation"][slots] != rows["generation"][slots] + 1]
    rows["placed_generation"][moved] = rows["generation"][moved] + 1
    rows["placed_at"][moved], rows["moments"][moved] = tables.store["steps"], rows["own_moments"][moved]
    rows["in_fluid"][moved] = rows["added_mass"][moved] = rows["added_moments"][moved] = 0


def write_panels(tables: Tables, slots: Slots) -> None:
    """Give panels to each of these rigid bodies that has none."""
    rows, slots = tables.store["bodies"], np.asarray(slots, np.int64)
    lacking = slots[(rows["panels"]["last"][slots] == 0) & (rows["solid_volume"][slots] > 0)]
    entries = [tables.registry.by_slot[slot] for slot in lacking.tolist()]
    shaped = [entry for entry in entries if isinstance(entry.blueprint, Blueprint)]
    forms = {entry.blueprint: _form_of(entry) for entry in {entry.blueprint: entry for entry in shaped}.values()}
    new = {form.key: form for form in forms.values() if form.key not in tables.pool}
    made = dict(zip(new, _fields_of(list(new.values())), strict=True))
    spans = {
        blueprint: tables.pool.once(form.key, functools.partial(_add_rows, tables, made.get(form.key, {})))
        for blueprint, form in forms.items()
    }
    rows["panels"][[entry.slot for entry in shaped]] = [spans[entry.blueprint] for entry in shaped]
    if len(shaped) < len(entries):
        _write_bulk_panels(tables, lacking[rows["panels"]["last"][lacking] == 0])


def _form_of(entry: Entry) -> _Form:
    spec, blueprint = entry.spec, entry.blueprint
    assert isinstance(spec, Rigid) and isinstance(blueprint, Blueprint) and blueprint.displacement
    return _Form(("panels", cache_key_of(pieces_of(spec.shapes, blueprint.geometries))), blueprint.displacement)


def _fields_of(forms: Sequence[_Form]) -> Iterator[Fields]:
    """Yield the panels of each form. Members with as many patches and faces are worked out together."""
    bodies = [members_of(form.key[1], [hollow for hollow, *_ in form.displacement.hollows]) for form in forms]
    middles = {member: form.displacement.bulk.center for form, own in zip(forms, bodies, strict=True) for member in own}
    alike: dict[tuple[int, int], list[Member]] = {}
    for member in middles:
        alike.setdefault((len(member.patches.centers), len(member.triangles)), []).append(member)
    found: dict[Member, Fields] = {}
    for members in alike.values():
        for first in range(0, len(members), BATCH):
            batch = members[first : first + BATCH]
            origins, moments = np.array([middles[member] for member in batch]), [member.moments for member in batch]
            fields = coefficients_of(
                stacked([member.patches for member in batch]).placed(np.eye(3), -origins[:, None]),
                np.array([member.faces for member in batch]),
                [each.center for each in moments] - origins,
                np.array([each.spread / each.volume for each in moments]),
            )
            fields["smoothness"] = np.ones_like(fields["area"]) * [[member.is_smooth] for member in batch]
            found |= {member: {name: fields[name][row] for name in fields} for row, member in enumerate(batch)}
    for members in bodies:
        yield found[members[0]] if len(members) == 1 else _exposed(members, found)


def _exposed(members: Sequence[Member], found: Mapping[Member, Fields]) -> Fields:
    """Return the panels of several members, less what they bury of each other."""
    shares = np.concatenate([exposures_of(member, members) for member in members])
    fields = {name: np.concatenate([found[member][name] for member in members]) for name in found[members[0]]}
    return {name: (column * shares if name in _AMOUNTS else column)[shares > 0] for name, column in fields.items()}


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


def _add_rows(tables: Tables, fields: Fields) -> tuple[int, int]:
    """Add panels to their table, eight to a row. The spare lanes of the last repeat others, with no area."""
    count = len(fields["area"])
    lanes = np.arange(-(-count // WIDTH) * WIDTH).reshape(-1, WIDTH)
    first, rows = tables.store.extend("panels", len(lanes))
    for name, column in fields.items():
        values: Any = column[lanes % count]
        rows[name] = values * (lanes < count) if name in _AMOUNTS else np.moveaxis(values, 1, -1)
    return first, first + len(lanes)
