"""Moves eight rows of a table into lanes, and back."""

from typing import Annotated, Any, Final

from llvmlite import ir
from numba.core import cgutils, types

from physics.jit.rows import INT64, Array, Float32Vec3, PointerType, Row, Table, item_address
from physics.jit.values import (
    INT32,
    LANES,
    WIDE,
    WIDE_VEC3,
    WIDTH,
    Lanes,
    WideVec3,
    built_in,
    only_in_kernels,
    pack,
    shuffle,
)

# Row 0 stands for whatever does not move, and stays zero: what is scattered to it lands in row 1 instead.
# Otherwise one body's overflow would reach every body on the ground.
STATIC_ROW: Final = 0
FIRST_LIVE_ROW: Final = 2
LOOK_AHEAD: Final = 8  # Rows, for `prefetch`.


class SpatialVector(Row):
    """Two vectors, padded to the width of a register."""

    linear: Float32Vec3
    angular: Float32Vec3
    padding: Annotated[Array[int], 2]


def transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Emit the transpose of an 8×8 block.

    These shuffles are the cheapest on x86: two rounds within halves, one across.
    """
    for distance, low, high in [
        (1, [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
        (2, [0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]),
    ]:
        rows = [
            shuffle(builder, rows[i], rows[i + distance], order)
            for i in range(WIDTH)
            if not i & distance
            for order in (low, high)
        ]
    halves = [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]
    return [shuffle(builder, rows[i], rows[i + 4], order) for order in halves for i in range(4)]


def index_in_lane(builder: Any, indices: Any, lane: int) -> Any:
    """Emit the load of one of eight row indices."""
    return builder.sext(builder.load(builder.gep(builder.bitcast(indices, INT32.as_pointer()), [INT64(lane)])), INT64)


def _rows(context: Any, builder: Any, kind: PointerType, table: Any, indices: Any, spare: Any = None) -> list[Any]:
    """Emit the addresses of eight rows, with the row `spare`, if there is one, in place of `STATIC_ROW`."""
    addresses = []
    for lane in range(WIDTH):
        index = index_in_lane(builder, indices, lane)
        if spare is not None:
            index = builder.select(builder.icmp_signed("<", index, INT64(STATIC_ROW + 1)), spare, index)
        addresses.append(builder.bitcast(item_address(context, builder, kind, table, index), WIDE.as_pointer()))
    return addresses


def _gather(kind: PointerType, _: Any) -> Any:
    both = types.UniTuple(WIDE_VEC3, 2)

    def emit(context: Any, builder: Any, table: Any, indices: Any) -> Any:
        rows = [builder.load(row, align=4) for row in _rows(context, builder, kind, table, indices)]
        columns = transposed(builder, rows)
        return context.make_tuple(builder, both, [pack(builder, columns[:3]), pack(builder, columns[3:6])])

    return both, emit


def _scatter(kind: PointerType, *_: Any) -> Any:
    def emit(context: Any, builder: Any, table: Any, indices: Any, linear: Any, angular: Any, *given: Any) -> None:
        spare = given[0] if given else INT64(STATIC_ROW + 1)
        columns = [builder.extract_value(vector, axis) for vector in (linear, angular) for axis in range(3)]
        rows = transposed(builder, [*columns, WIDE(ir.Undefined), WIDE(ir.Undefined)])
        for row, address in zip(rows, _rows(context, builder, kind, table, indices, spare), strict=True):
            builder.store(row, address, align=4)

    return types.none, emit


@built_in(_gather)
def gather(table: Table[SpatialVector], indices: Array[int]) -> tuple[WideVec3, WideVec3]:
    """Return the linear and the angular vectors of eight rows, in lanes."""
    only_in_kernels()


@built_in(_scatter)
def scatter(table: Table[SpatialVector], indices: Array[int], linear: WideVec3, angular: WideVec3, *spare: int) -> None:
    """Write lanes to eight rows. What is written to `STATIC_ROW` is lost.

    It lands in the `spare` row, if one is given: threads that all wrote to one would fight over its cache line.
    """
    only_in_kernels()


def _as_lanes(context: Any, builder: Any, row: Any) -> Any:
    return builder.load(builder.bitcast(row, WIDE.as_pointer()), align=4)


def _set_lanes(context: Any, builder: Any, row: Any, lanes: Any) -> None:
    builder.store(lanes, builder.bitcast(row, WIDE.as_pointer()), align=4)


@built_in(lambda _: (LANES, _as_lanes))
def as_lanes(row: SpatialVector) -> Lanes:
    """Return one row's six numbers in the first six lanes. The other two hold junk."""
    only_in_kernels()


@built_in(lambda *_: (types.none, _set_lanes))
def set_lanes(row: SpatialVector, lanes: Lanes) -> None:
    """Write the first six lanes to one row."""
    only_in_kernels()


def _prefetch(kind: PointerType, _: Any) -> Any:
    def emit(context: Any, builder: Any, row: Any, offset: Any) -> None:
        signature = ir.FunctionType(ir.VoidType(), [row.type, INT32, INT32, INT32])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(function, [builder.gep(row, [offset]), INT32(0), INT32(3), INT32(1)])

    return types.none, emit


@built_in(_prefetch)
def prefetch(row: Row, offset: int) -> None:
    """Start to bring in the cache line that lies so many bytes into a row."""
    only_in_kernels()
