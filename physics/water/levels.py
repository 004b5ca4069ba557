"""The level of each tank, and the frozen bodies that a moving surface wakes."""

from typing import Final

from physics.dynamics.awake_set import wake_island
from physics.jit.kernels import helper, kernel
from physics.jit.rows import scratch
from physics.state import ABSENT, DYNAMIC, NONE, State
from physics.water.displacement import Floor, bathe, is_wet, start_floor
from physics.water.face_integrals import Wetting
from physics.water.layout import LiquidOverlap
from physics.water.sampling import WAKING_STIR, level_at
from physics.water.wave_averaging import feel, is_over

LEVEL_TOLERANCE: Final = 5e-4  # Metres that a tank's level may change before its frozen floats wake.
MOST_CROWDING: Final = 0.95


@helper
def _displaces(state: State, index: int, slot: int, wetting: Wetting) -> bool:
    body, floor, overlap = state.bodies[slot], scratch(Floor), scratch(LiquidOverlap)
    if not is_over(state, state.liquids[index], body, body.reach):
        return False
    start_floor(floor)
    for lower in range(index):
        if is_over(state, state.liquids[lower], body, 0.0):
            bathe(state, lower, slot, floor, overlap, wetting)
    return bathe(state, index, slot, floor, overlap, wetting) and is_wet(body, wetting)


@helper
def _raise_level(state: State, index: int) -> None:
    """It stands above its position by what is displaced in it and under it, over its area; up to the rim."""
    liquid, wetting, displaced, waterline = state.liquids[index], scratch(Wetting), 0.0, 0.0
    tank, area = state.bodies[liquid.body], liquid.size.x * liquid.size.z
    for slot in range(state.bodies.count):
        body = state.bodies[slot]
        if body.motion_type != ABSENT and body.solid_volume > 0 and _displaces(state, index, slot, wetting):
            displaced, waterline = displaced + wetting.volume, waterline + wetting.waterline.x
    under = 0.0 if liquid.beneath == NONE else state.bodies[state.liquids[liquid.beneath].body].rise
    # A higher level covers more of what floats. Newton's step allows for that.
    liquid.crowding = min(max(waterline / area, 0.0), MOST_CROWDING)
    rise = tank.rise + (under + displaced / area - tank.rise) / (1 - liquid.crowding)
    tank.rise = min(max(rise, 0.0), liquid.rim)


@helper
def _wake_floats(state: State, index: int) -> None:
    liquid, overlap, wetting = state.liquids[index], scratch(LiquidOverlap), scratch(Wetting)
    pool = state.bodies[liquid.body]
    rose = abs(pool.rise - liquid.settled_rise)
    if rose > LEVEL_TOLERANCE:
        liquid.settled_rise = pool.rise
    elif liquid.peak < WAKING_STIR / 2 and liquid.waves.last == liquid.waves.first:
        return
    for slot in range(state.bodies.count):
        body = state.bodies[slot]
        if not (body.frozen and body.motion_type == DYNAMIC and is_over(state, liquid, body, body.reach)):
            continue
        is_lapped = rose > LEVEL_TOLERANCE and abs(body.center.y - pool.center.y - pool.rise) < body.reach + rose
        is_stirred = feel(state, liquid, body, overlap) and overlap.stir > WAKING_STIR
        if is_lapped or (is_stirred and _displaces(state, index, slot, wetting)):
            wake_island(state, slot)


@kernel
def update_levels(state: State, first: int, last: int) -> None:
    for index in range(first, last):
        if state.liquids[index].rim > 0:
            _raise_level(state, index)
        _wake_floats(state, index)


@kernel
def read_out_levels(state: State, first: int, last: int) -> None:
    for index in range(first, last):
        query = state.level_queries[index]
        query.level = level_at(state, state.liquids[query.liquid], query.point)
