"""How far a force that is held over a step moves a body."""

import numpy as np

from physics.core.bodies import Slots
from physics.core.tables import Tables
from physics.dynamics.drag import EXPONENTIAL
from physics.geometry.arrays import Floats
from physics.state import NONE


def held_shares(tables: Tables, slots: Slots) -> Floats:
    """Return θ for each body's travel and turn, where an acceleration a moved it by θ·a·h² in the step just taken.

    It is ½ in exact flight, 1 by a game engine's rule, and (n + 1)/2n over n substeps. This reads that step's scratch.
    """
    store = tables.store
    nodes, groups, shares = store["island_nodes"], store["groups"], np.full((len(slots), 2), 0.5)
    known = np.flatnonzero(np.asarray(slots) < len(nodes))
    slots = np.asarray(slots)[known]
    nodes, models = nodes[slots], store["bodies"]["drag_model"][slots]
    shares[known[np.where(models == NONE, store["settings"]["drag_model"], models) != EXPONENTIAL]] = 1.0
    # As `finalize_bodies` decides.
    is_held = nodes["constrained"] | nodes["grabbed"]
    is_held[nodes["in_fluid"]] |= store["immersions"]["submerged"][slots[nodes["in_fluid"]]] > 0
    solved = np.flatnonzero((is_held | nodes["impacted"] | nodes["in_fluid"]) & nodes["needs_solver"])
    stepped = 0.5 + 0.5 / groups["substeps"][nodes["group"][solved]]
    shares[known[solved]] = np.column_stack([np.where(is_held[solved], stepped, 0.5), stepped])
    return shares
