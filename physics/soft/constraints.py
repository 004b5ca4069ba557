"""One pass over a soft's constraints, after its particles have taken a small step (XPBD, Macklin et al. 2019).

A row of `motions` holds a particle's shift since the start of the substep, and then its velocity.
"""

from typing import Final

from physics.algebra import broadcast, clamp_length, times, zero
from physics.jit.blocks import totals
from physics.jit.gather_scatter import gather, scatter
from physics.jit.kernels import helper
from physics.jit.values import WIDTH, any_positive, cross, dot, if_positive, larger, length, smaller, vec3, wide
from physics.soft.coupling import (
    apply_contact_impulse,
    apply_particle_impulse,
    apply_proxy_impulse,
    contact_shift,
    contact_velocity,
    inverse_mass_along,
    pin_holds,
    shift_at,
    velocity_at,
)
from physics.soft.layout import Soft
from physics.state import NONE, State

MOST_CRUSH: Final = 0.85  # The share of its length to which a cloth's link may buckle.
BUCKLING_SKEW: Final = 0.02  # A rope that is pushed straight along itself must fold to some side.
MOST_TURN: Final = 0.5  # Radians by which a pin's arm follows its body in a substep. Its mass is that of the start.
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
        scatter(motions, links.a, shift_a + change_a * h, velocity_a + change_a, soft.spare_motion)
        scatter(motions, links.b, shift_b - change_b * h, velocity_b - change_b, soft.spare_motion)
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
            scatter(motions, tethers.particles, shift - change * h, velocity - change, soft.spare_motion)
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
            scatter(motions, corner.particles, shift - change * h, velocity - change, soft.spare_motion)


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
        most = contacts.friction * push_speed
        change = normal * push_speed - slip * smaller(most / speed, 1.0)
        contacts.stuck = if_positive(speed - most, wide(0.0), 1.0)
        scatter(motions, contacts.particles, shift + change * h, velocity + change, soft.spare_motion)


@helper
def solve_soft_contacts(state: State, first: int, last: int, time: float, h: float) -> None:
    """Solve a run of `soft_contacts`, with friction."""
    for index in range(first, last):
        contact = state.soft_contacts[index]
        proxy, normal, shift = state.proxies[contact.proxy], contact.normal, contact_shift(state, contact)
        if contact.proxy > 0:
            shift -= shift_at(proxy, contact.arm, time)
        gap = max(contact.separation, -contact.push_speed * time) + dot(shift, normal)
        if gap >= 0:
            continue
        body_inverse_mass = inverse_mass_along(proxy, contact.arm, normal) if proxy.is_dynamic else 0.0
        push = -gap / (h * (contact.inverse_mass + body_inverse_mass))
        apply_proxy_impulse(proxy, contact.arm, normal * -push, time - h)
        slip = contact_velocity(state, contact) - velocity_at(proxy, contact.arm)
        slip -= normal * dot(slip, normal)
        speed = length(slip) + 1e-30
        if proxy.is_dynamic:
            proxy.touched = True
        body_inverse_mass = inverse_mass_along(proxy, contact.arm, slip / speed) if proxy.is_dynamic else 0.0
        friction = slip * min(1 / (contact.inverse_mass + body_inverse_mass), contact.friction * push / speed)
        apply_proxy_impulse(proxy, contact.arm, friction, time - h)
        apply_contact_impulse(state, contact, normal * push - friction, h)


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
            # Tension turns a body as a spring does. With the arm of the substep's start, that would gain energy.
            turn = clamp_length(proxy.turn + proxy.spin * time, MOST_TURN) if proxy.is_dynamic else zero()
            swing = cross(turn, attachment.arm)
            way = shift_at(proxy, attachment.arm, time) + cross(turn, swing) / 2 + attachment.bias * time
            impulse = times(attachment.mass, way - state.motions[attachment.particle].linear) * (1 / h)
            apply_particle_impulse(state, attachment.particle, impulse, h)
            apply_proxy_impulse(proxy, attachment.arm + swing, -impulse, time - h)
            pin.force += impulse
        pin.broken = dot(pin.force, pin.force) > (pin.break_force * state.settings.timestep) ** 2
