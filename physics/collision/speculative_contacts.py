"""Looks ahead through a step, for the points at which two convex shapes touch or are about to.

Contacts are speculative: they are made before shapes touch, and let them close exactly the gap between them. Shapes
that are about to hit are first moved to where they do, so that the normal is the one at impact. That is why a fast body
neither tunnels nor bounces off a corner that it would have passed.
"""

import math
from typing import Final

from physics.algebra import Axes, Quat, clamp_length, integrate_rotation, rotate, unit, zero
from physics.collision.clipping import FACE_PREFERENCE, ContactPatch, clip_along, touch
from physics.collision.convex import Convex, face_normal, on_outer_edge, place, support
from physics.collision.manifolds import SAME_NORMAL, Manifold, add_point
from physics.dynamics.awake_set import load_on
from physics.jit.kernels import helper, inline
from physics.jit.rows import Row, scratch
from physics.jit.values import Vec3, cross, dot, length
from physics.state import CAPSULE, CYLINDER, DYNAMIC, HULL, PLANE, SPHERE, TRIANGLE, Body, Collider, Contact, State

# In steps. A near miss is followed past the step's end: its gap must not close even if the bodies come a little faster.
HORIZON: Final = 1.5
# Radians. A body that turns more than the first in a step may swing in a corner that is not yet facing the other, so
# it is tried along its way, at least as often as it turns by the second.
FAST_TURN: Final = 0.1
TRIAL_TURN: Final = 0.3
MOST_TRIALS: Final = 24
MOST_SWING: Final = 0.15  # In lengths of the arm.
TRACKED_SWEEP: Final = 0.2  # In slops a step. For less, the arms of the middle of the step are as good.


class Encounter(Row):
    a: Convex
    b: Convex
    approach: Vec3  # The expected travel of a, as b sees it.
    reach: float
    margin: float
    slop: float
    bears: bool  # It carried a load at the end of the last step.
    tracked: bool  # a is round, bears, and swings: see `tracking`.
    sweep: float  # How far their turns move their surfaces.
    thickness: float  # Half of what they would have to cross to pass through each other.


@helper
def expected_travel(state: State, body: Body) -> Vec3:
    return body.velocity * state.settings.timestep if body.supported else body.travel


@helper
def leeway(a: Body, b: Body) -> float:
    """Only towards what cannot move: between limbs, so many early contacts would cost more than they save."""
    return 0.0 if b.motion_type == DYNAMIC else a.leeway


@inline
def _sweep(body: Body, collider: Collider, shape: Convex) -> float:
    """A round shape's turn about its own axis does not move its surface."""
    if shape.kind > CYLINDER or collider.lever == 0:
        return length(body.turn) * collider.lever
    return length(cross(body.turn, shape.position - body.center)) + length(cross(body.turn, shape.axes.y)) * length(
        collider.half
    )


@inline
def _place(shape: Convex, collider: Collider, body: Body) -> None:
    place(shape, collider, body.center, body.orientation)
    if shape.kind == CYLINDER:
        shape.whirl, shape.lean = abs(dot(body.turn, shape.axes.y)), clamp_length(body.acceleration, 1.0)


@helper
def set_up(state: State, contact: Contact, encounter: Encounter) -> None:
    a, b = state.colliders[contact.a], state.colliders[contact.b]
    body_a, body_b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    _place(encounter.a, a, body_a)
    _place(encounter.b, b, body_b)
    encounter.approach = expected_travel(state, body_a) - expected_travel(state, body_b)
    encounter.margin, encounter.slop = min(a.margin, b.margin) + leeway(body_a, body_b), contact.slop
    sweep_a, sweep_b = _sweep(body_a, a, encounter.a), _sweep(body_b, b, encounter.b)
    encounter.bears = load_on(contact) > 0
    encounter.tracked = encounter.bears and a.kind <= CYLINDER and sweep_a > TRACKED_SWEEP * a.slop
    encounter.sweep = sweep_a + sweep_b
    encounter.thickness = a.inner_radius + (b.inner_radius if b.kind < PLANE else 0.0)
    encounter.reach = (
        encounter.margin
        + length(body_a.travel)
        + length(body_b.travel)
        + min(sweep_a, 2 * a.lever)
        + min(sweep_b, 2 * b.lever)
    )


@inline
def _pivot(shape: Convex, point: Vec3) -> Vec3:
    """The point of a body that carries a contact along as it turns. A round surface rolls under its contact."""
    if shape.kind == SPHERE:
        return shape.position
    if shape.kind == CAPSULE or shape.kind == CYLINDER:
        return shape.position + shape.axes.y * dot(point - shape.position, shape.axes.y)
    return point


@inline
def _mean_swing(turn: Vec3, arm: Vec3) -> Vec3:
    """How far an arm is from its start, on average, over a turn. It is capped, or a fast spin would shrink a patch."""
    square, across = dot(turn, turn), cross(turn, arm)
    first, second = 1 / 2 - square / 24, 1 / 6 - square / 120
    if square > 0.1:
        angle = math.sqrt(square)
        first, second = (1 - math.cos(angle)) / square, (1 - math.sin(angle) / angle) / square
    swing = across * first + cross(turn, across) * second
    return clamp_length(swing, MOST_SWING * length(arm)) if square > MOST_SWING**2 else swing


@inline
def _slide(shape: Convex, normal: Vec3, way: Vec3) -> Vec3:
    """The part of `way` that a contact can move over a shape without its normal changing."""
    if shape.kind == SPHERE:
        return zero()
    on_round_side = shape.kind == CAPSULE or (shape.kind == CYLINDER and abs(dot(normal, shape.axes.y)) < 0.1)
    return shape.axes.y * dot(way, shape.axes.y) if on_round_side else way


@inline
def _closing(body: Body, arm: Vec3, direction: Vec3) -> float:
    """How far a point of a body may come in a direction. Travel away does not count: something may stop it."""
    swing = dot(cross(body.turn, arm), direction)
    if swing > 0:
        # It moves on a circle, however fast it spins.
        axis = unit(body.turn)
        top = dot(arm, axis) * dot(axis, direction) + length(cross(arm, axis)) * length(cross(direction, axis))
        swing = min(swing, top - dot(arm, direction))
    return max(dot(body.travel, direction), 0.0) + max(swing, 0.0)


@helper
def _skip_seam(state: State, contact: Contact, encounter: Encounter, patch: ContactPatch) -> None:
    """Where b only continues a surface, meet b's face and not the edge at which it begins."""
    a, b, slop = encounter.a, encounter.b, encounter.slop
    tolerance = FACE_PREFERENCE * slop
    for index in range(contact.first_support_plane, contact.last_support_plane):
        ground = state.support_planes[index]
        if dot(support(state, b, -ground.normal), ground.normal) - b.radius > ground.level - tolerance:
            if dot(patch.normal, ground.normal) < SAME_NORMAL:
                clip_along(state, a, b, ground.normal, slop, 1e-3 * slop, patch)
            return
    if b.kind != TRIANGLE:
        return
    own = -face_normal(state, b, a.position + a.inner_center - b.position)
    if dot(own, patch.normal) >= SAME_NORMAL:
        return
    nearest = 0
    for index in range(patch.count):
        if patch.gaps[index] == patch.deepest:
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
                touch(state, a, b, edge, encounter.reach, slop, patch)


@helper
def _collect(a: Body, b: Body, encounter: Encounter, patch: ContactPatch, share: float, manifold: Manifold) -> None:
    """Make a manifold of a patch that was found after `share` of the approach."""
    normal, approach, slop, margin = patch.normal, encounter.approach, encounter.slop, encounter.margin
    center_a, advanced, is_near = a.center + approach * share, share * max(dot(approach, normal), 0.0), False
    manifold.normal, manifold.separation, manifold.flat, manifold.count = (
        normal,
        patch.separation + advanced,
        patch.flat and share == 0,
        0,
    )
    manifold.knobbly = encounter.a.kind == HULL or encounter.b.kind == HULL
    tracked = encounter.tracked and patch.separation < slop and share == 0 and not patch.flat
    for index in range(patch.count):
        on_a, gap = patch.points[index], patch.gaps[index] + advanced
        on_b = on_a + normal * patch.gaps[index]
        arm_a, arm_b = on_a - center_a, on_b - b.center
        closing = dot(approach + cross(a.turn, arm_a) - cross(b.turn, arm_b), normal)
        if (
            gap <= margin
            or (is_near and gap >= closing)
            or gap <= margin + _closing(a, arm_a, normal) + _closing(b, arm_b, -normal)
        ):
            is_near = True
        elif gap < closing:
            continue  # The solver would move it in a straight line, to a hit that its circle never makes.
        # Arms are those of the moment at which the point bears: its impact, or else the middle of the step.
        # With the arms of the step's start, whatever rocks would gain energy.
        hits = closing > max(gap / HORIZON, slop) and not (encounter.bears and gap < slop)
        moment = max(gap, 0.0) / closing if hits else 0.5
        pivot_a, pivot_b = _pivot(encounter.a, on_a) - center_a, _pivot(encounter.b, on_b) - b.center
        swing_a, swing_b = _mean_swing(a.turn * (2 * moment), pivot_a), _mean_swing(b.turn * (2 * moment), pivot_b)
        # Both arms must end at one point, or angular momentum is not kept.
        slid = swing_a + approach * (moment - share) - swing_b
        slid -= normal * dot(slid, normal)
        along_b = _slide(encounter.b, normal, slid) if b.motion_type == DYNAMIC else slid
        swing_a, swing_b = swing_a - _slide(encounter.a, normal, slid - along_b), swing_b + along_b
        if tracked:
            add_point(manifold, arm_a, arm_b + swing_b, gap, pivot_a, slop)
        else:
            add_point(manifold, arm_a + swing_a, arm_b + swing_b, gap, zero(), slop)
    # If one point is near, the far ones stay too: a hit on one end of a rod brings the other down within the step.
    if not is_near:
        manifold.count = 0


@helper
def _swing(shape: Convex, swung: Convex, center: Vec3, travel: Vec3, turn: Quat) -> None:
    swung.kind, swung.geometry, swung.size, swung.radius = shape.kind, shape.geometry, shape.size, shape.radius
    swung.position, swung.inner_center = (
        center + travel + rotate(turn, shape.position - center),
        rotate(turn, shape.inner_center),
    )
    swung.axes = Axes(rotate(turn, shape.axes.x), rotate(turn, shape.axes.y), rotate(turn, shape.axes.z))
    swung.whirl, swung.lean = shape.whirl, zero()


@helper
def _add_swung(a: Body, b: Body, later: Encounter, patch: ContactPatch, share: float, manifold: Manifold) -> bool:
    """If a point of a later patch has come in from afar, add them all, each as if on a straight way to its hit."""
    normal, travel, is_new = patch.normal, later.approach * share, False
    for adds in (False, True):
        for index in range(patch.count):
            on_a = patch.points[index]
            arm_a, arm_b = on_a - a.center - travel, on_a + normal * patch.gaps[index] - b.center
            gap = patch.gaps[index] + share * dot(later.approach + cross(a.turn, arm_a) - cross(b.turn, arm_b), normal)
            is_new |= patch.gaps[index] < later.slop < gap
            if adds and gap > later.slop:
                add_point(manifold, arm_a, arm_b, gap, zero(), later.slop)
        if not adds and is_new and (manifold.separation > later.slop or manifold.count == 0):
            manifold.count, manifold.normal = 0, normal  # What the start of the step suggested comes later.
        if not is_new or dot(normal, manifold.normal) < 0.95:
            return False
    manifold.flat = False
    return True


@helper
def _add_swings(state: State, a: Body, b: Body, encounter: Encounter, manifold: Manifold) -> None:
    """Follow a fast turn through the step, in moves too short to pass through anything, until it brings a new hit."""
    later, patch, slop = scratch(Encounter), scratch(ContactPatch), encounter.slop
    later.approach, later.slop = encounter.approach, slop
    share, gap, normal = 0.0, manifold.separation, manifold.normal
    longest = TRIAL_TURN / max(length(a.turn), length(b.turn))
    for _ in range(MOST_TRIALS):
        safe = max(gap, 0.0) + encounter.thickness / 4
        share = min(share + min(safe / (encounter.sweep + length(encounter.approach)), longest), 1.0)
        _swing(
            encounter.a,
            later.a,
            a.center,
            encounter.approach * share,
            integrate_rotation(Quat(zero(), 1.0), a.turn * share),
        )
        _swing(encounter.b, later.b, b.center, zero(), integrate_rotation(Quat(zero(), 1.0), b.turn * share))
        touch(state, later.a, later.b, normal, 0.0, slop, patch)
        gap, normal = patch.separation, patch.normal
        if (
            (gap < -slop and _add_swung(a, b, later, patch, share, manifold))
            or share == 1
            or gap < -encounter.thickness
        ):
            return


@helper
def meet(state: State, contact: Contact, encounter: Encounter, hint: Vec3, manifold: Manifold) -> None:
    a, b, slop, patch = encounter.a, encounter.b, encounter.slop, scratch(ContactPatch)
    body_a, body_b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    start, share = a.position, 0.0
    for attempts_left in range(8, -1, -1):
        touch(state, a, b, hint, encounter.reach, slop, patch)
        closing = dot(encounter.approach, patch.normal)
        if attempts_left == 0 or b.kind == PLANE or not 0.02 * slop < patch.separation < closing * (HORIZON - share):
            break
        share += patch.separation / closing
        a.position, hint = start + encounter.approach * share, patch.normal
    if patch.count > 0:
        _skip_seam(state, contact, encounter, patch)
    _collect(body_a, body_b, encounter, patch, share, manifold)
    a.position = start
    turn = max(length(body_a.turn), length(body_b.turn))
    if turn > FAST_TURN and encounter.sweep > 4 * slop and patch.separation <= encounter.reach:
        _add_swings(state, body_a, body_b, encounter, manifold)
    manifold.on_face = (
        manifold.count > 0
        and body_b.motion_type != DYNAMIC
        and b.kind > CAPSULE
        and -dot(face_normal(state, b, -manifold.normal), manifold.normal) >= SAME_NORMAL
    )
