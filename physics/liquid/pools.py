"""Lets the drops that fall into a body of water join it. They raise a tank's level, and leave ripples."""

from typing import Final

from physics.algebra import zero
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import scratch
from physics.jit.values import Vec3, length, vec3
from physics.state import NONE, State
from physics.water.dry_hollows import exposure_at, is_in_hollow
from physics.water.footprints import add_ripples, fit_footprint, read_ripples
from physics.water.layout import Footprint, LiquidRow
from physics.water.sampling import level_at, to_liquid_frame

SPLASH: Final = 0.25  # The share of a drop's momentum that strikes the surface. The rest goes on down, as a plume.


@inline
def _is_in(state: State, pool: LiquidRow, point: Vec3, crest: float) -> bool:
    body = state.bodies[pool.body]
    if not body.center.y - pool.size.y <= point.y < body.center.y + body.rise + crest:
        return False
    place = abs(to_liquid_frame(state, pool, point))
    if place.x > pool.size.x / 2 or place.z > pool.size.z / 2 or point.y > level_at(state, pool, point):
        return False
    for index in range(state.dummy_hollows.count):
        if state.dummy_hollows[index].flooded == 0 and is_in_hollow(state, state.dummy_hollows[index], point):
            return False
    return exposure_at(state, point, NONE) > 0.5


@helper
def _splash(state: State, pool: LiquidRow, place: Vec3, volume: float, impulse: float) -> None:
    footprint = scratch(Footprint)
    if pool.interaction > 0 and volume > 0:
        fit_footprint(pool, vec3(place.x, 0.0, place.z), zero(), footprint)
        read_ripples(state, pool, footprint)
        # No heap is higher than it is wide.
        most = footprint.range / footprint.sharpness / 4
        share = min(most / volume, 1.0) * min(pool.interaction, 2.0)
        add_ripples(state, pool, footprint, volume * share, zero(), impulse * share * SPLASH)


@kernel
def absorb_drops(state: State, first: int, last: int) -> None:
    """Take into each pool the awake drops that are under its surface, and not in a dry hollow."""
    for number in range(state.liquids.count - 1, -1, -1):
        pool, crest = state.liquids[number], state.liquids[number].peak
        body, place, volume, impulse = state.bodies[pool.body], zero(), 0.0, 0.0
        for index in range(pool.waves.first, pool.waves.last):
            crest += 2 * state.waves[index].amplitude
        for index in range(first, last):
            drop = state.drops[index]
            if drop.liquid == NONE or not _is_in(state, pool, drop.position, crest):
                continue
            liquid, own = state.free_liquids[drop.liquid], to_liquid_frame(state, pool, drop.position)
            grid = state.liquid_grids[liquid.grid]
            if grid.layers & body.collision_mask == 0 or body.layers & grid.collision_mask == 0:
                continue
            # Drops are in the order of their cells, so those that land together make one splash.
            if length((own - place) * vec3(1.0, 0.0, 1.0)) > max(pool.cell.x, pool.cell.z) or volume == 0:
                _splash(state, pool, place, volume, impulse)
                place, volume, impulse = own, 0.0, 0.0
            volume += liquid.drop_volume
            impulse += max(-drop.velocity.y, 0.0) * liquid.density * liquid.drop_volume
            pool.poured, drop.liquid = pool.poured + liquid.drop_volume * (pool.rim > 0), NONE
        _splash(state, pool, place, volume, impulse)
