"""Fills the kernel cache, in as many processes as there are cores. Numba's one lock rules out threads."""

import importlib
import os
import queue
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Final

from physics.cache_folder import cache_folder
from physics.jit.sources import PACKAGE, imported_files, kernel_files, kernel_folder

MOST_WORKERS: Final = 4  # Each holds some 400 MB, and repeats the work on shared helpers.
UNUSED_LIFETIME: Final = 30 * 24 * 3600  # Seconds. Other installed versions share the cache, so not at once.
_one_at_a_time = threading.Lock()


def compile_kernels(progress: Callable[[int, int], None] | None = None) -> None:
    """Block until every kernel is cached. `progress(done, total)` is called only if some are not."""
    with _one_at_a_time:
        if missing := [file for file in kernel_files() if not _is_compiled(file)]:
            _remove_unused()
            _compile(missing, progress or (lambda done, total: None))


def _marker(file: Path) -> Path:
    return kernel_folder(file) / "complete"


def _is_compiled(file: Path) -> bool:
    try:
        os.utime(_marker(file))
    except OSError:
        return False
    return True


def _remove_unused() -> None:
    for marker in cache_folder().glob("kernels/*/complete"):
        if time.time() - marker.stat().st_mtime > UNUSED_LIFETIME:
            shutil.rmtree(marker.parent, ignore_errors=True)


def _compile(files: list[Path], progress: Callable[[int, int], None]) -> None:
    # A module takes about as long as the code that it draws in, leaving out what all of them share.
    shared = imported_files(PACKAGE / "state.py")
    costs = {file: sum(source.stat().st_size for source in imported_files(file) - shared | {file}) for file in files}
    waiting: queue.SimpleQueue[Path | None] = queue.SimpleQueue()
    finished: queue.SimpleQueue[int | None] = queue.SimpleQueue()
    workers = min(os.cpu_count() or 1, MOST_WORKERS, len(files))
    for file in [*sorted(files, key=costs.__getitem__, reverse=True), *[None] * workers]:
        waiting.put(file)

    def feed_worker() -> None:
        # A worker that fails is no error: its kernels are compiled when first used, and any fault shows there.
        paths = [str(PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment = os.environ | {"BALLAST_CACHE": str(cache_folder()), "PYTHONPATH": os.pathsep.join(paths)}
        try:
            with subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                env=environment,
                text=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            ) as worker:
                assert worker.stdin and worker.stdout
                while file := waiting.get():
                    print(
                        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts), file=worker.stdin, flush=True
                    )
                    if not worker.stdout.readline():
                        break
                    _marker(file).touch()
                    finished.put(costs[file])
        except OSError:
            pass
        finally:
            finished.put(None)

    done, total = 0, sum(costs.values())
    progress(done, total)
    for _ in range(workers):
        # Daemons, so that a window closed meanwhile exits at once. A worker ends when its input does.
        threading.Thread(target=feed_worker, daemon=True).start()
    while workers:
        if (cost := finished.get()) is None:
            workers -= 1
        else:
            done += cost
            progress(done, total)


def _work() -> None:
    from physics.jit.kernels import is_kernel, loaded

    for line in sys.stdin:
        module = importlib.import_module(line.strip())
        for value in vars(module).values():
            if is_kernel(value) and value.__module__ == module.__name__:
                loaded(value)
        print("done", flush=True)


if __name__ == "__main__":
    _work()
