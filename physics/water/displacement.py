"""What a body displaces of one liquid, which may lie on another."""

from typing import Final

from physics.algebra import rotate, unit, zero
from physics.jit.kernels import helper, inline
from physics.jit.rows import Row, clear, scratch
from physics.jit.values import Vec3, length, vec3
from physics.state import FAR, NONE, Body, State
from physics.water.dry_hollows import exposure_at
from physics.water.face_integrals import Bath, Wetting, add_wetting
from physics.water.layout import Liquid, LiquidOverlap
from physics.water.submerged_volume import is_clear, set_sides, wet
from physics.water.wave_averaging import feel, is_over

LAYER_GAP: Final = 1e-3  # Of its depth. A liquid whose bed is nearer to the surface of another lies on it.


class Floor(Row):
    """The surface of the last liquid that a body was found to be in or over: the next one ends there."""

    liquid: int
    still: float  # Its position's height.
    level: float
    slope: Vec3


@inline
def start_floor(floor: Floor) -> None:
    floor.liquid, floor.still = NONE, -FAR


@inline
def speed_scale(body: Body, velocity: Vec3) -> float:
    return length(velocity) + length(body.spin) * body.reach


@inline
def through(state: State, body: Body, flow: Vec3) -> Vec3:
    """Its velocity through a fluid. One at rest is taken to be starting to fall."""
    return body.velocity - flow + vec3(0.0, -1e-12, 0.0) + state.settings.gravity * 1e-10


@inline
def prepare_bath(state: State, liquid: Liquid, body: Body, overlap: LiquidOverlap, bath: Bath) -> None:
    pool, velocity = state.bodies[liquid.body], through(state, body, overlap.flow)
    set_sides(bath, rotate(pool.orientation, vec3(1.0, 0.0, 0.0)), pool.center - body.center, liquid.size, body.reach)
    scale = 1 / speed_scale(body, velocity)
    bath.heading, bath.velocity, bath.spin = unit(velocity), velocity * scale, body.spin * scale
    bath.level, bath.slope = overlap.level, overlap.slope


@helper
def _expose(state: State, slot: int, overlap: LiquidOverlap, wetting: Wetting) -> bool:
    """Take away what a boat that it is in, or is falling into, keeps dry. Returns whether any liquid can reach it."""
    body = state.bodies[slot]
    place = wetting.moment / wetting.volume if is_wet(body, wetting) else overlap.middle + vec3(0.0, overlap.depth, 0.0)
    exposure = exposure_at(state, body.center + place, slot)
    if exposure < 1:
        add_wetting(wetting, wetting, exposure - 1)
        wetting.waterline, wetting.waterline_spread = wetting.waterline * exposure, wetting.waterline_spread * exposure
    return exposure > 0


@helper
def bathe(state: State, index: int, slot: int, floor: Floor, overlap: LiquidOverlap, wetting: Wetting) -> bool:
    """Call it for each liquid in turn. Returns whether the body is near enough for the answers to be filled in."""
    liquid, body = state.liquids[index], state.bodies[slot]
    pool = state.bodies[liquid.body]
    if not is_over(state, liquid, body, body.reach):
        return False
    bed, bed_slope = pool.center.y - liquid.size.y - body.center.y, zero()
    is_within, is_layer = is_over(state, liquid, body, -1e-6 * body.reach), NONE != floor.liquid == liquid.beneath
    if is_layer or (is_within and floor.still >= pool.center.y - liquid.size.y * (1 + LAYER_GAP)):
        bed, bed_slope = floor.level, floor.slope
    is_near = feel(state, liquid, body, overlap)
    if is_near and bed < body.reach * (1 + abs(bed_slope.x) + abs(bed_slope.z)) and bed < overlap.level:
        bath = scratch(Bath)
        prepare_bath(state, liquid, body, overlap, bath)
        wet(state, body, body.orientation, bath, True, wetting)
        if not is_clear(body, bed, bed_slope):
            under = scratch(Wetting)
            bath.level, bath.slope = bed, bed_slope
            wet(state, body, body.orientation, bath, True, under)
            add_wetting(wetting, under, -1.0)
    else:
        clear(wetting)
    if is_within and (is_layer or body.center.y > pool.center.y - liquid.size.y):
        floor.liquid, floor.still, floor.level, floor.slope = index, pool.center.y, overlap.level, overlap.slope
    return is_near and (state.hollow_rows.count == 0 or _expose(state, slot, overlap, wetting))


@inline
def is_wet(body: Body, wetting: Wetting) -> bool:
    return wetting.volume > 1e-9 * body.solid_volume
