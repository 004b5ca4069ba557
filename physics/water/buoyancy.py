"""The lift and drag of water and air on each body, worked out once a step."""

import math
from typing import Final

from physics.algebra import Quat, Symmetric, axes_of, compose, conjugate, rotate, unit, zero
from physics.dynamics.awake_set import has_fluids
from physics.dynamics.drag import EXPONENTIAL, model_of, rule_of
from physics.fields.forces import wind_at
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear, scratch
from physics.jit.store import make_room, resize
from physics.jit.values import Vec3, cross, dot, largest, length, vec3
from physics.state import ABSENT, DYNAMIC, FAR, NONE, Body, State
from physics.water.displacement import Floor, bathe, is_wet, prepare_bath, start_floor, through
from physics.water.drag import FormDrag, add_drag, make_implicit, skin_of, swing_of
from physics.water.face_integrals import Bath, Wetting, add_wetting
from physics.water.layout import Immersion, Liquid, LiquidOverlap
from physics.water.sampling import RESTLESS_STIR
from physics.water.submerged_volume import set_sides, wet
from physics.water.wave_averaging import bulk_of, fall_of

# A float loses energy to waves too short for the grid. This is the damping ratio of its bobbing, for its own mass
# together with the water that it carries along, so a light float is damped far more than its own mass suggests.
WAVE_DAMPING: Final = 0.1
CARRIED_WATER: Final = 0.25  # Times density × waterline area^1.5. A disc on the surface has 0.24.


@inline
def _add_lift(state: State, density: float, acceleration: Vec3, wetting: Wetting, immersion: Immersion) -> None:
    """What a fluid would do to the fluid that the body displaces (Froude and Krylov). The moment is in world axes."""
    push = (acceleration - state.settings.gravity) * density
    immersion.in_fluid = True
    immersion.buoyancy += push * wetting.volume
    immersion.buoyancy_torque += cross(wetting.moment, push)
    # Lift that acts above the centre of mass rights the body, as a pendulum.
    righting = max(push.y * wetting.moment.y, 0.0)
    immersion.stiffness = Symmetric(
        immersion.stiffness.diagonal + vec3(0.0, righting, righting), immersion.stiffness.off
    )


@inline
def _add_waterline(
    state: State, body: Body, liquid: Liquid, overlap: LiquidOverlap, wetting: Wetting, immersion: Immersion
) -> None:
    """The stiffness is ρg ∫ j·jᵀ dA, where j = (1, −z, x) is how far heave and turns about X and Z lift a point."""
    first, second, h = wetting.waterline, wetting.waterline_spread, state.settings.timestep
    area, weight = first.x, -liquid.contrast * state.settings.gravity.y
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
    immersion.damping_time = max(immersion.damping_time, time + h * liquid.crowding / (1 - liquid.crowding))


@helper
def _foresee_landing(
    state: State, liquid: Liquid, body: Body, overlap: LiquidOverlap, volume: float, immersion: Immersion
) -> None:
    """A very light body would fall far past its draft in one step, and hop for ever. It meets the waterline to come."""
    bath, later = scratch(Bath), scratch(Wetting)
    fall = min(fall_of(state, body) + overlap.surface_rate.x * state.settings.timestep, -overlap.depth)
    if fall <= 0 or liquid.contrast < liquid.density:
        return
    prepare_bath(state, liquid, body, overlap, bath)
    bath.level += fall
    wet(state, body, body.orientation, bath, True, later)
    if liquid.density * later.volume > 2 * body.mass:
        _add_waterline(state, body, liquid, overlap, later, immersion)
        immersion.in_fluid, immersion.gap = (
            True,
            max(fall - (later.volume - volume) / max(later.waterline.x, 1e-300), 1e-300),
        )


@helper
def _foresee_surfacing(state: State, body: Body, keel: float, immersion: Immersion) -> None:
    """A very light body would keep its lift for the whole step, though it left the liquid, and be thrown out."""
    h, lift, stiffness = state.settings.timestep, immersion.buoyancy.y, immersion.stiffness
    if lift <= 0 or keel <= 0:
        return
    speed = min(lift * h / (body.mass + h * immersion.linear), math.sqrt(lift / (immersion.quadratic + 1e-300)))
    if speed * h > keel:
        missing = max(lift / keel - stiffness.diagonal.x, 0.0)
        immersion.stiffness = Symmetric(stiffness.diagonal + vec3(missing, 0.0, 0.0), stiffness.off)
        immersion.damping_time = max(immersion.damping_time, h)


@inline
def _add_ripple_lag(state: State, liquid: Liquid, overlap: LiquidOverlap, immersion: Immersion) -> None:
    """The drag of the ripples that it makes within the step, by the volume that it moves."""
    footprint = overlap.footprint
    steepness = 4 * (footprint.form.x + footprint.form.y) * overlap.fade**2 + overlap.fade_rate**2 * (
        overlap.depth > overlap.thickness
    )
    weight = max(-liquid.contrast * state.settings.gravity.y, 0.0) * liquid.interaction
    immersion.linear += weight * footprint.sharpness * overlap.volume**2 * steepness * state.settings.timestep / 2


@inline
def _room_of(state: State, body: Body) -> float:
    """All that it could displace now."""
    room = body.solid_volume
    for index in range(body.hollows.first, body.hollows.last):
        room += state.hollow_rows[index].volume * (1 - state.hollow_rows[index].flooded)
    return room * body.displacement


@helper
def _add_liquids(state: State, slot: int, noting: bool, taken: Wetting, immersion: Immersion) -> None:
    """With `noting`, each liquid in which it may make ripples gets a row of `liquid_overlaps`, which must have room."""
    body, floor, wetting, form, spare = (
        state.bodies[slot],
        scratch(Floor),
        scratch(Wetting),
        scratch(FormDrag),
        scratch(LiquidOverlap),
    )
    bulk, room, displaced = bulk_of(body, axes_of(body.orientation)), _room_of(state, body), 0.0
    keel = 0.0  # The depth of its underside in the topmost liquid.
    start_floor(floor)
    clear(form)
    for index in range(state.liquids.count):
        liquid, overlap = state.liquids[index], spare
        if noting:
            state.liquid_overlaps.count += 1
            overlap = state.liquid_overlaps[state.liquid_overlaps.count - 1]
        is_near = bathe(state, index, slot, floor, overlap, wetting)
        if noting and not (is_near and overlap.in_ripples and liquid.interaction > 0):
            state.liquid_overlaps.count -= 1
        overlap.body, overlap.liquid, overlap.volume = slot, index, 0.0
        if (
            is_near
            and 2 * (immersion.displaced_mass + liquid.density * wetting.volume) < body.mass < liquid.density * room / 2
        ):
            _foresee_landing(state, liquid, body, overlap, wetting.volume, immersion)
        if not (is_near and is_wet(body, wetting)):
            continue
        overlap.volume, overlap.buoyancy_center = wetting.volume, wetting.moment * (1 / wetting.volume)
        overlap.waterline, overlap.waterline_spread = wetting.waterline, wetting.waterline_spread
        sunk = overlap.level + dot(overlap.slope, overlap.buoyancy_center) - overlap.buoyancy_center.y
        displaced, keel = displaced + wetting.volume, sunk + min(sunk, overlap.thickness)
        immersion.flow += (overlap.flow - immersion.flow) * (wetting.volume / displaced)
        immersion.stir = max(immersion.stir, overlap.stir)
        immersion.displaced_mass += wetting.volume * liquid.density
        immersion.displaced_moment += wetting.moment * liquid.density
        _add_lift(state, liquid.density, overlap.acceleration, wetting, immersion)
        immersion.buoyancy_torque += overlap.twist * (wetting.volume * liquid.density)
        if immersion.gap == 0:
            _add_waterline(state, body, liquid, overlap, wetting, immersion)
        add_drag(state, liquid, body, bulk, overlap.flow, min(wetting.volume / room, 1.0), wetting, form, immersion)
        if overlap.in_ripples:
            _add_ripple_lag(state, liquid, overlap, immersion)
        taken.volume, taken.moment = taken.volume + wetting.volume, taken.moment + wetting.moment
    if displaced > 0:
        immersion.submerged = body.volume * min(displaced / room, 1.0)
        make_implicit(state, body, bulk, form, immersion)
        if immersion.displaced_mass > 2 * body.mass:
            _foresee_surfacing(state, body, keel, immersion)


@helper
def _add_air(state: State, body: Body, density: float, velocity: Vec3, air: Wetting, immersion: Immersion) -> None:
    if air.volume > 1e-6 * body.volume:
        _add_lift(state, density, zero(), air, immersion)
        pressure, axis = density / 2 * body.drag_coefficient, unit(body.spin)
        skin = skin_of(air, swing_of(bulk_of(body, axes_of(body.orientation)), axis))
        immersion.angular_quadratic += pressure * max(skin, -dot(air.torque, axis) * body.reach**2)
        quadratic = pressure * max(air.front, air.back, 0.0)
        immersion.air_quadratic += quadratic
        immersion.wind += (velocity - immersion.wind) * (quadratic / (immersion.air_quadratic + 1e-300))


@helper
def _wet_in_air(state: State, body: Body, frame: Quat, middle: Vec3, size: Vec3, wind: Vec3, wetting: Wetting) -> None:
    """In a box that `frame` turns into the world. Air brakes a body's travel and its spin each by itself."""
    bath, under, inverse = scratch(Bath), scratch(Wetting), conjugate(frame)
    middle, orientation = rotate(inverse, middle), compose(inverse, body.orientation)
    if largest(abs(middle) - size / 2) > body.reach:
        clear(wetting)
        return
    set_sides(bath, vec3(1.0, 0.0, 0.0), middle, size, body.reach)
    bath.heading, bath.velocity = rotate(inverse, unit(through(state, body, wind))), zero()
    bath.spin, bath.slope = rotate(inverse, unit(body.spin)) / body.reach, zero()
    for side, sums in ((0.5, wetting), (-0.5, under)):
        bath.level = middle.y + side * size.y
        wet(state, body, orientation, bath, False, sums)
    add_wetting(wetting, under, -1.0)
    wetting.moment, wetting.torque = rotate(frame, wetting.moment), rotate(frame, wetting.torque)


@helper
def _add_airs(state: State, body: Body, taken: Wetting, immersion: Immersion) -> None:
    """A wind has what is in its box, less the share that is under water; the world's air has all that is left."""
    wetting, dry_share = scratch(Wetting), 1 - immersion.submerged / body.volume
    if dry_share < 1e-6:
        return
    for index in range(state.winds.count):
        wind = state.winds[index]
        velocity, box = wind_at(state, wind, body.center), state.bodies[wind.body]
        _wet_in_air(state, body, box.orientation, box.center - body.center, wind.size, velocity, wetting)
        if is_wet(body, wetting):
            add_wetting(wetting, wetting, dry_share - 1)
            _add_air(state, body, wind.density, velocity, wetting, immersion)
            add_wetting(taken, wetting, 1.0)
            immersion.gusty |= wind.turbulence * length(wind.velocity) > 0
    if state.settings.air_density > 0:
        _wet_in_air(state, body, Quat(zero(), 1.0), zero(), zero() + FAR, zero(), wetting)
        volume, moment = wetting.volume, wetting.moment
        add_wetting(wetting, wetting, dry_share - 1)
        wetting.volume, wetting.moment = volume, moment
        add_wetting(wetting, taken, -1.0)
        _add_air(state, body, state.settings.air_density, zero(), wetting, immersion)


@helper
def immerse(state: State, slot: int, noting: bool, immersion: Immersion) -> None:
    body, taken = state.bodies[slot], scratch(Wetting)
    clear(immersion)
    if body.motion_type == ABSENT or body.solid_volume == 0:
        return
    clear(taken)
    if state.liquids.count > 0:
        _add_liquids(state, slot, noting, taken, immersion)
    if body.volume > 0 and (state.winds.count > 0 or state.settings.air_density > 0):
        _add_airs(state, body, taken, immersion)


@kernel
def compute_fluid_forces(state: State) -> None:
    """Platforms are moved by no fluid, but they make ripples."""
    state.liquid_overlaps.count = 0
    for place in range(state.awake.count):
        slot = state.awake[place]
        body, immersion = state.bodies[slot], state.immersions[slot]
        immersion.in_fluid = False
        if has_fluids(state) and (body.motion_type == DYNAMIC or state.liquids.count > 0):
            make_room(state.liquid_overlaps, state.liquid_overlaps.count + state.liquids.count)
            immerse(state, slot, True, immersion)
            immersion.in_fluid &= body.motion_type == DYNAMIC
            if immersion.stir > RESTLESS_STIR:
                body.sleep_counter, immersion.gusty = 0, True


@kernel
def read_out_fluids(state: State) -> None:
    """Answers with what acts on one body as it is now; or, asked about none, lists what liquids lift."""
    query = state.queries[0]
    immersion, h = query.immersion, state.settings.timestep
    if query.index == NONE:
        resize(state.buoyancy_readouts, state.bodies.count)
        for slot in range(state.bodies.count):
            body, readout = state.bodies[slot], state.buoyancy_readouts[slot]
            readout.body = NONE
            if body.volume > 0:
                immerse(state, slot, False, immersion)
                if immersion.displaced_mass > 0:
                    readout.body, readout.force = slot, immersion.buoyancy
                    readout.center = body.center + immersion.displaced_moment / immersion.displaced_mass
        return
    body = state.bodies[query.index]
    immerse(state, query.index, False, immersion)
    k = body.drag + state.settings.drag
    slowing = body.velocity * -k
    if model_of(state, body) != EXPONENTIAL:
        # A game engine's rule is no force, but over a step it acts as one.
        rule = rule_of(state, body, k)
        a = state.settings.gravity * body.gravity_scale + (body.force + immersion.buoyancy) / body.mass
        slowing = (body.velocity * (rule.keep - 1) + a * (rule.gain - h)) / h
    through_air, slip = body.velocity - immersion.wind, body.velocity - immersion.glide
    query.drag_force = (
        slowing * body.mass
        - (body.velocity - immersion.flow) * immersion.linear
        - slip * (immersion.quadratic * length(slip))
        - through_air * (immersion.air_quadratic * length(through_air))
    )
