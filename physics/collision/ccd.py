"""Continuous collision detection for a body that was deflected within the step.

Speculative contacts cover the path that a body was expected to take. One that is knocked off it, fast, has none for
its new path, so the heart of each of its parts is cast along that path afterwards.
"""

from typing import Final

from physics.algebra import Quat, conjugate, rotate, small_turn
from physics.collision.aabb_tree import next_on_path
from physics.collision.broad_phase import may_meet
from physics.collision.distance import MISS
from physics.collision.raycast import cast
from physics.jit.kernels import helper, kernel
from physics.jit.values import Vec3, length, vec3
from physics.state import NONE, STATIC, Body, Collider, State

HEART_SHARE: Final = 0.5  # Of a part's inner radius: how near its heart may come to another surface.


@helper
def _heart(collider: Collider, center: Vec3, orientation: Quat) -> Vec3:
    return center + rotate(orientation, collider.offset + rotate(collider.orientation, collider.inner_center))


@helper
def _guard_part(state: State, body: Body, collider: Collider) -> None:
    start = _heart(collider, body.start_center, body.start_orientation)
    radius = HEART_SHARE * collider.inner_radius
    path = _heart(collider, body.center, body.orientation) - start
    if length(path) < radius:
        return
    tree, half = state.tree, vec3(radius, radius, radius)
    node = next_on_path(tree, 0, tree.count, start, path, half)
    while node < tree.count:
        other = state.colliders[tree[node].item]
        owner = state.bodies[other.body]
        if owner.gate == NONE and may_meet(state, collider.body, other.body):
            # The other is met where it ended up, so the start is moved along with it.
            origin = start
            if owner.motion_type != STATIC and not owner.frozen:
                before = owner.start_orientation
                origin = owner.center + rotate(owner.orientation, rotate(conjugate(before), start - owner.start_center))
            travel = _heart(collider, body.center, body.orientation) - origin
            share = cast(state, other, origin, travel, radius)[0] if length(travel) > radius else MISS
            if share < 1:
                body.center -= travel * (1 - share)
        node = next_on_path(tree, node + 1, tree.count, start, path, half)


@helper
def went_far(body: Body) -> bool:
    """Whether the last step may have taken the heart of one of its parts into something."""
    turn = length(small_turn(body.start_orientation, body.orientation))
    return length(body.center - body.start_center) + turn * body.reach >= HEART_SHARE * body.min_extent


@kernel
def clamp_motion(state: State) -> None:
    """A body that is stopped keeps its velocity: the next step's contact makes the bounce."""
    for place_in_awake in range(state.awake.count):
        if state.flagged[place_in_awake]:
            body = state.bodies[state.awake[place_in_awake]]
            for index in range(body.colliders.first, body.colliders.last):
                _guard_part(state, body, state.colliders[index])
