"""What a convex cell holds of a triangle mesh: the triangles within it, and a face wherever a side cuts the solid.

A face is made of trapezoids between the edges of the section, each laid as many times as the edges wind around it.
That needs no topology, so it is exact for any closed surface, with holes in its sections or crossing itself.
"""

from physics.fracture.convex_clipping import perpendicular_to
from physics.fracture.scratch import MOST_FACES, NOTHING, Cell, CuttingScratch, Edge, Polyhedron, SectionPolygon, Side
from physics.jit.kernels import helper
from physics.jit.rows import scratch
from physics.jit.store import append, resize
from physics.jit.values import Vec3, cross, dot, larger, smaller, vec3


@helper
def add_triangle(
    work: CuttingScratch, a: int, b: int, c: int, density: float, mesh: int, source: int, fragment: int
) -> None:
    resize(work.triangles, work.triangles.count + 1)
    triangle = work.triangles[work.triangles.count - 1]
    triangle.corners[0], triangle.corners[1], triangle.corners[2] = a, b, c
    triangle.density, triangle.mesh, triangle.source, triangle.fragment = density, mesh, source, fragment


@helper
def _add_within(work: CuttingScratch, cell: Cell, outline: SectionPolygon, own: Vec3, mesh: int, source: int) -> None:
    """Clip an outline to the cell's planes, but for the one with the normal `own`, and add what is left."""
    spare = scratch(SectionPolygon)
    for index in range(cell.planes.first, cell.planes.last):
        plane = work.planes[index]
        if dot(plane.normal - own, plane.normal - own) == 0:
            continue
        spare.count, previous = 0, outline.points[outline.count - 1]
        before = dot(previous, plane.normal) - plane.level
        for corner in range(min(outline.count, MOST_FACES // 2)):
            point = outline.points[corner]
            height = dot(point, plane.normal) - plane.level
            if (before > 0) != (height > 0):
                spare.points[spare.count] = previous + (point - previous) * (before / (before - height))
                spare.count += 1
            spare.points[spare.count] = point
            spare.count += height <= 0
            previous, before = point, height
        if spare.count < 3:
            return
        outline, spare = spare, outline
    first = work.vertices.count
    resize(work.vertices, first + outline.count)
    for corner in range(outline.count):
        work.vertices[first + corner] = outline.points[corner]
        if corner > 1:
            add_triangle(
                work, first, first + corner - 1, first + corner, work.meshes[mesh].density, mesh, source, NOTHING
            )


@helper
def add_outer_surface(work: CuttingScratch, cell: Cell, mesh: int) -> None:
    """Add the parts of a mesh's own triangles that are within a cell."""
    outline, clusters = scratch(SectionPolygon), work.meshes[mesh].clusters
    for index in range(clusters.first, clusters.last):
        cluster, is_near = work.clusters[index], True
        for plane in range(cell.planes.first, cell.planes.last):
            is_near &= dot(cluster.middle, work.planes[plane].normal) - work.planes[plane].level < cluster.radius
        for source in range(cluster.triangles.first, cluster.triangles.last if is_near else 0):
            triangle = work.source_triangles[source]
            outline.count = 3
            outline.points[0] = triangle.a
            outline.points[1] = triangle.b
            outline.points[2] = triangle.c
            _add_within(work, cell, outline, vec3(0.0, 0.0, 0.0), mesh, source)


@helper
def _find_edges(work: CuttingScratch, mesh: int, side: Side, u: Vec3, v: Vec3, low: Vec3, high: Vec3) -> None:
    """List the edges of a mesh's section that lie within a rectangle, or to its left."""
    clusters, work.edges.count = work.meshes[mesh].clusters, 0
    for index in range(clusters.first, clusters.last):
        cluster = work.clusters[index]
        middle, y = cluster.middle, dot(cluster.middle, v)
        away = max(abs(dot(middle, side.normal) - side.level), low.y - y, y - high.y, dot(middle, u) - high.x)
        for source in range(cluster.triangles.first, cluster.triangles.last if away <= cluster.radius else 0):
            triangle, crosses = work.source_triangles[source], False
            start = end = triangle.a
            for p, q in ((triangle.a, triangle.b), (triangle.b, triangle.c), (triangle.c, triangle.a)):
                before, after = dot(p, side.normal) - side.level, dot(q, side.normal) - side.level
                # Always from the inner end, so that both triangles of an edge get the very same point.
                if before <= 0 < after:
                    end, crosses = p + (q - p) * (before / (before - after)), True
                elif after <= 0 < before:
                    start = q + (p - q) * (after / (after - before))
            falls = dot(end, v) < dot(start, v)
            bottom, top = (end, start) if falls else (start, end)
            x0, y0, x1, y1 = dot(bottom, u), dot(bottom, v), dot(top, u), dot(top, v)
            if crosses and y1 > max(y0, low.y) and y0 < high.y and min(x0, x1) < high.x:
                resize(work.edges, work.edges.count + 1)
                edge = work.edges[work.edges.count - 1]
                edge.x0, edge.y0, edge.x1, edge.y1 = x0, y0, x1, y1
                edge.winding, edge.is_near = 1 if falls else -1, max(x0, x1) > low.x


@helper
def _x_at(edge: Edge, y: float) -> float:
    return edge.x0 + (edge.x1 - edge.x0) * ((y - edge.y0) / (edge.y1 - edge.y0))


@helper
def _list_crossing(work: CuttingScratch, y: float) -> int:
    """List the near edges at a height, from left to right. Return the winding to the left of them."""
    edges, crossing, winding = work.edges, work.crossing, 0
    crossing.count = 0
    for index in range(edges.count):
        edge = edges[index]
        if not edge.y0 <= y < edge.y1:
            continue
        if not edge.is_near:
            winding += edge.winding
            continue
        append(crossing, index)
        edge.middle, place = _x_at(edge, y), crossing.count - 1
        while place > 0 and edges[crossing[place - 1]].middle > edge.middle:
            crossing[place], place = crossing[place - 1], place - 1
        crossing[place] = index
    return winding


@helper
def add_cut_face(work: CuttingScratch, cell: Cell, solid: Polyhedron, side: Side, mesh: int) -> None:
    """Add the face where a side of the cell cuts through a mesh. `solid` is the cell, and `side` one of its sides."""
    u, origin, outline = perpendicular_to(side.normal), side.normal * side.level, scratch(SectionPolygon)
    v, low, high = cross(side.normal, u), vec3(1e300, 1e300, 0.0), vec3(-1e300, -1e300, 0.0)
    for corner in range(side.corners.first, side.corners.last):
        point = solid.vertices[solid.corners[corner]]
        flat = vec3(dot(point, u), dot(point, v), 0.0)
        low, high = smaller(low, flat - work.tolerance), larger(high, flat + work.tolerance)
    _find_edges(work, mesh, side, u, v, low, high)
    top = low.y
    while top < high.y:
        bottom, top = top, high.y
        for index in range(work.edges.count):
            edge = work.edges[index]
            for y in (edge.y0, edge.y1):
                top = y if bottom < y < top else top
        winding = _list_crossing(work, (bottom + top) / 2)
        left_bottom = left_top = right_bottom = right_top = low.x
        for place in range(work.crossing.count + 1):
            right_bottom, right_top, turn = high.x, high.x, 0
            if place < work.crossing.count:
                edge = work.edges[work.crossing[place]]
                right_bottom, right_top, turn = _x_at(edge, bottom), _x_at(edge, top), edge.winding
            for _ in range(abs(winding)):
                outline.count, second = 4, 1 if winding > 0 else 3
                outline.points[0] = origin + u * left_bottom + v * bottom
                outline.points[second] = origin + u * right_bottom + v * bottom
                outline.points[2] = origin + u * right_top + v * top
                outline.points[4 - second] = origin + u * left_top + v * top
                _add_within(work, cell, outline, side.normal, mesh, NOTHING)
            left_bottom, left_top, winding = right_bottom, right_top, winding + turn
