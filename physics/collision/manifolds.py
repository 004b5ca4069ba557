"""From a patch to the few points that the solver holds apart during a step.

Contacts are speculative: they are made before shapes touch, and let them close exactly the gap between them. Shapes
that are about to hit are first moved to where they do, so that the normal is the one at impact. That is why a fast body
neither tunnels nor bounces off a corner that it would have passed.
"""

import math
from typing import Annotated, Final

from physics.algebra import limited, unit
from physics.collision.convex import Convex, face_normal, place, support
from physics.collision.patches import FACE_PREFERENCE, Patch, clip_along, touch
from physics.jit.kernels import helper
from physics.jit.rows import Array, Row, scratch
from physics.jit.values import Vec3, cross, dot, length, vec3
from physics.state import (
    CAPSULE,
    CYLINDER,
    FAR,
    MANIFOLD_POINTS,
    MOVABLE,
    PLANE,
    SPHERE,
    TRIANGLE,
    Body,
    Contact,
    State,
)

CANDIDATES: Final = 32
SAME_NORMAL: Final = 1 - 1e-9  # A cosine.


class Encounter(Row):
    a: Convex
    b: Convex
    approach: Vec3  # The expected travel of a, as b sees it.
    reach: float
    margin: float
    slop: float


class Candidate(Row):
    arm_a: Vec3
    arm_b: Vec3
    gap: float


class Manifold(Row):
    normal: Vec3
    gap: float
    flat: bool
    on_face: bool
    count: int
    points: Annotated[Array[Candidate], CANDIDATES]


class Choice(Row):
    points: Annotated[Array[Candidate], MANIFOLD_POINTS]
    forces: Annotated[Array[float], MANIFOLD_POINTS]


@helper
def expected_travel(state: State, body: Body) -> Vec3:
    return body.velocity * state.rules.timestep if body.supported else body.travel


@helper
def set_up(state: State, contact: Contact, encounter: Encounter) -> None:
    a, b = state.colliders[contact.a], state.colliders[contact.b]
    body_a, body_b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    place(encounter.a, a, body_a.center, body_a.orientation)
    place(encounter.b, b, body_b.center, body_b.orientation)
    encounter.a.whirl, encounter.b.whirl = abs(dot(body_a.turn, encounter.a.axes.y)), abs(dot(body_b.turn, encounter.b.axes.y))
    encounter.approach = expected_travel(state, body_a) - expected_travel(state, body_b)
    encounter.margin, encounter.slop = min(a.margin, b.margin), contact.slop
    encounter.reach = (encounter.margin + length(body_a.travel) + length(body_b.travel)
                       + min(length(body_a.turn), 2.0) * a.lever + min(length(body_b.turn), 2.0) * b.lever)


@helper
def _pivot(shape: Convex, point: Vec3) -> Vec3:
    """The point of a body that carries a contact along as it turns. A round surface rolls under its contact."""
    if shape.kind == SPHERE:
        return shape.position
    if shape.kind == CAPSULE or shape.kind == CYLINDER:
        return shape.position + shape.axes.y * dot(point - shape.position, shape.axes.y)
    return point


@helper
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
def _halfway(body: Body, pivot: Vec3) -> Vec3:
    """How an arm changes by the middle of the step. With the arm of its start, whatever rocks would gain energy."""
    return limited(cross(body.turn, pivot) * 0.5, 0.1 * length(pivot))


@helper
def reduce(manifold: Manifold, slop: float) -> None:
    """Keep the deepest point, the farthest from it, and the farthest to either side of those two."""
    points, count = manifold.points, manifold.count
    if count < 2:
        return
    middle = vec3(0.0, 0.0, 0.0)
    for index in range(count):
        middle += points[index].arm_a / count
    first, best = 0, FAR
    for index in range(count):
        score = points[index].gap - 1e-4 * length(points[index].arm_a - middle)
        if score < best - 1e-7 * slop:
            first, best = index, score
    origin, second, best = points[first].arm_a, -1, 0.02 * slop
    for index in range(count):
        distance = length(cross(points[index].arm_a - origin, manifold.normal))
        if distance > best:
            second, best = index, distance
    side = unit(cross(points[max(second, 0)].arm_a - origin, manifold.normal))
    left, right, leftmost, rightmost = -1, -1, 0.02 * slop, -0.02 * slop
    for index in range(count if second >= 0 else 0):
        distance = dot(points[index].arm_a - origin, side)
        if distance > leftmost:
            left, leftmost = index, distance
        elif distance < rightmost:
            right, rightmost = index, distance
    chosen, manifold.count = scratch(Choice), 0
    for index in (first, second, left, right):
        if index >= 0:
            chosen.points[manifold.count] = points[index]
            manifold.count += 1
    for index in range(manifold.count):
        points[index] = chosen.points[index]


@helper
def _skip_seam(state: State, contact: Contact, encounter: Encounter, patch: Patch) -> None:
    """Where b only continues a face that a is on, meet b's surface and not the edge between them."""
    a, b, slop = encounter.a, encounter.b, encounter.slop
    tolerance = FACE_PREFERENCE * slop
    for index in range(contact.grounds.first, contact.grounds.last):
        ground = state.grounds[index]
        if dot(support(state, b, -ground.normal), ground.normal) - b.radius > ground.level - tolerance:
            if dot(patch.normal, ground.normal) < SAME_NORMAL:
                clip_along(state, a, b, ground.normal, slop, 1e-3 * slop, patch)
            return
    if b.kind != TRIANGLE:
        return
    own = -face_normal(state, b, a.position + a.heart - b.position)
    if dot(own, patch.normal) >= SAME_NORMAL:
        return
    nearest = 0
    for index in range(patch.count):
        if patch.gaps[index] == patch.deepest:
            nearest = index
    on_b = patch.points[nearest] + patch.normal * patch.deepest
    for index in range(contact.grounds.first, contact.grounds.last):
        if dot(on_b, state.grounds[index].normal) > state.grounds[index].level - tolerance:
            # A triangle that rises from the ground. If a is behind its face, the edge was the real contact after all.
            edge, deepest = patch.normal, patch.deepest
            clip_along(state, a, b, own, slop, slop, patch)
            if patch.deepest < min(deepest, 0.0) - slop:
                touch(state, a, b, edge, encounter.reach, slop, patch)
            return


@helper
def meet(state: State, contact: Contact, encounter: Encounter, hint: Vec3, manifold: Manifold) -> None:
    a, b, slop, patch = encounter.a, encounter.b, encounter.slop, scratch(Patch)
    body_a, body_b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    start, share = a.position, 0.0
    for attempts_left in range(8, -1, -1):
        touch(state, a, b, hint, encounter.reach, slop, patch)
        closing = dot(encounter.approach, patch.normal)
        if attempts_left == 0 or b.kind == PLANE or not 0.02 * slop < patch.gap < closing * (1 - share):
            break
        share += patch.gap / closing
        a.position, hint = start + encounter.approach * share, patch.normal
    if patch.count > 0 and contact.grounds.last > contact.grounds.first:
        _skip_seam(state, contact, encounter, patch)

    normal, center_a = patch.normal, body_a.center + encounter.approach * share
    advanced = share * max(dot(encounter.approach, normal), 0.0)
    manifold.normal, manifold.gap, manifold.flat, manifold.count = normal, patch.gap, patch.flat and share == 0, 0
    for index in range(patch.count):
        on_a, gap = patch.points[index], patch.gaps[index] + advanced
        on_b = on_a + normal * patch.gaps[index]
        arm_a, arm_b = on_a - center_a, on_b - body_b.center
        if gap > encounter.margin and gap > encounter.margin + _closing(body_a, arm_a, normal) + _closing(body_b, arm_b, -normal):
            continue
        if manifold.count == CANDIDATES:
            reduce(manifold, slop)
        point = manifold.points[manifold.count]
        point.arm_a = arm_a + _halfway(body_a, _pivot(a, on_a) - center_a)
        point.arm_b = arm_b + _halfway(body_b, _pivot(b, on_b) - body_b.center)
        point.gap = gap
        manifold.count += 1
    manifold.on_face = (manifold.count > 0 and body_b.mode != MOVABLE and b.kind > CAPSULE
                        and -dot(face_normal(state, b, -normal), normal) >= SAME_NORMAL)
    a.position = start


@helper
def _starting_hertz(state: State, contact: Contact) -> float:
    """A guess from the weight of the heavier body, until a load has been measured."""
    a, b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    ratio = 1 + max(a.mass / b.mass, b.mass / a.mass) if b.mode == MOVABLE else 0.25
    return math.sqrt(ratio * length(state.rules.gravity) / contact.sag) / math.tau


@helper
def commit(state: State, contact: Contact, manifold: Manifold) -> None:
    """Make the manifold the contact's. Each old point hands its force to the nearest new one, so that none is lost."""
    reduce(manifold, contact.slop)
    inherited = scratch(Choice).forces
    for index in range(MANIFOLD_POINTS):
        inherited[index] = 0.0
    if contact.count > 0 and manifold.count > 0 and dot(contact.normal, manifold.normal) > 0.9:
        for old in range(contact.count):
            nearest, best = 0, FAR
            for index in range(manifold.count):
                offset = manifold.points[index].arm_a - contact.points[old].arm_a
                if dot(offset, offset) < best:
                    nearest, best = index, dot(offset, offset)
            inherited[nearest] += contact.points[old].force
    elif manifold.count > 0:
        contact.grip, contact.brake, contact.twist = vec3(0.0, 0.0, 0.0), vec3(0.0, 0.0, 0.0), 0.0
        contact.wanted_hertz = contact.hertz = _starting_hertz(state, contact)
    for index in range(manifold.count):
        point, new = contact.points[index], manifold.points[index]
        point.arm_a, point.arm_b, point.gap, point.built_gap = new.arm_a, new.arm_b, new.gap, new.gap
        point.force, point.mean_force = inherited[index], 0.0
    contact.count, contact.normal, contact.on_face = manifold.count, manifold.normal, manifold.on_face
    # Under even pressure, the mean arm of a line, a disc and a square, over that of their ends or corners.
    is_disc = state.colliders[contact.a].kind == CYLINDER
    contact.spread = 0.5 if manifold.count < 3 else 2 / 3 if is_disc else 0.541
