"""Eight rows of a table seen as one, so that a formula in lanes can read and write them where they lie."""

import operator
from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, register_model

from physics.jit.gather_scatter import index_in_lane
from physics.jit.rows import ADDRESS, INT64, Array, MemoryLayout, PointerType, Table, cells_of, item_address, layout_of
from physics.jit.values import (
    INT32,
    LANES,
    WIDE,
    WIDE_VEC3,
    WIDTH,
    VectorType,
    built_in,
    convert,
    define,
    only_in_kernels,
    pack,
)

_ADDRESSES = ir.ArrayType(ADDRESS, WIDTH)


class LaneViewType(types.Type):
    """Numba's type for eight rows of one kind."""

    def __init__(self, hint: Any) -> None:
        self.hint = hint
        super().__init__(f"LaneView[{hint}]")


class LaneViewModel(models.PrimitiveModel):
    """Holds a lane view as the eight rows' addresses."""

    def __init__(self, manager: Any, kind: LaneViewType) -> None:
        super().__init__(manager, kind, _ADDRESSES)


def _kernel_type(layout: MemoryLayout) -> Any:
    if layout.cell is None:
        return LaneViewType(layout.kind.hint)
    return _in_lanes(layout.kind)


def _in_lanes(kind: Any) -> Any:
    if isinstance(kind, types.BaseNamedTuple):
        return types.BaseTuple.from_types([_in_lanes(member) for member in kind], kind.instance_class)
    return WIDE_VEC3 if isinstance(kind, VectorType) else LANES


def _assembled(context: Any, builder: Any, kind: Any, parts: Iterator[Any]) -> Any:
    """Emit a value in lanes from its numbers, in the order in which they are stored."""
    if isinstance(kind, types.BaseNamedTuple):
        return context.make_tuple(builder, kind, [_assembled(context, builder, member, parts) for member in kind])
    return next(parts) if kind == LANES else pack(builder, [next(parts) for _ in range(3)])


def _joined(builder: Any, addresses: list[Any]) -> Any:
    joined = _ADDRESSES(ir.Undefined)
    for lane, address in enumerate(addresses):
        joined = builder.insert_value(joined, address, lane)
    return joined


def _field(builder: Any, kind: LaneViewType, rows: Any, name: str) -> tuple[MemoryLayout, list[Any]]:
    layout, offset = (layout_of(kind.hint).fields or {})[name]
    return layout, [builder.gep(builder.extract_value(rows, lane), [INT64(offset)]) for lane in range(WIDTH)]


def _columns(builder: Any, layout: MemoryLayout, addresses: list[Any]) -> list[tuple[Any, ...]]:
    """Return, for each number in a field, the addresses of its eight."""
    return list(zip(*(cells_of(builder, layout, address, False) for address in addresses), strict=True))


def _load(builder: Any, column: tuple[Any, ...]) -> Any:
    lanes = ir.VectorType(column[0].type.pointee, WIDTH)(ir.Undefined)
    for lane, cell in enumerate(column):
        lanes = builder.insert_element(lanes, builder.load(cell, align=1), INT32(lane))
    if isinstance(lanes.type.element, ir.IntType):
        return builder.sitofp(lanes, WIDE)
    return builder.fptrunc(lanes, WIDE)


def _get_field(context: Any, builder: Any, kind: LaneViewType, rows: Any, name: str) -> Any:
    layout, addresses = _field(builder, kind, rows, name)
    if layout.cell is None:
        return _joined(builder, addresses)
    parts = (_load(builder, column) for column in _columns(builder, layout, addresses))
    return _assembled(context, builder, _kernel_type(layout), parts)


def _set_field(context: Any, builder: Any, called: Any, values: Any, name: str) -> None:
    kind, given = called.args
    layout, addresses = _field(builder, kind, values[0], name)
    value = convert(context, builder, values[1], given, _kernel_type(layout))
    columns = _columns(builder, layout, addresses)
    for axis, column in enumerate(columns):
        lanes = value if len(columns) == 1 else builder.extract_value(value, axis)
        for lane in reversed(range(WIDTH)):
            builder.store(builder.extract_element(lanes, INT32(lane)), column[lane], align=4)


class _LaneViewFields(AttributeTemplate):
    """Tells Numba the types of a lane view's fields."""

    key = LaneViewType

    def generic_resolve(self, kind: LaneViewType, name: str) -> Any:
        found = (layout_of(kind.hint).fields or {}).get(name)
        return found and _kernel_type(found[0])


def _get_item(kind: Any, index: Any) -> Any:
    if not isinstance(kind, LaneViewType) or (item := layout_of(kind.hint).item) is None:
        return None
    array = PointerType(kind.hint)
    return _kernel_type(item), lambda context, builder, rows, at: _joined(
        builder, [item_address(context, builder, array, builder.extract_value(rows, lane), at) for lane in range(WIDTH)]
    )


register_model(LaneViewType)(LaneViewModel)
infer_getattr(_LaneViewFields)
lower_getattr_generic(LaneViewType)(_get_field)
lower_setattr_generic(LaneViewType)(_set_field)
define(operator.getitem, _get_item, [LaneViewType, types.Integer])


def _lane_view(kind: PointerType, _: Any) -> Any:
    item = layout_of(kind.hint).item
    assert item is not None
    return _kernel_type(item), lambda context, builder, table, indices: _joined(
        builder,
        [item_address(context, builder, kind, table, index_in_lane(builder, indices, lane)) for lane in range(WIDTH)],
    )


@built_in(_lane_view)
def lane_view(table: Table[Any], indices: Array[int]) -> Any:
    """Return eight rows of a table as one, whose fields read as lanes.

    Only Float32 fields can be written. Of two lanes on one row, the first wins.
    """
    only_in_kernels()
