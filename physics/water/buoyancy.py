"""What liquids do to a body: buoyancy and its stiffness, and through `fluids` their drag, lift and added mass."""

from typing import Final

from physics.algebra import Quat, Symmetric, axes_of, rotate, to_local, zero
from physics.dynamics.inertia import principal_axes, scale_by_axes
from physics.fluids.drag import add_angular_drag, add_bound, add_fluid, add_linear_drag, add_sides, prepare_medium
from physics.fluids.layout import Bound, Immersion, ImmersionJob, Medium
from physics.jit.kernels import helper, inline
from physics.jit.rows import scratch
from physics.jit.values import Vec3, cross, dot, larger, vec3
from physics.state import DYNAMIC, NONE, Body, State
from physics.water.bobbing import add_ripple_lag, add_wave_damping, sway_time
from physics.water.displacement import LiquidBelow, clear_liquid_below, is_wet, measure_displacement, prepare_region
from physics.water.face_integrals import FluidRegion, WettedSums
from physics.water.layout import LiquidOverlap, LiquidRow
from physics.water.submerged_volume import integrate_body, is_clear
from physics.water.wave_averaging import bulk_of, fall_of, is_over

LEAST_CARRIED: Final = 0.1  # Of what a body displaces: the least mass that it has.


@inline
def add_buoyancy(state: State, density: float, acceleration: Vec3, wetted: WettedSums, immersion: Immersion) -> None:
    """Add what a fluid would do to the fluid that the body displaces (Froude and Krylov).

    The moment is in world axes.
    """
    push = (acceleration - state.settings.gravity) * density
    immersion.in_fluid = True
    immersion.buoyancy += push * wetted.volume
    immersion.buoyancy_torque += cross(wetted.moment, push)
    # Buoyancy that acts above the centre of mass rights the body, as a pendulum.
    righting = max(push.y * wetted.moment.y, 0.0)
    immersion.stiffness = Symmetric(
        immersion.stiffness.diagonal + vec3(0.0, righting, righting), immersion.stiffness.off
    )


@inline
def _add_waterline(
    state: State, body: Body, liquid: LiquidRow, overlap: LiquidOverlap, wetted: WettedSums, immersion: Immersion
) -> bool:
    """Add the hydrostatic stiffness of a waterline, and return whether it has any.

    The stiffness is ρg ∫ j·jᵀ dA, where j = (1, −z, x) is how far heave and turns about X and Z raise a point.
    """
    first, second = wetted.waterline, wetted.waterline_spread
    area, weight = first.x, -liquid.density_contrast * state.settings.gravity.y
    if area <= 1e-6 * body.reach * body.reach or weight <= 0:
        return False
    immersion.stiffness = Symmetric(
        immersion.stiffness.diagonal + vec3(area, second.y, second.x) * weight,
        immersion.stiffness.off + vec3(-second.z, first.y, -first.z) * weight,
    )
    immersion.surface_rate = overlap.surface_rate
    return True


@helper
def _predict_landing(
    state: State, liquid: LiquidRow, body: Body, overlap: LiquidOverlap, volume: float, immersion: Immersion
) -> None:
    """Give a very light body the waterline that it is about to have.

    It would fall far past its draft, and hop for ever.
    """
    region, later = scratch(FluidRegion), scratch(WettedSums)
    fall = min(fall_of(state, body) + overlap.surface_rate.x * state.settings.timestep, -overlap.depth)
    if fall <= 0 or liquid.density_contrast < liquid.density:
        return
    prepare_region(state, liquid, body, overlap, region)
    region.level += fall
    integrate_body(state, body, body.orientation, region, True, later)
    if liquid.density * later.volume > 2 * body.mass and _add_waterline(state, body, liquid, overlap, later, immersion):
        immersion.in_fluid = True
        immersion.damping_time = state.settings.timestep + sway_time(state, liquid, body, later.waterline.x)
        immersion.gap = max(fall - (later.volume - volume) / max(later.waterline.x, 1e-300), 1e-300)


@inline
def _displaceable_volume(state: State, body: Body) -> float:
    """Return all the volume that a body could displace now."""
    room = body.solid_volume
    for index in range(body.hollows.first, body.hollows.last):
        room += state.hollow_rows[index].volume * (1 - state.hollow_rows[index].flooded)
    return room * body.displacement


@inline
def _note_crossing(state: State, body: Body, overlap: LiquidOverlap, is_dry: bool, immersion: Immersion) -> None:
    """Note how fast a body goes through the surface, if it may do so in this step."""
    h = state.settings.timestep
    fall = (fall_of(state, body) if is_dry else -body.velocity.y * h) + overlap.surface_rate.x * h
    if abs(overlap.depth + fall / 2) < 2 * overlap.thickness + abs(fall) / 2 and overlap.exposure > 0:
        immersion.crossing = max(immersion.crossing, abs(fall) / overlap.thickness)
        immersion.in_fluid = True


@inline
def _add_wave_torque(body: Body, overlap: LiquidOverlap, immersion: Immersion) -> None:
    """Add what it takes to rock, with the waves, the liquid that a body carries along."""
    x, y, z = bulk_of(body, axes_of(body.orientation))
    variances = (x * x + y * y + z * z) * (1 / 3)
    rocking = vec3(overlap.twist.x / variances.z, 0.0, overlap.twist.z / variances.x)
    immersion.wave_torque += scale_by_axes(body, body.orientation, rocking, immersion.added_moments)


@helper
def _add_drag(
    state: State,
    liquid: LiquidRow,
    body: Body,
    overlap: LiquidOverlap,
    orientation: Quat,
    share: float,
    immersion: Immersion,
) -> None:
    """Add a liquid's drag, lift and added mass. `share` is how much of the body is in it."""
    medium, pool = scratch(Medium), state.bodies[liquid.body]
    prepare_medium(state, body, orientation, overlap.flow, medium)
    medium.density, medium.viscosity, medium.share = liquid.density, liquid.viscosity, overlap.exposure
    depth = overlap.level + dot(overlap.slope, overlap.buoyancy_center) - overlap.buoyancy_center.y
    medium.keel = max(3 * depth, 1e-30)  # A cone's point is four times as deep as its centre, and a box's bottom twice.
    add_bound(medium, vec3(-overlap.slope.x, 1.0, -overlap.slope.z), overlap.level)
    if not is_clear(body, overlap.bed, overlap.bed_slope):
        add_bound(medium, vec3(overlap.bed_slope.x, -1.0, overlap.bed_slope.z), -overlap.bed)
    side, middle = rotate(pool.orientation, vec3(1.0, 0.0, 0.0)), pool.center - body.center
    for axis, size in ((side, liquid.size.x), (vec3(-side.z, 0.0, side.x), liquid.size.z)):
        add_sides(medium, axis, dot(middle, axis), size, body.reach)
    add_fluid(state, body, medium, overlap.flow, share, overlap.wave_acceleration, immersion)
    if liquid.waves.last > liquid.waves.first:
        _add_wave_torque(body, overlap, immersion)
    if liquid.drag > 0 or liquid.angular_drag > 0:
        add_linear_drag(immersion, zero() + share * liquid.drag * body.mass, body.velocity - overlap.flow)
        add_angular_drag(immersion, body, medium, body.own_moments * (share * liquid.angular_drag))


@inline
def _add_flood_mass(state: State, body: Body, density: float, immersion: Immersion) -> None:
    """Add the mass of the liquid in a body's hollows, which goes where the body goes."""
    for index in range(body.hollows.first, body.hollows.last):
        added, volume = immersion.added_mass, max(state.hollow_rows[index].flood_volume, 0.0)
        immersion.added_mass = Symmetric(added.diagonal + density * volume, added.off)


@helper
def _add_least_inertia(body: Body, immersion: Immersion) -> None:
    """Give a body with next to no mass of its own a share of what it displaces.

    Its panels leave the liquid a moment before its volume does, and buoyancy would fling it in that moment.
    """
    least, added = LEAST_CARRIED * immersion.displaced_mass - body.mass, immersion.added_mass
    immersion.added_mass = Symmetric(larger(added.diagonal, least), added.off)
    arm = to_local(principal_axes(body, body.orientation), immersion.displaced_moment / immersion.displaced_mass)
    immersion.added_moments = larger(immersion.added_moments, (-arm * arm + dot(arm, arm)) * least)


@inline
def count_liquids_near(state: State, body: Body) -> int:
    """Return at least as many liquids as a body may be in."""
    if state.liquids.count <= 2:
        return state.liquids.count
    count = 0
    for index in range(state.liquids.count):
        count += is_over(state, state.liquids[index], body, body.reach)
    return count


@helper
def add_liquids(
    state: State, job: ImmersionJob, orientation: Quat, surface: Bound, taken: WettedSums, immersion: Immersion
) -> None:
    """Add the forces of every liquid on a body, whose panels are turned by `orientation`.

    It sums in `taken` what the body displaces, and leaves in `surface` that of the topmost liquid that it is in. Each
    liquid in which it may make ripples takes one of the job's `overlaps`, if it has any.
    """
    slot, body = job.body, state.bodies[job.body]
    below, wetted, spare = scratch(LiquidBelow), scratch(WettedSums), scratch(LiquidOverlap)
    room, row = _displaceable_volume(state, body), job.overlaps.first
    clear_liquid_below(below)
    for index in range(state.liquids.count):
        liquid, overlap = state.liquids[index], state.liquid_overlaps[row] if row < job.overlaps.last else spare
        is_near = measure_displacement(state, index, slot, below, overlap, wetted)
        overlap.body, overlap.liquid, overlap.volume, overlap.radiation = slot, NONE, 0.0, 1.0
        if is_near and overlap.in_ripples and liquid.interaction > 0:
            overlap.liquid, row = index, row + 1
        if not is_near:
            continue
        _note_crossing(state, body, overlap, not is_wet(body, wetted), immersion)
        if 2 * (immersion.displaced_mass + liquid.density * wetted.volume) < body.mass < liquid.density * room / 2:
            _predict_landing(state, liquid, body, overlap, wetted.volume, immersion)
        if not is_wet(body, wetted):
            continue
        overlap.volume, overlap.buoyancy_center = wetted.volume, wetted.moment * (1 / wetted.volume)
        overlap.waterline, overlap.waterline_spread = wetted.waterline, wetted.waterline_spread
        surface.up, surface.level = vec3(-overlap.slope.x, 1.0, -overlap.slope.z), overlap.level
        if taken.volume == 0:
            immersion.carried_flow = overlap.flow
            _add_flood_mass(state, body, liquid.density, immersion)
        taken.volume, taken.moment = taken.volume + wetted.volume, taken.moment + wetted.moment
        immersion.flow += (overlap.flow - immersion.flow) * (wetted.volume / taken.volume)
        immersion.wave_amplitude = max(immersion.wave_amplitude, overlap.wave_amplitude)
        immersion.displaced_mass += wetted.volume * liquid.density
        immersion.displaced_moment += wetted.moment * liquid.density
        add_buoyancy(state, liquid.density, overlap.acceleration, wetted, immersion)
        immersion.buoyancy_torque += overlap.twist * (wetted.volume * liquid.density)
        _add_drag(state, liquid, body, overlap, orientation, min(wetted.volume / room, 1.0), immersion)
        if body.motion_type != DYNAMIC:
            continue
        if immersion.gap == 0 and _add_waterline(state, body, liquid, overlap, wetted, immersion):
            add_wave_damping(state, liquid, body, overlap, immersion)
        if overlap.in_ripples:
            add_ripple_lag(state, liquid, body, overlap, immersion)
    if LEAST_CARRIED * immersion.displaced_mass > body.mass:
        _add_least_inertia(body, immersion)
    immersion.submerged = body.volume * min(taken.volume / room, 1.0)
