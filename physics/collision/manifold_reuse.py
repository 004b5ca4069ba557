"""Keeps a manifold from step to step, for as long as its bodies have hardly moved."""

from typing import Final

from physics.algebra import chord_rotation
from physics.collision.manifolds import Manifold
from physics.collision.pile_contacts import is_pile_pair
from physics.collision.separating_planes import closing_travel
from physics.jit.kernels import helper, inline
from physics.jit.values import cross, dot, length
from physics.state import NONE, ActivePair, Contact, State

# A manifold is used again while its bodies have moved less than this since it was built: in margins, and in radians.
# Recycling contacts is Box3D's idea. These limits are tighter, as anchors and normals here are not turned with the
# bodies.
REUSE_TRAVEL: Final = 0.5
REUSE_TURN: Final = 0.005
ROUND_REUSE: Final = 0.04  # The share of those that holds unless both sides are faces: its normal changes as they move.
# In a pile, where no one contact is watched: the share for what is not flat, and the turn.
PILE_ROUND_REUSE: Final = 0.5
PILE_REUSE_TURN: Final = 0.02


@inline
def _round_reuse(state: State, contact: Contact) -> float:
    return PILE_ROUND_REUSE if state.bodies[contact.body_a].in_pile else ROUND_REUSE


@inline
def judge_reuse(state: State, contact: Contact, manifold: Manifold, moves: float) -> None:
    """Note whether a new manifold may be used again, given how far its surfaces move past each other in this step."""
    is_still = moves < _round_reuse(state, contact) * REUSE_TRAVEL * contact.margin
    is_steady = manifold.flat or (is_still and not contact.tracked)
    contact.flat, contact.reusable = manifold.flat, is_steady if manifold.count > 0 else manifold.separation > 0


@inline
def note_poses(state: State, contact: Contact) -> None:
    """Note how a contact's bodies stand as its manifold is built."""
    a, b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    contact.built_offset, contact.built_a, contact.built_b = b.center - a.center, a.orientation, b.orientation


@helper
def reuse_manifold(state: State, pair: ActivePair, contact: Contact) -> bool:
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
        if is_pile_pair(state, contact):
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
