"""Manifolds: the few points at which the solver holds two colliders apart during a step."""

import math
from typing import Annotated, Final

from physics.algebra import unit
from physics.dynamics.layout import MANIFOLD_POINTS
from physics.jit.kernels import helper, inline
from physics.jit.rows import Array, Row, scratch
from physics.jit.values import Vec3, cross, dot, length, vec3
from physics.state import BOX, CYLINDER, DYNAMIC, FAR, NONE, Contact, State

CANDIDATES: Final = 32
SAME_SIDE: Final = 0.9  # The cosine between two normals, above which a contact goes on.
TILTED: Final = 0.25  # In slops, from the lowest point of a face to its highest.
SAME_NORMAL: Final = 1 - 1e-9  # A cosine.


class Candidate(Row):
    """A contact point that may be kept in a manifold."""

    arm_a: Vec3
    arm_b: Vec3
    separation: float
    pivot: Vec3  # Zero unless it is to be tracked.


class Manifold(Row):
    """A manifold while it is built, with more points than a contact keeps."""

    normal: Vec3
    separation: float
    flat: bool
    on_face: bool
    from_hull: bool  # Its points may come from several faces of a hull, so the nearer count for more.
    count: int
    points: Annotated[Array[Candidate], CANDIDATES]


class KeptPoints(Row):
    """Stack space for the points that a manifold keeps, and the forces that they inherit."""

    points: Annotated[Array[Candidate], MANIFOLD_POINTS]
    forces: Annotated[Array[float], MANIFOLD_POINTS]
    mean_forces: Annotated[Array[float], MANIFOLD_POINTS]


@helper
def _nearness(manifold: Manifold, index: int, deepest: int, slop: float) -> float:
    above = manifold.points[index].separation - max(manifold.points[deepest].separation, 0.0)
    return 1 / (1 + 4 * max(above, 0.0) / slop) if manifold.from_hull else 1.0


@helper
def reduce_manifold(manifold: Manifold, slop: float) -> None:
    """Keep the deepest point, the farthest from it, and the farthest to either side of those two."""
    points, count = manifold.points, manifold.count
    if count < 2:
        return
    if count == 2 and length(cross(points[1].arm_a - points[0].arm_a, manifold.normal)) > slop:
        return
    middle = vec3(0.0, 0.0, 0.0)
    for index in range(count):
        middle += points[index].arm_a * (1 / count)
    first, best = 0, FAR
    for index in range(count):
        score = points[index].separation - 1e-4 * length(points[index].arm_a - middle)
        if score < best - 1e-7 * slop:
            first, best = index, score
    origin, second, best = points[first].arm_a, -1, 0.02 * slop
    for index in range(count):
        distance = length(cross(points[index].arm_a - origin, manifold.normal)) * _nearness(
            manifold, index, first, slop
        )
        if distance > best:
            second, best = index, distance
    side = unit(cross(points[max(second, 0)].arm_a - origin, manifold.normal))
    left, right, leftmost, rightmost = -1, -1, 1e-3 * slop, -1e-3 * slop
    for index in range(count if second >= 0 else 0):
        distance = dot(points[index].arm_a - origin, side) * _nearness(manifold, index, first, slop)
        if distance > leftmost:
            left, leftmost = index, distance
        elif distance < rightmost:
            right, rightmost = index, distance
    chosen, manifold.count = scratch(KeptPoints), 0
    for index in (first, second, left, right):
        if index >= 0:
            chosen.points[manifold.count] = points[index]
            manifold.count += 1
    for index in range(manifold.count):
        points[index] = chosen.points[index]


@helper
def add_point(manifold: Manifold, arm_a: Vec3, arm_b: Vec3, gap: float, pivot: Vec3, slop: float) -> None:
    """Add a candidate point, and first reduce the manifold if it is full."""
    if manifold.count == CANDIDATES:
        reduce_manifold(manifold, slop)
    point = manifold.points[manifold.count]
    point.arm_a, point.arm_b, point.separation, point.pivot = arm_a, arm_b, gap, pivot
    manifold.count += 1


@helper
def _starting_hertz(state: State, contact: Contact) -> float:
    """Guess a contact's stiffness from the weight of the heavier body, until a load has been measured."""
    a, b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    ratio = 1 + max(a.mass / b.mass, b.mass / a.mass) if b.motion_type == DYNAMIC else 0.25
    return math.sqrt(ratio * length(state.settings.gravity) / contact.max_penetration) / math.tau


@inline
def _inherit_forces(
    state: State, contact: Contact, manifold: Manifold, inherited: KeptPoints, in_substep: bool
) -> None:
    """Give each old point's force to the nearest new one, so that none is lost. A new normal starts afresh."""
    goes_on = contact.count > 0 and dot(contact.normal, manifold.normal) > SAME_SIDE
    for index in range(MANIFOLD_POINTS):
        inherited.forces[index] = inherited.mean_forces[index] = 0.0
    for old in range(contact.count if goes_on or in_substep else 0):
        nearest, best = 0, FAR
        for index in range(manifold.count):
            offset = manifold.points[index].arm_a - contact.points[old].arm_a
            if dot(offset, offset) < best:
                nearest, best = index, dot(offset, offset)
        inherited.forces[nearest] += contact.points[old].force if goes_on else 0.0
        inherited.mean_forces[nearest] += contact.points[old].mean_force if in_substep else 0.0
    if not goes_on:
        _forget_friction(contact)
        contact.wanted_hertz, contact.hertz = _starting_hertz(state, contact), FAR


@inline
def _can_be_moved_apart(state: State, contact: Contact) -> bool:
    """Return whether an overlap can be undone by moving its bodies. Joints may hold them, but a ragdoll's follow."""
    a, b = state.bodies[contact.body_a], state.bodies[contact.body_b]
    is_free_a, is_free_b = a.first_joint == NONE or a.owner != NONE, b.first_joint == NONE or b.owner != NONE
    return is_free_a and (is_free_b or not contact.b_is_dynamic) and (a.owner != b.owner or a.owner == NONE)


@inline
def _twist_arm_ratio(state: State, contact: Contact, is_tilted: bool) -> float:
    """Return the mean arm of a manifold's load, over that of its points.

    A line, a disc and a hull's face are under even pressure. A box stands on its corners, as a tilted face must: with
    even pressure, the cubes that Pfrommer, Halm and Posa (2020) tracked would twist 1.9 times as far as they did.
    """
    kind = state.colliders[contact.a].kind
    if contact.count < 3:
        return 0.5
    return 2 / 3 if kind == CYLINDER else 1.0 if kind == BOX or is_tilted else 0.541


@inline
def _forget_friction(contact: Contact) -> None:
    contact.friction_force = contact.rolling_torque = vec3(0.0, 0.0, 0.0)
    contact.twist_force = 0.0


@helper
def store_manifold(state: State, contact: Contact, manifold: Manifold, in_substep: bool) -> None:
    """Reduce a manifold and make it the contact's. Within a step, the forces so far are kept for its read-outs."""
    contact.refreshed = in_substep
    # The depth of an overlap jumps as its normal does, so it is measured anew for as long as it lasts.
    is_new = (
        contact.count == 0 or contact.apart or contact.overlap > 0 or dot(contact.normal, manifold.normal) < SAME_SIDE
    )
    contact.apart = in_substep and manifold.count == 0
    if manifold.count == 0:
        _forget_friction(contact)
        contact.overlap, contact.tracked, borne = 0.0, False, 0.0
        for index in range(contact.count if in_substep else 0):
            contact.points[index].force, borne = 0.0, borne + contact.points[index].mean_force
        if borne == 0:
            contact.count, contact.normal, contact.on_face = 0, manifold.normal, False
        return
    reduce_manifold(manifold, contact.slop)
    inherited, depth, highest, at_start = scratch(KeptPoints), -FAR, -FAR, FAR
    for index in range(contact.count if in_substep else 0):
        at_start = min(at_start, contact.points[index].built_separation)
    _inherit_forces(state, contact, manifold, inherited, in_substep)
    contact.tracked = True
    for index in range(manifold.count):
        point, new = contact.points[index], manifold.points[index]
        point.arm_a = new.arm_a
        point.arm_b = new.arm_b
        point.separation = new.separation
        point.built_separation = at_start if at_start < FAR else new.separation
        point.force, point.mean_force, point.pivot = inherited.forces[index], inherited.mean_forces[index], new.pivot
        contact.tracked &= dot(new.pivot, new.pivot) > 0
        depth, highest = max(depth, -new.separation), max(highest, new.separation)
    if depth > contact.slop and is_new and _can_be_moved_apart(state, contact):
        contact.overlap = depth
    contact.count, contact.normal, contact.on_face = manifold.count, manifold.normal, manifold.on_face
    contact.twist_arm_ratio = _twist_arm_ratio(state, contact, highest + depth > TILTED * contact.slop)
