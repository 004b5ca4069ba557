"""Builds the sparse grid: the cells that have drops, and one ring of cells around those. It sorts the drops by cell.

Sites are numbered so that each comes after its neighbours at −X, −Y and −Z, as the preconditioner needs.
"""

import math
from typing import Final

from physics.jit.blocks import count_bits
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear, scratch
from physics.jit.store import resize
from physics.jit.values import Vec3, lowest_bit, vec3
from physics.liquid.layout import LINKS, NO_SITE, GridBlock, Site
from physics.state import NONE, State

AXIS_BITS: Final = 16  # Of a block's key. A drop's has six more, for its cell.
REACH: Final = 2 << AXIS_BITS  # Cells from a grid's origin to the edge of what a key can name.
_AXIS_MASK: Final = (1 << AXIS_BITS) - 1
_LOW_FACES: Final = (0x1111111111111111, 0x000F000F000F000F, 0xFFFF)  # A block's sites with 0 along each axis.


@inline
def _cell_along(cells: float) -> int:
    return min(max(math.floor(cells) + REACH, 8), 2 * REACH - 8)


@kernel
def locate_drops(state: State, first: int, last: int) -> None:
    """Give each drop the key of its cell."""
    for index in range(first, last):
        drop = state.drops[index]
        number = state.free_liquids[drop.liquid].grid
        grid = state.liquid_grids[number]
        place = (drop.position - grid.origin) * (1 / grid.cell)
        x, y, z = _cell_along(place.x), _cell_along(place.y), _cell_along(place.z)
        block = ((number << AXIS_BITS | z >> 2) << AXIS_BITS | y >> 2) << AXIS_BITS | x >> 2
        state.drop_keys[index] = block << 6 | (z & 3) << 4 | (y & 3) << 2 | x & 3


@inline
def _bucket_of(state: State, key: int) -> int:
    """Return the bucket that has the block with a key, or the empty one that would."""
    mask = state.block_buckets.count - 1
    bucket = (key * 0x2545F4914F6CDD1D) >> 36 & mask
    while state.block_buckets[bucket] != NONE and state.grid_blocks[state.block_buckets[bucket]].key != key:
        bucket = (bucket + 1) & mask
    return bucket


@helper
def _index_blocks(state: State) -> None:
    """Fill the hash table anew, with room for as many blocks again."""
    size = 64
    while size < 4 * state.grid_blocks.count:
        size *= 2
    resize(state.block_buckets, size)
    for bucket in range(size):
        state.block_buckets[bucket] = NONE
    for index in range(state.grid_blocks.count):
        state.block_buckets[_bucket_of(state, state.grid_blocks[index].key)] = index


@helper
def _block_at(state: State, key: int) -> GridBlock:
    """Return the block with a key, which is added if there is none."""
    if 2 * state.grid_blocks.count >= state.block_buckets.count:
        _index_blocks(state)
    bucket = _bucket_of(state, key)
    if state.block_buckets[bucket] == NONE:
        resize(state.grid_blocks, state.grid_blocks.count + 1)
        state.block_buckets[bucket] = state.grid_blocks.count - 1
        block = state.grid_blocks[state.grid_blocks.count - 1]
        block.key, block.sites, block.grown = key, 0, 0
    return state.grid_blocks[state.block_buckets[bucket]]


@helper
def _dilate(state: State, axis: int) -> None:
    """Add the sites on either side of each that exists, along one axis."""
    stride, step, low_face = 1 << 2 * axis, 1 << AXIS_BITS * axis, _LOW_FACES[axis]
    high_face = low_face << 3 * stride
    for index in range(state.grid_blocks.count):
        block = state.grid_blocks[index]
        sites = block.sites
        # A shift to the right brings in the sign, so it is masked afterwards.
        block.grown |= sites | (sites & ~high_face) << stride | sites >> stride & ~high_face
        if sites & low_face != 0:
            _block_at(state, block.key - step).grown |= (sites & low_face) << 3 * stride
        if sites & high_face != 0:
            _block_at(state, block.key + step).grown |= sites >> 3 * stride & low_face
    for index in range(state.grid_blocks.count):
        state.grid_blocks[index].sites = state.grid_blocks[index].grown


@helper
def _sift(state: State, parent: int, end: int) -> None:
    blocks, spare = state.grid_blocks, scratch(GridBlock)
    spare.key, spare.sites = blocks[parent].key, blocks[parent].sites
    while 2 * parent + 1 < end:
        child = 2 * parent + 1
        child += int(child + 1 < end and blocks[child + 1].key > blocks[child].key)
        if blocks[child].key <= spare.key:
            break
        blocks[parent], parent = blocks[child], child
    blocks[parent] = spare


@helper
def _sort_blocks(state: State) -> None:
    """Sort the blocks by their keys, with a heap."""
    blocks = state.grid_blocks
    for parent in range(blocks.count // 2 - 1, -1, -1):
        _sift(state, parent, blocks.count)
    for end in range(blocks.count - 1, 0, -1):
        key, sites = blocks[0].key, blocks[0].sites
        blocks[0] = blocks[end]
        blocks[end].key, blocks[end].sites = key, sites
        _sift(state, 0, end)


@inline
def _site_in(state: State, block: int, bit: int) -> int:
    if block == NONE or state.grid_blocks[block].sites >> bit & 1 == 0:
        return NO_SITE
    return state.grid_blocks[block].first + count_bits(state.grid_blocks[block].sites & ((1 << bit) - 1))


@kernel
def build_grid(state: State, first: int, last: int) -> None:
    """Find the blocks and number their sites."""
    state.grid_blocks.count, key = 0, NONE
    _index_blocks(state)
    for index in range(state.awake_drops.first, state.awake_drops.last):
        if state.drop_keys[index] >> 6 != key:
            key = state.drop_keys[index] >> 6
            block = _block_at(state, key)
        block.sites |= 1 << (state.drop_keys[index] & 63)
    for axis in range(3):
        _dilate(state, axis)
    _sort_blocks(state)
    _index_blocks(state)
    count = NO_SITE + 1
    for index in range(state.grid_blocks.count):
        state.grid_blocks[index].first, count = count, count + count_bits(state.grid_blocks[index].sites)
    resize(state.sites, count)
    resize(state.cut_cells, count)
    resize(state.cell_sums, count)
    resize(state.grid_nodes, count)
    resize(state.wet_regions, count)
    clear(state.sites[NO_SITE])
    clear(state.grid_nodes[NO_SITE])
    state.grid_nodes[NO_SITE].room = 1.0
    state.live_sites.first, state.live_sites.last = NO_SITE + 1, count


@kernel
def link_sites(state: State, first: int, last: int) -> None:
    """Give the sites of each block their places and their neighbours."""
    around = scratch(Site)
    for index in range(first, last):
        block = state.grid_blocks[index]
        for link in range(LINKS):
            step = (link % 2 * 2 - 1) << AXIS_BITS * (link // 2)
            around.near[link] = state.block_buckets[_bucket_of(state, block.key + step)]
        x, y, z = block.key & _AXIS_MASK, block.key >> AXIS_BITS & _AXIS_MASK, block.key >> 2 * AXIS_BITS & _AXIS_MASK
        left = block.sites
        for row in range(block.first, block.first + count_bits(block.sites)):
            bit, site = lowest_bit(left), state.sites[row]
            left &= left - 1
            site.x, site.y, site.z = (
                4 * x + (bit & 3) - REACH,
                4 * y + (bit >> 2 & 3) - REACH,
                4 * z + (bit >> 4) - REACH,
            )
            site.grid, site.drop_count = block.key >> 3 * AXIS_BITS, 0
            for axis in range(3):
                stride, place = 1 << 2 * axis, bit >> 2 * axis & 3
                back = (around.near[2 * axis], bit + 3 * stride) if place == 0 else (index, bit - stride)
                on = (around.near[2 * axis + 1], bit - 3 * stride) if place == 3 else (index, bit + stride)
                site.near[2 * axis] = _site_in(state, back[0], back[1])
                site.near[2 * axis + 1] = _site_in(state, on[0], on[1])


@kernel
def sort_drops(state: State, first: int, last: int) -> None:
    """Put the awake drops in the order of their cells, by counting. Those of one cell keep their order."""
    awake, key, block = state.awake_drops, NONE, NONE
    resize(state.spare_drops, state.drops.count)
    for index in range(awake.first, awake.last):
        if state.drop_keys[index] >> 6 != key:
            key = state.drop_keys[index] >> 6
            block = state.block_buckets[_bucket_of(state, key)]
        site = state.drop_moves[index].site = _site_in(state, block, state.drop_keys[index] & 63)
        state.sites[site].drop_count += 1
        state.spare_drops[index] = state.drops[index]
    place = awake.first
    for row in range(state.live_sites.first, state.live_sites.last):
        place = state.sites[row].first_drop = place + state.sites[row].drop_count
    for index in range(awake.last - 1, awake.first - 1, -1):
        home = state.sites[state.drop_moves[index].site]
        home.first_drop -= 1
        state.drops[home.first_drop] = state.spare_drops[index]


@inline
def place_of(state: State, site: Site) -> Vec3:
    """Return where a site's node is, in the world."""
    grid = state.liquid_grids[site.grid]
    return grid.origin + vec3(float(site.x), float(site.y), float(site.z)) * grid.cell


@inline
def step_to(state: State, site: int, corner: int, side: int) -> int:
    """Return the node at a corner of a site's cell; or, for the `side` 0, the cell with its node at that corner."""
    for axis in range(3):
        if corner >> axis & 1:
            site = state.sites[site].near[2 * axis + side]
    return site


@inline
def site_at(state: State, grid: int, x: int, y: int, z: int) -> int:
    """Return the site at a point of a grid, or NO_SITE."""
    if max(abs(x), abs(y), abs(z)) >= REACH:
        return NO_SITE
    x, y, z = x + REACH, y + REACH, z + REACH
    key = ((grid << AXIS_BITS | z >> 2) << AXIS_BITS | y >> 2) << AXIS_BITS | x >> 2
    return _site_in(state, state.block_buckets[_bucket_of(state, key)], (z & 3) << 4 | (y & 3) << 2 | x & 3)
