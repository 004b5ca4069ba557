"""Fills the kernel cache, in as many processes as there are cores. Numba's one lock rules out threads."""

import contextlib
import functools
import gc
import importlib
import os
import queue
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Final

from physics.cache_folder import cache_folder, read_cached
from physics.errors import CompileError
from physics.host.cores import logical_cores
from physics.host.processes import lower_priority
from physics.jit.sources import PACKAGE, imported_files, kernel_file, kernel_files, kernel_folder, kernel_names
from physics.optional_kernels import is_needed

MOST_WORKERS: Final = 4  # Each holds some 400 MB, and repeats the work on shared helpers.
UNUSED_LIFETIME: Final = 30 * 24 * 3600  # Seconds. Other installed versions share the cache, so not at once.
READY: Final = "@ready"  # A worker's word that it waits for the name of a module.
_found_compiled: set[Path] = set()
_kernel_files = functools.cache(kernel_files)


def missing_kernels(nodes: Iterable[object] | None = None) -> list[Path]:
    """Return the modules that a world with these nodes needs, or any world, and that are not in the cache."""
    kinds = None if nodes is None else set(map(type, nodes))
    files = [file for file in _kernel_files() if file not in _found_compiled]
    files = [file for file in files if kinds is None or is_needed(module_of(file), kinds)]
    _found_compiled.update(filter(_is_compiled, files))
    return [file for file in files if file not in _found_compiled]


def compile_kernels(
    progress: Callable[[int, int], None] | None = None, nodes: Iterable[object] | None = None, idly: bool = False
) -> None:
    """Block until the `missing_kernels` are cached. `progress(done, total)` is called only if there are some.

    `idly` leaves the processor to whatever else wants it. Raises CompileError if a kernel does not compile.
    """
    nodes = None if nodes is None else list(nodes)
    if missing := missing_kernels(nodes):
        _remove_unused()
        _compile_in_workers(missing, progress or (lambda done, total: None), idly)
        # What is left was beyond the workers: they could not start, or were killed, or could not write to the cache.
        for file in missing_kernels(nodes):
            try:
                _compile_module(module_of(file))
            except Exception as error:
                raise _failure(file, f"{type(error).__name__}: {error}") from error
            _found_compiled.add(file)


@functools.cache
def module_of(file: Path) -> str:
    """Return the dotted name of one of the engine's files."""
    return ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)


def _is_compiled(file: Path) -> bool:
    """Return whether all of a module's kernels are cached and undamaged, and note that they are in use."""
    with contextlib.suppress(OSError):
        os.utime(kernel_folder(file))
    return all(read_cached(kernel_file(file, name)) for name in kernel_names(file))


def _remove_unused() -> None:
    for folder in cache_folder().glob("kernels/*"):
        with contextlib.suppress(OSError):  # Another process may be removing it too.
            # Other versions note their use on a file in the folder.
            if time.time() - max(path.stat().st_mtime for path in (folder, *folder.iterdir())) > UNUSED_LIFETIME:
                shutil.rmtree(folder)


def _failure(file: Path, text: str) -> CompileError:
    return CompileError(f"The physics could not be compiled, in {module_of(file)}:\n{text}")


class _Schedule:
    """Hands modules to workers: the longest first, and those that share helpers to one, which compiles them once."""

    def __init__(self, files: list[Path]) -> None:
        shared = imported_files(PACKAGE / "state.py")
        self._sources = {file: imported_files(file) - shared | {file} for file in files}
        self._sizes = {source: source.stat().st_size for sources in self._sources.values() for source in sources}
        # A module takes about as long as the code that it draws in, leaving out what all of them share.
        self.costs = {file: self._size(sources) for file, sources in self._sources.items()}
        self._taken: set[Path] = set()
        self._lock = threading.Lock()

    def _size(self, sources: set[Path]) -> int:
        return sum(map(self._sizes.__getitem__, sources))

    def take(self, known: set[Path]) -> Path | None:
        """Return the next module for a worker that has compiled the `known` sources, and add the module's to them."""
        with self._lock:
            others = self._taken - known
            worth = {file: self.costs[file] - 2 * self._size(own & others) for file, own in self._sources.items()}
            if not worth:
                return None
            file = max(worth, key=worth.__getitem__)
            known |= self._sources.pop(file)
            self._taken |= known
            return file

    def clear(self) -> None:
        with self._lock:
            self._sources.clear()


def _compile_in_workers(files: list[Path], progress: Callable[[int, int], None], idly: bool) -> None:
    waiting = _Schedule(files)
    costs = waiting.costs
    reports: queue.SimpleQueue[Path | Exception | None] = queue.SimpleQueue()

    def feed_worker() -> None:
        try:
            _run_worker(waiting, reports.put, idly)
        except OSError:
            pass  # The caller compiles what is left.
        except Exception as error:
            reports.put(error)
        finally:
            reports.put(None)

    done, total, workers = 0, sum(costs.values()), min(logical_cores(), MOST_WORKERS, len(files))
    progress(done, total)
    for _ in range(workers):
        # Daemons, so that a window closed meanwhile exits at once. A worker ends when its input does.
        threading.Thread(target=feed_worker, daemon=True).start()
    try:
        while workers:
            if (report := reports.get()) is None:
                workers -= 1
            elif isinstance(report, Exception):
                raise report
            else:
                done += costs[report]
                progress(done, total)
    finally:
        waiting.clear()


def _run_worker(waiting: _Schedule, finished: Callable[[Path], None], idly: bool) -> None:
    """Have one child process compile modules until none is waiting. Raises CompileError with its last words."""
    paths = [str(PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    settings = {"BALLAST_CACHE": str(cache_folder()), "PYTHONPATH": os.pathsep.join(paths), "PYTHONIOENCODING": "utf-8"}
    with subprocess.Popen(
        [sys.executable, "-P", "-X", "faulthandler", "-m", __name__, *["--idly"] * idly],
        env=os.environ | settings,
        encoding="utf-8",
        errors="replace",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as worker:
        assert worker.stdin and worker.stdout
        file, said, known = None, list[str](), set[Path]()
        for line in worker.stdout:
            if line.strip() != READY:
                said.append(line)
                continue
            if file:
                finished(file)
            file, said = waiting.take(known), []
            if file is None:
                return
            print(module_of(file), file=worker.stdin, flush=True)
    if file and (text := "".join(said).strip()):
        raise _failure(file, text)


def _compile_module(name: str) -> None:
    from physics.jit.kernels import is_kernel, loaded

    for value in vars(importlib.import_module(name)).values():
        if is_kernel(value) and value.__module__ == name:
            loaded(value)


def _work() -> None:
    if "--idly" in sys.argv:
        lower_priority()
    gc.set_threshold(100_000)  # The compiler keeps most of what it makes, so there is little garbage to look for.
    from filelock import FileLock

    # Before it says that it is ready: a worker that cannot find Numba has met no fault of a kernel's.
    importlib.import_module("physics.jit.kernels")
    while name := input(f"\n{READY}\n"):
        with contextlib.ExitStack() as stack:
            # Another process may be at the same module: what it has made is then only loaded.
            with contextlib.suppress(OSError):
                source = PACKAGE.parent.joinpath(*name.split(".")).with_suffix(".py")
                stack.enter_context(FileLock(kernel_folder(source) / "lock"))
            try:
                _compile_module(name)
            except Exception as error:
                sys.exit(f"{type(error).__name__}: {error}")


if __name__ == "__main__":
    with contextlib.suppress(EOFError):
        _work()
