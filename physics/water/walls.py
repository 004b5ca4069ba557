"""Keeps the tables of liquids' walls in step with the fixed bodies.

They follow from the scene alone. An edit only marks them stale, and the next step works them out once.
"""

import contextlib
import functools
import hashlib
import math
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, Final, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from physics.core.tables import Tables
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of
from physics.jit.plan import Over
from physics.jit.rows import layout_of
from physics.jit.store import Store
from physics.jit.values import WIDTH
from physics.state import FAR, HULL, MESH
from physics.water.diffraction import Pattern, is_resolved, pattern_of, shadow_of
from physics.water.layout import WallCell
from physics.water.ripples import THIN, measure_kinetic_energies
from physics.water.rows import cells_of, wall_cells_of, waves_of
from physics.water.wall_grid import wall_grid
from physics.water.wall_outlines import around_liquids, fixed_colliders, near_surface, outlines_of
from physics.water.wall_series import Medium, rise_series, viscous_series

MOST_PATTERNS: Final = 8  # Of a liquid's waves, the highest. The others share shadows,
HEADINGS: Final = 16  # cast from this many directions.
LEVEL_SLACK: Final = 0.5  # Cells by which a tank's level may move before its walls are found anew.

_WALL_TABLES: Final = ("wall_cells", "wall_series", "wave_cells")

Colliders = list[NDArray[np.int64]]  # For each liquid, those that may be its walls.


class _Walls(NamedTuple):
    """One liquid's walls, ready for the tables."""

    grid: Any = None  # Of `WallCell`; None if it has no walls.
    series: Sequence[Floats] = ()
    patterns: Sequence[tuple[Pattern, bool]] = ()  # For each wave, with whether it is only a shadow.


# For each world: the last walls that were worked out, by their digest; and the last survey for a query, by its moment.
_latest: Final[WeakKeyDictionary[Tables, tuple[int, list[_Walls]]]] = WeakKeyDictionary()
_surveyed: Final[WeakKeyDictionary[Tables, tuple[Hashable, tuple[Colliders, int]]]] = WeakKeyDictionary()


def update_walls(tables: Tables) -> None:
    """Work the walls out anew if they have changed, and leave the ripples no more energy than they had."""
    store, liquids = tables.store, tables.store["liquids"]
    rises = store["bodies"]["rise"][liquids["body"]]
    liquids["wall_rise"] = np.where(
        abs(rises - liquids["wall_rise"]) > liquids["wall_slack"], rises, liquids["wall_rise"]
    )
    colliders, digest = _survey(tables)
    store["bodies"]["may_be_wall"] = False
    for liquid, own in zip(liquids, colliders, strict=True):
        store["bodies"]["may_be_wall"][store["colliders"]["body"][own]] = True
        liquid["wall_slack"] = LEVEL_SLACK * min(liquid["cell"][::2].max(), liquid["rim"] / 20) if len(own) else FAR
    store["walls_stale"] = False
    if digest == store["walls_digest"]:
        return
    store["walls_digest"] = digest
    before = [wall_cells_of(store, liquid).tobytes() for liquid in liquids]
    energies = _kinetic_energies(tables) if liquids["basins"].any() or any(map(len, colliders)) else None
    _write_walls(tables, colliders, digest)
    changed = [index for index, old in enumerate(before) if wall_cells_of(store, liquids[index]).tobytes() != old]
    if energies is None or not changed:
        return
    for index in changed:
        _dry_cells(store, liquids[index])
    # Where a wall has gone the potential has a step, which would be a jet.
    for index, energy in zip(changed, _kinetic_energies(tables)[changed], strict=True):
        if energy > max(energies[index], 0):
            cells_of(store, liquids[index])["potential"] *= math.sqrt(max(energies[index], 0) / energy)


@contextlib.contextmanager
def walls_as_edited(tables: Tables) -> Iterator[None]:
    """Let a query see the walls that the next step will find, and leave every byte as it was."""
    store = tables.store
    if len(store["liquids"]) and (store["edited"] or store["walls_stale"]):
        # A grab stops a dummy from being a wall, and is no revision.
        moment = tables.revision, int(store["steps"]), store["bodies"]["motion_type"].tobytes()
        if tables not in _surveyed or _surveyed[tables][0] != moment:
            _surveyed[tables] = moment, _survey(tables)
        colliders, digest = _surveyed[tables][1]
        if digest != store["walls_digest"]:
            saved = {name: store[name].tobytes() for name in ("liquids", "waves", *_WALL_TABLES)}
            try:
                _write_walls(tables, colliders, digest)
                yield
            finally:
                store.load_tables(saved)
            return
    yield


def _survey(tables: Tables) -> tuple[Colliders, int]:
    """Return the colliders that may be walls, and a digest of all that the walls depend on."""
    store, fixed = tables.store, fixed_colliders(tables.store)
    bodies, settings = store["bodies"], store["settings"]
    nearby = around_liquids(store, fixed)
    colliders = [
        near_surface(store, *both) if len(both[1]) else both[1] for both in zip(store["liquids"], nearby, strict=True)
    ]
    parts: list[Any] = []
    for liquid, own in zip(store["liquids"], colliders, strict=True):
        if not len(own):
            continue
        rows, waves = store["colliders"][own], waves_of(store, liquid)
        slots = np.append(rows["body"], liquid["body"])
        parts += [
            slots,
            bodies["center"][slots],
            bodies["orientation"][slots],
            settings["gravity"],
            settings["timestep"],
        ]
        parts += [rows[field] for field in ("kind", "geometry", "offset", "orientation", "size", "radius")]
        parts += [
            liquid[field] for field in ("size", "wall_rise", "wave_depth", "gravity_share", "viscosity", "density")
        ]
        parts += [waves["wavevector"], waves["amplitude"]]
        # After a rewind, another mesh may get the same row.
        for slot in np.unique(rows["body"][np.isin(rows["kind"], (HULL, MESH))]).tolist():
            parts += [str(geometry.key) for geometry in tables.registry.by_slot[slot].blueprint.geometries.values()]
    if not parts:
        return colliders, 0
    text = b"".join(np.asarray(part).tobytes() for part in (store["liquids"]["body"], *parts))
    return colliders, int.from_bytes(hashlib.blake2b(text, digest_size=7).digest()) + 1


def _write_walls(tables: Tables, colliders: Colliders, digest: int) -> None:
    store = tables.store
    if digest == 0:
        found = [_Walls()] * len(colliders)
    elif tables in _latest and _latest[tables][0] == digest:
        found = _latest[tables][1]
    else:
        found = [_work_out(store, liquid, own) for liquid, own in zip(store["liquids"], colliders, strict=True)]
        _latest[tables] = digest, found
    for name in _WALL_TABLES:
        store.resize(name, 0)
    for liquid, (grid, series, patterns) in zip(store["liquids"], found, strict=True):
        waves = waves_of(store, liquid)
        waves["first_cell"], waves["is_shadowed"] = 0, False
        liquid["basins"] = liquid["first_wall_cell"] = 0
        liquid["rise_series"] = liquid["viscous_series"] = 0, 0
        if grid is None:
            continue
        liquid["basins"], liquid["first_wall_cell"] = grid["basin"].max() + 1, _append(store, "wall_cells", grid)
        for field, terms in zip(("rise_series", "viscous_series"), series, strict=False):
            liquid[field] = (first := _append(store, "wall_series", terms)), first + len(terms)
        firsts: dict[int, int] = {}
        for wave, (pattern, wave["is_shadowed"]) in zip(waves, patterns, strict=True):
            if id(pattern) not in firsts:
                firsts[id(pattern)] = _append(store, "wave_cells", pattern)
            wave["first_cell"] = firsts[id(pattern)]


def _append(store: Store, table: str, values: Any) -> int:
    first, rows = store.extend(table, values.size)
    rows.view(np.uint8)[:] = np.ascontiguousarray(values).ravel().view(np.uint8)
    return first


def _work_out(store: Store, liquid: Any, colliders: NDArray[np.int64]) -> _Walls:
    shape, cell = (int(liquid["rows"]), int(liquid["wide_columns"]) * WIDTH), liquid["cell"][::2]
    if not len(colliders) or (grid := wall_grid(outlines_of(store, liquid, colliders), shape, cell)) is None:
        return _Walls()
    settings, viscosity = store["settings"], float(min(liquid["viscosity"] / liquid["density"], 1e6))
    gravity = max(-settings["gravity"][1], 0) * liquid["gravity_share"]
    medium = Medium(
        *map(float, (*cell, liquid["size"][::2].max(), liquid["wave_depth"], gravity, settings["timestep"]))
    )
    is_viscous = liquid["viscosity"] > THIN * liquid["density"]
    series = [rise_series(medium), *([viscous_series(medium, viscosity)] if is_viscous else [])]
    waves, walls = waves_of(store, liquid), (grid.tobytes(), shape, (medium.cell_x, medium.cell_z))
    vectors = (waves["wavevector"] @ matrix_of(store["bodies"]["orientation"][liquid["body"]]))[:, ::2]
    patterns = []
    for vector, rank in zip(vectors, np.argsort(np.argsort(-waves["amplitude"], kind="stable")), strict=True):
        angle = math.atan2(vector[1], vector[0])
        if rank >= MOST_PATTERNS:
            angle = round(angle * HEADINGS / math.tau) * math.tau / HEADINGS
        k = math.hypot(*vector) if rank < MOST_PATTERNS and is_resolved(vector, cell) else None
        patterns.append((_pattern(*walls, angle, k), k is None))
    return _Walls(grid, series, patterns)


@functools.lru_cache(64)
def _pattern(walls: bytes, shape: tuple[int, int], cell: tuple[float, float], angle: float, k: float | None) -> Pattern:
    """Return the pattern of a wave with this heading and wavenumber; with no wavenumber, its shadow."""
    grid = np.frombuffer(walls, layout_of(WallCell).dtype).reshape(shape)
    heading = np.array([math.cos(angle), math.sin(angle)])
    if k is None:
        return shadow_of(grid, np.array(cell), heading).astype(np.complex64)
    return pattern_of(grid, np.array(cell), k * heading, _pattern(walls, shape, cell, angle, None).real.astype(float))


def _kinetic_energies(tables: Tables) -> Any:
    """Return the kinetic energy of each liquid's ripples, or None if none has any."""
    if not tables.store["liquids"]["rippling"].any():
        return None
    tables.plan(Over(measure_kinetic_energies, "liquids"))()
    return tables.store["kinetic_energies"].copy()


def _dry_cells(store: Store, liquid: Any) -> None:
    """Take the ripples from the cells that walls have taken."""
    if liquid["basins"]:
        cells = cells_of(store, liquid)
        is_dry = (wall_cells_of(store, liquid)["basin"] < 0).reshape(cells["height"].shape)
        cells["height"][is_dry] = cells["potential"][is_dry] = 0.0
