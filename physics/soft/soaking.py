"""What water, air and force fields do to a soft's particles."""

import math
from typing import Final

from physics.algebra import rotate, undone, unit, zero
from physics.dynamics.roster import call_island, is_awake
from physics.fields.forces import field_at, wind_at
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear
from physics.jit.store import resize
from physics.jit.values import Vec3, cross, dot, largest, length
from physics.soft.layout import Particle, Soaking, Soft
from physics.soft.members import layers_meet
from physics.state import FAR, NONE, State
from physics.water.layout import Liquid
from physics.water.sampling import flow_at, in_axes_of, is_stirred, level_at
from physics.water.shelter import exposure_at

SKIN_SHARE: Final = 0.02  # Drag along a rope or a cloth, as a share of that across it.
BOBBING_DAMPING: Final = 0.5  # The damping ratio of a float, which loses energy to the waves that it makes.


@inline
def wet_share(soft: Soft, depth: float) -> float:
    """Of a particle whose middle is this far under. A rope's is within 1% of that of a circle."""
    under = min(max(depth / soft.radius, -1.0), 1.0)
    return 0.5 + under * (0.66 - 0.16 * under * under if soft.is_rope else 0.5)


@helper
def _facing_area(soft: Soft, particle: Particle) -> float:
    return particle.extent * (2 * soft.radius * soft.scale if soft.is_rope else 1.0)


@helper
def _add_liquid(state: State, soft: Soft, liquid: Liquid, particle: Particle, soaking: Soaking) -> None:
    body, pool, point = state.bodies[soft.body], state.bodies[liquid.body], particle.position
    local = in_axes_of(state, liquid, point)
    if abs(local.x) > liquid.size.x / 2 or abs(local.z) > liquid.size.z / 2 or local.y + pool.rise < -liquid.size.y:
        return
    level, area = level_at(state, liquid, point), _facing_area(soft, particle)
    above = point.y - level - soft.radius
    if above > (length(particle.velocity) + 1) * state.rules.timestep or not layers_meet(body, pool):
        return
    if state.holds.count > 0 and exposure_at(state, point, NONE) < 0.5:
        return  # It lies in a dry boat.
    # Of two liquids, it takes that whose surface is the nearer.
    if abs(level - point.y) < abs(soaking.level - point.y):
        volume = area * soft.radius * (math.pi / 2 if soft.is_rope else 2.0)
        soaking.level, soaking.flow = level, flow_at(state, liquid, point)
        soaking.lift = state.rules.gravity * (-liquid.density * volume / particle.mass)
        soaking.quadratic = liquid.density / 2 * body.drag_coefficient * area / particle.mass
        # Creeping flow past a long cylinder, or past a disc of the cloth's size.
        viscous = 3 * particle.extent * soft.scale if soft.is_rope else 9 * area / soft.size
        soaking.linear = liquid.drag + liquid.viscosity * viscous / particle.mass
        soaking.bobbing = 2 * BOBBING_DAMPING * math.sqrt(length(soaking.lift) / (2 * soft.radius))
        soft.in_fluid, soft.float_hertz = True, max(soft.float_hertz, soaking.bobbing / BOBBING_DAMPING)
        member = state.members[soft.body]
        member.restless |= above < 0 and is_stirred(state, liquid, point)
        soft.adrift |= above < 0 and dot(liquid.flow, liquid.flow) > 0


@helper
def _add_air(state: State, soft: Soft, particle: Particle, soaking: Soaking) -> None:
    density = state.rules.air_density
    for index in range(state.winds.count):
        wind = state.winds[index]
        box = state.bodies[wind.body]
        if largest(abs(rotate(undone(box.orientation), particle.position - box.center)) - wind.size / 2) <= 0:
            density, soaking.wind = wind.density, wind_at(state, wind, particle.position)
            blows = density * length(wind.velocity) > 0 and particle.position.y > soaking.level - soft.radius
            state.members[soft.body].restless |= blows and wind.turbulence > 0
            soft.adrift |= blows
    soaking.air_quadratic = density / 2 * state.bodies[soft.body].drag_coefficient * _facing_area(soft, particle)
    soaking.air_quadratic /= particle.mass
    soft.in_fluid |= density > 0


@helper
def notice_waves(state: State, soft: Soft) -> None:
    """A frozen soft wakes if the liquid that it lies in is stirred."""
    body = state.bodies[soft.body]
    for number in range(state.liquids.count if body.frozen and soft.float_hertz > 0 else 0):
        liquid = state.liquids[number]
        beyond = abs(in_axes_of(state, liquid, body.center)) - (liquid.size + soft.high - soft.low) / 2
        if max(beyond.x, beyond.z) < 0 and is_stirred(state, liquid, body.center):
            call_island(state, soft.body)


@kernel
def soak_softs(state: State, first: int, last: int) -> None:
    has_surroundings = state.liquids.count + state.winds.count + state.pushers.count > 0 or state.rules.air_density > 0
    resize(state.soakings, state.particles.count if has_surroundings else 0)
    for index in range(first, last):
        soft = state.softs[index]
        body = state.bodies[soft.body]
        if not is_awake(body):
            continue
        soft.in_fluid, soft.adrift, soft.float_hertz = False, False, 0.0
        soft.acceleration = state.rules.gravity * body.gravity_scale + body.step_force / body.mass
        for place in range(soft.particles.first, soft.particles.last if has_surroundings else 0):
            particle, soaking = state.particles[place], state.soakings[place]
            clear(soaking)
            pushed = field_at(state, particle.position + particle.velocity * (state.rules.timestep / 2)) / body.mass
            soaking.acceleration, soaking.level = soft.acceleration + pushed, -FAR
            soft.in_fluid |= dot(pushed, pushed) > 0
            for liquid in range(state.liquids.count):
                _add_liquid(state, soft, state.liquids[liquid], particle, soaking)
            _add_air(state, soft, particle, soaking)


@helper
def find_axes(state: State, soft: Soft) -> None:
    for place in range(soft.particles.first, soft.particles.last):
        state.soakings[place].axis = zero()
    for index in range(soft.elements.first, soft.elements.last):
        corners, particles = state.elements[index].corners, state.particles
        axis = particles[corners[1]].position - particles[corners[0]].position
        if not soft.is_rope:
            axis = cross(axis, particles[corners[2]].position - particles[corners[0]].position)
        for corner in range(2 if soft.is_rope else 3):
            soaking = state.soakings[corners[corner]]
            # A mesh's triangles need not all face one way.
            soaking.axis += axis if dot(axis, soaking.axis) >= 0 else -axis
    for place in range(soft.particles.first, soft.particles.last):
        state.soakings[place].axis = unit(state.soakings[place].axis)


@helper
def drift_in_fluid(state: State, soft: Soft, h: float) -> None:
    """A small step of every particle. Drag is explicit while that is stable, and always gives the true final speed."""
    for index in range(soft.particles.first, soft.particles.last):
        motion, soaking = state.motions[index], state.soakings[index]
        share = wet_share(soft, soaking.level - state.particles[index].position.y - motion.linear.y)
        wet, dry = soaking.quadratic * share, soaking.air_quadratic * (1 - share)
        flow: Vec3 = soaking.flow if wet >= dry else soaking.wind
        relative, axis, pull = motion.angular - flow, soaking.axis, soaking.acceleration + soaking.lift * share
        linear, quadratic = soaking.linear * share, (wet + dry) * length(relative)
        along, across = quadratic * SKIN_SHARE, quadratic
        if soft.is_rope:
            across = (wet + dry) * length(relative - axis * dot(relative, axis))
        else:
            along, across = across, along
        if 0 < share < 1:
            pull -= unit(soaking.lift) * (dot(relative, unit(soaking.lift)) * soaking.bobbing)
        on_axis = (dot(pull, axis) - dot(relative, axis) * (linear + along)) / max(1.0, (linear + 2 * along) * h)
        rest = (pull - relative * (linear + across)) / max(1.0, (linear + 2 * across) * h)
        velocity = motion.angular * soft.keep + (rest + axis * (on_axis - dot(rest, axis))) * h
        motion.linear, motion.angular = motion.linear + velocity * h, velocity
