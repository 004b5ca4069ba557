"""Finds the first obstacle on a drop's path. Each is met in its own frame, so a moving wall is tight too."""

import math
from typing import Final

from physics.algebra import broadcast, to_local, unit, zero
from physics.collision.aabb_tree import next_in_aabb
from physics.jit.blocks import greatest
from physics.jit.kernels import helper, inline
from physics.jit.rows import Row, lane_of
from physics.jit.values import Vec3, cross, dot, larger, length, lowest_bit, positive_bits, smaller, vec3
from physics.liquid.layout import LiquidGrid, Obstacle
from physics.state import CAPSULE, CYLINDER, FAR, MESH, NONE, State

MISS: Final = 2.0
MOST_STEPS: Final = 8
LEAST_WIDTH: Final = 2.2  # In cells. A dynamic body that is narrower is left to `specks.py`.
INFLATION: Final = 0.005  # In cells. Solids are so much larger to a liquid, which closes the seams between them.


class Hit(Row):
    """Where a path first enters an obstacle, in that obstacle's frame."""

    obstacle: int  # NONE for a miss.
    share: float  # Of the path.
    normal: Vec3
    level: float  # The surface is where normal·point is this.
    start: Vec3
    end: Vec3


@inline
def meets(grid: LiquidGrid, obstacle: Obstacle) -> bool:
    """Return whether an obstacle is wide enough for a grid, and their layers let them collide."""
    is_wide = obstacle.width >= LEAST_WIDTH * grid.cell
    return is_wide and grid.layers & obstacle.collision_mask != 0 and obstacle.layers & grid.collision_mask != 0


@inline
def distance_from(state: State, obstacle: Obstacle, point: Vec3) -> tuple[float, Vec3]:
    """Return a point's signed distance from a convex obstacle, and its gradient. Edges count as mitred."""
    if obstacle.kind <= CAPSULE:
        half = obstacle.size.y if obstacle.kind == CAPSULE else 0.0
        way = vec3(point.x, point.y - min(max(point.y, -half), half), point.z)
        return length(way) - obstacle.radius, unit(way)
    if obstacle.kind == CYLINDER:
        way = vec3(point.x, 0.0, point.z)
        side, cap = length(way) - obstacle.size.x, abs(point.y) - obstacle.size.y
        return (side, unit(way)) if side > cap else (cap, vec3(0.0, math.copysign(1.0, point.y), 0.0))
    best, row, lane, place = -FAR, obstacle.planes.first, 0, broadcast(point)
    for index in range(obstacle.planes.first, obstacle.planes.last):
        planes = state.obstacle_planes[index]
        distances = dot(planes.normal, place) - planes.level
        most = greatest(distances)
        if most > best:
            best, row, lane = most, index, lowest_bit(~positive_bits(most - distances))
    plane = lane_of(state.obstacle_planes[row], lane % 8)
    return dot(plane.normal, point) - plane.level, plane.normal


@inline
def _note(hit: Hit, number: int, share: float, normal: Vec3, level: float, start: Vec3, end: Vec3) -> None:
    if share < hit.share:
        hit.obstacle, hit.share, hit.normal, hit.level, hit.start, hit.end = number, share, normal, level, start, end


@helper
def _cast_at_convex(state: State, number: int, start: Vec3, end: Vec3, margin: float, hit: Hit) -> None:
    """Advance by Newton's method, which never overshoots on a convex distance."""
    obstacle, share, way = state.obstacles[number], 0.0, end - start
    for step in range(MOST_STEPS):
        point = start + way * share
        distance, normal = distance_from(state, obstacle, point)
        gap, closing = distance - margin, -dot(normal, way)
        if gap - closing * (1 - share) >= 0:
            return
        if gap < 0.01 * margin or step == MOST_STEPS - 1:
            _note(hit, number, share if step > 0 else min(gap, 0.0), normal, dot(normal, point) - distance, start, end)
            return
        share += gap / closing


@inline
def corners_of(state: State, obstacle: Obstacle, node: int) -> tuple[Vec3, Vec3, Vec3]:
    """Return the triangle at a leaf of a mesh's tree, in the obstacle's frame."""
    triangle, size = state.triangles[state.mesh_nodes[node].item], obstacle.size
    return state.vertices[triangle.a] * size, state.vertices[triangle.b] * size, state.vertices[triangle.c] * size


@helper
def _cast_at_mesh(state: State, number: int, start: Vec3, end: Vec3, margin: float, hit: Hit) -> None:
    obstacle = state.obstacles[number]
    nodes = state.meshes[state.colliders[obstacle.collider].geometry]
    low, high = (smaller(start, end) - 2 * margin) / obstacle.size, (larger(start, end) + 2 * margin) / obstacle.size
    node = next_in_aabb(state.mesh_nodes, nodes.first, nodes.last, low, high)
    while node < nodes.last:
        a, b, c = corners_of(state, obstacle, node)
        face = unit(cross(b - a, c - a))
        normal = face if dot(face, start - a) > 0 else -face
        before, after = dot(normal, start - a), dot(normal, end - a)
        if after < min(margin, before):
            is_within = False
            # A flat path may come within the margin over one triangle, and cross the next.
            for height in (margin, 0.0):
                share = min(max((before - height) / (before - after), 0.0), 1.0)
                point, inside = start + (end - start) * share, FAR
                for one, other in ((a, b), (b, c), (c, a)):
                    inside = min(inside, dot(cross(unit(other - one), point - one), face))
                if inside > -0.1 * margin and not is_within:
                    is_within = True
                    _note(hit, number, share, normal, dot(normal, a), start, end)
        node = next_in_aabb(state.mesh_nodes, node + 1, nodes.last, low, high)


@helper
def cast_drop(state: State, grid: LiquidGrid, start: Vec3, end: Vec3, is_still: bool, hit: Hit) -> None:
    """Fill `hit` for a path through the substep or, if it `is_still`, among the obstacles as they are after it."""
    margin, tree = INFLATION * grid.cell, state.obstacle_tree
    hit.obstacle, hit.share, hit.normal = NONE, MISS, zero()
    low, high = smaller(start, end) - 2 * margin, larger(start, end) + 2 * margin
    leaf = next_in_aabb(tree, 0, tree.count, low, high)
    while leaf < tree.count:
        number = tree[leaf].item
        obstacle = state.obstacles[number]
        if meets(grid, obstacle):
            if is_still:
                before = to_local(obstacle.axes, start - obstacle.position)
            else:
                before = to_local(obstacle.last_axes, start - obstacle.last_position)
            after = to_local(obstacle.axes, end - obstacle.position)
            if obstacle.kind == MESH:
                _cast_at_mesh(state, number, before, after, margin, hit)
            else:
                _cast_at_convex(state, number, before, after, margin, hit)
        leaf = next_in_aabb(tree, leaf + 1, tree.count, low, high)
