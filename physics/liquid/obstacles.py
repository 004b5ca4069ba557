"""Lists the colliders near the awake liquid, where they are before and after a substep, in a tree of their own."""

from typing import Final

from physics.algebra import Axes, Quat, axes_of, compose, integrate_rotation, rotate, to_world, unit, zero
from physics.collision.aabb_tree import aabbs_overlap, build_tree
from physics.jit.kernels import helper, inline
from physics.jit.rows import clear, lane_of
from physics.jit.store import resize
from physics.jit.values import WIDTH, Vec3, cross, dot, larger, length, smaller, vec3, wide
from physics.liquid.layout import CoupledBody, Obstacle, Twist
from physics.liquid.twists import along, part, push_at
from physics.state import ABSENT, BOX, CYLINDER, DYNAMIC, HULL, KINEMATIC, NONE, PLANE, SPHERE, Body, Collider, State

ENDLESS: Final = 1e12  # Half the width of a plane's AABB.


@inline
def is_moving(body: Body) -> bool:
    return body.motion_type >= KINEMATIC and not body.frozen


@inline
def is_solid(state: State, collider: Collider) -> bool:
    """Return whether a row of `colliders` is one that liquid can meet."""
    if collider.body == NONE:
        return False
    body = state.bodies[collider.body]
    return body.motion_type != ABSENT and body.gate == NONE


@inline
def width_of(body: Body) -> float:
    """Return the middle one of a dynamic body's three sizes. Any other body counts as endless."""
    if body.motion_type != DYNAMIC or body.solid_volume == 0:
        return ENDLESS
    x, y, z = length(body.bulk[0]), length(body.bulk[1]), length(body.bulk[2])
    return 2 * max(min(x, y), min(max(x, y), z))


@helper
def aabb_of(collider: Collider, center: Vec3, orientation: Quat) -> tuple[Vec3, Vec3]:
    """Return the AABB of a collider whose body has this pose."""
    axes, position = axes_of(compose(orientation, collider.orientation)), center + rotate(orientation, collider.offset)
    if collider.kind == PLANE:
        low, high = zero() - ENDLESS, zero() + ENDLESS
        for axis in range(3):
            if abs(part(axes.y, axis)) > 1 - 1e-14:  # A level floor is no obstacle to what is above it.
                cut = along(axis, part(position, axis) - ENDLESS * part(axes.y, axis))
                low, high = (low, high + cut) if part(axes.y, axis) > 0 else (low + cut, high)
        return low - 1e-3, high + 1e-3  # More than such sums round by.
    half = to_world(Axes(abs(axes.x), abs(axes.y), abs(axes.z)), collider.half) + collider.radius
    middle = position + to_world(axes, collider.middle)
    return middle - half, middle + half


@helper
def predicted_pose(body: Body, share: float) -> tuple[Vec3, Quat]:
    """Return where a body will be after a share of the step, if no liquid pushes it."""
    if not is_moving(body):
        return body.center, body.orientation
    return body.center + body.travel * share, integrate_rotation(body.orientation, body.turn * share)


@helper
def couple(state: State, slot: int) -> int:
    """Return a body's row of `wet_bodies`. A new one is blank but for its velocity."""
    if state.wet_rows[slot] == NONE:
        resize(state.wet_bodies, state.wet_bodies.count + 1)
        state.wet_rows[slot] = state.wet_bodies.count - 1
        coupled, body = state.wet_bodies[state.wet_rows[slot]], state.bodies[slot]
        clear(coupled)
        coupled.body, coupled.puddle = slot, NONE
        if body.colliders.last - body.colliders.first == 1:
            collider = state.colliders[body.colliders.first]
            coupled.is_round, coupled.pivot = collider.kind <= CYLINDER, collider.offset
            coupled.axis = rotate(collider.orientation, vec3(0.0, 0.0 if collider.kind == SPHERE else 1.0, 0.0))
        if is_moving(body):
            coupled.velocity = coupled.start_velocity = Twist(body.velocity, body.spin)
    return state.wet_rows[slot]


@helper
def press_at(coupled: CoupledBody, point: Vec3, direction: Vec3) -> Twist:
    """Return the twist of a pressure that acts on a body from a point. The grid's steps would make a round one spin."""
    if not coupled.is_round:
        return push_at(point - coupled.center, direction)
    pivot, axis = rotate(coupled.orientation, coupled.pivot), rotate(coupled.orientation, coupled.axis)
    moment = cross(point - coupled.center - pivot, direction)
    return Twist(direction, cross(pivot, direction) + moment * dot(axis, axis) - axis * dot(moment, axis))


@helper
def uncouple_all(state: State) -> None:
    resize(state.wet_rows, state.bodies.count)
    state.wet_bodies.count = 0
    for slot in range(state.bodies.count):
        state.wet_rows[slot] = NONE


@helper
def _add_plane(state: State, obstacle: Obstacle, number: int, normal: Vec3, level: float) -> None:
    if number % WIDTH == 0:
        resize(state.obstacle_planes, state.obstacle_planes.count + 1)
        obstacle.planes.last = state.obstacle_planes.count
        clear(state.obstacle_planes[obstacle.planes.last - 1])
        state.obstacle_planes[obstacle.planes.last - 1].level = wide(ENDLESS)
    plane = lane_of(state.obstacle_planes[obstacle.planes.last - 1], number % WIDTH)
    plane.normal, plane.level = normal, level


@helper
def _add_planes(state: State, obstacle: Obstacle, collider: Collider) -> None:
    obstacle.planes.first = obstacle.planes.last = state.obstacle_planes.count
    if collider.kind == PLANE:
        _add_plane(state, obstacle, 0, vec3(0.0, 1.0, 0.0), 0.0)
    elif collider.kind == BOX:
        for side in range(6):
            _add_plane(state, obstacle, side, along(side // 2, side % 2 * 2.0 - 1), part(collider.size, side // 2))
    elif collider.kind == HULL:
        faces = state.polytopes[collider.geometry].faces
        for index in range(faces.first, faces.last):
            face = state.faces[index]
            normal = face.normal / collider.size
            normal, corner = normal / length(normal), state.vertices[state.corners[face.corners.first]] * collider.size
            _add_plane(state, obstacle, index - faces.first, normal, dot(normal, corner))


@helper
def _poses(state: State, slot: int, start: float, end: float, is_solved: bool) -> tuple[Vec3, Quat, Vec3, Quat]:
    """Return a body's poses at two shares of the step. Once the step `is_solved`, the second is where it really is."""
    body, row = state.bodies[slot], state.wet_rows[slot]
    is_free = row != NONE and state.wet_bodies[row].is_free
    if is_free:
        coupled = state.wet_bodies[row]
        if is_solved:
            return coupled.last_center, coupled.last_orientation, body.center, body.orientation
        return coupled.last_center, coupled.last_orientation, coupled.center, coupled.orientation
    if is_solved and is_moving(body):
        center = body.start_center + body.travel * start
        return center, integrate_rotation(body.start_orientation, body.turn * start), body.center, body.orientation
    last_center, last_orientation = predicted_pose(body, start)
    center, orientation = predicted_pose(body, end)
    return last_center, last_orientation, center, orientation


@helper
def _unspun(obstacle: Obstacle) -> Axes:
    """Return a round obstacle's last axes, without the turn that changes nothing. In that frame a path would cut in."""
    if obstacle.kind == SPHERE:
        return obstacle.axes
    y = obstacle.last_axes.y
    z = unit(cross(obstacle.axes.x, y))
    return Axes(cross(y, z), y, z) if abs(dot(obstacle.axes.x, y)) < 0.99 else obstacle.last_axes


@helper
def list_obstacles(state: State, start: float, end: float, is_solved: bool, margin: float) -> None:
    """List the colliders that come within a margin of the drops between two shares of the step."""
    state.obstacles.count = state.obstacle_planes.count = state.leaves.count = state.obstacle_tree.count = 0
    for index in range(state.colliders.count):
        collider = state.colliders[index]
        if not is_solid(state, collider):
            continue
        last_center, last_orientation, center, orientation = _poses(state, collider.body, start, end, is_solved)
        body, (low, high) = state.bodies[collider.body], aabb_of(collider, center, orientation)
        if is_moving(body):
            last_low, last_high = aabb_of(collider, last_center, last_orientation)
            cosine = dot(orientation.xyz, last_orientation.xyz) + orientation.w * last_orientation.w
            bulge = (1 - abs(cosine)) * body.reach  # How far an arc strays from its chord.
            low, high = smaller(low, last_low) - bulge, larger(high, last_high) + bulge
        if not aabbs_overlap(low - margin, high + margin, state.drops_low, state.drops_high):
            continue
        resize(state.obstacles, state.obstacles.count + 1)
        resize(state.leaves, state.obstacles.count)
        obstacle, leaf = state.obstacles[state.obstacles.count - 1], state.leaves[state.obstacles.count - 1]
        leaf.low, leaf.high = larger(low, state.drops_low - margin), smaller(high, state.drops_high + margin)
        leaf.item, obstacle.coupled = state.obstacles.count - 1, couple(state, collider.body)
        coupled = state.wet_bodies[obstacle.coupled]
        if not coupled.is_free:
            coupled.center, coupled.orientation = center, orientation
        obstacle.collider, obstacle.kind, obstacle.size = index, collider.kind, collider.size
        obstacle.radius, obstacle.layers, obstacle.collision_mask = collider.radius, body.layers, body.collision_mask
        obstacle.width = width_of(body)
        may_hold = body.motion_type != DYNAMIC or body.hollows.last > body.hollows.first
        obstacle.thickness = ENDLESS if collider.kind == PLANE else collider.inner_radius if may_hold else ENDLESS / 2
        obstacle.last_position = last_center + rotate(last_orientation, collider.offset)
        obstacle.position = center + rotate(orientation, collider.offset)
        obstacle.last_axes = axes_of(compose(last_orientation, collider.orientation))
        obstacle.axes = axes_of(compose(orientation, collider.orientation))
        if collider.kind <= CYLINDER:
            obstacle.last_axes = _unspun(obstacle)
        _add_planes(state, obstacle, collider)
    if state.obstacles.count > 0:
        resize(state.obstacle_tree, 2 * state.obstacles.count - 1)
        build_tree(state.obstacle_tree, 0, state.leaves)
