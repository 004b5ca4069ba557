"""A convex shape placed in the world, known by its support point and its support face in any direction."""

import math
from typing import Annotated, Final

from physics.algebra import Axes, Quat, axes_of, compose, longest_axis, rotate, signs, to_local, to_world, unit
from physics.collision.hulls import facing_face, farthest_vertex
from physics.jit.kernels import helper, inline
from physics.jit.rows import Array, Row
from physics.jit.values import Vec3, cross, dot, largest, length, vec3
from physics.state import BOX, CAPSULE, CYLINDER, HULL, PLANE, SPHERE, TRIANGLE, Collider, State

# A hull has at most 128 vertices, and clipping one face by another leaves at most the corners of both.
MOST_CORNERS: Final = 256
RIM_CORNERS: Final = 12  # They lie on the true rim, and one is always its deepest point.
_RIM: Final = tuple(
    (math.cos(math.tau * k / RIM_CORNERS), math.sin(math.tau * k / RIM_CORNERS)) for k in range(RIM_CORNERS)
)


class Convex(Row):
    """A collider, or one triangle of a mesh, at a pose in the world."""

    kind: int
    geometry: int  # For a triangle: its row.
    position: Vec3
    axes: Axes  # For a triangle: its corners, from `position`.
    size: Vec3
    radius: float
    inner_center: Vec3  # A point well inside, from `position`.
    axial_turn: float  # A cylinder's turn about its axis in the coming step.
    lean: Vec3  # The direction in which it is pulled, or zero.


class Polygon(Row):
    """One or two points, or a face whose corners run anticlockwise about its normal."""

    count: int
    normal: Vec3
    points: Annotated[Array[Vec3], MOST_CORNERS]


@inline
def place_collider(shape: Convex, collider: Collider, center: Vec3, orientation: Quat) -> None:
    """Fill `shape` from a collider whose body has this pose."""
    shape.kind = collider.kind
    shape.geometry = collider.geometry
    shape.size = collider.size
    shape.radius = collider.radius
    shape.position = center + rotate(orientation, collider.offset)
    shape.axes = axes_of(compose(orientation, collider.orientation))
    shape.inner_center = to_world(shape.axes, collider.inner_center)
    shape.axial_turn = 0.0
    shape.lean = vec3(0.0, 0.0, 0.0)


@helper
def place_triangle(state: State, shape: Convex, mesh: Convex, index: int) -> None:
    """Fill `shape` from one triangle of a placed mesh. It may be the `mesh` itself."""
    triangle = state.triangles[index]
    a = to_world(mesh.axes, state.vertices[triangle.a] * mesh.size)
    b = to_world(mesh.axes, state.vertices[triangle.b] * mesh.size)
    c = to_world(mesh.axes, state.vertices[triangle.c] * mesh.size)
    middle = (a + b + c) / 3
    shape.kind, shape.geometry, shape.radius, shape.inner_center = TRIANGLE, index, 0.0, vec3(0.0, 0.0, 0.0)
    shape.position, shape.axes = mesh.position + middle, Axes(a - middle, b - middle, c - middle)


@helper
def support(state: State, shape: Convex, direction: Vec3) -> Vec3:
    """Return the farthest point in a direction of the shape's core, which is the shape without its radius."""
    if shape.kind == SPHERE or shape.kind == PLANE:
        return shape.position
    axes, size = shape.axes, shape.size
    local = to_local(axes, direction)
    if shape.kind == TRIANGLE:
        return shape.position + (axes.x if local.x == largest(local) else axes.y if local.y > local.z else axes.z)
    point = signs(local) * size
    if shape.kind == CYLINDER:
        across = math.sqrt(local.x * local.x + local.z * local.z)
        scale = size.x / across if across > 1e-100 else 0.0
        point = vec3(local.x * scale, point.y, local.z * scale)
    elif shape.kind == HULL:
        point = farthest_vertex(state, state.polytopes[shape.geometry], local * size) * size
    return shape.position + to_world(axes, point)


@helper
def separation_along(state: State, a: Convex, b: Convex, normal: Vec3) -> float:
    """Return the separation along a normal. It is at most the signed distance, and equals it for the best normal."""
    return dot(support(state, b, -normal) - support(state, a, normal), normal) - a.radius - b.radius


@inline
def _hull_face(state: State, shape: Convex, local: Vec3) -> int:
    return facing_face(state, state.polytopes[shape.geometry], shape.size, local)


@helper
def face_normal(state: State, shape: Convex, direction: Vec3) -> Vec3:
    """Return the normal of the flat face that looks most nearly in a direction. Spheres and capsules have none."""
    axes = shape.axes
    if shape.kind == PLANE:
        return axes.y
    if shape.kind == HULL:
        return unit(
            to_world(axes, state.faces[_hull_face(state, shape, to_local(axes, direction))].normal / shape.size)
        )
    normal = axes.y
    if shape.kind == TRIANGLE:
        normal = unit(cross(axes.y - axes.x, axes.z - axes.x))
    elif shape.kind == BOX:
        normal = to_world(axes, longest_axis(to_local(axes, direction)))
    return normal if dot(normal, direction) > 0 else -normal


@helper
def on_outer_edge(state: State, shape: Convex, point: Vec3, side: Vec3, tolerance: float) -> bool:
    """Return whether a point of a triangle lies on an edge that is not internal, as seen from `side`."""
    a, b, c = shape.axes
    inner = state.triangles[shape.geometry].inner_edges >> (0 if dot(cross(b - a, c - a), side) > 0 else 3)
    found = False
    for start, end in ((a, b), (b, c), (c, a)):
        distance = length(cross(point - shape.position - start, unit(end - start)))
        found, inner = found or (inner & 1 == 0 and distance < tolerance), inner >> 1
    return found


@helper
def _cylinder_feature(shape: Convex, direction: Vec3, slop: float, face: Polygon) -> None:
    axis, radius = shape.axes.y, shape.size.x
    along = dot(axis, direction)
    across = direction - axis * along
    tilt = length(across)
    # Standing flat, it needs a point on the side to which it would tip.
    across += (shape.lean - axis * dot(shape.lean, axis)) * 1e-4
    deepest = unit(across) if length(across) > 1e-6 else shape.axes.x
    if tilt > abs(along):
        side = shape.position + (direction - axis * along) * (radius / tilt)
        face.count, face.points[0], face.points[1] = 2, side - axis * shape.size.y, side + axis * shape.size.y
        return
    face.normal, face.count = axis if along > 0 else -axis, 0
    middle, sideways = shape.position + face.normal * shape.size.y, cross(face.normal, deepest)
    for cosine, sine in _RIM:
        # The solver moves points in straight lines, so one that spins towards the ground would strike it.
        if radius * tilt * (shape.axial_turn * abs(sine) - (1 - cosine)) < 0.1 * slop:
            face.points[face.count] = middle + (deepest * cosine + sideways * sine) * radius
            face.count += 1


@helper
def support_feature(state: State, shape: Convex, direction: Vec3, slop: float, face: Polygon) -> None:
    """Fill `face` with the vertex, edge or face of the core that meets what lies in a direction."""
    axes, position, points = shape.axes, shape.position, face.points
    if shape.kind == SPHERE:
        face.count, points[0] = 1, position
    elif shape.kind == CAPSULE:
        face.count, points[0], points[1] = 2, position - axes.y * shape.size.y, position + axes.y * shape.size.y
    elif shape.kind == CYLINDER:
        _cylinder_feature(shape, direction, slop, face)
    elif shape.kind == BOX:
        local = to_local(axes, direction)
        axis = longest_axis(local)
        normal, first = axis * signs(local), vec3(axis.z, axis.x, axis.y)
        middle = position + to_world(axes, normal * shape.size)
        u, v = to_world(axes, first * shape.size), to_world(axes, cross(normal, first) * shape.size)
        face.count, face.normal = 4, to_world(axes, normal)
        points[0], points[1], points[2], points[3] = middle + u + v, middle - u + v, middle - u - v, middle + u - v
    elif shape.kind == HULL:
        chosen = state.faces[_hull_face(state, shape, to_local(axes, direction))]
        face.count = chosen.corners.last - chosen.corners.first
        face.normal = unit(to_world(axes, chosen.normal / shape.size))
        for corner in range(face.count):
            points[corner] = position + to_world(
                axes, state.vertices[state.corners[chosen.corners.first + corner]] * shape.size
            )
    else:
        face.count, face.normal = 3, face_normal(state, shape, direction)
        second = 1 if dot(cross(axes.y - axes.x, axes.z - axes.x), face.normal) > 0 else 2
        points[0], points[second], points[3 - second] = position + axes.x, position + axes.y, position + axes.z
