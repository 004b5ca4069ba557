"""Finds the field's surface as a closed mesh, by surface nets (Gibson, 1998): a vertex in each cube that it crosses."""

from physics.algebra import unit, zero
from physics.jit.blocks import in_lane
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import lane_of, scratch
from physics.jit.store import resize
from physics.jit.values import Vec3, lowest_bit, positive_bits, vec3
from physics.liquid.surface.layout import FREE, FROTH, LEVEL, NORMAL, POSITION, Block, Point, SurfaceWork


@inline
def vector_in(point: Point, first: int) -> Vec3:
    """Return three lanes of a point."""
    return vec3(lane_of(point, first).value, lane_of(point, first + 1).value, lane_of(point, first + 2).value)


@inline
def set_point(point: Point, position: Vec3, normal: Vec3, froth: float, free: float) -> None:
    for first, vector in ((POSITION, position), (NORMAL, normal)):
        lane_of(point, first).value, lane_of(point, first + 1).value = vector.x, vector.y
        lane_of(point, first + 2).value = vector.z
    lane_of(point, FROTH).value, lane_of(point, FREE).value = froth, free


@inline
def is_free(work: SurfaceWork, index: int) -> bool:
    """Return whether a vertex lies against no wall."""
    return bool(lane_of(work.points[index], FREE).value > 0)


@inline
def add_triangle(work: SurfaceWork, a: int, b: int, c: int) -> None:
    resize(work.triangles, work.triangles.count + 1)
    triangle = work.triangles[work.triangles.count - 1]
    triangle.a, triangle.b, triangle.c = a, b, c


@inline
def _holder(work: SurfaceWork, block: Block, x: int, y: int, z: int) -> Block:
    """Return the block with a node, which is counted from this block's first and may lie just outside it."""
    return work.blocks[block.near[13 + (x >> 3) + 3 * (y >> 3) + 9 * (z >> 3)]]


@inline
def _inside_bits(work: SurfaceWork, block: Block, y: int, z: int) -> int:
    """Return a bit for each of nine nodes along X that is in the liquid."""
    row = 8 * (z & 7) + (y & 7)
    own, after = _holder(work, block, 0, y, z).rows[row].value, _holder(work, block, 8, y, z).rows[row].value
    return positive_bits(own - LEVEL) | (positive_bits(after - LEVEL) & 1) << 8


@helper
def _add_vertex(work: SurfaceWork, number: int, x: int, y: int, z: int) -> None:
    """Put a vertex at the mean of the points where the surface crosses a cube's edges."""
    index, block, corners = work.vertices.count, work.blocks[number], scratch(Point)
    resize(work.vertices, index + 1)
    resize(work.points, index + 1)
    vertex, strongest = work.vertices[index], 0.0
    vertex.block, vertex.cube, vertex.inside = number, 64 * z + 8 * y + x, 0
    block.vertices[vertex.cube] = index
    for link in range(6):
        vertex.links[link] = index
    for corner in range(8):
        i, j, k = x + (corner & 1), y + (corner >> 1 & 1), z + (corner >> 2)
        row = lane_of(_holder(work, block, i, j, k).rows[8 * (k & 7) + (j & 7)], i & 7)
        lane_of(corners, corner).value = row.value - LEVEL
        vertex.inside |= (row.value > LEVEL) << corner
        if row.value > strongest:
            strongest, vertex.owner = row.value, int(row.owner)
    place, slope, crossings = zero(), zero(), 0
    for corner in range(8):
        at, value = vec3(corner & 1, corner >> 1 & 1, corner >> 2), in_lane(corners.value, corner)
        slope += (at - 0.5) * value
        for bit in (1, 2, 4):
            if corner & bit == 0 and (vertex.inside >> corner ^ vertex.inside >> (corner | bit)) & 1:
                share = value / (value - in_lane(corners.value, corner | bit))
                place, crossings = place + at + vec3(bit & 1, bit >> 1 & 1, bit >> 2) * share, crossings + 1
    place = place / crossings + vec3(8 * block.x + x, 8 * block.y + y, 8 * block.z + z)
    set_point(work.points[index], place * work.pitch, unit(-slope), 0.0, 1.0)


@kernel
def find_vertices(work: SurfaceWork) -> None:
    """Put a vertex in each cube that has corners both in the liquid and out of it."""
    work.vertices.count = work.points.count = 0
    for number in range(1, work.blocks.count):
        block = work.blocks[number]
        for z in range(8):
            a, b = _inside_bits(work, block, 0, z), _inside_bits(work, block, 0, z + 1)
            for y in range(8):
                c, d = _inside_bits(work, block, y + 1, z), _inside_bits(work, block, y + 1, z + 1)
                some, every = a | b | c | d, a & b & c & d
                crossed, a, b = (some | some >> 1) & ~(every & every >> 1) & 255, c, d
                while crossed:
                    _add_vertex(work, number, lowest_bit(crossed), y, z)
                    crossed &= crossed - 1


@inline
def _vertex_before(work: SurfaceWork, index: int, axes: int) -> int:
    """Return the vertex of the cube that comes before a vertex's own along some axes, given as bits."""
    vertex = work.vertices[index]
    x, y, z = (vertex.cube & 7) - (axes & 1), (vertex.cube >> 3 & 7) - (axes >> 1 & 1), (vertex.cube >> 6) - (axes >> 2)
    return _holder(work, work.blocks[vertex.block], x, y, z).vertices[64 * (z & 7) + 8 * (y & 7) + (x & 7)]


@inline
def _link(work: SurfaceWork, earlier: int, later: int, axis: int) -> None:
    work.vertices[earlier].links[2 * axis + 1], work.vertices[later].links[2 * axis] = later, earlier


@kernel
def join_vertices(work: SurfaceWork) -> None:
    """Join the four vertices around each edge that the surface crosses."""
    work.triangles.count = 0
    for a in range(work.vertices.count):
        inside = work.vertices[a].inside
        for axis in range(3):
            if (inside ^ inside >> (1 << axis)) & 1:
                u, v = (axis + 1) % 3, (axis + 2) % 3
                b, d = _vertex_before(work, a, 1 << u), _vertex_before(work, a, 1 << v)
                c = _vertex_before(work, a, 1 << u | 1 << v)
                for earlier, later, along in ((b, a, u), (c, d, u), (d, a, v), (c, b, v)):
                    _link(work, earlier, later, along)
                if inside & 1 == 0:
                    b, d = d, b
                add_triangle(work, a, b, c)
                add_triangle(work, a, c, d)
