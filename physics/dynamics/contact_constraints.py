"""Prepares the wide contact constraints from manifolds before the substeps, and stores their impulses afterwards.

A lane that is not in use names the contact of the first, and no bodies.
"""

import math
from typing import Final

from physics.algebra import zero
from physics.dynamics.awake_set import has_fluids
from physics.dynamics.impulses import (
    BREAKAWAY_SUBSTEPS,
    gather_motion,
    separation_rate,
    slip_velocity,
    update_effective_mass,
)
from physics.dynamics.layout import MANIFOLD_POINTS, SUBSTEPS_PER_PERIOD, WideAnchors, WideContactConstraint
from physics.dynamics.prefetch import fetch_contacts
from physics.dynamics.shock_propagation import is_braced
from physics.fluids.inertia import inverse_mass_of
from physics.jit.blocks import signs_of
from physics.jit.gather_scatter import STATIC_ROW
from physics.jit.kernels import helper, inline, kernel
from physics.jit.lane_views import lane_view
from physics.jit.rows import lane_of, scratch
from physics.jit.values import (
    WIDTH,
    Lanes,
    any_positive,
    cross,
    dot,
    if_positive,
    larger,
    length,
    positive_bits,
    root,
    smaller,
    vec3,
    wide,
)
from physics.state import FAR, Contact, State

# Soft contacts, after Catto's Solver2D. Against a static or kinematic body, a contact may be twice as stiff.
DAMPING_RATIO: Final = 10.0
STATIC_STIFFENING: Final = 2.0
# Per step: one hard knock should not buy many substeps, nor for long.
HERTZ_RISE: Final = 1.2
HERTZ_DECAY: Final = 0.98
# In m/s. A hit with no bounce is left to the soft solver if it is slower than this: for a calm pair, and a refreshed.
INELASTIC_IMPACT_SPEED: Final = 2.0
REFRESHED_IMPACT_SPEED: Final = 0.2
PILE_IMPACT_SPEED: Final = 10.0
# In m/s: the slip with which a contact that was stuck stays so, and with which any other sticks.
STUCK_SPEED: Final = 0.03
CREEP_SPEED: Final = 0.001
NO_POINT: Final = 1e9  # The separation of a lane's missing points.


@inline
def _prepare_points(state: State, constraint: WideContactConstraint, anchors: WideAnchors) -> tuple[Lanes, Lanes]:
    """Copy the points into the constraint and `anchors`. Return the normal force and the least separation.

    Until friction is prepared, an anchor's weight is its force.
    """
    contact = lane_view(state.contacts, constraint.contacts)
    counts = if_positive(signs_of((1 << constraint.count) - 1), contact.count, 0.0)
    if constraint.refreshed:
        counts = if_positive(contact.apart, wide(0.0), counts)
    overlap = contact.overlap
    constraint.normal, load, nearest, number = contact.normal, wide(0.0), wide(NO_POINT), 0
    while number == 0 or any_positive(counts - number):
        point, solved, kept = contact.points[number], constraint.points[number], anchors.points[number]
        exists = counts - number
        kept.arm_a, kept.arm_b = if_positive(exists, point.arm_a, 0.0), if_positive(exists, point.arm_b, 0.0)
        separation = point.separation
        kept.separation = if_positive(exists, larger(separation, smaller(separation + overlap, 0.0)), NO_POINT)
        kept.weight = if_positive(exists, point.force, 0.0)
        solved.lever_a, solved.lever_b = cross(kept.arm_a, constraint.normal), cross(kept.arm_b, constraint.normal)
        solved.separation = kept.separation
        solved.impulse = kept.weight * state.substep
        solved.total_impulse = wide(0.0)
        load, nearest, number = load + kept.weight, smaller(nearest, kept.separation), number + 1
    constraint.point_count = number
    return load, nearest


@inline
def _prepare_friction(
    state: State, constraint: WideContactConstraint, anchors: WideAnchors, load: Lanes, nearest: Lanes
) -> None:
    """Place friction at the centre of pressure or, until there is a load, amid the nearest points."""
    contact, total, radius = lane_view(state.contacts, constraint.contacts), wide(0.0), wide(0.0)
    constraint.slop, center_a, center_b = contact.slop, vec3(total, total, total), vec3(total, total, total)
    for number in range(constraint.point_count):
        point = anchors.points[number]
        point.weight = point.weight / (load + 1e-30) + 0.01 * larger(
            1 - (point.separation - nearest) / constraint.slop, 0.0
        )
        total += point.weight
    for number in range(constraint.point_count):
        point = anchors.points[number]
        point.weight /= total
        center_a, center_b = center_a + point.arm_a * point.weight, center_b + point.arm_b * point.weight
    for number in range(constraint.point_count):
        radius += length(anchors.points[number].arm_a - center_a) * anchors.points[number].weight
    constraint.center_a, constraint.center_b, friction = center_a, center_b, contact.friction_force
    constraint.twist_arm_ratio, constraint.min_patch_radius = contact.twist_arm_ratio, contact.min_patch_radius
    constraint.patch_radius = larger(constraint.twist_arm_ratio * radius, constraint.min_patch_radius)
    constraint.friction_impulse = (
        friction + constraint.normal * (contact.twist_force - dot(friction, constraint.normal))
    ) * state.substep
    constraint.rolling, constraint.rolling_impulse = contact.rolling, contact.rolling_torque * state.substep
    constraint.has_rolling = any_positive(constraint.rolling)


@inline
def _prepare_coefficients(state: State, constraint: WideContactConstraint, load: Lanes) -> None:
    """Copy the frictions, and put the static one in force where a contact was stuck, or is new and does not slip."""
    contact = lane_view(state.contacts, constraint.contacts)
    constraint.friction = constraint.kinetic_friction = contact.friction
    constraint.static_friction = contact.static_friction
    constraint.has_static_friction = any_positive(constraint.static_friction - constraint.friction)
    if constraint.has_static_friction:
        # The force of one that slid was just that of kinetic friction.
        excess = length(contact.friction_force) - constraint.friction * load
        allowed = if_positive(larger(excess, -excess) - 1e-4 * load, wide(STUCK_SPEED), CREEP_SPEED)
        is_stuck = allowed - length(slip_velocity(constraint, gather_motion(state.velocities, constraint)))
        constraint.friction = if_positive(is_stuck, constraint.static_friction, constraint.friction)
        constraint.slip_speed = if_positive(is_stuck, wide(FAR), 0.0)
        constraint.slip_growth = if_positive(is_stuck, wide(0.0), BREAKAWAY_SUBSTEPS)


@inline
def _prepare_softness(state: State, constraint: WideContactConstraint, nearest: Lanes) -> None:
    """Make the contact as stiff as the substeps allow.

    One that has sunk in stiffens slowly, or it would throw its load.
    """
    contact, h = lane_view(state.contacts, constraint.contacts), state.substep
    rise = larger(root(contact.max_penetration / larger(-nearest, 1e-4 * contact.max_penetration)), HERTZ_RISE)
    contact.hertz = hertz = smaller(contact.hertz * rise, 1 / (SUBSTEPS_PER_PERIOD * h))
    omega = math.tau * hertz * if_positive(contact.b_is_dynamic, 1.0, STATIC_STIFFENING)
    damping = 2 * DAMPING_RATIO + h * omega
    constraint.bias_rate, constraint.mass_scale = omega / damping, h * omega * damping / (1 + h * omega * damping)


@helper
def _mark_braced(state: State, constraint: WideContactConstraint, index: int, approach: float) -> None:
    """Mark the body of one lane, if either, through which an impact would go straight into the ground."""
    contact, lane = state.contacts[constraint.contacts[index]], lane_of(constraint, index)
    a, b, normal = state.bodies[contact.body_a], state.bodies[contact.body_b], contact.normal
    slip = a.velocity + cross(a.spin, lane.center_a) - b.velocity - cross(b.spin, lane.center_b)
    friction_tangent = min(contact.friction, length(cross(slip, normal)) / approach)
    if is_braced(state, contact.body_b, b.center + lane.center_b, normal, friction_tangent):
        lane.braced_b, constraint.braced = 1.0, True
    elif is_braced(state, contact.body_a, a.center + lane.center_a, -normal, friction_tangent):
        lane.braced_a, constraint.braced = 1.0, True


@helper
def _prepare_added_masses(state: State, constraint: WideContactConstraint) -> None:
    """Copy what fluids put off the diagonal of the bodies' inverse masses."""
    for index in range(WIDTH):
        lane, a, b = lane_of(constraint, index), constraint.a[index], constraint.b[index]
        lane.oblique_a, lane.oblique_b = inverse_mass_of(state, a, zero()).off, inverse_mass_of(state, b, zero()).off
        constraint.has_added_mass |= state.solver_bodies[a].in_fluid or state.solver_bodies[b].in_fluid


@inline
def _prepare_masses(state: State, constraint: WideContactConstraint) -> None:
    """Copy the bodies' inverse masses, and find whether they may have an impact in this step."""
    a, b = lane_view(state.solver_masses, constraint.a), lane_view(state.solver_masses, constraint.b)
    constraint.inverse_mass_a, constraint.inverse_mass_b = a.inverse_mass, b.inverse_mass
    constraint.tumbles, constraint.has_added_mass = any_positive(a.tumbles + b.tumbles), False
    if has_fluids(state):
        _prepare_added_masses(state, constraint)
    gain_a, gain_b = dot(a.gain, constraint.normal), dot(b.gain, constraint.normal)
    constraint.closing_acceleration = (gain_a * a.falls - gain_b * b.falls) / state.settings.timestep
    motion, approach = gather_motion(state.velocities, constraint), wide(0.0)
    for number in range(constraint.point_count):
        point = constraint.points[number]
        approach = larger(
            approach, if_positive(NO_POINT - point.separation, gain_a - separation_rate(constraint, motion, point), 0.0)
        )
    contact, threshold = lane_view(state.contacts, constraint.contacts), max(state.settings.bounce_threshold, 1e-3)
    constraint.restitution, constraint.braced = contact.restitution, False
    constraint.total_impulse = constraint.impact_impulse = constraint.braced_a = constraint.braced_b = wide(0.0)
    hits = positive_bits(approach - threshold)
    if hits != 0:
        constraint.impact_threshold = approach
        for index in range(constraint.count):
            if hits >> index & 1 and state.contacts[constraint.contacts[index]].b_is_dynamic:
                _mark_braced(state, constraint, index, lane_of(constraint, index).impact_threshold)
    is_elastic = constraint.restitution + constraint.braced_a + constraint.braced_b
    inelastic = wide(REFRESHED_IMPACT_SPEED if constraint.refreshed else INELASTIC_IMPACT_SPEED)
    if hits != 0:
        inelastic = if_positive(contact.in_pile, PILE_IMPACT_SPEED, inelastic)
    constraint.impact_threshold = if_positive(is_elastic, threshold, inelastic)
    constraint.may_impact = any_positive(larger(constraint.restitution, approach - constraint.impact_threshold))


@inline
def _prepare_tracking(
    state: State, constraint: WideContactConstraint, anchors: WideAnchors, loaded: WideAnchors
) -> None:
    contact = lane_view(state.contacts, constraint.contacts)
    anchors.tracked = contact.tracked
    for number in range(constraint.point_count):
        anchors.points[number] = loaded.points[number]
        is_tracked = smaller(anchors.tracked, NO_POINT - loaded.points[number].separation)
        anchors.points[number].pivot = if_positive(is_tracked, contact.points[number].pivot, 0.0)


@inline
def load_manifolds(state: State, constraint: WideContactConstraint, anchors: WideAnchors) -> tuple[Lanes, Lanes]:
    """Fill in what a wide constraint has from its manifolds. Return the normal force and the least separation."""
    load, nearest = _prepare_points(state, constraint, anchors)
    _prepare_friction(state, constraint, anchors, load, nearest)
    _prepare_masses(state, constraint)
    return load, nearest


@kernel
def prepare_contacts(state: State, first: int, last: int) -> None:
    """Fill the wide constraints from their manifolds, with last step's forces as the warm start."""
    loaded, point_count = scratch(WideAnchors), MANIFOLD_POINTS
    for place in range(first, last):
        constraint = state.contact_constraints[place]
        fetch_contacts(state, state.contact_constraints[min(place + 1, last - 1)], point_count)
        for index in range(constraint.count, WIDTH):
            constraint.contacts[index] = constraint.contacts[0]
            constraint.a[index] = STATIC_ROW
            constraint.b[index] = STATIC_ROW
        load, nearest = load_manifolds(state, constraint, loaded)
        _prepare_softness(state, constraint, nearest)
        _prepare_coefficients(state, constraint, load)
        constraint.has_tracked = any_positive(lane_view(state.contacts, constraint.contacts).tracked)
        point_count = constraint.point_count
        if constraint.has_tracked:
            _prepare_tracking(state, constraint, state.tracked_anchors[place], loaded)
        update_effective_mass(state, constraint)


@inline
def _update_wanted_hertz(state: State, constraint: WideContactConstraint, load: Lanes, mass: Lanes) -> None:
    """Move each contact's `wanted_hertz` towards the stiffness at which its load gives its `max_penetration`."""
    contact = lane_view(state.contacts, constraint.contacts)
    stiffening, wanted = if_positive(contact.b_is_dynamic, 1.0, STATIC_STIFFENING), contact.wanted_hertz
    needed = root(load / (mass * contact.max_penetration + 1e-30)) / (math.tau * stiffening)
    contact.wanted_hertz = if_positive(
        needed - wanted,
        smaller(needed, HERTZ_RISE * larger(wanted, contact.hertz)),
        if_positive(0.7 * wanted - needed, wanted * HERTZ_DECAY, wanted),
    )


@inline
def _flag_island_nodes(state: State, contact: Contact, pressed: int, impacted: int, touches: int) -> None:
    """Note what a contact did in its bodies' island nodes. Threads share these flags, so they are only ever set."""
    a = state.island_nodes[contact.body_a]
    b = state.island_nodes[contact.body_b if contact.b_is_dynamic else contact.body_a]
    if pressed and not (a.constrained and b.constrained):
        a.constrained = b.constrained = True
    if impacted:
        a.impacted = b.impacted = True
    if touches and not contact.b_is_dynamic:
        a.grounded = True


@inline
def store_forces(state: State, constraint: WideContactConstraint) -> tuple[Lanes, Lanes]:
    """Write a wide constraint's impulses back to its contacts, as forces. Return their load, and the mass under it."""
    per_substep, per_step = 1 / state.substep, 1 / state.settings.timestep
    contact, load, mass, touching = lane_view(state.contacts, constraint.contacts), wide(0.0), wide(0.0), wide(-1.0)
    for number in range(constraint.point_count):
        point, solved = contact.points[number], constraint.points[number]
        force, mean_force = solved.impulse * per_substep, solved.total_impulse * per_step
        within = smaller(constraint.slop - point.separation, 0.5 * NO_POINT - solved.separation)
        point.force = force
        point.mean_force = point.mean_force + mean_force if constraint.refreshed else mean_force
        load, touching = load + force, larger(touching, within)
        mass += if_positive(larger(within, force), solved.mass, 0.0)
    friction, rolling = constraint.friction_impulse * per_substep, constraint.rolling_impulse * per_substep
    contact.friction_force = friction
    contact.rolling_torque = rolling
    contact.twist_force = dot(friction, constraint.normal)
    sizes = abs(friction) + abs(rolling)
    headroom = FAR - (load + sizes.x + sizes.y + sizes.z + constraint.total_impulse + constraint.impact_impulse)
    is_finite, touches = positive_bits(headroom), positive_bits(touching)
    for index in range(constraint.count):
        own, lane = state.contacts[constraint.contacts[index]], lane_of(constraint, index)
        if not is_finite >> index & 1:
            own.count, own.reusable = 0, False  # It overflowed: start afresh.
        _flag_island_nodes(state, own, lane.total_impulse != 0, lane.impact_impulse != 0, touches >> index & 1)
    return if_positive(headroom, load, 0.0), mass


@kernel
def store_impulses(state: State, first: int, last: int) -> None:
    """Write the solved impulses back to the contacts, for warm starting and read-outs."""
    for place in range(first, last):
        constraint, coming = state.contact_constraints[place], state.contact_constraints[min(place + 1, last - 1)]
        fetch_contacts(state, coming, coming.point_count)
        load, mass = store_forces(state, constraint)
        _update_wanted_hertz(state, constraint, load, mass)
