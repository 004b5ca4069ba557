"""Carves a body by convex cells, and weighs the connected lumps that each cell holds.

The cells are Voronoi's, so they fill space without overlap (Müller, Chentanez and Kim, 2013).
"""

from typing import Final

from physics.algebra import Symmetric, crossed, zero
from physics.fracture.convex_clipping import CUT, GONE, cut, keep, load
from physics.fracture.scratch import NOTHING, Cell, Chunk, CuttingScratch, Polyhedron, Tile
from physics.fracture.sections import add_face, add_skin, add_tile
from physics.jit.kernels import helper, kernel
from physics.jit.rows import Span, clear
from physics.jit.store import resize
from physics.jit.values import Vec3, cross, dot, larger, largest, length

CRUMB_SHARE: Final = 0.02  # A lump that is too small, and under this share of its cell, stays on the largest.
LEAK: Final = 1e-6  # Of a lump's area: more, and its triangles have not been told from those of another.


@helper
def _shape_cell(shop: CuttingScratch, number: int) -> Polyhedron:
    """Cut it from the box that is the first chunk, and note its planes. It has no sides if nothing is left."""
    cell, solid, spare, count = shop.cells[number], shop.polyhedra[0], shop.polyhedra[1], shop.cells.count
    load(shop, shop.chunks[1 if shop.is_convex else 0], solid)
    given, reach = cell.given.last - cell.given.first, 1e300
    for place in range(given + (count - 1 if shop.neighbors.count > 0 else 0)):
        if place < given:
            normal, level = shop.planes[cell.given.first + place].normal, shop.planes[cell.given.first + place].level
        else:
            other = shop.cells[shop.neighbors[number * count + place - given + 1]].seed
            distance = length(other - cell.seed)
            if distance * distance > 4 * reach:
                break
            normal = (other - cell.seed) / distance
            level = dot(normal, other + cell.seed) / 2
        outcome = cut(solid, spare, normal, level, shop.tolerance)
        if outcome == GONE:
            solid.side_count = 0
            break
        if outcome == CUT:
            solid, spare, reach = spare, solid, 0.0
            for index in range(solid.vertex_count):
                reach = max(reach, dot(solid.vertices[index] - cell.seed, solid.vertices[index] - cell.seed))
    cell.planes.first = shop.planes.count
    for index in range(solid.side_count):
        if solid.sides[index].is_cut:
            resize(shop.planes, shop.planes.count + 1)
            plane = shop.planes[shop.planes.count - 1]
            plane.normal, plane.level = solid.sides[index].normal, solid.sides[index].level
    cell.planes.last = shop.planes.count
    return solid


@helper
def _trimmed(shop: CuttingScratch, chunk: Chunk, bounds: Span, by_sides: bool) -> Polyhedron:
    """A chunk within some `planes` or, loosely, within some `sides`. It has no sides if nothing is left."""
    solid, spare = shop.polyhedra[2], shop.polyhedra[3]
    load(shop, chunk, solid)
    for index in range(bounds.first, bounds.last):
        if by_sides:
            normal, level = shop.sides[index].normal, shop.sides[index].level + shop.weld
        else:
            normal, level = shop.planes[index].normal, shop.planes[index].level
        outcome = cut(solid, spare, normal, level, shop.tolerance)
        if outcome == GONE:
            solid.side_count = 0
            break
        if outcome == CUT:
            solid, spare = spare, solid
    return solid


@helper
def _root(shop: CuttingScratch, lump: int) -> int:
    while lump != NOTHING and shop.lumps[lump].parent != lump:
        lump = shop.lumps[lump].parent
    return lump


@helper
def _add_chunk(shop: CuttingScratch, number: int, part: int, solid: Polyhedron, first: int) -> None:
    """`solid` is what a cell holds of a part. It joins those of the chunks from `first` on that it touches."""
    if solid.side_count < 4:
        return
    resize(shop.chunks, shop.chunks.count + 1)
    resize(shop.lumps, shop.lumps.count + 1)
    shop.chunks[shop.chunks.count - 1] = shop.chunks[part]
    chunk, lump = shop.chunks[shop.chunks.count - 1], shop.lumps[shop.lumps.count - 1]
    keep(shop, solid, chunk)
    clear(lump)
    chunk.lump = lump.parent = shop.lumps.count - 1
    lump.cell, lump.apex = number, chunk.heart
    for index in range(chunk.sides.first, chunk.sides.last if chunk.density > 0 else 0):
        corners = shop.sides[index].corners
        for corner in range(corners.first + 2, corners.last):
            a, b, c = shop.corners[corners.first], shop.corners[corner - 1], shop.corners[corner]
            add_tile(shop, a, b, c, chunk.density, NOTHING, NOTHING, chunk.lump)
    for index in range(first, shop.chunks.count - 1):
        other, own = shop.chunks[index], _root(shop, chunk.lump)
        if (
            _root(shop, other.lump) != own
            and largest(larger(other.low - chunk.high, chunk.low - other.high)) < shop.weld
            and _trimmed(shop, chunk, other.sides, True).side_count > 0
        ):
            shop.lumps[own].parent = _root(shop, other.lump)


@helper
def _nearest_lump(shop: CuttingScratch, point: Vec3, first: int) -> int:
    nearest, least = NOTHING, 1e300
    for index in range(first, shop.chunks.count):
        chunk = shop.chunks[index]
        distance = largest(larger(chunk.low - point, point - chunk.high))
        for side in range(chunk.sides.first, chunk.sides.last if distance < least else 0):
            distance = max(distance, dot(point, shop.sides[side].normal) - shop.sides[side].level)
        if distance < least:
            nearest, least = chunk.lump, distance
    return nearest


@helper
def _corners(shop: CuttingScratch, tile: Tile, origin: Vec3) -> tuple[Vec3, Vec3, Vec3]:
    vertices, corners = shop.vertices, tile.corners
    return vertices[corners[0]] - origin, vertices[corners[1]] - origin, vertices[corners[2]] - origin


@helper
def _weigh(shop: CuttingScratch, first_lump: int, first_tile: int) -> bool:
    """As sums of signed tetrahedra. Returns whether each lump is closed."""
    for index in range(first_lump, shop.lumps.count):
        lump = shop.lumps[index]
        cell, parent, wanted, apex = lump.cell, lump.parent, lump.wanted, lump.apex
        clear(lump)
        lump.cell, lump.parent, lump.wanted, lump.apex = cell, parent, wanted, apex
    for index in range(first_tile, shop.tiles.count):
        tile = shop.tiles[index]
        tile.lump = _root(shop, tile.lump)
        if tile.lump == NOTHING or tile.density == 0:
            continue
        lump = shop.lumps[tile.lump]
        a, b, c = _corners(shop, tile, lump.apex)
        area, total = cross(b - a, c - a), a + b + c
        volume = dot(a, area) / 6
        mass = volume * tile.density
        lump.volume, lump.mass, lump.moment = lump.volume + volume, lump.mass + mass, lump.moment + total * (mass / 4)
        lump.spread = Symmetric(
            lump.spread.diagonal + (a * a + b * b + c * c + total * total) * (mass / 20),
            lump.spread.off + (crossed(a) + crossed(b) + crossed(c) + crossed(total)) * (mass / 20),
        )
        lump.opening, lump.area = lump.opening + area, lump.area + length(area)
        lump.reach = max(lump.reach, dot(a, a), dot(b, b), dot(c, c))
    closed = True
    for index in range(first_lump, shop.lumps.count):
        closed &= length(shop.lumps[index].opening) <= LEAK * shop.lumps[index].area
    return closed


@helper
def _sort_lumps(shop: CuttingScratch, first_lump: int, first_tile: int) -> None:
    """Leave out those that are empty or unwanted, and join crumbs to the largest; or all, if they leak."""
    lumps, closed, greatest = shop.lumps, _weigh(shop, first_lump, first_tile), first_lump
    for index in range(first_lump, lumps.count):
        lump = lumps[index]
        if lump.parent == index and closed and not (lump.wanted and lump.volume > shop.tolerance * lump.area):
            lump.parent = NOTHING
        if lump.parent == index and (lumps[greatest].parent != greatest or lump.volume > lumps[greatest].volume):
            greatest = index
    joined = False
    for index in range(first_lump, lumps.count):
        is_crumb = lumps[index].volume < min(shop.least_volume, CRUMB_SHARE * lumps[greatest].volume)
        if lumps[index].parent == index and index != greatest and (is_crumb or not closed):
            lumps[index].parent, joined = greatest, True
    if joined:
        _weigh(shop, first_lump, first_tile)


@helper
def _add_soups(shop: CuttingScratch, cell: Cell, solid: Polyhedron, first_chunk: int, is_split: bool) -> None:
    first = shop.tiles.count
    for soup in range(shop.soups.count):
        if shop.soups[soup].shown:
            add_skin(shop, cell, soup)
        for index in range(solid.side_count if shop.soups[soup].solid else 0):
            if solid.sides[index].is_cut:
                add_face(shop, cell, solid, solid.sides[index], soup)
    for index in range(first, shop.tiles.count):
        tile = shop.tiles[index]
        a, b, c = _corners(shop, tile, zero())
        tile.lump = _nearest_lump(shop, (a + b + c) / 3, first_chunk) if is_split else shop.chunks[first_chunk].lump


@helper
def _draw_in(shop: CuttingScratch, chunk: Chunk) -> None:
    """Give it vertices of its own, a hair inside. Between hulls that touch exactly, GJK finds no direction."""
    shift, scale = shop.vertices.count - chunk.vertices.first, 1 - min(shop.seam / max(chunk.inner_radius, 1e-300), 0.1)
    resize(shop.vertices, chunk.vertices.last + shift)
    for index in range(chunk.vertices.first, chunk.vertices.last):
        shop.vertices[index + shift] = chunk.heart + (shop.vertices[index] - chunk.heart) * scale
    for index in range(shop.sides[chunk.sides.first].corners.first, shop.sides[chunk.sides.last - 1].corners.last):
        shop.corners[index] += shift
    chunk.vertices.first, chunk.vertices.last = chunk.vertices.first + shift, chunk.vertices.last + shift


@kernel
def carve(shop: CuttingScratch) -> None:
    """Afterwards a piece is a lump that is its own parent. Each chunk and tile has its piece's row, or NOTHING."""
    last_part = shop.chunks[shop.part_count - 1]
    shop.chunks.count, shop.planes.count = shop.part_count, shop.given_count
    shop.vertices.count, shop.sides.count = last_part.vertices.last, last_part.sides.last
    shop.corners.count = shop.sides[shop.sides.count - 1].corners.last
    shop.tiles.count = shop.lumps.count = 0
    resize(shop.polyhedra, 4)
    for number in range(shop.cells.count):
        first_chunk, first_lump, first_tile = shop.chunks.count, shop.lumps.count, shop.tiles.count
        cell, solid = shop.cells[number], _shape_cell(shop, number)
        for part in range(1, shop.part_count if solid.side_count > 0 else 0):
            held = solid if shop.is_convex else _trimmed(shop, shop.chunks[part], cell.planes, False)
            _add_chunk(shop, number, part, held, first_chunk)
        if shop.lumps.count == first_lump:
            continue
        roots = 0
        for index in range(first_chunk, shop.chunks.count):
            chunk = shop.chunks[index]
            roots += _root(shop, chunk.lump) == chunk.lump
            shop.lumps[_root(shop, chunk.lump)].wanted |= chunk.wanted
        _add_soups(shop, cell, solid, first_chunk, roots > 1)
        _sort_lumps(shop, first_lump, first_tile)
    for index in range(shop.part_count, shop.chunks.count):
        shop.chunks[index].lump = _root(shop, shop.chunks[index].lump)
        _draw_in(shop, shop.chunks[index])
    for index in range(shop.tiles.count):
        shop.tiles[index].lump = _root(shop, shop.tiles[index].lump)
