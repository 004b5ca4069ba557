"""Shares out the work of refreshing contacts: a toy on a table gets all that it asks for, and a crowd of debris none.

| Islands | Are refreshed |
|---|---|
| With joints that are solved directly | Always |
| That roll or spin on a loaded contact | Unless the world has a crowd of such |
| With any other swift pair | Unless those and these together are a crowd |
| With gentle pairs only | While the world has few moving contacts of any kind |
| Piles, and those whose joints are all iterated | Never |
"""

from typing import Final

from physics.dynamics.islands import is_pile
from physics.dynamics.layout import SWIFT_REFRESHES, IslandNode
from physics.jit.kernels import inline, kernel
from physics.state import State

# What an island may spend, in manifolds × substeps. A swift contact counts for REFRESH_COST more.
REFRESH_BUDGET: Final = 32_000
REFRESH_COST: Final = 10
# A crowd is more swift contacts than this, with each island counted as ISLAND_COST more.
CROWD: Final = 256
ISLAND_COST: Final = 7
FEW_CONTACTS: Final = 64
# While there are few, a small island that moves takes this many substeps in a second, whatever the timestep.
FINE_RATE: Final = 960.0
VERY_FEW_CONTACTS: Final = 8  # With no more, it takes twice as many as it otherwise would.
SMALL_ISLAND: Final = 300  # Manifolds.


@inline
def _is_crowded_out(island: IslandNode, rolling: int, swift: int) -> bool:
    return not island.has_joints and (rolling if island.rolls else swift) > CROWD


@kernel
def plan_refreshes(state: State) -> None:
    """Settle each island's `refreshes`, and set to 0 those of each touching contact that is to go without."""
    moving = rolling = swift = asking = 0
    for place in range(state.awake.count):
        island = state.island_nodes[state.awake[place]]
        asking += island.moving_contacts
        if is_pile(island) or island.parent != state.awake[place]:
            island.refreshes = 0.0
        if island.refreshes > 0:
            moving += island.moving_contacts
            size = 0 if island.has_joints or island.swift_contacts == 0 else island.swift_contacts + ISLAND_COST
            rolling, swift = rolling + size * island.rolls, swift + size
    are_few = moving <= FEW_CONTACTS and swift <= CROWD
    for place in range(state.awake.count if moving > 0 else 0):
        island = state.island_nodes[state.awake[place]]
        if island.refreshes > 0:
            affordable = REFRESH_BUDGET / (island.manifolds + REFRESH_COST * island.swift_contacts)
            island.refreshes = 0.0 if _is_crowded_out(island, rolling, swift) else min(island.refreshes, affordable)
            if are_few and island.manifolds < SMALL_ISLAND:
                island.refreshes = max(island.refreshes, FINE_RATE * state.settings.timestep - 1e-3)
                island.refreshes *= 2 if moving <= VERY_FEW_CONTACTS else 1
    for place in range(state.touching.count if asking > 0 else 0):
        summary = state.touching[place]
        island = state.island_nodes[state.island_nodes[summary.body_a].parent]
        if island.refreshes == 0 or (summary.refreshes <= SWIFT_REFRESHES and not are_few):
            summary.refreshes = 0.0
