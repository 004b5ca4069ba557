"""Couples softs to rigid bodies: which softs and pins take part in a substep, and the bodies' proxies."""

import math
from typing import Any, Final

from physics.algebra import Quat, Symmetric, integrate_rotation, times, zero
from physics.dynamics.awake_set import is_awake
from physics.dynamics.layout import SUBSTEPS_PER_PERIOD
from physics.jit.kernels import helper, inline
from physics.jit.rows import clear, lane_of
from physics.jit.values import WIDTH, Vec3, cross, dot, vec3
from physics.soft.layout import Pin, RigidProxy, Soft
from physics.state import ABSENT, DYNAMIC, KINEMATIC, NONE, Body, State

# The substeps in a second that a soft may want of its island, and those times its particles.
MOST_RATE: Final = 7600.0
RATE_BUDGET: Final = 6e6
OPPOSED: Final = -0.5  # The cosine between two contacts that pinch a particle.
# An element is thinner than its particles, by this share. Straight pieces then ride smoothly over a gentle curve.
ELEMENT_SHARE: Final = 0.6
KINK_TURN: Final = 0.25  # Radians that a taut segment may swing about an edge in a substep.


@inline
def layers_collide(a: Body, b: Body) -> bool:
    return a.layers & b.collision_mask != 0 and b.layers & a.collision_mask != 0


@helper
def pin_holds(state: State, pin: Pin) -> bool:
    """Return whether a pin is enabled and whole, and its body is present."""
    return pin.enabled and not pin.broken and (pin.b == NONE or state.bodies[pin.b].motion_type != ABSENT)


@helper
def is_pinned(state: State, particle: int) -> bool:
    return state.solver_particles[particle].pin != NONE and pin_holds(
        state, state.pins[state.solver_particles[particle].pin]
    )


@helper
def count_attachments(state: State, soft: Soft) -> None:
    """Count each proxy's attachments to a soft.

    Each gets its share of the body's mass, since what one does to another through that is not solved.
    """
    for index in range(soft.pins.first, soft.pins.last):
        state.proxies[state.pins[index].b + 1].attachments = 0
    for index in range(soft.pins.first, soft.pins.last):
        pin = state.pins[index]
        state.proxies[pin.b + 1].attachments += (
            pin.attachments.last - pin.attachments.first if pin_holds(state, pin) else 0
        )


@helper
def in_group(state: State, soft: Soft) -> bool:
    """Return whether a soft is awake, and in the group whose substeps are running."""
    return is_awake(state.bodies[soft.body]) and state.island_nodes[soft.body].group == state.groups_left


@helper
def request_substeps(soft: Soft, rate: float) -> None:
    """Ask for `rate` substeps a second, from the next choice of substeps on. The request fades."""
    most = min(MOST_RATE, RATE_BUDGET / (soft.particles.last - soft.particles.first))
    soft.wanted_hertz = max(soft.wanted_hertz, min(rate, most) / SUBSTEPS_PER_PERIOD)


@helper
def request_substeps_for_kink(state: State, soft: Soft) -> None:
    """Ask for the substeps that a taut rope needs where it lies across something thin.

    A segment flips over that faster than the plane of its contact would follow.
    """
    if soft.is_rope:
        inertia = state.bodies[soft.body].mass * soft.spacing**2 * soft.scale / soft.size
        request_substeps(soft, math.sqrt(soft.tension / inertia) / KINK_TURN)


@helper
def prepare_proxies(state: State, soft: Soft) -> None:
    """Fill the proxies of a soft's coupled bodies, as those stand between two substeps."""
    elapsed = state.settings.timestep - state.substeps_left * state.substep
    clear(state.proxies[0])
    state.proxies[0].orientation = Quat(zero(), 1.0)
    for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
        slot = state.coupled_bodies[place]
        body, proxy = state.bodies[slot], state.proxies[slot + 1]
        clear(proxy)
        proxy.center, proxy.orientation, proxy.origin = body.center, body.orientation, -body.offset
        if body.motion_type == KINEMATIC:
            proxy.velocity, proxy.spin = body.velocity, body.spin
            proxy.center += body.velocity * elapsed
            proxy.orientation = integrate_rotation(body.orientation, body.spin * elapsed)
        elif body.motion_type == DYNAMIC:
            row = state.island_nodes[slot].solver_index
            solver_body, shift, inertia = state.solver_bodies[row], state.shifts[row], state.inverse_inertias[row]
            proxy.velocity, proxy.spin = state.velocities[row].linear, state.velocities[row].angular
            proxy.center += shift.linear
            proxy.orientation = integrate_rotation(solver_body.orientation, shift.angular - solver_body.turned)
            proxy.is_dynamic, proxy.inverse_mass = True, body.inverse_mass
            proxy.inverse_inertia = Symmetric(inertia.linear, inertia.angular)


@helper
def store_proxy_velocities(state: State, soft: Soft) -> None:
    """Give a soft's coupled bodies the velocities that it has left their proxies with."""
    for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
        proxy, node = state.proxies[state.coupled_bodies[place] + 1], state.island_nodes[state.coupled_bodies[place]]
        if proxy.pushed:
            velocity, node.constrained = state.velocities[node.solver_index], True
            velocity.linear, velocity.angular = proxy.velocity, proxy.spin


@inline
def static_contact_at(state: State, lane: int) -> Any:
    """Return one static contact, by its lane counted from the start of the table."""
    return lane_of(state.static_contacts[lane // WIDTH], lane % WIDTH)


@inline
def velocity_at(proxy: RigidProxy, arm: Vec3) -> Vec3:
    return proxy.velocity + cross(proxy.spin, arm)


@inline
def shift_at(proxy: RigidProxy, arm: Vec3, time: float) -> Vec3:
    """Return how far a point of a proxy has moved, at a time into the substep."""
    return proxy.shift + proxy.velocity * time + cross(proxy.turn + proxy.spin * time, arm)


@helper
def inverse_mass_along(proxy: RigidProxy, arm: Vec3, direction: Vec3) -> float:
    """Return the speed that a unit impulse in a direction gives the point at which it acts."""
    lever = cross(arm, direction)
    return dot(direction, direction * proxy.inverse_mass) + dot(lever, times(proxy.inverse_inertia, lever))


@helper
def mobility_at(proxy: RigidProxy, arm: Vec3) -> Symmetric[float]:
    """Return the inverse mass matrix of a point of a proxy: `inverse_mass_along` for every direction."""
    x, y, z = vec3(0.0, arm.z, -arm.y), vec3(-arm.z, 0.0, arm.x), vec3(arm.y, -arm.x, 0.0)  # arm × each axis
    inertia = proxy.inverse_inertia
    turn_x, turn_y, turn_z = times(inertia, x), times(inertia, y), times(inertia, z)
    return Symmetric(
        proxy.inverse_mass + vec3(dot(x, turn_x), dot(y, turn_y), dot(z, turn_z)),
        vec3(dot(y, turn_z), dot(z, turn_x), dot(x, turn_y)),
    )


@helper
def apply_proxy_impulse(proxy: RigidProxy, arm: Vec3, impulse: Vec3, time: float) -> None:
    """Apply an impulse to a point of a proxy, at a time into the substep."""
    if proxy.is_dynamic:
        linear, angular = impulse * proxy.inverse_mass, times(proxy.inverse_inertia, cross(arm, impulse))
        proxy.velocity, proxy.spin, proxy.pushed = proxy.velocity + linear, proxy.spin + angular, True
        proxy.shift, proxy.turn = proxy.shift - linear * time, proxy.turn - angular * time


@inline
def apply_particle_impulse(state: State, index: int, impulse: Vec3, h: float) -> None:
    """Apply an impulse to a particle, as if at the start of the small step that has just been taken."""
    motion, change = state.motions[index], impulse * state.solver_particles[index].inverse_mass
    motion.linear, motion.angular = motion.linear + change * h, motion.angular + change
