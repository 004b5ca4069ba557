"""Floods hollows: liquid runs in over any part of a rim that is under the surface, and is lifted with the hollow.

Once all of the rim is under, the air that is higher than it stays, and is squeezed by depth as Boyle's law says.
"""

import math
from typing import Final

from physics.algebra import rotate
from physics.jit.kernels import helper, kernel
from physics.jit.rows import clear, scratch
from physics.jit.values import Vec3, cross, length, vec3
from physics.state import ABSENT, KINEMATIC, Body, State
from physics.water.displacement import prepare_region
from physics.water.face_integrals import FluidRegion, WettedSums
from physics.water.layout import HollowRow, LiquidOverlap, LiquidRow
from physics.water.sampling import level_at, to_liquid_frame
from physics.water.submerged_volume import integrate_hollow
from physics.water.wave_averaging import average_liquid, is_over

WEIR: Final = (2 / 3) ** 1.5  # A broad weir passes this × √g × head^1.5 for each metre of its length.
VESSEL: Final = 0.7  # A hollow that takes up this share of an open liquid's surface is what holds that liquid.
RIM_SAMPLES: Final = 4  # Along each edge.
ATMOSPHERE: Final = 101_325.0  # Pa
LEAST_AIR: Final = 1e-3  # Of a hollow's volume. Less is not trapped.
MOST_TRIES: Final = 24
# Of a hollow's volume. Once it has lifted the first above the surface, all that it holds becomes free liquid. Less than
# the second runs off.
MOST_HELD, LEAST_HELD = 0.15, 0.02


@helper
def _head_at(state: State, liquid: LiquidRow, point: Vec3) -> float:
    place = to_liquid_frame(state, liquid, point)
    is_within = abs(place.x) <= liquid.size.x / 2 and abs(place.z) <= liquid.size.z / 2
    return level_at(state, liquid, point) - point.y if is_within else 0.0


@helper
def inflow_of(state: State, liquid: LiquidRow, body: Body, hollow: HollowRow) -> float:
    """Return the flow into a hollow over its rim, in m³/s. It has no bound once all of the rim is under."""
    weir, all_under = 0.0, hollow.lid.last > hollow.lid.first
    for index in range(hollow.lid.first, hollow.lid.last):
        start, end = state.vertices[state.triangles[index].a], state.vertices[state.triangles[index].b]
        for sample in range(RIM_SAMPLES):
            point = start + (end - start) * (sample / RIM_SAMPLES) - body.offset
            head = max(_head_at(state, liquid, body.center + rotate(body.orientation, point)), 0.0)
            weir += length(end - start) / RIM_SAMPLES * head * math.sqrt(head)
            all_under &= head > 0
    return math.inf if all_under else WEIR * math.sqrt(length(state.settings.gravity)) * weir


@helper
def volume_over(state: State, body: Body, hollow: HollowRow, level: float, wetted: WettedSums) -> float:
    """Return how much of a hollow is over a level, and fill `wetted` with what is under it."""
    region = scratch(FluidRegion)
    clear(region)
    region.level = level
    integrate_hollow(state, body, body.orientation, hollow, region, wetted)
    return max(hollow.volume - wetted.volume, 0.0)


@helper
def rim_heights(state: State, body: Body, hollow: HollowRow) -> tuple[float, float]:
    """Return the heights of the lowest and the highest point of a hollow's rim, over the centre of mass."""
    low, high = body.reach, -body.reach
    for index in range(hollow.lid.first, hollow.lid.last):
        height = rotate(body.orientation, state.vertices[state.triangles[index].a] - body.offset).y
        low, high = min(low, height), max(high, height)
    return low, high


@helper
def _hold(state: State, body: Body, hollow: HollowRow, room: float) -> None:
    """Keep in a hollow whose rim is clear of the surface what it has lifted, and put that weight on its body."""
    content, wetted = hollow.flood_volume + hollow.held, scratch(WettedSums)
    hollow.flood_volume, hollow.held = content, 0.0
    if content <= room or body.motion_type < KINEMATIC or state.settings.gravity.y >= 0:
        return
    capacity = hollow.volume - volume_over(state, body, hollow, rim_heights(state, body, hollow)[0], wetted)
    held = min(content, capacity) - room
    if held > (LEAST_HELD * hollow.volume if room == 0 else 0.0):
        hollow.held, weight = held, vec3(0.0, state.settings.gravity.y * held * hollow.density, 0.0)
        body.step_force += weight
        body.step_torque += cross(wetted.moment / max(wetted.volume, held), weight)
        hollow.is_lifted = held > MOST_HELD * hollow.volume or room == 0
        state.hollow_lifted |= hollow.is_lifted


@helper
def _trap_air(state: State, body: Body, hollow: HollowRow, surface: float, weight: float) -> float:
    """Find the level under a hollow's air, and return that air's volume. What would reach the rim bubbles out.

    `surface` is the liquid's level, and `weight` that of a cubic metre of it.
    """
    wetted, low, high = scratch(WettedSums), rim_heights(state, body, hollow)[1], body.reach
    volume, squeeze = volume_over(state, body, hollow, low, wetted), 1 + weight * max(surface - low, 0.0) / ATMOSPHERE
    if volume < LEAST_AIR * hollow.volume or hollow.air < LEAST_AIR * hollow.volume:
        hollow.air = 0.0
    if hollow.air == 0 or hollow.air >= volume * squeeze:
        hollow.air, hollow.inner_level = min(hollow.air, volume * squeeze), low
        return hollow.air / squeeze
    level = min(max(hollow.inner_level, low), high)
    for _ in range(MOST_TRIES):  # Newton's method, within bounds that close in.
        volume = hollow.air / (1 + weight * max(surface - level, 0.0) / ATMOSPHERE)
        excess = volume_over(state, body, hollow, level, wetted) - volume
        if abs(excess) < 1e-6 * hollow.volume:
            break
        low, high = (level, high) if excess > 0 else (low, level)
        level += excess / (max(wetted.waterline.x, 0.0) + volume * volume * weight / (ATMOSPHERE * hollow.air) + 1e-300)
        level = level if low < level < high else (low + high) / 2
    hollow.inner_level = level
    return volume


@kernel
def flood_hollows(state: State, first: int, last: int) -> None:
    """Let a step's worth of liquid into each hollow, and spill what is above its rim. Sleep pauses it."""
    overlap, region, wetted = scratch(LiquidOverlap), scratch(FluidRegion), scratch(WettedSums)
    for index in range(first, last):
        hollow = state.hollow_rows[index]
        body, room, inflow, surface, weight = state.bodies[hollow.body], 0.0, 0.0, 0.0, 0.0
        if body.motion_type == ABSENT and hollow.is_vessel:  # It may have broken.
            hollow.is_lifted = state.hollow_lifted = True
        if body.frozen or body.motion_type == ABSENT:
            continue
        hollow.is_vessel = False
        for place in range(state.liquids.count):
            liquid = state.liquids[place]
            is_over_bed = body.center.y + body.reach > state.bodies[liquid.body].center.y - liquid.size.y
            if (
                is_over_bed
                and is_over(state, liquid, body, body.reach)
                and average_liquid(state, liquid, body, overlap)
            ):
                prepare_region(state, liquid, body, overlap, region)
                region.level = min(region.level, 4 * body.reach)
                integrate_hollow(state, body, body.orientation, hollow, region, wetted)
                holds_it = liquid.rim == 0 and wetted.waterline.x > VESSEL * liquid.size.x * liquid.size.z
                room = max(room, wetted.volume)
                own = math.inf if holds_it else inflow_of(state, liquid, body, hollow)
                if own == math.inf and inflow < own and not holds_it:
                    surface = overlap.level
                    weight = liquid.density * max(-state.settings.gravity.y, 1e-300)
                if own > inflow:
                    inflow, hollow.source, hollow.density = own, liquid.body, liquid.density
                    hollow.is_vessel = holds_it
        if weight > 0 and not hollow.is_rim_under:
            hollow.air = hollow.volume - max(hollow.flood_volume, 0.0)
        air = _trap_air(state, body, hollow, surface, weight) if weight > 0 else 0.0
        hollow.is_rim_under, hollow.traps_air = weight > 0, air > 0
        if hollow.flood_volume < 0:  # One that is put down with its rim under is full from the start.
            hollow.flood_volume = room if inflow > 0 else 0.0
        if inflow == 0:
            _hold(state, body, hollow, room)
        else:
            hollow.flood_volume, hollow.held = hollow.flood_volume + hollow.held, 0.0
        hollow.flood_volume = min(
            hollow.flood_volume + inflow * state.settings.timestep, room, hollow.volume - air if air > 0 else room
        )
        hollow.flooded = hollow.flood_volume / room if room > 0 else 0.0
