"""Speculative contacts: looks ahead through a step, for the points at which two convex shapes touch or are about to.

Contacts are made before shapes touch, and let them close exactly their separation. Shapes that are about to hit are
first moved to their time of impact, so that the normal is the one at impact. That is why a fast body neither tunnels
nor bounces off a corner that it would have passed.
"""

import math
from typing import Final

from physics.algebra import Axes, Quat, clamp_length, integrate_rotation, rotate, unit, zero
from physics.collision.clipping import FACE_PREFERENCE, ContactPatch, clip_along, clip_at, find_patch
from physics.collision.convex import Convex, face_normal, on_outer_edge, place_collider, support
from physics.collision.distance import follow_separation
from physics.collision.manifolds import SAME_NORMAL, Manifold, add_point
from physics.dynamics.awake_set import normal_force_of
from physics.jit.kernels import helper, inline
from physics.jit.rows import Row, scratch
from physics.jit.values import Vec3, cross, dot, length
from physics.state import (
    CAPSULE,
    CYLINDER,
    DYNAMIC,
    HULL,
    NONE,
    PLANE,
    SPHERE,
    TRIANGLE,
    Body,
    Collider,
    Contact,
    State,
)

# In steps. A near miss is followed past the step's end: its gap must not close even if the bodies come a little faster.
HORIZON: Final = 1.5
# Radians. A body that turns more than the first in a step may swing in a corner that is not yet facing the other, so
# it is tried along its way, at least as often as it turns by the second.
FAST_TURN: Final = 0.1
TRIAL_TURN: Final = 0.3
MOST_TRIALS: Final = 24
MOST_ADVANCES: Final = 8  # Towards a time of impact.
MOST_SWING: Final = 0.15  # In lengths of the arm.
NEXT_FACE: Final = 0.7  # A cosine.
TRACKED_SWEEP: Final = 0.2  # In slops a step. For less, the anchors of mid-step are as good.


class SweptBody(Row):
    """A body's pose, and its motion over the time that is looked through: a step, or a substep."""

    center: Vec3
    orientation: Quat
    travel: Vec3
    turn: Vec3
    is_dynamic: bool


class SweptPair(Row):
    """Two placed shapes, and their expected motion."""

    a: Convex
    b: Convex
    body_a: SweptBody
    body_b: SweptBody
    in_substep: bool
    approach: Vec3  # The expected travel of a, as b sees it.
    reach: float  # Beyond this separation they cannot touch in this step.
    margin: float
    slop: float
    is_loaded: bool  # It carried a load at the end of the last step.
    tracked: bool  # a is round, loaded, and swings: see `anchor_tracking`.
    is_rough: bool  # It is a hull's pair in a pile, whose manifold need not be exact.
    rotation_sweep: float  # How far their turns move their surfaces.
    thickness: float  # Half of what they would have to cross to pass through each other.


@helper
def expected_travel(state: State, body: Body) -> Vec3:
    """Return how far a body is expected to move in the step. One that is supported is not expected to fall."""
    return body.velocity * state.settings.timestep if body.supported else body.travel


@helper
def joint_margin_of(a: Body, b: Body) -> float:
    """Return what a's joints add to a pair's speculative distance.

    It is 0 if b is dynamic: between limbs, so many early contacts would cost more than they save.
    """
    return 0.0 if b.motion_type == DYNAMIC else a.joint_margin


@inline
def are_limbs_in_heap(a: Body, b: Body) -> bool:
    """Return whether two bodies are jointed ones in a pile. Their joints seldom let them go as predicted."""
    return a.in_pile and a.first_joint != NONE and b.first_joint != NONE and b.motion_type == DYNAMIC


@inline
def rotation_sweep_of(body: SweptBody, collider: Collider, shape: Convex) -> float:
    """Return how far a body's rotation moves a collider's surface.

    That of a round shape about its own axis does not.
    """
    if shape.kind > CYLINDER or collider.lever == 0:
        return length(body.turn) * collider.lever
    return length(cross(body.turn, shape.position - body.center)) + length(cross(body.turn, shape.axes.y)) * length(
        collider.half
    )


@inline
def _place(state: State, shape: Convex, collider: Collider, body: SweptBody) -> None:
    place_collider(shape, collider, body.center, body.orientation)
    if shape.kind == CYLINDER:
        shape.axial_turn = abs(dot(body.turn, shape.axes.y))
        shape.lean = clamp_length(state.bodies[collider.body].acceleration, 1.0)


@inline
def _sweep_through_step(swept: SweptBody, body: Body) -> None:
    swept.center, swept.orientation, swept.travel, swept.turn = body.center, body.orientation, body.travel, body.turn
    swept.is_dynamic = body.motion_type == DYNAMIC


@helper
def prepare_step_sweep(state: State, contact: Contact, sweep: SweptPair) -> None:
    """Place a contact's shapes as the step finds them, with their predicted motion."""
    a, b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    _sweep_through_step(sweep.body_a, a)
    _sweep_through_step(sweep.body_b, b)
    sweep.approach, sweep.in_substep = expected_travel(state, a) - expected_travel(state, b), False
    prepare_sweep(state, contact, sweep, joint_margin_of(a, b))


@helper
def prepare_sweep(state: State, contact: Contact, sweep: SweptPair, extra_margin: float) -> None:
    """Place a contact's shapes on the sweep's bodies, and find how far they may move."""
    a, b = state.colliders[contact.a], state.colliders[contact.b]
    body_a, body_b = sweep.body_a, sweep.body_b
    _place(state, sweep.a, a, body_a)
    _place(state, sweep.b, b, body_b)
    sweep.margin, sweep.slop = min(a.margin, b.margin) + extra_margin, contact.slop
    sweep_a, sweep_b = rotation_sweep_of(body_a, a, sweep.a), rotation_sweep_of(body_b, b, sweep.b)
    sweep.is_loaded = normal_force_of(contact) > 0
    sweep.tracked = sweep.is_loaded and a.kind <= CYLINDER and sweep_a > TRACKED_SWEEP * a.slop and not sweep.in_substep
    sweep.tracked &= not state.bodies[contact.body_a].in_pile or length(body_a.turn) > FAST_TURN
    sweep.rotation_sweep = sweep_a + sweep_b
    sweep.is_rough = state.bodies[contact.body_a].in_pile and body_b.is_dynamic and (a.kind == HULL or b.kind == HULL)
    sweep.thickness = a.inner_radius + (b.inner_radius if b.kind < PLANE else 0.0)
    sweep.reach = (
        sweep.margin
        + length(body_a.travel)
        + length(body_b.travel)
        + min(sweep_a, 2 * a.lever)
        + min(sweep_b, 2 * b.lever)
    )


@inline
def _pivot(shape: Convex, point: Vec3) -> Vec3:
    """Return the point of a body that carries a contact along as it turns. A round surface rolls under its contact."""
    if shape.kind == SPHERE:
        return shape.position
    if shape.kind == CAPSULE or shape.kind == CYLINDER:
        return shape.position + shape.axes.y * dot(point - shape.position, shape.axes.y)
    return point


@inline
def _mean_swing(turn: Vec3, arm: Vec3) -> Vec3:
    """Return how far an anchor is from its start, on average, over a turn.

    It is capped, or a fast spin would shrink a patch.
    """
    square, across = dot(turn, turn), cross(turn, arm)
    first, second = 1 / 2 - square / 24, 1 / 6 - square / 120
    if square > 0.1:
        angle = math.sqrt(square)
        first, second = (1 - math.cos(angle)) / square, (1 - math.sin(angle) / angle) / square
    swing = across * first + cross(turn, across) * second
    return clamp_length(swing, MOST_SWING * length(arm)) if square > MOST_SWING**2 else swing


@inline
def _slide(shape: Convex, normal: Vec3, way: Vec3) -> Vec3:
    """Return the part of `way` that a contact can move over a shape without its normal changing."""
    if shape.kind == SPHERE:
        return zero()
    on_round_side = shape.kind == CAPSULE or (shape.kind == CYLINDER and abs(dot(normal, shape.axes.y)) < 0.1)
    return shape.axes.y * dot(way, shape.axes.y) if on_round_side else way


@inline
def _closing_distance(body: SweptBody, arm: Vec3, direction: Vec3) -> float:
    """Return how far a point of a body may come in a direction. Travel away does not count: something may stop it."""
    swing = dot(cross(body.turn, arm), direction)
    if swing > 0:
        # It moves on a circle, however fast it spins.
        axis = unit(body.turn)
        top = dot(arm, axis) * dot(axis, direction) + length(cross(arm, axis)) * length(cross(direction, axis))
        swing = min(swing, top - dot(arm, direction))
    return max(dot(body.travel, direction), 0.0) + max(swing, 0.0)


@inline
def is_face_normal(state: State, b: Convex, normal: Vec3) -> bool:
    """Return whether a normal points straight into a flat face of a shape."""
    return b.kind > CAPSULE and -dot(face_normal(state, b, -normal), normal) >= SAME_NORMAL


@helper
def _skip_internal_edge(state: State, contact: Contact, sweep: SweptPair, patch: ContactPatch) -> None:
    """Clip against b's face, and not the edge at which it begins, where b only continues a surface."""
    a, b, slop = sweep.a, sweep.b, sweep.slop
    tolerance = FACE_PREFERENCE * slop
    for index in range(contact.first_support_plane, contact.last_support_plane):
        plane = state.support_planes[index]
        # The planes are those of the step's start. On a hill, it may since have come onto the next face.
        if sweep.in_substep and dot(patch.normal, plane.normal) > NEXT_FACE and is_face_normal(state, b, patch.normal):
            return
        if dot(support(state, b, -plane.normal), plane.normal) - b.radius > plane.level - tolerance:
            if dot(patch.normal, plane.normal) < SAME_NORMAL:
                clip_along(state, a, b, plane.normal, slop, 1e-3 * slop, patch)
            return
    if b.kind != TRIANGLE:
        return
    own = -face_normal(state, b, a.position + a.inner_center - b.position)
    if dot(own, patch.normal) >= SAME_NORMAL:
        return
    nearest = 0
    for index in range(patch.count):
        if patch.separations[index] == patch.deepest:
            nearest = index
    on_b, edge, deepest = patch.points[nearest] + patch.normal * patch.deepest, patch.normal, patch.deepest
    is_outer = on_outer_edge(state, b, on_b, -own, tolerance)
    hidden = not is_outer
    for index in range(contact.first_support_plane, contact.last_support_plane):
        hidden |= dot(on_b, state.support_planes[index].normal) > state.support_planes[index].level - tolerance
    if hidden:
        clip_along(state, a, b, own, slop, slop, patch)
        if patch.deepest < min(deepest, 0.0) - slop:
            # a reaches behind the face from beside it, so the face is not what it meets.
            patch.count = 0
            if is_outer or deepest < -slop:
                find_patch(state, a, b, edge, sweep.reach, slop, patch)


@helper
def _manifold_from_patch(
    a: SweptBody, b: SweptBody, sweep: SweptPair, patch: ContactPatch, share: float, manifold: Manifold
) -> None:
    """Make a manifold of a patch that was found after `share` of the approach."""
    normal, approach, slop, margin = patch.normal, sweep.approach, sweep.slop, sweep.margin
    center_a, advanced, is_near = a.center + approach * share, share * max(dot(approach, normal), 0.0), False
    manifold.normal = normal
    manifold.separation = patch.separation + advanced
    manifold.flat = patch.flat and share == 0
    manifold.count = 0
    manifold.from_hull = sweep.a.kind == HULL or sweep.b.kind == HULL
    tracked = sweep.tracked and patch.separation < slop and share == 0 and not patch.flat
    for index in range(patch.count):
        on_a, gap = patch.points[index], patch.separations[index] + advanced
        on_b = on_a + normal * patch.separations[index]
        arm_a, arm_b = on_a - center_a, on_b - b.center
        closing = dot(approach + cross(a.turn, arm_a) - cross(b.turn, arm_b), normal)
        if (
            gap <= margin
            or (is_near and gap >= closing)
            or gap <= margin + _closing_distance(a, arm_a, normal) + _closing_distance(b, arm_b, -normal)
        ):
            is_near = True
        elif gap < closing:
            continue  # The solver would move it in a straight line, to a hit that its circle never makes.
        if sweep.is_rough:
            add_point(manifold, arm_a, arm_b, gap, zero(), slop)
            continue
        # Anchors are those of the moment at which the point bears: its impact, or else the middle of the step.
        # With the anchors of the step's start, whatever rocks would gain energy. Those of a refresh serve the end of
        # one substep and the start of the next, so they are in the middle already.
        hits = closing > max(gap / HORIZON, slop) and not (sweep.is_loaded and gap < slop)
        moment = max(gap, 0.0) / closing if hits else 0.0 if sweep.in_substep else 0.5
        pivot_a, pivot_b = _pivot(sweep.a, on_a) - center_a, _pivot(sweep.b, on_b) - b.center
        swing_a, swing_b = _mean_swing(a.turn * (2 * moment), pivot_a), _mean_swing(b.turn * (2 * moment), pivot_b)
        # Both anchors must end at one point, or angular momentum is not kept.
        slid = swing_a + approach * (moment - share) - swing_b
        slid -= normal * dot(slid, normal)
        along_b = _slide(sweep.b, normal, slid) if b.is_dynamic else slid
        swing_a, swing_b = swing_a - _slide(sweep.a, normal, slid - along_b), swing_b + along_b
        if tracked:
            add_point(manifold, arm_a, arm_b + swing_b, gap, pivot_a, slop)
        else:
            add_point(manifold, arm_a + swing_a, arm_b + swing_b, gap, zero(), slop)
    # If one point is near, the far ones stay too: a hit on one end of a rod brings the other down within the step.
    if not is_near:
        manifold.count = 0


@helper
def _place_rotated(shape: Convex, swung: Convex, center: Vec3, travel: Vec3, turn: Quat) -> None:
    swung.kind, swung.geometry, swung.size, swung.radius = shape.kind, shape.geometry, shape.size, shape.radius
    swung.position = center + travel + rotate(turn, shape.position - center)
    swung.inner_center = rotate(turn, shape.inner_center)
    swung.axes = Axes(rotate(turn, shape.axes.x), rotate(turn, shape.axes.y), rotate(turn, shape.axes.z))
    swung.axial_turn, swung.lean = shape.axial_turn, zero()


@helper
def _add_later_points(
    a: SweptBody, b: SweptBody, later: SweptPair, patch: ContactPatch, share: float, manifold: Manifold
) -> bool:
    """Add all the points of a later patch, each as if on a straight way to its hit, if one has come in from afar."""
    normal, travel, is_new = patch.normal, later.approach * share, False
    for adds in (False, True):
        for index in range(patch.count):
            on_a = patch.points[index]
            arm_a, arm_b = on_a - a.center - travel, on_a + normal * patch.separations[index] - b.center
            gap = patch.separations[index] + share * dot(
                later.approach + cross(a.turn, arm_a) - cross(b.turn, arm_b), normal
            )
            is_new |= patch.separations[index] < later.slop < gap
            if adds and gap > later.slop:
                add_point(manifold, arm_a, arm_b, gap, zero(), later.slop)
        if not adds and is_new and (manifold.separation > later.slop or manifold.count == 0):
            manifold.count, manifold.normal = 0, normal  # What the start of the step suggested comes later.
        if not is_new or dot(normal, manifold.normal) < 0.95:
            return False
    manifold.flat = False
    return True


@helper
def _follow_rotation(state: State, a: SweptBody, b: SweptBody, sweep: SweptPair, manifold: Manifold) -> None:
    """Follow a fast turn through the step, in moves too short to pass through anything, until it brings a new hit."""
    later, patch, slop = scratch(SweptPair), scratch(ContactPatch), sweep.slop
    later.approach, later.slop = sweep.approach, slop
    share, gap, normal = 0.0, manifold.separation, manifold.normal
    longest = TRIAL_TURN / max(length(a.turn), length(b.turn))
    for _ in range(MOST_TRIALS):
        safe = max(gap, 0.0) + sweep.thickness / 4
        share = min(share + min(safe / (sweep.rotation_sweep + length(sweep.approach)), longest), 1.0)
        _place_rotated(
            sweep.a, later.a, a.center, sweep.approach * share, integrate_rotation(Quat(zero(), 1.0), a.turn * share)
        )
        _place_rotated(sweep.b, later.b, b.center, zero(), integrate_rotation(Quat(zero(), 1.0), b.turn * share))
        find_patch(state, later.a, later.b, normal, 0.0, slop, patch)
        gap, normal = patch.separation, patch.normal
        if (
            (gap < -slop and _add_later_points(a, b, later, patch, share, manifold))
            or share == 1
            or gap < -sweep.thickness
        ):
            return


@inline
def _advance(sweep: SweptPair, normal: Vec3, separation: float, share: float) -> float:
    """Move shape a on to where it would close a separation, and return by what share of the approach; or 0."""
    closing = dot(sweep.approach, normal)
    if sweep.b.kind == PLANE or not 0.02 * sweep.slop < separation < closing * (HORIZON - share):
        return 0.0
    sweep.a.position += sweep.approach * (separation / closing)
    return separation / closing


@helper
def _find_patch_at_impact(state: State, sweep: SweptPair, hint: Vec3, patch: ContactPatch) -> float:
    """Move shape a to its time of impact, if it has one, and find the patch there. Return the share of the approach."""
    share = 0.0
    for attempts_left in range(MOST_ADVANCES, -1, -1):
        find_patch(state, sweep.a, sweep.b, hint, sweep.reach, sweep.slop, patch)
        more = _advance(sweep, patch.normal, patch.separation, share) if attempts_left > 0 else 0.0
        if more == 0:
            break
        share, hint = share + more, patch.normal
    return share


@helper
def _find_rough_patch(state: State, sweep: SweptPair, hint: Vec3, touched: bool, patch: ContactPatch) -> float:
    """Find a rough patch, after one move of shape a towards its time of impact. Return the share of the approach.

    Only shapes that touch are clipped. Others get their closest point.
    """
    a, b, slop, share = sweep.a, sweep.b, sweep.slop, 0.0
    found = follow_separation(state, a, b, hint, touched, slop)
    if found.separation > sweep.margin:
        share = _advance(sweep, found.normal, found.separation, 0.0)
    if share > 0:
        found = follow_separation(state, a, b, found.normal, True, slop)
    if found.separation < -slop:
        find_patch(state, a, b, found.normal, sweep.reach, slop, patch)
    elif found.separation < slop and share == 0:
        clip_at(state, a, b, found, sweep.reach, slop, patch)
    else:
        patch.normal, patch.flat = found.normal, False
        patch.separation = patch.deepest = found.separation
        patch.count, patch.points[0], patch.separations[0] = 1, found.point, found.separation
    return share


@helper
def collide_convex(state: State, contact: Contact, sweep: SweptPair, hint: Vec3, manifold: Manifold) -> None:
    """Build the speculative manifold of two convex shapes. `hint` is a guess at the normal."""
    body_a, body_b, start, patch = sweep.body_a, sweep.body_b, sweep.a.position, scratch(ContactPatch)
    own, other = state.bodies[contact.body_a], state.bodies[contact.body_b]
    if sweep.is_rough:
        share = _find_rough_patch(state, sweep, hint, contact.count > 0, patch)
    else:
        share = _find_patch_at_impact(state, sweep, hint, patch)
    if patch.count > 0:
        _skip_internal_edge(state, contact, sweep, patch)
    _manifold_from_patch(body_a, body_b, sweep, patch, share, manifold)
    sweep.a.position, turn = start, max(length(body_a.turn), length(body_b.turn))
    is_fast = (
        turn > (TRIAL_TURN if own.in_pile and body_b.is_dynamic else FAST_TURN)
        and sweep.rotation_sweep > 4 * sweep.slop
    )
    if is_fast and patch.separation <= sweep.reach and not are_limbs_in_heap(own, other):
        _follow_rotation(state, body_a, body_b, sweep, manifold)
    manifold.on_face = manifold.count > 0 and not body_b.is_dynamic and is_face_normal(state, sweep.b, manifold.normal)
