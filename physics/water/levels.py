"""The level of each tank, and the sleeping bodies that a moving surface wakes."""

from typing import Final

from physics.dynamics.awake_set import wake_island
from physics.jit.kernels import helper, kernel
from physics.jit.rows import scratch
from physics.state import ABSENT, DYNAMIC, NONE, State
from physics.water.displacement import LiquidBelow, clear_liquid_below, is_wet, measure_displacement
from physics.water.face_integrals import WettedSums
from physics.water.layout import LiquidOverlap
from physics.water.sampling import WAKING_AMPLITUDE, level_at
from physics.water.wave_averaging import average_liquid, is_over

LEVEL_TOLERANCE: Final = 5e-4  # Metres that a tank's level may change before its sleeping floats wake.
MOST_CROWDING: Final = 0.95
MOST_SCOOPED: Final = 0.98  # Of a tank.


@helper
def _displaces(state: State, index: int, slot: int, wetted: WettedSums) -> bool:
    """Return whether a body displaces any of a liquid, and fill `wetted` if so."""
    body, below, overlap = state.bodies[slot], scratch(LiquidBelow), scratch(LiquidOverlap)
    if not is_over(state, state.liquids[index], body, body.reach):
        return False
    clear_liquid_below(below)
    for lower in range(index):
        if is_over(state, state.liquids[lower], body, 0.0):
            measure_displacement(state, lower, slot, below, overlap, wetted)
    return measure_displacement(state, index, slot, below, overlap, wetted) and is_wet(body, wetted)


@helper
def _update_tank_level(state: State, index: int) -> None:
    """Set a tank's level above its position by what is displaced in it and under it, over its area; up to the rim."""
    liquid, wetted, displaced, waterline = state.liquids[index], scratch(WettedSums), 0.0, 0.0
    tank, area = state.bodies[liquid.body], liquid.size.x * liquid.size.z
    for slot in range(state.bodies.count):
        body = state.bodies[slot]
        if body.motion_type != ABSENT and body.solid_volume > 0 and _displaces(state, index, slot, wetted):
            displaced, waterline = displaced + wetted.volume, waterline + wetted.waterline.x
    under = 0.0 if liquid.beneath == NONE else state.bodies[state.liquids[liquid.beneath].body].rise
    # A higher level covers more of what floats. Newton's step allows for that.
    liquid.waterline_share = min(max(waterline / area, 0.0), MOST_CROWDING)
    liquid.poured = min(
        max(liquid.poured, -MOST_SCOOPED * area * liquid.size.y), area * liquid.rim
    )  # The rest runs over.
    least = min(under + liquid.poured / area, 0.0)
    rise = tank.rise + (under + (displaced + liquid.poured) / area - tank.rise) / (1 - liquid.waterline_share)
    tank.rise = min(max(rise, least), liquid.rim)


@helper
def _wake_floats(state: State, index: int) -> None:
    liquid, overlap, wetted = state.liquids[index], scratch(LiquidOverlap), scratch(WettedSums)
    pool = state.bodies[liquid.body]
    rose = abs(pool.rise - liquid.settled_rise)
    if rose > LEVEL_TOLERANCE:
        liquid.settled_rise = pool.rise
    elif liquid.peak < WAKING_AMPLITUDE / 2 and liquid.waves.last == liquid.waves.first:
        return
    for slot in range(state.bodies.count):
        body = state.bodies[slot]
        if not (body.frozen and body.motion_type == DYNAMIC and is_over(state, liquid, body, body.reach)):
            continue
        is_lapped = rose > LEVEL_TOLERANCE and abs(body.center.y - pool.center.y - pool.rise) < body.reach + rose
        is_stirred = average_liquid(state, liquid, body, overlap) and overlap.wave_amplitude > WAKING_AMPLITUDE
        if is_lapped or (is_stirred and _displaces(state, index, slot, wetted)):
            wake_island(state, slot)


@kernel
def update_levels(state: State, first: int, last: int) -> None:
    """Update each tank's level, and wake the sleeping bodies that a moving surface reaches."""
    for index in range(first, last):
        if state.liquids[index].rim > 0:
            _update_tank_level(state, index)
        _wake_floats(state, index)


@kernel
def read_out_levels(state: State, first: int, last: int) -> None:
    """Answer each of the `level_queries`."""
    for index in range(first, last):
        query = state.level_queries[index]
        query.level = level_at(state, state.liquids[query.liquid], query.point)
