"""The narrow phase: brings the manifold of each active contact up to date."""

from typing import Annotated, Final

from physics.algebra import small_turn, unit
from physics.collision.aabb_tree import overlap
from physics.collision.manifolds import Manifold, commit
from physics.collision.speculative_contacts import Encounter, leeway, meet, set_up
from physics.collision.triangle_mesh import collide_mesh
from physics.dynamics.awake_set import sum_up
from physics.dynamics.layout import PARTED, UNKNOWN, ContactSummary
from physics.dynamics.prefetch import fetch_pair
from physics.jit.gather_scatter import LOOK_AHEAD, prefetch
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Array, Row, scratch
from physics.jit.values import cross, dot, length
from physics.state import FAR, HEAD, MESH, NONE, ActivePair, Contact, State

# A manifold is used again while its bodies have moved less than this since it was built: in margins, and in radians.
# Recycling contacts is Box3D's idea. These limits are tighter, as arms and normals here are not turned with the bodies.
REUSE_TRAVEL: Final = 0.5
REUSE_TURN: Final = 0.005
ROUND_REUSE: Final = 0.04  # The share of those that holds unless both sides are faces: its normal changes as they move.
BATCH: Final = 1024


class Batch(Row):
    places: Annotated[Array[int], BATCH]  # In `active`: the pairs that may be near.


@helper
def _reuse(state: State, pair: ActivePair, contact: Contact) -> bool:
    if not contact.reusable:
        return False
    a, b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    of_a, of_b = state.colliders[contact.a], state.colliders[contact.b]
    shift = b.center - a.center - contact.built_offset
    turn_a, turn_b = small_turn(contact.built_a, a.orientation), small_turn(contact.built_b, b.orientation)
    angle_a, angle_b = length(turn_a) + length(a.turn), length(turn_b) + length(b.turn)
    # A ball about its body's centre may spin as it likes.
    angle_a, angle_b = angle_a if of_a.lever > 0 else 0.0, angle_b if of_b.lever > 0 else 0.0
    drift = length(shift) + angle_a * of_a.lever + angle_b * of_b.lever
    margin = min(of_a.margin, of_b.margin)
    if contact.clearance > 0:
        pair.clear_until = a.motion_bound + b.motion_bound + contact.clearance - margin - drift
        return drift + length(a.travel) + length(b.travel) + margin + leeway(a, b) < contact.clearance
    share = 1.0 if contact.flat else ROUND_REUSE
    if (
        drift + length(b.velocity - a.velocity) * state.settings.timestep > share * REUSE_TRAVEL * margin
        or max(angle_a, angle_b) > REUSE_TURN * (1 + share) / 2
    ):
        return False
    while True:
        # The gap grows by n·(shift + turn_b × arm_b − turn_a × arm_a).
        normal = contact.normal
        opened, tilt_a, tilt_b = dot(shift, normal), cross(normal, turn_a), cross(normal, turn_b)
        for index in range(contact.count):
            point = contact.points[index]
            point.separation = point.built_separation + opened + dot(point.arm_b, tilt_b) - dot(point.arm_a, tilt_a)
        if contact.follower == NONE:
            return True
        contact = state.contacts[contact.follower]


@helper
def _rebuild(state: State, contact: Contact) -> None:
    encounter, manifold = scratch(Encounter), scratch(Manifold)
    set_up(state, contact, encounter)
    a, b = encounter.a, encounter.b
    if b.kind == MESH:
        contact.reusable = contact.flat = collide_mesh(state, contact, encounter)
    else:
        known = dot(contact.normal, contact.normal) > 0
        meet(
            state,
            contact,
            encounter,
            contact.normal if known else unit(b.position + b.inner_center - a.position - a.inner_center),
            manifold,
        )
        commit(state, contact, manifold)
        contact.clearance = manifold.separation if manifold.count == 0 else 0.0
        contact.flat = manifold.flat
        is_still = length(encounter.approach) + encounter.sweep < ROUND_REUSE * REUSE_TRAVEL * encounter.margin
        is_steady = manifold.flat or (is_still and not contact.tracked)
        contact.reusable = is_steady if manifold.count > 0 else manifold.separation > 0
    body_a, body_b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    contact.built_offset, contact.built_a, contact.built_b = (
        body_b.center - body_a.center,
        body_a.orientation,
        body_b.orientation,
    )
    contact.last_support_plane = contact.first_support_plane = 0


@inline
def _odometers(state: State, pair: ActivePair) -> float:
    return state.end_motion_bounds[pair.body_a] + state.end_motion_bounds[pair.body_b]


@inline
def _update(state: State, pair: ActivePair, summary: ContactSummary) -> None:
    contact = state.contacts[pair.contact]
    a, b = state.colliders[contact.a], state.colliders[contact.b]
    if _odometers(state, pair) >= FAR and not overlap(a.low, a.high, b.low, b.high):
        summary.count = PARTED
    elif contact.role != HEAD:
        summary.count = UNKNOWN  # A follower's count is its head's to write, perhaps on another thread.
    else:
        contact.rebuilt = contact.last_support_plane > 0 if state.smoothing else not _reuse(state, pair, contact)
        if contact.rebuilt:
            _rebuild(state, contact)
            pair.clear_until = 0.0
        sum_up(state, pair.contact, summary)


@kernel
def collide(state: State, first: int, last: int) -> None:
    """Runs a second time, `smoothing`, for the contacts that `find_internal_edges` has given grounds to."""
    active, near = state.active, scratch(Batch).places
    for start in range(first, last, BATCH):
        count = 0
        for place in range(start, min(start + BATCH, last)):
            state.contact_summaries[place].count, near[count] = 0, place
            count += _odometers(state, active[place]) >= active[place].clear_until
        for index in range(-2 * LOOK_AHEAD, count):
            if index + 2 * LOOK_AHEAD < count:
                prefetch(state.contacts[active[near[index + 2 * LOOK_AHEAD]].contact], 0)
            if 0 <= index + LOOK_AHEAD < count:
                fetch_pair(state, state.contacts[active[near[index + LOOK_AHEAD]].contact])
            if index >= 0:
                _update(state, active[near[index]], state.contact_summaries[near[index]])
