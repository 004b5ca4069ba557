"""The narrow phase: brings the manifold of each active contact up to date."""

import math
from typing import Annotated, Final

from physics.algebra import chord_rotation, unit
from physics.collision.manifolds import Manifold, store_manifold
from physics.collision.near_pairs import BATCH, NearPairs, find_near_pairs
from physics.collision.separating_planes import clearance_along, closing_travel
from physics.collision.speculative_contacts import (
    SweptPair,
    collide_convex,
    prepare_step_sweep,
)
from physics.collision.swift_pairs import calm_turn, choose_mesh_refreshes, refreshes_for
from physics.collision.triangle_mesh import collide_mesh
from physics.dynamics.awake_set import summarize_contact
from physics.dynamics.layout import PARTING_TIME, UNKNOWN
from physics.dynamics.prefetch import fetch_pair, fetch_shapes
from physics.jit.gather_scatter import LOOK_AHEAD, prefetch
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Array, Row, scratch
from physics.jit.values import Vec3, cross, dot, length, vec3
from physics.state import FAR, HEAD, KIND_PAIRS, MESH, NONE, ActivePair, Contact, State

# A manifold is used again while its bodies have moved less than this since it was built: in margins, and in radians.
# Recycling contacts is Box3D's idea. These limits are tighter, as anchors and normals here are not turned with the
# bodies.
REUSE_TRAVEL: Final = 0.5
REUSE_TURN: Final = 0.005
ROUND_REUSE: Final = 0.04  # The share of those that holds unless both sides are faces: its normal changes as they move.
# In a pile, where no one contact is watched: the share for what is not flat, and the turn.
PILE_ROUND_REUSE: Final = 0.5
PILE_REUSE_TURN: Final = 0.02


class StalePairs(Row):
    """Stack space for the pairs of a run whose manifolds are to be rebuilt."""

    places: Annotated[Array[int], BATCH]
    kinds: Annotated[Array[int], BATCH]
    starts: Annotated[Array[int], KIND_PAIRS + 1]


@inline
def _is_pile_pair(state: State, contact: Contact) -> bool:
    """Return whether a contact is between two dynamic bodies, in a pile."""
    return contact.b_is_dynamic and state.bodies[contact.body_a].in_pile


@inline
def _round_reuse(state: State, contact: Contact) -> float:
    return PILE_ROUND_REUSE if state.bodies[contact.body_a].in_pile else ROUND_REUSE


@helper
def _reuse_manifold(state: State, pair: ActivePair, contact: Contact) -> bool:
    """Return whether a contact's manifold is still good, and update its separations if it is."""
    if not contact.reusable:
        return False
    a, b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    shift = b.center - a.center - contact.built_offset
    turn_a, turn_b = chord_rotation(contact.built_a, a.orientation), chord_rotation(contact.built_b, b.orientation)
    angle_a, angle_b = length(turn_a) + length(a.turn), length(turn_b) + length(b.turn)
    # A ball about its body's centre may spin as it likes.
    angle_a, angle_b = angle_a if contact.lever_a > 0 else 0.0, angle_b if contact.lever_b > 0 else 0.0
    drift = length(shift) + angle_a * contact.lever_a + angle_b * contact.lever_b
    margin, whip = contact.margin, a.joint_margin + b.joint_margin
    if contact.clearance > 0:
        pair.clear_until = a.motion_bound + b.motion_bound + contact.clearance - margin - drift
        if _is_pile_pair(state, contact):
            # Its clearance is along its normal, so only what moves it that way counts.
            closed = angle_a * contact.lever_a + angle_b * contact.lever_b - dot(shift, contact.normal)
            return closed + closing_travel(a.travel, b.travel, contact.normal) + margin < contact.clearance
        return drift + length(a.travel) + length(b.travel) + margin + whip < contact.clearance
    share = 1.0 if contact.flat else _round_reuse(state, contact)
    if (
        drift + length(b.velocity - a.velocity) * state.settings.timestep > share * REUSE_TRAVEL * margin
        or whip > margin
        or max(angle_a, angle_b) > (PILE_REUSE_TURN if a.in_pile else REUSE_TURN * (1 + share) / 2)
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
        moves = length(sweep.approach) + sweep.rotation_sweep
        is_still = moves < _round_reuse(state, contact) * REUSE_TRAVEL * sweep.margin
        is_steady = manifold.flat or (is_still and not contact.tracked)
        contact.reusable = is_steady if manifold.count > 0 else manifold.separation > 0
    contact.reusable &= contact.refreshes == 0
    body_a, body_b = sweep.body_a, sweep.body_b
    contact.built_offset = body_b.center - body_a.center
    contact.built_a = body_a.orientation
    contact.built_b = body_b.orientation


@inline
def _is_idle(state: State, contact: Contact) -> bool:
    """Return whether the solver can leave out a slow pair of a pile: it bears nothing, and its gaps will stay open."""
    if contact.count == 0 or contact.is_thin or not (contact.reusable and _is_pile_pair(state, contact)):
        return False
    gap, load = FAR, 0.0
    for index in range(contact.count):
        point = contact.points[index]
        gap, load = min(gap, point.separation), load + point.force + point.mean_force
    if gap < contact.slop or load > 0:
        return False
    a, b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    closing = contact.slop + closing_travel(a.travel, b.travel, contact.normal) + a.joint_margin + b.joint_margin
    return gap > closing + length(a.turn) * contact.lever_a + length(b.turn) * contact.lever_b


@inline
def _needs_rebuilding(state: State, pair: ActivePair, contact: Contact) -> bool:
    if state.in_edge_pass:
        return contact.last_support_plane > 0
    contact.last_support_plane = contact.first_support_plane = 0
    return not _reuse_manifold(state, pair, contact)


@inline
def _has_sunk_in(state: State, contact: Contact) -> bool:
    """Return whether a pair's depth comes of a pile's load, and not of being made so. It must then push back."""
    a, b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    edited_at = max(a.edited_at, b.edited_at)
    is_parting = edited_at == state.time or state.time < min(edited_at + PARTING_TIME, state.parting_until)
    return a.in_pile and a.first_joint == NONE and not is_parting


@inline
def _summarize_pair(state: State, place: int) -> None:
    pair, summary = state.active[place], state.contact_summaries[place]
    contact = state.contacts[pair.contact]
    if contact.overlap > 0 and _has_sunk_in(state, contact):
        contact.overlap = 0.0
    summarize_contact(state, pair.contact, summary)
    pair.may_cull = pair.is_compound and summary.count == 0
    summary.is_idle = _is_idle(state, contact)


@inline
def _reuse_manifolds(state: State, near: Array[int], count: int, stale: StalePairs) -> int:
    """Update and summarise those of the near pairs whose manifolds are still good. Return how many others it lists."""
    active, listed = state.active, 0
    for index in range(-2 * LOOK_AHEAD, count):
        if index + 2 * LOOK_AHEAD < count:
            prefetch(state.contacts[active[near[index + 2 * LOOK_AHEAD]].contact], 0)
        if 0 <= index + LOOK_AHEAD < count:
            fetch_pair(state, state.contacts[active[near[index + LOOK_AHEAD]].contact])
        if index < 0:
            continue
        place, contact = near[index], state.contacts[active[near[index]].contact]
        if contact.role != HEAD:
            # A follower's count is its head's to write, perhaps on another thread.
            state.contact_summaries[place].count = UNKNOWN
            continue
        contact.rebuilt = _needs_rebuilding(state, active[place], contact)
        if contact.rebuilt:
            stale.places[listed], stale.kinds[listed], listed = place, contact.kinds, listed + 1
        else:
            _summarize_pair(state, place)
    return listed


@inline
def _sort_by_kinds(stale: StalePairs, count: int, places: Array[int]) -> None:
    """Put pairs of like shapes together. They take the same branches, which the processor then foresees."""
    for kinds in range(KIND_PAIRS + 1):
        stale.starts[kinds] = 0
    for index in range(count):
        stale.starts[stale.kinds[index] + 1] += 1
    for kinds in range(KIND_PAIRS):
        stale.starts[kinds + 1] += stale.starts[kinds]
    for index in range(count):
        places[stale.starts[stale.kinds[index]]] = stale.places[index]
        stale.starts[stale.kinds[index]] += 1


@kernel
def collide(state: State, first: int, last: int) -> None:
    """Update the manifold of each active pair that may be near.

    It runs a second time for the contacts to which `find_internal_edges` has given support planes.
    """
    near, stale = scratch(NearPairs), scratch(StalePairs)
    for start in range(first, last, BATCH):
        count = find_near_pairs(state, start, min(start + BATCH, last), near)
        count = _reuse_manifolds(state, near.places, count, stale)
        if count > 0:
            _sort_by_kinds(stale, count, near.places)
        for index in range(count):
            fetch_shapes(state, state.active[near.places[min(index + 2, count - 1)]])
            pair = state.active[near.places[index]]
            _rebuild_manifold(state, state.contacts[pair.contact])
            pair.clear_until = 0.0
            _summarize_pair(state, near.places[index])
