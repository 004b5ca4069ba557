"""The `stir` event."""

import math
from typing import Any, Final

import numpy as np

from physics.core.registry import Entry
from physics.core.tables import Tables
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of
from physics.jit.values import WIDTH
from physics.model.events import Event
from physics.water import rows
from physics.water.ripples import HIGHEST
from physics.water.wall_grid import label_basins
from physics.water.walls import walls_as_edited

FAINTEST: Final = 1e-4  # Of a heap's top: where it ends.
LEAST_WET: Final = 0.1  # A heap with less than this share in the liquid is on land, or behind a wall.


def stir(tables: Tables, entry: Entry, event: Event) -> None:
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
    with walls_as_edited(tables):
        if liquid["basins"]:
            start, end = _within_walls(rows.wall_cells_of(tables.store, liquid), start, end)
    limit = HIGHEST * size[1]
    heights[...] = np.clip(heights + (end - start).reshape(heights.shape), -limit, limit)
    liquid["rippling"], liquid["peak"], liquid["quiet_time"] = True, abs(heights).max(), 0.0


def _within_walls(grid: Any, start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """Return a stir's two heaps with all their volume on its side of the walls; or none, if it runs into one."""
    is_wet = grid["basin"] >= 0
    is_heaped = start + end > FAINTEST * start.max()
    # The box around both heaps. A way round a wall that leaves it does not count.
    along_z, along_x = (
        np.logical_or.accumulate(on) & np.logical_or.accumulate(on[::-1])[::-1]
        for on in (is_heaped.any(axis=1), is_heaped.any(axis=0))
    )
    basins = label_basins(grid, is_wet & np.outer(along_z, along_x))
    own = basins[np.unravel_index(np.where(is_wet, start, 0).argmax(), grid.shape)]
    start_left, end_left = (heap * is_wet * (basins == own) for heap in (start, end))
    if not own or min(start_left.sum() - LEAST_WET * start.sum(), end_left.sum() - LEAST_WET * end.sum()) <= 0:
        return np.zeros(grid.shape), np.zeros(grid.shape)
    return start_left * (start.sum() / start_left.sum()), end_left * (end.sum() / end_left.sum())
