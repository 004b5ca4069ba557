"""The stages that free liquid adds to a step. All are `Over` rows that a world without it lacks."""

from typing import Final

from physics.jit.plan import Over, Stage, While
from physics.liquid.coupling import load_bodies, note_debts
from physics.liquid.cut_cells import cut_cells
from physics.liquid.grid import build_grid, link_sites, locate_drops, sort_drops
from physics.liquid.nodes import adopt_orphans, fill_nodes, gather_nodes
from physics.liquid.pools import absorb_drops
from physics.liquid.pressure import extend_kicks, press_links, solve_pressure
from physics.liquid.puddles import measure_puddles
from physics.liquid.sleep import lose_drops, wake_puddles
from physics.liquid.soaking import soak_softs
from physics.liquid.specks import float_specks
from physics.liquid.substeps import (
    begin_liquid_step,
    begin_liquid_substep,
    end_liquid_substep,
    pour_from_taps,
    prepare_last_sweep,
)
from physics.liquid.sweep import collect_hits, sweep_drops
from physics.liquid.transfers import gather_drops, scatter_drops
from physics.liquid.viscosity import diffuse_momentum

# The fewest that are worth a thread.
DROPS: Final = 1000
SITES: Final = 200
BLOCKS: Final = 16

_SWEEP: Final = (Over(sweep_drops, "swept_drops", DROPS), Over(collect_hits, "swept_drops"))

LIQUID_BEFORE_SOLVER: Final[tuple[Stage, ...]] = (
    Over(wake_puddles, "free_liquids"),
    Over(begin_liquid_step, "liquid_work"),
    While(
        "liquid_substeps_left",
        Over(begin_liquid_substep, "liquid_work"),
        Over(locate_drops, "awake_drops", DROPS),
        Over(build_grid, "liquid_work"),
        Over(link_sites, "grid_blocks", BLOCKS),
        Over(sort_drops, "awake_drops"),
        Over(cut_cells, "live_sites", SITES),
        Over(scatter_drops, "live_sites", SITES),
        Over(gather_nodes, "live_sites", SITES),
        Over(adopt_orphans, "live_sites"),
        Over(fill_nodes, "live_sites", SITES),
        Over(soak_softs, "softs"),
        While(
            "liquid_passes_left",
            Over(solve_pressure, "liquid_work"),
            Over(press_links, "live_sites", SITES),
            Over(extend_kicks, "live_sites", SITES),
            Over(diffuse_momentum, "viscous_pass"),
        ),
        Over(float_specks, "wet_bodies"),
        Over(gather_drops, "live_sites", SITES),
        Over(pour_from_taps, "taps"),
        Over(end_liquid_substep, "liquid_work"),
        *_SWEEP,
    ),
    Over(load_bodies, "liquid_work"),
)
LIQUID_AFTER_SOLVER: Final[tuple[Stage, ...]] = (
    Over(note_debts, "liquid_work"),
    Over(prepare_last_sweep, "liquid_work"),
    *_SWEEP,
    Over(lose_drops, "awake_drops"),
    Over(absorb_drops, "awake_drops"),
    Over(measure_puddles, "liquid_work"),
)
