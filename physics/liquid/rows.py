"""Writes the tables of liquids, grids and taps, and lays out and reads drops."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from physics.core.bodies import wake
from physics.core.joint_ends import end_slot
from physics.core.registry import Entry
from physics.core.tables import Tables
from physics.errors import SceneError
from physics.geometry.arrays import Floats, lengths, unit
from physics.geometry.rotations import conjugate, quaternion_of, rotate
from physics.jit.plan import Over
from physics.jit.store import Store
from physics.liquid.filling import drop_buried, list_solids
from physics.liquid.taps import AREA_STEP, TURN_STEP
from physics.model.limits import MOST_LIQUID_PARTICLES
from physics.model.liquid import Liquid, TapField, lattice_of, too_many
from physics.state import NONE

SPACINGS_IN_CELL: Final = 2
SPACINGS_IN_TAP: Final = 3.0  # Along its radius, for a liquid that has nothing else to go by;
LAST_RESORT_SPACING: Final = 0.02  # and with no tap either.
MOST_COARSENING: Final = 2.5  # Liquids whose spacings are within this factor share a grid.
JITTER: Final = 0.5  # Spacings, from end to end.
MOST_GRIDS: Final = 500
# In cells. Walls are mostly drawn at round distances from the liquid, and should not run through nodes.
GRID_OFFSET: Final = (0.37, 0.41, 0.43)


@dataclass(frozen=True, eq=False)
class Stored:
    """The drops of a liquid that is not enabled."""

    drops: bytes
    drop_volume: float
    is_pristine: bool


def index_of(store: Store, slot: int) -> int | None:
    """Return a liquid's row of `free_liquids`. One that is not enabled has none."""
    slots = store["free_liquids"]["body"].tolist()
    return slots.index(slot) if slot in slots else None


def drop_volume_of(spec: Liquid, taps: Sequence[TapField] = ()) -> float:
    """Return the volume of each of a liquid's drops. Those of a box fill it exactly."""
    if spec.pose:
        return spec.pose.spacing**3
    if spec.size:
        return math.prod(spec.size) / math.prod(lattice_of(spec))
    widest = max((tap.radius for tap in taps if tap.liquid == spec.name), default=0.0)
    return (spec.spacing or widest / SPACINGS_IN_TAP or LAST_RESORT_SPACING) ** 3


def room_for_drops(tables: Tables, without: int | None = None) -> int:
    """Return how many more drops the world may have, if the liquid in a slot is left out."""
    specs, rows = tables.registry.specs_of(Liquid), tables.store["free_liquids"]
    return MOST_LIQUID_PARTICLES - sum(
        _most_drops(specs[int(row["body"])]) if row["is_pristine"] else int(row["count"])
        for row in rows[rows["body"] != without]
    )


def check_room(tables: Tables, specs: Sequence[Liquid], replaced: int | None = None) -> None:
    """Refuse liquids for whose particles there is no room, beside those of all but the one in a slot."""
    room, others = room_for_drops(tables, replaced), tables.registry.specs_of(Liquid)
    for spec in specs:
        if len(others) + len(specs) - (replaced is not None) > MOST_GRIDS:
            raise SceneError(f"{spec.name}: a world can have at most {MOST_GRIDS} liquids")
        if (count := _most_drops(spec) * spec.enabled) > room:
            raise SceneError(
                f"{spec.name}{'.spacing' * (room > 0)}: {too_many(count, room, None if spec.pose else spec.size)}"
            )
        room -= count


def _most_drops(spec: Liquid) -> int:
    return len(spec.pose.particles) // 32 if spec.pose else math.prod(lattice_of(spec)) if spec.size else 0


def wake_all(store: Store) -> None:
    """Wake every puddle now, so that drops can be changed, added or removed."""
    store["sleeping_drops"] = 0
    store.resize("sleeping_puddles", 0)
    store.resize("puddle_tree", 0)


def take_drops(store: Store, index: int) -> Any:
    """Remove a liquid's drops from their table, and return them."""
    wake_all(store)
    rows = store["drops"]
    whole, is_own = rows.view(f"V{rows.itemsize}"), rows["liquid"] == index
    own, others = whole[is_own].view(rows.dtype), whole[~is_own].view(rows.dtype)
    store.splice("drops", 0, len(rows), others)
    store["free_liquids"]["count"][index] = 0
    return own


def add_drops(store: Store, index: int, positions: Floats, velocities: Floats) -> None:
    """Add drops to a liquid."""
    liquid, (_, rows) = store["free_liquids"][index], store.extend("drops", len(positions))
    rows["position"], rows["velocity"], rows["liquid"], rows["stir"] = positions, velocities, index, 1.0
    rows["serial"] = liquid["made"] + np.arange(len(rows))
    liquid["made"] += len(rows)
    sum_up(store, index)


def sum_up(store: Store, index: int) -> None:
    """Write what follows from a liquid's drops into its row and its body's, as the end of a step does."""
    liquid, drops = store["free_liquids"][index], store["drops"]
    body, own = store["bodies"][liquid["body"]], drops["liquid"] == index
    positions, velocities = drops["position"][own], drops["velocity"][own].astype(float)
    liquid["count"], liquid["speed"] = len(positions), lengths(velocities).max(initial=0.0)
    body["center"] = body["start_center"] = positions.mean(axis=0) if len(positions) else liquid["origin"]
    body["velocity"] = velocities.mean(axis=0) if len(positions) else 0.0
    body["offset"] = rotate(conjugate(body["orientation"]), body["center"] - liquid["origin"])


def add_liquid(tables: Tables, entry: Entry) -> None:
    """Give an enabled liquid its row, with the drops that it had or with none yet."""
    store, spec, stored = tables.store, entry.spec, entry.data
    assert isinstance(spec, Liquid)
    index, (row,) = store.extend("free_liquids", 1)
    row["body"], row["is_pristine"], row["origin"] = entry.slot, not stored or stored.is_pristine, spec.position
    if stored:
        drops = np.frombuffer(bytearray(stored.drops), store["drops"].dtype)
        drops["liquid"], row["drop_volume"], row["made"] = (
            index,
            stored.drop_volume,
            drops["serial"].max(initial=-1) + 1,
        )
        store.splice("drops", len(store["drops"]), len(store["drops"]), drops)
        tables.registry.update(entry, False, data=None)
    sum_up(store, index)
    store["liquids_unlaid"] = True


def remove_liquid(store: Store, index: int) -> Stored:
    """Remove a liquid's row and its drops, and return what it takes to bring it back."""
    drops, row = take_drops(store, index), store["free_liquids"][index]
    stored = Stored(drops.view(np.uint8).tobytes(), float(row["drop_volume"]), bool(row["is_pristine"]))
    store.delete("free_liquids", index)
    store["drops"]["liquid"] -= store["drops"]["liquid"] > index
    store["other_work"] = 0
    store.resize("debts", len(store["debts"]) * bool(len(store["free_liquids"])))
    return stored


def write_keys(tables: Tables) -> None:
    """Copy the keys of every liquid and tap into their rows, and share out the grids."""
    store, liquids, taps = tables.store, tables.registry.specs_of(Liquid), tables.registry.specs_of(TapField)
    for row in store["free_liquids"]:
        spec = liquids[int(row["body"])]
        row["density"], row["viscosity"], row["freezable"] = spec.density, spec.viscosity, spec.freezable
        if row["is_pristine"] or not row["made"]:
            row["drop_volume"] = drop_volume_of(spec, list(taps.values()))
    for row in store["taps"]:
        tap = taps[int(row["slot"])]
        row["body"], row["liquid_slot"] = (end_slot(tables.registry, tap, key) for key in ("on", "liquid"))
        index = index_of(store, int(row["liquid_slot"]))
        row["liquid"] = index if index is not None and tap.enabled else NONE
        row["point"], row["direction"] = tap.position, unit(np.array(tap.direction))
        row["radius"], row["speed"] = tap.radius, tap.speed
        if tap.on is not None:  # Its recoil may have changed.
            wake(store, int(row["body"]))
    _write_grids(store)
    store["wakes_puddles"] = True


def _write_grids(store: Store) -> None:
    """Give each liquid the grid of the coarsest with a like spacing and the same layers, or one of its own."""
    rows = store["free_liquids"]
    store.resize("liquid_grids", 0)
    for index in np.argsort(-rows["drop_volume"], kind="stable").tolist():
        row, grids = rows[index], store["liquid_grids"]
        body, cell = store["bodies"][row["body"]], SPACINGS_IN_CELL * math.cbrt(row["drop_volume"])
        fits = (grids["cell"] <= MOST_COARSENING * cell) & (grids["layers"] == body["layers"])
        fits &= grids["collision_mask"] == body["collision_mask"]
        fits &= abs(grids["origin"] - row["origin"]).max(axis=1, initial=0.0) < 2e4 * grids["cell"]
        if fits.any():
            row["grid"] = fits.argmax()
            continue
        row["grid"], (grid,) = store.extend("liquid_grids", 1)
        grid["origin"], grid["cell"], grid["density"] = (
            row["origin"] - np.array(GRID_OFFSET) * cell,
            cell,
            row["density"],
        )
        grid["layers"], grid["collision_mask"] = body["layers"], body["collision_mask"]


def free_places(tables: Tables, index: int, places: Floats) -> Any:
    """Return which of some places are in no solid that a liquid meets."""
    rows = tables.store.reset("spare_drops", len(places))
    rows["position"], rows["liquid"] = places, index
    tables.plan(Over(list_solids, "spare_drops"), Over(drop_buried, "spare_drops"))()
    return tables.store["spare_drops"]["liquid"] != NONE


def lay_out(tables: Tables) -> None:
    """Lay out each liquid that is pristine, if any solid or liquid has changed since that was last done."""
    store = tables.store
    if not store["liquids_unlaid"]:
        return
    pristine, specs = np.flatnonzero(store["free_liquids"]["is_pristine"]).tolist(), tables.registry.specs_of(Liquid)
    for index in pristine:
        take_drops(store, index)
        store["free_liquids"]["made"][index] = 0
    for index in pristine:
        spec = specs[int(store["free_liquids"]["body"][index])]
        own, turn = _starting_drops(spec), quaternion_of(spec.rotation)
        places, velocities = rotate(turn, own[:, :3]) + spec.position, rotate(turn, own[:, 3:]) + spec.velocity
        kept = slice(None) if spec.pose else free_places(tables, index, places)
        add_drops(store, index, places[kept], velocities[kept])
    store["liquids_unlaid"] = False


def _starting_drops(spec: Liquid) -> Floats:
    """Return a row of position and velocity for each drop, in the liquid's own frame."""
    if spec.pose or not spec.size:
        return spec.pose.rows().astype(float) if spec.pose else np.zeros((0, 6))
    counts = np.array(lattice_of(spec))
    steps = np.indices(lattice_of(spec)).reshape(3, -1).T
    # Drops in straight rows would leave a lip in bands. Their layers stay level, and their centre stays put.
    jitter = np.arange(len(steps))[:, None] * (TURN_STEP, 0.0, AREA_STEP) % 1
    places = ((steps + 0.5 + JITTER * (jitter - jitter.mean(axis=0))) / counts - 0.5) * spec.size
    return np.hstack([places, np.zeros_like(places)])


def drops_of(tables: Tables, entry: Entry) -> Any:
    """Return a copy of a liquid's drops, in the order in which they were made."""
    lay_out(tables)
    drops, index = tables.store["drops"], index_of(tables.store, entry.slot)
    if index is None:
        own = np.frombuffer(entry.data.drops if entry.data else b"", drops.dtype)
    else:
        own = drops[drops["liquid"] == index]
    return own[own["serial"].argsort()]


def row_of(tables: Tables, entry: Entry) -> tuple[int, float, bool]:
    """Return how many drops a liquid has, the volume of each, and whether it is pristine."""
    lay_out(tables)
    if (index := index_of(tables.store, entry.slot)) is not None:
        row = tables.store["free_liquids"][index]
        return int(row["count"]), float(row["drop_volume"]), bool(row["is_pristine"])
    stored = entry.data or Stored(b"", 0.0, True)
    return len(stored.drops) // tables.store["drops"].itemsize, stored.drop_volume, stored.is_pristine
