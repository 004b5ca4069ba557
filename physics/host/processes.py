"""What a child process does to keep out of its parent's way, and to end with it."""

import contextlib
import os
import sys
import time
from typing import Final

import psutil

NICENESS: Final = 10
POLL_SECONDS: Final = 0.1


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
