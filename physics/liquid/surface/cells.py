"""Sorts particles into cells, so that each can find its neighbours."""

import math
from typing import Final

from physics.jit.kernels import helper, kernel
from physics.jit.rows import lane_of
from physics.jit.store import resize
from physics.jit.values import larger, smaller, vec3, wide
from physics.liquid.surface.layout import ABSENT, REACH, SurfaceWork, bucket_of

NOWHERE: Final = 1e3


@helper
def clear_buckets(work: SurfaceWork, most: int) -> None:
    """Empty the hash table, with room for so many entries."""
    count = 16
    while count < 2 * most:
        count *= 2
    resize(work.buckets, count)
    for index in range(count):
        work.buckets[index].row = ABSENT


@kernel
def sort_particles(work: SurfaceWork) -> None:
    """Make the cells, and pack each one's particles."""
    clear_buckets(work, work.cells.capacity + 1)
    resize(work.blobs, work.particles.count)
    work.cells.count, work.low, work.high = 0, vec3(1e30, 1e30, 1e30), vec3(-1e30, -1e30, -1e30)
    for index in range(work.particles.count):
        place = work.particles[index].position / REACH
        x, y, z = math.floor(place.x), math.floor(place.y), math.floor(place.z)
        bucket = bucket_of(work.buckets, x, y, z)
        if bucket.row == ABSENT:
            resize(work.cells, work.cells.count + 1)
            bucket.row = work.cells.count - 1
            cell = work.cells[bucket.row]
            cell.corner, cell.count, cell.listing = vec3(x, y, z) * REACH, 0, ABSENT
            work.low, work.high = smaller(work.low, cell.corner), larger(work.high, cell.corner + REACH)
        work.particles[index].cell = bucket.row
        work.cells[bucket.row].count += 1

    packs = 0
    for index in range(work.cells.count):
        cell = work.cells[index]
        cell.packs.first, cell.packs.last = packs, packs + (cell.count + 7) // 8
        packs, cell.count, cell.near[0], cell.near_count = cell.packs.last, 0, index, 1
        x, y, z = round(cell.corner.x / REACH), round(cell.corner.y / REACH), round(cell.corner.z / REACH)
        for way in range(27):
            row = bucket_of(work.buckets, x + way % 3 - 1, y + way // 3 % 3 - 1, z + way // 9 - 1).row
            if row != ABSENT and row != index:
                cell.near[cell.near_count] = row
                cell.near_count += 1
    resize(work.packs, packs)
    for index in range(packs):
        work.packs[index].offset = vec3(wide(NOWHERE), wide(NOWHERE), wide(NOWHERE))
    for index in range(work.particles.count):
        cell = work.cells[work.particles[index].cell]
        lane = lane_of(work.packs[cell.packs.first + (cell.count >> 3)], cell.count & 7)
        lane.offset = work.particles[index].position - cell.corner
        cell.count += 1
