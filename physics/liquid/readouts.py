"""Answers questions about free liquids and taps."""

import math
from collections.abc import Mapping
from typing import Any, Final

import numpy as np

from physics.core.mounts import nozzle_of
from physics.core.queries import motion_readouts, totals_readouts
from physics.core.registry import Entry
from physics.core.system import Reader, Totals
from physics.core.tables import Tables
from physics.geometry.arrays import Floats
from physics.liquid import rows
from physics.liquid.view import Drops, LiquidView, Spout
from physics.model.liquid import Liquid, TapField
from physics.state import NONE


def view(tables: Tables) -> LiquidView:
    """Return a copy of the enabled liquids' drops, and of their taps."""
    store, liquids = tables.store, {}
    if not len(store["free_liquids"]) + len(store["taps"]):
        return LiquidView({}, {})
    rows.lay_out(tables)
    drops = store["drops"]
    for index, row in enumerate(store["free_liquids"]):
        own = drops["liquid"] == index if len(store["free_liquids"]) > 1 else slice(None)
        origin = store["bodies"]["center"][row["body"]].copy()
        offsets = (drops["position"][own] - origin).astype(np.float32)
        spacing, travels = math.cbrt(row["drop_volume"]), np.array(drops["travel"][own])
        liquids[int(row["body"])] = Drops(spacing, origin, offsets, travels, _is_asleep(tables, index))
    taps = {
        int(row["slot"]): Spout(
            None if row["body"] == NONE else int(row["body"]),
            int(row["liquid_slot"]),
            float(row["speed"]) * bool(row["liquid"] != NONE),
        )
        for row in store["taps"]
    }
    return LiquidView(liquids, taps)


def _is_asleep(tables: Tables, index: int) -> bool:
    store = tables.store
    is_any_awake = (store["drops"]["liquid"][int(store["sleeping_drops"]) :] == index).any()
    is_fed = ((store["taps"]["liquid"] == index) & (store["taps"]["speed"] > 0)).any()
    return not (is_any_awake or is_fed or store["wakes_puddles"])


def _frozen(tables: Tables, entry: Entry) -> bool:
    rows.lay_out(tables)
    index = rows.index_of(tables.store, entry.slot)
    return index is not None and _is_asleep(tables, index)


def _volume(tables: Tables, entry: Entry) -> float:
    count, each, _ = rows.row_of(tables, entry)
    return count * each


def _mass(tables: Tables, entry: Entry) -> float:
    assert isinstance(entry.spec, Liquid)
    return _volume(tables, entry) * entry.spec.density


def _of_body(field: str) -> Reader:
    def read(tables: Tables, entry: Entry) -> Any:
        rows.lay_out(tables)
        return tables.store["bodies"][field][entry.slot].copy()

    return read


def _speed(tables: Tables, entry: Entry) -> float:
    rows.lay_out(tables)
    index = rows.index_of(tables.store, entry.slot)
    return 0.0 if index is None else float(tables.store["free_liquids"]["speed"][index])


def _totals(tables: Tables, entry: Entry) -> Totals:
    drops = rows.drops_of(tables, entry)
    masses = np.full(len(drops), _mass(tables, entry) / max(len(drops), 1))
    return Totals.of_points(masses, drops["position"], drops["velocity"], tables.store["settings"]["gravity"])


def _position(_: Tables, entry: Entry) -> Floats:
    assert isinstance(entry.spec, Liquid)
    return np.array(entry.spec.position)


def _nozzle(tables: Tables, entry: Entry) -> Floats:
    assert isinstance(entry.spec, TapField)
    return nozzle_of(tables, entry.spec)[0]


def _flow(tables: Tables, entry: Entry) -> float:
    (row,) = tables.store["taps"][tables.store["taps"]["slot"] == entry.slot]
    return math.pi * float(row["radius"] ** 2 * row["speed"]) * bool(row["liquid"] != NONE and not row["is_stopped"])


LIQUID_READOUTS: Final[Mapping[str, Reader]] = {
    "position": _position,
    **motion_readouts("rotation", "orientation"),
    "velocity": _of_body("velocity"),
    "center_of_mass": _of_body("center"),
    "speed": _speed,
    "volume": _volume,
    "mass": _mass,
    **totals_readouts(_totals),
    "particles": lambda tables, entry: np.array(rows.drops_of(tables, entry)["position"]),
    "frozen": _frozen,
}
TAP_READOUTS: Final[Mapping[str, Reader]] = {"nozzle": _nozzle, "flow": _flow}
