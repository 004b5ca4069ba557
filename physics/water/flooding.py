"""Liquid runs into a hollow over any part of its rim that is under the surface, and out when the hollow is lifted."""

import math
from typing import Final

from physics.algebra import rotate
from physics.jit.kernels import helper, kernel
from physics.jit.rows import scratch
from physics.jit.values import Vec3, length
from physics.state import ABSENT, Body, State
from physics.water.displacement import prepare_bath
from physics.water.face_integrals import Bath, Wetting
from physics.water.layout import HollowRow, Liquid, LiquidOverlap
from physics.water.sampling import in_axes_of, level_at
from physics.water.submerged_volume import wet_hollow
from physics.water.wave_averaging import feel, is_over

WEIR: Final = (2 / 3) ** 1.5  # A broad weir passes this × √g × head^1.5 for each metre of its length.
VESSEL: Final = 0.7  # A hollow that takes up this share of an open liquid's surface is what holds that liquid.
RIM_SAMPLES: Final = 4  # Along each edge.


@helper
def _head_at(state: State, liquid: Liquid, point: Vec3) -> float:
    place = in_axes_of(state, liquid, point)
    is_within = abs(place.x) <= liquid.size.x / 2 and abs(place.z) <= liquid.size.z / 2
    return level_at(state, liquid, point) - point.y if is_within else 0.0


@helper
def _inflow(state: State, liquid: Liquid, body: Body, hollow_row: HollowRow) -> float:
    """In m³/s. It has no bound once all of the rim is under."""
    weir, all_under = 0.0, hollow_row.lid.last > hollow_row.lid.first
    for index in range(hollow_row.lid.first, hollow_row.lid.last):
        start, end = state.vertices[state.triangles[index].a], state.vertices[state.triangles[index].b]
        for sample in range(RIM_SAMPLES):
            point = start + (end - start) * (sample / RIM_SAMPLES) - body.offset
            head = max(_head_at(state, liquid, body.center + rotate(body.orientation, point)), 0.0)
            weir += length(end - start) / RIM_SAMPLES * head * math.sqrt(head)
            all_under &= head > 0
    return math.inf if all_under else WEIR * math.sqrt(length(state.settings.gravity)) * weir


@kernel
def flood_hollows(state: State, first: int, last: int) -> None:
    overlap, bath, wetting = scratch(LiquidOverlap), scratch(Bath), scratch(Wetting)
    for index in range(first, last):
        hollow_row = state.hollow_rows[index]
        body, room, inflow = state.bodies[hollow_row.body], 0.0, 0.0
        if body.frozen or body.motion_type == ABSENT:
            continue
        for place in range(state.liquids.count):
            liquid = state.liquids[place]
            is_over_bed = body.center.y + body.reach > state.bodies[liquid.body].center.y - liquid.size.y
            if is_over_bed and is_over(state, liquid, body, body.reach) and feel(state, liquid, body, overlap):
                prepare_bath(state, liquid, body, overlap, bath)
                bath.level = min(bath.level, 4 * body.reach)
                wet_hollow(state, body, body.orientation, hollow_row, bath, wetting)
                holds_it = liquid.rim == 0 and wetting.waterline.x > VESSEL * liquid.size.x * liquid.size.z
                room = max(room, wetting.volume)
                inflow = max(inflow, math.inf if holds_it else _inflow(state, liquid, body, hollow_row))
        if hollow_row.shipped < 0:  # One that is put down with its rim under is full from the start.
            hollow_row.shipped = room if inflow > 0 else 0.0
        hollow_row.shipped = min(hollow_row.shipped + inflow * state.settings.timestep, room)
        hollow_row.flooded = hollow_row.shipped / room if room > 0 else 0.0
