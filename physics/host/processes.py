"""How a child process finds Ballast, keeps out of its parent's way, and ends with it."""

import contextlib
import os
import sys
import time
import types
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Final

import psutil

NICENESS: Final = 10
POLL_SECONDS: Final = 0.1
_ROOT: Final = Path(__file__).resolve().parents[2]
_PACKAGES: Final = ("app", "physics", "render", "scenes", "shaders")


def search_path() -> list[str]:
    """Return `sys.path` for a child, with Ballast ahead of any folder that holds a namesake of one of its packages."""
    folders = [str(Path(entry).resolve()) for entry in sys.path]
    clear = (folder for folder in folders if not any(PathFinder.find_spec(name, [folder]) for name in _PACKAGES))
    return list(dict.fromkeys([*clear, str(_ROOT), *folders]))


@contextlib.contextmanager
def script_hidden() -> Iterator[None]:
    """Within a `with` block, a spawned worker neither runs the user's script again nor imports from beside it."""
    main, path = sys.modules["__main__"], sys.path
    sys.modules["__main__"], sys.path = types.ModuleType("__main__"), search_path()
    try:
        yield
    finally:
        sys.modules["__main__"], sys.path = main, path


def lower_priority() -> None:
    """Let other programs have the processor first. On Linux it reaches only the threads that start afterwards."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICENESS)


def wait_until_closed(pipe: int) -> None:
    """Block until the far end of a pipe is closed, which the system does however its process ends.

    Nothing may be written to the pipe meanwhile.
    """
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        # A read that blocks on standard input hangs whichever thread next loads SciPy (numpy/numpy#24290).
        with contextlib.suppress(OSError):
            while True:
                _winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe))
                time.sleep(POLL_SECONDS)
    else:
        os.read(pipe, 1)
