"""Turns a whole body of water into free liquid, when what held it breaks."""

import math
from typing import Any, Final

import numpy as np
from msgspec.structs import replace

from physics.compiling import compile_kernels
from physics.core.registry import Entry
from physics.core.tables import Tables
from physics.geometry.rotations import conjugate, quaternion_of, rotate
from physics.jit.plan import Over
from physics.liquid import rows
from physics.liquid.filling import drop_sheltered
from physics.model.bodies import Dummy
from physics.model.events import Event
from physics.model.fracture import Fracture
from physics.model.liquid import Liquid, fitting_spacing
from physics.model.scene import free_name
from physics.model.shapes import Box
from physics.model.water import Water, tank_walls
from physics.state import NONE

SPILT_DROPS: Final = 20_000
GLASS_DENSITY: Final = 2500.0


def keys_like(water: Water) -> dict[str, Any]:
    """Return the keys that make a free liquid the same substance as a water."""
    return {key: getattr(water, key) for key in ("density", "viscosity", "color", "layers", "collides_with")}


def spill(tables: Tables, entry: Entry) -> None:
    """Switch a water off, and add a liquid in its place. Boats stay dry."""
    store, water = tables.store, entry.spec
    assert isinstance(water, Water)
    rise, (x, y, z), room = float(store["bodies"]["rise"][entry.slot]), water.position, rows.room_for_drops(tables)
    size = water.size[0], water.size[1] + rise, water.size[2]
    tables.change(entry, replace(water, enabled=False), "enabled")
    if room < 1:
        return
    liquid = Liquid(
        name=free_name(f"{water.name} spilt", tables.registry.names()),
        position=(x, y + rise - size[1] / 2, z),
        rotation=water.rotation,
        size=size,
        spacing=fitting_spacing(size, min(SPILT_DROPS, room)),
        **keys_like(water),
    )
    compile_kernels(nodes=[liquid])
    tables.add([liquid])
    rows.lay_out(tables)
    index = len(store["free_liquids"]) - 1
    places = rows.take_drops(store, index)["position"]
    trials = store.reset("spare_drops", len(places))
    trials["position"] = places
    tables.plan(Over(drop_sheltered, "spare_drops"))()
    places = places[trials["liquid"] != NONE]
    rows.add_drops(store, index, places, np.zeros_like(places))
    store["free_liquids"]["is_pristine"][index] = False


def break_tank(tables: Tables, entry: Entry, event: Event) -> None:
    """Shatter the pane of a tank that is nearest to a point, and spill the water. The other panes stay as a dummy."""
    water = entry.spec
    assert isinstance(water, Water)
    if not water.enabled:
        return
    turn, panes = quaternion_of(water.rotation), tank_walls(water)
    point = rotate(conjugate(turn), np.subtract(event.at or water.position, water.position))
    struck = min(
        panes, key=lambda pane: math.hypot(*np.maximum(abs(point - pane.position) - np.divide(pane.size, 2), 0))
    )
    shared: dict[str, Any] = {key: getattr(water, key) for key in ("rotation", "layers", "collides_with", "group")}
    rest = Dummy(
        name=free_name(f"{water.name} tank", tables.registry.names()),
        position=water.position,
        shapes=tuple(pane for pane in panes if pane is not struck),
        material="glass",
        **shared,
    )
    pane = Fracture(
        name=free_name(f"{water.name} pane", tables.registry.names()),
        position=tuple((water.position + rotate(turn, np.array(struck.position))).tolist()),
        shapes=(Box(size=struck.size),),
        material="glass",
        density=GLASS_DENSITY,
        **shared,
    )
    compile_kernels(nodes=[pane])
    tables.add([rest, pane])
    spill(tables, entry)
    tables.act(tables.registry[pane.name], replace(event, fracture=pane.name))
