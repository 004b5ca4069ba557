"""Floods hollows: liquid runs in over any part of a rim that is under the surface, and out as the hollow rises."""

import math
from typing import Final

from physics.algebra import rotate
from physics.jit.kernels import helper, kernel
from physics.jit.rows import scratch
from physics.jit.values import Vec3, length
from physics.state import ABSENT, Body, State
from physics.water.displacement import prepare_region
from physics.water.face_integrals import FluidRegion, WettedSums
from physics.water.layout import HollowRow, LiquidOverlap, LiquidRow
from physics.water.sampling import level_at, to_liquid_frame
from physics.water.submerged_volume import integrate_hollow
from physics.water.wave_averaging import average_liquid, is_over

WEIR: Final = (2 / 3) ** 1.5  # A broad weir passes this × √g × head^1.5 for each metre of its length.
VESSEL: Final = 0.7  # A hollow that takes up this share of an open liquid's surface is what holds that liquid.
RIM_SAMPLES: Final = 4  # Along each edge.


@helper
def _head_at(state: State, liquid: LiquidRow, point: Vec3) -> float:
    place = to_liquid_frame(state, liquid, point)
    is_within = abs(place.x) <= liquid.size.x / 2 and abs(place.z) <= liquid.size.z / 2
    return level_at(state, liquid, point) - point.y if is_within else 0.0


@helper
def _inflow(state: State, liquid: LiquidRow, body: Body, hollow: HollowRow) -> float:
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


@kernel
def flood_hollows(state: State, first: int, last: int) -> None:
    """Let a step's worth of liquid into each hollow, and spill what is above the surface. Sleep pauses it."""
    overlap, region, wetted = scratch(LiquidOverlap), scratch(FluidRegion), scratch(WettedSums)
    for index in range(first, last):
        hollow = state.hollow_rows[index]
        body, room, inflow = state.bodies[hollow.body], 0.0, 0.0
        if body.frozen or body.motion_type == ABSENT:
            continue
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
                inflow = max(inflow, math.inf if holds_it else _inflow(state, liquid, body, hollow))
        if hollow.flood_volume < 0:  # One that is put down with its rim under is full from the start.
            hollow.flood_volume = room if inflow > 0 else 0.0
        hollow.flood_volume = min(hollow.flood_volume + inflow * state.settings.timestep, room)
        hollow.flooded = hollow.flood_volume / room if room > 0 else 0.0
