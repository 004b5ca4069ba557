"""Rows and tables: memory that NumPy and kernels share, declared once as annotated classes.

One declaration gives the NumPy dtype, the Numba type and what mypy checks. In a kernel a row is a pointer, and its
fields are read and written as values: `state.bodies[i].velocity += push`. Whatever is stored, a kernel sees only
int64, float64 and Lanes, so that a helper is compiled once. Indices are checked only under NUMBA_BOUNDSCHECK=1.
"""

import enum
import functools
import inspect
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from llvmlite import ir
from numba.core import cgutils, config, types
from numba.core.imputils import lower_constant, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, register_model, typeof_impl

from physics.jit.values import (
    LANES,
    VEC3,
    WIDE,
    WIDTH,
    Lanes,
    Vec3,
    Vector,
    VectorType,
    built_in,
    convert,
    define,
    only_in_kernels,
    pack,
)

Item = TypeVar("Item")
ADDRESS = cgutils.voidptr_t
INT64 = ir.IntType(64)
CACHE_LINE = 64

Int64 = Annotated[int, "i8"]
Int8 = Annotated[int, "i1"]
Float32 = Annotated[float, "f4"]
Float32Vec3 = Annotated[Vec3, "f4"]


class RowClass(type):
    """Lets Numba recognise a row's class when it is passed to `scratch`, and refuses two fields of one name."""

    def __init__(cls, *arguments: Any) -> None:
        super().__init__(*arguments)
        owners: dict[str, type] = {}
        for row in cls.__mro__:
            for name in inspect.get_annotations(row):
                if (owner := owners.setdefault(name, row)) is not row:
                    raise TypeError(f"{cls.__name__}.{name} is declared by both {owner.__name__} and {row.__name__}")


class Row(metaclass=RowClass):
    """The base of every row. Subclasses only declare fields; there are no instances."""


SomeRow = TypeVar("SomeRow", bound=Row)


class Array(Generic[Item]):
    """A fixed number of items within a row: `Annotated[Array[Vec3], 4]`."""

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> Item: ...
        def __setitem__(self, index: int, item: Item) -> None: ...


class Table(Array[Item]):
    """Any number of items. Only the root row may have tables, and it declares each with its lifetime."""

    first: Int64  # Always 0, so that a table starts as a Span does.
    count: Int64
    capacity: Int64
    wanted: Int64  # The capacity that a stage found missing.
    data: Int64


class Lifetime(enum.Enum):
    """How long a table's rows, and their count, mean anything."""

    LASTING = enum.auto()  # From one step to the next, so a snapshot holds it.
    SHARED = enum.auto()  # For good: rows are added and never changed, so snapshots share it.
    SCRATCH = enum.auto()  # Within one step or query, which must size and write it before reading it.


LastingTable = Annotated[Table[Item], Lifetime.LASTING]
SharedTable = Annotated[Table[Item], Lifetime.SHARED]
ScratchTable = Annotated[Table[Item], Lifetime.SCRATCH]


class Span(Row):
    """The indices from `first` up to, but without, `last`."""

    first: Int64
    last: Int64


class PointerType(types.Type):
    """Numba's type for a row, an array or a table.

    It is known by its annotation, which is the same in every process.
    """

    def __init__(self, hint: Any, one_lane: bool = False) -> None:
        self.hint, self.one_lane = hint, one_lane
        super().__init__(f"{'Lane' if one_lane else 'Row'}[{hint}]")


class RowClassType(types.Dummy):
    """Numba's type for a row's class, as `scratch` and `row_at` take it."""

    def __init__(self, row: type) -> None:
        self.row = row
        super().__init__(f"Class[{row}]")


@dataclass(frozen=True)
class MemoryLayout:
    """How an annotation is stored. For a value, `cell` is how each of its numbers is."""

    kind: Any
    dtype: np.dtype[Any]
    cell: np.dtype[Any] | None = None
    fields: dict[str, tuple["MemoryLayout", int]] | None = None
    item: "MemoryLayout | None" = None
    lifetime: Lifetime | None = None


_NUMBERS: dict[Any, tuple[Any, Any]] = {
    float: (types.float64, "f8"),
    int: (types.int64, "i4"),
    bool: (types.boolean, "?"),
    Lanes: (LANES, ("f4", WIDTH)),
}


def _with_part(hint: Any, part: Any) -> Any:
    """Return an annotation with a type in place of its type variable."""
    return part if isinstance(hint, TypeVar) else hint[part] if getattr(hint, "__parameters__", ()) else hint


@functools.cache
def layout_of(hint: Any) -> MemoryLayout:
    """Return how a row, a table or a value with this annotation is stored."""
    bare, note = get_args(hint)[:2] if get_origin(hint) is Annotated else (hint, None)
    origin, arguments = get_origin(bare) or bare, get_args(bare)
    if bare in _NUMBERS:
        cell = np.dtype(note or _NUMBERS[bare][1])
        return MemoryLayout(_NUMBERS[bare][0], cell, cell)
    if origin is Vector:
        part = layout_of(Annotated[arguments[0], note] if note else arguments[0])
        return MemoryLayout(VectorType(part.kind), np.dtype((part.dtype.base, (3, *part.dtype.shape))), part.cell)
    if origin is Array:
        item = layout_of(arguments[0])
        return MemoryLayout(PointerType(hint), np.dtype((item.dtype, (int(note or 0),))), item=item)
    members = {
        name: layout_of(_with_part(member, arguments[0] if arguments else float))
        for name, member in get_type_hints(origin, include_extras=True).items()
    }
    if issubclass(origin, tuple):
        cell = next(member.cell for member in members.values() if member.cell is not None)
        cells = sum(member.dtype.itemsize for member in members.values()) // cell.itemsize
        kind = types.BaseTuple.from_types([member.kind for member in members.values()], origin)
        return MemoryLayout(kind, np.dtype((cell.base, (cells, *cell.shape))), cell)
    dtype = np.dtype([(name, member.dtype) for name, member in members.items()], align=True)
    assert dtype.fields is not None
    fields = {name: (member, dtype.fields[name][1]) for name, member in members.items()}
    if origin is Table:
        return MemoryLayout(PointerType(bare), dtype, fields=fields, item=layout_of(arguments[0]), lifetime=note)
    return MemoryLayout(PointerType(bare), dtype, fields=fields)


def _kernel_type(kind: Any, one_lane: bool) -> Any:
    """Return a field's type in a kernel. Through `lane_of`, lanes are seen as one number."""
    if not one_lane:
        return kind
    if isinstance(kind, PointerType):
        return PointerType(kind.hint, one_lane=True)
    if isinstance(kind, types.BaseNamedTuple):
        return types.BaseTuple.from_types([_kernel_type(member, True) for member in kind], kind.instance_class)
    return VEC3 if isinstance(kind, VectorType) else types.float64


def cells_of(builder: Any, layout: MemoryLayout, address: Any, one_lane: bool) -> Iterator[Any]:
    """Emit a typed pointer to each number of the value at an address."""
    assert layout.cell is not None
    base = layout.cell.base
    stored = (
        WIDE
        if layout.cell.shape and not one_lane
        else (
            ir.IntType(8 * base.itemsize)
            if base.kind != "f"
            else ir.FloatType()
            if base.itemsize == 4
            else ir.DoubleType()
        )
    )
    for offset in range(0, layout.dtype.itemsize, layout.cell.itemsize):
        yield builder.bitcast(builder.gep(address, [INT64(offset)], inbounds=True), stored.as_pointer())


def _load_value(context: Any, builder: Any, kind: Any, cells: Iterator[Any]) -> Any:
    if isinstance(kind, VectorType):
        return pack(builder, [_load_value(context, builder, kind.part, cells) for _ in range(3)])
    if isinstance(kind, types.BaseTuple):
        return context.make_tuple(builder, kind, [_load_value(context, builder, member, cells) for member in kind])
    value = builder.load(next(cells), align=1 if kind == types.boolean else 4)
    if kind == types.boolean:
        return builder.trunc(value, cgutils.bool_t)
    if kind == LANES:
        return value
    return builder.sext(value, INT64) if kind == types.int64 else builder.fpext(value, ir.DoubleType())


def _store_value(builder: Any, kind: Any, value: Any, cells: Iterator[Any]) -> None:
    if isinstance(kind, VectorType | types.BaseTuple):
        for index, member in enumerate([kind.part] * 3 if isinstance(kind, VectorType) else kind):
            _store_value(builder, member, builder.extract_value(value, index), cells)
        return
    cell = next(cells)
    narrow = {types.boolean: builder.zext, types.int64: builder.trunc, types.float64: builder.fptrunc}.get(kind)
    builder.store(narrow(value, cell.type.pointee) if narrow else value, cell, align=1 if kind == types.boolean else 4)


def _load(context: Any, builder: Any, layout: MemoryLayout, address: Any, one_lane: bool = False) -> Any:
    if layout.cell is None:
        return address
    return _load_value(
        context, builder, _kernel_type(layout.kind, one_lane), cells_of(builder, layout, address, one_lane)
    )


def _store(
    context: Any, builder: Any, layout: MemoryLayout, address: Any, value: Any, kind: Any, one_lane: bool
) -> None:
    if layout.cell is None:
        cgutils.raw_memcpy(builder, address, value, INT64(layout.dtype.itemsize), 1)
    else:
        seen = _kernel_type(layout.kind, one_lane)
        _store_value(
            builder, seen, convert(context, builder, value, kind, seen), cells_of(builder, layout, address, one_lane)
        )


def _field(builder: Any, kind: PointerType, address: Any, name: str) -> tuple[MemoryLayout, Any]:
    layout, offset = (layout_of(kind.hint).fields or {})[name]
    return layout, builder.gep(address, [INT64(offset)], inbounds=True)


def _get_field(context: Any, builder: Any, kind: PointerType, address: Any, name: str) -> Any:
    return _load(context, builder, *_field(builder, kind, address, name), kind.one_lane)


def _set_field(context: Any, builder: Any, called: Any, values: Any, name: str) -> None:
    kind, given = called.args
    _store(context, builder, *_field(builder, kind, values[0], name), values[1], given, kind.one_lane)


class _RowFields(AttributeTemplate):
    """Tells Numba the types of a row's fields."""

    key = PointerType

    def generic_resolve(self, kind: PointerType, name: str) -> Any:
        found = (layout_of(kind.hint).fields or {}).get(name)
        return found and _kernel_type(found[0].kind, kind.one_lane)


def item_address(context: Any, builder: Any, kind: PointerType, address: Any, index: Any) -> Any:
    """Emit the address of an item of an array or a table."""
    layout = layout_of(kind.hint)
    assert layout.item is not None
    if config.BOUNDSCHECK:
        count = _get_field(context, builder, kind, address, "count") if layout.fields else INT64(layout.dtype.shape[0])
        cgutils.do_boundscheck(context, builder, index, count)
    if layout.fields:
        address = builder.load(builder.bitcast(_field(builder, kind, address, "data")[1], ADDRESS.as_pointer()))
        # Only Python moves a table, so a kernel need not ask again after each write.
        address.set_metadata("invariant.load", builder.module.add_metadata([]))
    return builder.gep(address, [builder.mul(index, INT64(layout.item.dtype.itemsize))], inbounds=True)


def _item_of(kind: Any, index: Any) -> MemoryLayout | None:
    return layout_of(kind.hint).item if isinstance(kind, PointerType) and index == types.int64 else None


def _get_item(kind: Any, index: Any) -> Any:
    if (item := _item_of(kind, index)) is None:
        return None
    return _kernel_type(item.kind, kind.one_lane), lambda context, builder, address, at: _load(
        context, builder, item, item_address(context, builder, kind, address, at), kind.one_lane
    )


def _set_item(kind: Any, index: Any, given: Any) -> Any:
    if (item := _item_of(kind, index)) is None:
        return None
    return types.none, lambda context, builder, address, at, value: _store(
        context, builder, item, item_address(context, builder, kind, address, at), value, given, kind.one_lane
    )


register_model(PointerType)(models.OpaqueModel)
register_model(RowClassType)(models.OpaqueModel)
typeof_impl.register(RowClass)(lambda row, _: RowClassType(row))
lower_constant(RowClassType)(lambda context, *_: context.get_dummy_value())
infer_getattr(_RowFields)
lower_getattr_generic(PointerType)(_get_field)
lower_setattr_generic(PointerType)(_set_field)
define(operator.getitem, _get_item, [PointerType, types.Integer])
define(operator.setitem, _set_item, [PointerType, types.Integer, types.Any])


def _scratch(row: RowClassType) -> Any:
    layout = layout_of(row.row)
    blocks = ir.ArrayType(WIDE, -(-layout.dtype.itemsize // (4 * WIDTH)))

    def emit(context: Any, builder: Any, _: Any) -> Any:
        with builder.goto_entry_block():
            return builder.bitcast(builder.alloca(blocks), ADDRESS)

    return layout.kind, emit


@built_in(_scratch)
def scratch(row: type[SomeRow]) -> SomeRow:
    """Return a row on the stack, holding junk. It lasts until the calling function returns."""
    only_in_kernels()


@built_in(
    lambda kind: (
        types.none,
        lambda context, builder, address: cgutils.memset(
            builder, address, INT64(layout_of(kind.hint).dtype.itemsize), 0
        ),
    )
)
def clear(row: Row) -> None:
    """Set every byte of a row to zero."""
    only_in_kernels()


@built_in(
    lambda kind, _: (
        PointerType(kind.hint, one_lane=True),
        lambda context, builder, address, lane: builder.gep(address, [builder.mul(lane, INT64(4))], inbounds=True),
    )
)
def lane_of(row: Row, lane: int) -> Any:
    """Return one lane of a row of Lanes, whose fields then read and write as plain numbers and vectors."""
    only_in_kernels()
