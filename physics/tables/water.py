"""Reads and stirs the surfaces of liquids."""

import math
from collections.abc import Mapping
from typing import Any, Final
from weakref import WeakKeyDictionary

import numpy as np

from physics.frame import Floats
from physics.geometry.rotations import matrix_of
from physics.jit.plan import Over, Plan
from physics.jit.values import WIDTH
from physics.model.events import Event
from physics.state import ABSENT, NONE
from physics.tables.blueprints import Blueprint
from physics.tables.liquids import cells_of, swells_of
from physics.tables.registry import Entry, Registry
from physics.water.immersion import read_out_fluids
from physics.water.levels import read_out_levels
from physics.water.picture import Buoyancies, WaterPicture, WaterSurface
from physics.water.ripples import HIGHEST

DRAWN_DRY: Final = 0.5  # A hollow that is flooded to less than this share is drawn with no water in it.


class Waters:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._store = registry, registry.store
        self._read_level, self._read_fluids = (
            Plan(self._store, Over(read_out_levels, "gauges")),
            Plan(self._store, read_out_fluids),
        )
        self._hollows: WeakKeyDictionary[Blueprint, list[Floats]] = WeakKeyDictionary()

    def _row_of(self, entry: Entry) -> int | None:
        """A water that is not enabled has none."""
        slots = self._store["liquids"]["body"].tolist()
        return slots.index(entry.slot) if entry.slot in slots else None

    def height(self, entry: Entry, x: float, z: float) -> float:
        if (row := self._row_of(entry)) is None:
            return float(self._store["bodies"]["center"][entry.slot, 1])
        (gauge,) = self._store.reset("gauges", 1)
        gauge["liquid"], gauge["point"] = row, (x, 0.0, z)
        self._read_level()
        return float(gauge["level"])

    def stir(self, entry: Entry, edit: Event) -> None:
        """Drag a ball of `radius` along the surface, from `at` to `to`: it heaps the liquid up ahead of it."""
        if (index := self._row_of(entry)) is None or not edit.radius:
            return
        liquid, pool = self._store["liquids"][index], self._store["bodies"][entry.slot]
        heights, size = cells_of(self._store, liquid)["height"], liquid["size"]
        counts = heights.shape[1] * WIDTH, heights.shape[0]
        ends = (np.array([edit.at, edit.to], float) - pool["center"]) @ matrix_of(pool["orientation"])
        profiles = []
        for axis, count in zip((0, 2), counts, strict=True):
            cell = size[axis] / count
            spread = math.hypot(0.7 * edit.radius, cell)
            offsets = (np.arange(count) + 0.5) * cell - size[axis] / 2 - ends[:, axis, None]
            profiles.append(np.exp(-0.5 * np.minimum((offsets / spread) ** 2, 100)) / (spread * math.sqrt(math.tau)))
        start, end = np.einsum("nx,nz->nzx", *profiles) * (2 / 3 * math.pi * edit.radius**3)
        limit = HIGHEST * size[1]
        heights[...] = np.clip(heights + (end - start).reshape(heights.shape), -limit, limit)
        liquid["rippling"], liquid["peak"], liquid["quiet_time"] = True, abs(heights).max(), 0.0

    def picture(self) -> WaterPicture:
        liquids = self._store["liquids"]
        surfaces = {int(liquid["body"]): self._surface(liquid) for liquid in liquids}
        return WaterPicture(surfaces, self._dry_hollows() if surfaces and len(self._store["holds"]) else {})

    def _surface(self, liquid: Any) -> WaterSurface:
        swells, waves = swells_of(self._store, liquid), np.empty((0, 5))
        if len(swells):
            vectors = swells["wavevector"] @ matrix_of(self._store["bodies"]["orientation"][liquid["body"]])
            rates = swells["frequency"] + swells["wavevector"] @ liquid["flow"]
            waves = np.column_stack([swells["amplitude"], vectors[:, ::2], rates, swells["phase"]])
        if not liquid["rippling"]:
            return WaterSurface(None, waves)
        return WaterSurface(cells_of(self._store, liquid)["height"].copy().reshape(liquid["rows"], -1), waves)

    def _dry_hollows(self) -> Mapping[int, tuple[Floats, ...]]:
        holds, bodies = self._store["holds"], self._store["bodies"]
        dry = np.flatnonzero((holds["flooded"] < DRAWN_DRY) & (bodies["mode"][holds["body"]] != ABSENT))
        slots = holds["body"][dry]
        found: dict[int, tuple[Floats, ...]] = {}
        for slot, number in zip(slots.tolist(), (dry - bodies["hollows"]["first"][slots]).tolist(), strict=True):
            plan = self._registry.by_slot[slot].blueprint
            assert isinstance(plan, Blueprint) and plan.displacement is not None
            if plan not in self._hollows:
                self._hollows[plan] = [hollow.corners - plan.weight.center for hollow, *_ in plan.displacement.hollows]
            found[slot] = (*found.get(slot, ()), self._hollows[plan][number])
        return found

    def buoyancies(self) -> Buoyancies:
        self._store.reset("queries", 1)["index"] = NONE
        self._read_fluids()
        lifted = self._store["upthrusts"][self._store["upthrusts"]["body"] != NONE]
        return Buoyancies(lifted["body"].astype(np.int64), lifted["center"].copy(), lifted["force"].copy())
