"""What the driver needs of the machine: addresses, a clock, and reads and writes that threads see in order."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from physics.jit.rows import ADDRESS, INT64, Row, SomeRow, layout_of
from physics.jit.values import built_in, only_in_kernels


def _at(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, INT64.as_pointer())


def _read_modify_write(operation: str) -> Any:
    return lambda *_: (
        types.int64,
        lambda context, builder, address, value: builder.atomic_rmw(operation, _at(builder, address), value, "acq_rel"),
    )


@built_in(lambda _: (types.int64, lambda context, builder, at: builder.load_atomic(_at(builder, at), "acquire", 8)))
def atomic_load(address: int) -> int:
    """Read the Int64 at an address, with acquire ordering."""
    only_in_kernels()


@built_in(_read_modify_write("add"))
def atomic_add(address: int, value: int) -> int:
    """Add to the Int64 at an address, and return what it held before."""
    only_in_kernels()


@built_in(_read_modify_write("xchg"))
def atomic_exchange(address: int, value: int) -> int:
    """Replace the Int64 at an address, and return what it held before."""
    only_in_kernels()


@built_in(lambda _: (types.int64, lambda context, builder, row: builder.ptrtoint(row, INT64)))
def address_of(row: Row) -> int:
    only_in_kernels()


@built_in(lambda row, _: (layout_of(row.row).kind, lambda context, builder, _, at: builder.inttoptr(at, ADDRESS)))
def row_at(row: type[SomeRow], address: int) -> SomeRow:
    """Return the row of this class that lies at an address."""
    only_in_kernels()


def _ticks(context: Any, builder: Any) -> Any:
    # On ARM this reads the virtual timer. Inline assembly would abort: Numba loads no parser for it.
    counter = cgutils.get_or_insert_function(builder.module, ir.FunctionType(INT64, []), "llvm.readcyclecounter")
    return builder.call(counter, [])


@built_in(lambda: (types.int64, _ticks))
def ticks() -> int:
    """Return the processor's cycle counter: a steady count, at a rate that depends on the machine."""
    only_in_kernels()


def emit_pause(builder: Any) -> None:
    """Emit the hint, if the module's processor has one, that this is a spin-wait loop."""
    processor, void, int32 = builder.module.triple.partition("-")[0], ir.VoidType(), ir.IntType(32)
    if processor == "x86_64":
        hint = cgutils.get_or_insert_function(builder.module, ir.FunctionType(void, []), "llvm.x86.sse2.pause")
        builder.call(hint, [])
    elif processor in ("aarch64", "arm64"):
        # ARM's own `yield` does nothing on a core without hyperthreads, where a barrier takes as long as `pause`.
        hint = cgutils.get_or_insert_function(builder.module, ir.FunctionType(void, [int32]), "llvm.aarch64.isb")
        builder.call(hint, [int32(15)])


@built_in(lambda: (types.none, lambda context, builder: emit_pause(builder)))
def pause() -> None:
    """Idle for some tens of nanoseconds in a spin-wait loop, which saves power and spares a core's other thread."""
    only_in_kernels()
