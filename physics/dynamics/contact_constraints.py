"""Copies manifolds into the lanes of their bundles before the substeps, and their forces back afterwards.

A lane that is not in use names the contact of the first, and no bodies.
"""

import math
from typing import Final

from physics.dynamics.impulses import gather_motion, separation_rate, update_effective_mass
from physics.dynamics.layout import MANIFOLD_POINTS, SUBSTEPS_PER_PERIOD, WideAnchors, WideContactConstraint
from physics.dynamics.prefetch import fetch_contacts
from physics.dynamics.shock_propagation import is_braced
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

# Soft contacts, after Catto's Solver2D. Against what cannot move, a contact may be twice as stiff.
DAMPING_RATIO: Final = 10.0
STATIC_STIFFENING: Final = 2.0
# Per step: one hard knock should not buy many substeps, nor for long.
HERTZ_RISE: Final = 1.2
HERTZ_DECAY: Final = 0.98
DEAD_STRIKE_SPEED: Final = 2.0  # m/s. A hit with no bounce is left to the soft solver if it is slower than this.
NO_POINT: Final = 1e9  # The gap of a lane's missing points.


@inline
def _load_points(state: State, constraint: WideContactConstraint, track: WideAnchors) -> tuple[Lanes, Lanes]:
    """Into both the bundle and `track`, where a weight is for now a force. Returns the load and the least gap."""
    contact = lane_view(state.contacts, constraint.contacts)
    counts = if_positive(signs_of((1 << constraint.count) - 1), contact.count, 0.0)
    constraint.normal, load, nearest, number = contact.normal, wide(0.0), wide(NO_POINT), 0
    while number == 0 or any_positive(counts - number):
        point, solved, kept = contact.points[number], constraint.points[number], track.points[number]
        exists = counts - number
        kept.arm_a, kept.arm_b = if_positive(exists, point.arm_a, 0.0), if_positive(exists, point.arm_b, 0.0)
        kept.separation, kept.weight = (
            if_positive(exists, point.separation, NO_POINT),
            if_positive(exists, point.force, 0.0),
        )
        solved.lever_a, solved.lever_b = cross(kept.arm_a, constraint.normal), cross(kept.arm_b, constraint.normal)
        solved.separation, solved.impulse, solved.total = kept.separation, kept.weight * state.substep, wide(0.0)
        load, nearest, number = load + kept.weight, smaller(nearest, kept.separation), number + 1
    constraint.point_count = number
    return load, nearest


@inline
def _load_friction(
    state: State, constraint: WideContactConstraint, track: WideAnchors, load: Lanes, nearest: Lanes
) -> None:
    """Friction acts at the centre of pressure; until there is a load, amid the nearest points."""
    contact, total, radius = lane_view(state.contacts, constraint.contacts), wide(0.0), wide(0.0)
    constraint.slop, center_a, center_b = contact.slop, vec3(total, total, total), vec3(total, total, total)
    for number in range(constraint.point_count):
        point = track.points[number]
        point.weight = point.weight / (load + 1e-30) + 0.01 * larger(
            1 - (point.separation - nearest) / constraint.slop, 0.0
        )
        total += point.weight
    for number in range(constraint.point_count):
        point = track.points[number]
        point.weight /= total
        center_a, center_b = center_a + point.arm_a * point.weight, center_b + point.arm_b * point.weight
    for number in range(constraint.point_count):
        radius += length(track.points[number].arm_a - center_a) * track.points[number].weight
    constraint.center_a, constraint.center_b, grip = center_a, center_b, contact.friction_force
    constraint.patch, constraint.friction = larger(contact.spread * radius, contact.least_patch), contact.friction
    constraint.friction_impulse = (
        grip + constraint.normal * (contact.twist - dot(grip, constraint.normal))
    ) * state.substep
    constraint.rolling, constraint.rolling_impulse = contact.rolling, contact.rolling_torque * state.substep
    constraint.rolls = any_positive(constraint.rolling)


@inline
def _load_spring(state: State, constraint: WideContactConstraint, nearest: Lanes) -> None:
    """As stiff as the substeps allow. But one that has sagged is stiffened slowly, or it would throw its load up."""
    contact, h = lane_view(state.contacts, constraint.contacts), state.substep
    rise = larger(root(contact.max_penetration / larger(-nearest, 1e-4 * contact.max_penetration)), HERTZ_RISE)
    contact.hertz = hertz = smaller(contact.hertz * rise, 1 / (SUBSTEPS_PER_PERIOD * h))
    omega = math.tau * hertz * if_positive(contact.b_moves, 1.0, STATIC_STIFFENING)
    damping = 2 * DAMPING_RATIO + h * omega
    constraint.bias_rate, constraint.mass_scale = omega / damping, h * omega * damping / (1 + h * omega * damping)


@helper
def _brace(state: State, constraint: WideContactConstraint, index: int, approach: float) -> None:
    contact, lane = state.contacts[constraint.contacts[index]], lane_of(constraint, index)
    a, b, normal = state.bodies[contact.body_a], state.bodies[contact.body_b], contact.normal
    slip = a.velocity + cross(a.spin, lane.center_a) - b.velocity - cross(b.spin, lane.center_b)
    rub = min(contact.friction, length(cross(slip, normal)) / approach)
    if is_braced(state, contact.body_b, b.center + lane.center_b, normal, rub):
        lane.braced_b, constraint.braced = 1.0, True
    elif is_braced(state, contact.body_a, a.center + lane.center_a, -normal, rub):
        lane.braced_a, constraint.braced = 1.0, True


@inline
def _load_bodies(state: State, constraint: WideContactConstraint) -> None:
    """Their masses, and whether they may strike each other."""
    a, b = lane_view(state.solver_masses, constraint.a), lane_view(state.solver_masses, constraint.b)
    constraint.inverse_mass_a, constraint.inverse_mass_b = a.inverse_mass, b.inverse_mass
    constraint.tumbles = any_positive(a.tumbles + b.tumbles)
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
    constraint.pressed = constraint.struck = constraint.braced_a = constraint.braced_b = wide(0.0)
    hits = positive_bits(approach - threshold)
    if hits != 0:
        constraint.strike_speed = approach
        for index in range(constraint.count):
            if hits >> index & 1 and state.contacts[constraint.contacts[index]].b_moves:
                _brace(state, constraint, index, lane_of(constraint, index).strike_speed)
    is_lively = constraint.restitution + constraint.braced_a + constraint.braced_b
    constraint.strike_speed = if_positive(is_lively, threshold, DEAD_STRIKE_SPEED)
    constraint.may_strike = any_positive(larger(constraint.restitution, approach - constraint.strike_speed))


@inline
def _load_pivots(state: State, constraint: WideContactConstraint, track: WideAnchors, loaded: WideAnchors) -> None:
    contact = lane_view(state.contacts, constraint.contacts)
    track.tracked = contact.tracked
    for number in range(constraint.point_count):
        track.points[number] = loaded.points[number]
        is_tracked = smaller(track.tracked, NO_POINT - loaded.points[number].separation)
        track.points[number].pivot = if_positive(is_tracked, contact.points[number].pivot, 0.0)


@kernel
def prepare_contacts(state: State, first: int, last: int) -> None:
    loaded, point_count = scratch(WideAnchors), MANIFOLD_POINTS
    for place in range(first, last):
        constraint = state.contact_constraints[place]
        fetch_contacts(state, state.contact_constraints[min(place + 1, last - 1)], point_count)
        for index in range(constraint.count, WIDTH):
            constraint.contacts[index], constraint.a[index], constraint.b[index] = (
                constraint.contacts[0],
                STATIC_ROW,
                STATIC_ROW,
            )
        load, nearest = _load_points(state, constraint, loaded)
        _load_friction(state, constraint, loaded, load, nearest)
        _load_spring(state, constraint, nearest)
        _load_bodies(state, constraint)
        constraint.tracks, point_count = (
            any_positive(lane_view(state.contacts, constraint.contacts).tracked),
            constraint.point_count,
        )
        if constraint.tracks:
            _load_pivots(state, constraint, state.tracked_anchors[place], loaded)
        update_effective_mass(state, constraint)


@inline
def _ask_for_stiffness(state: State, constraint: WideContactConstraint, load: Lanes, mass: Lanes) -> None:
    contact = lane_view(state.contacts, constraint.contacts)
    stiffening, wanted = if_positive(contact.b_moves, 1.0, STATIC_STIFFENING), contact.wanted_hertz
    needed = root(load / (mass * contact.max_penetration + 1e-30)) / (math.tau * stiffening)
    contact.wanted_hertz = if_positive(
        needed - wanted,
        smaller(needed, HERTZ_RISE * larger(wanted, contact.hertz)),
        if_positive(0.7 * wanted - needed, wanted * HERTZ_DECAY, wanted),
    )


@inline
def _tell_members(state: State, contact: Contact, apply_normal_impulse: int, struck: int, touches: int) -> None:
    """Threads share these flags, so they are only ever set."""
    a, b = state.island_nodes[contact.body_a], state.island_nodes[contact.body_b if contact.b_moves else contact.body_a]
    if apply_normal_impulse and not (a.held and b.held):
        a.held = b.held = True
    if struck:
        a.struck = b.struck = True
    if touches and not contact.b_moves:
        a.grounded = True


@kernel
def store_impulses(state: State, first: int, last: int) -> None:
    per_substep, per_step = 1 / state.substep, 1 / state.settings.timestep
    for place in range(first, last):
        constraint, coming = state.contact_constraints[place], state.contact_constraints[min(place + 1, last - 1)]
        fetch_contacts(state, coming, coming.point_count)
        contact, load, mass, touching = lane_view(state.contacts, constraint.contacts), wide(0.0), wide(0.0), wide(-1.0)
        for number in range(constraint.point_count):
            point, solved = contact.points[number], constraint.points[number]
            force, within = (
                solved.impulse * per_substep,
                smaller(constraint.slop - point.separation, 0.5 * NO_POINT - solved.separation),
            )
            point.force, point.mean_force = force, solved.total * per_step
            load, touching = load + force, larger(touching, within)
            mass += if_positive(larger(within, force), solved.mass, 0.0)
        grip, brake = constraint.friction_impulse * per_substep, constraint.rolling_impulse * per_substep
        contact.friction_force, contact.rolling_torque, contact.twist = grip, brake, dot(grip, constraint.normal)
        sizes = abs(grip) + abs(brake)
        headroom = FAR - (load + sizes.x + sizes.y + sizes.z + constraint.pressed + constraint.struck)
        _ask_for_stiffness(state, constraint, if_positive(headroom, load, 0.0), mass)
        is_sound, touches = positive_bits(headroom), positive_bits(touching)
        for index in range(constraint.count):
            own, lane = state.contacts[constraint.contacts[index]], lane_of(constraint, index)
            if not is_sound >> index & 1:
                own.count, own.reusable = 0, False  # It overflowed: start afresh.
            _tell_members(state, own, lane.pressed != 0, lane.struck != 0, touches >> index & 1)
