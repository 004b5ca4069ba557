"""Couples softs to rigid bodies: which softs and pins take part in a substep, and the bodies' proxies."""

import math
from typing import Any, Final

from physics.algebra import Quat, Symmetric, integrate_rotation, times, to_local, to_world, zero
from physics.dynamics.awake_set import is_awake
from physics.dynamics.layout import SUBSTEPS_PER_PERIOD
from physics.fluids.inertia import inverse_mass_of
from physics.jit.kernels import helper, inline
from physics.jit.rows import clear, lane_of
from physics.jit.values import WIDTH, Vec3, cross, dot, length, vec3
from physics.soft.layout import Pin, RigidProxy, Soft, SoftContact
from physics.state import ABSENT, DYNAMIC, KINEMATIC, NONE, Body, State

# The substeps in a second that a soft may want of its island, and those times its particles.
MOST_RATE: Final = 7600.0
RATE_BUDGET: Final = 6e6
DEPENETRATION_SPEED: Final = 0.5  # m/s: the fastest that a penetration is undone.
# An element is thinner than its particles, by this share. Straight pieces then ride smoothly over a gentle curve.
ELEMENT_SHARE: Final = 0.6
PLAY: Final = 0.5  # Of its radius: the room that a pinched soft is left, so that the two sides do not fight over it.
JOINT_GIVE: Final = 0.004  # m: how far a soft may move a jointed body in a substep, before the joints put it back.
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
    """Count each dynamic proxy's attachments to a soft.

    Each gets its share of the body's mass, since what one does to another through that is not solved.
    """
    for is_counted in (False, True):
        for index in range(soft.pins.first, soft.pins.last):
            pin = state.pins[index]
            proxy = state.proxies[pin.b + 1]
            if pin_holds(state, pin) and proxy.is_dynamic:
                proxy.attachments = (proxy.attachments + pin.attachments.last - pin.attachments.first) * is_counted


@helper
def in_group(state: State, soft: Soft) -> bool:
    """Return whether a soft is awake, and in the group whose substeps are running."""
    return is_awake(state.bodies[soft.body]) and state.island_nodes[soft.body].group == state.groups_left


@helper
def leads_island(state: State, index: int) -> bool:
    """Return whether a soft is the first of an island in the group whose substeps are running."""
    return state.softs[index].first_in_island == index and in_group(state, state.softs[index])


@helper
def is_pinchable(state: State, soft: Soft) -> bool:
    return soft.may_be_pinched and in_group(state, soft)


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
def request_substeps_for_joints(state: State, soft: Soft) -> None:
    """Ask for the substeps in which each jointed body that a soft presses on gives way by little of its radius.

    Within a substep the soft feels no limit of that body, and not every joint or motor.
    """
    for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
        proxy = state.proxies[state.coupled_bodies[place] + 1]
        if proxy.touched and is_jointed(state, state.coupled_bodies[place] + 1):
            acceleration = length(proxy.velocity - proxy.start_velocity) / state.substep
            request_substeps(soft, math.sqrt(acceleration / min(JOINT_GIVE, soft.radius / 2)))


@helper
def is_jointed(state: State, proxy: int) -> bool:
    return state.proxies[proxy].is_dynamic and state.island_nodes[proxy - 1].in_mechanism


@helper
def place_fixed_proxies(state: State, soft: Soft) -> None:
    """Fill the proxies of the world and of a soft's coupled bodies that are not dynamic, between two substeps.

    Islands share these, so a stage that threads share must write nothing to them.
    """
    elapsed = state.settings.timestep - state.substeps_left * state.substep
    clear(state.proxies[0])
    state.proxies[0].orientation = Quat(zero(), 1.0)
    for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
        body, proxy = state.bodies[state.coupled_bodies[place]], state.proxies[state.coupled_bodies[place] + 1]
        if body.motion_type != DYNAMIC:
            clear(proxy)
            proxy.center, proxy.orientation, proxy.origin = body.center, body.orientation, -body.offset
        if body.motion_type == KINEMATIC:
            proxy.velocity, proxy.spin = body.velocity, body.spin
            proxy.center += body.velocity * elapsed
            proxy.orientation = integrate_rotation(body.orientation, body.spin * elapsed)


@helper
def load_dynamic_proxies(state: State, soft: Soft) -> None:
    """Fill the proxies of a soft's dynamic coupled bodies, as those stand between two substeps."""
    for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
        slot = state.coupled_bodies[place]
        body, proxy = state.bodies[slot], state.proxies[slot + 1]
        if body.motion_type == DYNAMIC:
            row = state.island_nodes[slot].solver_index
            solver_body, shift, inertia = state.solver_bodies[row], state.shifts[row], state.inverse_inertias[row]
            clear(proxy)
            proxy.velocity, proxy.spin = state.velocities[row].linear, state.velocities[row].angular
            proxy.center, proxy.origin = body.center + shift.linear, -body.offset
            proxy.orientation = integrate_rotation(solver_body.orientation, shift.angular - solver_body.turned)
            proxy.is_dynamic, proxy.inverse_mass = True, inverse_mass_of(state, row, body.inverse_mass)
            proxy.inverse_inertia = Symmetric(inertia.linear, inertia.angular)
            proxy.start_velocity, proxy.start_shift, proxy.start_turn = proxy.velocity, shift.linear, shift.angular


@helper
def refresh_proxies(state: State, soft: Soft, elapsed: float) -> None:
    """Give a soft's proxies their bodies' velocities, and the way that those have come in `elapsed` of the substep."""
    for place in range(soft.coupled_bodies.first, soft.coupled_bodies.last):
        proxy = state.proxies[state.coupled_bodies[place] + 1]
        proxy.pushed, proxy.shift, proxy.turn = False, proxy.velocity * elapsed, proxy.spin * elapsed
        if proxy.is_dynamic:
            row = state.island_nodes[state.coupled_bodies[place]].solver_index
            proxy.velocity, proxy.spin = state.velocities[row].linear, state.velocities[row].angular
            proxy.shift = state.shifts[row].linear - proxy.start_shift
            proxy.turn = state.shifts[row].angular - proxy.start_turn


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
def link_at(state: State, lane: int) -> Any:
    """Return one link, by its lane counted from the start of the table."""
    return lane_of(state.links[lane // WIDTH], lane % WIDTH)


@inline
def true_gap(contact: SoftContact) -> float:
    """Return a contact's gap at the start of the substep, for the soft's whole thickness."""
    return contact.separation - contact.allowance


@inline
def contact_shift(state: State, contact: SoftContact) -> Vec3:
    """Return how far a contact's point on its soft has moved in this substep."""
    shift = zero()
    for number in range(contact.count):
        shift += state.motions[contact.particles[number]].linear * contact.weights[number]
    return shift


@inline
def contact_velocity(state: State, contact: SoftContact) -> Vec3:
    """Return the velocity of a contact's point on its soft, within the small steps."""
    velocity = zero()
    for number in range(contact.count):
        velocity += state.motions[contact.particles[number]].angular * contact.weights[number]
    return velocity


@inline
def velocity_at(proxy: RigidProxy, arm: Vec3) -> Vec3:
    return proxy.velocity + cross(proxy.spin, arm)


@inline
def shift_at(proxy: RigidProxy, arm: Vec3, time: float) -> Vec3:
    """Return how far a point of a proxy has moved, at a time into the substep."""
    return proxy.shift + proxy.velocity * time + cross(proxy.turn + proxy.spin * time, arm)


@inline
def proxy_response(proxy: RigidProxy, impulse: Vec3, moment: Vec3) -> tuple[Vec3, Vec3]:
    """Return the velocity and the spin that an impulse and an angular impulse give a proxy."""
    if not proxy.is_held:
        return times(proxy.inverse_mass, impulse), times(proxy.inverse_inertia, moment)
    return (
        times(proxy.held_inverse_mass, impulse) + to_world(proxy.held_coupling, moment),
        times(proxy.held_inverse_inertia, moment) + to_local(proxy.held_coupling, impulse),
    )


@helper
def _point_response(proxy: RigidProxy, arm: Vec3, impulse: Vec3) -> Vec3:
    linear, angular = proxy_response(proxy, impulse, cross(arm, impulse))
    return linear + cross(angular, arm)


@helper
def inverse_mass_along(proxy: RigidProxy, arm: Vec3, direction: Vec3) -> float:
    """Return the speed that a unit impulse in a direction gives the point at which it acts."""
    lever = cross(arm, direction)
    linear, angular = proxy_response(proxy, direction, lever)
    return dot(direction, linear) + dot(lever, angular)


@helper
def mobility_at(proxy: RigidProxy, arm: Vec3) -> Symmetric[float]:
    """Return the inverse mass matrix of a point of a proxy: `inverse_mass_along` for every direction."""
    x = _point_response(proxy, arm, vec3(1.0, 0.0, 0.0))
    y = _point_response(proxy, arm, vec3(0.0, 1.0, 0.0))
    z = _point_response(proxy, arm, vec3(0.0, 0.0, 1.0))
    return Symmetric(vec3(x.x, y.y, z.z), vec3(y.z, z.x, x.y))


@helper
def apply_proxy_impulse(proxy: RigidProxy, arm: Vec3, impulse: Vec3, time: float) -> None:
    """Apply an impulse to a point of a proxy, at a time into the substep."""
    if proxy.is_dynamic:
        moment = cross(arm, impulse)
        linear, angular = proxy_response(proxy, impulse, moment)
        if proxy.is_held:
            proxy.free_velocity += times(proxy.inverse_mass, impulse)
            proxy.free_spin += times(proxy.inverse_inertia, moment)
        proxy.velocity, proxy.spin, proxy.pushed = proxy.velocity + linear, proxy.spin + angular, True
        proxy.shift, proxy.turn = proxy.shift - linear * time, proxy.turn - angular * time


@inline
def apply_particle_impulse(state: State, index: int, impulse: Vec3, h: float) -> None:
    """Apply an impulse to a particle, as if at the start of the small step that has just been taken."""
    motion, change = state.motions[index], impulse * state.solver_particles[index].inverse_mass
    motion.linear, motion.angular = motion.linear + change * h, motion.angular + change


@inline
def apply_contact_impulse(state: State, contact: SoftContact, impulse: Vec3, h: float) -> None:
    """Apply an impulse to a contact's point on its soft, as `apply_particle_impulse` does."""
    for number in range(contact.count):
        apply_particle_impulse(state, contact.particles[number], impulse * contact.weights[number], h)
