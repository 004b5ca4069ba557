"""The system of water."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Final
from weakref import WeakKeyDictionary

import numpy as np
from msgspec.structs import replace

from physics.core.blueprints import AnyBlueprint, Blueprint, BodyColumns
from physics.core.bodies import Slots
from physics.core.colliders import blueprint_of_shapes
from physics.core.queries import POSE_READOUTS
from physics.core.regions import RegionSystem
from physics.core.registry import Entry
from physics.core.tables import Tables
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.geometry.hollows import hollows_of
from physics.geometry.mass import Geometries, pieces_of
from physics.geometry.rotations import matrix_of
from physics.liquid.spilling import break_tank
from physics.model.bodies import Dummy
from physics.model.nodes import Node
from physics.model.shapes import Plane
from physics.model.water import Water, tank_walls
from physics.rigid.blueprints import MOST_DUMMY_SHAPES, pooled
from physics.state import ABSENT
from physics.water import rows
from physics.water.stirring import stir
from physics.water.view import SurfaceWalls, WaterSurface, WaterView
from physics.water.wall_grid import open_ways
from physics.water.walls import update_walls, walls_as_edited

DRAWN_DRY: Final = 0.5  # A hollow that is flooded to less than this share is drawn with no water in it.
_hollow_corners: Final[WeakKeyDictionary[Blueprint, list[Floats]]] = WeakKeyDictionary()


def _poured(tables: Tables, entry: Entry) -> float:
    assert isinstance(entry.spec, Water)
    index = rows.liquid_index(tables.store, entry.slot)
    return entry.spec.poured if index is None else float(tables.store["liquids"]["poured"][index])


class WaterSystem(RegionSystem[Water]):
    """Serves bodies of water, and keeps the table of every solid's hollows, into which water may run."""

    readouts: ClassVar = {Water: {**POSE_READOUTS, "poured": _poured}}
    actions: ClassVar = {Water: {"stir": stir, "fracture": break_tank}}
    step_flag: ClassVar = "dummy_dipped"

    def check_action(self, spec: Water, action: str) -> None:
        if action == "fracture" and not spec.tank:
            raise SceneError(f"{spec.name}: water can break only if it has a tank")
        super().check_action(spec, action)

    def blueprint(self, tables: Tables, spec: Water, known: Geometries | None) -> AnyBlueprint:
        return blueprint_of_shapes(tables.pool, tank_walls(spec) if spec.tank else ())

    def write(self, tables: Tables) -> None:
        waters = tables.registry.specs_of(Water)
        rows.write_liquids(tables.store, {slot: spec for slot, spec in waters.items() if spec.enabled})

    def change(self, tables: Tables, entry: Entry, spec: Water, key: str) -> None:
        if key == "enabled":  # It has no row meanwhile.
            spec = replace(spec, poured=_poured(tables, entry))
        super().change(tables, entry, spec, key)
        if key == "poured" and (index := rows.liquid_index(tables.store, entry.slot)) is not None:
            tables.store["liquids"]["poured"][index] = spec.poured

    def current_spec(self, tables: Tables, entry: Entry) -> Node:
        assert isinstance(entry.spec, Water)
        poured = _poured(tables, entry)
        return entry.spec if poured == entry.spec.poured else replace(entry.spec, poured=poured)

    def on_written(self, tables: Tables, slots: Slots, specs: Sequence[Node], columns: BodyColumns | None) -> None:
        if columns:
            rows.free_dummy_hollows(tables.store, slots)
            spans = tables.store["bodies"]["hollows"][slots]
            for index in sorted({*columns.hollows, *np.flatnonzero(spans["last"] > spans["first"]).tolist()}):
                rows.write_hollows(tables.store, slots[index], columns.hollows.get(index, ()))

    def on_freeing(self, tables: Tables, entry: Entry) -> None:
        rows.free_hollows(tables.store, entry.slot)
        rows.free_dummy_hollows(tables.store, [entry.slot])
        if tables.store["bodies"]["may_be_wall"][entry.slot]:
            tables.store["walls_stale"] = True

    def after_step(self, tables: Tables) -> None:
        """Find the hollows of the dummies that have begun to move in a water."""
        store, store["dummy_dipped"] = tables.store, False
        for slot in np.flatnonzero(store["bodies"]["lacks_hollows"]).tolist():
            entry, store["bodies"]["lacks_hollows"][slot] = tables.registry.by_slot[slot], False
            if isinstance(entry.spec, Dummy) and len(entry.spec.shapes) <= MOST_DUMMY_SHAPES:
                shapes = [shape for shape in entry.spec.shapes if not isinstance(shape, Plane)]
                for hollow, lining, lid in pooled(
                    hollows_of(pieces_of(shapes, entry.blueprint.geometries)), tables.pool
                ):
                    _, (row,) = store.extend("dummy_hollows", 1)
                    row["body"], row["lining"], row["lid"], row["volume"] = slot, lining, lid, hollow.moments.volume

    def on_added(self, tables: Tables, specs: Sequence[Node]) -> None:
        # As a scene is loaded, so that what asks about its first moment finds the walls ready.
        if tables.store["steps"] == 0 and any(isinstance(spec, Water) for spec in specs):
            update_walls(tables)

    def on_settings(self, tables: Tables) -> None:
        rows.tune_waves(tables.store)
        tables.store["walls_stale"] = bool(len(tables.store["wall_cells"])) or tables.store["walls_stale"]

    def on_restart(self, tables: Tables) -> None:
        if tables.store["walls_stale"]:
            update_walls(tables)
            tables.store["walls_checked"] = tables.store["steps"] + 1

    def view(self, tables: Tables) -> WaterView:
        with walls_as_edited(tables):
            surfaces = {int(liquid["body"]): _surface(tables, liquid) for liquid in tables.store["liquids"]}
        dry_hollows = _dry_hollows(tables) if surfaces and len(tables.store["hollow_rows"]) else {}
        return WaterView(surfaces, dry_hollows, tables.store["bodies"]["rise"].copy())


def _surface(tables: Tables, liquid: Any) -> WaterSurface:
    trains, waves = rows.waves_of(tables.store, liquid), np.empty((0, 5))
    if len(trains):
        vectors = trains["wavevector"] @ matrix_of(tables.store["bodies"]["orientation"][liquid["body"]])
        rates = trains["frequency"] + trains["wavevector"] @ liquid["flow"]
        waves = np.column_stack([trains["amplitude"], vectors[:, ::2], rates, trains["phase"]])
    ripples = (
        rows.cells_of(tables.store, liquid)["height"].copy().reshape(liquid["rows"], -1) if liquid["rippling"] else None
    )
    return WaterSurface(ripples, waves, _walls(tables, liquid) if liquid["basins"] else None)


def _walls(tables: Tables, liquid: Any) -> SurfaceWalls:
    grid, waves = rows.wall_cells_of(tables.store, liquid), rows.waves_of(tables.store, liquid)
    nearest = np.where(grid["basin"] < 0, -1 - grid["basin"], np.arange(grid.size).reshape(grid.shape))
    patterns = {
        first: tables.store["wave_cells"][first : first + grid.size].view(np.complex64).reshape(grid.shape).copy()
        for first in set(waves["first_cell"].tolist())
    }
    own = tuple(patterns[first] for first in waves["first_cell"].tolist())
    return SurfaceWalls(*open_ways(grid), nearest, own, waves["is_shadowed"].copy())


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
