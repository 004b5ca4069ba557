"""The system of water."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Final
from weakref import WeakKeyDictionary

import numpy as np

from physics.core.blueprints import AnyBlueprint, Blueprint, BodyColumns
from physics.core.bodies import Slots
from physics.core.colliders import blueprint_of_shapes
from physics.core.queries import POSE_READOUTS
from physics.core.regions import RegionSystem
from physics.core.registry import Entry
from physics.core.tables import Tables
from physics.geometry.arrays import Floats
from physics.geometry.mass import Geometries
from physics.geometry.rotations import matrix_of
from physics.jit.values import WIDTH
from physics.model.events import Event
from physics.model.nodes import Node
from physics.model.water import Water, tank_walls
from physics.state import ABSENT
from physics.water import rows
from physics.water.ripples import HIGHEST
from physics.water.view import WaterSurface, WaterView

DRAWN_DRY: Final = 0.5  # A hollow that is flooded to less than this share is drawn with no water in it.
_hollow_corners: Final[WeakKeyDictionary[Blueprint, list[Floats]]] = WeakKeyDictionary()


def _stir(tables: Tables, entry: Entry, event: Event) -> None:
    """Drag a ball of `radius` along the surface, from `at` to `to`: it heaps the liquid up ahead of it."""
    if (index := rows.liquid_index(tables.store, entry.slot)) is None or not event.radius:
        return
    liquid, pool = tables.store["liquids"][index], tables.store["bodies"][entry.slot]
    heights, size = rows.cells_of(tables.store, liquid)["height"], liquid["size"]
    counts = heights.shape[1] * WIDTH, heights.shape[0]
    ends = (np.array([event.at, event.to], float) - pool["center"]) @ matrix_of(pool["orientation"])
    profiles = []
    for axis, count in zip((0, 2), counts, strict=True):
        cell = size[axis] / count
        spread = math.hypot(0.7 * event.radius, cell)
        offsets = (np.arange(count) + 0.5) * cell - size[axis] / 2 - ends[:, axis, None]
        profiles.append(np.exp(-0.5 * np.minimum((offsets / spread) ** 2, 100)) / (spread * math.sqrt(math.tau)))
    start, end = np.einsum("nx,nz->nzx", *profiles) * (2 / 3 * math.pi * event.radius**3)
    limit = HIGHEST * size[1]
    heights[...] = np.clip(heights + (end - start).reshape(heights.shape), -limit, limit)
    liquid["rippling"], liquid["peak"], liquid["quiet_time"] = True, abs(heights).max(), 0.0


class WaterSystem(RegionSystem[Water]):
    """Serves bodies of water, and keeps the table of every solid's hollows, into which water may run."""

    readouts: ClassVar = {Water: POSE_READOUTS}
    actions: ClassVar = {Water: {"stir": _stir}}

    def blueprint(self, tables: Tables, spec: Water, known: Geometries | None) -> AnyBlueprint:
        return blueprint_of_shapes(tables.pool, tank_walls(spec) if spec.tank else ())

    def write(self, tables: Tables) -> None:
        waters = tables.registry.specs_of(Water)
        rows.write_liquids(tables.store, {slot: spec for slot, spec in waters.items() if spec.enabled})

    def on_written(self, tables: Tables, slots: Slots, specs: Sequence[Node], columns: BodyColumns | None) -> None:
        if columns:
            spans = tables.store["bodies"]["hollows"][slots]
            for index in sorted({*columns.hollows, *np.flatnonzero(spans["last"] > spans["first"]).tolist()}):
                rows.write_hollows(tables.store, slots[index], columns.hollows.get(index, ()))

    def on_freeing(self, tables: Tables, entry: Entry) -> None:
        rows.free_hollows(tables.store, entry.slot)

    def on_settings(self, tables: Tables) -> None:
        rows.tune_waves(tables.store)

    def view(self, tables: Tables) -> WaterView:
        surfaces = {int(liquid["body"]): _surface(tables, liquid) for liquid in tables.store["liquids"]}
        dry_hollows = _dry_hollows(tables) if surfaces and len(tables.store["hollow_rows"]) else {}
        return WaterView(surfaces, dry_hollows, tables.store["bodies"]["rise"].copy())


def _surface(tables: Tables, liquid: Any) -> WaterSurface:
    trains, waves = rows.waves_of(tables.store, liquid), np.empty((0, 5))
    if len(trains):
        vectors = trains["wavevector"] @ matrix_of(tables.store["bodies"]["orientation"][liquid["body"]])
        rates = trains["frequency"] + trains["wavevector"] @ liquid["flow"]
        waves = np.column_stack([trains["amplitude"], vectors[:, ::2], rates, trains["phase"]])
    if not liquid["rippling"]:
        return WaterSurface(None, waves)
    return WaterSurface(rows.cells_of(tables.store, liquid)["height"].copy().reshape(liquid["rows"], -1), waves)


def _dry_hollows(tables: Tables) -> Mapping[int, tuple[Floats, ...]]:
    hollow_rows, bodies = tables.store["hollow_rows"], tables.store["bodies"]
    dry = np.flatnonzero((hollow_rows["flooded"] < DRAWN_DRY) & (bodies["motion_type"][hollow_rows["body"]] != ABSENT))
    slots = hollow_rows["body"][dry]
    found: dict[int, tuple[Floats, ...]] = {}
    for slot, number in zip(slots.tolist(), (dry - bodies["hollows"]["first"][slots]).tolist(), strict=True):
        blueprint = tables.registry.by_slot[slot].blueprint
        assert isinstance(blueprint, Blueprint) and blueprint.displacement is not None
        if blueprint not in _hollow_corners:
            _hollow_corners[blueprint] = [
                hollow.corners - blueprint.weight.center for hollow, *_ in blueprint.displacement.hollows
            ]
        found[slot] = (*found.get(slot, ()), _hollow_corners[blueprint][number])
    return found
