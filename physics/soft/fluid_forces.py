"""What water, air and force fields do to a soft's particles."""

import math
from typing import Final

from physics.algebra import conjugate, rotate, unit, zero
from physics.collision.aabb_tree import next_in_aabb
from physics.dynamics.awake_set import is_awake, wake_island
from physics.fields.forces import field_at, wind_at
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear
from physics.jit.store import resize
from physics.jit.values import Vec3, cross, dot, largest, length
from physics.soft.coupling import layers_collide, request_substeps
from physics.soft.layout import FluidForces, Particle, Soft
from physics.soft.sheet_pressure import find_pressures, measure_sheets, pressure_acceleration
from physics.state import DYNAMIC, FAR, NONE, State
from physics.water.dry_hollows import exposure_at
from physics.water.layout import LiquidRow
from physics.water.sampling import flow_at, is_stirred, level_at, to_liquid_frame

SKIN_SHARE: Final = 0.02  # Drag along a rope or a cloth, as a share of that across it.
BOBBING_DAMPING: Final = 0.5  # The damping ratio of a float, which loses energy to the waves that it makes.
# The small steps that drag asks for follow the last step's need, with room for it to grow, and fade in each step.
DRAG_HERTZ_MARGIN: Final = 1.25
DRAG_HERTZ_DECAY: Final = 0.9
MOST_DRAG_HERTZ: Final = 1e5
KNOT_SPEED_SHARE: Final = 0.5  # Of a canopy's speed: the most that it may give a jointed body within a substep.


@inline
def submerged_share(soft: Soft, depth: float) -> float:
    """Return the submerged share of a particle whose middle is this far under. A rope's is within 1% of a circle's."""
    under = min(max(depth / soft.radius, -1.0), 1.0)
    return 0.5 + under * (0.66 - 0.16 * under * under if soft.is_rope else 0.5)


@helper
def _facing_area(soft: Soft, particle: Particle) -> float:
    return particle.extent * (2 * soft.radius * soft.scale if soft.is_rope else 1.0)


@helper
def _viscous_drag(soft: Soft, particle: Particle, density: float, viscosity: float, flow: Vec3) -> tuple[float, float]:
    """Return the drag that viscosity adds across and along a soft, over a particle's mass and speed."""
    inertia = density * length(particle.velocity - flow) / (viscosity + 1e-30)  # The Reynolds number of a metre.
    scale = viscosity * particle.extent / particle.mass
    if soft.is_rope:
        # A cylinder's Cd is its final one plus 9.3·Re^-0.8. In slower flow its ends count, as on any slender body.
        slender = 4 * math.pi / (math.log(2 + soft.size * soft.scale / soft.radius) + 0.5)
        across = max(slender, 4.65 * math.pow(inertia * 2 * soft.radius, 0.2))
        return across * scale * soft.scale, slender / 2 * scale * soft.scale
    # Creeping flow past a disc of the cloth's area, and in faster flow Blasius's boundary layer on both sides.
    return 9 * scale / soft.size, max(6.0, 1.328 * math.sqrt(inertia * soft.size)) * scale / soft.size


@helper
def _add_liquid(state: State, soft: Soft, liquid: LiquidRow, particle: Particle, forces: FluidForces) -> None:
    body, pool, point = state.bodies[soft.body], state.bodies[liquid.body], particle.position
    local = to_liquid_frame(state, liquid, point)
    if abs(local.x) > liquid.size.x / 2 or abs(local.z) > liquid.size.z / 2 or local.y + pool.rise < -liquid.size.y:
        return
    level, area = level_at(state, liquid, point), _facing_area(soft, particle)
    above = point.y - level - soft.radius
    if above > (length(particle.velocity) + 1) * state.settings.timestep or not layers_collide(body, pool):
        return
    if state.hollow_rows.count > 0 and exposure_at(state, point, NONE) < 0.5:
        return  # It lies in a dry boat.
    # Of two liquids, it takes that whose surface is the nearer.
    if abs(level - point.y) < abs(forces.level - point.y):
        volume = area * soft.radius * (math.pi / 2 if soft.is_rope else 2.0)
        forces.level, forces.flow = level, flow_at(state, liquid, point)
        forces.buoyancy = state.settings.gravity * (-liquid.density * volume / particle.mass)
        forces.quadratic = liquid.density / 2 * body.drag_coefficient * area / particle.mass
        forces.linear = liquid.drag
        forces.viscous, forces.skin = _viscous_drag(soft, particle, liquid.density, liquid.viscosity, forces.flow)
        forces.bobbing = 2 * BOBBING_DAMPING * math.sqrt(length(forces.buoyancy) / (2 * soft.radius))
        soft.in_fluid, soft.float_hertz = True, max(soft.float_hertz, forces.bobbing / BOBBING_DAMPING)
        node = state.island_nodes[soft.body]
        node.keeps_awake |= above < 0 and is_stirred(state, liquid, point)
        soft.in_current |= above < 0 and dot(liquid.flow, liquid.flow) > 0


@helper
def _add_free_liquid(state: State, soft: Soft, place: int) -> None:
    particle, forces, soaking = state.particles[place], state.fluid_forces[place], state.soakings[place]
    if soaking.drag == 0 or forces.level > particle.position.y:
        return
    thickness = soft.radius * (math.pi / 2 if soft.is_rope else 2.0)
    forces.level, forces.flow, forces.quadratic = FAR, soaking.flow / soaking.drag, soaking.drag / particle.mass
    forces.buoyancy, forces.linear = state.settings.gravity * (-soaking.density * thickness / particle.mass), 0.0
    density, viscosity = soaking.density / _facing_area(soft, particle), soaking.viscosity / soaking.drag
    forces.viscous, forces.skin = _viscous_drag(soft, particle, density, viscosity, forces.flow)
    forces.sheet = soft.sheets.first  # The liquid has its own pressure, and the sheet's would count it twice.
    soft.in_fluid = state.island_nodes[soft.body].grounded = True


@helper
def _add_air(state: State, soft: Soft, particle: Particle, forces: FluidForces) -> None:
    density, tree, point, latest = state.settings.air_density, state.wind_tree, particle.position, NONE
    node = next_in_aabb(tree, 0, tree.count, point, point)
    while node < tree.count:
        index, node = tree[node].item, next_in_aabb(tree, node + 1, tree.count, point, point)
        wind = state.winds[index]
        box = state.bodies[wind.body]
        if largest(abs(rotate(conjugate(box.orientation), particle.position - box.center)) - wind.size / 2) <= 0:
            if index > latest:  # Where winds overlap, it has the last in the scene.
                latest, density, forces.wind = index, wind.density, wind_at(state, wind, point)
            blows = wind.density * length(wind.velocity) > 0 and particle.position.y > forces.level - soft.radius
            state.island_nodes[soft.body].keeps_awake |= blows and wind.turbulence > 0
            soft.in_current |= blows
    forces.air_quadratic = density / 2 * state.bodies[soft.body].drag_coefficient * _facing_area(soft, particle)
    forces.air_quadratic /= particle.mass
    if density > 0:
        viscosity, soft.in_fluid = state.settings.air_viscosity, True
        forces.air_viscous, forces.air_skin = _viscous_drag(soft, particle, density, viscosity, forces.wind)


@helper
def wake_if_stirred(state: State, soft: Soft) -> None:
    """Wake a sleeping soft if the liquid that it lies in moves."""
    body = state.bodies[soft.body]
    for number in range(state.liquids.count if body.frozen and soft.float_hertz > 0 else 0):
        liquid = state.liquids[number]
        beyond = abs(to_liquid_frame(state, liquid, body.center)) - (liquid.size + soft.high - soft.low) / 2
        if max(beyond.x, beyond.z) < 0 and is_stirred(state, liquid, body.center):
            wake_island(state, soft.body)


@helper
def _request_substeps_for_knots(state: State, soft: Soft) -> None:
    """Ask for the substeps that keep a canopy steady where it is pinned to light bodies on lines.

    Within a substep it pulls each away, and the line snatches it back. That shaking would add to its drag.
    """
    pull, acceleration, drag = 0.0, 0.0, 0.0
    for place in range(soft.pins.first, soft.pins.last):
        pin = state.pins[place]
        if pin.b != NONE and state.bodies[pin.b].motion_type == DYNAMIC and state.bodies[pin.b].first_joint != NONE:
            pull += length(pin.force)
            acceleration = max(acceleration, length(pin.force) / state.bodies[pin.b].mass)
    for place in range(soft.particles.first, soft.particles.last if pull > 0 else 0):
        particle, forces = state.particles[place], state.fluid_forces[place]
        share = submerged_share(soft, forces.level - particle.position.y)
        drag += (forces.quadratic * share + forces.air_quadratic * (1 - share)) * particle.mass
    if drag > 0:
        request_substeps(soft, acceleration / (KNOT_SPEED_SHARE * math.sqrt(pull / drag)))


@kernel
def compute_soft_fluid_forces(state: State, first: int, last: int) -> None:
    """Find the acceleration, buoyancy and drag coefficients of each particle of the awake softs, for the whole step."""
    has_surroundings = (
        state.liquids.count + state.liquid_work.last + state.winds.count + state.force_fields.count > 0
        or state.settings.air_density > 0
    )
    resize(state.fluid_forces, state.particles.count if has_surroundings else 0)
    sheets = 0
    for index in range(first, last if has_surroundings else 0):
        soft = state.softs[index]
        soft.sheets.first, soft.sheets.last = sheets, sheets + 1 + soft.sheet_count
        sheets = soft.sheets.last
    resize(state.sheets, sheets)
    for index in range(first, last):
        soft = state.softs[index]
        body = state.bodies[soft.body]
        if not is_awake(body):
            continue
        soft.in_fluid, soft.in_current, soft.float_hertz = False, False, 0.0
        soft.drag_hertz *= DRAG_HERTZ_DECAY
        soft.acceleration = state.settings.gravity * body.gravity_scale + body.step_force / body.mass
        for place in range(soft.particles.first, soft.particles.last if has_surroundings else 0):
            particle, forces = state.particles[place], state.fluid_forces[place]
            clear(forces)
            forces.sheet = soft.sheets.first + particle.sheet
            pushed = field_at(state, particle.position + particle.velocity * (state.settings.timestep / 2)) / body.mass
            forces.acceleration, forces.level = soft.acceleration + pushed, -FAR
            soft.in_fluid |= dot(pushed, pushed) > 0
            for liquid in range(state.liquids.count):
                _add_liquid(state, soft, state.liquids[liquid], particle, forces)
            if state.liquid_work.last > 0:
                _add_free_liquid(state, soft, place)
            _add_air(state, soft, particle, forces)
        if soft.in_fluid and not soft.is_rope:
            _request_substeps_for_knots(state, soft)


@helper
def _update_axes(state: State, soft: Soft) -> None:
    """Find, at each particle, a rope's tangent or a cloth's normal."""
    for place in range(soft.particles.first, soft.particles.last):
        state.fluid_forces[place].axis = zero()
    for index in range(soft.elements.first, soft.elements.last):
        corners, particles = state.elements[index].corners, state.particles
        axis = particles[corners[1]].position - particles[corners[0]].position
        if not soft.is_rope:
            axis = cross(axis, particles[corners[2]].position - particles[corners[0]].position)
        for corner in range(2 if soft.is_rope else 3):
            forces = state.fluid_forces[corners[corner]]
            # Outside a sheet, no side is the front.
            is_back = state.elements[index].flipped if forces.sheet > soft.sheets.first else dot(axis, forces.axis) < 0
            forces.axis += -axis if is_back else axis
    for place in range(soft.particles.first, soft.particles.last):
        state.fluid_forces[place].axis = unit(state.fluid_forces[place].axis)


@helper
def _update_flows(state: State, soft: Soft) -> None:
    """Find how far each particle is submerged, and how it moves through the fluid that drags it the more."""
    for index in range(soft.particles.first, soft.particles.last):
        motion, forces = state.motions[index], state.fluid_forces[index]
        share = submerged_share(soft, forces.level - state.particles[index].position.y - motion.linear.y)
        wet, dry = forces.quadratic * share, forces.air_quadratic * (1 - share)
        flow: Vec3 = forces.flow if share > 0 and wet >= dry else forces.wind
        forces.share, forces.relative = share, motion.angular - flow
        forces.rate = (wet + dry) * length(forces.relative)


@helper
def prepare_drag(state: State, soft: Soft) -> None:
    """Find how a soft lies in the flow, for one substep."""
    _update_axes(state, soft)
    if not soft.is_rope:
        _update_flows(state, soft)
        measure_sheets(state, soft)


@helper
def integrate_in_fluid(state: State, soft: Soft, h: float) -> None:
    """Take every particle a small step on.

    Drag is explicit while that is stable, and always gives the true final speed.
    """
    _update_flows(state, soft)
    if not soft.is_rope:
        find_pressures(state, soft)
    stiffest = 0.0
    for index in range(soft.particles.first, soft.particles.last):
        motion, forces = state.motions[index], state.fluid_forces[index]
        share, relative, axis = forces.share, forces.relative, forces.axis
        pull, linear = forces.acceleration + forces.buoyancy * share, forces.linear * share
        if 0 < share < 1:
            pull -= unit(forces.buoyancy) * (dot(relative, unit(forces.buoyancy)) * forces.bobbing)
        # Each drag over mass and speed, and the rate of small steps at which it does not overshoot.
        along = linear + forces.skin * share + forces.air_skin * (1 - share) + forces.rate * SKIN_SHARE
        across = linear + forces.viscous * share + forces.air_viscous * (1 - share)
        along_hertz = along + forces.rate * SKIN_SHARE
        if soft.is_rope:
            quadratic = forces.quadratic * share + forces.air_quadratic * (1 - share)
            quadratic *= length(relative - axis * dot(relative, axis))
            axial, axial_hertz, other, other_hertz = along, along_hertz, across + quadratic, across + 2 * quadratic
        else:
            sheet = state.sheets[forces.sheet]
            pull += pressure_acceleration(sheet, forces)
            axial, axial_hertz = across + forces.rate, across + forces.rate * max(2.0, sheet.stiffness)
            other, other_hertz = along, along_hertz
        stiffest = max(stiffest, axial_hertz, other_hertz)
        on_axis = (dot(pull, axis) - dot(relative, axis) * axial) / max(1.0, axial_hertz * h)
        rest = (pull - relative * other) / max(1.0, other_hertz * h)
        velocity = motion.angular * soft.damping + (rest + axis * (on_axis - dot(rest, axis))) * h
        motion.linear, motion.angular = motion.linear + velocity * h, velocity
    soft.drag_hertz = min(max(soft.drag_hertz, DRAG_HERTZ_MARGIN * stiffest), MOST_DRAG_HERTZ)
