"""Casts rays and spheres against colliders."""

from typing import Final

from physics.algebra import Axes, rotate, to_local, unit
from physics.collision.aabb_tree import next_on_path
from physics.collision.convex import Convex, place_collider, place_triangle
from physics.collision.distance import MISS, find_separation, time_of_impact
from physics.jit.kernels import helper, kernel
from physics.jit.rows import scratch
from physics.jit.values import Vec3, cross, length, vec3
from physics.state import ABSENT, MESH, NONE, PLANE, SPHERE, Collider, State

RAY_LENGTH: Final = 1e6


@helper
def _cast_at_convex(
    state: State, point: Convex, shape: Convex, travel: Vec3, radius: float, slop: float
) -> tuple[float, Vec3]:
    normal, gap, _point = find_separation(
        state, point, shape, unit(shape.position + shape.inner_center - point.position), slop
    )
    if gap <= 1e-4 * slop:
        return MISS, normal
    return time_of_impact(state, point, shape, travel, min(radius, 0.99 * gap), slop)


@helper
def cast_sphere(state: State, collider: Collider, origin: Vec3, travel: Vec3, radius: float) -> tuple[float, Vec3]:
    """Return the share of its way at which a sphere hits a collider, or MISS, and the normal into the collider.

    A sphere that starts within it misses, and one that starts nearer than its radius shrinks to fit.
    """
    point, shape, body = scratch(Convex), scratch(Convex), state.bodies[collider.body]
    none = vec3(0.0, 0.0, 0.0)
    point.kind, point.position, point.size, point.radius, point.inner_center = SPHERE, origin, none, 0.0, none
    point.axes = Axes(vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0))
    place_collider(shape, collider, body.center, body.orientation)
    if collider.kind != MESH:
        return _cast_at_convex(state, point, shape, travel, radius, collider.slop)
    triangle, nodes, best, best_normal = scratch(Convex), state.meshes[collider.geometry], MISS, none
    start, path = to_local(shape.axes, origin - shape.position) / shape.size, to_local(shape.axes, travel) / shape.size
    half = vec3(1.0, 1.0, 1.0) * (radius + 1e-3 * collider.slop) / shape.size
    node = next_on_path(state.mesh_nodes, nodes.first, nodes.last, start, path, half)
    while node < nodes.last:
        place_triangle(state, triangle, shape, state.mesh_nodes[node].item)
        share, normal = _cast_at_convex(state, point, triangle, travel, radius, collider.slop)
        if share < best:
            best, best_normal = share, normal
        node = next_on_path(state.mesh_nodes, node + 1, nodes.last, start, path, half)
    return best, best_normal


@helper
def _is_tank(state: State, slot: int) -> bool:
    found = False
    for index in range(state.liquids.count):
        found |= state.liquids[index].body == slot
    return found


@kernel
def cast_ray(state: State) -> None:
    """Answer the query with the first body on its ray or NONE, the distance, and the surface's normal in `direction`.

    It tries every collider, since the tree is not up to date after an edit, and a query must change nothing.
    """
    query = state.queries[0]
    direction, query.index, query.distance = query.direction, NONE, RAY_LENGTH
    for index in range(state.colliders.count):
        collider = state.colliders[index]
        if collider.body == NONE:
            continue
        body = state.bodies[collider.body]
        middle = body.center + rotate(body.orientation, collider.offset + rotate(collider.orientation, collider.middle))
        passes_by = length(cross(middle - query.origin, direction)) > length(collider.half) + collider.radius
        if body.motion_type == ABSENT or body.gate != NONE or (passes_by and collider.kind != PLANE):
            continue
        share, normal = cast_sphere(state, collider, query.origin, direction * query.distance, 0.0)
        if share <= 1 and not (query.through_glass and _is_tank(state, collider.body)):
            query.index, query.distance, query.direction = collider.body, share * query.distance, -normal
