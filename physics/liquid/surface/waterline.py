"""Draws a clean line where the free surface meets a wall. The grid alone would leave steps there."""

from physics.algebra import unit, zero
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import Table
from physics.jit.values import dot
from physics.liquid.surface.layout import NORMAL, POSITION, Point, SurfaceWork
from physics.liquid.surface.nets import is_free, set_point, vector_in
from physics.liquid.surface.walls import GAP, SAME_WALL, keep_inside


@helper
def _draw_waterline(work: SurfaceWork, index: int) -> None:
    """Bring a vertex on a wall in line with the free ones beside it, so that the surface runs straight to the wall."""
    vertex, point = work.vertices[index], work.points[index]
    own, into = vector_in(point, POSITION), vertex.into
    beside, crossing, normal, count = zero(), zero(), zero(), 0
    for link in range(6):
        other = vertex.links[link]
        if is_free(work, other):
            place = vector_in(work.points[other], POSITION)
            clearance = max(dot(own - place, into), GAP)
            crossing += place + (own - place) * (clearance / (clearance + max(vertex.sunk, 0.0)))
            beside, normal, count = beside + place, normal + vector_in(work.points[other], NORMAL), count + 1
    if count > 0:
        crossing, normal = crossing / count, unit(normal)
        along, crossing = normal - into * dot(normal, into), crossing + into * dot(own - crossing, into)
        set_point(point, crossing + along * dot(along, beside / count - crossing), normal, 0.0, 0.0)
        vertex.is_waterline = True


@inline
def _follow_waterline(work: SurfaceWork, index: int, source: Table[Point], target: Table[Point]) -> None:
    """Keep a vertex that lies on a wall, next to a waterline, among its neighbours. It would else stick out."""
    vertex, summed, count, is_next = work.vertices[index], zero(), 0, False
    for link in range(0 if is_free(work, index) else 6):
        other = vertex.links[link]
        if other != index and dot(work.vertices[other].into, vertex.into) > SAME_WALL:
            summed, count = summed + vector_in(source[other], POSITION), count + 1
            is_next |= work.vertices[other].is_waterline
    if is_next:
        set_point(target[index], keep_inside(work, vertex.owner, summed / count)[0], vertex.into, 0.0, 0.0)


@helper
def _smooth_waterline(work: SurfaceWork, source: Table[Point], target: Table[Point]) -> None:
    """Move each vertex of a waterline to the mean of those within two links of it, on the same wall."""
    for index in range(work.vertices.count):
        vertex = work.vertices[index]
        if not vertex.is_waterline:
            _follow_waterline(work, index, source, target)
            continue
        summed, count = source[index].value, 1
        for link in range(6):
            between = vertex.links[link]
            for onward in range(7 * (between != index)):
                other = between if onward == 6 else work.vertices[between].links[onward]
                if work.vertices[other].is_waterline and dot(work.vertices[other].into, vertex.into) > SAME_WALL:
                    summed, count = summed + source[other].value, count + 1
        target[index].value = summed / count


@kernel
def finish_waterlines(work: SurfaceWork) -> None:
    """Line up the vertices on walls with the free ones beside them, and smooth that line."""
    count = work.vertices.count
    for index in range(count):
        if not is_free(work, index):
            _draw_waterline(work, index)
    _smooth_waterline(work, work.points, work.spare_points)
    _smooth_waterline(work, work.spare_points, work.points)
    for index in range(count):
        vertex, point = work.vertices[index], work.points[index]
        if vertex.is_waterline:
            # Smoothing cuts across a round wall, so it is pushed back on to that.
            position, _ = keep_inside(work, vertex.owner, vector_in(point, POSITION) + vertex.into * (5 * GAP))
            set_point(point, position, unit(vector_in(point, NORMAL)), 0.0, 1.0)
