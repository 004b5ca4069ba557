"""Answers questions about liquids. Nothing here changes what the next step does."""

import numpy as np

from physics.core.tables import Tables
from physics.fluids.readouts import immersions_of
from physics.jit.plan import Over
from physics.water.levels import read_out_levels
from physics.water.rows import liquid_index
from physics.water.view import Buoyancies
from physics.water.walls import walls_as_edited


def surface_height(tables: Tables, name: str, x: float, z: float) -> float:
    """Return the height of a water's surface over a world point, with its waves and ripples."""
    slot = tables.registry[name].slot
    if (index := liquid_index(tables.store, slot)) is None:
        return float(tables.store["bodies"]["center"][slot, 1])
    (query,) = tables.store.reset("level_queries", 1)
    query["liquid"], query["point"] = index, (x, 0.0, z)
    with walls_as_edited(tables):
        tables.plan(Over(read_out_levels, "level_queries"))()
    return float(query["level"])


def buoyancies(tables: Tables) -> Buoyancies:
    """Return the buoyant force on each body that is in a liquid, and where it acts."""
    bodies = tables.store["bodies"]
    slots = np.flatnonzero(bodies["volume"] > 0)
    rows = immersions_of(tables, slots)
    slots, rows = slots[rows["displaced_mass"] > 0], rows[rows["displaced_mass"] > 0]
    centers = bodies["center"][slots] + rows["displaced_moment"] / rows["displaced_mass"][:, None]
    return Buoyancies(slots, centers, rows["buoyancy"].copy())
