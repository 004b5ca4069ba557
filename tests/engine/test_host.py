"""Each platform's branch of counting cores, lowering priority and waiting for a pipe."""

import os
import subprocess
import sys
import threading
import types

import psutil
import pytest

from app.experiments import workers
from physics.host import cores, processes
from physics.jit import thread_pool


@pytest.fixture
def machine(monkeypatch):
    """Returns a function that pretends to be a platform with so many hardware threads and whole cores."""

    def pretend(platform, logical, physical, performance=None):
        def sysctl(command):
            if performance is None:
                raise subprocess.CalledProcessError(1, command)
            return f"{performance}\n".encode()

        monkeypatch.setattr(sys, "platform", platform)
        monkeypatch.delattr(os, "sched_getaffinity", raising=False)
        monkeypatch.setattr(os, "cpu_count", lambda: logical)
        monkeypatch.setattr(psutil, "cpu_count", lambda logical: physical)
        monkeypatch.setattr(subprocess, "check_output", sysctl)
        monkeypatch.delenv("BALLAST_THREADS", raising=False)
        monkeypatch.setattr(thread_pool, "_limit", None)
        monkeypatch.setattr(thread_pool, "_spared", 0)

    cores._physical_cores.cache_clear()
    yield pretend
    cores._physical_cores.cache_clear()


@pytest.mark.parametrize(
    "processor, expected",
    [
        (("darwin", 10, 10, 4), 4),
        (("darwin", 8, 4), 4),
        (("win32", 12, 6), 6),
        (("linux", 3, None), 3),
        (("linux", None, None), 1),
    ],
    ids=["Apple silicon", "Intel Mac", "hyperthreads", "cores unknown", "all unknown"],
)
def test_only_whole_fast_cores_count(machine, processor, expected):
    machine(*processor)
    assert cores.fast_cores() == expected


def test_a_process_that_is_confined_counts_only_its_own_cores(machine, monkeypatch):
    machine("linux", 64, 32)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {4, 5}, raising=False)
    assert (cores.logical_cores(), cores.fast_cores()) == (2, 2)


def test_a_step_leaves_spared_cores_alone_unless_told_how_many_threads_to_use(machine, monkeypatch):
    machine("win32", 12, 6)
    thread_pool.spare_cores(1)
    assert thread_pool.thread_count() == 5
    monkeypatch.setenv("BALLAST_THREADS", "7")
    assert thread_pool.thread_count() == 7


@pytest.mark.parametrize("platform, expected", [("win32", 61), ("linux", 128)])
def test_a_sweep_starts_no_more_workers_than_windows_can_wait_for(machine, platform, expected):
    machine(platform, 128, 64)
    assert workers.core_count() == expected


def test_priority_is_lowered_by_its_class_on_windows(monkeypatch):
    given = []
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 0x4000, raising=False)
    monkeypatch.setattr(psutil.Process, "nice", lambda _, priority: given.append(priority))
    processes.lower_priority()
    assert given == [0x4000]


def test_a_child_really_lowers_its_priority():
    script = "import psutil, physics.host.processes as p; p.lower_priority(); print(int(psutil.Process().nice()))"
    found = int(subprocess.check_output([sys.executable, "-c", script]))
    assert found == (0x4000 if sys.platform == "win32" else min(psutil.Process().nice() + 10, 19))


def test_waiting_ends_when_the_pipe_is_closed_and_not_before():
    near, far = os.pipe()
    waiter = threading.Thread(target=processes.wait_until_closed, args=(near,), daemon=True)
    waiter.start()
    waiter.join(0.2)
    assert waiter.is_alive()
    os.close(far)
    waiter.join(60)
    assert not waiter.is_alive()
    os.close(near)


def test_on_windows_the_pipe_is_polled_and_never_read(monkeypatch):
    handles = []

    def peek(handle):
        handles.append(handle)
        if len(handles) == 3:
            raise BrokenPipeError

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setitem(sys.modules, "_winapi", types.SimpleNamespace(PeekNamedPipe=peek))
        patch.setitem(sys.modules, "msvcrt", types.SimpleNamespace(get_osfhandle=lambda pipe: pipe + 100))
        patch.setattr(os, "read", lambda *_: pytest.fail("it blocks on the pipe"))
        processes.wait_until_closed(7)
    assert handles == [107] * 3
