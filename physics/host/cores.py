"""Counts the processor's cores."""

import contextlib
import functools
import os
import subprocess
import sys

import psutil


def logical_cores() -> int:
    """Return how many hardware threads this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def fast_cores() -> int:
    """Return how many threads can each have a whole core at full speed.

    Work that is shared out waits for its slowest share, so a hyperthread or an efficiency core only holds it up.
    """
    return min(logical_cores(), _physical_cores() or logical_cores())


@functools.cache
def _physical_cores() -> int | None:
    if sys.platform == "darwin":
        # Apple silicon's first level is its performance cores.
        with contextlib.suppress(OSError, ValueError, subprocess.CalledProcessError):
            return int(subprocess.check_output(["/usr/sbin/sysctl", "-n", "hw.perflevel0.physicalcpu"]))
    count: int | None = psutil.cpu_count(logical=False)
    return count
