"""Searches a convex hull's vertices and faces, eight at a time.

The search is in float32, about the hull's own middle. What it finds is then read in float64.
"""

from physics.algebra import Axes, broadcast, to_world
from physics.jit.blocks import greatest, in_lane
from physics.jit.kernels import helper, inline
from physics.jit.rows import Span
from physics.jit.values import (
    WIDTH,
    Lanes,
    Vec3,
    cross,
    dot,
    if_positive,
    larger,
    lowest_bit,
    positive_bits,
    vec3,
    wide,
)
from physics.state import FAR, PolytopeRow, State


@inline
def block_count(rows: Span) -> int:
    """Return how many blocks hold a span's rows. The last is filled up with copies of the last row."""
    return (rows.last - rows.first + WIDTH - 1) >> 3


@inline
def _best_row(rows: Span, scores: Lanes, blocks: Lanes) -> int:
    """Return the row with the highest score, given each lane's best and the block that it is in."""
    lane = lowest_bit(~positive_bits(greatest(scores) - scores)) & (WIDTH - 1)
    return min(rows.first + WIDTH * int(in_lane(blocks, lane)) + lane, rows.last - 1)


@inline
def farthest_vertex(state: State, hull: PolytopeRow, direction: Vec3) -> Vec3:
    """Return the vertex that is farthest in a direction."""
    way, best, blocks, block = broadcast(direction), wide(-FAR), wide(0.0), wide(0.0)
    for index in range(hull.vertex_blocks, hull.vertex_blocks + block_count(hull.vertices)):
        reach = dot(state.hull_blocks[index], way)
        blocks, best, block = if_positive(reach - best, block, blocks), larger(reach, best), block + 1
    return state.vertices[_best_row(hull.vertices, best, blocks)]


@helper
def facing_face(state: State, hull: PolytopeRow, scale: Vec3, direction: Vec3) -> int:
    """Return the face of a scaled hull that looks most nearly in a direction."""
    way, shrink = broadcast(direction), broadcast(vec3(scale.y * scale.z, scale.z * scale.x, scale.x * scale.y))
    shrink /= shrink.x + shrink.y + shrink.z
    best, blocks, block = wide(-FAR), wide(0.0), wide(0.0)
    for index in range(hull.normal_blocks, hull.normal_blocks + block_count(hull.faces)):
        # The sine tells small angles apart, which in float32 the cosine cannot.
        normal = state.hull_blocks[index] * shrink
        across = cross(normal, way)
        score = if_positive(dot(normal, way), -dot(across, across) / dot(normal, normal), -FAR)
        blocks, best, block = if_positive(score - best, block, blocks), larger(score, best), block + 1
    return _best_row(hull.faces, best, blocks)


@helper
def hull_bounds(state: State, hull: PolytopeRow, axes: Axes) -> tuple[Vec3, Vec3]:
    """Return the middle and the half extents of a hull's AABB, once it is transformed by `axes`."""
    wide_axes, far = Axes(broadcast(axes.x), broadcast(axes.y), broadcast(axes.z)), wide(-FAR)
    up = down = vec3(far, far, far)
    for index in range(hull.vertex_blocks, hull.vertex_blocks + block_count(hull.vertices)):
        corner = to_world(wide_axes, state.hull_blocks[index])
        up, down = larger(up, corner), larger(down, -corner)
    above = vec3(greatest(up.x), greatest(up.y), greatest(up.z))
    below = vec3(greatest(down.x), greatest(down.y), greatest(down.z))
    return to_world(axes, hull.middle) + (above - below) / 2, (above + below) / 2


@helper
def hull_radius(state: State, hull: PolytopeRow, scale: Vec3, center: Vec3) -> float:
    """Return how far a scaled hull reaches from a point."""
    square, offset, stretch = wide(0.0), broadcast(hull.middle * scale - center), broadcast(scale)
    for index in range(hull.vertex_blocks, hull.vertex_blocks + block_count(hull.vertices)):
        corner = state.hull_blocks[index] * stretch + offset
        square = larger(square, dot(corner, corner))
    return float(greatest(square) ** 0.5)
