"""Copies of tables in pages. A page that has not changed since the last copy is shared with it.

Comparing memory is several times quicker than copying it to new memory, and an edit or a quiet step changes few rows.
"""

import math
from collections.abc import Mapping
from typing import Final

import numpy as np

from physics.jit.rows import Lifetime
from physics.jit.store import Store

PAGE_BYTES: Final = 1 << 16
Pages = tuple[bytes, ...]


def _bytes_of(store: Store, name: str) -> memoryview:
    # A copy of rows would leave junk between their fields.
    return store[name].reshape(-1).view(np.uint8).data  # type: ignore[no-any-return]


def save_pages(store: Store, last: Mapping[str, Pages], most: float = math.inf) -> tuple[dict[str, Pages], int]:
    """Copy the lasting tables, but for the pages that are as in an earlier copy. Return how many were not, too.

    Once it has copied `most` pages, it leaves the rest as they were. That is of use only as the next `last`.
    """
    saved, copied = {}, 0
    for name in store.table_names(Lifetime.LASTING):
        data, old, pages = _bytes_of(store, name), last.get(name, ()), list[bytes]()
        for number, start in enumerate(range(0, len(data), PAGE_BYTES)):
            now, page = data[start : start + PAGE_BYTES], old[number] if number < len(old) else b""
            if copied < most and not (len(page) == len(now) and page.startswith(now)):  # `==` would go byte by byte.
                page, copied = bytes(now), copied + 1
            pages.append(page)
        saved[name] = tuple(pages)
    return saved, copied


def load_pages(store: Store, saved: Mapping[str, Pages]) -> None:
    for name, pages in saved.items():
        rows = store[name]
        store.resize(name, size_in_bytes(pages) // (rows.itemsize * math.prod(rows.shape[1:])))
        data = _bytes_of(store, name)
        for start, page in zip(range(0, len(data), PAGE_BYTES), pages, strict=True):
            data[start : start + len(page)] = page


def size_in_bytes(pages: Pages) -> int:
    return PAGE_BYTES * (len(pages) - 1) + len(pages[-1]) if pages else 0
