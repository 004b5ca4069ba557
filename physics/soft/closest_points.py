"""Closest points: of a particle or an element to a shape, and of elements to each other."""

import math

from physics.algebra import Axes, Quat, longest_axis, signs, to_local, to_world, unit, zero
from physics.collision.convex import Convex, place_collider, place_triangle
from physics.collision.distance import find_separation
from physics.jit.kernels import helper, inline
from physics.jit.rows import scratch
from physics.jit.values import Vec3, cross, dot, larger, largest, length, smaller, vec3
from physics.state import CAPSULE, CYLINDER, FAR, HULL, NONE, PLANE, SPHERE, TRIANGLE, Collider, State


@inline
def _clamp_share(value: float) -> float:
    return smaller(larger(value, 0.0), 1.0)


@inline
def closest_on_triangle(a: Vec3, b: Vec3, c: Vec3, point: Vec3) -> Vec3:
    """Return the barycentric weights of a triangle's closest point. With `c` at `b` it is a segment."""
    ab, ac, to_point = b - a, c - a, point - a
    bb, bc, cc, pb, pc = dot(ab, ab), dot(ab, ac), dot(ac, ac), dot(to_point, ab), dot(to_point, ac)
    area, s, t = bb * cc - bc * bc, pb * cc - pc * bc, pc * bb - pb * bc
    if s >= 0 and t >= 0 and s + t <= area and area > 1e-12 * bb * cc:
        return vec3(area - s - t, s, t) * (1 / area)
    s, t = _clamp_share(pb / (bb + 1e-300)), _clamp_share(pc / (cc + 1e-300))
    u = _clamp_share((pc - pb - bc + bb) / (bb - 2 * bc + cc + 1e-300))
    # Squared distances, less that to `a`.
    on_ab, on_ac = s * (s * bb - 2 * pb), t * (t * cc - 2 * pc)
    on_bc = bb - 2 * pb + u * (u * (bb - 2 * bc + cc) - 2 * (pc - pb - bc + bb))
    if on_ab <= min(on_ac, on_bc):
        return vec3(1 - s, s, 0.0)
    return vec3(1 - t, 0.0, t) if on_ac <= on_bc else vec3(0.0, 1 - u, u)


@inline
def closest_on_segments(a: Vec3, b: Vec3, c: Vec3, d: Vec3) -> tuple[float, float]:
    """Return how far along ab, and along cd, they come closest."""
    u, v, offset = b - a, d - c, c - a
    uu, uv, vv, on_u, on_v = dot(u, u) + 1e-300, dot(u, v), dot(v, v) + 1e-300, dot(offset, u), dot(offset, v)
    area = uu * vv - uv * uv
    per_uu, per_vv = 1 / uu, 1 / vv  # Ahead of need, so that no division waits on another.
    s = _clamp_share((on_u * vv - on_v * uv) / area) if area > 1e-9 * uu * vv else 0.5
    t = _clamp_share((s * uv - on_v) * per_vv)
    return _clamp_share((t * uv + on_u) * per_uu), t


@helper
def place_part(state: State, shape: Convex, collider: Collider, triangle: int, center: Vec3, turn: Quat) -> None:
    """Fill `shape` from a convex collider, or from one triangle of a mesh."""
    place_collider(shape, collider, center, turn)
    if triangle != NONE:
        place_triangle(state, shape, shape, triangle)


@helper
def _distance_to_hull(state: State, shape: Convex, local: Vec3) -> tuple[float, Vec3, bool]:
    """Return a point's distance by a hull's planes, the normal, and whether it may be closest to an edge instead."""
    faces, gap, normal, outside = state.polytopes[shape.geometry].faces, -FAR, zero(), 0
    shrink = vec3(1.0, 1.0, 1.0) / shape.size
    for index in range(faces.first, faces.last):
        face = state.faces[index]
        facing = face.normal * shrink
        height = dot(local - state.vertices[state.corners[face.corners.first]] * shape.size, facing) / length(facing)
        outside += height > 0
        if height > gap:
            gap, normal = height, facing
    return gap, unit(to_world(shape.axes, normal)), outside > 1


@helper
def element_distance(
    state: State, shape: Convex, a: Vec3, b: Vec3, c: Vec3, seed: Vec3, slop: float
) -> tuple[float, Vec3, Vec3]:
    """Return an element's separation from a shape, the normal out of that, and the element's closest point.

    Corners may repeat, to make a segment or a point.
    """
    own = scratch(Convex)
    own.kind = TRIANGLE
    own.position = a
    own.axes = Axes(zero(), b - a, c - a)
    own.radius = 0.0
    own.inner_center = zero()
    own.size, own.geometry = zero(), 0
    normal, gap, point = find_separation(state, own, shape, -seed, slop)
    return gap, -normal, point


@helper
def _distance_to_other(state: State, shape: Convex, point: Vec3) -> tuple[float, Vec3]:
    offset, axes, size = point - shape.position, shape.axes, shape.size
    if shape.kind == TRIANGLE:
        offset -= to_world(axes, closest_on_triangle(axes.x, axes.y, axes.z, offset))
        return length(offset), unit(offset if length(offset) > 1e-9 else cross(axes.y - axes.x, axes.z - axes.x))
    local = to_local(axes, offset)
    if shape.kind == HULL:
        gap, normal, is_by_edge = _distance_to_hull(state, shape, local)
        return element_distance(state, shape, point, point, point, normal, 1e-4)[:2] if is_by_edge else (gap, normal)
    if shape.kind == CYLINDER:
        # In the plane of its axis and the point, it is a box.
        across = math.sqrt(local.x * local.x + local.z * local.z)
        side = (axes.x * local.x + axes.z * local.z) / across if across > 1e-12 else axes.x
        local, axes, size = vec3(across, local.y, 0.0), Axes(side, axes.y, zero()), vec3(size.x, size.y, 2 * size.x)
    beyond = local - larger(smaller(local, size), -size)
    if length(beyond) > 1e-12:
        return length(beyond) - shape.radius, to_world(axes, beyond / length(beyond))
    if shape.kind == CAPSULE:
        return -shape.radius, axes.x
    depths = size - abs(local)
    return largest(-depths), to_world(axes, longest_axis(depths - largest(depths) - 1.0) * signs(local))


@inline
def point_distance(state: State, shape: Convex, point: Vec3) -> tuple[float, Vec3]:
    """Return a point's signed distance from a shape, and the normal out of that."""
    offset = point - shape.position
    if shape.kind == SPHERE:
        return length(offset) - shape.radius, unit(offset)
    if shape.kind == PLANE:
        return dot(offset, shape.axes.y), shape.axes.y
    return _distance_to_other(state, shape, point)
