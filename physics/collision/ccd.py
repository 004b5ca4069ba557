"""Continuous collision detection (CCD) for a body that was deflected within the step.

Speculative contacts cover the path that a body was expected to take. One that is knocked off it, fast, has none for its
new path, so a sphere at the inner centre of each of its colliders is cast along that path afterwards.
"""

from typing import Final

from physics.algebra import Quat, chord_rotation, conjugate, rotate
from physics.collision.aabb_tree import next_on_path
from physics.collision.broad_phase import should_collide
from physics.collision.distance import MISS
from physics.collision.raycast import cast_sphere
from physics.collision.speculative_contacts import are_limbs_in_heap
from physics.jit.kernels import helper, kernel
from physics.jit.values import Vec3, cross, dot, length, vec3
from physics.state import CYLINDER, NONE, STATIC, Body, Collider, State

CORE_SHARE: Final = 0.5  # The radius of the cast sphere, over its collider's inner radius.


@helper
def _inner_center_at(collider: Collider, center: Vec3, orientation: Quat) -> Vec3:
    return center + rotate(orientation, collider.offset + rotate(collider.orientation, collider.inner_center))


@helper
def _bulge(state: State, body: Body, arm: float) -> float:
    """Return how far the arc of a point that turns with a body leaves the chord that a cast follows."""
    turn = max(length(body.turn), length(body.spin) * state.settings.timestep)
    return arm * turn * turn / 8


@helper
def _spins_in_place(state: State, collider: Collider) -> bool:
    """Return whether a collider is a ball or a wheel that its body's turn has left where it was."""
    body = state.bodies[collider.body]
    axis = rotate(collider.orientation, vec3(0.0, collider.half.y, 0.0))
    moved = 0.0
    for end in (collider.offset + axis, collider.offset - axis):
        moved = max(moved, length(rotate(body.orientation, end) - rotate(body.start_orientation, end)))
    return collider.kind <= CYLINDER and moved < collider.margin


@helper
def _distance_aside(moved: Vec3, way: Vec3) -> float:
    """Return how far a move has ended from any point of the way that was expected."""
    return length(moved - way * min(max(dot(moved, way) / (dot(way, way) + 1e-30), 0.0), 1.0))


@helper
def _sweep_collider(state: State, body: Body, collider: Collider) -> None:
    """Cast a collider's core along its path, and move the body back to each time of impact."""
    start = _inner_center_at(collider, body.start_center, body.start_orientation)
    radius = CORE_SHARE * collider.inner_radius
    path = _inner_center_at(collider, body.center, body.orientation) - start
    if length(path) < radius or _bulge(state, body, length(start - body.start_center)) > radius:
        return
    if body.in_pile:
        arm = start - body.start_center
        if _distance_aside(path, body.travel + cross(body.turn, arm)) < radius:
            return
    tree, half = state.tree, vec3(radius, radius, radius)
    node = next_on_path(tree, 0, tree.count, start, path, half)
    while node < tree.count:
        other = state.colliders[tree[node].item]
        owner = state.bodies[other.body]
        # To move back one limb of a heap for another would only tear its joints, and a crowd is inside itself.
        if (
            owner.gate == NONE
            and not are_limbs_in_heap(body, owner)
            and min(collider.crowd, other.crowd) == 0
            and should_collide(state, collider.body, other.body)
        ):
            # The other is met where it ended up, so the start is moved along with it.
            origin, is_straight = start, True
            if owner.motion_type != STATIC and not owner.frozen:
                arm, before = start - owner.start_center, owner.start_orientation
                origin = owner.center + arm
                if not _spins_in_place(state, other):
                    origin = owner.center + rotate(owner.orientation, rotate(conjugate(before), arm))
                    is_straight = _bulge(state, owner, length(arm)) < radius
            travel = _inner_center_at(collider, body.center, body.orientation) - origin
            share = MISS
            if is_straight and length(travel) > radius:
                share = cast_sphere(state, other, origin, travel, radius)[0]
            if share < 1:
                body.center -= travel * (1 - share)
        node = next_on_path(tree, node + 1, tree.count, start, path, half)


@helper
def needs_ccd(body: Body) -> bool:
    """Return whether the last step may have taken the core of one of a body's colliders into something."""
    turn = length(chord_rotation(body.start_orientation, body.orientation))
    return length(body.center - body.start_center) + turn * body.reach >= CORE_SHARE * body.min_extent


@helper
def has_left_course(body: Body) -> bool:
    """Return whether the last step took the core of a body's collider off the way that its contacts were found for."""
    aside = _distance_aside(body.center - body.start_center, body.travel)
    turn = length(chord_rotation(body.start_orientation, body.orientation) - body.turn)
    return aside + turn * body.reach >= CORE_SHARE * body.min_extent


@kernel
def clamp_motion(state: State) -> None:
    """Move each flagged body back to its time of impact.

    It keeps its velocity: the next step's contact makes the bounce.
    """
    for place_in_awake in range(state.awake.count):
        if state.flagged[place_in_awake]:
            body = state.bodies[state.awake[place_in_awake]]
            for index in range(body.colliders.first, body.colliders.last):
                _sweep_collider(state, body, state.colliders[index])
