"""Threads that share the rows of a stage.

They claim shares, and never meet at a barrier, so only a thread that has claimed a share is waited for. Rows that are
shared do not depend on each other, so the bytes are the same whoever works on them. A share that raises still counts as
done, and its error is raised again on the thread that runs the plan.
"""

import contextlib
import os
import threading
from collections.abc import Iterator
from typing import Annotated, Any, Final, cast

from numba.core import callconv, cgutils, types

from physics.host.cores import fast_cores
from physics.jit.atomics import address_of, atomic_add, atomic_exchange, atomic_load, pause
from physics.jit.kernels import helper, kernel, loaded
from physics.jit.rows import INT64, Array, Int64, Row
from physics.jit.store import Store
from physics.jit.values import built_in, only_in_kernels

MOST_THREADS: Final = 8
SHARES_PER_THREAD: Final = 4  # For a long stage, whose rows may differ in cost.
# Looks for work after a plan has ended, a fraction of a millisecond, before a thread sleeps.
IDLE_SPINS: Final = 20_000


class Counter(Row):
    """An atomic counter with cache lines to itself."""

    value: Int64
    padding: Annotated[Array[Int64], 15]  # Keeps it out of any other's cache lines.


class Share(Row):
    """A run of a stage's rows, which one thread claims."""

    unclaimed: Int64
    # How the stage ended for these rows, in Numba's calling convention.
    status: Int64
    exception: Int64
    padding: Annotated[Array[Int64], 13]


class ParallelJob(Row):
    """The stage that the threads are sharing, and their progress through it."""

    number: Counter  # Of stages shared so far. Workers watch it change.
    done: Counter  # Shares of this stage.
    acquired: Counter  # 1 while a plan runs.
    claims: Annotated[Array[Share], MOST_THREADS * SHARES_PER_THREAD]
    stage: Int64
    state: Int64
    first: Int64
    count: Int64
    shares: Int64
    threads: Int64


def _emit_call(context: Any, builder: Any, address: Any, state: Any, *span: Any) -> Any:
    passed = (types.voidptr, *[types.int64] * len(span))
    function = builder.inttoptr(address, context.call_conv.get_function_type(types.none, passed).as_pointer())
    arguments = [builder.inttoptr(state, cgutils.voidptr_t), *span]
    return context.call_conv.call_function(builder, function, types.none, passed, arguments)[0]


def _emit_propagate(context: Any, builder: Any, status: Any) -> None:
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)


def _emit_checked_call(context: Any, builder: Any, *arguments: Any) -> None:
    _emit_propagate(context, builder, _emit_call(context, builder, *arguments))


@built_in(lambda *_: (types.none, _emit_checked_call))
def call(address: int, state: int, *span: int) -> None:
    """Run the kernel at an address, and pass on what it raises."""
    only_in_kernels()


_OUTCOME: Final = types.UniTuple(types.int64, 2)


def _emit_try_call(context: Any, builder: Any, *arguments: Any) -> Any:
    status = _emit_call(context, builder, *arguments)
    parts = [builder.sext(status.code, INT64), builder.ptrtoint(status.excinfoptr, INT64)]
    return context.make_tuple(builder, _OUTCOME, parts)


@built_in(lambda *_: (_OUTCOME, _emit_try_call))
def _try_call(address: int, state: int, first: int, last: int) -> tuple[int, int]:
    """Run the kernel at an address. Return its status and exception, for `_raise_if_failed`."""
    only_in_kernels()


def _emit_raise(context: Any, builder: Any, status: Any, exception: Any) -> None:
    # Kernels allocate nothing, so an exception is a constant of the compiled code, and good on any thread.
    parts = builder.trunc(status, callconv.errcode_t), builder.inttoptr(exception, callconv.excinfo_ptr_t)
    _emit_propagate(context, builder, context.call_conv._get_return_status(builder, *parts))


@built_in(lambda *_: (types.none, _emit_raise))
def _raise_if_failed(status: int, exception: int) -> None:
    only_in_kernels()


@helper
def _run_shares(job: ParallelJob, worker: int) -> None:
    """Claim and run shares: its own first, as those rows are in this core's cache; then others', from their far end."""
    shares = job.shares
    own_first, own_last = shares * worker // job.threads, shares * (worker + 1) // job.threads
    for turn in range(shares):
        index = own_first + turn if turn < own_last - own_first else (own_last - 1 - turn) % shares
        share = job.claims[index]
        if atomic_load(address_of(share)) != 0 and atomic_exchange(address_of(share), 0) != 0:
            # The job is read only now: it may be a later one than that which this thread came for.
            first = job.first + job.count * index // job.shares
            last = job.first + job.count * (index + 1) // job.shares
            share.status, share.exception = _try_call(job.stage, job.state, first, last)
            atomic_add(address_of(job.done), 1)


@helper
def parallel_for(job: ParallelJob, stage: int, state: int, first: int, last: int, grain: int) -> None:
    """Run a stage over rows on several threads. `grain` is the fewest rows that are worth a thread.

    Once every share has ended, it raises the error of the first that failed.
    """
    threads = min(job.threads, (last - first) // grain)
    if threads < 2:
        call(stage, state, first, last)
        return
    is_long = last - first > 4 * grain * threads * SHARES_PER_THREAD
    job.stage, job.state, job.first, job.count = stage, state, first, last - first
    job.shares, job.done.value = threads * (SHARES_PER_THREAD if is_long else 1), 0
    for index in range(job.shares):
        atomic_exchange(address_of(job.claims[index]), 1)
    atomic_add(address_of(job.number), 1)
    _run_shares(job, 0)
    while atomic_load(address_of(job.done)) < job.shares:
        pause()
    for index in range(job.shares):
        _raise_if_failed(job.claims[index].status, job.claims[index].exception)


@kernel
def run_worker(job: ParallelJob, worker: int) -> None:
    """Work on each stage that is shared out, until no plan has run for a while."""
    seen, idle = 0, 0
    while idle < IDLE_SPINS and worker < job.threads:
        number, idle = atomic_load(address_of(job.number)), idle + 1 - atomic_load(address_of(job.acquired))
        if number != seen:
            seen, idle = number, 0
            _run_shares(job, worker)
        else:
            pause()


_limit: int | None = None
_spared = 0


def thread_count() -> int:
    """Return how many threads share a step: one for each fast core, unless $BALLAST_THREADS says how many."""
    asked = os.environ.get("BALLAST_THREADS", "")
    wanted = _limit or (int(asked) if asked.isdecimal() else fast_cores() - _spared)
    return min(max(wanted, 1), MOST_THREADS)


def spare_cores(count: int) -> None:
    """Leave some cores to other work of this process, such as a graphics driver's."""
    global _spared
    _spared = count


def limit_threads(count: int | None) -> None:
    """Set how many threads share a step, or with None go back to the default."""
    global _limit
    _limit = count


@contextlib.contextmanager
def threads_limited_to(count: int) -> Iterator[None]:
    before = _limit
    limit_threads(count)
    try:
        yield
    finally:
        limit_threads(before)


class ThreadPool:
    """The process's one set of threads. A plan that finds it busy works alone."""

    def __init__(self) -> None:
        self.job, self._busy = Store(ParallelJob), threading.Lock()
        self._wake_events: list[threading.Event] = []

    def acquire(self) -> bool:
        """Wake the threads for one plan, if they are free. If it returns True, `release` must follow."""
        if (count := thread_count()) < 2 or not self._busy.acquire(blocking=False):
            return False
        try:
            while len(self._wake_events) < count - 1:
                loaded(run_worker)
                wake_event, worker = threading.Event(), len(self._wake_events) + 1
                threading.Thread(target=self._serve, args=(wake_event, worker), name="step", daemon=True).start()
                self._wake_events.append(wake_event)
            self.job["threads"], self.job["acquired"]["value"] = count, 1
            for wake_event in self._wake_events[: count - 1]:
                wake_event.set()
        except BaseException:
            self.release()
            raise
        return True

    def release(self) -> None:
        self.job["acquired"]["value"] = 0
        self._busy.release()

    def _serve(self, wake_event: threading.Event, worker: int) -> None:
        while wake_event.wait():
            wake_event.clear()
            run_worker(cast(ParallelJob, self.job), worker)


THREAD_POOL: Final = ThreadPool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=THREAD_POOL.__init__)  # type: ignore[misc]
