"""Operations across the lanes: sums, shifts, and transposing blocks of a grid that is stored in lanes."""

from typing import Any

from llvmlite import ir
from numba.core import types

from physics.jit.gather_scatter import transposed
from physics.jit.rows import INT64, Array, PointerType, item_address
from physics.jit.values import (
    INT32,
    LANES,
    VEC3,
    WIDE,
    WIDTH,
    Lanes,
    Vec3,
    WideVec3,
    built_in,
    only_in_kernels,
    pack,
    shuffle,
)


def _sum(context: Any, builder: Any, lanes: Any) -> Any:
    for distance in (4, 2, 1):
        lanes = builder.fadd(lanes, shuffle(builder, lanes, lanes, [lane ^ distance for lane in range(WIDTH)]))
    return context.cast(builder, builder.extract_element(lanes, INT32(0)), types.float32, types.float64)


def _sums(context: Any, builder: Any, vector: Any) -> Any:
    """Add as `_sum` does, but fold the three parts into one register on the way."""
    x, y, z = (builder.extract_value(vector, axis) for axis in range(3))

    def fold(a: Any, b: Any, order: tuple[int, ...], distance: int) -> Any:
        partners = [lane ^ distance for lane in order]
        return builder.fadd(shuffle(builder, a, b, order), shuffle(builder, a, b, partners))

    halves = fold(x, y, (0, 1, 2, 3, 8, 9, 10, 11), 4), fold(z, z, tuple(range(WIDTH)), 4)
    pairs = fold(*halves, (0, 1, 8, 9, 4, 5, 12, 13), 2)
    sums = fold(pairs, pairs, tuple(range(WIDTH)), 1)
    parts = [builder.extract_element(sums, INT32(lane)) for lane in (0, 4, 2)]
    return pack(builder, [context.cast(builder, part, types.float32, types.float64) for part in parts])


@built_in(lambda kind: (types.float64, _sum) if kind == LANES else None)
def total(lanes: Lanes) -> float:
    """Return the sum of the eight lanes."""
    only_in_kernels()


@built_in(lambda _: (VEC3, _sums))
def totals(vector: WideVec3) -> Vec3:
    """Return the sum of the eight lanes of each of a vector's parts."""
    only_in_kernels()


def _slide(first: int) -> Any:
    order = range(first, first + WIDTH)
    return lambda *_: (LANES, lambda context, builder, a, b: shuffle(builder, a, b, order))


@built_in(_slide(1))
def next_lanes(lanes: Lanes, after: Lanes) -> Lanes:
    """Return in each lane the next one's number. The last gets the first of `after`."""
    only_in_kernels()


@built_in(_slide(WIDTH - 1))
def previous_lanes(before: Lanes, lanes: Lanes) -> Lanes:
    """Return in each lane the previous one's number. The first gets the last of `before`."""
    only_in_kernels()


def _swap(distance: int) -> Any:
    order = [lane ^ distance for lane in range(WIDTH)]
    return lambda _: (LANES, lambda context, builder, lanes: shuffle(builder, lanes, lanes, order))


@built_in(_swap(1))
def swap_lanes(lanes: Lanes) -> Lanes:
    """Return the lanes with each even one and the next exchanged."""
    only_in_kernels()


@built_in(_swap(2))
def swap_pairs(lanes: Lanes) -> Lanes:
    """Return the lanes with the two pairs of each half exchanged."""
    only_in_kernels()


@built_in(_swap(4))
def swap_halves(lanes: Lanes) -> Lanes:
    """Return the lanes with their halves exchanged."""
    only_in_kernels()


def _greatest(context: Any, builder: Any, lanes: Any) -> Any:
    for distance in (4, 2, 1):
        others = shuffle(builder, lanes, lanes, [lane ^ distance for lane in range(WIDTH)])
        lanes = builder.select(builder.fcmp_ordered(">", lanes, others), lanes, others)
    return context.cast(builder, builder.extract_element(lanes, INT32(0)), types.float32, types.float64)


@built_in(lambda _: (types.float64, _greatest))
def greatest(lanes: Lanes) -> float:
    """Return the greatest of the eight lanes."""
    only_in_kernels()


def _lane(context: Any, builder: Any, lanes: Any, lane: Any) -> Any:
    return context.cast(builder, builder.extract_element(lanes, lane), types.float32, types.float64)


@built_in(lambda *_: (types.float64, _lane))
def in_lane(lanes: Lanes, lane: int) -> float:
    """Return the number in one lane."""
    only_in_kernels()


def _signs(context: Any, builder: Any, bits: Any) -> Any:
    flags = builder.bitcast(builder.trunc(bits, ir.IntType(WIDTH)), ir.VectorType(ir.IntType(1), WIDTH))
    return builder.select(flags, WIDE([1.0] * WIDTH), WIDE([-1.0] * WIDTH))


@built_in(lambda _: (LANES, _signs))
def signs_of(bits: int) -> Lanes:
    """Return 1 in each lane whose bit is set, and −1 in the others."""
    only_in_kernels()


def _transpose_block(kind: PointerType, *_: Any) -> Any:
    def emit(context: Any, builder: Any, *values: Any) -> None:
        source, target = (
            [
                builder.bitcast(
                    item_address(context, builder, kind, table, builder.add(first, builder.mul(stride, INT64(row)))),
                    WIDE.as_pointer(),
                )
                for row in range(WIDTH)
            ]
            for table, first, stride in (values[:3], values[3:])
        )
        for column, row in zip(
            transposed(builder, [builder.load(row, align=4) for row in source]), target, strict=True
        ):
            builder.store(column, row, align=4)

    return types.none, emit


@built_in(_transpose_block)
def transpose_block(
    source: Array[Lanes], first: int, stride: int, target: Array[Lanes], to: int, to_stride: int
) -> None:
    """Copy eight rows that lie `stride` apart, so that lane j of row i becomes lane i of row j."""
    only_in_kernels()


@built_in(lambda kind: (types.int64, lambda context, builder, bits: builder.ctpop(bits)))
def count_bits(bits: int) -> int:
    """Return how many bits are set."""
    only_in_kernels()
