"""Keeps the garbage collector out of the way while a large scene is built."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector. Thousands of new specs set off collections that take as long as the loading."""
    if was_on := gc.isenabled():  # Else another thread may just be turning it on, for good.
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
