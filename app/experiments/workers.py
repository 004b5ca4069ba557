"""Runs many scenes on this machine's cores."""

import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
import threading
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import Final

from app.experiments.outcomes import Outcome, outcome_of
from physics.host.cores import logical_cores
from physics.host.processes import script_hidden
from physics.jit.thread_pool import limit_threads
from physics.model.scene import Scene

# The seconds that it takes to start a worker. Less work than this is done in place.
_START_UP: Final = 1.5
_MOST_ON_WINDOWS: Final = 61


def core_count() -> int:
    """Return how many worker processes to use. A pool on Windows may have at most 61."""
    return min(logical_cores(), _MOST_ON_WINDOWS) if sys.platform == "win32" else logical_cores()


def local_outcomes(
    runs: Mapping[int, Scene], seconds: float, watched: Sequence[str]
) -> Generator[tuple[int, Outcome], None, None]:
    """Run scenes here or in a pool of processes, and yield each one's number and outcome as it finishes."""
    waiting = dict(runs)
    in_place = core_count() == 1 or _is_quick(runs, seconds)
    while waiting:
        if in_place:
            number = next(iter(waiting))
            yield number, outcome_of(waiting.pop(number), seconds, watched)
            continue
        try:
            for number, outcome in _pooled(waiting.copy(), seconds, watched):
                del waiting[number]
                yield number, outcome
        except BrokenProcessPool:
            # A worker was killed, as for want of memory, and took all with it. Those that had begun go again, alone.
            for number in list(waiting)[: core_count() + 1]:
                try:
                    yield from _pooled({number: waiting.pop(number)}, seconds, watched)
                except BrokenProcessPool:
                    yield number, Outcome(error="its process was ended, perhaps for want of memory")


def _is_quick(runs: Mapping[int, Scene], seconds: float) -> bool:
    """Return whether all the runs would take less time than starting workers.

    It times the start of the first run, once loading the kernels is out of the way.
    """
    if len(runs) < 2:
        return True
    scene = next(iter(runs.values()))
    sample = min(seconds, 20 * scene.world.timestep)
    costs = []
    for length in (min(sample, scene.world.timestep), 0, sample):
        start = time.perf_counter()
        outcome_of(scene, length, ())
        costs.append(time.perf_counter() - start)
    _, building, both = costs
    return len(runs) * (building + max(both - building, 0) * seconds / (sample or 1)) < _START_UP


def _pooled(runs: Mapping[int, Scene], seconds: float, watched: Sequence[str]) -> Iterator[tuple[int, Outcome]]:
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(min(core_count(), len(runs)), context, _follow, (lifeline,))
    try:
        with script_hidden():  # Workers start as runs are submitted.
            numbers = {pool.submit(outcome_of, scene, seconds, watched): number for number, scene in runs.items()}
        for future in as_completed(numbers):
            yield numbers[future], future.result()
    finally:
        held.close()
        pool.shutdown(cancel_futures=True)


def _follow(lifeline: multiprocessing.connection.Connection) -> None:
    """Set up a worker: it leaves Ctrl-C to its parent, and ends as soon as that lets go, even within a run."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    limit_threads(1)  # The other workers have the other cores.

    def end_with_parent() -> None:
        multiprocessing.connection.wait([lifeline])
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
