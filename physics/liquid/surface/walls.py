"""Finds the walls near the particles. The surface runs level up to a wall, and never through it."""

import math
from typing import Final

from physics.algebra import axes_of, to_world, unit, zero
from physics.jit.kernels import helper, inline, kernel
from physics.jit.store import resize
from physics.jit.values import Vec3, cross, dot, larger, largest, length, smaller
from physics.liquid.surface.layout import ABSENT, MOST_MIRRORS, REACH, Blob, SurfaceWork, Wall, bucket_of

MARGIN: Final = 5.0  # A cell lists the walls that come so near to it.
MIRROR_RANGE: Final = 3.0
SAME_WALL: Final = 0.6  # The cosine between two normals above which only the nearer wall is a mirror.
SEAM: Final = 0.02  # Triangles are so much larger, which closes the cracks between them.
GAP: Final = 0.03  # The surface keeps so far off a wall.
MOST_SLIDES: Final = 4
MISS: Final = 2.0


@inline
def _is_over(wall: Wall, point: Vec3, margin: float) -> bool:
    """Return whether a point's foot on a wall's plane lies within the wall, or within a margin of it."""
    for edge in range(3):  # noqa: SIM110
        if dot(wall.inward[edge].normal, point) < wall.inward[edge].level - margin:
            return False
    return True


@helper
def _list_in(work: SurfaceWork, number: int, low: Vec3, high: Vec3) -> None:
    """List the last wall in a cell, if it comes near. `low` and `high` bound the corners of such cells."""
    cell, wall = work.cells[number], work.walls[work.walls.count - 1]
    if largest(larger(low - cell.corner, cell.corner - high)) > 0:
        return
    middle, size = cell.corner + REACH / 2, abs(wall.normal)
    if abs(dot(wall.normal, middle) - wall.level) > REACH / 2 * (size.x + size.y + size.z) + MARGIN:
        return
    if _is_over(wall, middle, 0.87 * REACH + MARGIN):
        resize(work.listings, work.listings.count + 1)
        listing = work.listings[work.listings.count - 1]
        listing.wall, listing.following, cell.listing = work.walls.count - 1, cell.listing, work.listings.count - 1


@helper
def _add_wall(work: SurfaceWork, a: Vec3, b: Vec3, c: Vec3) -> None:
    low = larger(smaller(smaller(a, b), c) - (MARGIN + REACH), work.low)
    high, area = smaller(larger(larger(a, b), c) + MARGIN, work.high), cross(b - a, c - a)
    if largest(low - high) > 0 or length(area) < 1e-6:
        return
    resize(work.walls, work.walls.count + 1)
    wall, listed = work.walls[work.walls.count - 1], work.listings.count
    wall.normal = unit(area)
    wall.level = dot(wall.normal, a)
    for edge in range(3):
        inward = wall.inward[edge]
        inward.normal = unit(cross(wall.normal, b - a))
        inward.level = dot(inward.normal, a)
        a, b, c = b, c, a
    counts = (high - low) / REACH + 1
    if counts.x * counts.y * counts.z > work.cells.count:
        for number in range(work.cells.count):
            _list_in(work, number, low, high)
    else:
        for z in range(math.ceil(low.z / REACH), math.floor(high.z / REACH) + 1):
            for y in range(math.ceil(low.y / REACH), math.floor(high.y / REACH) + 1):
                for x in range(math.ceil(low.x / REACH), math.floor(high.x / REACH) + 1):
                    number = bucket_of(work.buckets, x, y, z).row
                    if number != ABSENT:
                        _list_in(work, number, low, high)
    if work.listings.count == listed:
        work.walls.count -= 1


@kernel
def list_walls(work: SurfaceWork) -> None:
    """Place the solids' triangles, and list in each cell those that come near it."""
    work.walls.count = work.listings.count = 0
    for index in range(work.cells.count):
        work.cells[index].listing = ABSENT
    for index in range(work.placements.count):
        placed = work.placements[index]
        axes, at = axes_of(placed.orientation), placed.position
        for number in range(placed.facets.first, placed.facets.last):
            facet = work.facets[number]
            a, b = to_world(axes, facet.a * work.scale) + at, to_world(axes, facet.b * work.scale) + at
            _add_wall(work, a, b, to_world(axes, facet.c * work.scale) + at)


@helper
def find_mirrors(work: SurfaceWork, cell: int, point: Vec3, blob: Blob) -> None:
    """Give a blob the nearest walls that its particle stands over, of those that face different ways."""
    blob.mirror_count = 0
    while blob.mirror_count < MOST_MIRRORS:
        nearest, at, candidates = MIRROR_RANGE, work.cells[cell].listing, 0
        while at != ABSENT:
            wall, at = work.walls[work.listings[at].wall], work.listings[at].following
            height = dot(wall.normal, point) - wall.level
            if abs(height) >= MIRROR_RANGE or not _is_over(wall, point, SEAM):
                continue
            side, is_new = math.copysign(1.0, height), True
            for known in range(blob.mirror_count):
                is_new &= side * dot(wall.normal, blob.mirrors[known].normal) < SAME_WALL
            candidates += is_new
            if is_new and abs(height) < nearest:
                mirror, nearest = blob.mirrors[blob.mirror_count], abs(height)
                mirror.normal, mirror.level = wall.normal * side, wall.level * side
        blob.mirror_count += candidates > 0
        if candidates < 2:
            return


@helper
def first_wall(work: SurfaceWork, owner: int, start: Vec3, end: Vec3) -> tuple[float, Vec3]:
    """Return the share of a segment near a particle that comes before a wall, or MISS; and that wall's normal."""
    first, normal, at = MISS, zero(), work.cells[work.particles[owner].cell].listing
    while at != ABSENT:
        wall, at = work.walls[work.listings[at].wall], work.listings[at].following
        before, after = dot(wall.normal, start) - wall.level, dot(wall.normal, end) - wall.level
        if before * after < 0:
            share = before / (before - after)
            if share < first and _is_over(wall, start + (end - start) * share, SEAM):
                first, normal = share, wall.normal * math.copysign(1.0, before)
    return first, normal


@helper
def keep_inside(work: SurfaceWork, owner: int, point: Vec3) -> tuple[Vec3, Vec3]:
    """Slide a point along the walls between it and a particle, until there are none.

    Return it, and the direction into the first of those walls, which is zero if there was none.
    """
    start, into = work.particles[owner].position, zero()
    for slide in range(MOST_SLIDES):
        share, normal = first_wall(work, owner, start, point)
        if share == MISS:
            break
        into = -normal if slide == 0 else into
        if slide < MOST_SLIDES - 1:
            point += normal * (dot(start - point, normal) * (1 - share) + GAP)
        else:
            point = start + (point - start) * (0.9 * share)
    return point, into
