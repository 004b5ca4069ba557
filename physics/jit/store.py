"""Owns the memory of a root row and its tables.

Kernels say `state.bodies[i].spin`; Python says `store["bodies"]["spin"][i]`.
"""

from collections.abc import Mapping
from typing import Any, Final

import numpy as np
from numba.extending import NativeValue, unbox
from numpy.typing import NDArray

from physics.jit.kernels import helper
from physics.jit.rows import ADDRESS, CACHE_LINE, Lifetime, PointerType, Row, Table, layout_of

SMALL_TABLE: Final = 1 << 23  # Bytes. It grows faster, since memory costs nothing until it is touched.


class TableFullError(Exception):
    """Raised by a stage before it changes anything that it cannot do again. The driver grows the table and retries."""


@helper
def make_room(table: Table[Any], count: int) -> None:
    """Raise TableFullError unless a table has room for `count` rows.

    Call it before any work that cannot be done twice.
    """
    if count > table.capacity:
        table.wanted = count
        raise TableFullError


@helper
def resize(table: Table[Any], count: int) -> None:
    """Set a table's count. New rows hold junk."""
    make_room(table, count)
    table.count = count


@helper
def append(table: Table[int], item: int) -> None:
    resize(table, table.count + 1)
    table[table.count - 1] = item


def _aligned(count: int, dtype: np.dtype[Any]) -> tuple[NDArray[np.uint8], NDArray[Any]]:
    block = np.zeros(count * dtype.itemsize + CACHE_LINE, np.uint8)
    start = -block.ctypes.data % CACHE_LINE
    raw = block[start : start + count * dtype.itemsize]
    return raw, np.ndarray(count, dtype, raw.data)


class Store:
    """The memory of a root row and its tables. It stands for that row in a call to a kernel.

    A view of a table is good until that table next grows.
    """

    def __init__(self, root: type[Row]) -> None:
        layout = layout_of(root)
        self._numba_type_ = layout.kind
        self._fields = layout.fields or {}
        self._root_bytes, self.root = _aligned(1, layout.dtype)
        self.address = self._root_bytes.ctypes.data
        self._tables = {
            name: _aligned(0, field.item.dtype)
            for name, (field, _) in self._fields.items()
            if field.item and field.fields
        }
        if undeclared := [name for name in self._tables if self._fields[name][0].lifetime is None]:
            raise TypeError(f"{root.__name__}.{undeclared[0]}: declare it a LastingTable, SharedTable or ScratchTable")
        self._views = {name: self.root[name][0, ...] for name in self._fields}
        self._counts = {name: self._views[name]["count"] for name in self._tables}
        self._wanted = {name: self._views[name]["wanted"] for name in self._tables}
        self._is_value = np.ones(layout.dtype.itemsize, bool)
        for name in self._tables:
            field, offset = self._fields[name]
            self._is_value[offset : offset + field.dtype.itemsize] = False

    def __getitem__(self, name: str) -> Any:
        """Return the rows of a table, or a view of any other field of the root."""
        return self._tables[name][1][: self._counts[name]] if name in self._tables else self._views[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self[name][...] = value

    def address_of(self, name: str) -> int:
        return self.address + self._fields[name][1]

    def resize(self, name: str, count: int) -> None:
        """Set a table's count. New rows are zero."""
        before = int(self._counts[name])
        self._reserve(name, count)
        raw, rows = self._tables[name]
        raw[before * rows.strides[0] : count * rows.strides[0]] = 0
        self._counts[name][...] = count

    def reset(self, name: str, count: int) -> Any:
        """Replace a table's rows by `count` rows of zeros, and return them."""
        self.resize(name, 0)
        return self.extend(name, count)[1]

    def extend(self, name: str, count: int) -> tuple[int, Any]:
        """Add rows of zeros. Return the index of the first, and the rows."""
        first = int(self._counts[name])
        self.resize(name, first + count)
        return first, self[name][first:]

    def splice(self, name: str, first: int, last: int, rows: Any) -> None:
        """Replace a run of a table's rows by others. It goes by bytes: a copy of rows leaves junk in their padding."""
        tail = np.concatenate([rows.view(np.uint8), self[name][last:].view(np.uint8)])
        self.resize(name, first + len(tail) // rows.dtype.itemsize)
        self[name][first:].view(np.uint8)[:] = tail

    def delete(self, name: str, first: int, count: int = 1) -> None:
        """Remove rows from a table. The later ones move down, in order."""
        self.splice(name, first, first + count, self[name][:0])

    def grow_full_tables(self) -> None:
        """Give each table the capacity that a stage found missing."""
        for name, wanted in self._wanted.items():
            self._reserve(name, int(wanted))

    def _reserve(self, name: str, count: int) -> None:
        old_bytes, old = self._tables[name]
        if count > len(old):
            item = self._fields[name][0].item
            assert item is not None
            growth = 4 if len(old_bytes) < SMALL_TABLE else 2
            raw, rows = self._tables[name] = _aligned(max(count, growth * len(old), 16), item.dtype)
            used = int(self._counts[name]) * item.dtype.itemsize
            raw[:used] = old_bytes[:used]
            self._views[name]["capacity"], self._views[name]["data"] = len(rows), raw.ctypes.data

    def save_values(self) -> bytes:
        """Return a copy of the root's own fields, without the tables' addresses and capacities."""
        return self._root_bytes[self._is_value].tobytes()

    def load_values(self, saved: bytes) -> None:
        self._root_bytes[self._is_value] = np.frombuffer(saved, np.uint8)

    def table_names(self, lifetime: Lifetime) -> list[str]:
        return [name for name in self._tables if self._fields[name][0].lifetime is lifetime]

    def save_tables(self, lifetime: Lifetime) -> dict[str, bytes]:
        """Copy the tables of one lifetime: as bytes, because `ndarray.copy` leaves junk between fields."""
        return {name: self._tables[name][0][: self[name].nbytes].tobytes() for name in self.table_names(lifetime)}

    def load_tables(self, saved: Mapping[str, bytes]) -> None:
        for name, data in saved.items():
            item = self._fields[name][0].item
            assert item is not None
            self.resize(name, len(data) // item.dtype.itemsize)
            self._tables[name][0][: len(data)] = np.frombuffer(data, np.uint8)


def _unbox_store(kind: PointerType, store: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(store, "address")
    pointer = c.builder.bitcast(c.pyapi.long_as_voidptr(address), ADDRESS)
    c.pyapi.decref(address)
    return NativeValue(pointer)


unbox(PointerType)(_unbox_store)
