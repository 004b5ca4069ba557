"""Turns what a hollow has lifted out of a body of water into free liquid, and finds the places that fill a hollow."""

import math
from typing import Any, Final

import numpy as np

from physics.compiling import compile_kernels
from physics.core import bodies
from physics.core.tables import Tables
from physics.geometry.arrays import Floats
from physics.geometry.rotations import rotate
from physics.jit.plan import Over
from physics.liquid import rows
from physics.liquid.filling import find_in_hollow
from physics.liquid.spilling import keys_like, spill
from physics.model.liquid import Liquid
from physics.model.scene import free_name
from physics.model.water import Water
from physics.state import NONE
from physics.water.rows import liquid_index

DROPS_IN_HOLLOW: Final = 4000  # When it is full.
SAME_SPACING: Final = 1.6  # Within this factor, what two hollows scoop from one water is one liquid.
MOST_PLACES: Final = 2_000_000


def _spacing_for(volume: float) -> float:
    """Return the spacing, of two digits, for liquid in a hollow of this volume."""
    return max(float(f"{math.cbrt(volume / DROPS_IN_HOLLOW):.2g}"), 1e-5)


def places_in_hollow(tables: Tables, hollow: Any, spacing: float) -> Floats:
    """Return the points of a level lattice that are in a `HollowRow`, the lowest first."""
    store = tables.store
    store.reset("sought_hollow", 1)[0] = hollow
    slot, triangles = int(hollow["body"]), store["triangles"][slice(*hollow["lining"].tolist())]
    corners = store["vertices"][np.concatenate([triangles[corner] for corner in "abc"])]
    corners = bodies.positions(store, slot) + rotate(store["bodies"]["orientation"][slot], corners)
    low, high = corners.min(axis=0), corners.max(axis=0)
    counts = np.maximum(np.round((high - low) / spacing), 1).astype(int)
    if counts.prod(dtype=float) > MOST_PLACES:
        return np.zeros((0, 3))
    steps = np.indices(counts[[1, 0, 2]].tolist()).reshape(3, -1).T[:, [1, 0, 2]]
    trials = store.reset("spare_drops", len(steps))
    trials["position"] = low + (steps + 0.5) * (high - low) / counts
    tables.plan(Over(find_in_hollow, "spare_drops"))()
    return np.array(trials["position"][trials["liquid"] != NONE])


def scoop(tables: Tables) -> None:
    """Replace the water in each hollow that `is_lifted` by drops. If that was a whole water's vessel, it has broken."""
    store = tables.store
    store["hollow_lifted"] = False
    lifted = [
        (table, number)
        for table in ("hollow_rows", "dummy_hollows")
        for number in np.flatnonzero(store[table]["is_lifted"])
    ]
    for table, number in lifted:
        hollow, by_slot = store[table][number], tables.registry.by_slot
        volume, source = float(hollow["flood_volume"] + hollow["held"]), by_slot.get(int(hollow["source"]))
        if hollow["is_vessel"]:
            hollow["is_lifted"] = hollow["is_vessel"] = False
            if (
                source
                and isinstance(source.spec, Water)
                and source.spec.enabled
                and by_slot[int(hollow["body"])].is_replaced
            ):
                spill(tables, source)
            continue
        hollow["is_lifted"], hollow["flood_volume"], hollow["held"], hollow["flooded"] = False, 0.0, 0.0, 0.0
        if source and isinstance(source.spec, Water) and rows.room_for_drops(tables) > 5 * DROPS_IN_HOLLOW:
            volume = _fill(tables, hollow, _liquid_for(tables, source.spec, hollow), volume)
            if (pool := liquid_index(store, source.slot)) is not None and store["liquids"]["rim"][pool] > 0:
                store["liquids"]["poured"][pool] -= volume


def _liquid_for(tables: Tables, water: Water, hollow: Any) -> int:
    """Return the row of the liquid that is to take what a hollow has scooped. It is added if there is none."""
    store = tables.store
    spacing, name = _spacing_for(float(hollow["volume"])), f"{water.name} scooped"
    keys = keys_like(water)
    for index, row in enumerate(store["free_liquids"]):
        spec = tables.registry.by_slot[int(row["body"])].spec
        is_alike = spec.name.startswith(name) and all(getattr(spec, key) == value for key, value in keys.items())
        if is_alike and abs(math.log(math.cbrt(row["drop_volume"]) / spacing)) < math.log(SAME_SPACING):
            return index
    position = tuple(store["bodies"]["center"][hollow["body"]].tolist())
    liquid = Liquid(
        name=free_name(name, tables.registry.names()), size=None, spacing=spacing, position=position, **keys
    )
    compile_kernels(nodes=[liquid])
    tables.add([liquid])
    rows.lay_out(tables)
    return len(store["free_liquids"]) - 1


def _fill(tables: Tables, hollow: Any, index: int, volume: float) -> float:
    """Put drops in the bottom of a hollow, moving with it. Return their volume: as near to `volume` as fits."""
    store = tables.store
    drop_volume = float(store["free_liquids"]["drop_volume"][index])
    places = places_in_hollow(tables, hollow, math.cbrt(drop_volume))
    places = places[rows.free_places(tables, index, places)][: round(volume / drop_volume)]
    body = store["bodies"][hollow["body"]]
    rows.add_drops(store, index, places, body["velocity"] + np.cross(body["spin"], places - body["center"]))
    store["free_liquids"]["is_pristine"][index] = False
    return len(places) * drop_volume
