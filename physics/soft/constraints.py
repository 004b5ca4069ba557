"""One pass over a soft's constraints, after its particles have taken a small step (XPBD, Macklin et al. 2019).

A row of `motions` holds a particle's shift since the start of the substep, and then its velocity.
"""

from typing import Final

from physics.algebra import broadcast, clamp_length, times, zero
from physics.jit.blocks import totals
from physics.jit.gather_scatter import gather, scatter
from physics.jit.kernels import helper, inline
from physics.jit.values import WIDTH, any_positive, dot, if_positive, larger, length, smaller, vec3, wide
from physics.soft.coupling import (
    OPPOSED,
    apply_particle_impulse,
    apply_proxy_impulse,
    inverse_mass_along,
    pin_holds,
    shift_at,
    static_contact_at,
    velocity_at,
)
from physics.soft.layout import Soft, SoftContact
from physics.state import FAR, NONE, State

MOST_CRUSH: Final = 0.85  # The share of its length to which a cloth's link may buckle.
BUCKLING_SKEW: Final = 0.02  # A rope that is pushed straight along itself must fold to some side.
# A body rocks from one particle to the next, so the load on a pinched one is averaged over this time.
PINCH_TIME: Final = 0.01
PINCH_GAP: Final = 5e-4  # m
# In m/s², of its particle. Beyond this a tether yields. So where a body strikes, the cloth around gives way with it,
# and pins that pull a cloth past its size do not fight over every particle.
TETHER_STRENGTH: Final = 300.0
LOAD_STRENGTH: Final = 50.0  # Tethers together can also give this to the bodies that are pinned on.


@helper
def solve_links(state: State, soft: Soft, h: float, most_strain: float) -> bool:
    """Solve the distance constraints. Return whether a rope is strained by over `most_strain` beyond its stiffness."""
    motions, scale, time, excess = state.motions, soft.scale, state.settings.timestep, wide(-1.0)
    is_rope, shortest = soft.is_rope, 0.0 if soft.is_rope else MOST_CRUSH
    for index in range(soft.links.first, soft.links.last):
        links = state.links[index]
        (shift_a, velocity_a), (shift_b, velocity_b) = gather(motions, links.a), gather(motions, links.b)
        offset, rest = links.offset + (shift_b - shift_a), links.rest * scale
        span, stiffness = length(offset), links.stiffness
        pull, least = (span - rest) * stiffness, smaller((span - rest * shortest) * stiffness, links.buckling * -h)
        if is_rope:
            offset += vec3(offset.y, offset.z, offset.x) * if_positive(least - pull, wide(BUCKLING_SKEW), 0.0)
        pull = smaller(larger(pull, least), larger(links.strength * time - links.total_impulse, 0.0))
        impulse = offset * (pull / (span + 1e-20)) + (velocity_b - velocity_a) * links.damping
        links.total_impulse += pull
        if is_rope:
            excess = larger(excess, pull * (links.inverse_mass_a + links.inverse_mass_b) * h - rest * most_strain)
        change_a, change_b = impulse * links.inverse_mass_a, impulse * links.inverse_mass_b
        scatter(motions, links.a, shift_a + change_a * h, velocity_a + change_a)
        scatter(motions, links.b, shift_b - change_b * h, velocity_b - change_b)
    return any_positive(excess)


@helper
def solve_tethers(state: State, soft: Soft, time: float, h: float) -> None:
    """Pull back each particle that is farther from its attachment than its tether allows."""
    motions, strength = state.motions, TETHER_STRENGTH
    for place in range(soft.pins.first, soft.pins.last if soft.tethers.last > soft.tethers.first else 0):
        pin = state.pins[place]
        if pin_holds(state, pin) and state.proxies[pin.b + 1].is_dynamic:
            strength += LOAD_STRENGTH * state.bodies[pin.b].mass / state.bodies[soft.body].mass
    for index in range(soft.tethers.first, soft.tethers.last):
        tethers = state.tethers[index]
        pin, attachment = state.pins[tethers.pin], state.attachments[tethers.attachment]
        if not pin_holds(state, pin):
            continue
        proxy, (shift, velocity) = state.proxies[pin.b + 1], gather(motions, tethers.particles)
        offset = tethers.offset + (shift - broadcast(shift_at(proxy, attachment.arm, time) + attachment.bias * time))
        excess = if_positive(tethers.reach, dot(offset, offset) - tethers.reach * tethers.reach, 0.0)
        if any_positive(excess):
            # The eight pull the body at once, so each gets an eighth of its mass.
            span, own = length(offset), (tethers.inverse_mass + WIDTH * attachment.body_inverse_mass) * h
            pull = smaller((span - tethers.reach) / own, strength * h / tethers.inverse_mass)
            impulse = offset * if_positive(excess, pull / span, 0.0)
            change, total = impulse * tethers.inverse_mass, totals(impulse)
            scatter(motions, tethers.particles, shift - change * h, velocity - change)
            apply_proxy_impulse(proxy, attachment.arm, total, time - h)
            pin.force -= total


@helper
def solve_bends(state: State, soft: Soft, h: float) -> None:
    """Solve a cloth's bending constraints."""
    motions = state.motions
    for index in range(soft.bends.first, soft.bends.last):
        bends = state.bends[index]
        curve, own = bends.offset, wide(0.0)
        for number in range(4):
            corner = bends.corners[number]
            curve += gather(motions, corner.particles)[0] * corner.weight
            own += corner.weight * corner.weight * corner.inverse_mass * h
        excess = 1 - bends.rest / (length(curve) + 1e-15)
        impulse = curve * (excess / larger(bends.compliance * (1 / h) + own * 0.5, own))
        for number in range(4):
            corner = bends.corners[number]
            shift, velocity = gather(motions, corner.particles)
            change = impulse * (corner.weight * corner.inverse_mass)
            scatter(motions, corner.particles, shift - change * h, velocity - change)


@helper
def _ground_support(state: State, contact: SoftContact) -> tuple[float, float]:
    """Return how far a body can push a contact's particles towards the ground, and its friction if they stick."""
    room, friction = 0.0, FAR
    for number in range(contact.count):
        index = state.solver_particles[contact.particles[number]].ground
        if index == NONE or dot(static_contact_at(state, index).normal, contact.normal) > OPPOSED:
            return FAR, 0.0
        ground = static_contact_at(state, index)
        room, friction = room + ground.room * contact.weights[number], min(friction, ground.friction * ground.stuck)
    return room, friction


@helper
def solve_static_contacts(state: State, soft: Soft, time: float, h: float) -> None:
    """Push particles out of static and kinematic bodies, with friction, eight at a time."""
    motions = state.motions
    for index in range(soft.static_contacts.first, soft.static_contacts.last):
        contacts = state.static_contacts[index]
        (shift, velocity), normal = gather(motions, contacts.particles), contacts.normal
        gap = larger(contacts.separation, contacts.push_speed * -time) + dot(
            shift - contacts.surface_velocity * time, normal
        )
        push_speed, slip = larger(-gap, 0.0) * (1 / h), velocity - contacts.surface_velocity
        slip -= normal * dot(slip, normal)
        speed = length(slip) + 1e-20
        most = if_positive(PINCH_GAP - gap, contacts.friction * (push_speed + contacts.pinch_load * h), 0.0)
        change = normal * push_speed - slip * smaller(most / speed, 1.0)
        contacts.room, contacts.stuck = larger(gap, 0.0), if_positive(speed - most, wide(0.0), 1.0)
        scatter(motions, contacts.particles, shift + change * h, velocity + change)


@inline
def _add_pinch_load(state: State, index: int, force: float) -> None:
    particle, solver_particle = state.particles[index], state.solver_particles[index]
    particle.pinch_load += force
    if solver_particle.ground != NONE:
        static_contact_at(state, solver_particle.ground).pinch_load = (
            max(particle.pinch_load, 0.0) * solver_particle.inverse_mass
        )


@helper
def solve_soft_contacts(state: State, first: int, last: int, time: float, h: float) -> None:
    """Solve a run of `soft_contacts`, with friction.

    A pinched particle is too light to pass a load on, so it stands as firm as the ground, and is told the load.
    """
    for index in range(first, last):
        contact, shift, velocity = state.soft_contacts[index], zero(), zero()
        proxy = state.proxies[contact.proxy]
        normal = contact.normal
        particles = contact.particles
        weights = contact.weights
        for number in range(contact.count):
            shift += state.motions[particles[number]].linear * weights[number]
        if contact.proxy > 0:
            shift -= shift_at(proxy, contact.arm, time)
        gap, load = max(contact.separation, -contact.push_speed * time) + dot(shift, normal), 0.0
        if contact.count == 1 and gap < PINCH_GAP:
            load = state.particles[particles[0]].pinch_load * h
        if gap >= 0 and load == 0 and contact.braced_impulse == 0:
            continue
        body_inverse_mass, room, ground_friction, depth = 0.0, FAR, 0.0, max(-gap, 0.0) / h
        if proxy.is_dynamic:
            body_inverse_mass = inverse_mass_along(proxy, contact.arm, normal)
            room, ground_friction = _ground_support(state, contact)
        shared = min(depth / (contact.inverse_mass + body_inverse_mass), room / (h * contact.inverse_mass))
        braced = (
            max(depth - shared * (contact.inverse_mass + body_inverse_mass), 0.0) / body_inverse_mass
            if body_inverse_mass > 0 and room < FAR
            else 0.0
        )
        for number in range(contact.count):
            velocity += state.motions[particles[number]].angular * weights[number]
        if contact.braced_impulse > 0 and gap > 0:
            # The contacts of one body are solved in turn, and the first would throw it up if they took nothing back.
            leaving = dot(velocity - velocity_at(proxy, contact.arm), normal) - contact.push_speed
            braced = -min(max(leaving, 0.0) / (body_inverse_mass + 1e-30), contact.braced_impulse)
        contact.braced_impulse += braced
        apply_proxy_impulse(proxy, contact.arm, normal * -(shared + braced), time - h)
        slip = velocity - velocity_at(proxy, contact.arm)
        slip -= normal * dot(slip, normal)
        speed, is_firm = length(slip) + 1e-30, braced + load > 0 and ground_friction > 0
        body_inverse_mass = inverse_mass_along(proxy, contact.arm, slip / speed) if proxy.is_dynamic else 0.0
        needed = speed / ((0.0 if is_firm else contact.inverse_mass) + body_inverse_mass + 1e-30)
        most = (min(contact.friction, ground_friction) if is_firm else contact.friction) * (
            shared + max(load if contact.count == 1 else braced, 0.0)
        )
        friction_impulse = slip * (min(needed, most) / speed)
        apply_proxy_impulse(proxy, contact.arm, friction_impulse, time - h)
        impulse = normal * shared - (zero() if is_firm else friction_impulse)
        for number in range(contact.count):
            apply_particle_impulse(state, particles[number], impulse * weights[number], h)
            if braced != 0:
                _add_pinch_load(state, particles[number], braced * weights[number] / PINCH_TIME)


@helper
def carry_pinned(state: State, soft: Soft, time: float, h: float) -> None:
    """Move the particles that are pinned to what is not dynamic along with it.

    They are heavy in the passes, so their own weight is taken up here, before.
    """
    for place in range(soft.pins.first, soft.pins.last):
        pin = state.pins[place]
        proxy = state.proxies[pin.b + 1]
        for number in range(
            pin.attachments.first, pin.attachments.last if pin_holds(state, pin) and not proxy.is_dynamic else 0
        ):
            attachment = state.attachments[number]
            motion = state.motions[attachment.particle]
            velocity = velocity_at(proxy, attachment.arm) + attachment.bias
            pin.force += (velocity - motion.angular) * state.particles[attachment.particle].mass
            motion.linear, motion.angular = velocity * time, velocity


@helper
def solve_pins(state: State, soft: Soft, time: float, h: float) -> None:
    """Pull the grabbed particle towards its target and each pinned one to its anchor, and break overloaded pins."""
    if soft.grabbed != NONE:
        index = soft.particles.first + soft.grabbed
        way = soft.grab_velocity * time - state.motions[index].linear
        apply_particle_impulse(
            state, index, clamp_length(way / (state.solver_particles[index].inverse_mass * h), soft.grab_force * h), h
        )
    for place in range(soft.pins.first, soft.pins.last):
        pin = state.pins[place]
        if not pin_holds(state, pin):
            continue
        proxy = state.proxies[pin.b + 1]
        for number in range(pin.attachments.first, pin.attachments.last):
            attachment = state.attachments[number]
            way = (
                shift_at(proxy, attachment.arm, time)
                + attachment.bias * time
                - state.motions[attachment.particle].linear
            )
            impulse = times(attachment.mass, way) * (1 / h)
            apply_particle_impulse(state, attachment.particle, impulse, h)
            apply_proxy_impulse(proxy, attachment.arm, -impulse, time - h)
            pin.force += impulse
        pin.broken = dot(pin.force, pin.force) > (pin.break_force * state.settings.timestep) ** 2
