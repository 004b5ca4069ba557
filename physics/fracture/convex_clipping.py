"""Clips convex polyhedra by planes. Each vertex is classed once for each plane, so that faces agree on it."""

from typing import Final

from physics.algebra import unit, zero
from physics.fracture.scratch import MOST_FACES, MOST_VERTICES, NOTHING, Chunk, CuttingScratch, Polyhedron
from physics.jit.kernels import helper
from physics.jit.store import resize
from physics.jit.values import Vec3, cross, dot, larger, smaller, vec3

WHOLE, CUT, GONE = range(3)
_FAR: Final = 1e300


@helper
def perpendicular_to(normal: Vec3) -> Vec3:
    return unit(cross(normal, vec3(1.0, 0.0, 0.0) if abs(normal.x) < 0.7 else vec3(0.0, 1.0, 0.0)))


@helper
def load_chunk(work: CuttingScratch, chunk: Chunk, solid: Polyhedron) -> None:
    """Copy a chunk out of the tables, to be clipped."""
    solid.vertex_count, solid.side_count = chunk.vertices.last - chunk.vertices.first, 0
    for index in range(solid.vertex_count):
        solid.vertices[index] = work.vertices[chunk.vertices.first + index]
    start = work.sides[chunk.sides.first].corners.first
    for index in range(chunk.sides.first, chunk.sides.last):
        solid.sides[solid.side_count] = work.sides[index]
        corners = solid.sides[solid.side_count].corners
        for corner in range(corners.first, corners.last):
            solid.corners[corner - start] = work.corners[corner] - chunk.vertices.first
        corners.first = corners.first - start
        corners.last = corners.last - start
        solid.side_count = solid.side_count + 1


@helper
def store_chunk(work: CuttingScratch, solid: Polyhedron, chunk: Chunk) -> None:
    """Append a polyhedron to the tables as a chunk's, and find its AABB and inner sphere."""
    vertex, side, corner = work.vertices.count, work.sides.count, work.corners.count
    resize(work.vertices, vertex + solid.vertex_count)
    resize(work.sides, side + solid.side_count)
    resize(work.corners, corner + solid.sides[solid.side_count - 1].corners.last)
    chunk.vertices.first, chunk.vertices.last = vertex, work.vertices.count
    chunk.sides.first, chunk.sides.last = side, work.sides.count
    low, high, mean = solid.vertices[0], solid.vertices[0], zero()
    for index in range(solid.vertex_count):
        point = work.vertices[vertex + index] = solid.vertices[index]
        low, high, mean = smaller(low, point), larger(high, point), mean + point / solid.vertex_count
    volume, moment = 1e-300, zero()
    for index in range(solid.side_count):
        work.sides[side + index] = solid.sides[index]
        corners = work.sides[side + index].corners
        a = b = solid.vertices[solid.corners[corners.first]] - mean
        for place in range(corners.first, corners.last):
            work.corners[corner + place] = vertex + solid.corners[place]
            c = solid.vertices[solid.corners[place]] - mean
            share = dot(a, cross(b, c))
            volume, moment, b = volume + share, moment + (a + b + c) * (share / 4), c
        corners.first, corners.last = corners.first + corner, corners.last + corner
    chunk.low, chunk.high, chunk.inner_center, chunk.inner_radius = low, high, mean + moment / volume, _FAR
    for index in range(solid.side_count):
        chunk.inner_radius = min(
            chunk.inner_radius, solid.sides[index].level - dot(solid.sides[index].normal, chunk.inner_center)
        )


@helper
def _crossing(solid: Polyhedron, kept: Polyhedron, inner: int, outer: int, first_new: int) -> int:
    """Return the vertex at which an edge crosses the plane. The face on its other side may have made it already."""
    key = inner * MOST_VERTICES + outer
    for index in range(first_new, kept.vertex_count):
        if kept.renumbered[index] == key:
            return index
    index, start = kept.vertex_count, solid.vertices[inner]
    share = solid.heights[inner] / (solid.heights[inner] - solid.heights[outer])
    kept.vertices[index], kept.renumbered[index] = start + (solid.vertices[outer] - start) * share, key
    kept.heights[index], kept.vertex_count = 0.0, index + 1
    return index


@helper
def _cap(kept: Polyhedron, normal: Vec3, first: int) -> int:
    """List the vertices that lie in the plane, in order around their mean. Return where the list ends."""
    last, mean = first, zero()
    for index in range(kept.vertex_count):
        if kept.heights[index] == 0:
            kept.corners[last], last, mean = index, last + 1, mean + kept.vertices[index]
    mean, u = mean / max(last - first, 1), perpendicular_to(normal)
    for place in range(first, last):
        vertex = kept.corners[place]
        x, y = dot(kept.vertices[vertex] - mean, u), dot(kept.vertices[vertex] - mean, cross(normal, u))
        lean = x / (abs(x) + abs(y) + 1e-300)
        bearing = kept.heights[vertex] = 1 - lean if y > 0 else 3 + lean  # It grows with the angle.
        while place > first and kept.heights[kept.corners[place - 1]] > bearing:
            kept.corners[place], place = kept.corners[place - 1], place - 1
        kept.corners[place] = vertex
    return last


@helper
def clip_polyhedron(solid: Polyhedron, kept: Polyhedron, normal: Vec3, level: float, tolerance: float) -> int:
    """Clip a polyhedron by a plane, and return WHOLE, CUT or GONE. Only for CUT does `kept` hold what is left."""
    lowest, highest = _FAR, -_FAR
    for index in range(solid.vertex_count):
        height = dot(solid.vertices[index], normal) - level
        solid.heights[index] = height if abs(height) > tolerance else 0.0
        lowest, highest = min(lowest, height), max(highest, height)
    if highest <= tolerance or solid.side_count == MOST_FACES:
        return WHOLE
    if lowest >= -tolerance:
        return GONE
    kept.vertex_count = kept.side_count = 0
    for index in range(solid.vertex_count):
        solid.renumbered[index] = kept.vertex_count if solid.heights[index] <= 0 else NOTHING
        kept.vertices[kept.vertex_count], kept.heights[kept.vertex_count] = solid.vertices[index], solid.heights[index]
        kept.vertex_count += solid.heights[index] <= 0
    first_new, count = kept.vertex_count, 0
    for index in range(solid.side_count):
        corners, first, remains = solid.sides[index].corners, count, False
        previous = solid.corners[corners.last - 1]
        for place in range(corners.first, corners.last):
            vertex = solid.corners[place]
            before, height = solid.heights[previous], solid.heights[vertex]
            if before * height < 0:
                inner, outer = (previous, vertex) if before < 0 else (vertex, previous)
                kept.corners[count], count = _crossing(solid, kept, inner, outer, first_new), count + 1
            if height <= 0:
                kept.corners[count], count = solid.renumbered[vertex], count + 1
            previous, remains = vertex, remains or height < 0
        if not remains:
            count = first
            continue
        kept.sides[kept.side_count] = solid.sides[index]
        corners, kept.side_count = kept.sides[kept.side_count].corners, kept.side_count + 1
        corners.first, corners.last = first, count
    side = kept.sides[kept.side_count]
    side.normal, side.level, side.is_cut = normal, level, True
    side.corners.first, side.corners.last = count, _cap(kept, normal, count)
    kept.side_count += side.corners.last - count > 2
    return CUT
