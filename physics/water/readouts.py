"""Answers questions about liquids. Nothing here changes what the next step does."""

from typing import Any

from physics.core.tables import Tables
from physics.jit.plan import Over
from physics.state import NONE
from physics.water.buoyancy import read_out_fluids
from physics.water.levels import read_out_levels
from physics.water.rows import liquid_index
from physics.water.view import Buoyancies


def surface_height(tables: Tables, name: str, x: float, z: float) -> float:
    """Return the height of a water's surface over a world point, with its waves and ripples."""
    slot = tables.registry[name].slot
    if (index := liquid_index(tables.store, slot)) is None:
        return float(tables.store["bodies"]["center"][slot, 1])
    (query,) = tables.store.reset("level_queries", 1)
    query["liquid"], query["point"] = index, (x, 0.0, z)
    tables.plan(Over(read_out_levels, "level_queries"))()
    return float(query["level"])


def fluid_forces(tables: Tables, slot: int) -> Any:
    """Return the `Query` row that says what water and air do to a body now. It is good until the next query."""
    (query,) = tables.store.reset("queries", 1)
    query["index"] = slot
    tables.plan(read_out_fluids)()
    return query


def buoyancies(tables: Tables) -> Buoyancies:
    """Return the buoyant force on each body that is in a liquid, and where it acts."""
    fluid_forces(tables, NONE)  # For no body in particular, it fills a table for all.
    rows = tables.store["buoyancy_readouts"]
    buoyed = rows[rows["body"] != NONE]
    return Buoyancies(buoyed["body"].astype("i8"), buoyed["center"].copy(), buoyed["force"].copy())
