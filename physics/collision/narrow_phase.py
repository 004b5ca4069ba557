"""The narrow phase: brings the manifold of each active contact up to date."""

import math
from typing import Annotated, Final

from physics.algebra import chord_rotation, unit
from physics.collision.aabb_tree import aabbs_overlap
from physics.collision.manifolds import Manifold, store_manifold
from physics.collision.separating_planes import clearance_along, closing_travel
from physics.collision.speculative_contacts import (
    SweptPair,
    collide_convex,
    prepare_step_sweep,
)
from physics.collision.swift_pairs import calm_turn, choose_mesh_refreshes, refreshes_for
from physics.collision.triangle_mesh import collide_mesh
from physics.dynamics.awake_set import summarize_contact
from physics.dynamics.layout import PARTED, UNKNOWN, ContactSummary
from physics.dynamics.prefetch import fetch_pair
from physics.jit.gather_scatter import LOOK_AHEAD, prefetch
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Array, Row, scratch
from physics.jit.values import Vec3, cross, dot, length, vec3
from physics.state import FAR, HEAD, MESH, NONE, ActivePair, Contact, State

# A manifold is used again while its bodies have moved less than this since it was built: in margins, and in radians.
# Recycling contacts is Box3D's idea. These limits are tighter, as anchors and normals here are not turned with the
# bodies.
REUSE_TRAVEL: Final = 0.5
REUSE_TURN: Final = 0.005
ROUND_REUSE: Final = 0.04  # The share of those that holds unless both sides are faces: its normal changes as they move.
BATCH: Final = 1024


class NearPairs(Row):
    """Stack space for a run of pairs, so that their rows can be prefetched."""

    places: Annotated[Array[int], BATCH]  # In `active`: the pairs that may be near.


@inline
def _is_pile_pair(state: State, contact: Contact) -> bool:
    """Return whether a contact is between two dynamic bodies, in a pile."""
    return contact.b_is_dynamic and state.bodies[contact.body_a].in_pile


@helper
def _reuse_manifold(state: State, pair: ActivePair, contact: Contact) -> bool:
    """Return whether a contact's manifold is still good, and update its separations if it is."""
    if not contact.reusable:
        return False
    a, b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    of_a, of_b = state.colliders[contact.a], state.colliders[contact.b]
    shift = b.center - a.center - contact.built_offset
    turn_a, turn_b = chord_rotation(contact.built_a, a.orientation), chord_rotation(contact.built_b, b.orientation)
    angle_a, angle_b = length(turn_a) + length(a.turn), length(turn_b) + length(b.turn)
    # A ball about its body's centre may spin as it likes.
    angle_a, angle_b = angle_a if of_a.lever > 0 else 0.0, angle_b if of_b.lever > 0 else 0.0
    drift = length(shift) + angle_a * of_a.lever + angle_b * of_b.lever
    margin, whip = min(of_a.margin, of_b.margin), a.joint_margin + b.joint_margin
    if contact.clearance > 0:
        pair.clear_until = a.motion_bound + b.motion_bound + contact.clearance - margin - drift
        if _is_pile_pair(state, contact):
            # Its clearance is along its normal, so only what moves it that way counts.
            closed = angle_a * of_a.lever + angle_b * of_b.lever - dot(shift, contact.normal)
            return closed + closing_travel(a.travel, b.travel, contact.normal) + margin < contact.clearance
        return drift + length(a.travel) + length(b.travel) + margin + whip < contact.clearance
    share = 1.0 if contact.flat else ROUND_REUSE
    if (
        drift + length(b.velocity - a.velocity) * state.settings.timestep > share * REUSE_TRAVEL * margin
        or whip > margin
        or max(angle_a, angle_b) > REUSE_TURN * (1 + share) / 2
    ):
        return False
    while True:
        # The separation grows by n·(shift + turn_b × arm_b − turn_a × arm_a).
        normal = contact.normal
        opened, tilt_a, tilt_b = dot(shift, normal), cross(normal, turn_a), cross(normal, turn_b)
        for index in range(contact.count):
            point = contact.points[index]
            point.separation = point.built_separation + opened + dot(point.arm_b, tilt_b) - dot(point.arm_a, tilt_a)
        if contact.follower == NONE:
            return True
        contact = state.contacts[contact.follower]


@inline
def _guess_normal(contact: Contact, sweep: SweptPair) -> Vec3:
    """Return a contact's last normal if it has one, or else the way from one shape to the other."""
    if dot(contact.normal, contact.normal) > 0:
        return contact.normal
    return unit(sweep.b.position + sweep.b.inner_center - sweep.a.position - sweep.a.inner_center + _nudge(contact))


@helper
def _stays_clear(state: State, contact: Contact, sweep: SweptPair) -> bool:
    """Return whether a pair of a pile has no points and can get none in this step. If so, note its clearance."""
    if contact.count > 0 or not _is_pile_pair(state, contact):
        return False
    normal = _guess_normal(contact, sweep)
    contact.clearance = clearance_along(state, contact, sweep, normal)
    if contact.clearance > 0:
        contact.normal, contact.refreshes, contact.refreshed, contact.reusable = normal, 0.0, False, True
    return contact.clearance > 0


@inline
def build_manifold(state: State, contact: Contact, sweep: SweptPair, manifold: Manifold) -> None:
    """Build and store the manifold of two convex shapes, from the contact's last normal if it has one."""
    collide_convex(state, contact, sweep, _guess_normal(contact, sweep), manifold)
    store_manifold(state, contact, manifold, sweep.in_substep)
    contact.clearance = manifold.separation if manifold.count == 0 else 0.0


@inline
def _nudge(contact: Contact) -> Vec3:
    """Return a tiny offset that differs from pair to pair, so that bodies in one place part as a cloud."""
    seed = contact.a * 0.7548776662 + contact.b * 0.5698402910
    return vec3(math.sin(seed * 127.1), math.sin(seed * 311.7), math.sin(seed * 74.7)) * 1e-12


@helper
def _rebuild_manifold(state: State, contact: Contact) -> None:
    sweep, manifold = scratch(SweptPair), scratch(Manifold)
    prepare_step_sweep(state, contact, sweep)
    # A second pass in one step has lost what the first knew of the last step.
    least = 0.0 if state.in_edge_pass and contact.refreshes > 0 else calm_turn(state, contact)
    if sweep.b.kind == MESH:
        contact.reusable = contact.flat = collide_mesh(state, contact, sweep)
        choose_mesh_refreshes(state, contact, sweep, least)
    elif not _stays_clear(state, contact, sweep):
        build_manifold(state, contact, sweep, manifold)
        contact.refreshes = refreshes_for(state, contact, sweep, manifold, least)
        contact.flat = manifold.flat
        is_still = length(sweep.approach) + sweep.rotation_sweep < ROUND_REUSE * REUSE_TRAVEL * sweep.margin
        is_steady = manifold.flat or (is_still and not contact.tracked)
        contact.reusable = is_steady if manifold.count > 0 else manifold.separation > 0
    contact.reusable &= contact.refreshes == 0
    body_a, body_b = sweep.body_a, sweep.body_b
    contact.built_offset = body_b.center - body_a.center
    contact.built_a = body_a.orientation
    contact.built_b = body_b.orientation


@inline
def _motion_bounds(state: State, pair: ActivePair) -> float:
    return state.end_motion_bounds[pair.body_a] + state.end_motion_bounds[pair.body_b]


@inline
def _update_contact(state: State, pair: ActivePair, summary: ContactSummary) -> None:
    contact = state.contacts[pair.contact]
    a, b = state.colliders[contact.a], state.colliders[contact.b]
    if _motion_bounds(state, pair) >= FAR and not aabbs_overlap(a.low, a.high, b.low, b.high):
        summary.count = PARTED
    elif contact.role != HEAD:
        summary.count = UNKNOWN  # A follower's count is its head's to write, perhaps on another thread.
    else:
        if not state.in_edge_pass:
            contact.last_support_plane = contact.first_support_plane = 0
        contact.rebuilt = (
            contact.last_support_plane > 0 if state.in_edge_pass else not _reuse_manifold(state, pair, contact)
        )
        if contact.rebuilt:
            _rebuild_manifold(state, contact)
            pair.clear_until = 0.0
        summarize_contact(state, pair.contact, summary)


@kernel
def collide(state: State, first: int, last: int) -> None:
    """Update the manifold of each active pair that may be near.

    It runs a second time for the contacts to which `find_internal_edges` has given support planes.
    """
    active, near = state.active, scratch(NearPairs).places
    for start in range(first, last, BATCH):
        count = 0
        for place in range(start, min(start + BATCH, last)):
            state.contact_summaries[place].count, near[count] = 0, place
            count += _motion_bounds(state, active[place]) >= active[place].clear_until
        for index in range(-2 * LOOK_AHEAD, count):
            if index + 2 * LOOK_AHEAD < count:
                prefetch(state.contacts[active[near[index + 2 * LOOK_AHEAD]].contact], 0)
            if 0 <= index + LOOK_AHEAD < count:
                fetch_pair(state, state.contacts[active[near[index + LOOK_AHEAD]].contact])
            if index >= 0:
                _update_contact(state, active[near[index]], state.contact_summaries[near[index]])
