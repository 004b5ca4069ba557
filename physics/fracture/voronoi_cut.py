"""Carves a body by convex cells, and finds the mass properties of the connected fragments that each cell holds.

The cells are Voronoi's, so they fill space without overlap (Müller, Chentanez and Kim, 2013).
"""

from typing import Final

from physics.algebra import Symmetric, off_diagonal, zero
from physics.fracture.convex_clipping import CUT, GONE, clip_polyhedron, load_chunk, store_chunk
from physics.fracture.scratch import NOTHING, Cell, Chunk, CuttingScratch, PieceTriangle, Polyhedron
from physics.fracture.sections import add_cut_face, add_outer_surface, add_triangle
from physics.jit.kernels import helper, kernel
from physics.jit.rows import Span, clear
from physics.jit.store import resize
from physics.jit.values import Vec3, cross, dot, larger, largest, length

CRUMB_SHARE: Final = 0.02  # A fragment that is too small, and under this share of its cell, stays on the largest.
LEAK: Final = 1e-6  # Of a fragment's area: more, and its triangles have not been told from those of another.


@helper
def _build_cell(work: CuttingScratch, number: int) -> Polyhedron:
    """Cut a cell from the box that is the first chunk, and note its planes. It has no sides if nothing is left."""
    cell, solid, spare, count = work.cells[number], work.polyhedra[0], work.polyhedra[1], work.cells.count
    load_chunk(work, work.chunks[1 if work.is_convex else 0], solid)
    given, reach = cell.given.last - cell.given.first, 1e300
    for place in range(given + (count - 1 if work.neighbors.count > 0 else 0)):
        if place < given:
            normal, level = work.planes[cell.given.first + place].normal, work.planes[cell.given.first + place].level
        else:
            other = work.cells[work.neighbors[number * count + place - given + 1]].seed
            distance = length(other - cell.seed)
            if distance * distance > 4 * reach:
                break
            normal = (other - cell.seed) / distance
            level = dot(normal, other + cell.seed) / 2
        outcome = clip_polyhedron(solid, spare, normal, level, work.tolerance)
        if outcome == GONE:
            solid.side_count = 0
            break
        if outcome == CUT:
            solid, spare, reach = spare, solid, 0.0
            for index in range(solid.vertex_count):
                reach = max(reach, dot(solid.vertices[index] - cell.seed, solid.vertices[index] - cell.seed))
    cell.planes.first = work.planes.count
    for index in range(solid.side_count):
        if solid.sides[index].is_cut:
            resize(work.planes, work.planes.count + 1)
            plane = work.planes[work.planes.count - 1]
            plane.normal, plane.level = solid.sides[index].normal, solid.sides[index].level
    cell.planes.last = work.planes.count
    return solid


@helper
def _clip_chunk(work: CuttingScratch, chunk: Chunk, bounds: Span, by_sides: bool) -> Polyhedron:
    """Return a chunk within some `planes` or, loosely, within some `sides`. It has no sides if nothing is left."""
    solid, spare = work.polyhedra[2], work.polyhedra[3]
    load_chunk(work, chunk, solid)
    for index in range(bounds.first, bounds.last):
        if by_sides:
            normal, level = work.sides[index].normal, work.sides[index].level + work.weld
        else:
            normal, level = work.planes[index].normal, work.planes[index].level
        outcome = clip_polyhedron(solid, spare, normal, level, work.tolerance)
        if outcome == GONE:
            solid.side_count = 0
            break
        if outcome == CUT:
            solid, spare = spare, solid
    return solid


@helper
def _find_root(work: CuttingScratch, fragment: int) -> int:
    while fragment != NOTHING and work.fragments[fragment].parent != fragment:
        fragment = work.fragments[fragment].parent
    return fragment


@helper
def _add_chunk(work: CuttingScratch, number: int, part: int, solid: Polyhedron, first: int) -> None:
    """Add `solid`, what a cell holds of a part, and unite it with the chunks from `first` on that it touches."""
    if solid.side_count < 4:
        return
    resize(work.chunks, work.chunks.count + 1)
    resize(work.fragments, work.fragments.count + 1)
    work.chunks[work.chunks.count - 1] = work.chunks[part]
    chunk, fragment = work.chunks[work.chunks.count - 1], work.fragments[work.fragments.count - 1]
    store_chunk(work, solid, chunk)
    clear(fragment)
    chunk.fragment = fragment.parent = work.fragments.count - 1
    fragment.cell, fragment.apex = number, chunk.inner_center
    for index in range(chunk.sides.first, chunk.sides.last if chunk.density > 0 else 0):
        corners = work.sides[index].corners
        for corner in range(corners.first + 2, corners.last):
            a, b, c = work.corners[corners.first], work.corners[corner - 1], work.corners[corner]
            add_triangle(work, a, b, c, chunk.density, NOTHING, NOTHING, chunk.fragment)
    for index in range(first, work.chunks.count - 1):
        other, own = work.chunks[index], _find_root(work, chunk.fragment)
        if (
            _find_root(work, other.fragment) != own
            and largest(larger(other.low - chunk.high, chunk.low - other.high)) < work.weld
            and _clip_chunk(work, chunk, other.sides, True).side_count > 0
        ):
            work.fragments[own].parent = _find_root(work, other.fragment)


@helper
def _nearest_fragment(work: CuttingScratch, point: Vec3, first: int) -> int:
    nearest, least = NOTHING, 1e300
    for index in range(first, work.chunks.count):
        chunk = work.chunks[index]
        distance = largest(larger(chunk.low - point, point - chunk.high))
        for side in range(chunk.sides.first, chunk.sides.last if distance < least else 0):
            distance = max(distance, dot(point, work.sides[side].normal) - work.sides[side].level)
        if distance < least:
            nearest, least = chunk.fragment, distance
    return nearest


@helper
def _corners(work: CuttingScratch, triangle: PieceTriangle, origin: Vec3) -> tuple[Vec3, Vec3, Vec3]:
    vertices, corners = work.vertices, triangle.corners
    return vertices[corners[0]] - origin, vertices[corners[1]] - origin, vertices[corners[2]] - origin


@helper
def _integrate_fragments(work: CuttingScratch, first_fragment: int, first_triangle: int) -> bool:
    """Sum the fragments' mass properties over signed tetrahedra. Return whether all of them are closed."""
    for index in range(first_fragment, work.fragments.count):
        fragment = work.fragments[index]
        cell, parent, wanted, apex = fragment.cell, fragment.parent, fragment.wanted, fragment.apex
        clear(fragment)
        fragment.cell, fragment.parent, fragment.wanted, fragment.apex = cell, parent, wanted, apex
    for index in range(first_triangle, work.triangles.count):
        triangle = work.triangles[index]
        triangle.fragment = _find_root(work, triangle.fragment)
        if triangle.fragment == NOTHING or triangle.density == 0:
            continue
        fragment = work.fragments[triangle.fragment]
        a, b, c = _corners(work, triangle, fragment.apex)
        area, total = cross(b - a, c - a), a + b + c
        volume = dot(a, area) / 6
        mass = volume * triangle.density
        fragment.volume = fragment.volume + volume
        fragment.mass = fragment.mass + mass
        fragment.moment = fragment.moment + total * (mass / 4)
        fragment.spread = Symmetric(
            fragment.spread.diagonal + (a * a + b * b + c * c + total * total) * (mass / 20),
            fragment.spread.off
            + (off_diagonal(a) + off_diagonal(b) + off_diagonal(c) + off_diagonal(total)) * (mass / 20),
        )
        fragment.opening, fragment.area = fragment.opening + area, fragment.area + length(area)
        fragment.reach = max(fragment.reach, dot(a, a), dot(b, b), dot(c, c))
    closed = True
    for index in range(first_fragment, work.fragments.count):
        closed &= length(work.fragments[index].opening) <= LEAK * work.fragments[index].area
    return closed


@helper
def _merge_fragments(work: CuttingScratch, first_fragment: int, first_triangle: int) -> None:
    """Leave out fragments that are empty or unwanted, and join crumbs to the largest; or all, if they leak."""
    fragments = work.fragments
    closed = _integrate_fragments(work, first_fragment, first_triangle)
    greatest = first_fragment
    for index in range(first_fragment, fragments.count):
        fragment = fragments[index]
        if (
            fragment.parent == index
            and closed
            and not (fragment.wanted and fragment.volume > work.tolerance * fragment.area)
        ):
            fragment.parent = NOTHING
        if fragment.parent == index and (
            fragments[greatest].parent != greatest or fragment.volume > fragments[greatest].volume
        ):
            greatest = index
    joined = False
    for index in range(first_fragment, fragments.count):
        is_crumb = fragments[index].volume < min(work.least_volume, CRUMB_SHARE * fragments[greatest].volume)
        if fragments[index].parent == index and index != greatest and (is_crumb or not closed):
            fragments[index].parent, joined = greatest, True
    if joined:
        _integrate_fragments(work, first_fragment, first_triangle)


@helper
def _add_meshes(work: CuttingScratch, cell: Cell, solid: Polyhedron, first_chunk: int, is_split: bool) -> None:
    first = work.triangles.count
    for mesh in range(work.meshes.count):
        if work.meshes[mesh].shown:
            add_outer_surface(work, cell, mesh)
        for index in range(solid.side_count if work.meshes[mesh].solid else 0):
            if solid.sides[index].is_cut:
                add_cut_face(work, cell, solid, solid.sides[index], mesh)
    for index in range(first, work.triangles.count):
        triangle = work.triangles[index]
        a, b, c = _corners(work, triangle, zero())
        triangle.fragment = (
            _nearest_fragment(work, (a + b + c) / 3, first_chunk) if is_split else work.chunks[first_chunk].fragment
        )


@helper
def _shrink_chunk(work: CuttingScratch, chunk: Chunk) -> None:
    """Give a chunk vertices of its own, a hair inside. Between hulls that touch exactly, GJK finds no direction."""
    shift, scale = (
        work.vertices.count - chunk.vertices.first,
        1 - min(work.inset / max(chunk.inner_radius, 1e-300), 0.1),
    )
    resize(work.vertices, chunk.vertices.last + shift)
    for index in range(chunk.vertices.first, chunk.vertices.last):
        work.vertices[index + shift] = chunk.inner_center + (work.vertices[index] - chunk.inner_center) * scale
    for index in range(work.sides[chunk.sides.first].corners.first, work.sides[chunk.sides.last - 1].corners.last):
        work.corners[index] += shift
    chunk.vertices.first, chunk.vertices.last = chunk.vertices.first + shift, chunk.vertices.last + shift


@kernel
def carve(work: CuttingScratch) -> None:
    """Carve the body by each of the `cells`.

    Afterwards a piece is a fragment that is its own parent. Each chunk and triangle has its piece's row, or NOTHING.
    """
    last_part = work.chunks[work.part_count - 1]
    work.chunks.count, work.planes.count = work.part_count, work.given_count
    work.vertices.count, work.sides.count = last_part.vertices.last, last_part.sides.last
    work.corners.count = work.sides[work.sides.count - 1].corners.last
    work.triangles.count = work.fragments.count = 0
    resize(work.polyhedra, 4)
    for number in range(work.cells.count):
        first_chunk, first_fragment, first_triangle = work.chunks.count, work.fragments.count, work.triangles.count
        cell, solid = work.cells[number], _build_cell(work, number)
        for part in range(1, work.part_count if solid.side_count > 0 else 0):
            held = solid if work.is_convex else _clip_chunk(work, work.chunks[part], cell.planes, False)
            _add_chunk(work, number, part, held, first_chunk)
        if work.fragments.count == first_fragment:
            continue
        roots = 0
        for index in range(first_chunk, work.chunks.count):
            chunk = work.chunks[index]
            roots += _find_root(work, chunk.fragment) == chunk.fragment
            work.fragments[_find_root(work, chunk.fragment)].wanted |= chunk.wanted
        _add_meshes(work, cell, solid, first_chunk, roots > 1)
        _merge_fragments(work, first_fragment, first_triangle)
    for index in range(work.part_count, work.chunks.count):
        work.chunks[index].fragment = _find_root(work, work.chunks[index].fragment)
        _shrink_chunk(work, work.chunks[index])
    for index in range(work.triangles.count):
        work.triangles[index].fragment = _find_root(work, work.triangles[index].fragment)
