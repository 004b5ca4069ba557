"""Sums the blobs into a field on a sparse grid. It is about 1 in the liquid and 0 in the air."""

import math
from typing import Final

from physics.algebra import times
from physics.jit.kernels import helper, inline, kernel
from physics.jit.rows import clear
from physics.jit.store import resize
from physics.jit.values import dot, if_positive, larger, smaller, vec3
from physics.liquid.surface.cells import clear_buckets
from physics.liquid.surface.layout import ABSENT, Blob, Block, SurfaceWork, bucket_of

# Behind a wall a blob's image outweighs it. This bounds their ratio's cube root, so the field ends soon after the wall.
STRONGEST_IMAGE: Final = 1.35


@inline
def _block_at(work: SurfaceWork, x: int, y: int, z: int) -> Block:
    bucket = bucket_of(work.buckets, x, y, z)
    if bucket.row == ABSENT:
        resize(work.blocks, work.blocks.count + 1)
        bucket.row = work.blocks.count - 1
        block = work.blocks[bucket.row]
        clear(block)
        block.x, block.y, block.z = x, y, z
    return work.blocks[bucket.row]


@helper
def _add_blob(work: SurfaceWork, block: Block, blob: Blob, owner: int) -> None:
    """Add a blob to a block, with its images in the walls near it: they keep the surface from sagging there."""
    pitch, diagonal, off = work.pitch, blob.metric.diagonal, blob.metric.off
    center = blob.center - vec3(block.x, block.y, block.z) * (8 * pitch)
    low, high = (center - blob.half_size) / pitch, (center + blob.half_size) / pitch
    xs = work.lane_numbers * pitch - center.x
    along, weight, flatness = 1 - xs * xs * diagonal.x, blob.weight, 1 / diagonal.x
    for z in range(max(math.ceil(low.z), 0), min(math.floor(high.z), 7) + 1):
        for y in range(max(math.ceil(low.y), 0), min(math.floor(high.y), 7) + 1):
            dy, dz = y * pitch - center.y, z * pitch - center.z
            slant, across = off.z * dy + off.y * dz, (diagonal.y * dy + 2 * off.x * dz) * dy + diagonal.z * dz * dz
            if across - slant * slant * flatness >= 1:
                continue
            closeness = larger(along - xs * (2 * slant) - across, 1e-6)
            value = closeness * closeness * closeness * weight
            row = block.rows[8 * z + y]
            row.owner, row.strongest = (
                if_positive(value - row.strongest, owner, row.owner),
                larger(value, row.strongest),
            )
            for number in range(blob.mirror_count):
                normal = blob.mirrors[number].normal
                own = max(dot(normal, blob.center) - blob.mirrors[number].level, 0.0)
                heights = xs * normal.x + (own + normal.y * dy + normal.z * dz)
                # The image's squared distance is greater by four times the product of the two heights.
                image = 1 - heights * (4 * own * dot(normal, times(blob.metric, normal))) / closeness
                image = smaller(larger(image, 0.0), STRONGEST_IMAGE)
                value += value * image * image * image
            row.value += value


@kernel
def sum_field(work: SurfaceWork) -> None:
    """Make the blocks that blobs reach, add the blobs, and join the blocks to their neighbours."""
    resize(work.blocks, 1)
    clear(work.blocks[0])
    clear_buckets(work, work.blocks.capacity + 1)
    side = 8 * work.pitch
    for index in range(work.blobs.count):
        blob = work.blobs[index]
        if blob.weight <= 0:
            continue
        # This takes in the node before the blob, whose cube the surface may cross.
        low, high = (blob.center - blob.half_size) / side, (blob.center + blob.half_size) / side
        for z in range(math.floor(low.z), math.floor(high.z) + 1):
            for y in range(math.floor(low.y), math.floor(high.y) + 1):
                for x in range(math.floor(low.x), math.floor(high.x) + 1):
                    _add_blob(work, _block_at(work, x, y, z), blob, index)
    for index in range(1, work.blocks.count):
        block = work.blocks[index]
        for way in range(27):
            bucket = bucket_of(work.buckets, block.x + way % 3 - 1, block.y + way // 3 % 3 - 1, block.z + way // 9 - 1)
            block.near[way] = max(bucket.row, 0)
