"""What a body displaces of one liquid, which may lie on another."""

from typing import Final

from physics.algebra import rotate, zero
from physics.jit.kernels import helper, inline
from physics.jit.rows import Row, clear, scratch
from physics.jit.values import Vec3, vec3
from physics.state import FAR, NONE, Body, State
from physics.water.dry_hollows import air_pocket_at, exposure_at
from physics.water.face_integrals import FluidRegion, WettedSums, add_wetted
from physics.water.layout import LiquidOverlap, LiquidRow
from physics.water.submerged_volume import integrate_body, is_clear, set_sides
from physics.water.wave_averaging import average_liquid, is_over

LAYER_GAP: Final = 1e-3  # Of its depth. A liquid whose bed is nearer to the surface of another lies on it.


class LiquidBelow(Row):
    """The surface of the last liquid that a body was found to be in or over: the next one ends there."""

    liquid: int
    still: float  # Its position's height.
    level: float
    slope: Vec3


@inline
def clear_liquid_below(below: LiquidBelow) -> None:
    below.liquid, below.still = NONE, -FAR


@inline
def prepare_region(state: State, liquid: LiquidRow, body: Body, overlap: LiquidOverlap, region: FluidRegion) -> None:
    """Fill `region` with a liquid's sides and surface."""
    pool = state.bodies[liquid.body]
    set_sides(region, rotate(pool.orientation, vec3(1.0, 0.0, 0.0)), pool.center - body.center, liquid.size, body.reach)
    region.level, region.slope = overlap.level, overlap.slope


@helper
def _exclude_dry_hollows(state: State, slot: int, overlap: LiquidOverlap, wetted: WettedSums) -> bool:
    """Take away what a boat that a body is in, or is falling into, keeps dry.

    Return whether any liquid can reach it.
    """
    body = state.bodies[slot]
    place = wetted.moment / wetted.volume if is_wet(body, wetted) else overlap.middle + vec3(0.0, overlap.depth, 0.0)
    exposure = exposure_at(state, body.center + place, slot)
    overlap.exposure = exposure
    if exposure < 1:
        add_wetted(wetted, wetted, exposure - 1)
        wetted.waterline, wetted.waterline_spread = wetted.waterline * exposure, wetted.waterline_spread * exposure
    return exposure > 0


@helper
def _enter_air_pocket(state: State, slot: int, overlap: LiquidOverlap) -> bool:
    """Give a body in a diving bell the surface that is under the bell's air, and return whether it is in one."""
    body = state.bodies[slot]
    index = air_pocket_at(state, body.center, slot)
    if index == NONE:
        return False
    bell = state.bodies[state.hollow_rows[index].body]
    overlap.level = min(bell.center.y + state.hollow_rows[index].inner_level - body.center.y, overlap.level)
    overlap.depth, overlap.slope, overlap.in_ripples = overlap.level - overlap.middle.y, zero(), False
    overlap.flow, overlap.surface_rate = bell.velocity, vec3(bell.velocity.y, 0.0, 0.0)
    return True


@helper
def measure_displacement(
    state: State, index: int, slot: int, below: LiquidBelow, overlap: LiquidOverlap, wetted: WettedSums
) -> bool:
    """Fill `overlap` and `wetted` for a body in one liquid. Return whether it is near enough for them to be filled in.

    Call it for each liquid in turn, the lowest first.
    """
    liquid, body = state.liquids[index], state.bodies[slot]
    pool = state.bodies[liquid.body]
    if not is_over(state, liquid, body, body.reach):
        return False
    bed, bed_slope = pool.center.y - liquid.size.y - body.center.y, zero()
    is_within, is_layer = is_over(state, liquid, body, -1e-6 * body.reach), NONE != below.liquid == liquid.beneath
    if is_layer or (is_within and below.still >= pool.center.y - liquid.size.y * (1 + LAYER_GAP)):
        bed, bed_slope = below.level, below.slope
    is_near = average_liquid(state, liquid, body, overlap)
    overlap.bed, overlap.bed_slope, overlap.exposure = bed, bed_slope, 1.0
    in_pocket = is_near and state.hollow_rows.count > 0 and _enter_air_pocket(state, slot, overlap)
    if is_near and bed < body.reach * (1 + abs(bed_slope.x) + abs(bed_slope.z)) and bed < overlap.level:
        region = scratch(FluidRegion)
        prepare_region(state, liquid, body, overlap, region)
        integrate_body(state, body, body.orientation, region, True, wetted)
        if not is_clear(body, bed, bed_slope):
            under = scratch(WettedSums)
            region.level, region.slope = bed, bed_slope
            integrate_body(state, body, body.orientation, region, True, under)
            add_wetted(wetted, under, -1.0)
    else:
        clear(wetted)
    if is_within and (is_layer or body.center.y > pool.center.y - liquid.size.y):
        below.liquid, below.still, below.level, below.slope = index, pool.center.y, overlap.level, overlap.slope
    return is_near and (state.hollow_rows.count == 0 or in_pocket or _exclude_dry_hollows(state, slot, overlap, wetted))


@inline
def is_wet(body: Body, wetted: WettedSums) -> bool:
    """Return whether more than a rounding error of a body is submerged."""
    return wetted.volume > 1e-9 * body.solid_volume
