"""The buoyancy and drag of water and air on each body, worked out once a step."""

import math
from typing import Final

from physics.algebra import Quat, Symmetric, axes_of, compose, conjugate, rotate, unit, zero
from physics.dynamics.awake_set import has_fluids
from physics.dynamics.drag import EXPONENTIAL, drag_model_of, drag_rule_of
from physics.fields.forces import wind_at
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear, scratch
from physics.jit.store import make_room, resize
from physics.jit.values import Vec3, cross, dot, largest, length, vec3
from physics.state import ABSENT, DYNAMIC, FAR, NONE, Body, State
from physics.water.displacement import (
    LiquidBelow,
    clear_liquid_below,
    is_wet,
    measure_displacement,
    prepare_region,
    relative_velocity,
)
from physics.water.drag import FormDrag, add_drag, make_implicit, mean_square_radius, skin_friction_torque
from physics.water.face_integrals import FluidRegion, WettedSums, add_wetted
from physics.water.layout import Immersion, LiquidOverlap, LiquidRow
from physics.water.sampling import AWAKE_AMPLITUDE
from physics.water.submerged_volume import integrate_body, set_sides
from physics.water.wave_averaging import bulk_of, fall_of

# A float loses energy to waves too short for the grid. This is the damping ratio of its bobbing, for its own mass
# together with the water that it carries along, so a light float is damped far more than its own mass suggests.
WAVE_DAMPING: Final = 0.1
CARRIED_WATER: Final = 0.25  # Times density × waterline area^1.5. A disc on the surface has 0.24.


@inline
def _add_buoyancy(state: State, density: float, acceleration: Vec3, wetted: WettedSums, immersion: Immersion) -> None:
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
) -> None:
    """Add the hydrostatic stiffness of a waterline, and its damping.

    The stiffness is ρg ∫ j·jᵀ dA, where j = (1, −z, x) is how far heave and turns about X and Z raise a point.
    """
    first, second, h = wetted.waterline, wetted.waterline_spread, state.settings.timestep
    area, weight = first.x, -liquid.density_contrast * state.settings.gravity.y
    if area <= 1e-6 * body.reach * body.reach or weight <= 0:
        return
    immersion.stiffness = Symmetric(
        immersion.stiffness.diagonal + vec3(area, second.y, second.x) * weight,
        immersion.stiffness.off + vec3(-second.z, first.y, -first.z) * weight,
    )
    immersion.surface_rate = overlap.surface_rate
    mass = body.mass + CARRIED_WATER * liquid.density * area * math.sqrt(area)
    # A waterline that is only a sliver would give a time without bound.
    time = min(2 * WAVE_DAMPING * math.sqrt(mass / (weight * area)), 0.2)
    # A tank's level and the ripples that a body makes are felt a step late, which would feed its bobbing.
    if overlap.in_ripples:
        time = max(time, h * liquid.interaction * min(4 * area * overlap.footprint.sharpness, 1.0))
    immersion.damping_time = max(
        immersion.damping_time, time + h * liquid.waterline_share / (1 - liquid.waterline_share)
    )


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
    if liquid.density * later.volume > 2 * body.mass:
        _add_waterline(state, body, liquid, overlap, later, immersion)
        immersion.in_fluid = True
        immersion.gap = max(fall - (later.volume - volume) / max(later.waterline.x, 1e-300), 1e-300)


@helper
def _predict_surfacing(state: State, body: Body, keel: float, immersion: Immersion) -> None:
    """Stiffen a very light body that is about to surface.

    It would keep its buoyancy for the whole step, and be thrown out.
    """
    h, buoyancy, stiffness = state.settings.timestep, immersion.buoyancy.y, immersion.stiffness
    if buoyancy <= 0 or keel <= 0:
        return
    speed = min(buoyancy * h / (body.mass + h * immersion.linear), math.sqrt(buoyancy / (immersion.quadratic + 1e-300)))
    if speed * h > keel:
        missing = max(buoyancy / keel - stiffness.diagonal.x, 0.0)
        immersion.stiffness = Symmetric(stiffness.diagonal + vec3(missing, 0.0, 0.0), stiffness.off)
        immersion.damping_time = max(immersion.damping_time, h)


@inline
def _add_ripple_lag(state: State, liquid: LiquidRow, overlap: LiquidOverlap, immersion: Immersion) -> None:
    """Add the drag of the ripples that a body makes within the step, by the volume that it moves."""
    footprint = overlap.footprint
    steepness = 4 * (footprint.form.x + footprint.form.y) * overlap.fade**2 + overlap.fade_rate**2 * (
        overlap.depth > overlap.thickness
    )
    weight = max(-liquid.density_contrast * state.settings.gravity.y, 0.0) * liquid.interaction
    immersion.linear += weight * footprint.sharpness * overlap.volume**2 * steepness * state.settings.timestep / 2


@inline
def _displaceable_volume(state: State, body: Body) -> float:
    """Return all the volume that a body could displace now."""
    room = body.solid_volume
    for index in range(body.hollows.first, body.hollows.last):
        room += state.hollow_rows[index].volume * (1 - state.hollow_rows[index].flooded)
    return room * body.displacement


@helper
def _add_liquids(state: State, slot: int, records: bool, taken: WettedSums, immersion: Immersion) -> None:
    """Add the forces of every liquid on a body, and sum in `taken` what it displaces of them.

    With `records`, each liquid in which it may make ripples gets a row of `liquid_overlaps`, which must have room.
    """
    body = state.bodies[slot]
    below = scratch(LiquidBelow)
    wetted = scratch(WettedSums)
    form = scratch(FormDrag)
    spare = scratch(LiquidOverlap)
    bulk, room, displaced = bulk_of(body, axes_of(body.orientation)), _displaceable_volume(state, body), 0.0
    keel = 0.0  # The depth of its underside in the topmost liquid.
    clear_liquid_below(below)
    clear(form)
    for index in range(state.liquids.count):
        liquid, overlap = state.liquids[index], spare
        if records:
            state.liquid_overlaps.count += 1
            overlap = state.liquid_overlaps[state.liquid_overlaps.count - 1]
        is_near = measure_displacement(state, index, slot, below, overlap, wetted)
        if records and not (is_near and overlap.in_ripples and liquid.interaction > 0):
            state.liquid_overlaps.count -= 1
        overlap.body, overlap.liquid, overlap.volume = slot, index, 0.0
        if (
            is_near
            and 2 * (immersion.displaced_mass + liquid.density * wetted.volume) < body.mass < liquid.density * room / 2
        ):
            _predict_landing(state, liquid, body, overlap, wetted.volume, immersion)
        if not (is_near and is_wet(body, wetted)):
            continue
        overlap.volume, overlap.buoyancy_center = wetted.volume, wetted.moment * (1 / wetted.volume)
        overlap.waterline, overlap.waterline_spread = wetted.waterline, wetted.waterline_spread
        sunk = overlap.level + dot(overlap.slope, overlap.buoyancy_center) - overlap.buoyancy_center.y
        displaced, keel = displaced + wetted.volume, sunk + min(sunk, overlap.thickness)
        immersion.flow += (overlap.flow - immersion.flow) * (wetted.volume / displaced)
        immersion.wave_amplitude = max(immersion.wave_amplitude, overlap.wave_amplitude)
        immersion.displaced_mass += wetted.volume * liquid.density
        immersion.displaced_moment += wetted.moment * liquid.density
        _add_buoyancy(state, liquid.density, overlap.acceleration, wetted, immersion)
        immersion.buoyancy_torque += overlap.twist * (wetted.volume * liquid.density)
        if immersion.gap == 0:
            _add_waterline(state, body, liquid, overlap, wetted, immersion)
        add_drag(state, liquid, body, bulk, overlap.flow, min(wetted.volume / room, 1.0), wetted, form, immersion)
        if overlap.in_ripples:
            _add_ripple_lag(state, liquid, overlap, immersion)
        taken.volume, taken.moment = taken.volume + wetted.volume, taken.moment + wetted.moment
    if displaced > 0:
        immersion.submerged = body.volume * min(displaced / room, 1.0)
        make_implicit(state, body, bulk, form, immersion)
        if immersion.displaced_mass > 2 * body.mass:
            _predict_surfacing(state, body, keel, immersion)


@helper
def _add_air(state: State, body: Body, density: float, velocity: Vec3, air: WettedSums, immersion: Immersion) -> None:
    if air.volume > 1e-6 * body.volume:
        _add_buoyancy(state, density, zero(), air, immersion)
        pressure, axis = density / 2 * body.drag_coefficient, unit(body.spin)
        skin = skin_friction_torque(air, mean_square_radius(bulk_of(body, axes_of(body.orientation)), axis))
        immersion.angular_quadratic += pressure * max(skin, -dot(air.torque, axis) * body.reach**2)
        quadratic = pressure * max(air.front, air.back, 0.0)
        immersion.air_quadratic += quadratic
        immersion.wind += (velocity - immersion.wind) * (quadratic / (immersion.air_quadratic + 1e-300))


@helper
def _integrate_in_air(
    state: State, body: Body, frame: Quat, middle: Vec3, size: Vec3, wind: Vec3, wetted: WettedSums
) -> None:
    """Sum over what of a body is in a box of air that `frame` turns into the world.

    Air brakes a body's travel and its spin each by itself.
    """
    region, under, inverse = scratch(FluidRegion), scratch(WettedSums), conjugate(frame)
    middle, orientation = rotate(inverse, middle), compose(inverse, body.orientation)
    if largest(abs(middle) - size / 2) > body.reach:
        clear(wetted)
        return
    set_sides(region, vec3(1.0, 0.0, 0.0), middle, size, body.reach)
    region.heading, region.velocity = rotate(inverse, unit(relative_velocity(state, body, wind))), zero()
    region.spin, region.slope = rotate(inverse, unit(body.spin)) / body.reach, zero()
    for side, sums in ((0.5, wetted), (-0.5, under)):
        region.level = middle.y + side * size.y
        integrate_body(state, body, orientation, region, False, sums)
    add_wetted(wetted, under, -1.0)
    wetted.moment, wetted.torque = rotate(frame, wetted.moment), rotate(frame, wetted.torque)


@helper
def _add_winds_and_air(state: State, body: Body, taken: WettedSums, immersion: Immersion) -> None:
    """Add the forces of air.

    A wind has what is in its box, less the share under water; the world's air has the rest.
    """
    wetted, dry_share = scratch(WettedSums), 1 - immersion.submerged / body.volume
    if dry_share < 1e-6:
        return
    for index in range(state.winds.count):
        wind = state.winds[index]
        velocity, box = wind_at(state, wind, body.center), state.bodies[wind.body]
        _integrate_in_air(state, body, box.orientation, box.center - body.center, wind.size, velocity, wetted)
        if is_wet(body, wetted):
            add_wetted(wetted, wetted, dry_share - 1)
            _add_air(state, body, wind.density, velocity, wetted, immersion)
            add_wetted(taken, wetted, 1.0)
            immersion.keeps_awake |= wind.turbulence * length(wind.velocity) > 0
    if state.settings.air_density > 0:
        _integrate_in_air(state, body, Quat(zero(), 1.0), zero(), zero() + FAR, zero(), wetted)
        volume, moment = wetted.volume, wetted.moment
        add_wetted(wetted, wetted, dry_share - 1)
        wetted.volume, wetted.moment = volume, moment
        add_wetted(wetted, taken, -1.0)
        _add_air(state, body, state.settings.air_density, zero(), wetted, immersion)


@helper
def compute_immersion(state: State, slot: int, records: bool, immersion: Immersion) -> None:
    """Fill `immersion` with what all liquids and air do to a body."""
    body, taken = state.bodies[slot], scratch(WettedSums)
    clear(immersion)
    if body.motion_type == ABSENT or body.solid_volume == 0:
        return
    clear(taken)
    if state.liquids.count > 0:
        _add_liquids(state, slot, records, taken, immersion)
    if body.volume > 0 and (state.winds.count > 0 or state.settings.air_density > 0):
        _add_winds_and_air(state, body, taken, immersion)


@kernel
def compute_fluid_forces(state: State) -> None:
    """Find the buoyancy and drag on each awake body. No fluid moves a kinematic body, but it makes ripples."""
    state.liquid_overlaps.count = 0
    for place in range(state.awake.count):
        slot = state.awake[place]
        body, immersion = state.bodies[slot], state.immersions[slot]
        immersion.in_fluid = False
        if has_fluids(state) and (body.motion_type == DYNAMIC or state.liquids.count > 0):
            make_room(state.liquid_overlaps, state.liquid_overlaps.count + state.liquids.count)
            compute_immersion(state, slot, True, immersion)
            immersion.in_fluid &= body.motion_type == DYNAMIC
            if immersion.wave_amplitude > AWAKE_AMPLITUDE:
                body.sleep_counter, immersion.keeps_awake = 0, True


@kernel
def read_out_fluids(state: State) -> None:
    """Answer the query with the fluid forces on one body as it is now; or, for NONE, list every body's buoyancy."""
    query = state.queries[0]
    immersion, h = query.immersion, state.settings.timestep
    if query.index == NONE:
        resize(state.buoyancy_readouts, state.bodies.count)
        for slot in range(state.bodies.count):
            body, readout = state.bodies[slot], state.buoyancy_readouts[slot]
            readout.body = NONE
            if body.volume > 0:
                compute_immersion(state, slot, False, immersion)
                if immersion.displaced_mass > 0:
                    readout.body, readout.force = slot, immersion.buoyancy
                    readout.center = body.center + immersion.displaced_moment / immersion.displaced_mass
        return
    body = state.bodies[query.index]
    compute_immersion(state, query.index, False, immersion)
    k = body.drag + state.settings.drag
    slowing = body.velocity * -k
    if drag_model_of(state, body) != EXPONENTIAL:
        # A game engine's rule is no force, but over a step it acts as one.
        rule = drag_rule_of(state, body, k)
        a = state.settings.gravity * body.gravity_scale + (body.force + immersion.buoyancy) / body.mass
        slowing = (body.velocity * (rule.keep - 1) + a * (rule.gain - h)) / h
    through_air, slip = body.velocity - immersion.wind, body.velocity - immersion.glide
    query.drag_force = (
        slowing * body.mass
        - (body.velocity - immersion.flow) * immersion.linear
        - slip * (immersion.quadratic * length(slip))
        - through_air * (immersion.air_quadratic * length(through_air))
    )
